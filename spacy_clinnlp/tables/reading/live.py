"""Standard input that stays open: each report is given as soon as it has arrived, so its sender can wait."""

import re
from collections.abc import Iterator
from itertools import chain, groupby, islice
from typing import Any

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.reading import choosing
from spacy_clinnlp.tables.reading.fhir import reader as fhir
from spacy_clinnlp.tables.reading.fhir.references import Library, is_resource
from spacy_clinnlp.tables.reading.formats import delimited, json_records
from spacy_clinnlp.tables.reading.hl7 import reader as hl7
from spacy_clinnlp.tables.reading.hl7.messages import whole_messages
from spacy_clinnlp.tables.reading.sources import Source
from spacy_clinnlp.tables.records import Cells, Header, InputFormat, ReadOptions, Record, Table

_BLOCK = 2**16
_LINE_END = re.compile(rb"(?<=\n)")
_SEGMENT_END = re.compile(rb"(?<=[\r\n\x1c])")


class Lines:
    """The lines of a pipe. Unlike a text file, it never waits to see what follows a carriage return."""

    def __init__(self, source: Source, ends: re.Pattern[bytes], encoding: str) -> None:
        self._source, self._ends, self._encoding = source, ends, encoding
        self._ready: list[bytes] = []

    def has_arrived(self) -> bool:
        """Whether a line that holds anything can be read without waiting."""
        return any(line.strip() for line in reversed(self._ready))

    def __iter__(self) -> Iterator[str]:
        source, partial = self._source, bytearray()
        block = source.head(-1).removeprefix(b"\xef\xbb\xbf")
        while block:
            *whole, rest = self._ends.split(block)
            if whole:
                whole[0], partial = bytes(partial) + whole[0], bytearray()
            partial += rest
            if len(partial) > json_records.MAX_DOCUMENT_LENGTH:
                raise InputError(
                    f"{source.name}: a line is longer than {json_records.MAX_DOCUMENT_LENGTH:,} bytes."
                )
            self._ready = whole[::-1]
            while self._ready:
                yield self._ready.pop().decode(self._encoding, "surrogateescape")
            block = source.pipe.read1(_BLOCK) if source.pipe else b""
        if partial:
            yield partial.decode(self._encoding, "surrogateescape")


def is_streamed(source: Source, input_format: InputFormat) -> bool:
    """Whether what has arrived starts a series of reports, and not one file that must end first."""
    head = source.head(-1)
    if input_format is InputFormat.HL7:
        return True
    line, is_whole, rest = head.lstrip().partition(b"\n")
    if input_format is InputFormat.CSV:
        return b"\n" in rest.lstrip() and head.count(b'"') % 2 == 0
    return (
        bool(is_whole)
        and input_format is InputFormat.JSON
        and line[:1] + line.rstrip()[-1:] in (b"{}", b'""')
    )


def read(
    source: Source, input_format: InputFormat, options: ReadOptions, library: Library
) -> Iterator[Table]:
    if input_format is InputFormat.HL7:
        segments = Lines(source, _SEGMENT_END, options.encoding or "utf-8")
        yield hl7.table(source.name, whole_messages(segments, source.legacy_encoding), options.notify)
        return
    lines = Lines(source, _LINE_END, options.encoding or source.encoding)
    if input_format is InputFormat.CSV:
        yield delimited.table(source, iter(lines), options, lines.has_arrived)
    else:
        yield from _JsonLines(source.name, options, library).tables(json_records.line_values(lines))


class _JsonLines:
    """Lines in a row with the same fields are one table. A bad line fails its row, and the stream goes on."""

    def __init__(self, source: str, options: ReadOptions, library: Library) -> None:
        self._source, self._options, self._library = source, options, library
        self._has_text: tuple[str, ...] = ()
        self._count = 0

    def tables(self, values: Iterator[Any]) -> Iterator[Table]:
        # The first line may be a whole file, such as {"reports": [...]}.
        first = [
            row
            for value in islice(values, 1)
            for row in ([value] if is_resource(value) else json_records.unwrapped(value, self._options))
        ]
        for is_fhir, run in groupby(chain(first, values), is_resource):
            if is_fhir:
                yield fhir.table(self._source, run, self._library)
                continue
            for names, records in groupby(map(self._record, run), lambda pair: pair[0]):
                yield Table(
                    self._source,
                    Header(names or [*self._options.other_columns, "text"]),
                    (record for _, record in records),
                    text_columns=() if names else ["text"],
                    first_record=self._count,
                    is_ready=lambda: False,
                )

    def _record(self, value: Any) -> tuple[tuple[str, ...], Record]:
        """The names of a line's fields, and its values. One that cannot be read has no names."""
        self._count += 1
        fields = json_records.fields_of(value)
        if isinstance(fields, Record):
            return (), fields
        header, options = Header(fields), self._options
        if options.text_columns and not any(map(header.positions, options.text_columns)):
            return (), Record((), "the record has no field that --text-column names")
        # As in a file, a field that this line lacks is empty.
        fields.update((name, "") for name in options.named_columns if not header.positions(name))
        names, values = tuple(fields), list(fields.values())
        if names != self._has_text and not options.text_columns:
            try:
                choosing.choose_text_columns(Header(names), [values], self._source, options.other_columns)
            except InputError:
                kept = [Cells(Header(names), values)[name] for name in options.other_columns]
                return (), Record(kept, "say which fields hold the text, with --text-column")
            self._has_text = names
        return names, Record(values)
