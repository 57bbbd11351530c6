"""Estimates for a whole table from a stratified sample of it, with 95% intervals."""

from typing import NamedTuple

import numpy as np

from spacy_clinnlp.ml.textcat.metrics import RATES, Judge, auc_interval

Rate = dict[str, float | None]

_DRAWS = 4_000
_TN, _FP, _FN, _TP = range(4)
# The cells that speak for each rate, and those that speak against it. F1 follows from its share.
_SIDES = {
    "accuracy": ([_TN, _TP], [_FP, _FN]),
    "sensitivity": ([_TP], [_FN]),
    "specificity": ([_TN], [_FP]),
    "ppv": ([_TP], [_FP]),
    "npv": ([_TN], [_FN]),
    "f1": ([_TP], [_FP, _FN]),
}


class Strata(NamedTuple):
    """Each sampled report's stratum, as a position in `sizes`: how many reports the table has in it."""

    of_row: np.ndarray
    sizes: np.ndarray

    def weights(self, judged: np.ndarray) -> np.ndarray:
        """The judged reports of a stratum share its size, so a review that is half done still counts."""
        counts = np.bincount(self.of_row, judged, len(self.sizes))
        return judged * (self.sizes / np.maximum(counts, 1))[self.of_row]


def rate_of(value: float, low: float, high: float) -> Rate:
    if np.isnan(value):
        return dict.fromkeys(("value", "low", "high"))
    ends = value, min(low, value), max(high, value)
    return {name: round(float(end), 6) for name, end in zip(("value", "low", "high"), ends, strict=True)}


def label_rates(counts: np.ndarray, sizes: np.ndarray) -> dict[str, Rate]:
    """`counts` has a row for each stratum: true negatives, false positives, false negatives, true positives.

    >>> found = label_rates(np.array([[0, 2, 0, 18], [49, 0, 1, 0]]), np.array([20, 1000]))
    >>> found["sensitivity"]["value"], found["ppv"]["value"]
    (0.473684, 0.9)
    """
    # A stratum in which we never said yes can hide a miss, but not a false alarm.
    said_no, said_yes = counts[:, [_TN, _FN]].any(axis=1), counts[:, [_FP, _TP]].any(axis=1)
    possible = np.stack([said_no, said_yes, said_no, said_yes], axis=1)
    shares = {name: _share(counts, sizes, possible, *sides) for name, sides in _SIDES.items()}
    shares["f1"] = 2 * shares["f1"] / (1 + shares["f1"])
    return {name: rate_of(*share) for name, share in shares.items()}


def _share(
    counts: np.ndarray, sizes: np.ndarray, possible: np.ndarray, good: list[int], bad: list[int]
) -> np.ndarray:
    """The good cells' share of the good and bad ones in the whole table, and its interval.

    A Bayesian bootstrap within strata would call a rate certain if no error was drawn. So each draw gets one
    more report, on the good side or the bad, in the stratum where it weighs most. For a simple sample that
    gives the mid-p binomial interval.
    """
    drawn = counts.sum(axis=1)
    counts, sizes, possible, drawn = (each[drawn > 0] for each in (counts, sizes, possible, drawn))
    weights = sizes / drawn
    totals = weights @ counts
    if not totals[good + bad].sum():
        return np.full(3, np.nan)
    shapes = np.tile(counts.astype(float), (2, _DRAWS // 2, 1, 1))
    for half, cells in zip(shapes, (good, bad), strict=True):
        # Where the sample shows no such stratum, the lightest stands in.
        merit = np.where(possible[:, cells], weights[:, None], -weights[:, None])
        stratum, cell = np.unravel_index(merit.argmax(), merit.shape)
        half[:, stratum, cells[cell]] += 1
    gammas = np.random.default_rng(0).standard_gamma(shapes.reshape(_DRAWS, *counts.shape))
    drawn_totals = (gammas * (sizes / gammas.sum(axis=2))[:, :, None]).sum(axis=1)
    shares = drawn_totals[:, good].sum(axis=1) / drawn_totals[:, good + bad].sum(axis=1)
    return np.array([totals[good].sum() / totals[good + bad].sum(), *np.percentile(shares, [2.5, 97.5])])


def weighted_rates(
    truth: np.ndarray, scores: np.ndarray, predicted: np.ndarray, strata: Strata
) -> list[dict[str, Rate]]:
    """As `Judge.with_intervals`: the rates of each label, and last those of all labels."""
    by_label = []
    for column in range(truth.shape[1]):
        judged, is_true = np.isfinite(truth[:, column]), truth[:, column] == 1
        rates = label_rates(_counts(strata, judged, 2 * is_true + predicted[:, column]), strata.sizes)
        judge = Judge(truth[:, [column]], scores[:, [column]], predicted[:, [column]], exclusive=False)
        weights = strata.weights(judged)
        auc = judge.rates(weights)[0, RATES.index("auc")]
        ends = auc_interval(auc, effective_size(weights[is_true]), effective_size(weights[~is_true]))
        by_label.append({**rates, "auc": rate_of(auc, *ends)})
    if len(by_label) == 1:
        return by_label * 2
    overall = {name: _mean([rates[name] for rates in by_label]) for name in RATES}
    is_wrong = (np.isfinite(truth) & (predicted != (truth == 1))).any(axis=1)
    wholly = _counts(strata, np.isfinite(truth).any(axis=1), np.where(is_wrong, _FP, _TP))
    return [*by_label, {**overall, "accuracy": label_rates(wholly, strata.sizes)["accuracy"]}]


def effective_size(weights: np.ndarray) -> float:
    """Kish's: how many equal reports these are worth."""
    return float(weights.sum() ** 2 / (weights**2).sum()) if weights.any() else 0.0


def _counts(strata: Strata, judged: np.ndarray, cells: np.ndarray) -> np.ndarray:
    return np.bincount((4 * strata.of_row + cells)[judged], minlength=4 * len(strata.sizes)).reshape(-1, 4)


def _mean(rates: list[Rate]) -> Rate:
    """The labels' own intervals, added in quadrature."""
    known = np.array([list(rate.values()) for rate in rates if rate["value"] is not None]).reshape(-1, 3)
    if not len(known):
        return rate_of(*[np.nan] * 3)
    below, above = np.sqrt(((known[:, 1:] - known[:, :1]) ** 2).sum(axis=0)) / len(known)
    mean = known[:, 0].mean()
    return rate_of(mean, mean - below, mean + above)
