"""Numbers with their units, as rules/data/measurements.toml spells them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from spacy_clinnlp import rules
from spacy_clinnlp.rules.loader import read_rule_file
from spacy_clinnlp.rules.phrases import expand
from spacy_clinnlp.words import WORD, Words

LENGTH, PERCENT = "mm", "%"
_LOOK_BACK = 60
_WORDS_OF_UNIT = 6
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


def _any_of(patterns: Iterable[str], *, backwards: bool = False) -> str:
    """A regular expression for the phrases of some patterns, the longest first."""
    phrases = {phrase[::-1] if backwards else phrase for pattern in patterns for phrase in expand(pattern)}
    in_order = sorted(phrases, key=len, reverse=True)
    return "(?:" + "|".join(r"\s*".join(map(re.escape, phrase.split())) for phrase in in_order) + ")"


@cache
def _data() -> dict[str, Any]:
    return read_rule_file(Path(rules.__file__).with_name("data") / "measurements.toml")


@cache
def _number_words() -> frozenset[str]:
    small = (WORD.findall(phrase)[0] for pattern in _data()["subcentimeter"] for phrase in expand(pattern))
    return frozenset([*_data()["numbers"], *small])


@cache
def _units() -> dict[str, tuple[str, float]]:
    """The base unit and the scale of each spelling, less its spaces."""
    return {
        phrase.replace(" ", ""): (unit["base"], unit.get("scale", 1))
        for unit in _data()["units"]
        for pattern in unit["phrases"]
        for phrase in expand(pattern)
    }


class _Patterns:
    """They read lower-case text, which is several times as fast as ignoring the case.

    `bound` and `before` read it backwards from the number, so that they need not search for their start.
    """

    def __init__(self) -> None:
        data = _data()
        word = _any_of(data["numbers"])
        spelt = rf"\b{word}(?:(?<=ty)[ -]{word})?(?: point {word}| and a half)?\b"
        number = rf"(?:{_FRACTION}|{_FIGURES}|{spelt})"
        units = _any_of(pattern for unit in data["units"] for pattern in unit["phrases"])
        unit = units + r"(?![a-wyz]|x[a-z])"
        axis = rf"(?:\s*\(?{_any_of(data['axes'])}\b\)?)?"
        joint = r"\s*+(?:[x×*]|by|-|–|to)\s*+"
        further = rf"(?:(?:[\s-]*+{unit}{axis})?{joint}{number}){{0,3}}"
        self.whole = re.compile(
            rf"(?<!\w)(?:(?<!\.)(?P<number>{number})(?P<further>{further})(?:[\s-]*+(?P<unit>{unit}))?"
            rf"|{_any_of(data['subcentimeter'])}\b)"
        )
        self._piece = rf"({number})|({unit})|(?<![a-z])(-(?=\s*[\d.])|–|to)(?![a-z])"
        below, above = (_any_of(data[side], backwards=True) for side in ("below", "above"))
        self.bound = re.compile(rf"\s*+(?:(?P<below>{below})|{above})")
        padding = rf"(?:{_any_of(data['padding'], backwards=True)}[\s:~(]++)*"
        roles = (
            rf"(?P<{role}>{padding}{_any_of(patterns, backwards=True)})\b"
            for role, patterns in data["before"].items()
        )
        self.before = re.compile(rf"[\s:~(]*+(?:{'|'.join(roles)})")
        self.after = {
            role: re.compile(rf"[\s)]*+{_any_of(patterns)}(?![a-z])")
            for role, patterns in data["after"].items()
        }
        self.grew = re.compile(r"\bto\s+")

    @cached_property
    def piece(self) -> re.Pattern[str]:
        return re.compile(self._piece)


@cache
def _patterns() -> _Patterns:
    return _Patterns()


def number_words() -> Mapping[str, int]:
    """The numbers that may be written as words."""
    numbers: dict[str, int] = _data()["numbers"]
    return numbers


def base_units() -> list[str]:
    """The units in which measurements are given."""
    return sorted({base for base, _ in _units().values()})


def is_number(word: str) -> bool:
    """Whether a measurement may begin at a word."""
    if word[0].isdigit() or (word[0] == "." and word[-1].isdigit()):
        return True
    return word in _number_words()


class MeasurementReader:
    """Reads the measurements of one text.

    >>> words = Words("Now 1.9 x 2.1 cm, previously 8 mm, 4 cm from the nipple")
    >>> found = MeasurementReader(words).read(0, len(words.lower), [1, 3, 7, 10])
    >>> [(one.text, one.values, one.role) for one in found]
    [('1.9 x 2.1 cm', (19.0, 21.0), ''), ('8 mm', (8.0,), 'former'), ('4 cm', (40.0,), 'distance')]
    """

    __slots__ = ("_backwards", "_lower", "_patterns", "_words")

    def __init__(self, words: Words) -> None:
        self._words, self._patterns = words, _patterns()
        # "İ" is the one letter whose lower case is longer, which would move the offsets.
        self._lower = words.text.replace("İ", "I").lower()
        self._backwards = self._lower[::-1]

    def read(self, start: int, end: int, numbers: Sequence[int]) -> list[Measurement]:
        """The measurements in a range of words, of which `numbers` are numbers."""
        words, patterns, size = self._words, self._patterns, len(self._lower)
        first, last = words.starts[start], words.ends[end - 1]
        found: list[Measurement] = []
        tail, stop = words.ends[min(numbers[-1] + _WORDS_OF_UNIT, end - 1)], first
        for match in patterns.whole.finditer(self._lower, words.starts[numbers[0]], tail):
            begin, number = match.start(), match["number"]
            bound = patterns.bound.match(self._backwards, size - begin, size - stop) if number else None
            begin, stop = size - bound.end() if bound else begin, match.end()
            if not number:
                # A subcentimeter finding has 10 mm as its bound.
                one = self._measurement(begin, stop, (10.0,), LENGTH)
            elif match["further"]:
                one = self._of_pieces(begin, stop, match[0])
            else:
                unit, scale = _unit(match["unit"]) if match["unit"] else ("", 1)
                one = self._measurement(begin, stop, (round(_value(number) * scale, 3),), unit)
            if not one.unit and number[0].isalpha():
                continue
            if bound or not number:
                one.bound = ">" if bound and not bound["below"] else "<"
            if one.unit:
                one.role = self._role(max(first, begin - _LOOK_BACK), begin, stop, last)
            is_growth = one.is_range and one.role in ("former", "from")
            found += self._earlier_and_later(one, begin, match) if is_growth else (one,)
        _settle_roles(found)
        return found

    def _measurement(self, begin: int, stop: int, values: tuple[float, ...], unit: str) -> Measurement:
        words = self._words
        if unit in _SIGNED and begin > 1 and _MINUS.match(words.text, begin - 2):
            values = (-values[0], *values[1:])
        start, end = words.covering(begin, stop)
        return Measurement(start, end, " ".join(words.text[begin:stop].split()), values, unit)

    def _of_pieces(self, begin: int, stop: int, numbers: str) -> Measurement:
        """A range, or several dimensions. Each number takes the unit that follows it."""
        values, unit, scale, is_range = [], "", 1.0, False
        for number, spelt, dash in reversed(self._patterns.piece.findall(numbers)):
            if spelt:
                base, scale = _unit(spelt)
                unit = unit or base
            elif dash:
                is_range = True
            else:
                values.append(round(_value(number) * scale, 3))
        one = self._measurement(begin, stop, tuple(values[::-1]), unit)
        one.is_range = is_range
        return one

    def _earlier_and_later(self, one: Measurement, begin: int, match: re.Match[str]) -> list[Measurement]:
        """ "From 5 mm to 8 mm" is a former size and the present one."""
        words, stop = self._words, match.end()
        grew = self._patterns.grew.search(self._lower, *match.span())
        if not grew:
            return [one]
        later = self._of_pieces(grew.end(), stop, self._lower[grew.end() : stop])
        values = one.values[: -len(later.values)] or one.values
        text = words.text[begin : grew.start()].rstrip()
        return [
            Measurement(*words.covering(begin, grew.start()), text, values, one.unit, role="former"),
            later,
        ]

    def _role(self, floor: int, begin: int, stop: int, ceiling: int) -> str:
        lower, after = self._lower, self._patterns.after
        if after["distance"].match(lower, stop, ceiling) and not after["size"].match(lower, stop, ceiling):
            return "distance"
        if before := self._patterns.before.match(self._backwards, len(lower) - begin, len(lower) - floor):
            return "" if before["size"] else str(before.lastgroup)
        return "then" if after["then"].match(lower, stop, ceiling) else ""


def _unit(spelt: str) -> tuple[str, float]:
    return _units().get("".join(spelt.split()), ("", 1))


def _value(number: str) -> float:
    """A comma before three digits parts thousands, and any other is a decimal point."""
    if number[0].isalpha():
        whole, _, tenths = number.partition(" point ")
        numbers = number_words()
        units = sum(numbers.get(word, 0) for word in whole.replace("-", " ").split())
        return units + numbers.get(tenths, 0) / 10 + whole.endswith("half") / 2
    if "/" in number:
        return int(number[0]) / int(number[2])
    return float(number.replace(",", "" if number[-4:-3] == "," else "."))


def _settle_roles(found: list[Measurement]) -> None:
    """ "Was 8 mm" and "8 mm in 2020" are former values only if the sentence has a present one too."""
    present = {one.unit for one in found if not one.role}
    for one in found:
        if one.role == "then":
            one.role = "former" if one.unit in present else ""
        elif one.role == "from":
            one.role = "former"
