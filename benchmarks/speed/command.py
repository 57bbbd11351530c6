"""`clinnlp run` beside `nlp.pipe`, with one worker and with two."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import spacy

from benchmarks.command_corpus import distinct_reports, measure, measure_run, write_table
from benchmarks.figure import Figure
from benchmarks.timing import cpu_seconds

REPORTS = 50_000


def pipe_seconds(texts: list[str]) -> float:
    nlp = spacy.load("spacy_clinnlp")

    def read_all() -> None:
        for doc in nlp.pipe(texts):
            _ = doc._.redacted, doc._.labels, doc._.is_abnormal

    return cpu_seconds(read_all)


def run(data: Path) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        single = write_table(Path(folder, "single.csv"), data, 1)
        blank = min(measure("-c", "import spacy; spacy.blank('en')").cpu_seconds for _ in range(3))
        first = min(measure_run(single).cpu_seconds for _ in range(3))
        yield Figure("clinnlp run on one report / spaCy's start-up", first / blank, note=f"{first:.2f} s")

        table = write_table(Path(folder, "reports.csv"), data, REPORTS)
        pipe, one = pipe_seconds(list(distinct_reports(data, REPORTS))), measure_run(table)
        rate = f"{REPORTS / one.cpu_seconds:,.0f} reports a second"
        yield Figure(
            "clinnlp run / nlp.pipe, start-up included", pipe / one.cpu_seconds, at_least=0.8, note=rate
        )
        yield Figure("clinnlp run / nlp.pipe, start-up left out", pipe / (one.cpu_seconds - first))
        two = measure_run(table, "--workers", "2")
        walls = f"{one.wall_seconds:.1f} s and {two.wall_seconds:.1f} s"
        yield Figure(
            "Two workers / one, wall time", one.wall_seconds / two.wall_seconds, at_least=1.7, note=walls
        )
