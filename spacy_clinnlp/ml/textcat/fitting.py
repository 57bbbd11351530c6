"""Fits the vocabulary and the scorers on one set of rows. It sees nothing of any held-out row."""

import random

import numpy as np

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.ml.textcat.balance import balance_weights, delete_words
from spacy_clinnlp.ml.textcat.dataset import Dataset
from spacy_clinnlp.ml.textcat.estimators import fit_scorer, handles_many_classes
from spacy_clinnlp.ml.textcat.features import learn_vocabulary
from spacy_clinnlp.ml.textcat.model import RawModel
from spacy_clinnlp.ml.textcat.safety import directions, weave_nets
from spacy_clinnlp.ml.textcat.scorers import side_by_side
from spacy_clinnlp.ml.textcat.settings import Settings


def fit_raw_model(data: Dataset, settings: Settings) -> RawModel:
    for label, column in zip(data.labels, data.truth.T, strict=True):
        if not (column == 1).any() or not (column == 0).any():
            raise InputError(f"The class {label!r} is too small: one fold holds all its reports. Label more.")
    vocabulary = learn_vocabulary(settings.features, data.sources(), data.barred)
    if vocabulary.width == 1:
        least = settings.features.min_reports
        raise InputError(f"No term occurs in {least} distinct reports, so there is nothing to learn from.")
    texts = [sample[0] for sample in data.samples]
    balance, rng = settings.balance, random.Random(settings.seed)
    copies = [
        delete_words(text, balance.deletion_rate, data.cues, rng) for text in texts * balance.deletion_copies
    ]
    matrix = vocabulary.encode(texts + copies).matrix()[:, 1:]
    matrix.sum_duplicates()
    as_one = data.exclusive and len(data.labels) > 2 and handles_many_classes(settings.estimator)
    problems = [data.truth.argmax(axis=1).astype(float)] if as_one else data.truth.T
    scorers = [
        fit_scorer(settings.estimator, matrix, *_targets(truth, settings), settings.seed)
        for truth in problems
    ]
    signs = directions(data) if settings.features.flagged_sentences else np.zeros(len(data.labels))
    nets = weave_nets(data, signs, vocabulary) if settings.decision.safety_net else []
    return RawModel(vocabulary, side_by_side(scorers), signs, nets)


def _targets(truth: np.ndarray, settings: Settings) -> tuple[np.ndarray, np.ndarray]:
    """The class and the weight of each text and each copy. NaN in `truth` is unlabelled."""
    originals = len(truth)
    truth = np.tile(truth, 1 + settings.balance.deletion_copies)
    used, classes = ~np.isnan(truth), np.nan_to_num(truth).astype(int)
    # Copies make up for scarcity, so the commonest class gets none.
    used[originals:] &= classes[originals:] != np.bincount(classes[used]).argmax()
    weights = np.zeros(len(truth))
    weights[used] = balance_weights(settings.balance.method, classes[used], settings.seed)
    return classes, weights
