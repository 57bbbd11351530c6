"""Whether a sentence of the technique, the comparison or the history also tells what this study found."""

from spacy_clinnlp.text.grammar.classes import (
    CUE,
    DEFINITE,
    DENIED,
    FINDING,
    HEDGED,
    LEVEL,
    LIST_MARK,
    MARK,
    MEASURED,
    NUMBER,
    PART,
    PAST,
    PREPOSITION,
    SIDE,
    SIGHTING,
    STATE,
    STOP,
    SUPPOSED,
    UNKNOWN,
    VERB,
)
from spacy_clinnlp.text.grammar.parse import Parse, Sentence
from spacy_clinnlp.text.verdict.vocabulary import (
    ALARM,
    BODY,
    CLERICAL,
    DOES,
    EARLIER,
    EXAM,
    FIRM,
    LESION,
    PERFORMED,
    PLACING,
    PROCEDURE,
    SHOWS,
    SUBSTANCE,
    TWO_SIDED,
    VITAL,
)

_ENDS_NAME = PREPOSITION | PLACING | VERB | DOES | LIST_MARK | STOP | CUE | DEFINITE | PERFORMED
_SIDES = frozenset(["left", "right"])
_LONGEST_NAME, _LONGEST_CLAUSE = 7, 14


def strays_from_study(parse: Parse, sentence: Sentence, start: int) -> bool:
    """Whether a sentence of technique or comparison says something of the patient, from a word on."""
    if sentence.classes & NUMBER and _draws_off_fluid(parse, sentence):
        return True
    if not sentence.classes & (PART | FINDING):
        return False
    if sentence.classes & CUE and _tells_of_failure(parse, sentence):
        return True
    parse.measurements(sentence)
    openers = parse.vocabularies["verdict"].words_by_role["aside"]
    for i in range(start, sentence.end - 1):
        word = parse.lower[i]
        if word == "the" and _names_a_lesion(parse, i + 1, sentence.end):
            return True
        if word in ("a", "an", "by", "this") and _brings_in_a_lesion(parse, sentence, i):
            return True
        if word in openers and _is_of_the_body(parse, i + 1, min(i + _LONGEST_CLAUSE, sentence.end)):
            return True
    return speaks_of_today(parse, sentence, start)


def speaks_of_today(parse: Parse, sentence: Sentence, start: int) -> bool:
    """As in "volvulus, confirmed on this examination" and "6 cm aneurysm, 7 cm today"."""
    markers = parse.vocabularies["verdict"].words_by_role["this_study"]
    if not sentence.classes & FINDING or markers.isdisjoint(parse.lower[start : sentence.end]):
        return False
    if all(parse.classes[i] & (DENIED | SUPPOSED) for i in parse.having(FINDING, start, sentence.end)):
        return False
    parse.measurements(sentence)
    for i in range(start + 1, sentence.end):
        if parse.lower[i] in markers:
            noun = i + 1 + (parse.word(i + 1) == "'s")
            after = parse.classes_in(noun, min(noun + 1, sentence.end))
            # "Rule out fracture on this exam"
            is_sought = parse.classes[i - 2] & FINDING and parse.classes[i - 2] & (HEDGED | SUPPOSED)
            if after & EXAM and parse.lower[i - 1] in ("at", "by", "in", "on") and not is_sought:
                return True
            is_shown = parse.classes[i - 1] & MEASURED or (noun > i + 1 and after & NUMBER)
            # "The mass is visible today", but not "patient seen today".
            is_shown = is_shown or (parse.classes[i - 1] & SIGHTING and parse.classes[i - 3] & FINDING)
            if parse.lower[i] == "today" and is_shown:
                return True
    return False


def _draws_off_fluid(parse: Parse, sentence: Sentence) -> bool:
    """As in "2 liters were removed"."""
    roles = parse.vocabularies["verdict"].words_by_role
    if roles["drawn"].isdisjoint(parse.lower[sentence.start : sentence.end]):
        return False
    return any(
        not roles["volume"].isdisjoint(parse.lower[item.start : item.end])
        and not roles["drawn"].isdisjoint(parse.lower[item.start : item.end])
        for item in sentence.items
    )


