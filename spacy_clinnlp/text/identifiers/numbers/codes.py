"""What a word with a digit is, and the codes among such words: record numbers, postcodes, user names."""

import re

from spacy_clinnlp.text.identifiers.contacts import is_ip_address
from spacy_clinnlp.text.identifiers.marks import (
    ALPHA,
    CAPITAL,
    COMMON,
    COUNTED,
    DIGITS,
    ID_LABEL,
    LETTER,
    LOWER,
    MEASURE,
    NAME_FIELD,
    PHONE_LABEL,
    REGION,
    STAFF,
    STATE_CODE,
    STOP,
    UNIT,
    WEAK_ID_LABEL,
)
from spacy_clinnlp.text.identifiers.numbers import ages, dates
from spacy_clinnlp.text.identifiers.numbers.context import is_year, label_before
from spacy_clinnlp.text.identifiers.numbers.phones import find_phone
from spacy_clinnlp.text.identifiers.sheet import Sheet

# Most numbers are like these, and end before a word: a list's number, a count, a size, an age.
_SMALL = re.compile(r"(?:[0-8]?\d(?:\.\d\d?)?)(?:[.,;:)%]?\s+[A-Za-z]{2}[A-Za-z]*+(?!\d)|-year|\.?\Z)")
_LONE_EXTENSION = re.compile(r"x\d{4,5}(?<!000)")
_GROUPED = re.compile(r"\d{3,6}(?: \d{2,7}|\r?\n\d{4,7}){2,5}(?![\d/:%-]|[.,]\d)")
_IBAN = re.compile(r"[A-Z]{2}\d\d(?: [A-Z\d]{4})(?: \d{4}){2,6}(?: \d{1,3}\b)?", re.IGNORECASE)
_POSTCODE = re.compile(
    r"(?:[A-Z]{1,2}\d[A-Z\d]? ?\d(?!ST|ND|RD|TH|(?-i:yr|hr|iu|fr|lb|gy|ug|ng))[ABD-HJLNP-UW-Z]{2}"
    r"|(?!T\dN)[A-Z]\d[A-Z] ?\d[A-Z]\d)\b",
    re.IGNORECASE,
)
_MEDICAL_CODE = re.compile(
    r"""[a-z]\d\d\.\w{1,4}                            # ICD-10
      | [ycpr]{0,2}t[\dxis]\w{0,3}-?[cp]?n[\dx]\w{0,9}(?:-m[\dx])?   # TNM
      | [ctls]\d\d?(?:[-/][ctls]?\d\d?|[ctls]\d\d?)*    # spinal levels
      | g\d\d?-?p[\d-]{1,7}\w{0,4}                     # pregnancies
      | (?:rs|nct)\d+ | [cgp]\.\w+ | [a-z]\d{2,4}[a-z]  # variants and trials
      | [\d.]+(?:x[\d.]+)+\w{0,2} | (?:covid|sars|icd|cpt|ca|cyp|hla|iso)[-\w.]*
    """,
    re.VERBOSE,
)
_RANGE_OR_RATIO = re.compile(r"[\d.,]{1,7}(?:[-/][\d.,]{1,7})*+")
_DECIMAL = re.compile(r"\d*\.\d+|\d{1,3}(?:,\d{3})+(?:\.\d+)?(?:,\d)?|\d{1,4}(?:[.,]\d{1,3})+")
_DOTTED = re.compile(r"\d{1,3}(?:\.\d{3}){2}(?:/\d{4})?-\w\w?")  # national numbers of South America
_LOGIN = re.compile(r"(?:[a-z]{5,}|[a-z]+[._][a-z]{2,})\d+", re.IGNORECASE)  # genes have fewer letters
SHORT_CODE = re.compile(r"[a-z]\d{4}")
_NOT_DIGITS = re.compile(r"\D+")
_LABEL = ID_LABEL | PHONE_LABEL | WEAK_ID_LABEL
_MOST_PARTS = 40


def find_number(sheet: Sheet, i: int) -> None:
    """Word `i` has a digit. The label before it decides, and else its shape does."""
    word = sheet.lower[i]
    if (
        _SMALL.match(sheet.text, sheet.starts[i])
        and sheet.lower[i - 1] not in "-_/"
        and not sheet.marks[i + 2] & DIGITS
    ):
        return
    if (
        word[0] == "x"
        and _LONE_EXTENSION.fullmatch(word)
        and (sheet.kinds[i - 1] or not sheet.marks[i - 1] & DIGITS)
    ):
        sheet.take(i, i + 1, "phone")
    elif len(word) <= 2 and word[0] != "9" and sheet.marks[i + 1] & UNIT and sheet.lower[i - 1] not in "-/":
        return
    elif word[0].isalpha() and (login := _login_start(sheet, i)) is not None:
        sheet.take(login, i + 1, "id")
    elif not (word[0] in "19" and ages.find_age(sheet, i)):
        start, end = _code_around(sheet, i)
        if start is None:
            dates.find_numeric_date(sheet, i)
            return
        # A record number can look like a date.
        is_code = label_before(sheet, start) & ID_LABEL or (start < i and len(word) == 8)
        if not ((not is_code and dates.find_numeric_date(sheet, i)) or find_phone(sheet, i)):
            _find_code(sheet, start, end)


