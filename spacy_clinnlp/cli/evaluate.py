"""`clinnlp evaluate`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from spacy_clinnlp.cli import arguments, terminal
from spacy_clinnlp.jobs.models import ModelOptions, load_model

EXAMPLE = "spacy_clinnlp mine -o scores.json"


def command(
    model: arguments.Model,
    corpus: Annotated[
        Path, typer.Argument(metavar="CORPUS", help="A folder from clinnlp convert, or its test.spacy.")
    ],
    output: Annotated[Path, arguments.output("The scores, as JSON. A page goes beside them, as .html.")],
    predictions: Annotated[
        Path | None,
        typer.Option(help="Also write each prediction: JSON lines, or conlleval's columns.", metavar="FILE"),
    ] = None,
    rules: arguments.Rules = None,
) -> None:
    """Judge a model or the rules on labelled data: scores, plots and the worst errors."""
    from spacy_clinnlp.cli.outputs import beside, write_texts
    from spacy_clinnlp.corpus.store import read_docs
    from spacy_clinnlp.evaluation.judge import evaluate

    corpus = arguments.corpus_part(corpus, "test")
    outputs = [*beside(output, ".json", ".html"), *filter(None, [predictions])]
    with write_texts(outputs, [corpus, *corpus.parent.glob("*.spacy"), *(rules or ())]) as texts:
        nlp = load_model(ModelOptions(arguments.pipeline_in(model), rules or ()))
        result = evaluate(nlp, read_docs(corpus, nlp.vocab))
        texts += [json.dumps(result.scores, indent=2), result.page, result.predictions]
    terminal.print_table(result.summary)
    terminal.warn(result.scores.get("warnings", ()))
    terminal.wrote(*outputs)
