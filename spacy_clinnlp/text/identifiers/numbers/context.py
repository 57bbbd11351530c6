"""What the words beside a number say of it: a label before it, or a unit after it."""

import re

from spacy_clinnlp.text.identifiers.marks import CAPITAL, COUNTED, ID_LABEL, MEASURE, UNIT, WEAK_ID_LABEL
from spacy_clinnlp.text.identifiers.sheet import Sheet

_NUMBER_WORDS = frozenset({"#", "no", "nr", "num", "number"})
_FILLERS = _NUMBER_WORDS.union(':.-=(,">', ("'s", "is", "was", "at", "me", "on", "code", "ending", "ends"))


def is_year(word: str) -> bool:
    return len(word) == 4 and word.startswith(("19", "20"))


def label_before(sheet: Sheet, start: int) -> int:
    """The marks of the label before a code, past words such as "no." and "is"."""
    i = start - 1
    is_numbered = False
    while (
        start - i < 5
        and (sheet.lower[i] in _FILLERS or "**" in sheet.lower[i])
        and not sheet.marks[i] & ID_LABEL
    ):
        is_numbered |= sheet.lower[i] in _NUMBER_WORDS
        i -= 1
    marks = sheet.marks[i]
    if is_numbered and marks & (ID_LABEL | WEAK_ID_LABEL):
        return marks | ID_LABEL
    return marks | (WEAK_ID_LABEL if is_numbered and not marks & MEASURE else 0)


def behind(pattern: re.Pattern[str], sheet: Sheet, i: int) -> re.Match[str] | None:
    start = sheet.starts[i]
    return pattern.search(sheet.text, max(start - 32, 0), start)


def has_unit_after(sheet: Sheet, end: int, *, surely: bool = True) -> bool:
    """Whether a unit follows the character offset `end`."""
    after = sheet.words.covering(end, end)[0]
    after += sheet.is_joint(after, "-")
    if surely and (sheet.marks[after] & COUNTED or sheet.marks[after] & CAPITAL):
        return False
    return (
        bool(sheet.marks[after] & UNIT) and sheet.is_near(after) and sheet.lower[after + 1] not in (":", "-")
    )
