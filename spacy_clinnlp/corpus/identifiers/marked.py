"""Passages in which each identifier is marked, as in `Seen by Dr. [[name|Osei]].`"""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.rules.identifiers import KINDS

# Written for the project and model-labelled. Every person in them is invented.
PASSAGES = Path(__file__).with_name("passages")
OPTIONAL = "opt"  # may be masked or left: a state, a year, a room

_MARK = re.compile(r"\[\[(\w+)\|(.*?)\]\]", re.DOTALL)
_BETWEEN_PASSAGES = re.compile(r"^----[ \t]*$", re.MULTILINE)


class Piece(NamedTuple):
    """An identifier, or with no kind the text between two."""

    text: str
    kind: str = ""


Passage = list[Piece]


def text_of(passage: Passage) -> str:
    return "".join(piece.text for piece in passage)


def spans_of(passage: Passage) -> list[tuple[int, int, str]]:
    spans, start = [], 0
    for text, kind in passage:
        if kind:
            spans.append((start, start + len(text), kind))
        start += len(text)
    return spans


def from_spans(text: str, spans: Iterable[tuple[int, int, str]]) -> Passage:
    """Of spans that overlap, the first is kept."""
    passage: Passage = []
    done = 0
    for start, end, kind in sorted(spans):
        if start >= done:
            passage += Piece(text[done:start]), Piece(text[start:end], kind)
            done = end
    return [piece for piece in (*passage, Piece(text[done:])) if piece.text]


def parse(block: str) -> Passage:
    """
    >>> parse("Seen by Dr. [[name|Osei]].")
    [Piece(text='Seen by Dr. ', kind=''), Piece(text='Osei', kind='name'), Piece(text='.', kind='')]
    """
    passage: Passage = []
    done = 0
    for mark in _MARK.finditer(block):
        passage += Piece(block[done : mark.start()]), Piece(mark[2], mark[1])
        done = mark.end()
    return [piece for piece in (*passage, Piece(block[done:])) if piece.text]


def read_passages(path: Path) -> list[Passage]:
    """The passages of a text file, or of those in a folder. A line of four hyphens stands between two."""
    if path.is_dir():
        return [passage for file in sorted(path.glob("*.txt")) for passage in read_passages(file)]
    try:
        content = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeError:
        raise InputError(f"{path}: save it as UTF-8.") from None
    passages = [parse(block.strip()) for block in _BETWEEN_PASSAGES.split(content) if block.strip()]
    for number, passage in enumerate(passages, 1):
        # The message quotes nothing, since a mistyped mark may have the identifier in place of its kind.
        if any(kind not in ("", OPTIONAL, *KINDS) or "[[" in text for text, kind in passage):
            raise InputError(
                f"{path}, passage {number}: write each mark as [[kind|text]], with one of the kinds "
                f"{', '.join(KINDS)} or {OPTIONAL}."
            )
    return passages
