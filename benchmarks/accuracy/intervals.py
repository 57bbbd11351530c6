"""How often the 95% intervals of a reviewed sample cover the truth, on simulated tables."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.figure import Figure
from spacy_clinnlp.corrections.reviews import Review
from spacy_clinnlp.evaluation.audit import share_within_reports
from spacy_clinnlp.evaluation.sample import sample_of
from spacy_clinnlp.evaluation.weighting import weighted_rates
from spacy_clinnlp.report.sampling import draw_sample

RATES = ("sensitivity", "specificity", "ppv")
_REPORTS = 10_000
_REPEATS = 1_000


class Case(NamedTuple):
    prevalence: float
    sensitivity: float
    specificity: float
    sample: int


CASES = {
    "a verdict": Case(0.35, 0.9, 0.9, 200),
    "a nearly perfect verdict": Case(0.6, 0.98, 0.95, 200),
    "a finding in 10%": Case(0.1, 0.7, 0.97, 300),
    "a finding in 2%": Case(0.02, 0.8, 0.995, 300),
}


def run(data: Path) -> Iterator[Figure]:
    for name, case in CASES.items():
        for rate, share in coverage(case, _REPEATS).items():
            yield Figure(
                f"Samples of {case.sample} for {name}: intervals that cover {rate}", share, at_least=0.93
            )
    yield Figure(
        "Audits of 100 reports: intervals that cover recall", audit_coverage(_REPEATS), at_least=0.93
    )


def coverage(case: Case, repeats: int) -> dict[str, float]:
    """The sample is drawn as by `show --stratify`, and scored as by `evaluate --corrections`."""
    rng = np.random.default_rng(0)
    truth = rng.random(_REPORTS) < case.prevalence
    said = rng.random(_REPORTS) < np.where(truth, case.sensitivity, 1 - case.specificity)
    # Most misses hide in reports that are abnormal for another reason.
    is_abnormal = rng.random(_REPORTS) < np.where(truth, 0.9, 0.4)
    strata = dict(enumerate(np.where(said, "label", np.where(is_abnormal, "abnormal", "normal")).tolist()))
    true_rates = [said[truth].mean(), 1 - said[~truth].mean(), truth[said].mean()]
    covered = np.zeros(len(RATES))
    for seed in range(repeats):
        draws = draw_sample(strata, case.sample, seed, "")
        sample = sample_of({row: [Review(row, draw=draw)] for row, draw in draws.items()}, _REPORTS, "")
        rows = np.array(list(sample.by_row))[:, None]
        found = weighted_rates(truth[rows] * 1.0, said[rows] * 1.0, said[rows], sample.strata)[0]
        covered += [
            found[rate]["low"] <= true <= found[rate]["high"]
            for rate, true in zip(RATES, true_rates, strict=True)
        ]
    return dict(zip(RATES, covered / repeats, strict=True))


def audit_coverage(repeats: int) -> float:
    """Misses come in clusters: in one report of ten, each identifier has an even chance of being missed."""
    rng = np.random.default_rng(0)
    identifiers = rng.poisson(6, _REPORTS)
    found = rng.binomial(identifiers, np.where(rng.random(_REPORTS) < 0.1, 0.5, 0.995))
    samples = (rng.choice(_REPORTS, 100, replace=False) for _ in range(repeats))
    rates = [share_within_reports(found[rows], identifiers[rows], np.ones(100)) for rows in samples]
    return float(np.mean([rate["low"] <= found.sum() / identifiers.sum() <= rate["high"] for rate in rates]))
