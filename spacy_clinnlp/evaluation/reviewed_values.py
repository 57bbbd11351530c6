"""How often a value, such as `bi_rads`, is exactly what the reviewers read."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from spacy_clinnlp.corrections.reviews import settle
from spacy_clinnlp.corrections.values import reviewed_cells, scales_of, stated_cells
from spacy_clinnlp.evaluation.sample import Sample
from spacy_clinnlp.evaluation.weighting import Strata, label_rates
from spacy_clinnlp.pipeline.gold import unannotated
from spacy_clinnlp.storing.detach import detached

# The columns of `label_rates` for a wrong and a right answer.
_WRONG, _RIGHT = 1, 3


def score_values(nlp: Language, sample: Sample, gold: Sequence[Doc]) -> dict[str, dict[str, Any]]:
    """Of the reports in which either side has the value, the share in which both have the same."""
    strata = sample.strata or Strata(np.zeros(len(gold), int), np.array([len(gold)]))
    weights = strata.sizes / np.bincount(strata.of_row)
    scales = scales_of(nlp)
    counts: dict[str, np.ndarray] = {}
    errors: dict[str, list[dict[str, Any]]] = {}
    for (row, reviews), doc, stratum in zip(sample.by_row.items(), gold, strata.of_row, strict=True):
        cells = reviewed_cells(settle(reviews).review, scales)
        ours = stated_cells(detached(nlp(unannotated(nlp, doc)))) if cells else {}
        for name, true in cells.items():
            if (read := ours.get(name, "")) or true:
                own = counts.setdefault(name, np.zeros((len(weights), 4), int))
                own[stratum, _RIGHT if read == true else _WRONG] += 1
                errors.setdefault(name, [])
                errors[name] += [{"record": row, "read": read, "reviewed": true}] * (read != true)
    return {
        name: {
            "reports": int(own.sum()),
            "accuracy": label_rates(own, weights * own.sum(axis=1))["accuracy"],
            "errors": errors[name],
        }
        for name, own in sorted(counts.items())
    }
