"""The stage that judges a report's sentences, and draws its labels and verdict."""

from collections.abc import Container, Iterator, Mapping

from spacy_clinnlp.analysis import START, Analysis, Mention, Statement
from spacy_clinnlp.rules.schemas import VerdictRule
from spacy_clinnlp.text.conclusion import conclude
from spacy_clinnlp.text.grammar.reader import Grammar
from spacy_clinnlp.text.verdict.language import is_foreign
from spacy_clinnlp.text.verdict.marks import mark_findings, mark_paperwork
from spacy_clinnlp.text.verdict.ranges import Ranges
from spacy_clinnlp.text.verdict.sentences import SentenceJudge
from spacy_clinnlp.text.verdict.sheet import Sheet
from spacy_clinnlp.text.verdict.standing import StandingReader
from spacy_clinnlp.text.verdict.vocabulary import verdict_vocabulary
from spacy_clinnlp.text.verdict.whole_study import calls_study_normal

ONLY_NEW_DENIED, OTHER_LANGUAGE = "only_new_denied", "other_language"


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
        mark_paperwork(analysis, sheet)
        open_questions = mark_findings(analysis, sheet, standings)
        statements, doubts = SentenceJudge(sheet, self._ranges).statements(standings)
        unsettled: list[Statement] = []
        if doubts and not calls_study_normal(analysis, parse, statements, outright=True):
            unsettled += doubts
        if open_questions and not calls_study_normal(analysis, parse, statements, outright=False):
            unsettled += _still_open(analysis, open_questions)
        if unsettled:
            statements = sorted(statements + unsettled, key=START)
        analysis.is_english = not is_foreign(sheet)
        if not analysis.is_english:
            statements = [Statement(0, len(analysis.text), "unrecognized", OTHER_LANGUAGE)]
        analysis.statements = statements
        conclude(analysis)


def _still_open(analysis: Analysis, open_questions: list[Mention]) -> Iterator[Statement]:
    """An old hemorrhage may remain after "no new hemorrhage", unless the report also speaks plainly of it."""
    settled = {one.label for one in analysis.findings or () if one.status}
    for finding in open_questions:
        if finding.label not in settled:
            yield Statement(finding.start, finding.end, "abnormal", ONLY_NEW_DENIED)
