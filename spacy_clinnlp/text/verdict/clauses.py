"""Whether a clause affirms nothing but what is normal, or tells only of the study and its paperwork."""

from dataclasses import dataclass

from spacy_clinnlp.text.grammar.classes import (
    BEGINS,
    CUE,
    DEFINITE,
    DENIED,
    FINDING,
    LIST_MARK,
    MEASURED,
    NUMBER,
    PART,
    SIDE,
    SIGHTING,
    STATE,
    SUPPOSED,
)
from spacy_clinnlp.text.grammar.parse import Clause, Sentence
from spacy_clinnlp.text.verdict.sheet import NAME, RULED_OUT, STRANGE, Judgement, Sheet
from spacy_clinnlp.text.verdict.vocabulary import (
    APPROVAL,
    BODY,
    CLERICAL,
    DOES,
    EXAM,
    LIFE,
    LINKING,
    MASKED,
    NORMAL,
    PERFORMED,
    PLACING,
    PROCEDURE,
    PROPERTY,
    QUANTITY,
    SHOWS,
    SOUND,
    STEADY,
    SUBSTANCE,
    VITAL,
)

UNKNOWN_WORD = Judgement("unrecognized", "unknown_word")
NOT_CALLED_NORMAL = Judgement("unrecognized", "not_called_normal")

# What can be said of a subject to its credit.
_CREDIT = APPROVAL | DENIED | RULED_OUT
_THING = BODY | PROPERTY | VITAL
_MOST_STRANGE = 3
_LONGEST_NAME = 6


@dataclass(slots=True)
class Piece:
    """An item of a clause's list, or what follows a word such as "with".

    `credit` is its first word that approves or denies, and `verb` its first verb.
    """

    start: int
    end: int
    joint: str
    weight: int
    credit: int | None
    verb: int | None


def judge_clause(
    sheet: Sheet, sentence: Sentence, clause: Clause, previous: Clause | None
) -> Judgement | None:
    """The fault in a clause, or None if it has none."""
    start = max(clause.start, sentence.body)
    if start >= clause.end:
        return None
    weight = sheet.weight_of(start, clause.end)
    if _tells_of_technique(sheet, start, clause.end, weight):
        return None
    pieces = _pieces(sheet, clause, start)
    if not pieces:
        return None
    main = next((piece for piece in pieces if piece.verb is not None), None) or _closing_piece(sheet, pieces)
    predicate = _predicate(sheet, main)
    said = _said_before(sheet, clause, previous) if previous else 0
    for piece in pieces:
        if piece.weight & LINKING:
            said &= ~NORMAL
        is_subject = piece.start <= main.start
        fault = _judge_piece(sheet, sentence, piece, main, predicate if is_subject else 0, said)
        if fault:
            return fault
        if piece.credit is not None:
            said = sheet.weights[piece.credit] & _CREDIT | SOUND * bool(piece.weight & NORMAL)
    return None


def _said_before(sheet: Sheet, clause: Clause, previous: Clause) -> int:
    """A list of places may run on into the next clause: "no clot in the main, left or right artery"."""
    if (
        (clause.verb is not None and sheet.weights[clause.verb] & DOES)
        or clause.items[0].follows_stop
        or sheet.weights[previous.end - 1] & _CREDIT
    ):
        return 0
    weight = sheet.weight_of(previous.start, previous.end)
    return weight & _CREDIT & ~NORMAL if weight & PLACING else 0


def _tells_of_technique(sheet: Sheet, start: int, end: int, weight: int) -> bool:
    """ "Axial images were obtained" may go on in any words, but not to say what the images show."""
    if not (weight & PERFORMED and weight & EXAM):
        return False
    shows = sheet.first(SHOWS, start, end)
    return shows is None or not sheet.weight_of(shows + 1, end) & (_THING | STRANGE | MASKED)


def _pieces(sheet: Sheet, clause: Clause, start: int) -> list[Piece]:
    weights, pieces = sheet.weights, []
    for item in clause.items:
        first = max(item.start, start)
        piece = Piece(first, item.end, item.joint, 0, None, None)
        for i in range(first, item.end):
            own = weights[i]
            if own & LINKING and i > piece.start:
                piece.end = i
                pieces.append(piece)
                piece = Piece(i, item.end, sheet.lower[i], 0, None, None)
            piece.weight |= own
            if own & _CREDIT and piece.credit is None:
                piece.credit = i
            elif own & DOES and piece.verb is None:
                piece.verb = i
        if piece.start < piece.end:
            pieces.append(piece)
    return pieces


