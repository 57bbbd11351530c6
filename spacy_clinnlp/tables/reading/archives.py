"""From the paths that a user gives to open files: folders, archives and standard input are unpacked."""

import gzip
import io
import os
import re
import shutil
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, cast

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.reading.sources import (
    FORMAT_OF_ENDING,
    Allowance,
    Source,
    ending_of,
    file_name,
    reading,
)
from spacy_clinnlp.tables.records import Notify, say_nothing

STANDARD_INPUT = "-"
MAX_ARCHIVE_DEPTH = 4

_ARCHIVE_ENDINGS = (".gz", ".tgz", ".tar", ".zip")
_ABOUT_THE_DATA = ("readme", "license", "licence", "manifest", "changelog", "md5sums", "sha256sums")
_BINARY = re.compile(rb"[\0-\x08]")
_IN_MEMORY = 32 * 2**20


def _is_hidden(name: str) -> bool:
    """Dot files, the resource forks that macOS puts in archives, and Excel's lock files."""
    return name.startswith((".", "__MACOSX", "~$")) and name not in (".", "..")


class Sources:
    """Every file under the given paths, in order. Each is open until the next is asked for.

    In a folder or archive, a README or an unknown ending is only counted in `skipped`, unless `take_all`.
    With `live`, a pipe that holds text is given as soon as it begins.
    """

    def __init__(
        self,
        paths: Iterable[str | Path],
        *,
        take_all: bool = False,
        notify: Notify = say_nothing,
        live: bool = False,
    ) -> None:
        self._paths = [Path(path) for path in paths]
        self._take_all, self._notify, self._is_live = take_all, notify, live
        self._piped: Source | None = None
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
            # A pattern such as *.json takes in the manifest of an earlier run.
            elif len(self._paths) == 1 or not path.name.endswith(".manifest.json"):
                yield from self._open(str(path), is_member=False)

    def again(self) -> Iterator[Source]:
        """The same files from the start, while one of them is being read. A pipe has been kept for this."""
        files = Sources(
            [path for path in self._paths if path.is_dir() or path.is_file()], take_all=self._take_all
        )
        yield from files
        if (piped := self._piped) is not None and piped.pipe is None and not piped.stream.closed:
            position = piped.stream.tell()
            yield from files._unpack(replace(piped), Allowance(piped), 0)
            piped.stream.seek(position)

    def _takes(self, path: str) -> bool:
        ending = ending_of(path)
        is_known = ending in FORMAT_OF_ENDING or ending in _ARCHIVE_ENDINGS
        name = file_name(path).lower()
        # These are the manifest of an earlier run, and the log of a Bulk Data export.
        if name.endswith(".manifest.json") or name == "log.ndjson":
            return False
        taken = self._take_all or (is_known and name.removesuffix(ending) not in _ABOUT_THE_DATA)
        self.skipped += not taken
        return taken

    def _open(self, path: str, *, is_member: bool) -> Iterator[Source]:
        with reading(path), open(path, "rb") as stream:  # noqa: PTH123
            if stream.seekable():
                source = Source(path, stream, ending_of(path), is_member, self._notify)
                yield from self._unpack(source, Allowance(source), 0)
            else:
                yield from self._open_pipe(path, stream)

    def _open_pipe(self, name: str, pipe: IO[bytes]) -> Iterator[Source]:
        with reading(name), tempfile.SpooledTemporaryFile(_IN_MEMORY) as stream:
            source = self._piped = Source(name, stream, ending_of(name), notify=self._notify)
            if self._is_live and not pipe.seekable():
                source.pipe = cast(io.BufferedReader, pipe)
                source.receive()
                if source.pipe is not None and not _BINARY.search(source.head(512)):
                    yield source
                    return
                source.pipe = None
            stream.seek(0, io.SEEK_END)
            shutil.copyfileobj(pipe, stream)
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
            if head.startswith(b"PK\3\4") and source.ending != ".docx":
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
    return Source(f"{archive.name}/{name}", held, ending_of(name), is_member=True, notify=archive.notify)


def _is_workbook(source: Source) -> bool:
    """A Word file is packed in the same way. If it is damaged, that costs only its own row."""
    if source.ending == ".docx":
        return True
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
