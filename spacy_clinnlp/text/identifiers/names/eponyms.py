"""Telling "Parkinson disease" from Mr. Parkinson."""

from spacy_clinnlp.text.identifiers.lexicon import fold
from spacy_clinnlp.text.identifiers.marks import (
    ALPHA,
    CAPITAL,
    CITY,
    CREDENTIAL,
    DIGITS,
    DISEASE_LEAD,
    DWELLING,
    EPONYM,
    EPONYM_HEAD,
    EPONYM_LEAD,
    GIVEN,
    LETTER,
    LOCATIVE,
    LOWER,
    MEDICAL,
    NAMED,
    NUMERAL,
    PERSON,
    PERSON_VERB,
    POPULAR,
    PROPER,
    SCALE,
    STOP,
    STREET_SUFFIX,
    SURROUNDINGS,
    TOWN,
    UNIT,
    WORD,
)
from spacy_clinnlp.text.identifiers.sheet import Sheet

_NAMED_AFTER_PEOPLE = frozenset(
    {
        "disease",
        "syndrome",
        "sign",
        "palsy",
        "phenomenon",
        "criteria",
        "triad",
        "angle",
        "triangle",
        "fascia",
        "classification",
        "maneuver",
    }
)
_DOSE_UNITS = frozenset({"mg", "mcg", "g", "ml", "cc", "units", "iu", "meq", "%"})
_DIRECTIONS = frozenset({"prn", "po", "bid", "tid", "qid", "qhs", "qd"})
_OPERATIONS = ("ectomy", "otomy", "ostomy", "plasty", "pexy", "rrhaphy", "desis", "scope")
_DISEASES = ("pathy", "osis", "itis", "plasia")
_PLURAL_HEADS = frozenset({"fractures", "signs", "lesions", "syndromes", "diseases", "clamps", "retractors"})
_TAKE_PEOPLE = frozenset({"takes", "taking", "presents"})
_LONGEST_LIST = 16
_ARTICLES = frozenset({"a", "an", "the", "using"})


def is_medical_use(sheet: Sheet, start: int, end: int, *, is_repeat: bool = False) -> bool:
    """Whether words that look like a name stand for a disease, a device or a drug here.

    With `is_repeat` they name a person elsewhere in the text, so a disease needs its noun.
    """
    marks, lower = sheet.marks, sheet.lower
    whole = sheet.name_words(start, end)
    if not whole:
        return False
    first = marks[whole[0]]
    if marks[end] & DIGITS and lower[end + 1] in _DOSE_UNITS and not first & NAMED:
        return True
    if first & EPONYM and not first & POPULAR and end - start == 1 and lower[end] in _DIRECTIONS:
        return True
    if _is_score(sheet, start):
        return True
    is_pair = len(whole) > 1 and _is_listed(sheet, whole[0], whole[1])
    is_hyphenated = len(whole) > 1 and all(lower[i - 1] in "-" for i in whole[1:])
    is_plain_rest = all(marks[i] & WORD and not marks[i] & POPULAR for i in whole[1:])
    if is_pair and (is_hyphenated or is_plain_rest):
        return True
    has_initial = marks[end - 1] & LETTER or marks[start] & LETTER
    is_one_name = is_hyphenated or (len(whole) == 1 and not (first & GIVEN and has_initial))
    is_known = all(marks[i] & EPONYM for i in whole)
    if not (
        is_one_name or is_pair or (not first & GIVEN and (is_known or is_plain_rest or not first & PROPER))
    ):
        return False
    is_unusual = is_known or not first & NAMED
    if marks[start - 1] & EPONYM_LEAD and sheet.is_near(start) and (is_unusual or lower[start - 1] == "of"):
        return True
    if (
        marks[start - 1] & DISEASE_LEAD
        and end - start == 1
        and not first & (NAMED | CITY)
        and lower[end] != "'s"
    ):
        return True
    is_graded = sheet.is_near(end) and len(lower[end]) > 1 and NUMERAL.fullmatch(sheet.words.cased[end])
    if is_graded and len(whole) == 1 and not first & POPULAR:
        return True
    is_possessive = lower[end] in ("'s", "'")
    if is_known and not is_repeat and _is_bare_disease(sheet, start, end):
        return True
    if _shares_a_head(sheet, end):
        return True
    head = _head_after(sheet, end + is_possessive, _OPERATIONS + _DISEASES if is_known else _OPERATIONS)
    if head is None:
        return False
    if _is_listed(sheet, whole[-1], head):
        return True
    if lower[head] in _NAMED_AFTER_PEOPLE:
        return is_known or not first & GIVEN or not is_possessive
    if marks[head] & CAPITAL and marks[start - 1] & (LOCATIVE | DIGITS) and not is_known and head == end:
        return False
    if is_possessive:
        return is_known and not (first & GIVEN and first & POPULAR and len(whole) == 1)
    is_place = (
        first & TOWN and marks[start - 1] & (LOCATIVE | STOP) and lower[head] == "area" and not is_known
    )
    return not is_place and (is_known or head == end or not first & GIVEN)


