"""The `clinnlp_labels` component."""

from collections.abc import Mapping, Sequence
from typing import Any

from spacy.tokens import Doc

from spacy_clinnlp import attrs
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.pipeline.base import RuleComponent, Scorer
from spacy_clinnlp.pipeline.view import sentences_of, words_of
from spacy_clinnlp.rules.schemas import VerdictRule
from spacy_clinnlp.text.headings.names import OTHER
from spacy_clinnlp.text.labels.letters import CLERICAL, FILLER, NORMAL, UNKNOWN, Vocabulary, mark
from spacy_clinnlp.text.labels.report import Report
from spacy_clinnlp.text.labels.standing import sentence_standing
from spacy_clinnlp.text.labels.statements import mark_scopes


class Labels(RuleComponent[VerdictRule]):
    """Writes `doc._.labels`, `doc._.evidence` and `doc._.is_abnormal`.

    It needs `clinnlp_findings` and `clinnlp_assertion`, and reads the sections and identifiers if they are
    there. Where mentions disagree, present wins over uncertain, and uncertain over absent. A report is
    abnormal if a finding is present or uncertain, or if it affirms something that is not recognized. So an
    unusual way to say "normal" reads as abnormal, and not the other way round.

    >>> import spacy
    >>> doc = spacy.load("spacy_clinnlp")("No effusion. There is a schwannoma at the left apex.")
    >>> doc._.labels, doc._.is_abnormal, doc._.evidence["abnormal"][0].status
    ({'pleural_effusion': 'absent'}, True, 'unrecognized')
    """

    kind = "verdict"
    schema = VerdictRule

    def __init__(
        self, name: str, changes: Mapping[str, Any], scorer: Scorer | None, ignored_sections: Sequence[str]
    ) -> None:
        super().__init__(name, changes, scorer)
        self.ignored_sections = frozenset(ignored_sections)

    def compile(self, rules: Mapping[str, VerdictRule]) -> None:
        self._vocabulary = Vocabulary(rules)

    def read(self, doc: Doc) -> None:
        results, scopes = attrs.results(doc), attrs.settled(doc, "scopes")
        if "findings" not in doc.spans.data or scopes is None:
            raise InputError(f"{self.name} needs clinnlp_findings and then clinnlp_assertion before it.")
        words = words_of(doc)
        bounds = [*sentences_of(doc), len(words.lower)]
        sections = list(zip(results.get("sections", ()), results.get("section_bodies", ()), strict=True))
        standing = sentence_standing(words, bounds, sections, self.ignored_sections)
        letters, ruled_out = self._vocabulary.letters(words.lower)
        masked = set()
        for start, end, kind, _ in attrs.identifiers(doc):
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
        stored = attrs.span_results(doc)
        for span in attrs.read_spans(doc, "findings"):
            start, end = words.covering(span.start_char, span.end_char)
            if start < end:
                report.add_finding(span.label_, start, end, stored.get(attrs.span_key(span), {}))
        mark_scopes(words, letters, scopes)
        for start, end, labels in ruled_out:
            if letters[end - 1] == NORMAL:
                report.add(labels, "absent", start, end)
        results.update(
            is_abnormal=report.verdict(self._vocabulary.has_disease_ending),
            labels=report.labels(),
            evidence=report.evidence,
        )
