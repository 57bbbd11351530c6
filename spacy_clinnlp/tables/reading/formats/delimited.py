"""CSV and TSV. A valid record comes back as it was written, and one that is not costs only its own row."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from operator import methodcaller
from typing import NamedTuple

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.reading import columns, headers
from spacy_clinnlp.tables.reading.formats.dialect import (
    RULE_OR_COUNT,
    best_delimiter,
    key_of,
    sample_rows,
    unquoted,
    usual_width,
)
from spacy_clinnlp.tables.reading.sources import Source, lines_of, open_text
from spacy_clinnlp.tables.records import MAX_RECORD_LENGTH, Header, ReadOptions, Record, Table

_SAMPLE_LENGTH = 2**18
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*')
_NAME = re.compile(r"[A-Z][\w'-]*(?:,? [A-Z][\w'-]*){0,2}")


def read(source: Source, options: ReadOptions) -> Iterator[Table]:
    # A cell keeps its own line ends, so that offsets point into the text that the user has.
    with open_text(source, options.encoding, newline="") as text:
        yield table(source, lines_of(text, MAX_RECORD_LENGTH, source.name), options)


def table(
    source: Source,
    unread: Iterator[str],
    options: ReadOptions,
    has_arrived: Callable[[], bool] = lambda: True,
) -> Table:
    """`has_arrived` says whether another line can be read without waiting for its sender."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_LENGTH))
    sample = list(_sample_lines(unread, has_arrived))
    if sum(line.count("\0") for line in sample[:5]) > 20:
        raise InputError(f"{source.name}: is not a text file, or needs --encoding.")
    hint = _EXCEL_HINT.fullmatch(sample[0]) if sample else None
    sample = sample[1:] if hint else sample
    if not any(line.strip() for line in sample):
        raise InputError(f"{source.name}: the file is empty.")
    delimiter = options.delimiter or (hint and hint[1]) or best_delimiter(sample, options, source.ending)
    rows, ends = sample_rows(sample, delimiter)
    header, first = headers.read_header(rows, options, source.name, usual_width(rows))
    start = ends[first - 1] if first else 0
    lines = _Lines(chain(sample[start:], unread), start + bool(hint), source.name)

    def is_ready() -> bool:
        return has_arrived() or any(
            map(str.strip, sample[lines.number - bool(hint) - 1 + len(lines.taken) :])
        )

    return Table(source.name, header, _Parser(lines, delimiter, header).records(is_ready), is_ready=is_ready)


def _sample_lines(lines: Iterator[str], has_arrived: Callable[[], bool]) -> Iterator[str]:
    length = 0
    for count, line in enumerate(lines):
        yield line
        length += len(line)
        if not has_arrived() or (length > _SAMPLE_LENGTH and (count > 10 or length > MAX_RECORD_LENGTH)):
            return


class _Lines:
    """The file's lines. It keeps those of the current record, so that they can be read again."""

    def __init__(self, lines: Iterable[str], before: int, source: str) -> None:
        self._lines, self._source = iter(lines), source
        self._again: deque[str] = deque()
        self._length = 0
        self._spare = MAX_RECORD_LENGTH
        self.taken: list[str] = []
        self.number = before + 1

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        if self._again:
            line = self._again.popleft()
        else:
            line = next(self._lines)
            self._spare += 4 * len(line)
        self.taken.append(line)
        self._length += len(line)
        if self._length > MAX_RECORD_LENGTH:
            raise csv.Error
        return line

    def next_record(self) -> None:
        self.number += len(self.taken)
        self.taken = []
        self._length = 0

    def keep_first(self, count: int) -> None:
        """Give back the record's other lines."""
        # Without a bound, a file in which every line opens a quote would take quadratic time.
        self._spare -= self._length
        if self._spare < 0:
            raise InputError(f"{self._source}: too many quotes are not closed, as at line {self.number}.")
        self._again.extendleft(reversed(self.taken[count:]))
        del self.taken[count:]
        self._length = 0


class _Row(NamedTuple):
    line: int
    values: list[str]
    error: str
    text: str


