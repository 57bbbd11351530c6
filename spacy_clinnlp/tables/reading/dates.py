"""A column of dates as people write them. The whole column decides whether 03/04 is in March."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, timedelta

from dateutil import parser

from spacy_clinnlp.errors import InputError

_TIME = re.compile(
    r"(?:[ T,:]+|\s+at\s+)\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?\s*(?:[ap]\.?m\.?)?\s*(?:[a-z]{1,4}|[+-][\d:]+)?$",
    re.I,
)
_DAY_AND_MONTH = re.compile(r"(?:[a-z]+\.?,? )?(\d{1,2})[-/. ]+(\d{1,2})[-/. ]+(\d{4}|\d\d)", re.I)
# HL7 and DICOM write 20240314, or 20240314093000.
_COMPACT = re.compile(r"((?:19|20)\d{6})(?:\d{4}(?:\d\d(?:\.\d+)?)?(?:[+-]\d{4})?)?")
# A spreadsheet's count of days, from 1954 to 2064.
_SERIAL = re.compile(r"([2-5]\d{4})(?:[.,]\d+)?")
_SERIAL_ZERO = date(1899, 12, 30)
_YEARS = range(1900, 2100)
_LONGEST = 60


def without_time(cell: str) -> str:
    """A cell's date alone. Few distinct ones remain, however long the column is.

    >>> without_time(" 3/14/2024 9:05 PM"), without_time("2024-03-14T09:05:00Z"), without_time("202403140905")
    ('3/14/2024', '2024-03-14', '20240314')
    """
    cell = " ".join(cell.split())
    if compact := _COMPACT.fullmatch(cell):
        return compact[1]
    return _TIME.sub("", cell) if len(cell) <= _LONGEST else ""


def is_day_first(cells: Iterable[str], what: str) -> bool:
    """Whether these dates put the day first. It is an error if that matters and they do not show it."""
    pairs = {(int(match[1]), int(match[2])) for cell in cells if (match := _DAY_AND_MONTH.fullmatch(cell))}
    shows_day_first = any(second <= 12 < first <= 31 for first, second in pairs)
    shows_month_first = any(first <= 12 < second <= 31 for first, second in pairs)
    if shows_day_first and shows_month_first:
        problem = "some dates have the day first and others the month"
    elif not (shows_day_first or shows_month_first) and any(
        a != b and 0 < min(a, b) <= max(a, b) <= 12 for a, b in pairs
    ):
        problem = "day and month cannot be told apart"
    else:
        return shows_day_first
    raise InputError(f"{what}: {problem}. Give --day-first or --month-first.")


def read_date(cell: str, *, day_first: bool) -> date | None:
    """None unless the cell, which has no time, gives a day, a month and a year.

    >>> {read_date(cell, day_first=True) for cell in ("3.4.24", "2024-04-03", "April 3rd, 2024", "45385")}
    {datetime.date(2024, 4, 3)}
    """
    if serial := _SERIAL.fullmatch(cell):
        return _SERIAL_ZERO + timedelta(int(serial[1]))
    if cell.isdigit() and not _COMPACT.fullmatch(cell):
        return None
    if numbers := _DAY_AND_MONTH.fullmatch(cell):
        # The parser would swap the two in silence where the month is over 12.
        day, month = (numbers[1], numbers[2]) if day_first else (numbers[2], numbers[1])
        if int(month) > 12:
            return None
        cell = f"{month}/{day}/{numbers[3]}"
    with suppress(ValueError, OverflowError):
        # The parser takes what a cell lacks from a default, so a whole date is the same with any default.
        one, other = (parser.parse(cell, default=datetime(2000 + 4 * n, n, n), ignoretz=True) for n in (1, 3))
        if one == other and one.year in _YEARS:
            return one.date()
    return None
