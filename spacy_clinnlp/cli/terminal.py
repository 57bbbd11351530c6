"""What the commands print. Results go to standard output, and everything else to standard error."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import typer

if TYPE_CHECKING:
    from spacy_clinnlp.jobs.tally import Tally


def notify(message: str) -> None:
    typer.echo(message, err=True)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        notify(f"Warning: {warning}")


def wrote(*paths: Path | None) -> None:
    if names := [str(path) for path in paths if path and str(path) != "-"]:
        notify(f"Wrote {', '.join(names)}")


def finish(tally: "Tally", *written: Path | None) -> NoReturn:
    """The last lines and the exit status of a command that reads reports."""
    wrote(*written)
    notify(str(tally))
    raise typer.Exit(tally.exit_status)


def print_table(rows: Sequence[Sequence[str]], *, text_columns: int = 1) -> None:
    """The first row is the header. Columns after the first `text_columns` hold numbers."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for position, name in enumerate(rows[0]):
        table.add_column(name, justify="left" if position < text_columns else "right", overflow="fold")
    for row in rows[1:]:
        table.add_row(*row)
    # Labels are the user's text, not markup. A file or pipe has no width to fit.
    console = Console(markup=False, emoji=False, highlight=False)
    console.width = console.width if console.is_terminal else 240
    console.print(table)
