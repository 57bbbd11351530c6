"""Where sentences begin in clinical text: lists, wrapped lines, headings and abbreviations."""

import re
from bisect import bisect_left
from collections.abc import Mapping
from functools import cache
from itertools import compress, count
from typing import get_args

from spacy_clinnlp.layout import PADDING
from spacy_clinnlp.rules.loader import shipped_rules
from spacy_clinnlp.rules.phrases import expand
from spacy_clinnlp.rules.schemas import SentenceRole, SentenceRule
from spacy_clinnlp.text.wrapping import Wrapping
from spacy_clinnlp.words import Words

BULLETS = frozenset("-*•●○◦▪■□☐☑☒–—·>")
_MARKS = frozenset([".", "!", "?", ":", "•", ")", "..", "...", "....", "…"])
_GAPS = ("", " ", "\n", PADDING)
_CLOSERS = frozenset(")]\"'”’,.!?")
_FLATTENED = re.compile(r"  (?<=[a-z]  ) *+(?=[A-Z][a-z])")
_CAPITAL_IN_MID_LINE = re.compile(r" (?<=[a-z]{3} )([A-Z][a-z]++)(?= [a-z])")
_ADDRESS = re.compile(r"@|://|\bwww\.", re.IGNORECASE)
_LONGEST_ADDRESS = 80
_LONGEST_LABEL = 6


class SentenceSplitter:
    """Finds the words that begin a sentence.

    >>> words = Words("1. No effusion.\\n2. Mild edema")
    >>> [words.cased[start] for start in SentenceSplitter(shipped_rules("sentences", SentenceRule))(words)]
    ['1', '2']
    """

    def __init__(self, rules: Mapping[str, SentenceRule]) -> None:
        def having(role: str) -> frozenset[str]:
            patterns = (pattern for rule in rules.values() if rule.role == role for pattern in rule.phrases)
            return frozenset(word for pattern in patterns for word in expand(pattern))

        self._titles = having("title")
        self._abbreviations = having("abbreviation") | self._titles
        self._final_abbreviations = having("final_abbreviation")
        self._short_forms = self._abbreviations | self._final_abbreviations | {"no"}
        self._openers = having("opener")
        self._danglers = having("dangler")
        self._joiners = having("joiner")
        self._wrapping = Wrapping({role: having(role) for role in get_args(SentenceRole)})

    def __call__(self, words: Words) -> list[int]:
        lower, text, ends, short_forms = words.lower, words.text, words.ends, self._short_forms
        size = len(lower)
        if not size:
            return []
        starts = {0, *self._wrapping.line_starts(words)} if "\n" in text else {0}
        if "  " in text:
            # A line end that an export has turned into spaces.
            flattened = (bisect_left(words.starts, gap.end()) for gap in _FLATTENED.finditer(text))
            starts.update(i for i in flattened if lower[i - 1] not in self._danglers)
        for match in _CAPITAL_IN_MID_LINE.finditer(text):
            # A line end that an export has turned into one space: "No effusion Large pneumothorax".
            if match[1].lower() in self._openers:
                i = bisect_left(words.starts, match.start())
                if (words.cased[i - 1].islower() and lower[i - 1] not in self._danglers) or lower[
                    i - 1
                ] == "findings":
                    starts.add(i)
        for i in compress(count(), map(_MARKS.__contains__, lower)):
            mark, before = lower[i], lower[i - 1]
            if (
                mark == "."
                and i
                and len(before) > 2
                and before not in short_forms
                and text[ends[i] : ends[i] + 1] in _GAPS
            ):
                # The commonest case, which needs no closer look.
                starts.add(i + 1)
            elif mark == ":":
                if i - 1 not in starts:
                    starts.add(_inline_label_start(words, i))
            elif mark == "•":
                starts.add(i)
            elif mark == ")":
                if before.isdecimal() and i < size - 1 and _continues_list(words, i - 1, starts):
                    starts.add(i - 1)
            elif 0 < i < size - 1 and self._closes(words, i, starts):
                i += 1
                while i < size and lower[i] in _CLOSERS and words.starts[i] == words.ends[i - 1]:
                    i += 1
                    if lower[i - 1] in _MARKS and lower[i - 1] != ")":
                        break
                else:
                    starts.add(i)
        starts.discard(size)
        return sorted(starts)

    def _closes(self, words: Words, i: int, starts: set[int]) -> bool:
        """Whether the mark at `i` closes a sentence. A list number that it follows is added to `starts`."""
        before, after = words.lower[i - 1], words.cased[i + 1]
        glued = words.ends[i] == words.starts[i + 1] and after not in _CLOSERS
        if words.lower[i] not in (".", ".."):
            # A question mark in front of a word, or inside a sentence, is a hedge.
            attached = words.ends[i - 1] == words.starts[i] and before not in "(:,"
            return attached and not glued and not (after.islower() and words.lower[i] not in "?!")
        if len(before) <= 2 and (before.isdigit() or len(before) == 1):
            if i - 1 in starts or (words.lower[i - 2] in ":," and before.isdigit() and after[0].isalpha()):
                return False
            if before.isdigit() and _continues_list(words, i - 1, starts):
                starts.add(i - 1)
                return False
        if glued:
            is_word = after[0].isupper() or after == "no" or (len(after) > 3 and len(before) > 3)
            is_version = before[0] == "v" and before[1:].isdigit()
            is_start = (after.isdigit() and not is_version) or (is_word and len(after) > 1)
            may_close = len(before) > 1 and is_start
            return may_close and not _is_in_address(words, i)
        if len(before) > 1 and before not in self._short_forms:
            return True
        return self._closes_short_form(words, i)

    def _closes_short_form(self, words: Words, i: int) -> bool:
        before, after = words.lower[i - 1], words.cased[i + 1]
        if not before.isalpha():
            return True
        if before == "no":
            return not after.isdigit()
        if after.lower() in self._openers and (after[0].isupper() or after == "no"):
            return not (before in self._titles and words.cased[i - 1].istitle())
        if len(before) == 1 and i > 1:
            earlier = words.cased[i - 2]
            if earlier == ".":
                letters = words.lower[i - 3] + before
                return (
                    after.istitle() and letters not in ("eg", "ie") and words.lower[i - 3] not in self._titles
                )
            if earlier.istitle() and earlier.lower() not in ("hepatitis", "vitamin"):
                return False
        if before in self._final_abbreviations and after.islower():
            is_plain = (
                after in self._openers
                or words.text[max(words.starts[i] - 80, 0) : words.starts[i] + 80].islower()
            )
            # The noun is still to come in "a 5 mm. nodule", but not in "spleen 11 cm. liver normal".
            lead = words.lower[max(i - 3, 0)]
            is_named = lead.isalpha() and lead not in self._danglers and lead not in self._openers
            is_size = before in ("cm", "mm") and not (after in self._openers or is_named)
            return is_plain and after not in self._joiners and not is_size
        if after[0].isdigit() and words.lower[i - 2][-1].isdigit() and before in ("cm", "mm"):
            return True
        return before not in self._abbreviations and not (after[0].islower() or after[0].isdigit())


