"""The work of `clinnlp track`: read every report, and then judge each patient's reports together."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.jobs.models import ModelOptions
from spacy_clinnlp.jobs.tally import Tally
from spacy_clinnlp.jobs.workers import choose_count, start_workers
from spacy_clinnlp.tables.reading.dates import is_day_first, read_date, without_time
from spacy_clinnlp.tables.reading.reports import read_reports
from spacy_clinnlp.tables.records import EMPTY, WITHDRAWN, ReadOptions, Report, Row
from spacy_clinnlp.tables.writing.atomic import whole_files
from spacy_clinnlp.tables.writing.writers import Write, open_table, table_ending
from spacy_clinnlp.text.advice.exams import Exam
from spacy_clinnlp.tracking.reading import READING, Tracking
from spacy_clinnlp.tracking.rows import ADVICE_COLUMNS, LESION_COLUMNS, PatientRows, rows_by_patient
from spacy_clinnlp.tracking.studies import Reading, Study

_PAGE_ENDINGS = (".html", ".htm")
_FAILURES_SHOWN = 10
_ROWS_A_WRITE = 5_000
_UNREAD = Reading(Exam())


@dataclass(frozen=True, kw_only=True)
class TrackOptions:
    """`day_first` is None to tell from the dates themselves, and `as_of` is today if it is blank."""

    date_column: str
    exam_column: str | None = None
    as_of: str = ""
    day_first: bool | None = None
    workers: int | None = None

    def for_reading(self, reading: ReadOptions) -> ReadOptions:
        return replace(reading, required=[self.date_column, *filter(None, [self.exam_column])])

    def as_of_date(self) -> date:
        if not self.as_of:
            return date.today()
        cell = without_time(self.as_of)
        day_first = is_day_first([cell], "--as-of") if self.day_first is None else self.day_first
        if (day := read_date(cell, day_first=day_first)) is None:
            raise InputError("--as-of takes a date, such as 2025-06-30.")
        return day


@dataclass
class Counts:
    tally: Tally = field(default_factory=Tally)
    states: Counter[str] = field(default_factory=Counter)


def read_studies(
    reports: Iterable[Report], options: TrackOptions, model: ModelOptions, tally: Tally
) -> list[Study]:
    """A study for each report but the withdrawn. One that failed, or has no patient or date, has an error."""
    if column := options.exam_column:
        reports = (report._replace(exam=report.cells[column]) for report in reports)
    count, reports = choose_count(options.workers, model, reports)
    studies: list[Study] = []
    cells: list[str] = []
    # Equal values are kept once: most exams, patients and dates come again and again.
    shared: dict[Any, Any] = {}
    with start_workers(Tracking(model), count) as workers:
        for batch, results in workers.results(reports):
            for report, (row, _, error) in zip(batch, results, strict=True):
                reading = row.get(READING, _UNREAD)
                reading = reading._replace(exam=shared.setdefault(reading.exam, reading.exam))
                patient, cell = report.patient, without_time(report.cells[options.date_column])
                studies.append(
                    Study(len(studies) + 1, shared.setdefault(patient, patient), None, reading, error)
                )
                cells.append(shared.setdefault(cell, cell))
    day_first = options.day_first
    if day_first is None:
        day_first = is_day_first(set(cells), f"Column {options.date_column}")
    day_of = cache(lambda cell: read_date(cell, day_first=day_first))
    for at, cell in enumerate(cells):
        studies[at] = _checked(studies[at]._replace(day=day_of(cell)), tally)
    return [study for study in studies if study.error != WITHDRAWN]


def _checked(study: Study, tally: Tally) -> Study:
    faults = [] if study.error in ("", EMPTY) else [study.error]
    if study.error != WITHDRAWN:
        faults += [] if study.patient else ["the row has no patient"]
        faults += [] if study.day else ["the date cannot be read"]
    error = "; ".join(faults)
    tally.add(error or study.error)
    return study._replace(error=error)


def track_files(
    inputs: Sequence[Path],
    output: Path,
    lesions: Path | None,
    options: TrackOptions,
    reading: ReadOptions,
    model: ModelOptions,
) -> Counts:
    """Write the recommendations as a table or a page, and the lesions as a table: both, or neither."""
    counts, as_of, notify = Counts(), options.as_of_date(), reading.notify
    is_page = output.suffix.lower() in _PAGE_ENDINGS
    paths = [output, *filter(None, [lesions])]
    endings = ["" if is_page else table_ending(output), *map(table_ending, paths[1:])]
    with whole_files(paths, [*inputs, *model.rule_files], private=paths) as drafts, ExitStack() as stack:
        studies = read_studies(
            read_reports(inputs, options.for_reading(reading)), options, model, counts.tally
        )
        failures = [study for study in studies if study.error]
        for study in failures[:_FAILURES_SHOWN]:
            notify(f"Row {study.row:,}: {study.error}")
        if len(failures) > _FAILURES_SHOWN:
            notify(f"... and {len(failures) - _FAILURES_SHOWN:,} more, which {output} lists")
        if untitled := sum(not study.reading.exam.modalities for study in studies if not study.error):
            notify(
                f"{untitled:,} of the reports name no kind of exam, so they fulfil no recommendation."
                + ("" if options.exam_column else " If a column names it, give --exam-column.")
            )
        patients = _counted(rows_by_patient(studies, as_of), counts.states)
        if lesions:
            write = stack.enter_context(open_table(drafts[1], endings[1], LESION_COLUMNS, notify))
            patients = _written(patients, "lesions", write)
        if is_page:
            from spacy_clinnlp.report.worklist import worklist_page

            drafts[0].write_bytes(worklist_page(patients, as_of).encode())
        else:
            write = stack.enter_context(open_table(drafts[0], endings[0], ADVICE_COLUMNS, notify))
            deque(_written(patients, "advice", write), maxlen=0)
    return counts


def _counted(patients: Iterable[PatientRows], states: Counter[str]) -> Iterator[PatientRows]:
    for rows in patients:
        states.update(row["state"] for row in rows.advice if "state" in row)
        yield rows


def _written(patients: Iterable[PatientRows], table: str, write: Write) -> Iterator[PatientRows]:
    """Passes the patients on, and writes one of their tables in large pieces."""
    waiting: list[Row] = []
    for rows in patients:
        waiting += getattr(rows, table)
        if len(waiting) >= _ROWS_A_WRITE:
            write(waiting)
            waiting = []
        yield rows
    write(waiting)
