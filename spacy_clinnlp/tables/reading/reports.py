"""The reader that every command shares: paths in, reports out."""

import re
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, islice
from pathlib import Path

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.reading import columns, grouping
from spacy_clinnlp.tables.reading.composing import Composer
from spacy_clinnlp.tables.reading.dispatch import read_tables
from spacy_clinnlp.tables.reading.sources import reading
from spacy_clinnlp.tables.records import (
    EMPTY,
    MAX_REPORT_LENGTH,
    TOO_LONG,
    UNDECODED,
    Cells,
    ReadOptions,
    Record,
    Report,
    Table,
)

SAMPLE_RECORDS = 200
_VISIBLE = re.compile(r"[^\s\x00\u200b\ufeff]")


def read_reports(
    paths: Iterable[str | Path], options: ReadOptions | None = None
) -> Generator[Report, None, None]:
    """Every report under the paths, in order, as a stream. The path `-` is standard input.

    A report that is empty or unreadable comes with an `error`. A file that cannot be read at all, or lacks
    a column that `options` names, raises `InputError`.
    """
    options = options or ReadOptions()
    # What holds for each of a thousand files is said once.
    options = replace(options, notify=cache(options.notify))
    found, messages = False, None
    for table in read_tables(paths, options):
        messages = table.source if table.status_column else messages
        with reading(table.source):
            for report in reports_of(table, options):
                found = True
                yield report
    if messages and not found:
        raise InputError(f"{messages}: holds no DiagnosticReport, DocumentReference or ORU message.")


def read_rows(path: str | Path, options: ReadOptions | None = None) -> Iterator[Mapping[str, str]]:
    """The rows of any table, such as a file of labels, as text by column name. A bad row raises."""
    options = options or ReadOptions()
    for table in read_tables([path], options):
        _check_columns(table, options.required)
        with reading(table.source):
            for number, record in enumerate(table.records, start=1):
                if record.error:
                    raise InputError(f"{table.source}, record {number}: {record.error}.")
                yield Cells(table.header, record.values)


def text_error(text: str) -> str:
    """Why a text cannot go through a pipeline, or nothing if it can."""
    if len(text) > MAX_REPORT_LENGTH:
        return TOO_LONG
    if not _VISIBLE.search(text):
        return EMPTY
    if "{\\rtf1" in text:
        return "the report is RTF; export it as plain text"
    if not text.isascii() and UNDECODED.search(text):
        return "the text has bytes that cannot be decoded; give the file's encoding with --encoding"
    return ""


def _check_columns(table: Table, names: Sequence[str]) -> None:
    for name in names:
        columns.position_of(name, table.header, table.source)


def choose_text(table: Table, sample: Sequence[Record], options: ReadOptions) -> Sequence[str]:
    """The names of a table's text columns. Refuses a table whose rows are lines that nothing joins."""
    # Columns named for the tables of a run do not apply to the text files beside them.
    if table.text_columns and not any(map(table.header.positions, options.text_columns)):
        return table.text_columns
    names = options.text_columns
    if not names:
        names = columns.choose_text_columns(table.header, [record.values for record in sample], table.source)
    if not (options.group_by or options.ungrouped):
        positions = [columns.position_of(name, table.header, table.source) for name in names]
        grouping.check_whole_reports(table, sample, positions)
    if not options.text_columns:
        options.notify(f"Text columns: {columns.listed(names)}")
    return names


def _with_cell_errors(
    records: Iterable[Record], positions: Sequence[int], cell_error: Callable[[str], str]
) -> Iterator[Record]:
    for values, error in records:
        yield Record(values, error or max(cell_error(values[position]) for position in positions))


def reports_of(table: Table, options: ReadOptions) -> Iterator[Report]:
    """The reports of one table."""
    _check_columns(table, options.other_columns)
    identifier_columns = [*table.identifier_columns, *options.identifier_columns]
    patient_column = options.patient_column or table.patient_column
    records = iter(table.records)
    sample = list(islice(records, SAMPLE_RECORDS))
    compose = Composer(table.header, choose_text(table, sample, options), table.source)
    if table.cell_error is None:
        records = chain(sample, records)
    else:
        records = _with_cell_errors(chain(sample, records), compose.positions, table.cell_error)
    numbered: Iterator[tuple[int, Record]] = enumerate(records, start=1)
    if options.group_by:
        numbered = grouping.join_lines(table, numbered, compose.positions, options)
    first_text = min(compose.positions)
    for number, (values, error) in numbered:
        if len(values) <= first_text and not error:
            error = "the record ends before its text"
        text = "" if error else compose(values)
        error = error or text_error(text)
        cells = Cells(table.header, values)
        status = cells[table.status_column] if table.status_column else ""
        known = [part for name in identifier_columns for part in cells[name].splitlines()]
        patient = cells[patient_column].strip() if patient_column else ""
        yield Report("" if error else text, table.source, number, cells, error, status, known, patient)
