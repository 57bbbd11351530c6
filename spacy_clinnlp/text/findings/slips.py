"""What a word that no rule lists may have been meant for."""

from collections.abc import Iterator

# A shorter word is too often one slip away from another real word.
_SHORTEST, _SHORTEST_FOR_VOWELS, _LONGEST = 7, 10, 20
_VOWELS = "aeiou"


def slips_of(word: str) -> Iterator[str]:
    """The word with no final "s", two letters swapped, a letter doubled or single, or another vowel.

    >>> [meant in slips_of(word) for word, meant in [("efusion", "effusion"), ("pnuemonia", "pneumonia")]]
    [True, True]
    """
    if not (_SHORTEST <= len(word) <= _LONGEST and word.isalpha()):
        return
    yield word.removesuffix("s")
    for i in range(1, len(word) - 1):
        before, letter, after = word[:i], word[i], word[i + 1 :]
        yield before + after if letter == after[0] else before + after[0] + letter + after[1:]
        yield before + letter + letter + after
        if letter in _VOWELS and len(word) >= _SHORTEST_FOR_VOWELS:
            yield from (before + vowel + after for vowel in _VOWELS)
