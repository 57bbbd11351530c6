"""Settles where a finding is: from its phrase, else its clause, its label, the words before, or the title."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter

from spacy_clinnlp.rules.anatomy import Part
from spacy_clinnlp.text.findings.columns import side_by_column
from spacy_clinnlp.text.findings.found import Found
from spacy_clinnlp.text.findings.groups import Details
from spacy_clinnlp.text.findings.kinds import Kind
from spacy_clinnlp.text.findings.levels import is_vertebra
from spacy_clinnlp.text.findings.sites import Sites
from spacy_clinnlp.text.findings.surroundings import Surroundings
from spacy_clinnlp.text.findings.terms import SIGNS, Term
from spacy_clinnlp.text.grammar.parse import Phrase

# A report goes through these organ by organ, so a sentence with no part is about the last one's organ.
_BY_ORGAN = ("abdomen", "pelvis", "neck", "breast")
_SIGNS_BY_ORGAN = sum(SIGNS[region] for region in _BY_ORGAN)
_PART = attrgetter("meaning.part")
_MOST_SOURCES = 6
_REACH_OF_ANAPHOR = 12


@dataclass(slots=True)
class Place:
    """`parts` has the main one first. `is_stated` if they come from the finding's own phrase or subject."""

    parts: tuple[Part, ...] = ()
    side: str | None = None
    level: str | None = None
    is_stated: bool = False

    @property
    def is_settled(self) -> bool:
        """A wall, a bone or an artery could be anywhere."""
        return self.parts[0].region is not None if self.parts else False


