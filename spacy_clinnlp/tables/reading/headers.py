"""Finding the header among a table's first rows."""

import re
from collections.abc import Sequence
from itertools import chain, takewhile
from statistics import median_high

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.reading.columns import (
    MAX_COLUMNS,
    MAX_NAME_LENGTH,
    VERDICT,
    could_be_header,
    filled,
    has_value,
    is_sentence,
    is_statement,
    known_names,
)
from spacy_clinnlp.tables.records import Header, ReadOptions, column_key

SEARCH_ROWS = 50

_ID_NAME = re.compile(r"(?:report|study|exam|note|patient|case|u)?id|mrn|accession(?:no|number)?")
_DETAIL_NAME = re.compile(r"(?:patient|exam|study|report)?(?:name|date|time|type)|patient|site|modality")


def _asked_for(row: Sequence[str], options: ReadOptions) -> set[str]:
    """Which of the columns that the user named are in a row."""
    cells = {column_key(cell) for cell in row if len(cell) <= MAX_NAME_LENGTH}
    return cells.intersection(map(column_key, options.named_columns))


def _is_known_header(row: Sequence[str], usual_width: int, options: ReadOptions) -> bool:
    if filled(row) == 1 < usual_width and row[0].strip():
        return False
    if not could_be_header(row):
        return not all(map(str.isdigit, _asked_for(row, options)))
    return known_names(row, options) > 0


def shape_of(cell: str, *, exact: bool) -> str:
    """What the ids of one column have in common. If not `exact`, their numbers may be of any length."""
    return re.sub(r"\d" if exact else r"\d+", "0", cell)


def _is_like_next(rows: Sequence[Sequence[str]], position: int) -> bool:
    """Whether a row has a number, date or id where the next has one of the same shape, and so is data."""
    return any(
        any(map(str.isdigit, cell)) and shape_of(cell, exact=True) == shape_of(under, exact=True)
        for row in rows[position + 1 : position + 2]
        if row != rows[position]
        for cell, under in zip(rows[position], row, strict=False)
    )


def _names_over_text(rows: Sequence[Sequence[str]], position: int) -> list[str]:
    """The cells of a row that have the text of a report under them."""
    return [
        name
        for place, name in enumerate(rows[position])
        if any(is_statement(row[place]) for row in rows[position + 1 :] if place < len(row))
    ]


def _first_full_row(rows: Sequence[Sequence[str]], usual: int, options: ReadOptions) -> int | None:
    """The header of a table whose names say nothing: the first row that is no title, unless it is data."""
    for position, row in enumerate(rows):
        is_title = filled(row) < usual and filled(row) <= max(2, usual // 2) and bool(row[0].strip())
        if is_title:
            continue
        # In a file of one column, a short report is much like a name.
        if filled(row) == 1 == usual and (
            options.header is None or " " in row[0].strip() or VERDICT.match(row[0])
        ):
            return None
        is_data = _is_like_next(rows, position) or any(map(VERDICT.match, _names_over_text(rows, position)))
        if could_be_header(row) and not is_data:
            return position
        # A header with an unnamed column looks like a title.
        above = rows[position - 1] if position else ()
        return (
            position - 1 if filled(above) > 1 and len(above) == len(row) and could_be_header(above) else None
        )
    return None


def find_header(rows: Sequence[Sequence[str]], options: ReadOptions) -> int | None:
    """Which of a table's first rows is its header. Titles may stand above it, but no reports."""
    if options.header is False or not rows or len(rows[0]) > MAX_COLUMNS:
        return None
    position = _likeliest_header(rows, options)
    return 0 if position != 0 and _is_no_title(rows, position, options) else position


def _is_no_title(rows: Sequence[Sequence[str]], rival: int | None, options: ReadOptions) -> bool:
    """Whether the first row is the header after all, as when one column has no name or data says "Report"."""
    top = rows[0]
    if len(rows) < 2 or filled(top) < max(2, len(rows[1]) - 1) or not could_be_header(top) or has_value(top):
        return False
    if rival is None:
        return _has_name(top, _ID_NAME)
    row = rows[rival]
    if _has_name(row, _ID_NAME) or _asked_for(row, options) or len(row) > len(top):
        return False
    # A title may name an id too, as "Study ID,LUNG" does above "name,report".
    return has_value(row) or (_has_name(top, _ID_NAME) and not _has_name(row, _DETAIL_NAME))


def _has_name(row: Sequence[str], names: re.Pattern[str]) -> bool:
    return any(names.fullmatch(column_key(cell)) for cell in row if len(cell) <= MAX_NAME_LENGTH)


def _likeliest_header(rows: Sequence[Sequence[str]], options: ReadOptions) -> int | None:
    usual = median_high(map(filled, rows))
    above_reports = takewhile(lambda row: filled(row) < usual or not any(map(is_sentence, row)), rows)
    candidates = [at for at, row in enumerate(above_reports) if _is_known_header(row, usual, options)]
    first = _first_full_row(rows, usual, options)

    def merit(position: int) -> tuple[int, bool]:
        """How many of the user's columns a row names, and whether a known name stands over text."""
        named = _asked_for(rows[position], options)
        return len(named), known_names(_names_over_text(rows, position), options) > 0

    def is_data(position: int) -> bool:
        """A cell of data may say "Report" or "FINDINGS:" too."""
        row = rows[position]
        above = [at for at in (first, *candidates[:1]) if at is not None and at < position]
        rivals = [merit(at) for at in above if filled(rows[at]) > 1 and len(rows[at]) >= len(row)]
        if merit(position)[0] > max(rivals, default=(0,))[0]:
            return False
        if position and _is_like_next(rows, position):
            return True
        if not rivals:
            return False
        has_id = any(map(str.isdigit, row[0])) or any(cell.strip().isdigit() for cell in row)
        if has_id or filled(row) < 2 or "\n" in "".join(chain(*rows[min(above) + 1 : position])):
            return True
        if first in above:
            return merit(position) <= max(rivals) or any(cell.endswith(":") for cell in row)
        return merit(position) < max(rivals)

    candidates = [position for position in candidates if not is_data(position)]
    if not candidates:
        return first
    best = max(candidates, key=lambda position: (merit(position), filled(rows[position])))
    # Over a single column, a title such as "Reports" is as wide as the header.
    is_title = best + 1 in candidates and filled(rows[best + 1]) == filled(rows[best]) == 1
    return best + 1 if is_title and merit(best + 1)[0] == merit(best)[0] else best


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
