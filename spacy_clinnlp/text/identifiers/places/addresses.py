"""The rest of a postal address, in any country's order, once one part of it has been found."""

from itertools import pairwise

from spacy_clinnlp.text.identifiers.marks import (
    ALPHA,
    BUILDING,
    CAPITAL,
    CITY,
    COMMON,
    CREDENTIAL,
    DIGITS,
    DISTRICT,
    DWELLING,
    EPONYM,
    FACILITY_WORD,
    ID_LABEL,
    LETTER,
    LIKELY,
    LOCATIVE,
    LOWER,
    MEDICAL,
    NAMED,
    PARTICLE,
    PHONE_LABEL,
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
    UPPER,
    WEAK_TITLE,
)
from spacy_clinnlp.text.identifiers.numbers.context import is_year
from spacy_clinnlp.text.identifiers.places.streets import (
    dwelling_end,
    house_number_before,
    is_plain_number,
    number_end,
)
from spacy_clinnlp.text.identifiers.places.towns import has_state_after, listed_place
from spacy_clinnlp.text.identifiers.sheet import Sheet

_PARTS = ("", "name", "place", "facility", "id")
_STREET = DIGITS | STREET_SUFFIX | STREET_PREFIX
_NO_PLACE = STOP | TITLE | WEAK_TITLE | ID_LABEL | PHONE_LABEL | TERM
_MOST_PARTS = 16
_LONGEST_GAP = 6


def complete_addresses(sheet: Sheet) -> None:
    """Add the numbers, dwellings, towns and postcodes that stand beside the places and names found so far."""
    marks = sheet.marks
    for start, end, kind in sorted(sheet.found):
        if kind not in ("place", "name", "facility"):
            continue
        is_numbered = (
            marks[start - 1] | marks[start - 2] | marks[start - 3] | marks[end] | marks[end + 1]
        ) & DIGITS
        if kind != "place" and not is_numbered and not marks[end - 1] & STREET_SUFFIX:
            continue
        number = _number_before(sheet, start, kind)
        if kind == "place":
            is_street = number < start or any(word & _STREET for word in sheet.marks[start:end])
            if sheet.marks[start] & DWELLING:
                number = _street_before(sheet, start)
        elif number < start or _has_number_after(sheet, start, end) or _is_after_house(sheet, start, end):
            sheet.found.append((start, end, "place"))
            is_street = True
        else:
            continue
        sheet.take(_parts_before(sheet, number) if is_street else number, start, "place")
        if marks[start] & STREET_PREFIX and is_plain_number(sheet, end) and sheet.is_near(end):
            end = number_end(sheet, end)
            sheet.take(start, end, "place")
        _take_rest(sheet, end, is_street=is_street)


def complete_before_postcodes(sheet: Sheet) -> None:
    for start, _ in sheet.ranges_of("place"):
        if sheet.marks[start] & DIGITS:
            sheet.take(*_before_postcode(sheet, start), "place")


def _before_postcode(sheet: Sheet, code: int) -> tuple[int, int]:
    """All from a house number to a state and ZIP code, or to a postcode with letters, is an address."""
    marks, lower = sheet.marks, sheet.lower
    has_state = marks[code - 1] & (STATE_CODE | REGION) and len(lower[code]) == 5
    if not has_state and not lower[code][0].isalpha():
        return code, code
    end = code - bool(has_state)
    end -= bool(has_state and marks[end - 1] & REGION and marks[end] & REGION and lower[end - 1] != ",")
    # With no house number, the town before the state is still one.
    start = end - (lower[end - 1] == ",")
    is_town = has_state and marks[start - 1] & ALPHA and not marks[start - 1] & (COMMON | _NO_PLACE)
    start = start - 1 if is_town else end
    for i in range(end - 1, max(end - _MOST_PARTS, 0) - 1, -1):
        if sheet.kinds[i] not in _PARTS or sheet.words.gap(i + 1).count("\n") > 1:
            break
        if marks[i] & DIGITS:
            start = i - 1 if marks[i - 1] & DWELLING else i
            if not marks[i - 1] & (DWELLING | DIGITS) and lower[i - 1] not in ("#", ".", "-"):
                break
        elif marks[i] & ALPHA:
            is_plain = marks[i] & LOWER and not marks[i] & PARTICLE and not sheet.is_caseless(i)
            if (is_plain or marks[i] & (STOP | ID_LABEL | PHONE_LABEL)) and not marks[i] & LETTER:
                break
        elif lower[i] not in (",", "-", "#", "'s") and not (lower[i] == "." and len(lower[i - 1]) <= 4):
            break
    return start, end


