"""Hashes of words, their affixes and their shapes, from array operations on the characters of a text."""

import re
from collections.abc import Iterable
from functools import cache

import numpy as np

from spacy_clinnlp.ml.tagging.windows import stable_hash

_AFFIX = re.compile(r"(prefix|suffix)([1-9])")
_BASE = stable_hash("spelling")
_INVERSE = pow(_BASE, -1, 2**64)
# Latin, Greek, Cyrillic and punctuation. Later characters stand for themselves and share one shape.
_TABLED = 0x2070


@cache
def _character_tables() -> tuple[np.ndarray, np.ndarray]:
    """For each code point, what to add to fold its case, and its shape."""
    folds = {"‘": "'", "’": "'", "“": '"', "”": '"', "‐": "-", "‑": "-", "–": "-"}
    steps, shapes = [], []
    for code in range(_TABLED):
        char = chr(code)
        folded = "0" if char.isdigit() else folds.get(char) or char.lower()[0]
        steps.append(ord(folded) - code)
        shapes.append(ord("X" if char.isupper() else "x" if char.isalpha() else folded))
    return np.array([*steps, 0]), np.array([*shapes, ord("?")])


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4").astype(np.int64)


def is_alphanumeric(codes: np.ndarray) -> np.ndarray:
    shapes = _character_tables()[1].take(codes, mode="clip")
    return (shapes == ord("x")) | (shapes == ord("X")) | (shapes == ord("0"))


class Spelling:
    """The columns that describe the words `text[starts[i]:ends[i]]`.

    `word` is the word as written. `lower` is its lower case with every digit as 0, and `prefix1` to `prefix9`
    and `suffix1` to `suffix9` are parts of that. `shape` is "Xx" for "Lung" and "X0-X0" for "L4-L5".

    >>> spelling = Spelling("Lung lungs lung", np.array([0, 5, 11]), np.array([4, 10, 15]))
    >>> lower = spelling.columns(["lower"])["lower"]
    >>> (lower == lower[0]).tolist()
    [True, False, True]
    """

    def __init__(self, text: str, starts: np.ndarray, ends: np.ndarray) -> None:
        self._codes, self._starts, self._ends = code_points(text), starts, ends
        # With running sums of code x base ** place, any substring's hash is one subtraction and one product.
        bases = np.empty((2, len(text) + 1), np.uint64)
        bases[0], bases[1] = _BASE, _INVERSE
        self._powers, self._inverses = bases.cumprod(axis=1)

    def columns(self, names: Iterable[str]) -> dict[str, np.ndarray]:
        """The named columns. Names that are not about spelling are passed over."""
        starts, ends = self._starts, self._ends
        columns, ranges = {}, {}
        for name in names:
            if name == "word":
                columns[name] = self._hash(self._codes, starts, ends)
            elif name == "shape":
                columns[name] = self._shapes()
            elif name == "lower":
                ranges[name] = starts, ends
            elif affix := _AFFIX.fullmatch(name):
                if affix[1] == "prefix":
                    ranges[name] = starts, np.minimum(starts + int(affix[2]), ends)
                else:
                    ranges[name] = np.maximum(ends - int(affix[2]), starts), ends
        if ranges:
            folded = self._codes + _character_tables()[0].take(self._codes, mode="clip")
            bounds = np.array(list(ranges.values()))
            columns.update(zip(ranges, self._hash(folded, bounds[:, 0], bounds[:, 1]), strict=True))
        return columns

    def _shapes(self) -> np.ndarray:
        shapes = _character_tables()[1].take(self._codes, mode="clip")
        changes = np.ones(len(shapes) + 1, bool)
        changes[1:-1] = shapes[1:] != shapes[:-1]
        changes[self._starts] = changes[self._ends] = True
        places = changes.cumsum() - 1
        return self._hash(shapes[changes[:-1]], places[self._starts], places[self._ends])

    def _hash(self, codes: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        sums = np.zeros(len(codes) + 1, np.uint64)
        # numpy 1 counts in 32 bits on Windows.
        (codes.astype(np.int64, copy=False).view(np.uint64) * self._powers[: len(codes)]).cumsum(out=sums[1:])
        hashes = (sums[ends] - sums[starts]) * self._inverses[starts]
        return hashes ^ (hashes >> np.uint64(29))
