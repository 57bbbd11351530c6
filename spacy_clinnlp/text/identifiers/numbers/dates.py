"""Dates. A year alone is not an identifier."""

import re

from spacy_clinnlp.text.identifiers.marks import (
    CAPITAL,
    DATE_LEAD,
    DIGITS,
    LOWER,
    MEASURE,
    MEDICAL,
    NAMED,
    PROPER,
    STOP,
    UPPER,
)
from spacy_clinnlp.text.identifiers.numbers.ages import BIRTH
from spacy_clinnlp.text.identifiers.numbers.context import behind, has_unit_after
from spacy_clinnlp.text.identifiers.sheet import Sheet

ORDINALS = (
    "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth",
    "eleventh", "twelfth", "thirteenth", "fourteenth", "fifteenth", "sixteenth", "seventeenth",
    "eighteenth", "nineteenth", "twentieth",
)  # fmt: skip
SPELT_DAY = rf"(?:(?:twenty|thirty)[ -]?)?(?:{'|'.join(ORDINALS)}|thirtieth)"
MONTH_NAME = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t(?:ember)?)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)

_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_MONTH = r"(?:1[0-2]|0?[1-9])"
_YEAR = r"(?:1[89]|2[01])\d\d"
_NTH = rf"{_DAY}(?:st|nd|rd|th)?"
_END = r"(?![^\W_]|[.:]\d|/\d\d?/)"
_CLOCK = r"(?:T\d\d:?\d\d(?::?\d\d(?:\.\d{1,9})?)?(?:Z|[+-]\d\d:?\d\d)?)"
_FLAGS = re.IGNORECASE | re.VERBOSE

_WHOLE = re.compile(
    rf"""(?: {_YEAR} (?P<a>[-/._]) {_DAY} (?P=a) {_DAY} {_CLOCK}?
           | (?: {_MONTH}/{_DAY} \s?-\s? (?={_MONTH}/{_DAY}/\d) )?
             {_DAY} (?P<b>[-/.\\]) \s? {_DAY} (?P=b) \s? (?: {_YEAR} | \d\d )
           | {_DAY} (?: [-/.\s] {_DAY} [-/.\s] | \s(?P<c>[-/.])\s {_DAY} \s(?P=c)\s ) {_YEAR}
           | {_DAY} -? {MONTH_NAME} -? (?: {_YEAR} | \d\d )
           | (?:19|20)\d\d (?:0[1-9]|1[0-2]) (?:0[1-9]|[12]\d|3[01]) (?: {_CLOCK} | \d{{4}} | \d{{6}} )?
         ) (?! \d | [./]\d )""",
    _FLAGS,
)
_MONTH_AND_YEAR = re.compile(
    rf"(?:{_MONTH}[-/]{_YEAR}|0[1-9]\.{_YEAR}|{_YEAR}[-/](?:0[1-9]|1[0-2]))(?![-/.]?\d)"
)
_SHORT = re.compile(r"(\d\d?)[/-](\d\d?)(?:-\d\d?/\d\d?)?(?![/.,:-]?\d|[^\W_]|\+)")
_LONE_DAY = re.compile(rf"{_DAY}(?:st|nd|rd|th)\b", _FLAGS)
_SPACED = re.compile(rf"{_DAY} {_DAY} \d\d\b")
_JOINED = re.compile(rf"{MONTH_NAME}\d{{2,8}}", _FLAGS)
_BEFORE_MONTH = re.compile(
    rf"""(?<![\w.,/:]) (?: {_YEAR} [-/\s] | (?: {_NTH} \s? (?:[-&]|to|and) \s? )?
         (?: {_NTH} | {SPELT_DAY} ) (?: \s{{1,3}} (?:day\s)? of \s{{1,3}} | \.? \s{{0,3}} | [-/] ) ) \Z""",
    _FLAGS,
)
_THEN_YEAR = (
    rf"(?: [.,]{{0,2}} \s{{0,9}} (?:of\s)? (?: {_YEAR} | '\d\d ) | [-/] (?: {_YEAR} | \d\d (?!/\d) ) )"
)
_AFTER_MONTH = re.compile(
    rf"""(?: (?: \.? \s{{0,9}} (?:the\s)? | [-/] ) (?: {_NTH} | {SPELT_DAY} )
             (?: \s?-\s? {_NTH} (?![-/]) )? (?: {_THEN_YEAR} {_CLOCK}? | ,\s\d\d(?=[.,;)]|$) )?
           | {_THEN_YEAR} | \s\d\d ) {_END}""",
    _FLAGS,
)
_ALSO_WORDS = frozenset({"may", "march", "mar", "dec", "aug", "oct", "sep", "jan"})
_HOLIDAYS = frozenset({"christmas", "thanksgiving", "easter", "halloween"})
_STUDIES = frozenset(
    {
        "exam",
        "study",
        "film",
        "radiograph",
        "scan",
        "ct",
        "mri",
        "cxr",
        "echo",
        "cath",
        "ekg",
        "note",
        "prior",
    }
)
_DAY_ENDINGS = ("of", "st", "nd", "rd", "th")
_SCALES = frozenset({2, 3, 4, 5, 6, 8, 10})


