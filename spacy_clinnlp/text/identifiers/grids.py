"""Tables and forms, where a label beside a cell or above its column says what the cell holds."""

import re
from collections.abc import Iterator
from itertools import groupby

from spacy_clinnlp.text.identifiers.dates import OLDEST_AGE
from spacy_clinnlp.text.identifiers.lexicon import CLINICAL_USE, GIVEN, MEDICAL, SURNAME, TOWN
from spacy_clinnlp.text.identifiers.marks import (
    ALPHA,
    CREDENTIAL,
    DIGITS,
    ID_LABEL,
    LETTER,
    NAME_FIELD,
    PERSON,
    PHONE_LABEL,
    RELATIVE,
    SIGNER,
    STAFF,
    STOP,
    TITLE,
    UNIT,
    WEAK_TITLE,
)
from spacy_clinnlp.text.identifiers.sheet import IN_DOUBT, Sheet

Cell = tuple[int, int]

_LINE = re.compile(r"[^\r\n]+")
_CELL_BREAK = re.compile(r"[ :]?(?:[\t|]| {2,}+|\.{4,}+|_{3,}+)")
_TIGHT_COMMA = re.compile(r",(?! )")
_COMMA_HEADER = re.compile(r"^(?:[\w #\"]{2,30}+,(?! )){2}", re.MULTILINE)
_KIND_OF_LABEL = {
    **dict.fromkeys(("dob", "date", "born", "birth", "admitted", "discharged"), "date"),
    **dict.fromkeys(("city", "town", "suburb", "county", "address", "street"), "place"),
    **dict.fromkeys(("patient", "pt", "client"), "name"),
    "age": "age",
}
_LABEL_ENDINGS = frozenset({"no", "number", "#", ".", ":", '"', "(", ")", "s"})
_AROUND_NAMES = TITLE | WEAK_TITLE | CREDENTIAL
_MOST_WORDS = 8
_ORIGIN = "table"


def may_hold_grid(text: str) -> bool:
    return "\t" in text or "|" in text or "   " in text or "...." in text or "___" in text


def find_in_grids(sheet: Sheet) -> None:
    text = sheet.text
    if may_hold_grid(text):
        _read_rows(sheet, list(_rows(sheet, _CELL_BREAK)))
    if "\n" in text and _TIGHT_COMMA.search(text) and _COMMA_HEADER.search(text):
        _read_rows(sheet, list(_rows(sheet, _TIGHT_COMMA)))


def _rows(sheet: Sheet, cell_break: re.Pattern[str]) -> Iterator[list[Cell]]:
    """The cells of each line that has words, as ranges of words."""
    for line in _LINE.finditer(sheet.text):
        if any(map(str.isalnum, line[0])):
            edges = [edge for gap in cell_break.finditer(sheet.text, *line.span()) for edge in gap.span()]
            edges = [line.start(), *edges, line.end()]
            cells = map(sheet.words.covering, edges[::2], edges[1::2])
            yield [(start, end) for start, end in cells if start < end]


def _read_rows(sheet: Sheet, rows: list[list[Cell]]) -> None:
    """A table is a run of rows with as many cells each."""
    for size, run in groupby(rows, len):
        table = list(run)
        labels = [[_kind_labelled(sheet, *cell) for cell in row] for row in table] if size > 1 else []
        if len(labels) > 1 and _is_header(sheet, table[0], labels[0]):
            _spare_results(sheet, table)
            for row, own_labels in zip(table[1:], labels[1:], strict=True):
                for kind, cell, label in zip(labels[0], row, own_labels, strict=True):
                    _take_if_it_fits(sheet, cell, "" if label else kind)
        elif any(map(any, labels)):
            for row, own_labels in zip(table, labels, strict=True):
                for kind, cell, label in zip(own_labels, row[1:], own_labels[1:], strict=False):
                    _take_if_it_fits(sheet, cell, "" if label else kind)
        elif len(labels) > 1:
            _read_by_likeness(sheet, table)


def _spare_results(sheet: Sheet, table: list[list[Cell]]) -> None:
    """Where most rows have a cell that is a unit, "Name" heads a column of tests. Only sure masks stay."""
    if 2 * sum(any(_is_unit(sheet, *cell) for cell in row) for row in table[1:]) >= len(table):
        for i in range(table[0][0][0], table[-1][-1][1]):
            if i in sheet.claims and sheet.claims[i].origin == IN_DOUBT:
                del sheet.claims[i]


