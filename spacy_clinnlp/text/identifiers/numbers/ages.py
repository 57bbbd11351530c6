"""Ages over 89. A year of birth is an identifier only if it gives such an age."""

import re
from datetime import date

from spacy_clinnlp.text.identifiers.marks import CAPITAL, COMMON, MEASURE, NAMED, PROPER, RELATIVE
from spacy_clinnlp.text.identifiers.numbers.context import behind, has_unit_after
from spacy_clinnlp.text.identifiers.sheet import Sheet

OLDEST_AGE = 89

_FLAGS = re.IGNORECASE | re.VERBOSE
_NINETY = re.compile(
    r"""(?: ninet (?: ieth | y [\s-]? [a-z]{3,5} (?:st|nd|rd|th) ) (?= \s birthday )
          | ninety (?: [\s-]? (?:one|two|three|four|five|six|seven|eight|nine) )?
          | (?:one|a) [\s-] hundred (?: (?:\s and)? [\s-] (?!year)[a-z]{3,8} (?=[\s-]year) )?
          | (?:9\d|1[01]\d|12[0-2]) (?:\.\d)? (?!\d) )""",
    _FLAGS,
)
_AFTER_AGE = re.compile(
    r"""\+? [\s-]{0,3} (?: (?:years?|yrs?|y) \.? [\s-]{0,3} (?:old|of\sage|young|male|female|man|woman|[mf])
        | y\.?/?o\.?[mf]? | y/[mf] | (?:th|st|nd|rd)?\s?birthday ) (?![a-z])""",
    _FLAGS,
)
_SEX_OR_YEARS = re.compile(r"[\s/]?(?:[MF]|y|yrs?|years|male|female)(?![\w/])(?!\sago)", re.IGNORECASE)
_BEFORE_AGE = re.compile(
    r"""\b (?: aged? (?: \s(?:of|is|was) | \s?\(\w+\) | /sex )? \s{0,3} [:=]?
             | turn(?:s|ed|ing)? | in\s(?:his|her|their)(?:\s\w+)? | i\sam | lived\sto(?:\sbe)?
             | (?:he|she|patient|pt|who|mother|father) \s (?:is|was) (?:\snow)?
             | s?he's | (?:died|passed\saway|deceased) \sat ) \s{0,9} \Z""",
    _FLAGS,
)
BIRTH = re.compile(
    r"\b(?:born(?:\sin(?:\s[a-z]{3,15}\sin)?)?|dob|yob|birth(?:\syear)?)\W{1,3}\Z", re.IGNORECASE
)
_TEMPERATURE = frozenset({"t", "temp", "temperature", "tmax", "fever", "febrile", "afebrile", "to", "of"})


def find_age(sheet: Sheet, i: int) -> bool:
    """Word `i` starts a number, in digits or in words."""
    text, word = sheet.text, sheet.lower[i]
    if len(word) == 4 and word.isdecimal():
        is_old = 1880 < int(word) < date.today().year - OLDEST_AGE and behind(BIRTH, sheet, i)
        end = sheet.ends[i] if is_old else 0
    else:
        match = _NINETY.match(text, sheet.starts[i])
        end = match.end() if match and _reads_as_age(sheet, i, match.end()) else 0
    if end:
        sheet.take_characters(sheet.starts[i], end, "age")
    return bool(end)


def _reads_as_age(sheet: Sheet, i: int, end: int) -> bool:
    if _AFTER_AGE.match(sheet.text, end):
        return True
    if sheet.is_joint(i - 1, "-/") or sheet.lower[i - 1] in ("tc", "technetium"):
        return False
    has_sex_or_years = _SEX_OR_YEARS.match(sheet.text, end)
    if behind(_BEFORE_AGE, sheet, i):
        return bool(has_sex_or_years) or not (
            has_unit_after(sheet, end, surely=False) or sheet.text[end : end + 1] == "/"
        )
    if not has_sex_or_years:
        # "Ada Brandt, 94, was seen"
        name = sheet.marks[i - 2]
        is_name = name & (PROPER | RELATIVE) or (name & NAMED and (name & CAPITAL or not name & COMMON))
        is_aside = sheet.lower[i - 1] in (",", "(") and sheet.lower[i + 1] in (",", ")", ".", ";")
        return is_aside and bool(is_name) and not name & MEASURE
    is_temperature = "." in sheet.lower[i] or not _TEMPERATURE.isdisjoint(sheet.lower[max(i - 2, 0) : i])
    return not is_temperature
