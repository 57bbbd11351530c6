"""Settles where a finding is: from its phrase, else its clause, its label, the words before, or the title."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce

from spacy_clinnlp.rules.anatomy import Part
from spacy_clinnlp.text.findings.found import Found
from spacy_clinnlp.text.findings.groups import Details
from spacy_clinnlp.text.findings.kinds import Kind, Kinds
from spacy_clinnlp.text.findings.surroundings import Surroundings
from spacy_clinnlp.text.findings.terms import Term
from spacy_clinnlp.text.grammar.classes import DENIED, PART
from spacy_clinnlp.text.grammar.parse import Phrase

# A report goes through these organ by organ, so a sentence with no part is about the last one's organ.
_BY_ORGAN = ("abdomen", "pelvis", "neck", "breast")
_EVERYWHERE = ("bone", "joint", "body wall", "lymph node", "blood vessel")
_MOST_SOURCES = 6


@dataclass(slots=True)
class Place:
    """`parts` has the main one first. `is_stated` if that comes from the finding's own phrase or subject."""

    parts: list[Part]
    side: str | None
    level: str | None
    is_stated: bool


class Places:
    def __init__(self, kinds: Kinds, surroundings: Surroundings) -> None:
        self.kinds, self.anatomy, self.surroundings, self.parse = (
            kinds,
            kinds.anatomy,
            surroundings,
            surroundings.parse,
        )

    def place_of(self, found: Found, details: Details) -> Place:
        """The place of a finding that has these details of its own."""
        place = Place([], details.side, None, False)
        self._add(place, found, details)
        if found.is_predicate and found.setting and not self._is_settled(place):
            self._add(place, found, found.setting)
            place.side = place.side or found.setting.side
        place.is_stated = bool(place.parts)
        if found.kind is not None:
            for context in self._contexts(found, place):
                self._inherit(place, found, context)
        return place

    def _add(self, place: Place, found: Found, details: Details) -> None:
        place.parts += self.parts_of(details, found)
        if place.level is None and details.level and self._is_level(details.level, found):
            place.level = details.level.meaning.level
            place.parts.append(details.level.meaning.senses[0].part)
        if place.side is None:
            place.side = self._side_of_weak_part(details, place.parts)
        if len(place.parts) > 1:
            place.parts = self._narrowed(place.parts)

    @staticmethod
    def _side_of_weak_part(details: Details, parts: list[Part]) -> str | None:
        senses = (sense for phrase in details.parts for sense in phrase.meaning.senses if sense.side)
        return next((sense.side for sense in senses if sense.part in parts), None)

    def _narrowed(self, parts: list[Part]) -> list[Part]:
        """The main part, and then those that may decide a label with it: its tissue, and its own organ's."""
        main = reduce(self.anatomy.narrow, parts)
        return [
            main,
            *(part for part in parts if part is not main and (not part.region or part.organ == main.organ)),
        ]

    def parts_of(self, details: Details, found: Found) -> list[Part]:
        return self._chosen(details.parts, found)

    def _chosen(self, phrases: Sequence[Phrase[Term]], found: Found) -> list[Part]:
        parts = []
        for phrase in phrases:
            part = phrase.meaning.part
            if part is None and (
                sense := self.anatomy.choose(phrase.meaning.senses, self._nearby(found, phrases))
            ):
                part = sense.part
            if part and not (found.kind is None and phrase.start == found.start):
                parts.append(part)
        return parts

    def _nearby(self, found: Found, phrases: Sequence[Phrase[Term]]) -> Iterator[Part]:
        """The parts that tell which "apex" or "ventricle" is meant, the nearest first."""
        around, kind = self.surroundings, found.kind
        if kind and kind.home and not kind.elsewhere:
            yield kind.home
        contexts = [
            found.details,
            found.setting,
            found.source and found.source.details,
            around.label_above(found.sentence),
        ]
        for phrase in (*phrases, *(one for details in contexts if details for one in details.parts)):
            if part := phrase.meaning.part:
                yield part
        if found.details.level:
            yield found.details.level.meaning.senses[0].part
        if (before := around.before(found.sentence, found.clause)) and (before.parts[0].meaning.part):
            yield before.parts[0].meaning.part
        yield from around.region

    def _is_level(self, level: Phrase[Term], found: Found) -> bool:
        """ "T2" is a vertebra in "fracture of T2", and an MR sequence in "T2 bright lesion"."""
        parse, roles = self.parse, self.surroundings.vocabulary.words_by_role
        words = parse.lower[level.start : level.end : 2]
        if not roles["doubtful_level"].issuperset(words):
            return True
        following = parse.phrases(
            self.surroundings.vocabulary, level.end, min(level.end + 1, len(parse.lower))
        )
        if following and _is_spinal(following[0].meaning):
            return True
        is_spine = any("spine" in part.within for part in self.surroundings.region) or (
            found.kind and _is_spinal_kind(found.kind)
        )
        if not roles["sequence"].issuperset(words):
            return bool(is_spine)
        is_last = not following and (
            level.end >= len(parse.lower)
            or not parse.lower[level.end].isalpha()
            or parse.lower[level.end] in ("and", "with", "is", "level")
        )
        is_led = (
            parse.lower[level.start - 1] in ("at", "of", "involving", "through")
            or "".join(parse.lower[level.end : level.end + 1]) == ":"
        )
        return bool(
            is_spine
            and is_led
            and (is_last or not following)
            and parse.lower[level.end : level.end + 1] != ["-"]
        )

    def _contexts(self, found: Found, place: Place) -> Iterator[Details]:
        """What a finding may take its place from, the nearest first, for as long as it lacks something."""
        source = found.source
        for _ in range(_MOST_SOURCES):
            if source is None:
                break
            yield source.details
            if source.setting and source.setting is not found.setting:
                yield source.setting
            source = source.source
        if found.setting:
            yield found.setting
        around = self.surroundings
        if label := around.label_above(found.sentence):
            yield label
        if not self._is_settled(place) and not found.details.near and (before := self._before(found, place)):
            yield before
        if around.title.has_place:
            yield around.title

    def _before(self, found: Found, place: Place) -> Details | None:
        """The place of the words before, if the finding refers to them or the report goes organ by organ."""
        parse, around, home = self.parse, self.surroundings, found.kind and found.kind.home
        words = parse.lower[max(found.clause.start, found.start - 12) : min(found.end + 2, found.clause.end)]
        refers_back = not around.vocabulary.words_by_role["anaphor"].isdisjoint(words) or any(
            "portion" in part.within for part in place.parts
        )
        if not refers_back and home and home.region and home.region not in _BY_ORGAN:
            return None
        before = around.before(found.sentence, found.clause)
        if before is None or refers_back:
            return before
        parts = [part for part in self.parts_of(before, found) if part.region]
        organs = {part.organ for part in parts}
        if len(organs) != 1 or parts[0].region not in _BY_ORGAN or place.parts:
            return None
        return before if parse.classes[found.end - 1] & (DENIED | PART) or True else None

    @staticmethod
    def _is_settled(place: Place) -> bool:
        return bool(place.parts) and place.parts[0].region is not None

    def _inherit(self, place: Place, found: Found, context: Details) -> None:
        """Take from a context the part, side and level that a finding lacks and can have."""
        kind = found.kind
        is_title = context is self.surroundings.title
        offered = self.surroundings.title_parts if is_title else self.parts_of(context, found)
        if (
            context.level
            and place.level is None
            and self._is_level(context.level, found)
            and all("spine" in part.within or not part.region for part in place.parts)
        ):
            place.level = context.level.meaning.level
            offered = [*offered, context.level.meaning.senses[0].part]
        if (
            is_title
            and len({part.region for part in offered if part.region}) > 1
            and not offered[0].region == "breast"
        ):
            offered = [part for part in offered if all(part.name in other.within for other in offered)]
        taken = self._fitting(place, kind, offered, is_list=is_title or self._is_list(context))
        if taken:
            place.parts = self._narrowed([*place.parts, *taken])
        if place.side is None and self._takes_side(place, kind, offered, is_title=is_title):
            place.side = context.side if not (is_title and context.side == "bilateral") else None

    def _is_list(self, context: Details) -> bool:
        """Whether a context names several places side by side: "Liver and gallbladder:"."""
        if len(context.parts) < 2:
            return False
        start, end = sorted((context.parts[0].start, context.parts[-1].start))
        return not {"and", ",", "/", "&"}.isdisjoint(self.parse.lower[start:end])

    def _fitting(self, place: Place, kind: Kind | None, offered: list[Part], *, is_list: bool) -> list[Part]:
        """The offered parts that can be a finding's: a cyst under "Liver:", but not an effusion under "Heart:"."""
        if not offered:
            return []
        own = place.parts[0] if place.parts else None
        home = kind.home if kind and not kind.elsewhere else None
        if own and "portion" not in own.within:
            return [
                part
                for part in offered
                if own.name in part.within
                or (not own.region and self.anatomy.narrow(own, part) not in (own, part))
            ][:1]
        if home:
            offered = [
                part
                for part in offered
                if home.name in part.within
                or (part.organ and part.organ == home.organ)
                or (not home.region and not home.organ)
            ]
        elif kind and kind.home and kind.elsewhere:
            offered = [
                part
                for part in offered
                if part.organ == kind.home.organ
                or kind.rule.region not in part.within
                or self.kinds.at_site(kind.refiners, [part])
            ]
        if is_list and kind:
            offered = ([part for part in offered if self.kinds.at_site(kind.refiners, [part])] or offered)[:1]
        return offered

    def _takes_side(
        self, place: Place, kind: Kind | None, offered: Sequence[Part], *, is_title: bool
    ) -> bool:
        part = place.parts[0] if place.parts else kind.home if kind else None
        if kind and kind.is_unpaired:
            return False
        if part is None:
            return not (is_title and any(self._is_unpaired(one) for one in offered))
        if is_title and offered and all(map(self._is_unpaired, offered)):
            return False
        if self._is_unpaired(part):
            return (
                not is_title
                and any(
                    part.name in one.within or (one.name in part.within and one.organ == part.organ)
                    for one in offered
                )
                and not place.is_stated
            )
        regions = {one.region for one in offered if one.region}
        return (
            not regions
            or not part.region
            or part.region in regions
            or not part.within.isdisjoint(_EVERYWHERE)
            or {part.region, *regions} <= {"abdomen", "pelvis"}
        )

    def _is_unpaired(self, part: Part) -> bool:
        unpaired = self.kinds.unpaired
        return part.name in unpaired or part.organ in unpaired


def _is_spinal_kind(kind: Kind) -> bool:
    return any(one.home and "spine" in one.home.within for one in (kind, *kind.refiners))


def _is_spinal(term: Term) -> bool:
    return (any("spine" in sense.part.within for sense in term.senses) and not term.level) or bool(
        term.kind and _is_spinal_kind(term.kind)
    )
