"""One text while it is searched: its words, their marks, and what has been found so far."""

from collections.abc import Iterator
from functools import cached_property
from itertools import compress, count

from spacy_clinnlp.text.identifiers.marks import (
    ALPHA,
    CAPITAL,
    COMMON,
    CONTINUES,
    LETTER,
    LOWER,
    PADDING,
    PARTICLE,
    STOP,
    UPPER,
    Marker,
)
from spacy_clinnlp.words import Words

_SHORTEST_WRAP = 30  # characters: a shorter line was ended on purpose
_SMALL_PART = LETTER | PARTICLE
_NO_WORDS = [""] * PADDING


class Sheet:
    """`lower`, `marks` and `kinds` are padded, so an index a little past either end is safe."""

    def __init__(self, words: Words, marks: list[int], marker: Marker) -> None:
        self.words = words
        self.text = words.text
        self.starts, self.ends = words.starts, words.ends
        self.size = len(words.lower)
        self.lower = words.lower + _NO_WORDS
        self.marks = marks
        self.lexicon = marker.lexicon
        self.kinds = [""] * len(marks)
        self.found: list[tuple[int, int, str]] = []

    def take(self, start: int, end: int, kind: str) -> None:
        """Record a range of words as an identifier. Words that are taken already keep their kind."""
        kinds = self.kinds
        first = start
        for i in range(start, end):
            if kinds[i]:
                if first < i:
                    self.found.append((first, i, kind))
                first = i + 1
            else:
                kinds[i] = kind
        if first < end:
            self.found.append((first, end, kind))

    def take_characters(self, start: int, end: int, kind: str) -> None:
        self.take(*self.words.covering(start, end), kind)

    def is_glued(self, i: int) -> bool:
        """Whether word `i` follows the one before it with no space."""
        return 0 < i < self.size and self.starts[i] == self.ends[i - 1]

    def is_joint(self, i: int, joiners: str) -> bool:
        """Whether word `i` is one of these marks, with a word tight against each side."""
        return self.lower[i] in joiners and self.is_glued(i) and self.is_glued(i + 1)

    def is_near(self, i: int) -> bool:
        """Whether word `i` is on the line of the one before it, and not in another column."""
        return 0 < i < self.size and self.text[self.ends[i - 1] : self.starts[i]] in "  "

    def flows_on(self, i: int) -> bool:
        """Whether word `i` is near the one before it, or only a wrapped line of prose parts them."""
        if self.is_near(i):
            return True
        if not 0 < i < self.size or self.words.gap(i).count("\n") != 1 or ":" in self.lower[i + 1 : i + 4]:
            return False
        end = self.ends[i - 1]
        is_long = end >= _SHORTEST_WRAP and "\n" not in self.text[end - _SHORTEST_WRAP : end]
        return is_long and any(marks & (STOP | LOWER) for marks in self.marks[max(i - 6, 0) : i])

    def is_inside_sentence(self, i: int) -> bool:
        """Whether a capital on word `i` is a choice, as it is after a lower-case word."""
        before = i - 2 if self.lower[i - 1] in (",", "(", '"', "“") else i - 1
        follows_opener = (
            self.marks[i - 1] & COMMON and self.marks[i - 1] & CAPITAL and not self.marks[i - 2] & ALPHA
        )
        is_inside = self.marks[before] & LOWER or (
            follows_opener and self.marks[i + 1] & LOWER and self.marks[i + 1] & STOP
        )
        return bool(is_inside) and (not self.words.begins_line(i) or bool(self.marks[i - 1] & STOP))

    def is_caseless(self, i: int) -> bool:
        """Whether word `i` stands in a stretch of one case, where its own case tells nothing."""
        if self.marks[i] & UPPER:
            return not any(marks & LOWER for marks in self.marks[max(i - 3, 0) : i + 4])
        return bool(self.marks[i] & LOWER) and self._has_no_capitals

    @cached_property
    def _has_no_capitals(self) -> bool:
        return not any(marks & CAPITAL for marks in self.marks[1:])

    def phrase_end(self, i: int) -> int:
        """The end of the rule's phrase that word `i` belongs to."""
        i += 1
        while self.marks[i] & CONTINUES:
            i += 1
        return i

    def skip(self, i: int, *words: str) -> int:
        """The index after whichever of these words stand at `i`, in this order."""
        for word in words:
            i += self.lower[i] == word
        return i

    def ranges_of(self, wanted: str) -> list[tuple[int, int]]:
        return [(start, end) for start, end, kind in self.found if kind == wanted]

    def positions_of(self, words: set[str]) -> Iterator[int]:
        return compress(count(), map(words.__contains__, self.lower))

    def name_words(self, start: int, end: int) -> list[int]:
        """The places of a name's words, without its initials and its particles such as "van"."""
        return [i for i in range(start, end) if self.marks[i] & ALPHA and not self.marks[i] & _SMALL_PART]

    def is_free_word(self, i: int) -> bool:
        return bool(self.marks[i] & ALPHA) and not self.kinds[i]
