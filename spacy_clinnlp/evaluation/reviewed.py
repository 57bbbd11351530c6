"""Judges a pipeline on what reviewers said of a run's reports, and on nothing else."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from spacy_clinnlp.corpus.store import RECORD
from spacy_clinnlp.corrections.applying import Corrector
from spacy_clinnlp.corrections.matching import Reviewed
from spacy_clinnlp.corrections.reviews import (
    VERDICT,
    Review,
    is_yes,
    label_key,
    settle,
    with_audited_identifiers,
)
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.evaluation.agreement import agreement
from spacy_clinnlp.evaluation.audit import evaluate_audit
from spacy_clinnlp.evaluation.categories import Error, measure, present, wrong_cells
from spacy_clinnlp.evaluation.methods import methods_of, program_of, review_in_words
from spacy_clinnlp.evaluation.predictions import Scored, score_categories
from spacy_clinnlp.evaluation.result import Evaluation
from spacy_clinnlp.evaluation.reviewed_values import score_values
from spacy_clinnlp.evaluation.sample import sample_of
from spacy_clinnlp.jobs.manifest import rules_digest
from spacy_clinnlp.ml.textcat.dataset import scarce_labels
from spacy_clinnlp.storing.store import analysis_of
from spacy_clinnlp.tables.records import Report

_MOST_ERRORS = 500
_MOST_NAMED = 3


def evaluate_reviewed(nlp: Language, reviewed: Reviewed, *, uncertain_is_yes: bool = True) -> Evaluation:
    """Beside corrections of labels, an audit only keeps what it found out of the quotes."""
    located = reviewed.located
    reports, total = {}, 0
    for total, report in enumerate(reviewed.reports(again=False), start=1):
        if total in located.by_row:
            reports[total] = report
    if all(review.is_audit and not review.has_labels for review in located.reviews):
        return evaluate_audit(nlp, located.by_row, reports, total)
    by_row = {
        row: own
        for row, reviews in located.by_row.items()
        if (own := [one for one in reviews if one.has_labels])
    }
    sample = sample_of(by_row, total, rules_digest(nlp))
    corrector = Corrector(nlp)
    new_labels = corrector.new_labels(located.reviews)
    names = _judged_labels(corrector, sample.by_row)
    answer = partial(Review.answer, uncertain_is_yes=uncertain_is_yes)
    gold, disputed = {}, 0
    for row, reviews in sample.by_row.items():
        review, open_labels = settle(reviews, partial(is_yes, uncertain_is_yes=uncertain_is_yes))
        answers = {name: answer(review, key) for key, name in names.items() if key not in open_labels}
        disputed += len(names) - len(answers)
        report = with_audited_identifiers(reports[row], [*located.by_row[row], *located.copies.get(row, ())])
        gold[row] = _gold_doc(
            nlp, row, report, {name: float(yes) for name, yes in answers.items() if yes is not None}
        )
    if not any(doc.cats for doc in gold.values()):
        raise InputError(
            "The corrections hold no label that the model gives and that the reviewers agree on. "
            "Values are scored only beside a label, such as abnormal."
        )
    scored = score_categories(
        nlp, list(gold.values()), uncertain_is_yes=uncertain_is_yes, new_labels=new_labels
    )
    if strata := sample.strata:
        scored = scored._replace(
            strata=strata._replace(of_row=strata.of_row[[bool(doc.cats) for doc in gold.values()]])
        )
    scored = _worth_showing(scored, sample.by_row)
    scores = measure(scored)
    errors = _errors(scored)
    scores["review"] = {**sample.described(), "disputed": disputed, "errors": len(errors)}
    scores["values"] = score_values(nlp, sample, list(gold.values()))
    scores["agreement"] = agreement(
        sample.by_row.values(), scored.labels, lambda one, name: answer(one, label_key(name))
    )
    own = [warning for warning in scores["warnings"] if "too few" not in warning]
    scores["warnings"] = [*own, *sample.warnings, *_warnings(scored, disputed)]
    opening = f"We labelled the reports with {program_of(nlp)}. {review_in_words(sample)}"
    scores["methods"] = methods_of(scored, scores, opening)
    return present(scored, scores, "Validation", errors[:_MOST_ERRORS])


def _judged_labels(corrector: Corrector, by_row: Mapping[int, Sequence[Review]]) -> dict[str, str]:
    """Each label's name, by its key. A pipeline with a classifier is judged on the classifier's."""
    if corrector.classes:
        return corrector.classes
    keys = [VERDICT, *(key for reviews in by_row.values() for review in reviews for key in review.cells)]
    return {key: key for key in [*keys, *corrector.findings]}


def _gold_doc(nlp: Language, row: int, report: Report, cats: dict[str, float]) -> Doc:
    doc = nlp.make_doc(report.text)
    doc.cats = cats
    doc._.known_identifiers = list(report.identifiers)
    analysis_of(doc).extras[RECORD] = row
    return doc


def _worth_showing(scored: Scored, by_row: Mapping[int, Sequence[Review]]) -> Scored:
    """The verdict, the labels that were asked for or sampled by, and then those that anyone affirmed."""
    if not scored.by_rules:
        return scored
    reviews = [review for own in by_row.values() for review in own]
    asked = {key for review in reviews if not review.has_all_labels for key in review.cells}
    sampled = {word for review in reviews if review.draw for word in review.draw.sample.split()}
    positives = (scored.truth == 1).sum(axis=0)
    affirmed = positives + (scored.predicted & (scored.truth == 0)).sum(axis=0)
    ranks = {
        column: (label != VERDICT, label not in sampled, -positives[column], label)
        for column, label in enumerate(scored.labels)
        if affirmed[column] or label in asked or label in sampled or label == VERDICT
    }
    return scored.only(sorted(ranks, key=ranks.__getitem__) or [0])


def _errors(scored: Scored) -> list[Error]:
    """By label, with its misses first."""
    kinds = wrong_cells(scored)
    return [
        Error(row, column, kind)
        for column in range(len(scored.labels))
        for kind, wrong in kinds.items()
        for row in np.flatnonzero(wrong[:, column]).tolist()
    ]


def _warnings(scored: Scored, disputed: int) -> list[str]:
    warnings = []
    if disputed:
        warnings.append(
            f"The reviewers are evenly split on {disputed:,} label(s), which are left out. Those are the "
            "hard cases, so settle them: clinnlp show with both files lists them."
        )
    judged = np.isfinite(scored.truth).mean(axis=0)
    if partly := [label for label, share in zip(scored.labels, judged, strict=True) if share <= 0.5]:
        warnings.append(
            f"Judged in half of the reports or fewer: {_some(partly)}. A label that is set only where it was "
            "wrong scores too low."
        )
    scarce = [
        label
        for label, column in zip(scored.labels, scored.truth.T, strict=True)
        if scarce_labels([label], column[:, None])
    ]
    if scarce:
        warnings.append(f"Too few cases for a narrow interval: {_some(scarce)}. Draw more, with --stratify.")
    return warnings


def _some(labels: Sequence[str]) -> str:
    more = len(labels) - _MOST_NAMED
    return ", ".join(labels[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")
