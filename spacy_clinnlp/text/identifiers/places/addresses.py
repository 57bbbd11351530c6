"""The rest of a postal address, in any country's order, once one part of it has been found."""

from spacy_clinnlp.text.identifiers.marks import (
    ALPHA,
    BUILDING,
    CAPITAL,
    CITY,
    COMMON,
    DIGITS,
    DISTRICT,
    DWELLING,
    EPONYM,
    FACILITY_WORD,
    ID_LABEL,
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
        _take_rest(sheet, end, is_street=is_street)


def _number_before(sheet: Sheet, start: int, kind: str) -> int:
    """A house number or postcode before a name. A year, a list's number or a room's is neither."""
    number = house_number_before(sheet, start)
    if number == start:
        return start
    before, word = sheet.marks[number - 1], sheet.lower[number]
    if (
        len(word) == 4
        and word[:2] in ("19", "20")
        and before & ALPHA
        and not before & RESIDENCE
        and sheet.is_near(number)
    ):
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
        if ((sheet.marks[i] & DWELLING or lower[i] == "#") and (after := dwelling_end(sheet, i))) or (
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
    """The end of a number at word `i`, such as 12B, 411 04 or DL5 7UZ, or 0."""
    word = sheet.lower[i]
    if not is_expected or not sheet.marks[i] & DIGITS:
        return 0
    if word[0].isalpha():
        return number_end(sheet, i + 1) if len(word) <= 4 and sheet.lower[i + 1].isdecimal() else 0
    return number_end(sheet, i) if is_plain_number(sheet, i) and _ends_part(sheet, i) else 0


def _ends_part(sheet: Sheet, i: int) -> bool:
    """Whether the number at `i` belongs to the address, and not to the sentence that goes on."""
    after = number_end(sheet, i)
    marks = sheet.marks[after]
    is_list_item = sheet.words.begins_line(i) and len(sheet.lower[i]) < 3 and sheet.lower[after] in (".", ")")
    is_counted = marks & LOWER and marks & COMMON and not marks & STOP and sheet.is_near(after)
    is_year = len(sheet.lower[i]) == 4 and sheet.lower[i][:2] in ("19", "20") and not marks & PROPER
    return not (is_list_item or is_year or (is_counted and len(sheet.lower[i]) < 4))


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
        is_place = is_typical or (sheet.is_near(i) and not marks & (MEDICAL | EPONYM))
    else:
        is_town = traits & TOWN and (traits & CITY or not traits & COMMON) and sheet.is_caseless(i)
        is_typical = marks & (STREET_SUFFIX | FACILITY_WORD | DISTRICT | PARTICLE)
        is_place = marks & STRANGE or is_town or is_typical or (leads_on and sheet.is_caseless(i))
    return end if is_place else 0
