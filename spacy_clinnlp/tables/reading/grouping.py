"""Exports that have one row for each line of a report: noticing them, and joining their lines."""

import json
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import groupby, pairwise
from operator import itemgetter

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.reading import columns
from spacy_clinnlp.tables.records import Header, ReadOptions, Record, Table, column_key

Numbered = tuple[int, Record]

_LINE_NAME = re.compile(r"\w*?(?:line|ln)(?:no\.?|nr|nbr|num|number|seq|id|index|order|#)?|setid")
_REPORT_KEY_NAME = re.compile(
    r"acc(?:ession\w*|no|num|#)?"
    r"|(?:report|note|order|study|exam|doc|result)\w*(?:id|no|num|number|key)"
)
_KEY_NAME = re.compile(rf"{_REPORT_KEY_NAME.pattern}|\w*(?:id|key|mrn|number|num|no|patient|study|case)")
_DANGLING = re.compile(r"\b(?:of|no|or|and|the|a|is|are|with|without|in|for|to)\s*$", re.IGNORECASE)
_CUT_SHORT = re.compile(rf"{_DANGLING.pattern}|[,:]\s*$", re.IGNORECASE)
_POSITION = re.compile(r"\D*?(-?\d+(?:\.\d+)?)")
_MAX_LINE_LENGTH = 150


def check_whole_reports(table: Table, sample: Iterable[Record], text_positions: Sequence[int]) -> None:
    """Refuse a table whose rows are plainly lines, such as "No evidence of" and "pneumothorax"."""
    names = table.header.names
    rows = [values for values, error in sample if len(values) >= len(names) and not error]
    cells = {
        name: [row[at].strip() for row in rows] for at, name in enumerate(names) if at not in text_positions
    }
    texts = [" ".join(row[at] for at in text_positions).strip() for row in rows]
    line = _line_column(cells)
    keys = [
        name
        for name, values in cells.items()
        if name != line and len(set(values)) < len(values) and any(values)
    ]
    keys.sort(key=lambda name: (not _named(_REPORT_KEY_NAME, name), not _named(_KEY_NAME, name)))
    for key in keys:
        if (line and _numbers_lines(key, cells[key], cells[line])) or _holds_fragments(
            key, cells[key], texts
        ):
            order = f" --order-by '{line}'" if line else ""
            key = columns.listed(names, [key])
            raise InputError(
                f"{table.source}: the rows look like lines of reports. "
                f"Join them with --group-by '{key}'{order}, or give --no-grouping if each is a whole report."
            )


def checked(
    table: Table, records: Iterable[Record], text_positions: Sequence[int], size: int
) -> Iterator[Record]:
    """The records, checked `size` at a time: a file may begin with a thousand reports of one line each."""
    window: deque[Record] = deque(maxlen=size + 1)
    count = 0
    for count, record in enumerate(records, start=1):
        # Only the two ends of a long text matter here.
        window.append(
            Record(
                [cell if len(cell) < 500 else cell[:250] + cell[-250:] for cell in record.values],
                record.error,
            )
        )
        if count % size == 0:
            check_whole_reports(table, window, text_positions)
        yield record
    if count % size:
        check_whole_reports(table, window, text_positions)


def _named(pattern: re.Pattern[str], name: str) -> bool:
    return bool(pattern.fullmatch(column_key(name)))


def _line_column(cells: dict[str, list[str]]) -> str | None:
    for name, values in cells.items():
        if _named(_LINE_NAME, name) and all(map(_POSITION.fullmatch, values)) and set(values) - {"0", "1"}:
            return name
    return None


def _numbers_lines(key: str, keys: Sequence[str], lines: Sequence[str]) -> bool:
    # A column that only counts the file's rows never starts again.
    restarts = len(set(lines)) < len(lines) or (len(set(keys)) == 1 and _named(_REPORT_KEY_NAME, key))
    return restarts and len(set(zip(keys, lines, strict=True))) >= 0.9 * len(keys)


