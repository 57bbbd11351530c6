"""Items that describe a finding which is still to come: "small left | and large right effusions"."""

from collections.abc import Sequence

from spacy_clinnlp.text.findings.found import Found, Piece
from spacy_clinnlp.text.findings.groups import PLACE, SAID, is_adjective
from spacy_clinnlp.text.grammar.classes import CUE, PREDICATE, SUBJECT
from spacy_clinnlp.text.grammar.parse import Parse

_LONGEST_DESCRIPTION = 4


def leads_on(parse: Parse, pieces: Sequence[Piece], position: int) -> bool:
    """Whether the next items go on with one description, up to a finding."""
    for piece in pieces[position + 1 : position + _LONGEST_DESCRIPTION]:
        item, first = piece.item, piece.groups[0]
        if item.follows_stop or first.lead or parse.classes[item.start] & (CUE | SUBJECT):
            break
        if first.heads and (first.parts or any(head.meaning.is_noun for head in first.heads)):
            return True
        if len(piece.groups) > 1 or parse.classes[item.end - 1] & PREDICATE:
            break
    return False


def is_half(parse: Parse, piece: Piece, current: Found | None, *, was_in_place: bool) -> bool:
    """Whether an item may be the first half of a description: "small left" of "and right effusions"."""
    group, end = piece.groups[0], piece.item.end
    if len(piece.groups) > 1 or group.lead in (SAID, PLACE) or group.normal is not None or piece.has_verb:
        return False
    if current and parse.word(end) == "," and (group.change or group.sizes) and not group.has_article:
        return False
    if not group.parts or group.parts[0].end < end or is_adjective(parse, end):
        return not (was_in_place and not group.parts and parse.word(end) == ",")
    # A part's own noun may be half too: "rib and clavicle fractures".
    return not (
        was_in_place or group.has_article or parse.lower[end - 1].endswith("s") or parse.word(end) == ","
    )
