"""Names that the words after them point to: a credential, a relation or an age."""

from spacy_clinnlp.text.identifiers.marks import (
    ALPHA,
    CAPITAL,
    COMMON,
    DEPARTMENT,
    EPONYM,
    GIVEN,
    INITIAL,
    LETTER,
    LIKELY,
    LOWER,
    MEDICAL,
    NAMED,
    POPULAR,
    PROPER,
    STOP,
    STRANGE,
    UPPER,
)
from spacy_clinnlp.text.identifiers.names.extent import NO_NAME, could_be_name, name_start
from spacy_clinnlp.text.identifiers.sheet import Sheet


def find_before_credential(sheet: Sheet, i: int) -> None:
    marks = sheet.marks
    has_comma = sheet.lower[i - 1] == ","
    last = i - 1 - has_comma
    word = marks[last]
    if marks[i] & STOP and not (has_comma and marks[i] & UPPER):
        return
    if not sheet.is_free_word(last) or not sheet.flows_on(i) or word & (STOP | NO_NAME | LETTER | DEPARTMENT):
        return
    if word & LOWER and not marks[i] & LOWER:
        return
    start = name_start(sheet, last)
    if (
        marks[start - 1] & word & CAPITAL
        and not marks[start - 1] & (NO_NAME | COMMON)
        and sheet.is_near(start)
    ):
        start -= 1
    is_name = word & (LIKELY | POPULAR) or (start < last and word & (NAMED | STRANGE | CAPITAL))
    is_surname = not word & (COMMON | MEDICAL) or could_be_name(sheet, last, expected=not marks[i] & STOP)
    if is_name or (has_comma and word & CAPITAL and is_surname):
        is_inverted = start == last and word & GIVEN and sheet.lower[last - 1] == ","
        if is_inverted and marks[last - 2] & NAMED and marks[last - 2] & word & ALPHA:
            start -= 2
        sheet.take(start, last + 1, "name")


def find_before_role(sheet: Sheet, i: int) -> None:
    """Word `i` is a job or a relation, after a name: "Rusty Nail (brother)", "Cece, her carer"."""
    marks, lower = sheet.marks, sheet.lower
    if lower[i - 1] == "(" and lower[sheet.phrase_end(i)] == ")":
        last = i - 2
    elif lower[i - 2] == "," and lower[i - 1] in ("his", "her", "my") and not marks[i + 1] & ALPHA:
        last = i - 3
    else:
        return
    word = marks[last]
    if (
        not sheet.is_free_word(last)
        or word & (STOP | NO_NAME)
        or (word & LOWER and not sheet.is_caseless(last))
    ):
        return
    start = name_start(sheet, last)
    # "Stroke (father)" is a family's history.
    is_name = word & (POPULAR | GIVEN) or (word & (NAMED | PROPER) and not word & (COMMON | EPONYM))
    is_full_name = start < last and marks[start] & (GIVEN | LETTER) and marks[start] & word & CAPITAL
    goes_on = sheet.kinds[last - 1] == "name" and sheet.is_near(last) and word & marks[last - 1] & ALPHA
    if goes_on or is_full_name or (is_name and could_be_name(sheet, last, expected=False)):
        sheet.take(start, last + 1, "name")


def find_before_age(sheet: Sheet, i: int) -> None:
    """Any two capitalised words or initials are a name before "is a 50-year-old". Word `i` is the number."""
    marks, lower = sheet.marks, sheet.lower
    if lower[i - 1] not in ("a", "an") or lower[i - 2] not in (",", "is"):
        return
    start = end = i - 2
    while end - start < 6 and (sheet.is_near(start) or start == end):
        before = start - 1 - (lower[start - 1] == "." and bool(marks[start - 2] & LETTER))
        if not marks[before] & (CAPITAL | INITIAL) or (
            marks[before] & (STOP | NO_NAME) and before + 1 == start
        ):
            break
        start = before
    if not lower[sheet.skip(i + 1, "-")].startswith("y"):
        return
    if start == end and sheet.kinds[end - 1] == "name":
        # With no case to go by, any rare word that opens the sentence is part of the name.
        start = end - 2
        is_rare = marks[start] & ALPHA and not marks[start] & (COMMON | NO_NAME | DEPARTMENT)
        if is_rare and not marks[start - 1] & ALPHA and sheet.is_near(start + 1):
            sheet.take(start, end, "name")
    elif sum(bool(word & ALPHA) for word in marks[start:end]) > 1:
        sheet.take(start, end, "name")