def _closing_piece(sheet: Sheet, pieces: list[Piece]) -> Piece:
    """With no verb, the piece that ends a list of subjects: "heart and mediastinum normal"."""
    piece = next((piece for piece in pieces if piece.credit is not None), pieces[0])
    if piece.credit is None or piece.weight & LINKING or not sheet.weights[piece.credit] & APPROVAL:
        return pieces[0]
    return piece if sheet.weight_of(piece.start, piece.credit) & (_THING | STRANGE | MASKED) else pieces[0]


def _predicate(sheet: Sheet, main: Piece) -> int:
    """What the main piece says to the credit of its subject."""
    after = main.start if main.verb is None else main.verb
    credit = sheet.first(_CREDIT, after, main.end)
    if credit is None or (
        main.weight & LINKING and main.verb is not None and sheet.lower[main.start] == "with"
    ):
        return 0
    return sheet.weights[credit] & _CREDIT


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
            strange = [i for i in strange if not _is_name(sheet, sentence, i)]
        if len(strange) <= _MOST_STRANGE + (piece.credit is not None):
            strange = [i for i in strange if not _is_excused(sheet, i, piece, main, predicate, said)]
        if strange:
            return UNKNOWN_WORD._replace(is_excusable=all(_is_in_name(sheet, i, piece) for i in strange))
    if piece.credit is not None:
        return NOT_CALLED_NORMAL if _places_part_before_denial(sheet, piece, piece.credit) else None
    if predicate:
        return None
    if said and piece.verb is None and _goes_on(sheet, piece):
        return None
    if said & NORMAL and piece.joint == "and" and piece is main and sheet.weights[piece.end - 1] & SIGHTING:
        # "Normal renal and bladder activity is present."
        return None
    return None if _is_neutral(sheet, sentence, piece, main) else NOT_CALLED_NORMAL


def _is_in_name(sheet: Sheet, i: int, piece: Piece) -> bool:
    """Whether a word helps to name something. Otherwise it may say what is wrong: "is normal and bright"."""
    if sheet.weights[i] & (FINDING | STATE | SUBSTANCE):
        return False
    if i + 1 < piece.end and sheet.weights[i + 1] & (BODY | PROPERTY | PROCEDURE):
        return True
    if sheet.classes[min(i + 1, piece.end - 1)] & MEASURED:
        return True
    return bool(sheet.weight_of(max(piece.start, i - 2), i) & PLACING and piece.weight & _CREDIT)


def _places_part_before_denial(sheet: Sheet, piece: Piece, credit: int) -> bool:
    """The denial does not mend "the stomach is in the chest without obstruction"."""
    verb = piece.verb
    if verb is None or verb > credit or piece.weight & (APPROVAL | VITAL | PROCEDURE):
        return False
    return bool(
        sheet.weight_of(piece.start, verb) & BODY
        and sheet.weights[verb + 1] & PLACING
        and not sheet.weights[verb + 1] & CUE
        and sheet.weight_of(verb + 1, credit) & BODY
    )


def _is_excused(sheet: Sheet, i: int, piece: Piece, main: Piece, predicate: int, said: int) -> bool:
    """Whether a strange word is the very thing that is called normal, or says where a disease is not."""
    weights = sheet.weights
    if weights[i] & FINDING and sheet.classes[i - 1] & DEFINITE:
        # "The mass shows normal enhancement."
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


def _is_adverb_or_of_exam(sheet: Sheet, i: int, piece: Piece) -> bool:
    """As "plainly" is in "is plainly normal", and "bitewing" in "bitewing radiographs show no disease"."""
    if sheet.weights[i] & (FINDING | STATE | SUBSTANCE):
        return False
    if sheet.lower[i].endswith("ly") and sheet.weight_of(i + 1, min(i + 2, piece.end)) & APPROVAL:
        return True
    following = sheet.first(EXAM | PLACING | DOES | CUE | _CREDIT, i + 1, min(i + _LONGEST_NAME, piece.end))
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
    if own & SUBSTANCE:
        return bool(between & NORMAL and not between & DOES)
    if between & NORMAL and not between & DOES:
        return True
    if between & PLACING and between & (NORMAL | SOUND | DENIED | RULED_OUT):
        return True
    return _names_part(sheet, i, piece.end + _LONGEST_NAME, in_any_shape=bool(between & SOUND))