def _continues_list(words: Words, number: int, starts: set[int]) -> bool:
    """Whether a number in mid-line is the next item of a list: "1. No fracture 2. Mild edema"."""
    if len(words.lower[number]) > 2 or not words.lower[number].isdecimal():
        return False
    if not words.cased[number + 2][0].isupper() or words.lower[number - 1] == "(":
        return False
    previous = str(int(words.lower[number]) - 1)
    return any(
        words.lower[i] == previous
        and words.lower[i + 1] == words.lower[number + 1]
        and (i in starts or words.lower[i - 1] == ":")
        for i in range(max(number - 40, 0), number)
    )


def _is_in_address(words: Words, i: int) -> bool:
    """Whether a full stop is part of an e-mail or web address."""
    offset = words.starts[i]
    before = words.text[max(offset - _LONGEST_ADDRESS, 0) : offset].split() or [""]
    after = words.text[offset : offset + _LONGEST_ADDRESS].split()
    return _ADDRESS.search(before[-1] + after[0]) is not None


def _inline_label_start(words: Words, colon: int) -> int:
    """Where a capitalized label begins in mid-line ("... clear IMPRESSION:"), or 0 if there is none."""
    cased = words.cased
    start = colon
    while start > 0 and colon - start < _LONGEST_LABEL and cased[start - 1][0].isupper():
        start -= 1
        is_glued = start > 0 and words.starts[start] == words.ends[start - 1] and cased[start - 1].isalnum()
        if len(cased[start]) > 3 and (is_glued or (cased[start].isupper() and cased[start - 1].istitle())):
            return start
    if start == colon or start == 0:
        return 0
    before = cased[start - 1]
    is_inside_label = before in ("of", "and", "for", "or", "the", "to", "in", "on")
    return (
        start
        if (before.islower() and not is_inside_label) or (before == "," and cased[start].isupper())
        else 0
    )


@cache
def _default_splitter() -> SentenceSplitter:
    return SentenceSplitter(shipped_rules("sentences", SentenceRule))


def sentence_starts(words: Words) -> list[int]:
    """The index of each sentence's first word, by the rules that ship."""
    return _default_splitter()(words)
