"""Recommendations: what is advised, when, on what condition, and for which finding."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from spacy_clinnlp.text.findings.terms import Term
from spacy_clinnlp.words import Words

Match = tuple[int, int, Term]

_NUMBERS = "one two three four five six seven eight nine ten eleven twelve"
_COUNTS = {"a": 1} | {word: count for count, word in enumerate(_NUMBERS.split(), start=1)}
_DAYS = {"h": 1 / 24, "d": 1, "w": 7, "m": 30, "y": 365}
_COUNT = rf"(?:\d{{1,3}}|{'|'.join(_COUNTS)})"
_TIME_UNITS = ("hour", "hr", "day", "week", "wk", "month", "mo", "year", "yr")
_TIME_WORDS = frozenset([*_TIME_UNITS, *(f"{unit}s" for unit in _TIME_UNITS), "annual", "annually", "yearly"])
_INTERVAL = re.compile(
    rf"\b(?:{_COUNT}\s?(?:-|–|to|or)\s?)?({_COUNT})[\s-]?({'|'.join(_TIME_UNITS)})s?\b"
    r"(?<![3-9]\d years)(?<!1\d\d years)"  # an age, which may be an identifier
    r"(?![\s-]+(?:ago|old|earlier|prior|history|of\s+stability))|\b(?:annual(?:ly)?|yearly)\b",
    re.IGNORECASE,
)
_DENIED = re.compile(
    r"\b(?:not|n't|no\s+longer)\s+(?:\w+\s+){0,2}?(?:recommend|advis|indicated|warrant|need|necessary|requir|suggest|helpful)"
    r"|\bno\s+(?:[\w-]+\s+){0,3}?(?:follow|f/u|further|additional|imaging|need|work-?up|surveillance|biopsy|repeat|recommend)"
    r"|\b(?:unnecessary|recommend\s+against)\b",
    re.IGNORECASE,
)
_CONDITION = re.compile(
    r"\b(?:if|unless|optional(?:ly)?|as\s+(?:clinically\s+)?(?:indicated|warranted|needed|appropriate)|depending\s+on"
    r"|should\s+(?:symptoms|the|there)|(?:in|for)\s+(?:an?\s+)?(?:high|low)[\s-]risk)\b",
    re.IGNORECASE,
)
_ORDERS = (
    "suggest", "correlate", "obtain", "rec", "needs", "continue", "attention", "repeat", "recheck", "follow",
    "followup", "return",
)  # fmt: skip
_DONE = frozenset([
    "compared", "comparison", "shows", "showed", "demonstrates", "demonstrated", "revealed", "was", "is",
    "again",
])  # fmt: skip
# A modality after one of these is the study that raised the question, and not the one that is advised.
_LOOKS_BACK = frozenset(["prior", "previous", "this", "current", "recent", "today", "'s"])


class Recommendation(NamedTuple):
    """`start` and `end` are words of the sentence. `interval_days` is the latest time allowed."""

    start: int
    end: int
    modality: str | None
    interval: str | None
    interval_days: int | None
    needs_heading: bool


def stance(recommendation: str) -> dict[str, bool]:
    """Whether advice is against something, and whether it has a condition."""
    return {
        "is_negated": _DENIED.search(recommendation) is not None,
        "is_hypothetical": _CONDITION.search(recommendation) is not None,
    }


def read_recommendations(words: Words, matches: list[Match]) -> list[Recommendation]:
    """The recommendations of one sentence: one for each part between semicolons that advises something."""
    advice = [match for match in matches if match[2].advice]
    if all(entry.advice == "hint" for _, _, entry in advice):
        return []
    lower = words.lower
    cuts = [i for i, word in enumerate(lower) if word == ";"] if ";" in lower else []
    modalities = [first for first, _, entry in advice if entry.modality]
    if len(modalities) > 1 and "and" in lower:
        # "CT in 3 months and ultrasound in a year" is two as well.
        timed = [words.covering(*interval.span())[1] for interval in _intervals(words, 0, len(lower))][:-1]
        cuts = sorted([*cuts, *(i for i in timed if lower[i] == "and" and i < modalities[-1])])
    found: list[Recommendation] = []
    for first, last in zip([0, *(cut + 1 for cut in cuts)], [*cuts, len(lower)], strict=True):
        own = advice[bisect_left(advice, (first,)) : bisect_left(advice, (last,))]
        if own and (recommendation := _read(words, first, last, own)):
            follows_advice = bool(found) and not found[-1].needs_heading and recommendation.interval
            found.append(recommendation._replace(needs_heading=False) if follows_advice else recommendation)
    return found


def _read(words: Words, start: int, end: int, advice: list[Match]) -> Recommendation | None:
    lower = words.lower
    following = lower[advice[0][1] : advice[0][1] + 1]
    if len(advice) == 1 and following == [":"]:
        return None
    roles = {entry.advice for _, _, entry in advice}
    is_advised = "advice" in roles or roles >= {"action", "hint"}
    if not is_advised and "action" not in roles:
        return None
    # "Stable for 2 years on CT, recommend PET in 3 months" advises only what follows the verb.
    verb = next(
        (match for match in advice if match[2].advice == "advice" and not lower[match[0]].endswith("ed")),
        None,
    )
    advised = [match for match in advice if verb is None or match[0] > verb[0]]
    interval = next(_intervals(words, verb[0] if verb else start, end), None)
    # With no advising word it takes an order ("Follow-up CT in 6 months") or a heading.
    opening = [word for word in lower[start : start + 5] if word[0].isalpha()] or [""]
    is_order = opening[0] in _ORDERS and "of" not in lower[start : start + 4] and "no" not in lower[start:end]
    is_timed = interval is not None and (
        any(not entry.modality for _, _, entry in advice) or following in (["in"], ["at"])
    )
    is_waived = opening[0] == "no" and "follow" in " ".join(lower[start:end])
    is_advised |= (is_order or is_timed or is_waived) and _DONE.isdisjoint(lower[start:end])
    modalities = [
        e.modality for first, _, e in advised if e.modality and lower[max(first - 1, 0)] not in _LOOKS_BACK
    ]
    return Recommendation(
        start,
        end,
        modalities[0] if modalities else None,
        interval[0] if interval else None,
        _days(interval) if interval else None,
        not is_advised,
    )


def _intervals(words: Words, start: int, end: int) -> Iterator[re.Match[str]]:
    # The pattern is slow, and few sentences name a time.
    if _TIME_WORDS.isdisjoint(words.lower[start:end]):
        return iter(())
    return _INTERVAL.finditer(words.text, words.starts[start], words.ends[end - 1])


def _days(interval: re.Match[str]) -> int:
    if interval[1] is None:
        return _DAYS["y"]  # type: ignore[return-value]
    count = _COUNTS.get(interval[1].lower()) or int(interval[1])
    return round(count * _DAYS[interval[2][0].lower()])
