"""Where a name starts and ends, given one word of it."""

from spacy_clinnlp.text.identifiers.lexicon import fold
from spacy_clinnlp.text.identifiers.marks import (
    ALPHA,
    CAPITAL,
    COMMON,
    CREDENTIAL,
    DEPARTMENT,
    DIGITS,
    EPONYM,
    EPONYM_HEAD,
    FACILITY_WORD,
    GIVEN,
    ID_LABEL,
    LETTER,
    LIKELY,
    LOWER,
    MEDICAL,
    NAME_FIELD,
    NAMED,
    ORDINARY,
    PARTICLE,
    PERSON,
    PERSON_VERB,
    POPULAR,
    PROPER,
    REGION,
    STOP,
    STRANGE,
    TERM,
    TITLE,
    UNIT,
    UPPER,
    WEAK_TITLE,
    WORD,
)
from spacy_clinnlp.text.identifiers.names.eponyms import is_medical_use
from spacy_clinnlp.text.identifiers.sheet import Sheet

JOINERS = "-'^_"
_LEADS = TITLE | WEAK_TITLE | NAME_FIELD | PERSON
NO_NAME = _LEADS | CREDENTIAL | ID_LABEL
_LETTERED = frozenset({"vitamin", "hepatitis", "group", "influenza"})
_NOBODY = frozenset({"staff", "self", "same", "nil", "unknown", "pending"})
_MOST_WORDS = 14


def is_initial(sheet: Sheet, i: int) -> bool:
    """Whether word `i` is a letter that can stand for a name: not the article, nor part of "s/p"."""
    marks, after = sheet.marks, sheet.lower[i + 1]
    if not marks[i] & LETTER or marks[i] & CREDENTIAL or sheet.kinds[i]:
        return False
    if after == ".":
        return True
    if sheet.is_glued(i + 1) and (after in ("/", "&", ":") or (after == "-" and not marks[i + 2] & LETTER)):
        return False
    is_word = sheet.lower[i] in ("a", "i", "w", "x")
    if not is_word or not marks[i + 1] & (ALPHA | DIGITS) or marks[i + 1] & LIKELY:
        return True
    if marks[i + 1] & LETTER:
        return bool(marks[i + 2] & (LETTER | LIKELY))
    # "Dale W Strong", "Dr A Bright"
    is_surname = marks[i + 1] & POPULAR or (marks[i + 1] & CAPITAL and marks[i] & UPPER)
    is_led = marks[i - 1] & TITLE or (marks[i - 1] & GIVEN and not marks[i - 1] & (STOP | WEAK_TITLE))
    return bool(is_surname and is_led and not marks[i + 1] & (STOP | UNIT) and sheet.is_near(i))


def could_be_name(sheet: Sheet, i: int, *, expected: bool) -> bool:
    """Whether word `i` can be a name. Where only a name is `expected`, a word such as Castle can too."""
    marks = sheet.marks[i]
    if marks & (PROPER | POPULAR | GIVEN):
        return not marks & (TERM | ORDINARY)
    if marks & (STOP | MEDICAL | ORDINARY | DEPARTMENT | EPONYM_HEAD | NO_NAME) or sheet.lower[i] in _NOBODY:
        return False
    if marks & NAMED and not marks & COMMON:
        return True
    return expected and sheet.lexicon.name_odds(fold(sheet.lower[i])) > 0


def is_all_name(sheet: Sheet, start: int, end: int, *, expected: bool = False) -> bool:
    """Whether the whole of a field or a cell can be a name."""
    marks = sheet.marks
    whole = sheet.name_words(start, end)
    if not 0 < len(whole) < 5 or any(marks[i] & DIGITS for i in range(start, end)):
        return False
    is_name = all(could_be_name(sheet, i, expected=expected) for i in whole)
    return is_name and not is_medical_use(sheet, whole[0], whole[-1] + 1)


