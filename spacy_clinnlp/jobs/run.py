"""A whole run: read the reports, label them, and write every table or none."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

from spacy_clinnlp.corrections.matching import Reviewed
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.jobs.kept import DateShifter, holds_report_text
from spacy_clinnlp.jobs.labelling import Labelling
from spacy_clinnlp.jobs.manifest import Manifest, manifest_beside, options_of
from spacy_clinnlp.jobs.models import ModelOptions
from spacy_clinnlp.jobs.tally import Tally
from spacy_clinnlp.jobs.tasks import Layout, Result
from spacy_clinnlp.jobs.workers import choose_count, start_workers
from spacy_clinnlp.tables.reading.dispatch import may_have_status
from spacy_clinnlp.tables.records import Columns, Notify, OutputFormat, ReadOptions, Report, Row, column_key
from spacy_clinnlp.tables.writing.atomic import whole_files
from spacy_clinnlp.tables.writing.keys import Keys, pseudonym_key, with_masked_ids
from spacy_clinnlp.tables.writing.omop import NoteNlp
from spacy_clinnlp.tables.writing.writers import open_table, standard_output, table_ending

_FAILURES_SHOWN = 10
_SETTLED = ("", "final", "current", "unknown")


@dataclass(frozen=True, kw_only=True)
class Job:
    """What to write. With the OMOP format and no `mentions`, `output` itself is the NOTE_NLP table."""

    output: Path
    mentions: Path | None = None
    crosswalk: Path | None = None
    output_format: OutputFormat | None = None
    findings: Sequence[str] = ()
    keep: Sequence[str] = ()
    id_columns: Sequence[str] = ()
    date_columns: Sequence[str] = ()
    workers: int | None = None
    corrections: Sequence[Path] = ()

    @property
    def is_streamed(self) -> bool:
        """Whether `output` is JSON Lines on standard output."""
        return str(self.output) == "-"

    @property
    def paths(self) -> dict[str, Path]:
        """Each table's file."""
        paths = {"reports": self.output, "mentions": self.mentions, "crosswalk": self.crosswalk}
        if self.output_format is OutputFormat.OMOP and self.mentions is None:
            paths.update(reports=None, mentions=self.output)
        return {table: path for table, path in paths.items() if path is not None}


def run_job(inputs: Sequence[Path], job: Job, reading: ReadOptions, model: ModelOptions) -> Tally:
    """Write the job's tables, and count its reports. On bad input it raises, with nothing written."""
    tally, notify = Tally(), reading.notify
    paths = job.paths
    files = {table: path for table, path in paths.items() if not (job.is_streamed and path is job.output)}
    endings = [table_ending(path) for path in files.values()]
    # Whoever writes to a pipe may be waiting for each answer.
    is_live = job.is_streamed and not all(path.is_file() or path.is_dir() for path in inputs)
    _check_keys(job)
    key = pseudonym_key(has_crosswalk=job.crosswalk is not None, notify=notify) if job.id_columns else b""
    settings = Labelling(
        model, "mentions" in paths, job.output_format is OutputFormat.CHEXPERT, findings=job.findings
    )
    if settings.chexpert and job.findings:
        raise InputError("--format chexpert has its own columns, so --findings cannot choose them.")
    reading = replace(reading, required=[*job.keep, *job.id_columns, *job.date_columns], live=is_live)
    if settings.chexpert and reading.header:
        reading = replace(reading, header=None)
    private = [job.crosswalk] if job.crosswalk else []
    with ExitStack() as stack:
        outputs = [*files.values(), *map(manifest_beside, files.values())]
        drafts = stack.enter_context(
            whole_files(outputs, [*inputs, *model.rule_files, *job.corrections], private)
        )
        reviewed, manifest = (
            Reviewed(inputs, reading, job.corrections, model),
            Manifest(inputs, job.corrections),
        )
        settings = replace(settings, reviews=reviewed.located.reviews)
        workers = stack.enter_context(start_workers(settings, 1)) if is_live else None
        # Otherwise the first report is read before the pipeline loads, to name a wrong column at once.
        reports: Iterator[Report] = stack.enter_context(closing(reviewed.corrected()))
        first = list(islice(reports, 1))
        has_status = any(report.status for report in first) or may_have_status(inputs)
        reports = chain(first, reports)
        if job.id_columns:
            reports = (with_masked_ids(report, job.id_columns) for report in reports)
        if workers is None:
            count, reports = choose_count(job.workers, model, reports)
            workers = stack.enter_context(start_workers(settings, count))
        tables = _Tables(job, workers.layout, key, has_status, notify)
        writers = {
            table: stack.enter_context(open_table(draft, ending, tables.columns[table], notify))
            for table, draft, ending in zip(files, drafts, endings, strict=False)
        }
        writers.update(
            (table, standard_output(tables.columns[table])) for table in paths.keys() - files.keys()
        )
        open_to_others = drafts[: len(files)]
        for batch, results in workers.results(reports, one_by_one=is_live):
            if job.keep and open_to_others and any(holds_report_text(one, job.keep) for one in batch):
                notify("A kept column holds text that is not redacted, so only you can read the output.")
                while open_to_others:
                    open_to_others.pop().chmod(0o600)
            rows = tables.rows(batch, results, tally)
            for table, write in writers.items():
                write(rows[table])
            manifest.add(batch, rows["reports"])
        options = options_of(
            reading,
            model,
            format=job.output_format,
            findings=job.findings,
            keep=job.keep,
            id_columns=job.id_columns,
            date_columns=job.date_columns,
        )
        manifest.write(drafts[len(files) :], workers.layout.pipeline or {}, options, tally)
    tables.report(tally)
    return tally