def _login_start(sheet: Sheet, i: int) -> int | None:
    """A user name may stand where a name is expected: "Signed by: jsmith4"."""
    start = i - 2 if sheet.is_joint(i - 1, "._") else i
    if not _LOGIN.fullmatch(sheet.text, sheet.starts[start], sheet.ends[i]):
        return None
    label = label_before(sheet, start)
    is_staff_field = label & STAFF and sheet.lower[start - 1] == ":"
    is_whole = not (sheet.is_joint(i + 1, "-_/") or sheet.lower[i + 1] == "@")
    return start if is_whole and (is_staff_field or label & (NAME_FIELD | ID_LABEL)) else None


def _is_code_part(sheet: Sheet, i: int) -> bool:
    marks = sheet.marks[i]
    if sheet.kinds[i] or marks & ID_LABEL:
        return False
    return bool(marks & DIGITS or (marks & ALPHA and not (marks & COMMON and len(sheet.lower[i]) > 3)))


def _code_around(sheet: Sheet, i: int) -> tuple[int | None, int]:
    """The words joined to word `i`, as in CT-21-0048. No start if an earlier word has judged them."""
    start, end = i, i + 1
    while sheet.is_joint(start - 1, "-_/") and _is_code_part(sheet, start - 2) and i - start < 8:
        start -= 2
        if sheet.marks[start] & DIGITS:
            return None, end
    if sheet.is_glued(start) and sheet.marks[start - 1] & DIGITS and not sheet.kinds[start - 1]:
        return None, end
    while end - start < _MOST_PARTS or sheet.marks[end + 1] & DIGITS:
        if sheet.is_glued(end) and _is_code_part(sheet, end):
            end += 1
        elif sheet.is_joint(end, "-_/") and _is_code_part(sheet, end + 1):
            end += 2
        else:
            break
    return start, end


def _find_by_format(sheet: Sheet, start: int, end: int, code: str) -> bool:
    """Formats that need no label: an IPv4 address, an IBAN, and British and Canadian postcodes."""
    if code.count(".") == 3 and is_ip_address(code):
        sheet.take(start, end, "ip")
        return True
    for pattern, kind in ((_IBAN, "id"), (_POSTCODE, "place")) if code[0].isalpha() else ():
        if match := pattern.match(sheet.text, sheet.starts[start]):
            sheet.take_characters(*match.span(), kind)
            return True
    return False


def _is_quantity(sheet: Sheet, start: int, end: int, digits: int, label: int) -> bool:
    """Whether a unit follows. The more a number is like an identifier, the surer the unit must be."""
    unit = end - 1 if end - start > 1 and sheet.marks[end - 1] & UNIT else end
    marks = sheet.marks[unit]
    if not marks & UNIT or not sheet.is_near(unit) or sheet.lower[unit + 1] == ":":
        return False
    if digits <= 3:
        return not (label & ID_LABEL and marks & COUNTED)
    is_round = sheet.lower[unit - 1].endswith("00")
    is_sure = not marks & (COUNTED | CAPITAL) and (digits < 8 or not sheet.lower[start].isdecimal())
    return not label & ID_LABEL and (is_round or is_sure)


def _find_code(sheet: Sheet, start: int, end: int) -> None:
    marks, lower = sheet.marks, sheet.lower
    first = sheet.starts[start]
    code = sheet.text[first : sheet.ends[end - 1]].lower()
    is_gene_variant = sheet.is_joint(start - 1, ".") and lower[start - 2] in ("c", "g", "p")
    if is_gene_variant or _find_by_format(sheet, start, end, code):
        return
    digits = len(_NOT_DIGITS.sub("", code))
    label = label_before(sheet, start)
    # Letters may stand apart from their digits: "Licence ABC 1234".
    if marks[start - 1] & ALPHA and not marks[start - 1] & (COMMON | ID_LABEL) and len(lower[start - 1]) <= 3:
        earlier = label_before(sheet, start - 1)
        if earlier & ID_LABEL or lower[start - 2] == "plate":
            start, label = start - 1, earlier
    if _is_quantity(sheet, start, end, digits, label):
        return
    last = _with_further_groups(sheet, end) if label & _LABEL and marks[end] & DIGITS else end
    if label & (ID_LABEL | PHONE_LABEL) and last > end:
        digits += sum(map(len, lower[end:last]))
    if label & _LABEL and (kind := _labelled_kind(label, code, digits)):
        sheet.take(start, last, kind)
    elif digits < 3 or (label & MEASURE and _could_be_result(code)) or lower[start - 1] in ("$", "£", "€"):
        return
    elif (match := _GROUPED.match(sheet.text, first)) and len(match[0]) > 10:
        sheet.take_characters(*match.span(), "id")
    elif _looks_like_code(code, digits):
        is_written = not marks[start - 1] & LOWER or lower[start - 2] == "," or not marks[start - 1] & COMMON
        has_state = marks[start - 1] & (STATE_CODE | REGION) and is_written
        sheet.take(start, end, "place" if has_state and digits in (5, 9) else "id")


