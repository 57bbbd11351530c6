"""Reads the scopes of a text and the flags of its mentions, one passage at a time."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

from spacy_clinnlp.text.assertion.lexicon import Lexicon
from spacy_clinnlp.text.assertion.scopes import ANSWER_MARKS, ScopeFinder
from spacy_clinnlp.text.assertion.shape import Match
from spacy_clinnlp.text.assertion.targets import assert_targets
from spacy_clinnlp.text.memo import Memo
from spacy_clinnlp.text.scanner import longest_first, within
from spacy_clinnlp.text.sentences import BULLETS
from spacy_clinnlp.text.words import Words

Mention = tuple[int, int, str]
# (start, end, start of the cue, end of the cue, flag), in words from the start of the passage.
Scopes = tuple[tuple[int, int, int, int, str], ...]
Answers = list[Mapping[str, Any]]

_NOTHING: Mapping[str, Any] = {}
_LONGEST_BARE_ITEM = 8
_MOST_KEYED = 20


class AssertionReader:
    """A passage is a sentence, with the answer or list that follows it if it ends in a colon or question."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._memo: Memo[Any, tuple[Scopes, Answers]] = Memo()

    def read(
        self, words: Words, sentences: list[int], mentions: list[Mention], matched: Sequence[Match] = ()
    ) -> tuple[list[tuple[int, Scopes]], Answers]:
        """The scopes of each passage with its first word, and the values of each mention.

        `mentions` are (start character, end character, label), in order. `matched` holds the cues that a
        regex or token rule has found. The values are shared, and must be copied before they are changed.
        """
        lower, starts, ends, text = words.lower, words.starts, words.ends, words.text
        has_no_cue, memo = self.lexicon.keywords.isdisjoint, self._memo
        scopes = []
        answers: Answers = []
        done = 0
        for first, last, inner in _passages(words, sentences):
            start, end = starts[first], ends[last - 1]
            stop = bisect_left(mentions, (end,), done)
            if stop - done < 2 and not matched and has_no_cue(lower[first:last]):
                if stop > done:
                    answers.append(_NOTHING)
            else:
                inside = mentions[done:stop]
                extra = within(matched, first, last) if matched else ()
                key: tuple[Any, ...] = (text[start:end], inner)
                for one, other, label in inside[:_MOST_KEYED]:
                    key += (one - start, other - start, label)
                found = None if extra or stop - done > _MOST_KEYED else memo.get(key)
                if found is None:
                    found = self._read_passage(words.part(first, last), [0, *inner], inside, extra)
                    if not extra and stop - done <= _MOST_KEYED:
                        memo.keep(key, found, end - start)
                if found[0]:
                    scopes.append((first, found[0]))
                answers += found[1]
            done = stop
        return scopes, answers + [_NOTHING] * (len(mentions) - done)

    def _read_passage(
        self, words: Words, sentences: list[int], mentions: list[Mention], extra: Sequence[Match]
    ) -> tuple[Scopes, Answers]:
        matches = self.lexicon.scanner.scan(words.lower, sentences)
        finder = ScopeFinder(
            self.lexicon, words, sentences, longest_first([*extra, *matches]) if extra else matches
        )
        scopes = finder.scopes()
        general = [(*scope[:4], scope[4].flags[0]) for scope in scopes if not scope[4].rule.allowed_types]
        return tuple(general), assert_targets(words, finder.roles, scopes, mentions) if mentions else []


def _passages(words: Words, sentences: list[int]) -> Iterator[tuple[int, int, tuple[int, ...]]]:
    """(first word, end, the starts of its later sentences from the first word)."""
    lower = words.lower
    first = 0
    inner: list[int] = []
    for start, end in pairwise([*sentences, len(lower)]):
        if lower[end - 1] in ANSWER_MARKS and end < len(lower):
            if inner:
                yield first, start, tuple(inner[:-1])
            first, inner = start, [end - start]
        elif not inner:
            yield start, end, ()
            first = end
        elif end < len(lower) and _continues_list(words, first + inner[0], end):
            inner.append(end - first)
        else:
            yield first, end, tuple(inner)
            first, inner = end, []


def _continues_list(words: Words, first_item: int, start: int) -> bool:
    lower = words.lower
    if lower[start - 1] == ":" or words.gap(start).count("\n") != 1:
        return False
    if lower[start] in BULLETS or lower[start] == "[" or lower[start].isdigit():
        return True
    line = words.text[words.starts[start] : words.starts[start] + 100].partition("\n")[0]
    is_short = len(line.split()) <= _LONGEST_BARE_ITEM and ":" not in line
    return is_short and lower[first_item].isalpha() and lower[start - 1] != "."