def _names_a_lesion(parse: Parse, start: int, limit: int) -> bool:
    """Whether the words after a "the" name neither a part nor a tool: "the aortic flap"."""
    end = start
    while end < min(limit, start + _LONGEST_NAME) and not _ends_name(parse, end):
        end += 1
    tools = parse.vocabularies["verdict"].words_by_role["tool"]
    if end == start or parse.lower[end - 1].removesuffix("s") in tools:
        return False
    head, before = parse.classes[end - 1], parse.classes_in(start, end - 1)
    if (head | before) & (HEDGED | SUPPOSED | DENIED):
        return False
    if head & (PART | BODY):
        # "The intrathoracic stomach", "the enhancing part".
        return bool(head & ALARM and head & FIRM) or not _is_device(parse, start, end - 1)
    if head & (PROCEDURE | CLERICAL):
        return False
    is_placed = parse.word(end) in ("in", "within") and parse.classes_in(end, min(end + 4, limit)) & PART
    if head & FINDING and not head & TWO_SIDED:
        return bool(before & (PART | LEVEL | MEASURED) or is_placed or not _is_device(parse, start, end))
    if head & UNKNOWN and parse.lower[end - 1].endswith(("ed", "ing", "ly")):
        return False
    is_odd = head & (UNKNOWN | LESION | ALARM) or (is_placed and head & VITAL)
    return bool(
        (is_odd and before & (PART | MEASURED)) or (is_placed and (is_odd or before & (UNKNOWN | STATE)))
    )


def _brings_in_a_lesion(parse: Parse, sentence: Sentence, i: int) -> bool:
    """As in "limited by ascites" and "over a 4 cm mass". What an earlier study showed does not count."""
    end = i + 1
    while end < min(sentence.end, i + _LONGEST_NAME) and not _ends_name(parse, end):
        end += 1
    head, before = parse.classes[end - 1], parse.classes_in(sentence.start, i)
    if not head & FINDING or head & (HEDGED | SUPPOSED | PAST | PROCEDURE | TWO_SIDED):
        return False
    if parse.lower[i] != "this" and (head & DENIED or before & (EARLIER | SHOWS)):
        return False
    is_particular = parse.lower[i] in ("by", "this") or parse.word(i - 1) == "by"
    is_particular = is_particular or bool(before & VERB and parse.classes_in(i, end) & MEASURED)
    return is_particular and not _is_device(parse, i + 1, end)


def _ends_name(parse: Parse, i: int) -> bool:
    own = parse.classes[i]
    return bool(own & _ENDS_NAME or (own & MARK and parse.lower[i] != "-") or parse.lower[i] == ".")


def _is_device(parse: Parse, start: int, end: int) -> bool:
    kinds = [phrase.meaning.kind for phrase in parse.phrases(parse.vocabularies["findings"], start, end)]
    return all(kind.is_device for kind in kinds if kind)


def _is_of_the_body(parse: Parse, start: int, end: int) -> bool:
    """Whether a clause such as "as the wire would not cross the artery" has the body in it, and no study."""
    end = next(iter(parse.having(STOP | LIST_MARK, start + 1, end)), end)
    own = parse.classes_in(start, end)
    if parse.lower[start - 1] in ("as", "since") and not parse.classes[start] & (DEFINITE | SIDE | PART):
        return False
    is_particular = own & MEASURED or not _SIDES.isdisjoint(parse.lower[start:end])
    if parse.lower[start - 1] == "when" and not is_particular:
        # "When the bladder was full"
        return False
    is_stated = is_particular or own & VERB or own & (FINDING | SUBSTANCE) == FINDING
    return bool(own & PART and is_stated and not own & (PROCEDURE | SUPPOSED))


def _tells_of_failure(parse: Parse, sentence: Sentence) -> bool:
    """As in "no wire would pass the ureter"."""
    for i in parse.having(DOES, sentence.start + 1, sentence.end):
        before = parse.classes_in(max(i - 3, sentence.start), i)
        is_denied = before & CUE and not (before & EXAM or parse.classes[i] & SHOWS)
        if is_denied and parse.classes_in(i + 1, min(i + _LONGEST_NAME, sentence.end)) & PART:
            return True
    return False
