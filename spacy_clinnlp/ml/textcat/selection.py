"""Cross-validation of candidate settings."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.ml.textcat.dataset import Dataset
from spacy_clinnlp.ml.textcat.metrics import RATES, Judge
from spacy_clinnlp.ml.textcat.model import Model
from spacy_clinnlp.ml.textcat.settings import Settings, read_settings
from spacy_clinnlp.ml.textcat.training import cross_fit, decide

Changes = Mapping[str, Any]

_TFIDF = {"features.weighting": "sublinear_tfidf"}
_LINEAR_SVM = {"estimator.kind": "svm", "estimator.kernel": "linear"}
# Each is laid over the base settings.
USUAL_CHANGES: list[Changes] = [
    {},
    *({"estimator.kind": "logistic", "estimator.C": C} for C in (0.05, 1)),
    {"estimator.bayes_scaling": False},
    {**_LINEAR_SVM, "estimator.C": 0.03},
    {"estimator.kind": "naive_bayes"},
    {"features.ngrams": 1},
    {"features.characters": [4, 5]},
    {"features.rule_labels": False},
    {"balance.method": "class_weights"},
    {**_TFIDF, "estimator.kind": "logistic", "estimator.C": 10},
    {**_TFIDF, **_LINEAR_SVM, "estimator.C": 0.3},
    {**_TFIDF, "estimator.kind": "svm", "estimator.kernel": "rbf", "estimator.C": 3},
    {**_TFIDF, "estimator.kind": "mlp", "features.max_terms": 5000, "estimator.epochs": 10},
]


class Trial(NamedTuple):
    """`by_fold` has a row for each fold and `training` one row; their columns are `RATES`."""

    name: str
    settings: Settings
    by_fold: np.ndarray
    training: np.ndarray

    def mean(self, rate: str) -> float:
        return float(np.nanmean(self.by_fold[:, RATES.index(rate)]))

    def spread(self, rate: str) -> float:
        return float(np.nanstd(self.by_fold[:, RATES.index(rate)], ddof=1))

    def on_training(self, rate: str) -> float:
        return float(self.training[RATES.index(rate)])


def grid(variations: Sequence[str]) -> Iterator[Changes]:
    """Every combination of values.

    >>> list(grid(["estimator.C=0.1,1", "features.characters=[3,5]"]))[1]
    {'estimator.C': 1, 'features.characters': [3, 5]}
    """
    choices = {}
    for variation in variations:
        name, _, values = variation.partition("=")
        if name.count(".") != 1 or not values:
            raise InputError(f"--vary {variation}: write it as in --vary estimator.C=0.1,1,10")
        try:
            choices[name.strip()] = json.loads(f"[{values}]")
        except ValueError:
            choices[name.strip()] = [value.strip() for value in values.split(",")]
    return (dict(zip(choices, values, strict=True)) for values in product(*choices.values()))


def candidates(base: Settings, variations: Iterable[Changes]) -> dict[str, Settings]:
    """The settings, each named by its estimator and by how else it differs from the base."""
    found = {}
    for changes in variations:
        values = base.model_dump(mode="json")
        differences = []
        for name, value in changes.items():
            section, key = name.split(".")
            if not isinstance(values.get(section), dict):
                raise InputError(
                    f"--vary {name}: the sections are features, estimator, balance and decision."
                )
            if values[section].get(key, ...) != value and key != "kind":
                differences.append(f"{key}={value if isinstance(value, str) else json.dumps(value)}")
            values[section][key] = value
        settings = read_settings(values, "--vary")
        name = ", ".join([settings.estimator.kind, *differences])
        found[f"{name} (base)" if settings == base else name] = settings
    return found


def cross_validate(name: str, data: Dataset, settings: Settings) -> Trial:
    """Each fold is judged with the calibration and thresholds that the other folds give."""
    fit = cross_fit(data, settings)
    by_fold = []
    for rest, rows in fit.folds:
        model = decide(fit, data, rest, settings.decision)
        by_fold.append(_rates(model, data.truth[rows], model.calibrate(fit.scores[rows], fit.floors[rows])))
    model = decide(fit, data, np.arange(len(data.samples)), settings.decision)
    return Trial(
        name, settings, np.array(by_fold), _rates(model, data.truth, model.probabilities(data.samples))
    )


def _rates(model: Model, truth: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    judge = Judge(truth, probabilities, model.verdicts(probabilities), model.exclusive)
    return judge.rates(np.ones(judge.size))[-1]
