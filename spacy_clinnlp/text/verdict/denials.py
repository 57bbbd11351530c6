"""What a denial comes to. To deny a disease is normal, and to deny what should be there is not."""

from collections.abc import Container, Sequence
from itertools import groupby
from operator import attrgetter

from spacy_clinnlp.text.grammar.classes import (
    BEGINS,
    CUE,
    DEFINITE,
    FILLER,
    FINDING,
    LIST_MARK,
    NUMBER,
    PART,
    PREPOSITION,
    SIDE,
    SIGHTING,
    STOP,
    UNKNOWN,
    VERB,
)
from spacy_clinnlp.text.grammar.parse import Phrase, Reach, Sentence
from spacy_clinnlp.text.grammar.triggers import NEGATED, Trigger
from spacy_clinnlp.text.verdict.denied import MORBID, SAYS_NOTHING, Denied, hides_a_statement, what_is_denied
from spacy_clinnlp.text.verdict.sheet import RULED_OUT, Judgement, Sheet
from spacy_clinnlp.text.verdict.vocabulary import (
    ALARM,
    APPROVAL,
    ATTEMPT,
    BODY,
    CLERICAL,
    EARLIER,
    ELSEWHEN,
    ELUSIVE,
    EXAM,
    FIRM,
    NORMAL,
    PERFORMED,
    PLAIN,
    PROCEDURE,
    PROPERTY,
    QUANTITY,
    SHOWS,
    TWO_SIDED,
    VITAL,
)

DENIED_DISEASE = Judgement("normal", "denied_disease")
DENIED_HEALTH = Judgement("abnormal", "denied_health")
MISSING_PART = Judgement("abnormal", "missing_part")
_LOOSE_DENIAL = Judgement("unrecognized", "unclear_denial")
_DOUBTFUL_DENIAL = _LOOSE_DENIAL._replace(is_excusable=True)

_REACH_OF_ELLIPSIS = 12
# This keeps the work linear in a run-on sentence with many cues.
_REACH_OF_CONTEXT = 80
_CUE = attrgetter("cue")


def judge_denials(sheet: Sheet, sentence: Sentence, answered: Container[int]) -> Judgement | None:
    """The gravest of a sentence's denials. `answered` holds the cues that cover words, in any sentence."""
    if sentence.classes & APPROVAL and hides_a_statement(sheet, sentence):
        return _LOOSE_DENIAL
    result = None
    for cue, reaches in groupby(sentence.reaches, _CUE):
        # The 0 of "Calcium score: 0" is for its reference range to judge.
        is_score = sheet.classes[cue.end - 1] & NUMBER and sentence.classes & QUANTITY
        if cue.meaning.flag == NEGATED and not is_score:
            judgement = _judge_cue(sheet, sentence, cue, list(reaches))
            if judgement and judgement.status != "normal" and not judgement.is_excusable:
                return judgement
            result = judgement if judgement is _DOUBTFUL_DENIAL else result or judgement
    triggers = sheet.parse.triggers
    for i in sheet.parse.having(CUE, sentence.start, sentence.end):
        if i in triggers and i not in answered and triggers[i].meaning.flag == NEGATED:
            if sheet.classes[i] & APPROVAL:
                sheet.weights[i] = sheet.classes[i] & APPROVAL
            elif not _is_routine(sheet, sentence, triggers[i]):
                # "The left lung is clear, the right is not."
                return _LOOSE_DENIAL
    return result


def _context(sentence: Sentence, cue: Phrase[Trigger]) -> tuple[int, int]:
    return max(sentence.start, cue.start - _REACH_OF_CONTEXT), min(sentence.end, cue.end + _REACH_OF_CONTEXT)


def _is_routine(sheet: Sheet, sentence: Sentence, cue: Phrase[Trigger]) -> bool:
    """Whether a cue that covers nothing is a bare "None", or is about the paperwork."""
    start, end = _context(sentence, cue)
    rest = sheet.weight_of(start, cue.start) | sheet.weight_of(cue.end, end)
    if rest & EXAM and not rest & VERB:
        # "CT head w/o"
        return True
    if rest & RULED_OUT and not rest & (APPROVAL | VITAL | VERB):
        # "No effusion on the left, and none on the right."
        return True
    if rest & (BODY | VITAL | PROPERTY | SIDE):
        return False
    return bool(rest & (PROCEDURE | CLERICAL)) or not rest & (VERB | SIGHTING | PREPOSITION)


