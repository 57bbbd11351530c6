"""Decides which of the tagger's guesses are masked."""

import re
from collections.abc import Mapping

from spacy_clinnlp.text.identifiers.lexicon import (
    CLINICAL_USE,
    EVERYDAY_USE,
    GIVEN,
    SURNAME,
    SURNAME_RANK,
    TOWN,
)
from spacy_clinnlp.text.identifiers.marks import (
    ANY_ROLE,
    CAPITAL,
    LETTER,
    LOWER,
    PARTICLE,
    ROLES,
    UPPER,
)
from spacy_clinnlp.text.identifiers.sheet import Sheet
from spacy_clinnlp.text.identifiers.tagger import Guess

SURE = 0.5
_OFTEN_CLINICAL = 4
_EVERYDAY_CAUTION = 4
_FEWEST_WORDS_OF_PROSE = 10
_TIME_UNITS = frozenset({"hours", "days", "weeks", "wks", "month", "months", "mo", "mos", "years", "yrs"})
_GESTATION = re.compile(r"(?<![\d/:.-])[1-4]\d [0-6]/7(?![\d/])")


def words_to_mask(sheet: Sheet, guesses: Mapping[int, Guess], threshold: float) -> list[int]:
    is_prose = any(chance < SURE for chance, _ in guesses.values()) and _is_everyday_prose(sheet)
    taken = [i for i, guess in guesses.items() if _is_masked(sheet, i, guess, threshold, is_prose)]
    return [i for i in taken if not _is_loose_end(sheet, guesses, i)]


def _is_everyday_prose(sheet: Sheet) -> bool:
    """Text with no word of medicine, such as a message, gives few cues and loses little by a mask."""
    return sheet.size >= _FEWEST_WORDS_OF_PROSE and not any(
        marks & ROLES["medical"] or CLINICAL_USE.of(marks) > 2 * EVERYDAY_USE.of(marks) + 2
        for marks in sheet.marks
    )


def _is_masked(sheet: Sheet, i: int, guess: Guess, threshold: float, is_prose: bool) -> bool:
    chance, kind = guess
    # These part two identifiers, unless they are inside the name of a place.
    if sheet.lower[i] == "|" or (kind == "name" and sheet.lower[i] in ("and", "with")):
        return False
    if kind == "date" and (is_duration(sheet, i) or _is_gestation(sheet, i)):
        return False
    if chance >= SURE > threshold:
        return True
    weight = _weight(sheet, i) * (_EVERYDAY_CAUTION if is_prose and kind == "name" else 1)
    return chance * weight * (1 - threshold) >= threshold * (1 - chance)


def _is_loose_end(sheet: Sheet, guesses: Mapping[int, Guess], i: int) -> bool:
    """A name that starts with a capital does not go on in lower case, unless a list says that it may."""
    marks, before = sheet.marks[i], sheet.marks[i - 1]
    if not (marks & LOWER and before & CAPITAL and guesses[i].kind == "name" and sheet.words.spaces[i]):
        return False
    is_listed = marks & (GIVEN | SURNAME | PARTICLE) or SURNAME_RANK.of(marks) or before & (GIVEN | ANY_ROLE)
    return not is_listed and i - 1 in guesses and guesses[i - 1].chance > guesses[i].chance / 2


def is_duration(sheet: Sheet, i: int) -> bool:
    """Whether word `i` is part of a number or a range before a unit of time: "3-6 months"."""
    last = i + 2 if sheet.lower[i + 1] == "-" else i + 1 if sheet.lower[i] == "-" else i
    is_count = sheet.lower[last].isdecimal() and len(sheet.lower[last]) < 3 and sheet.lower[i - 1] != "/"
    return is_count and sheet.lower[last + 1] in _TIME_UNITS and sheet.is_near(last + 1)


def _is_gestation(sheet: Sheet, i: int) -> bool:
    """Whether word `i` is part of weeks and sevenths of a week: "12 5/7"."""
    start = sheet.starts[i]
    match = _GESTATION.search(sheet.text, max(start - 5, 0), start + 7)
    return bool(match and match.start() <= start < match.end())


def _weight(sheet: Sheet, i: int) -> float:
    """How much a doubtful word's odds count. The tagger learns on swapped words, and underrates looks."""
    marks = sheet.marks[i]
    if sheet.case == "mixed" and marks & (LOWER | UPPER) and not marks & LETTER:
        return 1 / 3
    if CLINICAL_USE.of(marks) >= _OFTEN_CLINICAL:
        return 1 / 2
    return 2 if marks & (GIVEN | SURNAME | TOWN) else 1
