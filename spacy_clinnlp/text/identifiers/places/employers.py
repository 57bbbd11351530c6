"""Companies and schools, which are often named with ordinary words."""

from spacy_clinnlp.text.identifiers.marks import (
    ALPHA,
    CITY,
    COMMON,
    DEPARTMENT,
    FACILITY_HEAD,
    FACILITY_WORD,
    LIKELY,
    LOWER,
    MEDICAL,
    MONTH,
    NAMED,
    ORDINARY,
    PERSON,
    PERSON_VERB,
    REGION,
    STOP,
    STRANGE,
    TERM,
    TITLE,
    WEAK_FACILITY_HEAD,
    WEAK_TITLE,
)
from spacy_clinnlp.text.identifiers.sheet import Sheet

_NOBODY = frozenset(
    {"none", "self", "retired", "unemployed", "unknown", "disabled", "student", "n", "na", "nil"}
)
_NO_NAME = STOP | ORDINARY | TITLE | WEAK_TITLE | MONTH | PERSON
_HEAD = FACILITY_HEAD | WEAK_FACILITY_HEAD
_MOST_WORDS = 6


def _words_end(sheet: Sheet, start: int) -> int:
    """The end of the words from `start` that could be one name. If it has capitals, all of it has."""
    marks, lower = sheet.marks, sheet.lower
    is_cased = not sheet.is_caseless(start)
    end = start + 1
    while end - start < _MOST_WORDS:
        i = end + (lower[end] in ("'s", "&") or sheet.is_joint(end, "-"))
        is_part = marks[i] & ALPHA and not marks[i] & _NO_NAME and sheet.kinds[i] in ("", "facility")
        if not is_part or sheet.words.gap(i) not in ("", " ") or lower[i + 1] == ":":
            break
        is_grammar = marks[i] & PERSON_VERB or (marks[i] & COMMON and lower[i].endswith(("ed", "ly")))
        if marks[i] & LOWER if is_cased else is_grammar or (marks[i] & COMMON and lower[i].endswith("ing")):
            break
        end = i + 1
    return end


def _could_start(sheet: Sheet, i: int) -> bool:
    marks = sheet.marks[i]
    is_blank = sheet.lower[i] in _NOBODY or sheet.lower[i].startswith("xxx")
    return bool(marks & ALPHA) and not (marks & _NO_NAME or is_blank) and sheet.lower[i + 1] != ":"


def find_in_field(sheet: Sheet, i: int) -> None:
    """Word `i` starts a label such as "Employer:"."""
    start = sheet.skip(sheet.phrase_end(i), "the")
    if _could_start(sheet, start) and not sheet.words.begins_line(start):
        end = _words_end(sheet, start)
        is_kind = all(marks & (DEPARTMENT | _HEAD) for marks in sheet.marks[start:end])
        is_plain = sheet.marks[start] & LOWER and not sheet.is_caseless(start)
        if not (is_kind or is_plain or (sheet.marks[end] & LOWER and sheet.is_near(end))):
            sheet.take(start, end, "facility")


def find_after_work(sheet: Sheet, i: int) -> None:
    """Word `i` starts "works for" or "retired from". "Works at home" names no employer."""
    start = sheet.skip(sheet.phrase_end(i), "the")
    if not _could_start(sheet, start) or not sheet.flows_on(start):
        return
    is_remedy = sheet.marks[i - 1] & (MEDICAL | PERSON) == MEDICAL or sheet.lower[i - 1] in (
        "it",
        "this",
        "nothing",
    )
    if is_remedy and sheet.lower[i + 1] == "for":
        return  # "Imitrex works for migraine"
    end = _words_end(sheet, start)
    words = [marks for marks in sheet.marks[start:end] if marks & ALPHA]
    if sheet.is_caseless(start):
        is_rare = any(marks & (STRANGE | CITY) or (marks & NAMED and not marks & COMMON) for marks in words)
        is_name = is_rare or (len(words) > 1 and bool(words[0] & (FACILITY_WORD | REGION)))
    else:
        is_name = not words[0] & LOWER or bool(words[0] & LIKELY)
    if is_name and not all(marks & (DEPARTMENT | TERM | REGION) for marks in words):
        sheet.take(start, end, "facility")
