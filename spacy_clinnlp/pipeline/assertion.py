"""The `clinnlp_assertion` component."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import takewhile
from typing import Any

from spacy.tokens import Doc, Span

from spacy_clinnlp import attrs
from spacy_clinnlp.pipeline.base import RuleComponent, Scorer
from spacy_clinnlp.pipeline.patterns import PatternMatcher
from spacy_clinnlp.pipeline.view import sentences_of, words_of
from spacy_clinnlp.rules.schemas import CueRule
from spacy_clinnlp.text.assertion.lexicon import Lexicon
from spacy_clinnlp.text.assertion.reader import Passages, Reading
from spacy_clinnlp.text.assertion.targets import Target
from spacy_clinnlp.text.memo import SentenceMemo
from spacy_clinnlp.text.scanner import longest_first

_WRITTEN = frozenset([*attrs.FLAGS, "is_qualified", "cues"])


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
        self._memo: SentenceMemo[Any, Reading] = SentenceMemo()

    def read(self, doc: Doc) -> None:
        words, sentences, results = words_of(doc), sentences_of(doc), attrs.results(doc)
        matched = longest_first(self._patterns(doc, words)) if self._patterns else ()
        passages = Passages(self._lexicon, self._memo, words, sentences, matched)
        # Only the terms and the verdict need the scopes of sentences that hold no mention.
        attrs.defer(doc, "scopes", partial(_scopes, passages))
        stored = results.setdefault("spans", {})
        for mentions in self._mention_sets(doc):
            for (start, end, _), answer in zip(mentions, passages.answers(words, mentions), strict=True):
                values = stored.setdefault(f"{start}:{end}", {})
                if not _WRITTEN.isdisjoint(values):
                    for name in _WRITTEN:
                        values.pop(name, None)
                    values.update(values.get("preset", ()))
                values.update(answer)
            if "sections" in results:
                self._add_section_flags(doc, mentions)

    def _mention_sets(self, doc: Doc) -> list[list[Target]]:
        """The entities with the findings, then each other group, so that adding a group changes no flag."""
        findings = attrs.read_spans(doc, "findings") if "findings" in self.span_groups else ()
        seen = _by_place((*findings, *doc.ents))
        sets = [sorted(seen.values())]
        for key in self.span_groups:
            if key != "findings" and key in doc.spans.data:
                group = _by_place(attrs.read_spans(doc, key))
                sets.append(sorted(group[place] for place in group.keys() - seen.keys()))
                seen |= group
        return sets

    def _add_section_flags(self, doc: Doc, mentions: list[Target]) -> None:
        results = attrs.results(doc)
        for (opening, stop, category), body in zip(
            results["sections"], results["section_bodies"], strict=True
        ):
            for rule in self._lexicon.section_rules.get(category, ()):
                for start, end, _ in mentions[
                    bisect_left(mentions, (body,)) : bisect_left(mentions, (stop,))
                ]:
                    if rule.unless and not _words_before(doc, start).isdisjoint(rule.unless):
                        continue
                    values = results["spans"][f"{start}:{end}"]
                    # The category stands for the heading, whose own words might name a person.
                    cues = [(flag, category, opening - start, body - start) for flag in rule.flags]
                    values.update(dict.fromkeys(rule.flags, True), cues=(*values.get("cues", ()), *cues))


def _by_place(spans: Iterable[Span]) -> dict[tuple[int, int], Target]:
    return {(span.start_char, span.end_char): (span.start_char, span.end_char, span.label_) for span in spans}


def _scopes(passages: Passages, doc: Doc) -> list[tuple[int, int, int, int, str]]:
    return passages.scopes(words_of(doc))


def _words_before(doc: Doc, offset: int) -> set[str]:
    """The last few words of the sentence in front of a character."""
    words = words_of(doc)
    end = bisect_left(words.starts, offset)
    return set(takewhile(lambda word: word != ".", reversed(words.lower[max(end - 12, 0) : end])))