def _judge_cue(
    sheet: Sheet, sentence: Sentence, cue: Phrase[Trigger], reaches: Sequence[Reach]
) -> Judgement | None:
    named = {what_is_denied(sheet, sentence, reach) for reach in reaches}
    if Denied.PART in named and _shares_last_noun(sheet, reaches):
        named.remove(Denied.PART)
    last = sheet.classes[cue.end - 1]
    is_reassuring = bool(sheet.classes[cue.start] & APPROVAL)
    if last & sheet.classes[reaches[0].start] & (APPROVAL | PROCEDURE) and reaches[0].start == cue.end:
        # The verdict rules list the cue with its word: "non-dilated", "without contrast".
        sheet.count_as(last & (APPROVAL | PROCEDURE), cue.start, cue.end + 1)
        return None
    if last & NORMAL and last & FIRM:
        # The "N" of "N.A.D."
        return Judgement("normal", sheet.wording(cue.end - 1).name)
    if is_reassuring and not sheet.classes[cue.start] & BEGINS["verdict"]:
        # "The recesses are free."
        return Judgement("normal", sheet.wording(cue.start).name)
    if Denied.HEALTH in named or (Denied.DISEASE not in named and _denies_an_act(sheet, cue)):
        return DENIED_HEALTH
    if Denied.DISEASE not in named and _is_denied_twice(sheet, sentence, cue):
        return _LOOSE_DENIAL
    if Denied.UNCLEAR in named or _is_seen_after_all(sheet, sentence, cue):
        return _LOOSE_DENIAL
    if Denied.DISEASE in named and len(named) > 1 and _lists_health(sheet, sentence, reaches):
        return _LOOSE_DENIAL
    if Denied.DISEASE in named and sentence.classes & ATTEMPT and _was_attempted(sheet, sentence, cue):
        return DENIED_HEALTH
    if Denied.DISEASE in named:
        return None if is_of_another_study(sheet, sentence, max(cue.end, reaches[-1].end)) else DENIED_DISEASE
    if Denied.FUNCTION in named:
        return DENIED_HEALTH
    if is_reassuring:
        # "The radiographs are negative."
        return Judgement("normal", sheet.wording(cue.start).name)
    is_of_state = (cue.meaning.reach == "phrase" and cue.meaning.direction == "forward") or sheet.lower[
        cue.start
    ] == "never"
    if (
        is_of_state
        and sentence.classes & PART
        and sheet.parse.classes_in(reaches[0].start, reaches[0].end) & CLERICAL
    ):
        # "Cortex and medulla cannot be told apart."
        return _LOOSE_DENIAL
    if Denied.HARMLESS in named and (Denied.PART not in named or sheet.classes[sentence.start] & EARLIER):
        # "No lymph nodes" is good news, and "no prior study" is none.
        denied = sheet.parse.classes_in(reaches[0].start, reaches[-1].end)
        return (
            DENIED_DISEASE
            if denied & ELUSIVE and not denied & EARLIER and cue.end <= reaches[0].start
            else None
        )
    if is_of_state:
        # "Is not round", "is not in the socket".
        return DENIED_HEALTH
    return _judge_nameless(sheet, sentence, cue, named)


def _lists_health(sheet: Sheet, sentence: Sentence, reaches: Sequence[Reach]) -> bool:
    """Each member of a list must be a disease, as the last is not in "no stenosis or lumen"."""
    is_qualified = False
    for reach in reaches:
        # An "abnormal" holds for the rest of the list.
        is_qualified |= bool(sheet.classes[reach.start] & ALARM and reach.end - reach.start > 1)
        named, own = what_is_denied(sheet, sentence, reach), sheet.parse.classes_in(reach.start, reach.end)
        if named is Denied.FUNCTION and not (is_qualified or own & TWO_SIDED):
            return True
        if named is Denied.PART and reach is reaches[-1] and reach.cue.end <= reach.start:
            # In "no clot in the aorta or its branches", it is one more place.
            is_place = sheet.parse.classes_in(reach.cue.end, reach.start) & PREPOSITION
            is_own = sheet.lower[reach.start : reach.start + 2] in (["of", "a"], ["of", "an"])
            if is_own or not (is_place or is_qualified or sheet.classes[reach.end - 1] & PROPERTY):
                return True
    return False


