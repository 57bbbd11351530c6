"""Word's .docx. python-docx opens it, but its `text` drops tracked insertions, so the XML is read here."""

import io
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import docx
from docx.oxml import parse_xml

from spacy_clinnlp.tables.reading.documents import layout
from spacy_clinnlp.tables.reading.documents.content import Document, Unreadable, closed, distinct

MAX_XML_BYTES = 20 * 2**20
MAX_UNPACKED_BYTES = 200 * 2**20

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "sym": " "}
# A "Fallback" repeats a text box for older programs.
_LEFT_OUT = ("del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr")
_AFTER_THE_BODY = ("footnotes", "endnotes", "comments", "footer")
_PICTURES = ("blip", "imagedata")


def read(content: bytes, read_embedded: Callable[[bytes, str], Document]) -> Document:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = archive.infolist()
        markup = [part for part in parts if part.filename.endswith((".xml", ".rels"))]
        if (
            sum(part.file_size for part in markup) > MAX_XML_BYTES
            or sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES
        ):
            raise Unreadable("the Word file unpacks to more than its limit")
        if any(b"<!DOCTYPE" in archive.read(part).replace(b"\0", b"") for part in markup):
            raise Unreadable("the XML declares entities, which are refused")
    return Document(_Reader(docx.Document(io.BytesIO(content)), read_embedded).text())


def _name(element: Any) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def _value(element: Any, path: str) -> str | None:
    """The value of a property such as "rPr/strike", which is "1" if it is only named."""
    found = element.find("/".join(_W + name for name in path.split("/")))
    return None if found is None else found.get(f"{_W}val", "1")


def _children(element: Any, name: str) -> Iterator[Any]:
    """The rows of a table or the cells of a row, even inside content controls."""
    for child in element:
        if _name(child) == name:
            yield child
        elif _name(child) not in _LEFT_OUT:
            yield from _children(child, name)


class _Reader:
    def __init__(self, document: Any, read_embedded: Callable[[bytes, str], Document]) -> None:
        self._document, self._read_embedded = document, read_embedded
        self._styles = {style.get(f"{_W}styleId"): style for style in document.styles.element}
        self._counted_lists = self._numbered_levels()
        self._numbers: Counter[tuple[str, str]] = Counter()
        self._asides: list[str] = []

    def _parts(self, kind: str) -> Iterator[Any]:
        for relation in self._document.part.rels.values():
            if relation.reltype.endswith(f"/{kind}") and not relation.is_external:
                yield parse_xml(relation.target_part.blob)

    def _numbered_levels(self) -> set[tuple[str, str]]:
        """Each list and level whose items have numbers, and not bullets."""
        levels: dict[str | None, list[str]] = {}
        numbered = set()
        for numbering in self._parts("numbering"):
            for kind in numbering.iterfind(f"{_W}abstractNum"):
                counted = [each for each in kind.iterfind(f"{_W}lvl") if _value(each, "numFmt") != "bullet"]
                levels[kind.get(f"{_W}abstractNumId")] = [level.get(f"{_W}ilvl") for level in counted]
            for each in numbering.iterfind(f"{_W}num"):
                for level in levels.get(_value(each, "abstractNumId"), ()):
                    numbered.add((each.get(f"{_W}numId"), level))
        return numbered

    def text(self) -> str:
        root = self._document.element
        body = layout.tidy(self._text(root))
        if not body and not self._asides and any(_name(each) in _PICTURES for each in root.iter()):
            raise Unreadable("the document holds a picture, and no text")
        before = list(map(self._text, self._parts("header")))
        after = [self._text(part) for kind in _AFTER_THE_BODY for part in self._parts(kind)]
        return layout.tidy("\n\n".join([*distinct(before), body, *distinct([*self._asides, *after])]))

    def _text(self, element: Any) -> str:
        name = _name(element)
        if name in _LEFT_OUT:
            return ""
        if name in _CHARACTERS or name == "t":
            return _CHARACTERS.get(name, element.text or "")
        match name:
            case "p" if element.tag.startswith(_W):
                return self._paragraph(element)
            case "tbl":
                return self._table(element)
            case "ffData":
                return _choice(element)
            case "altChunk":
                part = self._document.part.related_parts[element.get(_RELATION)]
                return f"\n{self._read_embedded(part.blob, part.content_type).text}\n"
            case "OLEObject" | "subDoc" | "relIds":
                raise Unreadable("the Word file has another file or a diagram embedded in it")
            case "r" if self._is_on(element, "strike") or self._is_on(element, "dstrike"):
                return ""
        text = "".join(map(self._text, element))
        # Within a sentence, a text box would split it, and a hidden "No" would deny it.
        if name == "txbxContent" or (name == "r" and self._is_on(element, "vanish")):
            self._asides.append(text)
            return ""
        return text

    def _property(self, element: Any, path: str, style: str | None) -> str | None:
        """A property that is set on an element, or else by its style or one that the style is based on."""
        for _ in range(len(self._styles) + 1):
            if element is None or (value := _value(element, path)) is not None:
                return None if element is None else value
            element = self._styles.get(style) if style else None
            style = None if element is None else _value(element, "basedOn")
        return None

    def _is_on(self, run: Any, name: str) -> bool:
        value = self._property(run, f"rPr/{name}", _value(run, "rPr/rStyle"))
        paragraph = next(run.iterancestors(f"{_W}p"), None)
        if value is None and paragraph is not None:
            value = self._property(run, f"rPr/{name}", _value(paragraph, "pPr/pStyle"))
        return value not in (None, "0", "false", "off")

    def _paragraph(self, paragraph: Any) -> str:
        text = "".join(map(self._text, paragraph))
        style = _value(paragraph, "pPr/pStyle")
        if _value(paragraph, "pPr/rPr/del"):
            return text
        if self._property(paragraph, "pPr/outlineLvl", style) not in (None, "9"):
            return f"\n{layout.heading(text)}\n"
        listed = self._property(paragraph, "pPr/numPr/numId", style)
        if listed in (None, "0") or not text.strip():
            return f"{text}\n"
        level = (str(listed), self._property(paragraph, "pPr/numPr/ilvl", style) or "0")
        self._numbers[level] += 1
        return f"{f'{self._numbers[level]}.' if level in self._counted_lists else '-'} {closed(text)}\n"

    def _table(self, table: Any) -> str:
        rows = [row for row in _children(table, "tr") if not _value(row, "trPr/del")]
        cells = [[self._text(cell) for cell in _children(row, "tc")] for row in rows]
        has_header = bool(rows) and _value(rows[0], "trPr/tblHeader") in ("1", "true", "on")
        return f"\n{layout.table(cells, has_header=has_header)}\n\n"


def _choice(field: Any) -> str:
    """What a tick box or a drop-down list of an older form shows."""
    if _value(field, "checkBox"):
        ticked = _value(field, "checkBox/checked") or _value(field, "checkBox/default")
        return "[x] " if ticked in ("1", "true", "on") else "[ ] "
    entries = [entry.get(f"{_W}val", "") for entry in field.iter(f"{_W}listEntry")]
    chosen = _value(field, "ddList/result") or _value(field, "ddList/default") or "0"
    return entries[int(chosen)] if entries else ""
