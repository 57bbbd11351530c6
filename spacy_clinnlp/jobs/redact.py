"""The work of `clinnlp redact`: each report's redacted text, written whole or not at all."""

import io
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from spacy_clinnlp.analysis import Analysis
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.jobs.engine import Engine
from spacy_clinnlp.jobs.models import REDACT, ModelOptions, load_model
from spacy_clinnlp.jobs.tally import Tally
from spacy_clinnlp.jobs.tasks import Layout, Result, RowMaker
from spacy_clinnlp.jobs.workers import choose_count, start_workers
from spacy_clinnlp.tables.reading.dispatch import may_have_status
from spacy_clinnlp.tables.reading.reports import read_reports
from spacy_clinnlp.tables.records import WITHDRAWN, Columns, Notify, ReadOptions, Report, Row
from spacy_clinnlp.tables.writing.atomic import check_outputs, claimed, new_draft, whole_file
from spacy_clinnlp.tables.writing.keys import PLACE_COLUMNS, place_of, status_of
from spacy_clinnlp.tables.writing.writers import Write, open_table, table_ending

_TEXTS: Columns = {"row": int, "text": str, "error": str}


@dataclass(frozen=True)
class _Redaction:
    model: ModelOptions

    def start(self) -> RowMaker:
        return _RedactedRows(self.model)


class _RedactedRows(RowMaker):
    layout = Layout(_TEXTS, {"kind": str})

    def __init__(self, model: ModelOptions) -> None:
        self.engine = Engine(lambda: load_model(model, only=REDACT))

    def result_of(self, analysis: Analysis) -> Result:
        kinds = [{"kind": identifier.kind} for identifier in analysis.identifiers or ()]
        return Result({"text": analysis.safe_text()}, kinds, "")


def redact_files(
    inputs: Sequence[Path],
    output: Path | None,
    crosswalk: Path | None,
    reading: ReadOptions,
    model: ModelOptions,
    workers: int | None = None,
) -> tuple[Tally, Counter[str]]:
    """Redact every report, and count the identifiers by kind. A report that fails is written without text."""
    tally = Tally()
    counts: Counter[str] = Counter()
    if crosswalk and output and not output.is_dir():
        check_outputs([output, crosswalk], inputs)
    if crosswalk and output and output.resolve() in crosswalk.resolve().parents:
        raise InputError(
            f"{crosswalk}: identifies patients, so it cannot go in {output}. Name another place."
        )
    with ExitStack() as stack:
        locate = crosswalk and stack.enter_context(_crosswalk(crosswalk, inputs, reading.notify))
        reports: Iterator[Report] = stack.enter_context(closing(read_reports(inputs, reading)))
        first = list(islice(reports, 1))
        has_status = any(report.status for report in first) or may_have_status(inputs)
        columns = {"row": int, **({"status": str} if has_status else {}), **_TEXTS}
        write = stack.enter_context(_destination(output, inputs, columns, reading.notify))
        count, reports = choose_count(workers, model, chain(first, reports))
        pool = stack.enter_context(start_workers(_Redaction(model), count))
        for batch, results in pool.results(reports):
            rows = []
            for report, (row, identifiers, error) in zip(batch, results, strict=True):
                if tally.add(error):
                    reading.notify(f"Report {tally.reports:,} was not written: {error}")
                counts.update(identifier["kind"] for identifier in identifiers)
                rows.append({"row": tally.reports, **status_of(report, has_status), **row})
            write(rows)
            if locate:
                locate(list(map(place_of, rows, batch)))
    return tally, counts


@contextmanager
def _destination(
    output: Path | None, inputs: Sequence[Path], columns: Columns, notify: Notify
) -> Iterator[Write]:
    if output is None or str(output) == "-":
        with tempfile.TemporaryFile() as draft, io.TextIOWrapper(draft, "utf-8", newline="") as stream:
            yield _texts_to(stream)
            stream.seek(0)
            # As bytes, so that a pipe gets UTF-8 and the text's own line ends, whatever the system.
            shutil.copyfileobj(draft, sys.stdout.buffer)
            sys.stdout.buffer.flush()
    elif output.suffix.lower() == ".txt":
        with whole_file(output, inputs) as path, path.open("w", encoding="utf-8", newline="") as stream:
            yield _texts_to(stream)
    elif output.suffix and not output.is_dir():
        ending = table_ending(output)
        with whole_file(output, inputs) as path, open_table(path, ending, columns, notify) as write:
            yield write
    else:
        with _whole_folder(output, inputs) as folder:
            yield _files_in(folder)


@contextmanager
def _crosswalk(path: Path, inputs: Sequence[Path], notify: Notify) -> Iterator[Write]:
    ending = table_ending(path)
    # A file's name may identify its patient.
    with (
        whole_file(path, inputs, private=True) as draft,
        open_table(draft, ending, PLACE_COLUMNS, notify) as write,
    ):
        yield write


def _bare_text(row: Row) -> str | None:
    """Where there is no column for its status, a withdrawn report says so in its first line."""
    if row.get("error") == WITHDRAWN:
        return f"[WITHDRAWN: {row['status']}]\n{row.get('text', '')}"
    return row.get("text")


def _texts_to(stream: TextIO) -> Write:
    """One text comes out as it went in. Several have a line with a form feed between them."""
    previous: str | None = None

    def write(rows: Sequence[Row]) -> None:
        nonlocal previous
        for row in rows:
            if previous is not None:
                stream.write("\f\n" if previous.endswith("\n") else "\n\f\n")
            previous = _bare_text(row) or ""
            stream.write(previous)

    return write


def _files_in(folder: Path) -> Write:
    """The files are numbered, because an input's name may identify its patient."""

    def write(rows: Sequence[Row]) -> None:
        for row in rows:
            if (text := _bare_text(row)) is not None:
                (folder / f"{row['row']:06}.txt").write_text(text, encoding="utf-8", newline="")

    return write


@contextmanager
def _whole_folder(output: Path, inputs: Sequence[Path]) -> Iterator[Path]:
    """A hidden folder that takes the output's name if the block ends without an error."""
    target = output.resolve()
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise InputError(f"{output}: exists already. Name a new or empty folder.")
    if any(target.is_relative_to(path.resolve()) for path in inputs):
        raise InputError(f"{output}: is in an input folder. Name a folder outside it.")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            scratch = new_draft(target)
            scratch.mkdir(0o700)
            stack.callback(shutil.rmtree, scratch, ignore_errors=True)
            stack.enter_context(claimed(scratch))
            draft = Path(scratch, "texts")
            draft.mkdir()
            yield draft
            if target.exists():
                shutil.copymode(target, draft)
                target.rmdir()
            draft.rename(target)
    except OSError as error:
        raise InputError(f"{output}: {error.strerror}.") from None
