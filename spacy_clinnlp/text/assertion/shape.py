"""A passage as the walks from a cue see it.

A sentence is read as a list of items, cut at commas, "and" and "or". An item is a head ("effusion") and
perhaps a tail ("around the mass"). A negation covers heads and no tails.
"""

from spacy_clinnlp.text.assertion.lexicon import DEFINITE, FILLER, LOCATOR, PREPOSITION, Trigger

Match = tuple[int, int, Trigger]
Range = tuple[int, int]


class Shape:
    """`roles` holds each word's bits, and `triggers` the matches by their start."""

    __slots__ = ("lower", "roles", "triggers")

    def __init__(self, lower: list[str], roles: list[int], triggers: dict[int, Match]) -> None:
        self.lower, self.roles, self.triggers = lower, roles, triggers

    def begins_tail(self, i: int) -> bool:
        """Whether what follows is taken for granted: "after the biopsy", "in the mass", "of a 2 cm mass"."""
        lower, roles = self.lower, self.roles
        if roles[i] & LOCATOR:
            return lower[i - 1] not in ("such", "the") and lower[i + 1 : i + 2] not in (["-"], ["changes"])
        if not roles[i] & PREPOSITION or roles[i - 1] & FILLER or i + 2 >= len(roles):
            return False
        return bool(roles[i + 1] & DEFINITE) or (lower[i + 1] in ("a", "an") and lower[i + 2][0].isdigit())
