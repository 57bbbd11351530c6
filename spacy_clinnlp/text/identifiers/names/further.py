"""Names that a name already found gives away: those listed with it, and its later mentions."""

from spacy_clinnlp.text.identifiers.marks import (
    ALPHA,
    CAPITAL,
    COMMON,
    CONTINUES,
    DEPARTMENT,
    EPONYM,
    GIVEN,
    LETTER,
    LOWER,
    MEDICAL,
    NAMED,
    ORDINARY,
    PARTICLE,
    PERSON_VERB,
    POPULAR,
    REGION,
    STOP,
    STRANGE,
    UPPER,
    WORD,
)
from spacy_clinnlp.text.identifiers.names.eponyms import is_medical_use
from spacy_clinnlp.text.identifiers.names.extent import NO_NAME
from spacy_clinnlp.text.identifiers.names.lone import acts_as_person
from spacy_clinnlp.text.identifiers.sheet import Sheet


def complete_lists(sheet: Sheet) -> None:
    """A listed name that "and" joins to a name is one too, though it is short or also a rare word."""
    marks, lower = sheet.marks, sheet.lower
    for start, end in sheet.ranges_of("name"):
        for link, i in (end, end + 1), (start - 1, start - 2):
            is_third = lower[link] == "," and i < start and lower[end] == "and" and marks[start] & GIVEN
            if lower[link] not in ("and", "&") and not is_third:
                continue
            # "Kinn and Atkins wrote"
            is_subject = marks[max(i + 1, end)] & PERSON_VERB and not marks[min(i, start) - 1] & ALPHA
            is_subject = is_subject and acts_as_person(sheet, max(i + 1, end))
            is_word = marks[i] & COMMON and not (
                marks[i] & CAPITAL and marks[i] & GIVEN and marks[i] & POPULAR
            )
            is_peer = (
                end - start == 1 and marks[start] & GIVEN and marks[i] & STRANGE and not marks[i] & EPONYM
            )
            is_name = (
                (marks[i] & NAMED and not is_word) or (is_subject and marks[i] & (NAMED | STRANGE)) or is_peer
            )
            is_name = is_name and not marks[i] & (STOP | MEDICAL | NO_NAME | REGION | DEPARTMENT)
            is_alike = marks[i] & marks[start] & ALPHA and sheet.flows_on(max(link, i))
            if is_name and is_alike and not is_medical_use(sheet, i, i + 1):
                sheet.take(i, i + 1, "name")


def find_repeats(sheet: Sheet) -> None:
    """Take the words of names that were found, wherever they come again as names."""
    names = {
        sheet.lower[i]
        for start, end in sheet.ranges_of("name")
        for i in range(start, end)
        if sheet.marks[i] & ALPHA and not sheet.marks[i] & LETTER
    }
    for i in sheet.positions_of(names):
        is_free = not sheet.kinds[i] and not sheet.marks[i] & (CONTINUES | ORDINARY)
        if is_free and _is_name_again(sheet, i) and not is_medical_use(sheet, i, i + 1, is_repeat=True):
            sheet.take(i, i + 1, "name")


def _is_name_again(sheet: Sheet, i: int) -> bool:
    """After "Mr. Long", "Long agrees" is the patient and "Long bones" is not."""
    marks, lower = sheet.marks, sheet.lower
    word, after = marks[i], marks[i + 1]
    if not word & (COMMON | PARTICLE):
        is_plain = (word & WORD and word & LOWER) or (word & MEDICAL and word & UPPER and len(lower[i]) <= 4)
        return not is_plain or sheet.is_caseless(i)
    if lower[i + 1] == ":" or (word & STOP and not (word & CAPITAL and word & GIVEN)):
        return False
    is_subject = bool(after & PERSON_VERB) or lower[i + 1] == "'s"
    if word & STOP:
        return is_subject or sheet.is_inside_sentence(i)
    is_subject = is_subject or lower[i + 1].endswith("ed")
    if word & CAPITAL:
        return is_subject or sheet.is_inside_sentence(i) or not after & ALPHA
    opens_clause = not marks[i - 1] & ALPHA or lower[i - 1] in ("and", "that", "but", "today")
    return is_subject and opens_clause and sheet.is_caseless(i)
