"""How far reviewers agree with each other."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from spacy_clinnlp.corrections.reviews import Review
from spacy_clinnlp.evaluation.weighting import Rate, rate_of

_DRAWS = 4_000


def agreement(
    by_report: Iterable[Sequence[Review]], labels: Sequence[str], answer: Callable[[Review, str], bool | None]
) -> list[dict[str, Any]]:
    """For each pair of reviewers and each label, on the reports where both judged it."""
    shared: defaultdict[tuple[str, str], list[tuple[Review, Review]]] = defaultdict(list)
    names: dict[str, str] = {}
    for reviews in by_report:
        for review in reviews:
            # A file's name may be a person's.
            unnamed = review.reviewer == review.source
            names.setdefault(review.reviewer, f"reviewer {len(names) + 1}" if unnamed else review.reviewer)
        for one, other in combinations(sorted(reviews, key=lambda review: review.reviewer), 2):
            if one.reviewer != other.reviewer:
                shared[one.reviewer, other.reviewer].append((one, other))
    found = []
    for pair, both in shared.items():
        tables = {label: _table([(answer(a, label), answer(b, label)) for a, b in both]) for label in labels}
        if rates := {label: _rates(table) for label, table in tables.items() if table.any()}:
            found.append({"reviewers": [names[name] for name in pair], "labels": rates})
    return found


def _table(answers: Iterable[tuple[bool | None, bool | None]]) -> np.ndarray:
    """How often both said no, only the second yes, only the first yes, and both yes."""
    return np.bincount([2 * a + b for a, b in answers if a is not None and b is not None], minlength=4)


def _rates(table: np.ndarray) -> dict[str, Any]:
    return {"reports": int(table.sum()), "agreed": int(table[0] + table[3]), "kappa": kappa(table)}


def kappa(table: np.ndarray) -> Rate:
    """Cohen's, with an interval from Jeffreys' prior, which stays honest at perfect agreement.

    >>> kappa(np.array([15, 10, 5, 20]))["value"]
    0.4
    """
    draws = np.random.default_rng(0).dirichlet(table + 0.5, _DRAWS)
    no, second, first, yes = np.vstack([table / table.sum(), draws]).T
    chance = (yes + first) * (yes + second) + (no + first) * (no + second)
    with np.errstate(invalid="ignore"):
        values = (no + yes - chance) / (1 - chance)
    return rate_of(values[0], *np.percentile(values[1:], [2.5, 97.5]))
