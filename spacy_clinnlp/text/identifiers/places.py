"""Street addresses, towns and counties. States and countries stay."""

import re

from spacy_clinnlp.text.identifiers.eponyms import is_medical_use
from spacy_clinnlp.text.identifiers.lexicon import TOWN_START, fold
from spacy_clinnlp.text.identifiers.marks import (
    ALPHA,
    CAPITAL,
    CITY,
    CITY_LETTERS,
    COMMON,
    DEPARTMENT,
    DIGITS,
    DISTRICT,
    DWELLING,
    FACILITY_WORD,
    ID_LABEL,
    LETTER,
    LIKELY,
    LOCATIVE,
    LOWER,
    MEASURE,
    MEDICAL,
    NAMED,
    ORDINARY,
    PARTICLE,
    PHONE_LABEL,
    POPULAR,
    PROPER,
    REGION,
    RESIDENCE,
    STATE_CODE,
    STOP,
    STRANGE,
    STREET_PREFIX,
    STREET_SUFFIX,
    TERM,
    TITLE,
    TOWN,
    UNIT,
    UPPER,
    WEAK_TITLE,
)
from spacy_clinnlp.text.identifiers.sheet import Sheet

_SURE_SUFFIXES = frozenset(
    {"street", "avenue", "ave", "road", "rd", "boulevard", "blvd", "parkway", "highway"}
)
_COMPASS = frozenset({"n", "s", "e", "w", "ne", "nw", "se", "sw"})
_ORDINAL_ENDINGS = frozenset({"st", "nd", "rd", "th"})
_ALSO_CITIES = frozenset({"new york", "washington"})
_STREET_WORD = re.compile(
    r".{3}(?:strasse|straße|str|weg|gasse|platz|allee|ring|straat|laan|plein|gracht|gatan|vägen|vej|gade"
    r"|veien|vegen|gata|katu|tie|kuja)$"
)
_MOST_WORDS = 6


def _is_plain_number(sheet: Sheet, i: int) -> bool:
    """Whether word `i` can be a house number or a postcode, rather than a quantity."""
    word, after = sheet.lower[i], i + 1 + sheet.is_joint(i + 1, "-")
    is_quantity = sheet.marks[after] & UNIT and sheet.is_near(after) and not sheet.marks[after] & LETTER
    return word.isdecimal() and len(word) <= 7 and not is_quantity and not sheet.is_joint(i + 1, ":")


def _number_end(sheet: Sheet, i: int) -> int:
    """The end of 12, 12B, 12-14 or 12/3."""
    end = i + 1
    if sheet.is_joint(end, "-/") and sheet.marks[end + 1] & (DIGITS | LETTER):
        end += 2
    return end + (sheet.is_glued(end) and bool(sheet.marks[end] & ALPHA) and len(sheet.lower[end]) <= 2)


def _house_number_before(sheet: Sheet, start: int) -> int:
    """Where the house number before word `start` begins, or `start` if there is none."""
    i = start - 1 - (sheet.marks[start - 1] & LETTER > 0 and sheet.is_glued(start - 1))
    if not sheet.lower[i].isdecimal() or not sheet.is_near(start) or sheet.marks[i - 1] & MEASURE:
        return start
    if sheet.kinds[i] not in ("", "id") or sheet.is_joint(i - 1, ":"):
        return start
    return i - 2 if sheet.is_joint(i - 1, "-/") and sheet.lower[i - 2].isdecimal() else i


