"""Which mentions are one lesion: inside a report, and from one report of a patient to the next."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from spacy_clinnlp.tracking.studies import Place, Sighting, Study

# A former size is often measured anew, or rounded.
_TOLERANCE_MM = 1.0
# Matching compares each pair, so it looks back no further than this many lesions.
_MOST_COMPARED = 100


class Mentioned(NamedTuple):
    """A mention's sighting, its section, and whether it speaks of a known lesion: "the nodule".

    `size_at` is where its size is written, if the sentence gives that size only once.
    """

    sighting: Sighting
    section: str | None
    refers_back: bool
    size_at: int | None


def join_mentions(mentions: Sequence[Mentioned]) -> tuple[list[Sighting], list[int]]:
    """A report's lesions, and for each mention the index of its lesion.

    The impression repeats the findings, so a mention joins a like one of another section. In one section,
    two mentions are two lesions, unless the second refers back or they share a size, as the two of
    "calcified 5 mm granuloma" do.
    """
    lesions: list[Sighting] = []
    sections: list[set[str | None]] = []
    indices = []
    by_size: dict[int | None, int] = {}
    for sighting, section, refers_back, size_at in mentions:
        if size_at in by_size and _is_on_one_side(lesions[by_size[size_at]], sighting):
            indices.append(index := by_size[size_at])
            lesions[index] = _joined(lesions[index], sighting)
            continue
        like = [
            index
            for index in range(max(len(lesions) - _MOST_COMPARED, 0), len(lesions))
            if (refers_back or section not in sections[index]) and _is_retold(lesions[index], sighting)
        ]
        same_size = [index for index in like if lesions[index].size_mm == sighting.size_mm]
        if chosen := same_size or (like if len(like) == 1 else []):
            index = chosen[0]
            lesions[index] = _joined(lesions[index], sighting)
        else:
            index = len(lesions)
            lesions.append(sighting)
            sections.append(set())
        sections[index].add(section)
        indices.append(index)
        if size_at is not None:
            by_size[size_at] = index
    return lesions, indices


def _is_on_one_side(one: Sighting, other: Sighting) -> bool:
    return Place(side=one.place.side, level=one.place.level).may_be(other.place)


def _may_be_same(one: Sighting, other: Sighting) -> bool:
    is_same_kind = one.observation == other.observation or (one.is_focal and other.is_focal)
    return is_same_kind and one.place.may_be(other.place)


def _may_follow(now: Sighting, before: Sighting) -> bool:
    """A former size that is just right excuses another name, or a neighbouring part."""
    if now.prior_size_mm == before.size_mm and now.place.may_be_near(before.place):
        return True
    return _may_be_same(before, now)


def _is_retold(one: Sighting, other: Sighting) -> bool:
    if one.size_mm is None or other.size_mm is None:
        return one.observation == other.observation and one.place.may_be(other.place)
    return abs(one.size_mm - other.size_mm) < _TOLERANCE_MM and _may_be_same(one, other)


def _joined(first: Sighting, second: Sighting) -> Sighting:
    """The later mention, which is often the diagnosis, names it, unless only the first is a kind of lump."""
    return (first if first.is_focal and not second.is_focal else second)._replace(
        place=first.place.with_details_of(second.place),
        size_mm=first.size_mm or second.size_mm,
        prior_size_mm=first.prior_size_mm or second.prior_size_mm,
        change=first.change or second.change,
    )


@dataclass(eq=False, slots=True)
class Lesion:
    """A lesion over time, with its latest description."""

    number: int
    last: Sighting


class Match(NamedTuple):
    """`growth_mm` is since the lesion's last report, and only for a sighting that is `matched`."""

    lesion: int
    certainty: Literal["first", "matched", "doubtful"]
    growth_mm: float | None = None


def follow_lesions(studies: Sequence[Study], numbers: Iterator[int]) -> list[dict[int, Match]]:
    """For each of a patient's studies, in order of date: each measured sighting's match, by its index."""
    known: list[Lesion] = []
    return [_match(study.reading.sightings, known, numbers) for study in studies]


def _match(sightings: Sequence[Sighting], known: list[Lesion], numbers: Iterator[int]) -> dict[int, Match]:
    measured = {index: one for index, one in enumerate(sightings) if one.size_mm is not None}
    waiting = {
        index: [lesion for lesion in known[-_MOST_COMPARED:] if _may_follow(one, lesion.last)]
        for index, one in measured.items()
        if one.change != "new"
    }
    matches = {}
    for fits in _TESTS:
        for index, lesion in _only_pairs(waiting, sightings, fits):
            now, before = sightings[index], lesion.last
            matches[index] = Match(
                lesion.number, "matched", round((now.size_mm or 0) - (before.size_mm or 0), 2)
            )
            lesion.last = now._replace(place=now.place.with_details_of(before.place))
            del waiting[index]
            waiting = {other: [one for one in own if one is not lesion] for other, own in waiting.items()}
    # Where each of the contested lesions has a doubtful heir, the heirs go on in their place.
    heirs = [rivals for rivals in waiting.values() if rivals]
    contested = {lesion for rivals in heirs for lesion in rivals}
    if contested and len(heirs) >= len(contested):
        known[:] = [lesion for lesion in known if lesion not in contested]
    for index in sorted(measured.keys() - matches.keys()):
        known.append(Lesion(next(numbers), measured[index]))
        matches[index] = Match(known[-1].number, "doubtful" if waiting.get(index) else "first")
    return matches


def _only_pairs(
    waiting: dict[int, list[Lesion]],
    sightings: Sequence[Sighting],
    fits: Callable[[Sighting, Sighting], bool],
) -> list[tuple[int, Lesion]]:
    """The sightings that fit just one lesion, which no other sighting fits."""
    fitting = {
        index: [lesion for lesion in lesions if fits(sightings[index], lesion.last)]
        for index, lesions in waiting.items()
    }
    claims = Counter(lesion for lesions in fitting.values() for lesion in lesions)
    return [(index, own[0]) for index, own in fitting.items() if len(own) == 1 and claims[own[0]] == 1]


def _has_its_former_size_and_place(now: Sighting, before: Sighting) -> bool:
    return _has_its_former_size(now, before) and _may_be_same(before, now)


def _has_its_former_size(now: Sighting, before: Sighting) -> bool:
    return before.size_mm == (now.prior_size_mm or (now.size_mm if now.change == "stable" else None))


def _is_not_contradicted(now: Sighting, before: Sighting) -> bool:
    return now.prior_size_mm is None or abs(now.prior_size_mm - (before.size_mm or 0)) <= _TOLERANCE_MM


def _is_described_alike(now: Sighting, before: Sighting) -> bool:
    is_alike = (now.observation, now.place) == (before.observation, before.place)
    return is_alike and _is_not_contradicted(now, before)


def _is_of_its_kind(now: Sighting, before: Sighting) -> bool:
    return now.observation == before.observation and _is_not_contradicted(now, before)


# The surest evidence first. Each match takes its lesion from the other sightings, which may settle them too.
_TESTS = (
    _has_its_former_size_and_place,
    _has_its_former_size,
    _is_described_alike,
    _is_of_its_kind,
    _is_not_contradicted,
)
