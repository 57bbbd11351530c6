"""`clinnlp explain`."""

from typing import Annotated

import typer

from spacy_clinnlp.cli.evaluate import Model
from spacy_clinnlp.cli.printing import print_table


def command(
    model: Model,
    text: Annotated[str | None, typer.Argument(help="A text to explain, or - for standard input.")] = None,
    top: Annotated[int, typer.Option(min=1, help="How many terms to show on each side.")] = 15,
) -> None:
    """Show a classifier's top terms for each class, or what drove the score of one text."""
    from spacy_clinnlp.report.evaluation.explanation import explain_text, top_terms
    from spacy_clinnlp.tables.models import ModelOptions, load_model

    nlp = load_model(ModelOptions(model))
    if text == "-":
        text = typer.get_text_stream("stdin", encoding="utf-8", errors="replace").read()
    for heading, rows in top_terms(nlp, top) if text is None else explain_text(nlp, text, top):
        typer.secho(f"\n{heading}", bold=True)
        print_table(rows, text_columns=2)
