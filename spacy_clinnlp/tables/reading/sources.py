"""From the paths that a user gives to open files: folders, archives and standard input are unpacked."""

import gzip
import io
import os
import shutil
import sys
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import IO, cast

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.records import InputFormat

STANDARD_INPUT = "-"
MAX_EXPANSION = 200
MIN_UNPACKED_ALLOWANCE = 256 * 2**20
MAX_ARCHIVE_DEPTH = 4

FORMAT_OF_ENDING = {
    ending: input_format
    for input_format, endings in {
        InputFormat.CSV: ".csv .tsv .tab .psv",
        InputFormat.EXCEL: ".xlsx .xlsm .xlsb .xls .ods",
        InputFormat.JSON: ".json .jsonl .ndjson",
        InputFormat.PARQUET: ".parquet .pq",
        InputFormat.TEXT: ".txt .text",
        InputFormat.XML: ".xml",
        InputFormat.HL7: ".hl7 .er7",
    }.items()
    for ending in endings.split()
}
_ARCHIVE_ENDINGS = (".gz", ".tgz", ".tar", ".zip")
_ABOUT_THE_DATA = ("readme", "license", "licence", "manifest", "changelog", "md5sums", "sha256sums")
_BLOCK = 2**16
_IN_MEMORY = 32 * 2**20
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


@dataclass
class Source:
    """An open file that can be rewound. It is a member if it was found in a folder or an archive."""

    name: str
    stream: IO[bytes]
    ending: str
    is_member: bool = False

    def head(self, size: int) -> bytes:
        self.stream.seek(0)
        return self.stream.read(size)

    @cached_property
    def encoding(self) -> str:
        self.stream.seek(0)
        # Plain ASCII says nothing about the encoding, and the first accent may be far into a large file.
        for block in iter(partial(self.stream.read, _BLOCK), b""):
            if not block.isascii() or b"\0" in block:
                import chardet

                sample = block + self.stream.read(_BLOCK)
                return chardet.detect(sample, include_encodings=_ENCODINGS)["encoding"] or "utf-8"
        return "utf-8"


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
def open_text(source: Source, encoding: str | None) -> Iterator[IO[str]]:
    """The source as text, from its start. A byte that does not decode becomes a lone surrogate."""
    encoding = encoding or source.encoding
    source.stream.seek(0)
    try:
        text = io.TextIOWrapper(source.stream, encoding, errors="surrogateescape")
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


def _is_hidden(name: str) -> bool:
    """Dot files, the resource forks that macOS puts in archives, and Excel's lock files."""
    return name.startswith((".", "__MACOSX", "~$")) and name not in (".", "..")