def _names_part(sheet: Sheet, i: int, limit: int, *, in_any_shape: bool = False) -> bool:
    """Whether a word looks like anatomy ("scutum"), or stands in front of a part as its adjective would."""
    if sheet.ends_like("noun_ending", i):
        return True
    if not (in_any_shape or sheet.ends_like("adjective_ending", i)):
        return False
    for own in sheet.weights[i + 1 : min(limit, i + _LONGEST_NAME)]:
        if own & _THING:
            return True
        if own & (PLACING | DOES | _CREDIT):
            break
    return False


def _is_name(sheet: Sheet, sentence: Sentence, i: int) -> bool:
    """A capital alone does not make a name: "Discussed Takotsubo with Dr. Lee"."""
    cased, lower = sheet.parse.words.cased, sheet.lower
    if i == sentence.start:
        return False
    titles = sheet.parse.vocabularies["verdict"].words_by_role["title"]
    if sheet.weights[i] & NAME or lower[i - 1 - (lower[i - 1] == ".")] in titles:
        return True
    if len(cased[i]) == 2 and cased[i - 1] == "," and sheet.weight_of(i + 1, i + 2) & (NAME | NUMBER):
        # The state in an address.
        return True
    neighbours = cased[max(i - 1, sentence.start + 1) : i] + cased[i + 1 : i + 2]
    return cased[i].istitle() and any(word.istitle() for word in neighbours)


def _goes_on(sheet: Sheet, piece: Piece) -> bool:
    """Whether a piece is one more item of what was approved: "normal in size, shape and position"."""
    is_fresh = piece.joint == "," or piece.weight & LINKING
    if piece.weight & LINKING and piece.weight & VITAL and not piece.weight & (LIFE | PROCEDURE):
        return False
    place = sheet.first(PLACING, piece.start + 1, piece.end) if is_fresh and piece.weight & BODY else None
    if place is None or sheet.lower[place] in ("from", "of", "to"):
        return True
    # "Normal lungs, stomach in the chest."
    return not (sheet.weights[place - 1] & BODY and sheet.weight_of(place, piece.end) & BODY)


def _is_neutral(sheet: Sheet, sentence: Sentence, piece: Piece, main: Piece) -> bool:
    """Whether a piece with nothing to its credit says nothing of the patient, or only what is expected."""
    weight = piece.weight
    if piece.start < main.start:
        # A subject is judged with its verb.
        return not weight & VITAL or bool((weight | main.weight) & (LIFE | PROCEDURE | SUPPOSED))
    label = sheet.weight_of(sentence.start, sentence.body)
    if weight & (SUPPOSED | LIFE) or (label & (LIFE | APPROVAL) and not weight & (_THING | NUMBER)):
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
        # In "the left is unchanged", what is unchanged has been left out.
        return not weight & VITAL and bool((weight | label) & (BODY | EXAM) or not weight & SIDE)
    if weight & (PROCEDURE | CLERICAL):
        return not _is_about_the_body(sheet, piece)
    if weight & VITAL or label & VITAL:
        return False
    if not weight & BODY:
        is_statement = weight & (DOES | SIGHTING) or (weight & SIDE and label & STRANGE)
        return not is_statement or bool(
            weight & MASKED or (label & BODY and weight & SIGHTING and not weight & SIDE)
        )
    return _only_names_part(sheet, sentence, piece)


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
    if piece.verb is None and not piece.weight & SIGHTING and sheet.lower[sentence.end - 1] != ".":
        return not piece.weight & PLACING or sheet.lower[sentence.end - 1] == ":"
    is_placed = any(
        sheet.weights[i] & PLACING and sheet.lower[i] != "of" for i in range(piece.start, piece.end)
    )
    if is_placed or (piece.verb is not None and not piece.weight & SIGHTING):
        return False
    # "Intrathoracic stomach" is two parts.
    names = [own for own in sheet.weights[piece.start : piece.end] if own & PART and own & BEGINS["findings"]]
    return len(names) <= 1