def find_numeric_date(sheet: Sheet, i: int) -> bool:
    """Word `i` has a digit."""
    text, start = sheet.text, sheet.starts[i]
    if sheet.marks[i - 2] & DIGITS and sheet.is_joint(i - 1, "/") and not sheet.kinds[i - 2]:
        return False
    if match := _WHOLE.match(text, start):
        is_date = len(match[0]) > 8 or not (
            has_unit_after(sheet, match.end()) or _is_levels(sheet, i, match[0])
        )
    elif match := _MONTH_AND_YEAR.match(text, start) or _JOINED.fullmatch(text, start, sheet.ends[i]):
        is_date = not has_unit_after(sheet, match.end()) and not sheet.marks[i - 1] & MEASURE
    elif match := _SPACED.match(text, start):
        is_date = behind(BIRTH, sheet, i) is not None
    elif sheet.lower[i - 1] == "the" and (match := _LONE_DAY.match(text, start)):
        is_date = _is_lone_day(sheet, i)
    elif match := _SHORT.match(text, start):
        is_date = _is_short_date(sheet, i, match)
    else:
        return False
    if not is_date:
        return False
    # With no space after a comma, "5/12/18,6/1/19" has the word "18,6".
    end = match.end()
    while text.startswith(",", end) and (match := _WHOLE.match(text, end + 1)):
        end = match.end()
    sheet.take_characters(start, end, "date")
    return True


def _is_lone_day(sheet: Sheet, i: int) -> bool:
    """ "On the 14th" and "Monday the 2nd", but not "on the 5th rib" or "from the 4th to the 6th"."""
    lead, after = sheet.lower[i - 2], i + 2
    is_led = lead in ("on", "since", "until", "till", "by", "before", "after") or lead.endswith("day")
    is_ended = sheet.lower[after] in ("", ".", ")", ";", "?", "!", "at", "for", "with", "when", "but")
    return is_led and (is_ended or (sheet.lower[after] == "," and not sheet.marks[after + 1] & DIGITS))


def _is_levels(sheet: Sheet, i: int, written: str) -> bool:
    """Whether three small numbers are a list, such as "ribs 9-10-11" or "T10-11-12"."""
    is_continued = sheet.marks[i - 2] & DIGITS and sheet.is_joint(i - 1, "-") and not sheet.kinds[i - 2]
    return "-" in written and bool(
        is_continued or sheet.marks[i - 1] & MEASURE or sheet.lower[i - 1] == "ribs"
    )


