"""Matches the rules that are spaCy Matcher patterns, as medspaCy's often are."""

from collections.abc import Callable, Mapping
from typing import Any

from spacy.matcher import Matcher
from spacy.schemas import validate_token_pattern
from spacy.tokens import Doc

from spacy_clinnlp.analysis import RuleMatch
from spacy_clinnlp.rules.loader import Rule

# What a Matcher refuses to read from a Doc that lacks it.
_ANNOTATIONS = frozenset(["DEP", "LEMMA", "MORPH", "POS", "TAG"])


class TokenPatterns:
    """It is false when no rule has a pattern, as with those that ship."""

    def __init__(self, rules: Mapping[str, Rule], is_assigned: Callable[[str], bool]) -> None:
        patterns = ((name, getattr(rule, "tokens", ())) for name, rule in rules.items())
        self._patterns = [(name, list(tokens)) for name, tokens in patterns if tokens]
        self._matcher: Matcher | None = None
        for name, pattern in self._patterns:
            if problems := validate_token_pattern(pattern):
                raise ValueError(f"rule '{name}', field 'tokens': {problems[0]}")
            for attribute in _ANNOTATIONS.intersection(key.upper() for token in pattern for key in token):
                if not is_assigned(attribute.lower()):
                    raise ValueError(
                        f"rule '{name}', field 'tokens': {attribute} needs a tagger, lemmatizer or parser, "
                        "and this pipeline has none. Match on LOWER instead."
                    )

    def __bool__(self) -> bool:
        return bool(self._patterns)

    def __getstate__(self) -> dict[str, Any]:
        # A Matcher holds the vocabulary, and with it every word that has been read.
        return {**self.__dict__, "_matcher": None}

    def __call__(self, doc: Doc) -> list[RuleMatch]:
        spans = ((doc[first:last], key) for key, first, last in self._matcher_for(doc)(doc))
        return [RuleMatch(span.start_char, span.end_char, self._patterns[key - 1][0]) for span, key in spans]

    def _matcher_for(self, doc: Doc) -> Matcher:
        if self._matcher is None or self._matcher.vocab is not doc.vocab:  # type: ignore[attr-defined]
            self._matcher = Matcher(doc.vocab, validate=False)
            for key, (_, pattern) in enumerate(self._patterns, start=1):
                self._matcher.add(key, [pattern])
        return self._matcher
