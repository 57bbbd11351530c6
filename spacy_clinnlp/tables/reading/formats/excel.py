"""Workbooks. openpyxl streams .xlsx and knows its number formats; calamine reads the rarer kinds."""

import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice, repeat
from typing import Any

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.reading import columns, headers
from spacy_clinnlp.tables.reading.formats.dialect import RULE_OR_COUNT
from spacy_clinnlp.tables.reading.formats.values import cell_text
from spacy_clinnlp.tables.reading.sources import Source
from spacy_clinnlp.tables.records import (
    EXCEL_CELL_LENGTH,
    EXCEL_ROWS,
    Header,
    ReadOptions,
    Record,
    Table,
    column_key,
)

Sheets = dict[str, Callable[[], Iterable[Sequence[str]]]]

_ERRORS = frozenset(["#NAME?", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!"])
_STRICT = b"http://purl.oclc.org/ooxml/"
_PADDED_NUMBER = re.compile("0+")


def read(source: Source, options: ReadOptions) -> Iterator[Table]:
    with _reading_workbook(source):
        sheets, hidden = _xlsx_sheets(source) if _is_xlsx(source) else _other_sheets(source)
        name = _choose_sheet(sheets, hidden, source, options)
        rows = ((number, row) for number, row in enumerate(sheets[name]()) if columns.filled(row))
        sample = list(islice(rows, headers.SEARCH_ROWS))
    if not sample:
        raise InputError(f"{source.name}: the sheet is empty.")
    first = [row for _, row in sample]
    header, start = headers.read_header(first, options, source.name, max(map(len, first)))
    records = _records(chain(sample[start:], rows), sample[max(start - 1, 0)][0], header, source)
    yield Table(source.name, header, records, cell_error=_cell_error)


def _records(
    rows: Iterable[tuple[int, Sequence[str]]], previous: int, header: Header, source: Source
) -> Iterator[Record]:
    width, keeps_empty = len(header.names), columns.is_all_text(header)
    with _reading_workbook(source):
        for number, row in rows:
            if keeps_empty:
                yield from repeat(Record([""] * width), number - previous - 1)
            previous = number
            values = (*row, *[""] * (width - len(row)))
            if values != header.names and not RULE_OR_COUNT.fullmatch(",".join(values)):
                yield Record(values)


def _cell_error(cell: str) -> str:
    if cell in _ERRORS:
        return "the cell holds a spreadsheet error in place of its text"
    if len(cell) == EXCEL_CELL_LENGTH:
        return f"the cell is as long as Excel allows ({len(cell):,} characters), so its end may be lost"
    return ""


@contextmanager
def _reading_workbook(source: Source) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception:
        raise InputError(f"{source.name}: is not a workbook, or is damaged or has a password.") from None


def _is_xlsx(source: Source) -> bool:
    """False for Excel's "Strict Open XML" too, in which openpyxl finds no sheets."""
    if source.head(2) != b"PK":
        return False
    archive = zipfile.ZipFile(source.stream)
    return "xl/workbook.xml" in archive.namelist() and _STRICT not in archive.read("xl/workbook.xml")


def _xlsx_sheets(source: Source) -> tuple[Sheets, set[str]]:
    from openpyxl import load_workbook
    from openpyxl.utils.escape import unescape

    # Its warnings are about styles, or quote a cell.
    warnings.filterwarnings("ignore", module="openpyxl")

    def text_of(cell: Any) -> str:
        value = cell.value
        if isinstance(value, str):
            # Carriage returns are stored as _x000D_.
            return unescape(value)
        if type(value) is int and _PADDED_NUMBER.fullmatch(cell.number_format):
            return str(value).zfill(len(cell.number_format))
        return cell_text(value)

    def rows(sheet: Any) -> Iterator[list[str]]:
        # Some programs state a size that is too small, which would drop rows.
        sheet.reset_dimensions()
        for number, row in enumerate(sheet.iter_rows()):
            if number == EXCEL_ROWS:
                raise InputError(f"{source.name}: has more rows than Excel allows.")
            yield [text_of(cell) for cell in row]

    sheets = load_workbook(source.stream, read_only=True, data_only=True, keep_links=False).worksheets
    hidden = {sheet.title for sheet in sheets if sheet.sheet_state != "visible"}
    return {sheet.title: partial(rows, sheet) for sheet in sheets}, hidden


def _other_sheets(source: Source) -> tuple[Sheets, set[str]]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    def rows(name: str) -> Iterator[list[str]]:
        for row in book.get_sheet_by_name(name, load_merged_cells=False).to_python(preserve_errors=True):
            yield [cell_text(getattr(cell, "value", cell)) for cell in row]

    source.stream.seek(0)
    book = CalamineWorkbook.from_filelike(source.stream)
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    hidden = {sheet.name for sheet in sheets if sheet.visible != SheetVisibleEnum.Visible}
    return {sheet.name: partial(rows, sheet.name) for sheet in sheets}, hidden


def _choose_sheet(sheets: Sheets, hidden: set[str], source: Source, options: ReadOptions) -> str:
    """The sheet that the user named, or else the only one that has a table of reports."""
    if options.sheet is not None:
        names = [name for name in sheets if column_key(name) == column_key(options.sheet)]
        if not names:
            raise InputError(
                f"{source.name}: has no sheet '{options.sheet}'. The sheets are: {', '.join(sheets)}"
            )
        return options.sheet if options.sheet in sheets else names[0]
    if len(sheets) == 1:
        return next(iter(sheets))
    samples = {
        name: list(islice(filter(columns.filled, rows()), headers.SEARCH_ROWS))
        for name, rows in sheets.items()
        if name not in hidden
    }
    used = [name for name, sample in samples.items() if sample]
    if not used:
        raise InputError(f"{source.name}: the workbook is empty.")
    names = used if len(used) == 1 else [name for name in used if _has_reports(samples[name], options)]
    if len(names) != 1:
        raise InputError(f"{source.name}: choose a sheet with --sheet. The sheets are: {', '.join(used)}")
    if len(used) > 1:
        options.notify(f"Sheet: {names[0]} (--sheet chooses another)")
    return names[0]


def _has_reports(sample: Sequence[Sequence[str]], options: ReadOptions) -> bool:
    return any(columns.known_names(row, options) for row in sample[:-1])
