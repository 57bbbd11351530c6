"""The initials and user names that staff sign with."""

from spacy_clinnlp.text.identifiers.marks import (
    ALPHA,
    COMMON,
    CREDENTIAL,
    DEPARTMENT,
    DIGITS,
    ID_LABEL,
    LOWER,
    MEDICAL,
    MONTH,
    NAME_FIELD,
    PERSON,
    SIGNER,
    STOP,
    TERM,
    TITLE,
    UPPER,
    WEAK_TITLE,
    WORD,
)
from spacy_clinnlp.text.identifiers.sheet import Sheet

_NOT_INITIALS = frozenset({"na", "nil", "tba", "tbc", "tbd", "yes", "pt", "xx", "xxx"})
_SERVICES = frozenset({"ct", "us", "xr", "nm", "gi", "gu", "ir", "ob", "ot", "rt", "ep", "em", "im", "pa"})


def _could_be_initials(sheet: Sheet, i: int) -> bool:
    marks = sheet.marks[i]
    is_short = 2 <= len(sheet.lower[i]) <= 3 and marks & (UPPER | LOWER) and sheet.kinds[i] in ("", "name")
    is_word = marks & (STOP | CREDENTIAL | DEPARTMENT | PERSON | TITLE | WEAK_TITLE | MONTH | ID_LABEL)
    return bool(is_short and not is_word) and sheet.lower[i] not in _NOT_INITIALS


def _is_term(sheet: Sheet, i: int) -> bool:
    """Nearly any two letters abbreviate something, so only the likeliest count."""
    word = sheet.lower[i]
    return word in _SERVICES or bool(sheet.marks[i] & (WORD | MEDICAL if len(word) == 3 else COMMON))


def _chain_end(sheet: Sheet, first: int) -> int:
    """The end of "RJM" or "RJM/pkw" if nothing but a date or another field follows it, or else 0."""
    end = first + 1
    while end - first < 5 and sheet.is_joint(end, "/:") and _could_be_initials(sheet, end + 1):
        end += 2
    after = sheet.lower[end]
    is_ended = (
        not sheet.is_near(end)
        or after in (".", ",", ";", "|", "(", ")", "on", "at", "@")
        or sheet.kinds[end] == "date"
        or sheet.marks[end] & CREDENTIAL
        or (sheet.marks[end] & ALPHA and ":" in sheet.lower[end + 1 : end + 3])
    )
    return end if is_ended else 0


def find_after_label(sheet: Sheet, i: int) -> None:
    """Word `i` starts "Signed by" or "Tech". "Verified by MRI" and "Cardiologist: CHF" name nobody."""
    label = sheet.marks[i]
    first = sheet.skip(sheet.phrase_end(i), ":")
    if not _could_be_initials(sheet, first) or not sheet.is_near(first):
        return
    is_label = label & NAME_FIELD or sheet.lower[first - 1] == ":"
    if (label & SIGNER or (is_label and not _is_term(sheet, first))) and (end := _chain_end(sheet, first)):
        sheet.take(first, end, "name")


def find_typists(sheet: Sheet, i: int) -> None:
    """Word `i` is short and in capitals. "RJM:pkw" at the foot of a letter is its author and its typist."""
    if sheet.lower[i + 1] in (":", "/") and sheet.marks[i + 2] & LOWER and sheet.is_glued(i + 2):
        is_apart = not sheet.is_near(i) or sheet.kinds[i - 1] == "date"
        is_heading = sheet.lower[i + 1] == ":" and sheet.marks[i] & (MEDICAL | WORD)
        is_term = is_heading or _is_term(sheet, i) or _is_term(sheet, i + 2)
        if is_apart and not is_term and _could_be_initials(sheet, i) and _could_be_initials(sheet, i + 2):
            end = _chain_end(sheet, i)
            if end and sheet.lower[end] not in (".", ","):
                sheet.take(i, end, "name")


def find_after_dates(sheet: Sheet) -> None:
    """What ends a line after a date and "by" is a signer: "Final 6/1/21 16:02 by jmoss"."""
    for _, end in sheet.ranges_of("date") if "by" in sheet.lower else ():
        by = end
        while by - end < 6 and (sheet.marks[by] & DIGITS or sheet.lower[by] in (":", "at", "am", "pm")):
            by += 1
        marks, word = sheet.marks[by + 1], sheet.lower[by + 1]
        is_last = sheet.lower[by] == "by" and marks & ALPHA and sheet.words.begins_line(by + 2)
        if is_last and not (marks & (WORD | TERM) or word in _SERVICES or word.startswith("xx")):
            sheet.take(by + 1, by + 2, "name")


def find_repeats(sheet: Sheet) -> None:
    """Take the initials of a name that was found, where they sign off a line."""
    if "\n" not in sheet.text and not sheet.marks[sheet.size - 1] & ALPHA:
        return
    spelt: set[str] = set()
    for start, end in sheet.ranges_of("name"):
        letters = [sheet.lower[i][0] for i in range(start, end) if sheet.marks[i] & ALPHA]
        if len(letters) > 1:
            spelt.update(("".join(letters), letters[0] + letters[-1]))
    for i in sheet.positions_of(spelt):
        is_alone = not sheet.marks[i - 1] & (ALPHA | DIGITS) and sheet.lower[i - 1] not in (":", ",", "/")
        if is_alone and sheet.words.begins_line(i + 1) and _could_be_initials(sheet, i):
            sheet.take(i, i + 1, "name")