def find_by_suffix(sheet: Sheet, suffix: int) -> None:
    """418 Larkspur Lane, or Elm Street. "2 view CT" is no court, and "1 Dr. Hale" no drive."""
    marks, lower = sheet.marks, sheet.lower
    if sheet.is_glued(suffix) or marks[suffix] & TERM:
        return
    is_sure = lower[suffix] in _SURE_SUFFIXES
    start = suffix
    while suffix - start < _MOST_WORDS and sheet.is_near(start):
        i = (
            start
            - 1
            - (lower[start - 1] in (".", "'s") and (len(lower[start - 2]) <= 2 or lower[start - 1] != "."))
        )
        if lower[i] in _ORDINAL_ENDINGS and sheet.is_glued(i):
            start = i - 1
        elif sheet.is_free_word(i) and (
            lower[i] in _COMPASS or not marks[i] & (STOP | UNIT | TITLE | LETTER)
        ):
            if marks[i] & LOWER and not marks[suffix] & LOWER:
                break
            start = i
        else:
            break
    if start == suffix and lower[suffix] != "broadway":
        return
    number = _house_number_before(sheet, start)
    names = marks[start:suffix]
    is_capital = all(
        word & (CAPITAL | LETTER | DIGITS) or not word & ALPHA or word & LOWER and word & STRANGE
        for word in names[:1]
    )
    is_capital &= bool(marks[suffix] & CAPITAL)
    has_name = any(word & (LIKELY | POPULAR | FACILITY_WORD | DIGITS) for word in names)
    if number < start:
        is_street = (
            is_sure or is_capital or marks[number - 1] & RESIDENCE or (has_name and len(lower[number]) > 1)
        )
        is_title = (
            lower[suffix] in ("dr", "st") and marks[sheet.skip(suffix + 1, ".")] & NAMED and not has_name
        )
        is_street = is_street and not (is_title and not is_capital)
    else:
        start = number = max(start, suffix - 2 if marks[suffix - 2] & (CAPITAL | DIGITS) else suffix - 1)
        is_foreign = not marks[suffix] & (COMMON | MEDICAL | TITLE) and _is_plain_number(
            sheet, sheet.skip(suffix + 1, ".")
        )
        is_named = bool(marks[suffix - 1] & (LIKELY | POPULAR | FACILITY_WORD)) or lower[suffix - 1] == "main"
        is_chosen = (
            is_capital and marks[start - 1] & LOWER and marks[start - 1] & STOP and len(lower[suffix]) > 2
        )
        is_street = (is_sure and (is_named or is_chosen)) or (is_chosen and not marks[start] & NAMED)
        is_street = is_street or (is_foreign and (is_capital or marks[suffix - 1] & STRANGE))
    if is_street:
        end = suffix + 1
        sheet.take(number, end + (lower[end] in _COMPASS and bool(marks[end] & UPPER)), "place")


def find_by_prefix(sheet: Sheet, prefix: int) -> None:
    """12 rue de la Paix, or Via Roma 5."""
    marks = sheet.marks
    first = end = sheet.skip(prefix + 1, ".")
    while end - first < _MOST_WORDS + 2 and sheet.is_near(end):
        is_word = marks[end] & (CAPITAL | STRANGE | PARTICLE) or (
            marks[end] & NAMED and not marks[end] & COMMON
        )
        is_elided = marks[end] & LETTER and sheet.is_joint(end + 1, "'’")
        if not ((is_word and sheet.is_free_word(end)) or is_elided or sheet.is_joint(end, "-'’")):
            break
        end += 1
    while end > first and (marks[end - 1] & PARTICLE or not marks[end - 1] & ALPHA):
        end -= 1
    if end == first or marks[first] & (MEDICAL | TITLE) and not marks[first] & PARTICLE:
        return
    start = _house_number_before(sheet, prefix - (sheet.lower[prefix - 1] == ","))
    has_number = sheet.lower[start].isdecimal() or _is_plain_number(sheet, sheet.skip(end, ","))
    if marks[prefix] & COMMON and not (has_number and not marks[prefix] & LOWER):
        return
    if has_number or marks[prefix] & CAPITAL or marks[end - 1] & (CAPITAL | LIKELY):
        sheet.take(start if sheet.lower[start].isdecimal() else prefix, end, "place")


def find_dwelling(sheet: Sheet, i: int) -> None:
    """A post office box or an apartment is an address by itself. A room or a unit is one only beside a street."""
    end = _dwelling_end(sheet, i)
    if end and (sheet.lower[i] in ("apt", "apartment", "suite", "psc") or sheet.phrase_end(i) > i + 1):
        sheet.take(i, end, "place")


def _dwelling_end(sheet: Sheet, i: int) -> int:
    number = sheet.skip(sheet.phrase_end(i), ".", "#") if sheet.lower[i] != "#" else i + 1
    is_letter = (
        sheet.marks[number] & LETTER and sheet.marks[number] & UPPER and not sheet.marks[number] & STOP
    )
    is_number = sheet.marks[number] & DIGITS and not sheet.marks[number + 1] & UNIT
    return _number_end(sheet, number) if (is_number or is_letter) and sheet.is_near(number) else 0


def _listed_end(sheet: Sheet, start: int) -> tuple[int, int, str]:
    """The end, traits and words of the longest listed place that starts at word `start`."""
    phrase = fold(sheet.lower[start])
    traits = sheet.marks[start]
    best = start + 1, traits, phrase
    i = start
    while traits & TOWN_START:
        i += 1 + (sheet.lower[i + 1] in ("-", ".", "'s"))
        if not sheet.is_free_word(i):
            break
        phrase += " " + fold(sheet.lower[i])
        traits = sheet.lexicon.traits(phrase)
        if traits & (TOWN | REGION):
            best = i + 1, traits, phrase
    return best


