"""Dates and ages that their form settles. The tagger judges the rest, such as 3/4 and a month alone."""

import re
from datetime import date

from spacy_clinnlp.text.identifiers.marks import ALPHA, CAPITAL, DIGITS, ID_LABEL, MEASURE, STOP
from spacy_clinnlp.text.identifiers.sheet import Sheet

OLDEST_AGE = 89
CARDINALS = (
    "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
    "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen", "twenty",
)  # fmt: skip
ORDINALS = (
    "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth",
    "eleventh", "twelfth", "thirteenth", "fourteenth", "fifteenth", "sixteenth", "seventeenth",
    "eighteenth", "nineteenth", "twentieth",
)  # fmt: skip
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
SPELT_DAY = rf"(?:(?:twenty|thirty)[ -]?)?(?:{'|'.join(ORDINALS)}|thirtieth)"
MONTH_NAME = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t(?:ember)?)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)

_FLAGS = re.IGNORECASE | re.VERBOSE
_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_MONTH = r"(?:1[0-2]|0?[1-9])"
_YEAR = r"(?:1[89]|2[01])\d\d"
_NTH = rf"{_DAY}(?:st|nd|rd|th)?"
_COUNTED = rf"(?:(?:twenty|thirty)[ -]?)?(?:{'|'.join(reversed(CARDINALS))}|thirty)"
_SPELT_YEAR = (
    rf"(?:(?:nineteen|twenty)[ -](?:oh[ -])?|two\sthousand(?:\sand)?\s)"
    rf"(?:(?:twen|thir|for|fif|six|seven|eigh|nine)ty(?:[ -]{_COUNTED})?|{_COUNTED})"
)
_CLOCK = r"(?:T\d\d:?\d\d(?::?\d\d(?:\.\d{1,9})?)?(?:Z|[+-]\d\d:?\d\d)?)"

_IN_DIGITS = re.compile(
    rf"""(?: {_YEAR} (?P<a>[-/._]) \s? {_DAY} (?P=a) \s? {_DAY} {_CLOCK}?
           | (?: {_MONTH}/{_DAY} \s?-\s? (?={_MONTH}/{_DAY}/\d) )?
             {_DAY} (?P<b>[-/.\\]) \s? {_DAY} (?P=b) \s? (?: {_YEAR} | \d\d )
           | {_DAY} (?: [-/.\s] {_DAY} [-/.\s] | \s(?P<c>[-/.])\s {_DAY} \s(?P=c)\s ) {_YEAR}
           | (?:3[2-9]|[4-9]\d) (?P<d>[-/.]) (?:0[1-9]|1[0-2]) (?P=d) (?:[0-2]\d|3[01])
           | {_DAY} -? {MONTH_NAME} -? (?: {_YEAR} | \d\d ) | {MONTH_NAME} \d{{4,8}}
           | (?:19|20)\d\d (?:0[1-9]|1[0-2]) (?:0[1-9]|[12]\d|3[01]) (?: {_CLOCK} | \d{{4}} | \d{{6}} )?
           | (?: {_MONTH}[-/]{_YEAR} | {_YEAR}[-/](?:0[1-9]|1[0-2]) ) (?! -\d ) (?<! /2000 )
         ) (?! \d | [./]\d )""",
    _FLAGS,
)
_DATE_LABEL = re.compile(
    r"\b(?:date(?:d|\s(?:of\s)?[a-z]{3,12})?|d\.?o\.?[abs]|lmp|edd|born(?:\son)?)(?:\s(?:is|was))?[\s:.]{1,4}\Z",
    _FLAGS,
)
_AFTER_LABEL = re.compile(
    rf"(?: \d\d? (?P<a>[-/.\s]) \d\d? (?P=a) \d\d | {_DAY}[-/.]{_DAY} | {_MONTH}/\d\d | \d{{6}} | \d{{8}} )"
    r"(?! \w | [-/.:]\d | \s?(?:weeks?|wks?|days?|months?|years?|cm|mm)\b )",
    _FLAGS,
)
_BEFORE_MONTH = re.compile(
    rf"""(?<![\w.,/:]) (?: {_YEAR} [-/\s] | (?: {_NTH} \s? (?:[-&]|to|and) \s? )?
         (?: (?: {_NTH} | {SPELT_DAY} ) (?: \s{{1,3}} (?:day\s)? of \s{{1,3}} | \.? \s{{0,3}} | [-/] )
           | {_DAY} (?:st|nd|rd|th) \s? [,;-] \s? (?:of\s)? | {_COUNTED} \s of \s ) ) \Z""",
    _FLAGS,
)
_THEN_YEAR = rf"""(?: [.,]{{0,2}} \s{{0,9}} (?:of\s)? (?: {_YEAR} | '\d\d | {_SPELT_YEAR} )
                    | [-/] (?: {_YEAR} | \d\d (?!/\d) ) )"""