class Places:
    def __init__(self, sites: Sites, surroundings: Surroundings) -> None:
        self.sites, self.around, self.parse = sites, surroundings, surroundings.parse
        self._goes_by_organ = surroundings.classes & _SIGNS_BY_ORGAN
        # Most reports have neither.
        self.has_table = "|" in self.parse.words.text
        self._has_anaphor = not self.parse.roles["anaphor"].isdisjoint(self.parse.lower)

    def place_of(self, found: Found, details: Details) -> Place:
        """The place of a finding that has these details of its own."""
        place = Place((), details.side)
        if self.has_table and self.parse.word(found.end) == "|":
            place.side = place.side or side_by_column(self.parse, found)
        if details.parts or details.level:
            self._state(place, found, details)
        if found.is_predicate and found.setting and not place.is_settled:
            self._state(place, found, found.setting)
        if place.is_stated or found.kind:
            self._inherit_all(place, found)
        return place

    def _state(self, place: Place, found: Found, details: Details) -> None:
        parts = self.parts_of(details.parts, found)
        place.side = place.side or details.side
        for phrase in details.parts if place.side is None else ():
            for sense in phrase.meaning.senses:
                if sense.part in parts:
                    place.side = place.side or sense.side
                    break
        if details.level and not place.level and is_vertebra(self.around, details.level, found):
            place.level, parts = details.level.meaning.level, (*parts, details.level.meaning.senses[0].part)
        parts = place.parts + parts
        place.parts = self.sites.narrowed(parts) if len(parts) > 1 else parts
        place.is_stated = bool(place.parts)

    def parts_of(self, phrases: Sequence[Phrase[Term]], found: Found) -> tuple[Part, ...]:
        """The part that each phrase names here."""
        parts: tuple[Part, ...] = ()
        for phrase in phrases:
            part = phrase.meaning.part
            if part is None:
                sense = self.sites.anatomy.choose(phrase.meaning.senses, self._nearby(found, phrases))
                part = sense and sense.part
            # A state is not its own part, though "cavity" may be either.
            if part and (found.kind or phrase.start != found.start):
                parts += (part,)
        return parts

    def _nearby(self, found: Found, phrases: Sequence[Phrase[Term]]) -> Iterator[Part]:
        """The parts that tell which "apex" or "ventricle" is meant, the nearest first."""
        around, kind, piece = self.around, found.kind, found.piece
        if kind and kind.home and not kind.elsewhere:
            yield kind.home
        yield from _sure_parts(phrases)
        source = found.source and found.source.details
        for details in found.details, found.setting, source, around.labels.get(piece.sentence):
            if details:
                yield from _sure_parts((*details.parts, details.level) if details.level else details.parts)
        region = around.region(piece.sentence)
        is_chest = (
            all(part.region == "chest" for part in region)
            and not self.parse.sentences[piece.sentence - 1].classes & _SIGNS_BY_ORGAN
        )
        if not (is_chest and kind and kind.rule.region == "chest") and (before := around.before(piece)):
            yield from _sure_parts(before.parts)
        yield from region

    def _inherit_all(self, place: Place, found: Found) -> None:
        """Take from each context in turn, the nearest first."""
        around = self.around
        if found.partner:
            self._inherit(place, found, found.partner.details)
        source, steps = found.source, 0
        while source and steps < _MOST_SOURCES:
            for context in source.details, source.partner and source.partner.details, source.setting:
                if context:
                    self._inherit(place, found, context)
            source, steps = source.source, steps + 1
        if found.setting:
            self._inherit(place, found, found.setting)
        if found.piece.sentence in around.labels:
            self._inherit(place, found, around.labels[found.piece.sentence])
        if not (found.details.near or place.is_settled) and (before := self._before(found, place)):
            self._inherit(place, found, before)
        if around.title:
            self._inherit(place, found, around.title)

    def _before(self, found: Found, place: Place) -> Details | None:
        """The place of the words before, if the finding refers to them or the report goes organ by organ."""
        parse, piece = self.parse, found.piece
        if (place.parts and "portion" in place.parts[0].within) or (
            self._has_anaphor and self._refers_back(found)
        ):
            return self.around.before(piece)
        if place.parts or not self._goes_by_organ:
            return None
        recent = parse.sentences[max(piece.sentence - 3, 0) : piece.sentence + 1]
        if not any(sentence.classes & _SIGNS_BY_ORGAN for sentence in recent):
            return None
        before = self.around.before(piece)
        parts = [part for part in self.parts_of(before.parts, found) if part.region] if before else []
        is_one_organ = len({part.organ for part in parts}) == 1 and parts[0].organ not in (None, "abdomen")
        return before if is_one_organ and parts[0].region in _BY_ORGAN else None

    def _refers_back(self, found: Found) -> bool:
        clause = found.piece.clause
        start, end = max(clause.start, found.start - _REACH_OF_ANAPHOR), min(found.end + 3, clause.end)
        return self.parse.any_plays(start, end, "anaphor")

    def _inherit(self, place: Place, found: Found, context: Details) -> None:
        """Take from a context the part, side and level that a finding lacks and can have."""
        if not (context.parts or context.side or context.level):
            return
        around, kind = self.around, found.kind
        is_title = context is around.title
        offered = around.title_parts if is_title else self.parts_of(context.parts, found)
        if (
            context.level
            and not place.level
            and self._may_have_level(place, kind)
            and is_vertebra(around, context.level, found)
        ):
            place.level, offered = (
                context.level.meaning.level,
                (*offered, context.level.meaning.senses[0].part),
            )
        if offered:
            is_list = len(offered) > 1 and (is_title or around.is_list(context))
            place.parts = self.sites.inherited(kind, place.parts, offered, is_list)
        if (
            context.side
            and not place.side
            and self.sites.takes_side(kind, place.parts, offered, place.is_stated)
        ):
            place.side = context.side

    @staticmethod
    def _may_have_level(place: Place, kind: Kind | None) -> bool:
        parts = place.parts or ((kind.home,) if kind and kind.home and not kind.elsewhere else ())
        return all("spine" in part.within or not part.region for part in parts[:1])


def _sure_parts(phrases: Sequence[Phrase[Term]]) -> Iterator[Part]:
    return filter(None, map(_PART, phrases))
