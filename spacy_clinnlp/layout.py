"""Takes markup and double spacing out of a text without moving a character, so that offsets still hold."""

import html
import re

# Stands where a character was taken out. It is white space to Python, but no part of a gap between words.
PADDING = "\x1f"

_BLOCKS = "br|p|div|li|ul|ol|dl|dt|h[1-6]|hr|tr|table|tbody|thead|pre|blockquote|section|article|body|html"
_OTHERS = "a|b|i|u|em|strong|span|font|sup|sub|small|big|center|code|mark|td|th|dd|img|meta|link|head|o:p"
_TAG = (
    rf"</?(?:{_BLOCKS}|{_OTHERS})(?:\s++[\w:-]++=[^<>]*+|\s*+/?)>"
    r"|<(?:style|script)\b[^<>]*+>[^<]*+|</(?:style|script|title)>|<title>|<[!?](?:--|doctype|xml)[^<>]*+>"
)
_TAGS = re.compile(rf"(?:{_TAG})(?:\s*+(?:{_TAG}))*+(?:[ \t]*+\r?\n)?", re.IGNORECASE)
_BLOCK = re.compile(rf"</?({_BLOCKS})\b", re.IGNORECASE)
_ENTITY = re.compile(r"(?<![^\W_])([^\W_]*+)(&(?:#\d{1,6}|#[xX][\da-fA-F]{1,5}|[a-zA-Z]{2,8}\d?);)([a-z]*+)")
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|_{1,2}|`)([^\s*_`][^*_`]{0,300}+)(?<!\s)\1(?![\w*])")
_MARKS = re.compile(r"^#{1,6} ++|(?<!\*)\*\*(?!\*)|\r(?=\n)|_x000D_", re.MULTILINE)
_OTHER_LINE_END = re.compile(r"\r|\\r\\n|\\n")
_BROKEN_AT_HYPHEN = re.compile(rf"-(?<=[^\W_]-){PADDING}*+\n[ {PADDING}]*+(?=[a-z\d]|[A-Z][A-Z\d]*+[ .,])")
_SINGLE_SPACED = re.compile(r"\S[^\S\n]*+\n[^\S\n]*+\S")
_LINE_PAIR = re.compile(r"\n([^\S\n]*+)\n")


def plain_text(text: str) -> str:
    """The text as it would be without HTML, Markdown or double spacing, padded to the same length.

    >>> plain_text("<p>**FINDINGS:** Nodule &lt;4 mm</p><p>No effusion</p>").replace(PADDING, "").strip()
    'FINDINGS: Nodule <4 mm\\nNo effusion'
    """
    # Word processors write "BI-RADS" and "follow-up" with hyphens that do not break.
    text = text.replace("\u2010", "-").replace("\u2011", "-")
    if "<" in text:
        text = _TAGS.sub(_without_tags, text)
    if "&" in text:
        text = _ENTITY.sub(_unescaped, text)
    if "*" in text or "_" in text or "`" in text:
        text = _EMPHASIS.sub(_without_emphasis, text)
    if "**" in text or "# " in text or "\r" in text or "_x" in text:
        text = _MARKS.sub(lambda mark: PADDING * len(mark[0]), text)
    if "\r" in text or "\\" in text:
        text = _OTHER_LINE_END.sub(lambda end: _padded("\n", end), text)
    if "\n" in text:
        if not _SINGLE_SPACED.search(text):
            text = _LINE_PAIR.sub(lambda pair: "\n".rjust(len(pair[0]), PADDING), text)
        text = _BROKEN_AT_HYPHEN.sub(lambda broken: _padded("-", broken), text)
    return text


def _padded(plain: str, match: re.Match[str]) -> str:
    return plain.ljust(len(match[0]), PADDING)


def _without_tags(run: re.Match[str]) -> str:
    """Tags in a row are one line end at most, unless they leave an empty line."""
    tags = run[0].lower()
    blocks = _BLOCK.findall(tags)
    if blocks:
        line_ends = "\n\n" if blocks.count("br") > 1 else "\n"
        return _padded(line_ends + ("• " if "<li" in tags else ""), run)
    if "</t" in tags and ("<td" in tags or "<th" in tags):
        return _padded(" | ", run)
    return _padded("\n" if "\n" in tags else " " if "> " in tags or "<dd" in tags else "", run)


def _unescaped(match: re.Match[str]) -> str:
    """A letter or apostrophe joins the word around it, and any other mark leaves its neighbours in place."""
    before, entity, after = match.groups()
    character = html.unescape(entity).replace("\xa0", " ")
    if len(character) != 1:
        return match[0]
    if before and (character.isalpha() or character in "'’"):
        return _padded(before + character + after, match)
    return before + character.rjust(len(entity), PADDING) + after


def _without_emphasis(match: re.Match[str]) -> str:
    padding = PADDING * len(match[1])
    return padding + match[2] + padding
