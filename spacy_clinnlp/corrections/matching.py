"""Finding the report of each review. One that has none is an error."""

from collections import defaultdict
from collections.abc import Callable, Collection, Generator, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from spacy_clinnlp.corrections.fingerprints import Recognizer
from spacy_clinnlp.corrections.reading import read_reviews
from spacy_clinnlp.corrections.reviews import Review, settle
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.jobs.models import ModelOptions
from spacy_clinnlp.tables.reading.reports import read_reports
from spacy_clinnlp.tables.records import WITHDRAWN, ReadOptions, Report, say_nothing


class Located(NamedTuple):
    """Reviews by the row that their report has now.

    An audit's masks also go to its `copies`, the reports that differ from it only inside identifiers. After
    the rows are reordered, nothing tells which of them was audited.
    """

    by_row: dict[int, list[Review]]
    copies: dict[int, list[Review]]

    @property
    def reviews(self) -> list[Review]:
        return [review for reviews in self.by_row.values() for review in reviews]

    def settled(self) -> dict[int, Review]:
        """One review for each row, where a cell must have one value."""
        merged = {}
        for row in sorted({*self.by_row, *self.copies}):
            reviews = [*self.by_row.get(row, ()), *self.copies.get(row, ())]
            merged[row], disputed = settle(reviews)
            if disputed:
                sources = " and ".join(dict.fromkeys(review.source for review in reviews))
                raise InputError(
                    f"{sources}: the reviewers disagree on {disputed[0]} in row {row:,}. Settle it on the "
                    "page that clinnlp show makes from these corrections, and give that page's file."
                )
        return merged


class Reviewed:
    """A run's reports, which can be read more than once, with the corrections that belong to them."""

    def __init__(
        self,
        inputs: Sequence[Path],
        reading: ReadOptions,
        corrections: Sequence[Path],
        model: ModelOptions | None = None,
    ) -> None:
        self._inputs, self._reading = inputs, reading
        self._held: list[Report] | None = None
        # A pipe gives its reports only once.
        self._is_pipe = not all(path.is_file() or path.is_dir() for path in inputs)
        self.located = Located({}, {})
        if corrections:
            self.located = locate(read_reviews(corrections, model), self.reports())

    def reports(self, *, again: bool = True) -> Generator[Report, None, None]:
        """With `again` unset, this is the last reading."""
        reading, self._reading = self._reading, replace(self._reading, notify=say_nothing)
        if self._held is None and self._is_pipe and again:
            self._held = list(read_reports(self._inputs, reading))
        if self._held is None:
            yield from read_reports(self._inputs, reading)
        else:
            yield from self._held

    def corrected(self) -> Generator[Report, None, None]:
        """The reports, each with the review that the engine is to apply."""
        settled = self.located.settled()
        with closing(self.reports(again=False)) as reports:
            for row, report in enumerate(reports, start=1):
                yield report._replace(review=settled[row]) if row in settled else report


def locate(reviews: Sequence[Review], reports: Iterable[Report]) -> Located:
    """A review goes to the report with its fingerprint, or to its row if it has none."""
    recognize = Recognizer((one.fingerprint, one.hidden) for one in reviews if one.fingerprint)
    named = {review.row: review for review in reviews if not review.fingerprint}
    rows_with: defaultdict[str, list[int]] = defaultdict(list)
    lengths: dict[int, int] = {}
    row = 0
    for row, report in enumerate(reports, start=1):
        error = report.error or WITHDRAWN * report.is_withdrawn
        if row in named and error:
            raise InputError(f"{named[row].source}: row {row:,} cannot be corrected: {error}.")
        if row in named:
            lengths[row] = len(report.text)
        for mark in recognize(report.text) if not error else ():
            rows_with[mark].append(row)
    for review in reviews:
        ends = [end for _, end in (*review.hidden, *review.released)]
        if review.row in lengths and not review.fingerprint and max(ends, default=0) > lengths[review.row]:
            raise InputError(f"{review.source}: an identifier of row {review.row:,} ends past its text.")
    return assign(reviews, rows_with, range(1, row + 1), "with the same --text-column and other options")


def assign(
    reviews: Sequence[Review], rows_with: Mapping[str, Sequence[int]], rows: Collection[int], advice: str
) -> Located:
    """Where several reports have one fingerprint, a review keeps its row if it can, or takes a free one."""
    places = _places(reviews, lambda mark: rows_with.get(mark, ()))
    located = Located({}, {})
    lost = []
    for review in reviews:
        row = places.get((review.fingerprint, review.row)) if review.fingerprint else review.row
        if row is None or row not in rows:
            lost.append(review)
            continue
        located.by_row.setdefault(row, []).append(review)
    if lost:
        raise InputError(_no_match(lost, len(rows), advice))
    audits = {review.fingerprint: review for review in reviews if review.fingerprint and review.is_audit}
    for mark, review in audits.items():
        for row in rows_with[mark]:
            if not any(one.is_audit for one in located.by_row.get(row, ())):
                located.copies.setdefault(row, []).append(review)
    return located


def _places(
    reviews: Sequence[Review], rows_with: Callable[[str], Sequence[int]]
) -> dict[tuple[str, int], int]:
    saved: defaultdict[str, set[int]] = defaultdict(set)
    for review in reviews:
        saved[review.fingerprint].add(review.row)
    places = {}
    for mark, rows in saved.items():
        now = set(rows_with(mark))
        pairs = [
            *((row, row) for row in rows & now),
            *zip(sorted(rows - now), sorted(now - rows), strict=False),
        ]
        places.update({(mark, old): new for old, new in pairs})
    return places


def _no_match(lost: Sequence[Review], total: int, advice: str) -> str:
    first = lost[0]
    more = f", nor do those of {len(lost) - 1:,} more" if len(lost) > 1 else ""
    reason = (
        f"No report has its fingerprint: give the reports that the page was made from, {advice}"
        if first.fingerprint
        else f"There are {total:,} reports"
    )
    return f"{first.source}: the correction of row {first.row:,} matches no report{more}. {reason}."
