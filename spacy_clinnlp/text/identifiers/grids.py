"""Tables and forms, where a label beside a cell or above its column says what the cell holds."""

import re
from collections.abc import Iterator
from itertools import groupby

from spacy_clinnlp.text.identifiers.marks import (
    ALPHA,
    DIGITS,
    ID_LABEL,
    LETTER,
    NAME_FIELD,
    NAMED,
    PERSON,
    PHONE_LABEL,
    RELATIVE,
    STAFF,
    STOP,
    TOWN,
    UNIT,
)
from spacy_clinnlp.text.identifiers.names.extent import is_all_name
from spacy_clinnlp.text.identifiers.numbers.ages import OLDEST_AGE
from spacy_clinnlp.text.identifiers.sheet import Sheet

Cell = tuple[int, int]

_LINE = re.compile(r"[^\r\n]+")
_CELL_BREAK = re.compile(r"[ :]?(?:[\t|]| {2,}+|\.{4,}+|_{3,}+)")
_TIGHT_COMMA = re.compile(r",(?! )")
_COMMA_HEADER = re.compile(r"^(?:[\w #\"]{2,30}+,(?! )){2}", re.MULTILINE)
_KIND_OF_LABEL = {
    **dict.fromkeys(("dob", "date", "born", "birth", "admitted", "discharged"), "date"),
    **dict.fromkeys(("city", "town", "suburb", "county", "address", "street"), "place"),
    "age": "age",
}
_LABEL_ENDINGS = frozenset({"no", "number", "#", ".", ":", '"', "(", ")", "s"})
_OTHER_LABELS = frozenset({"ward", "bed", "room", "sex", "value", "result"})
_MOST_WORDS = 8


def with_spaces_for_stray_tabs(text: str) -> str:
    """Some exports put a tab between all words. Such a line has no space, and no row like it next to it.

    >>> with_spaces_for_stray_tabs("Seen\\tat\\tElm\\tClinic")
    'Seen at Elm Clinic'
    """
    lines = text.split("\n")
    tabs = [0, *(line.count("\t") for line in lines), 0]
    is_spaceless = " " not in text and len(set(tabs) - {0}) > 1
    for i, line in enumerate(lines):
        is_row = tabs[i + 1] in (tabs[i], tabs[i + 2])
        if not is_row and " " not in line and (tabs[i + 1] > 2 or is_spaceless):
            lines[i] = line.replace("\t", " ")
    return "\n".join(lines)


def find_in_grids(sheet: Sheet) -> None:
    text = sheet.text
    if "\t" in text or "|" in text or "   " in text or "...." in text or "___" in text:
        _read_rows(sheet, list(_rows(sheet, _CELL_BREAK)))
    if "\n" in text and _TIGHT_COMMA.search(text) and _COMMA_HEADER.search(text):
        _read_rows(sheet, list(_rows(sheet, _TIGHT_COMMA)), in_pairs=False)


def _rows(sheet: Sheet, cell_break: re.Pattern[str]) -> Iterator[list[Cell]]:
    """The cells of each line that has words, as ranges of words."""
    for line in _LINE.finditer(sheet.text):
        if any(map(str.isalnum, line[0])):
            edges = [edge for gap in cell_break.finditer(sheet.text, *line.span()) for edge in gap.span()]
            edges = [line.start(), *edges, line.end()]
            cells = map(sheet.words.covering, edges[::2], edges[1::2])
            yield [(start, end) for start, end in cells if start < end]


def _read_rows(sheet: Sheet, rows: list[list[Cell]], *, in_pairs: bool = True) -> None:
    _read_by_likeness(sheet, rows)
    columns: list[str] = []
    for row, below in zip(rows, [*rows[1:], []], strict=False):
        if len(row) < 2:
            columns = []
            continue
        labels = [_kind_labelled(sheet, *cell) for cell in row]
        if len(row) == len(below) and _is_header(sheet, row, labels):
            columns = labels
            continue
        if len(row) == len(columns):
            for kind, cell, label in zip(columns, row, labels, strict=True):
                _take_if_it_fits(sheet, cell, "" if label else kind)
        if in_pairs:
            kind = ""
            for cell, label in zip(row, labels, strict=True):
                # The parts of a name may have a cell each.
                is_taken = not label and _take_if_it_fits(sheet, cell, kind)
                kind = kind if is_taken and kind == "name" else label


