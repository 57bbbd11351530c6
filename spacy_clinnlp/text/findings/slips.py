"""What a word that no rule lists may have been meant for."""

from collections.abc import Iterable, Iterator

# A shorter word is too often one slip away from another real word.
_SHORTEST, _SHORTEST_FOR_VOWELS, _LONGEST = 7, 10, 20
_VOWELS = "aeiou"


class Slips:
    """Finds which of some words another is a slip for.

    >>> slips = Slips(["effusion", "pneumonia"])
    >>> [slips.meant_by(word) for word in ("efusion", "pnuemonia", "pneumonitis")]
    [['effusion'], ['pneumonia'], []]
    """

    def __init__(self, words: Iterable[str]) -> None:
        self._words = frozenset(words)
        self._skeletons = frozenset(map(_skeleton, self._words))

    def meant_by(self, word: str) -> list[str]:
        if _SHORTEST <= len(word) <= _LONGEST and _skeleton(word) in self._skeletons:
            return list(filter(self._words.__contains__, _mended(word)))
        return []


def _skeleton(word: str) -> str:
    """What no slip changes: the first letter, and which consonants there are, but for "s"."""
    return word[0] + "".join(sorted(set(word).difference(_VOWELS, "s")))


def _mended(word: str) -> Iterator[str]:
    """The word with no final "s", two letters swapped, a letter doubled or single, or another vowel."""
    yield word.removesuffix("s")
    for i in range(1, len(word) - 1):
        before, letter, after = word[:i], word[i], word[i + 1 :]
        yield before + after if letter == after[0] else before + after[0] + letter + after[1:]
        yield before + letter + letter + after
        if letter in _VOWELS and len(word) >= _SHORTEST_FOR_VOWELS:
            yield from (before + vowel + after for vowel in _VOWELS)