def _number_before(sheet: Sheet, start: int, kind: str) -> int:
    """A house number or postcode before a name. A year, a list's number or a room's is neither."""
    number = house_number_before(sheet, start)
    if number == start:
        return start
    before, word = sheet.marks[number - 1], sheet.lower[number]
    if is_year(word) and before & ALPHA and not before & RESIDENCE and sheet.is_near(number):
        return start
    if kind == "place":
        return number
    is_led = (
        before & (LOCATIVE | RESIDENCE) or sheet.lower[number - 1] in (",", "is") or not sheet.is_near(number)
    )
    is_labelled = any(marks & (ID_LABEL | PHONE_LABEL) for marks in sheet.marks[max(number - 3, 0) : number])
    return number if is_led and not is_labelled and (len(word) > 1 or before & LOCATIVE) else start


def _is_after_house(sheet: Sheet, start: int, end: int) -> bool:
    """Whether what was taken for a person is a street with no number: "Yew Cottage, Mill Lane"."""
    return bool(sheet.marks[end - 1] & STREET_SUFFIX) and _parts_before(sheet, start) < start


def _parts_before(sheet: Sheet, start: int) -> int:
    """The start of the dwellings and house names that lead up to a street: "Plot 4, Yew Cottage, "."""
    marks = sheet.marks
    for _ in range(3):
        end = start - (sheet.lower[start - 1] == ",")
        if end == start and sheet.is_near(start):
            break
        if marks[end - 1] & BUILDING:
            first = end - 1
            while end - first < 4 and sheet.is_near(first) and marks[first - 1] & marks[end - 1] & ALPHA:
                if marks[first - 1] & _NO_PLACE:
                    break
                first -= 1
            first = end if first == end - 1 else first
        else:
            dwellings = (i for i in range(max(end - 6, 0), end) if marks[i] & DWELLING)
            first = next((i for i in dwellings if dwelling_end(sheet, i) == end), end)
        if first == end:
            break
        start = first
    return start


def _street_before(sheet: Sheet, dwelling: int) -> int:
    """The start of "193 Rice Ports" before "Apt. 5", though nothing else shows that it is a street."""
    for i in range(dwelling - 1, dwelling - 6, -1):
        if is_plain_number(sheet, i):
            return i
        if sheet.marks[i] & STOP or not (sheet.marks[i] & ALPHA or sheet.lower[i] == ","):
            break
    return dwelling


def _has_number_after(sheet: Sheet, start: int, end: int) -> bool:
    """Whether what was taken for a person is a street: "Lindenweg 12", but not "Ada Brandt, 54, has"."""
    i = sheet.skip(end, ",")
    if not is_plain_number(sheet, i) or not sheet.is_near(i) or sheet.kinds[i] or not _ends_part(sheet, i):
        return False
    after = sheet.skip(number_end(sheet, i), ",")
    if (
        not {"m", "f", "y"}.isdisjoint(sheet.lower[i + 1 : after + 1])
        or sheet.marks[start - 1 - (sheet.lower[start - 1] == ".")] & _NO_PLACE & ~STOP
    ):
        return False
    goes_on = sheet.marks[after] & (DWELLING | TOWN | PROPER) and not sheet.marks[after] & COMMON
    is_postcode = is_plain_number(sheet, after) and len(sheet.lower[after]) > 3
    is_led = sheet.marks[start - 1] & (LOCATIVE | RESIDENCE)
    return bool(goes_on or is_postcode or is_led or (i == end and not sheet.marks[end - 1] & NAMED))


def _take_rest(sheet: Sheet, end: int, *, is_street: bool) -> None:
    lower = sheet.lower
    for _ in range(_MOST_PARTS):
        i = end + (lower[end] == "." and len(lower[end - 1]) <= 4)
        is_sentence = i > end and lower[i] != ","
        i += lower[i] in (",", "/", "-", "(", ")")
        if i >= sheet.size or sheet.kinds[i] not in _PARTS or sheet.words.gap(i).count("\n") > 1:
            return
        is_numbered = sheet.marks[i] & DWELLING or lower[i] in ("#", "nº") or lower[i : i + 2] == ["n", "°"]
        if (is_numbered and (after := dwelling_end(sheet, i))) or (
            after := _postcode_end(sheet, i, is_street or len(lower[i]) > 4 or i == end)
        ):
            is_street = True
        elif is_sentence or not sheet.marks[i] & ALPHA:
            return
        elif after := _state_end(sheet, i):
            end = after
            continue
        elif not is_street or not (after := _locality_end(sheet, i)):
            return
        sheet.take(i, after, "place")
        end = after


