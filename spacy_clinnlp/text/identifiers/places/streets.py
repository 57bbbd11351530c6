"""Streets and dwellings that their own words give away: "Lane", "rue", "Apt"."""

from spacy_clinnlp.text.identifiers.marks import (
    ALPHA,
    CAPITAL,
    COMMON,
    DEPARTMENT,
    DIGITS,
    FACILITY_WORD,
    GIVEN,
    LETTER,
    LIKELY,
    LOCATIVE,
    LOWER,
    MEASURE,
    MEDICAL,
    NAMED,
    PARTICLE,
    POPULAR,
    RESIDENCE,
    STOP,
    STRANGE,
    TERM,
    TITLE,
    UNIT,
    UPPER,
    WORD,
)
from spacy_clinnlp.text.identifiers.sheet import Sheet

_SURE_SUFFIXES = frozenset(
    {"street", "avenue", "ave", "road", "rd", "boulevard", "blvd", "parkway", "highway"}
)
_SURE_DWELLINGS = frozenset({"apt", "apartment", "suite", "flat", "psc"})
_COMPASS = frozenset({"n", "s", "e", "w", "ne", "nw", "se", "sw"})
_ORDINAL_ENDINGS = frozenset({"st", "nd", "rd", "th"})
_TYPICAL = LIKELY | POPULAR | FACILITY_WORD | DIGITS
_MOST_WORDS = 6


def is_plain_number(sheet: Sheet, i: int) -> bool:
    """Whether word `i` can be a house number or a postcode, rather than a quantity or a time."""
    if not sheet.lower[i].isdecimal() or len(sheet.lower[i]) > 8:
        return False
    after = i + 1 + sheet.is_joint(i + 1, "-")
    is_quantity = (
        sheet.marks[after] & UNIT and sheet.is_near(after) and sheet.lower[after] not in ("m", "g", "l")
    )
    return not (is_quantity or sheet.is_joint(i + 1, ":") or sheet.is_joint(i - 1, ":"))


def number_end(sheet: Sheet, i: int) -> int:
    """The end of 12, 12B, 12-14 or 12/3."""
    end = i + 1
    if sheet.is_joint(end, "-/") and sheet.marks[end + 1] & (DIGITS | LETTER):
        end += 2
    return end + (sheet.is_glued(end) and bool(sheet.marks[end] & ALPHA) and len(sheet.lower[end]) <= 2)


def house_number_before(sheet: Sheet, start: int) -> int:
    """Where the house number before word `start` begins, or `start` if there is none."""
    i = start - 1 - (sheet.lower[start - 1] == ",")
    i -= bool(sheet.marks[i] & LETTER) and sheet.is_glued(i)
    if not is_plain_number(sheet, i) or sheet.kinds[i] not in ("", "id") or not sheet.flows_on(start):
        return start
    for _ in range(3):
        i -= 2 * (sheet.is_joint(i - 1, "-/") and sheet.lower[i - 2].isdecimal())
    # Before a comma, a number more often ends a clause: "pulse 88, Dr. Hale aware".
    ends_clause = (
        sheet.lower[start - 1] == "," and sheet.marks[i - 1] & ALPHA and not sheet.marks[i - 1] & STOP
    )
    return start if sheet.marks[i - 1] & MEASURE or (ends_clause and sheet.is_near(i)) else i


def _name_before(sheet: Sheet, suffix: int) -> int:
    """The first of the words before a suffix that could be the street's name."""
    marks, lower = sheet.marks, sheet.lower
    start = suffix
    while suffix - start < _MOST_WORDS and sheet.flows_on(start):
        i = start - 1
        i -= lower[i] == "'s" or sheet.is_joint(i, "-") or (lower[i] == "." and len(lower[i - 1]) <= 2)
        if lower[i] in _ORDINAL_ENDINGS and sheet.is_glued(i):
            return i - 1 - (lower[i - 2] in _COMPASS)
        is_word = lower[i] in _COMPASS or not marks[i] & (STOP | UNIT | TITLE | LETTER)
        is_word = is_word or bool(marks[i] & UPPER and marks[suffix] & CAPITAL and i + 1 == suffix)
        if not is_word or not sheet.is_free_word(i) or marks[i] & ~marks[suffix] & LOWER:
            break
        start = i
    return start


