"""Reads the flags of a text's mentions, and the scopes of its cues, one passage at a time."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from spacy_clinnlp.text.assertion.lexicon import Lexicon
from spacy_clinnlp.text.assertion.passages import passage_bounds
from spacy_clinnlp.text.assertion.scopes import Scope, ScopeFinder
from spacy_clinnlp.text.assertion.shape import Match
from spacy_clinnlp.text.assertion.targets import Target, assert_targets
from spacy_clinnlp.text.scanner import longest_first, within
from spacy_clinnlp.words import Words

Answers = Sequence[Mapping[str, Any]]


class Passages:
    """The passages of one text. `matched` holds the cues that a regex or token rule has found."""

    __slots__ = ("bounds", "lexicon", "matched", "readings", "sentences")

    def __init__(
        self,
        lexicon: Lexicon,
        words: Words,
        sentences: list[int],
        matched: Sequence[Match],
    ) -> None:
        self.lexicon, self.sentences, self.matched = lexicon, sentences, matched
        self.bounds = passage_bounds(words, sentences)
        self.readings: dict[int, Sequence[Scope]] = {}

    def answers(self, words: Words, mentions: list[Target]) -> Answers:
        """The values of each mention. They are shared, and must be copied before they are changed.

        `mentions` are (start character, end character, label), in order.
        """
        starts, ends, bounds = words.starts, words.ends, self.bounds
        answers: list[Mapping[str, Any]] = []
        inside: list[Target] = []
        first = last = offset = limit = passage = 0
        for start, end, label in (*mentions, (len(words.text), 0, "")):
            if start >= limit:
                if inside:
                    answers += self._answers(words, first, last, inside)
                if not ends or start >= ends[-1]:
                    break
                while limit <= start:
                    passage += 1
                    limit = ends[bounds[passage] - 1]
                first, last, inside = bounds[passage - 1], bounds[passage], []
                offset = starts[first]
            inside.append((start - offset, end - offset, label))
        # A mention may be nothing but the white space at the end of the text.
        return answers + [{}] * (len(mentions) - len(answers))

    def _answers(self, words: Words, first: int, last: int, mentions: list[Target]) -> Answers:
        return assert_targets(self.lexicon, words.part(first, last), self._read(words, first, last), mentions)

    def scopes(self, words: Words) -> list[tuple[int, int, int, int, str]]:
        """(start, end, start of the cue, end of the cue, flag) for what each cue covers, counted in words."""
        found = []
        for first, last in pairwise(self.bounds):
            for start, end, cue_start, cue_end, cue in self._read(words, first, last):
                if not cue.allowed_types:
                    found.append((first + start, first + end, first + cue_start, first + cue_end, cue.flag))
        return found

    def _read(self, words: Words, first: int, last: int) -> Sequence[Scope]:
        if first not in self.readings:
            inside = self.sentences[bisect_left(self.sentences, first) : bisect_left(self.sentences, last)]
            sentences = [start - first for start in inside] if len(inside) > 1 else [0]
            matches = self.lexicon.scanner.scan(words.lower[first:last], sentences)
            if self.matched:
                matches = longest_first([*within(self.matched, first, last), *matches])
            has_cue = any(trigger.type == "cue" for _, _, trigger in matches)
            finder = has_cue and ScopeFinder(self.lexicon, words.part(first, last), sentences, matches)
            self.readings[first] = finder.scopes() if finder else ()
        return self.readings[first]
