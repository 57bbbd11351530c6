"""A user's vocabulary of concepts: an OBO ontology, or a table of id, name and synonyms."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from spacy_clinnlp.corpus.lines import numbered_lines
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.reading.reports import read_rows
from spacy_clinnlp.tables.records import ReadOptions
from spacy_clinnlp.text.linking.concept_names import plain_words

_CLAUSE = re.compile(r"([\w-]+):\s*+(.*)")
# A value ends at its comment or at its trailing modifiers.
_VALUE = re.compile(r"(?:\\.|(?!\s[!{]).)*+")
_SYNONYM = re.compile(r'"((?:\\.|[^"\\])*+)"\s*(\w*)')
_ESCAPES = {"n": " ", "t": " ", "W": " "}


def read_vocabulary(path: Path) -> dict[str, list[str]]:
    """Each id's name and then its synonyms. Rows or terms that share an id add to its synonyms."""
    concepts: dict[str, list[str]] = {}
    is_obo = ".obo" in path.name.lower()
    for number, (place, key, names) in enumerate(_terms(path) if is_obo else _rows(path), start=1):
        if not key or not (key in concepts or plain_words(names[0])):
            place = place or _line_of(path, number, key or names[0])
            raise InputError(f"{place}: the concept has no {'name' if key else 'id'}.")
        concepts.setdefault(key, []).extend(filter(None, names))
    if not concepts:
        raise InputError(f"{path}: holds no concept.")
    return concepts


def _rows(path: Path) -> Iterator[tuple[str, str, list[str]]]:
    for row in read_rows(path, ReadOptions(required=["id", "name"])):
        cells = [row[column] for column in row if column.strip().lower().startswith("synonym")]
        synonyms = [part for cell in cells for part in re.split(r"[|\n]" if "|" in cell else "[;\n]", cell)]
        yield "", row["id"].strip(), [" ".join(name.split()) for name in (row["name"], *synonyms)]


def _line_of(path: Path, record: int, cell: str) -> str:
    """Titles, blank lines and cells of several lines can put a record further down than its number says."""
    lines = numbered_lines(path) if path.suffix.lower() in (".csv", ".tsv", ".txt") else ()
    places = (place for place, line in islice(lines, record, None) if line and cell in line)
    return next(places, f"{path}, record {record}")


def _terms(path: Path) -> Iterator[tuple[str, str, list[str]]]:
    """The terms that are not obsolete, with their exact synonyms: the other kinds mean something else."""
    for place, clauses in _stanzas(path):
        values, synonyms = {}, []
        for line, tag, value in clauses:
            if tag in ("synonym", "exact_synonym"):
                if not (match := _SYNONYM.match(value)):
                    raise InputError(f"{line}: a synonym needs a quotation mark at each end.")
                if tag == "exact_synonym" or match[2] == "EXACT":
                    synonyms.append(_unescaped(match[1]))
            elif tag in ("id", "name", "is_obsolete"):
                if tag in values:
                    raise InputError(f"{line}: a second {tag}. Is a [Term] line missing?")
                values[tag] = _unescaped(_VALUE.findall(value)[0])
        if values.get("is_obsolete") != "true":
            yield place, values.get("id", ""), [values.get("name", ""), *synonyms]


def _stanzas(path: Path) -> Iterator[tuple[str, list[tuple[str, str, str]]]]:
    opening, clauses = "", []
    for place, line in numbered_lines(path):
        if match := _CLAUSE.fullmatch(line):
            clauses.append((place, match[1], match[2]))
        elif re.fullmatch(r"\[\w+\]", line):
            if opening:
                yield opening, clauses
            opening, clauses = place if line == "[Term]" else "", []
        elif line and not line.startswith("!"):
            raise InputError(f"{place}: should be a stanza such as [Term], or a tag, a colon and a value.")
    if opening:
        yield opening, clauses


def _unescaped(value: str) -> str:
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), value).strip()
