"""An open file of the user's, and its bytes as text."""

import gzip
import io
import os
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import IO

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.records import InputFormat, Notify, say_nothing

MAX_EXPANSION = 200
MIN_UNPACKED_ALLOWANCE = 256 * 2**20

FORMAT_OF_ENDING = {
    ending: input_format
    for input_format, endings in {
        InputFormat.CSV: ".csv .tsv .tab .psv",
        InputFormat.EXCEL: ".xlsx .xlsm .xlsb .xls .ods",
        InputFormat.JSON: ".json .jsonl .ndjson",
        InputFormat.PARQUET: ".parquet .pq",
        InputFormat.TEXT: ".txt .text",
        InputFormat.XML: ".xml .cda .ccda",
        InputFormat.HL7: ".hl7 .er7",
        InputFormat.DOCUMENT: ".rtf .docx .doc .odt .pdf .html .htm .xhtml .md .dcm",
    }.items()
    for ending in endings.split()
}
_BLOCK = 2**16
_LONGEST_START = 2**22
_LEGACY = "Windows-1252"
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


@dataclass
class Source:
    """An open file that can be rewound. It is a member if it was found in a folder or an archive.

    With a `pipe`, it holds only what has arrived so far.
    """

    name: str
    stream: IO[bytes]
    ending: str
    is_member: bool = False
    notify: Notify = say_nothing
    pipe: io.BufferedReader | None = None

    def head(self, size: int) -> bytes:
        self.stream.seek(0)
        return self.stream.read(size)

    def receive(self) -> None:
        """Wait for the pipe to end another line. One that has long told nothing is no stream: take it all."""
        assert self.pipe is not None
        vars(self).pop("encoding", None)
        is_long = self.stream.seek(0, io.SEEK_END) > _LONGEST_START
        for block in iter(partial(self.pipe.read1, _BLOCK), b""):
            self.stream.write(block)
            if not is_long and (b"\n" in block or b"\r" in block):
                return
        self.pipe = None

    @cached_property
    def encoding(self) -> str:
        self.stream.seek(0)
        # Plain ASCII says nothing about the encoding, and the first accent may be far into a large file.
        for block in iter(partial(self.stream.read, _BLOCK), b""):
            if not block.isascii() or b"\0" in block:
                import chardet

                sample = block + self.stream.read(_BLOCK)
                encoding = chardet.detect(sample, include_encodings=_ENCODINGS)["encoding"] or "utf-8"
                return self.legacy_encoding() if encoding == _LEGACY else encoding
        return "utf-8"

    def legacy_encoding(self) -> str:
        """A few accented names cannot tell one code page from another, so the choice is said."""
        self.notify(f"Text that is not UTF-8 is read as {_LEGACY}. For another code page, give --encoding.")
        return _LEGACY


class Allowance:
    """How many more bytes one file may unpack to, with all the archives inside it."""

    def __init__(self, source: Source) -> None:
        self._name = source.name
        self._left = max(MIN_UNPACKED_ALLOWANCE, MAX_EXPANSION * source.stream.seek(0, io.SEEK_END))

    def spend(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise InputError(
                f"{self._name}: unpacks to over {MAX_EXPANSION} times its size. "
                "If you trust it, unpack it first."
            )


@contextmanager
def reading(name: str | Path) -> Iterator[None]:
    """Turns a failure of the disk, the archive or the decoder into one line that names the file."""
    try:
        yield
    except (EOFError, zlib.error, zipfile.BadZipFile, gzip.BadGzipFile, tarfile.TarError):
        raise InputError(f"{name}: the archive is damaged or cut short.") from None
    except OSError as error:
        # Windows words `strerror` in several ways, and in the user's language.
        raise InputError(
            f"{name}: {os.strerror(error.errno) if error.errno else 'cannot be read'}."
        ) from None
    except UnicodeError:
        raise InputError(f"{name}: cannot be decoded. Give its encoding with --encoding.") from None


@contextmanager
def open_text(source: Source, encoding: str | None, newline: str | None = None) -> Iterator[IO[str]]:
    """The source as text, from its start. A byte that does not decode becomes a lone surrogate."""
    encoding = encoding or source.encoding
    source.stream.seek(0)
    try:
        text = io.TextIOWrapper(source.stream, encoding, errors="surrogateescape", newline=newline)
    except LookupError:
        raise InputError(f"--encoding: there is no encoding named '{encoding}'.") from None
    try:
        if text.read(1) != "\ufeff":
            text.seek(0)
        yield text
    finally:
        if not source.stream.closed:
            text.detach()


def lines_of(text: IO[str], limit: int, name: str) -> Iterator[str]:
    """The lines of a text, of which none may be longer than `limit`."""
    while line := text.readline(limit + 1):
        if len(line) > limit:
            raise InputError(f"{name}: a line is longer than {limit:,} characters.")
        yield line


def file_name(path: str) -> str:
    """The last part of a path, on a disk or in an archive. pathlib takes longer than reading a report."""
    return path.replace(os.sep, "/").rpartition("/")[2]


def ending_of(path: str) -> str:
    stem, _, ending = file_name(path).rpartition(".")
    return f".{ending.lower()}" if stem else ""


def folder_of(path: str) -> str:
    return path.replace(os.sep, "/").rpartition("/")[0]
