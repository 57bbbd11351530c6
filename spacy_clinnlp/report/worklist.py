"""The worklist page: patients in order of their most overdue follow-up, each with a plot of their lesions."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from math import ceil
from typing import NamedTuple

from spacy_clinnlp.report.frame import COLOURS, render_page
from spacy_clinnlp.tables.records import Row

# A longer page is slow to open, and nobody works through it. The table has every row.
MOST_PATIENTS = 2_000
_MOST_FAILURES = 1_000
_STATES = ("overdue", "undated", "open", "done")
# The plot's area inside its box of 360 by 150.
_LEFT, _RIGHT, _TOP, _BOTTOM = 46, 344, 14, 124


class Point(NamedTuple):
    x: float
    y: float
    row: Row


class Line(NamedTuple):
    colour: str
    points: list[Point]


class Plot(NamedTuple):
    lines: list[Line]
    top_mm: int
    first: date
    last: date
    hidden: int


class Card(NamedTuple):
    patient: str
    advice: list[Row]
    plot: Plot | None


def worklist_page(patients: Iterable[tuple[list[Row], list[Row]]], as_of: date) -> str:
    """`patients` gives each patient's rows of recommendations, and of lesions."""
    counts: Counter[str] = Counter()
    failures: dict[int, Row] = {}

    def with_advice() -> Iterator[tuple[list[Row], list[Row]]]:
        for rows, lesions in patients:
            failures.update((row["row"], row) for row in rows if "error" in row)
            if advice := sorted((row for row in rows if "state" in row), key=_urgency):
                counts.update(["patients", *(row["state"] for row in advice)])
                yield advice, lesions

    chosen = heapq.nsmallest(MOST_PATIENTS, with_advice(), key=lambda patient: _urgency(patient[0][0]))
    return render_page(
        "worklist/page.html",
        title="Follow-up worklist",
        styles=["worklist/page.css"],
        as_of=as_of,
        counts=counts,
        states=_STATES,
        cards=[Card(advice[0].get("patient", ""), advice, _plot(lesions)) for advice, lesions in chosen],
        failures=[failures[row] for row in sorted(failures)[:_MOST_FAILURES]],
        failed=len(failures),
    )


def _urgency(row: Row) -> tuple[int, date]:
    return _STATES.index(row["state"]), row.get("due_date") or row.get("date") or date.min


def _plot(lesions: Sequence[Row]) -> Plot | None:
    by_lesion: dict[int, list[Row]] = {}
    for row in lesions:
        if "date" in row:
            by_lesion.setdefault(row["lesion"], []).append(row)
    # There is a colour for the lesions that were measured most often, and then the largest.
    ranked = sorted(by_lesion.values(), key=lambda rows: (-len(rows), -rows[-1]["size_mm"]))
    shown = [row for rows in ranked[: len(COLOURS)] for row in rows]
    if not shown:
        return None
    first, last = min(row["date"] for row in shown), max(row["date"] for row in shown)
    top = 10 * ceil(max(1, *(row["size_mm"] for row in shown)) / 10)

    def point(row: Row) -> Point:
        across = (row["date"] - first) / (last - first) if last > first else 0.5
        x, y = _LEFT + across * (_RIGHT - _LEFT), _BOTTOM - row["size_mm"] / top * (_BOTTOM - _TOP)
        return Point(round(x, 1), round(y, 1), row)

    lines = [Line(colour, list(map(point, rows))) for colour, rows in zip(COLOURS, ranked, strict=False)]
    return Plot(lines, top, first, last, len(ranked) - len(lines))
