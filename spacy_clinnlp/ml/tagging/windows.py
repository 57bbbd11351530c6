"""Hashed features over a window of items, worked out for a whole batch of sequences at once."""

import re
from collections.abc import Iterator, Mapping, Sequence
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from spacy_clinnlp.errors import InputError

SLOT_BITS = 22
MAX_WINDOW = 10
_SHIFT = np.uint64(64 - SLOT_BITS)
# Items are hashed in blocks that stay in the processor's cache, which also bounds the memory.
_BLOCK = 512
_PART = re.compile(r"(\w+)(?:\[([+-]?\d+)\])?")

Template = tuple[tuple[str, int], ...]


class Bags(NamedTuple):
    """Any number of weighted features for each item, such as the words of a sentence."""

    items: np.ndarray
    keys: np.ndarray
    values: np.ndarray


class Sequences(NamedTuple):
    """Sequences laid end to end. Each column holds one integer for each item: a hash, a class or a flag."""

    lengths: np.ndarray
    columns: Mapping[str, np.ndarray]
    bags: Bags | None = None


def stable_hash(text: str) -> int:
    """An odd 64-bit number that is the same in every process."""
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), "little") | 1


def select(lengths: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """The items of the chosen sequences."""
    sizes = lengths[chosen]
    return np.arange(sizes.sum()) + (lengths.cumsum()[chosen] - sizes.cumsum()).repeat(sizes)


def slots_of(keys: np.ndarray) -> np.ndarray:
    """The place of each 64-bit key in the table of features."""
    return ((keys * np.uint64(0x9E3779B97F4A7C15)) >> _SHIFT).view(np.int64)


def parse_templates(features: Sequence[str], window: int) -> list[Template]:
    """Spell out features. Columns with no offset are neighbours that slide over the window.

    >>> parse_templates(["tag tag", "lower[0] tag[-1]"], window=1)
    [(('tag', -1), ('tag', 0)), (('tag', 0), ('tag', 1)), (('lower', 0), ('tag', -1))]
    """
    if not 0 <= window <= MAX_WINDOW:
        raise InputError(f"window must be from 0 to {MAX_WINDOW}, not {window}.")
    templates: list[Template] = []
    for feature in features:
        matches = [_PART.fullmatch(part) for part in feature.split()]
        parts = [(match[1], match[2]) for match in matches if match]
        if len(parts) != len(matches) or len({offset is None for _, offset in parts}) != 1:
            raise InputError(f"Feature {feature!r} should look like 'tag', 'tag tag' or 'lower[0] tag[-1]'.")
        if parts[0][1] is not None:
            spelt = [tuple((name, int(offset)) for name, offset in parts)]
        else:
            firsts = range(-window, window + 2 - len(parts))
            spelt = [tuple((name, first + i) for i, (name, _) in enumerate(parts)) for first in firsts]
        templates += [each for each in spelt if all(abs(offset) <= window for _, offset in each)]
    if not templates:
        raise InputError(f"No feature fits in a window of {window}.")
    return list(dict.fromkeys(templates))


class Windows:
    """Turns each item into one slot for each template, and one more that all items share as their bias."""

    def __init__(self, features: Sequence[str], window: int) -> None:
        templates = parse_templates(features, window)
        self.names = sorted({name for template in templates for name, _ in template})
        self._pad = window
        shape = max(map(len, templates)), len(templates) + 1
        self._columns = np.zeros(shape, np.intp)
        self._offsets = np.zeros(shape, np.intp)
        # A template with fewer parts than the longest keeps a factor of zero for the rest.
        self._factors = np.zeros((*shape, 1), np.uint64)
        for t, template in enumerate(templates):
            for p, (name, offset) in enumerate(template):
                self._columns[p, t], self._offsets[p, t] = self.names.index(name), offset + window
                self._factors[p, t] = stable_hash(f"{template} {p}")

    def slots(self, batch: Sequences) -> Iterator[np.ndarray]:
        """Arrays of shape (templates + 1, items), for one block of items after another."""
        if unknown := [name for name in self.names if name not in batch.columns]:
            raise InputError(f"There is no feature {unknown[0]!r}.")
        # Padding between the sequences keeps every window inside its own.
        gaps = np.repeat(np.arange(len(batch.lengths)) * self._pad, batch.lengths)
        places = np.arange(len(gaps)) + gaps
        if not len(places):
            return
        padded = np.ones((len(self.names), places[-1] + 1 + 2 * self._pad), np.uint64)
        values = np.array([batch.columns[name] for name in self.names], np.uint64)
        padded[:, places + self._pad] = values + np.uint64(2)
        shape = len(self.names), 2 * self._pad + 1, places[-1] + 1
        shifted = np.ndarray(shape, np.uint64, padded, strides=(*padded.strides, padded.itemsize))
        for start in range(0, len(places), _BLOCK):
            block = places[start : start + _BLOCK]
            parts = shifted[self._columns, self._offsets, block[0] : block[-1] + 1]
            parts *= self._factors
            keys = parts.sum(axis=0).take(block - block[0], axis=1)
            keys >>= _SHIFT
            yield keys.view(np.int64)
