"""One category or number, however it is written."""

import re
from dataclasses import dataclass

from spacy_clinnlp.text.grammar.classes import VERB
from spacy_clinnlp.text.grammar.measurements import PERCENT, Measurement, number_words
from spacy_clinnlp.text.grammar.parse import Parse
from spacy_clinnlp.text.values.vocabulary import Scale, ValueWords

YEAR = re.compile(r"(?:19|20)\d\d")
_IN_LETTERS = {"zero": "0", "i": "1", "ii": "2", "iii": "3", "iv": "4", "v": "5", "vi": "6"}
_IN_LETTERS |= {f"iv{letter}": f"4{letter}" for letter in "abcx"}
_LONGEST_CATEGORY = 3


@dataclass(slots=True, eq=False)
class Stated:
    """A value, with its words from `start` to `end`, and the first word of its name."""

    scale: Scale
    value: str | float
    start: int
    end: int
    name: int
    # It is a range, or a limit such as "over 400".
    is_open: bool = False


def value_at(words: ValueWords, scale: Scale, i: int, name: int) -> Stated | None:
    """The value that begins at a word. The 2 of "version 2" or "2 points" is none."""
    if is_in_version(words.parse, i) or words.plays(i - 1, "version") or _is_in_date(words.parse, i):
        return None
    one = _category_at(words, scale, i, name) if scale.ranks else number_at(words, scale, i, name)
    return None if one is None or words.plays(one.end, "count") else one


def is_in_version(parse: Parse, i: int) -> bool:
    """The words of "v2.1" are "v2", "." and "1"."""
    return parse.word(i - 1) == "." and not parse.words.gap(i) and parse.word(i - 2)[-1:].isdecimal()


def _is_in_date(parse: Parse, i: int) -> bool:
    before, after = parse.word(i - 1), parse.word(i + 1)
    if YEAR.fullmatch(parse.lower[i]) and before in ("in", "from", "since"):
        return True
    is_first = (
        after == "/"
        and parse.word(i + 2).isdecimal()
        and (parse.word(i + 3) == "/" or YEAR.fullmatch(parse.word(i + 2)))
    )
    return bool(is_first) or (before == "/" and parse.word(i - 2).isdecimal())


def _category_at(words: ValueWords, scale: Scale, i: int, name: int) -> Stated | None:
    """The longest that fits. "4a", "4 A" and "IVa" are all 4A, and the S of Lung-RADS "2S" is left off."""
    parse, word = words.parse, words.parse.lower[i]
    measured = words.measurement_at(i)
    # The grammar takes "BI-RADS 3 - 6 month follow-up" for a range of months.
    is_before_dash = parse.word(i + 1) in ("-", "–") and parse.words.gap(i + 1)
    if (measured and measured.unit and not is_before_dash) or _is_mere_letter(parse, i):
        return None
    if word not in scale.ranks:
        word = _IN_LETTERS.get(word) or str(number_words().get(word, word))
    for end in range(min(i + _LONGEST_CATEGORY, len(parse.lower)), i + 1, -1):
        rest = "".join(parse.lower[i + 1 : end])
        if parse.words.begins_line(i + 1) or _is_article(parse, end - 1):
            continue
        for spelt in word + rest, word + rest.lstrip("-(").removesuffix("s"):
            if spelt != word and spelt in scale.ranks:
                return Stated(scale, scale.category(spelt), i, end, name)
    return Stated(scale, scale.category(word), i, i + 1, name) if word in scale.ranks else None


def _is_mere_letter(parse: Parse, i: int) -> bool:
    """The "v" of "v 2.1" and the "I" of "I would" are no Roman numerals."""
    if parse.lower[i] == "v":
        return parse.word(i + 1)[:1].isdecimal() or parse.word(i + 2)[:1].isdecimal()
    return parse.lower[i] == "i" and bool(parse.classes_in(i + 1, i + 2) & VERB)


def _is_article(parse: Parse, i: int) -> bool:
    """As in "BI-RADS 4 a biopsy is advised"."""
    return parse.words.cased[i] == "a" and bool(parse.words.gap(i)) and parse.word(i + 1).isalpha()


def _is_change(parse: Parse, numbers: Measurement) -> bool:
    """The grammar takes the bare numbers of "from 45 to 132", or "in 2019 to 132", for a range."""
    lead = parse.word(numbers.start - 1)
    is_from = lead == "from" and not parse.word(numbers.start - 2).startswith("rang")
    return not numbers.unit and parse.word(numbers.end - 2) == "to" and (is_from or lead == "in")


def number_at(words: ValueWords, scale: Scale, i: int, name: int) -> Stated | None:
    """A range gives its middle, and a sum such as "3 + 4" its total."""
    parse, rule = words.parse, scale.rule
    if parse.lower[i] == "zero" and not rule.unit:
        return Stated(scale, 0.0, i, i + 1, name)
    one = words.measurement_at(i)
    if one and one.is_range and one.start < i == one.end - 1 and _is_change(parse, one):
        return Stated(scale, one.values[-1], i, i + 1, name)
    if one and one.is_range and one.start == i and _is_change(parse, one):
        return Stated(scale, one.values[0], i, i + 1, name)
    if one is None or one.start != i or (one.role == "reference" and (one.bound or one.is_range)):
        return None
    values, end, unit = list(one.values), one.end, one.unit
    other = words.measurement_at(end + 1) if parse.word(end) in ("and", "+") else None
    if other and parse.lower[end] == "+":
        values, end = [values[0] + other.values[0]], other.end
    elif other and parse.word(i - 1) == "between":
        values, end, unit = [*values, *other.values], other.end, other.unit
    value = sum(values) / len(values)
    if rule.unit == PERCENT and not unit and 0 < value < 1:
        value *= 100
    # A number may lack its unit only right after its name: "EF: 62".
    is_bare_fit = not unit and (words.plays(i - 1, "link") or words[i - 1].names)
    if not (unit == rule.unit or is_bare_fit) or (rule.limits and not rule.limits.holds(value)):
        return None
    return Stated(scale, round(value, 4), i, end, name, is_open=bool(one.bound) or len(values) > 1)