_AFTER_MONTH = re.compile(
    rf"""(?: (?: (?: \.? \s{{0,9}} (?:the\s)? | [-/] ) (?: {_NTH} | {SPELT_DAY} | {_COUNTED} )
               | \.? \s? [,;:(-] \s{{0,3}} (?:the\s)? {_DAY} (?: st|nd|rd|th | (?=,?\s{_YEAR}) ) )
             (?: \s?-\s? {_NTH} (?![-/]) )? (?: {_THEN_YEAR} {_CLOCK}? | ,\s\d\d(?=[.,;)]|$) )?
           | {_THEN_YEAR} ) (?! [^\W_] | [.:]\d | /\d\d?/ )""",
    _FLAGS,
)
_WEEKDAY_WORDS = {form for day in WEEKDAYS for form in (day, f"{day}s", day[:3])} | {
    "tues",
    "thur",
    "thurs",
    "weds",
}
_WRITTEN = re.compile(
    rf"(?:[a-z]{{3,9}},?\s)? (?: {_NTH}\W{{1,2}}{MONTH_NAME} | {MONTH_NAME}(?:\W{{1,2}}{_NTH})? )"
    rf"\W{{1,2}} (?:{_YEAR}|\d\d)",
    _FLAGS,
)
_DAY_ENDINGS = ("of", "st", "nd", "rd", "th")
_ALSO_WORDS = frozenset({"may", "march", "mar", "dec", "aug"})
_OLD_AGE = re.compile(
    r"""(?P<age> ninety (?: [\s-]? (?:one|two|three|four|five|six|seven|eight|nine) )?
          | (?:one|a) [\s-] hundred (?: (?:\s and)? [\s-] (?!year)[a-z]{3,8} (?=[\s-]year) )?
          | (?:9\d|1[01]\d|12[0-2]) (?:\.\d)? (?!\d) )
        (?P<unit> \+? [\s-]{0,3} (?: (?:years?|yrs?|y) \.? [\s-]{0,3}
            (?:old|of\sage|young|male|female|man|woman|[mf])
          | y\.?/?o\.?[mf]? | y/[mf] | (?:th|st|nd|rd)?\s?birthday ) (?![a-z]) )?""",
    _FLAGS,
)
_AGE_LABEL = re.compile(r"(?<!al\s)\baged?(?:\s(?:of|is|was)|\s?\(\w+\)|/sex)?\s{0,3}[:=]?\s{0,9}\Z", _FLAGS)
_BIRTH = re.compile(r"\b(?:born(?:\sin(?:\s[a-z]{3,15}\sin)?)?|dob|yob|birth(?:\syear)?)\W{1,3}\Z", _FLAGS)
_NOT_YEARS = re.compile(r"\s?(?:%|d\b|days?|w\b|weeks?|mo\b|months?|hours?)", _FLAGS)


def _behind(pattern: re.Pattern[str], sheet: Sheet, i: int) -> re.Match[str] | None:
    start = sheet.starts[i]
    return pattern.search(sheet.text, max(start - 32, 0), start)


def _has_unit_after(sheet: Sheet, end: int) -> bool:
    return sheet.is_unit(sheet.words.covering(end, end)[0])


def is_whole_date(text: str) -> bool:
    """
    >>> [is_whole_date(text) for text in ("2021-03-14", "Sun, 14 March 2021", "CT-2021-03", "3/4")]
    [True, True, False, False]
    """
    return bool(_IN_DIGITS.fullmatch(text) or _WRITTEN.fullmatch(text))


