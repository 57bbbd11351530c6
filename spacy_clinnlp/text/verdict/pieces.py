"""The items of the grammar's clause, each with its verb and with what is said to its credit."""

from dataclasses import dataclass

from spacy_clinnlp.text.grammar.classes import (
    DENIED,
)
from spacy_clinnlp.text.grammar.parse import Clause
from spacy_clinnlp.text.verdict.sheet import RULED_OUT, STRANGE, Sheet
from spacy_clinnlp.text.verdict.vocabulary import (
    APPROVAL,
    BODY,
    DOES,
    LINKING,
    MASKED,
    PLACING,
    PROCEDURE,
    PROPERTY,
    VITAL,
)

# What can be said of a subject to its credit.
CREDIT = APPROVAL | DENIED | RULED_OUT
THING = BODY | PROPERTY | VITAL
_MAY_BE_VERB = THING | PROCEDURE | STRANGE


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


def pieces_of(sheet: Sheet, clause: Clause, start: int) -> list[Piece]:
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
            if own & CREDIT and piece.credit is None:
                piece.credit = i
            elif piece.verb is None and (own & DOES or (own & _MAY_BE_VERB and _has_object(sheet, i))):
                piece.verb = i
        if piece.start < piece.end:
            pieces.append(piece)
    return pieces


def _has_object(sheet: Sheet, i: int) -> bool:
    """Only a verb stands right in front of "the": "barium outlines the bronchi"."""
    return (
        sheet.parse.word(i + 1) in ("the", "both")
        and sheet.lower[i][-1] == "s"
        and not sheet.weights[i] & PLACING
    )


def closing_piece(sheet: Sheet, pieces: list[Piece]) -> Piece:
    """With no verb, the piece that ends a list of subjects: "heart and mediastinum normal"."""
    piece = next((piece for piece in pieces if piece.credit is not None), pieces[0])
    if piece.credit is None or piece.weight & LINKING or not sheet.weights[piece.credit] & APPROVAL:
        return pieces[0]
    return piece if sheet.weight_of(piece.start, piece.credit) & (THING | STRANGE | MASKED) else pieces[0]


def predicate_of(sheet: Sheet, main: Piece) -> int:
    """What the main piece says to the credit of its subject."""
    after = main.start if main.verb is None else main.verb
    credit = sheet.first(CREDIT, after, main.end)
    if credit is None or (
        main.weight & LINKING and main.verb is not None and sheet.lower[main.start] == "with"
    ):
        return 0
    return sheet.weights[credit] & CREDIT
