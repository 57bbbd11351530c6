"""The text of the attachments and narratives in FHIR and HL7."""

import base64
import io
import re
from html.parser import HTMLParser
from typing import Any

from spacy_clinnlp.tables.reading.sources import Source, open_text

NO_TEXT_ATTACHMENT = "the report is only in an attachment that is not text, or is held elsewhere"

_CHARSET = re.compile(r'charset="?([\w-]+)')
_BLOCK_TAGS = frozenset(
    ["br", "p", "div", "li", "tr", "pre", "table", "hr", "dt", "h1", "h2", "h3", "h4", "h5", "h6"]
)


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
