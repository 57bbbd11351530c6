"""Names that nothing points to, and names that come again."""

from itertools import compress, count

from spacy_clinnlp.text.identifiers.marks import (
    ALPHA,
    CAPITAL,
    CITY,
    COMMON,
    CONTINUES,
    DIGITS,
    EPONYM,
    EPONYM_HEAD,
    GIVEN,
    LETTER,
    LIKELY,
    LOCATIVE,
    LOWER,
    MEDICAL,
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
    TOWN,
    UPPER,
    WORD,
)
from spacy_clinnlp.text.identifiers.names.eponyms import is_medical_use, names_a_thing
from spacy_clinnlp.text.identifiers.names.extent import (
    NO_NAME,
    name_end,
    name_start,
    take_name,
    whole_words,
    with_given_names,
)
from spacy_clinnlp.text.identifiers.sheet import Sheet

_COMPANY = PROPER | POPULAR | LETTER


def find_after_initial(sheet: Sheet, i: int) -> None:
    """Finds the name in "copy to T. Driver", but not in "vitamin D. Levels"."""
    marks = sheet.marks
    word, before = marks[i + 2], marks[i - 1]
    if (
        sheet.lower[i + 1] != "."
        or not word & CAPITAL
        or word & (STOP | MEDICAL | NO_NAME)
        or sheet.kinds[i + 2]
    ):
        return
    is_led = before & (PERSON | PERSON_VERB) or sheet.lower[i - 1] in ("by", "to", "with", "from")
    is_surname = word & NAMED or not word & (COMMON | EPONYM) or not marks[i + 3] & ALPHA
    if (is_led and is_surname) or _acts_as_person(sheet, i + 3):
        sheet.take(i, name_end(sheet, i + 2), "name")


def find_unprompted(sheet: Sheet, i: int) -> None:
    """Word `i` could be a name by itself."""
    marks = sheet.marks
    word, after = marks[i], marks[i + 1]
    if word & COMMON and not (word & CAPITAL or after & _COMPANY or sheet.lower[i + 1] in (",", "^")):
        return
    if word & NO_NAME and not word & POPULAR:
        return
    is_field_label = (
        word & WORD and sheet.lower[i + 1] == ":" and not (marks[i - 1] & ALPHA and sheet.is_near(i))
    )
    if is_field_label or word & (TERM | ORDINARY) or (word & REGION and _is_region(sheet, i)):
        return
    start, end = name_start(sheet, i), name_end(sheet, i)
    is_name = (_stands_alone if word & STRANGE else _is_word_as_name)(sheet, i, start, end)
    if not is_name or is_medical_use(sheet, start, end) or names_a_thing(sheet, start, end):
        return
    if end - start == 1 and word & TOWN and (marks[i - 1] & LOCATIVE or not word & NAMED):
        sheet.take(start, end, "place")
        return
    if word & GIVEN and end - start <= 3 and _is_inverted_surname(sheet, start - 2, i):
        start = name_start(sheet, start - 2)
    take_name(sheet, start, end)


def _is_region(sheet: Sheet, i: int) -> bool:
    """Georgia and Jordan are people unless they stand as places do."""
    if not sheet.marks[i] & GIVEN:
        return True
    is_placed = sheet.marks[i - 1] & LOCATIVE or sheet.kinds[i - 2] == "place"
    return bool(is_placed) and not sheet.marks[i + 1] & (PROPER | POPULAR)


def _is_inverted_surname(sheet: Sheet, i: int, given: int) -> bool:
    """Whether word `i` opens a line or a sentence as the "Stone" of "Stone, Ada"."""
    marks = sheet.marks[i]
    if sheet.lower[i + 1] != "," or not sheet.is_free_word(i) or not marks & sheet.marks[given] & ALPHA:
        return False
    if marks & (COMMON | EPONYM_HEAD) and not marks & POPULAR:
        return False
    is_first = sheet.words.begins_line(i) or not sheet.marks[i - 1] & ALPHA or marks & CAPITAL
    return bool(
        is_first and marks & (NAMED | EPONYM) and (marks & NAMED or not marks & (WORD | MEDICAL))
    ) and not (marks & (STOP | NO_NAME | ORDINARY))


def _stands_alone(sheet: Sheet, i: int, start: int, end: int) -> bool:
    """Whether a word that is neither ordinary nor medical is a name, rather than a typo or a rare term."""
    word, length = sheet.marks[i], len(sheet.lower[i])
    whole = whole_words(sheet, start, end)
    is_listed = bool(word & (NAMED | TOWN))
    has_company = sum(bool(marks & (LIKELY | NAMED)) for marks in whole) > 1 or (
        end - start > len(whole) and bool(word & GIVEN) and "-" not in sheet.lower[start:end]
    )
    if (
        word & PROPER
        and length > 3
        and len(whole) == 2
        and whole[1] & NAMED
        and not whole[1] & (COMMON | TERM)
    ):
        return True
    if not word & PROPER:
        # Its spelling is technical, so only its use can show a name.
        return has_company or bool(sheet.marks[start] & LETTER) or _acts_as_person(sheet, end)
    if word & CAPITAL:
        if length == 2 and sheet.lower[i].isascii():
            return has_company or (is_listed and sheet.is_inside_sentence(i))
        is_inside = sheet.is_inside_sentence(start) and not word & EPONYM
        return bool(word & LIKELY) or has_company or is_inside or _acts_as_person(sheet, end)
    if has_company and length > 2:
        return is_listed or bool(word & LIKELY)
    if not sheet.is_caseless(i):
        is_known = word & (POPULAR | CITY) or (word & NAMED and not word & EPONYM)
        return bool(is_known and length > 3) or bool(word & UPPER and word & LIKELY and length > 6)
    is_called = word & GIVEN and (sheet.marks[start - 1] & STOP or _acts_as_person(sheet, end))
    if word & POPULAR or (is_called and sheet.lower[start - 1] not in ("the", "a", "an", "no")):
        return length > 3 or (length == 3 and not sheet.marks[end] & DIGITS)
    return length > 3 if is_listed else bool(word & LIKELY) and length > 4


