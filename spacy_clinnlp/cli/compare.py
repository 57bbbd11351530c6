"""`clinnlp compare`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from spacy_clinnlp.cli import arguments, terminal

EXAMPLE = "mine -o mine/config.cfg"


class Metric(StrEnum):
    ACCURACY = "accuracy"
    F1 = "f1"
    AUC = "auc"


def command(
    corpus: Annotated[
        Path, typer.Argument(metavar="CORPUS", help="A folder from clinnlp convert, or its train.spacy.")
    ],
    output: Annotated[Path, arguments.output("The winner's config. A page goes beside it, as .html.")],
    config: Annotated[
        Path | None, typer.Option(help="The base config. By default, the model for reports.", metavar="FILE")
    ] = None,
    vary: Annotated[
        list[str] | None,
        typer.Option(
            help="Try these in place of the usual models: estimator.C=0.1,1. Repeat it for a grid.",
            metavar="SETTING=A,B",
        ),
    ] = None,
    folds: Annotated[
        int | None, typer.Option(min=2, help="By default 5, or as the base config says.", metavar="N")
    ] = None,
    metric: Annotated[Metric, typer.Option(help="What to rank by.")] = Metric.F1,
    allow_report_data: Annotated[
        bool, arguments.flag("--allow-report-data", "Let a model win that could give its reports away.")
    ] = False,
    rules: arguments.Rules = None,
) -> None:
    """Cross-validate classifier settings, and write the best as a config."""
    from spacy_clinnlp.cli.outputs import beside, write_texts
    from spacy_clinnlp.evaluation.comparison import compare
    from spacy_clinnlp.pipeline.rule_files import add_rule_file
    from spacy_clinnlp.project.config import config_text, untrained_pipeline

    corpus = arguments.corpus_part(corpus, "train")
    outputs = beside(output, ".cfg", ".html")
    # Training reads the project's rules, and the models learn from what the rules find.
    rules = rules or [path for path in [corpus.parent / "rules.toml"] if path.is_file()]
    with write_texts(outputs, [corpus, *rules, *filter(None, [config])]) as texts:
        nlp = untrained_pipeline(config)
        for path in rules:
            add_rule_file(nlp, path)
        result = compare(
            nlp, corpus, vary or (), folds=folds, metric=metric, allow_report_data=allow_report_data
        )
        texts += [config_text(nlp, result.winner), result.page]
    terminal.print_table(result.summary, text_columns=3)
    terminal.warn(result.warnings)
    terminal.wrote(*outputs)
