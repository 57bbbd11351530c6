"""The stage that finds a report's findings, recommendations and values."""

from bisect import bisect_right, insort
from collections.abc import Mapping, Sequence
from functools import cache
from operator import itemgetter

from spacy_clinnlp.analysis import Analysis, Mention, RuleMatch
from spacy_clinnlp.rules.anatomy import load_anatomy
from spacy_clinnlp.rules.loader import shipped_rules
from spacy_clinnlp.rules.observations import shipped_observations
from spacy_clinnlp.rules.schemas import FindingRule
from spacy_clinnlp.text.advice.exams import Exam, exam_in, exam_of_report
from spacy_clinnlp.text.advice.reader import MAY_ADVISE, recommendations_of
from spacy_clinnlp.text.advice.vocabulary import AdviceVocabulary, Worded
from spacy_clinnlp.text.findings.found import Found
from spacy_clinnlp.text.findings.kinds import Kinds
from spacy_clinnlp.text.findings.mentions import Mentions
from spacy_clinnlp.text.findings.reader import Reader
from spacy_clinnlp.text.findings.sites import Sites
from spacy_clinnlp.text.findings.surroundings import Surroundings
from spacy_clinnlp.text.findings.terms import LONG_FORM, FindingVocabulary
from spacy_clinnlp.text.grammar.reader import Grammar
from spacy_clinnlp.text.identifiers.sheet import IN_DOUBT
from spacy_clinnlp.text.memo import Memo
from spacy_clinnlp.text.values.reader import read_values
from spacy_clinnlp.text.values.vocabulary import VALUE_NAME, ValueVocabulary


@cache
def shipped_findings() -> Mapping[str, FindingRule]:
    """The words around a finding, and then the findings themselves."""
    return {**shipped_rules("findings", FindingRule), **shipped_observations()}


def _compiled(
    rules: Mapping[str, FindingRule],
) -> tuple[Kinds, FindingVocabulary, AdviceVocabulary, ValueVocabulary]:
    anatomy = load_anatomy(rules)
    kinds = Kinds(rules, anatomy, shipped_findings())
    return (
        kinds,
        FindingVocabulary(rules, kinds, anatomy),
        AdviceVocabulary(rules, anatomy),
        ValueVocabulary(rules),
    )


@cache
def _compiled_shipped() -> tuple[Kinds, FindingVocabulary, AdviceVocabulary, ValueVocabulary]:
    return _compiled(shipped_findings())


class FindingStage:
    def __init__(self, rules: Mapping[str, FindingRule], grammar: Grammar) -> None:
        compiled = _compiled_shipped() if rules == shipped_findings() else _compiled(rules)
        self.kinds, self.vocabulary, self._advice, values = compiled
        self.scales = values.scales
        self.labels = tuple(dict.fromkeys(kind.label for kind in self.kinds.by_name.values()))
        self._sites, self._grammar = Sites(self.kinds), grammar
        self._exams: Memo[str, Exam] = Memo()
        grammar.use(self.vocabulary)
        grammar.use(self._advice)
        grammar.use(values)

    def __call__(self, analyses: Sequence[Analysis]) -> None:
        """Each step runs on all the reports in turn, so that its code stays in the processor's caches."""
        reports = list(map(self._surroundings, analyses))
        readings = [Reader(report.parse, self.kinds, report).read() for report in reports]
        for report, found in zip(reports, readings, strict=True):
            report.analysis.findings = self._findings(report, found) if found else []
        for report in reports:
            analysis, parse = report.analysis, report.parse
            analysis.recommendations, analysis.value_mentions, analysis.values = [], [], {}
            if report.classes & MAY_ADVISE:
                analysis.recommendations = recommendations_of(analysis, parse, self._advice, self.kinds)
            if report.classes & VALUE_NAME:
                read_values(analysis, parse)

    def _surroundings(self, analysis: Analysis) -> Surroundings:
        if analysis.short_forms:
            _match_short_forms(analysis)
        if "findings" in analysis.token_matches:
            analysis.token_matches |= dict.fromkeys(("advice", "values"), analysis.token_matches["findings"])
        parse = self._grammar.parse(analysis, self.vocabulary)
        return Surroundings(analysis, parse, self.vocabulary, self.kinds.anatomy)

    def _findings(self, report: Surroundings, found: list[Found]) -> list[Mention]:
        findings = Mentions(found, self._sites, report).in_order()
        if hidden := _hidden(report.analysis):
            return [mention for mention in findings if not _is_inside(mention, hidden)]
        return findings

    def exam_of(self, analysis: Analysis, name: str = "") -> Exam:
        """What this exam was, by its `name` in a table or else by the report's own words."""
        exam = self._exams.get(name) or self._exams.keep(name, self._exam_named(name), len(name))
        if exam.modalities and exam.parts:
            return exam
        parse = self._grammar.parse(analysis, self.vocabulary)
        return exam.filled_from(exam_of_report(analysis, parse, self.kinds.anatomy))

    def _exam_named(self, name: str) -> Exam:
        # Codes such as "CT_CHEST_WO" and "CT^CHEST" have no spaces.
        parse = self._grammar.parse(Analysis(name.replace("_", " ").replace("^", " ")), self.vocabulary)
        if not parse.sentences:
            return Exam()
        return exam_in(Worded(parse, parse.sentences[0]), self.kinds.anatomy, 0, len(parse.lower))


def _match_short_forms(analysis: Analysis) -> None:
    """Each short form that the text defines is a match of its long form."""
    matches = [
        one for one in analysis.token_matches.get("findings", ()) if not one.rule.startswith(LONG_FORM)
    ]
    matches += [
        RuleMatch(start, end, LONG_FORM + long_form) for start, end, long_form in analysis.short_forms
    ]
    analysis.token_matches["findings"] = matches


def _hidden(analysis: Analysis) -> list[tuple[int, int]]:
    """Where a finding's word is something else: "Dr. Mass", and the heading "PE:" of a physical exam.

    A word that is masked only to be safe stays a finding, or the patient might read as well.
    """
    identifiers = analysis.identifiers or ()
    hidden = [(one.start, one.end) for one in identifiers if one.kind != "term" and one.origin != IN_DOUBT]
    for section in analysis.sections or ():
        if section.category == "physical_exam":
            insort(hidden, (section.start, section.body))
    return hidden


def _is_inside(mention: Mention, ranges: list[tuple[int, int]]) -> bool:
    first, last = ranges[max(bisect_right(ranges, mention.start, key=itemgetter(0)) - 1, 0)]
    return first <= mention.start and mention.end <= last
