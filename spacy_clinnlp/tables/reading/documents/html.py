"""HTML as the text that a browser shows. Nothing that it links to is fetched."""

import re
from dataclasses import dataclass, field
from html.parser import HTMLParser

from spacy_clinnlp.tables.reading.documents import layout
from spacy_clinnlp.tables.reading.documents.content import Unreadable, closed

MAX_DEPTH = 200

_HEADINGS = frozenset(["h1", "h2", "h3", "h4", "h5", "h6", "caption", "legend", "summary"])
_PARAGRAPHS = _HEADINGS.union([
    "p", "pre", "ul", "ol", "dl", "table", "section", "article", "aside", "header", "footer", "main", "nav",
    "blockquote", "address", "figure", "figcaption", "details", "fieldset", "form", "title", "textarea",
])  # fmt: skip
_LINES = frozenset([
    "div", "li", "dt", "dd", "tr", "td", "th", "center", "body", "html", "head", "option", "thead", "tbody",
    "tfoot",
])  # fmt: skip
_EMPTY = frozenset([
    "br", "hr", "img", "input", "meta", "link", "col", "base", "area", "wbr", "source", "embed",
])  # fmt: skip
_STRUCK = frozenset(["del", "s", "strike"])
_NOT_TEXT = frozenset(["style", "script", "xml", "template"])
_INLINE = frozenset([
    "a", "abbr", "b", "big", "bdi", "bdo", "button", "cite", "code", "colgroup", "dfn", "em", "font", "i",
    "ins", "kbd", "label", "mark", "nobr", "noscript", "q", "samp", "select", "small", "span", "strong",
    "sub", "sup", "time", "tt", "u", "var", "iframe", "object", "frame", "frameset", "svg", "path",
])  # fmt: skip
_KNOWN = _PARAGRAPHS | _LINES | _EMPTY | _STRUCK | _NOT_TEXT | _INLINE
_BARE_ATTRIBUTES = frozenset([
    "hidden", "nowrap", "checked", "selected", "disabled", "readonly", "open", "border", "compact", "noshade",
    "async", "defer",
])  # fmt: skip
# The end tags that may be left out: a new item closes the last, within its own list or table.
_CLOSES = {
    "li": ({"li"}, {"ul", "ol"}),
    "td": ({"td", "th"}, {"tr", "table"}),
    "th": ({"td", "th"}, {"tr", "table"}),
    "tr": ({"tr"}, {"table"}),
    "dt": ({"dt", "dd"}, {"dl"}),
    "dd": ({"dt", "dd"}, {"dl"}),
    "option": ({"option"}, {"select"}),
    **{tag: ({"p"}, {"td", "th", "li", "div"}) for tag in _PARAGRAPHS - {"textarea"}},
}
_LINE_THROUGH = re.compile(r"text-decoration[\w-]*\s*:[^;}]{0,80}line-through", re.IGNORECASE)
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_CLASS_SELECTOR = re.compile(r"\s*\w*\.([\w-]+)\s*")
_SPACE = re.compile(r"[ \t\r\n\f]+")
# The edges of blocks. Unlike line breaks, several in a row count once.
_LINE_EDGE, _PARAGRAPH_EDGE = "\x1c", "\x1d"
_EDGES = re.compile(r"\n?[\x1c\x1d][ \x1c\x1d]*")
_TAG = re.compile(
    r"<(?:/(?:p|div|span|b|i|u|s|em|strong|font|li|td|tr|h[1-6]|del|ins|strike|pre|html|body|su[bp])\s*"
    r"|(?:br|hr|p|li|html)\s*/?|(?:p|div|br) [a-z]+=[^<>]{1,300})>",
    re.IGNORECASE,
)
_BREAKING_TAG = re.compile(r"<(?:br|p|div|body)\b", re.IGNORECASE)


@dataclass
class Element:
    tag: str
    attributes: dict[str, str] = field(default_factory=dict)
    children: list["Element | str"] = field(default_factory=list)


def has_tags(text: str) -> bool:
    """Whether a text is HTML. "Nodules <5 mm" and "<NAME>" are not."""
    return bool(_TAG.search(text))


