"""Which reader takes a file, by its ending and its first bytes."""

import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.reading.archives import Sources, files_in
from spacy_clinnlp.tables.reading.fhir.references import Library
from spacy_clinnlp.tables.reading.formats.dialect import has_header, is_aligned_table
from spacy_clinnlp.tables.reading.sources import (
    FORMAT_OF_ENDING,
    Source,
    ending_of,
    folder_of,
    open_text,
    reading,
)
from spacy_clinnlp.tables.records import InputFormat, ReadOptions, Table

# Readers are imported by name, so that no run pays for the libraries of a format that it does not read.
_READERS = {
    InputFormat.CSV: "formats.delimited",
    InputFormat.EXCEL: "formats.excel",
    InputFormat.JSON: "formats.json_records",
    InputFormat.PARQUET: "formats.parquet",
    InputFormat.TEXT: "formats.document",
    InputFormat.DOCUMENT: "formats.document",
    InputFormat.XML: "formats.xml_reports",
    InputFormat.HL7: "hl7.reader",
}
_MAGIC = {b"PAR1": InputFormat.PARQUET, b"PK\3\4": InputFormat.EXCEL, b"\xd0\xcf\x11\xe0": InputFormat.EXCEL}
_OPENINGS = {
    InputFormat.DOCUMENT: re.compile(
        r"\s*(?:\{\\rtf|%PDF-|(?:<\?xml[^>]*>\s*)?<(?:!DOCTYPE )?(?:html|table))", re.IGNORECASE
    ),
    InputFormat.JSON: re.compile(r'\s*(?:\[\s*)?\{\s*"'),
    InputFormat.XML: re.compile(r"\s*<(?:\?xml|eCitation|!DOCTYPE|ClinicalDocument)", re.IGNORECASE),
    # A few lines of comment may come first, and a log writes the time before each message.
    InputFormat.HL7: re.compile(
        r'(?:[^\n"]*\n){0,20}?[\s\x0b]*(?:[\[\d][^\n|,;"]{0,80})?(?:MSH|FHS|BHS)\W\^'
    ),
}
_HEAD_LENGTH = 2**16
_STATUS_ENDINGS = (".hl7", ".er7", ".dcm", ".ndjson")


def read_tables(paths: Iterable[str | Path], options: ReadOptions) -> Iterator[Table]:
    """The table of each file under the paths. Its records must be read before the next table is."""
    paths = list(paths)
    is_live = options.live and not options.group_by
    sources = Sources(paths, take_all=options.input_format is not None, notify=options.notify, live=is_live)
    found = False
    with closing(Library(partial(_json_values, sources, options))) as library:
        for source in sources:
            with reading(source.name):
                for table in _tables(source, options, library):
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


def _tables(source: Source, options: ReadOptions, library: Library) -> Iterator[Table]:
    while source.pipe is not None:
        from spacy_clinnlp.tables.reading import live

        input_format = options.input_format or _format_of(source, options)
        if live.is_streamed(source, input_format):
            return live.read(source, input_format, options, library)
        source.receive()
    input_format = options.input_format or _format_of(source, options)
    read = import_module(f"{__package__}.{_READERS[input_format]}").read
    return read(source, options, library) if input_format is InputFormat.JSON else read(source, options)


def _json_values(sources: Sources, options: ReadOptions) -> Iterator[tuple[str, Any]]:
    """The values of every JSON file of the run, with their folders."""
    from spacy_clinnlp.tables.reading.formats.json_records import values_of

    for source in sources.again():
        with reading(source.name):
            is_json = (options.input_format or _format_of(source, options)) is InputFormat.JSON
            yield from (
                (folder_of(source.name), value) for value in (values_of(source, options) if is_json else ())
            )


def may_have_status(paths: Iterable[str | Path]) -> bool:
    """Whether any file is HL7, FHIR or DICOM. The output's columns are fixed before later files are read."""
    for path in map(str, paths):
        for file in files_in(path) if Path(path).is_dir() else [path]:
            with reading(file):
                if Path(file).is_file() and _has_status(file):
                    return True
    return False


def _has_status(file: str) -> bool:
    ending = ending_of(file)
    if ending == ".zip":
        with zipfile.ZipFile(file) as archive:
            return any(ending_of(name) in _STATUS_ENDINGS for name in archive.namelist())
    if FORMAT_OF_ENDING.get(ending) is InputFormat.JSON:
        with Path(file).open("rb") as stream:
            return b'"resourceType"' in stream.read(_HEAD_LENGTH)
    return ending_of(file.removesuffix(".gz")) in _STATUS_ENDINGS


def _format_of(source: Source, options: ReadOptions) -> InputFormat:
    by_magic = _MAGIC.get(source.head(4))
    by_ending = FORMAT_OF_ENDING.get(source.ending)
    if by_ending is InputFormat.DOCUMENT or (by_magic is InputFormat.EXCEL and _is_word_file(source)):
        return InputFormat.DOCUMENT
    if by_magic is not None and not (by_ending is InputFormat.TEXT and source.is_member):
        return by_magic
    # Hospital systems write tables and messages as .txt, and tab-separated text as .xls.
    if by_ending is not None and by_ending is not InputFormat.TEXT and source.ending != ".xls":
        return by_ending
    if source.head(132)[128:] == b"DICM" or source.head(5) == b"%PDF-":
        return InputFormat.DOCUMENT
    with open_text(source, options.encoding) as text:
        head = text.read(_HEAD_LENGTH)
    by_opening = next((kind for kind, opening in _OPENINGS.items() if opening.match(head)), None)
    if source.ending == ".xls" and by_opening in (InputFormat.DOCUMENT, InputFormat.XML):
        raise InputError(f"{source.name}: is a web page or XML, and no workbook. Save it as .xlsx or CSV.")
    if by_opening is not None:
        return by_opening
    if is_aligned_table(head, options):
        raise InputError(f"{source.name}: its columns are lined up with spaces. Export it as CSV.")
    if source.ending == ".xls" or options.delimiter:
        return InputFormat.CSV
    if not source.is_member and (options.header is False or set(options.named_columns) - {"text", "file"}):
        return InputFormat.CSV
    return InputFormat.CSV if has_header(head, options) else InputFormat.TEXT


def _is_word_file(source: Source) -> bool:
    if source.head(2) != b"PK":
        return False
    with zipfile.ZipFile(source.stream) as archive:
        return any(name.startswith("word/") for name in archive.namelist())
