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
from spacy_clinnlp.text.verdict.denied import runs_on
from spacy_clinnlp.text.verdict.sheet import RULED_OUT, STRANGE, Judgement, Sheet
from spacy_clinnlp.text.verdict.vocabulary import (
    ALARM,
    APPROVAL,
    ATTEMPT,
    BODY,
    CLERICAL,
    DOES,
    ELSEWHEN,
    GENERAL,
    LINKING,
    LOCAL,
    NORMAL,
    PROCEDURE,
    PROPERTY,
    QUANTITY,
    SOUND,
    SUBSTANCE,
    VITAL,
)

_NEEDS_CARE = STRANGE | ALARM | VITAL | LINKING | NUMBER | STOP | EXCEPTION | SUPPOSED | LOCAL
_NOT_IN_PRAISE = _NEEDS_CARE | CUE | DENIED
_NOT_AFTER_PRAISE = BODY | DOES | SIDE | QUANTITY
_NOT_BESIDE_DENIAL = _NEEDS_CARE | APPROVAL | BODY | PROPERTY | PROCEDURE | CLERICAL | SIDE
_NOT_IN_DENIAL = SIDE | VITAL | APPROVAL | ELSEWHEN | NUMBER | ATTEMPT
_PRAISE = NORMAL | SOUND


def plain_judgement(sheet: Sheet, sentence: Sentence, weight: int) -> Judgement | None:
    """That of "no effusion or pneumothorax" and of "the heart and lungs are normal". None for the rest."""
    if len(sentence.clauses) > 1:
        return None
    if weight & DENIED:
        return DENIED_DISEASE if _only_denies_disease(sheet, sentence, weight) else None
    if weight & _NOT_IN_PRAISE or not weight & _PRAISE:
        return None
    items, verb = sentence.items, sentence.clauses[0].verb
    if len(items) > 1 and verb is None:
        return None
    # The items in front of the verb's are subjects, and those behind it say more: "in size and contour".
    main = items[0] if verb is None else next(item for item in items if item.end > verb)
    if main is not items[-1] and sheet.weight_of(main.end, sentence.end) & _NOT_AFTER_PRAISE:
        return None
    first = sheet.first(_PRAISE, max(main.start, sentence.body), main.end)
    act = None if first is None or not weight & DOES else sheet.first(DOES, first + 1, main.end)
    if act is not None and sheet.weight_of(act, main.end) & BODY:
        # "Normal loops lie in the groin."
        return None
    return None if first is None else Judgement("normal", sheet.wording(first).name)


def _only_denies_disease(sheet: Sheet, sentence: Sentence, weight: int) -> bool:
    reaches, classes = sentence.reaches, sentence.classes
    if weight & _NOT_BESIDE_DENIAL or classes & _NOT_IN_DENIAL or not reaches:
        return False
    if reaches[0].cue is not reaches[-1].cue or any(runs_on(sheet, reach) for reach in reaches):
        return False
    if sheet.classes[reaches[0].end - 1] & GENERAL and len(reaches) == 1:
        return True
    ends_in_part = classes & PART and sheet.weights[reaches[-1].end - 1] == DENIED
    return bool(weight & RULED_OUT) and not (classes & SUBSTANCE or ends_in_part)
