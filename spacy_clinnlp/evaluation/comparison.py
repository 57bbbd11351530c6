"""Compares classifier settings on a training corpus."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from textwrap import fill
from typing import Any, NamedTuple

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from tqdm import tqdm

from spacy_clinnlp.corpus.store import read_docs
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.evaluation.categories import RATE_NAMES
from spacy_clinnlp.evaluation.rule_labels import answers_of_rules, rule_answers
from spacy_clinnlp.jobs.models import pipes_made_by
from spacy_clinnlp.ml.textcat.dataset import Dataset, scarce_labels, truth_of
from spacy_clinnlp.ml.textcat.metrics import summarize
from spacy_clinnlp.ml.textcat.selection import USUAL_CHANGES, Trial, candidates, cross_validate, grid
from spacy_clinnlp.ml.textcat.settings import Settings
from spacy_clinnlp.pipeline.gold import annotate
from spacy_clinnlp.pipeline.textcat.classifier import TextClassifier
from spacy_clinnlp.pipeline.textcat.dataset import read_dataset, redacts
from spacy_clinnlp.report.frame import COLOURS, plot, render_page

# A kernel SVM's time grows with the square of the rows.
_MOST_ROWS_FOR_KERNELS = 5_000


class Ranked(NamedTuple):
    """`objection` says why a trial may not win, if it may not."""

    trial: Trial
    objection: str


class Comparison(NamedTuple):
    """`summary` is a table that fits a terminal."""

    winner: Settings
    summary: list[list[str]]
    page: str
    warnings: list[str]


def compare(
    nlp: Language,
    corpus: Path,
    vary: Sequence[str],
    *,
    folds: int | None,
    metric: str,
    allow_report_data: bool,
) -> Comparison:
    classifier: TextClassifier = pipes_made_by(nlp, "clinnlp_textcat")[0]
    base = classifier.settings
    allow_report_data = allow_report_data or base.allow_report_data
    gold = read_docs(corpus, nlp.vocab)
    tried = candidates(base, grid(vary) if vary else USUAL_CHANGES)
    if not vary and len(gold) > _MOST_ROWS_FOR_KERNELS:
        tried = {name: each for name, each in tried.items() if each == base or not each.estimator.keeps_rows}
    if not allow_report_data and all(settings.report_data for settings in tried.values()):
        raise InputError(
            "Every one of these models would store report data. To pick one, give --allow-report-data."
        )
    docs = list(annotate(nlp, gold, before=classifier))
    ranking = []
    for name, settings in tqdm(tried.items(), unit="model", leave=False, disable=None):
        data = read_dataset(gold, docs, settings, redacts(nlp))
        decision = settings.decision.model_copy(update={"folds": folds or settings.decision.folds})
        trial = cross_validate(name, data, settings.model_copy(update={"decision": decision}))
        objection = "stores report data" if settings.report_data and not allow_report_data else ""
        ranking.append(Ranked(trial, objection))
    ranking.sort(key=lambda ranked: (bool(ranked.objection), -ranked.trial.mean(metric)))
    warnings = scarce_labels(data.labels, data.truth)
    rules = _rates_of_rules(nlp, gold, docs, data.labels)
    table = _table(ranking, metric, rules)
    rate = "f1" if metric == "auc" else metric
    if rules and (theirs := rules[rate] or 0) > (ours := ranking[0].trial.mean(rate)) + 0.0005:
        warnings.insert(
            0, f"The rules alone do better: {RATE_NAMES[rate]} {theirs:.3f}, where the winner has {ours:.3f}."
        )
    elif not rules:
        warnings.append("The rules do not give all of these labels, so no row shows how they would do alone.")
    page = _page(ranking, metric, table, data, warnings, rules)
    return Comparison(ranking[0].trial.settings, [row[:4] for row in table], page, warnings)


def _rates_of_rules(nlp: Language, gold: list[Doc], docs: list[Doc], labels: Sequence[str]) -> dict[str, Any]:
    """On the same texts. The rules learn nothing from them, so they need no folds."""
    rules = answers_of_rules(
        nlp, gold, labels, [rule_answers(doc) for doc in docs if doc._.labels is not None]
    )
    if len(rules.labels) < len(labels):
        return {}
    truth = truth_of([doc.cats for doc in gold], labels)
    return {**summarize(truth, rules.predicted * 1.0, rules.predicted, exclusive=False), "auc": None}


def _table(ranking: Sequence[Ranked], metric: str, rules: Mapping[str, Any]) -> list[list[str]]:
    rates = list(dict.fromkeys([metric, "f1", "sensitivity", "specificity", "auc"]))
    header = ["", "Model", "Note", *(RATE_NAMES[rate] for rate in rates), f"Training {RATE_NAMES[metric]}"]
    rows = [
        [
            str(rank),
            trial.name,
            objection or ("winner" if rank == 1 else ""),
            *(f"{trial.mean(rate):.3f} ± {trial.spread(rate):.3f}" for rate in rates),
            f"{trial.on_training(metric):.3f}",
        ]
        for rank, (trial, objection) in enumerate(ranking, 1)
    ]
    if rules:
        cells = ("-" if rules[rate] is None else f"{rules[rate]:.3f}" for rate in rates)
        rows.append(["", "The rules alone", "no training", *cells, "-"])
    return [header, *rows]


def _page(
    ranking: Sequence[Ranked],
    metric: str,
    table: list[list[str]],
    data: Dataset,
    warnings: list[str],
    rules: Mapping[str, Any],
) -> str:
    trials = [ranked.trial for ranked in ranking]
    means = {rate: [(trial.mean(rate), trial.spread(rate)) for trial in trials] for rate in RATE_NAMES}
    fit = {"Validation": means[metric], "Training": [(trial.on_training(metric), 0.0) for trial in trials]}
    trade = {RATE_NAMES[rate]: means[rate] for rate in ("sensitivity", "specificity")}
    names = [fill(trial.name, 44, max_lines=3) for trial in trials]
    if rules:
        names.append("The rules alone")
        fit["Validation"] = [*fit["Validation"], (np.nan if rules[metric] is None else rules[metric], 0)]
        trade = {
            RATE_NAMES[rate]: [*means[rate], (rules[rate] or 0, 0)] for rate in ("sensitivity", "specificity")
        }
    size = 5.6, 1.2 + 0.16 * (1.4 + max(name.count("\n") for name in names)) * len(names)
    return render_page(
        "evaluation/comparison.html",
        title="Classifier comparison",
        styles=["evaluation/page.css"],
        ranking=table,
        warnings=warnings,
        texts=len(data.samples),
        folds=len(trials[0].by_fold),
        winner=trials[0].settings.model_dump(mode="json"),
        fit=plot(
            partial(_draw_pairs, names, fit, RATE_NAMES[metric]), "Training against validation score", size
        ),
        trade=plot(
            partial(_draw_pairs, names, trade, "Rate"), "Sensitivity and specificity of each model", size
        ),
    )


def _draw_pairs(names: list[str], series: dict[str, Any], label: str, axes: Any) -> None:
    for (name, points), marker, colour, shift in zip(
        series.items(), "os", COLOURS, (-0.13, 0.13), strict=False
    ):
        values, spreads = zip(*points, strict=True)
        ranks = range(1, len(values) + 1)
        axes.errorbar(
            values,
            [rank + shift for rank in ranks],
            xerr=spreads,
            fmt=marker,
            color=colour,
            markersize=4,
            label=name,
        )
    axes.set_yticks(range(1, len(names) + 1), names, fontsize=8.5)
    axes.set(xlabel=label, ylim=(len(names) + 0.6, 0.4))
    axes.figure.legend(loc="outside upper center", ncols=2)
