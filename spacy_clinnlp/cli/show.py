"""`clinnlp show`."""

from typing import Annotated

from spacy_clinnlp.cli import arguments, terminal
from spacy_clinnlp.cli.options import shared_options
from spacy_clinnlp.jobs.models import ModelOptions, load_model
from spacy_clinnlp.tables.records import ReadOptions

EXAMPLE = "reports.xlsx -o review.html"


@shared_options
def command(
    inputs: arguments.Inputs,
    output: arguments.PageFile,
    reading: ReadOptions,
    model: ModelOptions,
    rows: arguments.Rows = None,
    sample: arguments.Sample = None,
    audit_redaction: Annotated[
        bool,
        arguments.flag("--audit-redaction", "Show what would be masked. The page then holds identifiers."),
    ] = False,
) -> None:
    """Write one page for reviewing reports: findings, cues, verdicts and their evidence."""
    from spacy_clinnlp.jobs.engine import Engine
    from spacy_clinnlp.jobs.tally import Tally
    from spacy_clinnlp.report.batch import choose
    from spacy_clinnlp.report.review.page import LIMITS, review_page
    from spacy_clinnlp.tables.reading.reports import read_reports
    from spacy_clinnlp.tables.writing.atomic import whole_file

    tally = Tally()
    with whole_file(output, [*inputs, *model.rule_files], private=audit_redaction) as draft:
        chosen = choose(read_reports(inputs, reading), LIMITS, rows, sample)
        engine = Engine(lambda: load_model(model))
        draft.write_bytes(review_page(engine, chosen, tally, audit=audit_redaction).encode())
    if audit_redaction:
        terminal.warn([f"{output} holds patient identifiers. Do not share it."])
    terminal.finish(tally, output)
