"""`clinnlp show`."""

from typing import Annotated

import typer

from spacy_clinnlp.cli.options import Inputs, notify, shared_options
from spacy_clinnlp.cli.page_options import PageFile, Rows, Sample
from spacy_clinnlp.tables.models import ModelOptions, load_model
from spacy_clinnlp.tables.records import ReadOptions


@shared_options
def command(
    inputs: Inputs,
    output: PageFile,
    reading: ReadOptions,
    model: ModelOptions,
    rows: Rows = None,
    sample: Sample = None,
    audit_redaction: Annotated[
        bool,
        typer.Option("--audit-redaction", help="Show what would be masked. The page then holds identifiers."),
    ] = False,
) -> None:
    """Write one page for reviewing reports: findings, cues, verdicts and their evidence."""
    from spacy_clinnlp.report import batch
    from spacy_clinnlp.report.review import page as review
    from spacy_clinnlp.tables.labelling.documents import Tally
    from spacy_clinnlp.tables.reading.reports import read_reports
    from spacy_clinnlp.tables.writing.atomic import whole_file

    tally = Tally()
    with whole_file(output, inputs) as draft:
        if audit_redaction:
            draft.chmod(0o600)
        chosen = batch.choose(read_reports(inputs, reading), review.LIMITS, rows, sample)
        draft.write_bytes(
            review.review_page(load_model(model), chosen, tally, audit=audit_redaction).encode()
        )
    if audit_redaction:
        notify(f"{output} holds patient identifiers. Do not share it.")
    notify(str(tally))
    raise typer.Exit(tally.exit_status)
