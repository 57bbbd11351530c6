"""CSV and TSV. A record that cannot be parsed costs its own row, and reading goes on after it."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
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
_LIST_NUMBER_LENGTH = 3
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*')
_NAME = re.compile(r"[A-Z][\w'-]*(?:,? [A-Z][\w'-]*){0,2}")


def read(source: Source, options: ReadOptions) -> Iterator[Table]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_LENGTH))
    with open_text(source, options.encoding) as text:
        unread = lines_of(text, MAX_RECORD_LENGTH, source.name)
        sample = list(_sample_lines(unread))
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
        yield Table(source.name, header, _Parser(lines, delimiter, header).records())


def _sample_lines(lines: Iterator[str]) -> Iterator[str]:
    length = 0
    for count, line in enumerate(lines):
        yield line
        length += len(line)
        if length > _SAMPLE_LENGTH and (count > 10 or length > MAX_RECORD_LENGTH):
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

    def peek(self) -> str:
        """The line after the current record, if there is one."""
        if not self._again:
            self._again.extend(islice(self._lines, 1))
            self._spare += 4 * sum(map(len, self._again))
        return self._again[0] if self._again else ""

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
        self._starts_record = re.compile(rf"[^,;.:]{{1,40}}{re.escape(delimiter)}[^\s\d]")
        self._is_all_text = columns.is_all_text(header)
        # Until a record shows otherwise: each starts with an id, and the writer may not know about quotes.
        self._may_be_unquoted = delimiter in ",;"

    def records(self) -> Iterator[Record]:
        """Each record, held back by one: only the next line shows that a cell was cut at a line break."""
        held: _Row | None = None
        for row in self._rows():
            if held is not None and self._continues(held, row):
                width = min(len(held.values) + len(row.values) - 1, self._width)
                values = [*held.values, *[""] * width][:width]
                held = held._replace(
                    values=values, error=held.error or "a cell with a line break has no quotes"
                )
                continue
            if held is not None:
                yield self._record(held)
            held = row
            self._may_be_unquoted &= bool(key_of(row.values)) and "\n" not in row.text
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
        """Whether a row is the rest of the one before it."""
        is_whole = len(held.values) >= self._width and not held.error
        if is_whole and len(row.values) >= self._width and not self._is_punctuated(row):
            return False
        first = row.values[0]
        if self._width == 1 or key_of(row.values) or not any(map(str.isalpha, first)) or first[0] == "#":
            return False
        if held.error:
            return len(row.values) < self._width or self._is_punctuated(row)
        if held.text.endswith('"') or key_of(held.values[-1:]):
            return False
        if len(row.values) >= self._width and is_whole:
            return self._may_be_unquoted and not self._is_punctuated(held) and '"' not in row.text
        if len(row.values) == len(held.values) > 1 and _NAME.fullmatch(first):
            return False
        fits = len(held.values) + len(row.values) - 1 == self._width
        return fits or bool(key_of(held.values))

    def _is_punctuated(self, row: _Row) -> bool:
        """Whether the row's first delimiter is that of a sentence, as in "No effusion, no mass"."""
        before, _, after = row.text.partition(self._delimiter)
        return after[:1] == " " and before[-1:].isalpha() and '"' not in before and after[1:2] != '"'

    def _rows(self) -> Iterator[_Row]:
        lines = self._lines
        parse = partial(csv.reader, delimiter=self._delimiter, strict=True, skipinitialspace=True)
        standard = parse(lines)
        # Spark and MySQL write a quote within a cell as \".
        escaped = parse(map(methodcaller("replace", '\\"', '""'), lines))
        while True:
            lines.next_record()
            values, error = self._next_values(standard), ""
            if not lines.taken:
                return
            if values is None and any('\\"' in line for line in lines.taken):
                lines.keep_first(0)
                values = self._next_values(escaped)
            if values is None:
                lines.keep_first(1)
                values = self._read_literally(lines.taken[0])
                if not values:
                    values = lines.taken[0].split(self._delimiter, maxsplit=1)
                    error = "a quote is not closed, or not doubled"
            if error or self._is_record(values):
                yield _Row(lines.number, values, error, "".join(lines.taken).rstrip())

    def _next_values(self, reader: Iterator[list[str]]) -> list[str] | None:
        try:
            values = next(reader, None)
        except csv.Error:
            return None
        return None if values and len(self._lines.taken) > 1 and self._swallowed_records(values) else values

    def _is_record(self, values: list[str]) -> bool:
        """Blank lines, a database's rules and row count, and a repeated header are no records."""
        if self._is_all_text and len(values) == self._width and not any(values):
            return bool(self._lines.taken[0].strip())
        return not RULE_OR_COUNT.fullmatch(self._lines.taken[0]) and any(values) and values != self._names

    def _read_literally(self, line: str) -> list[str]:
        """Databases write quotes as they are, so a cell may start with a quoted word."""
        values = line.rstrip("\n").split(self._delimiter)
        if len(values) != self._width or any(value.count('"') % 2 for value in values):
            return []
        return [unquoted(value.strip()) for value in values]

    def _swallowed_records(self, values: Sequence[str]) -> bool:
        """Whether an open quote was closed by a stray one, so that a cell holds the following records."""
        first, *later = filter(str.strip, self._lines.taken)
        if self._width == 1 or first.lstrip().startswith('"') or not later:
            return False
        if not key_of(values):
            # With no ids to go by, the signs are an inch mark, and no space after line after line's comma.
            if self._delimiter not in ",;" or not _ends_at_inch_mark(values):
                return False
            lines = [line for value in values for line in value.split("\n")[1:] if line.strip()]
            return len(lines) > 1 and all(map(self._starts_record.match, lines))
        if self._delimiter not in later[0]:
            return False
        rows = [line.split(self._delimiter) for line in later]
        shape = headers.shape_of(values[0], exact=False)
        if any(len(row) < self._width or headers.shape_of(row[0], exact=False) != shape for row in rows):
            return False
        if len(values[0]) > _LIST_NUMBER_LENGTH or not values[0].isdecimal():
            return True
        return self._counts_on(values, rows)

    def _counts_on(self, values: Sequence[str], rows: Sequence[Sequence[str]]) -> bool:
        """Whether small numbers are ids. A report's own lines start with them too: "1,5 cm", "2, 3 and 4"."""
        first = values[0]
        *ids, after = (str(int(first) + step).zfill(len(first)) for step in range(1, len(rows) + 2))
        are_next = [row[0] for row in rows] == ids
        following = self._lines.peek().partition(self._delimiter)[0]
        if are_next and following == after:
            return True
        if following == ids[0] or any(row[1][:1] == " " for row in rows):
            return False
        is_decimal = len(rows[0]) == 2 and rows[0][1][:1].isdigit()
        return not is_decimal and (are_next or _ends_at_inch_mark(values))


def _ends_at_inch_mark(values: Sequence[str]) -> bool:
    """Whether the quote that closed a cell of several lines follows a digit."""
    return any(value[-1].isdigit() for value in values if "\n" in value)