def html_text(markup: str, *, is_fragment: bool = False) -> str:
    """The text of a page. A fragment with no paragraphs, such as a cell with a bold word, keeps its lines.

    >>> html_text("<h2>Findings</h2><ul><li><del>No</del> <ins>Large</ins> effusion<li>Mass</ul>")
    'Findings:\\n\\n- Large effusion.\\n- Mass.'
    """
    parser = _Parser()
    # The parser looks ahead for a ">" from each "<", which takes quadratic time where there is none.
    tags, end, rest = markup.replace("\0", "").rpartition(">")
    try:
        parser.feed(tags + end + rest.replace("<", "&lt;"))
        if "<" in parser.rawdata or parser.cdata_elem in _NOT_TEXT:
            raise Unreadable("the HTML has a tag or a comment that is not closed")
        parser.close()
    except AssertionError:
        raise Unreadable("the HTML is damaged") from None
    keeps_lines = is_fragment and not _BREAKING_TAG.search(markup)
    return tree_text(parser.root, _struck_classes(parser.styles), keeps_lines=keeps_lines)


def tree_text(root: Element, struck: frozenset[str] = frozenset(), *, keeps_lines: bool = False) -> str:
    """The text of HTML elements, or of those that another format has been turned into."""
    page = _Page(struck)
    text = page.text(root, keeps_lines)
    if page.has_picture and not text.strip(" \n\x1c\x1d"):
        raise Unreadable("the document holds a picture, and no text")
    return _settled(_PARAGRAPH_EDGE.join([text, *page.hidden]))


def _settled(text: str) -> str:
    return layout.tidy(_EDGES.sub(lambda edges: "\n\n" if _PARAGRAPH_EDGE in edges[0] else "\n", text))


def _struck_classes(styles: list[str]) -> frozenset[str]:
    classes = set()
    for rule in "".join(styles).split("}"):
        selectors, _, declarations = rule.rpartition("{")
        for selector in (
            selectors.rpartition("*/")[2].split(",") if _LINE_THROUGH.search(declarations) else ()
        ):
            if simple := _CLASS_SELECTOR.fullmatch(selector.replace("<!--", "")):
                classes.add(simple[1])
            elif selector.strip() not in _STRUCK:
                raise Unreadable("the HTML strikes out text by a style rule that cannot be followed")
    return frozenset(classes)


class _Parser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.root = Element("html")
        self.styles: list[str] = []
        self._open = [self.root]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        has_words = any(value is None and name not in _BARE_ATTRIBUTES for name, value in attrs)
        if has_words or not (tag in _KNOWN or ":" in tag or any(value for _, value in attrs)):
            # "<see addendum>" and "a <b and c> d" were typed, and are no tags.
            self.handle_data(self.get_starttag_text() or "")
            return
        if tag in _CLOSES:
            self._close(*_CLOSES[tag])
        element = Element(tag, {name: value or "" for name, value in attrs})
        self._open[-1].children.append(element)
        if tag not in _EMPTY:
            self._open.append(element)
        if len(self._open) > MAX_DEPTH:
            raise Unreadable(f"the HTML is nested more than {MAX_DEPTH} deep")

    def handle_endtag(self, tag: str) -> None:
        # Browsers take </br> for a line break.
        if tag == "br":
            self.handle_starttag(tag, [])
        self._close({tag}, set())

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_starttag(tag, attrs)
        self._close({tag}, {self._open[-1].tag} - {tag})

    def _close(self, tags: set[str], within: set[str]) -> None:
        for depth in range(len(self._open) - 1, 0, -1):
            if self._open[depth].tag in tags:
                del self._open[depth:]
                return
            if self._open[depth].tag in within:
                return

    def handle_data(self, data: str) -> None:
        (self.styles if self._open[-1].tag == "style" else self._open[-1].children).append(data)

    def unknown_decl(self, data: str) -> None:
        if data.startswith("CDATA["):
            self.handle_data(data.removeprefix("CDATA["))


