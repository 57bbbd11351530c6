"""Names that nothing points to."""

from spacy_clinnlp.text.identifiers.lexicon import fold
from spacy_clinnlp.text.identifiers.marks import (
    ALPHA,
    CAPITAL,
    CITY,
    COMMON,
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
    PERSON,
    PERSON_VERB,
    PHONE_LABEL,
    POPULAR,
    PROPER,
    REGION,
    SMALL_NUMBER,
    STOP,
    STRANGE,
    TERM,
    TOWN,
    TOWN_SEED,
    UPPER,
    WORD,
)
from spacy_clinnlp.text.identifiers.names.eponyms import is_medical_use, names_a_thing
from spacy_clinnlp.text.identifiers.names.extent import (
    NO_NAME,
    is_leading_initial,
    name_end,
    name_start,
    take_name,
    whole_words,
    with_given_names,
)
from spacy_clinnlp.text.identifiers.numbers.codes import SHORT_CODE
from spacy_clinnlp.text.identifiers.sheet import Sheet

_COMPANY = PROPER | POPULAR | LETTER
_NAME_ODDS = -2.0
_NO_SURNAME = STOP | MEDICAL | LETTER | NO_NAME


def find_after_initial(sheet: Sheet, i: int) -> None:
    """Finds the name in "copy to T. Driver", but not in "vitamin D. Levels" or "due to E. coli"."""
    marks = sheet.marks
    if sheet.lower[i + 1] != ".":
        return
    word, before = marks[i + 2], marks[i - 1]
    if not word & ALPHA or word & _NO_SURNAME or sheet.kinds[i + 2]:
        return
    is_led = before & (PERSON | PERSON_VERB | PHONE_LABEL) or sheet.lower[i - 1] in (
        "by",
        "to",
        "with",
        "from",
    )
    if word & CAPITAL and marks[i] & UPPER:
        is_surname = word & NAMED or not word & (COMMON | EPONYM) or not marks[i + 3] & ALPHA
        is_rare = word & (NAMED | STRANGE) and not word & (COMMON | EPONYM)
        is_inside = is_rare and sheet.is_inside_sentence(i) and is_leading_initial(sheet, i, i + 2)
        is_name = (is_led and is_surname) or is_inside or acts_as_person(sheet, i + 3)
    else:
        is_rare = word & (PROPER | WORD) and not word & (COMMON | EPONYM)
        is_surname = is_rare or (word & NAMED and _is_usual(word))
        is_name = is_led and is_surname and word & marks[i] & ALPHA and sheet.is_caseless(i)
    if is_name:
        sheet.take(i, name_end(sheet, i + 2), "name")


def find_chosen_capital(sheet: Sheet, i: int) -> None:
    """Word `i` is rare and not medical. Its capital inside a sentence shows a name: "she walks Cookie"."""
    marks = sheet.marks
    if not marks[i - 1] & LOWER or not sheet.is_near(i) or sheet.lower[i + 1] in (":", "'s", "-"):
        return
    if len(sheet.lower[i]) < 4 or sheet.lower[i - 1] in ("a", "an"):
        return
    is_modifier = marks[i + 1] & (ALPHA | DIGITS) and not marks[i + 1] & (STOP | PERSON_VERB)
    is_name = not is_modifier and sheet.lexicon.name_odds(fold(sheet.lower[i])) > _NAME_ODDS
    if is_name and not is_medical_use(sheet, i, i + 1):
        sheet.take(i, i + 1, "name")


def find_unprompted(sheet: Sheet, i: int) -> None:
    """Word `i` could be a name by itself."""
    marks = sheet.marks
    word, after = marks[i], marks[i + 1]
    if word & COMMON and not (
        word & CAPITAL or after & _COMPANY or sheet.lower[i + 1] in (",", "^") or sheet.lower[i - 1] == ","
    ):
        return
    if word & NO_NAME and not word & POPULAR:
        return
    is_field_label = (
        word & WORD and sheet.lower[i + 1] == ":" and not (marks[i - 1] & ALPHA and sheet.is_near(i))
    )
    if is_field_label or word & (TERM | ORDINARY) or (word & REGION and _is_region(sheet, i)):
        return
    if word & GIVEN and _is_listed_inverted(sheet, i):
        sheet.take(i - 2, name_end(sheet, i), "name")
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


