"""The `clinnlp_findings` component."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from spacy.tokens import Doc, Span

from spacy_clinnlp import attrs
from spacy_clinnlp.pipeline.base import RuleComponent
from spacy_clinnlp.pipeline.patterns import PatternMatcher
from spacy_clinnlp.pipeline.view import sentences_of, words_of
from spacy_clinnlp.rules.schemas import FindingRule
from spacy_clinnlp.text.findings.follow_up import candidates
from spacy_clinnlp.text.findings.lexicon import Lexicon, Match
from spacy_clinnlp.text.findings.mentions import Mention
from spacy_clinnlp.text.findings.reader import FindingReader
from spacy_clinnlp.text.scanner import longest_first
from spacy_clinnlp.text.words import Words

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
        self._lexicon = lexicon
        self._fixed = {
            name: _fixed_values(rule, lexicon.implied[name]) for name, rule in lexicon.findings.items()
        }
        self.labels = tuple(dict.fromkeys(lexicon.labels.values()))

    def __call__(self, doc: Doc) -> Doc:
        words, sentences = words_of(doc), sentences_of(doc)
        matches = self._lexicon.scanner.scan(words.lower, set(sentences))
        if self._patterns:
            matches = longest_first([*self._patterns(doc, words), *matches])
        if Doc.has_extension("abbreviations") and doc._.abbreviations:
            matches = longest_first([*self._long_forms(doc, words), *matches])
        reader = FindingReader(self._lexicon, words, sentences, matches)
        reader.read(partial(_is_advice_section, doc, words))

        stored = attrs.span_results(doc)
        earlier = attrs.read_spans(doc, "findings")
        for span in earlier:
            for name in _WRITTEN:
                stored.get(attrs.span_key(span), {}).pop(name, None)
        starts, ends, labels = words.starts, words.ends, self._lexicon.labels
        ranges = [(starts[m.start], ends[m.end - 1], labels[m.name]) for m in reader.mentions]
        spans = attrs.write_spans(doc, "findings", ranges)
        for span, mention in zip(spans, reader.mentions, strict=True):
            values = self._values(mention, words)
            stored.setdefault(f"{span.start_char}:{span.end_char}", values).update(values)
        _add_entities(doc, spans, earlier)
        self._write_recommendations(doc, words, reader, spans)
        return doc

    def _values(self, mention: Mention, words: Words) -> dict[str, Any]:
        values, fixed = mention.traits.copy(), self._fixed[mention.name]
        if values:
            if "likely_organ" in values:
                values.setdefault("organ", values.pop("likely_organ"))
            if "sizes" in values:
                sizes = values.pop("sizes")
                values["size"] = "; ".join(
                    words.text[words.starts[s.start] : words.ends[s.end - 1]] for s in sizes
                )
                values["size_mm"] = max(size.mm for size in sizes)
        return values | fixed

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
        self, doc: Doc, words: Words, reader: FindingReader, findings: list[Span]
    ) -> None:
        starts, ends = words.starts, words.ends
        ranges = [
            (starts[one.start], ends[one.end - 1], "recommendation") for _, one in reader.recommendations
        ]
        spans = attrs.write_spans(doc, "recommendations", ranges)
        if not spans:
            return
        places = [(span.start_char, span.end_char, span.label_) for span in findings]
        for span, (sentence, advice) in zip(spans, reader.recommendations, strict=True):
            groups = candidates(self._lexicon, words, reader.mentions, sentence, advice)
            attrs.span_results(doc).setdefault(attrs.span_key(span), {}).update(
                modality=advice.modality,
                interval=advice.interval,
                interval_days=advice.interval_days,
                is_negated=advice.is_negated,
                is_hypothetical=advice.is_conditional,
                follows_up=[[places[index] for index in group] for group in groups],
            )


def _fixed_values(rule: FindingRule, implied: list[str]) -> dict[str, Any]:
    """What a rule says of every mention. `preset` holds the flags that assertion must leave set."""
    values: dict[Any, Any] = {
        "organ": rule.organ,
        "side": rule.side,
        "is_critical": rule.critical,
        "implies": tuple(implied),
        "refines": rule.refines if rule.refines in rule.parents else None,
        "is_harmless": not rule.abnormal,
        "preset": {name: value for name, value in (rule.attributes or {}).items() if name in attrs.FLAGS},
        **(rule.attributes or {}),
    }
    return {name: value for name, value in values.items() if value}


def _is_advice_section(doc: Doc, words: Words, word: int) -> bool:
    return attrs.section_at(doc, words.starts[word]) == "recommendation"


def _add_entities(doc: Doc, spans: list[Span], earlier: list[Span]) -> None:
    """Make entities of the findings that overlap no other entity, in place of those of an earlier run."""
    if earlier:
        ours = {(span.start, span.end, span.label) for span in earlier}
        stale = [entity for entity in doc.ents if (entity.start, entity.end, entity.label) in ours]
        doc.set_ents([], missing=stale, default="unmodified")
    if not spans:
        return
    taken = {i for entity in doc.ents for i in range(entity.start, entity.end)}
    free = []
    for span in spans:
        tokens = range(span.start, span.end)
        if taken.isdisjoint(tokens):
            taken.update(tokens)
            free.append(span)
    doc.set_ents(free, default="unmodified")
