"""Telephone numbers and codes that a label or their form settles. The tagger judges the shorter ones."""

import re
from itertools import takewhile

from spacy_clinnlp.text.identifiers.lexicon import CLINICAL_USE, COMMON
from spacy_clinnlp.text.identifiers.marks import (
    ALPHA,
    ID_LABEL,
    LETTER,
    MEASURE,
    PHONE_LABEL,
    STOP,
    UNIT,
    UPPER,
    WEAK_ID_LABEL,
)
from spacy_clinnlp.text.identifiers.sheet import Sheet

_FLAGS = re.IGNORECASE | re.VERBOSE
_PHONE = re.compile(
    r"""(?: (?: \+?\d{1,3} [\s.-]? )? (?: \(\d{3}\) [\s.-]{0,2} | \d{3} [\s./-]{1,3} ) \d{3} [\s.-]{1,3} \d{4}
          | \d\d \s \d{4,5} - \d{4}
          | (?! \+?0\.\d ) (?: \+\s?\(?\d\)? | \(0\d{1,4}\) | \(\d\d\)(?=\s?\d{3}) | 0\d{1,4}(?=[\s.-]\d) )
            (?: [\s.-]? \(? \d \)? ){6,14}
        ) (?: \s? (?:x|ext\.?\s?) \d{1,6} )? (?! \d | [-/:]\d )""",
    _FLAGS,
)
# Forms that need no label, by the kind and the name of each.
_FORMS = {
    (
        "ip",
        "IP address",
    ): r"(?: (?:25[0-5]|2[0-4]\d|[01]?\d?\d) \. ){3} (?:25[0-5]|2[0-4]\d|[01]?\d?\d) (?:/\d\d?\b)?",
    ("id", "dotted number"): r"\d+ (?: \.\d+ ){4,} | \d{1,3} (?: \.\d{3} ){2} (?: /\d{4} )? -\w\w?",
    ("id", "IBAN"): r"[a-z]{2}\d\d \s [a-z\d]{4} (?: \s\d{4} ){2,6} (?: \s\d{1,3}\b )?",
    ("id", "card number"): r"\d{4} (?: \s{1,2}\d{4} ){3}",
    ("id", "long number"): r"\d{3}-\d\d-\d{4} | (?: [a-z]{1,6}[-_]? )? \d{7,} (?<!00000) [a-z\d]*",
    ("place", "postcode"): r"""[a-z]{1,2}\d[a-z\d]? \s? \d (?! st|nd|rd|th | (?-i:yr|hr|iu|fr|lb|gy|ug|ng) )
        [abd-hjlnp-uw-z]{2} | (?! t\dn ) [a-z]\d[a-z] \s? \d[a-z]\d""",
}
_NAMES_OF_FORMS = list(_FORMS)
_ANY_FORM = re.compile(
    rf"(?!rs\d|nct\d)(?:{'|'.join(f'({form})' for form in _FORMS.values())})(?!\w|\.\d)", _FLAGS
)
NUMBER_WORDS = frozenset({"#", "no", "nr", "num", "number"})
_FILLERS = NUMBER_WORDS.union(':.-=(">|', ("'s", "is", "was", "code", "ending", "ends", "in", "plate", "id"))
_ACCOUNT_LABELS = frozenset({"username", "login", "logon", "userid", "password", "user", "handle"})
_ACCOUNT = re.compile(r"[^\W_][\w.\\@!#$%&+-]{1,60}(?<![.-])")
_GROUP = re.compile(r"[^\W_]++(?:[-/._:][^\W_]++){0,12}")
_AMOUNT = re.compile(r"\d{1,4}[.,]\d{1,3}|\d\d?:\d\d(?::\d\d)?|\d\d?/\d\d?(?:/\d+)?")
_MOST_GROUPS = 10
_MOST_JOINED = 12
_REACH_OF_MEASURE = 3
_BARE_CODE = re.compile(
    r"""(?! rs\d | nct\d | .*\dx\d | \d+\.\d+$ )
        (?: .* \d{5} (?<!000) (?!\d) .*
          | (?= (?:\d[-_]?){7} ) \d+ (?: [-_]\d+ ){2,} | \d{2,3} (?: \.\d{3} ){2,} (?<!000)
          | [a-z]{1,4} -? \d{2,} - \d{3,} | \d? [a-z]{2,4} -? \d{4} (?<!00) )""",
    _FLAGS,
)


def find_phone(sheet: Sheet, i: int) -> bool:
    """Word `i` has a digit."""
    first = i - (sheet.lower[i - 1] == "(")
    first -= sheet.lower[first - 1] == "+"
    for start in range(first, i + 1):
        match = _PHONE.match(sheet.text, sheet.starts[start])
        if match and not sheet.is_joint(i - 1, "-/:") and sum(map(str.isdecimal, match[0])) >= 9:
            end = match.start() + len(match[0].rstrip(")"))
            sheet.take_characters(match.start(), end, "phone", "pattern: telephone number")
            return True
    return False


def find_by_form(sheet: Sheet, i: int) -> bool:
    """Word `i` has a digit."""
    match = _ANY_FORM.match(sheet.text, sheet.starts[i])
    if match is None or match.lastindex is None:
        return False
    if sheet.lower[i].isdecimal() and (sheet.is_unit(i + 1) or sheet.marks[i - 1] & MEASURE):
        return False
    kind, name = _NAMES_OF_FORMS[match.lastindex - 1]
    sheet.take_characters(*match.span(), kind, f"pattern: {name}")
    return True


