"""Which finding advice is for: the nearest that suits its part of the body and its kind of exam."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from spacy_clinnlp.analysis import START, Analysis, Mention
from spacy_clinnlp.rules.anatomy import Part
from spacy_clinnlp.text.advice.requests import Request
from spacy_clinnlp.text.advice.vocabulary import Worded
from spacy_clinnlp.text.findings.kinds import DEVICE, SURGERY, Kinds
from spacy_clinnlp.text.grammar.classes import (
    DEFINITE,
    DENIED,
    HEDGED,
    LINK,
    LOCATOR,
    MARK,
    PAST,
    PREPOSITION,
    SUPPOSED,
    VERB,
)
from spacy_clinnlp.text.grammar.parse import Parse

_PARTS_FINDINGS = LINK | LOCATOR | MARK | PREPOSITION | VERB
_MOST_FINDINGS = 40
_MOST_GROUPS = 4
_REACH_OF_PURPOSE = 5

# What speaks for or against a finding, in points.
_IN_REQUEST, _IN_SENTENCE, _IN_LIST_ITEM, _EACH_SENTENCE_BACK, _LATER = 9, 7, 2, -0.5, -4
_IN_NAMED_PART, _IN_NAMED_REGION, _ELSEWHERE, _OTHER_SIDE = 6, 3, -7, -6
_UNSUITED_EXAM = -3.5
_OFTEN_FOLLOWED, _MEASURED, _WORRYING, _DISMISSED = 2.5, 1, 2, -3
_SECOND_IN_SENTENCE, _ONLY_A_READING, _ALREADY_ADVISED_ON, _NOT_OF_THIS_STUDY = -1, -2.5, -1.5, -5
_ONLY_AN_ADJECTIVE = -4
_LEAST = -7


@dataclass(slots=True, eq=False)
class Candidate:
    """A finding with its first word, its sentence, and the points that it has whatever the advice."""

    finding: Mention
    word: int
    sentence: int
    part: Part | None
    points: float
    # Words such as "to exclude" stand in front of it.
    is_sought: bool


@dataclass(slots=True)
class Aim:
    """What a request says of its finding: the parts and side that it names, and where its exam is of use."""

    request: Request
    sentence: int
    parts: Sequence[Part]
    side: str | None
    usual_sites: frozenset[str]
    is_routine: bool


class Subjects:
    """Ties the advice of one report to its findings."""

    def __init__(self, analysis: Analysis, parse: Parse, kinds: Kinds) -> None:
        self._analysis, self._parse, self._kinds = analysis, parse, kinds
        self._findings = analysis.findings or []
        self._candidates: dict[int, Candidate | None] = {}
        self._worded: dict[int, Worded] = {}
        self._advised_on: dict[Candidate, int] = {}

    def groups(self, aim: Aim) -> list[list[Mention]]:
        """The findings that advice may be for, the likeliest first, each with its other mentions."""
        candidates = [
            one
            for one in self._around(aim)
            if (not one.is_sought if one.sentence == aim.sentence else not aim.is_routine)
        ]
        points = {one: self._points(one, aim) for one in candidates}
        ranked = sorted(
            (one for one in reversed(candidates) if points[one] > _LEAST), key=lambda one: -points[one]
        )
        groups: list[list[Candidate]] = []
        for one in ranked:
            if len(groups) < _MOST_GROUPS and not any(one in group for group in groups):
                groups.append(self._mentions_of(self._antecedent(one, ranked), ranked, aim))
        for one in groups[0] if groups else ():
            self._advised_on.setdefault(one, aim.sentence)
        return [[one.finding for one in sorted(group, key=lambda one: one.word)] for group in groups]

    def _around(self, aim: Aim) -> Iterator[Candidate]:
        end = self._parse.words.ends[self._parse.sentences[aim.sentence].end - 1]
        end = min(end, self._parse.words.ends[min(aim.request.end + 30, len(self._parse.lower)) - 1])
        stop = bisect_left(self._findings, end, key=START)
        for position in range(max(stop - _MOST_FINDINGS, 0), min(stop + 3, len(self._findings))):
            if position not in self._candidates:
                self._candidates[position] = self._candidate(position)
            if candidate := self._candidates[position]:
                yield candidate

    def _candidate(self, position: int) -> Candidate | None:
        parse, finding = self._parse, self._findings[position]
        word, end = parse.words.covering(finding.start, finding.end)
        index = bisect_right(parse.sentences, word, key=START) - 1
        sentence, own = parse.sentences[index], parse.classes[end - 1]
        worded = self._worded[index] = self._worded.get(index) or Worded(parse, sentence)
        item = sentence.items[max(bisect_right(sentence.items, word, key=START) - 1, 0)]
        opening = max(item.start, word - _REACH_OF_PURPOSE)
        if own & DENIED or not worded.roles(end).isdisjoint(("exam", "protocol")):
            return None
        kind = self._kinds.by_name[finding.origin]
        points = _OFTEN_FOLLOWED * kind.rule.followed_up + _MEASURED * (finding.size_mm is not None)
        is_dismissed = worded.having(opening, min(item.end + 3, end + 8), "comfort")
        # In a sentence with several findings, one that is dismissed has no share in the worry.
        around = (opening, item.end) if is_dismissed else (max(sentence.start, word - 12), min(sentence.end, end + 20))
        is_worrying = worded.having(*around, "worry")
        points += _WORRYING * bool(is_worrying) + _ONLY_AN_ADJECTIVE * self._describes_next(
            position, end, item.end
        )
        if is_dismissed:
            points += _DISMISSED
        if (
            finding.is_harmless
            or not kind.ancestors.isdisjoint((DEVICE, SURGERY))
            or finding.acuity == "chronic"
        ):
            points += _DISMISSED
        if (
            own & SUPPOSED
            or (own & PAST and not is_worrying)
            or self._analysis.section_at(finding.start) == "indication"
        ):
            points += _NOT_OF_THIS_STUDY
        earlier = self._candidates.get(position - 1)
        if earlier and earlier.sentence == index and earlier.points >= 0:
            is_reading = own & HEDGED or self._follows_link(
                max(sentence.start, word - _REACH_OF_PURPOSE), word
            )
            points += _ONLY_A_READING if is_reading else _SECOND_IN_SENTENCE
        parts = self._kinds.anatomy.parts
        part, is_sought = (
            parts.get(finding.anatomy or finding.organ or ""),
            worded.having(opening, word, "purpose"),
        )
        return Candidate(finding, word, index, part, points, bool(is_sought))

    def _describes_next(self, position: int, end: int, limit: int) -> bool:
        """As "cavitating" does in "the cavitating left lung mass"."""
        if position + 1 == len(self._findings):
            return False
        following = bisect_left(self._parse.words.starts, self._findings[position + 1].start)
        return (
            following < min(limit, end + 6) and not self._parse.classes_in(end, following) & _PARTS_FINDINGS
        )

    def _follows_link(self, start: int, end: int) -> bool:
        """As the cyst does in "a lesion, likely a cyst"."""
        phrases = self._parse.phrases(self._parse.vocabularies["findings"], start, end)
        return any(phrase.meaning.link in ("reading", "cause") for phrase in phrases)

    def _points(self, one: Candidate, aim: Aim) -> float:
        points = one.points + self._nearness(one, aim)
        if one.part and aim.parts:
            points += max(_fit(one.part, part) for part in aim.parts)
        if (
            one.part
            and (one.part.region or one.part.organ)
            and aim.usual_sites
            and aim.usual_sites.isdisjoint(one.part.within)
        ):
            points += _UNSUITED_EXAM
        if {one.finding.side, aim.side} == {"left", "right"}:
            points += _OTHER_SIDE
        if self._advised_on.get(one, aim.sentence) != aim.sentence:
            points += _ALREADY_ADVISED_ON
        return points

    def _nearness(self, one: Candidate, aim: Aim) -> float:
        if aim.request.start <= one.word < aim.request.end:
            return _IN_REQUEST
        if one.word >= aim.request.end:
            return _LATER + _IN_SENTENCE * (one.sentence == aim.sentence)
        if one.sentence == aim.sentence:
            # Of several statements in a sentence, the last one counts most.
            return _IN_SENTENCE - 2 * self._parse.lower[one.word : aim.request.start - 1][-60:].count(";")
        between = self._parse.sentences[one.sentence + 1 : aim.sentence + 1][:12]
        is_same_item = not any(self._parse.words.begins_line(sentence.start) for sentence in between)
        return _IN_LIST_ITEM * is_same_item + _EACH_SENTENCE_BACK * len(between)

    def _antecedent(self, one: Candidate, ranked: list[Candidate]) -> Candidate:
        """ "MRI of the renal lesion" is for the mass that an earlier sentence describes."""
        parse, finding = self._parse, one.finding
        start = max(parse.sentences[one.sentence].start, one.word - 4)
        if finding.size_mm is not None or not parse.classes_in(start, one.word) & DEFINITE:
            return one
        is_general = parse.plays(parse.words.covering(finding.start, finding.end)[1] - 1, "general")
        for other in ranked:
            is_alike = other.finding.observation == finding.observation or (is_general and other.points >= 0)
            if other.word < one.word and is_alike and _agree(one, other):
                return other
        return one

    def _mentions_of(self, one: Candidate, ranked: list[Candidate], aim: Aim) -> list[Candidate]:
        """A finding, its like in the same sentence, and their mentions elsewhere."""
        alike = [other for other in ranked if other.finding.label == one.finding.label]
        own = [
            other
            for other in alike
            if other is one
            or (other.sentence == one.sentence and self._points(other, aim) >= self._points(one, aim) - 2)
        ]
        return own + [
            other
            for other in alike
            if other.sentence != one.sentence and any(_is_same(mine, other) for mine in own)
        ]


def _fit(part: Part, named: Part) -> float:
    if (
        named.name in part.within
        or part.name in named.within
        or (part.organ == named.organ and part.organ not in (None, "abdomen", "neck", "joint"))
    ):
        return _IN_NAMED_PART
    if not (part.region and named.region):
        return 0
    if part.region == named.region:
        return _IN_NAMED_REGION if named.name == named.region or named.organ in (None, "abdomen") else -2
    return 0 if {part.region, named.region} == {"abdomen", "pelvis"} else _ELSEWHERE


def _agree(one: Candidate, other: Candidate) -> bool:
    """Whether two findings may be in one place."""
    if {one.finding.side, other.finding.side} == {"left", "right"}:
        return False
    return not (one.part and other.part) or _fit(one.part, other.part) >= 0


def _is_same(one: Candidate, other: Candidate) -> bool:
    pairs = ((getattr(one.finding, name), getattr(other.finding, name)) for name in ("location", "size_mm"))
    return _agree(one, other) and all(this is None or that is None or this == that for this, that in pairs)
