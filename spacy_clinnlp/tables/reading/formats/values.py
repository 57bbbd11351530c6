"""Typed values, ids and attachments, as text."""

import base64
import io
import json
import re
from datetime import datetime, time
from html.parser import HTMLParser
from typing import Any

from spacy_clinnlp.tables.reading.sources import Source, open_text

NO_TEXT_ATTACHMENT = "the report is only in an attachment that is not text, or is held elsewhere"

_SHORTEST_MASKED_ID = 5
_ID_PART = re.compile(r"[^\W_]+")
_CHARSET = re.compile(r'charset="?([\w-]+)')
_BLOCK_TAGS = frozenset(
    ["br", "p", "div", "li", "tr", "pre", "table", "hr", "dt", "h1", "h2", "h3", "h4", "h5", "h6"]
)


def cell_text(value: Any) -> str:
    """A cell of a workbook, a JSON record or a data frame.

    >>> [cell_text(value) for value in (None, 123.0, float("nan"), datetime(2024, 3, 1), ["a", "b"])]
    ['', '123', '', '2024-03-01', 'a\\nb']
    """
    match value:
        case str():
            return value
        case None:
            return ""
        case float():
            return "" if value != value else str(int(value)) if value.is_integer() else str(value)
        case bytes():
            return value.decode(errors="surrogateescape")
        case datetime() if value.time() == time() and value.tzinfo is None:
            return value.date().isoformat()
        case list() if not any(isinstance(part, list | dict) for part in value):
            return "\n".join(map(cell_text, value))
        case list() | dict():
            return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def maskable(identifier: str) -> list[str]:
    """The parts of an id that redaction may mask wherever they stand: not its words or small numbers.

    >>> maskable("mass-study-2024117"), maskable("12"), maskable("123-45-6789"), maskable("Hope Long")
    (['2024117'], [], ['123-45-6789'], ['Hope Long'])
    """
    parts = _ID_PART.findall(identifier)
    words = [part for part in parts if part.isalpha()]
    if len(words) == len(parts):
        return [identifier] if len(identifier.strip()) >= _SHORTEST_MASKED_ID else []
    numbers = [part for part in parts if not part.isalpha()] if words else [identifier.strip()]
    return [number for number in numbers if len(number) >= _SHORTEST_MASKED_ID]


def attachment_text(data: str, media_type: str) -> str:
    """The text of a base64 attachment. Raises ValueError if it is not valid base64."""
    content = base64.b64decode("".join(data.split()), validate=True)
    charset = _CHARSET.search(media_type)
    with open_text(Source("attachment", io.BytesIO(content), ""), charset and charset[1]) as stream:
        text = stream.read()
    return html_text(text) if "html" in media_type else text


def is_text_type(media_type: str) -> bool:
    return media_type.startswith(("text/plain", "text/html", "application/xhtml"))


def html_text(markup: str) -> str:
    parser = _HtmlText()
    parser.feed(markup)
    parser.close()
    return "\n".join(filter(None, map(str.strip, "".join(parser.pieces).splitlines())))


class _HtmlText(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []

    def handle_starttag(self, tag: str, attrs: Any) -> None:
        self.handle_endtag(tag)

    def handle_endtag(self, tag: str) -> None:
        self.pieces.append("\n" if tag in _BLOCK_TAGS else " " if tag in ("td", "th", "dd") else "")

    def handle_data(self, data: str) -> None:
        if self.cdata_elem is None:
            self.pieces.append(data)
