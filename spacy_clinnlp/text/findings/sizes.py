"""Sizes, with every dimension and bound, and without distances or former sizes."""

import re
from typing import NamedTuple

from spacy_clinnlp.words import Words

NUMBER_WORDS = {
    "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6,
    "seven": 7, "eight": 8, "nine": 9, "ten": 10, "eleven": 11, "twelve": 12,
}  # fmt: skip
_NUMBER = rf"(?:\d{{1,4}}(?:[.,]\d{{1,3}})?|\.\d{{1,3}}|\b(?:{'|'.join(NUMBER_WORDS)})\b)"
_UNIT = r"(?:mms?|cms?|(?:milli|centi)met(?:er|re)s?)"
_SIZE = re.compile(
    r"(?:(?:up\s+to|less\s+than|greater\s+than|more\s+than|larger\s+than|smaller\s+than|at\s+least|at\s+most"
    r"|under|over)\s+|[<>≤≥]=?\s?)?"
    rf"(?<![\w.,]){_NUMBER}"
    rf"(?:(?:[\s-]{{0,2}}{_UNIT}(?:\s\(?(?:ap|tr|cc|si|transverse)\)?)?)?\s{{0,2}}(?:[x×*]|by|-|–|to)\s{{0,2}}{_NUMBER}){{0,3}}"
    rf"[\s-]{{0,2}}{_UNIT}\b|\bsub-?\s?(?:centimet(?:er|re)|cm)\b",
    re.IGNORECASE,
)
_PART = re.compile(rf"({_NUMBER})|({_UNIT})", re.IGNORECASE)
_DISTANCE = re.compile(
    r"\s*(?:above|below|from|beyond|past|short\s+of|away|(?:superior|inferior|proximal|distal|cephalad|caudal|anterior"
    r"|posterior|lateral|medial|deep)\s+to|slices?|sections?|collimation|hg|h2o|of\s+(?:\w+\s+)?displacement)\b",
    re.IGNORECASE,
)
_FORMER = re.compile(
    r"\b(?:previous(?:ly)?|prior|formerly|from|was|compared\s+(?:to|with)|versus|vs\.?|originally"
    r"|(?:increased|decreased|grown|displaced|advanced|retracted|withdrawn|pulled\s+back)(?:\s+by)?)"
    r"(?:\s+(?:measur\w+|approximately|about|size|of|at|up\s+to))*[\s:]*$",
    re.IGNORECASE,
)
_THEN = re.compile(
    r"\s*(?:previously|before|on\s+(?:the\s+)?(?:prior|previous|\d)|last\s+\w+|at\s+baseline|in\s+(?:19|20)\d\d"
    r"|\w+\s+(?:years?|months?|weeks?)\s+ago)\b(?!\s+(?:measur|was|\d))",
    re.IGNORECASE,
)
_GREW = re.compile(r"\bto\s+", re.IGNORECASE)


class Size(NamedTuple):
    """`start` and `end` are its words, and `mm` is the largest dimension."""

    start: int
    end: int
    text: str
    mm: float


def find_sizes(words: Words) -> list[Size]:
    """The present sizes in a sentence.

    >>> find_sizes(Words("1.9 x 2.1 cm, previously 8 mm"))
    [Size(start=0, end=4, text='1.9 x 2.1 cm', mm=21.0)]
    """
    offset = words.starts[0]
    text = words.text[offset : words.ends[-1]]
    sizes: list[Size] = []
    matches = list(_SIZE.finditer(text))
    for match in matches:
        first, last = match.span()
        former = _FORMER.search(text, max(0, first - 50), first)
        if former and (grew := _GREW.search(text, first, last)) and not match[0].lower().startswith("up"):
            # "from 5 mm to 8 mm" is growth, but "ranging from 5 to 8 mm" has the same largest size.
            is_range = "rang" in text[max(0, first - 30) : first].lower()
            first, former = first if is_range else grew.end(), None
        if (
            former
            and former[0].lower().startswith("was")
            and not sizes
            and "now" not in text[last : last + 60].lower()
        ):
            former = None
        if not (former or _DISTANCE.match(text, last) or (len(matches) > 1 and _THEN.match(text, last))):
            start, end = words.covering(offset + first, offset + last)
            sizes.append(Size(start, end, text[first:last], _largest(text[first:last])))
    return sizes


def _largest(size: str) -> float:
    """A number takes the unit that follows it. A subcentimeter finding has 10 mm as its bound."""
    largest, scale = 0.0, 1
    for number, unit in reversed(_PART.findall(size)):
        if unit:
            scale = 10 if unit[0] in "cC" else 1
        else:
            largest = max(
                largest, (NUMBER_WORDS.get(number.lower()) or float(number.replace(",", "."))) * scale
            )
    return round(float(largest), 3) if size[-1:].isalpha() and not size.lower().startswith("sub") else 10.0
