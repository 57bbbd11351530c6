"""What the rest of a report says of where a finding is: its label, the words before it, and the title."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from spacy_clinnlp.analysis import Analysis
from spacy_clinnlp.rules.anatomy import Anatomy, Part
from spacy_clinnlp.text.findings.groups import Details, cut_groups
from spacy_clinnlp.text.findings.terms import FindingVocabulary, Term
from spacy_clinnlp.text.grammar.classes import (
    ADVICE,
    CUE,
    FINDING,
    LEVEL,
    NUMBER,
    PART,
    PREDICATE,
    STATE,
    VERB,
)
from spacy_clinnlp.text.grammar.parse import Clause, Parse, Phrase, Sentence

_STATES_FINDINGS = (None, "findings", "impression", "addendum", "other", "imaging")
_NO_HEADING = VERB | FINDING | STATE | PREDICATE | CUE
_LONGEST_HEADING = 6
_LONGEST_TITLE = 20
_LONGEST_HEADER = 12
_REACH_OF_LABEL = 16
_CLAUSES_BACK = 4


class Surroundings:
    """Few findings need most of this, so each part is worked out when it is first asked for."""

    def __init__(
        self, analysis: Analysis, parse: Parse, vocabulary: FindingVocabulary, anatomy: Anatomy
    ) -> None:
        self.analysis, self.parse, self.vocabulary, self.anatomy = analysis, parse, vocabulary, anatomy
        self._labels: dict[int, Details | None] = {}

    def states_findings(self, index: int) -> bool:
        """Whether a sentence stands where a report gives its findings."""
        start = self.parse.words.starts[self.parse.sentences[index].end - 1]
        return self.analysis.section_at(start) in _STATES_FINDINGS and index != self._title_index

    def label_of(self, index: int) -> Details | None:
        """The place in a sentence's own label, such as "Right kidney:", or in a heading that is all of it."""
        if index not in self._labels:
            sentence = self.parse.sentences[index]
            end = sentence.body if sentence.body > sentence.start else sentence.end
            details = self._places_in(sentence.start, end) if index != self._title_index else None
            self._labels[index] = details if details and details.has_place else None
        return self._labels[index]

    @cached_property
    def _label_lines(self) -> list[int]:
        return [
            index
            for index, sentence in enumerate(self.parse.sentences)
            if sentence.body > sentence.start
            or (not sentence.classes & _NO_HEADING and self._is_heading(sentence))
        ]

    def _is_heading(self, sentence: Sentence) -> bool:
        words = self.parse.words
        is_short = sentence.end - sentence.start <= _LONGEST_HEADING and words.lower[sentence.end - 1] != "."
        return (
            is_short
            and (not sentence.classes & NUMBER or bool(sentence.classes & LEVEL))
            and words.begins_line(sentence.start)
        )

    def label_above(self, index: int) -> Details | None:
        """The place in the labels that a sentence stands under: "RIGHT:" and then "Carotid bulb:"."""
        lines, sentences = self._label_lines, self.parse.sentences
        inner: Details | None = None
        position = bisect_right(lines, index)
        for line in reversed(lines[max(position - _REACH_OF_LABEL, 0) : position]):
            sentence, label = sentences[line], self.label_of(line)
            stands_alone = sentence.body in (sentence.start, sentence.end)
            if label is None:
                if not self._is_field(sentence):
                    break
            elif inner is None:
                if index - line > _REACH_OF_LABEL or self._has_break(line + stands_alone, index):
                    break
                inner = label
                if label.side:
                    break
            elif (
                stands_alone
                and label.side
                and (
                    not label.parts
                    or sentences[lines[position - 1]].body < sentences[lines[position - 1]].end
                )
            ):
                return replace(inner, side=label.side)
        return inner

    def _is_field(self, sentence: Sentence) -> bool:
        """A label such as "Size:" or "Mass:" leaves the place as it was. "Impression:" does not."""
        end = sentence.body if sentence.body > sentence.start else sentence.end
        if self.parse.classes_in(sentence.start, end) & FINDING:
            return True
        return not self.vocabulary.words_by_role["field"].isdisjoint(self.parse.lower[sentence.start : end])

    def _has_break(self, first: int, last: int) -> bool:
        words, sentences = self.parse.words, self.parse.sentences
        return any(words.gap(sentences[index].start).count("\n") > 1 for index in range(first + 1, last + 1))

    def before(self, index: int, clause: Clause) -> Details | None:
        """The place of the nearest earlier clause that has one, in the same paragraph."""
        for earlier in self._clauses_before(index, clause):
            if earlier.classes & PART:
                details = self._places_in(earlier.start, earlier.end)
                if any(one.meaning.part is None or one.meaning.part.region for one in details.parts):
                    return details
        return None

    def _clauses_before(self, index: int, clause: Clause) -> Iterator[Clause]:
        sentences, count = self.parse.sentences, 0
        for position in range(index, max(index - _CLAUSES_BACK, -1), -1):
            sentence = sentences[position]
            if position == self._title_index:
                return
            clauses = sentence.clauses
            stop = bisect_right(clauses, clause.start - 1, key=lambda one: one.start)
            for earlier in reversed(clauses[max(stop - _CLAUSES_BACK, 0) : stop]):
                count += 1
                if count > _CLAUSES_BACK:
                    return
                yield earlier
            is_item = not self.parse.lower[sentence.start].isalpha()
            if (
                is_item
                or sentence.body > sentence.start
                or self.parse.words.gap(sentence.start).count("\n") > 1
            ):
                return

    def _places_in(self, start: int, end: int) -> Details:
        """The parts of some words in their order, with their side if they have only one."""
        details, sides = Details(), set()
        for group in cut_groups(self.parse, start, min(end, start + 2 * _LONGEST_TITLE), {}):
            if group.lead not in ("near", "object"):
                details.parts += tuple(reversed(group.details.parts))
                details.level = details.level or group.details.level
                sides.add(group.details.side)
        sides.discard(None)
        words = self.parse.lower[start : min(end, start + 2 * _LONGEST_TITLE)]
        details.side = sides.pop() if len(sides) == 1 and not ("left" in words and "right" in words) else None
        return details

    @cached_property
    def _title_index(self) -> int | None:
        """The sentence that names the exam: under its heading, or else near the top."""
        parse, fallback = self.parse, None
        for index, sentence in enumerate(parse.sentences[:_LONGEST_HEADER]):
            category = self.analysis.section_at(parse.words.starts[sentence.end - 1])
            if category in ("findings", "impression"):
                break
            if not sentence.classes & PART:
                continue
            if category == "exam" or (
                category in (None, "other") and self._looks_like_title(sentence, index)
            ):
                return index
            if category == "technique" and fallback is None:
                fallback = index
        return fallback

    def _looks_like_title(self, sentence: Sentence, index: int) -> bool:
        parse = self.parse
        if sentence.end - sentence.start > _LONGEST_TITLE or (
            sentence.classes & (VERB | PREDICATE) and not sentence.classes & ADVICE
        ):
            return False
        terms = [phrase.meaning for phrase in parse.phrases(self.vocabulary, sentence.start, sentence.end)]
        names_exam = any(term.modality or any(sense.is_exam for sense in term.senses) for term in terms)
        if names_exam or not self.vocabulary.words_by_role["exam"].isdisjoint(
            parse.lower[sentence.start : sentence.end]
        ):
            return not (
                sentence.classes & FINDING
                and (sentence.classes & VERB or parse.lower[sentence.end - 1] == ".")
            )
        return index == 0 and not sentence.classes & _NO_HEADING and sentence.body == sentence.start

    @cached_property
    def title(self) -> Details:
        if self._title_index is None:
            return Details()
        sentence = self.parse.sentences[self._title_index]
        return self._places_in(sentence.start, sentence.end)

    @cached_property
    def title_parts(self) -> list[Part]:
        sure = [part for phrase in self.title.parts if (part := phrase.meaning.part)]
        chosen = (phrase.meaning.part or self._chosen(phrase, sure) for phrase in self.title.parts)
        return [part for part in chosen if part and (part.region or part.organ)]

    def _chosen(self, phrase: Phrase[Term], nearby: Sequence[Part]) -> Part | None:
        sense = self.anatomy.choose(phrase.meaning.senses, nearby)
        return sense.part if sense else None

    @cached_property
    def region(self) -> list[Part]:
        """The parts that the report is about: those of its title, or of the region that it names most."""
        placed = [part for part in self.title_parts if part.region]
        if len({part.region for part in placed}) == 1:
            return placed
        named = [
            part
            for phrase in self.parse.phrases(self.vocabulary, 0, len(self.parse.lower))
            if (part := self._sign(phrase.meaning))
        ]
        counts = Counter(part.region for part in named)
        commonest = max(counts, key=counts.__getitem__, default=None)
        return list({part.name: part for part in (*named, *placed) if part.region == commonest}.values())[
            :_LONGEST_HEADER
        ]

    def _sign(self, term: Term) -> Part | None:
        """The part that a term is a sign of. A bare "effusion" is a sign of none."""
        if term.unread:
            self.vocabulary.read_inside(term)
        part = term.part
        if part is None and term.kind and not (term.kind.elsewhere and term.kind.refiners):
            part = term.kind.home
        return part if part and part.region and not term.level else None
