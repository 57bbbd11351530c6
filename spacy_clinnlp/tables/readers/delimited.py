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
from spacy_clinnlp.tables import columns, headers
from spacy_clinnlp.tables.records import MAX_RECORD_LENGTH, Header, ReadOptions, Record, Table
from spacy_clinnlp.tables.sources import Source, lines_of, open_text

_DELIMITERS = ",\t;|"
# The unit separator stands for "one column", in which commas need no quotes.
_NO_DELIMITER = "\x1f"
_SAMPLE_LENGTH = 2**18
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*')
_RULE_OR_COUNT = re.compile(
    r"[-=+|,;\s]*|\s*\(?(?:(?:total:? )?\d+ (?:row|record|report)s?(?: affected| selected)?|total:? \d+)"
    r"[.)]?[,;|\s]*",
    re.IGNORECASE,
)
_DIGITS = re.compile(r"\d+")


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
        delimiter = options.delimiter or (hint and hint[1]) or _best_delimiter(sample, options, source.ending)
        rows, ends = _sample_rows(sample, delimiter)
        header, first = headers.read_header(rows, options, source.name, _usual_width(rows))
        start = ends[first - 1] if first else 0
        lines = _Lines(chain(sample[start:], unread), start + bool(hint), source.name)
        yield Table(source.name, header, _Parser(lines, delimiter, header).records())


def has_header(head: str, options: ReadOptions) -> bool:
    """Whether the start of a file with no telling ending is that of a table, and not of one report."""
    lines = head.splitlines(keepends=True)
    delimiter = options.delimiter or _best_delimiter(lines, options, "")
    rows, ends = _sample_rows(lines, delimiter)
    position = headers.find_header(rows, options)
    if position is None:
        return False
    header, body = rows[position], rows[position + 1 :]
    if len(header) == 1:
        named = header[0].strip() in ("text", "report_text", "report", *options.text_columns)
        return position == 0 and named
    # A report may be laid out as a form, with a heading at the start of each line.
    if (
        any(columns.section_of(row[0]) for row in body if len(row[0]) < 40 and row != header)
        or ", " in lines[ends[position] - 1]
    ):
        return False
    fitting = sum(len(header) in (len(row), columns.filled(row)) for row in body)
    if columns.known_names(header, options):
        return 2 * fitting > len(body) and not any(name.strip().endswith(":") for name in header)
    return (
        position == 0 and fitting >= max(2, len(body) - 1) and all(len(name.split()) == 1 for name in header)
    )


def _sample_lines(lines: Iterator[str]) -> Iterator[str]:
    length = 0
    for count, line in enumerate(lines):
        yield line
        length += len(line)
        if length > _SAMPLE_LENGTH and (count > 10 or length > MAX_RECORD_LENGTH):
            return


