"""Gathers the evidence of one report, and draws its labels and verdict from it."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import compress
from typing import Any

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

ABNORMAL = "abnormal"
_STATEMENT = frozenset([NORMAL, FAVOURABLE, STEADY, CUE, FINDING, ALARM, VERB])
_RANK = {"unrecognized": 0, "absent": 0, "uncertain": 1, "present": 2}
# Evidence quotes this many characters on each side, so a run-on sentence is not copied for every mention.
_CONTEXT = 250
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
        self.evidence: dict[str, list[tuple[str, int, int, int, int]]] = {}

    def add(self, labels: Sequence[str], status: str, start: int, end: int) -> None:
        sentence = bisect_right(self.bounds, start) - 1
        if self.standing[sentence] != IGNORED:
            starts, ends = self.words.starts, self.words.ends
            first, last = starts[start], ends[end - 1]
            quote_start, quote_end = starts[self.bounds[sentence]], ends[self.bounds[sentence + 1] - 1]
            if quote_end - quote_start > _CONTEXT:
                quote_start, quote_end = max(quote_start, first - _CONTEXT), min(quote_end, last + _CONTEXT)
            mention, evidence = (status, first, last, quote_start, quote_end), self.evidence
            for label in labels:
                if label in evidence:
                    evidence[label].append(mention)
                else:
                    evidence[label] = [mention]

    def add_finding(self, label: str, start: int, end: int, values: Mapping[str, Any]) -> None:
        if values.get("is_family") or values.get("is_hypothetical"):
            # The scope's own mark replaces this, unless the sentence takes the finding for granted.
            letter = ALARM
        elif values.get("is_negated"):
            # No lung nodule is no nodule in a chest report, but no consolidation is not no opacity.
            self.add((label, values["refines"]) if "refines" in values else (label,), "absent", start, end)
            letter = RULED_OUT
        else:
            is_harmless = values.get("is_harmless")
            labels = (label, *values.get("implies", ()), *(() if is_harmless else (ABNORMAL,)))
            self.add(labels, "uncertain" if values.get("is_uncertain") else "present", start, end)
            letter = FILLER if is_harmless else FINDING
        mark(self.letters, start, end, letter)

    def verdict(self, names_disease: Callable[[str], bool]) -> bool | None:
        """True if anything abnormal or unrecognized is affirmed, False if normality is stated, else None."""
        bounds, letters = self.bounds, "".join(self.letters)
        judged = []
        is_header = True
        for sentence, standing in enumerate(self.standing):
            if standing == IGNORED:
                continue
            text = letters[bounds[sentence] : bounds[sentence + 1]]
            if standing != GLANCED:
                judged.append(text)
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
                self.add((ABNORMAL,), "unrecognized", bounds[sentence], bounds[sentence + 1])
        body = "".join(judged)
        if ABNORMAL in self.evidence:
            return None if FINDING not in letters and _is_foreign(body) else True
        return False if NORMAL in body or RULED_OUT in body or FAVOURABLE in body else None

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

    def labels(self) -> dict[str, str]:
        labels = {}
        for label, mentions in self.evidence.items():
            status = "absent"
            for mention in mentions:
                if _RANK[mention[0]] > _RANK[status]:
                    status = mention[0]
            labels[label] = status
        labels.pop(ABNORMAL, None)
        return labels


def _is_foreign(letters: str) -> bool:
    unknown = letters.count(UNKNOWN)
    return (
        unknown >= 4
        and VERB not in letters
        and unknown > 0.6 * (len(letters) - letters.count(FILLER) - letters.count(LIST_MARK))
    )