def _is_listed_inverted(sheet: Sheet, given: int) -> bool:
    """Whether "Gold, Ruby" fills a cell of a list of patients, before a sex, an age, a date or a number."""
    marks, lower, surname = sheet.marks, sheet.lower, given - 2
    if lower[given - 1] != "," or not marks[surname] & marks[given] & ALPHA or not sheet.is_near(given):
        return False
    if (sheet.is_near(surname) and lower[surname - 1] != "|") or marks[surname] & (STOP | MEDICAL | TERM):
        return False
    after = sheet.skip(given + 1 + bool(marks[given + 1] & LETTER), "|", "(")
    is_age = marks[after] & SMALL_NUMBER and lower[after + 1] in ("m", "f", "y", "yo")
    is_code = sheet.kinds[after] in ("date", "id") or SHORT_CODE.fullmatch(lower[after])
    return bool(is_age or is_code) and not sheet.words.begins_line(after)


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
        is_owner = word & CAPITAL and not word & EPONYM and sheet.lower[end] == "'s"
        return has_company or bool(is_owner or sheet.marks[start] & LETTER) or acts_as_person(sheet, end)
    if word & CAPITAL:
        if length == 2 and sheet.lower[i].isascii():
            return has_company or (is_listed and sheet.is_inside_sentence(i))
        is_inside = sheet.is_inside_sentence(start) and not word & EPONYM
        return bool(word & LIKELY) or has_company or is_inside or acts_as_person(sheet, end)
    if has_company and length > 2:
        return is_listed or bool(word & LIKELY)
    if not sheet.is_caseless(i):
        is_known = word & (POPULAR | CITY) or (word & NAMED and not word & EPONYM)
        return bool(is_known and length > 3) or bool(word & UPPER and word & LIKELY and length > 6)
    is_called = word & GIVEN and (sheet.marks[start - 1] & STOP or acts_as_person(sheet, end))
    if word & POPULAR or (is_called and sheet.lower[start - 1] not in ("the", "a", "an", "no")):
        return length > 3 or (length == 3 and not sheet.marks[end] & DIGITS)
    return length > 3 if is_listed else bool(word & LIKELY) and length > 4


def acts_as_person(sheet: Sheet, i: int) -> bool:
    """Whether the verb at `i` is one that a drug or a lesion would not take."""
    if sheet.lower[i] in ("is", "was", ","):
        has_age = sheet.lower[i + 1] in ("a", "an") and sheet.lower[i + 2].isdecimal()
        has_age = has_age and sheet.lower[sheet.skip(i + 3, "-")].startswith("y")
        return has_age or sheet.lower[i + 1] in ("admitted", "discharged", "born", "who")
    return bool(sheet.marks[i] & PERSON_VERB) and not sheet.marks[i] & STOP


def _is_word_as_name(sheet: Sheet, i: int, start: int, end: int) -> bool:
    """Whether a name that is also a word (Hope, White, Mark) is a name here."""
    marks, lower = sheet.marks, sheet.lower
    word = marks[i]
    is_inverted = with_given_names(sheet, end) > end and marks[end + 1] & GIVEN
    if (
        lower[i + 1] == "^"
        or _signs_off(sheet, i)
        or (is_inverted and _is_usual(word) and _is_inverted_surname(sheet, i, end + 1))
    ):
        return True
    second = next(iter(whole_words(sheet, i + 1, end)), 0)
    has_initial = any(marks[j] & LETTER and lower[j + 1] in (".", ",", "") for j in range(i + 1, end))
    if not word & CAPITAL:
        if word & GIVEN and not word & STOP and _is_caseless_given_name(sheet, i, second, has_initial):
            return True
        is_first = not marks[start - 1] & ALPHA and not word & (COMMON | MEDICAL) and sheet.is_caseless(i)
        return is_first and acts_as_person(sheet, end)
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


def _signs_off(sheet: Sheet, i: int) -> bool:
    """Whether a given name ends a message: "See you then. - Kit"."""
    is_dashed = sheet.lower[i - 1] in ("-", "--", "—", "~") and sheet.lower[i - 2] in (
        ".",
        "!",
        "?",
        "thanks",
    )
    return is_dashed and i + 1 == sheet.size and bool(sheet.marks[i] & GIVEN)


def _is_usual(word: int) -> bool:
    """Whether a word is frequent as a name, or at least rare as a word."""
    return bool(word & POPULAR) or not word & COMMON


def _is_caseless_given_name(sheet: Sheet, i: int, second: int, has_initial: bool) -> bool:
    word = sheet.marks[i]
    if second & word & POPULAR or (second & NAMED and (second & LIKELY or not (second | word) & COMMON)):
        return True
    is_rare = not word & (COMMON | MEDICAL) and sheet.lower[i - 1] not in ("the", "a", "that")
    is_ended = sheet.lower[i + 1] in (".", ",", "") and not word & (EPONYM | TOWN_SEED)
    is_companion = is_rare and is_ended and sheet.lower[i - 1] in ("with", "from", "by")
    return bool(is_companion or (word & POPULAR and (has_initial or is_rare))) and sheet.is_caseless(i)


def _is_used_as_person(sheet: Sheet, i: int, start: int, end: int) -> bool:
    marks, lower = sheet.marks, sheet.lower
    word = marks[i]
    is_first = lower[end] == "and" and marks[end + 1] & LIKELY
    is_second = lower[i - 1] == "and" and sheet.kinds[i - 2] == "name"
    if acts_as_person(sheet, end) or (not word & COMMON and (is_first or is_second)):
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
