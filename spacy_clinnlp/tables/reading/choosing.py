"""Choosing the columns that hold a table's text, so that no prose is passed over."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.reading.columns import (
    BODY_SECTIONS,
    PART_NAME,
    category,
    holds_file,
    is_detail,
    is_missing,
    is_prose,
    is_sentence,
    is_statement,
    listed,
    names_body,
    names_text,
)
from spacy_clinnlp.tables.reading.identifiers import teller
from spacy_clinnlp.tables.records import Cells, Header, column_key

_SECTION_ORDER = (
    "exam",
    "indication",
    "comparison",
    "technique",
    *BODY_SECTIONS,
    "recommendation",
    "addendum",
)
_CONTEXT_SECTIONS = frozenset(_SECTION_ORDER).difference(BODY_SECTIONS)
_ENDS_SENTENCE = re.compile(r"[^\W\d]{4}\.\s*$")
_LOWER_CASE_WORD = re.compile(r"(?<!\S)[a-z]{2,}\b")
# Open-i's captions and index terms, and a list of what to mask.
_NEVER_TEXT = ("image", "mesh", "problems", "identifiers")
_OUR_TABLE = frozenset(["text", "abnormal", "critical", "summary"])
_SHORTEST_STATEMENT = len("Mass.")
_LETTERS = re.compile(r"[^\W\d_]{2}")


class OtherColumns:
    """The columns beside the text. `used` names those that the user has given another purpose."""

    def __init__(self, header: Header, chosen: Sequence[str], used: Sequence[str]) -> None:
        self._chosen = [position for name in chosen for position in header.positions(name)]
        taken = {*self._chosen, *(position for name in used for position in header.positions(name))}
        if _OUR_TABLE.issubset(header.names):
            # Its summary only repeats the findings of its text.
            taken.update(header.positions("summary"))
        self._others = [
            (position, name, _prose_test(name))
            for position, name in enumerate(header.names)
            if position not in taken and not teller(name) and column_key(name) not in _NEVER_TEXT
        ]

    def with_prose(self, row: Sequence[str]) -> str:
        """The name of a column that says something in this row which the text columns do not, if any."""
        for position, name, says_something in self._others:
            cell = row[position] if position < len(row) else ""
            if len(cell) < _SHORTEST_STATEMENT or not says_something(cell):
                continue
            if not any(_repeats(row[at], cell) for at in self._chosen if at < len(row)):
                return name or str(position + 1)
        return ""


def _prose_test(name: str) -> Callable[[str], bool]:
    """A protocol's name may take many words, so in such a column only whole sentences are prose."""
    if is_detail(name):
        return lambda cell: is_sentence(cell) and len(_LOWER_CASE_WORD.findall(cell[:200])) > 2
    return partial(_says_something, may_be_part=bool(PART_NAME.search(column_key(name))))


def _says_something(cell: str, may_be_part: bool) -> bool:
    """True for "Large right pneumothorax" and "Edema.", and not for a name or "Chest PA and Lateral"."""
    if _ENDS_SENTENCE.search(cell[-20:]) or holds_file(cell) or is_sentence(cell):
        return True
    words = len(cell.split(maxsplit=8))
    return (
        words > 2
        and bool(_LETTERS.search(cell))
        and (may_be_part or words > 8 or len(_LOWER_CASE_WORD.findall(cell)) > 1)
    )


def choose_text_columns(
    header: Header, sample: Sequence[Sequence[str]], source: str, used: Sequence[str] = ()
) -> list[str]:
    """The columns named like a report's sections, and the one obvious column that holds a whole report.

    If any other column holds prose, the user must choose.
    """
    cells = {
        name: [row[position] for row in sample if position < len(row) and not is_missing(row[position])]
        for position, name in enumerate(header.names)
    }
    # A column of numbers or codes is an identifier or a label, whatever its name.
    names = [name for name in header.names if not cells[name] or any(map(_reads_as_words, cells[name]))]
    prose = [
        name
        for name in names
        if 2 * sum(is_prose(cell) or holds_file(cell) for cell in cells[name]) > len(cells[name])
    ]
    body = [name for name in names if names_body(name)]
    context = [name for name in names if category(name) in _CONTEXT_SECTIONS]
    # Beside sections, "notes" are someone's remarks.
    whole = [name for name in names if names_text(name) and not (body and column_key(name) == "notes")]
    if any(name in prose for name in whole):
        whole = [name for name in whole if name in prose]
        # Beside a whole report, a "finding" column of single words holds labels, and a section may be a copy.
        body = [name for name in body if name in prose or category(name) == "impression"]
        body = [name for name in body if not _is_copied(name, whole[0], header, sample)]
    elif any(category(name) == "findings" for name in body):
        whole = []
    elif not whole:
        vague = [name for name in names if category(name) in BODY_SECTIONS and name not in body]
        others = [name for name in prose if name not in context and not teller(name)]
        others = [name for name in others if not is_detail(name)] or others
        is_only_words = len(names) == 1 and any(map(is_statement, cells[names[0]]))
        if body:
            body += vague
        elif is_only_words or header.names == ("1",):
            whole = names
        else:
            whole = others or vague or [name for name in context if name in prose]
    chosen = [*whole, *body, *context]
    if (
        len(whole) > 1
        or not (whole or body)
        or any(map(OtherColumns(header, chosen, used).with_prose, sample))
    ):
        raise InputError(
            f"{source}: say which columns hold the text, with --text-column. "
            f"The columns are: {listed(header.names)}"
        )
    places = {category: place for place, category in enumerate(_SECTION_ORDER)}
    return sorted(dict.fromkeys(chosen), key=lambda name: places.get(category(name) or "", -1))


def _is_copied(name: str, whole: str, header: Header, sample: Sequence[Sequence[str]]) -> bool:
    """Whether a column holds only what was cut out of another."""
    rows = [row for row in (Cells(header, values) for values in sample) if not is_missing(row[name])]
    return bool(rows) and all(_repeats(row[whole], row[name]) for row in rows)


def _repeats(whole: str, part: str) -> bool:
    """Whether a text has these very sentences. "No pneumothorax" does not repeat "pneumothorax"."""
    whole, part = (" ".join(text.split()).rstrip(".") + "." for text in (whole, part))
    return whole.startswith(part) or f". {part}" in whole or f": {part}" in whole


def _reads_as_words(cell: str) -> bool:
    return (
        holds_file(cell)
        or "</" in cell
        or any(word.strip(".,:;()*").isalpha() for word in cell.replace("|", " ").split(maxsplit=20))
    )