def _check_keys(job: Job) -> None:
    kept = set(map(column_key, job.keep))
    for name in job.id_columns:
        if column_key(name) in kept:
            raise InputError(
                f"'{name}' is given to --id-column, which hides it, and to --keep, which shows it."
            )
    if "reports" not in job.paths and len(job.keep) + len(job.id_columns) > 1:
        raise InputError("NOTE_NLP has one key, note_id. For more, give --mentions too: -o then holds them.")
    if "reports" not in job.paths and job.id_columns and not job.crosswalk:
        raise InputError(
            "note_id is a whole number, so it cannot hold a pseudonym. "
            "Give --mentions or --crosswalk too, which tie each row number to its pseudonym."
        )


class _Tables:
    """Puts each report's keys on its results."""

    def __init__(self, job: Job, layout: Layout, key: bytes, has_status: bool, notify: Notify) -> None:
        self._notify, self._has_crosswalk = notify, job.crosswalk is not None
        self._is_chexpert = job.output_format is OutputFormat.CHEXPERT
        taken = [*layout.columns, *(layout.detail_columns if "mentions" in job.paths else ())]
        self._shifted = DateShifter(job.date_columns, job.keep, layout, notify)
        self._keys = keys = Keys(
            [*job.keep, *job.date_columns], job.id_columns, key, taken, has_status, job.is_streamed
        )
        for name, column in keys.kept.items():
            renamed = "" if column == name else f" to {column}"
            how = "with its dates shifted." if name in job.date_columns else "as it is: it is not redacted."
            notify(f"Column {name} is copied{renamed} {how}")
        self._omop = None
        if job.output_format is OutputFormat.OMOP:
            kept = [keys.kept[name] for name in dict.fromkeys(job.keep)]
            named = [name for name in kept if column_key(name) == "noteid" or len(kept) == 1]
            note_id = named[0] if named else "row"
            self._omop = NoteNlp(note_id)
            notify(f"note_id holds {note_id}")
        # CheXpert's readers take its columns by position, so the keys come last, and there is no row number.
        chexpert_keys = {name: kind for name, kind in keys.columns.items() if name != "row"}
        self.columns: dict[str, Columns] = {
            "reports": {**layout.columns, **chexpert_keys}
            if self._is_chexpert
            else {**keys.columns, **layout.columns},
            "mentions": self._omop.columns if self._omop else {**keys.columns, **layout.detail_columns},
            "crosswalk": keys.crosswalk_columns,
        }
        self._failures: list[str] = []
        self._statuses: Counter[str] = Counter()

    def rows(self, batch: Sequence[Report], results: Sequence[Result], tally: Tally) -> dict[str, list[Row]]:
        """The rows that a batch adds to each table."""
        labelled: list[Row] = []
        mentioned: list[Row] = []
        crosswalk: list[Row] = []
        for report, (row, mentions, error) in zip(batch, results, strict=True):
            if tally.add(error) and tally.failed <= _FAILURES_SHOWN:
                self._failures.append(f"Row {tally.reports:,}: {error}")
            if report.status not in _SETTLED and not report.is_withdrawn:
                self._statuses[report.status] += 1
            keys = self._keys.row(tally.reports, self._shifted(report))
            row.update(keys)
            if self._is_chexpert:
                del row["row"]
            labelled.append(row)
            for mention in mentions:
                mention.update(keys)
            mentioned += mentions
            if self._has_crosswalk:
                crosswalk.append(self._keys.crosswalk_row(keys, report))
        mentioned = list(map(self._omop, mentioned)) if self._omop else mentioned
        return {"reports": labelled, "mentions": mentioned, "crosswalk": crosswalk}

    def report(self, tally: Tally) -> None:
        """Say what failed, as not every format has a column for it."""
        for failure in self._failures:
            self._notify(failure)
        if tally.failed > len(self._failures):
            self._notify(f"... and {tally.failed - len(self._failures):,} more")
        if self._statuses:
            counts = ", ".join(f"{count:,} {status}" for status, count in self._statuses.most_common())
            self._notify(f"Labelled like the rest, and marked in the status column: {counts}")
