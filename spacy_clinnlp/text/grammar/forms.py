"""Cues in forms, tables and lists, where a label asks and what follows it answers."""

from collections.abc import Sequence
from itertools import pairwise

from spacy_clinnlp.text.grammar.classes import (
    ADVERB,
    CUE,
    DEFINITE,
    FILLER,
    FINDING,
    NUMBER,
    PREPOSITION,
    QUALIFIER,
    SIGHTING,
    STOP,
    SUBJECT,
    TRIGGER,
    VERB,
)
from spacy_clinnlp.text.grammar.forward import Forward
from spacy_clinnlp.text.grammar.heads import Range
from spacy_clinnlp.text.grammar.parse import Parse, Phrase, Sentence
from spacy_clinnlp.text.grammar.triggers import Trigger
from spacy_clinnlp.text.sentences import BULLETS

_LONGEST_LABEL = 8
_LONGEST_ANSWERS = 24
_LONGEST_ROW = 60
_STEM = 6
_PADDING = TRIGGER | ADVERB | DEFINITE | FILLER | PREPOSITION | SIGHTING | SUBJECT | VERB


def answered_label(parse: Parse, line: Sentence, answer: Phrase[Trigger]) -> list[Range]:
    """The label of the line that an answer such as "[x] No" stands on."""
    body = _body(parse, line)
    return [(line.start, body - 1)] if line.start < body <= answer.end else []


def _body(parse: Parse, line: Sentence) -> int:
    """Where a line goes on after its label and a colon or dash, or else its start."""
    if line.body > line.start:
        return line.body
    for i in range(line.start + 1, min(line.end, line.start + _LONGEST_LABEL)):
        if parse.lower[i] == "-" and i in parse.triggers:
            return i + 1
    return line.start


def is_whole_answer(parse: Parse, line: Sentence, cue: Phrase[Trigger]) -> bool:
    """Whether all that follows a label is a denial of it: "patient denies", "lifetime history negative".

    In "Pneumonia: cultures negative", it is of something else.
    """
    end = line.items[-1].end
    if end - line.start > 2 * _LONGEST_LABEL or not line.start < (body := _body(parse, line)) <= cue.start:
        return False
    if parse.classes_in(body, end) & (FINDING | STOP):
        return False
    for one in line.triggers:
        if one.start >= body and one.meaning.type in ("pseudo", "shield"):
            return False
    subject = cue.start - 1 - parse.plays(cue.start - 1, "copula")
    if cue.end == end and parse.plays(subject, "answer"):
        return True
    for i in range(body, end):
        if not (parse.classes[i] & _PADDING or parse.plays(i, "answer") or parse.lower[i].endswith("ly")):
            return False
    return True


def listed_below(
    parse: Parse, lines: Sequence[Sentence], cue: Trigger, joints: dict[int, bool]
) -> list[Range]:
    """The items under a line such as "Denies the following:"."""
    ranges: list[Range] = []
    for line in lines:
        first = parse.lower[line.start]
        marker = 1 if first in BULLETS else 2 if first.isdigit() and line.start + 2 < line.end else 0
        if parse.lower[line.end - 1] != ":":
            ranges += Forward(parse, cue, line.start + marker).reach(line.items, 0, joints)
    return ranges


def repeated_label(parse: Parse, start: int, colon: int, covered: list[Range]) -> list[Range]:
    """The label of "Effusion: no effusion" or "Effusion: no evidence", which states nothing itself."""
    lower, classes = parse.lower, parse.classes
    if not 0 < colon - start <= _LONGEST_LABEL:
        return []
    denied = [i for first, last in covered for i in range(first, last) if lower[i].isalpha()]
    if all(
        classes[i] & (FILLER | SIGHTING | PREPOSITION | QUALIFIER) and not classes[i] & TRIGGER
        for i in denied
    ):
        return [(start, colon)]
    stems = {lower[i][:_STEM] for i in denied}
    repeated = [i for i in range(start, colon) if lower[i][:_STEM] in stems and len(lower[i]) > 3]
    return [(start, repeated[-1] + 1)] if repeated else []


def is_one_answer_of_two(parse: Parse, line: Sentence, answer: Phrase[Trigger]) -> bool:
    """Whether a label has another answer that is no denial, for the other side or in another column.

    "Effusion: none on the right, moderate on the left" and "Effusion | No | Yes" both leave an effusion.
    """
    if line.end - line.start > _LONGEST_ANSWERS:
        return False
    words = parse.lower[line.start : line.end]
    cells = cells_of(parse, line) if "|" in words else []
    if not cells and line.start < line.body <= answer.start and "left" in words and "right" in words:
        cells = [(max(item.start, line.body), item.end) for item in line.items]
    return any(affirms(parse, start, end) for start, end in cells)


def cells_of(parse: Parse, line: Sentence) -> list[Range]:
    """The cells of a table's row that follow its first bar, but for a bar that opens or closes the row."""
    bars = [
        i for i in range(line.start + 1, min(line.end, line.start + _LONGEST_ROW)) if parse.lower[i] == "|"
    ]
    return [(bar + 1, end) for bar, end in pairwise([*bars, line.end]) if bar + 1 < line.end]


def affirms(parse: Parse, start: int, end: int) -> bool:
    if parse.classes_in(start, end) & CUE:
        return False
    return any(
        parse.plays(i, "affirmation") or (parse.classes[i] & NUMBER and parse.lower[i] != "0")
        for i in range(start, end)
    )
