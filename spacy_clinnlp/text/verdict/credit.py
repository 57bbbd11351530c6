"""Whether a piece that approves or denies also says something that this does not cover."""

from spacy_clinnlp.text.grammar.classes import (
    CUE,
    LEVEL,
    MARK,
    MEASURED,
    NUMBER,
    PART,
    SIGHTING,
)
from spacy_clinnlp.text.grammar.parse import Sentence
from spacy_clinnlp.text.verdict.parts import is_placed, parts_in
from spacy_clinnlp.text.verdict.pieces import CREDIT, Piece
from spacy_clinnlp.text.verdict.sheet import VARIANT, Sheet
from spacy_clinnlp.text.verdict.vocabulary import (
    APPROVAL,
    BODY,
    CLERICAL,
    DOES,
    FIRM,
    LOCAL,
    MASKED,
    NORMAL,
    PERFORMED,
    PLACING,
    PROCEDURE,
    PROPERTY,
    SHOWS,
    VITAL,
)

_REACH_OF_PART = 12


def goes_beyond_credit(sheet: Sheet, sentence: Sentence, piece: Piece, credit: int) -> bool:
    return bool(
        _misplaces_part(sheet, piece, credit)
        or _says_more(sheet, piece, credit)
        or _brings_in_a_thing(sheet, piece, credit)
        or (piece.weight & NUMBER and _counts_parts(sheet, piece))
        or (piece.weight & LOCAL and _is_out_of_place(sheet, sentence, piece))
    )


def _misplaces_part(sheet: Sheet, piece: Piece, credit: int) -> bool:
    """A denial does not mend "the stomach is in the chest", and nor does a "normal" in front of it."""
    verb = piece.verb
    if verb is None or piece.weight & (VITAL | PROCEDURE) or sheet.weight_of(verb, piece.end) & APPROVAL:
        return False
    return bool(
        sheet.weight_of(piece.start, verb) & BODY
        and sheet.weight_of(verb + 1, verb + 2) & PLACING
        and sheet.weight_of(verb + 1, credit if credit > verb else piece.end) & BODY
    )


def _says_more(sheet: Sheet, piece: Piece, credit: int) -> bool:
    """A "normal" in the subject does not cover what the verb then says: "normal flow ends at the knee"."""
    verb = piece.verb
    if verb is None or verb < credit or not sheet.weights[credit] & APPROVAL:
        return False
    said = sheet.weight_of(verb, piece.end)
    return bool(said & BODY) and not said & (CREDIT | SIGHTING | PERFORMED | SHOWS | MASKED | CUE)


def _brings_in_a_thing(sheet: Sheet, piece: Piece, credit: int) -> bool:
    """ "A sharp line" and "a smooth ring" are things that were found, however kindly they are described."""
    if sheet.weights[credit] & (NORMAL | VARIANT) or not sheet.weights[credit] & APPROVAL:
        return False
    if sheet.parse.word(credit - 1) not in ("a", "an"):
        return False
    end = sheet.first(PLACING | DOES, credit + 1, piece.end) or piece.end
    named = sheet.weight_of(credit, end)
    return end < piece.end and not named & (PART | PROPERTY | VITAL | PROCEDURE | CLERICAL | MEASURED)


def _counts_parts(sheet: Sheet, piece: Piece) -> bool:
    """ "Three walls move normally" leaves others that do not. The rules list the counts that are right."""
    for i in range(piece.start, piece.end - 1):
        if sheet.weights[i] & NUMBER and not sheet.classes[i] & (FIRM | LEVEL | MEASURED):
            noun = i + 1 + bool(sheet.weights[i + 1] & APPROVAL)
            is_plural = sheet.weight_of(noun, noun + 1) & BODY and sheet.lower[noun].endswith(("s", "i"))
            before = sheet.parse.word(i - 1)
            is_label = sheet.parse.classes_in(max(i - 1, piece.start), i) & (PART | LEVEL | NUMBER | MARK)
            if is_plural and before not in ("all", "the") and not is_label:
                return True
    return False


def _is_out_of_place(sheet: Sheet, sentence: Sentence, piece: Piece) -> bool:
    """Some praise holds only of some parts: a sinus may be "air-filled", and a bile duct may not."""
    word = sheet.first(LOCAL, piece.start, piece.end) or 0
    floor, end = max(sentence.start, word - _REACH_OF_PART), min(piece.end, word + _REACH_OF_PART)
    parts = list(parts_in(sheet.parse, floor, end))
    parts = [(i, part) for i, part in parts if is_placed(part)] or parts
    own = [part for i, part in parts if not sentence.body <= i < piece.start] or [part for _, part in parts]
    return all(part.within.isdisjoint(sheet.wording(word).homes) for part in own)
