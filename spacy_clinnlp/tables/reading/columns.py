"""What a table's columns are: which are named like sections, and which hold the text."""

import re
from collections.abc import Sequence
from functools import lru_cache

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.records import Cells, Header, ReadOptions, column_key
from spacy_clinnlp.text.headings.names import heading_category

MAX_COLUMNS = 20_000

_BODY_SECTIONS = ("findings", "impression")
_SECTION_ORDER = (
    "exam",
    "indication",
    "comparison",
    "technique",
    *_BODY_SECTIONS,
    "recommendation",
    "addendum",
)
_CONTEXT_SECTIONS = frozenset(_SECTION_ORDER).difference(_BODY_SECTIONS)
# "Result", "description" and "summary" open those sections too, but often name a column of something else.
_BODY_NAME = re.compile(r"f[indg]{4,7}s?|impres|conclusion", re.IGNORECASE)
VERDICT = re.compile(r"\s*(?:no|normal|abnormal|stable|unchanged|negative|positive|acute)\b", re.IGNORECASE)
_TEXT_NAME = re.compile(
    r"(?:full|free|raw|clinical|radiology|rad)?"
    r"(?:(?:report|note|narrative|document)s?(?:text|txt|body|content)?|(?:result)?texts?|body|content|transcription)"
)
# "text2" or "radiologist_opinion" may hold the rest of a report.
_PART_NAME = re.compile(
    r"text|report|narrat|find|impres|conclu|opinion|assess|interpret|summary|result|addend"
)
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
    if not heading or _names_text(name) or not _ABOUT_WORDS.isdisjoint(heading.split()):
        return None
    category = heading_category(heading)
    return None if category is None else (heading, category)


def _category(name: str) -> str | None:
    section = section_of(name)
    return section and section[1]


def _names_text(name: str) -> bool:
    return bool(_TEXT_NAME.fullmatch(column_key(name)))


def _names_body(cell: str) -> bool:
    """Stricter than a heading, for a cell that may be a report: "Normal findings" names nothing."""
    if VERDICT.match(cell) or is_prose(cell) or not set(cell).isdisjoint('",;|\t\n'):
        return False
    return bool(_BODY_NAME.search(cell)) and not cell.endswith(".") and _category(cell) in _BODY_SECTIONS


def is_all_text(header: Header) -> bool:
    """In such a table only its position ties a result to its report, so an empty row keeps its place."""
    return len(header.names) == 1 or all(map(section_of, header.names))


def is_missing(cell: str) -> bool:
    return cell.strip() in _MISSING


def is_prose(cell: str) -> bool:
    return len(cell.split(maxsplit=3)) > 3 and bool(_WORD.search(cell))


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
        column_key(cell) in asked or _names_text(cell) or _names_body(cell)
        for cell in row
        if 0 < len(cell) <= MAX_NAME_LENGTH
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
        name: [row[position] for row in sample if position < len(row) and not is_missing(row[position])]
        for position, name in enumerate(header.names)
    }
    # A column of numbers or codes is an identifier or a label, whatever its name.
    names = [name for name in header.names if not cells[name] or any(map(_reads_as_words, cells[name]))]
    prose = [name for name in names if 2 * sum(map(is_prose, cells[name])) > len(cells[name])]
    body = [name for name in names if _names_body(name)]
    parts = [name for name in names if name not in body and _may_be_part(name, cells[name])]
    # Beside sections, "notes" are someone's remarks.
    named = [name for name in names if _names_text(name) and not (body and column_key(name) == "notes")]
    named = [name for name in named if name in prose] or named
    context = [name for name in names if _category(name) in _CONTEXT_SECTIONS]
    if not set(named).isdisjoint(prose):
        # Beside a whole report, a "finding" column of single words holds labels.
        body = [name for name in body if name in prose or _category(name) == "impression"]
        # Findings that were cut out of a whole report would lose its impression.
        if all(_category(name) == "findings" for name in body):
            body = [
                name for name in body if any(_is_other_report(each, [name], header, sample) for each in named)
            ]
    if any(_category(name) == "findings" for name in body):
        whole = []
        is_clear = not any(_is_other_report(name, body, header, sample) for name in named if name in prose)
    else:
        vague = [name for name in names if _category(name) in _BODY_SECTIONS and name not in body]
        others = [name for name in prose if name not in context]
        whole = named or (vague if body else others or vague or [name for name in context if name in prose])
        is_only_words = len(names) == 1 and any(map(is_statement, cells[names[0]]))
        whole = names if is_only_words or header.names == ("1",) else whole
        is_clear = len(whole) == 1 or bool(body and set(whole) <= set(vague))
    chosen = [*whole, *body, *context]
    if not is_clear or any(
        _says_more(name, chosen, header, sample) for name in parts if name not in (*named, *chosen)
    ):
        raise InputError(
            f"{source}: say which columns hold the text, with --text-column. "
            f"The columns are: {listed(header.names)}"
        )
    places = {category: place for place, category in enumerate(_SECTION_ORDER)}
    return sorted(dict.fromkeys(chosen), key=lambda name: places.get(_category(name) or "", -1))


def _may_be_part(name: str, cells: Sequence[str]) -> bool:
    is_about = not _ABOUT_WORDS.isdisjoint(map(str.upper, _NAME_WORD.findall(name)))
    return bool(_PART_NAME.search(column_key(name))) and any(map(is_statement, cells)) and not is_about


def _says_more(name: str, chosen: Sequence[str], header: Header, sample: Sequence[Sequence[str]]) -> bool:
    """Whether a column has text that the chosen ones lack."""
    rows = (Cells(header, row) for row in sample)
    return any(
        not is_missing(row[name]) and all(row[name].strip() not in row[each] for each in chosen)
        for row in rows
    )


def _is_other_report(name: str, body: Sequence[str], header: Header, sample: Sequence[Sequence[str]]) -> bool:
    """Whether a column named like a whole report has text where the sections have none, or other text."""
    for row in sample:
        cells = Cells(header, row)
        whole = "".join(cells[name].split())
        if whole and not any(
            part and part in whole for part in ("".join(cells[each].split()) for each in body)
        ):
            return True
    return False


def _reads_as_words(cell: str) -> bool:
    return any(word.strip(".,:;()").isalpha() for word in cell.split(maxsplit=20))
