"""JSON Lines, a JSON array of records, and the FHIR files that are written in either."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.reading import columns
from spacy_clinnlp.tables.reading.fhir import reader as fhir
from spacy_clinnlp.tables.reading.fhir.references import Library, is_resource
from spacy_clinnlp.tables.reading.formats.values import cell_text
from spacy_clinnlp.tables.reading.sources import Source, lines_of, open_text
from spacy_clinnlp.tables.records import Header, ReadOptions, Record, Table, column_key

MAX_DOCUMENT_LENGTH = 200_000_000

_SPACE = re.compile(r"[\s\ufeff\x1a\x1e]*")
_SAMPLE_LINES = 20


class _RepeatedKey(ValueError):
    pass


class _Number(str):
    """A number as it was written, so that a long id loses no digit."""


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs) and any(fields[key] != value for key, value in pairs):
        raise _RepeatedKey
    return fields


_DECODER = json.JSONDecoder(parse_int=_Number, parse_float=_Number, object_pairs_hook=_unique, strict=False)


def read(source: Source, options: ReadOptions, library: Library) -> Iterator[Table]:
    kinds = list(map(is_resource, islice(values_of(source, options), _SAMPLE_LINES)))
    if not kinds:
        raise InputError(f"{source.name}: the file is empty.")
    if any(kinds):
        yield fhir.table(source.name, values_of(source, options), library)
        return
    only_one = len(kinds) == 1
    # A field may first appear in the last record, so the file is read twice.
    names: dict[str, str] = {}
    for fields in _rows(source, options, only_one):
        for name in fields if isinstance(fields, dict) else ():
            names.setdefault(column_key(name), name)
        if len(names) > columns.MAX_COLUMNS:
            raise InputError(
                f"{source.name}: the records have more than {columns.MAX_COLUMNS:,} different fields."
            )
    if not names:
        raise InputError(f"{source.name}: holds no JSON record.")
    positions = {key: position for position, key in enumerate(names)}
    records = (_record(fields, positions) for fields in _rows(source, options, only_one))
    yield Table(source.name, Header(names.values()), records)


def _record(fields: dict[str, str] | Record, positions: dict[str, int]) -> Record:
    if isinstance(fields, Record):
        return fields
    values = [""] * len(positions)
    for name, value in fields.items():
        position = positions[column_key(name)]
        if values[position] and value and values[position] != value:
            return Record((), "two fields of the record have the same name")
        values[position] = value or values[position]
    return Record(values)


def _rows(source: Source, options: ReadOptions, only_one: bool) -> Iterator[dict[str, str] | Record]:
    for value in values_of(source, options):
        yield from map(fields_of, unwrapped(value, options) if only_one else [value])


def fields_of(row: Any) -> dict[str, str] | Record:
    """A record's fields as text. Here and below, a `Record` stands for one that cannot be read."""
    if isinstance(row, Record):
        return row
    if type(row) is str:
        return {"text": row}
    if not isinstance(row, dict):
        return Record((), "the record is not a JSON object")
    try:
        return dict(_flattened(row, ""))
    except RecursionError:
        return Record((), "the JSON is nested too deeply")


def unwrapped(value: Any, options: ReadOptions) -> list[Any]:
    """The records of a file that is one object: {"reports": [...]}, or a table as pandas writes it."""
    if not isinstance(value, dict) or not value:
        return [value]
    parts = list(value.values())
    known = columns.known_names(list(value), options)
    lists = {name: part for name, part in value.items() if isinstance(part, list) and part}
    if {"columns", "data"} <= lists.keys() and all(isinstance(row, list) for row in lists["data"]):
        return [dict(zip(map(str, lists["columns"]), row, strict=False)) for row in lists["data"]]
    tables = [name for name, part in lists.items() if isinstance(part[0], dict)]
    if len(tables) == 1 and known == columns.known_names(tables, options):
        return lists[tables[0]]
    if all(isinstance(part, dict) and part.keys() == parts[0].keys() for part in parts):
        if known and not columns.known_names(list(parts[0]), options):
            return [{name: part[key] for name, part in value.items()} for key in parts[0]]
        return parts if len(parts) > 1 else [value]
    # Lists under the names of sections alone are the lines of one report.
    is_columns = len(lists) == len(value) and len(set(map(len, parts))) == 1
    if is_columns and not all(map(columns.section_of, value)):
        return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
    return [value]


def _flattened(fields: dict[str, Any], prefix: str) -> Iterator[tuple[str, str]]:
    for name, value in fields.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, cell_text(value)


def values_of(source: Source, options: ReadOptions) -> Iterator[Any]:
    """Each value at the top of the file, with the items of an array taken one by one."""
    with open_text(source, options.encoding) as text:
        lines = (line.strip() for line in lines_of(text, MAX_DOCUMENT_LENGTH, source.name))
        is_lines = _is_lines(list(islice(filter(None, lines), _SAMPLE_LINES)))
    with open_text(source, options.encoding) as text:
        if is_lines:
            yield from line_values(lines_of(text, MAX_DOCUMENT_LENGTH, source.name))
        else:
            yield from _items(_document(text.read(MAX_DOCUMENT_LENGTH + 1), source))


def line_values(lines: Iterable[str]) -> Iterator[Any]:
    return _items(value for number, line in enumerate(lines, start=1) for value in _decoded(line, number))


def _items(values: Iterable[Any]) -> Iterator[Any]:
    for value in values:
        yield from value if isinstance(value, list) else [value]


def _is_lines(lines: list[str]) -> bool:
    """Whether records stand one a line, even if the first is broken."""
    whole = [line[0] + line[-1] in ("{}", '""') for line in lines]
    closes_later = any(line[0] in "]}" or line.endswith("},") for line in lines)
    return len(lines) > 1 and 2 * sum(whole) >= len(lines) and not closes_later and lines[0] != "["


def _decoded(text: str, first_line: int) -> Iterator[Any]:
    position = 0
    try:
        while (position := _SPACE.match(text, position).end()) < len(text):  # type: ignore[union-attr]
            value, position = _DECODER.raw_decode(text, position)
            yield value
    except json.JSONDecodeError as error:
        line = first_line + text.rstrip().count("\n", 0, error.pos)
        yield Record((), f"line {line}: not valid JSON")
    except _RepeatedKey:
        yield Record((), "two fields of the record have the same name")
    except RecursionError:
        yield Record((), "the JSON is nested too deeply")


def _document(text: str, source: Source) -> Iterator[Any]:
    if len(text) > MAX_DOCUMENT_LENGTH:
        raise InputError(
            f"{source.name}: one JSON document may hold {MAX_DOCUMENT_LENGTH:,} characters. Use JSON Lines."
        )
    for value in _decoded(text, 1):
        # Where the next record starts is unknown, so the rest of the file cannot be read.
        if isinstance(value, Record) and (not source.is_member or text.lstrip()[0] == "["):
            raise InputError(f"{source.name}: {value.error}.")
        yield value
