"""Moving a written date by some days, and writing it again in the same style."""

import re
from datetime import date, timedelta
from typing import NamedTuple

from spacy_clinnlp.text.identifiers.dates import (
    CARDINALS,
    MONTH_NAME,
    OLDEST_AGE,
    ORDINALS,
    SPELT_DAY,
    WEEKDAYS,
)
from spacy_clinnlp.text.identifiers.features import same_case

# Not from `calendar`, whose names follow the locale.
_MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
_FIELD = re.compile(
    rf"(?P<clock>T\d\d:?\d\d\S*)|(?P<number>\d+)(?P<ending>st|nd|rd|th)?|(?P<month>{MONTH_NAME})|(?P<day>{SPELT_DAY})",
    re.IGNORECASE,
)
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)(T\S+|\d{4}|\d{6})?")
_RANGE = re.compile(r"(\d\d?/\d\d?)(\s?[-–]\s?)(\d\d?/\d\d?(?:/\d+)?)")
_WEEKDAY = re.compile(
    rf"\b((?:{'|'.join(day[:3] for day in WEEKDAYS)})(?:[a-z]*days?|r?s?))\b(\W*)", re.IGNORECASE
)
# The rest of a date would move and these would stay, which would show by how much it moved.
_UNREAD_WORD = re.compile(
    rf"\b(?:{'|'.join(CARDINALS[:-1])}|\w+ty\b(?![ -]?(?:{'|'.join(ORDINALS)})))\b", re.IGNORECASE
)
_LEAP_YEAR = 2000


class Habits(NamedTuple):
    """What a text's other dates tell of one that is ambiguous, or that has no year."""

    day_first: bool = False
    year: int = _LEAP_YEAR


def habits_of(written: list[str], *, day_first: bool) -> Habits:
    """25/03/2021 anywhere in a text makes its 04/03/2021 the fourth of March."""
    pairs = [match for text in written if (match := re.match(r"(\d\d?)[-/.](\d\d?)[-/.]\d", text))]
    if any(int(pair[1]) > 12 for pair in pairs) != any(int(pair[2]) > 12 for pair in pairs):
        day_first = any(int(pair[1]) > 12 for pair in pairs)
    fields = [_fields(text, day_first) for text in written]
    years = [_year(found["y"][0]) for found in fields if found and "y" in found]
    return Habits(day_first, max(years, default=_LEAP_YEAR))


def shift(written: str, days: int, habits: Habits) -> str | None:
    """The date moved by `days`. None if it cannot be read, or if it would show an age over 89.

    >>> shift("March 14th, 2021", -30, Habits()), shift("03/14/21", -30, Habits())
    ('February 12th, 2021', '02/12/21')
    """
    if match := _WEEKDAY.search(written):
        rest = written[match.end() :]
        moved = shift(rest, days, habits) if rest else ""
        return None if moved is None or match.start() else _weekday_after(match[1], days) + match[2] + moved
    if _UNREAD_WORD.search(written):
        return None
    if match := _COMPACT.fullmatch(written):
        moved = shift("-".join(match.groups()[:3]), days, habits)
        return moved and moved.replace("-", "") + (match[4] or "")
    if match := _RANGE.fullmatch(written):
        habits = habits_of([match[3]], day_first=habits.day_first) if match[3].count("/") == 2 else habits
        first, last = shift(match[1], days, habits), shift(match[3], days, habits)
        return first and last and first + match[2] + last
    fields = _fields(written, habits.day_first)
    if not fields:
        return None
    year = _year(fields["y"][0]) if "y" in fields else habits.year
    try:
        # A month with no day moves as its middle does.
        day = date(year, _month(fields["m"][0]), _day(fields["d"]) if "d" in fields else 15)
        moved_day = day + timedelta(days)
    except (ValueError, OverflowError):
        return None
    if year < date.today().year - OLDEST_AGE:
        return None
    is_padded = any(fields[part][0][0] == "0" for part in "md" if part in fields) or (
        fields["m"][0].isdecimal() and all(len(fields[part][0]) == 2 for part in "md" if part in fields)
    )
    for part, field in sorted(fields.items(), key=lambda item: -item[1].start()):
        written = (
            written[: field.start()] + _write(part, field, moved_day, is_padded) + written[field.end() :]
        )
    return written


def _weekday_after(written: str, days: int) -> str:
    """A weekday that stayed would show the shift to within a week."""
    position = [day[:3] for day in WEEKDAYS].index(written[:3].lower())
    name = WEEKDAYS[(position + days) % 7]
    plural = "s" * written.lower().endswith("days")
    return same_case(name + plural if len(written) > 5 else name[:3], written)


def _fields(written: str, day_first: bool) -> dict[str, re.Match[str]] | None:
    """Which parts of a written date are its year ("y"), month ("m") and day ("d")."""
    fields = [field for field in _FIELD.finditer(written) if not field["clock"]]
    if any(len(field["number"] or "") not in (0, 1, 2, 4) for field in fields):
        return None
    order = "".join("m" if f["month"] else "y" if _is_year(f, written) else "?" for f in fields)
    if order in ("??", "???", "??y"):
        is_day_first = _day(fields[0]) > 12 or (day_first and _day(fields[1]) <= 12)
        order = ("dm" if is_day_first else "md") + "y" * (len(order) - 2)
    elif order == "?m?":
        order = "dmy" if "-" in written or " " not in written or len(fields[2][0]) == 2 else ""
    elif order == "m??":
        # "March 3-5" is a range, and "Mar-03-21" a date.
        order = "" if re.search(r"[a-z.]\s+\d+\w*\s?[-–]", written, re.IGNORECASE) else "mdy"
    else:
        order = {"y??": "ymd", "?y": "my", "y?": "ym"}.get(order, order.replace("?", "d"))
    is_readable = "m" in order and len(set(order)) == len(order)
    return dict(zip(order, fields, strict=True)) if is_readable else None


def _is_year(field: re.Match[str], written: str) -> bool:
    number = field["number"]
    return bool(number) and (int(number) > 31 or written[: field.start()].endswith(("'", "’")))


def _year(written: str) -> int:
    year = int(written) if written.isdecimal() else 0
    return year if len(written) > 2 else year + (2000 if year <= date.today().year % 100 + 5 else 1900)


def _month(written: str) -> int:
    return (
        int(written) if written.isdecimal() else [name[:3] for name in _MONTHS].index(written[:3].lower()) + 1
    )


def _day(field: re.Match[str]) -> int:
    if field["number"]:
        return int(field["number"])
    spelt = field[0].lower()
    tens = (
        20 if spelt.startswith("twenty") else 30 if spelt.startswith("thirt") and spelt != "thirteenth" else 0
    )
    return tens + next((n for n, name in enumerate(ORDINALS, 1) if spelt.endswith(name)), 0)


def _write(part: str, field: re.Match[str], day: date, is_padded: bool) -> str:
    written = field[0]
    if part == "y":
        return f"{day.year:04}"[-len(written) :]
    if field["month"]:
        name = _MONTHS[day.month - 1]
        is_whole = written.lower() in _MONTHS and (written.lower() != "may" or " " in field.string)
        return same_case(name if is_whole else name[:3], written)
    number = day.month if part == "m" else day.day
    if field["ending"] or field["day"]:
        ending = "th" if 11 <= number <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
        return f"{number}{ending.upper() if written.isupper() else ending}"
    return f"{number:02}" if is_padded else str(number)
