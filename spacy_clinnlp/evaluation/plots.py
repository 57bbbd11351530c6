"""ROC, precision-recall and calibration plots."""

from collections.abc import Callable, Sequence
from functools import partial
from textwrap import shorten
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup
from sklearn.calibration import calibration_curve
from sklearn.metrics import precision_recall_curve, roc_curve

from spacy_clinnlp.report.frame import COLOURS, plot

_MOST_PLOTTED_LABELS = 60


class Figure(NamedTuple):
    title: str
    image: Markup
    caption: str


class _Series(NamedTuple):
    label: str
    truth: np.ndarray
    scores: np.ndarray
    predicted: np.ndarray


def curves(
    labels: Sequence[str], truth: np.ndarray, scores: np.ndarray, predicted: np.ndarray
) -> list[Figure]:
    """The three plots, repeated for each handful of labels. A label with one class has no curve."""
    series = [
        _Series(label, truth[known, i] == 1, scores[known, i], predicted[known, i])
        for i, (label, known) in enumerate(zip(labels, np.isfinite(truth.T), strict=True))
        if len(set(truth[known, i])) == 2
    ][:_MOST_PLOTTED_LABELS]
    kinds = [
        ("ROC", _roc, "1 − specificity", "Sensitivity", "The dot is the model's own decision."),
        (
            "Precision and recall",
            _precision,
            "Sensitivity (recall)",
            "PPV (precision)",
            "The dot is the same decision.",
        ),
        (
            "Calibration",
            _calibration,
            "Probability given",
            "Share that was true",
            "A true probability lies on the diagonal.",
        ),
    ]
    figures = []
    for start in range(0, len(series), len(COLOURS)):
        some = series[start : start + len(COLOURS)]
        size = 3.6, 3.3 + (0.2 * len(some) if len(labels) > 1 else 0)
        for title, line, x, y, caption in kinds:
            draw = partial(_draw, some, line, x, y, len(labels) > 1)
            figures.append(Figure(title, plot(draw, f"{title}: {y} against {x}", size), caption))
    return figures


def _draw(
    series: list[_Series], line: Callable[[Any, _Series], Any], x: str, y: str, named: bool, axes: Any
) -> None:
    if line is not _precision:
        axes.axline((0, 0), (1, 1), color="#c3cad3", linewidth=1)
    lines = [line(axes, each) for each in series]
    axes.set(xlabel=x, ylabel=y, xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    if named:
        axes.figure.legend(
            lines, [shorten(each.label, 45, placeholder="…") for each in series], loc="outside lower left"
        )


def _with_dot(axes: Any, x: np.ndarray, y: np.ndarray, dot: tuple[float, float]) -> Any:
    (line,) = axes.plot(x, y)
    axes.scatter(*dot, color=line.get_color(), zorder=3)
    return line


def _roc(axes: Any, series: _Series) -> Any:
    _, truth, scores, predicted = series
    false_rate, true_rate, _ = roc_curve(truth, scores)
    return _with_dot(axes, false_rate, true_rate, (predicted[~truth].mean(), predicted[truth].mean()))


def _precision(axes: Any, series: _Series) -> Any:
    _, truth, scores, predicted = series
    precision, recall, _ = precision_recall_curve(truth, scores, drop_intermediate=True)
    return _with_dot(
        axes, recall, precision, (predicted[truth].mean(), truth[predicted].mean() if predicted.any() else 1)
    )


def _calibration(axes: Any, series: _Series) -> Any:
    bins = int(np.clip(len(series.truth) // 300, 3, 10))
    observed, given = calibration_curve(series.truth, series.scores.clip(0, 1), n_bins=bins)
    return axes.plot(given, observed, marker="o", markersize=4)[0]
