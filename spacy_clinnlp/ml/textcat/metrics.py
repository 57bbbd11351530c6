"""Scores of a classifier, and their 95% confidence intervals. A score that is undefined is None."""

from typing import Any

import numpy as np
from scipy.stats import binomtest, rankdata

RATES = ("accuracy", "sensitivity", "specificity", "ppv", "npv", "f1", "auc")
_RESAMPLES = 400


def _fractions(tn: Any, fp: Any, fn: Any, tp: Any) -> dict[str, tuple[Any, Any]]:
    return {
        "accuracy": (tp + tn, tp + tn + fp + fn),
        "sensitivity": (tp, tp + fn),
        "specificity": (tn, tn + fp),
        "ppv": (tp, tp + fp),
        "npv": (tn, tn + fn),
        "f1": (2 * tp, 2 * tp + fp + fn),
    }


class Judge:
    """Scores one set of predictions, with its rows weighted in any way. NaN in `truth` is unlabelled."""

    def __init__(self, truth: np.ndarray, scores: np.ndarray, predicted: np.ndarray, exclusive: bool) -> None:
        truth = np.nan_to_num(truth) if exclusive else truth
        self._positive, self._negative = truth == 1, truth == 0
        self._cells = np.stack(
            [side & said for side in (self._negative, self._positive) for said in (~predicted, predicted)]
        )
        self._right = ~(self._cells[1] | self._cells[2]).any(axis=1)
        self._ranks = rankdata(scores, "dense", axis=0).astype(int)
        self.size = len(truth)

    def counts(self) -> np.ndarray:
        """A row for each label: true negatives, false positives, false negatives and true positives."""
        return self._cells.sum(axis=1).T

    def rates(self, weights: np.ndarray) -> np.ndarray:
        """A row for each label and a column for each of `RATES`, and last a row for all labels.

        That row has the share of texts with every label right, and the labels' mean of each other rate.
        """
        with np.errstate(invalid="ignore"):
            columns = [part / whole for part, whole in _fractions(*(weights @ self._cells)).values()]
            columns.append([self._auc(label, weights) for label in range(self._ranks.shape[1])])
            table = np.transpose(columns)
            overall = np.nansum(table, axis=0) / np.isfinite(table).sum(axis=0)
        overall[0] = weights @ self._right / weights.sum()
        return np.vstack([table, overall])

    def _auc(self, label: int, weights: np.ndarray) -> float:
        # The scores are ranked once. scikit-learn would sort them again for each of hundreds of resamples.
        ranks = self._ranks[:, label]
        positives, negatives = (
            np.bincount(ranks, weights * side[:, label]) for side in (self._positive, self._negative)
        )
        return positives @ (negatives.cumsum() - negatives / 2) / (positives.sum() * negatives.sum())

    def with_intervals(self) -> list[dict[str, dict[str, float | None]]]:
        """`rates` as value, low and high."""
        values = self.rates(np.ones(self.size))
        ends = np.array([_ends(counts, row[-1]) for counts, row in zip(self.counts(), values, strict=False)])
        overall = ends[0] if len(ends) == 1 else self._ends_of_means(values, ends)
        return [
            {
                name: dict(zip(("value", "low", "high"), map(_number, [value, *pair]), strict=True))
                for name, value, pair in zip(RATES, row, pairs, strict=True)
            }
            for row, pairs in zip(values, [*ends, overall], strict=True)
        ]

    def _ends_of_means(self, values: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """The wider of two intervals for each mean over labels.

        A bootstrap knows that labels err together, but gives a label with no errors no doubt at all. The
        labels' own intervals, added in quadrature, do the reverse.
        """
        rng = np.random.default_rng(0)
        draws = (rng.integers(self.size, size=self.size) for _ in range(_RESAMPLES))
        means = np.array([self.rates(np.bincount(draw, minlength=self.size) * 1.0)[-1] for draw in draws])
        result = np.full((len(RATES), 2), np.nan)
        for rate in np.flatnonzero(np.isfinite(values[-1])):
            gaps = ends[:, rate] - values[:-1, rate, None]
            below, above = np.sqrt(np.nansum(gaps**2, axis=0)) / np.isfinite(gaps).sum(axis=0)
            low, high = np.nanpercentile(means[:, rate], [2.5, 97.5])
            result[rate] = min(low, values[-1, rate] - below), max(high, values[-1, rate] + above)
        result[0] = _wilson(self._right.sum(), self.size)
        return result


def _ends(counts: np.ndarray, auc: float) -> list[np.ndarray]:
    """The interval of each of one label's `RATES`."""
    tn, fp, fn, tp = counts
    ends = {name: _wilson(*fraction) for name, fraction in _fractions(*counts).items()}
    # F1 is no proportion, but it rises with one: the hits among the hits, misses and false alarms.
    overlap = _wilson(tp, tp + fp + fn)
    ends.update(f1=2 * overlap / (1 + overlap), auc=auc_interval(auc, int(tp + fn), int(tn + fp)))
    return [ends[name] for name in RATES]


def _wilson(part: int, whole: int) -> np.ndarray:
    if not whole:
        return np.full(2, np.nan)
    return np.array(binomtest(int(part), int(whole)).proportion_ci(method="wilson"))


def auc_interval(auc: float, positives: float, negatives: float) -> np.ndarray:
    """The true AUCs that could give this one, by the variance of Hanley and McNeil with both sizes pooled."""
    if np.isnan(auc):
        return np.full(2, np.nan)
    true = np.append(np.linspace(0, 1, 100_001), auc)
    pooled = ((positives + negatives) / 2 - 1) * ((1 - true) / (2 - true) + true / (1 + true))
    variance = true * (1 - true) * (1 + pooled) / (positives * negatives)
    likely = true[(true - auc) ** 2 <= 1.96**2 * variance]
    return np.array([likely.min(), likely.max()])


def _number(value: float) -> float | None:
    return None if np.isnan(value) else round(float(value), 6)


def summarize(
    truth: np.ndarray, scores: np.ndarray, predicted: np.ndarray, exclusive: bool
) -> dict[str, Any]:
    """Each of `RATES` over all labels."""
    overall = Judge(truth, scores, predicted, exclusive).rates(np.ones(len(truth)))[-1]
    return dict(zip(RATES, map(_number, overall), strict=True))
