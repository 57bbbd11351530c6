"""The `clinnlp_assertion` component."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from operator import itemgetter
from typing import Any

from spacy.tokens import Doc

from spacy_clinnlp import attrs
from spacy_clinnlp.pipeline.base import RuleComponent, Scorer
from spacy_clinnlp.pipeline.patterns import PatternMatcher
from spacy_clinnlp.pipeline.view import sentences_of, words_of
from spacy_clinnlp.rules.schemas import CueRule
from spacy_clinnlp.text.assertion.lexicon import Lexicon
from spacy_clinnlp.text.assertion.scopes import ScopeFinder
from spacy_clinnlp.text.assertion.targets import assert_targets
from spacy_clinnlp.text.scanner import longest_first
from spacy_clinnlp.text.words import Words

_WRITTEN = (*attrs.FLAGS, "is_qualified", "cues")


class Assertion(RuleComponent[CueRule]):
    """Says whether each entity is negated, uncertain, historical, hypothetical or a relative's.

    It reads `doc.ents` from any source, the span groups named in `span_groups`, and the sections if they are
    there. It writes the five flags, `span._.negex`, `span._.is_qualified` and `span._.cues`. A cue does not
    reach a pronoun in another sentence; docs/components.md lists the known misses.

    >>> import spacy
    >>> nlp = spacy.blank("en")
    >>> nlp.add_pipe("entity_ruler").add_patterns([{"label": "SIGN", "pattern": "fever"}])
    >>> _ = nlp.add_pipe("clinnlp_assertion")
    >>> nlp("She denies fever.").ents[0]._.cues
    [Cue(flag='is_negated', text='denies', start=4, end=10)]
    """

    kind = "cues"
    schema = CueRule

    def __init__(
        self, name: str, changes: Mapping[str, Any], scorer: Scorer | None, span_groups: Sequence[str]
    ) -> None:
        super().__init__(name, changes, scorer)
        self.span_groups = tuple(span_groups)

    def compile(self, rules: Mapping[str, CueRule]) -> None:
        lexicon = Lexicon(rules)
        self._patterns = PatternMatcher(rules, lexicon.triggers)
        self._lexicon = lexicon

    def __call__(self, doc: Doc) -> Doc:
        words, sentences = words_of(doc), sentences_of(doc)
        matches = self._lexicon.scanner.scan(words.lower, set(sentences))
        if self._patterns:
            matches = longest_first([*self._patterns(doc, words), *matches])
        finder = ScopeFinder(self._lexicon, words, sentences, matches)
        scopes = finder.scopes()
        starts, ends = words.starts, words.ends
        results = attrs.results(doc)
        results["scopes"] = [
            (starts[start], ends[end - 1], starts[cue_start], ends[cue_end - 1], cue.flags[0])
            for start, end, cue_start, cue_end, cue in scopes
            if not cue.rule.allowed_types
        ]

        mentions = self._mentions(doc, words)
        answers = assert_targets(words, finder.roles, scopes, [target for target, _, _ in mentions])
        stored = results.setdefault("spans", {})
        sections = results.get("sections")
        for (_, key, start), values in zip(mentions, answers, strict=True):
            if sections:
                self._add_section_flags(values, sections, results["section_bodies"], start)
            old = stored.setdefault(key, values)
            if old is not values:
                if not old.keys().isdisjoint(_WRITTEN):
                    for name in _WRITTEN:
                        old.pop(name, None)
                old.update(values, **old.get("preset", {}))
        return doc

    def _mentions(self, doc: Doc, words: Words) -> list[tuple[tuple[int, int, str], str, int]]:
        """((first word, end, label), key, first character) for each distinct span, in order."""
        labels = {(span.start_char, span.end_char): span.label_ for span in doc.ents}
        for key in self.span_groups:
            for span in attrs.read_spans(doc, key):
                labels.setdefault((span.start_char, span.end_char), span.label_)
        mentions = []
        for (start, end), label in sorted(labels.items()):
            first, last = words.covering(start, end)
            # Another component's span may begin with the joint of its list: "or edema".
            first += last - first > 1 and words.lower[first] in ("or", "and", ",")
            if first < last:
                mentions.append(((first, last, label), f"{start}:{end}", start))
        return mentions

    def _add_section_flags(
        self, values: dict[str, Any], sections: list[Any], bodies: list[int], start: int
    ) -> None:
        position = bisect_right(sections, start, key=itemgetter(0)) - 1
        opening, end, category = sections[position]
        if position >= 0 and bodies[position] <= start < end:
            for flag in self._lexicon.section_flags.get(category, ()):
                values[flag] = True
                # The category stands for the heading, whose own words might name a person.
                values.setdefault("cues", []).append([flag, category, opening, bodies[position]])
