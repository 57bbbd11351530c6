"""A report's text, cut into sections and into pieces that each carry the same marks throughout."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from spacy_clinnlp.analysis import START, Identifier
from spacy_clinnlp.text.shown import ShownText


class Mark(NamedTuple):
    """A range of characters to style. Marks with the same `link` light up together."""

    start: int
    end: int
    style: str
    hint: str = ""
    link: str = ""


@dataclass(slots=True)
class Piece:
    text: str
    marks: list[Mark] = field(default_factory=list)
    opens_finding: bool = False

    @property
    def styles(self) -> str:
        styles = dict.fromkeys(mark.style for mark in self.marks)
        return " ".join([*styles, "opens"] if self.opens_finding else styles)

    @property
    def hint(self) -> str:
        return "\n".join(dict.fromkeys(mark.hint for mark in self.marks if mark.hint))

    @property
    def links(self) -> str:
        return " ".join(mark.link for mark in self.marks if mark.link)


class MarkedSection(NamedTuple):
    category: str | None
    pieces: list[Piece]


def marked_sections(text: ShownText, marks: Iterable[Mark]) -> list[MarkedSection]:
    """The text by section. An identifier is never cut, so its replacement shows once, in its place."""
    identifiers = text.analysis.identifiers or []
    marks = [*marks, *(_identifier_mark(found, text.audit) for found in identifiers)]
    categories: dict[int, str | None] = {0: None}
    for section in text.analysis.sections or ():
        categories |= {section.start: section.category, section.end: None}
    edges = {len(text.analysis.text), *categories, *(edge for mark in marks for edge in mark[:2])}
    cuts = sorted(edge for edge in edges if not _is_inside(identifiers, edge))

    pieces = [Piece(text.slice(start, end)) for start, end in pairwise(cuts)]
    for mark in marks:
        first, last = bisect_right(cuts, mark.start) - 1, bisect_left(cuts, mark.end)
        for piece in pieces[first:last]:
            piece.marks.append(mark)
        if mark.style.startswith("finding") and first < last:
            pieces[first].opens_finding = True

    openings = {bisect_right(cuts, start) - 1: name for start, name in categories.items()}
    sections = [
        MarkedSection(openings[first], _trimmed(pieces[first:last]))
        for first, last in pairwise([*sorted(openings), len(pieces)])
    ]
    return [section for section in sections if any(piece.text for piece in section.pieces)]


def _identifier_mark(found: Identifier, audit: bool) -> Mark:
    audited = f"{found.kind}, replaced by {found.replacement}\nfound by {found.origin}"
    hint = audited if audit else f"redacted {found.kind}"
    return Mark(found.start, found.end, "identifier", hint)


def _is_inside(identifiers: Sequence[Identifier], offset: int) -> bool:
    position = bisect_left(identifiers, offset, key=START)
    return position > 0 and offset < identifiers[position - 1].end


def _trimmed(pieces: list[Piece]) -> list[Piece]:
    if pieces:
        pieces[0].text = pieces[0].text.lstrip()
        pieces[-1].text = pieces[-1].text.rstrip()
    return pieces
