"""Scores redaction against an audit: the share of the identifiers that were masked whole."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import beta
from spacy.language import Language

from spacy_clinnlp.analysis import Analysis, Identifier
from spacy_clinnlp.corrections.reviews import Review, settle
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.evaluation.categories import shown
from spacy_clinnlp.evaluation.deciding import Quote, lit_quote
from spacy_clinnlp.evaluation.methods import in_words, program_of, review_in_words
from spacy_clinnlp.evaluation.result import Evaluation
from spacy_clinnlp.evaluation.sample import sample_of
from spacy_clinnlp.evaluation.weighting import Rate, effective_size, rate_of
from spacy_clinnlp.jobs.engine import Engine
from spacy_clinnlp.jobs.manifest import rules_digest
from spacy_clinnlp.report.frame import render_page
from spacy_clinnlp.report.review.marks import Mark
from spacy_clinnlp.storing.edits import add_identifiers
from spacy_clinnlp.tables.records import Report

_MOST_QUOTED = 500


class _Audited(NamedTuple):
    """`analysis` has every identifier masked, also those that were `missed`."""

    row: int
    analysis: Analysis
    identifiers: list[Identifier]
    missed: list[Identifier]
    masks: int
    needless: list[Identifier]


def evaluate_audit(
    nlp: Language, by_row: Mapping[int, list[Review]], reports: Mapping[int, Report], total: int
) -> Evaluation:
    """Only a confirmed report counts: of any other, nobody has said that it holds no more identifiers."""
    confirmed = {row: own for row, own in by_row.items() if any(one.has_all_identifiers for one in own)}
    if not confirmed:
        raise InputError("The audit has no confirmed report. Press a on each one that has been read in full.")
    sample = sample_of(confirmed, total, rules_digest(nlp))
    if begun := len(by_row) - len(confirmed):
        sample.warnings.append(f"{begun:,} report(s) were marked but not confirmed, and are left out.")
    audited = []
    outcomes = Engine(lambda: nlp).read(reports[row] for row in sample.by_row)
    for (row, reviews), (report, analysis) in zip(sample.by_row.items(), outcomes, strict=True):
        if analysis is None:
            raise InputError(f"Row {row:,}: {report.error}.")
        audited.append(_compared(row, analysis, settle(reviews).review))
    everyone = np.ones(len(audited))
    weights = sample.strata.weights(everyone) if sample.strata else everyone
    kinds = sorted({one.kind for report in audited for one in report.identifiers})
    masks, needless = np.array([(one.masks, len(one.needless)) for one in audited]).T
    scores = {
        "texts": len(audited),
        **_recall(audited, weights),
        "masks": int(masks.sum()),
        "needless": int(needless.sum()),
        "precision": share_within_reports(masks - needless, masks, weights),
        "clean_reports": share_within_reports(
            np.array([not one.missed for one in audited]), everyone, weights
        ),
        "kinds": {kind: _recall(audited, weights, kind) for kind in kinds},
        "review": sample.described(),
        "errors": [
            {"record": report.row, "error": error, "kind": one.kind, "start": one.start, "end": one.end}
            for report in audited
            for error, found in (("missed", report.missed), ("needless", report.needless))
            for one in found
        ],
        "warnings": sample.warnings,
    }
    scores["methods"] = (
        f"We redacted the reports with {program_of(nlp)}. {review_in_words(sample)} {_results(scores)}"
    )
    page = render_page(
        "evaluation/audit.html",
        title="Redaction audit",
        styles=["review/report.css", "evaluation/page.css"],
        scores=scores,
        leaks=[(one, _quote(one)) for one in [one for one in audited if one.missed][:_MOST_QUOTED]],
    )
    rows = [*scores["kinds"].items(), ("all kinds", scores)]
    table = [
        [name, f"{own['identifiers']:,}", f"{own['missed']:,}", shown(own["recall"])] for name, own in rows
    ]
    return Evaluation(scores, page, [["", "Identifiers", "Missed", "Recall"], *table])


def _compared(row: int, analysis: Analysis, review: Review) -> _Audited:
    """An identifier is missed if any letter or digit of it is left."""
    true = replace(analysis, identifiers=[], terms=None)
    add_identifiers(true, review.identifiers)
    masks, identifiers = analysis.identifiers or [], true.identifiers or []
    masked = {at for one in masks for at in range(one.start, one.end)}
    missed = [
        one
        for one in identifiers
        if any(analysis.text[at].isalnum() and at not in masked for at in range(one.start, one.end))
    ]
    needless = [one for one in masks if not true.identifiers_in(one.start, one.end)]
    add_identifiers(analysis, identifiers)
    return _Audited(row, analysis, identifiers, missed, len(masks), needless)


def _recall(audited: Sequence[_Audited], weights: np.ndarray, kind: str | None = None) -> dict[str, Any]:
    found, missed = np.array(
        [
            [sum(kind in (None, one.kind) for one in own) for own in (each.identifiers, each.missed)]
            for each in audited
        ]
    ).T
    recall = share_within_reports(found - missed, found, weights)
    return {"identifiers": int(found.sum()), "missed": int(missed.sum()), "recall": recall}


def share_within_reports(parts: np.ndarray, wholes: np.ndarray, weights: np.ndarray) -> Rate:
    """The ratio of two sums over reports, with Korn and Graubard's interval.

    A name that is missed once is often missed three times in the same report. So the identifiers count for
    as many independent ones as would vary as much, and never for more than they are.
    """
    whole = weights @ wholes
    if not whole:
        return rate_of(*[np.nan] * 3)
    share = weights @ parts / whole
    size = effective_size(np.repeat(weights, wholes.astype(int)))
    if variance := ((weights * (parts - share * wholes)) ** 2).sum() / whole**2:
        size = min(size, share * (1 - share) / variance)
    good, bad = share * size, (1 - share) * size
    low = beta.ppf(0.025, good, bad + 1) if share > 0 else 0
    return rate_of(share, low, beta.ppf(0.975, good + 1, bad) if share < 1 else 1)


def _quote(report: _Audited) -> Quote:
    return lit_quote(
        report.analysis, [Mark(one.start, one.end, "leak", f"missed {one.kind}") for one in report.missed]
    )


def _results(scores: Mapping[str, Any]) -> str:
    if not scores["identifiers"]:
        return "They held no identifier."
    return (
        f"They held {scores['identifiers']:,} identifiers, and {scores['missed']:,} of those had a part left "
        f"unmasked. Recall was {in_words(scores['recall'])}, and the share of reports with no identifier "
        f"left was {in_words(scores['clean_reports'])}. Intervals are Korn and Graubard's, with reports as "
        "clusters and any strata weighted."
    )
