"""Remedies for rare classes: weights, resampling and word deletion."""

import random
from collections.abc import Container

import numpy as np
from sklearn.utils import resample
from sklearn.utils.class_weight import compute_sample_weight

from spacy_clinnlp.ml.textcat.features import Passage


def balance_weights(method: str, classes: np.ndarray, seed: int) -> np.ndarray:
    """How much each row counts. A row that resampling draws twice has weight 2, and one it drops has 0."""
    if method == "class_weights":
        return compute_sample_weight("balanced", classes)
    weights = np.ones(len(classes))
    members = [np.flatnonzero(classes == value) for value in np.unique(classes)]
    smallest, largest = min(map(len, members)), max(map(len, members))
    for rows in members:
        if method == "undersample" and len(rows) > smallest:
            weights[resample(rows, n_samples=len(rows) - smallest, replace=False, random_state=seed)] = 0
        if method == "oversample" and len(rows) < largest:
            np.add.at(weights, resample(rows, n_samples=largest - len(rows), random_state=seed), 1)
    return weights


def delete_words(text: Passage, rate: float, cues: Container[str], rng: random.Random) -> Passage:
    """A copy with some words left out. Negation cues stay, because losing one reverses the meaning."""
    return Passage([word for word in text.words if word in cues or rng.random() >= rate], text.facts)
