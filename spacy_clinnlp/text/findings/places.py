"""Settles where a finding is: from its phrase, else its clause, its label, the words before, or the title."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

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
        return bool(self.parts) and self.parts[0].region is not None


class Places:
    def __init__(self, sites: Sites, surroundings: Surroundings) -> None:
        self.sites, self.around, self.parse = sites, surroundings, surroundings.parse
        self._goes_by_organ = surroundings.classes & _SIGNS_BY_ORGAN

    def place_of(self, found: Found, details: Details) -> Place:
        """The place of a finding that has these details of its own."""
        place = Place((), details.side)
        if self.parse.word(found.end) == "|":
            place.side = place.side or side_by_column(self.parse, found)
        if details.parts or details.level:
            self._state(place, found, details)
        if found.is_predicate and found.setting and not place.is_settled:
            self._state(place, found, found.setting)
        if place.is_stated or found.kind:
            for context in self._contexts(found, place):
                self._inherit(place, found, context)
        return place

    def _state(self, place: Place, found: Found, details: Details) -> None:
        parts = self.parts_of(details.parts, found)
        place.side = place.side or details.side
        for phrase in details.parts if place.side is None else ():
            place.side = place.side or next(
                (one.side for one in phrase.meaning.senses if one.part in parts), None
            )
        if details.level and not place.level and is_vertebra(self.around, details.level, found):
            place.level, parts = details.level.meaning.level, (*parts, details.level.meaning.senses[0].part)
        place.parts = self.sites.narrowed(place.parts + parts)
        place.is_stated = bool(place.parts)

    def parts_of(self, phrases: Sequence[Phrase[Term]], found: Found) -> tuple[Part, ...]:
        """The part that each phrase names here."""
        parts = []
        for phrase in phrases:
            part = phrase.meaning.part
            if part is None:
                sense = self.sites.anatomy.choose(phrase.meaning.senses, self._nearby(found, phrases))
                part = sense and sense.part
            # A state is not its own part, though "cavity" may be either.
            if part and (found.kind or phrase.start != found.start):
                parts.append(part)
        return tuple(parts)

    def _nearby(self, found: Found, phrases: Sequence[Phrase[Term]]) -> Iterator[Part]:
        """The parts that tell which "apex" or "ventricle" is meant, the nearest first."""
        around, kind, piece = self.around, found.kind, found.piece
        if kind and kind.home and not kind.elsewhere:
            yield kind.home
        contexts = [
            found.details,
            found.setting,
            found.source and found.source.details,
            around.labels.get(piece.sentence),
        ]
        named = [
            *phrases,
            *(one for details in contexts if details for one in (*details.parts, details.level) if one),
        ]
        yield from (phrase.meaning.part for phrase in named if phrase.meaning.part)
        region = around.region(piece.sentence)
        is_chest = (
            all(part.region == "chest" for part in region)
            and not self.parse.sentences[piece.sentence - 1].classes & _SIGNS_BY_ORGAN
        )
        if not (is_chest and kind and kind.rule.region == "chest") and (before := around.before(piece)):
            yield from (phrase.meaning.part for phrase in before.parts if phrase.meaning.part)
        yield from region

    def _contexts(self, found: Found, place: Place) -> Iterator[Details]:
        """What a finding may take its place from, the nearest first."""
        if found.partner:
            yield found.partner.details
        source = found.source
        for _ in range(_MOST_SOURCES if source else 0):
            if source:
                yield from filter(
                    None, (source.details, source.partner and source.partner.details, source.setting)
                )
                source = source.source
        if found.setting:
            yield found.setting
        around = self.around
        if found.piece.sentence in around.labels:
            yield around.labels[found.piece.sentence]
        if not (place.is_settled or found.details.near) and (before := self._before(found, place)):
            yield before
        if around.title:
            yield around.title

    def _before(self, found: Found, place: Place) -> Details | None:
        """The place of the words before, if the finding refers to them or the report goes organ by organ."""
        parse, piece = self.parse, found.piece
        start, end = (
            max(piece.clause.start, found.start - _REACH_OF_ANAPHOR),
            min(found.end + 3, piece.clause.end),
        )
        if parse.any_plays(start, end, "anaphor") or (place.parts and "portion" in place.parts[0].within):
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

    def _inherit(self, place: Place, found: Found, context: Details) -> None:
        """Take from a context the part, side and level that a finding lacks and can have."""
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
            place.parts = self.sites.inherited(
                kind, place.parts, offered, is_title or around.is_list(context)
            )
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
