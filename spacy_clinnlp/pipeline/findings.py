"""The `clinnlp_findings` component."""

from bisect import bisect_right, insort
from collections.abc import Mapping
from itertools import compress
from operator import itemgetter
from typing import Any

from spacy.tokens import Doc, Span

from spacy_clinnlp import attrs
from spacy_clinnlp.pipeline.base import RuleComponent
from spacy_clinnlp.pipeline.patterns import PatternMatcher
from spacy_clinnlp.pipeline.view import sentences_of, words_of
from spacy_clinnlp.rules.schemas import FindingRule
from spacy_clinnlp.text.findings.follow_up import candidates
from spacy_clinnlp.text.findings.lexicon import Lexicon, Match
from spacy_clinnlp.text.findings.reader import Advice, FindingReader, Placed
from spacy_clinnlp.text.findings.recommendations import stance
from spacy_clinnlp.text.scanner import longest_first
from spacy_clinnlp.words import Words

_WRITTEN = (*attrs.FINDING_ATTRIBUTES, "is_critical", "implies", "refines", "is_harmless", "preset")


class Findings(RuleComponent[FindingRule]):
    """Finds what a report states, with organ, side, location, severity, change and size, and its advice.

    It reads the text, the sections if they are there, and the short forms that scispaCy's detector has
    found. It writes `doc.spans["findings"]`, the same spans in `doc.ents` where no other entity stands, and
    `doc.spans["recommendations"]`. A finding is found whether or not it is denied: `clinnlp_assertion` says
    which. It knows only the findings in its rules, spelt as they are there.

    >>> import spacy
    >>> nlp = spacy.blank("en")
    >>> _ = nlp.add_pipe("clinnlp_findings")
    >>> doc = nlp("The heart is enlarged. 1.2 x 0.8 cm nodule in the left upper lobe.")
    >>> [(span.label_, span._.side, span._.size_mm) for span in doc.spans["findings"]]
    [('cardiomegaly', None, None), ('lung_nodule', 'left', 12.0)]
    """

    kind = "findings"
    schema = FindingRule

    def compile(self, rules: Mapping[str, FindingRule]) -> None:
        lexicon = Lexicon(rules)
        self._patterns = PatternMatcher(rules, lexicon.entries)
        self._lexicon, self._reader = lexicon, FindingReader(lexicon)
        self.labels = tuple(dict.fromkeys(lexicon.labels.values()))

    def read(self, doc: Doc) -> None:
        words, sentences = words_of(doc), sentences_of(doc)
        matched = self._patterns(doc, words) if self._patterns else []
        if Doc.has_extension("abbreviations"):
            matched += self._long_forms(doc, words)
        found, advice = self._reader.read(words, sentences, matched and longest_first(matched))

        stored = attrs.span_results(doc)
        if "findings" in doc.spans.data:
            _forget(doc, stored)
        starts, ends, labels = words.starts, words.ends, self._lexicon.labels
        ranges = [(starts[first + one[0]], ends[first + one[1] - 1], labels[one[2]]) for first, one in found]
        if ranges and (hidden := _hidden(doc)):
            kept = [not _is_inside(start, end, hidden) for start, end, _ in ranges]
            found, ranges = list(compress(found, kept)), list(compress(ranges, kept))
        spans = attrs.write_spans(doc, "findings", ranges)
        for span, (_, finding) in zip(spans, found, strict=True):
            key = f"{span.start_char}:{span.end_char}"
            stored[key] = stored[key] | finding[4] if key in stored else finding[4].copy()
        if spans:
            _add_entities(doc, spans)
        self._write_recommendations(doc, words, sentences, advice, found, ranges)

    def _long_forms(self, doc: Doc, words: Words) -> list[Match]:
        """A match at each short form that the text defines, for what its long form names."""
        found: list[Match] = []
        for short in doc._.abbreviations:
            if isinstance(short, dict):
                span, long_form = doc[short["short_start"] : short["short_end"]], short["long_text"]
            else:
                span, long_form = short, short._.long_form.text
            meaning = self._lexicon.meaning(Words(long_form).lower)
            found.append((*words.covering(span.start_char, span.end_char), meaning))
        return found

    def _write_recommendations(
        self,
        doc: Doc,
        words: Words,
        sentences: list[int],
        advice: list[Advice],
        found: list[Placed],
        finding_ranges: list[tuple[int, int, str]],
    ) -> None:
        ranges, values = [], []
        for first, one in advice:
            start, end = words.starts[first + one.start], words.ends[first + one.end - 1]
            if one.needs_heading and attrs.section_at(doc, end - 1) != "recommendation":
                continue
            groups = candidates(self._lexicon, words, sentences, found, first)
            ranges.append((start, end, "recommendation"))
            values.append(
                {
                    "modality": one.modality,
                    "interval": one.interval,
                    "interval_days": one.interval_days,
                    "follows_up": [[finding_ranges[i] for i in group] for group in groups],
                    **stance(words.text[start:end]),
                }
            )
        for span, own in zip(attrs.write_spans(doc, "recommendations", ranges), values, strict=True):
            attrs.span_results(doc).setdefault(attrs.span_key(span), {}).update(own)


def _hidden(doc: Doc) -> list[tuple[int, int]]:
    """Where a finding's word is something else: "Dr. Mass", and the heading "PE:" of a physical exam."""
    results = attrs.results(doc)
    hidden = [(start, end) for start, end, kind, _ in results.get("identifiers", ()) if kind != "term"]
    for (start, _, category), body in zip(
        results.get("sections", ()), results.get("section_bodies", ()), strict=True
    ):
        if category == "physical_exam":
            insort(hidden, (start, body))
    return hidden


def _is_inside(start: int, end: int, ranges: list[tuple[int, int]]) -> bool:
    first, last = ranges[max(bisect_right(ranges, start, key=itemgetter(0)) - 1, 0)]
    return first <= start and end <= last


def _forget(doc: Doc, stored: dict[str, dict[str, Any]]) -> None:
    """Take back the attributes and entities of an earlier run."""
    earlier = attrs.read_spans(doc, "findings")
    for span in earlier:
        for name in _WRITTEN:
            stored.get(attrs.span_key(span), {}).pop(name, None)
    ours = {(span.start, span.end, span.label) for span in earlier}
    stale = [entity for entity in doc.ents if (entity.start, entity.end, entity.label) in ours]
    doc.set_ents([], missing=stale, default="unmodified")


def _add_entities(doc: Doc, spans: list[Span]) -> None:
    """Make entities of the findings that overlap no other entity."""
    taken = (
        {i for entity in doc.ents for i in range(entity.start, entity.end)}
        if doc.has_annotation("ENT_IOB")
        else ()
    )
    free = []
    reached = 0
    for span in spans:
        if span.start >= reached and not (taken and any(i in taken for i in range(span.start, span.end))):
            free.append(span)
            reached = span.end
    doc.set_ents(free, default="unmodified")