def _read_by_likeness(sheet: Sheet, rows: list[list[Cell]]) -> None:
    """With no header, a column holds names or codes if half of its cells have been found to."""
    for size, table in groupby(rows, len):
        body = list(table)
        is_form = size < 2 or any(_kind_labelled(sheet, *row[0]) for row in body)
        for column in zip(*body, strict=True) if not is_form else ():
            for kind in "name", "id":
                found = sum(kind in sheet.kinds[start:end] for start, end in column)
                if 2 * found >= len(column) > 1:
                    for cell in column:
                        if kind == "name" or not any(sheet.kinds[slice(*cell)]):
                            _take_if_it_fits(sheet, cell, "staff" if kind == "name" else kind)


def _kind_labelled(sheet: Sheet, start: int, end: int) -> str:
    """The kind that a cell announces, if it is a label. Its last word decides: "Patient ID"."""
    while end - start > 1 and sheet.lower[end - 1] in _LABEL_ENDINGS and not sheet.marks[end - 1] & ID_LABEL:
        end -= 1
    marks, word = sheet.marks[end - 1], sheet.lower[end - 1]
    if end - start > 4 or any(sheet.kinds[start:end]) or any(m & DIGITS for m in sheet.marks[start:end]):
        return ""
    if marks & ID_LABEL or (sheet.lower[end] in ("no", "number", "#") and marks & ALPHA):
        return "id"
    if marks & PHONE_LABEL and not marks & (PERSON | NAMED):
        return "phone"
    is_of_person = end - start == 1 or not marks & NAME_FIELD or sheet.marks[start] & (PERSON | NAME_FIELD)
    if (marks & (NAME_FIELD | STAFF | RELATIVE) or word in ("patient", "pt", "client")) and is_of_person:
        return "staff" if marks & STAFF else "name"
    return _KIND_OF_LABEL.get(word, "")


def _is_header(sheet: Sheet, row: list[Cell], labels: list[str]) -> bool:
    start, end = row[0][0], row[-1][1]
    if not any(labels) or any(sheet.kinds[start:end]) or any(m & DIGITS for m in sheet.marks[start:end]):
        return False
    others = [cell for cell, label in zip(row, labels, strict=True) if not label]
    return len(row) > 2 or not any(_reads_as_name(sheet, *cell) for cell in others)


def _reads_as_name(sheet: Sheet, start: int, end: int, *, expected: bool = False) -> bool:
    is_label = sheet.lower[start] in _OTHER_LABELS and end - start == 1
    return not is_label and is_all_name(sheet, start, end, expected=expected)


def _take_if_it_fits(sheet: Sheet, cell: Cell, kind: str) -> bool:
    start, end = cell
    if not kind or end - start > _MOST_WORDS or ":" in sheet.lower[start : end + 1]:
        return False
    marks, word = sheet.marks[start:end], sheet.lower[start]
    if kind in ("name", "staff"):
        fits, kind = _reads_as_name(sheet, start, end, expected=kind == "staff"), "name"
    elif kind == "place":
        fits = any(word & TOWN for word in marks) or _reads_as_name(sheet, start, end)
    elif kind == "age":
        fits = end - start == 1 and word.isdecimal() and len(word) <= 3 and OLDEST_AGE < int(word) < 125
    elif kind == "date":
        fits = bool(marks[0] & marks[-1] & DIGITS) and end - start > 2 and len(word) <= 2
    else:
        digits = sum(char.isdigit() for word in sheet.lower[start:end] for char in word)
        is_result = "." in word or any(word & (UNIT | STOP) and not word & LETTER for word in marks)
        fits = digits >= (3 if kind == "id" else 4) and not is_result
    if fits:
        sheet.take(start, end, kind)
    return fits
