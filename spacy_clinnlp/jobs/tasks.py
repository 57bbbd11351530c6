"""What passes between a job and its workers. Nothing here needs spaCy, so the job itself stays light."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from spacy_clinnlp.jobs.engine import failure_reason
from spacy_clinnlp.tables.records import WITHDRAWN, Columns, Report, Row

if TYPE_CHECKING:
    from spacy_clinnlp.analysis import Analysis
    from spacy_clinnlp.corrections.applying import Corrector
    from spacy_clinnlp.jobs.engine import Engine


class Layout(NamedTuple):
    """The columns of a report's row, those of its details, and what the manifest says of the pipeline."""

    columns: Columns
    detail_columns: Columns
    pipeline: Mapping[str, Any] | None = None
    # How its redaction treats dates, which those in copied columns must follow.
    shifts_dates: bool = False
    day_first: bool = False


class Result(NamedTuple):
    """One report's row, its details (a row for each mention or identifier), and its error if it has one."""

    row: Row
    details: Sequence[Row]
    error: str


class RowMaker:
    """An engine with a view of its analyses. It turns reports into one `Result` each."""

    engine: "Engine"
    layout: Layout
    correct: "Corrector"
    text_column = "text"

    def result_of(self, analysis: "Analysis") -> Result:
        raise NotImplementedError

    def __call__(self, reports: Iterable[Report]) -> list[Result]:
        return [self._result(*outcome) for outcome in self.engine.read(reports)]

    def _result(self, report: Report, analysis: "Analysis | None") -> Result:
        error = report.error
        if analysis is not None:
            try:
                if report.review:
                    self.correct(analysis, report.review)
                return self.result_of(analysis)
            except Exception as failure:
                error = failure_reason(failure)
        row = {"error": error}
        # A reviewer's own masks are applied to an analysis, and a withdrawn report has none.
        if error == WITHDRAWN and report.text and not report.review:
            row[self.text_column] = report.text
        return Result({name: row[name] for name in row if name in self.layout.columns}, [], error)


class Task(Protocol):
    """A job's settings, which can be sent to another process."""

    def start(self) -> RowMaker:
        """Load the pipeline."""
        ...
