"""Fits one of scikit-learn's estimators and keeps only its numbers."""

import warnings
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC, LinearSVC

from spacy_clinnlp.ml.textcat.scorers import KernelMachine, Network, Scorer
from spacy_clinnlp.ml.textcat.settings import Estimator


def handles_many_classes(settings: Estimator) -> bool:
    """Whether one fit can tell several classes apart. Otherwise each is fitted against the rest."""
    return not (settings.keeps_rows or settings.is_scaled)


def fit_scorer(
    settings: Estimator, matrix: Any, classes: np.ndarray, weights: np.ndarray, seed: int
) -> Scorer:
    """`matrix` is CSR without the constant column. Two classes give one score, and more give one each."""
    if not weights.all():
        used = np.flatnonzero(weights)
        matrix, classes, weights = matrix[used], classes[used], weights[used]
    with warnings.catch_warnings():
        # The cap on passes is part of the regularisation, and the out-of-fold scores show its effect.
        warnings.simplefilter("ignore", ConvergenceWarning)
        if settings.keeps_rows:
            return _fit_kernel(settings, matrix, classes, weights)
        if settings.kind == "mlp":
            return _fit_mlp(settings, matrix, classes, weights, seed)
        if settings.kind == "naive_bayes":
            return Network([_layer(*_fit_bayes(settings, matrix, classes, weights))])
        return _fit_linear(settings, matrix, classes, weights, seed)


def _layer(weights: np.ndarray, bias: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(np.vstack([bias, weights]), dtype=np.float32)


def _fit_bayes(settings: Estimator, matrix: Any, classes: np.ndarray, weights: np.ndarray) -> tuple[Any, Any]:
    bayes = MultinomialNB(alpha=settings.smoothing).fit(matrix, classes, weights)
    likelihood, prior = bayes.feature_log_prob_.T, bayes.class_log_prior_
    if len(prior) == 2:
        return np.diff(likelihood), np.diff(prior)
    # Centred, a class's score is its evidence against the others, whatever the length of the text.
    return likelihood - likelihood.mean(axis=1, keepdims=True), prior


def _fit_linear(
    settings: Estimator, matrix: Any, classes: np.ndarray, weights: np.ndarray, seed: int
) -> Network:
    scale = np.ones((matrix.shape[1], 1))
    # TF-IDF gives unit length to each of a row's three parts, and so a squared length of 3 at most.
    is_normalized = matrix.data @ matrix.data < 4 * matrix.shape[0]
    if settings.is_scaled:
        # Wang and Manning (2012): features that naive Bayes finds telling are penalised less.
        scale, _ = _fit_bayes(settings, matrix, classes, weights)
        matrix = matrix.copy()
        matrix.data *= scale[matrix.indices, 0]
    if settings.kind == "svm":
        estimator = LinearSVC(C=settings.C, random_state=seed)
    elif classes.max() > 1:
        estimator = LogisticRegression(C=settings.C, max_iter=200)
    else:
        # The dual problem has the same answer. It is solved sooner on TF-IDF, and later on raw counts.
        solving = {"dual": True, "tol": 1e-2, "max_iter": 1000} if is_normalized else {"tol": 1e-3}
        estimator = LogisticRegression(C=settings.C, solver="liblinear", random_state=seed, **solving)
    estimator.fit(matrix, classes, sample_weight=weights)
    return Network([_layer(estimator.coef_.T * scale, estimator.intercept_)])


def _fit_mlp(
    settings: Estimator, matrix: Any, classes: np.ndarray, weights: np.ndarray, seed: int
) -> Network:
    # Small sets get small batches, or a few passes would be too few steps to learn from.
    batch = int(np.clip(len(classes) // 20, 2, 256))
    mlp = MLPClassifier(
        settings.hidden,
        max_iter=settings.epochs,
        batch_size=batch,
        learning_rate_init=0.003,
        random_state=seed,
    )
    mlp.fit(matrix, classes, sample_weight=weights)
    return Network([_layer(*layer) for layer in zip(mlp.coefs_, mlp.intercepts_, strict=True)])


def _fit_kernel(settings: Estimator, matrix: Any, classes: np.ndarray, weights: np.ndarray) -> KernelMachine:
    gamma = settings.gamma
    if gamma == "scale":
        gamma = 1 / (matrix.shape[1] * (matrix.multiply(matrix).mean() - matrix.mean() ** 2) or 1)
    shape = settings.kernel, float(gamma), settings.degree, settings.coef0
    svm = SVC(C=settings.C, **dict(zip(("kernel", "gamma", "degree", "coef0"), shape, strict=True)))
    support = svm.fit(matrix, classes, sample_weight=weights).support_vectors_
    arrays = [support.data, support.indices + 1, support.indptr]
    return KernelMachine(*shape, arrays, svm.dual_coef_.toarray()[0], float(svm.intercept_[0]))