def _is_bare_disease(sheet: Sheet, start: int, end: int) -> bool:
    """Whether a disease goes without its noun: "consistent with Mirizzi", "gout, Graves and Barrett's."."""
    marks, lower = sheet.marks, sheet.lower
    is_possessive = lower[end] in ("'s", "'")
    after = end + is_possessive
    is_ended = not marks[after] & ALPHA or (marks[after] & STOP and not marks[after] & PERSON_VERB)
    name = fold(lower[end - 1])
    if not is_ended or not (
        sheet.lexicon.traits(f"{name} disease") | sheet.lexicon.traits(f"{name} syndrome")
    ):
        return False
    if is_possessive and not marks[start] & GIVEN and not marks[start - 1] & (LOCATIVE | PERSON):
        return True
    i = start - 1
    if lower[i] in (",", "and", "or"):
        while start - i < _LONGEST_LIST and lower[i] not in (".", "") and not sheet.kinds[i]:
            if marks[i] & (DISEASE_LEAD | PERSON) or (marks[i] & STOP and lower[i] not in ("and", "or")):
                break
            i -= 1
    # A parent also "takes Addison" to school, and "presents with" her.
    return (
        bool(marks[i] & DISEASE_LEAD)
        and lower[i] != "no"
        and _TAKE_PEOPLE.isdisjoint((lower[i - 1], lower[i]))
    )


def _is_score(sheet: Sheet, i: int) -> bool:
    """ "Braden 16", but not "Braden 16 yo" or "Fisher 3/14"."""
    if not sheet.marks[i] & SCALE:
        return False
    number = sheet.skip(i + 1, ":", "of")
    is_small = sheet.marks[number] & DIGITS and len(sheet.lower[number].partition(".")[0]) <= 2
    goes_on = sheet.marks[number + 1] & (UNIT | LETTER | DIGITS) or sheet.lower[number + 1] == "/"
    return bool(is_small and not goes_on and sheet.is_near(number) and not sheet.kinds[number])


def _shares_a_head(sheet: Sheet, i: int) -> bool:
    """Whether a list of names goes on at `i`, and ends in one noun for all: "Smith and Jones fractures"."""
    for link in range(i, i + 12, 2):
        if sheet.lower[link] not in (",", "and", "or") or not sheet.marks[link + 1] & (CAPITAL | PROPER):
            break
        if sheet.lower[link] != ",":
            return sheet.lower[link + 2] in _PLURAL_HEADS
    return False


def _is_listed(sheet: Sheet, name: int, after: int) -> bool:
    return bool(sheet.lexicon.traits(fold(f"{sheet.lower[name]} {sheet.lower[after]}")) & EPONYM)


def _head_after(sheet: Sheet, i: int, endings: tuple[str, ...]) -> int | None:
    """The noun that a name qualifies, next to it or one word on: "Glasgow coma scale"."""
    marks = sheet.marks
    i += sheet.is_joint(i, "-")
    for head in i, i + 1:
        if not marks[head] & ALPHA or (not sheet.is_near(head) and not marks[head] & LOWER):
            return None
        if marks[head] & EPONYM_HEAD or sheet.lower[head].endswith(endings):
            return head
        if not _is_noun(sheet, head):
            return None
    return None


def _is_noun(sheet: Sheet, i: int) -> bool:
    marks = sheet.marks[i]
    return bool(marks & ALPHA) and not (
        marks & (STOP | PERSON_VERB | UNIT) or sheet.lower[i].endswith(("ed", "s"))
    )


def _is_in_medical_list(sheet: Sheet, i: int) -> bool:
    """Whether word `i` is an item between two drugs or signs, or after two: "Lasix, Zyrtec, Allegra."."""
    lower = sheet.lower
    if lower[i - 1] != "," or lower[i + 1] not in (",", ".", ""):
        return False
    is_between = lower[i + 1] == "," and sheet.marks[i + 2] & MEDICAL
    is_last = lower[i - 3] == "," and sheet.marks[i - 4] & MEDICAL and not sheet.marks[i - 2] & CREDENTIAL
    return bool(sheet.marks[i - 2] & MEDICAL and (is_between or is_last)) and not sheet.kinds[i - 2]


def names_a_thing(sheet: Sheet, start: int, end: int) -> bool:
    """Whether grammar shows an unknown eponym or brand. People take no article: "with a Yankauer suction"."""
    marks, lower = sheet.marks, sheet.lower
    first = marks[start]
    if (first & GIVEN and end - start > 1 and lower[start + 1] != "-") or first & (CITY | LETTER):
        return False
    if end - start == 1 and _is_in_medical_list(sheet, start):
        return not first & POPULAR or bool(first & EPONYM and not first & GIVEN)
    if marks[end] & (PERSON | SURROUNDINGS | STREET_SUFFIX | DWELLING) or not sheet.is_near(start):
        return False
    has_size = marks[start - 1] & (DIGITS | UNIT) and (
        lower[start - 2] in _ARTICLES or lower[start - 2] in ("#", "-")
    )
    is_modifier = _is_noun(sheet, end) or (
        marks[end] & LOWER and lower[end].endswith("s") and lower[start - 1] == "using"
    )
    if lower[start - 1] in _ARTICLES or has_size:
        return bool(is_modifier and sheet.is_near(end)) or lower[end + 1] in (
            "used",
            "placed",
            "applied",
            "inserted",
        )
    return False
