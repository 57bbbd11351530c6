"""The peak memory of `clinnlp run` when every report has identifiers of its own. It takes some minutes."""

from collections.abc import Iterator

from benchmarks.figure import Figure
from benchmarks.timing.bench import Bench
from benchmarks.timing.exports import export, time_clinnlp


def run(bench: Bench) -> Iterator[Figure]:
    few, many = bench.size(50_000), bench.size(500_000)
    small, large = (
        time_clinnlp("run", export(bench.folder / "memory", bench.repeated(n))) for n in (few, many)
    )
    yield Figure(
        f"Peak memory of clinnlp run, {many:,} reports, MB", large.megabytes, at_most=500, note=str(large)
    )
    ratio = large.megabytes / small.megabytes
    yield Figure(f"Peak memory: x that of {few:,} reports", ratio, at_most=1.2, aim=1, note=str(small))
