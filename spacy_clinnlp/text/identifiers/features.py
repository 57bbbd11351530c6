"""What the tagger sees of each word: the word itself, the space before it, and what surrounds it."""

import re
from bisect import bisect_right
from collections.abc import Hashable, Sequence
from functools import lru_cache
from itertools import compress
from typing import NamedTuple, cast
from zlib import crc32

from spacy_clinnlp.text.identifiers import lexicon
from spacy_clinnlp.text.identifiers.lexicon import GRADES, TRAIT_BITS, fold
from spacy_clinnlp.text.identifiers.marks import (
    ALPHA,
    ANY_ROLE,
    DIGITS,
    FAMILIAR,
    LOWER,
    OPENS_NAME,
    ROLES,
    Marker,
    without_serial,
)
from spacy_clinnlp.text.identifiers.sheet import Sheet

# A feature is a hash. These bits mark the ones that could tell one identifier from another: a whole word, or
# a part of one. All others describe whole classes of words.
SPELLING, WHOLE_WORD = 1 << 31, 1 << 30

_GRADES = [(1 << bits) - 1 << shift for _, shift, bits in GRADES]
_TRAITS = (1 << TRAIT_BITS) - 1
_SENSES = lexicon.WORD | lexicon.COMMON | lexicon.MEDICAL | lexicon.GIVEN | lexicon.SURNAME
_PLACES = lexicon.TOWN | lexicon.CITY | lexicon.REGION
_CHARACTERS = str.maketrans(
    "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ", "0" * 10 + "x" * 26 + "X" * 26
)
_REPEATS = re.compile(r"(?<=(\D))\1+|(?<=0{6})0+")
_VOWEL = re.compile("[aeiouy]")
# Months, days, ages that may stand, those that may not, years of birth that give such an age, later years.
_VALUES = (1, 7, 13, 32, 60, 90, 106, 123, 1000, 1890, 1937, 2040, 2400)
_LONGEST_NAME = 4


class Setting(NamedTuple):
    """What a word is part of: a phrase of the rules, a listed name of several words, or a pattern's match."""

    roles: int = 0
    traits: int = 0
    kind: str = ""


class Space(NamedTuple):
    """What stands between a word and the one before it, and the case of the whole text."""

    gap: str
    case: str


def gaps_of(sheet: Sheet, stretch: range) -> list[str]:
    """The white space before each word. The first word of a text has "^" instead."""
    gaps = sheet.words.spaces[stretch.start : stretch.stop]
    if not stretch.start:
        gaps[0] = "^"
    return gaps


def words_of(sheet: Sheet, marker: Marker) -> list[str]:
    return _with_stand_ins(sheet, marker) if marker.stand_ins else sheet.words.cased


def settings_of(sheet: Sheet, stretches: Sequence[range], marker: Marker) -> dict[int, tuple[int, int, str]]:
    """The fields of each word's `Setting`, where it has one. Plain tuples are many times quicker to make."""
    settings = {i: (roles, 0, "") for start, end, roles in sheet.phrases for i in range(start, end)}
    for stretch in stretches:
        for i in compress(stretch, map(OPENS_NAME.__and__, sheet.marks[stretch.start : stretch.stop])):
            if not sheet.marks[i] & LOWER or sheet.case == "lower":
                end, traits = _listed_name(sheet, i, marker)
                for j in range(i, end):
                    settings[j] = settings[j][0] if j in settings else 0, traits, ""
    for i, claim in sheet.claims.items():
        settings[i] = 0, 0, claim.kind
    return settings


def _listed_name(sheet: Sheet, start: int, marker: Marker) -> tuple[int, int]:
    """The end and the traits of the longest place or eponym at a word: "Fall River", "Hill-Sachs"."""
    found, name, i = (start, 0), sheet.lower[start], start + 1
    for _ in range(_LONGEST_NAME):
        i += sheet.lower[i] in ("-", "'s", ".")
        if not sheet.marks[i] & ALPHA:
            break
        name += " " + sheet.lower[i]
        i += 1
        traits = marker.lexicon.traits(fold(name))
        if traits & (_PLACES | lexicon.EPONYM):
            found = i, traits & (_PLACES | lexicon.EPONYM)
        if not traits & lexicon.TOWN_START:
            break
    return found


