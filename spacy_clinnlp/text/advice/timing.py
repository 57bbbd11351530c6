"""When an advised exam is due: after an interval, or in a named month."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from spacy_clinnlp.text.advice.vocabulary import Named, Worded
from spacy_clinnlp.text.grammar.classes import PREPOSITION
from spacy_clinnlp.text.grammar.measurements import number_words
from spacy_clinnlp.text.grammar.parse import Parse, Sentence

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {
    spelling: number for number, name in enumerate(_MONTHS.split(), 1) for spelling in (name, name[:3])
} | {"sept": 9}
YEAR = re.compile(r"(?:19|20)\d\d")
_FIGURE = re.compile(r"\d{1,3}(?:\.\d+)?")
_ONE = ("a", "an", "each", "every", "next", "per")
_TO = ("-", "–", "to")
_PADDING = (
    "about",
    "another",
    "approx",
    "approximately",
    "around",
    "further",
    "next",
    "roughly",
    "the",
    "~",
    ".",
)
_AHEAD = ("after", "at", "every", "in", "q")
_DEADLINES = ("before", "by", "inside", "within")
_DURATIONS = ("for", "last", "least", "of", "over", "past", "since", "than", "till", "until")
# British notes write six weeks as 6/52, and three months as 3/12.
_FRACTIONS = {"7": 1, "12": 30, "52": 7}
_MOST_LISTED = 8
# Beyond this it is an age, which may also be an identifier.
_LONGEST = 3653


class Time(NamedTuple):
    """`start` and `end` count words. An exam is on time from the `earliest` day to the `latest`.

    It `is_ahead` if a word such as "in" puts it in the future, which "6 month follow-up" leaves open.
    """

    start: int
    end: int
    earliest: int | None = None
    latest: int | None = None
    month: str | None = None
    is_ahead: bool = False
    is_period: bool = False


def first_time(worded: Worded, start: int, end: int) -> Time | None:
    """The time of the first exam. In "yearly CT, starting in 6 months" that is not the first one named."""
    times = sorted(
        [*_intervals(worded, start, end), *_months(worded.parse, start, end)], key=lambda one: one.start
    )
    for now in worded.having(start, times[0].start, "now") if times else ():
        if worded.having(now.end, times[0].start, "sequel") or worded.parse.word(now.end) == "and":
            return None
    if len(times) > 1 and times[0].is_period and not worded.having(times[0].end, times[1].start, "sequel"):
        return times[1] if times[1].is_ahead and not times[1].is_period else times[0]
    return times[0] if times else None


def may_name_date(parse: Parse, sentence: Sentence) -> bool:
    """A quick test for "in March" and "in 6/12"."""
    words = parse.lower[sentence.start : sentence.end]
    return "/" in words or not _MONTH_NUMBERS.keys().isdisjoint(words)


def _intervals(worded: Worded, start: int, end: int) -> Iterator[Time]:
    parse = worded.parse
    for phrase in worded.having(start, end, "unit", "time", "period"):
        roles, days = phrase.meaning.roles, phrase.meaning.days
        counted = _counted(worded, phrase)
        is_period = "period" in roles
        if counted is None and "unit" in roles:
            continue
        first, low, high = counted or (phrase.start, days, days)
        after = phrase.end + (parse.word(phrase.end) in ("-", "'", "'s"))
        if "ago" in worded.roles(after) or high > _LONGEST or _begins_range(worded, phrase):
            continue
        lead = _lead(parse, first)
        # "For 2 years" is how long, but "for 6 month follow-up" is when.
        is_adjective = not parse.lower[phrase.end - 1].endswith("s") and worded.at(after) is not None
        if lead in _DURATIONS and not (
            is_period or is_adjective or parse.lower[first - 1 : first + 1] == ["for", "next"]
        ):
            continue
        is_ahead = lead in _AHEAD or lead in _DEADLINES or parse.lower[first] in ("next", "every")
        is_ahead = is_ahead or "time" in roles or parse.word(after) in ("from", "later", "after")
        earliest = 0 if lead in _DEADLINES else low if low < high else high / 2
        is_period = is_period or "every" in (lead, parse.lower[first])
        yield Time(first, phrase.end, round(earliest), round(high), None, is_ahead, is_period)
    for i in range(start + 1, end - 2):
        lead, top, stroke, bottom = parse.lower[i - 1 : i + 3]
        is_fraction = stroke == "/" and bottom in _FRACTIONS and parse.word(i + 3) != "/"
        if is_fraction and lead in ("in", "within") and top.isdecimal():
            days = int(top[:2]) * _FRACTIONS[bottom]
            yield Time(i, i + 3, days // 2 if lead == "in" else 0, days, is_ahead=True)


def _begins_range(worded: Worded, unit: Named) -> bool:
    """As the weeks do in "6 weeks to 3 months"."""
    parse = worded.parse
    is_joined = parse.word(unit.end) in _TO and _number(parse.word(unit.end + 1)) is not None
    return is_joined and "unit" in worded.roles(unit.end + 2)


def _counted(worded: Worded, unit: Named) -> tuple[int, float, float] | None:
    """The first word of the numbers in front of a unit, and the days of the first of them, low and high."""
    parse, days = worded.parse, unit.meaning.days
    last = unit.start - 1 - (parse.word(unit.start - 1) == "-")
    if "unit" in unit.meaning.roles:
        if parse.word(last) in _ONE:
            return last, days, days
        if parse.word(last) == "of" and parse.word(last - 1) == "couple":
            return last - 1 - (parse.word(last - 2) == "a"), 2 * days, 2 * days
    if parse.word(last) == ")" and parse.word(last - 2) == "(":
        # "Six (6) months".
        last -= 3
    counted = _range(worded, last, days)
    if counted is None:
        return None
    for position in range(_MOST_LISTED):
        joint = counted[0] - 1
        word = parse.word(joint)
        earlier = _range(worded, joint - 1 - (parse.word(joint - 1) == ","), days)
        if word not in (",", "and", "or", "&", "/") or earlier is None or earlier[2] >= counted[2]:
            break
        before = parse.word(earlier[0] - 1)
        if before == "between" or (word == "or" and not position):
            return earlier[0], earlier[1], counted[2]
        # The 3 of "BI-RADS 3, 6 month follow-up" is in no list.
        if before not in (",", "/", "(", ":", *_AHEAD, *_PADDING) or (
            word == "," and not position and before == ":"
        ):
            break
        counted = earlier
    return counted


def _range(worded: Worded, last: int, days: float) -> tuple[int, float, float] | None:
    """The number or range that ends at a word."""
    parse = worded.parse
    high = _number(parse.word(last))
    if high is None:
        return None
    tens = last - 1 - (parse.word(last - 1) == "-")
    if parse.word(tens) in ("twenty", "thirty", "forty", "seventy") and parse.lower[last].isalpha():
        total = (number_words()[parse.lower[tens]] + high) * days
        return tens, total, total
    if parse.word(last - 1) in _TO:
        first, own = last - 2 - (parse.word(last - 2) == "-"), days
        if (unit := worded.at(first)) and "unit" in unit.meaning.roles:
            first, own = first - 1, unit.meaning.days
        low = _number(parse.word(first))
        if low is not None and low * own < high * days:
            return first, low * own, high * days
    return last, high * days, high * days


def _number(word: str) -> float | None:
    """Of "1,2,3", which is one word, the first."""
    first = word.partition(",")[0].removeprefix("q")
    return float(first) if _FIGURE.fullmatch(first) else number_words().get(word)


def _lead(parse: Parse, first: int) -> str:
    """The word that governs a time: "in" for "in about 6 months"."""
    i = first - 1
    while (
        parse.word(i) in _PADDING
        and first - i < 4
        and (parse.lower[i] != "." or parse.word(i - 1) == "approx")
    ):
        i -= 1
    if parse.word(i) == "than" and parse.word(i - 1) in ("later", "sooner", "earlier"):
        return "within" if parse.lower[i - 1] == "later" else "after"
    if parse.word(i) == "between" or parse.lower[max(i - 1, 0) : i + 1] == ["interval", "of"]:
        return "in"
    return parse.word(i)


def _months(parse: Parse, start: int, end: int) -> Iterator[Time]:
    """ "In March 2026", "by June", "due 03/2026". An old exam is "of" or "from" its month."""
    lower = parse.lower
    for i in range(start + 1, end):
        month, after = _MONTH_NUMBERS.get(lower[i]), i + 1
        if month is None and lower[i].isdecimal() and len(lower[i]) < 3 and parse.word(after) == "/":
            month = int(lower[i]) if YEAR.fullmatch(parse.word(i + 2)) and lower[i - 1] != "/" else None
        if not month or month > 12 or not _is_due(parse, i):
            continue
        years = [at for at in range(after, min(after + 4, end)) if YEAR.fullmatch(lower[at])]
        if lower[i] == "may" and not (years or parse.words.cased[i] == "May"):
            continue
        year = lower[years[0]] if years else "-"
        yield Time(i, years[0] + 1 if years else after, month=f"{year}-{month:02}", is_ahead=True)


def _is_due(parse: Parse, month: int) -> bool:
    i = month - 1
    while i > month - 4 and (
        parse.word(i) in ("early", "late", "mid", "-", ":") or parse.word(i).isdecimal()
    ):
        i -= 1
    if parse.word(i) == "of" and parse.word(i - 1) in ("end", "start", "beginning", "middle"):
        return True
    if parse.word(i) not in ("around", "before", "by", "due", "for", "in", "next", "on", "this", ",", "("):
        return False
    # "The nodule seen in March" is past.
    return not (
        parse.classes[i] & PREPOSITION and parse.word(i - 1) in ("seen", "noted", "found", "described")
    )
