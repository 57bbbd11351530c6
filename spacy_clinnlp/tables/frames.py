"""Labelling reports that are already in memory: a pandas DataFrame, or a batch of a Spark one."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.jobs.engine import batches
from spacy_clinnlp.jobs.labelling import Labeller, Labelling
from spacy_clinnlp.jobs.models import DEFAULT_MODEL, ModelOptions
from spacy_clinnlp.tables.reading import columns
from spacy_clinnlp.tables.reading import reports as reader
from spacy_clinnlp.tables.reading.formats.values import cell_text
from spacy_clinnlp.tables.records import Columns, Header, ReadOptions, Record, Table
from spacy_clinnlp.tables.writing.keys import free_name
from spacy_clinnlp.tables.writing.writers import arrow_batch, arrow_schema

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

_SOURCE = "The data frame"
_ARGUMENTS = {
    "--as-of": "as_of",
    "--day-first": "day_first=True",
    "--month-first": "day_first=False",
    "--no-grouping": "no_grouping=True",
    "--text-column": "text_columns",
}

# Spark calls a worker once for each partition, and the pipeline must outlive the call.
_loaded: dict[str, Labeller] = {}


@dataclass(frozen=True)
class FramePlan:
    """How to label the rows of one frame. It is small, and can be sent to another machine.

    `read` holds the positions of the columns that `label` needs, and `kept` the new name of each kept one.
    """

    header: Header
    read: Sequence[int]
    kept: Mapping[str, int]
    columns: Columns
    reading: ReadOptions
    settings: Labelling

    def label(self, records: Iterable[Sequence[Any]]) -> "pa.Table":
        """One row of results for each record, which holds the cells of the `read` columns."""
        import pyarrow as pa

        labeller = _labeller_for(self.settings)
        table = Table(_SOURCE, self.header, map(_record, records))
        schema = arrow_schema(self.columns)
        results = map(labeller, batches(reader.reports_of(table, self.reading)))
        parts = [arrow_batch([result.row for result in batch], schema) for batch in results]
        return pa.Table.from_batches(parts, schema)


def _record(cells: Sequence[Any]) -> Record:
    return Record([cell_text(cell) for cell in cells])


def _labeller_for(settings: Labelling) -> Labeller:
    # A model or rule file that has been saved anew is loaded anew.
    files = [Path(settings.model.name, "meta.json"), *settings.model.rule_files]
    key = json.dumps([repr(settings), [file.stat().st_mtime_ns for file in files if file.is_file()]])
    if key not in _loaded:
        _loaded.clear()
        _loaded[key] = Labeller(settings)
    return _loaded[key]


def as_list(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(map(str, names))


@contextmanager
def naming_arguments() -> Iterator[None]:
    """The readers' messages name the command's options. In Python they must name the arguments."""
    try:
        yield
    except InputError as error:
        message = re.sub(r"--[a-z-]+", lambda option: _ARGUMENTS.get(option[0], option[0]), str(error))
        raise InputError(message) from None


@naming_arguments()
def plan_frame(
    names: Sequence[str],
    rows: Iterable[Sequence[Any]],
    *,
    text_columns: str | Sequence[str] = (),
    findings: str | Sequence[str] = (),
    keep: str | Sequence[str] = (),
    identifier_columns: str | Sequence[str] = (),
    patient_column: str | None = None,
    model: str | Path = DEFAULT_MODEL,
    rule_files: Sequence[str | Path] = (),
    redaction: Mapping[str, Any] | None = None,
    no_grouping: bool = False,
) -> FramePlan:
    """Check the options against a frame's column names and rows. They are those of `clinnlp run`."""
    header = Header(names)
    options = ReadOptions(
        text_columns=as_list(text_columns),
        required=as_list(keep),
        identifier_columns=as_list(identifier_columns),
        patient_column=patient_column,
        ungrouped=no_grouping,
    )
    records = map(_record, rows)
    sample = list(islice(records, reader.SAMPLE_RECORDS))
    table = Table(_SOURCE, header, chain(sample, records))
    texts = reader.choose_text(table, sample, options)
    reader.check_later_rows(table, texts, options)
    reading = replace(options, text_columns=texts, required=(), ungrouped=True)
    identifying = reader.identifier_columns(header, texts, partial(print, file=sys.stderr))
    read = sorted(
        {columns.position_of(name, header, _SOURCE) for name in reading.named_columns}
        | {position for name in identifying for position in header.positions(name)}
    )
    pipeline = ModelOptions(str(model), [Path(path) for path in rule_files], dict(redaction or {}))
    settings = Labelling(pipeline, findings=as_list(findings))
    results = _labeller_for(settings).layout.columns
    kept = {free_name(name, results): columns.position_of(name, header, _SOURCE) for name in as_list(keep)}
    return FramePlan(Header(names[position] for position in read), read, kept, results, reading, settings)


def label_reports(reports: "pd.DataFrame", **options: Any) -> "pd.DataFrame":
    """The results for a pandas DataFrame of reports, with the same index. See `plan_frame` for the options.

    Kept columns come first, with their types, then the columns of `clinnlp run` from `text` to `error`.

    >>> import pandas as pd
    >>> frame = pd.DataFrame({"id": [7], "impression": ["Small left pleural effusion."]})
    >>> label_reports(frame, keep="id")[["id", "abnormal", "pleural_effusion"]].values.tolist()
    [[7, 1, 'present']]
    """
    import pandas as pd

    plan = plan_frame(list(map(str, reports.columns)), _cells(reports), **options)
    results = to_pandas(plan.label(_cells(reports.iloc[:, list(plan.read)])))
    kept = reports.iloc[:, list(plan.kept.values())].set_axis(list(plan.kept), axis="columns")
    return pd.concat([kept.reset_index(drop=True), results], axis="columns").set_axis(reports.index)


def table_of(frame: "pd.DataFrame") -> Table:
    return Table(_SOURCE, Header(map(str, frame.columns)), map(_record, _cells(frame)))


def _cells(frame: "pd.DataFrame") -> Iterator[tuple[Any, ...]]:
    return frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None)


def to_pandas(table: "pa.Table | pa.RecordBatch") -> "pd.DataFrame":
    """With the types in which a column of whole numbers can have a blank."""
    import pandas as pd
    import pyarrow as pa

    types = {pa.string(): pd.StringDtype(), pa.int64(): pd.Int64Dtype(), pa.float64(): pd.Float64Dtype()}
    return table.to_pandas(types_mapper=types.get)
