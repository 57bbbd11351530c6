"""Lesions that a sentence takes for granted, even as it denies or praises: "free of the mass"."""

from spacy_clinnlp.text.grammar.classes import LEVEL, PART, SEVERITY, SIDE
from spacy_clinnlp.text.grammar.parse import Parse, Sentence
from spacy_clinnlp.text.verdict.parts import parts_in
from spacy_clinnlp.text.verdict.sheet import Judgement, Sheet
from spacy_clinnlp.text.verdict.vocabulary import EARLIER, LESION

TAKEN_FOR_GRANTED = Judgement("unrecognized", "taken_for_granted")

_IN_NAME = PART | SIDE | SEVERITY | LEVEL
_LONGEST_NAME = 5
# This keeps the work linear in a long report.
_REACH_OF_TOPIC = 150


def is_definite(parse: Parse, i: int) -> bool:
    """Whether a noun has a "the", with nothing between them but its place and grade."""
    floor = max(i - _LONGEST_NAME, 0)
    while i > floor and parse.classes[i - 1] & _IN_NAME:
        i -= 1
    return parse.word(i - 1) in ("the", "this", "these")


def grants_a_lesion(sheet: Sheet, sentence: Sentence) -> bool:
    """As in "no fluid in the cavity", in a report that names no part which has one."""
    parse = sheet.parse
    if sentence.classes & EARLIER:
        return False
    for i in parse.having(LESION, sentence.start, sentence.end):
        is_part = parse.classes[i] & parse.classes[i - 1] & PART
        if is_definite(parse, i) and not is_part and not parse.classes_in(i + 1, i + 2) & PART:
            homes = sheet.wording(i).homes
            near = parts_in(parse, max(i - _REACH_OF_TOPIC, 0), sentence.end)
            if all(part.within.isdisjoint(homes) for _, part in near):
                return True
    return False
