"""`clinnlp evaluate`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from spacy_clinnlp.cli import arguments, terminal
from spacy_clinnlp.cli.options import shared_options
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.jobs.models import ModelOptions, load_model
from spacy_clinnlp.tables.records import ReadOptions

EXAMPLE = "spacy_clinnlp reports.xlsx --corrections corrections.csv -o scores.json"

_MOST_AGREEMENTS = 5


@shared_options
def command(
    model: arguments.Model,
    inputs: Annotated[
        list[Path],
        typer.Argument(
            metavar="CORPUS",
            help="A folder from clinnlp convert, or its test.spacy. With --corrections, the reports. "
            "To judge redaction, text files with the identifiers marked.",
        ),
    ],
    output: Annotated[Path, arguments.output("The scores, as JSON. A page goes beside them, as .html.")],
    reading: ReadOptions,
    corrections: arguments.Corrections = None,
    uncertain_is_negative: arguments.UncertainIsNegative = False,
    predictions: Annotated[
        Path | None,
        typer.Option(help="Also write each prediction: JSON lines, or conlleval's columns.", metavar="FILE"),
    ] = None,
    rules: arguments.Rules = None,
    always_mask: arguments.AlwaysMask = None,
    never_mask: arguments.NeverMask = None,
) -> None:
    """Judge a model or the rules on labelled or reviewed reports: scores, errors and a methods paragraph."""
    from spacy_clinnlp.cli.outputs import beside, write_texts
    from spacy_clinnlp.corpus.identifiers.teaching import holds_passages, marked_texts
    from spacy_clinnlp.corpus.store import read_docs
    from spacy_clinnlp.corrections.matching import Reviewed
    from spacy_clinnlp.evaluation.judge import evaluate
    from spacy_clinnlp.evaluation.redaction import evaluate_redaction
    from spacy_clinnlp.evaluation.reviewed import evaluate_reviewed

    is_marked = not corrections and all(map(holds_passages, inputs))
    if len(inputs) > 1 and not (corrections or is_marked):
        raise InputError("Give one corpus, or reports with --corrections.")
    corpus = arguments.corpus_part(inputs[0], "test")
    sources = [*inputs, *(corrections or [corpus, *corpus.parent.glob("*.spacy")])]
    outputs = [*beside(output, ".json", ".html"), *filter(None, [predictions])]
    terms = {
        name: given for name, given in [("always_mask", always_mask), ("never_mask", never_mask)] if given
    }
    with write_texts(outputs, [*sources, *(rules or ())]) as texts:
        options = ModelOptions(arguments.pipeline_in(model), rules or (), terms)
        reviewed = Reviewed(inputs, reading, corrections, options) if corrections else None
        nlp = load_model(options)
        if reviewed:
            result = evaluate_reviewed(nlp, reviewed, uncertain_is_yes=not uncertain_is_negative)
        elif is_marked:
            result = evaluate_redaction(nlp, [text for path in inputs for text in marked_texts(path)])
        else:
            result = evaluate(nlp, read_docs(corpus, nlp.vocab), uncertain_is_yes=not uncertain_is_negative)
        texts += [json.dumps(result.scores, indent=2), result.page, result.predictions]
    terminal.print_table(result.summary)
    for name, own in result.scores.get("values", {}).items():
        typer.echo(f"{name}: exactly right in {own['reports'] - len(own['errors']):,} of {own['reports']:,}")
    for pair in result.scores.get("agreement", ()):
        who = " and ".join(pair["reviewers"])
        for label, rates in list(pair["labels"].items())[:_MOST_AGREEMENTS]:
            kappa = "" if rates["kappa"]["value"] is None else f", kappa {rates['kappa']['value']:.2f}"
            typer.echo(f"Agreement of {who} on {label}: {rates['agreed']:,} of {rates['reports']:,}{kappa}")
    terminal.warn(result.scores.get("warnings", ()))
    terminal.wrote(*outputs)
