"""`clinnlp evaluate`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from spacy_clinnlp.cli.options import notify
from spacy_clinnlp.cli.printing import print_table

Model = Annotated[str, typer.Argument(help="A trained pipeline: its folder or its package's name.")]
Corpus = Annotated[Path, typer.Argument(help="A .spacy file from `clinnlp convert`.")]


def command(
    model: Model,
    corpus: Corpus,
    output: Annotated[
        Path, typer.Option("-o", "--output", help="The scores as JSON. The page goes beside them, as .html.")
    ],
    predictions: Annotated[
        Path | None, typer.Option(help="Also write each prediction: JSON lines, or conlleval's columns.")
    ] = None,
) -> None:
    """Judge a trained pipeline on held-out data: scores with intervals, plots and the worst errors."""
    from spacy_clinnlp.cli.outputs import beside, write_texts
    from spacy_clinnlp.corpus.store import read_docs
    from spacy_clinnlp.report.evaluation.judge import evaluate
    from spacy_clinnlp.tables.models import ModelOptions, load_model

    outputs = [*beside(output, ".json", ".html"), *filter(None, [predictions])]
    with write_texts(outputs, [corpus]) as texts:
        nlp = load_model(ModelOptions(model))
        result = evaluate(nlp, read_docs(corpus, nlp.vocab))
        texts += [json.dumps(result.scores, indent=2), result.page, result.predictions]
    print_table(result.summary)
    for warning in result.scores.get("warnings", ()):
        notify(f"Warning: {warning}")
    notify(f"Wrote {', '.join(map(str, outputs))}")
