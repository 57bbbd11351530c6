"""What a table's columns are: which are named like sections, and which of their cells are prose."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.reading.identifiers import teller
from spacy_clinnlp.tables.records import Header, ReadOptions, column_key
from spacy_clinnlp.text.headings.names import heading_category

MAX_COLUMNS = 20_000

BODY_SECTIONS = ("findings", "impression")
# "Result", "description" and "summary" open those sections too, but often name a column of something else.
_BODY_NAME = re.compile(r"f[indg]{4,7}s?|impres|conclusion", re.IGNORECASE)
VERDICT = re.compile(r"\s*(?:no|normal|abnormal|stable|unchanged|negative|positive|acute)\b", re.IGNORECASE)
_TEXT_NAME = re.compile(
    r"(?:full|free|raw|clinical|radiology|rad)?"
    r"(?:(?:report|note|narrative|document)s?(?:text|txt|body|content)?|(?:result)?texts?|body|content|transcription)"
)
# "text2" or "radiologist_opinion" may hold the rest of a report.
PART_NAME = re.compile(
    r"text|report|narrat|find|impres|conclu|opinion|assess|interpret|summary|result|addend|read|comment|note|diagnos"
)
# These describe the exam, the patient or the labels.
_DETAIL_NAME = re.compile(
    r"procedure|protocol|modality|(?:study|exam|series|order|test)desc|title|type|^images?$|mesh|^problems$|identifiers"
    r"|site|location|facility|hospital|department|clinic$|race|ethnic|^(?:study|exam|scanner|manufacturer)$"
)
# A PDF, a Word or DICOM file, or RTF, as it is or in base64.
_FILE = re.compile(
    r"%PDF-|PK\x03\x04|.{128}DICM|\s*\{\\rtf|JVBER|UEsDB|e1xydG|PGh0bW|PCFET0|PD94bW|A{170}|data:\w+/",
    re.DOTALL,
)
_PLAIN_NAME = re.compile(r"[a-z]+\d*|[a-z]\w*[_.][\w.]+|[A-Z]+(?:_[A-Z\d]+)+|")
_NAME_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W_]+")
_FILLER_WORDS = frozenset(["TEXT", "TXT", "SECTION", "REPORT"])
# A column such as "impression_author" or "exam_date" is about a section, and does not hold it.
_ABOUT_WORDS = frozenset([
    "AUTHOR", "BY", "CATEGORY", "CLASS", "CODE", "COUNT", "DATE", "DT", "FILE", "FLAG", "ID", "KEY", "LABEL",
    "LABELS", "LENGTH", "NAME", "NO", "NUM", "NUMBER", "PATH", "SCORE", "STATUS", "TIME", "UID",
])  # fmt: skip
_VALUE = re.compile(r"[\d\s.,:/+-]*\d[\d\s.,:/+-]*|.*[^\W\d]{4}[.!]")
_WORD = re.compile(r"[^\W\d_]{2}")
# What databases and data frames write for a missing value. "None" is an answer in a section, so it stays.
_MISSING = frozenset(
    [
        "",
        "NULL",
        "null",
        "(null)",
        "[NULL]",
        "<null>",
        "\\N",
        "NaN",
        "nan",
        "NA",
        "N/A",
        "n/a",
        "#N/A",
        "<NA>",
    ]
)
MAX_NAME_LENGTH = 80


@lru_cache(maxsize=1024)
def section_of(name: str) -> tuple[str, str] | None:
    """The heading and category of the section that a column is named after, if any."""
    heading = " ".join(word for word in map(str.upper, _NAME_WORD.findall(name)) if word not in _FILLER_WORDS)
    if not heading or names_text(name) or not _ABOUT_WORDS.isdisjoint(heading.split()):
        return None
    category = heading_category(heading)
    return None if category is None else (heading, category)


def category(name: str) -> str | None:
    section = section_of(name)
    return section and section[1]


def names_text(name: str) -> bool:
    return bool(_TEXT_NAME.fullmatch(column_key(name)))


def names_body(cell: str) -> bool:
    """Stricter than a heading, for a cell that may be a report: "Normal findings" names nothing."""
    if VERDICT.match(cell) or is_prose(cell) or not set(cell).isdisjoint('",;|\t\n'):
        return False
    return bool(_BODY_NAME.search(cell)) and not cell.endswith(".") and category(cell) in BODY_SECTIONS


def names_report(name: str) -> bool:
    return len(name) <= MAX_NAME_LENGTH and (names_text(name) or names_body(name))


def is_all_text(header: Header) -> bool:
    """In such a table only its position ties a result to its report, so an empty row keeps its place."""
    return len(header.names) == 1 or all(map(section_of, header.names))


def is_missing(cell: str) -> bool:
    return cell.strip() in _MISSING


def is_prose(cell: str) -> bool:
    return len(cell.split(maxsplit=3)) > 3 and bool(_WORD.search(cell))


def holds_file(cell: str) -> bool:
    return bool(_FILE.match(cell))


def is_sentence(cell: str) -> bool:
    return cell.rstrip().endswith(".") and is_prose(cell)


def is_statement(cell: str) -> bool:
    """Wider than a sentence: "Clear.", or a run of words that is too long for a name."""
    return (cell.rstrip().endswith(".") and bool(_WORD.search(cell))) or len(cell.split(maxsplit=8)) > 8


def could_be_header(row: Sequence[str]) -> bool:
    """False for a row with a sentence in it, or mostly numbers, whose cells must not be shown as names."""
    cells = [cell.strip() for cell in row if cell.strip()]
    if any(len(cell) > MAX_NAME_LENGTH or is_sentence(cell) for cell in cells):
        return False
    return 2 * sum(bool(_VALUE.fullmatch(cell)) or len(cell.split()) > 5 for cell in cells) < len(cells)


def has_value(row: Sequence[str]) -> bool:
    """Whether any cell is plainly data: a number, a date, a missing value's mark or a statement."""
    return any(
        _VALUE.fullmatch(cell) or is_missing(cell) or is_statement(cell) or ("\n" in cell and is_prose(cell))
        for cell in filter(None, map(str.strip, row))
    )


