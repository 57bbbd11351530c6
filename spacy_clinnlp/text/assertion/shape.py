"""A passage as the walks from a cue see it.

A sentence is read as a list of items, cut at commas, "and" and "or". An item is a head ("effusion") and
perhaps a tail ("around the mass"). A negation covers heads and no tails.
"""

from spacy_clinnlp.text.assertion.lexicon import (
    AFFIRMER,
    DEFINITE,
    FILLER,
    LOCATOR,
    PREPOSITION,
    QUALIFIER,
    Trigger,
)

Match = tuple[int, int, Trigger]
Range = tuple[int, int]

_ALSO_ADJECTIVES = ("superimposed", "surrounding", "adjacent", "related", "secondary", "background", "post")
# No preposition but "of" and "for": "no invasion by adjacent mass" leaves the mass.
_BEFORE_ADJECTIVE = (
    "of",
    "for",
    "a",
    "an",
    "any",
    "acute",
    "definite",
    "obvious",
    "focal",
    "mild",
    "minimal",
    "small",
    "early",
    "developing",
    "possible",
)
# "No evidence of the mass" denies the mass, and "no solid component of the mass" does not.
_PARTS = ("component", "element", "area", "areas", "focus", "foci", "region", "regions", "cluster", "site")
_COMPARATIVES = ("greater", "more", "larger")


class Shape:
    """`roles` holds each word's bits, and `triggers` the matches by their start."""

    __slots__ = ("lower", "roles", "triggers")

    def __init__(self, lower: list[str], roles: list[int], triggers: dict[int, Match]) -> None:
        self.lower, self.roles, self.triggers = lower, roles, triggers

    def begins_tail(self, i: int) -> bool:
        """Whether what follows is taken for granted: "after the biopsy", "in the mass", "of a 2 cm mass"."""
        lower, roles = self.lower, self.roles
        if roles[i] & LOCATOR:
            return not self._only_describes(i)
        if not roles[i] & PREPOSITION or i + 2 >= len(roles):
            return False
        if roles[i - 1] & FILLER and lower[i - 1] not in _PARTS:
            return False
        return bool(roles[i + 1] & DEFINITE) or (lower[i + 1] in ("a", "an") and lower[i + 2][0].isdigit())

    def _only_describes(self, i: int) -> bool:
        """Whether a locator is part of a name: "a superimposed pneumonia", "greater than 50% stenosis"."""
        before, word, after = self.lower[i - 1], self.lower[i], "".join(self.lower[i + 1 : i + 2])
        if before in ("such", "the") or after in ("-", "changes"):
            return True
        if word == "than":
            return before in _COMPARATIVES and after[:1].isdigit()
        is_leading = before in _BEFORE_ADJECTIVE or self.roles[i - 1] & (QUALIFIER | AFFIRMER)
        return word in _ALSO_ADJECTIVES and bool(is_leading) and after not in ("to", "on", "upon", "the")