def _holds_fragments(key: str, keys: Sequence[str], texts: Sequence[str]) -> bool:
    if not _named(_KEY_NAME, key):
        return False
    pairs = [
        (first, second)
        for (key_a, first), (key_b, second) in pairwise(zip(keys, texts, strict=True))
        if key_b in (key_a, "") and first and second and first != second and "\n" not in first
    ]
    broken = sum(
        bool(_CUT_SHORT.search(first[-20:]))
        or (first[-1].isalnum() and second[0].islower() and not first.islower())
        for first, second in pairs
    )
    # "No evidence of" and then "pneumothorax" is proof, however few reports have more than one line.
    if any(_DANGLING.search(first[-20:]) and second[0].islower() for first, second in pairs):
        return True
    if broken and 10 * broken >= len(pairs) and 10 * len(pairs) >= len(texts):
        return True
    short = sum(len(first) <= _MAX_LINE_LENGTH for first, _ in pairs)
    return _named(_REPORT_KEY_NAME, key) and all(keys) and short > 0 and 2 * short >= len(texts)


def join_lines(
    table: Table, records: Iterable[Numbered], text_positions: Sequence[int], options: ReadOptions
) -> Iterator[Numbered]:
    """One record for each report, numbered as its first row. Its lines may be anywhere in the file."""
    import sqlite3

    header = table.header
    keys = [columns.position_of(name, header, table.source) for name in options.group_by]
    order_by = options.order_by or next((name for name in header.names if _named(_LINE_NAME, name)), None)
    order = None if order_by is None else columns.position_of(order_by, header, table.source)
    if order_by and not options.order_by:
        options.notify(f"Lines are ordered by {order_by}")
    # A database with no name keeps memory flat: it spills to a private file that goes when it is closed.
    try:
        with closing(sqlite3.connect("")) as store:
            store.execute("CREATE TABLE lines (key TEXT, number INTEGER, record TEXT)")
            store.executemany("INSERT INTO lines VALUES (?, ?, ?)", _keyed(records, keys, header))
            rows = store.execute(
                "SELECT min(number) OVER (PARTITION BY key) AS first, record "
                "FROM lines ORDER BY first, number"
            )
            for first, group in groupby(rows, key=itemgetter(0)):
                yield (
                    first,
                    _joined([Record(*json.loads(record)) for _, record in group], text_positions, order),
                )
    except sqlite3.OperationalError as error:
        raise InputError(
            f"{table.source}: its lines cannot be sorted in the temporary folder: {error}."
        ) from None


def _keyed(
    records: Iterable[Numbered], keys: Sequence[int], header: Header
) -> Iterator[tuple[str, int, str]]:
    """Rows to store. A line whose report is unknown fails the reports on both sides, as it may be theirs."""
    previous, lost = None, ""
    for number, (values, error) in records:
        values = [*values, *[""] * (len(header.names) - len(values))]
        parts = [values[position].strip() for position in keys]
        if not all(parts):
            lost = error or f"record {number} has no value to group by; every line needs one"
            if previous is not None:
                yield previous, number, json.dumps([[], lost])
            continue
        previous = json.dumps(parts)
        yield previous, number, json.dumps([values, error or lost])
        lost = ""
    if previous is None and lost:
        yield "", 1, json.dumps([[], lost])


def _joined(lines: list[Record], text_positions: Sequence[int], order: int | None) -> Record:
    values = list(lines[0].values)
    error = next((line.error for line in lines if line.error), "")
    if order is not None and not error:
        # An export that joins tables may repeat a line exactly.
        distinct = {(line.values[order], *(line.values[at] for at in text_positions)): line for line in lines}
        numbers = [_POSITION.fullmatch(line.values[order].strip()) for line in distinct.values()]
        by_number = {
            float(number[1]): line for number, line in zip(numbers, distinct.values(), strict=True) if number
        }
        if not all(numbers):
            error = "a line of the report has no line number"
        elif len(by_number) < len(distinct):
            error = (
                "two lines of the report have the same number; add a --group-by column that tells them apart"
            )
        lines = [by_number[number] for number in sorted(by_number)]
    if error:
        return Record(values, error)
    values = list(lines[0].values)
    for position in text_positions:
        parts = [line.values[position] for line in lines]
        values[position] = "\n".join("" if columns.is_missing(part) else part for part in parts)
    return Record(values)