def _sample_rows(lines: Sequence[str], delimiter: str) -> tuple[list[list[str]], list[int]]:
    """The first rows that hold anything, read leniently, and how many lines end with each."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows, ends = [], []
    try:
        for row in islice(filter(columns.filled, reader), headers.SEARCH_ROWS):
            rows.append(row)
            ends.append(reader.line_num)
    except csv.Error:
        pass  # The parser proper reports the record.
    return rows, ends


def _usual_width(rows: Sequence[Sequence[str]]) -> int:
    widths = [len(row) for row in rows] or [1]
    return max(widths, key=widths.count)


def _best_delimiter(lines: Sequence[str], options: ReadOptions, ending: str) -> str:
    """The delimiter under which the header has known names and the rows are as wide as it is."""

    def fit(delimiter: str) -> tuple[int, float, bool, int]:
        rows, _ = _sample_rows(lines, delimiter)
        position = headers.find_header(rows, options)
        if not rows or (position is None and options.header):
            return (-1, 0, False, len(rows[0]) if rows else 0)
        is_bare = position is None
        position = position or 0
        width = len(rows[position]) if not is_bare else _usual_width(rows)
        share = sum(width in (len(row), columns.filled(row)) for row in rows[position:]) / len(
            rows[position:]
        )
        known = columns.known_names(rows[position], options) if not is_bare else 0
        if delimiter == _NO_DELIMITER:
            share = 0.8 if is_bare else 0.4
        elif width == 1 or (is_bare and _only_in_sentences(lines, delimiter, rows)):
            return (-1, 0, False, 0)
        return (min(known, 1), share, (delimiter == "\t") == (ending != ".csv"), width)

    return max(_NO_DELIMITER + _DELIMITERS, key=fit)


def _only_in_sentences(lines: Sequence[str], delimiter: str, rows: Sequence[Sequence[str]]) -> bool:
    """Whether each delimiter is punctuation, as in "No effusion, no mass", rather than after an id."""
    spaced = all(line.count(delimiter) == line.count(delimiter + " ") for line in lines)
    return spaced and not all(map(_key_of, rows))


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
        self._starts_record = re.compile(rf"[^,;.:]{{1,40}}{re.escape(delimiter)}[^\s\d]")
        self._is_all_text = self._width == 1 or all(map(columns.section_of, header.names))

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
        if held is not None:
            yield self._record(held)

    def _record(self, row: _Row) -> Record:
        values, error = row.values, row.error
        if not error and len(values) > self._width and columns.filled(values[self._width :]):
            error = f"{len(values)} cells under {self._width} columns; a cell may lack quotes"
        if not error:
            return Record(values)
        return Record(_key_of(values) if self._width > 1 else [], f"line {row.line}: {error}")

    def _continues(self, held: _Row, row: _Row) -> bool:
        """Whether a row is the rest of the one before it."""
        is_whole = len(held.values) >= self._width and not held.error
        if is_whole and len(row.values) >= self._width and not self._is_punctuated(row):
            return False
        first = row.values[0]
        if self._width == 1 or _key_of(row.values) or not any(map(str.isalpha, first)) or first[0] == "#":
            return False
        if held.error:
            return len(row.values) < self._width or self._is_punctuated(row)
        if held.text.endswith('"') or _key_of(held.values[-1:]):
            return False
        if len(row.values) >= self._width and is_whole:
            return bool(_key_of(held.values)) and not self._is_punctuated(held)
        fits = len(held.values) + len(row.values) - 1 == self._width
        return fits or bool(_key_of(held.values))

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
        # In a table of nothing but text, only its position ties a result to its report.
        if self._is_all_text and len(values) == self._width and not any(values):
            return bool(self._lines.taken[0].strip())
        return not _RULE_OR_COUNT.fullmatch(self._lines.taken[0]) and any(values) and values != self._names

    def _read_literally(self, line: str) -> list[str]:
        """Databases write quotes as they are, so a cell may start with a quoted word."""
        values = line.rstrip("\n").split(self._delimiter)
        if len(values) != self._width or any(value.count('"') % 2 for value in values):
            return []
        return [_unquoted(value.strip()) for value in values]

    def _swallowed_records(self, values: Sequence[str]) -> bool:
        """Whether an open quote was closed by a stray one, so that a cell holds the following records."""
        if self._width == 1 or "\n" in values[0]:
            return False
        first = _DIGITS.sub("0", values[0])
        if "0" in first:
            later = [line.split(self._delimiter) for line in self._lines.taken[1:] if line.strip()]
            fit = [len(cells) >= self._width and _DIGITS.sub("0", cells[0]) == first for cells in later]
            return bool(fit) and all(fit)
        # With no ids to go by, the sign is a comma with no space after it, on line after line of the cell.
        lines = [line for value in values for line in value.split("\n")[1:] if line.strip()]
        return self._delimiter in ",;" and len(lines) > 1 and all(map(self._starts_record.match, lines))


def _key_of(values: Sequence[str]) -> list[str]:
    """The first cell of a broken record if it is an id. The others may have shifted into the wrong column."""
    key = _unquoted(values[0].strip()) if values else ""
    return [key] if len(key.split()) == 1 and _DIGITS.search(key) else []


def _unquoted(value: str) -> str:
    return value[1:-1] if value.startswith('"') and value.endswith('"') else value
