"""Where the head of an item ends, and what follows is taken for granted: "no fluid | around the mass"."""

from spacy_clinnlp.text.grammar.classes import (
    AFFIRMER,
    DEFINITE,
    FILLER,
    FINDING,
    LIST_MARK,
    LOCATOR,
    MARK,
    NEUTRAL,
    NUMBER,
    OPENER,
    PART,
    PREPOSITION,
    QUALIFIER,
    SUBJECT,
    VERB,
)
from spacy_clinnlp.text.grammar.parse import Parse

Range = tuple[int, int]

_LONGEST_HEAD = 12
_LONGEST_NOUN_PHRASE = 8


def begins_tail(parse: Parse, i: int, end: int) -> bool:
    """Whether a word begins a tail under any cue: "after the biopsy", "in the mass", "of a 2 cm mass"."""
    classes = parse.classes
    if classes[i] & LOCATOR:
        return not _only_describes(parse, i)
    if not classes[i] & PREPOSITION or i + 2 > end:
        return False
    # "No evidence of the mass" denies the mass, and "no solid component of the mass" does not.
    if classes[i - 1] & FILLER and not parse.plays(i - 1, "portion"):
        return False
    is_measured = parse.lower[i + 1] in ("a", "an") and i + 2 < end and classes[i + 2] & NUMBER
    return bool(classes[i + 1] & DEFINITE or is_measured)


def _only_describes(parse: Parse, i: int) -> bool:
    """Whether a locator is part of a name: "a superimposed pneumonia", "greater than 50% stenosis"."""
    before, word, after = parse.lower[i - 1], parse.lower[i], "".join(parse.lower[i + 1 : i + 2])
    if before in ("such", "the") or after in ("-", "changes"):
        return True
    if word == "than":
        return before in ("greater", "more", "larger") and after[:1].isdigit()
    if not parse.plays(i, "attributive") or after in ("to", "on", "upon", "the"):
        return False
    is_adjective = parse.classes[i - 1] & (QUALIFIER | AFFIRMER | OPENER) or parse.plays(i - 1, "adjective")
    return bool(is_adjective) or before in ("of", "for")


def ends_denied_head(parse: Parse, i: int, end: int) -> bool:
    """A denial stops sooner than other cues: "no gas | in abscess", "no fluid outside | the cyst"."""
    word, classes = parse.lower[i], parse.classes
    if i + 1 >= end:
        return False
    if word in ("in", "within"):
        return True
    if word == "of":
        # "No neck of femur fracture" names one place.
        is_one_part = classes[i - 1] & classes[i + 1] & PART and not classes[i - 1] & FINDING
        return not (classes[i - 1] & FILLER or is_one_part)
    if word == "(":
        is_short_form = parse.word(i + 2) == ")" and parse.words.cased[i + 1].isupper()
        return not (is_short_form or parse.plays(i + 1, "example") or classes[i - 1] & FILLER)
    is_object = word == "the" and parse.lower[i - 1] != "either"
    return is_object and not (
        classes[i - 1] & (FILLER | PREPOSITION | QUALIFIER | DEFINITE) or classes[i + 1] & FILLER
    )


def lacks_vital_sign(parse: Parse, start: int, bridge: int) -> bool:
    """ "No flow consistent with torsion" affirms it. "No abnormal flow to suggest a tumor" does not."""
    end = min(bridge, start + _LONGEST_HEAD)
    vital = next((i for i in range(start, end) if parse.plays(i, "vital")), None)
    if vital is None or "to" in parse.lower[bridge - 1 : bridge + 1]:
        return False
    # Words in a tail say where: "no perfusion in a focal area".
    tail = next(iter(parse.having(PREPOSITION | LOCATOR, vital + 1, end)), end)
    return not any(parse.plays(i, "morbid") for i in range(start, min(tail + 1, end)))


def without_givens(parse: Parse, start: int, end: int) -> list[Range]:
    """A condition less what it takes for granted: "if the nodule is new" supposes only that it is new."""
    lower, classes = parse.lower, parse.classes
    ranges = []
    for i in parse.having(DEFINITE, start, end):
        if i >= start and classes[i] & SUBJECT and lower[i] != "patient":
            ranges.append((start, i))
            start = _end_of_noun_phrase(parse, i + 1, min(end, i + _LONGEST_NOUN_PHRASE))
    return [*ranges, (start, end)]


def _end_of_noun_phrase(parse: Parse, start: int, end: int) -> int:
    for i in range(start, end):
        word, own = parse.lower[i], parse.classes[i]
        if own & (VERB | LIST_MARK | PREPOSITION | LOCATOR | SUBJECT | FILLER) or (
            own & MARK and word != "-"
        ):
            return i
        # A plural noun ends it, and so does a verb such as "develops".
        if word.endswith("s") and not word.endswith("ous") and not own & NEUTRAL:
            return i + 1
    return end
