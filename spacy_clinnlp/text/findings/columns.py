"""Forms and tables whose answers stand in columns: "Effusion | No | Yes" under "| Right | Left"."""

from collections.abc import Sequence
from itertools import takewhile

from spacy_clinnlp.text.findings.found import Found
from spacy_clinnlp.text.findings.groups import Group
from spacy_clinnlp.text.grammar.classes import CUE, DENIED, FINDING, NUMBER, SIDE
from spacy_clinnlp.text.grammar.forms import affirms, cells_of
from spacy_clinnlp.text.grammar.parse import Parse

_LONGEST_TABLE = 40


def is_denied_answer(parse: Parse, found: Found, answer: Sequence[Group]) -> bool:
    """In "Effusion: right none, left small", the first answer says nothing of where the effusion is."""
    if parse.word(found.end) != ":" or parse.classes[found.start] & DENIED:
        return False
    words = parse.lower[answer[0].start : answer[-1].end]
    return len(answer) == 1 and bool(answer[0].side) and not {"absent", "no", "none"}.isdisjoint(words)


def side_by_column(parse: Parse, found: Found) -> str | None:
    """The side of the columns that affirm a row's finding."""
    index = found.piece.sentence
    cells = cells_of(parse, parse.sentences[index])
    for line in reversed(parse.sentences[max(index - _LONGEST_TABLE, 0) : index]):
        headings = cells_of(parse, line)
        if not headings:
            break
        if line.classes & SIDE and not line.classes & (CUE | FINDING):
            # A header may have no cell over the labels, so the columns are counted from the right.
            pairs = zip(reversed(headings), reversed(cells), strict=False)
            sides = {_side(parse, *heading) for heading, cell in pairs if affirms(parse, *cell)} - {None}
            return "bilateral" if len(sides) > 1 else next(iter(sides), None)
    return None


def heads_denials(parse: Parse, found: Found) -> bool:
    """Whether a finding is only the heading of a column in which every row says "no"."""
    index, lines = found.piece.sentence, parse.sentences
    headings = cells_of(parse, lines[index])
    if len(headings) < 2 or lines[index].classes & (NUMBER | SIDE):
        return False
    column = next((n for n, cell in enumerate(headings) if cell == (found.start, found.end)), None)
    if column is None:
        return False
    rows = takewhile(bool, (cells_of(parse, line) for line in lines[index + 1 : index + _LONGEST_TABLE]))
    answers = [parse.lower[slice(*row[column])] if column < len(row) else [] for row in rows]
    return bool(answers) and all(answer in (["no"], ["n"]) for answer in answers)


def _side(parse: Parse, start: int, end: int) -> str | None:
    terms = (parse.meanings[i].get("findings") for i in parse.having(SIDE, start, end))
    return next((term.side for term in terms if term), None)
