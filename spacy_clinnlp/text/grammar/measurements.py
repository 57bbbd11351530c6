"""Numbers with their units, as rules/data/measurements.toml spells them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from spacy_clinnlp import rules
from spacy_clinnlp.rules.loader import read_rule_file
from spacy_clinnlp.rules.phrases import expand
from spacy_clinnlp.words import WORD, Words

LENGTH, PERCENT = "mm", "%"
_LOOK_BACK = 60
_WORDS_OF_BOUND, _WORDS_OF_UNIT = 3, 6
# A dash in front of any other unit is a bullet.
_SIGNED = ("", "HU", "degree")
_MINUS = re.compile(r"[ (:=][-−–]")
_FRACTION = r"(?<!/)[13]/[24](?=[\s-]*+(?:cm|cent|inch))"
_FIGURES = r"\d{1,3}(?:,\d{3}){1,2}(?!\d)|\d{1,5}(?:[.,]\d{1,3})?(?!\d)|\.\d{1,3}"


@dataclass(slots=True)
class Measurement:
    """One number, a range, or the dimensions of one thing. `start` and `end` count words.

    `values` are in the base `unit`, so "1.2 x 0.8 cm" is (12, 8) in "mm". A bare number has the unit "".
    `bound` is "<" for "up to 6 mm" and ">" for "at least 6 mm". `role` is "former" for a value from an
    earlier study, "distance" for a length that is no size, "reference" for a quoted normal value, or "".
    """

    start: int
    end: int
    text: str
    values: tuple[float, ...]
    unit: str
    is_range: bool = False
    bound: str = ""
    role: str = ""

    @property
    def largest(self) -> float:
        return max(self.values)


def _any_of(patterns: Iterable[str]) -> str:
    """A regular expression for the phrases of some patterns, the longest first."""
    phrases = sorted({phrase for pattern in patterns for phrase in expand(pattern)}, key=len, reverse=True)
    return "(?:" + "|".join(r"\s*".join(map(re.escape, phrase.split())) for phrase in phrases) + ")"


@cache
def _data() -> dict[str, Any]:
    return read_rule_file(Path(rules.__file__).with_name("data") / "measurements.toml")


@cache
def _number_words() -> frozenset[str]:
    small = (WORD.findall(phrase)[0] for pattern in _data()["subcentimeter"] for phrase in expand(pattern))
    return frozenset([*_data()["numbers"], *small])


class _Spellings:
    def __init__(self) -> None:
        data = _data()
        self.numbers: dict[str, int] = data["numbers"]
        self.units = {
            phrase.replace(" ", ""): (unit["base"], unit.get("scale", 1))
            for unit in data["units"]
            for pattern in unit["phrases"]
            for phrase in expand(pattern)
        }
        word = _any_of(self.numbers)
        spelt = rf"\b{word}(?:(?<=ty)[ -]{word})?(?: point {word}| and a half)?\b"
        number = rf"(?:{_FRACTION}|{_FIGURES}|{spelt})"
        unit = (
            _any_of(pattern for unit in data["units"] for pattern in unit["phrases"]) + r"(?![a-wyz]|x[a-z])"
        )
        axis = rf"(?:\s*\(?{_any_of(data['axes'])}\b\)?)?"
        joint = r"\s*+(?:[x×*]|by|-|–|to)\s*+"
        self.whole = re.compile(
            rf"(?:(?P<below>{_any_of(data['below'])})\s*|(?P<above>{_any_of(data['above'])})\s*)?"
            rf"(?P<numbers>(?<![\w.]){number}(?:(?:[\s-]*+{unit}{axis})?{joint}{number}){{0,3}}(?:[\s-]*+{unit})?)"
            rf"|\b{_any_of(data['subcentimeter'])}\b",
            re.IGNORECASE,
        )
        self.piece = re.compile(
            rf"({number})|({unit})|(?<![a-z])(-(?=\s*[\d.])|–|to)(?![a-z])", re.IGNORECASE
        )
        padding = rf"(?:[\s:~(]+{_any_of(data['padding'])})*[\s:~(]*$"
        self.before = {
            role: re.compile(rf"\b{_any_of(data['before'][role])}{padding}", re.IGNORECASE)
            for role in data["before"]
        }
        self.after = {
            role: re.compile(rf"[\s)]*{_any_of(data['after'][role])}(?![a-z])", re.IGNORECASE)
            for role in data["after"]
        }
        self.grew = re.compile(r"\bto\s+", re.IGNORECASE)


@cache
def _spellings() -> _Spellings:
    return _Spellings()


def number_words() -> Mapping[str, int]:
    """The numbers that may be written as words."""
    return _spellings().numbers


def base_units() -> list[str]:
    """The units in which measurements are given."""
    return sorted({base for base, _ in _spellings().units.values()})


def is_number(word: str) -> bool:
    """Whether a measurement may begin at a word."""
    if word[0].isdigit() or (word[0] == "." and word[-1].isdigit()):
        return True
    return word in _number_words()


def read_measurements(words: Words, start: int, end: int, numbers: Sequence[int]) -> Sequence[Measurement]:
    """The measurements in a range of words, of which `numbers` are numbers.

    >>> words = Words("Now 1.9 x 2.1 cm, previously 8 mm, 4 cm from the nipple")
    >>> found = read_measurements(words, 0, len(words.lower), [1, 3, 7, 10])
    >>> [(one.text, one.values, one.role) for one in found]
    [('1.9 x 2.1 cm', (19.0, 21.0), ''), ('8 mm', (8.0,), 'former'), ('4 cm', (40.0,), 'distance')]
    """
    spellings, text = _spellings(), words.text
    first, last = words.starts[start], words.ends[end - 1]
    found: list[Measurement] = []
    # The pattern is slow to fail, so it runs only from just before the first number to just after the last.
    lead, tail = max(numbers[0] - _WORDS_OF_BOUND, start), min(numbers[-1] + _WORDS_OF_UNIT, end - 1)
    for match in spellings.whole.finditer(text, words.starts[lead], words.ends[tail]):
        begin, stop = match.span()
        one = _measurement(words, begin, stop, match["numbers"])
        if one is None:
            continue
        one.bound = "<" if match["below"] or not match["numbers"] else ">" if match["above"] else ""
        if one.unit:
            one.role = _role(text, max(first, begin - _LOOK_BACK), begin, stop, last)
        if (
            one.role in ("former", "from")
            and one.is_range
            and (grew := spellings.grew.search(text, match.start("numbers"), stop))
        ):
            # "From 5 mm to 8 mm" is a former size and the present one.
            earlier = Measurement(
                *words.covering(begin, grew.start()),
                text[begin : grew.start()].rstrip(),
                (),
                one.unit,
                role="former",
            )
            later = _measurement(words, grew.end(), stop, text[grew.end() : stop]) or one
            earlier.values = one.values[: -len(later.values)] or one.values
            found += earlier, later
        else:
            found.append(one)
    _settle_roles(found)
    return found


def _measurement(words: Words, begin: int, stop: int, numbers: str | None) -> Measurement | None:
    """A number takes the unit that follows it. A subcentimeter finding has 10 mm as its bound."""
    spellings = _spellings()
    values, unit, scale, is_range = [], "", 1, False
    for number, spelt, dash in reversed(spellings.piece.findall(numbers)) if numbers else ():
        if spelt:
            base, scale = spellings.units.get("".join(spelt.lower().split()), ("", 1))
            unit = unit or base
        elif dash:
            is_range = True
        else:
            values.append(round(_value(number) * scale, 3))
    if numbers is None:
        values, unit = [10.0], LENGTH
    elif not values or (not unit and numbers[0].isalpha()):
        return None
    elif unit in _SIGNED and begin > 1 and _MINUS.match(words.text, begin - 2):
        values[-1] = -values[-1]
    return Measurement(
        *words.covering(begin, stop),
        " ".join(words.text[begin:stop].split()),
        tuple(reversed(values)),
        unit,
        is_range,
    )


def _value(number: str) -> float:
    """A comma before three digits parts thousands, and any other is a decimal point."""
    if number[0].isalpha():
        whole, _, tenths = number.lower().partition(" point ")
        numbers = _spellings().numbers
        units = sum(numbers.get(word, 0) for word in whole.replace("-", " ").split())
        return units + numbers.get(tenths, 0) / 10 + whole.endswith("half") / 2
    if "/" in number:
        return int(number[0]) / int(number[2])
    return float(number.replace(",", "" if number[-4:-3] == "," else "."))


def _role(text: str, floor: int, begin: int, stop: int, ceiling: int) -> str:
    spellings = _spellings()
    if spellings.after["distance"].match(text, stop, ceiling) and not spellings.after["size"].match(
        text, stop, ceiling
    ):
        return "distance"
    for role, pattern in spellings.before.items():
        if pattern.search(text, floor, begin):
            return "" if role == "size" else role
    return "then" if spellings.after["then"].match(text, stop, ceiling) else ""


def _settle_roles(found: list[Measurement]) -> None:
    """ "Was 8 mm" and "8 mm in 2020" are former values only if the sentence has a present one too."""
    present = {one.unit for one in found if not one.role}
    for one in found:
        if one.role == "then":
            one.role = "former" if one.unit in present else ""
        elif one.role == "from":
            one.role = "former"