def _acts_as_person(sheet: Sheet, i: int) -> bool:
    """Whether the verb at `i` is one that a drug or a lesion would not take."""
    if sheet.lower[i] in ("is", "was", ","):
        has_age = sheet.lower[i + 1] in ("a", "an") and sheet.lower[i + 2].isdecimal()
        has_age = has_age and sheet.lower[sheet.skip(i + 3, "-")].startswith("y")
        return has_age or sheet.lower[i + 1] in ("admitted", "discharged", "born")
    return bool(sheet.marks[i] & PERSON_VERB) and not sheet.marks[i] & STOP


def _is_word_as_name(sheet: Sheet, i: int, start: int, end: int) -> bool:
    """Whether a name that is also a word (Hope, White, Mark) is a name here."""
    marks, lower = sheet.marks, sheet.lower
    word = marks[i]
    is_inverted = with_given_names(sheet, end) > end and marks[end + 1] & GIVEN
    if lower[i + 1] == "^" or (is_inverted and _is_usual(word) and _is_inverted_surname(sheet, i, end + 1)):
        return True
    second = next(iter(whole_words(sheet, i + 1, end)), 0)
    has_initial = any(marks[j] & LETTER and lower[j + 1] in (".", ",", "") for j in range(i + 1, end))
    if not word & CAPITAL:
        return (
            bool(word & GIVEN) and not word & STOP and _is_caseless_given_name(sheet, i, second, has_initial)
        )
    if word & GIVEN and (has_initial or second & (PROPER | POPULAR)):
        return True
    if second:
        is_likely = (
            sheet.is_inside_sentence(start) or word & POPULAR or not (word | second) & (COMMON | EPONYM)
        )
        return bool(word & GIVEN and second & NAMED and is_likely)
    if start < i and marks[start] & LETTER:
        return not word & MEDICAL and (bool(word & POPULAR) or sheet.is_inside_sentence(start))
    return _is_usual(word) and not word & MEDICAL and _is_used_as_person(sheet, i, start, end)


def _is_usual(word: int) -> bool:
    """Whether a word is frequent as a name, or at least rare as a word."""
    return bool(word & POPULAR) or not word & COMMON


def _is_caseless_given_name(sheet: Sheet, i: int, second: int, has_initial: bool) -> bool:
    word = sheet.marks[i]
    if second & word & POPULAR or (second & NAMED and (second & LIKELY or not (second | word) & COMMON)):
        return True
    is_rare = not word & (COMMON | MEDICAL) and sheet.lower[i - 1] not in ("the", "a", "that")
    return bool(word & POPULAR) and (has_initial or is_rare) and sheet.is_caseless(i)


def _is_used_as_person(sheet: Sheet, i: int, start: int, end: int) -> bool:
    marks, lower = sheet.marks, sheet.lower
    word = marks[i]
    is_first = lower[end] == "and" and marks[end + 1] & LIKELY
    is_second = lower[i - 1] == "and" and sheet.kinds[i - 2] == "name"
    if _acts_as_person(sheet, end) or (not word & COMMON and (is_first or is_second)):
        return True
    is_inside, is_subject = sheet.is_inside_sentence(start), marks[end] & PERSON_VERB or lower[end] == "'s"
    if word & GIVEN:
        is_subject = is_subject or (
            word & POPULAR and not word & COMMON and not marks[end] & (ALPHA | DIGITS)
        )
        return bool(is_subject and not word & STOP) or (is_inside and not marks[end] & DIGITS)
    is_object = lower[i - 1] in ("with", "by", "to", "for", "and") and not marks[end] & (CAPITAL | DIGITS)
    return bool(
        word & POPULAR and ((is_inside and is_object) or (is_subject and (is_inside or not word & COMMON)))
    )


def complete_lists(sheet: Sheet) -> None:
    """A listed name that "and" joins to a name is one too, though it is short or also a rare word."""
    marks, lower = sheet.marks, sheet.lower
    for start, end in [(start, end) for start, end, kind in sheet.found if kind == "name"]:
        for link, i in (end, end + 1), (start - 1, start - 2):
            if lower[link] not in ("and", "&"):
                continue
            is_word = marks[i] & COMMON and not (
                marks[i] & CAPITAL and marks[i] & GIVEN and marks[i] & POPULAR
            )
            is_name = marks[i] & NAMED and not (is_word or marks[i] & (STOP | MEDICAL | NO_NAME | REGION))
            is_alike = marks[i] & marks[start] & ALPHA and sheet.flows_on(max(link, i))
            if is_name and is_alike and not is_medical_use(sheet, i, i + 1):
                sheet.take(i, i + 1, "name")


def find_repeats(sheet: Sheet, names: set[str]) -> None:
    """Take the words of names that were found, wherever they come again as names."""
    for i in compress(count(), map(names.__contains__, sheet.lower)):
        is_free = not sheet.kinds[i] and not sheet.marks[i] & (CONTINUES | ORDINARY)
        if is_free and _is_name_again(sheet, i) and not is_medical_use(sheet, i, i + 1):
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
