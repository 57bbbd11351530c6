"""The scope of every cue in a passage."""

import re
from itertools import pairwise, repeat, takewhile

from spacy_clinnlp.rules.schemas import CueRule
from spacy_clinnlp.text.assertion.backward import Backward
from spacy_clinnlp.text.assertion.forward import Forward
from spacy_clinnlp.text.assertion.lexicon import (
    FILLER,
    LIST_MARK,
    LOCATOR,
    NEGATED,
    PREPOSITION,
    QUALIFIER,
    SIGHTING,
    TRAILER,
    UNCERTAIN,
    VERB,
    Lexicon,
    Trigger,
)
from spacy_clinnlp.text.assertion.passages import ANSWER_MARKS
from spacy_clinnlp.text.assertion.shape import Match, Range
from spacy_clinnlp.text.sentences import BULLETS
from spacy_clinnlp.words import Words

_ENDS_CLAUSE = (",", ";", "(", "with", "and", "but", "as", "compared", "today", "current", "this")
_DATE = re.compile(r"\d[-/.]\d\d?[-/.]\d|(?:19|20)\d\d")
_DASH = Trigger.of(CueRule.model_construct(type="stop", flags=(NEGATED,)))
_LINKING = ("is", "are", "was", "were", "been", "remained", "remains")
# "Tube-related" is one word, but a hyphen before any other locator is a dash: "no mass-with effusion".
_ENDS_COMPOUND = ("related", "limiting", "causing", "adjacent")
_OTHER_SIDE = {"left": "right", "right": "left"}
_LONGEST_LABEL = 8
_LONGEST_CLAUSE = 15

# The start and end of the words that a cue covers, the start and end of the cue, and the cue.
Scope = tuple[int, int, int, int, Trigger]


