"""`clinnlp redact`."""

from pathlib import Path
from typing import Annotated

from spacy_clinnlp.cli import arguments, terminal
from spacy_clinnlp.cli.options import shared_options
from spacy_clinnlp.jobs.models import ModelOptions
from spacy_clinnlp.tables.records import ReadOptions

EXAMPLE = "notes/ -o clean/ --crosswalk map.csv"
_OUTPUT_HELP = (
    "A .txt file, a table (.csv, .tsv, .xlsx, .jsonl, .parquet) or a new folder. Default: standard output."
)


@shared_options
def command(
    inputs: arguments.Inputs,
    reading: ReadOptions,
    model: ModelOptions,
    output: Annotated[Path | None, arguments.output(_OUTPUT_HELP, "PATH")] = None,
    crosswalk: arguments.Crosswalk = None,
    workers: arguments.Workers = None,
) -> None:
    """Replace the identifiers in texts, and count them by kind."""
    from spacy_clinnlp.jobs.redact import redact_files

    tally, counts = redact_files(inputs, output, crosswalk, reading, model, workers)
    by_kind = ", ".join(f"{kind} {count:,}" for kind, count in counts.most_common())
    terminal.notify(f"Identifiers replaced: {by_kind or 'none'}")
    terminal.finish(tally, output, crosswalk)
