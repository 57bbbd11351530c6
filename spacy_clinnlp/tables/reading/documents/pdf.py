"""A PDF's text layer, through pypdf."""

import io
import logging
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from pypdf import PageObject, PdfReader, mult
from pypdf.errors import DependencyError, FileNotDecryptedError

from spacy_clinnlp.tables.reading.documents import layout
from spacy_clinnlp.tables.reading.documents.content import Document, Unreadable, distinct, statement

MAX_PAGES = 500
MAX_DRAWING_BYTES = 20 * 2**20

# A fax's stamp or a page number is a text layer too, so a page that is mostly picture must have more.
_PICTURE_SHARE, _STAMP_LENGTH = 0.4, 300
_SHOWS_TEXT = (b"Tj", b"TJ", b"'", b'"')
_COLUMN_GAP = re.compile(r" {4,}")
# pypdf rounds each place to whole characters.
_SLACK = 3
_OPEN_END = re.compile(r" \S*[\w,] *$")
_UNMAPPED = re.compile(r"[\x00-\x08\ufffd]")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\uf0b7": "•"})
_BROKEN_WORD = re.compile(r"(?<=[a-z]{2})-\n(?=[a-z]{2})")

# Its warnings quote the file.
logging.getLogger("pypdf").setLevel(logging.CRITICAL)


def read(content: bytes) -> Document:
    try:
        reader = PdfReader(io.BytesIO(content))
        if len(reader.pages) > MAX_PAGES:
            raise Unreadable(f"the PDF has more than {MAX_PAGES} pages")
    except (FileNotDecryptedError, DependencyError):
        raise Unreadable("the PDF is encrypted") from None
    if reader.attachments or reader.xfa:
        raise Unreadable("the PDF has other files or an XFA form inside it")
    texts: list[str] = []
    notes: list[str] = []
    size = 0
    for number, page in enumerate(reader.pages, start=1):
        drawing = page.get_contents()
        size += 0 if drawing is None else len(drawing.get_data())
        if size > MAX_DRAWING_BYTES:
            raise Unreadable("the PDF unpacks to more than its limit")
        texts.append("" if drawing is None else _page_text(page, number))
        notes += _notes(page, number)
    body = _BROKEN_WORD.sub("-", layout.tidy("\n".join(texts).translate(_LIGATURES)))
    return Document("\n\n".join(filter(None, [body, *distinct(notes)])))


def _page_text(page: PageObject, number: int) -> str:
    marks = _Marks()
    text = page.extract_text(visitor_operand_before=marks.note).strip()
    is_picture = marks.picture_area > _PICTURE_SHARE * abs(page.mediabox.width * page.mediabox.height)
    if (is_picture and len(text) < _STAMP_LENGTH) or (not text and marks.is_drawn_on):
        raise Unreadable(f"page {number} of the PDF is a scan or a picture, with no text layer")
    if 20 * len(_UNMAPPED.findall(text)) > len(text):
        raise Unreadable(f"page {number} of the PDF has a font whose letters cannot be read")
    if marks.has_struck_text():
        raise Unreadable(f"page {number} of the PDF has struck-out text")
    return _with_tables(text, page.extract_text(extraction_mode="layout")) if text else ""


class _Row(NamedTuple):
    """A line of the page. `last_start` is how many characters from the margin its last cell begins."""

    line: str
    cells: list[str]
    last_start: int = 0

    @property
    def has_cells(self) -> bool:
        return len(self.cells) > 1 and self.cells[0][-1].isalpha()

    @property
    def is_unfinished(self) -> bool:
        """Whether it is prose that stops in the middle of a sentence."""
        return not self.has_cells and bool(_OPEN_END.search(self.line))


def _with_tables(text: str, as_placed: str) -> str:
    """Lines come in the order of writing, which keeps two columns of prose apart. Their gaps mark cells."""
    placed = {"".join(line.split()): line.rstrip() for line in as_placed.splitlines()}
    rows: list[_Row] = []
    for line in text.splitlines():
        row = _row_of(line, placed.get("".join(line.split()), line.strip()), rows[-1] if rows else None)
        if rows and _continues(row, rows[-1]):
            rows[-1].cells[-1] += f"\n{line}"
        else:
            rows.append(row)
    blocks: list[str] = []
    for has_cells, group in groupby(rows, lambda row: row.has_cells):
        lines, table, _ = zip(*group, strict=True)
        blocks += [layout.table(table)] if has_cells else lines
    return "\n".join(blocks)


