"""Finding a table's header and its text columns, and joining those columns into one report."""

import re
from collections.abc import Sequence
from functools import lru_cache

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.records import Header, ReadOptions, column_key

HEADER_SEARCH_ROWS = 50

_BODY_SECTIONS = ("findings", "impression")
_RADIOLOGY_SECTIONS = (
    *_BODY_SECTIONS,
    "exam",
    "indication",
    "comparison",
    "technique",
    "recommendation",
    "addendum",
)
_TEXT_NAME = re.compile(
    r"(?:full|free|raw|clinical|radiology|rad)?"
    r"(?:(?:report|note|narrative|document)s?(?:text|txt|body|content)?|(?:result)?texts?|body|content|transcription)"
)
_NAME_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W_]+")
_FILLER_WORDS = frozenset(["TEXT", "TXT", "SECTION", "REPORT"])
_VALUE = re.compile(r"[\d\s.,:/+-]*\d[\d\s.,:/+-]*|.*[^\W\d]{4}[.!]")
_WORD = re.compile(r"[^\W\d_]{2}")
# What databases and data frames write for a missing value. "None" is an answer in a section, so it stays.
_MISSING = frozenset(["", "NULL", "null", "\\N", "NaN", "nan", "NA", "N/A", "n/a", "#N/A", "<NA>"])
_MAX_NAME_LENGTH = 80


@lru_cache(maxsize=1024)
def section_of(name: str) -> tuple[str, str] | None:
    """The heading and category of the section that a column is named after, if any."""
    heading = " ".join(word for word in map(str.upper, _NAME_WORD.findall(name)) if word not in _FILLER_WORDS)
    category = heading.lower() if heading.lower() in _RADIOLOGY_SECTIONS else None
    return None if category is None else (heading, category)


def _category(name: str) -> str | None:
    section = section_of(name)
    return section and section[1]


def _names_text(name: str) -> bool:
    return bool(_TEXT_NAME.fullmatch(column_key(name)))


def is_prose(cell: str) -> bool:
    return len(cell.split(maxsplit=3)) > 3 and bool(_WORD.search(cell))


def could_be_header(row: Sequence[str]) -> bool:
    """False for a row with a sentence in it, or mostly numbers, whose cells must not be shown as names."""
    cells = [cell.strip() for cell in row if cell.strip()]
    if any(len(cell) > _MAX_NAME_LENGTH or (is_prose(cell) and cell.endswith(".")) for cell in cells):
        return False
    return 2 * sum(bool(_VALUE.fullmatch(cell)) or len(cell.split()) > 5 for cell in cells) < len(cells)


def filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def known_names(row: Sequence[str], options: ReadOptions) -> int:
    """How many cells of a row name a column that the user asked for, or one that usually holds text."""
    asked = set(map(column_key, options.named_columns))
    return sum(
        column_key(cell) in asked or _names_text(cell) or _category(cell) in _BODY_SECTIONS
        for cell in row
        if len(cell) <= _MAX_NAME_LENGTH
    )


def find_header(rows: Sequence[Sequence[str]], options: ReadOptions) -> int | None:
    """Which of a table's first rows is its header. Titles may stand above it, but no reports."""
    widest = max(map(filled, rows), default=0)
    candidates = []
    for position, row in enumerate(rows):
        if known_names(row, options) and (could_be_header(row) or not candidates):
            candidates.append(position)
    if candidates:
        return max(candidates, key=lambda position: filled(rows[position]))
    for position, row in enumerate(rows):
        if 2 * filled(row) > widest:
            is_title = filled(row) < widest and filled(row) <= 2 and bool(row[0].strip())
            if not is_title:
                return position if could_be_header(row) else None
    return None


def numbered_header(width: int) -> Header:
    """The columns of a table with no header row are named 1, 2, 3 ..."""
    return Header(str(number) for number in range(1, width + 1))


def no_header_error(source: str) -> InputError:
    return InputError(
        f"{source}: found no header row. If it has none, give --no-header; otherwise give --text-column."
    )


def listed(names: Sequence[str]) -> str:
    """Column names for a message. Names that read like a report are not shown."""
    if not could_be_header(names):
        names = [name for name in names if could_be_header([name]) or name.isdigit()]
    shown = [" ".join(name.split()) for name in names if name.strip()]
    return ", ".join(shown[:60]) + (" ..." if len(shown) > 60 else "")


def position_of(name: str, header: Header, source: str) -> int:
    positions = header.positions(name)
    if not positions:
        raise InputError(f"{source}: there is no column '{name}'. The columns are: {listed(header.names)}")
    if len(positions) > 1:
        raise InputError(f"{source}: more than one column is named '{name}'. Rename one of them.")
    return positions[0]


def choose_text_columns(header: Header, sample: Sequence[Sequence[str]], source: str) -> list[str]:
    """The columns named like a report's sections, and the one obvious column that holds a whole report."""
    cells = {
        name: [
            row[position] for row in sample if position < len(row) and row[position].strip() not in _MISSING
        ]
        for position, name in enumerate(header.names)
    }
    # A column of numbers or codes is an identifier or a label, whatever its name.
    names = [name for name in header.names if not cells[name] or any(map(_reads_as_words, cells[name]))]
    sections = [name for name in names if _category(name) in _RADIOLOGY_SECTIONS]
    categories = set(map(_category, sections))
    if "findings" in categories:
        return sections
    others = [name for name in names if name not in sections]
    whole = [name for name in others if _names_text(name)]
    prose = [name for name in whole or others if 2 * sum(map(is_prose, cells[name])) > len(cells[name])]
    if len(whole) != 1 and (prose or not whole):
        whole = prose if whole or "impression" not in categories else []
    if len(header.names) == 1 and not sections:
        whole = list(header.names)
    if len(whole) > 1 or not (whole or "impression" in categories):
        raise InputError(
            f"{source}: say which columns hold the text, with --text-column. "
            f"The columns are: {listed(header.names)}"
        )
    return [name for name in header.names if name in whole or name in sections]


def _reads_as_words(cell: str) -> bool:
    return any(word.strip(".,:;()").isalpha() for word in cell.split(maxsplit=20))


class Composer:
    """Joins a record's text columns. A column named like a section goes under that heading.

    >>> compose = Composer(Header(["id", "findings", "impression"]), ["findings", "impression"], "a.csv")
    >>> compose(["7", "Clear.", ""])
    'FINDINGS: Clear.'
    """

    def __init__(self, header: Header, names: Sequence[str], source: str) -> None:
        positions = dict.fromkeys(position_of(name, header, source) for name in names)
        parts = [(position, section_of(header.names[position])) for position in positions]
        # Text with no heading goes first: after a section it would be read as part of that section.
        self._parts = sorted(parts, key=lambda part: part[1] is not None)
        self.positions = list(positions)

    def __call__(self, values: Sequence[str]) -> str:
        pieces = []
        for position, section in self._parts:
            cell = values[position] if position < len(values) else ""
            content = cell.strip()
            if content in _MISSING:
                continue
            if section is None:
                pieces.append(cell)
            else:
                pieces.append(content if _opens_with(content, section[1]) else f"{section[0]}: {content}")
        return "\n\n".join(pieces)


def _opens_with(cell: str, category: str) -> bool:
    colon = cell.find(":", 0, 40)
    return colon > 0 and _category(cell[:colon]) == category