def find_date_in_digits(sheet: Sheet, i: int) -> bool:
    """Word `i` has a digit."""
    text, start = sheet.text, sheet.starts[i]
    if sheet.marks[i - 2] & DIGITS and sheet.is_joint(i - 1, "/-") and i - 2 not in sheet.claims:
        return False
    if match := _IN_DIGITS.match(text, start):
        # "Ribs 9-10-11" are levels, "5/10/20 mg" are doses, and a record number can look like a date.
        is_list = "-" in match[0] and (sheet.marks[i - 1] & MEASURE or sheet.lower[i - 1] == "ribs")
        is_code = match[0].isdecimal() and (sheet.is_joint(i - 1, "-") or sheet.marks[i - 2] & ID_LABEL)
        if is_code or (len(match[0]) <= 8 and (is_list or _has_unit_after(sheet, match.end()))):
            return False
    elif not ((match := _AFTER_LABEL.match(text, start)) and _behind(_DATE_LABEL, sheet, i)):
        return False
    # With no space after a comma, "5/12/18,6/1/19" has the word "18,6".
    end = match.end()
    while text.startswith(",", end) and (match := _IN_DIGITS.match(text, end + 1)):
        end = match.end()
    sheet.take_characters(start, end, "date", "pattern: date")
    return True


def find_written_date(sheet: Sheet, i: int) -> None:
    """Word `i` is a month or a holiday. With a day or a year beside it, it is a date."""
    may_follow_day = (sheet.marks[i - 1] | sheet.marks[i - 2]) & DIGITS or sheet.lower[i - 1].endswith(
        _DAY_ENDINGS
    )
    before = (
        _behind(_BEFORE_MONTH, sheet, i) if may_follow_day or sheet.lower[i - 2] in _DAY_ENDINGS else None
    )
    after = _AFTER_MONTH.match(sheet.text, sheet.ends[i])
    # "In March. Two punctures" has no day, and "in March 20 mg" has a dose.
    is_apart = (
        after
        and after[0].startswith(".")
        and (len(sheet.lower[i]) > 4 or after[0][1:].lstrip()[:1].isalpha())
    )
    if after and (is_apart or (len(after[0]) < 10 and _has_unit_after(sheet, after.end()))):
        after = None
    if sheet.lower[i] in _ALSO_WORDS and not sheet.marks[i] & CAPITAL:
        # "Level 2 may be", "this may one day heal"
        goes_on = sheet.marks[i + 1] & ALPHA and not (after and sheet.marks[i + 1] & STOP)
        if goes_on and not (after and after[0].lower().endswith(("st", "nd", "rd", "th"))):
            return
    if before or after:
        start, end = before.start() if before else sheet.starts[i], after.end() if after else sheet.ends[i]
        sheet.take_characters(start, end, "date", "pattern: date")


def find_weekdays(sheet: Sheet) -> None:
    """Where dates are shifted, weekdays must move with them. "Sat" and "sun" count only beside a date."""
    for i in sheet.positions_of(_WEEKDAY_WORDS):
        is_beside_date = any(sheet.kind_at(j) == "date" for j in range(i - 2, i + 4))
        if is_beside_date or sheet.lower[i] not in ("sat", "sun", "wed", "mon"):
            sheet.overrule(i, i + 1)
            sheet.take_characters(sheet.starts[i], sheet.ends[i], "date", "pattern: weekday")


def find_age(sheet: Sheet, i: int) -> bool:
    """Word `i` starts a number. A year of birth is an identifier only if it gives an age over 89."""
    word, end = sheet.lower[i], 0
    if len(word) == 4 and word.isdecimal():
        if 1880 < int(word) < date.today().year - OLDEST_AGE and _behind(_BIRTH, sheet, i):
            end = sheet.ends[i]
    elif (match := _OLD_AGE.match(sheet.text, sheet.starts[i])) and (
        match["unit"] or (_behind(_AGE_LABEL, sheet, i) and not _NOT_YEARS.match(sheet.text, match.end()))
    ):
        end = match.end("age")
    if end:
        sheet.take_characters(sheet.starts[i], end, "age", "pattern: age")
    return bool(end)
