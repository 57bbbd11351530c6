"""Tables for the terminal."""

from collections.abc import Sequence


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
