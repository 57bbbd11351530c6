"""`clinnlp run`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from spacy_clinnlp.cli import arguments, terminal
from spacy_clinnlp.cli.options import shared_options
from spacy_clinnlp.jobs.models import ModelOptions
from spacy_clinnlp.tables.records import OutputFormat, ReadOptions

EXAMPLE = "reports.xlsx -o labels.xlsx --keep accession --identifier-column patient_name"

_column = partial(typer.Option, metavar="COLUMN")


@shared_options
def command(
    inputs: arguments.Inputs,
    output: Annotated[
        Path, arguments.output("The table: .csv, .tsv, .xlsx, .jsonl, .parquet, or - to stream.")
    ],
    reading: ReadOptions,
    model: ModelOptions,
    findings: Annotated[
        list[str] | None,
        typer.Option(help="The finding and value columns: their names, all, or none.", metavar="NAME,..."),
    ] = None,
    keep: Annotated[list[str] | None, _column(help="Copy this column as it is, not redacted.")] = None,
    id_column: Annotated[
        list[str] | None, _column(help="Write this id as a pseudonym, keyed by CLINNLP_KEY.")
    ] = None,
    date_column: Annotated[
        list[str] | None, _column(help="With --shift-dates: write these dates shifted as the text's are.")
    ] = None,
    crosswalk: arguments.Crosswalk = None,
    mentions: Annotated[
        Path | None, typer.Option(help="Also write each finding, recommendation and value.", metavar="FILE")
    ] = None,
    output_format: Annotated[
        OutputFormat | None,
        typer.Option("--format", help="CheXpert's columns, or mentions as OMOP NOTE_NLP."),
    ] = None,
    workers: arguments.Workers = None,
    corrections: arguments.Corrections = None,
) -> None:
    """Label reports and redact their text, one row for each."""
    from spacy_clinnlp.jobs.run import Job, run_job

    job = Job(
        output=output,
        mentions=mentions,
        crosswalk=crosswalk,
        output_format=output_format,
        findings=findings or (),
        keep=keep or (),
        id_columns=id_column or (),
        date_columns=date_column or (),
        workers=workers,
        corrections=corrections or (),
    )
    terminal.finish(run_job(inputs, job, reading, model), output, mentions, crosswalk)
