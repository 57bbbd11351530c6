"""`clinnlp track`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from spacy_clinnlp.cli import arguments, terminal
from spacy_clinnlp.cli.options import shared_options
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.jobs.models import ModelOptions
from spacy_clinnlp.tables.records import ReadOptions

EXAMPLE = "reports.xlsx --patient-column mrn --date-column exam_date -o worklist.html"
_column = partial(typer.Option, metavar="COLUMN")


@shared_options
def command(
    inputs: arguments.Inputs,
    output: Annotated[
        Path, arguments.output("A table of recommendations, or a worklist that ends in .html.")
    ],
    date_column: Annotated[str, _column(help="The date of each exam.")],
    reading: ReadOptions,
    model: ModelOptions,
    exam_column: Annotated[
        str | None, _column(help="The name of each exam. Default: the report's title.")
    ] = None,
    as_of: Annotated[
        str, typer.Option(help="Judge as on this day. Default: today.", metavar="DATE", show_default=False)
    ] = "",
    month_first: Annotated[bool, arguments.flag("--month-first", "Read 03/04 as March 4.")] = False,
    lesions: Annotated[
        Path | None, typer.Option(help="Also write each measured lesion, with its growth.", metavar="FILE")
    ] = None,
    workers: arguments.Workers = None,
) -> None:
    """Find the follow-up that is overdue, and follow each lesion over time."""
    from spacy_clinnlp.tracking.job import TrackOptions, track_files

    day_first = model.redaction.get("day_first", False)
    if not reading.patient_column:
        raise InputError("track needs --patient-column, to know which reports belong together.")
    if day_first and month_first:
        raise InputError("Give --day-first or --month-first, not both.")
    options = TrackOptions(
        date_column=date_column,
        exam_column=exam_column,
        as_of=as_of,
        day_first=day_first if day_first or month_first else None,
        workers=workers,
    )
    counts = track_files(inputs, output, lesions, options, reading, model)
    states = ", ".join(
        f"{counts.states[state]:,} {state}" for state in ("overdue", "open", "undated", "done")
    )
    terminal.notify(f"Recommendations: {states}")
    terminal.warn(["What this wrote names patients and dates, so only you can read it. Do not share it."])
    terminal.finish(counts.tally, output, lesions)
