"""The peak memory of `clinnlp run` when every report has identifiers of its own. Takes some minutes."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.command_corpus import measure_run, write_table
from benchmarks.figure import Figure


def run(data: Path) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        small, large = (
            measure_run(write_table(Path(folder, "reports.csv"), data, count)).peak_megabytes
            for count in (50_000, 500_000)
        )
    yield Figure("Peak memory of clinnlp run, 500,000 reports, MB", large, at_most=500)
    yield Figure("Peak memory, 500,000 reports / 50,000", large / small, at_most=1.2, note=f"{small:.0f} MB")
