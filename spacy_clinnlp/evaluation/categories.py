"""The evaluation of any pipeline that writes `doc.cats`, and of the rules on the same labels."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.metrics import confusion_matrix
from spacy.language import Language
from spacy.tokens import Doc

from spacy_clinnlp.corpus.store import RECORD, REPEATS_TRAINING
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.evaluation import plots
from spacy_clinnlp.evaluation.result import Evaluation
from spacy_clinnlp.evaluation.rule_labels import rule_answers, rule_cats
from spacy_clinnlp.ml.textcat.dataset import is_exclusive, labels_of, scarce_labels, truth_of
from spacy_clinnlp.ml.textcat.metrics import RATES, Judge
from spacy_clinnlp.pipeline.gold import unannotated
from spacy_clinnlp.report.frame import render_page
from spacy_clinnlp.storing.store import analysis_of

RATE_NAMES = dict(
    zip(RATES, ["Accuracy", "Sensitivity", "Specificity", "PPV", "NPV", "F1", "AUC"], strict=True)
)
_WORST_ERRORS = 20
_LONGEST_QUOTE = 2_000


class Scored(NamedTuple):
    """Arrays with a row for each text and a column for each label. NaN in `truth` is unlabelled.

    `redacted_text` gives a row's text, safe to show. `records` number the rows as their source does, and
    `repeats` marks those whose wording is in the training data.
    """

    labels: Sequence[str]
    truth: np.ndarray
    scores: np.ndarray
    predicted: np.ndarray
    exclusive: bool
    redacted_text: Callable[[int], str]
    records: Sequence[int] = ()
    repeats: Sequence[bool] = ()
    thresholds: Mapping[str, float] | None = None
    by_rules: bool = False

    def names(self, marks: np.ndarray) -> list[str]:
        return [label for label, mark in zip(self.labels, marks, strict=True) if mark == 1]

    def record(self, row: int) -> int:
        return self.records[row] if self.records else row + 1


def evaluate_categories(nlp: Language, gold: list[Doc]) -> Evaluation:
    scored = score_categories(nlp, gold)
    return evaluate_scores(scored, "Rule evaluation" if scored.by_rules else "Classifier evaluation")


def score_categories(nlp: Language, gold: list[Doc]) -> Scored:
    gold = [doc for doc in gold if doc.cats]
    labels = labels_of([doc.cats for doc in gold])
    cats, verdicts, texts, by_rules = [], [], [], []
    for doc in nlp.pipe((unannotated(nlp, reference) for reference in gold), batch_size=64):
        cats.append(doc.cats)
        verdicts.append(doc._.predicted)
        texts.append(doc._.redacted)
        if not doc.cats and doc._.labels is not None:
            by_rules.append(rule_answers(doc))
    known = labels_of(cats)
    if not known and by_rules:
        cats, known = rule_cats(nlp, labels, by_rules), labels
    if not known:
        raise InputError("The pipeline has neither clinnlp_labels nor a classifier, so it labels nothing.")
    if unknown := [label for label in labels if label not in known]:
        raise InputError(f"The pipeline has no label {unknown[0]!r}. Its labels are: {', '.join(known)}")
    pipes = [pipe for _, pipe in nlp.pipeline]
    thresholds = {label: cut for pipe in pipes for label, cut in getattr(pipe, "thresholds", {}).items()}
    truth = truth_of([doc.cats for doc in gold], labels)
    scores = np.array([[row.get(label, 0.0) for label in labels] for row in cats])
    # A multi-label model stays one, even if each text of this corpus happens to have one label.
    sums_to_one = np.isclose(np.median([sum(row.values()) for row in cats]), 1, atol=1e-4)
    exclusive = is_exclusive(truth) and not thresholds and not by_rules and bool(sums_to_one)
    predicted = np.arange(len(labels)) == scores.argmax(axis=1)[:, None] if exclusive else scores >= 0.5
    for row, verdict in enumerate(verdicts):
        if verdict is not None and not exclusive:
            predicted[row] = [label in verdict for label in labels]
    records = [analysis_of(doc).extras.get(RECORD, row) for row, doc in enumerate(gold, 1)]
    # Where every report is a file of its own, record numbers tell nothing apart.
    records = records if len(set(records)) == len(records) else []
    repeats = [] if by_rules else [analysis_of(doc).extras.get(REPEATS_TRAINING, False) for doc in gold]
    truth = np.nan_to_num(truth) if exclusive else truth
    return Scored(
        labels,
        truth,
        scores,
        predicted,
        exclusive,
        texts.__getitem__,
        records,
        repeats,
        thresholds,
        bool(by_rules),
    )


def evaluate_scores(scored: Scored, title: str) -> Evaluation:
    scores = measure(scored)
    rows = dict(scores["labels"])
    if len(rows) > 1:
        rows["all labels"] = scores
    if "without_repeats" in scores:
        rows["without repeats"] = scores["without_repeats"]
    summary = [
        ["", *RATE_NAMES.values()],
        *([name, *(shown(row[rate]) for rate in RATES)] for name, row in rows.items()),
    ]
    # Only the page quotes reports. Scores get logged, committed and sent on without being read.
    quotes = [scored.redacted_text(row) for row, _, _ in _worst_errors(scored)]
    curves = (
        () if scored.by_rules else plots.curves(scored.labels, scored.truth, scored.scores, scored.predicted)
    )
    page = render_page(
        "evaluation/categories.html",
        title=title,
        styles=["evaluation/page.css"],
        scores=scores,
        quotes=[text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]} ..." for text in quotes],
        rate_names=RATE_NAMES,
        by_rules=scored.by_rules,
        plots=curves,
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
    return Evaluation(scores, page, summary, "".join(f"{json.dumps(line)}\n" for line in lines))


def measure(scored: Scored) -> dict[str, Any]:
    """The rates at the top are the one label's, or else the mean over labels and the share wholly right."""
    judge = Judge(scored.truth, scored.scores, scored.predicted, scored.exclusive)
    *by_label, overall = judge.with_intervals()
    counts = judge.counts()
    positives = counts[:, 2:].sum(axis=1)
    _, false_alarms, misses, hits = counts.sum(axis=0).tolist()
    f1 = [rates["f1"]["value"] or 0 for rates in by_label]
    result = {
        "texts": judge.size,
        "exclusive": scored.exclusive,
        **overall,
        "micro_f1": round(2 * hits / max(2 * hits + false_alarms + misses, 1), 6),
        "weighted_f1": round(float(positives @ f1 / max(positives.sum(), 1)), 6),
        "labels": {
            label: {
                **rates,
                "threshold": None if scored.exclusive else (scored.thresholds or {}).get(label, 0.5),
                "counts": dict(zip(("tn", "fp", "fn", "tp"), cells, strict=True)),
            }
            for label, rates, cells in zip(scored.labels, by_label, counts.tolist(), strict=True)
        },
    }
    if scored.exclusive:
        classes = scored.truth.argmax(axis=1), scored.predicted.argmax(axis=1)
        result["confusion"] = confusion_matrix(*classes, labels=range(len(scored.labels))).tolist()
    if any(scored.repeats) and not all(scored.repeats):
        fresh = ~np.array(scored.repeats)
        rest = Judge(scored.truth[fresh], scored.scores[fresh], scored.predicted[fresh], scored.exclusive)
        result["without_repeats"] = {"texts": rest.size, **rest.with_intervals()[-1]}
    warnings = scarce_labels(scored.labels, scored.truth)
    if scored.repeats and all(scored.repeats):
        warnings.insert(
            0, "Every text is from a training part, or repeats one. That flatters a model trained on it."
        )
    errors = [
        {
            "record": scored.record(row),
            "kind": kind,
            "label": scored.labels[column],
            "score": round(float(scored.scores[row, column]), 6),
            "predicted": scored.names(scored.predicted[row]),
        }
        for row, column, kind in _worst_errors(scored)
    ]
    return {**result, "warnings": warnings, "worst_errors": errors}


def _worst_errors(scored: Scored) -> Iterator[tuple[int, int, str]]:
    """The row, column and kind of the surest mistakes. False alarms cannot crowd out the misses."""
    doubt = np.where(scored.truth == 1, scored.scores, 1 - scored.scores)
    kinds = {"missed": (scored.truth == 1) & ~scored.predicted}
    if not scored.exclusive:
        kinds["false alarm"] = (scored.truth == 0) & scored.predicted
    for kind, wrong in kinds.items():
        ranked = np.where(wrong, doubt, np.inf)
        count = min(_WORST_ERRORS // len(kinds), wrong.any(axis=1).sum())
        for row in ranked.min(axis=1).argsort(kind="stable")[:count].tolist():
            yield row, int(ranked[row].argmin()), kind


def shown(rate: Mapping[str, Any]) -> str:
    return "-" if rate["value"] is None else "{value:.3f} ({low:.2f}-{high:.2f})".format(**rate)