def find_bare_codes(sheet: Sheet) -> None:
    """A long code that is no quantity is masked, whatever the tagger made of it: "CT HEAD  296-19-183"."""
    done = 0
    for i in sheet.open_numbers:
        if i < done or i in sheet.claims:
            continue
        start = i
        while i - start < _MOST_JOINED and sheet.marks[start - 2] & ALPHA and sheet.is_joint(start - 1, "-_"):
            start -= 2
        group = _GROUP.match(sheet.text, sheet.starts[start])
        if group is None:
            continue
        done = sheet.words.covering(*group.span())[1]
        if _BARE_CODE.fullmatch(group[0]) and not _is_quantity(sheet, start, done):
            sheet.overrule(start, done)
            sheet.take(start, done, "id", "pattern: code")


def _is_quantity(sheet: Sheet, start: int, end: int) -> bool:
    """By its unit, or by a word in front on its line: "CK peaked at 21450"."""
    if sheet.is_unit(end) or sheet.marks[end - 1] & UNIT or sheet.lower[start - 1] in ("$", "£", "€"):
        return True
    before = takewhile(sheet.is_near, range(start, start - _REACH_OF_MEASURE, -1))
    return any(sheet.marks[i - 1] & MEASURE for i in before)


def find_after_label(sheet: Sheet, label: int) -> None:
    """Word `label` ends a label such as "MRN", or one such as "chart" that needs "no." after it."""
    start = label + 1
    while start - label < 6 and sheet.lower[start] in _FILLERS and not _starts_code(sheet, start):
        start += 1
    between = sheet.lower[label + 1 : start]
    is_sure = sheet.marks[label] & ID_LABEL or not NUMBER_WORDS.isdisjoint(between)
    if not is_sure or start >= sheet.size or (sheet.words.begins_line(start) and ":" not in between):
        return
    if sheet.lower[label] in _ACCOUNT_LABELS or sheet.lower[label - 1] in ("user", "screen"):
        is_field = ":" in between or "=" in between or (between and not sheet.marks[start] & COMMON)
        if is_field and sheet.is_near(start) and (account := _ACCOUNT.match(sheet.text, sheet.starts[start])):
            sheet.take_characters(*account.span(), "id", "label: user name")
            return
    end = _end_of_groups(sheet, start)
    code = sheet.text[sheet.starts[start] : sheet.ends[end - 1]]
    digits = sum(map(str.isdigit, code))
    if digits >= 3 or (digits and len(code) >= 5 and sheet.marks[label] & ID_LABEL and between):
        is_phone = sheet.marks[label] & PHONE_LABEL and not sheet.marks[label] & (ID_LABEL | WEAK_ID_LABEL)
        kind = "phone" if is_phone else "place" if _is_postal(sheet, label) else "id"
        sheet.take_characters(sheet.starts[start], sheet.ends[end - 1], kind, f"label: {kind}")


def _starts_code(sheet: Sheet, i: int) -> bool:
    """ "ID" and "NO" may be part of the code: "MRN: ID-4471"."""
    return bool(sheet.marks[i] & ALPHA) and sheet.is_joint(i + 1, "-") and sheet.lower[i - 1] == ":"


def _is_postal(sheet: Sheet, label: int) -> bool:
    return (sheet.lower[label - 1] + " " + sheet.lower[label]).count("post") > 0 or "zip" in sheet.lower[
        label
    ]


def _end_of_groups(sheet: Sheet, start: int) -> int:
    """A code may be written in groups, and some of them may be letters: "QQ 12 34 56 C"."""
    end = position = start
    for _ in range(_MOST_GROUPS):
        group = _GROUP.match(sheet.text, sheet.starts[position]) if position < sheet.size else None
        if group is None or (position > start and sheet.words.gap(position) != " "):
            break
        after = sheet.words.covering(*group.span())[1]
        if sheet.lower[after] == ":" or sheet.is_unit(after) or _AMOUNT.fullmatch(group[0]):
            if position == start and len(group[0]) > 4 and group[0].count(".") != 1:
                return after
            break
        marks = sheet.marks[position]
        if any(map(str.isdigit, group[0])):
            # A short number after a whole code is an age or a bed: "MRN 4471902 54 F".
            if end > start and sheet.ends[end - 1] - sheet.starts[end - 1] >= 7 and len(group[0]) < 4:
                break
            end = after
        elif not _could_be_letter_group(marks, group[0], is_first=position == start) or (
            end > start and sheet.ends[end - 1] - sheet.starts[end - 1] > 4
        ):
            break
        elif end > start and (
            after == sheet.size or sheet.lower[after] in ".,;)" or not sheet.is_near(after)
        ):
            end = after
        position = after
    return end


def _could_be_letter_group(marks: int, group: str, *, is_first: bool) -> bool:
    if marks & LETTER:
        return not marks & (STOP | UNIT) or is_first
    if marks & (STOP | ID_LABEL | WEAK_ID_LABEL | PHONE_LABEL | MEASURE) or group.lower() in ("dob", "age"):
        return False
    is_rare = CLINICAL_USE.of(marks) < 3
    return len(group) <= (6 if is_first else 3) and (is_rare or (is_first and bool(marks & UPPER)))