def _is_short_date(sheet: Sheet, i: int, match: re.Match[str]) -> bool:
    """3/14 and 8/95 are dates unless they read as a score, a fraction, a dose or an image number."""
    first, second = int(match[1]), int(match[2])
    before = i - 2 if sheet.lower[i - 1] in (":", "(") else i - 1
    has_lead = bool(sheet.marks[before] & DATE_LEAD) or sheet.lower[before] in ("tue", "thu")  # also names
    if not first or not second or has_unit_after(sheet, match.end()) or sheet.is_joint(i - 1, "-."):
        return False
    if "/" not in match[0]:
        return sheet.lower[before] in ("on", "dated", "date") and first <= 12 and match[1][0] == "0"
    if first > 12:
        return first <= 31 and second <= 12 and (has_lead or match[2][0] == "0")
    if "0" in (match[1][0], match[2][0]):
        return True
    is_fraction = second in _SCALES and first <= second
    if has_unit_after(sheet, match.end(), surely=False) and (is_fraction or not has_lead):
        return False
    study = before - (sheet.lower[before] in ("of", "from"))
    is_result = study == before and sheet.lower[study] in ("exam", "study")
    opens_entry = sheet.words.begins_line(i) and sheet.lower[i + 3] in (":", "-")
    if opens_entry or (sheet.lower[study] in _STUDIES and sheet.lower[i + 3] != "of" and not is_result):
        return True
    if has_lead:
        is_firm = sheet.lower[before] in ("on", "since", "dated", "date", "until", "admitted", "discharged")
        is_firm = is_firm or sheet.lower[i - 1] == ":"
        return not is_fraction or (is_firm and (first, second) != (1, 2))
    if is_fraction or any(sheet.marks[j] & MEASURE for j in range(i - 4, i)):
        return False
    is_dose = sheet.marks[i - 1] & MEDICAL and len(sheet.lower[i - 1]) > 4
    return second <= 31 and not is_dose and sheet.lower[i - 1] != "("


def find_written_date(sheet: Sheet, i: int) -> None:
    """Word `i` is a month or a holiday."""
    word, marks = sheet.lower[i], sheet.marks
    start, end = sheet.starts[i], sheet.ends[sheet.phrase_end(i) - 1]
    may_follow_day = (marks[i - 1] | marks[i - 2]) & DIGITS or sheet.lower[i - 1].endswith(_DAY_ENDINGS)
    before = behind(_BEFORE_MONTH, sheet, i) if may_follow_day else None
    after = _AFTER_MONTH.match(sheet.text, end)
    if after and len(after[0]) < 5 and has_unit_after(sheet, after.end()):
        after = None
    is_capital = bool(marks[i] & CAPITAL)
    if word == "may" and not is_capital and not after and _is_verb(sheet, i, before):
        return
    if not before and not after:
        lead = i - 2 if sheet.lower[i - 1] == "-" else i - 1
        has_lead = marks[lead] & DATE_LEAD or sheet.lower[lead] in ("this", "of", "past", "for", "to")
        is_name = marks[i] & NAMED and marks[i + 1] & PROPER and sheet.is_near(i + 1)
        is_sure = word not in _ALSO_WORDS and word not in _HOLIDAYS and len(word) > 4 and not marks[i] & NAMED
        is_sure = is_sure or sheet.phrase_end(i) > i + 1
        if is_name or not (has_lead or is_sure) or sheet.lower[i + 1] in ("disease", "tree", "factor"):
            return
        if (
            word in _ALSO_WORDS
            and not is_capital
            and sheet.lower[lead] not in ("in", "since", "last", "until")
        ):
            return
    sheet.take_characters(before.start() if before else start, after.end() if after else end, "date")


def _is_verb(sheet: Sheet, i: int, day: re.Match[str] | None) -> bool:
    """ "Level 2 may be": "may" is a verb unless it ends its phrase, or follows "of" or "on 2"."""
    if not sheet.marks[i + 1] & (LOWER | UPPER):
        return False
    if day is None:
        return True
    if sheet.marks[i + 1] & STOP and sheet.lower[i + 1] not in ("be", "have", "not", "also", "or"):
        return False
    return (
        "of" not in day[0].lower() and not sheet.marks[sheet.words.covering(*day.span())[0] - 1] & DATE_LEAD
    )
