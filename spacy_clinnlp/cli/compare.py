"""`clinnlp compare`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from spacy_clinnlp.cli.evaluate import Corpus
from spacy_clinnlp.cli.options import notify
from spacy_clinnlp.cli.printing import print_table


class Metric(StrEnum):
    ACCURACY = "accuracy"
    F1 = "f1"
    AUC = "auc"


def command(
    corpus: Corpus,
    output: Annotated[
        Path, typer.Option("-o", "--output", help="The winner's config. The page goes beside it, as .html.")
    ],
    config: Annotated[
        Path | None, typer.Option(help="The base config. By default, the model for reports.")
    ] = None,
    vary: Annotated[
        list[str] | None,
        typer.Option(
            help="Try these in place of the usual models. Repeat it for a grid.", metavar="estimator.C=0.1,1"
        ),
    ] = None,
    folds: Annotated[
        int | None, typer.Option(min=2, help="By default 5, or as the base config says.")
    ] = None,
    metric: Annotated[Metric, typer.Option(help="What to rank by.")] = Metric.F1,
    allow_report_data: Annotated[
        bool,
        typer.Option(
            "--allow-report-data", help="Let a model win that could give its training reports away."
        ),
    ] = False,
) -> None:
    """Cross-validate estimators, features and settings, and write the best as a config."""
    from spacy_clinnlp.cli.outputs import beside, write_texts
    from spacy_clinnlp.report.evaluation.comparison import compare

    outputs = beside(output, ".cfg", ".html")
    with write_texts(outputs, [corpus, *filter(None, [config])]) as texts:
        result = compare(
            corpus, config, vary or (), folds=folds, metric=metric, allow_report_data=allow_report_data
        )
        texts += [result.config, result.page]
    print_table(result.table, text_columns=3)
    for warning in result.warnings:
        notify(f"Warning: {warning}")
    notify(f"Wrote {', '.join(map(str, outputs))}")