class _Parser:
    def __init__(self, lines: _Lines, delimiter: str, header: Header) -> None:
        self._lines, self._delimiter = lines, delimiter
        self._names, self._width = list(header.names), len(header.names)
        self._is_all_text = columns.is_all_text(header)

    def records(self, is_ready: Callable[[], bool]) -> Iterator[Record]:
        """Each record, held back by one: only the next line shows that a cell was cut at a line break."""
        held: _Row | None = None
        for row in self._rows():
            if held is not None and self._continues(held, row):
                width = min(len(held.values) + len(row.values) - 1, self._width)
                values = [*held.values, *[""] * width][:width]
                row = held._replace(
                    values=values, error=held.error or "a cell with a line break has no quotes"
                )
            elif held is not None:
                yield self._record(held)
            held = row
            if not is_ready():
                yield self._record(held)
                held = None
        if held is not None:
            yield self._record(held)

    def _record(self, row: _Row) -> Record:
        values, error = row.values, row.error
        if not error and len(values) > self._width and columns.filled(values[self._width :]):
            error = f"{len(values)} cells under {self._width} columns; a cell may lack quotes"
        if not error:
            return Record(values)
        return Record(key_of(values) if self._width > 1 else [], f"line {row.line}: {error}")

    def _continues(self, held: _Row, row: _Row) -> bool:
        """Whether a row is the rest of the one before it. Two rows that are both valid never are."""
        if len(held.values) >= self._width == len(row.values) and not held.error:
            return False
        first = row.values[0]
        if self._width == 1 or key_of(row.values) or not any(map(str.isalpha, first)) or first[0] == "#":
            return False
        if held.error:
            return len(row.values) < self._width or f"{first}{self._delimiter} " in row.text
        if held.text.endswith('"') or key_of(held.values[-1:]):
            return False
        # Some programs leave out the empty cells at the end of each row.
        if len(row.values) == len(held.values) > 1 and _NAME.fullmatch(first):
            return False
        return len(held.values) + len(row.values) - 1 == self._width or bool(key_of(held.values))

    def _rows(self) -> Iterator[_Row]:
        lines = self._lines
        parse = partial(csv.reader, delimiter=self._delimiter, strict=True)
        standard = parse(lines)
        # People type a space before a quoted cell. Spark and MySQL write a quote within one as \".
        lenient = parse(map(methodcaller("replace", '\\"', '""'), lines), skipinitialspace=True)
        while True:
            lines.next_record()
            values, error = _next_values(standard), ""
            if not lines.taken:
                return
            if self._is_lenient(values):
                lines.keep_first(0)
                values = _next_values(lenient)
            if values is None:
                lines.keep_first(1)
                values = self._read_literally(lines.taken[0])
                if not values:
                    values = lines.taken[0].split(self._delimiter, maxsplit=1)
                    error = "a quote is not closed, or not doubled"
            if error or self._is_record(values):
                yield _Row(lines.number, values, error, "".join(lines.taken).rstrip())

    def _is_lenient(self, values: list[str] | None) -> bool:
        taken = self._lines.taken
        if values is None:
            return any('\\"' in line for line in taken)
        # A correct writer doubles the quotes of a cell that starts with a space and a quote.
        return any(value.startswith(' "') and f"{self._delimiter}{value}" in taken[0] for value in values)

    def _is_record(self, values: list[str]) -> bool:
        """Blank lines, a database's rules and row count, and a repeated header are no records."""
        if self._is_all_text and len(values) == self._width and not any(values):
            return bool(self._lines.taken[0].strip())
        is_header = values[:1] == self._names[:1] and list(map(str.strip, values)) == self._names
        return not RULE_OR_COUNT.fullmatch(self._lines.taken[0]) and any(values) and not is_header

    def _read_literally(self, line: str) -> list[str]:
        """Databases write quotes as they are, so a cell may start with a quoted word."""
        values = line.rstrip("\r\n").split(self._delimiter)
        if len(values) != self._width or any(value.count('"') % 2 for value in values):
            return []
        return [unquoted(value.strip()) for value in values]


def _next_values(reader: Iterator[list[str]]) -> list[str] | None:
    try:
        return next(reader, None)
    except csv.Error:
        return None
