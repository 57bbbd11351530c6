"""How much each sentence counts, by its heading. What says what this study shows counts under any."""

from bisect import bisect_left
from collections.abc import Container, Iterator, Sequence
from enum import IntEnum

from spacy_clinnlp.analysis import Analysis
from spacy_clinnlp.text.grammar.classes import (
    CHANGE,
    DENIED,
    FINDING,
    HEDGED,
    NUMBER,
    PART,
    PAST,
    SEVERITY,
    SIDE,
    SIGHTING,
    SUPPOSED,
    VERB,
)
from spacy_clinnlp.text.grammar.parse import Parse, Sentence
from spacy_clinnlp.text.headings.names import OTHER
from spacy_clinnlp.text.verdict.granted import is_definite
from spacy_clinnlp.text.verdict.preamble import speaks_of_today, strays_from_study
from spacy_clinnlp.text.verdict.vocabulary import (
    ALARM,
    APPROVAL,
    BODY,
    CLERICAL,
    DOES,
    EARLIER,
    EXAM,
    PROCEDURE,
    PROPERTY,
    QUOTATION,
    SHOWS,
    TWO_SIDED,
    VITAL,
)


class Standing(IntEnum):
    IGNORED = 0
    # Its findings count, but its unfamiliar words are taken for administration.
    GLANCED = 1
    JUDGED = 2
    # It stands where findings do not, yet tells of one. It gives no label, and casts doubt on "normal".
    DOUBTED = 3


IGNORED, GLANCED, JUDGED, DOUBTED = Standing

BODY_SECTIONS = ("findings", "impression", "addendum")
_CONCLUSIONS = ("diagnoses", "observation_and_plan")
_ABOUT_THE_STUDY = ("technique", "comparison", "exam")
_CLOSING = ("signature", "recommendation")


