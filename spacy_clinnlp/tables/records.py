"""What passes from reading to labelling to writing: records, the reports made of them, and rows."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from typing import Any, NamedTuple

# The type of each column, in order: str, int, float, date or datetime.
Columns = Mapping[str, type]
# Most label columns are blank in any one row, so a row has keys only for the cells that hold something.
Row = dict[str, Any]
Notify = Callable[[str], None]

MAX_REPORT_LENGTH = 1_000_000
MAX_RECORD_LENGTH = 20 * MAX_REPORT_LENGTH
EXCEL_CELL_LENGTH = 32_767
EXCEL_ROWS = 1_048_576
EMPTY = "empty report"
NO_VERDICT = "no verdict: the report states nothing to judge"
WITHDRAWN = "no verdict: the report was withdrawn"
WITHDRAWN_STATUSES = frozenset(["entered-in-error", "cancelled", "deprecated"])
TOO_LONG = f"the report is longer than {MAX_REPORT_LENGTH:,} characters"

# A byte that does not decode is read as a lone surrogate, so that it costs only its own record.
UNDECODED = re.compile("[\ud800-\udfff]")

_SEPARATORS = re.compile(r"[\s_\-\ufeff]+")


class InputFormat(StrEnum):
    CSV = "csv"
    EXCEL = "excel"
    JSON = "json"
    PARQUET = "parquet"
    TEXT = "text"
    XML = "xml"
    HL7 = "hl7"
    DOCUMENT = "document"


class OutputFormat(StrEnum):
    CHEXPERT = "chexpert"
    OMOP = "omop"


def say_nothing(message: str) -> None:
    pass


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How to read the user's files. `required` names the other columns that the caller will look up.

    With `header=None`, a table may have a header or not. With `live`, each report on standard input is given
    as soon as it has arrived. `on_failure` is told the error of each report that cannot be read.
    """

    text_columns: Sequence[str] = ()
    required: Sequence[str] = ()
    identifier_columns: Sequence[str] = ()
    patient_column: str | None = None
    header: bool | None = True
    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    input_format: InputFormat | None = None
    group_by: Sequence[str] = ()
    order_by: str | None = None
    ungrouped: bool = False
    live: bool = False
    notify: Notify = say_nothing
    on_failure: Notify = say_nothing

    @property
    def other_columns(self) -> list[str]:
        """The columns besides the text that every table must have."""
        single = filter(None, [self.patient_column, self.order_by])
        return [*self.required, *self.identifier_columns, *self.group_by, *single]

    @property
    def named_columns(self) -> list[str]:
        return [*self.text_columns, *self.other_columns]


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    """A column's name as it is compared: `Report Text`, `report_text` and `ReportText` are one."""
    return _SEPARATORS.sub("", name).rstrip(":").casefold()


class Header:
    """A table's column names, looked up as written or else by `column_key`."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = tuple(names)
        self._exact = _positions_by(self.names, str)
        self._loose = _positions_by(self.names, column_key)

    def positions(self, name: str) -> Sequence[int]:
        return self._exact.get(name) or self._loose.get(column_key(name), ())


def _positions_by(names: Sequence[str], key: Callable[[str], str]) -> dict[str, list[int]]:
    positions: dict[str, list[int]] = {}
    for position, name in enumerate(names):
        positions.setdefault(key(name), []).append(position)
    return positions


class Cells(Mapping[str, str]):
    """One record's cells as text, by column name in any case."""

    __slots__ = ("_header", "_values")

    def __init__(self, header: Header, values: Sequence[str]) -> None:
        self._header, self._values = header, values

    def __getitem__(self, name: str) -> str:
        positions = self._header.positions(name)
        if not positions:
            raise KeyError(name)
        return self._values[positions[0]] if positions[0] < len(self._values) else ""

    def __iter__(self) -> Iterator[str]:
        return iter(self._header.names)

    def __len__(self) -> int:
        return len(self._header.names)


class Record(NamedTuple):
    """One row of a table. `values` may stop short of the header, and is empty if it was unreadable."""

    values: Sequence[str]
    error: str = ""


@dataclass(frozen=True)
class Table:
    """The records of one file. A format that fixes where its text, status and identifiers are names them."""

    source: str
    header: Header
    records: Iterable[Record]
    text_columns: Sequence[str] = ()
    identifier_columns: Sequence[str] = ()
    patient_column: str | None = None
    status_column: str | None = None
    # Why a text cell cannot be trusted, for a format that damages some.
    cell_error: Callable[[str], str] | None = None
    # Whether its reader has turned any documents into text already.
    is_plain_text: bool = False
    first_record: int = 1
    # Whether another record can be read without waiting for its sender.
    is_ready: Callable[[], bool] = lambda: True


class Report(NamedTuple):
    """One report: its text, where it came from, and its record's cells.

    `record` counts the records of `source` from 1. With an `error`, `text` is empty. `status` is that of
    an HL7, FHIR or DICOM report. `identifiers` and `patient` are what redaction is told about it.
    """

    text: str
    source: str
    record: int
    cells: Mapping[str, str]
    error: str = ""
    status: str = ""
    identifiers: Sequence[str] = ()
    patient: str = ""
    # The `Review` that corrects it, if a person has read it.
    review: Any = None
    # The exam's name, if a column gives it.
    exam: str = ""

    @property
    def failed(self) -> bool:
        """An empty or withdrawn report may have an error, but is no failure."""
        return self.error not in ("", EMPTY, WITHDRAWN)

    @property
    def is_withdrawn(self) -> bool:
        """Whether its sender took it back. It keeps its row and status, but states nothing of the patient."""
        return self.status in WITHDRAWN_STATUSES