def find_by_suffix(sheet: Sheet, suffix: int) -> None:
    """418 Larkspur Lane, or Elm Street. "2 view CT" is no court."""
    marks, lower = sheet.marks, sheet.lower
    start = _name_before(sheet, suffix)
    is_compound = sheet.is_joint(suffix - 1, "-") and not marks[suffix] & COMMON  # Karl-Marx-Platz
    if start == suffix or (sheet.is_glued(suffix) and not is_compound) or marks[suffix] & TERM:
        return
    number = house_number_before(sheet, start)
    is_sure = lower[suffix] in _SURE_SUFFIXES
    is_capital = bool(marks[suffix] & CAPITAL) and not marks[start] & LOWER
    is_typical = any(word & _TYPICAL for word in marks[start:suffix]) or lower[suffix - 1] == "main"
    if number < start:
        is_long = len(lower[number]) > 2 and len(lower[suffix]) > 3 and suffix - start <= 2
        is_led = marks[number - 1] & RESIDENCE or (is_long and not marks[suffix - 1] & (COMMON | MEDICAL))
        is_capital = is_capital and sheet.lower[start - 1] != ","
        is_street = is_sure or is_capital or is_led or (is_typical and len(lower[number]) > 1)
    else:
        number = max(start, suffix - 2 if marks[suffix - 2] & (CAPITAL | DIGITS) else suffix - 1)
        is_chosen = is_capital and marks[number - 1] & LOCATIVE and sheet.is_inside_sentence(number)
        is_foreign = not marks[suffix] & (COMMON | MEDICAL | TITLE) and (
            is_capital or is_compound or marks[suffix - 1] & STRANGE
        )
        number = start if is_compound else number
        is_led = marks[number - 1] & (LOCATIVE | RESIDENCE) or lower[number - 1] in ("on", "off", ",")
        is_typical = is_typical or bool(is_led and (lower[suffix] != "road" or not marks[number] & WORD))
        is_street = (
            (is_sure and (is_typical or is_capital))
            or (is_chosen and len(lower[suffix]) > 2 and not marks[number] & GIVEN)
            or (is_foreign and is_plain_number(sheet, sheet.skip(suffix + 1, ".")))
        )
    if is_street:
        end = suffix + 1
        sheet.take(number, end + (lower[end] in _COMPASS and bool(marks[end] & UPPER)), "place")


def find_numbered_road(sheet: Sheet, i: int) -> None:
    """Route 9, or Highway 101. "Route 2 tablets" is no road."""
    end = sheet.phrase_end(i)
    if sheet.is_near(end) and is_plain_number(sheet, end) and len(sheet.lower[end]) <= 3:
        sheet.take(house_number_before(sheet, i), number_end(sheet, end), "place")


def find_by_prefix(sheet: Sheet, prefix: int) -> None:
    """12 rue de la Paix, or Via Roma 5."""
    marks = sheet.marks
    first = end = sheet.skip(prefix + 1, ".")
    while end - first < _MOST_WORDS + 2 and sheet.flows_on(end):
        is_rare_name = marks[end] & NAMED and not marks[end] & COMMON
        is_word = sheet.is_free_word(end) and (marks[end] & (CAPITAL | STRANGE | PARTICLE) or is_rare_name)
        is_elided = marks[end] & LETTER and sheet.is_joint(end + 1, "'")
        if not (is_word or is_elided or sheet.is_joint(end, "-'")):
            break
        end += 1
    while end > first and (marks[end - 1] & PARTICLE or not marks[end - 1] & ALPHA):
        end -= 1
    if end == first and not marks[prefix] & (COMMON | MEDICAL) and len(sheet.lower[prefix]) > 3:
        # "Calle 5", "Kavčičeva ulica 5"
        if is_plain_number(sheet, first) and sheet.is_near(first):
            sheet.take(prefix - bool(marks[prefix - 1] & STRANGE), number_end(sheet, first), "place")
        return
    if end == first or (marks[first] & (MEDICAL | TITLE) and not marks[first] & PARTICLE):
        return
    start = house_number_before(sheet, prefix)
    has_number = start < prefix or is_plain_number(sheet, sheet.skip(end, ","))
    if marks[prefix] & (COMMON | MEDICAL):
        is_street = has_number and (marks[prefix] & CAPITAL or marks[first] & marks[end - 1] & NAMED)
    else:
        is_street = has_number or marks[prefix] & CAPITAL or marks[end - 1] & (CAPITAL | LIKELY)
    if is_street:
        sheet.take(start, end, "place")


def find_dwelling(sheet: Sheet, i: int) -> None:
    """A post office box or an apartment is an address by itself. A room is one only beside a street."""
    is_sure = sheet.lower[i] in _SURE_DWELLINGS or sheet.phrase_end(i) > i + 1
    is_adjective = sheet.lower[i] == "flat" and not (
        sheet.marks[i] & CAPITAL or sheet.marks[i - 1] & (LOCATIVE | RESIDENCE) or sheet.kinds[i - 2]
    )
    if (
        is_sure
        and not is_adjective
        and not sheet.marks[i - 1] & DEPARTMENT
        and (end := dwelling_end(sheet, i))
    ):
        sheet.take(i, end, "place")


def dwelling_end(sheet: Sheet, i: int) -> int:
    """The end of "Apt. 3B" or "#12" at word `i`, or 0."""
    number = sheet.skip(sheet.phrase_end(i), ".", "no", ".", "#", "°") if sheet.lower[i] != "#" else i + 1
    marks = sheet.marks[number]
    is_letter = marks & LETTER and marks & UPPER and not marks & STOP
    is_number = marks & DIGITS and (sheet.is_glued(number + 1) or not sheet.marks[number + 1] & UNIT)
    return number_end(sheet, number) if (is_number or is_letter) and sheet.flows_on(number) else 0
