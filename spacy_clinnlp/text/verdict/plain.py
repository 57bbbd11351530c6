"""The two plain shapes that most sentences of a report have. They need no closer look, which saves time."""

from spacy_clinnlp.text.grammar.classes import (
    CUE,
    DENIED,
    EXCEPTION,
    NUMBER,
    PART,
    SIDE,
    STOP,
    SUPPOSED,
)
from spacy_clinnlp.text.grammar.parse import Sentence
from spacy_clinnlp.text.verdict.denials import DENIED_DISEASE
from spacy_clinnlp.text.verdict.sheet import RULED_OUT, STRANGE, Judgement, Sheet
from spacy_clinnlp.text.verdict.vocabulary import (
    ALARM,
    APPROVAL,
    BODY,
    CLERICAL,
    ELSEWHEN,
    LINKING,
    NORMAL,
    PROCEDURE,
    PROPERTY,
    SOUND,
    VITAL,
)

_NEEDS_CARE = STRANGE | ALARM | VITAL | LINKING | NUMBER | STOP | EXCEPTION | SUPPOSED
_NOT_IN_PRAISE = _NEEDS_CARE | CUE | DENIED
_NOT_BESIDE_DENIAL = _NEEDS_CARE | APPROVAL | BODY | PROPERTY | PROCEDURE | CLERICAL | SIDE
_NOT_IN_DENIAL = PART | SIDE | VITAL | APPROVAL | ELSEWHEN | NUMBER
_PRAISE = NORMAL | SOUND


def plain_judgement(sheet: Sheet, sentence: Sentence, weight: int) -> Judgement | None:
    """That of "no effusion or pneumothorax" and of "the heart and lungs are normal". None for the rest."""
    if len(sentence.clauses) > 1:
        return None
    if weight & RULED_OUT:
        reaches = sentence.reaches
        if weight & _NOT_BESIDE_DENIAL or sentence.classes & _NOT_IN_DENIAL or not reaches:
            return None
        return DENIED_DISEASE if reaches[0].cue is reaches[-1].cue else None
    if weight & _NOT_IN_PRAISE or not weight & _PRAISE:
        return None
    # All the items in front of the last are its subjects.
    last, verb = sentence.items[-1], sentence.clauses[0].verb
    if len(sentence.items) > 1 and (verb is None or verb < last.start):
        return None
    for i in range(max(last.start, sentence.body), last.end):
        if sheet.weights[i] & _PRAISE:
            return Judgement("normal", sheet.wording(i).name)
    return None
