"""Matches the rules that are regular expressions or spaCy Matcher patterns, as medspaCy's often are."""

import re
from collections.abc import Mapping
from typing import Any, Generic

from spacy.matcher import Matcher
from spacy.schemas import validate_token_pattern
from spacy.tokens import Doc

from spacy_clinnlp.rules.schemas import MatchedRule
from spacy_clinnlp.text.scanner import Value
from spacy_clinnlp.words import Words


class PatternMatcher(Generic[Value]):
    """Gives matches in the scanner's form. It is false when no rule needs it, as with those that ship."""

    def __init__(self, rules: Mapping[str, MatchedRule], values: Mapping[str, Value]) -> None:
        self._regexes = [
            (re.compile(rule.regex, re.IGNORECASE), values[name])
            for name, rule in rules.items()
            if rule.regex
        ]
        self._patterns = [(list(rule.tokens), values[name]) for name, rule in rules.items() if rule.tokens]
        self._matcher: Matcher | None = None
        for name, rule in rules.items():
            problems = validate_token_pattern(list(rule.tokens)) if rule.tokens else []
            if problems:
                raise ValueError(f"rule '{name}', field 'tokens': {problems[0]}")

    def __bool__(self) -> bool:
        return bool(self._regexes or self._patterns)

    def __getstate__(self) -> dict[str, Any]:
        # A Matcher holds the vocabulary, and with it every word that has been read.
        return {**self.__dict__, "_matcher": None}

    def __call__(self, doc: Doc, words: Words) -> list[tuple[int, int, Value]]:
        found = [
            (*match.span(), value) for regex, value in self._regexes for match in regex.finditer(words.text)
        ]
        if self._patterns:
            for key, first, last in self._matcher_for(doc)(doc):
                span = doc[first:last]
                found.append((span.start_char, span.end_char, self._patterns[key - 1][1]))
        covered = [(*words.covering(start, end), value) for start, end, value in found]
        return [match for match in covered if match[0] < match[1]]

    def _matcher_for(self, doc: Doc) -> Matcher:
        if self._matcher is None or self._matcher.vocab is not doc.vocab:  # type: ignore[attr-defined]
            self._matcher = Matcher(doc.vocab, validate=False)
            for key, (pattern, _) in enumerate(self._patterns, start=1):
                self._matcher.add(key, [pattern])
        return self._matcher
