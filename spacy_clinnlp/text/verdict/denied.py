"""What one item of a denied list names: a disease, or something that should be there."""

from enum import Enum, auto

from spacy_clinnlp.text.findings.groups import is_adjective
from spacy_clinnlp.text.grammar.classes import (
    AFFIRMER,
    BEGINS,
    CHANGE,
    CUE,
    DENIED,
    FILLER,
    FINDING,
    LEVEL,
    LIST_MARK,
    LOCATOR,
    MARK,
    MEASURED,
    NUMBER,
    OPENER,
    PART,
    PREDICATE,
    PREPOSITION,
    SEVERITY,
    SIDE,
    SIGHTING,
    STATE,
    STOP,
    TRIGGER,
    UNKNOWN,
    VERB,
)
from spacy_clinnlp.text.grammar.parse import Reach, Sentence
from spacy_clinnlp.text.verdict.parts import parts_in
from spacy_clinnlp.text.verdict.sheet import RULED_OUT, RUN_ON, Sheet
from spacy_clinnlp.text.verdict.vocabulary import (
    ALARM,
    APPROVAL,
    BODY,
    CLERICAL,
    DOES,
    ELUSIVE,
    GENERAL,
    LIFE,
    LINKING,
    MASKED,
    NORMAL,
    PERFORMED,
    PLACING,
    PLAIN,
    PROCEDURE,
    PROPERTY,
    SHOWS,
    STEADY,
    SUBSTANCE,
    VITAL,
)

MORBID = FINDING | STATE | ALARM | SUBSTANCE | GENERAL | MASKED
SAYS_NOTHING = PLAIN | FILLER | PREPOSITION | SIDE | SIGHTING | VERB | NUMBER | MARK
_SAYS_SOMETHING = MORBID | RULED_OUT | VITAL | PART | APPROVAL | PROCEDURE | STEADY
_NAMES_DISEASE = FINDING | RULED_OUT | ALARM | GENERAL
_TIES = PREPOSITION | LOCATOR | MARK | TRIGGER
_DESCRIBES = SEVERITY | STATE | OPENER | AFFIRMER | MEASURED
_BEGINS_TERM = BEGINS["findings"]
_BEGINS = BEGINS["verdict"]
_REACH_OF_PLACE = 12


class Denied(Enum):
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


def what_is_denied(sheet: Sheet, sentence: Sentence, reach: Reach) -> Denied:
    if runs_on(sheet, reach) or _is_of_a_share(sheet, reach):
        return Denied.UNCLEAR
    head, whole = _head_and_whole(sheet, reach)
    last = sheet.classes[reach.end - 1]
    if (
        whole & NORMAL
        or (last & VITAL and last & ALARM)
        or (head & VITAL and head & DOES and not whole & ALARM)
    ):
        return Denied.HEALTH
    if sheet.lower[reach.end - 1] == "sign" and not whole & (VITAL | APPROVAL):
        # "No deep sulcus sign" denies no sulcus.
        return Denied.DISEASE
    if whole & _NAMES_DISEASE:
        return Denied.DISEASE
    if whole & (APPROVAL | LIFE) or (head & SUBSTANCE and _is_at_home(sheet, sentence, reach)):
        return Denied.HEALTH
    if whole & VITAL:
        return Denied.UNCLEAR if head & UNKNOWN else Denied.FUNCTION
    if _has_object(sheet, reach):
        return Denied.UNCLEAR
    if whole & MORBID or sheet.has_role("sign", reach.start, reach.end):
        return Denied.DISEASE
    if whole & (PROCEDURE | CLERICAL | ELUSIVE) or head & (STEADY | CHANGE | SEVERITY):
        return Denied.HARMLESS
    if head & (PART | BODY | LEVEL | PROPERTY):
        return Denied.PART
    # The "yes" of an empty box names nothing.
    return Denied.UNKNOWN if head and not head & PREDICATE else Denied.NOTHING


def _is_of_a_share(sheet: Sheet, reach: Reach) -> bool:
    """ "Most of the glass has been removed" leaves some."""
    first = sheet.classes[reach.start]
    return reach.start < reach.cue.start and bool(first & ALARM) and sheet.parse.word(reach.start + 1) == "of"


