"""Which reader takes a file, by its ending and its first bytes."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from importlib import import_module
from pathlib import Path

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.reading.formats.dialect import has_header, is_aligned_table
from spacy_clinnlp.tables.reading.sources import (
    FORMAT_OF_ENDING,
    Source,
    Sources,
    ending_of,
    files_in,
    open_text,
    reading,
)
from spacy_clinnlp.tables.records import InputFormat, ReadOptions, Table

# Readers are imported by name, so that no run pays for the libraries of a format that it does not read.
_READERS = {
    InputFormat.CSV: "delimited",
    InputFormat.EXCEL: "excel",
    InputFormat.JSON: "json_records",
    InputFormat.PARQUET: "parquet",
    InputFormat.TEXT: "plain",
    InputFormat.XML: "openi",
    InputFormat.HL7: "hl7",
}
_MAGIC = {b"PAR1": InputFormat.PARQUET, b"PK\3\4": InputFormat.EXCEL, b"\xd0\xcf\x11\xe0": InputFormat.EXCEL}
_OPENINGS = {
    InputFormat.HL7: re.compile(r"[\s\x0b]*(?:MSH|FHS|BHS)\W\^"),
    InputFormat.JSON: re.compile(r'\s*(?:\[\s*)?\{\s*"'),
    InputFormat.XML: re.compile(r"\s*<(?:\?xml|eCitation|html|table|!DOCTYPE)", re.IGNORECASE),
}
_HEAD_LENGTH = 2**16


def read_tables(paths: Iterable[str | Path], options: ReadOptions) -> Iterator[Table]:
    """The table of each file under the paths. Its records must be read before the next table is."""
    paths = list(paths)
    sources = Sources(paths, take_all=options.input_format is not None)
    found = False
    for source in sources:
        with reading(source.name):
            for table in _reader(options.input_format or _format_of(source, options))(source, options):
                found = True
                yield table
    if not found:
        advice = " To read files with other endings, give --input-format." if sources.skipped else ""
        raise InputError(f"{', '.join(map(str, paths))}: found no file with reports.{advice}")
    if sources.skipped:
        options.notify(
            f"Skipped {sources.skipped:,} file(s), such as a README or an unknown ending. "
            "--input-format reads all."
        )


@cache
def _reader(input_format: InputFormat) -> Callable[[Source, ReadOptions], Iterator[Table]]:
    return import_module(f"{__package__}.formats.{_READERS[input_format]}").read


def may_have_status(paths: Iterable[str | Path]) -> bool:
    """Whether any file is HL7 or FHIR. The output's columns are fixed before later files are read."""
    for path in map(str, paths):
        for file in files_in(path) if Path(path).is_dir() else [path]:
            kind = FORMAT_OF_ENDING.get(ending_of(file))
            if kind is InputFormat.HL7:
                return True
            if kind is InputFormat.JSON and Path(file).is_file():
                with reading(file), Path(file).open("rb") as stream:
                    if b'"resourceType"' in stream.read(_HEAD_LENGTH):
                        return True
    return False


def _format_of(source: Source, options: ReadOptions) -> InputFormat:
    by_magic = _MAGIC.get(source.head(4))
    by_ending = FORMAT_OF_ENDING.get(source.ending)
    if by_magic is not None and not (by_ending is InputFormat.TEXT and source.is_member):
        return by_magic
    # Hospital systems write tables and messages as .txt, and tab-separated text as .xls.
    if by_ending is not None and by_ending is not InputFormat.TEXT and source.ending != ".xls":
        return by_ending
    with open_text(source, options.encoding) as text:
        head = text.read(_HEAD_LENGTH)
    for input_format, opening in _OPENINGS.items():
        if opening.match(head):
            return input_format
    if is_aligned_table(head, options):
        raise InputError(f"{source.name}: its columns are lined up with spaces. Export it as CSV.")
    if source.ending == ".xls" or options.delimiter:
        return InputFormat.CSV
    if not source.is_member and (options.header is False or set(options.named_columns) - {"text", "file"}):
        return InputFormat.CSV
    return InputFormat.CSV if has_header(head, options) else InputFormat.TEXT