def _shares_last_noun(sheet: Sheet, reaches: Sequence[Reach]) -> bool:
    """In "no skin or nipple changes", the skin is not denied."""
    last = reaches[-1]
    is_compound = last.end - last.start > 1 and sheet.classes[last.start] & PART
    return (
        len(reaches) > 1 and bool(is_compound) and not sheet.classes[last.end - 1] & (PART | BODY | PROPERTY)
    )


def _judge_nameless(
    sheet: Sheet, sentence: Sentence, cue: Phrase[Trigger], named: set[Denied]
) -> Judgement | None:
    """A denial that names neither a known disease nor a sign of health."""
    start, end = _context(sentence, cue)
    if Denied.UNKNOWN in named and Denied.PART not in named:
        # "No foo" may deny a disease. "The foo is not seen" and "could expel none" are said of other things.
        names_a_sign = sheet.parse.classes_in(start, cue.start) & FILLER
        if cue.meaning.direction == "backward" and not names_a_sign and sentence.body == sentence.start:
            return _LOOSE_DENIAL
        is_routine = sentence.classes & (PROCEDURE | CLERICAL) and not sentence.classes & (
            PART | BODY | FILLER
        )
        return None if is_routine else _DOUBTFUL_DENIAL
    if Denied.PART in named:
        return MISSING_PART
    # "Normal flow on the right, none on the left."
    if sheet.parse.classes_in(max(start - _REACH_OF_ELLIPSIS, 0), end) & VITAL:
        return DENIED_HEALTH
    # "Nothing from the left", "the left is not seen".
    is_of_place = sentence.classes & SIDE and not sentence.classes & (FINDING | PROCEDURE)
    return _LOOSE_DENIAL if is_of_place else None


def _was_attempted(sheet: Sheet, sentence: Sentence, cue: Phrase[Trigger]) -> bool:
    """What is tried is wanted: "no compression of the vein is possible"."""
    end = min(cue.end + _REACH_OF_ELLIPSIS, sentence.end)
    attempts = sheet.parse.having(ATTEMPT, cue.end, end)
    return bool(attempts) and not sheet.parse.classes_in(cue.end, attempts[0]) & (LIST_MARK | STOP)


def _is_denied_twice(sheet: Sheet, sentence: Sentence, cue: Phrase[Trigger]) -> bool:
    """As in "no level is without stenosis"."""
    if sheet.lower[cue.start] not in ("neither", "no", "none"):
        return False
    end = min(cue.end + _REACH_OF_ELLIPSIS, sentence.end)
    verb = next(iter(sheet.parse.having(VERB | LIST_MARK, cue.end, end)), None)
    return (
        verb is not None
        and bool(sheet.classes[verb] & VERB)
        and sheet.parse.word(verb + 1) in ("free", "without")
    )


def _denies_an_act(sheet: Sheet, cue: Phrase[Trigger]) -> bool:
    """As in "nothing passes the pylorus", "could not swallow the tablet" and "has not emptied"."""
    following = sheet.classes[cue.end : cue.end + 2]
    if sheet.lower[max(cue.start - 2, 0) : cue.end] == ["patient", "could", "not"]:
        return True
    if len(following) < 2 or following[0] & (SHOWS | SIGHTING | PERFORMED | PLAIN | PREPOSITION | VERB):
        return False
    if sheet.lower[max(cue.end - 2, 0) : cue.end] in (["has", "not"], ["have", "not"]):
        return bool(following[0] & UNKNOWN)
    return bool(following[1] & DEFINITE) and sheet.lower[cue.end - 1] in ("not", "nothing", "cannot")


def _is_seen_after_all(sheet: Sheet, sentence: Sentence, cue: Phrase[Trigger]) -> bool:
    """As in "a fracture not visible on the film is seen on CT"."""
    if cue.meaning.direction != "backward" or sheet.classes[cue.start - 1] & VERB:
        return False
    verb = sheet.first(VERB | LIST_MARK | CUE, cue.end, min(cue.end + _REACH_OF_ELLIPSIS, sentence.end))
    return verb is not None and bool(
        sheet.weights[verb] & VERB and sheet.weight_of(verb, verb + 3) & SIGHTING
    )


def is_of_another_study(sheet: Sheet, sentence: Sentence, after: int) -> bool:
    """Whether a denial that ends at a word is followed by words such as "on the prior study"."""
    if not sentence.classes & ELSEWHEN:
        return False
    for own in sheet.classes[max(after - 1, sentence.start) : min(after + 8, sentence.end)]:
        if own & ELSEWHEN:
            return True
        if not own & (SAYS_NOTHING | MORBID | PART | CUE):
            break
    return False