def _row_of(line: str, placed: str, above: _Row | None) -> _Row:
    is_prose = _is_justified(placed.strip()) or (above and above.is_unfinished and line[:1].islower())
    cells = [placed.strip()] if is_prose else _COLUMN_GAP.split(placed.strip())
    return _Row(line, cells, len(placed) - len(cells[-1]))


def _is_justified(line: str) -> bool:
    """Whether prose was stretched to the margin, so that its wide gaps are no columns.

    >>> _is_justified("There    is    no    pleural     effusion"), _is_justified("Effusion     no     yes")
    (True, False)
    """
    words, gaps = line.split(), [len(gap) for gap in re.findall(" +", line)]
    is_prose = 2 * sum(word[0].islower() for word in words) > len(words) > 3
    return is_prose and max(gaps) - min(gaps) <= _SLACK


def _continues(row: _Row, above: _Row) -> bool:
    """Whether a line is the wrapped rest of the cell above it, as "effusion" under "Lungs    No pleural"."""
    return above.has_cells and len(row.cells) == 1 and abs(row.last_start - above.last_start) <= _SLACK


def _notes(page: PageObject, number: int) -> Iterator[str]:
    """Comments, and what was typed into a form."""
    for reference in page.annotations or ():
        note = reference.get_object()
        kind = note.get("/Subtype")
        if kind == "/StrikeOut":
            raise Unreadable(f"page {number} of the PDF has struck-out text")
        if kind in ("/FileAttachment", "/Ink"):
            raise Unreadable(f"page {number} of the PDF has handwriting or a file attached")
        if kind == "/Widget":
            field = note["/Parent"] if "/T" not in note and "/Parent" in note else note
            value = field["/V"] if "/V" in field else ""  # noqa: SIM401
            value = ", ".join(map(str, value)) if isinstance(value, list) else value
            if isinstance(value, str) and value not in ("", "/Off"):
                yield statement(str(field.get("/TU") or field.get("/T", "")), value.removeprefix("/"))
        elif kind != "/Link" and "/Contents" in note:
            yield str(note["/Contents"])


class _Stroke(NamedTuple):
    """A level line on the page, or the baseline of some text of this height."""

    y: float
    left: float
    right: float
    height: float = 0


class _Marks:
    """What a page draws besides its text: pictures, and lines. A PDF strikes text out by drawing over it."""

    def __init__(self) -> None:
        self.picture_area = 0.0
        self.is_drawn_on = False
        self._rules: list[_Stroke] = []
        self._texts: list[_Stroke] = []
        self._font_size = 0.0
        self._pen = (0.0, 0.0)

    def note(
        self, operator: bytes, operands: Any, place: Sequence[float], text_place: Sequence[float]
    ) -> None:
        if operator in (b"Do", b"INLINE IMAGE"):
            self.picture_area += abs(place[0] * place[3] - place[1] * place[2])
        self.is_drawn_on |= operator in (b"Do", b"INLINE IMAGE", b"c")
        if operator == b"Tf":
            self._font_size = float(operands[1])
        elif operator in _SHOWS_TEXT and operands:
            pieces = operands[-1] if isinstance(operands[-1], list) else operands[-1:]
            length = sum(len(piece) for piece in pieces if isinstance(piece, bytes | str))
            width, _, _, height, x, y = mult(list(text_place), list(place))
            # pypdf gives the start of the line for each piece of it. A letter is about 0.55 as wide as high.
            left = self._texts.pop().right if self._texts and self._texts[-1][:2] == (y, x) else x
            right = left + 0.55 * length * self._font_size * width
            self._texts.append(_Stroke(y, x, right, abs(self._font_size * height)))
        elif operator in (b"m", b"l", b"re"):
            x, y, *size = map(float, operands)
            start, self._pen = self._pen, _on_page(x, y, place)
            if operator == b"re":
                start = _on_page(x + size[0], y + size[1], place)
            if operator != b"m" and abs(start[1] - self._pen[1]) < 2:
                self._rules.append(_Stroke((start[1] + self._pen[1]) / 2, *sorted([start[0], self._pen[0]])))

    def has_struck_text(self) -> bool:
        self._rules.sort()
        heights = [rule.y for rule in self._rules]
        for y, left, right, height in self._texts:
            crossing = self._rules[
                bisect_left(heights, y + 0.15 * height) : bisect_right(heights, y + 0.5 * height)
            ]
            if any(min(right, rule.right) - max(left, rule.left) > height / 2 > 0 for rule in crossing[:100]):
                return True
        return False


def _on_page(x: float, y: float, place: Sequence[float]) -> tuple[float, float]:
    return x * place[0] + y * place[2] + place[4], x * place[1] + y * place[3] + place[5]
