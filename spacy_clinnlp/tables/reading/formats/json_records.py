"""JSON Lines, a JSON array of records, and the FHIR files that are written in either."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.reading import columns
from spacy_clinnlp.tables.reading.formats import fhir
from spacy_clinnlp.tables.reading.formats.values import cell_text
from spacy_clinnlp.tables.reading.sources import Source, lines_of, open_text
from spacy_clinnlp.tables.records import Header, ReadOptions, Record, Table, column_key

MAX_DOCUMENT_LENGTH = 200_000_000

_SPACE = re.compile(r"[\s\ufeff\x1a\x1e]*")
_SAMPLE_LINES = 20


class _Unreadable(NamedTuple):
    reason: str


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


def read(source: Source, options: ReadOptions) -> Iterator[Table]:
    sample = list(islice(_values(source, options), _SAMPLE_LINES))
    if not sample:
        raise InputError(f"{source.name}: the file is empty.")
    if any(map(fhir.is_resource, sample)):
        del sample
        yield fhir.table(source, _resources(source, options))
        return
    only_one = len(sample) == 1
    del sample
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


def _record(fields: "dict[str, str] | _Unreadable", positions: dict[str, int]) -> Record:
    if isinstance(fields, _Unreadable):
        return Record((), fields.reason)
    values = [""] * len(positions)
    for name, value in fields.items():
        position = positions[column_key(name)]
        if values[position] and value and values[position] != value:
            return Record((), "two fields of the record have the same name")
        values[position] = value or values[position]
    return Record(values)


def _resources(source: Source, options: ReadOptions) -> Iterator[Any]:
    for value in _values(source, options):
        yield Record((), value.reason) if isinstance(value, _Unreadable) else value


def _rows(source: Source, options: ReadOptions, only_one: bool) -> Iterator["dict[str, str] | _Unreadable"]:
    for value in _values(source, options):
        for row in _unwrapped(value, options) if only_one else [value]:
            if isinstance(row, _Unreadable):
                yield row
            elif type(row) is str:
                yield {"text": row}
            elif isinstance(row, dict):
                try:
                    yield dict(_flattened(row, ""))
                except RecursionError:
                    yield _Unreadable("the JSON is nested too deeply")
            else:
                yield _Unreadable("the record is not a JSON object")


def _unwrapped(value: Any, options: ReadOptions) -> list[Any]:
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


def _values(source: Source, options: ReadOptions) -> Iterator[Any]:
    """Each value at the top of the file, with the items of an array taken one by one."""
    with open_text(source, options.encoding) as text:
        lines = (line.strip() for line in lines_of(text, MAX_DOCUMENT_LENGTH, source.name))
        is_lines = _is_lines(list(islice(filter(None, lines), _SAMPLE_LINES)))
    with open_text(source, options.encoding) as text:
        values: Iterator[Any]
        if is_lines:
            numbered = enumerate(lines_of(text, MAX_DOCUMENT_LENGTH, source.name), start=1)
            values = (value for number, line in numbered for value in _decoded(line, number))
        else:
            values = _document(text.read(MAX_DOCUMENT_LENGTH + 1), source)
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
        yield _Unreadable(f"line {line}: not valid JSON")
    except _RepeatedKey:
        yield _Unreadable("two fields of the record have the same name")
    except RecursionError:
        yield _Unreadable("the JSON is nested too deeply")


def _document(text: str, source: Source) -> Iterator[Any]:
    if len(text) > MAX_DOCUMENT_LENGTH:
        raise InputError(
            f"{source.name}: one JSON document may hold {MAX_DOCUMENT_LENGTH:,} characters. Use JSON Lines."
        )
    for value in _decoded(text, 1):
        # Where the next record starts is unknown, so the rest of the file cannot be read.
        if isinstance(value, _Unreadable) and (not source.is_member or text.lstrip()[0] == "["):
            raise InputError(f"{source.name}: {value.reason}.")
        yield value
