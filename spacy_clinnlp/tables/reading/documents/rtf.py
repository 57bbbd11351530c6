"""RTF, through striprtf.

striprtf keeps struck-out and deleted text, drops headers, footnotes and text boxes, and stops after one
document. So the markup is first rewritten as that of a plain document, with marks around table cells.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from striprtf.striprtf import destinations, rtf_to_text

from spacy_clinnlp.tables.reading.documents import layout
from spacy_clinnlp.tables.reading.documents.content import Unreadable, distinct

START = "{\\rtf"

_TOKEN = re.compile(r"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|\\'[0-9a-fA-F]{2}|\\.|[{}]|[^\\{}]+", re.DOTALL)
_PART, _IN_TABLE, _ROW, _CELL, _INNER_ROW, _INNER_CELL = "\x02\x03\x04\x05\x06\x07"
_OUTWARDS = str.maketrans(_INNER_ROW + _INNER_CELL, _ROW + _CELL)
_MARKS = {
    "intbl": _IN_TABLE, "row": _ROW, "cell": _CELL, "nestcell": _INNER_CELL,
    "column": "\\par ", "softline": "\\line ", "pntext": "", "upr": "",
}  # fmt: skip
_STRIKES = ("strike", "striked", "deleted")
_HEADERS = ("header", "headerl", "headerr", "headerf")
_ASIDES = ("footer", "footerl", "footerr", "footerf", "footnote", "annotation", "shptxt", "dptxbxtext")
# These outlast the struck or hidden text in which they stand.
_LAYOUT = ("cell", "row", "intbl", "f", "uc")
_REFUSED = {
    "objemb": "the RTF has another file embedded in it",
    "ffl": "the RTF has a drop-down field, whose choice cannot be read",
}
_MAX_DEPTH = 1000


@dataclass
class _Group:
    """What holds between a pair of braces. `out` takes its markup, and is None if it holds no text."""

    out: list[str] | None
    is_dead: bool = False
    struck: frozenset[str] = frozenset()
    is_hidden: bool = False


def rtf_text(markup: str) -> str:
    """The text of each document in the markup, and any plain text around them, such as an addendum.

    >>> rtf_text(r"{\\rtf1 {\\strike No} {\\b Large} effusion.\\par} Mass.")
    'Large effusion.\\n\\nMass.'
    """
    texts, position = [], 0
    while (start := markup.find(START, position)) >= 0:
        document = _Rewriter()
        texts.append(markup[position:start])
        position = document.read(markup, start)
        texts += _texts(document)
    texts.append(markup[position:].strip("\0}"))
    return "\n\n".join(filter(None, map(layout.tidy, texts)))


def _texts(document: "_Rewriter") -> list[str]:
    parts = [document.body, document.hidden, *document.headers, *document.asides]
    # All that matters of a font is its character set.
    fonts, content = "".join(document.fonts.values()), _PART.join("".join(part) for part in parts)
    markup = f"{{{document.code_page}{{\\fonttbl{fonts}}}{content}}}"
    try:
        # A character beyond 16 bits is written as two halves.
        text = rtf_to_text(markup).encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
    except (ValueError, LookupError, TypeError):
        raise Unreadable("the RTF has characters that its code page lacks") from None
    body, hidden, *others = map(_with_tables, text.split(_PART))
    if document.has_picture and not body.strip():
        raise Unreadable("the document holds a picture, and no text")
    count = len(document.headers)
    return [*distinct(others[:count]), body, *distinct([*others[count:], hidden])]


class _Rewriter:
    """Sorts one document's text into its body and the parts that stand apart."""

    def __init__(self) -> None:
        self.code_page = ""
        self.fonts: dict[int, str] = {}
        self._font = 0
        self.body: list[str] = []
        self.hidden: list[str] = []
        self.headers: list[list[str]] = []
        self.asides: list[list[str]] = []
        self.has_picture = False
        self._groups = [_Group(self.body)]

    def read(self, markup: str, position: int) -> int:
        """Returns where the document ends."""
        while token := _TOKEN.match(markup, position):
            position = token.end()
            if token[0] == "{":
                self._write_brace("{")
                self._groups.append(replace(self._groups[-1]))
                if len(self._groups) > _MAX_DEPTH:
                    raise Unreadable("the RTF is nested too deeply")
            elif token[0] == "}":
                self._groups.pop()
                self._write_brace("}")
                if len(self._groups) == 1:
                    return position
            elif token[1] == "bin":
                position += abs(int(token[2] or 0))
            elif token[1]:
                self._obey(token[1], token[2] or "")
            elif token[0] == "\\*":
                self._groups[-1].out = None
            else:
                self._write(token[0].replace(_PART, ""))
        raise Unreadable("the RTF is cut short")

    def _obey(self, word: str, number: str) -> None:
        group = self._groups[-1]
        if word in _REFUSED:
            raise Unreadable(_REFUSED[word])
        self.has_picture |= word == "pict"
        self._font = abs(int(number or 0)) if word == "f" else self._font
        if word in _STRIKES:
            group.struck = group.struck - {word} if number == "0" else group.struck | {word}
        elif word == "v":
            group.is_hidden = number != "0"
            self.hidden.append("\\par ")
        elif word == "plain":
            group.struck, group.is_hidden = frozenset(), False
        elif word in (*_HEADERS, *_ASIDES) and not group.is_dead:
            group.out = []
            (self.headers if word in _HEADERS else self.asides).append(group.out)
        elif word == "nestrow":
            # It stands among the row's properties, which hold no text.
            next(each.out for each in reversed(self._groups) if each.out is not None).append(_INNER_ROW)
        elif word == "ansicpg":
            self.code_page = f"\\ansicpg{number} "
        elif word == "fcharset" and number.isdigit():
            self.fonts[self._font] = f"{{\\f{self._font}\\fcharset{number} font;}}"
        elif word in destinations and word not in _MARKS:
            # "shprslt" repeats a text box for older programs.
            group.out, group.is_dead = None, group.is_dead or word == "shprslt"
        else:
            self._write(_MARKS.get(word, f"\\{word}{number} "), is_layout=word in _LAYOUT)

    def _write(self, markup: str, *, is_layout: bool = False) -> None:
        group = self._groups[-1]
        if group.out is not None and (is_layout or not group.struck):
            (self.hidden if group.is_hidden and not is_layout else group.out).append(markup)

    def _write_brace(self, brace: str) -> None:
        if (out := self._groups[-1].out) is not None:
            out.append(brace)


def _with_tables(text: str) -> str:
    return "\n".join(_blocks(text.split(_ROW))).replace(_IN_TABLE, "")


def _blocks(pieces: list[str]) -> Iterator[str]:
    """Each piece is any ordinary text, and then the cells of one row."""
    rows: list[list[str]] = []
    for piece in pieces:
        first = piece.partition(_CELL)[0]
        start = first.rfind("\n", 0, len(first.partition(_IN_TABLE)[0])) + 1 if _CELL in piece else len(piece)
        if piece[:start].strip():
            yield from filter(None, [layout.table(rows), piece[:start].removesuffix("\n")])
            rows = []
        cells = piece[start:].replace(_IN_TABLE, "").removesuffix(_CELL).split(_CELL)
        rows.append(
            [_with_tables(cell.translate(_OUTWARDS)) if _INNER_CELL in cell else cell for cell in cells]
        )
    yield layout.table(rows)
