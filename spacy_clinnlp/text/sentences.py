"""Where sentences begin in clinical text: lists, wrapped lines, headings and abbreviations."""

import re
from bisect import bisect_left
from collections.abc import Mapping
from functools import cache
from itertools import compress, count

from spacy_clinnlp.rules.loader import shipped_rules
from spacy_clinnlp.rules.phrases import expand
from spacy_clinnlp.rules.schemas import SentenceRule
from spacy_clinnlp.words import Words

BULLETS = frozenset("-*•●○◦▪■□☐☑☒–—·>")
_MARKS = frozenset([".", "!", "?", ":", "•", "..", "...", "....", "…"])
_GAPS = ("", " ", "\n")
_CLOSERS = frozenset(")]\"'”’,.!?")
_LIST_ITEM = re.compile(
    r"[-*•●○◦▪■□☐☑☒–—·>]|\(?(?:\d\d?|[a-zA-Z])[.)](?:\s|[A-Z][a-z])|\[[ xX+-]?\]|\([+-]\)|#\d"
)
_LABEL = re.compile(r"[^\W\d][\w/&()' -]{0,50}:(?!\d\d)")
_FLATTENED = re.compile(r"  (?<=[a-z]  ) *+(?=[A-Z][a-z])")
_REST_OF_LINE = re.compile(r"[^\n\r]{0,200}")
# Reports are wrapped at 60 to 80 columns, so a shorter line was ended on purpose.
_WRAPPED_LINE = 45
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

    def __call__(self, words: Words) -> list[int]:
        lower, text, ends, short_forms = words.lower, words.text, words.ends, self._short_forms
        size = len(lower)
        if not size:
            return []
        starts = {0, *self._line_starts(words)}
        if "  " in text:
            # A line end that an export has turned into spaces.
            flattened = (bisect_left(words.starts, gap.end()) for gap in _FLATTENED.finditer(text))
            starts.update(i for i in flattened if lower[i - 1] not in self._danglers)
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
            elif 0 < i < size - 1 and self._closes(words, i, starts):
                i += 1
                while i < size and lower[i] in _CLOSERS and words.starts[i] == words.ends[i - 1]:
                    i += 1
                    if lower[i - 1] in _MARKS:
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
            return len(before) > 1 and (after.isdigit() or (is_word and len(after) > 1))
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
            return (
                is_plain
                and after not in self._joiners
                and not (before in ("cm", "mm") and after not in self._openers)
            )
        if after[0].isdigit() and words.lower[i - 2][-1].isdigit() and before in ("cm", "mm"):
            return True
        return before not in self._abbreviations and not (after[0].islower() or after[0].isdigit())

    def _line_starts(self, words: Words) -> list[int]:
        """The first words of the lines that are not the rest of a wrapped sentence."""
        lower = words.lower
        starts = []
        offset = 0
        above = ""
        for line in words.text.splitlines(keepends=True):
            if not line.isspace():
                if above:
                    i = bisect_left(words.starts, offset)
                    is_closed = lower[i - 1] == "." and lower[i - 2] not in self._abbreviations
                    if is_closed or not self._is_wrapped(words, i, above):
                        starts.append(i)
                above = line
            offset += len(line)
        return starts

    def _is_wrapped(self, words: Words, i: int, line_above: str) -> bool:
        last, first, text, offset = words.lower[i - 1], words.cased[i], words.text, words.starts[i]
        if last == ":" or words.gap(i).count("\n") > 1 or _LIST_ITEM.match(text, offset):
            return False
        label = _LABEL.match(text, offset)
        if label and (first[0].isupper() or " " not in label[0]):
            return False
        if last in self._danglers or last == ".":
            is_answer = last in ("no", "denies") and (
                words.lower[i - 2] in ":-?" or words.gap(i - 1) != " " or first.istitle()
            )
            return not is_answer and not (first.istitle() and first.lower() in self._openers)
        if first.istitle() and first.isalpha():
            return False
        if first.lower() in self._joiners:
            return True
        line_above = line_above.lstrip().rstrip("\r\n")
        if first.lower() in ("no", "there") or len(line_above) < _WRAPPED_LINE:
            return False
        rest = _REST_OF_LINE.match(text, offset)[0]  # type: ignore[index]
        return "." in rest or len(rest) >= _WRAPPED_LINE or (first.islower() and line_above[0].isupper())


def _continues_list(words: Words, number: int, starts: set[int]) -> bool:
    """Whether a number in mid-line is the next item of a list: "1. No fracture 2. Mild edema"."""
    if not words.cased[number + 2][0].isupper() or not words.lower[number].isdecimal():
        return False
    previous = str(int(words.lower[number]) - 1)
    return any(
        words.lower[i] == previous
        and words.lower[i + 1] == "."
        and (i in starts or words.lower[i - 1] == ":")
        for i in range(max(number - 40, 0), number)
    )


def _inline_label_start(words: Words, colon: int) -> int:
    """Where a capitalized label begins in mid-line ("... clear IMPRESSION:"), or 0 if there is none."""
    cased = words.cased
    start = colon
    while start > 0 and colon - start < _LONGEST_LABEL and cased[start - 1][0].isupper():
        start -= 1
        if cased[start].isupper() and cased[start - 1].istitle() and len(cased[start]) > 3:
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
