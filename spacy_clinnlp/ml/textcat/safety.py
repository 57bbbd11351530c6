"""Keeps a model from overruling the rules where it has no grounds to.

Training data cannot teach a finding that it lacks, and a model reads words that it never saw as nothing at
all. So for a label that the data shows to mean "abnormal", a sentence that the rules flag settles the label,
unless training reports without the label say the same kind of thing.
"""

import re
from collections import Counter
from collections.abc import Container
from typing import NamedTuple

import numpy as np

from spacy_clinnlp.ml.textcat.dataset import Dataset
from spacy_clinnlp.ml.textcat.features import (
    ABNORMAL,
    CRITICAL,
    NEGATED,
    UNRECOGNIZED,
    Passage,
    Sample,
    Vocabulary,
)

# The least probability that each reason leaves. On Open-i, a model that is overruled for unfamiliar wording
# was wrong about half the time.
CRITICAL_FLOOR = 0.99
UNFAMILIAR_FLOOR = 0.6

_AGREEMENT = 0.8
_FEWEST_CRITICAL = 3
# How many negative reports it takes to excuse something. Fewer may be slips of the labeller.
_WORD_EXCUSES = 2
_FINDING_EXCUSES = 3
_ONE_FINDING = 2 / 3
# A label with one of these in its name is meant to catch grave findings, even if its training data has none.
_ALARM_NAME = re.compile(
    "abnormal|critical|urgent|emergen|actionable|significant|(?<![a-z])normal", re.IGNORECASE
)


class Net(NamedTuple):
    """The net under one label. `usual` is the words and facts that may occur in a report without it.

    With `usual` None, only a critical finding settles the label.
    """

    column: int
    usual: frozenset[str] | None

    def floor(self, sample: Sample, known: Container[str]) -> float:
        """`known` is the model's vocabulary."""
        if CRITICAL in sample[0].facts:
            return CRITICAL_FLOOR
        if self.usual is not None and any(_is_unfamiliar(each, known, self.usual) for each in sample[1:]):
            return UNFAMILIAR_FLOOR
        return 0.0


def _is_unfamiliar(sentence: Passage, known: Container[str], usual: frozenset[str]) -> bool:
    words, facts = sentence
    if not any(fact.startswith(ABNORMAL) for fact in facts):
        return False
    if not all(fact in usual or fact.startswith(ABNORMAL) for fact in facts):
        return True
    affirmed = [word for word in words if not word.startswith(NEGATED)]
    denied = [word.removeprefix(NEGATED) for word in words if word.startswith(NEGATED)]
    # The model has learned that denials mean health, so it cannot judge "no lung markings" or "not clear".
    if UNRECOGNIZED in facts and any(word in known for word in denied):
        return True
    # Beside a finding or a denial, other words mostly say where. On their own, they are the statement.
    familiar = usual if UNRECOGNIZED in facts and not denied else known
    return any(word not in familiar and word[0].isalpha() and len(word) > 2 for word in affirmed)


def _have_fact(data: Dataset, start: str) -> np.ndarray:
    return np.array([any(fact.startswith(start) for fact in sample[0].facts) for sample in data.samples])


def directions(data: Dataset) -> np.ndarray:
    """For each label, 1 if a flagged sentence can earn it, -1 if one can lose it ("normal"), or else 0."""
    flagged = _have_fact(data, ABNORMAL)
    signs = np.zeros(len(data.labels))
    for index, column in enumerate(data.truth.T):
        among_with, among_without = flagged[column == 1].mean(), flagged[column == 0].mean()
        if among_with >= max(_AGREEMENT, among_without):
            signs[index] = 1
        elif among_without >= max(_AGREEMENT, among_with + 0.2):
            signs[index] = -1
    # One sentence cannot choose between classes such as body parts. It can only speak against "normal".
    return signs * 0 if data.exclusive and signs.min() == 0 else signs


def weave_nets(data: Dataset, signs: np.ndarray, vocabulary: Vocabulary) -> list[Net]:
    """A net for each label that goes with the rules' flags in the training data."""
    flagged, critical = _have_fact(data, f"{ABNORMAL}present"), _have_fact(data, CRITICAL)
    nets = []
    for column in np.flatnonzero(signs).tolist():
        truth = data.truth[:, column] if signs[column] > 0 else 1 - data.truth[:, column]
        is_named = bool(_ALARM_NAME.search(data.labels[column]))
        if not is_named and _is_one_finding(data.take(np.flatnonzero(truth == 1))):
            continue
        if _agrees(truth[flagged], 1, 0.5 if is_named else _AGREEMENT):
            nets.append(Net(column, _usual(data.take(np.flatnonzero(truth == 0)), vocabulary)))
        elif is_named or _agrees(truth[critical], _FEWEST_CRITICAL, _AGREEMENT):
            nets.append(Net(column, None))
    return [net for net in nets if signs[net.column] < 0 or not data.exclusive]


def _is_one_finding(positives: Dataset) -> bool:
    """Among pneumonias and healthy controls, all abnormal reports have the label. A fracture must not."""
    facts = ({fact for fact in sample[0].facts if fact != CRITICAL} for sample in positives.samples)
    labels = Counter(label for each in facts for label in {fact.rpartition(" ")[0] for fact in each})
    del labels[ABNORMAL.strip()]
    return max(labels.values(), default=0) > _ONE_FINDING * len(positives.samples)


def _agrees(truth: np.ndarray, fewest: int, share: float) -> bool:
    return np.isfinite(truth).sum() >= fewest and np.nanmean(truth) >= share


def _usual(negatives: Dataset, vocabulary: Vocabulary) -> frozenset[str]:
    counts = Counter(
        name
        for passages in negatives.sources()
        for name in {name for words, facts in passages for name in (*words, *facts)}
    )
    facts = {fact for sample in negatives.samples for fact in sample[0].facts}
    # Only words that the vocabulary holds may be saved.
    words = {name for name in counts if counts[name] >= _WORD_EXCUSES and name in vocabulary.known} - facts
    return frozenset(words | {fact for fact in facts if counts[fact] >= _FINDING_EXCUSES})
