"""The reports that go on a page: all of them, chosen rows or a random sample, within the page's limits."""

import random
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from spacy_clinnlp.analysis import Analysis
from spacy_clinnlp.corrections.reviews import VERDICT, Draw
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.jobs.engine import Engine
from spacy_clinnlp.jobs.tally import Tally
from spacy_clinnlp.report.sampling import draw_sample, strata_of
from spacy_clinnlp.tables.records import Report

_RANGE = re.compile(r"\s*([0-9]{1,12})\s*(?:-\s*([0-9]{1,12})\s*)?")


class Limits(NamedTuple):
    reports: int
    characters: int


class Batch(NamedTuple):
    """Reports by row, counted from 1 as `clinnlp run` counts them, and the words that say which they are."""

    reports: dict[int, Report]
    scope: str
    draws: Mapping[int, Draw]

    def processed(self, engine: Engine, tally: Tally) -> Iterator[tuple[int, Report, Analysis | None]]:
        from tqdm import tqdm

        outcomes = engine.read(self.reports.values())
        progress = tqdm(outcomes, total=len(self.reports), unit=" reports", leave=False, disable=None)
        for row, (report, analysis) in zip(self.reports, progress, strict=True):
            tally.add(report.error)
            yield row, report, analysis

    def strata(self) -> list[list[str]]:
        """A table of how the sample was drawn."""
        drawn = sorted(Counter(self.draws.values()).items(), key=lambda item: item[0].stratum_size)
        rows = (
            [one.stratum, f"{one.stratum_size:,}", f"{size:,}", f"{one.weight:.1f}"] for one, size in drawn
        )
        return [["Stratum", "Reports", "Drawn", "Weight"], *rows]


def choose(
    reports: Iterable[Report],
    limits: Limits,
    rows: str | None = None,
    sample: int | None = None,
    seed: int = 0,
) -> Batch:
    """Read the chosen reports. Past a limit this refuses, before the pipeline has spent any time on them."""
    numbered, total = _numbered(reports, rows), 0
    if sample is not None:
        _check_sample(sample, limits)
        numbered, total = _sampled(numbered, sample, seed)
    chosen = _within(limits, numbered)
    scope = f"{len(chosen):,} {'chosen ' * (rows is not None)}report{'s' * (len(chosen) != 1)}"
    if total <= len(chosen):
        return Batch(chosen, scope, {})
    draw = Draw(f"at random with seed {seed}", total, "all", total, total / len(chosen))
    return Batch(chosen, f"{scope}, drawn at random from {total:,}", dict.fromkeys(chosen, draw))


def choose_by_strata(
    engine: Engine,
    read: Callable[[], Iterable[Report]],
    limits: Limits,
    labels: Sequence[str],
    rows: str | None,
    sample: int,
    seed: int,
) -> Batch:
    """Label every report, and then read again for those that were drawn."""
    _check_sample(sample, limits)
    named = " and ".join(dict.fromkeys([*(label for label in labels if label != VERDICT), "verdict"]))
    strata = strata_of(engine, _numbered(read(), rows), labels)
    draws = draw_sample(strata, sample, seed, f"at random within strata of {named} with seed {seed}")
    chosen = _within(limits, (item for item in enumerate(read(), start=1) if item[0] in draws))
    return Batch(chosen, f"{len(chosen):,} reports, a stratified sample of {len(strata):,}", draws)


def _numbered(reports: Iterable[Report], rows: str | None) -> Iterable[tuple[int, Report]]:
    numbered = enumerate(reports, start=1)
    return numbered if rows is None else _in_rows(numbered, _parse_rows(rows))


def _check_sample(size: int, limits: Limits) -> None:
    if size > limits.reports:
        raise InputError(f"--sample: one page takes at most {limits.reports:,} reports.")


def _within(limits: Limits, numbered: Iterable[tuple[int, Report]]) -> dict[int, Report]:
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
    return chosen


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


def _sampled(
    numbered: Iterable[tuple[int, Report]], size: int, seed: int
) -> tuple[list[tuple[int, Report]], int]:
    """Reservoir sampling: it holds only the sample, and draws the same one for the same seed."""
    draw = random.Random(seed).randrange
    kept: list[tuple[int, Report]] = []
    seen = 0
    for seen, item in enumerate(numbered, start=1):
        if seen <= size:
            kept.append(item)
        elif (place := draw(seen)) < size:
            kept[place] = item
    return sorted(kept, key=lambda item: item[0]), seen
