"""The evaluation of any pipeline that writes `doc.cats`, and of the rules on the same labels."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from sklearn.metrics import confusion_matrix
from spacy.language import Language
from spacy.tokens import Doc

from spacy_clinnlp.evaluation import plots
from spacy_clinnlp.evaluation.methods import methods_of, program_of
from spacy_clinnlp.evaluation.predictions import Scored, score_categories
from spacy_clinnlp.evaluation.result import Evaluation
from spacy_clinnlp.evaluation.weighting import rate_of, weighted_rates
from spacy_clinnlp.ml.textcat.dataset import scarce_labels
from spacy_clinnlp.ml.textcat.metrics import RATES, Judge
from spacy_clinnlp.report.frame import render_page

RATE_NAMES = dict(
    zip(RATES, ["Accuracy", "Sensitivity", "Specificity", "PPV", "NPV", "F1", "AUC"], strict=True)
)
_WORST_ERRORS = 20
# A review may judge every label of the rules.
_MOST_PRINTED = 15


class Error(NamedTuple):
    row: int
    column: int
    kind: str


def evaluate_categories(nlp: Language, gold: list[Doc], *, uncertain_is_yes: bool = True) -> Evaluation:
    scored = score_categories(nlp, gold, uncertain_is_yes=uncertain_is_yes)
    scores = measure(scored)
    design = f"Its labels were compared with reference labels on {scores['texts']:,} texts."
    scores["methods"] = methods_of(scored, scores, f"We labelled the texts with {program_of(nlp)}. {design}")
    return present(scored, scores, "Rule evaluation" if scored.by_rules else "Classifier evaluation")


def present(
    scored: Scored, scores: dict[str, Any], title: str, errors: list[Error] | None = None
) -> Evaluation:
    """The page, the terminal's table and the predictions. The page lists `errors`, or else the worst."""
    names = {rate: name for rate, name in RATE_NAMES.items() if rate != "auc" or not scored.by_rules}
    errors = list(_worst_errors(scored)) if errors is None else errors
    has_curves = not scored.by_rules and scored.strata is None
    page = render_page(
        "evaluation/categories.html",
        title=title,
        styles=["review/report.css", "evaluation/page.css"],
        scores=scores,
        # Only the page quotes reports. Scores get logged, committed and sent on without being read.
        errors=[(described(scored, error), scored.quote(error.row, error.column)) for error in errors],
        rate_names=names,
        scored=scored,
        plots=plots.curves(scored.labels, scored.truth, scored.scores, scored.predicted)
        if has_curves
        else (),
    )
    lines = (
        {
            "record": scored.record(row),
            "truth": scored.names(truth),
            "predicted": scored.names(predicted),
            "scores": dict(zip(scored.labels, row_scores.tolist(), strict=True)),
        }
        for row, (truth, predicted, row_scores) in enumerate(
            zip(scored.truth, scored.predicted, scored.scores, strict=True)
        )
    )
    rows = ([name, *(shown(row[rate]) if row else "" for rate in names)] for name, row in _rows(scores))
    summary = [["", *names.values()], *rows]
    return Evaluation(scores, page, summary, "".join(f"{json.dumps(line)}\n" for line in lines))