class StandingReader:
    """Finds the standing of each sentence of one report."""

    def __init__(self, analysis: Analysis, parse: Parse, ignored_sections: Container[str]) -> None:
        self._parse, self._ignored = parse, ignored_sections
        self._sections = analysis.sections or ()
        self._sentence_starts = analysis.sentences or parse.words.starts[:1]
        filled = {section.category for section in self._sections if section.end > section.body}
        self._has_findings = "findings" in filled
        self._has_body = self._has_findings or "impression" in filled
        self._follows_findings = False

    def standings(self) -> list[Standing]:
        sentences, starts = self._parse.sentences, self._parse.words.starts
        found: list[Standing] = []
        for section_start, section_end, category, section_body in self._sections:
            first = bisect_left(self._sentence_starts, section_start, len(found))
            last = bisect_left(self._sentence_starts, section_end, first)
            if first > len(found):
                found += self._unheaded(sentences[len(found) : first])
            body = bisect_left(starts, section_body)
            if category in BODY_SECTIONS and category not in self._ignored:
                if first and sentences[first - 1].end > body:
                    # A heading in mid-sentence hands its sentence to the graver of the two sections.
                    found[-1] = JUDGED
                found += [JUDGED] * (last - first)
            else:
                opening = bisect_left(starts, section_start)
                found += self._under_heading(category, sentences[first:last], opening, body)
            if category == "findings":
                self._follows_findings = True
        if len(found) < len(sentences):
            found += self._unheaded(sentences[len(found) :])
        return found

    def _unheaded(self, sentences: Sequence[Sentence]) -> Iterator[Standing]:
        """A title, and the lines that say whom the report is for, come before its first statement."""
        is_header = True
        for sentence in sentences:
            is_header = is_header and not self._is_statement(sentence)
            is_routine = is_header and sentence.classes & (PROCEDURE | CLERICAL)
            yield GLANCED if is_routine or (self._has_findings and not self._shows(sentence)) else JUDGED

    def _under_heading(
        self, category: str, sentences: Sequence[Sentence], opening: int, body: int
    ) -> list[Standing]:
        if category in BODY_SECTIONS:
            return [IGNORED] * len(sentences)
        if category in _CONCLUSIONS and self._follows_findings:
            return [JUDGED] * len(sentences)
        heading = self._parse.classes_in(opening, body)
        if heading & QUOTATION and self._has_body and not self._follows_findings:
            return [IGNORED] * len(sentences)
        if (
            category in self._ignored
            or category == "exam"
            or (category == "diagnoses" and self._has_findings)
        ):
            return list(self._in_preamble(category, sentences, body))
        if category in _CLOSING:
            return [
                JUDGED if not self._has_body and sentence.start > body else GLANCED for sentence in sentences
            ]
        is_clinical = category == OTHER and heading & (BODY | PROPERTY | VITAL | FINDING | SIDE | PART)
        is_clinical = is_clinical and (self._follows_findings or not heading & PROCEDURE)
        return [JUDGED if is_clinical or not self._has_findings else GLANCED] * len(sentences)

    def _in_preamble(self, category: str, sentences: Sequence[Sentence], body: int) -> Iterator[Standing]:
        """Findings often have no heading, and stand under the one before."""
        line_ends, has_begun = 0, False
        for sentence in sentences:
            is_later = sentence.start > body
            if is_later:
                line_ends = max(line_ends, self._parse.words.gap(sentence.start).count("\n"))
            if sentence.end <= body:
                standing = IGNORED
            elif category in _ABOUT_THE_STUDY:
                standing = self._about_the_study(category, sentence, body)
            elif self._follows_findings:
                standing = JUDGED if is_later and not sentence.classes & PAST else IGNORED
            elif category in ("indication", "diagnoses"):
                is_last = sentences[-1].end == len(self._parse.lower)
                counts = is_later and self._ends_indication(sentence, line_ends, is_last=is_last)
                standing = JUDGED if counts else IGNORED
            else:
                standing = IGNORED
            if standing is IGNORED and sentence.end > body:
                tells = strays_from_study if category in _ABOUT_THE_STUDY else speaks_of_today
                standing = DOUBTED if tells(self._parse, sentence, max(sentence.start, body)) else IGNORED
            if has_begun and not self._has_findings:
                standing = JUDGED
            has_begun = has_begun or (standing == JUDGED and category == "indication")
            yield standing

    def _about_the_study(self, category: str, sentence: Sentence, body: int) -> Standing:
        """Under technique, comparison or the exam's title, all counts that is not about those."""
        own = self._parse.classes_in(max(sentence.start, body), sentence.end)
        if self._shows(sentence, body):
            return JUDGED
        if own & FINDING and own & VERB and own & SIGHTING and not own & (PAST | EARLIER | DENIED):
            # "Erect film, on which a mass is apparent."
            return GLANCED
        if (own & EARLIER and own & CHANGE and own & FINDING) or (
            category == "comparison" and own & PART and own & VERB and own & ALARM and not own & PAST
        ):
            # "Last week's CT, since when the ventricles have doubled."
            return GLANCED
        if sentence.start > body and not own & (PROCEDURE | CLERICAL | PAST):
            return GLANCED if self._has_findings or category == "exam" else JUDGED
        if self._has_body or (category == "comparison" and sentence.start <= body):
            # "Limited by rotation, large right pneumothorax."
            is_particular = category == "technique" and own & SEVERITY and own & SIDE
            is_particular = is_particular or (category == "technique" and self._takes_for_granted(sentence))
            return GLANCED if is_particular or (own & CHANGE and sentence.start > body) else IGNORED
        is_finding = own & APPROVAL or (self._is_statement(sentence) and not own & PROCEDURE)
        return JUDGED if is_finding else GLANCED

    def _takes_for_granted(self, sentence: Sentence) -> bool:
        """As in "extended to cover the renal mass". "The catheter" is part of the technique."""
        parse = self._parse
        if not sentence.classes & FINDING or sentence.classes & (HEDGED | SUPPOSED | DENIED):
            return False
        for phrase in parse.phrases(parse.vocabularies["findings"], sentence.start, sentence.end):
            i, kind = phrase.start, phrase.meaning.kind
            is_lesion = kind and not (kind.is_device or parse.classes[i] & (PROCEDURE | TWO_SIDED))
            if is_lesion and phrase.meaning.is_noun and is_definite(parse, i):
                return True
        return False

    def _ends_indication(self, sentence: Sentence, line_ends: int, *, is_last: bool) -> bool:
        """Whether a later sentence under the indication is the first of the findings."""
        if line_ends > 1 and not sentence.classes & PAST:
            return True
        if self._parse.lower[sentence.start - 1] == "findings" or self._is_of_this_study(sentence):
            return True
        if not self._has_body:
            return bool(line_ends) or is_last
        if self._has_findings:
            return bool(line_ends) and self._shows(sentence)
        is_particular = sentence.classes & FINDING and sentence.classes & (SEVERITY | SIDE | NUMBER)
        is_request = sentence.classes & (PAST | HEDGED | SUPPOSED | EARLIER)
        return self._shows(sentence) or bool(is_particular and line_ends and not is_request)

    def _is_of_this_study(self, sentence: Sentence) -> bool:
        """As in "today's film shows"."""
        markers = self._parse.vocabularies["verdict"].words_by_role["this_study"]
        opening = self._parse.lower[sentence.start : sentence.start + 2]
        return bool(sentence.classes & EXAM) and not markers.isdisjoint(opening) and self._shows(sentence)

    def _shows(self, sentence: Sentence, body: int = 0) -> bool:
        """Whether a sentence says what this study shows: "there is", "is seen", "two views show"."""
        parse, start = self._parse, max(sentence.start, body)
        if not sentence.classes & (VERB | SHOWS) or sentence.classes & PAST:
            return False
        for i in parse.having(VERB | SHOWS, start, sentence.end):
            before = parse.classes_in(max(start, i - 12), i)
            after = parse.classes_in(i + 1, min(i + 4, sentence.end))
            if parse.classes[i] & SHOWS:
                return not before & EARLIER or bool(sentence.classes & CHANGE)
            if parse.lower[i] in ("is", "are", "has", "have"):
                if parse.lower[i - 1] == "there":
                    return not after & (HEDGED | PROCEDURE)
                if (
                    after & (SIGHTING | CHANGE | APPROVAL | FINDING)
                    and not before & PROCEDURE
                    and "patient" not in parse.lower[start:i][-2:]
                ):
                    return True
        return False

    def _is_statement(self, sentence: Sentence) -> bool:
        return bool(sentence.classes & (APPROVAL | FINDING | VERB | DOES) or sentence.reaches)
