"""Forms and tables that give an answer for each side: "Effusion | No | Yes" under "| Right | Left"."""

from collections.abc import Sequence

from spacy_clinnlp.text.findings.found import Found
from spacy_clinnlp.text.findings.groups import Group
from spacy_clinnlp.text.grammar.classes import CUE, DENIED, FINDING, SIDE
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


def _side(parse: Parse, start: int, end: int) -> str | None:
    terms = (parse.meanings[i].get("findings") for i in parse.having(SIDE, start, end))
    return next((term.side for term in terms if term), None)