def _is_unit(sheet: Sheet, start: int, end: int) -> bool:
    return sheet.lower[start + 1 : end - 1] == ["/"] and bool(sheet.marks[end - 1] & UNIT)


def _read_by_likeness(sheet: Sheet, table: list[list[Cell]]) -> None:
    """With no header, a column holds names or codes if half of its cells have been found to."""
    for column in zip(*table, strict=True):
        for kind in "name", "id":
            if 2 * sum(sheet.kind_at(start) == kind for start, _ in column) >= len(column):
                for cell in column:
                    _take_if_it_fits(sheet, cell, kind)


def _has_value(sheet: Sheet, start: int, end: int) -> bool:
    return any(marks & DIGITS for marks in sheet.marks[start:end])


def _kind_labelled(sheet: Sheet, start: int, end: int) -> str:
    """The kind that a cell announces, if it is a label. Its last word decides: "Patient ID"."""
    while end - start > 1 and sheet.lower[end - 1] in _LABEL_ENDINGS and not sheet.marks[end - 1] & ID_LABEL:
        end -= 1
    marks = sheet.marks[end - 1]
    if end - start > 4 or ":" in sheet.lower[start:end] or _has_value(sheet, start, end):
        return ""
    if end - start > 1 and sheet.kind_at(start) == "name":
        return ""
    if marks & ID_LABEL or (sheet.lower[end] in ("no", "number", "#") and marks & ALPHA):
        return "id"
    if marks & PHONE_LABEL and not marks & (PERSON | SURNAME):
        return "phone"
    is_of_person = end - start == 1 or sheet.marks[start] & (PERSON | NAME_FIELD | STAFF | RELATIVE)
    if marks & (STAFF | SIGNER) or (marks & NAME_FIELD and is_of_person):
        return "name"
    return _KIND_OF_LABEL.get(sheet.lower[end - 1], "")


def _is_header(sheet: Sheet, row: list[Cell], labels: list[str]) -> bool:
    if not any(labels) or _has_value(sheet, row[0][0], row[-1][1]):
        return False
    return len(row) > 2 or bool(labels[1]) or not _could_be_name(sheet, *row[1])


def _could_be_name(sheet: Sheet, start: int, end: int) -> bool:
    """Every word is listed as a name, or is at least not one that clinical text often has."""
    words = [
        marks for marks in sheet.marks[start:end] if marks & (ALPHA | DIGITS) and not marks & _AROUND_NAMES
    ]
    return bool(words) and all(
        marks & (GIVEN | SURNAME | LETTER)
        or (marks & ALPHA and not marks & MEDICAL and CLINICAL_USE.of(marks) < 3)
        for marks in words
    )


def _take_if_it_fits(sheet: Sheet, cell: Cell, kind: str) -> None:
    start, end = cell
    if not kind or end - start > _MOST_WORDS or ":" in sheet.lower[start : end + 1]:
        return
    marks, word = sheet.marks[start:end], sheet.lower[start]
    if kind == "name":
        fits = _could_be_name(sheet, start, end) and not any(own & _AROUND_NAMES for own in marks)
    elif kind == "place":
        fits = any(own & TOWN for own in marks) or _could_be_name(sheet, start, end)
    elif kind == "age":
        is_age = end - start == 1 and word.isdecimal() and len(word) <= 3 and int(word) < 125
        fits = is_age and int(word) > OLDEST_AGE
        if is_age:
            sheet.overrule(start, end)
    elif kind == "date":
        fits = bool(marks[0] & marks[-1] & DIGITS) and end - start > 2 and len(word) <= 2
    else:
        digits = sum(char.isdigit() for part in sheet.lower[start:end] for char in part)
        is_result = "." in word or any(own & (UNIT | STOP) and not own & LETTER for own in marks)
        fits = digits >= (3 if kind == "id" else 4) and not is_result
    if fits and (kind != "name" or any(own & ALPHA and not own & LETTER for own in marks)):
        sheet.overrule(start, end)
        sheet.take(start, end, kind, _ORIGIN)