def _could_be_result(code: str) -> bool:
    return len(code) <= 6 or (
        len(code) <= 13
        and bool(_RANGE_OR_RATIO.fullmatch(code))
        and not code.isdecimal()
        and code.count("-") < 2
    )


def _labelled_kind(label: int, code: str, digits: int) -> str:
    if _DECIMAL.fullmatch(code) and digits < 7:
        return ""
    if label & ID_LABEL and (digits >= 3 or len(code) >= 4):
        return "id"
    if label & PHONE_LABEL and (digits >= 4 or (digits == 3 and not label & COMMON)):
        return "" if is_year(code) and label & COMMON else "phone"
    is_plain = is_year(code) or _MEDICAL_CODE.fullmatch(code) or "/" in code
    return (
        "id"
        if label & WEAK_ID_LABEL and not is_plain and (digits >= 4 or 3 <= digits <= len(code) - 3)
        else ""
    )


def _with_further_groups(sheet: Sheet, end: int) -> int:
    """A labelled number may be written in groups, and end with a check digit or letter: 12 34 56 C."""
    marks, first = sheet.marks, end
    while end - first < _MOST_PARTS and _is_further_group(sheet, end):
        end += 1
    if end > first and len(sheet.lower[end]) == 1 and marks[end] & DIGITS and sheet.words.gap(end) == " ":
        return end + (sheet.words.gap(end + 1) not in (" ", "") or end + 1 == sheet.size)
    is_letter = end > first and marks[end] & LETTER and not marks[end] & (UNIT | STOP)
    return end + bool(is_letter and sheet.is_near(end) and not sheet.is_joint(end + 1, "./-"))


def _is_further_group(sheet: Sheet, i: int) -> bool:
    word = sheet.lower[i]
    is_group = sheet.marks[i] & DIGITS and word.isalnum() and len(word) > 1 and not sheet.kinds[i]
    is_beside = sheet.words.gap(i) == " " or (sheet.flows_on(i) and word.isdecimal() and len(word) > 2)
    return bool(is_group and is_beside) and not (sheet.marks[i + 1] & UNIT or sheet.is_joint(i + 1, "-/:"))


def find_after_names(sheet: Sheet) -> None:
    """A short code needs no label beside a name: "Ada Brandt K4471"."""
    for _, end in sheet.ranges_of("name"):
        if (
            sheet.marks[end] & DIGITS
            and SHORT_CODE.fullmatch(sheet.lower[end])
            and not sheet.words.begins_line(end)
        ):
            sheet.take(end, end + 1, "id")


def complete_codes(sheet: Sheet) -> None:
    """Digits that touch a code are part of it, whatever mark joins them: AB1.0009821."""
    marks, kinds = sheet.marks, sheet.kinds
    for first, last in sheet.ranges_of("id"):
        start, end = first, last
        while sheet.is_joint(start - 1, ".:-/") and marks[start - 2] & DIGITS and not kinds[start - 2]:
            start -= 2
        while sheet.is_joint(end, ".:-/") and marks[end + 1] & DIGITS and not kinds[end + 1]:
            end += 2
        if (start, end) != (first, last):
            sheet.take(start, end, "id")


def _looks_like_code(code: str, digits: int) -> bool:
    """Whether a code with no label is too long to be a measurement or a term."""
    if code.isdecimal():
        return digits >= 5 and not (digits <= 6 and code.endswith("000"))
    if _DOTTED.fullmatch(code):
        return True
    if code.count(".") >= 3 and "," not in code and "-" not in code and "/" not in code and "x" not in code:
        return digits >= 8
    if _RANGE_OR_RATIO.fullmatch(code):
        parts = re.split("[-/]", code)
        if "," in code:
            return any(len(part) >= 6 for part in _NOT_DIGITS.split(code))
        if any("." in part and len(part) < 7 for part in parts):
            return False
        sizes = list(map(len, parts))
        if "/" in code:
            return max(sizes) >= 5
        is_range = len(parts) == 2 and max(sizes) <= 4 and (sizes != [3, 4] or code.endswith("00"))
        return (
            digits >= 7 and max(sizes) >= 3 and (not is_range or (sizes == [4, 4] and _is_no_range(*parts)))
        )
    if _DECIMAL.fullmatch(code) or (len(code) < 30 and _MEDICAL_CODE.fullmatch(code)):
        return False
    longest = max(map(len, _NOT_DIGITS.split(code)))
    letters = sum(map(str.isalpha, code))
    if "/" in code or "." in code:
        return longest >= 5
    return (
        digits >= 5 or (longest == 4 and letters >= 2) or (digits >= 3 and len(code) >= 7 and code.isalnum())
    )


def _is_no_range(low: str, high: str) -> bool:
    """Years, clock times and round amounts come in ranges: 2019-2021, 0800-1630."""
    return not (
        low.isdecimal()
        and high.isdecimal()
        and (0 < int(high) - int(low) < 100 or low[-1] == high[-1] == "0")
    )
