"""The phrase scanner that finds headings, cues, findings and their attributes."""

from collections.abc import Container, Iterable, Sequence
from itertools import compress, count
from typing import Any, Generic, TypeVar

from spacy_clinnlp.rules.phrases import expand
from spacy_clinnlp.text.words import WORD

Value = TypeVar("Value")


class Scanner(Generic[Value]):
    """Finds the longest known phrase at each place in a list of lower-case words.

    >>> scanner = Scanner([("(pleural|) effusion(s|)", "fluid")])
    >>> scanner.scan(["no", "pleural", "effusions"])
    [(1, 3, 'fluid')]
    """

    def __init__(self, entries: Iterable[tuple[str, Value]] = ()) -> None:
        # A trie of words. The key None holds the value of the phrase that ends at a node.
        self._root: dict[Any, Any] = {}
        for pattern, value in entries:
            for phrase in spellings(pattern):
                self.add(phrase, value)

    def add(self, phrase: Sequence[str], value: Value) -> None:
        """Add one phrase. It replaces an equal one that was added before."""
        node = self._root
        for word in phrase:
            node = node.setdefault(word, {})
        node[None] = value

    def scan(self, words: Sequence[str], breaks: Container[int] = ()) -> list[tuple[int, int, Value]]:
        """(start, end, value) of each match, left to right. None overlap, and none runs over a break."""
        root = self._root
        matches = []
        size = len(words)
        done = 0
        for start in compress(count(), map(root.__contains__, words)):
            if start < done:
                continue
            node = root[words[start]]
            value = node.get(None)
            end = position = start + 1
            while position < size and words[position] in node and position not in breaks:
                node = node[words[position]]
                position += 1
                if None in node:
                    value, end = node[None], position
            if value is not None:
                matches.append((start, end, value))
                done = end
        return matches


def spellings(pattern: str) -> list[list[str]]:
    """Every phrase that a rule's pattern stands for, as lower-case words."""
    return [WORD.findall(phrase) for phrase in expand(pattern)]


def longest_first(matches: list[tuple[int, int, Value]]) -> list[tuple[int, int, Value]]:
    """Matches from several sources as one scan would give them. Of two equal ones, the first is kept."""
    kept: list[tuple[int, int, Value]] = []
    for match in sorted(matches, key=lambda match: (match[0], -match[1])):
        if not kept or match[0] >= kept[-1][1]:
            kept.append(match)
    return kept
