"""Trains a model: out-of-fold scores give its calibration and thresholds, and all the rows its weights."""

from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_curve

from spacy_clinnlp.ml.textcat.dataset import Dataset
from spacy_clinnlp.ml.textcat.fitting import fit_raw_model
from spacy_clinnlp.ml.textcat.model import Model, RawModel
from spacy_clinnlp.ml.textcat.settings import Decision, Settings


class Fit(NamedTuple):
    """A fit on all the rows, with each row's raw scores and floors from a fit that did not see it."""

    raw: RawModel
    scores: np.ndarray
    floors: np.ndarray
    folds: list[tuple[np.ndarray, np.ndarray]]


def train(data: Dataset, settings: Settings) -> tuple[Model, np.ndarray]:
    """A model, and the out-of-fold probabilities of the training rows."""
    fit = cross_fit(data, settings)
    model = decide(fit, data, np.arange(len(data.samples)), settings.decision)
    return model, model.calibrate(fit.scores, fit.floors)


def cross_fit(data: Dataset, settings: Settings) -> Fit:
    folds = data.folds(settings.decision.folds, settings.seed)
    scores, floors = np.zeros((2, *data.truth.shape))
    for fitted, held_out in folds:
        raw, samples = fit_raw_model(data.take(fitted), settings), data.take(held_out).samples
        scores[held_out], floors[held_out] = raw.score(samples), raw.floors(samples)
    return Fit(fit_raw_model(data, settings), scores, floors, folds)


def decide(fit: Fit, data: Dataset, rows: np.ndarray, decision: Decision) -> Model:
    """Calibrate a fit and set its thresholds, from the out-of-fold scores of some rows."""
    known = [rows[np.isfinite(column[rows])] for column in data.truth.T]
    truths = [data.truth[used, i] for i, used in enumerate(known)]
    slopes, offsets = np.transpose([_platt(fit.scores[used, i], truths[i]) for i, used in enumerate(known)])
    thresholds = np.full(len(data.labels), 0.5)
    model = Model(
        fit.raw,
        data.labels,
        data.exclusive,
        slopes,
        offsets,
        thresholds,
        [float(truth.mean()) for truth in truths],
    )
    if not data.exclusive:
        probabilities = model.calibrate(fit.scores, fit.floors)
        thresholds[:] = [
            choose_threshold(probabilities[used, i], truths[i], decision) for i, used in enumerate(known)
        ]
        for column, _ in fit.raw.nets:
            # Better F1 is no reason to read a likelier-than-not abnormal report as normal.
            towards_alarm = min if fit.raw.signs[column] > 0 else max
            thresholds[column] = towards_alarm(thresholds[column], 0.5)
    return model


def _platt(scores: np.ndarray, truth: np.ndarray) -> tuple[float, float]:
    """The slope and offset that make scores log-odds. Platt's soft targets temper a small set."""
    positives = truth.sum()
    targets = np.where(truth, (positives + 1) / (positives + 2), 1 / (len(truth) - positives + 2))
    centre, spread = scores.mean(), scores.std() or 1
    standard = np.tile((scores - centre) / spread, 2)[:, None]
    line = LogisticRegression(C=1e4).fit(standard, np.repeat([1, 0], len(truth)), np.r_[targets, 1 - targets])
    # A model that is worse than chance is left flat, not turned round.
    slope = max(line.coef_[0, 0], 1e-3) / spread
    return slope, line.intercept_[0] - slope * centre


def choose_threshold(probabilities: np.ndarray, truth: np.ndarray, decision: Decision) -> float:
    """Even odds or the best F1, lowered as far as the wanted sensitivity needs."""
    threshold = 0.5
    precision, recall, cuts = precision_recall_curve(truth, probabilities)
    # Half way to the next lower score, so that a cut does not sit on a training row.
    cuts = (cuts + np.r_[cuts[0], cuts[:-1]]) / 2
    if decision.threshold == "best_f1":
        threshold = cuts[np.argmax((precision * recall / np.maximum(precision + recall, 1e-12))[:-1])]
    if decision.sensitivity is not None:
        threshold = min(threshold, cuts[recall[:-1] >= decision.sensitivity].max())
    return float(threshold)
