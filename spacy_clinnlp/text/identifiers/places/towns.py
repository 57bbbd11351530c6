"""Towns and counties. States and countries stay. A town with a name that is no word is found as names are."""

from spacy_clinnlp.text.identifiers.lexicon import TOWN_START, fold
from spacy_clinnlp.text.identifiers.marks import (
    ALPHA,
    BUILDING,
    CAPITAL,
    CITY,
    CITY_LETTERS,
    COMMON,
    DEPARTMENT,
    DIGITS,
    DISTRICT,
    FACILITY_WORD,
    LIKELY,
    LOCATIVE,
    LOWER,
    MEDICAL,
    MONTH,
    NAMED,
    ORDINARY,
    POPULAR,
    PROPER,
    REGION,
    STATE_CODE,
    STOP,
    STRANGE,
    STREET_SUFFIX,
    TITLE,
    TOWN,
    UPPER,
    WEAK_TITLE,
    WORD,
)
from spacy_clinnlp.text.identifiers.names.eponyms import is_medical_use
from spacy_clinnlp.text.identifiers.places.streets import is_plain_number, number_end
from spacy_clinnlp.text.identifiers.sheet import Sheet

_ALSO_CITIES = frozenset({"new york", "washington"})
_ALSO_MEDICAL = frozenset({"md", "pa", "ct", "mi", "ms", "co", "ca", "ap", "or", "id", "ri", "ar"})
_CLOSES_NAME = FACILITY_WORD | DISTRICT | BUILDING
_NAME = LIKELY | POPULAR
_OPENER, _PLAIN = CAPITAL | STOP, LOWER | WORD


def listed_place(sheet: Sheet, start: int) -> tuple[int, int]:
    """The end and the traits of the longest listed place that starts at word `start`."""
    phrase = fold(sheet.lower[start])
    traits = sheet.marks[start]
    best = start + 1, traits
    i = start
    while traits & TOWN_START:
        i += 1 + (sheet.lower[i + 1] in ("-", ".", "'s"))
        if not sheet.is_free_word(i):
            break
        phrase += " " + fold(sheet.lower[i])
        traits = sheet.lexicon.traits(phrase)
        if traits & (TOWN | REGION):
            best = i + 1, traits
    return best


def has_state_after(sheet: Sheet, end: int) -> bool:
    i = sheet.skip(end, ",")
    marks, word = sheet.marks[i], sheet.lower[i]
    if not marks & STATE_CODE:
        return i > end and bool(marks & ALPHA) and bool(listed_place(sheet, i)[1] & REGION)
    if len(sheet.lower[i + 1]) == 5 and is_plain_number(sheet, i + 1):
        return True
    is_plain = (
        marks & UPPER
        and (sheet.marks[end - 1] & CAPITAL or not sheet.is_caseless(i))
        and word not in _ALSO_MEDICAL
    )
    return i > end and bool(is_plain or not marks & (COMMON | MEDICAL))


def find_town(sheet: Sheet, start: int) -> None:
    """A town of several words, or one that is also a word."""
    if sheet.marks[start + 1] & _PLAIN == _PLAIN and sheet.marks[start] & _OPENER == _OPENER:
        return  # "The heart"
    end, traits = listed_place(sheet, start)
    if traits & REGION and (
        " ".join(sheet.lower[start:end]) not in _ALSO_CITIES or sheet.lower[end] == "state"
    ):
        if end - start > 1:
            # The name finders must not take the "Carolina" of "North Carolina".
            sheet.marks[start:end] = [word & ALPHA | ORDINARY | REGION for word in sheet.marks[start:end]]
    elif traits & (TOWN | REGION):
        is_town = (
            _is_long_town(sheet, start, end, traits) if end - start > 1 else _is_short_town(sheet, start)
        )
        if is_town and not is_medical_use(sheet, start, end):
            sheet.take(start, end, "place")


def _is_long_town(sheet: Sheet, start: int, end: int, traits: int) -> bool:
    marks = sheet.marks
    is_capital, is_city = marks[start] & marks[end - 1] & CAPITAL, traits & (CITY | REGION)
    if not (is_capital or is_city or sheet.is_caseless(start)):
        return False
    if has_state_after(sheet, end) or any(word & ALPHA and not word & COMMON for word in marks[start:end]):
        return True
    return bool((is_capital and is_city) or (marks[start - 1] & LOCATIVE and (is_capital or is_city)))


