"""A small network that tags each word from the words around it, quickly and on one core.

A word's vector is the sum of its features' vectors. Each layer then adds to it what it reads from the word
and from one neighbour on each side, at a distance that grows from layer to layer.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Self

import numpy as np

DISTANCES = (1, 2, 4, 1)
# Blank rows part one run of words from the next, so that neither sees the other.
BLANKS = max(DISTANCES)
# BLAS multiplies blocks this small in the processor's cache and on one thread, which is twice as fast.
_BLOCK = 16
_WORDS_AT_ONCE = 1008  # more would not stay in that cache
_MARGIN = BLANKS + sum(DISTANCES)  # no word further away changes a word's chances


def last_blanks(rows: int) -> int:
    """How many more blanks make the rows between the outer blanks a whole number of blocks."""
    return -(rows - 2 * BLANKS) % _BLOCK


def product(rows: np.ndarray, weight: np.ndarray) -> np.ndarray:
    return (rows.reshape(-1, _BLOCK, len(weight)) @ weight).reshape(len(rows), -1)


@dataclass
class Network:
    """`table[i]` times `scales[i]` is the vector of the feature whose hash, never 0, is `keys[i]`.

    `weights` and `biases` have an entry for each distance, and a last one that gives the classes' scores.
    """

    keys: np.ndarray
    table: np.ndarray
    scales: np.ndarray
    weights: list[np.ndarray]
    biases: list[np.ndarray]

    def arrays(self) -> dict[str, np.ndarray]:
        layers = {
            f"{name}{depth}": array.astype(np.float16)
            for name, arrays in (("weights", self.weights), ("biases", self.biases))
            for depth, array in enumerate(arrays)
        }
        return {"keys": self.keys, "table": self.table, "scales": self.scales.astype(np.float16), **layers}

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> Self:
        weights, biases = (
            [arrays[f"{name}{depth}"].astype(np.float32) for depth in range(len(DISTANCES) + 1)]
            for name in ("weights", "biases")
        )
        return cls(arrays["keys"], arrays["table"], arrays["scales"].astype(np.float32), weights, biases)

    def vectors(self, features: Sequence[Sequence[int]]) -> np.ndarray:
        """The sum for each list of features. A feature that it did not learn adds nothing."""
        hashes = np.array(list(zip_longest(*features, fillvalue=0)), np.uint32).T
        rows = self.keys.searchsorted(hashes).clip(max=len(self.keys) - 1)
        scales = self.scales[rows] * (self.keys[rows] == hashes)
        return (scales[:, None, :] @ self.table.take(rows, axis=0).astype(np.float32))[:, 0]

    def chances(self, vectors: np.ndarray, blanks: np.ndarray) -> np.ndarray:
        """The chance of each class for each row. The rows start and end with blanks: see `last_blanks`."""
        return softmax(forward(vectors, blanks, self.weights, self.biases))

    def chances_of_items(self, table: np.ndarray, items: np.ndarray) -> np.ndarray:
        """Each column of `items` is a word, as the rows of `table` to add up. Row 0 first marks a blank."""
        size = items.shape[1]
        padded = np.zeros((len(items), size + 2 * _MARGIN + _BLOCK), np.intp)
        padded[:, _MARGIN : _MARGIN + size] = items
        parts = []
        for start in range(0, size, _WORDS_AT_ONCE):
            words = min(size - start, _WORDS_AT_ONCE)
            rows = words + 2 * _MARGIN
            first, *others = padded[:, start : start + rows + last_blanks(rows)]
            vectors = table.take(first, axis=0)
            for other in others:
                vectors += table.take(other, axis=0)
            parts.append(self.chances(vectors, np.flatnonzero(first == 0))[_MARGIN : _MARGIN + words])
        return np.concatenate(parts)


def with_neighbours(vectors: np.ndarray, distance: int) -> np.ndarray:
    """Each row but the outer blanks, between the rows at a distance on either side."""
    size = len(vectors) - 2 * BLANKS
    starts = BLANKS - distance, BLANKS, BLANKS + distance
    return np.concatenate([vectors[start : start + size] for start in starts], axis=1)


def forward(
    vectors: np.ndarray,
    blanks: np.ndarray,
    weights: Sequence[np.ndarray],
    biases: Sequence[np.ndarray],
    on_layer: Callable[[np.ndarray, np.ndarray], None] | None = None,
) -> np.ndarray:
    """The classes' scores. It changes `vectors`, and shows each layer's input and output to `on_layer`."""
    inner = vectors[BLANKS:-BLANKS]
    for distance, weight, bias in zip(DISTANCES, weights, biases, strict=False):
        vectors[blanks] = 0
        seen = with_neighbours(vectors, distance)
        added = product(seen, weight)
        # numpy is several times quicker on long rows.
        blocks = added.reshape(-1, _BLOCK * len(bias))
        blocks += bias[None].repeat(_BLOCK, axis=0).ravel()
        np.maximum(blocks, np.zeros(blocks.shape[1], np.float32), out=blocks)
        if on_layer:
            on_layer(seen, added)
        inner += added
    scores = np.zeros((len(vectors), len(biases[-1])), np.float32)
    np.add(product(inner, weights[-1]), biases[-1], out=scores[BLANKS:-BLANKS])
    return scores


def softmax(scores: np.ndarray) -> np.ndarray:
    # Scores are far inside this range. Clipping is much quicker than subtracting each row's highest.
    powers = np.exp(scores.clip(-60, 60))
    return powers / np.einsum("ij->i", powers)[:, None]


class VectorCache(dict[Hashable, int]):
    """Gives each item, such as a word, a row of vectors, which is worked out once. Row 0 is all zeros."""

    def __init__(self, network: Network, features_of: Callable[[Hashable], Sequence[int]]) -> None:
        self._network, self._features_of = network, features_of
        self._vectors = np.zeros((1024, network.table.shape[1]), np.float32)
        self._new: list[Hashable] = []

    def __missing__(self, item: Hashable) -> int:
        self._new.append(item)
        return self.setdefault(item, len(self) + 1)

    def vectors(self) -> np.ndarray:
        end = len(self) + 1
        if end > len(self._vectors):
            self._vectors = np.resize(self._vectors, (2 * end, self._vectors.shape[1]))
        while self._new:
            new, self._new[-_WORDS_AT_ONCE:] = self._new[-_WORDS_AT_ONCE:], []
            self._vectors[end - len(new) : end] = self._network.vectors(list(map(self._features_of, new)))
            end -= len(new)
        return self._vectors
