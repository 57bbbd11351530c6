"""Hospitals, clinics and other institutions."""

from spacy_clinnlp.text.identifiers.marks import (
    ALPHA,
    CAPITAL,
    CITY,
    CITY_LETTERS,
    COMMON,
    DEPARTMENT,
    DIGITS,
    EPONYM,
    EPONYM_HEAD,
    FACILITY,
    FACILITY_HEAD,
    FACILITY_WORD,
    GIVEN,
    ID_LABEL,
    LETTER,
    LIKELY,
    LOWER,
    MEDICAL,
    MONTH,
    NAMED,
    ORDINARY,
    PERSON,
    POPULAR,
    PROPER,
    REGION,
    SAINT,
    STATE_CODE,
    STOP,
    STRANGE,
    TERM,
    TITLE,
    TOWN,
    UPPER,
    VISIT,
    WEAK_FACILITY_HEAD,
    WEAK_TITLE,
    WORD,
)
from spacy_clinnlp.text.identifiers.names.eponyms import is_medical_use
from spacy_clinnlp.text.identifiers.sheet import Sheet

_HEAD = FACILITY_HEAD | WEAK_FACILITY_HEAD
_NOT_IN_NAME = STOP | TITLE | WEAK_TITLE | TERM
_MOST_WORDS = 9


def _previous_word(sheet: Sheet, i: int) -> int:
    """The word before word `i` in a name, past "'s", a hyphen, "&" or an abbreviation's stop."""
    before = i - 1
    word = sheet.lower[before]
    if word in ("'s", "'", "&") or sheet.is_joint(before, "-/"):
        return before - 1
    is_abbreviation = sheet.marks[before - 1] & (SAINT | LETTER) or sheet.lower[before - 1] in (
        "med",
        "univ",
        "gen",
    )
    if (word == "." and is_abbreviation) or (word in ("and", "of") and _is_linked(sheet, before)):
        return before - 1
    return before


def _is_linked(sheet: Sheet, i: int) -> bool:
    """Whether the "and" or "of" at `i` is inside one name: "Hand and Eye Clinic", "Our Lady of Peace"."""
    before = sheet.marks[i - 1]
    is_other_name = before & _HEAD or before & GIVEN or sheet.kinds[i - 1]
    return bool(before & sheet.marks[i + 1] & CAPITAL and not is_other_name and before & COMMON) and (
        not sheet.words.begins_line(i - 1) and sheet.lower[i - 2] != "."
    )


def _is_distinctive(sheet: Sheet, i: int) -> bool:
    """Whether a word helps to tell one institution from another, whatever its case."""
    marks = sheet.marks[i]
    if marks & (FACILITY | FACILITY_WORD | SAINT | REGION | CITY_LETTERS):
        return True
    if marks & (DEPARTMENT | MEDICAL | PERSON) or (
        marks & WORD and sheet.lower[i].endswith(("ed", "ic", "al", "y")) and not marks & NAMED
    ):
        return False
    if marks & STRANGE:
        return bool(marks & PROPER) or len(sheet.lower[i]) <= 5
    is_state = marks & STATE_CODE and not marks & COMMON
    is_rare = not marks & COMMON and (marks & (NAMED | TOWN) or not marks & EPONYM)
    return bool(is_state or is_rare or marks & (POPULAR | CITY))


def _name_end(sheet: Sheet, end: int) -> int:
    """Past further heads and an "of ..." part: "University of Iowa Hospital"."""
    marks, lower = sheet.marks, sheet.lower
    limit = end + _MOST_WORDS
    while end < limit and sheet.flows_on(end):
        shape = marks[end - 1] & ALPHA
        if marks[end] & FACILITY_HEAD or (marks[end] & WEAK_FACILITY_HEAD and marks[end] & (shape | CAPITAL)):
            if lower[sheet.phrase_end(end)] == ":":
                break
            end = sheet.phrase_end(end)
        elif lower[end] in ("of", "for") and marks[end - 1] & _HEAD:
            i = first = sheet.skip(end + 1, "the")
            while sheet.is_free_word(i) and sheet.is_near(i) and not marks[i] & _NOT_IN_NAME and i < limit:
                is_capital = marks[i] & shape & CAPITAL and (lower[end] == "of" or marks[i] & COMMON)
                if not (is_capital or (lower[end] == "of" and _is_distinctive(sheet, i))):
                    break
                i += 1
            if i == first:
                break
            end = i
        else:
            break
    return end


