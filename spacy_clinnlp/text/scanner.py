"""The phrase scanner that finds headings, cues, findings and their attributes."""

from bisect import bisect_left
from collections.abc import Container, Iterable, Sequence
from typing import Any, Generic, TypeVar

from spacy_clinnlp.rules.phrases import expand
from spacy_clinnlp.words import WORD

Value = TypeVar("Value")
_LONGEST_WITH_SKIPS = 8


class Scanner(Generic[Value]):
    """Finds the longest known phrase at each place in a list of lower-case words.

    Words in `skipped` may stand anywhere inside a phrase.

    >>> scanner = Scanner([("(pleural|) effusion(s|)", "fluid")])
    >>> scanner.scan(["no", "pleural", "effusions"])
    [(1, 3, 'fluid')]
    """

    def __init__(self, entries: Iterable[tuple[str, Value]] = (), skipped: Container[str] = ()) -> None:
        self._skipped = skipped
        # A trie of words. A node is [the value of the phrase that ends there, the nodes after it].
        self._root: dict[str, list[Any]] = {}
        for pattern, value in entries:
            for phrase in spellings(pattern):
                self.add(phrase, value)

    def add(self, phrase: Sequence[str], value: Value) -> None:
        """Add one phrase. It replaces an equal one that was added before."""
        node: list[Any] = [None, self._root]
        for word in phrase:
            if node[1] is None:
                node[1] = {}
            node = node[1].get(word) or node[1].setdefault(word, [None, None])
        node[0] = value

    def scan(self, words: Sequence[str], breaks: Container[int] = ()) -> list[tuple[int, int, Value]]:
        """(start, end, value) of each match, left to right. None overlap, and none runs over a break."""
        matches = []
        size, skipped = len(words), self._skipped
        done = start = -1
        for node in map(self._root.get, words):
            start += 1
            if node is None or start < done:
                continue
            value, following = node
            end = position = start + 1
            while following and position < size and position not in breaks:
                word = words[position]
                position += 1
                if word in following and (word not in skipped or _leads_on(following[word], words, position)):
                    longer, following = following[word]
                    if longer is not None:
                        value, end = longer, position
                elif word not in skipped or position - start > _LONGEST_WITH_SKIPS:
                    break
            if value is not None:
                matches.append((start, end, value))
                done = end
        return matches


def _leads_on(node: list[Any], words: Sequence[str], position: int) -> bool:
    """Whether a phrase needs a word that could be skipped: "not fully seen", but "not (fully) excluded"."""
    return node[0] is not None or (position < len(words) and words[position] in node[1])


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


def within(matches: Sequence[tuple[int, int, Value]], first: int, last: int) -> list[tuple[int, int, Value]]:
    """The matches that begin in a range of words, counted from its start and cut at its end."""
    inside = matches[bisect_left(matches, (first,)) : bisect_left(matches, (last,))]
    return [(start - first, min(end, last) - first, value) for start, end, value in inside]
