"""`clinnlp explain`."""

from typing import Annotated

import typer

from spacy_clinnlp.cli import arguments, terminal
from spacy_clinnlp.jobs.models import ModelOptions, load_model

EXAMPLE = 'spacy_clinnlp "No effusion. Possible left nodule."'


def command(
    model: arguments.Model,
    text: Annotated[
        str | None, typer.Argument(metavar="TEXT", help="A text to explain, or - for standard input.")
    ] = None,
    top: Annotated[int, typer.Option(min=1, help="How many terms to show on each side.", metavar="N")] = 15,
    rules: arguments.Rules = None,
) -> None:
    """Show why one text gets its labels, or a classifier's top terms."""
    from spacy_clinnlp.evaluation.explanation import explain_text, top_terms

    nlp = load_model(ModelOptions(arguments.pipeline_in(model), rules or ()))
    if text == "-":
        text = typer.get_text_stream("stdin", encoding="utf-8", errors="replace").read()
    for heading, rows in top_terms(nlp, top) if text is None else explain_text(nlp, text, top):
        typer.secho(f"\n{heading}", bold=True)
        if len(rows) > 1:
            terminal.print_table(rows, text_columns=len(rows[0]))
