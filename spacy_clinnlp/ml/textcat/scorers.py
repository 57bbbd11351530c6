"""Fitted estimators as plain arrays. Each gives one column of raw scores for each of its labels."""

from typing import NamedTuple

import numpy as np

from spacy_clinnlp.ml.textcat.features import Rows

_KERNEL_ROWS_AT_ONCE = 1_000


class Network(NamedTuple):
    """Layers with ReLU between them; a linear model is one layer. Row 0 of each layer is its bias."""

    layers: list[np.ndarray]

    def score(self, rows: Rows) -> np.ndarray:
        scores = rows.times(self.layers[0])
        for layer in self.layers[1:]:
            scores = np.maximum(scores, 0) @ layer[1:] + layer[0]
        return scores


class KernelMachine(NamedTuple):
    """A binary kernel SVM. Its support vectors, the three arrays of a CSR matrix, are training rows."""

    kernel: str
    gamma: float
    degree: int
    coef0: float
    support: list[np.ndarray]
    weights: np.ndarray
    bias: float

    def score(self, rows: Rows) -> np.ndarray:
        from sklearn.metrics.pairwise import pairwise_kernels

        values, columns, bounds = self.support
        support, matrix = Rows(values, columns, bounds, rows.width).matrix(), rows.matrix().astype(float)
        matrix.sum_duplicates()
        shape = {"gamma": self.gamma, "degree": self.degree, "coef0": self.coef0}
        parts = [
            pairwise_kernels(part, support[:, 1:], self.kernel, filter_params=True, **shape) @ self.weights
            for start in range(0, matrix.shape[0], _KERNEL_ROWS_AT_ONCE)
            for part in [matrix[start : start + _KERNEL_ROWS_AT_ONCE, 1:]]
        ]
        return np.concatenate(parts)[:, None] + self.bias


Scorer = Network | KernelMachine


def side_by_side(scorers: list[Scorer]) -> list[Scorer]:
    """The same scorers, as one matrix if all are linear."""
    linear = [
        scorer.layers[0] for scorer in scorers if isinstance(scorer, Network) and len(scorer.layers) == 1
    ]
    return [Network([np.hstack(linear)])] if len(linear) == len(scorers) else scorers