def name_end(sheet: Sheet, first: int, *, trusted: bool = False) -> int:
    """The end of the name that starts at word `first`. After a field label, plain words are `trusted`."""
    marks, lower = sheet.marks, sheet.lower
    end = first + 1
    count = 0 if marks[first] & (LETTER | PARTICLE) else 1
    shape = marks[first] & ALPHA
    while end - first < _MOST_WORDS:
        if sheet.is_joint(end, JOINERS) and _joins(sheet, end + 1, end - 1):
            count = count or 1
            shape = marks[end + 1] & ALPHA if marks[end - 1] & (LETTER | PARTICLE) else shape
            end += 2
            continue
        after_initial = marks[end - 1] & LETTER and lower[end] == "."
        i = end + bool(after_initial)
        while marks[i] & PARTICLE and i - end < 3 and not marks[i] & LETTER and sheet.is_near(i + 1):
            if not (marks[i + 1] & (PARTICLE | PROPER) or (marks[i + 1] & CAPITAL and marks[i + 1] & NAMED)):
                break
            i += 1
        if not sheet.is_free_word(i):
            break
        is_apart = not sheet.is_near(i)
        if is_apart and (max(map(sheet.words.gap(i).count, "\r\n")) > 1 or _opens_row(sheet, i)):
            break
        if marks[i] & LETTER:
            goes_on = lower[i + 1] == "." and (lower[i + 2] == "," or marks[i + 2] & LOWER)
            is_list_item = is_apart and not (goes_on or sheet.flows_on(i))
            if is_list_item or not is_initial(sheet, i) or (marks[i] & LOWER and not shape & LOWER):
                break
        elif _continues(
            sheet, i, shape, count, trusted, is_apart or bool(after_initial and (count or marks[i] & COMMON))
        ):
            shape = shape if count else marks[i] & ALPHA
            count += 1
        else:
            break
        end = i + 1
    return end


def _opens_row(sheet: Sheet, i: int) -> bool:
    """Whether word `i` is the first cell of a table's row, and so no part of the last cell above."""
    is_cell = sheet.lower[i + 1] == "|" or not (sheet.is_near(i + 1) or sheet.words.begins_line(i + 1))
    return sheet.words.begins_line(i) and is_cell