def _is_short_town(sheet: Sheet, i: int) -> bool:
    word, before = sheet.marks[i], sheet.marks[i - 1]
    if word & STOP:
        return False
    if has_state_after(sheet, i + 1) and (word & CAPITAL or not word & COMMON):
        return not (before & (CAPITAL | TITLE) and word & NAMED)
    if not before & LOCATIVE or word & (STRANGE | MEDICAL | DEPARTMENT):
        return False
    is_city = word & CITY and not sheet.marks[i + 1] & (CAPITAL | DIGITS)
    is_rare = sheet.lower[i - 1] in ("in", "near", "from") and not word & COMMON
    is_capital = word & CAPITAL and sheet.is_inside_sentence(i)
    return bool((is_capital and (is_city or is_rare)) or (is_city and is_rare))


def find_after_residence(sheet: Sheet, i: int) -> None:
    """Word `i` starts "lives in" or "Address:"."""
    marks = sheet.marks
    start = sheet.skip(sheet.phrase_end(i), ":", "the")
    first = number_end(sheet, start) if is_plain_number(sheet, start) else start
    word = marks[first]
    if not sheet.is_free_word(first) or word & (ORDINARY | DEPARTMENT | TITLE | WEAK_TITLE | STOP | MONTH):
        return
    end, traits = listed_place(sheet, first)
    is_capital = word & CAPITAL and not marks[first - 1] & CAPITAL and sheet.lower[first + 1] != ":"
    is_town = traits & CITY or (traits & TOWN and not traits & COMMON) or word & (CITY_LETTERS | PROPER)
    if (is_capital or is_town) and not traits & REGION:
        while end - first < 4 and sheet.is_free_word(end) and sheet.is_near(end):
            if marks[end] & (STOP | REGION) or not marks[end] & (CAPITAL | LIKELY | DISTRICT | STREET_SUFFIX):
                break
            end += 1
        sheet.take(start, end, "place")


def find_district(sheet: Sheet, i: int) -> None:
    """Boone County, Kettle Falls."""
    word = sheet.marks[i - 1]
    if not sheet.flows_on(i) or word & (STOP | MEDICAL) or sheet.kinds[i - 1] not in ("", "place"):
        return
    is_capital = word & sheet.marks[i] & CAPITAL and (sheet.is_inside_sentence(i - 1) or not word & COMMON)
    is_sure = sheet.lower[i] in ("county", "parish", "township", "city")
    is_led = sheet.lower[i - 2] in ("in", "from", "near", "to") and sheet.is_caseless(i) and word & ALPHA
    if word & REGION and sheet.lower[i] == "river":
        return  # it runs through several states
    is_name = (
        is_capital or (is_sure and word & (_NAME | REGION)) or (is_led and word & (_NAME | FACILITY_WORD))
    )
    if is_name and not is_medical_use(sheet, i - 1, i + 1):
        sheet.take(i - 1, i + 1, "place")


def find_city_letters(sheet: Sheet, i: int) -> None:
    """LA is also the left atrium and DC a discharge, so they need a place before them."""
    is_led = sheet.lower[i - 1] in ("in", "from", ",") and sheet.kinds[i - 2] in ("facility", "place")
    if is_led or (len(sheet.lower[i]) > 2 and sheet.marks[i - 1] & LOCATIVE) or sheet.lower[i] == "nyc":
        sheet.take(i, i + 1, "place")


def complete_names(sheet: Sheet) -> None:
    """Add the ordinary words that open or close the name of a place: "Port Ellery", "Grandview Lake"."""
    marks = sheet.marks
    for start, end, kind in list(sheet.found):
        is_town = kind == "name" and marks[start - 1] & FACILITY_WORD and marks[start - 2] & LOCATIVE
        if kind == "place" or kind == "facility" or is_town:
            first, last = start, end
            while (
                start - first < 2 and marks[first - 1] & FACILITY_WORD and _adjoins(sheet, first - 1, first)
            ):
                first -= 1
            while last - end < 2 and marks[last] & _CLOSES_NAME and _adjoins(sheet, last, last - 1):
                last += 1
            if first < start or last > end:
                sheet.take(first, last, kind)


def _adjoins(sheet: Sheet, i: int, inside: int) -> bool:
    marks = sheet.marks[i]
    is_alike = marks & sheet.marks[inside] & ALPHA and (marks & CAPITAL or sheet.is_caseless(i))
    is_beside = sheet.words.gap(max(i, inside)) == " " and sheet.lower[i + 1] != ":"
    return bool(is_alike and is_beside) and not sheet.kinds[i] and not marks & DEPARTMENT
