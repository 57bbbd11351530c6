"""Tracking on a pandas DataFrame."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from spacy_clinnlp.jobs.models import DEFAULT_MODEL, ModelOptions
from spacy_clinnlp.jobs.tally import Tally
from spacy_clinnlp.tables import frames
from spacy_clinnlp.tables.reading.reports import reports_of
from spacy_clinnlp.tables.records import ReadOptions
from spacy_clinnlp.tables.writing.writers import arrow_batch, arrow_schema
from spacy_clinnlp.tracking.job import TrackOptions, read_studies
from spacy_clinnlp.tracking.rows import ADVICE_COLUMNS, LESION_COLUMNS, rows_by_patient

if TYPE_CHECKING:
    import pandas as pd


class Tracked(NamedTuple):
    """The two tables of `clinnlp track`. Both name patients and dates."""

    recommendations: "pd.DataFrame"
    lesions: "pd.DataFrame"


@frames.naming_arguments()
def track_reports(
    reports: "pd.DataFrame",
    *,
    patient_column: str,
    date_column: str,
    exam_column: str | None = None,
    as_of: date | str | None = None,
    day_first: bool | None = None,
    text_columns: str | Sequence[str] = (),
    model: str | Path = DEFAULT_MODEL,
    rule_files: Sequence[str | Path] = (),
) -> Tracked:
    """Follow the recommendations and lesions of a frame of reports. The options are those of `clinnlp track`.

    In the results, `row` is a report's position in the frame, counted from 1.
    """
    options = TrackOptions(
        date_column=date_column,
        exam_column=exam_column,
        as_of=str(as_of or ""),
        day_first=day_first,
        workers=1,
    )
    day = options.as_of_date()
    reading = ReadOptions(text_columns=frames.as_list(text_columns), patient_column=patient_column)
    given = reports_of(frames.table_of(reports), options.for_reading(reading))
    studies = read_studies(given, options, ModelOptions(str(model), list(map(Path, rule_files))), Tally())
    patients = list(rows_by_patient(studies, day))
    advice = arrow_batch([row for rows in patients for row in rows.advice], arrow_schema(ADVICE_COLUMNS))
    lesions = arrow_batch([row for rows in patients for row in rows.lesions], arrow_schema(LESION_COLUMNS))
    return Tracked(frames.to_pandas(advice), frames.to_pandas(lesions))
