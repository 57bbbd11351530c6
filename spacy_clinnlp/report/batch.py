"""The reports that go on a page: all of them, chosen rows or a random sample, within the page's limits."""

import random
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from spacy_clinnlp.analysis import Analysis
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.jobs.engine import Engine
from spacy_clinnlp.jobs.tally import Tally
from spacy_clinnlp.tables.records import Report

_RANGE = re.compile(r"\s*([0-9]{1,12})\s*(?:-\s*([0-9]{1,12})\s*)?")


class Limits(NamedTuple):
    reports: int
    characters: int


class Batch(NamedTuple):
    """Reports by row, counted from 1 as `clinnlp run` counts them, and the words that say which they are."""

    reports: dict[int, Report]
    scope: str

    def processed(self, engine: Engine, tally: Tally) -> Iterator[tuple[int, Report, Analysis | None]]:
        from tqdm import tqdm

        outcomes = engine.read(self.reports.values())
        progress = tqdm(outcomes, total=len(self.reports), unit=" reports", leave=False, disable=None)
        for row, (report, analysis) in zip(self.reports, progress, strict=True):
            tally.add(report.error)
            yield row, report, analysis


def choose(
    reports: Iterable[Report], limits: Limits, rows: str | None = None, sample: int | None = None
) -> Batch:
    """Read the chosen reports. Past a limit this refuses, before the pipeline has spent any time on them."""
    numbered: Iterable[tuple[int, Report]] = enumerate(reports, start=1)
    if rows is not None:
        numbered = _in_rows(numbered, _parse_rows(rows))
    total = 0
    if sample is not None:
        if sample > limits.reports:
            raise InputError(f"--sample: one page takes at most {limits.reports:,} reports.")
        numbered, total = _sampled(numbered, sample)
    chosen, characters = {}, 0
    for row, report in numbered:
        chosen[row] = report
        characters += len(report.text)
        if len(chosen) > limits.reports or characters > limits.characters:
            raise InputError(
                f"One page takes at most {limits.reports:,} reports and {limits.characters:,} characters. "
                "Choose fewer with --sample or --rows."
            )
    if not chosen:
        raise InputError("The input holds no report.")
    scope = f"{len(chosen):,} {'chosen ' * (rows is not None)}report{'s' * (len(chosen) != 1)}"
    return Batch(chosen, f"{scope}, drawn at random from {total:,}" if total > len(chosen) else scope)


def _parse_rows(rows: str) -> list[range]:
    matches = [_RANGE.fullmatch(part) for part in rows.split(",")]
    ranges = [range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0) for match in matches]
    if not all(each and each.start for each in ranges):
        raise InputError("--rows takes row numbers from 1 and ranges of them, such as 7,100-200.")
    return ranges


def _in_rows(numbered: Iterable[tuple[int, Report]], ranges: list[range]) -> Iterator[tuple[int, Report]]:
    waiting = sorted(ranges, key=lambda each: each.start, reverse=True)
    row = 0
    for row, report in numbered:
        if row in waiting[-1]:
            yield row, report
        while row >= waiting[-1][-1]:
            waiting.pop()
            if not waiting:
                return
    if waiting[0].start > row:
        raise InputError(f"--rows: there is no row {waiting[0].start:,}. The input holds {row:,}.")


def _sampled(numbered: Iterable[tuple[int, Report]], size: int) -> tuple[list[tuple[int, Report]], int]:
    """Reservoir sampling: it holds only the sample, and draws the same one every time."""
    draw = random.Random(0).randrange
    kept: list[tuple[int, Report]] = []
    seen = 0
    for seen, item in enumerate(numbered, start=1):
        if seen <= size:
            kept.append(item)
        elif (place := draw(seen)) < size:
            kept[place] = item
    return sorted(kept, key=lambda item: item[0]), seen
