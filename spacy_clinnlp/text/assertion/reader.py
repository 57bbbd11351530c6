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
from spacy_clinnlp.text.memo import SentenceMemo
from spacy_clinnlp.text.scanner import longest_first, within
from spacy_clinnlp.words import Words

Answers = Sequence[Mapping[str, Any]]


class Reading:
    """The scopes of a passage, and its answers for the mentions that it was last asked about."""

    __slots__ = ("answered", "scopes")

    def __init__(self, scopes: Sequence[Scope]) -> None:
        self.scopes = scopes
        self.answered: tuple[list[Target] | None, Answers] = None, ()


class Passages:
    """The passages of one text. `matched` holds the cues that a regex or token rule has found.

    It may outlive the text's `Words`, which are large, so each method is given them.
    """

    __slots__ = ("bounds", "lexicon", "matched", "memo", "readings", "sentences")

    def __init__(
        self,
        lexicon: Lexicon,
        memo: SentenceMemo[Any, Reading],
        words: Words,
        sentences: list[int],
        matched: Sequence[Match],
    ) -> None:
        self.lexicon, self.memo, self.sentences, self.matched = lexicon, memo, sentences, matched
        self.bounds = passage_bounds(words, sentences)
        self.readings: dict[int, Reading] = {}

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
        reading = self._read(words, first, last)
        asked, found = reading.answered
        if asked != mentions:
            found = assert_targets(self.lexicon, words.part(first, last), reading.scopes, mentions)
            reading.answered = mentions, found
        return found

    def scopes(self, words: Words) -> list[tuple[int, int, int, int, str]]:
        """(start, end, start of the cue, end of the cue, flag) for what each cue covers, counted in words."""
        found = []
        lower, may_hold_cue = words.lower, self.lexicon.cues.passes
        for first, last in pairwise(self.bounds):
            if first in self.readings or self.matched or may_hold_cue(lower[first:last]):
                for start, end, cue_start, cue_end, cue in self._read(words, first, last).scopes:
                    if not cue.allowed_types:
                        found.append(
                            (first + start, first + end, first + cue_start, first + cue_end, cue.flag)
                        )
        return found

    def _read(self, words: Words, first: int, last: int) -> Reading:
        if first in self.readings:
            return self.readings[first]
        text = words.text[words.starts[first] : words.ends[last - 1]]
        key: Any = text
        sentences = [0]
        if len(self.bounds) <= len(self.sentences):
            inside = self.sentences[bisect_left(self.sentences, first) : bisect_left(self.sentences, last)]
            if len(inside) > 1:
                sentences = [start - first for start in inside]
                key = text, *sentences
        if self.matched and (extra := within(self.matched, first, last)):
            reading = self._find_scopes(words, first, last, sentences, extra)
        else:
            reading = self.memo.get(key) or self.memo.offer(
                key, self._find_scopes(words, first, last, sentences), len(text)
            )
        self.readings[first] = reading
        return reading

    def _find_scopes(
        self, words: Words, first: int, last: int, sentences: list[int], extra: Sequence[Match] = ()
    ) -> Reading:
        lower = words.lower[first:last]
        if not extra and not self.lexicon.cues.passes(lower):
            return Reading(())
        matches = self.lexicon.scanner.scan(lower, sentences)
        if extra:
            matches = longest_first([*extra, *matches])
        return Reading(ScopeFinder(self.lexicon, words.part(first, last), sentences, matches).scopes())
