"""What a denial comes to. To deny a disease is normal, and to deny what should be there is not."""

from collections.abc import Container, Sequence
from enum import Enum, auto
from itertools import groupby
from operator import attrgetter

from spacy_clinnlp.text.grammar.classes import (
    BEGINS,
    CHANGE,
    CUE,
    DEFINITE,
    FILLER,
    FINDING,
    LEVEL,
    LIST_MARK,
    MARK,
    NUMBER,
    PART,
    PREPOSITION,
    SEVERITY,
    SIDE,
    SIGHTING,
    STATE,
    TRIGGER,
    UNKNOWN,
    VERB,
)
from spacy_clinnlp.text.grammar.parse import Phrase, Reach, Sentence
from spacy_clinnlp.text.grammar.triggers import NEGATED, Trigger
from spacy_clinnlp.text.verdict.sheet import RULED_OUT, Judgement, Sheet
from spacy_clinnlp.text.verdict.vocabulary import (
    ALARM,
    APPROVAL,
    BODY,
    CLERICAL,
    EARLIER,
    ELSEWHEN,
    ELUSIVE,
    EXAM,
    GENERAL,
    LIFE,
    MASKED,
    NORMAL,
    PERFORMED,
    PLAIN,
    PROCEDURE,
    PROPERTY,
    QUANTITY,
    SHOWS,
    STEADY,
    SUBSTANCE,
    VITAL,
)

DENIED_DISEASE = Judgement("normal", "denied_disease")
DENIED_HEALTH = Judgement("abnormal", "denied_health")
MISSING_PART = Judgement("abnormal", "missing_part")
_LOOSE_DENIAL = Judgement("unrecognized", "unclear_denial")

_MORBID = FINDING | STATE | ALARM | SUBSTANCE | GENERAL | MASKED
_SAYS_NOTHING = PLAIN | FILLER | PREPOSITION | SIDE | SIGHTING | VERB | NUMBER | MARK
_SAYS_SOMETHING = _MORBID | RULED_OUT | VITAL | PART | APPROVAL | PROCEDURE | STEADY
_REACH_OF_ELLIPSIS = 12
# This keeps the work linear in a run-on sentence with many cues.
_REACH_OF_CONTEXT = 80
_CUE = attrgetter("cue")


class _Denied(Enum):
    """What one item of a denied list names."""

    DISEASE = auto()
    # A heartbeat or a flow, and anything that is called normal: "no intact fibers".
    HEALTH = auto()
    # Enhancement or uptake, which an organ should have and a disease should not.
    FUNCTION = auto()
    PART = auto()
    UNKNOWN = auto()
    # Several statements run together, or a function with a word that no rule lists.
    UNCLEAR = auto()
    # A change, an earlier study, or a part that is often not seen.
    HARMLESS = auto()
    NOTHING = auto()


def judge_denials(sheet: Sheet, sentence: Sentence, answered: Container[int]) -> Judgement | None:
    """The gravest of a sentence's denials. `answered` holds the cues that cover words, in any sentence."""
    result = None
    for cue, reaches in groupby(sentence.reaches, _CUE):
        # The 0 of "Calcium score: 0" is for its reference range to judge.
        is_score = sheet.classes[cue.end - 1] & NUMBER and sentence.classes & QUANTITY
        if cue.meaning.flag == NEGATED and not is_score:
            judgement = _judge_cue(sheet, sentence, cue, list(reaches))
            if judgement and judgement.status != "normal":
                return judgement
            result = result or judgement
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
    named = {_what_is_denied(sheet, reach) for reach in reaches}
    last = sheet.classes[cue.end - 1]
    is_reassuring = bool(sheet.classes[cue.start] & APPROVAL)
    if last & sheet.classes[reaches[0].start] & (APPROVAL | PROCEDURE) and reaches[0].start == cue.end:
        # The verdict rules list the cue with its word: "non-dilated", "without contrast".
        sheet.count_as(last & (APPROVAL | PROCEDURE), cue.start, cue.end + 1)
        return None
    if is_reassuring and not sheet.classes[cue.start] & BEGINS["verdict"]:
        # "The recesses are free."
        return Judgement("normal", sheet.wording(cue.start).name)
    if _Denied.HEALTH in named:
        return DENIED_HEALTH
    if _Denied.DISEASE not in named and _is_denied_twice(sheet, sentence, cue):
        return _LOOSE_DENIAL
    if _Denied.UNCLEAR in named or _is_seen_after_all(sheet, sentence, cue):
        return _LOOSE_DENIAL
    if _Denied.DISEASE in named:
        return None if is_of_another_study(sheet, sentence, max(cue.end, reaches[-1].end)) else DENIED_DISEASE
    if _Denied.FUNCTION in named or _denies_an_act(sheet, cue):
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
    if _Denied.HARMLESS in named and (_Denied.PART not in named or sheet.classes[sentence.start] & EARLIER):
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


