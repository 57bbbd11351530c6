"""One text while it is searched: its words, their marks, and what has been found so far."""

from collections.abc import Iterator
from itertools import compress, count
from typing import NamedTuple

from spacy_clinnlp.text.identifiers.marks import ANY_ROLE, CAPITAL, COUNTED, UNIT, Marker
from spacy_clinnlp.words import Words

TAGGER, IN_DOUBT = "tagger", "tagger, in doubt"
_PADDING = 6


class Claim(NamedTuple):
    """What a word is part of, and what found it."""

    kind: str
    origin: str


class Sheet:
    """`lower` and `marks` are padded, so an index a little past either end is safe."""

    def __init__(self, words: Words, marker: Marker) -> None:
        self.words = words
        self.text = words.text
        self.starts, self.ends = words.starts, words.ends
        self.size = len(words.lower)
        self.lower = words.lower + [""] * _PADDING
        self.marks = marks = list(map(marker.of.__getitem__, words.cased))
        marks += [0] * _PADDING
        # A word of a phrase takes the phrase's roles: the "record" of "medical record" is a label.
        self.phrases = marker.phrases.scan(words.lower)
        for start, end, roles in self.phrases:
            for i in range(start, end):
                marks[i] = marks[i] & ~ANY_ROLE | roles
        # In a text that is all in one case, a word's own case tells nothing.
        self.case = "upper" if self.text.isupper() else "lower" if self.text[1:].islower() else "mixed"
        self.claims: dict[int, Claim] = {}
        # Words that start an identifier of their own, even right after another one of the same kind.
        self.openings: set[int] = set()
        # Titles, and words with a serial number. They are read once the tagger has had its say.
        self.name_cues: list[int] = []
        # So are the longer numbers that no pattern has settled.
        self.open_numbers: list[int] = []

    def take(self, start: int, end: int, kind: str, origin: str) -> None:
        """Record a range of words as an identifier. Words that are taken already stay as they are."""
        claim = Claim(kind, origin)
        for i in range(start, end):
            self.claims.setdefault(i, claim)

    def overrule(self, start: int, end: int) -> None:
        """Drop what the tagger has guessed of these words, since something surer is known."""
        for i in range(start, end):
            if i in self.claims and self.claims[i].origin.startswith(TAGGER):
                del self.claims[i]

    def take_characters(self, start: int, end: int, kind: str, origin: str) -> None:
        """Record what a pattern has matched, as one whole identifier."""
        first, last = self.words.covering(start, end)
        if first not in self.claims:
            self.openings.add(first)
        self.take(first, last, kind, origin)

    def kind_at(self, i: int) -> str:
        return self.claims[i].kind if i in self.claims else ""

    def is_glued(self, i: int) -> bool:
        """Whether word `i` follows the one before it with no space."""
        return 0 < i < self.size and not self.words.spaces[i]

    def is_joint(self, i: int, joiners: str) -> bool:
        """Whether word `i` is one of these marks, with a word tight against each side."""
        return self.lower[i] in joiners and self.is_glued(i) and self.is_glued(i + 1)

    def is_near(self, i: int) -> bool:
        """Whether word `i` is on the line of the one before it, and not in another column."""
        return 0 < i < self.size and self.words.spaces[i] in "  "

    def is_unit(self, i: int) -> bool:
        """Whether word `i` surely makes a quantity of the number before it."""
        marks = self.marks[i]
        is_label = self.lower[i + 1] in (":", "-")
        return bool(marks & UNIT) and not marks & (COUNTED | CAPITAL) and self.is_near(i) and not is_label

    def positions_of(self, words: set[str]) -> Iterator[int]:
        return compress(count(), map(words.__contains__, self.lower))
