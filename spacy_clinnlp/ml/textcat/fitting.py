"""Fits the vocabulary and the scorers on one set of rows. It sees nothing of any held-out row."""

import random
from itertools import chain

import numpy as np
from scipy.special import log_expit

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.ml.textcat.balance import balance_weights, delete_words
from spacy_clinnlp.ml.textcat.dataset import Dataset
from spacy_clinnlp.ml.textcat.estimators import fit_scorer, handles_many_classes
from spacy_clinnlp.ml.textcat.features import ABNORMAL, learn_vocabulary
from spacy_clinnlp.ml.textcat.model import RawModel
from spacy_clinnlp.ml.textcat.scorers import Scorer, side_by_side
from spacy_clinnlp.ml.textcat.settings import Settings

_BLAME_ROUNDS = 4
_LEAST_BLAME = 0.02


def directions(data: Dataset, settings: Settings) -> np.ndarray:
    """For each label, 1 if one sentence can earn it, or -1 if one sentence can lose it, as with "normal".

    A label is of the second kind if the rules call few of its reports abnormal and most of the others.
    """
    signs = np.ones(len(data.labels))
    if settings.features.unit == "sentence":
        flagged = np.array([any(ABNORMAL in facts for _, facts in sample) for sample in data.samples])
        for index, column in enumerate(data.truth.T):
            if flagged[column == 1].mean() < min(0.5, flagged[column == 0].mean() - 0.2):
                signs[index] = -1
    return signs


def fit_raw_model(data: Dataset, settings: Settings, signs: np.ndarray) -> RawModel:
    fitter = _Fitter(data, settings)
    as_one = settings.features.unit == "document" and handles_many_classes(settings.estimator)
    for label, column in zip(data.labels, data.truth.T, strict=True):
        if not (column == 1).any() or not (column == 0).any():
            raise InputError(f"The class {label!r} is too small: one fold holds all its reports. Label more.")
    if data.exclusive and len(data.labels) > 2 and as_one:
        scorers = [fitter.fit(data.truth.argmax(axis=1).astype(float))]
    else:
        scorers = [fitter.fit(column) for column in np.where(signs > 0, data.truth, 1 - data.truth).T]
    return RawModel(fitter.vocabulary, side_by_side(scorers))


class _Fitter:
    """Holds the encoded rows, which every label shares."""

    def __init__(self, data: Dataset, settings: Settings) -> None:
        self.settings = settings
        self.vocabulary = learn_vocabulary(settings.features, data.sources(), data.barred)
        if self.vocabulary.width == 1:
            least = settings.features.min_reports
            raise InputError(
                f"No term occurs in {least} distinct reports, so there is nothing to learn from."
            )
        balance, rng = settings.balance, random.Random(settings.seed)
        copies = [
            delete_words(sample, balance.deletion_rate, data.cues, rng)
            for sample in data.samples * balance.deletion_copies
        ]
        samples = data.samples + copies
        self.owners = np.repeat(np.arange(len(samples)), [len(sample) for sample in samples])
        self.rows = self.vocabulary.encode(list(chain.from_iterable(samples)))
        self.matrix = self.rows.matrix()[:, 1:]
        self.matrix.sum_duplicates()

    def fit(self, truth: np.ndarray) -> Scorer:
        """`truth` is the class of each original sample, or NaN."""
        balance = self.settings.balance
        originals = len(truth)
        truth = np.tile(truth, 1 + balance.deletion_copies)
        used = ~np.isnan(truth)
        # Copies make up for scarcity, so the commonest class gets none.
        used[originals:] &= truth[originals:] != np.bincount(truth[used].astype(int)).argmax()
        classes = np.nan_to_num(truth).astype(int)
        weights = np.zeros(len(truth))
        weights[used] = balance_weights(balance.method, classes[used], self.settings.seed)
        if self.settings.features.unit == "document":
            return self._fit_rows(classes, weights)
        return self._fit_sentences(classes[self.owners], weights[self.owners])

    def _fit_rows(self, classes: np.ndarray, weights: np.ndarray) -> Scorer:
        return fit_scorer(self.settings.estimator, self.matrix, classes, weights, self.settings.seed)

    def _fit_sentences(self, classes: np.ndarray, weights: np.ndarray) -> Scorer:
        """Learn which sentences earn a label, from labels of whole reports (noisy-OR, fitted by EM).

        No sentence of a negative report earns it. A sentence of a positive report counts as far as it takes
        the blame: its chance of earning the label, given that at least one sentence there does.
        """
        blame = 1 / np.bincount(self.owners)[self.owners]
        for _ in range(_BLAME_ROUNDS):
            scorer = self._fit_rows(classes, weights * np.where(classes, blame, 1))
            scores = scorer.score(self.rows)[:, 0].astype(float).clip(-30, 30)
            none_earns = np.bincount(self.owners, log_expit(-scores))
            blame = np.exp(log_expit(scores)) / -np.expm1(none_earns)[self.owners]
            blame[blame < _LEAST_BLAME * np.minimum(1, 10 / np.bincount(self.owners))[self.owners]] = 0
        return self._fit_rows(classes, weights * np.where(classes, blame, 1))
