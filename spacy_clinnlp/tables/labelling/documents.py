"""From reports to Docs, so that a report that fails costs only itself and shows none of its text."""

import time
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.ml.batching import bounded_batches
from spacy_clinnlp.tables.records import EMPTY, NO_VERDICT, Report

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

SOME_FAILED = 3

_BATCH_SIZE = 500
_BATCH_LENGTH = 500_000


def process_reports(nlp: "Language", reports: Iterable[Report]) -> Iterator[tuple[Report, "Doc | None"]]:
    """Each report with its redacted Doc, in order. Without a Doc, the report's `error` says why."""
    for batch in batches(reports):
        docs = _docs_or_reasons(nlp, [report for report in batch if not report.error])
        for report in batch:
            outcome = report.error or next(docs)
            if isinstance(outcome, str):
                yield report._replace(text="", error=outcome), None
            else:
                yield report, outcome


def batches(reports: Iterable[Report]) -> Iterator[list[Report]]:
    """The reports in lists that are bounded in number and in length."""
    return bounded_batches(reports, lambda report: len(report.text), _BATCH_LENGTH, _BATCH_SIZE)


def failure_reason(error: Exception) -> str:
    """Only our own messages are known to hold no report text."""
    return str(error) if isinstance(error, InputError) else f"the pipeline failed ({type(error).__name__})"


def _docs_or_reasons(nlp: "Language", reports: list[Report]) -> Iterator["Doc | str"]:
    from spacy_clinnlp import attrs

    def checked(doc: "Doc") -> "Doc | str":
        return "the report was not redacted" if attrs.result(doc, "redacted") is None else doc

    done = 0
    try:
        for doc in nlp.pipe(_make_doc(nlp, report, number) for number, report in enumerate(reports)):
            # A component that drops a Doc would shift every later result to the wrong row.
            if doc.user_data.pop(__name__, done) != done:
                break
            yield checked(doc)
            done += 1
    except Exception:
        pass  # A component that works in batches cannot tell which report failed: take them one by one.
    for report in reports[done:]:
        try:
            outcome = checked(nlp(_make_doc(nlp, report, 0)))
        except Exception as error:
            outcome = failure_reason(error)
        yield outcome


def _make_doc(nlp: "Language", report: Report, number: int) -> "Doc":
    doc = nlp.make_doc(report.text)
    doc.user_data[__name__] = number
    if report.identifiers:
        doc._.known_identifiers = list(report.identifiers)
    if report.patient:
        doc._.patient_id = report.patient
    return doc


class Tally:
    """Counts a run's reports, for its last line and its exit status."""

    def __init__(self) -> None:
        self.reports = self.empty = self.unjudged = self.failed = 0
        self._started = time.monotonic()

    def add(self, error: str) -> bool:
        """Count one report by its error, which is blank if it had none. True if it failed."""
        self.reports += 1
        if error == EMPTY:
            self.empty += 1
        elif error == NO_VERDICT:
            self.unjudged += 1
        elif error:
            self.failed += 1
            return True
        return False

    @property
    def exit_status(self) -> int:
        return SOME_FAILED if self.failed else 0

    def __str__(self) -> str:
        reports = f"{self.reports:,} report{'' if self.reports == 1 else 's'}"
        seconds = time.monotonic() - self._started
        unjudged = f"{self.unjudged:,} with nothing to judge, " if self.unjudged else ""
        return f"{reports} in {seconds:.1f} s: {unjudged}{self.empty:,} empty, {self.failed:,} failed"
