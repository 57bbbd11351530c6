"""Telephone numbers, by their shape."""

import re

from spacy_clinnlp.text.identifiers.marks import DIGITS, ID_LABEL, MEASURE, MEDICAL, UNIT
from spacy_clinnlp.text.identifiers.numbers.context import label_before
from spacy_clinnlp.text.identifiers.sheet import Sheet

_EXTENSION = r"(?:\s?(?:x|ext\.?\s?)\d{1,6})?"
_PHONE = re.compile(
    rf"""(?: (?: \+?\d{{1,3}} [\s.-]? )? (?: \(\d{{3}}\) [\s.-]{{0,2}} | \d{{3}} [\s./-]{{1,3}} )
             \d{{3}} [\s.-]{{1,3}} \d{{4}}
           | \d\d \s \d{{4,5}} - \d{{4}}
           | (?: \+\s?\(?\d\)? | \(0\d{{1,4}}\) | \(\d\d\)(?=\s?\d{{3}}) | 0\d{{1,4}}(?=[\s.-]\d) )
             (?: [\s.-]? \(? \d \)? ){{6,14}}
         ) {_EXTENSION} (?!\d)""",
    re.VERBOSE | re.IGNORECASE,
)
_LOCAL_PHONE = re.compile(
    r"""(?: \d\d (?:-\d\d){3,4} | \(\d\d\) \s? \d{3}-\d{3} | \d\d \s \d{6,8} | \d{3,4} \s \d{4} )
        (?! [\w/:%-] | [.,\s]\d )""",
    re.VERBOSE,
)
_ROUND_OR_YEAR = re.compile(r"00\b|\b(?:19|20)\d\d\b|^(?:\d[05]\b-?)+$")


def find_phone(sheet: Sheet, i: int) -> bool:
    first = i - (sheet.lower[i - 1] == "(")
    first -= sheet.lower[first - 1] == "+"
    for start in range(first, i + 1):
        match = _PHONE.match(sheet.text, sheet.starts[start])
        if match and not sheet.is_joint(i - 1, "-"):
            begin, end = sheet.words.covering(*match.span())
            is_decimal = match[0].startswith(("0.", "+0."))
            if not is_decimal and not sheet.is_joint(end, "-") and sum(map(str.isdecimal, match[0])) >= 9:
                is_id = label_before(sheet, start) & ID_LABEL
                sheet.take(begin, end - (sheet.lower[end - 1] == ")"), "id" if is_id else "phone")
                return True
        elif (match := _LOCAL_PHONE.match(sheet.text, sheet.starts[start])) and _is_alone(sheet, match):
            sheet.take_characters(*match.span(), "id" if label_before(sheet, start) & ID_LABEL else "phone")
            return True
    return False


def _is_alone(sheet: Sheet, match: re.Match[str]) -> bool:
    """Whether short groups of digits stand as one number, and not as results, doses or years in a row."""
    start, end = sheet.words.covering(*match.span())
    is_result = sheet.marks[start - 1] & (DIGITS | MEASURE | MEDICAL) or sheet.marks[end] & UNIT
    return not (is_result or sheet.is_joint(start - 1, "-/:") or _ROUND_OR_YEAR.search(match[0]))
