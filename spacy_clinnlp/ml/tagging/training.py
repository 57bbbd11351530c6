"""Training the sequence tagger: item by item with scikit-learn, or on whole sequences for Viterbi."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.ml.tagging.decoding import Steps, marginals, viterbi
from spacy_clinnlp.ml.tagging.tagger import (
    LEVELS,
    Linear,
    Tagger,
    TaggerSettings,
    Tree,
    history_slots,
    row_index,
)
from spacy_clinnlp.ml.tagging.windows import SLOT_BITS, Sequences, Windows, select, slots_of

_BATCH_ITEMS = 1000
_FEWEST_BATCHES = 50


def train_tagger(batch: Sequences, labels: Sequence[str], settings: TaggerSettings) -> Tagger:
    """Learn to give each item of the batch its label.

    >>> batch = Sequences(np.array([3, 2]), {"size": np.array([1, 5, 1, 5, 5])})
    >>> tagger = train_tagger(batch, ["low", "high", "low", "high", "high"], TaggerSettings(["size[0]"]))
    >>> [tagger.labels[i] for i in tagger.predict(Sequences(np.array([2]), {"size": np.array([5, 1])}))]
    ['high', 'low']
    """
    batch = batch._replace(lengths=batch.lengths[batch.lengths > 0])
    names, gold = np.unique(np.array(labels, str), return_inverse=True)
    if len(names) < 2:
        raise InputError(f"Training needs at least two different labels, and the data has {len(names)}.")
    slots, matrix = _feature_matrix(batch, gold, settings)
    transitions = np.zeros((len(names) + 1,) * 2, np.float32)
    model: Linear | Tree
    if settings.learner == "decision_tree":
        if batch.bags is not None:
            raise InputError("The decision_tree learner cannot read the words of a sentence: choose another.")
        model = _fit_tree(matrix, gold, settings)
        # A tree scores no pairs of labels, so Viterbi only keeps it to those that the data has.
        transitions[_transition_counts(gold, batch.lengths, len(names)) == 0] = -20
    else:
        if settings.decoder == "viterbi":
            weights, transitions = _fit_sequences(matrix, gold, batch.lengths, settings)
        else:
            weights = _fit_items(matrix, gold, settings)
        slots, model = _compact(slots, weights, settings.prune)
    return Tagger(settings, names.tolist(), slots, model, transitions)


def _feature_matrix(batch: Sequences, gold: np.ndarray, settings: TaggerSettings) -> tuple[np.ndarray, Any]:
    """The slots that are common enough to keep, and a row of them for each item."""
    fixed = np.concatenate(list(Windows(settings.features, settings.window).slots(batch)), axis=1)
    if settings.history:
        earlier = [_earlier(gold, batch.lengths, back + 1) for back in range(settings.history)]
        fixed = np.concatenate([fixed, history_slots(np.array(earlier))])
    found, items = fixed.T.ravel(), np.arange(len(gold), dtype=np.int32).repeat(len(fixed))
    values = np.ones(len(found), np.float32)
    if batch.bags is not None:
        found = np.concatenate([found, slots_of(batch.bags.keys)])
        items = np.concatenate([items, batch.bags.items], dtype=np.int32)
        values = np.concatenate([values, batch.bags.values], dtype=np.float32)
    slots = np.flatnonzero(np.bincount(found, minlength=2**SLOT_BITS) >= min(settings.min_count, len(gold)))
    matrix = sparse.csr_array((values, (items, row_index(slots)[found])), shape=(len(gold), len(slots) + 1))
    return slots, matrix[:, 1:]


def _earlier(labels: np.ndarray, lengths: np.ndarray, back: int) -> np.ndarray:
    place = np.arange(len(labels)) - (lengths.cumsum() - lengths).repeat(lengths)
    return np.where(place >= back, np.roll(labels, back), -1)


def _transition_counts(labels: np.ndarray, lengths: np.ndarray, label_count: int) -> np.ndarray:
    counts = np.zeros((label_count + 1,) * 2)
    np.add.at(counts, (_earlier(labels, lengths, 1), labels), 1)
    np.add.at(counts, (labels[lengths.cumsum() - 1], -1), 1)
    return counts


def _compact(slots: np.ndarray, weights: np.ndarray, prune: float) -> tuple[np.ndarray, Linear]:
    """Round the weights to 8 bits, and drop the features that are left with none."""
    scale = float(np.abs(weights).max()) / LEVELS or 1.0
    rounded = np.where(np.abs(weights) > prune, np.rint(weights / scale), 0).astype(np.int16)
    kept = rounded.any(axis=1)
    return slots[kept], Linear(np.pad(rounded[kept], ((1, 0), (0, 0))), scale)


def _fit_items(matrix: Any, gold: np.ndarray, settings: TaggerSettings) -> np.ndarray:
    from sklearn.linear_model import LogisticRegression, SGDClassifier
    from sklearn.svm import LinearSVC

    shared = {"fit_intercept": False, "random_state": settings.seed}
    estimator = {
        "logistic_regression": LogisticRegression(solver="sag", tol=0.01, max_iter=1000, **shared),
        "linear_svm": LinearSVC(C=0.1, dual=True, tol=0.1, **shared),
        "perceptron": SGDClassifier(
            "perceptron",
            penalty=None,
            learning_rate="constant",
            eta0=settings.learn_rate,
            average=True,
            max_iter=settings.epochs,
            tol=None,
            **shared,
        ),
    }[settings.learner]
    weights = estimator.fit(matrix, gold).coef_.T
    # With two labels, scikit-learn gives only the second one's lead over the first.
    return weights if gold.max() > 1 else weights * [-0.5, 0.5]


def _fit_tree(matrix: Any, gold: np.ndarray, settings: TaggerSettings) -> Tree:
    from sklearn.tree import DecisionTreeClassifier

    tree = DecisionTreeClassifier(random_state=settings.seed).fit(matrix, gold).tree_
    counts = tree.value[:, 0] * tree.weighted_n_node_samples[:, None] + 0.01
    return Tree(
        asks=(tree.feature + 1).astype(np.int32),
        children=np.stack([tree.children_left, tree.children_right], axis=1).astype(np.int32),
        leaves=np.log(counts / counts.sum(axis=1, keepdims=True)).astype(np.float32),
    )


class _Minibatch(NamedTuple):
    features: np.ndarray
    matrix: Any  # its columns are `features` alone, so that an update touches no other weight
    lengths: np.ndarray
    steps: Steps
    gold: np.ndarray
    gold_transitions: np.ndarray


def _minibatches(
    matrix: Any, gold: np.ndarray, lengths: np.ndarray, rng: np.random.Generator
) -> list[_Minibatch]:
    order = rng.permutation(len(lengths))
    count = min(len(lengths), max(len(gold) // _BATCH_ITEMS, _FEWEST_BATCHES))
    labels = np.eye(gold.max() + 1, dtype=np.float32)
    batches = []
    for chosen in np.array_split(order, count):
        sizes, items = lengths[chosen], select(lengths, chosen)
        rows = matrix[items]
        features, columns = np.unique(rows.indices, return_inverse=True)
        own = sparse.csr_array(
            (rows.data, columns.astype(np.int32), rows.indptr), (len(items), len(features))
        )
        counts = _transition_counts(gold[items], sizes, len(labels))
        batches.append(_Minibatch(features, own, sizes, Steps(sizes), labels[gold[items]], counts))
    return batches


def _fit_sequences(
    matrix: Any, gold: np.ndarray, lengths: np.ndarray, settings: TaggerSettings
) -> tuple[np.ndarray, np.ndarray]:
    """AdaGrad with feature dropout. The result is the mean of the weights over the later epochs."""
    rng = np.random.default_rng(settings.seed)
    batches = _minibatches(matrix, gold, lengths, rng)
    weights = np.zeros((matrix.shape[1], gold.max() + 1), np.float32)
    transitions = np.zeros((weights.shape[1] + 1,) * 2, np.float32)
    squares, transition_squares = np.ones(len(weights), np.float32), np.ones_like(transitions)
    mean_weights, mean_transitions = np.zeros_like(weights), np.zeros_like(transitions)
    averaged = range(settings.epochs // 2, settings.epochs)
    for epoch in range(settings.epochs):
        for number in rng.permutation(len(batches)):
            batch = batches[number]
            seen, own = batch.matrix.copy(), weights.take(batch.features, axis=0)
            seen.data *= (rng.random(seen.nnz, np.float32) >= settings.dropout) / np.float32(
                1 - settings.dropout
            )
            predicted, counts = _expect(seen @ own, transitions, batch, settings)
            gradient = seen.T @ (predicted - batch.gold)
            # One step size for all of a feature's labels keeps the weights of unlikely labels near zero.
            squares[batch.features] += np.einsum("ij,ij->i", gradient, gradient)
            gradient *= (settings.learn_rate / np.sqrt(squares[batch.features]))[:, None]
            own -= gradient
            weights[batch.features] = own
            counts -= batch.gold_transitions
            transition_squares += counts**2
            transitions -= settings.learn_rate * counts / np.sqrt(transition_squares)
        if epoch in averaged:
            mean_weights += weights / len(averaged)
            mean_transitions += transitions / len(averaged)
    return mean_weights, mean_transitions


def _expect(
    scores: np.ndarray, transitions: np.ndarray, batch: _Minibatch, settings: TaggerSettings
) -> tuple[np.ndarray, np.ndarray]:
    """The labels and transitions that the model now expects, which is all that the learners differ in."""
    if settings.learner != "perceptron":
        scores -= settings.margin * batch.gold
    if settings.learner == "logistic_regression":
        return marginals(scores, transitions, batch.steps)
    best = viterbi(scores, transitions, batch.steps)
    return np.eye(scores.shape[1], dtype=np.float32)[best], _transition_counts(
        best, batch.lengths, scores.shape[1]
    )