def _joins(sheet: Sheet, i: int, other: int) -> bool:
    """Whether word `i`, tied to the name's word `other` by a hyphen or the like, is part of the name."""
    marks = sheet.marks[i]
    if not sheet.is_free_word(i) or marks & (ID_LABEL | CREDENTIAL):
        return False
    if sheet.lower[(i + other) // 2] in "^'" or (marks & CAPITAL and not marks & _LEADS):
        return sheet.lower[i] not in ("m", "ll", "d", "ve", "re") or i < other or not marks & LOWER
    if len(sheet.lower[i]) <= 4 and sheet.marks[other] & PROPER and sheet.marks[i + 1] & LIKELY:
        return True  # the second syllable of a Korean or Chinese given name
    is_surname = marks & POPULAR or (marks & NAMED and not sheet.marks[other] & COMMON)
    return not marks & COMMON or bool(is_surname and marks & sheet.marks[other] & ALPHA)


def _continues(sheet: Sheet, i: int, shape: int, count: int, trusted: bool, is_doubtful: bool) -> bool:
    """Whether word `i` goes on a name of `count` whole words. It `is_doubtful` after a stop or line end."""
    marks = sheet.marks[i]
    is_label = sheet.lower[i + 1] == ":" or (
        sheet.lower[i + 2] == ":" and sheet.marks[i + 1] & (COMMON | PERSON_VERB) == COMMON
    )
    if (is_label and not marks & (LIKELY | POPULAR)) or count > 4:
        return False
    if marks & (CREDENTIAL | ID_LABEL | _LEADS | ORDINARY) and not (
        marks & CAPITAL and marks & NAMED and count < 2
    ):
        return False
    if marks & PROPER and not (is_doubtful and marks & REGION):
        if marks & LOWER:
            is_foreign = not sheet.lower[i].isascii() and not is_doubtful
            return bool((shape & LOWER and (count < 2 or marks & LIKELY)) or marks & POPULAR or is_foreign)
        return bool(marks & (shape | CAPITAL) or (marks & LIKELY and len(sheet.lower[i]) > 3) or trusted)
    if is_doubtful:
        is_noun_phrase = sheet.marks[i + 1] & LOWER and not sheet.marks[i + 1] & (STOP | PERSON_VERB)
        is_surname = marks & POPULAR or (marks & NAMED and not (marks & COMMON and is_noun_phrase))
        if not marks & (EPONYM | MEDICAL | REGION) and sheet.is_near(i) and not sheet.lower[i].endswith("ed"):
            is_surname = (
                is_surname or not marks & COMMON or (marks & CAPITAL and not sheet.marks[i + 1] & LOWER)
            )
        return count < 2 and bool(marks & (shape | CAPITAL) and is_surname and not marks & STOP)
    if marks & CAPITAL:
        if marks & STOP:
            is_last = not sheet.marks[i + 1] & ALPHA or sheet.lower[i + 1] == "and"
            is_title_case = sheet.marks[i + 1] & (CAPITAL | DIGITS) and not sheet.marks[i + 1] & NAMED
            is_placed = is_last or (count < 2 and not is_title_case)
            return is_placed and bool(marks & NAMED or len(sheet.lower[i]) == 2)
        if count < 2:
            is_surname = marks & POPULAR or (marks & NAMED and sheet.marks[i - 1] & (PROPER | LETTER))
            is_verb = marks & PERSON_VERB or (marks & COMMON and sheet.lower[i].endswith("ed"))
            is_clinical = marks & EPONYM_HEAD or (marks & COMMON and marks & EPONYM and not marks & NAMED)
            return bool(is_surname or not (is_clinical or is_verb))
        return bool(marks & (POPULAR | STRANGE) or (marks & NAMED and (trusted or not marks & COMMON)))
    if marks & STOP or (marks & LOWER and not shape & LOWER):
        return False
    if marks & UPPER and not shape & UPPER:
        return bool(marks & NAMED and count < 2)
    if marks & POPULAR:
        is_third = sheet.marks[i - 1] & (GIVEN if marks & COMMON else GIVEN | LIKELY)
        return count < 2 or (count < 3 and bool(is_third))
    if marks & NAMED:
        return count < 3 and (
            not marks & COMMON or (count < 2 and (trusted or not sheet.marks[i + 1] & ALPHA))
        )
    if marks & STRANGE or (trusted and not count):
        return count < 2
    is_last = not sheet.marks[i + 1] & ALPHA or bool(sheet.marks[i + 1] & PERSON_VERB)
    follows_given = is_last and sheet.marks[i - 1] & (GIVEN | COMMON) == GIVEN
    is_long = sheet.marks[i - 1] & POPULAR and len(sheet.lower[i]) > 4
    is_surname = follows_given and (is_long or could_be_name(sheet, i, expected=True))
    return count < 2 and not marks & COMMON and bool(trusted or is_surname)


def name_start(sheet: Sheet, first: int) -> int:
    """The start of the name that holds word `first`: initials, particles and given names that are words."""
    marks, lower = sheet.marks, sheet.lower
    start = first
    while first - start < _MOST_WORDS:
        i = start - 1
        if (sheet.is_joint(i, JOINERS) and _joins(sheet, i - 1, start)) or (
            lower[i] == "." and is_leading_initial(sheet, i - 1, first) and sheet.is_near(start)
        ):
            start -= 2
        elif not sheet.is_free_word(i) or not sheet.is_near(start) or marks[i] & (_LEADS | ORDINARY):
            break
        elif (is_leading_initial(sheet, i, first) and lower[i] not in "aiwx") or _precedes(sheet, i, first):
            start -= 1
        else:
            break
    return start


def is_leading_initial(sheet: Sheet, i: int, first: int) -> bool:
    is_abbreviation = sheet.is_joint(i - 1, "/-") or (sheet.is_glued(i) and sheet.marks[i - 1] & DIGITS)
    is_abbreviation = is_abbreviation or sheet.marks[i - 1] & EPONYM_HEAD or sheet.lower[i - 1] in _LETTERED
    is_same_case = sheet.marks[i] & UPPER or sheet.marks[first] & LOWER
    return is_initial(sheet, i) and bool(is_same_case) and not is_abbreviation


def _precedes(sheet: Sheet, i: int, first: int) -> bool:
    marks = sheet.marks[i]
    if marks & LETTER:
        return False
    if marks & PARTICLE:
        return not marks & COMMON or sheet.lower[i] in ("de", "van", "von", "la", "al", "el")
    if not marks & sheet.marks[first] & ALPHA:
        return bool(marks & UPPER and marks & NAMED and not marks & (STOP | MEDICAL))
    if marks & CAPITAL:
        is_short = len(sheet.lower[i]) <= 3 and sheet.is_inside_sentence(i) and sheet.marks[first] & NAMED
        if marks & GIVEN or (is_short and sheet.lower[i] != "the"):
            return True
        return not marks & STOP and bool(marks & STRANGE or _is_chosen_capital(sheet, i))
    return not marks & STOP and bool(marks & (PROPER | GIVEN) and (marks & POPULAR or not marks & COMMON))


def _is_chosen_capital(sheet: Sheet, i: int) -> bool:
    marks = sheet.marks[i]
    is_rare = (
        marks & WORD and not marks & (COMMON | EPONYM) and not sheet.lower[i].endswith(("ed", "ing", "ly"))
    )
    is_plain = not marks & (MEDICAL | EPONYM | DEPARTMENT | NO_NAME) and sheet.marks[i - 1] & LOWER
    return bool(
        marks & POPULAR or is_rare or ((marks & FACILITY_WORD or is_plain) and sheet.is_inside_sentence(i))
    )


def with_given_names(sheet: Sheet, end: int, *, trusted: bool = False) -> int:
    """The end of "SURNAME, GIVEN M" if the surname ends at `end`, or else `end`."""
    i = end + 1
    marks = sheet.marks[i]
    if sheet.lower[end] != "," or not sheet.is_free_word(i) or not sheet.is_near(i):
        return end
    if marks & (CREDENTIAL | ID_LABEL | TITLE) or (marks & LOWER and not sheet.marks[end - 1] & LOWER):
        return end
    if marks & LETTER:
        is_given = is_initial(sheet, i) and (trusted or sheet.lower[i + 1] == ".")
    elif trusted:
        is_given = bool(marks & (GIVEN | STRANGE) or not marks & (COMMON | MEDICAL))
        is_given &= not marks & STOP or not sheet.marks[i + 1] & LOWER
    else:
        is_given = bool(marks & GIVEN and not marks & STOP and (marks & CAPITAL or not marks & COMMON))
    return name_end(sheet, i, trusted=trusted) if is_given else end


def whole_words(sheet: Sheet, start: int, end: int) -> list[int]:
    return [marks for marks in sheet.marks[start:end] if marks & ALPHA and not marks & LETTER]


def take_name(sheet: Sheet, start: int, end: int, *, trusted: bool = False) -> None:
    """Take a name, with the given names after its comma if it is a surname alone."""
    whole = whole_words(sheet, start, end)
    is_double_surname = len(whole) == 2 and sheet.is_joint(end - 2, "-")
    if len(whole) == 1 or is_double_surname or trusted or (whole and not whole[0] & GIVEN):
        end = with_given_names(sheet, end, trusted=trusted)
    sheet.take(start, end, "name")
