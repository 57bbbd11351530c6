"""Result tables as CSV, Excel, JSON Lines or Parquet. In each of them, text stays text."""

import csv
import json
import re
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date, datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.records import EXCEL_CELL_LENGTH, EXCEL_ROWS, Columns, Notify, Row

if TYPE_CHECKING:
    import pyarrow as pa

Write = Callable[[Sequence[Row]], None]

CUT_MARK = " [cut: too long for an Excel cell]"

_FORMULA = re.compile(r"(?![-+]?\d+(?:[.,]\d+)?\Z)(?:[\t\r]|\s*[=+\-@＝＋－＠])")
_ROW_GROUP = 5000


@contextmanager
def _delimited(delimiter: str, path: Path, columns: Columns, notify: Notify) -> Iterator[Write]:
    positions = {name: position for position, name in enumerate(columns)}
    blank = [""] * len(columns)
    is_formula = _FORMULA.match
    too_long = 0

    def cells_of(row: Row) -> list[Any]:
        nonlocal too_long
        cells = blank.copy()
        for name, value in row.items():
            if type(value) is str:
                too_long += len(value) > EXCEL_CELL_LENGTH
                # The apostrophe is how a spreadsheet is told that a cell is not a formula.
                value = f"'{value}" if is_formula(value) else value
            cells[positions[name]] = value
        return cells

    with path.open("w", encoding="utf-8", errors="replace", newline="") as stream:
        writer = csv.writer(stream, delimiter=delimiter)
        writer.writerow(cells_of({name: name for name in columns}))
        yield lambda rows: writer.writerows(map(cells_of, rows))
    if too_long:
        notify(f"{too_long:,} cell(s) are written whole, but are too long for Excel to show in full.")


@contextmanager
def _json_lines(path: Path, columns: Columns, notify: Notify) -> Iterator[Write]:
    line_of = _json_line(columns)
    with path.open("w", encoding="utf-8", newline="") as stream:
        yield lambda rows: stream.writelines(map(line_of, rows))


def standard_output(columns: Columns) -> Write:
    """JSON Lines, which leave the process as they are written."""
    line_of, stream = _json_line(columns), sys.stdout.buffer

    def write(rows: Sequence[Row]) -> None:
        try:
            stream.write("".join(map(line_of, rows)).encode())
            stream.flush()
        except OSError:
            # Python would otherwise try again as it exits.
            with suppress(OSError):
                stream.close()
            raise InputError("Standard output was closed, or cannot be written.") from None

    return write


def _json_line(columns: Columns) -> Callable[[Row], str]:
    encode = json.JSONEncoder(default=str).encode
    places = {name: (position, f"{encode(name)}:") for position, name in enumerate(columns)}
    # Most fields of a record are null, so they are encoded only once.
    blank = [f"{key}null" for _, key in places.values()]

    def line_of(row: Row) -> str:
        fields = blank.copy()
        for name, value in row.items():
            if name not in places:
                fields.append(f"{encode(name)}:{encode(value)}")
                continue
            position, key = places[name]
            fields[position] = f"{key}{value if type(value) is int else encode(value)}"
        return f"{{{','.join(fields)}}}\n"

    return line_of


def arrow_schema(columns: Columns) -> "pa.Schema":
    import pyarrow as pa

    types = {
        str: pa.string(),
        int: pa.int64(),
        float: pa.float64(),
        date: pa.date32(),
        datetime: pa.timestamp("us"),
    }
    return pa.schema([(name, types[kind]) for name, kind in columns.items()])


def arrow_batch(rows: Sequence[Row], schema: "pa.Schema") -> "pa.RecordBatch":
    import pyarrow as pa

    cells: dict[str, list[Any]] = {}
    for number, row in enumerate(rows):
        for name, value in row.items():
            if name not in cells:
                cells[name] = [None] * len(rows)
            cells[name][number] = value
    arrays = [
        pa.array(cells[field.name], field.type) if field.name in cells else pa.nulls(len(rows), field.type)
        for field in schema
    ]
    return pa.record_batch(arrays, schema=schema)


@contextmanager
def _parquet(path: Path, columns: Columns, notify: Notify) -> Iterator[Write]:
    import pyarrow.parquet as pq

    schema = arrow_schema(columns)
    waiting: list[Row] = []

    def write(rows: Sequence[Row], at_least: int = _ROW_GROUP) -> None:
        waiting.extend(rows)
        if len(waiting) >= at_least:
            writer.write_batch(arrow_batch(waiting, schema))
            waiting.clear()

    with path.open("wb") as stream, pq.ParquetWriter(stream, schema, compression="zstd") as writer:
        yield write
        write([], at_least=1)


class _Sheet:
    def __init__(self, sheet: Any, columns: Columns) -> None:
        self._sheet = sheet
        self._positions = {name: position for position, name in enumerate(columns)}
        self.rows = self.cut = 0

    def write(self, rows: Sequence[Row]) -> None:
        for row in rows:
            if self.rows == EXCEL_ROWS:
                raise InputError(f"An Excel sheet holds {EXCEL_ROWS:,} rows. Write .csv or .parquet instead.")
            for name, value in row.items():
                if isinstance(value, str):
                    self._write_text(self._positions[name], value)
                else:
                    self._sheet.write(self.rows, self._positions[name], value)
            self.rows += 1

    def _write_text(self, position: int, text: str) -> None:
        # Excel counts UTF-16 units.
        units = text.encode("utf-16-le", "replace")
        if len(units) > 2 * EXCEL_CELL_LENGTH:
            text = units[: 2 * (EXCEL_CELL_LENGTH - len(CUT_MARK))].decode("utf-16-le", "ignore") + CUT_MARK
            self.cut += 1
        self._sheet.write_string(self.rows, position, text)


@contextmanager
def _excel(path: Path, columns: Columns, notify: Notify) -> Iterator[Write]:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        book = Workbook(
            str(path),
            {
                "constant_memory": True,
                "tmpdir": scratch,
                "use_zip64": True,
                "default_date_format": "yyyy-mm-dd",
            },
        )
        # With the time of day in it, no two runs would give the same bytes.
        book.set_properties({"created": datetime(2000, 1, 1)})
        worksheet = book.add_worksheet()
        worksheet.freeze_panes(1, 1)
        sheet = _Sheet(worksheet, columns)
        try:
            sheet.write([{name: name for name in columns}])
            yield sheet.write
            worksheet.autofilter(0, 0, sheet.rows - 1, len(columns) - 1)
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None
        finally:
            with suppress(OSError):
                worksheet.row_data_fh.close()
    if sheet.cut:
        notify(
            f"{sheet.cut:,} cell(s) were too long for Excel, and are cut and marked. Other formats keep all."
        )


_WRITERS = {
    ".csv": partial(_delimited, ","),
    ".tsv": partial(_delimited, "\t"),
    ".xlsx": _excel,
    ".jsonl": _json_lines,
    ".ndjson": _json_lines,
    ".parquet": _parquet,
}


def table_ending(path: Path) -> str:
    """The ending that chooses an output's format."""
    ending = path.suffix.lower()
    if ending not in _WRITERS:
        raise InputError(f"{path}: the name must end in one of {', '.join(_WRITERS)}.")
    return ending


@contextmanager
def open_table(path: Path, ending: str, columns: Columns, notify: Notify = print) -> Iterator[Write]:
    """A function that appends rows to the table at `path`, in the format that `ending` names."""
    with _WRITERS[ending](path, columns, notify) as write:  # type: ignore[operator]
        yield write
