"""Compares classifier settings on a training corpus."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from spacy.language import Language
from tqdm import tqdm

from spacy_clinnlp.corpus.store import read_docs
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.evaluation.categories import RATE_NAMES
from spacy_clinnlp.jobs.models import pipes_made_by
from spacy_clinnlp.ml.textcat.dataset import Dataset, scarce_labels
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
    table = _table(ranking, metric)
    page = _page(ranking, metric, table, data, warnings)
    return Comparison(ranking[0].trial.settings, [row[:4] for row in table], page, warnings)


def _table(ranking: Sequence[Ranked], metric: str) -> list[list[str]]:
    rates = list(dict.fromkeys([metric, "sensitivity", "specificity", "auc"]))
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
    return [header, *rows]


def _page(
    ranking: Sequence[Ranked], metric: str, table: list[list[str]], data: Dataset, warnings: list[str]
) -> str:
    trials = [ranked.trial for ranked in ranking]
    means = {rate: [(trial.mean(rate), trial.spread(rate)) for trial in trials] for rate in RATE_NAMES}
    fit = {"Validation": means[metric], "Training": [(trial.on_training(metric), 0) for trial in trials]}
    trade = {RATE_NAMES[rate]: means[rate] for rate in ("sensitivity", "specificity")}
    size = 5.4, 1.2 + 0.26 * len(trials)
    return render_page(
        "evaluation/comparison.html",
        title="Classifier comparison",
        styles=["evaluation/page.css"],
        ranking=table,
        warnings=warnings,
        texts=len(data.samples),
        folds=len(trials[0].by_fold),
        winner=trials[0].settings.model_dump(mode="json"),
        fit=plot(partial(_draw_pairs, fit, RATE_NAMES[metric]), "Training against validation score", size),
        trade=plot(partial(_draw_pairs, trade, "Rate"), "Sensitivity and specificity of each model", size),
    )


def _draw_pairs(series: dict[str, Any], label: str, axes: Any) -> None:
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
    axes.set(xlabel=label, ylabel="Row of the table", yticks=ranks, ylim=(len(ranks) + 0.6, 0.4))
    axes.figure.legend(loc="outside upper center", ncols=2)