def filled(row: Sequence[str]) -> int:
    return sum(map(bool, map(str.strip, row)))


def known_names(row: Sequence[str], options: ReadOptions) -> int:
    """How many cells of a row name a column that the user asked for, or one that usually holds text."""
    asked = set(map(column_key, options.named_columns))
    return sum(
        column_key(cell) in asked or names_text(cell) or names_body(cell)
        for cell in row
        if 0 < len(cell) <= MAX_NAME_LENGTH
    )


def listed(names: Sequence[str], chosen: Iterable[str] | None = None) -> str:
    """A header's names for a message, or some of them. A row of data may have been taken for the header.

    So unless it is plainly a header, a name that we do not know is given by its place.

    >>> listed(["Acc No", "Site", "Report"]), listed(["Quill", "Zelda", "Report"])
    ('Acc No, Site, Report', 'column 1, column 2, Report')
    """
    known = {name for name in names if _is_known_name(name)}
    is_plain = all(map(_PLAIN_NAME.fullmatch, names)) or (names[0] == "1" and all(map(str.isdigit, names)))
    # A wide table of labels has few names that we know, but a row of data that wide has a number in it.
    is_wide = (
        len(names) > 5 and any("_" in name for name in names) and not any(map(str.isdigit, "".join(names)))
    )
    is_header = is_plain or (
        (is_wide or 2 * len(known) > len(names)) and could_be_header(names) and not has_value(names)
    )
    places = {name: place for place, name in enumerate(names, start=1)}
    shown = [
        " ".join(name.split()) if is_header or name in known else f"column {places.get(name, name)}"
        for name in (names if chosen is None else chosen)
        if name.strip()
    ]
    return ", ".join(shown[:60]) + (" ..." if len(shown) > 60 else "")


def _is_known_name(name: str) -> bool:
    if len(name) > MAX_NAME_LENGTH:
        return False
    words = list(map(str.upper, _NAME_WORD.findall(name)))
    if "_" in name and _PLAIN_NAME.fullmatch(name) and not any(map(str.isdigit, name)):
        return True
    is_about = bool(words) and words[-1] in _ABOUT_WORDS and len(words) < 3
    return bool(
        teller(name)
        or names_text(name)
        or is_about
        or (len(words) < 3 and section_of(name))
        or _DETAIL_NAME.fullmatch(column_key(name))
    )


def is_detail(name: str) -> bool:
    """Whether a column is about the report, the exam or the patient, and so holds none of the report."""
    words = [word.upper() for word in _NAME_WORD.findall(name)] or [""]
    # "note_type" is about a note, but "procedure_note" is one.
    if PART_NAME.search(words[-1].lower()):
        return False
    return not _ABOUT_WORDS.isdisjoint([words[0], words[-1]]) or bool(_DETAIL_NAME.search(column_key(name)))


def position_of(name: str, header: Header, source: str) -> int:
    positions = header.positions(name)
    if not positions:
        raise InputError(f"{source}: there is no column '{name}'. The columns are: {listed(header.names)}")
    if len(positions) > 1:
        raise InputError(f"{source}: more than one column is named '{name}'. Rename one of them.")
    return positions[0]
