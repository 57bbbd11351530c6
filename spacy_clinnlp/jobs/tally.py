"""Counting a job's reports."""

import time

from spacy_clinnlp.tables.records import EMPTY, NO_VERDICT, WITHDRAWN

SOME_FAILED = 3


class Tally:
    """Counts a run's reports, for its last line and its exit status."""

    def __init__(self) -> None:
        self.reports = self.empty = self.unjudged = self.withdrawn = self.failed = 0
        self._started = time.monotonic()

    def add(self, error: str) -> bool:
        """Count one report by its error, which is blank if it had none. True if it failed."""
        self.reports += 1
        if error == EMPTY:
            self.empty += 1
        elif error == NO_VERDICT:
            self.unjudged += 1
        elif error == WITHDRAWN:
            self.withdrawn += 1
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
        withdrawn = f"{self.withdrawn:,} withdrawn, " if self.withdrawn else ""
        return (
            f"{reports} in {seconds:.1f} s: {unjudged}{withdrawn}{self.empty:,} empty, {self.failed:,} failed"
        )
