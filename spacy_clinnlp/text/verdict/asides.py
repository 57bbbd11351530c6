"""Whether a sentence that earns nothing is about the study and its paperwork, or about the patient."""

from spacy_clinnlp.text.grammar.classes import (
    ADVISES,
    CUE,
    DENIED,
    FINDING,
    NUMBER,
    PART,
    SIDE,
    SIGHTING,
    STATE,
    SUPPOSED,
)
from spacy_clinnlp.text.grammar.parse import Sentence
from spacy_clinnlp.text.verdict.sheet import RULED_OUT, STRANGE, Sheet
from spacy_clinnlp.text.verdict.vocabulary import (
    ALARM,
    APPROVAL,
    BODY,
    CLERICAL,
    DOES,
    EARLIER,
    EXAM,
    FIRM,
    LIFE,
    MASKED,
    PERFORMED,
    PLACING,
    PLAIN,
    PROCEDURE,
    PROPERTY,
    QUANTITY,
    SHOWS,
    STEADY,
    VITAL,
)

_MORBID = SIDE | SHOWS | FINDING | STATE
_OF_THE_PATIENT = _MORBID | BODY | VITAL | SIGHTING
_TELLS_OF_STUDY = EXAM | PERFORMED | CLERICAL | EARLIER | ADVISES | SUPPOSED
_EXPLAINS_ITSELF = _TELLS_OF_STUDY | APPROVAL | LIFE | STEADY | SIGHTING | MASKED | DENIED | CUE
_NAMES_AGENT = PROCEDURE | STRANGE | BODY | VITAL
_MORE_THAN_A_NAME = PROCEDURE | PLAIN | PLACING | PROPERTY | DOES | NUMBER


def is_a_setting(sheet: Sheet, sentence: Sentence) -> bool:
    """A line such as "Agent: labelled red cells" may use any words, but for a finding or a statement."""
    if sentence.body == sentence.start or not sheet.has_role("setting", sentence.body - 2, sentence.body - 1):
        return False
    body = sheet.weight_of(sentence.body, sentence.end)
    if sheet.parse.classes_in(sentence.start, sentence.body - 2) & (PART | SIDE | VITAL) or body & RULED_OUT:
        return False
    if body & STRANGE and sheet.weights[sentence.body] & STRANGE and _is_participle(sheet, sentence):
        return False
    if body & BODY and body & PLACING and not body & (PROCEDURE | NUMBER | SIDE):
        # "Tracer: stuck in the liver"
        return False
    return not (body & (FINDING | APPROVAL | DOES | SIGHTING) or (body & ALARM and not body & CUE))


def _is_participle(sheet: Sheet, sentence: Sentence) -> bool:
    """As in "Contrast: leaked everywhere", but not in "Agent: radiolabelled egg"."""
    describes_next = sheet.weight_of(sentence.body + 1, min(sentence.body + 2, sentence.end)) & _NAMES_AGENT
    return sheet.lower[sentence.body].endswith(("ed", "ing")) and not describes_next


def is_aside(sheet: Sheet, sentence: Sentence, weight: int) -> bool:
    """Whether a sentence that is not understood is paperwork, as "results may reach your portal" is."""
    if not weight & _OF_THE_PATIENT:
        return bool(weight & (PROCEDURE | CLERICAL | NUMBER))
    if not weight & CLERICAL or weight & (_MORBID | QUANTITY):
        return False
    weights = sheet.weights[sentence.start : sentence.end]
    routine = sum(bool(own & (CLERICAL | PROCEDURE)) for own in weights)
    return routine > sum(bool(own & (BODY | STRANGE)) for own in weights)


def is_unearned(sheet: Sheet, sentence: Sentence, weight: int) -> bool:
    """Whether known words say something of the body that is neither praise, a sighting, nor technique."""
    if not weight & BODY or weight & _EXPLAINS_ITSELF or (weight & PROCEDURE and weight & FIRM):
        return False
    is_name = (
        not sheet.weight_of(sentence.body, sentence.end) & _MORE_THAN_A_NAME
        or sheet.parse.word(sentence.end - 3) == ":"
    )
    is_title = is_name or sentence.start == 0 or sheet.lower[sentence.end - 1] != "."
    return not (is_title or sheet.has_role("limitation", sentence.start, sentence.end))