def runs_on(sheet: Sheet, reach: Reach) -> bool:
    """Whether a second statement follows a denied finding with no punctuation: "no effusion big heart"."""
    classes, follows_finding, between = sheet.classes, False, 0
    for i in range(reach.start, reach.end):
        own = classes[i]
        if sheet.weights[i] & RUN_ON and i > reach.start:
            return True
        if own & SIDE and i - 2 >= reach.start and classes[i - 1] & UNKNOWN and classes[i - 2] & FINDING:
            # "No shift dense left artery"
            return True
        if own & _TIES:
            follows_finding, between = False, 0
        elif between & (PART | SIDE | _DESCRIBES) and own & (FINDING | STATE) and own & _BEGINS_TERM:
            return True
        elif own & FINDING:
            # "Destructive osseous lesion" is one thing.
            follows_finding = not (own & _DESCRIBES or is_adjective(sheet.parse, i + 1))
        elif follows_finding:
            if (own & PART and between & _DESCRIBES and not between & SIDE) or (
                own & UNKNOWN and between & PART
            ):
                return True
            if classes[i - 1] & PART and i + 1 == reach.end and _ends_a_statement(sheet, i):
                return True
            between |= own
    return False


def _ends_a_statement(sheet: Sheet, i: int) -> bool:
    """Whether a word says something of the part in front of it: "heart huge", "shoulder out"."""
    return bool(sheet.classes[i] & SEVERITY) or sheet.lower[i] in ("down", "out", "up")


def hides_a_statement(sheet: Sheet, sentence: Sentence) -> bool:
    """Whether more than a name stands between a denial and praise: "no effusion lung down heart normal"."""
    between: list[int] | None = None
    for i in range(sentence.start, sentence.end):
        own = sheet.classes[i]
        if sheet.weights[i] & RULED_OUT:
            between = []
        elif between is None:
            continue
        elif own & (VERB | LIST_MARK | STOP | CUE | LINKING) or sheet.lower[i] in (".", ":", "("):
            between = None
        elif own & APPROVAL:
            is_odd = any(one & (UNKNOWN | STATE) or not one & ~(PLAIN | DENIED | _BEGINS) for one in between)
            if is_odd and between[-1] & (PART | BODY | PROPERTY):
                return True
            between = None
        else:
            between.append(own)
    return False


def _head_and_whole(sheet: Sheet, reach: Reach) -> tuple[int, int]:
    """The classes of the last word that says something, and of all. "Spill from a tube" ends at "from"."""
    head = whole = 0
    for i in range(reach.start, reach.end):
        own = sheet.classes[i] | sheet.weights[i] & RULED_OUT
        if own & VITAL:
            own &= ~(MORBID | RULED_OUT)
        elif own & PART and not own & (FINDING | RULED_OUT | GENERAL):
            own &= ~MORBID
        if own & APPROVAL and head & PART and whole & RULED_OUT and _ends_harmlessly(sheet, i, reach):
            # "No effusion joint spaces normal" goes on to a second statement, which does no harm.
            break
        if own & _SAYS_SOMETHING or not own & SAYS_NOTHING:
            head, whole = own, whole | own
        elif head & VITAL and own & PREPOSITION and not own & TRIGGER:
            break
    return head, whole


def _ends_harmlessly(sheet: Sheet, i: int, reach: Reach) -> bool:
    return not sheet.parse.classes_in(i + 1, reach.end) & (MORBID | UNKNOWN | NUMBER)


def _has_object(sheet: Sheet, reach: Reach) -> bool:
    """Whether the last word is a verb, as in "no bone covers the brain" and "nothing passes through it"."""
    last = sheet.classes[reach.end - 1]
    if last & (DOES | UNKNOWN) and sheet.lower[reach.cue.start] == "nothing":
        return sheet.lower[reach.end - 1].endswith("s")
    return sheet.parse.word(reach.end) == "the" and not last & (SAYS_NOTHING | PLACING | SHOWS | PERFORMED)


def _is_at_home(sheet: Sheet, sentence: Sentence, reach: Reach) -> bool:
    """Whether a substance is denied only where it belongs, as air does in a sinus."""
    last = sheet.parse.having(SUBSTANCE, reach.start, reach.end)[-1]
    homes = sheet.wording(last).homes
    start, end = max(sentence.start, last - _REACH_OF_PLACE), min(sentence.end, last + _REACH_OF_PLACE)
    parts = [part for _, part in parts_in(sheet.parse, start, end)] if homes else []
    return bool(parts) and not any(part.within.isdisjoint(homes) for part in parts)
