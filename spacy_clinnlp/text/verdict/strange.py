"""When a word that normal reports do not use is excused by its place in a clause."""

from spacy_clinnlp.text.grammar.classes import (
    CUE,
    DEFINITE,
    DENIED,
    FINDING,
    LIST_MARK,
    MEASURED,
    NUMBER,
    PART,
    STATE,
    UNKNOWN,
)
from spacy_clinnlp.text.grammar.parse import Sentence
from spacy_clinnlp.text.verdict.pieces import CREDIT, THING, Piece
from spacy_clinnlp.text.verdict.sheet import NAME, RULED_OUT, Sheet
from spacy_clinnlp.text.verdict.vocabulary import (
    APPROVAL,
    BODY,
    CLERICAL,
    DOES,
    EXAM,
    LINKING,
    NORMAL,
    PLACING,
    PROCEDURE,
    PROPERTY,
    SOUND,
    SUBSTANCE,
    TWO_SIDED,
    VITAL,
)

_LONGEST_NAME = 6


def is_excused(sheet: Sheet, i: int, piece: Piece, main: Piece, predicate: int, said: int) -> bool:
    """Whether a strange word is the very thing that is called normal, or says where a disease is not."""
    weights = sheet.weights
    if weights[i] & FINDING and sheet.classes[i - 1] & DEFINITE and not sheet.weight_of(i, i + 2) & TWO_SIDED:
        # "The mass shows normal enhancement."
        return False
    if _is_first_of_two_verbs(sheet, i):
        return False
    if (piece.credit is not None or predicate) and _is_adverb_or_of_exam(sheet, i, piece):
        return True
    if piece.credit is not None and piece.credit < i:
        return _is_excused_by_credit(sheet, i, piece, piece.credit)
    if weights[i] & SUBSTANCE:
        return bool(predicate & NORMAL or said & NORMAL)
    if predicate and main.verb is not None and i < main.verb:
        # "The uncinate is normal."
        return bool(predicate & (NORMAL | SOUND)) or _names_part(sheet, i, main.verb, in_any_shape=True)
    if piece.verb is None and sheet.lower[piece.credit or i] == "normally":
        # Its verb is the strange word: "the esophagus distends normally".
        return i == piece.start or bool(weights[i - 1] & (BODY | VITAL))
    if predicate:
        # With no verb, "lungs hazy heart normal" is two statements.
        is_first = main.verb is None and not sheet.weight_of(piece.start, i) & BODY and piece is main
        return _names_part(sheet, i, main.end, in_any_shape=is_first)
    is_listed = said and piece.verb is None and not piece.weight & LINKING
    if is_listed and said & NORMAL and _is_one_noun(sheet, i, piece, main):
        return True
    return bool(is_listed or (piece.weight & EXAM and piece.verb is None)) and _names_part(
        sheet, i, piece.end + _LONGEST_NAME
    )


def _is_first_of_two_verbs(sheet: Sheet, i: int) -> bool:
    """As in "the artery refills and is normal"."""
    return sheet.parse.word(i + 1) == "and" and bool(
        sheet.weight_of(i + 2, i + 3) & DOES and sheet.weights[i - 1] & BODY
    )


def _is_adverb_or_of_exam(sheet: Sheet, i: int, piece: Piece) -> bool:
    """As "plainly" is in "is plainly normal", and "bitewing" in "bitewing radiographs show no disease"."""
    if sheet.weights[i] & (FINDING | STATE | SUBSTANCE):
        return False
    if sheet.lower[i].endswith("ly") and sheet.weight_of(i + 1, min(i + 2, piece.end)) & APPROVAL:
        return True
    following = sheet.first(EXAM | PLACING | DOES | CUE | CREDIT, i + 1, min(i + _LONGEST_NAME, piece.end))
    return following is not None and bool(sheet.weights[following] & EXAM)


def _is_one_noun(sheet: Sheet, i: int, piece: Piece, main: Piece) -> bool:
    """As "tone" is in "normal movement and tone". In "normal in size and bright", nothing says so."""
    if i != piece.start or not (i + 1 == piece.end or sheet.lower[i + 1] == "of"):
        return False
    is_attribute = main.credit is not None and not sheet.weight_of(main.credit + 1, main.credit + 2) & (
        PLACING | LIST_MARK
    )
    is_in_list = piece.joint == "and" or sheet.parse.word(piece.end) in (",", "and")
    return is_in_list and (is_attribute or sheet.ends_like("property_ending", i))


