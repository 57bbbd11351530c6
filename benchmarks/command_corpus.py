"""A table of any number of distinct reports, and a way to measure the command on it."""

import csv
import os
import random
import string
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import chain, cycle, islice
from pathlib import Path
from typing import NamedTuple

from spacy_clinnlp.tables.reading.reports import read_reports


class Usage(NamedTuple):
    """CPU time is that of all the processes, and memory that of the largest."""

    wall_seconds: float
    cpu_seconds: float
    peak_megabytes: float


def distinct_reports(data: Path, count: int) -> Iterator[str]:
    """Open-i's reports over and over, each under an invented name, record number and accession."""
    chance = random.Random(0)
    texts = [report.text for report in read_reports([data / "openi" / "indiana_reports.csv"]) if report.text]
    for number, text in enumerate(islice(cycle(texts), count)):
        surname = "".join(chance.choices(string.ascii_lowercase, k=8)).title()
        numbers = f"MRN: {10_000_000 + number}  Accession: RX{chance.getrandbits(32)}"
        yield f"Patient: Ann {surname}  {numbers}\n{text}"


def write_table(path: Path, data: Path, count: int) -> Path:
    with path.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows(chain([("id", "report")], enumerate(distinct_reports(data, count))))
    return path


def measure(*arguments: str | Path) -> Usage:
    """Run Python with these arguments in a fresh process. Needs `os.wait4`, which Windows lacks."""
    started = time.perf_counter()
    with subprocess.Popen([sys.executable, *arguments], stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"failed: python {' '.join(map(str, arguments))}")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Usage(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, megabytes)


def measure_run(table: Path, *options: str) -> Usage:
    return measure("-m", "spacy_clinnlp", "run", table, "-o", table.with_name("out.csv"), *options)
