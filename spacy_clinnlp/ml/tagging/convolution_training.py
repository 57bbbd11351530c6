"""Trains the network of `convolution.py`, by Adam on the cross-entropy of each word's class."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from spacy_clinnlp.ml.tagging.convolution import (
    BLANKS,
    DISTANCES,
    Network,
    forward,
    last_blanks,
    product,
    softmax,
)

_MOMENTUM, _MEMORY = 0.9, 0.99
_TAUGHT_SHARE = 0.8


@dataclass(frozen=True)
class Schedule:
    words: int  # how many to learn from, in all
    rate: float = 0.006
    width: int = 64
    batch_words: int = 2000
    dropout: float = 0.25
    # The share of words that are hidden whole, and must be told from their context.
    word_dropout: float = 0.08
    seed: int = 0


class Run(NamedTuple):
    """Words in a row. Each has a few items, a class, and a weight, which is 0 if its class is unknown."""

    items: np.ndarray
    classes: np.ndarray
    weights: np.ndarray


class Vocabulary(NamedTuple):
    """`items` has a row for each item and a column for each key. Item 0 has no feature.

    `absence` is how often each feature is hidden in training, so that the network learns to do without it.
    """

    keys: np.ndarray
    items: csr_matrix
    absence: np.ndarray


class _Adam:
    """Moves one array, or only some of its rows."""

    def __init__(self, values: np.ndarray) -> None:
        self.values = values.astype(np.float32)
        self._mean, self._square = np.zeros_like(self.values), np.zeros_like(self.values)

    def step(self, gradient: np.ndarray, rate: float) -> None:
        self._mean += (1 - _MOMENTUM) * (gradient - self._mean)
        self._square += (1 - _MEMORY) * (gradient * gradient - self._square)
        self.values -= rate * self._mean / (np.sqrt(self._square) + 1e-6)


class _RowSteps:
    """Moves the rows of the features that a batch holds, each by the size of its own past gradients."""

    def __init__(self, values: np.ndarray) -> None:
        self.values = values.astype(np.float32)
        self._square = np.full(len(values), 1e-3, np.float32)

    def step(self, rows: np.ndarray, gradient: np.ndarray, rate: float) -> None:
        square = np.einsum("ij,ij->i", gradient, gradient) / gradient.shape[1]
        self._square[rows] = square = _MEMORY * self._square[rows] + (1 - _MEMORY) * square
        gradient *= (rate / (np.sqrt(square) + 1e-3))[:, None]
        self.values[rows] -= gradient


class _Learner:
    def __init__(
        self,
        vocabulary: Vocabulary,
        classes: int,
        schedule: Schedule,
        start: Network | None,
        teacher: Network | None,
    ) -> None:
        self._teacher = teacher
        self.vocabulary, self.random = vocabulary, np.random.default_rng(schedule.seed)
        self._word_dropout = schedule.word_dropout
        width = start.table.shape[1] if start else schedule.width
        table = self.random.normal(0, 0 if start else 0.03, (len(vocabulary.keys), width))
        shapes = [(3 * width, width)] * len(DISTANCES) + [(width, classes)]
        weights = [self.random.normal(0, (0.5 / shape[0]) ** 0.5, shape) for shape in shapes]
        biases = [np.zeros(shape[1]) for shape in shapes]
        if start:
            table[vocabulary.keys.searchsorted(start.keys)] = start.table * start.scales[:, None]
            weights, biases = start.weights, start.biases
        self.table = _RowSteps(table)
        self.weights, self.biases = list(map(_Adam, weights)), list(map(_Adam, biases))
        # Drawing a new mask for every layer of every batch would take as long as all the rest.
        kept = self.random.random((8 * schedule.batch_words, width)) >= schedule.dropout
        self._masks = (kept / (1 - schedule.dropout)).astype(np.float32)

    def _mask(self, size: int) -> np.ndarray:
        start = self.random.integers(len(self._masks) - size)
        return self._masks[start : start + size]

    def _features(self, items: np.ndarray) -> tuple[csr_matrix, csr_matrix, np.ndarray]:
        """Words by the batch's items, those items by the batch's features, and these features' rows."""
        distinct, columns = np.unique(items.ravel(), return_inverse=True)
        pointers = np.arange(0, items.size + 1, items.shape[1])
        words = csr_matrix((np.ones(items.size, np.float32), columns, pointers))
        held = self.vocabulary.items[distinct]
        is_shown = self.random.random(held.nnz) >= self.vocabulary.absence[held.indices]
        rows, columns = np.unique(held.indices, return_inverse=True)
        return words, csr_matrix((is_shown.astype(np.float32), columns, held.indptr)), rows

    def learn(self, batch: Run, rate: float) -> None:
        words, features, rows = self._features(batch.items)
        blanks = np.flatnonzero(batch.items[:, 0] == 0)
        is_shown = self.random.random((len(batch.classes), 1)) >= self._word_dropout
        first_mask = self._mask(len(is_shown)) * is_shown
        vectors = words @ (features @ self.table.values[rows])
        vectors *= first_mask
        weights, biases = ([one.values for one in part] for part in (self.weights, self.biases))
        layers: list[tuple[np.ndarray, np.ndarray]] = []

        def drop_some(seen: np.ndarray, added: np.ndarray) -> None:
            mask = self._mask(len(added))
            added *= mask
            layers.append((seen, mask * (added > 0)))

        errors = softmax(forward(vectors, blanks, weights, biases, drop_some))
        if teacher := self._teacher:
            taught = words @ (features @ (teacher.table[rows] * teacher.scales[rows, None]))
            errors -= _TAUGHT_SHARE * teacher.chances(taught * is_shown, blanks)
        errors[np.arange(len(errors)), batch.classes] -= 1 - _TAUGHT_SHARE if teacher else 1
        errors *= batch.weights[:, None]
        gradient = errors @ weights[-1].T
        self._step(-1, vectors, errors, rate)
        for depth in reversed(range(len(DISTANCES))):
            seen, slopes = layers[depth]
            slopes *= gradient[BLANKS:-BLANKS]
            back = np.split(product(slopes, weights[depth].T.copy()), 3, axis=1)
            self._step(depth, seen, slopes, rate)
            for offset, part in zip((-DISTANCES[depth], 0, DISTANCES[depth]), back, strict=True):
                gradient[BLANKS + offset : BLANKS + offset + len(part)] += part
            gradient[blanks] = 0
        gradient *= first_mask
        self.table.step(rows, features.T @ (words.T @ gradient), rate)

    def _step(self, depth: int, inputs: np.ndarray, errors: np.ndarray, rate: float) -> None:
        self.weights[depth].step(inputs.T @ errors, rate)
        self.biases[depth].step(np.einsum("ij->j", errors), rate)

    def network(self) -> Network:
        scales = np.abs(self.table.values).max(axis=1) / 127 + 1e-7
        table = np.round(self.table.values / scales[:, None]).astype(np.int8)
        weights, biases = ([one.values for one in part] for part in (self.weights, self.biases))
        return Network(self.vocabulary.keys, table, scales, weights, biases)


