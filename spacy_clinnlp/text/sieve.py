"""A quick test of whether a sentence is worth scanning for a set of phrases."""

from collections.abc import Container, Iterable, Sequence


class Sieve:
    """Passes all text that holds one of the phrases, and little else.

    Each phrase is known by one or two of its words: those that are not `common`, and then the longest.

    >>> sieve = Sieve([["edema"], ["loss", "of", "volume"]], common={"of"})
    >>> sieve.passes(["volume", "loss"]), sieve.passes(["loss", "of", "weight"])
    (True, False)
    """

    def __init__(self, phrases: Iterable[Sequence[str]], common: Container[str] = ()) -> None:
        alone: set[str] = set()
        self._partners: dict[str, set[str]] = {}
        for phrase in sorted(phrases, key=len):
            if len(phrase) == 1:
                alone.add(phrase[0])
            elif alone.isdisjoint(phrase):
                *_, partner, keyword = sorted(phrase, key=lambda word: (word not in common, len(word)))
                self._partners.setdefault(keyword, set()).add(partner)
        self._keywords = frozenset([*alone, *self._partners])

    def passes(self, words: Sequence[str]) -> bool:
        for keyword in self._keywords.intersection(words):
            if keyword not in self._partners or not self._partners[keyword].isdisjoint(words):
                return True
        return False