def _has_state_after(sheet: Sheet, end: int) -> bool:
    i = sheet.skip(end, ",")
    marks = sheet.marks[i]
    has_zip = len(sheet.lower[i + 1]) == 5 and sheet.lower[i + 1].isdecimal()
    if marks & STATE_CODE:
        is_plain = (
            i > end
            and marks & UPPER
            and not sheet.is_caseless(i)
            and sheet.lower[i] not in ("md", "pa", "ct", "mi", "ms")
        )
        return has_zip or bool(is_plain) or (i > end and not marks & (COMMON | MEDICAL))
    return i > end and bool(marks & ALPHA) and bool(_listed_end(sheet, i)[1] & REGION)


def find_town(sheet: Sheet, start: int) -> None:
    """A town of several words, or one that is also a word. Other towns are found as names are."""
    marks = sheet.marks
    end, traits, phrase = _listed_end(sheet, start)
    if not traits & (TOWN | REGION):
        return
    has_state = _has_state_after(sheet, end)
    if traits & REGION and not (phrase in _ALSO_CITIES and not sheet.lower[end] == "state"):
        if end - start > 1:
            marks[start:end] = [word & ALPHA | ORDINARY | REGION for word in marks[start:end]]
        return
    is_led = bool(marks[start - 1] & LOCATIVE)
    if end - start > 1:
        is_plain = all(word & COMMON for word in marks[start:end] if word & ALPHA)
        is_capital = marks[start] & marks[end - 1] & CAPITAL
        is_town = (
            has_state
            or not is_plain
            or (is_led and (is_capital or traits & CITY))
            or (is_capital and traits & CITY)
        )
        is_town = is_town and (is_capital or sheet.is_caseless(start) or traits & CITY)
    else:
        is_noted = (
            traits & CITY and not marks[end] & (CAPITAL | DIGITS) and not traits & (MEDICAL | DEPARTMENT)
        )
        is_capital = marks[start] & CAPITAL and sheet.is_inside_sentence(start)
        is_small = sheet.lower[start - 1] in ("in", "near", "from") and not traits & (
            COMMON | MEDICAL | STRANGE
        )
        is_town = has_state and (marks[start] & CAPITAL or not traits & COMMON) and not traits & STOP
        is_town = is_town and not (marks[start - 1] & (CAPITAL | TITLE) and traits & NAMED and not is_led)
        is_town = is_town or (
            is_led
            and not traits & STRANGE
            and (is_capital and (is_noted or is_small) or is_noted and is_small)
        )
    if is_town and not is_medical_use(sheet, start, end):
        sheet.take(start, end, "place")


def find_after_residence(sheet: Sheet, i: int) -> None:
    """Word `i` starts "lives in" or "Address:"."""
    marks = sheet.marks
    start = sheet.skip(sheet.phrase_end(i), ":", "the")
    first = _number_end(sheet, start) if _is_plain_number(sheet, start) else start
    if not sheet.is_free_word(first) or sheet.kinds[start] == "place":
        return
    end, traits, _ = _listed_end(sheet, first)
    word = marks[first]
    if (
        traits & REGION
        or word & (ORDINARY | DEPARTMENT | TITLE | WEAK_TITLE)
        or (word & STOP and not word & PARTICLE)
    ):
        return
    is_capital = word & CAPITAL and not marks[first - 1] & CAPITAL
    is_town = traits & CITY or (traits & TOWN and not traits & COMMON) or word & CITY_LETTERS
    if is_capital or is_town or word & PROPER:
        while (
            end - first < 4
            and sheet.is_free_word(end)
            and sheet.is_near(end)
            and not marks[end] & (STOP | REGION)
        ):
            if not marks[end] & (CAPITAL | LIKELY | DISTRICT | STREET_SUFFIX):
                break
            end += 1
        sheet.take(start, end, "place")


def find_district(sheet: Sheet, i: int) -> None:
    """Boone County, Kettle Falls."""
    word = sheet.marks[i - 1]
    if not sheet.is_near(i) or word & (STOP | MEDICAL) or sheet.kinds[i - 1] not in ("", "place"):
        return
    is_capital = word & sheet.marks[i] & CAPITAL and (sheet.is_inside_sentence(i - 1) or not word & COMMON)
    is_county = sheet.lower[i] in ("county", "parish", "township", "city") and word & (
        LIKELY | POPULAR | REGION
    )
    if is_capital or is_county:
        sheet.take(i - 1, i + 1, "place")


