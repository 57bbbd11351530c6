"""Headings, lists and tables as plain lines that mean the same, whatever format they came in."""

import re
from collections.abc import Iterator, Sequence

from spacy_clinnlp.tables.reading.columns import is_statement, names_report, section_of
from spacy_clinnlp.tables.reading.documents.content import BARE_ANSWER, Unreadable, closed, statement
from spacy_clinnlp.tables.reading.identifiers import names_record

Rows = Sequence[Sequence[str]]

# Names of columns that add nothing to their cells: under "Finding | Result" stands "Effusion | None".
_PLAIN_COLUMN = re.compile(
    r"(?:finding|observation|result|value|status|comment|description|detail|answer|question|item|name"
    r"|structure|organ|region|parameter|measurement|assessment|appearance|presence|unit)s?"
    r"|present|seen|current|today|[\W_]*",
    re.IGNORECASE,
)
_SIDE = re.compile("left|right|bilateral", re.IGNORECASE)
_BLANK_LINES = re.compile(r"\n{3,}")
_INVISIBLE = str.maketrans({"\xad": None, "\u200b": None, "\ufeff": None, "\xa0": " ", "\u2011": "-"})
_LONGEST_LABEL, _LONGEST_HEADING = 3, 40


def tidy(text: str) -> str:
    """The text as it is seen: no soft hyphens, and no spaces or runs of empty lines at the ends of lines."""
    lines = map(str.strip, text.translate(_INVISIBLE).splitlines())
    return _BLANK_LINES.sub("\n\n", "\n".join(lines)).strip()


def heading(text: str) -> str:
    """A heading with the colon that plain text needs. A longer one is a title or a statement.

    >>> heading("Impression"), heading("CT of the chest, with contrast")
    ('Impression:', 'CT of the chest, with contrast')
    """
    text = " ".join(text.split())
    is_label = text[-1:].isalpha() and ":" not in text and len(text.split()) <= _LONGEST_LABEL
    return f"{text}:" if is_label or (text[-1:].isalpha() and ":" not in text and section_of(text)) else text


def table(rows: Rows, *, has_header: bool = False) -> str:
    """Each row as statements. A format that does not mark its header has one if the first row reads so.

    >>> print(table([["Pneumothorax", "No"], ["Effusion", "Small"]]))
    Pneumothorax: No.
    Effusion: Small.
    >>> print(table([["Finding", "Right", "Left"], ["Effusion", "No", "Yes"]]))
    Right Effusion: No. Left Effusion: Yes.
    """
    rows = [cells for row in rows if any(cells := [tidy(cell) for cell in row])]
    if len(rows) > 2 and any(map(names_record, rows[0])) and any(map(names_report, rows[0])):
        raise Unreadable("the document is a table of several reports; save it as CSV or .xlsx")
    if len(rows) < 2 or not _has_header(rows, has_header):
        return "\n".join(map(_plain_row, rows))
    names, *body = rows
    fitting = [row for row in body if len(row) == len(names)]
    # A heading over an empty column may be a statement, as in a form whose first row is merely bold.
    unused = [name for at, name in enumerate(names) if not any(row[at] for row in fitting)]
    lines = [closed(name) for name in unused if not _PLAIN_COLUMN.fullmatch(name)]
    lines += [_named_row(names, row) if len(row) == len(names) else _plain_row(row) for row in body]
    return "\n".join(lines)


def _has_header(rows: Rows, is_marked: bool) -> bool:
    top = rows[0]
    if len(top) < 2 or any("\n" in cell or is_statement(cell) for cell in top):
        return False
    is_known = [bool(_PLAIN_COLUMN.fullmatch(cell) or _SIDE.fullmatch(cell)) for cell in top]
    has_numbers = [any(cell[:1].isdigit() for cell in row) for row in rows]
    is_over_numbers = len(top) > 3 and not has_numbers[0] and all(has_numbers[1:])
    # "Indication | Follow-up" is a row like any other if "Findings" stands under it.
    is_by_section = _are_sections(top) and not any(_are_sections(row[:1]) for row in rows[1:])
    return is_marked or all(is_known) or (len(top) > 2 and is_known[0]) or is_over_numbers or is_by_section


def _are_sections(cells: Sequence[str]) -> bool:
    return all(len(cell) < _LONGEST_HEADING and section_of(cell) for cell in cells)


def _plain_row(row: Sequence[str]) -> str:
    """The first cell names the others, unless the table only places blocks of text side by side."""
    cells = list(filter(None, row))
    if len(cells) == 1:
        return heading(cells[0]) if _are_sections(cells) and "\n" not in cells[0] else closed(cells[0])
    if _are_sections(cells):
        # Nothing tells which of the lines below is whose, so none may fall under "Indication".
        return f"({', '.join(cell.rstrip(':') for cell in cells)})"
    if any(cell.endswith(":") for cell in cells):
        return "".join(f"{cell} " if cell.endswith(":") else f"{closed(cell)}\n" for cell in cells).strip()
    # A form may have several fields to a row: "History | Cough | Findings | Large mass".
    if len(cells) % 2 == 0 and any(_are_sections([cell]) or names_record(cell) for cell in cells[2::2]):
        return "\n".join(map(statement, cells[::2], cells[1::2]))
    label, first, *others = cells
    if "\n" in label or ": " in label or is_statement(label):
        return "\n".join(map(closed, cells))
    # A form may have two questions to a row.
    if (
        all(bool(BARE_ANSWER.fullmatch(cell)) == at % 2 for at, cell in enumerate(cells))
        and len(cells) % 2 == 0
    ):
        return " ".join(map(statement, cells[::2], cells[1::2]))
    label = label.rstrip("?")
    # "Pneumothorax | No | Yes" must not end as a denial, so each word is said of the label again.
    others = [value if any(map(str.isdigit, value)) else f"{label}: {value}" for value in others]
    return " ".join(map(closed, [f"{label}: {first}", *others]))


def _named_row(names: Sequence[str], row: Sequence[str]) -> str:
    pairs = [(name.rstrip(":?"), cell) for name, cell in zip(names, row, strict=True) if cell]
    if any(section_of(name) for name in names if not _PLAIN_COLUMN.fullmatch(name)):
        # Without a heading of its own, a result would be read as a part of the indication beside it.
        headed = (("Findings" if _PLAIN_COLUMN.fullmatch(name) else name, cell) for name, cell in pairs)
        return "\n".join(closed(f"{name}: {cell}") for name, cell in headed)
    if row[0] and _PLAIN_COLUMN.fullmatch(names[0]) and not is_statement(row[0]):
        return " ".join(_about(row[0].rstrip(":?"), pairs[1:]))
    return " ".join(
        closed(cell if _PLAIN_COLUMN.fullmatch(name) else f"{name}: {cell}") for name, cell in pairs
    )


def _about(subject: str, pairs: Sequence[tuple[str, str]]) -> Iterator[str]:
    """What a row says of its subject. In "Nodule | Calcified: No", the "No" is not about the nodule."""
    answers: list[str] = []
    details: list[str] = []
    for name, cell in pairs:
        if name.lower() in ("unit", "units") and answers:
            answers[-1] += f" {cell}"
        elif _PLAIN_COLUMN.fullmatch(name):
            answers.append(f"{subject}: {cell}")
        elif _SIDE.fullmatch(name):
            answers.append(f"{name} {subject}: {cell}")
        else:
            details.append(f"{name}: {cell}")
    return map(closed, [*(answers or [subject]), *details])