def find_by_head(sheet: Sheet, head: int) -> None:
    """Word `head` is like "Hospital", or like "Health", which needs more proof."""
    marks = sheet.marks
    is_weak = not marks[head] & FACILITY_HEAD
    start = i = head
    has_name = False
    while head - i < _MOST_WORDS and sheet.flows_on(i):
        i = _previous_word(sheet, i)
        word = marks[i]
        if (
            not word & ALPHA
            or sheet.kinds[i] not in ("", "facility")
            or (word & _NOT_IN_NAME and not word & LETTER)
        ):
            break
        if word & LETTER and not (word & UPPER and sheet.lower[i + 1] == "."):
            break
        if word & LOWER and not sheet.is_caseless(i) and not (word & LIKELY and marks[head] & LOWER):
            break
        is_chosen = (
            word & CAPITAL and not word & (DEPARTMENT | MEDICAL | PERSON) and _is_chosen(sheet, i, head)
        )
        if _is_distinctive(sheet, i):
            is_proof = not is_weak or not word & COMMON or word & (REGION | SAINT | CITY_LETTERS)
            is_pair = word & FACILITY_WORD and (marks[head] | marks[i + 1]) & FACILITY_WORD
            start, has_name = i, has_name or bool(is_proof or is_pair or marks[i - 1] & VISIT)
        elif is_chosen and marks[head] & CAPITAL:
            start, has_name = i, has_name or not is_weak or bool(marks[i - 1] & VISIT)
        elif (has_name and not word & CAPITAL) or (
            word & COMMON and not word & (CAPITAL | DEPARTMENT | _HEAD) and head - i > 1
        ):
            break
    start -= 2 * bool(marks[start - 2] & LETTER and sheet.is_joint(start - 1, "'"))  # O'Connor
    end = _name_end(sheet, sheet.phrase_end(head))
    if not has_name:
        is_titled = (
            marks[head] & CAPITAL
            and sheet.is_inside_sentence(head)
            and sheet.lower[head + 1] in ("of", "for")
            and end > head + 1
        )
        has_name = not is_weak and (
            bool(is_titled) or any(_is_of_place(sheet, j) for j in range(head + 1, end))
        )
    elif is_weak and _is_plain_phrase(sheet, start, head):
        return
    if has_name and sheet.lower[end] not in ("course", "day", "score", "criteria"):
        sheet.take(start, end, "facility")


def _is_of_place(sheet: Sheet, i: int) -> bool:
    marks = sheet.marks[i]
    return bool(marks & (PROPER | REGION | CITY) or (marks & FACILITY_WORD and not marks & _HEAD))


def _is_chosen(sheet: Sheet, i: int, head: int) -> bool:
    """Whether the capitals around word `i` start inside a sentence, or make a letterhead."""
    for before in range(i - 1, i - 5, -1):
        if sheet.words.begins_line(before + 1):
            return sheet.words.begins_line(sheet.phrase_end(head)) and bool(
                sheet.marks[head] & FACILITY_HEAD or sheet.marks[i + 1] & FACILITY_WORD
            )
        if not sheet.marks[before] & CAPITAL:
            return bool(sheet.marks[before] & LOWER or sheet.lower[before] in ",;(&-") and sheet.is_near(
                before + 1
            )
    return False