def _blanks(like: Run, rows: int) -> Run:
    return Run(*(np.zeros((rows, *part.shape[1:]), part.dtype) for part in like))


def train(
    runs: Sequence[Run],
    vocabulary: Vocabulary,
    classes: int,
    schedule: Schedule,
    start: Network | None = None,
    teacher: Network | None = None,
) -> Network:
    """A new network, or one that goes on from `start`, whose keys must all be in the vocabulary.

    A `teacher` is a wider network of the same vocabulary. A narrow one learns more from its chances than from
    the classes alone.
    """
    learner = _Learner(vocabulary, classes, schedule, start, teacher)
    blank = _blanks(runs[0], BLANKS)
    batch, size, done = [blank], 0, 0
    while done < schedule.words:
        for position in learner.random.permutation(len(runs)):
            batch += Run(*(part[: schedule.batch_words] for part in runs[position])), blank
            size += len(batch[-2].classes) + BLANKS
            if size >= schedule.batch_words and done < schedule.words:
                # The rate rises for the first fiftieth, and then falls to nothing.
                progress = (done + size / 2) / (schedule.words + size)
                rate = schedule.rate * min(50 * progress, 1 - progress)
                batch.append(_blanks(runs[0], last_blanks(size + BLANKS)))
                learner.learn(Run(*map(np.concatenate, zip(*batch, strict=True))), rate)
                batch, size, done = [blank], 0, done + size
    return learner.network()
