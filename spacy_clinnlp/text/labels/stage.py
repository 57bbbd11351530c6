"""The stage that judges a report's statements, and draws its labels and verdict."""

from collections.abc import Collection, Mapping

from spacy_clinnlp.analysis import Analysis
from spacy_clinnlp.rules.schemas import VerdictRule
from spacy_clinnlp.text.conclusion import conclude
from spacy_clinnlp.text.headings.names import OTHER
from spacy_clinnlp.text.labels.letters import CLERICAL, FILLER, NORMAL, UNKNOWN, Vocabulary, mark
from spacy_clinnlp.text.labels.report import Report
from spacy_clinnlp.text.labels.standing import sentence_standing
from spacy_clinnlp.text.labels.statements import mark_scopes


class VerdictStage:
    def __init__(self, rules: Mapping[str, VerdictRule], ignored_sections: Collection[str]) -> None:
        self._vocabulary, self._ignored = Vocabulary(rules), ignored_sections

    def __call__(self, analysis: Analysis) -> None:
        words = analysis.words
        bounds = [*analysis.first_words, len(words.lower)]
        sections = [(section[:3], section.body) for section in analysis.sections or ()]
        standing = sentence_standing(words, bounds, sections, self._ignored)
        letters, ruled_out = self._vocabulary.letters(words.lower)
        masked = set()
        for start, end, kind, *_ in analysis.identifiers or ():
            first, last = words.covering(start, end)
            # One word alone keeps its letter: a rare diagnosis that was taken for a name is not normal.
            if last - first > 1 or kind == "date":
                mark(letters, first, last, FILLER if kind in ("date", "age") else CLERICAL)
            else:
                masked.add(first)
        for (start, _, category), body in sections:
            first, last = words.covering(start, body)
            if category == "signature":
                mark(letters, first, last, CLERICAL)
            elif category != OTHER:
                mark(letters, first, last, FILLER)
            elif words.text[body - 1] == ":":
                # An unknown heading may be a statement, so all but its unfamiliar words are judged.
                letters[first:last] = [FILLER if one == UNKNOWN else one for one in letters[first:last]]

        report = Report(words, bounds, standing, letters, masked)
        for finding in analysis.findings or ():
            report.add_finding(finding)
        scopes = [
            (one.start, one.end, one.cue.start, one.cue.end, one.cue.meaning.flag)
            for sentence in analysis.parse.sentences
            for one in sentence.reaches
        ]
        mark_scopes(words, letters, scopes)
        for start, end, labels in ruled_out:
            if letters[end - 1] == NORMAL:
                report.add("normal", start, end, labels)
        analysis.is_english = report.judge(self._vocabulary.has_disease_ending)
        analysis.statements = report.statements
        conclude(analysis)
