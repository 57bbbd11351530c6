"""The pattern language of rule files: plain words, with alternatives in brackets."""

import re
from itertools import product
from math import prod

MAX_SPELLINGS = 5_000

_GROUP = re.compile(r"\(([^()]*\|[^()]*)\)")
_INNER_HYPHEN = re.compile(r"(?<=[^\W\d])-(?=\w)")


def choices(pattern: str) -> list[list[str]]:
    """The parts of a pattern, each with its alternatives. Raises ValueError if it is malformed."""
    pattern = pattern.lower().replace("’", "'")
    if "|" not in pattern and pattern.strip():
        return [[pattern]]
    parts = _GROUP.split(pattern)
    literal = "".join(parts[::2])
    if "|" in literal:
        raise ValueError("'|' must stand inside one pair of brackets, and brackets do not nest")
    options = [part.split("|") for part in parts]
    if prod(map(len, options)) > MAX_SPELLINGS:
        raise ValueError(f"the pattern has more than {MAX_SPELLINGS} spellings")
    if not literal.strip() and not any(all(map(str.strip, part)) for part in options):
        raise ValueError("the pattern matches an empty phrase")
    return options


def expand(pattern: str) -> list[str]:
    """Every spelling of a pattern, in lower case. A hyphen inside a word may also be a space.

    >>> expand("ground-glass opacit(y|ies)")
    ['ground-glass opacity', 'ground-glass opacities', 'ground glass opacity', 'ground glass opacities']
    """
    phrases = list(map("".join, product(*choices(pattern))))
    if "-" in pattern:
        phrases += [_INNER_HYPHEN.sub(" ", phrase) for phrase in phrases if "-" in phrase]
    return phrases
