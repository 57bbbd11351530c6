"""Matches of the rules that are no phrases, in the scanner's form."""

import re
from collections.abc import Mapping
from typing import Generic

from spacy_clinnlp.analysis import Analysis
from spacy_clinnlp.rules.schemas import MatchedRule
from spacy_clinnlp.text.scanner import Value, longest_first


class Patterns(Generic[Value]):
    """Finds the regular expressions of one kind of rule, with the token patterns that a Doc matched."""

    def __init__(self, kind: str, rules: Mapping[str, MatchedRule], values: Mapping[str, Value]) -> None:
        self._kind, self._values = kind, values
        self._regexes = {
            name: re.compile(rule.regex, re.IGNORECASE) for name, rule in rules.items() if rule.regex
        }

    def __call__(self, analysis: Analysis) -> list[tuple[int, int, Value]]:
        """(first word, end, the rule's value), in order and never overlapping."""
        if not self._regexes and not analysis.token_matches:
            return []
        regexes = self._regexes.items()
        found = [(*match.span(), name) for name, regex in regexes for match in regex.finditer(analysis.text)]
        found += analysis.token_matches.get(self._kind, ())
        covered = [(*analysis.words.covering(start, end), self._values[name]) for start, end, name in found]
        return longest_first([match for match in covered if match[0] < match[1]])
