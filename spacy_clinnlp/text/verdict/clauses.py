"""Whether a clause affirms nothing but what is normal, or tells only of the study and its paperwork."""

from spacy_clinnlp.text.grammar.classes import (
    LEVEL,
    NUMBER,
    PART,
    SIGHTING,
)
from spacy_clinnlp.text.grammar.parse import Clause, Sentence
from spacy_clinnlp.text.verdict.credit import goes_beyond_credit
from spacy_clinnlp.text.verdict.neutral import is_neutral
from spacy_clinnlp.text.verdict.pieces import CREDIT, THING, Piece, closing_piece, pieces_of, predicate_of
from spacy_clinnlp.text.verdict.sheet import STRANGE, Judgement, Sheet
from spacy_clinnlp.text.verdict.strange import is_excused, is_in_name, is_name
from spacy_clinnlp.text.verdict.vocabulary import (
    APPROVAL,
    BODY,
    CLERICAL,
    DOES,
    EXAM,
    GIVEN,
    LIFE,
    LINKING,
    MASKED,
    NORMAL,
    PERFORMED,
    PLACING,
    PROCEDURE,
    SHOWS,
    SOUND,
    SUBSTANCE,
    VITAL,
)

UNKNOWN_WORD = Judgement("unrecognized", "unknown_word")
NOT_CALLED_NORMAL = Judgement("unrecognized", "not_called_normal")

_MOST_STRANGE = 3


def judge_clause(
    sheet: Sheet, sentence: Sentence, clause: Clause, previous: Clause | None
) -> Judgement | None:
    """The fault in a clause, or None if it has none."""
    start = max(clause.start, sentence.body)
    if start >= clause.end:
        return None
    weight = sheet.weight_of(start, clause.end)
    if previous and previous.classes & APPROVAL and _says_the_same(sheet, start, weight):
        return None
    if _tells_of_technique(sheet, start, clause.end, weight) and not _goes_on_to_act(sheet, clause):
        is_doubtful = weight & STRANGE and _describes_part(sheet, start, clause.end)
        return UNKNOWN_WORD._replace(is_excusable=True) if is_doubtful else None
    pieces = pieces_of(sheet, clause, start)
    if not pieces:
        return None
    main = next((piece for piece in pieces if piece.verb is not None), None) or closing_piece(sheet, pieces)
    predicate = predicate_of(sheet, main)
    said = _said_before(sheet, clause, previous) if previous else 0
    for piece in pieces:
        if piece.weight & LINKING:
            said &= ~NORMAL
        is_subject = piece.start <= main.start
        fault = _judge_piece(sheet, sentence, piece, main, predicate if is_subject else 0, said)
        if fault:
            return fault
        if piece.credit is not None:
            said = sheet.weights[piece.credit] & CREDIT | SOUND * bool(piece.weight & NORMAL)
    return None


def _said_before(sheet: Sheet, clause: Clause, previous: Clause) -> int:
    """A list of places may run on into the next clause: "no clot in the main, left or right artery"."""
    if (
        (clause.verb is not None and sheet.weights[clause.verb] & DOES)
        or clause.items[0].follows_stop
        or sheet.weights[previous.end - 1] & CREDIT
    ):
        return 0
    weight = sheet.weight_of(previous.start, previous.end)
    return weight & CREDIT & ~NORMAL if weight & PLACING else 0


def _says_the_same(sheet: Sheet, start: int, weight: int) -> bool:
    """As in "both breasts are normal, as are the axillae"."""
    is_echo = sheet.lower[start] in ("as", "so") and sheet.parse.word(start + 1) in ("are", "is")
    return is_echo and not weight & (STRANGE | NUMBER)


def _tells_of_technique(sheet: Sheet, start: int, end: int, weight: int) -> bool:
    """ "Axial images were obtained" may go on in any words, but not to say what the images show."""
    if not (weight & PERFORMED and (weight & EXAM or (weight & GIVEN and not weight & SIGHTING))):
        return False
    shows = sheet.first(SHOWS, start, end)
    return shows is None or not sheet.weight_of(shows + 1, end) & (THING | STRANGE | MASKED)