def _is_plain_phrase(sheet: Sheet, start: int, head: int) -> bool:
    """Whether a weak head only follows a name: "Ada Brandt's medical history", "Smith radiology report"."""
    marks = sheet.marks
    if marks[head] & CAPITAL or marks[start] & (FACILITY | SAINT):
        return sheet.lower[head + 1] in (":", "record", "history")
    if sheet.lower[head] in ("office", "branch", "campus", "facility", "center", "centre"):
        return not marks[head - 1] & ALPHA
    if sheet.words.begins_line(start) and sheet.words.begins_line(head + 1) and head - start > 1:
        return False  # a letterhead
    is_led = marks[start - 1] & VISIT or sheet.lower[start - 1] in ("the", "from", "to")
    return (
        not is_led
        or not (marks[head] & UPPER or sheet.is_caseless(head))
        or (bool(marks[head - 1] & COMMON) and not marks[head - 1] & (FACILITY_WORD | REGION))
    )


def find_saint(sheet: Sheet, i: int) -> None:
    """St. Luke's and Mount Carmel, but not an ST segment."""
    name = sheet.skip(i + 1, ".")
    marks = sheet.marks[name]
    if not sheet.is_free_word(name) or not sheet.flows_on(name) or marks & STOP or sheet.is_glued(i):
        return
    is_capital = marks & sheet.marks[i] & CAPITAL and not (marks & COMMON and sheet.marks[i - 1] & CAPITAL)
    if is_capital or marks & LIKELY or (marks & GIVEN and marks & POPULAR):
        end = _name_end(sheet, sheet.skip(name + 1, "'s"))
        is_town = sheet.lexicon.traits(f"{sheet.lower[i]} {sheet.lower[name]}") & CITY and end == name + 1
        sheet.take(i, end, "place" if is_town else "facility")


def find_well_known(sheet: Sheet, i: int) -> None:
    end = sheet.phrase_end(i)
    if not sheet.marks[end] & EPONYM_HEAD or sheet.marks[i - 1] & VISIT:
        sheet.take(i, _name_end(sheet, end), "facility")


def find_after_visit(sheet: Sheet, i: int) -> None:
    """Word `i` starts "at" or "transferred from". What follows may be a bare name or an acronym."""
    marks, lower = sheet.marks, sheet.lower
    start = sheet.skip(sheet.phrase_end(i), "the", "our")
    word = marks[start]
    if not word & ALPHA or (word & COMMON and not word & (CAPITAL | FACILITY_WORD)) or sheet.kinds[start]:
        return
    if word & (_NOT_IN_NAME | DEPARTMENT | LETTER | ORDINARY | MONTH | ID_LABEL) or not sheet.flows_on(start):
        return
    end = start + 1
    while end - start < _MOST_WORDS:
        j = end + (lower[end] in ("'s", "&") or sheet.is_joint(end, "-"))
        is_part = (
            marks[j] & CAPITAL
            if word & (CAPITAL | UPPER) and not sheet.is_caseless(start)
            else (marks[j] & (LIKELY | FACILITY_WORD))
        )
        if (
            not (is_part and sheet.is_free_word(j) and sheet.is_near(j))
            or marks[j] & _NOT_IN_NAME
            or lower[j + 1] == ":"
        ):
            break
        end = j + 1
    if word & CAPITAL:
        is_typical = any(part & (STRANGE | FACILITY_WORD | POPULAR | CITY) for part in marks[start:end])
        is_title_case = marks[sheet.phrase_end(i) - 1] & CAPITAL
        is_name = word & PROPER or (not is_title_case and (is_typical or not word & (COMMON | MEDICAL)))
    elif word & (WORD | MEDICAL):
        is_name = end - start > 1 and word & FACILITY_WORD and sheet.is_caseless(start)
    else:
        is_acronym = 2 < len(lower[start]) <= 6 and (word & UPPER or sheet.is_caseless(start))
        is_name = word & LIKELY or (is_acronym and not marks[start + 1] & DIGITS)
    is_person = word & GIVEN and lower[i] != "at" and not word & marks[end - 1] & FACILITY_WORD
    if is_name and not is_person and not word & REGION and not is_medical_use(sheet, start, end):
        sheet.take(start, _name_end(sheet, end), "facility")
