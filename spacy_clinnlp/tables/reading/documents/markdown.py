"""Markdown as plain text.

It is read line by line, because a cell that has a few of its marks may be a plain report. A full parser would
join its lines, number its lists anew, and drop the cells of a row that is too long.
"""

import re
from itertools import groupby

from spacy_clinnlp.tables.reading.columns import section_of
from spacy_clinnlp.tables.reading.documents import layout

_HEADING = re.compile(r"^ {0,3}(#{1,6}) +(\S.*)", re.MULTILINE)
# "[**2101-1-1**]" is how some collections mark a date that they have replaced.
_STRONG = re.compile(r"(?<![\w*\[])(\*{2,3}|__)(?=[^\s*_])([^*\n]{1,500}?)(?<=[^\s_])\1(?![\w*\]])")
_EMPHASIS = re.compile(r"(?<![\w*])([*_`])(?=\w)([^*_`\n]{1,500})(?<=\S)\1(?![\w*])")
_STRUCK = re.compile(r"(?<!\S)~~(?=[^\s~])[^~\n]{1,500}(?<=\S)~~(?=[\s.,;:]|$)")
_LINK = re.compile(r"\[([^\[\]\n]{1,200})\]\((?:https?:|#)[^\s()]{0,500}\)")
_TABLE_RULE = re.compile(r"^(?=.*\|) {0,3}\|? *:?-+:? *(?:\| *:?-+:? *)+\|?\s*?$", re.MULTILINE)
_BULLET = re.compile(r"^( *)[*+] ")
_SEPARATING_TILDE = re.compile(r"~(?! ?\d)")


def has_marks(text: str) -> bool:
    """Whether a text is Markdown. One "#" is not enough: clinicians write it for a fracture or a problem.

    Nor is a banner such as "***FINAL***".
    """
    return bool(
        (("**" in text or "__" in text) and any(len(marks) == 2 for marks, _ in _STRONG.findall(text)))
        or ("~~" in text and _without_struck(text) != text)
        or ("|" in text and _TABLE_RULE.search(text))
        or (
            "# " in text
            and any(len(marks) > 1 or section_of(name[:40]) for marks, name in _HEADING.findall(text))
        )
    )


def markdown_text(text: str) -> str:
    """
    >>> markdown_text("## Findings\\n* ~~No~~ **Large** effusion")
    'Findings:\\n-  Large effusion'
    """
    blocks = []
    for has_bars, group in groupby(_without_struck(text).splitlines(), lambda line: "|" in line):
        lines = list(group)
        if has_bars and len(lines) > 1 and _TABLE_RULE.match(lines[1]):
            blocks.append(layout.table([_cells(line) for line in [lines[0], *lines[2:]]], has_header=True))
        else:
            blocks += map(_line, lines)
    return "\n".join(blocks)


def _without_struck(text: str) -> str:
    """Text that came through HL7 has "~" between its lines, and none of that is struck out."""
    kept = _STRUCK.sub("", text)
    return text if _SEPARATING_TILDE.search(kept) else kept


def _cells(line: str) -> list[str]:
    return [_plain(cell) for cell in line.strip().removeprefix("|").removesuffix("|").split("|")]


def _line(line: str) -> str:
    if heading := _HEADING.match(line):
        return layout.heading(_plain(heading[2].rstrip("# ")))
    plain = _plain(_BULLET.sub(r"\1- ", line))
    return layout.heading(plain) if _STRONG.fullmatch(line.strip()) and section_of(plain[:40]) else plain


def _plain(text: str) -> str:
    return _EMPHASIS.sub(r"\2", _STRONG.sub(r"\2", _LINK.sub(r"\1", text)))
