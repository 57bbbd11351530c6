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
        """`rates` as value, low and high. Proportions get Wilson's interval, and the rest a bootstrap."""
        rng = np.random.default_rng(0)
        draws = [
            np.bincount(rng.integers(self.size, size=self.size), minlength=self.size)
            for _ in range(_RESAMPLES)
        ]
        resampled = np.array([self.rates(draw.astype(float)) for draw in draws])
        proportions = [_fractions(*counts) for counts in self.counts()]
        proportions.append(
            {"accuracy": (self._right.sum(), self.size)} if len(proportions) > 1 else proportions[0]
        )
        rows = []
        for row, values in enumerate(self.rates(np.ones(self.size))):
            entries = {}
            for column, name in enumerate(RATES):
                if np.isnan(values[column]):
                    ends: Any = [np.nan, np.nan]
                elif name != "f1" and name in proportions[row]:
                    ends = binomtest(*map(int, proportions[row][name])).proportion_ci(method="wilson")
                else:
                    ends = np.nanpercentile(resampled[:, row, column], [2.5, 97.5])
                entries[name] = dict(
                    zip(("value", "low", "high"), map(_number, [values[column], *ends]), strict=True)
                )
            rows.append(entries)
        return rows


def _number(value: float) -> float | None:
    return None if np.isnan(value) else round(float(value), 6)


def summarize(
    truth: np.ndarray, scores: np.ndarray, predicted: np.ndarray, exclusive: bool
) -> dict[str, Any]:
    """Each of `RATES` over all labels."""
    overall = Judge(truth, scores, predicted, exclusive).rates(np.ones(len(truth)))[-1]
    return dict(zip(RATES, map(_number, overall), strict=True))
