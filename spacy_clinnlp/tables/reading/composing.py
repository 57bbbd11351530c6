"""Joining a record's text columns into one report."""

import re
from collections.abc import Sequence

from spacy_clinnlp.tables.reading.columns import holds_file, is_missing, position_of, section_of
from spacy_clinnlp.tables.reading.documents.content import Document
from spacy_clinnlp.tables.reading.documents.kinds import read_text
from spacy_clinnlp.tables.records import Header

# A database's dump keeps each record on one line by writing its line breaks as \n.
_ESCAPED_BREAK = re.compile(r"(?:\\r)?\\n")
# A terminal's colour codes, and Excel's carriage return as pandas leaves it. Both stick to words.
DEBRIS = re.compile(r"\x1b\[[\d;]*[mK]|_x000[Dd]_(?=\n)")
_WINDOWS_PATH = re.compile(r"\b[A-Z]:\\|\\\\\w")


class Composer:
    """Joins a record's text columns. A column named like a section goes under that heading.

    >>> compose = Composer(Header(["id", "findings", "impression"]), ["findings", "impression"], "a.csv")
    >>> compose(["7", "Clear.", ""]).text
    'FINDINGS: Clear.'
    """

    def __init__(
        self, header: Header, names: Sequence[str], source: str, *, is_plain_text: bool = False
    ) -> None:
        self._is_plain_text = is_plain_text
        positions = dict.fromkeys(position_of(name, header, source) for name in names)
        parts = [(position, section_of(header.names[position])) for position in positions]
        # Text with no heading goes first: after a section it would be read as part of that section.
        self._parts = sorted(parts, key=lambda part: part[1] is not None)
        self.positions = list(positions)

    def __call__(self, values: Sequence[str]) -> Document:
        """Raises `Unreadable` if a cell holds a document that cannot be read."""
        pieces: list[str] = []
        known: list[str] = []
        patient = ""
        for position, section in self._parts:
            cell = values[position] if position < len(values) else ""
            if not holds_file(cell):
                cell = without_debris(cell)
            if not self._is_plain_text:
                document = read_text(cell)
                cell, patient = document.text, patient or document.patient_id
                known += document.identifiers
            content = cell.strip()
            if is_missing(content):
                continue
            if section is None:
                pieces.append(cell)
            else:
                pieces.append(
                    content if opening_section(content) == section[1] else f"{section[0]}: {content}"
                )
        return Document("\n\n".join(pieces), known, patient)


def without_debris(cell: str) -> str:
    if "\\n" in cell and "\n" not in cell and not _WINDOWS_PATH.search(cell) and "\\rtf" not in cell:
        cell = _ESCAPED_BREAK.sub("\n", cell).replace("\\t", "\t")
    if "\x1b" in cell or "_x000" in cell:
        cell = DEBRIS.sub("", cell).replace("_x000D_", "\n")
    return cell.rstrip("\0")


def opening_section(text: str) -> str | None:
    """The category of the heading with which a text begins, if it does."""
    colon = text.find(":", 0, 40)
    section = section_of(text[:colon]) if colon > 0 and "." not in text[:colon] else None
    return section and section[1]