class Sources:
    """Every file under the given paths, in order. Each is open until the next is asked for.

    In a folder or archive, a README or an unknown ending is only counted in `skipped`, unless `take_all`.
    """

    def __init__(self, paths: Iterable[str | Path], *, take_all: bool = False) -> None:
        self._paths = [Path(path) for path in paths]
        self._take_all = take_all
        self.skipped = 0
        for path in self._paths:
            if str(path) != STANDARD_INPUT:
                with reading(path):
                    path.stat()

    def __iter__(self) -> Iterator[Source]:
        for path in self._paths:
            if str(path) == STANDARD_INPUT:
                yield from self._open_pipe("standard input", sys.stdin.buffer)
            elif path.is_dir():
                for member in files_in(str(path)):
                    if self._takes(member):
                        yield from self._open(member, is_member=True)
            else:
                yield from self._open(str(path), is_member=False)

    def _takes(self, path: str) -> bool:
        ending = ending_of(path)
        is_known = ending in FORMAT_OF_ENDING or ending in _ARCHIVE_ENDINGS
        taken = self._take_all or (
            is_known and file_name(path).lower().removesuffix(ending) not in _ABOUT_THE_DATA
        )
        self.skipped += not taken
        return taken

    def _open(self, path: str, *, is_member: bool) -> Iterator[Source]:
        with reading(path), open(path, "rb") as stream:  # noqa: PTH123
            if stream.seekable():
                source = Source(path, stream, ending_of(path), is_member)
                yield from self._unpack(source, Allowance(source), 0)
            else:
                yield from self._open_pipe(path, stream)

    def _open_pipe(self, name: str, pipe: IO[bytes]) -> Iterator[Source]:
        with reading(name), tempfile.SpooledTemporaryFile(_IN_MEMORY) as stream:
            shutil.copyfileobj(pipe, stream)
            source = Source(name, stream, ending_of(name))
            yield from self._unpack(source, Allowance(source), 0)

    def _unpack(self, source: Source, allowance: Allowance, depth: int) -> Iterator[Source]:
        head = source.head(512)
        source.stream.seek(0)
        if head.startswith(b"\x1f\x8b"):
            inner = self._gunzip(source, allowance)
        elif head[257:263] in (b"ustar\0", b"ustar ") and b"\0" in head[:100]:
            inner = self._untar(source)
        elif head.startswith((b"PK\3\4", b"PK\5\6")) and not _is_workbook(source):
            inner = self._unzip(source, allowance)
        else:
            if head.startswith(b"PK\3\4"):
                allowance.spend(sum(member.file_size for member in zipfile.ZipFile(source.stream).infolist()))
            yield source
            return
        if depth == MAX_ARCHIVE_DEPTH:
            raise InputError(f"{source.name}: archives are nested more than {MAX_ARCHIVE_DEPTH} deep.")
        for member in inner:
            yield from self._unpack(member, allowance, depth + 1)

    def _gunzip(self, source: Source, allowance: Allowance) -> Iterator[Source]:
        with gzip.GzipFile(fileobj=source.stream, mode="rb") as stream:
            for block in iter(partial(stream.read, 2**20), b""):
                allowance.spend(len(block))
            ending = ending_of(source.name[: -len(".gz")]) if source.ending == ".gz" else source.ending
            yield replace(source, stream=cast(IO[bytes], stream), ending=ending)

    def _untar(self, source: Source) -> Iterator[Source]:
        with tarfile.open(fileobj=source.stream, mode="r:") as archive:
            for member in iter(archive.next, None):
                # It would otherwise remember every member.
                archive.members.clear()  # type: ignore[attr-defined]
                # A sparse member could stand for any number of zeros.
                if member.isreg() and not member.issparse() and self._takes_member(member.name):
                    stream = cast(IO[bytes], archive.extractfile(member))
                    yield _member(source, member.name, stream, member.size)

    def _unzip(self, source: Source, allowance: Allowance) -> Iterator[Source]:
        with zipfile.ZipFile(source.stream) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            members = [member for member in members if self._takes_member(member.filename)]
            allowance.spend(sum(member.file_size for member in members))
            for member in sorted(members, key=lambda member: member.filename.split("/")):
                try:
                    stream = archive.open(member)
                except RuntimeError:
                    raise InputError(
                        f"{source.name}: has a password or an unusual compression. Unpack it first."
                    ) from None
                with stream:
                    yield _member(source, member.filename, stream, member.file_size)

    def _takes_member(self, name: str) -> bool:
        return not any(map(_is_hidden, name.split("/"))) and self._takes(name)


def _member(archive: Source, name: str, stream: IO[bytes], size: int) -> Source:
    # Rewinding a compressed stream unpacks it again from its start, so small members are held in memory.
    held = io.BytesIO(stream.read()) if size <= _IN_MEMORY else stream
    return Source(f"{archive.name}/{name}", held, ending_of(name), is_member=True)


def _is_workbook(source: Source) -> bool:
    with zipfile.ZipFile(source.stream) as archive:
        return not {"[Content_Types].xml", "mimetype"}.isdisjoint(archive.namelist())


def files_in(folder: str) -> Iterator[str]:
    """The files of a folder and its subfolders that are not hidden, by name."""
    with reading(folder), os.scandir(folder) as entries:
        found = sorted((entry.name, entry.is_dir()) for entry in entries if not _is_hidden(entry.name))
    for name, is_folder in found:
        path = os.path.join(folder, name)  # noqa: PTH118
        if not is_folder:
            yield path
        # A link or a junction to a folder above would lead round for ever.
        elif not Path(folder).resolve().is_relative_to(Path(path).resolve()):
            yield from files_in(path)