def _is_excused_by_credit(sheet: Sheet, i: int, piece: Piece, credit: int) -> bool:
    """A strange word that follows "normal", "intact" or a denial in its own piece."""
    between, own = sheet.weight_of(credit, i), sheet.weights[i]
    if between & NORMAL and not between & DOES:
        return not _begins_afresh(sheet, i, piece, credit)
    if own & SUBSTANCE:
        return False
    if between & RULED_OUT and _describes_place(sheet, i):
        return False
    if between & PLACING and between & (NORMAL | SOUND | DENIED | RULED_OUT):
        return True
    return _names_part(sheet, i, piece.end + _LONGEST_NAME, in_any_shape=bool(between & SOUND))


def _describes_place(sheet: Sheet, i: int) -> bool:
    """As "burst" does in "no retropulsion of the burst vertebra". It has not the shape of a part's name."""
    if sheet.lower[i - 1] != "the" or not sheet.weight_of(i + 1, i + 2) & PART:
        return False
    is_name = sheet.ends_like("adjective_ending", i) or sheet.ends_like("noun_ending", i)
    return not is_name and not sheet.parse.words.cased[i].isupper()


def _begins_afresh(sheet: Sheet, i: int, piece: Piece, credit: int) -> bool:
    """Whether "normal" has had its noun: "heart normal lungs wet", "normal liver air in the portal vein"."""
    weights, between = sheet.weights, sheet.weight_of(credit, i)
    if weights[i] & SUBSTANCE:
        return bool(between & BODY and sheet.weight_of(i, piece.end) & BODY and not between & PLACING)
    if between & PLACING or not between & THING or sheet.ends_like("property_ending", i):
        return False
    if weights[i] & TWO_SIDED or (i + 1 == piece.end and piece.start == credit and not weights[i] & STATE):
        return False
    return bool(weights[i] & (STATE | FINDING)) or not (
        _names_part(sheet, i, piece.end) or sheet.weight_of(i + 1, min(i + 2, piece.end)) & PROPERTY
    )


def _names_part(sheet: Sheet, i: int, limit: int, *, in_any_shape: bool = False) -> bool:
    """Whether a word looks like anatomy ("scutum"), or stands in front of a part as its adjective would."""
    if sheet.ends_like("noun_ending", i):
        return True
    if not (in_any_shape or sheet.ends_like("adjective_ending", i)):
        return False
    for own in sheet.weights[i + 1 : min(limit, i + _LONGEST_NAME)]:
        if own & THING:
            return True
        if own & (PLACING | DOES | CREDIT):
            break
    return False


def is_in_name(sheet: Sheet, i: int, piece: Piece) -> bool:
    """Whether a word helps to name something. Otherwise it may say what is wrong: "is normal and bright"."""
    if sheet.weights[i] & (FINDING | STATE | SUBSTANCE):
        return False
    if piece.credit is not None and sheet.weight_of(piece.credit, i) & NORMAL and piece.credit == piece.start:
        return True
    if i + 1 < piece.end and sheet.weights[i + 1] & (BODY | PROPERTY | PROCEDURE):
        return True
    if sheet.classes[min(i + 1, piece.end - 1)] & MEASURED:
        return True
    return bool(sheet.weight_of(max(piece.start, i - 2), i) & PLACING and piece.weight & CREDIT)


def is_name(sheet: Sheet, sentence: Sentence, i: int) -> bool:
    """A capital alone does not make a name: "Discussed Takotsubo with Dr. Lee"."""
    cased, lower = sheet.parse.words.cased, sheet.lower
    if i == sentence.start or lower[i - 1] in ("about", "of", "regarding"):
        return False
    titles = sheet.parse.vocabularies["verdict"].words_by_role["title"]
    if sheet.weights[i] & NAME or lower[i - 1 - (lower[i - 1] == ".")] in titles:
        return True
    if len(cased[i]) == 2 and cased[i - 1] == "," and sheet.weight_of(i + 1, i + 2) & (NAME | NUMBER):
        # The state in an address.
        return True
    if cased[i].isupper() and sheet.classes[i - 1] & UNKNOWN and sheet.weights[i - 1] & (CLERICAL | NAME):
        # The letters after a name.
        return not cased[i - 1].isupper()
    neighbours = cased[max(i - 1, sentence.start + 1) : i] + cased[i + 1 : i + 2]
    return cased[i].istitle() and any(word.istitle() for word in neighbours)
