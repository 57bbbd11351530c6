"""`clinnlp diff`."""

from pathlib import Path
from typing import Annotated

import typer

from spacy_clinnlp.cli import arguments, terminal
from spacy_clinnlp.cli.options import shared_options
from spacy_clinnlp.tables.records import ReadOptions

EXAMPLE = "labels.csv new_labels.csv -o changes.csv --corrections corrections.csv"


@shared_options
def command(
    before: Annotated[Path, typer.Argument(metavar="BEFORE", help="A table of clinnlp run.")],
    after: Annotated[Path, typer.Argument(metavar="AFTER", help="A later table of the same reports.")],
    output: Annotated[
        Path, arguments.output("The cells that differ: a table, or a page if it ends in .html.")
    ],
    reading: ReadOptions,
    corrections: arguments.Corrections = None,
    reports: Annotated[
        list[Path] | None,
        typer.Option(
            help="The input of the later run, if a page's corrections fit neither table's redaction. "
            "The options for reading apply to it.",
            metavar="INPUT",
        ),
    ] = None,
) -> None:
    """Show what a new rule, model or version changed, and what that mended or broke."""
    from spacy_clinnlp.corrections.matching import Reviewed
    from spacy_clinnlp.corrections.reading import read_reviews
    from spacy_clinnlp.evaluation import differences
    from spacy_clinnlp.evaluation.differences_page import differences_page
    from spacy_clinnlp.tables.writing.atomic import whole_file
    from spacy_clinnlp.tables.writing.writers import open_table, table_ending

    is_page = output.suffix.lower() in (".html", ".htm")
    ending = "" if is_page else table_ending(output)
    with whole_file(output, [before, after, *(corrections or ()), *(reports or ())]) as draft:
        old, new = differences.read_table(before), differences.read_table(after)
        found = differences.differences(old, new)
        if corrections and reports:
            found = list(differences.judged(found, Reviewed(reports, reading, corrections).located))
        elif corrections:
            found = list(
                differences.judged(found, differences.locate_in_tables(read_reviews(corrections), old, new))
            )
        summary = differences.by_label(found, is_judged=bool(corrections))
        if is_page:
            draft.write_bytes(differences_page(found, summary, new).encode())
        else:
            columns = differences.JUDGED_COLUMNS if corrections else differences.COLUMNS
            with open_table(draft, ending, columns, terminal.notify) as write:
                write([{name: cell for name, cell in one._asdict().items() if cell} for one in found])
    if found:
        terminal.print_table(summary)
    if unpaired := len(old.rows.keys() ^ new.rows.keys()):
        terminal.warn([f"{unpaired:,} row(s) are in one table only. They count as blank in the other."])
    terminal.wrote(output)
    terminal.notify(
        f"{len(found):,} cell(s) differ, in {len({one.row for one in found}):,} of {len(new.rows):,} reports"
    )