class _Page:
    """Hidden text is set apart: it may be a folded section, but a hidden "No" must deny nothing."""

    def __init__(self, struck: frozenset[str]) -> None:
        self._struck = struck
        self.hidden: list[str] = []
        self.has_picture = False

    def text(self, node: Element | str, keeps_lines: bool) -> str:
        if isinstance(node, str):
            return node if keeps_lines else _SPACE.sub(" ", node)
        if node.tag in _NOT_TEXT or self._is_struck(node):
            return ""
        style = node.attributes.get("style", "")
        text = self._content(
            node, keeps_lines or node.tag in ("pre", "textarea") or "space:pre" in style.replace(" ", "")
        )
        if "hidden" in node.attributes or _HIDDEN.search(style):
            self.hidden.append(text)
            return ""
        edge = _PARAGRAPH_EDGE if node.tag in _PARAGRAPHS else _LINE_EDGE if node.tag in _LINES else ""
        return f"{edge}{text}{edge}"

    def _is_struck(self, node: Element) -> bool:
        is_marked = node.tag in _STRUCK or _LINE_THROUGH.search(node.attributes.get("style", ""))
        return bool(is_marked) or not self._struck.isdisjoint(node.attributes.get("class", "").split())

    def _content(self, node: Element, keeps_lines: bool) -> str:
        if node.tag in ("iframe", "frame", "object", "embed"):
            raise Unreadable("part of the HTML is held elsewhere")
        if node.tag in _EMPTY:
            self.has_picture |= node.tag == "img"
            return _empty_element_text(node)
        if node.tag == "table":
            return self._table(node, keeps_lines)
        children = _chosen_options(node) if node.tag == "select" else node.children
        texts = [self.text(child, keeps_lines) for child in children]
        if node.tag in ("ul", "ol"):
            return _list(node, texts)
        text = "".join(texts)
        if node.tag in _HEADINGS or node.tag == "dt":
            return layout.heading(_settled(text))
        return text.strip(_LINE_EDGE) if node.tag == "select" else text

    def _table(self, node: Element, keeps_lines: bool) -> str:
        rows: list[list[str]] = []
        outside = []
        has_header = False
        for row in _rows_of(node):
            if isinstance(row, str) or row.tag != "tr" or self._is_struck(row):
                outside.append(self.text(row, keeps_lines))
                continue
            cells = [cell for cell in row.children if not isinstance(cell, str) or cell.strip()]
            if not rows:
                has_header = all(isinstance(cell, Element) and cell.tag == "th" for cell in cells)
            rows.append([_settled(self.text(cell, keeps_lines)) for cell in cells])
        return "".join([*outside, _LINE_EDGE, layout.table(rows, has_header=has_header)])


def _rows_of(table: Element) -> list[Element | str]:
    groups = ("thead", "tbody", "tfoot")
    return [
        row
        for child in table.children
        for row in (child.children if isinstance(child, Element) and child.tag in groups else [child])
    ]


def _list(node: Element, texts: list[str]) -> str:
    items = filter(None, map(_settled, texts))
    return "\n".join(
        f"{number}. {closed(item)}" if node.tag == "ol" else f"- {closed(item)}"
        for number, item in enumerate(items, start=1)
    )


def _chosen_options(select: Element) -> list[Element | str]:
    options: list[Element | str] = [child for child in select.children if isinstance(child, Element)]
    return [
        each for each in options if isinstance(each, Element) and "selected" in each.attributes
    ] or options[:1]


def _empty_element_text(node: Element) -> str:
    attributes = node.attributes
    if node.tag in ("br", "hr"):
        return "\n"
    if attributes.get("type") in ("checkbox", "radio"):
        return "[x] " if "checked" in attributes else "[ ] "
    if node.tag == "input" and attributes.get("type", "text") in ("text", "number", "date"):
        return f" {attributes.get('value', '')} "
    # "Logo" describes the page, but "Large right pneumothorax" describes the patient.
    description = attributes.get("alt", "")
    return f"{_LINE_EDGE}{closed(description)}{_LINE_EDGE}" if len(description.split()) > 2 else ""
