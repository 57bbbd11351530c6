"""Gathers the evidence of one report, and draws its labels and verdict from it."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import compress
from typing import Any

from spacy_clinnlp.analysis import Mention, Statement
from spacy_clinnlp.text.labels.letters import (
    ALARM,
    ANATOMY,
    CLERICAL,
    CUE,
    FAVOURABLE,
    FILLER,
    FINDING,
    LIST_MARK,
    NORMAL,
    PROCEDURE,
    RULED_OUT,
    STEADY,
    UNKNOWN,
    VERB,
    mark,
)
from spacy_clinnlp.text.labels.standing import GLANCED, IGNORED, PRESUMED
from spacy_clinnlp.text.labels.statements import is_recognized, looks_clinical
from spacy_clinnlp.words import Words

_STATEMENT = frozenset([NORMAL, FAVOURABLE, STEADY, CUE, FINDING, ALARM, VERB])
_TITLES = ("dr", "mr", "mrs", "ms", "prof")


class Report:
    """`bounds` holds each sentence's first word and then the end. `letters` is changed in place.

    `masked` holds the words that redaction took for an identifier of one word.
    """

    def __init__(
        self, words: Words, bounds: list[int], standing: list[int], letters: list[str], masked: set[int]
    ) -> None:
        self.masked = masked
        self.words, self.bounds, self.standing, self.letters = words, bounds, standing, letters
        self.statements: list[Statement] = []

    def _is_ignored(self, word: int) -> bool:
        return self.standing[bisect_right(self.bounds, word) - 1] == IGNORED

    def add(self, status: Any, start: int, end: int, rules_out: Sequence[str] = ()) -> None:
        if not self._is_ignored(start):
            first, last = self.words.starts[start], self.words.ends[end - 1]
            self.statements.append(Statement(first, last, status, "verdict", rules_out))

    def add_finding(self, finding: Mention) -> None:
        start, end = self.words.covering(finding.start, finding.end)
        finding.is_ignored = start >= end or self._is_ignored(start)
        if finding.is_family or finding.is_hypothetical:
            # The scope's own mark replaces this, unless the sentence takes the finding for granted.
            letter = ALARM
        else:
            letter = RULED_OUT if finding.is_negated else FILLER if finding.is_harmless else FINDING
        mark(self.letters, start, end, letter)

    def judge(self, names_disease: Callable[[str], bool]) -> bool:
        """Add a statement for each sentence that is normal or unrecognized. False if it is not English."""
        bounds, letters = self.bounds, "".join(self.letters)
        judged = []
        is_header = True
        for sentence, standing in enumerate(self.standing):
            if standing == IGNORED:
                continue
            text = letters[bounds[sentence] : bounds[sentence + 1]]
            if standing != GLANCED:
                judged.append(text)
                if NORMAL in text or RULED_OUT in text or FAVOURABLE in text:
                    self.add("normal", bounds[sentence], bounds[sentence + 1])
                # A title, and the lines that say whom the report is for, come before its first statement.
                is_header = is_header and standing == PRESUMED and _STATEMENT.isdisjoint(text)
            is_glanced = standing == GLANCED or (is_header and (PROCEDURE in text or CLERICAL in text))
            if FINDING in text:
                # A finding is described in any words, but "a pacemaker and a schwannoma" is two things.
                is_unrecognized = ALARM in text and any(map(names_disease, self._alarms(sentence, text)))
            elif is_glanced:
                is_unrecognized = looks_clinical(text)
            else:
                if CLERICAL in text and UNKNOWN in text and ANATOMY not in text:
                    text = self._without_names(bounds[sentence], text)
                is_unrecognized = not is_recognized(text)
            if is_unrecognized:
                self.add("unrecognized", bounds[sentence], bounds[sentence + 1])
        return FINDING in letters or not _is_foreign("".join(judged))

    def _without_names(self, first: int, letters: str) -> str:
        """The letters of a message, whose names are unfamiliar words too. "Dr. Lee sees a bezoar" has one."""
        return "".join(
            CLERICAL if letter == UNKNOWN and i > first and self._is_name(i, first) else letter
            for i, letter in enumerate(letters, first)
        )

    def _is_name(self, i: int, first: int) -> bool:
        """A capital alone does not make a name: "Discussed Takotsubo with Dr. Lee"."""
        cased = self.words.cased
        title = i - 1 - (cased[i - 1] == ".")
        if i in self.masked or self.words.lower[title] in _TITLES:
            return True
        if len(cased[i]) == 2 and cased[i - 1] == "," and i + 1 in self.masked:
            # The state in an address.
            return True
        neighbours = cased[max(i - 1, first + 1) : i] + cased[i + 1 : i + 2]
        return cased[i].istitle() and any(word.istitle() for word in neighbours)

    def _alarms(self, sentence: int, letters: str) -> Iterator[str]:
        lower = self.words.lower[self.bounds[sentence] : self.bounds[sentence + 1]]
        return compress(lower, map(ALARM.__eq__, letters))


def _is_foreign(letters: str) -> bool:
    unknown = letters.count(UNKNOWN)
    return (
        unknown >= 4
        and VERB not in letters
        and unknown > 0.6 * (len(letters) - letters.count(FILLER) - letters.count(LIST_MARK))
    )
