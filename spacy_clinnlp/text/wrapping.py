"""Which line ends are only there because the line was full, and which part two statements."""

import re
from bisect import bisect_left
from collections.abc import Mapping
from typing import NamedTuple

from spacy_clinnlp.layout import PADDING
from spacy_clinnlp.words import Words

_LIST_ITEM = re.compile(
    r"[-*•●○◦▪■□☐☑☒–—·|]|>(?!\s*[\d=])|\(?(?:\d\d?|[a-zA-Z])[.)](?:\s|[A-Z][a-z])|\[[ xX+-]?\]|\([+-]\)|#\d"
)
_LABEL = re.compile(rf"[^\W\d][\w/&()' {PADDING}-]{{0,50}}:(?!\d\d)")
_FIRST_CHUNK = re.compile(r"\S{1,40}")
_CLOSING_MARKS = frozenset(".!?")
# In a text this narrow, every line is nearly as long as the longest.
_NARROWEST = 14
# A line this long was not ended on purpose if a sentence goes on below it.
_LONG_LINE = 45
_LONGEST_SENTENCE = 60


class _LineEnd(NamedTuple):
    """`word` begins the next line. `needed` is the width at which it would have fitted on this one."""

    word: int
    length: int
    needed: int
    first_of_line: int


class Wrapping:
    """Tells the lines that begin a statement. `words_by_role` are those of the sentence rules."""

    def __init__(self, words_by_role: Mapping[str, frozenset[str]]) -> None:
        self._abbreviations = words_by_role["abbreviation"] | words_by_role["title"]
        self._openers = words_by_role["opener"]
        self._danglers = words_by_role["dangler"]
        self._joiners = words_by_role["joiner"]
        self._names = words_by_role["name"]

    def line_starts(self, words: Words) -> list[int]:
        """The first words of the lines that are not the rest of a wrapped sentence."""
        starts, doubtful = [], []
        line_ends, width = _line_ends(words)
        for line_end in line_ends:
            i = line_end.word
            is_closed = words.lower[i - 1] == "." and words.lower[i - 2] not in self._abbreviations
            if is_closed or words.gap(i).count("\n") > 1:
                starts.append(i)
            else:
                doubtful.append(line_end)
        # One sentence that plainly runs over a full line shows that the text was wrapped at that width.
        runs_on = [self._runs_on(words, line_end) for line_end in doubtful]
        is_full = [line_end.needed > width >= _NARROWEST for line_end in doubtful]
        is_wrapped = any(map(bool.__and__, runs_on, is_full))
        for line_end, goes_on, full in zip(doubtful, runs_on, is_full, strict=True):
            if not (goes_on or (is_wrapped and full and self._may_run_on(words, line_end.word))):
                starts.append(line_end.word)
        return starts

    def _runs_on(self, words: Words, line_end: _LineEnd) -> bool:
        """Whether the words alone show that a sentence goes on in the next line."""
        i = line_end.word
        last, first, offset = words.lower[i - 1], words.cased[i], words.starts[i]
        is_number_owed = last in self._danglers and first[0].isdigit() and last not in ("no", ",")
        if last == ":" or (_LIST_ITEM.match(words.text, offset) and not is_number_owed):
            return False
        label = _LABEL.match(words.text, offset)
        if label and (first[0].isupper() or " " not in label[0]):
            # A long label is wrapped too: "HEART AND⏎MEDIASTINUM:".
            return (
                last in self._joiners
                and ":" not in words.lower[line_end.first_of_line : i]
                and first.isupper() == words.cased[i - 1].isupper()
            )
        if last in self._danglers or last == ".":
            return not self._is_answer(words, i) and not (first.istitle() and first.lower() in self._openers)
        if first.istitle() and first.isalpha():
            return False
        if first.lower() in self._joiners or (last[0].isdigit() and first.islower() and len(first) <= 2):
            return first != "no"
        if first.lower() in ("no", "there"):
            return False
        return self._is_one_sentence(words, line_end)

    def _is_answer(self, words: Words, i: int) -> bool:
        """Whether a line ends in the "no" of "Effusion: no". That of "IMPRESSION: No⏎edema" goes on."""
        if words.lower[i - 1] not in ("no", "denies"):
            return False
        if words.cased[i].istitle():
            return True
        is_set_off = words.lower[i - 2] in ":-?" or words.gap(i - 1) not in (" ", "\n")
        return is_set_off and not (words.cased[i - 1].istitle() and words.cased[i].islower())

    def _is_one_sentence(self, words: Words, line_end: _LineEnd) -> bool:
        """Whether a capital in front and a full stop behind hold two lines together."""
        i = line_end.word
        first, above = words.cased[i], words.cased[line_end.first_of_line : i]
        has_capital = first.islower() and any(word.istitle() for word in above)
        if line_end.length >= _LONG_LINE:
            rest = words.text[words.starts[i] : words.starts[i] + 200].partition("\n")[0]
            return has_capital or "." in rest or len(rest) >= _LONG_LINE
        if first.lower() in self._openers:
            return False
        if has_capital:
            return "." in words.lower[i : i + _LONGEST_SENTENCE] or line_end.length >= _NARROWEST * 2
        # With no small letters to go by, a full stop in mid-line shows running text.
        return "." in above[:-1] and not above[above.index(".") - 1].isdigit()

    def _may_run_on(self, words: Words, i: int) -> bool:
        """Whether a line that follows a full one, in a wrapped text, has no sign of a fresh start."""
        first, last, offset = words.cased[i], words.lower[i - 1], words.starts[i]
        if first.islower() and words.lower[i + 1 : i + 2] != [")"]:
            return first != "no" or last in ",;:(" or any(map(str.istitle, words.cased[max(i - 30, 0) : i]))
        if last in _CLOSING_MARKS or _LABEL.match(words.text, offset):
            return False
        if _LIST_ITEM.match(words.text, offset):
            # A number that ends its sentence looks like that of a list: "BI-RADS⏎2. Continue screening."
            return first.isdecimal() and first != "1" and not _has_item(words, i, str(int(first) - 1))
        if last == ":":
            return True
        if first.istitle() and first.isalpha() and len(first) > 1:
            return first.lower() in self._names
        return first.lower() not in ("no", "there")


def _has_item(words: Words, before: int, number: str) -> bool:
    lower = words.lower
    return any(lower[i] == number and lower[i + 1] in ".)" for i in range(max(before - 150, 0), before))


def _line_ends(words: Words) -> tuple[list[_LineEnd], int]:
    """The end of each line that has words below it, and the length of the longest line."""
    text, found = words.text, []
    offset = width = above = first_of_line = 0
    for line in text.splitlines(keepends=True):
        if not line.isspace():
            i = bisect_left(words.starts, offset)
            if i:
                chunk = _FIRST_CHUNK.match(text, words.starts[i])
                found.append(_LineEnd(i, above, above + 1 + len(chunk[0] if chunk else ""), first_of_line))
            first_of_line = i
            # Lines that were broken at a hyphen have already been joined.
            for piece in line.replace(f"-{PADDING}", "-\n").replace(PADDING, "").splitlines():
                above = len(piece.rstrip())
                if above > width and " " in piece:
                    width = above
        offset += len(line)
    return found, width
