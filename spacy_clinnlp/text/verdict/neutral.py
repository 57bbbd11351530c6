"""Whether words that call nothing normal say nothing of the patient either, as a title does."""

from spacy_clinnlp.text.grammar.classes import (
    BEGINS,
    NUMBER,
    PART,
    SIDE,
    SIGHTING,
    SUPPOSED,
)
from spacy_clinnlp.text.grammar.parse import Sentence
from spacy_clinnlp.text.verdict.pieces import THING, Piece
from spacy_clinnlp.text.verdict.sheet import STRANGE, Sheet
from spacy_clinnlp.text.verdict.vocabulary import (
    APPROVAL,
    BODY,
    CLERICAL,
    DOES,
    EXAM,
    LIFE,
    MASKED,
    PERFORMED,
    PLACING,
    PROCEDURE,
    QUANTITY,
    STEADY,
    VITAL,
)


def is_neutral(sheet: Sheet, sentence: Sentence, piece: Piece, main: Piece) -> bool:
    """Whether a piece with nothing to its credit says nothing of the patient, or only what is expected."""
    weight = piece.weight
    if piece.start < main.start:
        # A subject is judged with its verb.
        return not weight & VITAL or bool((weight | main.weight) & (LIFE | PROCEDURE | SUPPOSED))
    label = sheet.weight_of(sentence.start, sentence.body)
    if weight & STEADY and sheet.has_role("change", piece.start, piece.end):
        return False
    if weight & VITAL and _is_called_limited(sheet, piece):
        return False
    if weight & LIFE and not weight & SUPPOSED and _flows_somewhere(sheet, piece):
        return False
    if weight & (SUPPOSED | LIFE) or (label & (LIFE | APPROVAL) and not weight & (THING | NUMBER)):
        return True
    if (
        piece.verb is not None
        and piece.verb >= piece.end - 1 - (sheet.lower[piece.end - 1] == ":")
        and sheet.parse.word(piece.end) != "."
    ):
        # Its predicate follows a stop: "the lungs are | otherwise clear".
        return True
    if weight & QUANTITY and not weight & (PERFORMED | STEADY) and not _ends_in_part_with_range(sheet, piece):
        return False
    if weight & STEADY:
        if sheet.lower[piece.start] in ("it", "they") and not weight & (BODY | EXAM):
            return False
        # In "the left is unchanged", what is unchanged has been left out.
        return not weight & VITAL and bool((weight | label) & (BODY | EXAM) or not weight & SIDE)
    if weight & (PROCEDURE | CLERICAL):
        return not _is_about_the_body(sheet, piece)
    if weight & VITAL or label & VITAL:
        return False
    if not weight & BODY:
        is_statement = weight & (DOES | SIGHTING) or (weight & SIDE and (label & STRANGE or weight & PLACING))
        return not is_statement or bool(
            weight & MASKED or (label & BODY and weight & SIGHTING and not weight & SIDE)
        )
    return _only_names_part(sheet, sentence, piece)


def _is_called_limited(sheet: Sheet, piece: Piece) -> bool:
    """ "Flow is limited" is said of the patient, and "assessment of flow is limited" of the study."""
    if piece.verb is None or sheet.has_role("limitation", piece.start, piece.verb):
        return False
    is_of_study = sheet.weight_of(piece.start, piece.verb) & PROCEDURE
    return not is_of_study and sheet.parse.word(piece.verb + 1) in ("limited", "suboptimal")


def _flows_somewhere(sheet: Sheet, piece: Piece) -> bool:
    """Flow in a part is good news. Flow that "crosses" one, or runs "from" or "into" one, may not be."""
    last = sheet.first(LIFE, piece.start, piece.end) or 0
    while last + 1 < piece.end and sheet.weights[last + 1] & LIFE:
        last += 1
    if piece.verb is not None and piece.verb > last and sheet.lower[piece.verb] in ("lie", "lies"):
        return True
    for i in range(last + 1, piece.end):
        moves = sheet.weights[i] & VITAL and not sheet.weights[i] & LIFE
        if moves or sheet.lower[i] in ("across", "around", "between", "into", "outside"):
            return bool(sheet.weight_of(i + 1, piece.end) & BODY)
    return False


def _ends_in_part_with_range(sheet: Sheet, piece: Piece) -> bool:
    """A wall or a canal has a reference range, but needs no number."""
    last = sheet.weights[piece.end - 1]
    return bool(last & PART and last & QUANTITY)


def _is_about_the_body(sheet: Sheet, piece: Piece) -> bool:
    """ "Two views of the chest were obtained" has the body in it, but not as its subject or object."""
    if piece.verb is None:
        return False
    routine = PROCEDURE | CLERICAL
    after = sheet.first(routine | BODY | VITAL, piece.verb + 1, piece.end)
    if after is not None and not sheet.weights[after] & routine:
        return True
    subject = sheet.weight_of(piece.start, piece.verb)
    is_passive = after is not None and not sheet.weight_of(piece.verb, after) & (PLACING | SIDE)
    return bool(subject & (BODY | VITAL)) and not (
        subject & routine or is_passive or sheet.weights[after or 0] & EXAM
    )


def _is_unfinished(sheet: Sheet, piece: Piece) -> bool:
    """ "All discs | but one are normal" makes an exception, and "the head slips out" has a verb after all."""
    following = sheet.parse.word(piece.end)
    is_whole = following in (".", "with") and sheet.lower[piece.start] == "the" and not piece.joint
    return following == "but" or is_whole


def _is_its_own(sheet: Sheet, i: int) -> bool:
    return sheet.lower[i] in ("along", "in", "throughout") and sheet.parse.word(i + 1) in ("its", "their")


def _only_names_part(sheet: Sheet, sentence: Sentence, piece: Piece) -> bool:
    """True of a title and of "the appendix is seen", but not of "the stomach is in the chest"."""
    if piece.verb is not None and piece.weight & MASKED:
        # A masked predicate is as often a harmless word as not. A masked subject is a finding.
        subject = sheet.weight_of(piece.start, piece.verb)
        return bool(subject & BODY and not subject & MASKED)
    if piece.verb is None and (
        piece.joint == "but"
        or sheet.weight_of(piece.start + 2 * sheet.lower[piece.start].isdigit(), piece.end) & NUMBER
    ):
        # "Everywhere but the left lobe", "six digits".
        return False
    if piece.verb is None and not piece.weight & SIGHTING and _is_unfinished(sheet, piece):
        return False
    if piece.verb is None and not piece.weight & SIGHTING and sheet.lower[sentence.end - 1] != ".":
        return not piece.weight & PLACING or sheet.lower[sentence.end - 1] == ":"
    is_placed = any(
        # "Along its length" is no other place.
        sheet.weights[i] & PLACING and sheet.lower[i] != "of" and not _is_its_own(sheet, i)
        for i in range(piece.start, piece.end)
    )
    if is_placed or (piece.verb is not None and not piece.weight & SIGHTING):
        return False
    # "Intrathoracic stomach" is two parts.
    names = [own for own in sheet.weights[piece.start : piece.end] if own & PART and own & BEGINS["findings"]]
    return len(names) <= 1
