"""`clinnlp track` beside `clinnlp run`, on one file of dated reports in no order. It takes some minutes."""

import csv
import random
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

from benchmarks.figure import Figure
from benchmarks.timing.bench import Bench
from benchmarks.timing.exports import time_clinnlp

_ADVICE = "\nThere is a {} mm nodule in the right upper lobe. Recommend chest CT in 6 months."


def run(bench: Bench) -> Iterator[Figure]:
    few, many = bench.size(50_000), bench.size(500_000)
    options = "--patient-column", "patient", "--date-column", "day", "--lesions", bench.folder / "lesions.csv"
    table = _exams(bench, few)
    labelled = time_clinnlp("run", table, "--workers", "1")
    tracked = time_clinnlp("track", table, *options, "--workers", "1")
    ratio = labelled.seconds / tracked.seconds
    yield Figure(f"clinnlp track, {few:,} reports: x clinnlp run", ratio, at_least=0.8, note=str(tracked))
    large = time_clinnlp("track", _exams(bench, many), *options)
    name = f"Peak memory of clinnlp track, {many:,} reports, MB a process"
    yield Figure(name, large.megabytes, at_most=1000, note=str(large))


def _exams(bench: Bench, count: int) -> Path:
    """A patient has five reports on average, and one report in five is given a nodule to follow."""
    chance, path = random.Random(0), bench.folder / "exams.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["patient", "day", "report"])
        for text in bench.repeated(count):
            day = date(2015, 1, 1) + timedelta(chance.randrange(3650))
            advice = _ADVICE.format(chance.randrange(3, 20)) if chance.random() < 0.2 else ""
            table.writerow(
                [f"P{chance.randrange(count // 5 + 1):07}", day, f"EXAM: CT CHEST\n{text}{advice}"]
            )
    return path
