"""Labelled samples, and the checks that they are enough to learn from."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.ml.splits import assign_parts, rarest_labels
from spacy_clinnlp.ml.textcat.features import Passage, Sample

# With fewer cases, the 95% interval of a sensitivity or specificity is wider than about 15 points either way.
ENOUGH_CASES = 30


@dataclass(frozen=True)
class Dataset:
    """`truth` has a row for each sample and a column for each label: 1, 0, or NaN where it is unlabelled.

    Samples of one group are the same text or the same patient. `barred` words never enter a vocabulary, and
    word deletion spares the `cues`.
    """

    labels: list[str]
    exclusive: bool
    samples: list[Sample]
    truth: np.ndarray
    groups: np.ndarray
    barred: frozenset[str] = frozenset()
    cues: frozenset[str] = frozenset()

    def take(self, rows: np.ndarray) -> Self:
        samples = [self.samples[row] for row in rows]
        return replace(self, samples=samples, truth=self.truth[rows], groups=self.groups[rows])

    def sources(self) -> list[list[Passage]]:
        """The texts of each group, so that copies of a report count as one report."""
        passages: dict[int, list[Passage]] = defaultdict(list)
        for group, sample in zip(self.groups.tolist(), self.samples, strict=True):
            passages[group].append(sample[0])
        return list(passages.values())

    def folds(self, count: int, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
        """The training rows and held-out rows of each fold."""
        require_both_sides(self.labels, self.truth)
        for label, column in zip(self.labels, self.truth.T, strict=True):
            for value, side in (1, "have"), (0, "lack"):
                cases = len(set(self.groups[column == value]))
                if cases < count:
                    raise InputError(
                        f"A class is too small for {count} folds: {cases} distinct reports or patients "
                        f"{side} the label {label!r}. Label more, merge the class, or use fewer folds."
                    )
        parts = assign_parts(rarest_labels(self.truth), self.groups.tolist(), [1] * count, seed)
        return [(np.flatnonzero(parts != part), np.flatnonzero(parts == part)) for part in np.unique(parts)]


def truth_of(cats: Sequence[Mapping[str, float]], labels: Sequence[str]) -> np.ndarray:
    return np.array([[row.get(label, np.nan) for label in labels] for row in cats], dtype=float).round()


def labels_of(cats: Sequence[Mapping[str, float]]) -> list[str]:
    return list(dict.fromkeys(label for row in cats for label in row))


def is_exclusive(truth: np.ndarray) -> bool:
    """Whether there are several labels, and every row has exactly one."""
    return truth.shape[1] > 1 and bool(((truth == 1).sum(axis=1) == 1).all())


def require_both_sides(labels: Sequence[str], truth: np.ndarray) -> None:
    for label, column in zip(labels, truth.T, strict=True):
        for value, side in (0, "every"), (1, "no"):
            if not (column == value).any():
                raise InputError(f"There is a single class: {side} training report has the label {label!r}.")


def scarce_labels(labels: Sequence[str], truth: np.ndarray) -> list[str]:
    """A warning for each label that has too few cases on one side to judge."""
    return [
        f"{label!r} has too few {side} to judge ({cases}; {ENOUGH_CASES} would do)."
        for label, column in zip(labels, truth.T, strict=True)
        for side, cases in [("positives", (column == 1).sum()), ("negatives", (column == 0).sum())]
        if cases < ENOUGH_CASES
    ]
