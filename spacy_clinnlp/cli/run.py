"""`clinnlp run`: reports in, a de-identified and labelled table out."""

import signal
import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from spacy_clinnlp.cli.options import Inputs, notify, shared_options
from spacy_clinnlp.tables.models import ModelOptions
from spacy_clinnlp.tables.records import OutputFormat, ReadOptions

_file = partial(typer.Option, metavar="FILE", readable=False)
_column = partial(typer.Option, metavar="COLUMN")


@shared_options
def command(
    inputs: Inputs,
    output: Annotated[Path, _file("--output", "-o", help="Ends in .csv, .tsv, .xlsx, .jsonl or .parquet.")],
    reading: ReadOptions,
    model: ModelOptions,
    keep: Annotated[list[str] | None, _column(help="Copy this column as it is, not redacted.")] = None,
    id_column: Annotated[list[str] | None, _column(help="Write a pseudonym, keyed by CLINNLP_KEY.")] = None,
    crosswalk: Annotated[Path | None, _file(help="Also write each row's file, record and id.")] = None,
    mentions: Annotated[Path | None, _file(help="Also write each finding and recommendation.")] = None,
    output_format: Annotated[
        OutputFormat | None,
        typer.Option("--format", help="CheXpert's columns, or mentions as OMOP NOTE_NLP."),
    ] = None,
    workers: Annotated[int, typer.Option(min=1, max=60, metavar="N", help="Processes that label.")] = 1,
) -> None:
    """Label reports and redact their text, one row for each."""
    from spacy_clinnlp.tables.run import Job, run_job

    job = Job(
        output=output,
        mentions=mentions,
        crosswalk=crosswalk,
        output_format=output_format,
        keep=keep or (),
        id_columns=id_column or (),
        workers=workers,
    )
    # A scheduler stops a job with SIGTERM. As an exit, it clears away the unfinished files.
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        tally = run_job(inputs, job, reading, model)
    except KeyboardInterrupt:
        notify("Stopped. Nothing was written.")
        raise
    finally:
        signal.signal(signal.SIGTERM, before)
    notify(str(tally))
    raise typer.Exit(tally.exit_status)
