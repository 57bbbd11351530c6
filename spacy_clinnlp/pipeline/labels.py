"""The `clinnlp_labels` component."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from typing import Any

from spacy.tokens import Doc

from spacy_clinnlp import attrs
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.pipeline.base import RuleComponent, Scorer
from spacy_clinnlp.pipeline.view import sentences_of, words_of
from spacy_clinnlp.rules.schemas import VerdictRule
from spacy_clinnlp.text import verdict
from spacy_clinnlp.text.standing import IGNORED, JUDGED, sentence_standing
from spacy_clinnlp.text.words import Words

_RANK = {"absent": 0, "uncertain": 1, "present": 2}
# Evidence quotes this many characters on each side, so that a run-on sentence is not copied for every mention.
_CONTEXT = 250

Evidence = dict[str, list[tuple[str, int, int, int, int]]]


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
        self._vocabulary = verdict.Vocabulary(rules)

    def __call__(self, doc: Doc) -> Doc:
        results = attrs.results(doc)
        if "findings" not in doc.spans or "scopes" not in results:
            raise InputError(f"{self.name} needs clinnlp_findings and then clinnlp_assertion before it.")
        words = words_of(doc)
        bounds = [*sentences_of(doc), len(words.lower)]
        sections = zip(results.get("sections", ()), results.get("section_bodies", ()), strict=True)
        standing = sentence_standing(words, bounds, list(sections), self.ignored_sections)
        letters, ruled_out = self._vocabulary.letters(words.lower)
        says_not_normal = verdict.mark_scopes(words, letters, results["scopes"])
        for start, end, *_ in attrs.identifiers(doc):
            verdict.mark(letters, *words.covering(start, end), verdict.PROCEDURE)
        for start, end in _heading_words(doc, words, results):
            verdict.mark(letters, start, end, verdict.FILLER)

        report = _Report(words, bounds, standing)
        report.add_findings(doc, letters)
        for start, end, labels in ruled_out:
            if letters[end - 1] == verdict.NORMAL:
                report.add(labels, "absent", start, end)
        is_abnormal = report.judge("".join(letters), says_not_normal)
        results.update(labels=report.labels(), evidence=report.evidence, is_abnormal=is_abnormal)
        return doc


def _heading_words(doc: Doc, words: Words, results: Mapping[str, Any]) -> list[tuple[int, int]]:
    """The known headings. An unknown one may be a statement in capitals, so it is judged like one."""
    pairs = zip(results.get("sections", ()), results.get("section_bodies", ()), strict=True)
    return [
        words.covering(start, body)
        for (start, _, category), body in pairs
        if category != "other" or words.text[body - 1] == ":"
    ]


class _Report:
    """Gathers the evidence of one report."""

    def __init__(self, words: Words, bounds: list[int], standing: list[int]) -> None:
        self.words, self.bounds, self.standing = words, bounds, standing
        self.evidence: Evidence = {}

    def add(self, labels: Sequence[str], status: str, start: int, end: int) -> None:
        sentence = bisect_right(self.bounds, start) - 1
        if self.standing[sentence] != IGNORED:
            starts, ends = self.words.starts, self.words.ends
            first, last = starts[start], ends[end - 1]
            quote_start = max(starts[self.bounds[sentence]], first - _CONTEXT)
            quote_end = min(ends[self.bounds[sentence + 1] - 1], last + _CONTEXT)
            for label in labels:
                self.evidence.setdefault(label, []).append((status, first, last, quote_start, quote_end))

    def add_findings(self, doc: Doc, letters: list[str]) -> None:
        stored = attrs.span_results(doc)
        for span in attrs.read_spans(doc, "findings"):
            values = stored.get(attrs.span_key(span), {})
            start, end = self.words.covering(span.start_char, span.end_char)
            if values.get("is_negated"):
                verdict.mark(letters, start, end, verdict.RULED_OUT)
            elif verdict.SUPPOSED not in letters[start:end] and not values.get("is_family"):
                verdict.mark(letters, start, end, verdict.FINDING)
            if start == end or values.get("is_family") or values.get("is_hypothetical"):
                continue
            if self._is_subheading(start, end):
                continue
            if values.get("is_negated"):
                # No lung nodule is no nodule in a chest report, but no consolidation is not no opacity.
                self.add([span.label_, *filter(None, [values.get("refines")])], "absent", start, end)
            else:
                labels = [
                    span.label_,
                    *values.get("implies", ()),
                    *([] if values.get("is_harmless") else ["abnormal"]),
                ]
                self.add(labels, "uncertain" if values.get("is_uncertain") else "present", start, end)

    def _is_subheading(self, start: int, end: int) -> bool:
        """Whether a mention is only the label of an empty field, such as "Pneumothorax:" on a blank form."""
        lower = self.words.lower
        return end + 1 == len(lower) and lower[end] == ":"

    def judge(self, letters: str, says_not_normal: list[tuple[int, int]]) -> bool | None:
        bounds = self.bounds
        doubted = {
            bisect_right(bounds, start) - 1
            for start, end in says_not_normal
            if verdict.RULED_OUT not in letters[start:end]
        }
        says_normal = False
        unknown = judged = 0
        for sentence, standing in enumerate(self.standing):
            text = letters[bounds[sentence] : bounds[sentence + 1]]
            if standing == JUDGED:
                is_unrecognized = sentence in doubted or not verdict.is_recognized(text)
                says_normal = (
                    says_normal
                    or verdict.NORMAL in text
                    or verdict.DENIED in text
                    or verdict.RULED_OUT in text
                )
                unknown += text.count(verdict.UNKNOWN)
                judged += len(text) - text.count(verdict.FILLER) - text.count(verdict.LIST_MARK)
            else:
                is_unrecognized = standing != IGNORED and verdict.looks_clinical(text)
            if is_unrecognized and verdict.FINDING not in text:
                self.add(["abnormal"], "unrecognized", bounds[sentence], bounds[sentence + 1])
        reasons = self.evidence.get("abnormal", ())
        is_foreign = unknown >= 4 and unknown > 0.6 * judged
        if is_foreign and all(reason[0] == "unrecognized" for reason in reasons):
            return None
        return True if reasons else False if says_normal else None

    def labels(self) -> dict[str, str]:
        return {
            label: max((mention[0] for mention in mentions), key=_RANK.__getitem__)
            for label, mentions in self.evidence.items()
            if label != "abnormal"
        }