def _with_stand_ins(sheet: Sheet, marker: Marker) -> list[str]:
    cased = list(sheet.words.cased)
    singles = ((i, i + 1) for i in sheet.positions_of(set(marker.stand_ins)))
    for start, end in *singles, *(phrase[:2] for phrase in sheet.phrases):
        if stand_in := marker.stand_ins.get(" ".join(sheet.lower[start:end])):
            cased[start:end] = [same_case(stand_in, word) for word in cased[start:end]]
    return cased


def same_case(word: str, model: str) -> str:
    return word.upper() if model.isupper() else word.lower() if model.islower() else word.title()


def features_of(item: Hashable, marker: Marker) -> Sequence[int]:
    """`item` is a word, a `Space`, or the fields of a `Setting`."""
    if isinstance(item, str):
        return _word_features(item, marker)
    if isinstance(item, Space):
        return _key("space", _width(item.gap)), _key("case", item.case)
    setting = Setting(*cast(tuple[int, int, str], item))
    phrase = [_key("phrase", role) for role, bit in ROLES.items() if setting.roles & bit]
    return (
        *phrase,
        *_role_features(setting.roles),
        _key("name", setting.traits),
        _key("pattern", setting.kind),
    )


def _width(gap: str) -> str:
    if lines := gap.count("\n") or gap.count("\r"):
        return "paragraph" if lines > 1 else "line"
    return "start" if gap == "^" else "wide" if len(gap) > 2 or "\t" in gap else str(len(gap))


@lru_cache(maxsize=8192)
def _key(*parts: object) -> int:
    return crc32(" ".join(map(str, parts)).encode("utf-8", "replace")) & WHOLE_WORD - 1


def _word_features(word: str, marker: Marker) -> list[int]:
    marks, word = marker.of[word], without_serial(word)
    folded = fold(word[:30])
    letters = folded.encode("utf-8", "replace")
    features = [*_shape_features(word[:30].translate(_CHARACTERS))]
    if len(word) <= 3 or not word[0].isdigit():
        features.append(crc32(letters) | SPELLING | WHOLE_WORD)
    if marks & ALPHA:
        # The grades lie in different bits, so each one's bits serve as its hash.
        features += filter(None, map(marks.__and__, _GRADES))
        features += _trait_features(marks & (_TRAITS | ALPHA | ANY_ROLE | FAMILIAR))
        if len(folded) > 3:
            parts = letters[-2:], letters[-3:], letters[:3] + b"-", *([letters[-4:]] * (len(folded) > 6))
            features += [crc32(part) & ~WHOLE_WORD | SPELLING for part in parts]
        if not marks & _SENSES and len(folded) > 2:
            odds = max(-5, min(5, round(marker.lexicon.name_odds(folded))))
            features += _key("odds", odds), _key("letters", folded.isascii(), bool(_VOWEL.search(folded)))
    elif word.isdecimal():
        value = bisect_right(_VALUES, int(word)) if len(word) <= 4 else -1
        zeros = len(word) - len(word.rstrip("0"))
        features += _key("value", value), _key("zeros", word[0] == "0", min(zeros, 3))
    elif marks & DIGITS:
        digits = min(sum(map(str.isdigit, word)), 7)
        features += _key("first", folded[:1] if folded.isascii() else ""), _key("digits", digits)
    else:
        features += _role_features(marks & ANY_ROLE)
    return features


@lru_cache(maxsize=4096)
def _shape_features(characters: str) -> tuple[int, int]:
    """The shape is "Xx" for "Lung", and "X00" for "T12"."""
    if not characters.isascii():
        characters = "".join("X" if c.isupper() else "x" if c.isalpha() else c for c in characters)
    shape = _REPEATS.sub("", characters)[:10]
    return _key("shape", shape), _key("length", min(len(characters), 12), shape[:2])


@lru_cache(maxsize=4096)
def _trait_features(marks: int) -> tuple[int, ...]:
    traits = [1 << bit for bit in range(TRAIT_BITS) if marks >> bit & 1]
    familiar = _key("familiar", marks & (FAMILIAR | lexicon.WORD | lexicon.SURNAME | lexicon.GIVEN))
    return *traits, familiar, _key("sense", marks & (_SENSES | ALPHA)), *_role_features(marks & ANY_ROLE)


@lru_cache(maxsize=1024)
def _role_features(roles: int) -> tuple[int, ...]:
    return tuple(_key("role", role) for role, bit in ROLES.items() if roles & bit)
