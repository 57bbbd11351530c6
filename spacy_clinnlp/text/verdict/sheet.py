"""The words of one report as the verdict weighs them, and what it concludes of a sentence."""

from difflib import get_close_matches
from functools import lru_cache, reduce
from itertools import groupby
from operator import or_
from typing import Literal, NamedTuple

from spacy_clinnlp.text.grammar.classes import (
    BEGINS,
    CUE,
    DEFINITE,
    DENIED,
    HARMLESS,
    HEDGED,
    LEVEL,
    LIST_MARK,
    MARK,
    NUMBER,
    PART,
    PAST,
    PREPOSITION,
    SIDE,
    SIGHTING,
    STOP,
    SUBJECT,
    SUPPOSED,
    UNKNOWN,
    VERB,
    new_class,
)
from spacy_clinnlp.text.grammar.parse import Parse
from spacy_clinnlp.text.verdict.vocabulary import (
    ALARM,
    APPROVAL,
    BODY,
    DOES,
    FIRM,
    LINKING,
    LISTED,
    PLACING,
    SUBSTANCE,
    VITAL,
    Wording,
)

# A word that is not among those of normal reports. Only its place in a clause can excuse it.
STRANGE = new_class()
# Words of a finding that the report affirms, and of one that it rules out.
AFFIRMED, RULED_OUT = new_class(), new_class()
# The first word of a denied finding that stands right behind another: "no ascites cirrhotic liver".
RUN_ON = new_class()
# The first word of a denied finding that the denial takes for granted: "free of the mass".
GRANTED = new_class()
# A name that redaction has masked.
NAME = new_class()
# Words of a finding that leaves a report normal.
VARIANT = new_class()

_FAMILIAR = (
    PART | SIDE | LEVEL | NUMBER | HARMLESS | PREPOSITION | LIST_MARK | DEFINITE | SUBJECT | VERB | SIGHTING
    | STOP | MARK
)  # fmt: skip
_BEGINS = BEGINS["verdict"]
_SHORTEST_SLIP, _LONGEST_SLIP, _LIKENESS = 7, 20, 0.92


class Judgement(NamedTuple):
    """What a sentence comes to. `origin` names the rule, reference range or convention that decides it."""

    status: Literal["normal", "abnormal", "unrecognized"]
    origin: str
    # The labels that it makes present.
    implies: tuple[str, ...] = ()
    # It does not count in a study that is called normal as a whole.
    is_excusable: bool = False


class _Weights(dict[int, int]):
    """What a word counts for, by its classes. Words have few combinations of them."""

    def __missing__(self, classes: int) -> int:
        weight = self[classes] = _weigh(classes)
        return weight


def _weigh(classes: int) -> int:
    if classes & SUPPOSED:
        return SUPPOSED
    if classes & DENIED:
        return DENIED
    if classes & CUE:
        # The "no" of a cue is no alarm, but "unclear whether" is.
        return classes & (CUE | LINKING | VERB | (ALARM if classes & FIRM else 0))
    if classes & (PART | HARMLESS) and not classes & FIRM:
        # The "small" of "small bowel" and the "air" of "air cells".
        classes &= ~(ALARM | SUBSTANCE)
    if classes & (PART | LEVEL) and not classes & (APPROVAL | VITAL):
        classes |= BODY
    if classes & VERB:
        classes |= DOES
    if classes & PREPOSITION:
        classes |= PLACING
    if classes & SUBSTANCE or (classes & ~(HEDGED | PAST) and not classes & (LISTED | _FAMILIAR)):
        classes |= STRANGE
    return classes


_WEIGHTS = _Weights()


@lru_cache(maxsize=4)
def _by_start(words: frozenset[str]) -> dict[str, list[str]]:
    return {start: list(group) for start, group in groupby(sorted(words), lambda word: word[:2])}


class Sheet:
    """`weights` are each word's classes, less those that a denial or a condition takes from it."""

    __slots__ = ("classes", "lower", "parse", "weights")

    def __init__(self, parse: Parse) -> None:
        self.parse, self.lower, self.classes = parse, parse.lower, parse.classes
        self.weights = list(map(_WEIGHTS.__getitem__, parse.classes))

    def weight_of(self, start: int, end: int) -> int:
        return reduce(or_, self.weights[start:end], 0)

    def first(self, wanted: int, start: int, end: int) -> int | None:
        """The first word of a range that has one of some weights."""
        weights = self.weights
        for i in range(start, end):
            if weights[i] & wanted:
                return i
        return None

    def count_as(self, weight: int, start: int, end: int) -> None:
        self.weights[start:end] = [weight] * (end - start)

    def ends_like(self, role: str, i: int) -> bool:
        """Whether a word that no rule lists has one of the endings of a role."""
        endings = self.parse.vocabularies["verdict"].words_by_role[role]
        return bool(self.classes[i] & UNKNOWN) and self.lower[i].endswith(tuple(endings))

    def has_role(self, role: str, start: int, end: int) -> bool:
        """Whether a word of a range, or its singular, is listed under a role that has no class."""
        listed = self.parse.vocabularies["verdict"].words_by_role[role]
        return any(word in listed or word.removesuffix("s") in listed for word in self.lower[start:end])

    def is_misspelt(self, i: int) -> bool:
        """Whether a word that no rule lists is a slip for a harmless one, as "alignement" is."""
        word = self.lower[i]
        if not self.classes[i] & UNKNOWN or not _SHORTEST_SLIP <= len(word) <= _LONGEST_SLIP:
            return False
        harmless = self.parse.vocabularies["verdict"].words_by_role["harmless"]
        # The start must be right, since "akinetic" and "atypical" are no slips.
        near = (one for one in _by_start(harmless).get(word[:2], ()) if abs(len(one) - len(word)) <= 1)
        return bool(get_close_matches(word, near, 1, _LIKENESS))

    def wording(self, i: int) -> Wording:
        """What the verdict rules say of the phrase that holds a word."""
        while i and not self.classes[i] & _BEGINS:
            i -= 1
        phrase = self.parse.longer["verdict"].get(i)
        return phrase.meaning if phrase else self.parse.meanings[i]["verdict"]
