"""The stage that judges a report's sentences, and draws its labels and verdict."""

from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterator, Mapping

from spacy_clinnlp.analysis import START, Analysis, Mention, Statement
from spacy_clinnlp.rules.schemas import VerdictRule
from spacy_clinnlp.text.conclusion import conclude
from spacy_clinnlp.text.grammar.classes import (
    CUE,
    DENIED,
    FINDING,
    PART,
    PREPOSITION,
    SEVERITY,
    SUPPOSED,
    VERB,
)
from spacy_clinnlp.text.grammar.parse import Parse
from spacy_clinnlp.text.grammar.reader import Grammar
from spacy_clinnlp.text.headings.names import OTHER
from spacy_clinnlp.text.verdict.denials import is_of_another_study
from spacy_clinnlp.text.verdict.language import is_foreign
from spacy_clinnlp.text.verdict.ranges import Ranges
from spacy_clinnlp.text.verdict.remarks import silent_words
from spacy_clinnlp.text.verdict.sentences import SentenceJudge, calls_study_normal
from spacy_clinnlp.text.verdict.sheet import AFFIRMED, NAME, RULED_OUT, STRANGE, Sheet
from spacy_clinnlp.text.verdict.standing import IGNORED, Standing, StandingReader
from spacy_clinnlp.text.verdict.vocabulary import (
    ALARM,
    APPROVAL,
    CLERICAL,
    ELSEWHEN,
    EXAM,
    FAVOURABLE,
    NOVEL,
    PLACING,
    PLAIN,
    PROCEDURE,
    SHOWS,
    SUBSTANCE,
    VITAL,
    verdict_vocabulary,
)

ONLY_NEW_DENIED, OTHER_LANGUAGE = "only_new_denied", "other_language"
_REACH_OF_NOVELTY = 8
_LONGEST_TITLE = 10


class VerdictStage:
    """Writes `statements`, each finding's `is_ignored`, `labels` and `is_abnormal`."""

    def __init__(
        self, rules: Mapping[str, VerdictRule], ignored_sections: Container[str], grammar: Grammar
    ) -> None:
        self._vocabulary, self._grammar = verdict_vocabulary(rules), grammar
        self._ranges = Ranges(self._vocabulary.ranges)
        self._ignored_sections = ignored_sections
        grammar.use(self._vocabulary)

    def __call__(self, analysis: Analysis) -> None:
        parse = self._grammar.parse(analysis, self._vocabulary)
        sheet = Sheet(parse)
        standings = StandingReader(analysis, parse, self._ignored_sections).standings()
        _mark_headings_and_identifiers(analysis, sheet)
        silent = list(silent_words(parse, {section.start for section in analysis.sections or ()}))
        open_questions = _mark_findings(analysis, sheet, standings, silent)
        for start, end in silent:
            sheet.count_as(SUPPOSED, start, end)
        judge = SentenceJudge(sheet, self._ranges)
        statements = judge.statements(standings)
        if open_questions and not calls_study_normal(sheet, statements):
            statements += _still_open(analysis, open_questions)
            statements.sort(key=START)
        analysis.is_english = not is_foreign(sheet)
        if not analysis.is_english:
            statements = [Statement(0, len(analysis.text), "unrecognized", OTHER_LANGUAGE)]
        analysis.statements = statements
        conclude(analysis)


def _mark_headings_and_identifiers(analysis: Analysis, sheet: Sheet) -> None:
    words = sheet.parse.words
    if sheet.parse.sentences:
        _mark_title(sheet)
    for section in analysis.sections or ():
        # An unknown heading may be a statement.
        if section.category != OTHER:
            weight = CLERICAL if section.category == "signature" else PLAIN
            sheet.count_as(weight, *words.covering(section.start, section.body))
    for identifier in analysis.identifiers or ():
        start, end = words.covering(identifier.start, identifier.end)
        if identifier.kind in ("date", "age"):
            sheet.count_as(PLAIN, start, end)
        elif end - start > 1:
            sheet.count_as(CLERICAL, start, end)
        elif end > start:
            # One word alone keeps its weight: a rare diagnosis that was taken for a name is not normal.
            sheet.weights[start] |= NAME


def _mark_title(sheet: Sheet) -> None:
    """The name of the exam may be in any words: "Retrograde urethrogram:", "FDG PET/CT"."""
    parse, first = sheet.parse, sheet.parse.sentences[0]
    end = first.body
    if end == first.start and sheet.lower[first.end - 1] != "." and len(parse.sentences) > 1:
        end = first.end
    classes = parse.classes_in(first.start, end)
    is_title = classes & EXAM or (
        classes & PART and end == first.end and not classes & (ALARM | PLACING | PREPOSITION)
    )
    if (
        is_title
        and end - first.start <= _LONGEST_TITLE
        and not classes & (VERB | SHOWS | APPROVAL | FINDING | VITAL | SEVERITY)
    ):
        sheet.count_as(PROCEDURE | EXAM, first.start, end)


def _mark_findings(
    analysis: Analysis, sheet: Sheet, standings: list[Standing], silent: list[tuple[int, int]]
) -> list[Mention]:
    """Set `is_ignored`, and give each finding's words their weight. Returns those denied only as new."""
    parse, open_questions, previous_end = sheet.parse, [], 0
    for finding in analysis.findings or ():
        start, end = parse.words.covering(finding.start, finding.end)
        if start >= end:
            continue
        position = bisect_right(parse.sentences, start, key=START) - 1
        sentence = parse.sentences[position]
        remark = bisect_left(silent, (end,)) - 1 if silent else -1
        finding.is_ignored = standings[position] == IGNORED or (remark >= 0 and start < silent[remark][1])
        status = finding.status
        if status == "absent":
            sheet.count_as(RULED_OUT | DENIED, start, end)
            if sentence.classes & NOVEL and _is_only_new(
                parse, finding, max(previous_end, sentence.start), end
            ):
                finding.is_ignored = True
                open_questions.append(finding)
            elif sentence.classes & ELSEWHEN and finding.cues:
                cue_end = bisect_left(parse.words.starts, finding.cues[-1].end)
                finding.is_ignored = is_of_another_study(sheet, sentence, max(end, cue_end))
        elif status:
            sheet.count_as(FAVOURABLE if finding.is_harmless else AFFIRMED, start, end)
        elif finding.is_family and sentence.classes & CLERICAL and not finding.is_ignored:
            # In "her daughter was told of the mass", the mass is the patient's.
            sheet.count_as(STRANGE | SUBSTANCE, start, end)
        previous_end = end
    return open_questions


def _is_only_new(parse: Parse, finding: Mention, floor: int, end: int) -> bool:
    """Whether a word such as "new" or "other" stands between a finding and the cue that denies it."""
    for i in range(end - 1, max(floor, end - _REACH_OF_NOVELTY) - 1, -1):
        if parse.classes[i] & NOVEL:
            return bool(parse.classes[i] & DENIED)
        if parse.classes[i] & CUE:
            break
    return False


def _still_open(analysis: Analysis, open_questions: list[Mention]) -> Iterator[Statement]:
    """ "No new hemorrhage" leaves an old one, unless the report also speaks plainly of it."""
    settled = {one.label for one in analysis.findings or () if one.status}
    for finding in open_questions:
        if finding.label not in settled:
            yield Statement(finding.start, finding.end, "abnormal", ONLY_NEW_DENIED)
