"""Choosing the labels of many sequences at once: each array operation takes one step in all of them.

`transitions[a, b]` scores label b after label a. Its last row and column stand for the sequence's edges.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

# Each sequence takes a table of labels by labels. This many tables stay in the processor's cache.
_WIDEST = 64


class Steps:
    """The items of a batch in order of their place in their sequence, longest sequence first.

    The sequences that are still running at any step are then the first few of the step before.
    """

    def __init__(self, lengths: np.ndarray) -> None:
        by_length = np.argsort(-lengths, kind="stable")
        running = len(lengths) - np.bincount(lengths).cumsum()[:-1]
        bounds = np.concatenate([[0], running.cumsum()])
        step = np.repeat(np.arange(len(running)), running)
        sequence = by_length[np.arange(len(step)) - bounds[step]]
        self.items: np.ndarray = (lengths.cumsum() - lengths)[sequence] + step
        self.is_last: np.ndarray = step == lengths[sequence] - 1
        self.ranges: list[tuple[int, int]] = list(pairwise(bounds.tolist()))

    def restore(self, values: np.ndarray) -> np.ndarray:
        """Put values back in the order of the items."""
        restored = np.empty_like(values)
        restored[self.items] = values
        return restored

    def with_edges(self, scores: np.ndarray, transitions: np.ndarray) -> np.ndarray:
        """The scores in step order, with those for starting and ending a sequence added."""
        ordered = scores.take(self.items, axis=0).astype(np.float32, copy=False)
        ordered[: self.ranges[0][1]] += transitions[-1, :-1]
        ordered[self.is_last] += transitions[:-1, -1]
        return ordered


def viterbi(scores: np.ndarray, transitions: np.ndarray, steps: Steps) -> np.ndarray:
    """The best label of each item, from scores of shape (items, labels)."""
    best = steps.with_edges(scores, transitions)
    moves, size = transitions[:-1, :-1], best.shape[1]
    # With the sequences' tables side by side, each array operation runs along a few long rows.
    tiled, cells = np.tile(moves, min(steps.ranges[0][1], _WIDEST)), best.reshape(-1)
    for (before, _), (start, end) in pairwise(steps.ranges):
        for first in range(start, end, _WIDEST):
            last, back = min(first + _WIDEST, end), start - before
            paths = best[first - back : last - back].T.repeat(size, axis=1)
            paths += tiled[:, : paths.shape[1]]
            cells[first * size : last * size] += np.maximum.reduce(paths)
    # Finding each step's choice again on the way back costs less than storing it for every label.
    labels = np.empty(len(best), np.intp)
    arrivals, following = np.ascontiguousarray(moves.T), labels[:0]
    for start, end in reversed(steps.ranges):
        best[start : start + len(following)] += arrivals.take(following, axis=0)
        following = labels[start:end] = best[start:end].argmax(axis=1)
    return steps.restore(labels)


def marginals(scores: np.ndarray, transitions: np.ndarray, steps: Steps) -> tuple[np.ndarray, np.ndarray]:
    """Forward-backward: each item's label probabilities, and the expected count of each transition."""
    ordered = steps.with_edges(scores, transitions).astype(np.float64)
    emitted = np.exp(ordered - ordered.max(axis=1, keepdims=True)) + 1e-100
    moves = np.exp(transitions[:-1, :-1], dtype=np.float64) + 1e-100
    forward, backward = emitted.copy(), np.ones_like(emitted)
    totals = np.ones((len(emitted), 1))
    neighbours = list(pairwise(steps.ranges))
    for (before, _), (start, end) in neighbours:
        forward[start:end] *= forward[before : before + end - start] @ moves
        totals[start:end] = forward[start:end].sum(axis=1, keepdims=True)
        forward[start:end] /= totals[start:end]
    emitted /= totals
    firsts = steps.ranges[0][1]
    backward[:firsts] /= forward[:firsts].sum(axis=1, keepdims=True)
    counts = np.zeros(transitions.shape)
    for (before, _), (start, end) in reversed(neighbours):
        onward = emitted[start:end] * backward[start:end]
        backward[before : before + end - start] = onward @ moves.T
        counts[:-1, :-1] += forward[before : before + end - start].T @ onward
    probabilities = forward * backward
    counts[:-1, :-1] *= moves
    counts[-1, :-1] = probabilities[:firsts].sum(axis=0)
    counts[:-1, -1] = probabilities[steps.is_last].sum(axis=0)
    return steps.restore(probabilities.astype(np.float32)), counts


def beam_search(
    log_probabilities: Callable[[np.ndarray, np.ndarray], np.ndarray],
    steps: Steps,
    *,
    history: int,
    width: int,
) -> np.ndarray:
    """The labels of the likeliest of `width` paths; with a width of 1, the greedy choice.

    `log_probabilities(items, earlier)` scores each label of some items, given the labels chosen before them:
    `earlier[k]` lies k + 1 places back, and is -1 before the start.
    """
    totals = np.zeros((steps.ranges[0][1], 1))
    earlier = np.full((history, len(totals), 1), -1)
    trail = []
    for start, end in steps.ranges:
        count, paths = end - start, totals.shape[1]
        scores = log_probabilities(
            steps.items[start:end].repeat(paths), earlier[:, :count].reshape(history, -1)
        )
        extended = (totals[:count].reshape(-1, 1) + scores).reshape(count, -1)
        kept = np.argsort(-extended, axis=1, kind="stable")[:, :width]
        parents, chosen = np.divmod(kept, scores.shape[1])
        rows = np.arange(count)[:, None]
        totals = extended[rows, kept]
        earlier = np.concatenate([chosen[None], earlier[:-1, rows, parents]])
        trail.append((parents, chosen))
    labels = np.empty(len(steps.items), np.intp)
    path = np.zeros(steps.ranges[0][1], np.intp)
    for (start, end), (parents, chosen) in zip(reversed(steps.ranges), reversed(trail), strict=True):
        place = np.arange(end - start), path[: end - start]
        labels[start:end] = chosen[place]
        path[: end - start] = parents[place]
    return steps.restore(labels)
