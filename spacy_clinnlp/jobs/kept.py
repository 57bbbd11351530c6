"""The input columns that a run copies. They must not undo what redaction does to the text beside them."""

import re
from collections.abc import Sequence

from spacy_clinnlp.analysis import PLACEHOLDER
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.jobs.tasks import Layout
from spacy_clinnlp.tables.records import Notify, Report, column_key

_WORDS_OF_A_VALUE = 3
_TIME = re.compile(r"[\sT]+\d\d?:\d\d\S*(?:\s?[ap]m)?(?:\s\S{1,6})?\Z", re.IGNORECASE)
_IN_DIGITS = re.compile(r"\b\d\d?[-/.]\d\d?[-/.]\d\d")
_DATE_WORDS = ("date", "day", "time", "dt", "dob", "birth", "signed", "performed")


def holds_report_text(report: Report, kept: Sequence[str]) -> bool:
    """Whether a kept cell is prose, or a phrase or most of the report's text, and not just a key."""
    for name in kept:
        cell = report.cells[name].strip()
        words = len(cell.split())
        if words > _WORDS_OF_A_VALUE or (
            cell and cell in report.text and (words > 1 or 2 * len(cell) > len(report.text))
        ):
            return True
    return False


class DateShifter:
    """Moves the dates in copied columns by the offset of the row's text. One true date would give it away."""

    def __init__(
        self, date_columns: Sequence[str], kept: Sequence[str], layout: Layout, notify: Notify
    ) -> None:
        if date_columns and not layout.shifts_dates:
            raise InputError("--date-column needs --shift-dates. To copy the true dates, use --keep.")
        self._named, self._notify, self._day_first = set(date_columns), notify, layout.day_first
        self._columns = list(dict.fromkeys([*date_columns, *kept])) if layout.shifts_dates else []
        self._announced = set(date_columns)

    def __call__(self, report: Report) -> Report:
        moved = {name: self._moved(name, report) for name in self._columns if report.cells[name].strip()}
        return report._replace(cells={**report.cells, **moved}) if moved else report

    def _moved(self, name: str, report: Report) -> str:
        from spacy_clinnlp.text.identifiers.dates import is_whole_date
        from spacy_clinnlp.text.identifiers.replacing import replacer, shifting, surrogates

        cell = report.cells[name].strip()
        time = _TIME.search(cell)
        day = cell[: time.start()] if time else cell
        # Eight digits are most often a code, unless the column's name or other cells say otherwise.
        has_dates = name in self._announced or any(word in column_key(name) for word in _DATE_WORDS)
        is_code = day.isdecimal() and not has_dates
        if name not in self._named and (is_code or not is_whole_date(day)):
            return report.cells[name]
        if name not in self._announced:
            self._announced.add(name)
            self._notify(f"Column {name} holds dates, so they are shifted as the text's are.")
        days = surrogates.days_for(replacer.secret_key(), report.patient, report.text)
        habits = shifting.habits_of([day, *_IN_DIGITS.findall(report.text)], day_first=self._day_first)
        moved = shifting.shift(day, days, habits)
        return moved + cell[len(day) :] if moved else PLACEHOLDER
