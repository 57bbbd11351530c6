"""The reader that every command shares: paths in, reports out."""

import re
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain
from pathlib import Path

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.reading import choosing, columns, grouping, identifiers
from spacy_clinnlp.tables.reading.composing import Composer, without_debris
from spacy_clinnlp.tables.reading.dispatch import read_tables
from spacy_clinnlp.tables.reading.documents.content import Document, Unreadable
from spacy_clinnlp.tables.reading.sources import reading
from spacy_clinnlp.tables.records import (
    EMPTY,
    MAX_REPORT_LENGTH,
    TOO_LONG,
    UNDECODED,
    WITHDRAWN,
    WITHDRAWN_STATUSES,
    Cells,
    Header,
    Notify,
    ReadOptions,
    Record,
    Report,
    Table,
)

SAMPLE_RECORDS = 200
_SAMPLE_LENGTH = 20 * MAX_REPORT_LENGTH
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
                if report.failed:
                    options.on_failure(report.error)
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
    if not text.isascii() and UNDECODED.search(text):
        return "the text has bytes that cannot be decoded; give the file's encoding with --encoding"
    return ""


def _check_columns(table: Table, names: Sequence[str]) -> None:
    for name in names:
        columns.position_of(name, table.header, table.source)


def _has_own_text(table: Table, options: ReadOptions) -> bool:
    """Columns named for the tables of a run do not apply to the documents and messages beside them."""
    return bool(table.text_columns) and not any(map(table.header.positions, options.text_columns))


def choose_text(table: Table, sample: Sequence[Record], options: ReadOptions) -> Sequence[str]:
    """The names of a table's text columns. Refuses a table whose rows are lines that nothing joins."""
    if _has_own_text(table, options):
        return table.text_columns
    rows = [record.values for record in sample]
    names = options.text_columns or choosing.choose_text_columns(
        table.header, rows, table.source, options.other_columns
    )
    if not (options.group_by or options.ungrouped or table.text_columns):
        positions = [columns.position_of(name, table.header, table.source) for name in names]
        grouping.check_whole_reports(table, sample, positions)
    if not options.text_columns:
        options.notify(f"Text columns: {columns.listed(table.header.names, names)}")
    elif not table.text_columns:
        others = choosing.OtherColumns(table.header, names, options.other_columns)
        if unread := dict.fromkeys(filter(None, map(others.with_prose, rows))):
            options.notify(
                f"Not read, as --text-column leaves them out: {columns.listed(table.header.names, unread)}"
            )
    return names


def check_later_rows(table: Table, names: Sequence[str], options: ReadOptions) -> None:
    """For a table that is all at hand: refuse it if any row shows that `choose_text` chose wrongly."""
    records = iter(table.records)
    if not options.ungrouped:
        positions = [columns.position_of(name, table.header, table.source) for name in names]
        records = grouping.checked(table, records, positions, SAMPLE_RECORDS)
    if not options.text_columns:
        others = choosing.OtherColumns(table.header, names, options.other_columns)
        records = _with_all_prose(records, others, table.header)
    for number, record in enumerate(records, start=1):
        if record.error:
            raise InputError(f"{table.source}, row {number}: {record.error}.")


def identifier_columns(
    header: Header, text_columns: Sequence[str], notify: Notify
) -> dict[str, identifiers.Tell]:
    """The columns whose names plainly say that they identify someone, with how to tell their cells."""
    texts = {position for name in text_columns for position in header.positions(name)}
    tellers = ((name, identifiers.teller(name)) for at, name in enumerate(header.names) if at not in texts)
    found = {name: tell for name, tell in tellers if tell}
    if found:
        notify(f"Also masked in the text: the values of {columns.listed(header.names, found)}")
    return found


def _with_cell_errors(
    records: Iterable[Record], positions: Sequence[int], cell_error: Callable[[str], str]
) -> Iterator[Record]:
    for values, error in records:
        yield Record(values, error or max(cell_error(values[position]) for position in positions))


def _with_all_prose(
    records: Iterable[Record], others: choosing.OtherColumns, header: Header
) -> Iterator[Record]:
    """The columns were chosen by the first rows, and one that was empty there may hold text later."""
    for record in records:
        if not record.error and (name := others.with_prose(record.values)):
            name = columns.listed(header.names, [name])
            record = Record(
                record.values, f"{name} has text too; name the columns to read with --text-column"
            )
        yield record


def _sample(records: Iterator[Record], table: Table) -> list[Record]:
    sample, length = [], 0
    for record in records:
        sample.append(record)
        length += sum(map(len, record.values))
        if len(sample) == SAMPLE_RECORDS or length > _SAMPLE_LENGTH or not table.is_ready():
            break
    return sample


def reports_of(table: Table, options: ReadOptions) -> Iterator[Report]:
    """The reports of one table."""
    _check_columns(table, options.other_columns)
    records = iter(table.records)
    sample = [] if table.text_columns else _sample(records, table)
    names = choose_text(table, sample, options)
    compose = Composer(table.header, names, table.source, is_plain_text=table.is_plain_text)
    records = chain(sample, records)
    del sample
    if table.cell_error is not None:
        records = _with_cell_errors(records, compose.positions, table.cell_error)
    if not (table.text_columns or options.text_columns):
        others = choosing.OtherColumns(table.header, names, options.other_columns)
        records = _with_all_prose(records, others, table.header)
    if not (table.text_columns or options.group_by or options.ungrouped):
        records = grouping.checked(table, records, compose.positions, SAMPLE_RECORDS)
    numbered: Iterator[tuple[int, Record]] = enumerate(records, start=table.first_record)
    if options.group_by:
        numbered = grouping.join_lines(table, numbered, compose.positions, options)
    tellers = {} if table.text_columns else identifier_columns(table.header, names, options.notify)
    tellers.update(
        dict.fromkeys([*table.identifier_columns, *options.identifier_columns], lambda line: [line])
    )
    patient_column = options.patient_column or table.patient_column
    for number, record in numbered:
        cells = Cells(table.header, record.values)
        status = cells[table.status_column] if table.status_column else ""
        document, error = _document(record, compose)
        # What a withdrawn report said no longer matters.
        error = WITHDRAWN if error and status in WITHDRAWN_STATUSES else error
        known = [
            part
            for name, tell in tellers.items()
            for line in without_debris(cells[name]).splitlines()
            for part in tell(line)
        ]
        known += document.identifiers
        patient = (cells[patient_column].strip() if patient_column else "") or document.patient_id
        yield Report(
            "" if error else document.text, table.source, number, cells, error, status, known, patient
        )


def _document(record: Record, compose: Composer) -> tuple[Document, str]:
    """A record's text, and why it cannot be used, if so."""
    if record.error or len(record.values) <= min(compose.positions):
        return Document(""), record.error or "the record ends before its text"
    try:
        document = compose(record.values)
    except Unreadable as reason:
        return Document(""), str(reason)
    return document, text_error(document.text)