def _describes_part(sheet: Sheet, start: int, end: int) -> bool:
    """Even technique may say what is wrong: "images were obtained of the shattered pelvis"."""
    for i in range(start, end):
        if not sheet.weights[i] & STRANGE or sheet.weights[i] & SUBSTANCE:
            continue
        beside = sheet.weight_of(max(i - 1, start), min(i + 2, end))
        if sheet.weight_of(i + 1, min(i + 2, end)) & PART:
            # In "multiparametric prostate MRI", it is said of the exam.
            beside |= sheet.weight_of(i + 2, min(i + 3, end)) & PROCEDURE
        is_beside = beside & PART and not beside & (LEVEL | PROCEDURE)
        is_name = sheet.ends_like("adjective_ending", i) or sheet.ends_like("noun_ending", i)
        if is_beside and not (is_name or sheet.is_misspelt(i)):
            return True
    return False


def _goes_on_to_act(sheet: Sheet, clause: Clause) -> bool:
    """As in "barium was given and trickled into the lungs"."""
    for item in clause.items[1:]:
        weight, first = sheet.weight_of(item.start, item.end), sheet.weight_of(item.start, item.start + 1)
        is_verb = first & DOES or (not first & PROCEDURE and sheet.parse.word(item.start).endswith("ed"))
        if is_verb and weight & BODY and not weight & (PERFORMED | EXAM):
            return True
    return False


def _judge_piece(
    sheet: Sheet, sentence: Sentence, piece: Piece, main: Piece, predicate: int, said: int
) -> Judgement | None:
    """`predicate` is what the clause says of the piece, and `said` what it has said in front of it."""
    if piece.weight & STRANGE:
        strange = [
            i
            for i in range(piece.start, piece.end)
            if sheet.weights[i] & STRANGE and not sheet.is_misspelt(i)
        ]
        is_message = sentence.classes & CLERICAL and not piece.weight & BODY
        if sheet.weight_of(sentence.start, sentence.body) & (APPROVAL | LIFE | PROCEDURE):
            strange = [i for i in strange if sheet.lower[i] != "yes"]
        if is_message:
            strange = [i for i in strange if not is_name(sheet, sentence, i)]
        if len(strange) <= _MOST_STRANGE + (piece.credit is not None):
            strange = [i for i in strange if not is_excused(sheet, i, piece, main, predicate, said)]
        if strange:
            return UNKNOWN_WORD._replace(is_excusable=all(is_in_name(sheet, i, piece) for i in strange))
    if piece.credit is not None:
        return NOT_CALLED_NORMAL if goes_beyond_credit(sheet, sentence, piece, piece.credit) else None
    if predicate:
        return None
    if said and piece.verb is None and _goes_on(sheet, piece):
        return None
    if said & NORMAL and piece.joint == "and" and piece is main and sheet.weights[piece.end - 1] & SIGHTING:
        # "Normal renal and bladder activity is present."
        return None
    return None if is_neutral(sheet, sentence, piece, main) else NOT_CALLED_NORMAL


def _ends_in_bare_size(sheet: Sheet, piece: Piece) -> bool:
    """As in "normal liver, spleen 19"."""
    number = sheet.first(NUMBER, piece.start + 1, piece.end)
    if number is None or sheet.weight_of(number + 1, piece.end) & THING:
        return False
    return bool(sheet.weights[number - 1] & PART and not sheet.classes[number] & (LEVEL | PART))


def _goes_on(sheet: Sheet, piece: Piece) -> bool:
    """Whether a piece is one more item of what was approved: "normal in size, shape and position"."""
    is_fresh = piece.joint == "," or piece.weight & LINKING
    if piece.weight & LINKING and piece.weight & VITAL and not piece.weight & (LIFE | PROCEDURE):
        return False
    if is_fresh and piece.weight & NUMBER and _ends_in_bare_size(sheet, piece):
        return False
    place = sheet.first(PLACING, piece.start + 1, piece.end) if is_fresh and piece.weight & BODY else None
    if place is None or sheet.lower[place] in ("from", "of", "to"):
        return True
    # "Normal lungs, stomach in the chest."
    return not (sheet.weights[place - 1] & BODY and sheet.weight_of(place, piece.end) & BODY)