def _postcode_end(sheet: Sheet, i: int, is_expected: bool) -> int:
    """The end of a number at word `i`, such as 12B, 411 04, 3511 AW or DL5 7UZ, or 0."""
    word = sheet.lower[i]
    if not is_expected or not sheet.marks[i] & DIGITS:
        return 0
    if word[0].isalpha():
        return number_end(sheet, i + 1) if len(word) <= 4 and sheet.lower[i + 1].isdecimal() else 0
    if not is_plain_number(sheet, i) or not _ends_part(sheet, i):
        return 0
    has_letters = len(word) == 4 and len(sheet.lower[i + 1]) == 2 and sheet.marks[i + 1] & UPPER
    return i + 2 if has_letters and sheet.marks[i + 2] & (TOWN | PROPER) else number_end(sheet, i)


def _ends_part(sheet: Sheet, i: int) -> bool:
    """Whether the number at `i` belongs to the address, and not to the sentence that goes on."""
    after = number_end(sheet, i)
    marks = sheet.marks[after]
    is_list_item = sheet.words.begins_line(i) and len(sheet.lower[i]) < 3 and sheet.lower[after] in (".", ")")
    is_counted = marks & LOWER and marks & COMMON and not marks & STOP and sheet.is_near(after)
    is_date = is_year(sheet.lower[i]) and not marks & PROPER
    return not (is_list_item or is_date or (is_counted and len(sheet.lower[i]) < 4))


def _state_end(sheet: Sheet, i: int) -> int:
    marks = sheet.marks[i]
    if marks & STATE_CODE and not marks & CAPITAL:
        return i + 1 if not marks & STOP or sheet.marks[i + 1] & DIGITS else 0
    end, traits = listed_place(sheet, i)
    return end if traits & REGION else 0


def _locality_end(sheet: Sheet, i: int) -> int:
    marks = sheet.marks[i]
    if marks & _NO_PLACE or ":" in sheet.lower[i + 1 : i + 3]:
        return 0
    end, traits = listed_place(sheet, i)
    leads_on = sheet.marks[end] & (LIKELY | DWELLING) or has_state_after(sheet, end)
    if marks & UPPER and len(sheet.lower[i]) <= 3:
        is_place = sheet.marks[end] & DIGITS or sheet.lower[i - 1] in ("(", "/", "-") or leads_on
    elif marks & CAPITAL:
        is_typical = marks & (PROPER | FACILITY_WORD) or traits & TOWN or leads_on
        is_street = sheet.marks[end] & STREET_SUFFIX and sheet.marks[end] & CAPITAL
        is_place = is_typical or is_street or (sheet.is_near(i) and not marks & (MEDICAL | EPONYM))
    else:
        is_town = traits & TOWN and (traits & CITY or not traits & COMMON) and sheet.is_caseless(i)
        is_typical = marks & (STREET_SUFFIX | FACILITY_WORD | DISTRICT | PARTICLE)
        is_place = marks & STRANGE or is_town or is_typical or (leads_on and sheet.is_caseless(i))
    return end if is_place else 0


def fill_gaps(sheet: Sheet) -> None:
    """Numbers and foreign words between two parts of an address are parts too, whatever their language."""
    parts = sorted(part for part in sheet.found if part[2] in _PARTS)
    for (_, start, before), (end, _, after) in pairwise(parts):
        is_address = "place" in (before, after) and before != "id"
        if (
            is_address
            and 0 < end - start <= _LONGEST_GAP
            and all(_is_filler(sheet, i) for i in range(start, end))
        ):
            words = [i for i in range(start, end) if sheet.marks[i] & (ALPHA | DIGITS)]
            if words and sheet.words.gap(end).count("\n") < 2:
                sheet.take(words[0], words[-1] + 1, "place")


def _is_filler(sheet: Sheet, i: int) -> bool:
    marks, word = sheet.marks[i], sheet.lower[i]
    if sheet.kinds[i] or sheet.words.gap(i).count("\n") > 1 or marks & (REGION | STATE_CODE):
        return False
    if marks & ALPHA:
        is_foreign = marks & (STRANGE | PARTICLE | STREET_PREFIX | DWELLING) or (
            marks & LETTER and not marks & STOP
        )
        return bool(is_foreign) and not marks & (CREDENTIAL | _NO_PLACE) and not word.startswith("xx")
    return (
        bool(marks & DIGITS)
        or word in (",", "-", "/", "#", "°", "'")
        or (word == "." and len(sheet.lower[i - 1]) <= 3)
    )
