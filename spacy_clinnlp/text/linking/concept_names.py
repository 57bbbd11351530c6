"""The name of a concept as plain words, and the words that tell two concepts apart."""

import re
import tomllib
import unicodedata
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from itertools import filterfalse

_WORD = re.compile(r"[^\W\d_]+|\d+(?:\.\d+)?")
_POSSESSIVE = re.compile(r"['’]s\b")
_PLURAL = re.compile(r"(?<=..[^siu])s$")
_BRITISH = re.compile(r"[ao](?=e.)|(?<=..o)u(?=r$)")
_FILLERS = frozenset(["of", "the", "in", "and", "nos", "to", "with", "sided"])
_NUMBERED = frozenset(["type", "stage", "grade", "class", "group", "factor", "phase"])
_ROMAN = {
    "ii": "2",
    "iii": "3",
    "iv": "4",
    "vi": "6",
    "vii": "7",
    "viii": "8",
    "ix": "9",
    "xi": "11",
    "xii": "12",
}
# These are numbers only after a word such as "type".
_SPELT = {"i": "1", "v": "5", "x": "10", "one": "1", "two": "2", "three": "3", "four": "4"}
_SHORT = {"lt": "left", "rt": "right", "bilat": "bilateral"}
_OPPOSED = {
    "side": ("left", "right", "bilateral"),
    "level": ("upper", "middle", "lower"),
    "depth": ("anterior", "posterior"),
    "course": ("acute", "chronic"),
    "nature": ("benign", "malignant"),
    "sex": ("male", "female"),
    "denial": ("non", "without"),
}
_KIND_OF = {word: kind for kind, words in _OPPOSED.items() for word in words}

Marks = dict[str, frozenset[str]]


def plain_words(name: str) -> tuple[str, ...]:
    """Lower case, singular, American and without accents or fillers.

    >>> plain_words("Tumours of the Oesophagus, type II")
    ('tumor', 'esophagus', 'type', '2')
    """
    letters = "".join(filterfalse(unicodedata.combining, unicodedata.normalize("NFKD", name)))
    found, words = _WORD.findall(_POSSESSIVE.sub("", letters.lower())), []
    for before, word in zip(["", *found], found, strict=False):
        if before in _NUMBERED and len(word) > 1 and word[:-1] in ("i", *_ROMAN) and word[-1] in "abc":
            words += [_ROMAN.get(word[:-1], "1"), word[-1]]
        elif word not in _FILLERS:
            word = _SPELT.get(word, word) if before in _NUMBERED else _SHORT.get(word, word)
            word = _ROMAN.get(word, word)
            words.append(_BRITISH.sub("", _PLURAL.sub("", word)) if len(word) > 3 else word)
    if len(words) > 1 and words[0] in ("l", "r") and not words[1][0].isdigit() and name[1:2] in " .":
        words[0] = "left" if words[0] == "l" else "right"
    return tuple(words)


@cache
def _equivalents() -> dict[tuple[str, ...], tuple[str, ...]]:
    """Each of several wordings, such as "renal" and "kidney", and the one that stands for them all."""
    text = files("spacy_clinnlp.rules").joinpath("data/equivalents.toml").read_text(encoding="utf-8")
    return {
        plain_words(each): plain_words(group[0]) for group in tomllib.loads(text)["groups"] for each in group
    }


def reworded(words: tuple[str, ...]) -> tuple[str, ...]:
    """The words with each listed wording, of one word or two, replaced."""
    wordings = _equivalents()
    found: list[str] = []
    while words:
        size = 2 if words[:2] in wordings else 1
        found += wordings.get(words[:size], words[:size])
        words = words[size:]
    return tuple(found)


def marks_of(words: Sequence[str]) -> Marks:
    """What a name says of side, number and other things that have opposites."""
    marks: dict[str, set[str]] = {}
    for word in words:
        if word.startswith(("hyper", "hypo")):
            prefix = "hyper" if word.startswith("hyper") else "hypo"
            marks.setdefault(f"degree of {word.removeprefix(prefix)[:3]}", set()).add(prefix)
        elif kind := "number" if word[0].isdigit() else "letter" if len(word) == 1 else _KIND_OF.get(word):
            marks.setdefault(kind, set()).add(word)
    if len(marks.get("side", ())) > 1:
        # A left-to-right shunt is not a right-to-left one.
        marks["side"] = {" ".join(word for word in words if _KIND_OF.get(word) == "side")}
    return {kind: frozenset(values) for kind, values in marks.items()}


def contradicts(text: Marks, name: Marks) -> bool:
    """Whether the two say different things of one kind.

    >>> contradicts(marks_of(plain_words("type II diabetes")), marks_of(plain_words("Diabetes, type 1")))
    True
    """
    shared = text.keys() & name.keys()
    # A text may hold other numbers, such as a size, but "left and right" is not "left".
    return any(text[kind] != name[kind] if kind == "side" else name[kind] - text[kind] for kind in shared)


def is_doubtful(name: Marks, text: Marks) -> bool:
    """Whether the name states a side or number that the text does not, or only one of them has a "non"."""
    return any(kind in name and kind not in text for kind in ("side", "number")) or (
        ("denial" in name) != ("denial" in text)
    )
