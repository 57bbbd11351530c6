"""Telling "Parkinson disease" from Mr. Parkinson."""

from spacy_clinnlp.text.identifiers.lexicon import fold
from spacy_clinnlp.text.identifiers.marks import (
    ALPHA,
    CAPITAL,
    DIGITS,
    EPONYM,
    EPONYM_HEAD,
    EPONYM_LEAD,
    GIVEN,
    LETTER,
    LOCATIVE,
    NAMED,
    PARTICLE,
    PERSON_VERB,
    POPULAR,
    STOP,
    TOWN,
    UNIT,
)
from spacy_clinnlp.text.identifiers.sheet import Sheet

_NAMED_AFTER_PEOPLE = frozenset({"disease", "syndrome", "sign", "palsy", "phenomenon", "criteria", "triad"})
_DOSE_UNITS = frozenset({"mg", "mcg", "g", "ml", "cc", "units", "iu", "meq", "%"})


def is_medical_use(sheet: Sheet, start: int, end: int) -> bool:
    """Whether words that look like a name stand for a disease, a device or a drug here."""
    marks, lower = sheet.marks, sheet.lower
    whole = [i for i in range(start, end) if marks[i] & ALPHA and not marks[i] & (LETTER | PARTICLE)]
    if not whole:
        return False
    first = marks[whole[0]]
    if marks[end] & DIGITS and lower[end + 1] in _DOSE_UNITS and not first & NAMED:
        return True
    is_pair = len(whole) > 1 and bool(
        sheet.lexicon.traits(fold(f"{lower[whole[0]]} {lower[whole[1]]}")) & EPONYM
    )
    is_hyphenated = len(whole) > 1 and all(lower[i - 1] in "-–" for i in whole[1:])
    if is_pair and is_hyphenated:
        return True
    is_one_name = is_hyphenated or (len(whole) == 1 and not (first & GIVEN and end - start > 1))
    is_known = all(marks[i] & EPONYM for i in whole)
    if not (is_one_name or is_pair or (is_known and not first & GIVEN)):
        return False
    if marks[start - 1] & EPONYM_LEAD and sheet.is_near(start) and (is_known or not first & NAMED):
        return True
    is_possessive = lower[end] in ("'s", "'")
    head = _head_after(sheet, end + is_possessive)
    if head is None:
        return False
    if lower[head] in _NAMED_AFTER_PEOPLE:
        return is_known or not first & GIVEN
    if is_possessive:
        return is_known and not (first & GIVEN and first & POPULAR and len(whole) == 1)
    is_place = first & TOWN and marks[start - 1] & LOCATIVE and lower[head] == "area"
    return not is_place and (is_known or head == end or not first & NAMED)


def _head_after(sheet: Sheet, i: int) -> int | None:
    """The noun that a name qualifies, next to it or one word on: "Glasgow coma scale"."""
    marks = sheet.marks
    i += sheet.is_joint(i, "-")
    for head in i, i + 1:
        if not marks[head] & ALPHA or (not sheet.is_near(head) and marks[head] & CAPITAL):
            return None
        if marks[head] & EPONYM_HEAD:
            return None if sheet.lower[head + 1] == ":" and not sheet.is_near(head) else head
        if marks[head] & (STOP | PERSON_VERB | UNIT) or sheet.lower[head].endswith(("ed", "s")):
            return None
    return None