def _rows(scores: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    labels = list(scores["labels"].items())
    printed = labels[:_MOST_PRINTED] if "review" in scores else labels
    for label, rates in printed:
        yield label, rates
        if label in scores.get("rules", ()):
            yield "  by the rules alone", scores["rules"][label]
    if more := len(labels) - len(printed):
        yield f"{more:,} more on the page", None
    if len(scores["labels"]) > 1:
        yield "all labels", scores
    if "without_repeats" in scores:
        yield "without repeats", scores["without_repeats"]


def measure(scored: Scored) -> dict[str, Any]:
    """The rates at the top are the one label's, or else the mean over labels and the share wholly right."""
    by_label, overall = _rates(scored)
    counts = np.array([list(rates["counts"].values()) for rates in by_label.values()])
    positives = counts[:, 2:].sum(axis=1)
    _, false_alarms, misses, hits = counts.sum(axis=0).tolist()
    f1 = [rates["f1"]["value"] or 0 for rates in by_label.values()]
    result = {
        "texts": len(scored.truth),
        "exclusive": scored.exclusive,
        **overall,
        "micro_f1": round(2 * hits / max(2 * hits + false_alarms + misses, 1), 6),
        "weighted_f1": round(float(positives @ f1 / max(positives.sum(), 1)), 6),
        "labels": by_label,
    }
    if scored.exclusive:
        classes = scored.truth.argmax(axis=1), scored.predicted.argmax(axis=1)
        result["confusion"] = confusion_matrix(*classes, labels=range(len(scored.labels))).tolist()
    if any(scored.repeats) and not all(scored.repeats):
        fresh = ~np.array(scored.repeats)
        rest = Judge(scored.truth[fresh], scored.scores[fresh], scored.predicted[fresh], scored.exclusive)
        result["without_repeats"] = {"texts": rest.size, **rest.with_intervals()[-1]}
    warnings = scarce_labels(scored.labels, scored.truth)
    if scored.rules is not None:
        result["rules"] = _rates_of_rules(scored)
        warnings[:0] = _where_rules_win(by_label, result["rules"])
    if scored.repeats and all(scored.repeats):
        warnings.insert(
            0, "Every text is from a training part, or repeats one. That flatters a model trained on it."
        )
    errors = [described(scored, error) for error in _worst_errors(scored)]
    return {**result, "warnings": warnings, "worst_errors": errors}


def _rates(scored: Scored) -> tuple[dict[str, dict[str, Any]], dict[str, Any]]:
    """By label, and for all labels. A yes or a no ranks nothing, so the rules have no AUC."""
    judge = Judge(scored.truth, scored.scores, scored.predicted, scored.exclusive)
    rows: list[dict[str, Any]] = (
        judge.with_intervals()
        if scored.strata is None
        else weighted_rates(scored.truth, scored.scores, scored.predicted, scored.strata)
    )
    *by_label, overall = ({**row, "auc": rate_of(*[np.nan] * 3)} if scored.by_rules else row for row in rows)
    return {
        label: {
            **rates,
            "threshold": None if scored.exclusive else (scored.thresholds or {}).get(label, 0.5),
            "counts": dict(zip(("tn", "fp", "fn", "tp"), cells, strict=True)),
        }
        for label, rates, cells in zip(scored.labels, by_label, judge.counts().tolist(), strict=True)
    }, overall


def _rates_of_rules(scored: Scored) -> dict[str, dict[str, Any]]:
    if scored.rules is None or not scored.rules.labels:
        return {}
    labels, predicted = scored.rules
    same = scored.only([scored.labels.index(label) for label in labels])
    own = same._replace(
        scores=predicted * 1.0, predicted=predicted, exclusive=False, by_rules=True, thresholds={}
    )
    return _rates(own)[0]


def _where_rules_win(model: Mapping[str, Any], rules: Mapping[str, Any]) -> Iterator[str]:
    for label, rates in rules.items():
        ours, theirs = model[label]["f1"]["value"] or 0, rates["f1"]["value"] or 0
        if round(theirs, 3) > round(ours, 3):
            yield f"The rules alone do better on {label!r}: F1 {theirs:.3f}, where the model has {ours:.3f}."


def described(scored: Scored, error: Error) -> dict[str, Any]:
    row, column, kind = error
    return {
        "record": scored.record(row),
        "kind": kind,
        "label": scored.labels[column],
        "score": round(float(scored.scores[row, column]), 6),
        "predicted": scored.names(scored.predicted[row]),
    }


def wrong_cells(scored: Scored) -> dict[str, np.ndarray]:
    """Where each kind of error is. Among exclusive classes, a false alarm is another class's miss."""
    kinds = {"missed": (scored.truth == 1) & ~scored.predicted}
    return kinds if scored.exclusive else {**kinds, "false alarm": (scored.truth == 0) & scored.predicted}


def _worst_errors(scored: Scored) -> Iterator[Error]:
    """The surest mistakes. False alarms cannot crowd out the misses."""
    doubt = np.where(scored.truth == 1, scored.scores, 1 - scored.scores)
    kinds = wrong_cells(scored)
    for kind, wrong in kinds.items():
        ranked = np.where(wrong, doubt, np.inf)
        count = min(_WORST_ERRORS // len(kinds), wrong.any(axis=1).sum())
        for row in ranked.min(axis=1).argsort(kind="stable")[:count].tolist():
            yield Error(row, int(ranked[row].argmin()), kind)


def shown(rate: Mapping[str, Any]) -> str:
    return "-" if rate["value"] is None else "{value:.3f} ({low:.2f}-{high:.2f})".format(**rate)