def find_city_letters(sheet: Sheet, i: int) -> None:
    if sheet.lower[i] == "nyc" or (
        sheet.lower[i - 1] in ("in", "from") and not sheet.marks[i + 1] & (DIGITS | MEASURE)
    ):
        if sheet.lower[i] != "la" or sheet.kinds[i - 2] == "facility":
            sheet.take(i, i + 1, "place")


def complete_addresses(sheet: Sheet) -> None:
    """Add the numbers, dwellings, towns and postcodes that stand beside the places already found."""
    for start, end, kind in sorted(sheet.found):
        if kind == "name" and _is_street_name(sheet, start, end):
            sheet.found.append((start, end, "place"))
        elif kind != "place":
            continue
        number = _house_number_before(sheet, start)
        is_year = (
            len(sheet.lower[number]) == 4
            and sheet.marks[number - 1] & STOP
            and sheet.lower[number][:2] in ("19", "20")
        )
        if not is_year:
            sheet.take(number, start, "place")
        _take_rest(sheet, end, is_street=number < start or _is_street(sheet, start, end))


def _is_street(sheet: Sheet, start: int, end: int) -> bool:
    return any(word & (DIGITS | STREET_SUFFIX | STREET_PREFIX) for word in sheet.marks[start:end])


def _is_street_name(sheet: Sheet, start: int, end: int) -> bool:
    """Whether what was taken for a person has a house number: Lindenweg 12, 4410 Okafor Mills."""
    before = _house_number_before(sheet, start)
    if before < start and len(sheet.lower[before]) > 2 and sheet.lower[before][:2] not in ("19", "20"):
        return sheet.marks[before - 1] & (ID_LABEL | PHONE_LABEL) == 0 and not sheet.kinds[before]
    has_number = _is_plain_number(sheet, end) and sheet.is_near(end) and not sheet.kinds[end]
    is_age = sheet.marks[end + 1] & LETTER and sheet.lower[end + 1] in "mfy"
    is_unlisted = not sheet.marks[end - 1] & NAMED or _STREET_WORD.search(sheet.lower[end - 1])
    return has_number and not is_age and bool(is_unlisted)


def _take_rest(sheet: Sheet, end: int, *, is_street: bool) -> None:
    marks, lower = sheet.marks, sheet.lower
    for _ in range(2 * _MOST_WORDS):
        i = sheet.skip(end + (lower[end] == "." and len(lower[end - 1]) <= 4), ",")
        if i >= sheet.size or sheet.words.gap(i).count("\n") > 1 or sheet.kinds[i] not in ("", "name", "id"):
            return
        is_sentence = lower[i - 1] == "."
        if (marks[i] & DWELLING or lower[i] == "#") and (after := _dwelling_end(sheet, i)):
            pass
        elif (
            _is_plain_number(sheet, i)
            and (is_street or len(lower[i]) > 4 or i == end)
            and _ends_part(sheet, i)
        ):
            after, is_street = _number_end(sheet, i), True
            after += lower[after].isdecimal() and len(lower[after]) == 2 and len(lower[i]) == 3
        elif not marks[i] & ALPHA or is_sentence:
            return
        elif (listed := _listed_end(sheet, i))[1] & REGION or (
            marks[i] & STATE_CODE and not marks[i] & CAPITAL
        ):
            end = listed[0]
            continue
        elif is_street and _is_locality(sheet, i, listed[1]):
            after = listed[0]
        else:
            return
        sheet.take(i, after, "place")
        end = after


def _ends_part(sheet: Sheet, i: int) -> bool:
    """Whether the number at `i` belongs to the address, and not to the sentence that goes on."""
    after = _number_end(sheet, i)
    is_list_item = sheet.words.begins_line(i) and len(sheet.lower[i]) < 3
    is_counted = sheet.marks[after] & LOWER and sheet.marks[after] & COMMON and not sheet.marks[after] & STOP
    return not is_list_item and not (is_counted and sheet.is_near(after) and len(sheet.lower[i]) < 4)


def _is_locality(sheet: Sheet, i: int, traits: int) -> bool:
    marks = sheet.marks[i]
    if marks & (STOP | TITLE | WEAK_TITLE | ID_LABEL | PHONE_LABEL) or ":" in sheet.lower[i + 1 : i + 3]:
        return False
    if marks & CAPITAL:
        return sheet.is_near(i) or bool(marks & (STRANGE | FACILITY_WORD) or traits & TOWN)
    is_town = traits & TOWN and (traits & CITY or not traits & COMMON)
    return bool(marks & STRANGE or (is_town and sheet.is_caseless(i)) or _has_state_after(sheet, i + 1))
