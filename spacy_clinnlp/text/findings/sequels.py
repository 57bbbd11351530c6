"""Words that go on about the last finding: "It measures 8 mm", or the next line of its template."""

from spacy_clinnlp.text.findings.found import Found, Piece
from spacy_clinnlp.text.findings.groups import CAUSE, TIP, WITH, is_adjective
from spacy_clinnlp.text.findings.heads import has_other_noun
from spacy_clinnlp.text.grammar.classes import (
    CUE,
    DENIED,
    FINDING,
    NUMBER,
    PART,
    STATE,
    SUBJECT,
    VERB,
)
from spacy_clinnlp.text.grammar.parse import Clause, Parse, Sentence
from spacy_clinnlp.text.sentences import BULLETS

_OPENING = 3
_LONGEST_TEMPLATE = 120
_LONGEST_TITLE_LINE = 8


def is_sequel(parse: Parse, sentence: Sentence, found: Found) -> bool:
    """Whether a sentence goes on about the last finding: by a pronoun, or as a line of its template."""
    start = sentence.start
    if start - found.end > _LONGEST_TEMPLATE or parse.classes[found.end - 1] & DENIED:
        return False
    if sentence.body > start:
        is_field = parse.any_plays(start, sentence.body, "field")
        return is_field and not parse.classes_in(start, sentence.body) & (PART | FINDING)
    is_line = parse.lower[start] in BULLETS or parse.lower[start - 1] == ":"
    if is_line or (_is_numbered(parse, start) and is_listed(parse, found)):
        return found.is_elided or _heads_template(parse, found)
    end = min(start + _OPENING, sentence.end)
    if parse.plays(start, "pronoun") or parse.any_plays(start, end, "member"):
        return True
    if sentence.classes & NUMBER and parse.any_plays(start, end, "measure"):
        return not parse.classes_in(start, end) & PART
    return bool(found.kind and found.kind.is_device) and parse.any_plays(start, end, "end")


def _heads_template(parse: Parse, found: Found) -> bool:
    """ "Nodule 1:" and "Nodules:" do."""
    line = parse.sentences[found.piece.sentence]
    return line.end - line.start <= _LONGEST_TITLE_LINE and parse.lower[line.end - 1] != "."


def _is_numbered(parse: Parse, start: int) -> bool:
    return parse.lower[start].isdigit() and parse.word(start + 1) in (".", ")")


def begins_line_of_list(parse: Parse, piece: Piece) -> bool:
    start = piece.item.start
    is_marked = parse.lower[start] in BULLETS or _is_numbered(parse, start)
    return is_marked and start == parse.sentences[piece.sentence].start


def is_listed(parse: Parse, found: Found) -> bool:
    """Whether a finding is the heading of a list, or one of its lines."""
    return found.is_elided or parse.word(found.end) == ":"


def keeps_subject(parse: Parse, clause: Clause) -> bool:
    """Whether a clause goes on about the last subject: "and shows a cyst", "but it is enlarged"."""
    start, end = clause.start, clause.items[0].end
    if parse.classes[start] & VERB or parse.plays(start, "pronoun") or parse.lower[start] == "with":
        return True
    is_bare = clause.verb is None and not parse.classes[start] & (CUE | SUBJECT)
    return is_bare and bool(parse.classes[end - 1] & (FINDING | STATE)) and is_adjective(parse, end)


def is_afterthought(parse: Parse, piece: Piece, found: Found) -> bool:
    """Whether an item with no finding goes on about the last one. One with a subject of its own does not."""
    first = piece.groups[0]
    if any(group.lead == TIP for group in piece.groups):
        return True
    if piece.has_later_verb and piece.clause is not found.piece.clause:
        return False
    if first.lead or parse.plays(first.start, "pronoun") or parse.any_plays(first.start, first.end, "member"):
        return True
    if parse.word(found.end) == ":" and begins_line_of_list(parse, piece) and not piece.has_verb:
        return not piece.says_normal
    has_noun = has_other_noun(parse, first.start, first.end)
    if first.parts and first.has_article and piece.has_verb:
        return False
    if not first.names_part:
        return not (has_noun and (first.has_article or first.has_degree or piece.has_verb))
    # A bare place: "nodule, right upper lobe, 8 mm".
    if has_noun or first.has_article or piece.has_verb or piece.says_normal:
        return False
    is_spot = all(part.meaning.part and part.meaning.part.location for part in first.parts)
    return is_spot or not (found.details.names_part or first.sizes or piece.item.joint == "and")


def goes_on_before(parse: Parse, piece: Piece, found: Found, index: int) -> bool:
    """Whether what stands before a new finding is about the last: "which measures 2 cm | with necrosis"."""
    groups = piece.groups
    is_aside = groups[index].lead in (WITH, CAUSE) and not groups[0].names_part
    return is_aside and any(one.sizes for one in groups[:index]) and is_afterthought(parse, piece, found)


def is_in_aside(before: Piece, piece: Piece, found: Found) -> bool:
    """As the last item is in "a sprain, with parting of the deep | and superficial fibers at the femur"."""
    if piece.item.joint != "and" or piece.clause is not before.clause or piece.has_verb:
        return False
    return (
        any(one.lead == WITH and one.start > found.end for one in before.groups) and not piece.groups[0].lead
    )
