"""Finding the header among a table's first rows."""

from collections.abc import Sequence
from itertools import takewhile
from statistics import median_high

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.columns import (
    MAX_COLUMNS,
    MAX_NAME_LENGTH,
    VERDICT,
    could_be_header,
    filled,
    is_sentence,
    known_names,
)
from spacy_clinnlp.tables.records import Header, ReadOptions, column_key

SEARCH_ROWS = 50


def _is_known_header(row: Sequence[str], usual_width: int, options: ReadOptions) -> bool:
    asked = set(map(column_key, options.named_columns))
    if filled(row) == 1 < usual_width and row[0].strip():
        return False
    if not could_be_header(row):
        return any(
            column_key(cell) in asked for cell in row if len(cell) <= MAX_NAME_LENGTH and not cell.isdigit()
        )
    return known_names(row, options) > 0


def find_header(rows: Sequence[Sequence[str]], options: ReadOptions) -> int | None:
    """Which of a table's first rows is its header. Titles may stand above it, but no reports."""
    if options.header is False or not rows or len(rows[0]) > MAX_COLUMNS:
        return None
    usual = median_high(map(filled, rows))
    above_reports = takewhile(lambda row: filled(row) < usual or not any(map(is_sentence, row)), rows)
    candidates = [at for at, row in enumerate(above_reports) if _is_known_header(row, usual, options)]
    if candidates:
        best = max(candidates, key=lambda position: filled(rows[position]))
        # Over a single column, a title such as "Reports" is as wide as the header.
        return best + 1 if best + 1 in candidates and filled(rows[best + 1]) == filled(rows[best]) else best
    for position, row in enumerate(rows):
        is_title = filled(row) < usual and filled(row) <= max(2, usual // 2) and bool(row[0].strip())
        if is_title:
            continue
        # In a file of one column, a short report is much like a name.
        if filled(row) == 1 and (options.header is None or " " in row[0].strip() or VERDICT.match(row[0])):
            return None
        return position if could_be_header(row) else None
    return None


def read_header(
    rows: Sequence[Sequence[str]], options: ReadOptions, source: str, width: int
) -> tuple[Header, int]:
    """A table's header, and the position of the first row under it. With none, the columns are 1, 2 ..."""
    if any(len(row) > MAX_COLUMNS for row in rows[:1]):
        raise InputError(f"{source}: has more than {MAX_COLUMNS:,} columns.")
    position = find_header(rows, options)
    if position:
        options.notify(f"Skipped {position} row(s) above the header")
    if position is not None:
        return Header(name.strip() for name in rows[position]), position + 1
    if options.header:
        raise InputError(
            f"{source}: found no header row. If it has none, give --no-header; otherwise give --text-column."
        )
    return Header(str(number) for number in range(1, width + 1)), 0
