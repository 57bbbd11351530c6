"""The little that tracking keeps of each report, so that half a million of them fit in memory."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from spacy_clinnlp.rules.anatomy import Part
from spacy_clinnlp.text.advice.exams import Exam


class Place(NamedTuple):
    """Where a finding is. What a report does not state is None."""

    part: Part | None = None
    side: str | None = None
    location: str | None = None
    level: str | None = None

    def may_be(self, other: "Place") -> bool:
        """Whether both can be the same place: "right lung" may be "right upper lobe"."""
        mine, theirs = (set(filter(None, (place.location or "").split(", "))) for place in (self, other))
        return (mine <= theirs or theirs <= mine) and self._is_nested(other) and self.may_be_near(other)

    def may_be_near(self, other: "Place") -> bool:
        """Whether nothing puts them on other sides, at other levels, or in other regions of the body."""
        pairs = [(self.side, other.side), (self.level, other.level)]
        if self.part and other.part and not self._is_nested(other):
            pairs.append((self.part.region, other.part.region))
        return all(mine == theirs or not (mine and theirs) for mine, theirs in pairs)

    def _is_nested(self, other: "Place") -> bool:
        one, two = self.part, other.part
        return not (one and two) or one.name in two.within or two.name in one.within

    def with_details_of(self, other: "Place") -> "Place":
        """For two descriptions of one place: all that either says."""
        part = max(self.part, other.part, key=lambda part: len(part.within) if part else 0)
        return Place(
            part, self.side or other.side, self.location or other.location, self.level or other.level
        )


class Sighting(NamedTuple):
    """One lesion or other finding, as one report describes it."""

    label: str
    observation: str
    # It is a kind of lump, which one report may call a nodule and the next a mass.
    is_focal: bool
    place: Place
    size_mm: float | None
    prior_size_mm: float | None
    change: str | None


class Advice(NamedTuple):
    """An affirmed recommendation of imaging or biopsy. `findings` are indices of its study's sightings."""

    modalities: tuple[str, ...]
    part: Part | None
    side: str | None
    earliest_days: int
    interval_days: int | None
    due_month: str | None
    is_conditional: bool
    findings: tuple[int, ...]
    text: str


class Reading(NamedTuple):
    exam: Exam
    sightings: Sequence[Sighting] = ()
    advice: Sequence[Advice] = ()


class Study(NamedTuple):
    """One report. `row` counts from 1, as in the table of `clinnlp run`."""

    row: int
    patient: str
    day: date | None
    reading: Reading
    error: str = ""