class ScopeFinder:
    """Works out the scopes of one passage.

    >>> from spacy_clinnlp.rules.loader import shipped_rules
    >>> lexicon = Lexicon(shipped_rules("cues", CueRule))
    >>> words = Words("No fluid around the mass or edema, stable nodule.")
    >>> finder = ScopeFinder(lexicon, words, [0], lexicon.scanner.scan(words.lower))
    >>> [words.lower[start:end] for start, end, *_ in finder.scopes()]
    [['fluid'], ['edema']]
    """

    __slots__ = ("bounds", "lower", "matches", "roles", "triggers", "words")

    def __init__(self, lexicon: Lexicon, words: Words, sentences: list[int], matches: list[Match]) -> None:
        self.words, self.lower, self.matches = words, words.lower, matches
        self.bounds = [*sentences, len(words.lower)]
        self.roles = list(map(lexicon.roles.get, words.lower, repeat(0)))
        self.triggers = {match[0]: match for match in matches}
        for i in [i for i, word in enumerate(self.lower) if word == "-"] if "-" in self.lower else ():
            if not 0 < i < len(self.lower) - 1:
                continue
            # A dash with a space on each side parts two statements, and a hyphen makes one word of two.
            if words.gap(i) and words.gap(i + 1):
                self.triggers.setdefault(i, (i, i + 1, _DASH))
            elif not (words.gap(i) or words.gap(i + 1)):
                self.roles[i + 1] &= ~(PREPOSITION | (LOCATOR if self.lower[i + 1] in _ENDS_COMPOUND else 0))

    def scopes(self) -> list[Scope]:
        scopes: list[Scope] = []
        bounds = self.bounds
        sentence = 0
        # A cue that looks back stops at the last stop or cue. One before "but" may still need its subject.
        floor = earlier_floor = 0
        for start, end, cue in self.matches:
            while bounds[sentence + 1] <= start:
                sentence += 1
                floor = earlier_floor = bounds[sentence]
            if cue.type == "cue":
                if cue.unless and self._is_withdrawn(end, bounds[sentence + 1], cue):
                    continue
                is_elided = (
                    floor > earlier_floor and self.lower[floor - 1] == "but" and self._is_empty(floor, start)
                )
                ranges = self._ranges(start, end, cue, sentence, earlier_floor if is_elided else floor)
                if cue.max_scope:
                    low, high = start - cue.max_scope, end + cue.max_scope
                    ranges = [(max(first, low), min(last, high)) for first, last in ranges]
                for first, last in ranges:
                    if first < last:
                        scopes.append((first, last, start, end, cue))
                is_modifier = cue.direction == "either" and cue.flag == UNCERTAIN and start > floor
                if (
                    cue.reach != "phrase"
                    and cue.flag in (NEGATED, UNCERTAIN)
                    and not (is_modifier and ranges and ranges[0][0] < start)
                ):
                    floor = earlier_floor = end
            elif cue.type == "stop" and cue.direction == "both" and not cue.flags:
                earlier_floor, floor = floor, end
        return scopes

    def _is_withdrawn(self, start: int, end: int, cue: Trigger) -> bool:
        """ "Removal of the drain is planned" leaves the drain where it is."""
        rest = self.lower[start : min(end, start + _LONGEST_CLAUSE)]
        clause = list(takewhile(lambda word: word not in _ENDS_CLAUSE, rest))
        if "<date>" in cue.unless and _DATE.search("".join(clause)):
            return True
        return any(word in cue.unless for word in clause)

    def _ranges(self, start: int, end: int, cue: Trigger, sentence: int, floor: int) -> list[Range]:
        first, last = self.bounds[sentence], self.bounds[sentence + 1]
        direction = cue.direction
        if direction == "either":
            direction = self._either_way(start, end, first, last)
        elif direction == "marker":
            direction = self._marker_way(end, last)
        ranges = []
        if direction == "label":
            label = self.lower[: min(start, _LONGEST_LABEL) + 1]
            return [(0, label.index(":"))] if ":" in label else []
        if direction != "forward" and not self._is_one_sided(end, last, cue):
            if start == first and sentence and self.lower[start - 1] in ANSWER_MARKS:
                floor = self.bounds[sentence - 1]
            ranges += Backward(self.lower, self.roles, self.triggers).reach(floor, start, end, cue)
        if direction != "backward":
            covered = Forward(self.lower, self.roles, self.triggers).reach(end, last, cue)
            ranges += covered
            is_last_cue = not covered or covered[-1][1] >= last - 1
            if self.lower[last - 1] == ":" and is_last_cue:
                ranges += self._listed_below(sentence + 1, cue)
            if start and self.lower[start - 1] == ":" and NEGATED in cue.flags:
                ranges += self._repeated_label(self.bounds[sentence - (start == first)], start - 1, covered)
        return ranges

    def _is_one_sided(self, start: int, end: int, cue: Trigger) -> bool:
        """ "Effusion: none on the right, moderate on the left" leaves an effusion."""
        rest = self.lower[start : min(end, start + _LONGEST_CLAUSE)]
        other = _OTHER_SIDE.get(rest[2]) if rest[:2] == ["on", "the"] and len(rest) > 4 else None
        return NEGATED in cue.flags and other in rest[6:] and not {"no", "none", "not"}.intersection(rest)

    def _either_way(self, start: int, end: int, first: int, last: int) -> str:
        """A word such as "no" or "likely" looks back when nothing follows it: "Effusion: no"."""
        lower = self.lower
        if end >= last or self.roles[end] & (LIST_MARK | TRAILER) or lower[end] in ".;)!":
            return "backward"
        if lower[start] in ("negative", "neg") and start > first and lower[start - 1] in _LINKING:
            return "backward"
        if lower[start] == "?":
            return (
                "backward"
                if start > first and not self.words.gap(start) and self.words.gap(end)
                else "forward"
            )
        following = self.triggers.get(end)
        if following and following[2].type == "stop" and not following[2].flags:
            return "backward"
        is_form = start > first and lower[start - 1] == ":" and end + 2 < last and lower[end + 1] == ":"
        return "backward" if is_form else "forward"

    def _marker_way(self, end: int, last: int) -> str:
        """Boxes and signs follow their words in "fever (-) cough (+)", and lead them in "(-) fever"."""
        stop = next((i for i in range(end, min(last, end + 30)) if self.lower[i] in ",;."), last)
        return "backward" if stop == end or self.lower[stop - 1] in (")", "]", "ve") else "forward"

    def _is_empty(self, start: int, end: int) -> bool:
        return end - start < 5 and all(role & (VERB | FILLER) for role in self.roles[start:end])

    def _listed_below(self, sentence: int, cue: Trigger) -> list[Range]:
        """The items under a line such as "Denies the following:"."""
        ranges: list[Range] = []
        for start, end in pairwise(self.bounds[sentence:]):
            first = self.lower[start]
            marker = 1 if first in BULLETS else 2 if first.isdigit() and start + 2 < end else 0
            if self.lower[end - 1] != ":":
                ranges += Forward(self.lower, self.roles, self.triggers).reach(start + marker, end, cue)
        return ranges

    def _repeated_label(self, start: int, colon: int, covered: list[Range]) -> list[Range]:
        """The label of "Effusion: no effusion" or "Effusion: no evidence", which states nothing itself."""
        if not 0 < colon - start <= _LONGEST_LABEL:
            return []
        denied = [i for first, last in covered for i in range(first, last) if self.lower[i].isalpha()]
        if all(
            self.roles[i] & (FILLER | SIGHTING | PREPOSITION | QUALIFIER) and i not in self.triggers
            for i in denied
        ):
            return [(start, colon)]
        stems = {self.lower[i][:6] for i in denied}
        repeated = [i for i in range(start, colon) if self.lower[i][:6] in stems and len(self.lower[i]) > 3]
        return [(start, repeated[-1] + 1)] if repeated else []
