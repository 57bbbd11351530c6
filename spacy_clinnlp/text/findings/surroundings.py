"""What the rest of a report says of where a finding is: its label, the words before it, and the title."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, reduce
from itertools import islice
from operator import attrgetter, or_

from spacy_clinnlp.analysis import START, Analysis
from spacy_clinnlp.rules.anatomy import Anatomy, Part
from spacy_clinnlp.text.findings.found import Piece
from spacy_clinnlp.text.findings.groups import NEAR, Details, cut_groups
from spacy_clinnlp.text.findings.terms import ANY_SIGN, EXAM, SIGNS, FindingVocabulary
from spacy_clinnlp.text.grammar.classes import (
    ADVICE,
    CUE,
    FINDING,
    LEVEL,
    MODALITY,
    NUMBER,
    PART,
    PREDICATE,
    SEVERITY,
    SIDE,
    STATE,
    VERB,
)
from spacy_clinnlp.text.grammar.parse import Clause, Parse, Sentence

_STATES_FINDINGS = (None, "findings", "impression", "addendum", "other", "imaging")
_STATEMENT = VERB | FINDING | STATE | PREDICATE | CUE
_NAMES_PLACE = PART | ANY_SIGN
_PLACE = _NAMES_PLACE | SIDE
_LIST_MARKS = frozenset(["and", ",", "/", "&"])
_LONGEST_HEADING = 6
_LONGEST_TITLE = 24
_LONGEST_HEADER = 12
_LONGEST_CLAUSE = 40
_CLAUSES_BACK = 4
_CLASSES = attrgetter("classes")


class Surroundings:
    """`labels` holds, by sentence, the place that its label or subheading names. `title` holds the exam's."""

    def __init__(
        self, analysis: Analysis, parse: Parse, vocabulary: FindingVocabulary, anatomy: Anatomy
    ) -> None:
        self.analysis, self.parse, self.vocabulary, self.anatomy = analysis, parse, vocabulary, anatomy
        # The classes of all the report's words together.
        self.classes = reduce(or_, map(_CLASSES, parse.sentences), 0)
        self.title: Details | None = None
        self.title_parts: tuple[Part, ...] = ()
        self._title_index = self._find_title()
        if self._title_index is not None:
            self._read_title(parse.sentences[self._title_index])
        self.labels = dict(self._labels())
        self._region: tuple[Part, ...] | None = None
        self._before: dict[int, Details | None] = {}

    def states_findings(self, index: int) -> bool:
        """Whether a sentence stands where a report gives its findings."""
        return index != self._title_index and self._category(self.parse.sentences[index]) in _STATES_FINDINGS

    def _category(self, sentence: Sentence) -> str | None:
        return self.analysis.section_at(self.parse.words.starts[sentence.end - 1])

    def _places_in(self, start: int, end: int) -> Details:
        """The parts of some words in their order, with their side if they have only one."""
        end = min(end, start + _LONGEST_CLAUSE)
        details, words = Details(start, end), self.parse.lower[start:end]
        for group in cut_groups(self.parse, start, end, {}):
            if group.lead != NEAR and (group.has_place or group.severity):
                group.parts = group.parts[::-1] if self.is_list(group) else group.parts
                details.add_listed(group)
        if "left" in words and "right" in words:
            details.side = None
        return details

    def is_list(self, details: Details) -> bool:
        """Whether some words name several places side by side: "Liver and gallbladder"."""
        return len(details.parts) > 1 and not _LIST_MARKS.isdisjoint(
            self.parse.lower[details.start : details.end]
        )

    def _find_title(self) -> int | None:
        """The sentence that names the exam: under its heading, else near the top, else the technique."""
        technique = None
        for index, sentence in enumerate(self.parse.sentences[:_LONGEST_HEADER]):
            category = self._category(sentence)
            if category in ("findings", "impression"):
                break
            if sentence.classes & _NAMES_PLACE:
                if category == "exam" or (category in (None, "other") and self._is_title(sentence, index)):
                    return index
                if category == "technique" and technique is None:
                    technique = index
        return technique

    def _is_title(self, sentence: Sentence, index: int) -> bool:
        parse, start, end = self.parse, sentence.start, sentence.end
        if end - start > _LONGEST_TITLE or (
            sentence.classes & (VERB | PREDICATE) and not sentence.classes & ADVICE
        ):
            return False
        if sentence.classes & (MODALITY | EXAM) or parse.any_plays(start, end, "exam"):
            return not (
                sentence.classes & FINDING and (sentence.classes & VERB or parse.lower[end - 1] == ".")
            )
        return index == 0 and not sentence.classes & (_STATEMENT | SEVERITY) and sentence.body == start

    def _read_title(self, sentence: Sentence) -> None:
        self.title = title = self._places_in(sentence.start, sentence.end)
        title.side = title.side if title.side != "bilateral" else None
        sure = [phrase.meaning.part for phrase in title.parts if phrase.meaning.part]
        senses = (self.anatomy.choose(phrase.meaning.senses, sure) for phrase in title.parts)
        self.title_parts = tuple(
            sense.part for sense in senses if sense and (sense.part.region or sense.part.organ)
        )

    def _labels(self) -> Iterator[tuple[int, Details]]:
        """A label holds up to the next one, or to the end of its paragraph."""
        parse = self.parse
        label: Details | None = None
        # The side of a heading, which holds for the labels under it: "RIGHT:" and then "Carotid bulb:".
        outer_side, last_heading = None, -1
        for index, sentence in enumerate(parse.sentences):
            is_plain = sentence.body == sentence.start and parse.lower[sentence.end - 1] == "."
            if is_plain and label is None and parse.lower[sentence.start] != "at":
                continue
            end = self._label_end(sentence) if index != self._title_index else sentence.start
            if end > sentence.start and parse.classes_in(sentence.start, end) & _PLACE:
                label = self._places_in(sentence.start, end)
                if end >= sentence.end:
                    outer_side, last_heading = (
                        label.side
                        or (None if label.parts and not self._is_side_only(last_heading) else outer_side),
                        index,
                    )
                label.side = label.side or outer_side
            elif label and end > sentence.start and not self._is_field(sentence.start, end):
                label = outer_side = None
            elif label and index > last_heading + 1 and parse.words.gap(sentence.start).count("\n") > 1:
                label = None
            elif label and label.level and sentence.classes & LEVEL:
                label = self._next_level(sentence, label)
            if label and label.has_place:
                yield index, label

    def _next_level(self, sentence: Sentence, label: Details) -> Details:
        """A label such as "At C6-C7" gives way to a later sentence that names another level."""
        if self.parse.word(label.end - 1) == ":":
            return label
        start = self.parse.having(LEVEL, sentence.start, sentence.end)[0]
        return replace(label, level=self._places_in(start, sentence.end).level or label.level)

    def _is_side_only(self, index: int) -> bool:
        return index >= 0 and not self.parse.sentences[index].classes & PART

    def _label_end(self, sentence: Sentence) -> int:
        """Where a sentence's label ends. It may be all of a short line, or an opening such as "At L4-L5"."""
        parse, start, end = self.parse, sentence.start, sentence.end
        if sentence.body > start or not sentence.classes & _PLACE:
            return sentence.body
        if (
            not sentence.classes & _STATEMENT
            and end - start <= _LONGEST_HEADING
            and parse.lower[end - 1] != "."
        ):
            is_measured = sentence.classes & NUMBER and not sentence.classes & LEVEL
            return end if parse.words.begins_line(start) and not is_measured else start
        if sentence.classes & LEVEL and parse.lower[start] == "at":
            levels = parse.having(LEVEL, start, min(end, start + _LONGEST_HEADING))
            return levels[-1] + 1 if levels else start
        return start

    def _is_field(self, start: int, end: int) -> bool:
        """A label such as "Size:" or "Mass:" leaves the place as it was. "Impression:" does not."""
        return bool(self.parse.classes_in(start, end) & FINDING) or self.parse.any_plays(start, end, "field")

    def before(self, piece: Piece) -> Details | None:
        """The place of the nearest earlier clause that has one, in the same paragraph."""
        start = piece.clause.start
        if start not in self._before:
            clauses = islice(self._clauses_before(piece), _CLAUSES_BACK)
            places = (self._places_in(one.start, one.end) for one in clauses if one.classes & _NAMES_PLACE)
            self._before[start] = next((place for place in places if place.names_part), None)
        return self._before[start]

    def _clauses_before(self, piece: Piece) -> Iterator[Clause]:
        parse = self.parse
        for index in range(piece.sentence, -1, -1):
            sentence = parse.sentences[index]
            if index == self._title_index:
                return
            stop = bisect_left(sentence.clauses, piece.clause.start, key=START)
            yield from reversed(sentence.clauses[max(stop - _CLAUSES_BACK, 0) : stop])
            is_list_item = not parse.lower[sentence.start].isalpha()
            if (
                is_list_item
                or sentence.body > sentence.start
                or parse.words.gap(sentence.start).count("\n") > 1
            ):
                return

    def region(self, index: int) -> tuple[Part, ...]:
        """What the report is about at a sentence: its title's parts, or the region that it names most."""
        if self._region is None:
            self._region = self._whole_region()
        if self._region and self._region[0].region != "chest":
            # A report of the abdomen may turn to the lung bases.
            for sentence in reversed(self.parse.sentences[max(index - 1, 0) : index + 1]):
                if signs := sentence.classes & ANY_SIGN:
                    return (self.anatomy.parts["chest"],) if signs == SIGNS["chest"] else self._region
        return self._region

    def _whole_region(self) -> tuple[Part, ...]:
        if self.title_parts:
            placed = tuple(part for part in self.title_parts if part.region)
            if len({part.region for part in placed}) == 1:
                return placed
        named = _regions_of(self.classes & ANY_SIGN)
        if not named:
            return ()
        region = named[0] if len(named) == 1 else max(named, key=self._sentences_about)
        parts = self.anatomy.parts
        return (parts[region], parts["joint"]) if "limb" in parts[region].within else (parts[region],)

    def _sentences_about(self, region: str) -> int:
        signs = map(SIGNS[region].__and__, map(_CLASSES, self.parse.sentences))
        return sum(map(bool, signs))


@cache
def _regions_of(signs: int) -> tuple[str, ...]:
    return tuple(region for region, sign in SIGNS.items() if signs & sign)
