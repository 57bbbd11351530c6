"""`clinnlp redact`: texts in, the same texts without identifiers out."""

from pathlib import Path
from typing import Annotated

import typer

from spacy_clinnlp.cli.options import Inputs, notify, shared_options
from spacy_clinnlp.tables.models import ModelOptions
from spacy_clinnlp.tables.records import ReadOptions

_OUTPUT_HELP = (
    "A .txt file, a table (.csv, .tsv, .xlsx, .jsonl, .parquet) or a new folder. Default: standard output."
)


@shared_options
def command(
    inputs: Inputs,
    reading: ReadOptions,
    model: ModelOptions,
    output: Annotated[Path | None, typer.Option("--output", "-o", help=_OUTPUT_HELP, readable=False)] = None,
    crosswalk: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also write which file and record each text came from."),
    ] = None,
) -> None:
    """Replace the identifiers in texts, and count them by kind."""
    from spacy_clinnlp.tables.redact import redact_files

    tally, counts = redact_files(inputs, output, crosswalk, reading, model)
    by_kind = ", ".join(f"{kind} {count:,}" for kind, count in counts.most_common())
    notify(f"{tally}\nIdentifiers replaced: {by_kind or 'none'}")
    raise typer.Exit(tally.exit_status)