def _judge_nameless(
    sheet: Sheet, sentence: Sentence, cue: Phrase[Trigger], named: set[_Denied]
) -> Judgement | None:
    """A denial that names neither a known disease nor a sign of health."""
    start, end = _context(sentence, cue)
    if _Denied.UNKNOWN in named and _Denied.PART not in named:
        # "No foo" denies a disease. "The foo is not seen" and "could expel none" are said of other things.
        names_a_sign = sheet.parse.classes_in(start, cue.start) & FILLER
        if cue.meaning.direction == "backward" and not names_a_sign and sentence.body == sentence.start:
            return _LOOSE_DENIAL
        is_routine = sentence.classes & (PROCEDURE | CLERICAL) and not sentence.classes & (
            PART | BODY | FILLER
        )
        return None if is_routine else DENIED_DISEASE
    if _Denied.PART in named:
        return MISSING_PART
    # "Normal flow on the right, none on the left."
    if sheet.parse.classes_in(max(start - _REACH_OF_ELLIPSIS, 0), end) & VITAL:
        return DENIED_HEALTH
    # "Nothing from the left", "the left is not seen".
    is_of_place = sentence.classes & SIDE and not sentence.classes & (FINDING | PROCEDURE)
    return _LOOSE_DENIAL if is_of_place else None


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


def _what_is_denied(sheet: Sheet, reach: Reach) -> _Denied:
    head = whole = 0
    follows_finding = has_run_on = False
    for i in range(reach.start, reach.end):
        own = sheet.classes[i] | sheet.weights[i] & RULED_OUT
        if own & VITAL:
            own &= ~(_MORBID | RULED_OUT)
        elif own & PART and not own & (FINDING | RULED_OUT | GENERAL):
            own &= ~_MORBID
        if own & RULED_OUT and has_run_on:
            # "No pneumothorax right lung cavity."
            return _Denied.UNCLEAR
        if own & (PREPOSITION | MARK | TRIGGER):
            follows_finding = has_run_on = False
        elif own & RULED_OUT:
            follows_finding = True
        elif own & (PART | SIDE):
            has_run_on = follows_finding
        if own & _SAYS_SOMETHING or not own & _SAYS_NOTHING:
            head, whole = own, whole | own
    if whole & NORMAL:
        return _Denied.HEALTH
    if sheet.lower[reach.end - 1] == "sign" and not whole & (VITAL | APPROVAL):
        # "No deep sulcus sign" denies no sulcus.
        return _Denied.DISEASE
    if whole & (FINDING | RULED_OUT | ALARM | GENERAL):
        return _Denied.DISEASE
    if whole & (APPROVAL | LIFE):
        return _Denied.HEALTH
    if whole & VITAL:
        return _Denied.UNCLEAR if head & UNKNOWN else _Denied.FUNCTION
    return _Denied.DISEASE if whole & _MORBID else _kind_of_harmless(head, whole)


def _kind_of_harmless(head: int, whole: int) -> _Denied:
    if whole & (PROCEDURE | CLERICAL | ELUSIVE) or head & (STEADY | CHANGE | SEVERITY):
        return _Denied.HARMLESS
    if head & (PART | BODY | LEVEL | PROPERTY):
        return _Denied.PART
    return _Denied.UNKNOWN if head else _Denied.NOTHING


def is_of_another_study(sheet: Sheet, sentence: Sentence, after: int) -> bool:
    """Whether a denial that ends at a word is followed by words such as "on the prior study"."""
    if not sentence.classes & ELSEWHEN:
        return False
    for own in sheet.classes[max(after - 1, sentence.start) : min(after + 8, sentence.end)]:
        if own & ELSEWHEN:
            return True
        if not own & (_SAYS_NOTHING | _MORBID | PART | CUE):
            break
    return False
