"""Which finding advice is for: the nearest that suits its part of the body and its kind of exam."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from spacy_clinnlp.analysis import START, Analysis, Mention
from spacy_clinnlp.rules.anatomy import Part
from spacy_clinnlp.text.advice.candidates import Candidate, Candidates
from spacy_clinnlp.text.advice.requests import Request
from spacy_clinnlp.text.findings.kinds import Kinds
from spacy_clinnlp.text.grammar.classes import DEFINITE
from spacy_clinnlp.text.grammar.parse import Parse

_MOST_GROUPS = 4
# These say what a thing may be, and are not what is seen.
_READINGS = ("malignancy", "neoplasm")
_FARTHEST_WORD, _FARTHEST_SENTENCE = 60, 12
# Parts that share one of these as their organ need not be near each other.
_LOOSE_ORGANS = (None, "abdomen", "joint", "neck")

# What speaks for or against a finding, in points.
_IN_REQUEST = 10
_IN_SENTENCE = 8
_IN_LIST_ITEM = 2
_IN_CONCLUSION = 2
_EACH_SENTENCE_BACK = -0.5
_EACH_SEMICOLON_BACK = -2
_LATER = -4

_IN_NAMED_PART = 6
_IN_NAMED_REGION = 3
_ALREADY_ADVISED_ON = -1.5
_IN_OTHER_ORGAN = -2
_UNSUITED_EXAM = -3.5
_OTHER_SIDE = -6
_ELSEWHERE = -8

# A finding with no more than the first is not meant. One within the second of its like is meant too.
_LEAST, _MARGIN = -6, 2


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
        self._analysis, self._parse = analysis, parse
        self._candidates = Candidates(analysis, parse, kinds)
        self._advised_in: dict[Candidate, int] = {}

    def groups(self, aim: Aim) -> list[list[Mention]]:
        """The findings that advice may be for, the likeliest first, each with its other mentions."""
        around = [one for one in self._candidates.around(aim.request.end - 1) if _may_be_meant(one, aim)]
        line = self._line_of(aim.sentence) if around else 0
        points = {one: own for one in reversed(around) if (own := self._points(one, aim, line)) > _LEAST}
        ranked = sorted(points, key=lambda one: -points[one])
        groups: list[list[Candidate]] = []
        for one in ranked:
            if len(groups) < _MOST_GROUPS and not any(one in group for group in groups):
                groups.append(_mentions_of(self._antecedent(one, ranked), points))
        for one in groups[0] if groups else ():
            self._advised_in.setdefault(one, aim.sentence)
        return [[one.finding for one in sorted(group, key=START)] for group in groups]

    def _line_of(self, index: int) -> int:
        """The first sentence of the line that holds a sentence, or 0 if that is far back."""
        sentences, words = self._parse.sentences, self._parse.words
        recent = range(index, max(index - _FARTHEST_SENTENCE, 0), -1)
        return next((at for at in recent if words.begins_line(sentences[at].start)), 0)

    def _points(self, one: Candidate, aim: Aim, line: int) -> float:
        points, part = one.points + self._nearness(one, aim, line), one.part
        if part and (part.region or part.organ):
            points += max(_fit(part, named) for named in aim.parts) if aim.parts else 0
            if aim.usual_sites and aim.usual_sites.isdisjoint(part.within):
                points += _UNSUITED_EXAM
        if {one.finding.side, aim.side} == {"left", "right"}:
            points += _OTHER_SIDE
        if self._advised_in.get(one, aim.sentence) != aim.sentence:
            points += _ALREADY_ADVISED_ON
        return points

    def _nearness(self, one: Candidate, aim: Aim, line: int) -> float:
        parse, start = self._parse, aim.request.start
        if one.start >= aim.request.end:
            return _LATER + _IN_SENTENCE * (one.sentence == aim.sentence)
        if one.start >= start:
            return _IN_REQUEST
        if one.sentence == aim.sentence:
            semicolons = parse.lower[max(one.start, start - _FARTHEST_WORD) : start - 1].count(";")
            return _IN_SENTENCE + _EACH_SEMICOLON_BACK * semicolons
        back, is_same_item = min(aim.sentence - one.sentence, _FARTHEST_SENTENCE), one.sentence >= line
        section = self._analysis.section_at(parse.words.starts[aim.request.end - 1])
        is_concluded = self._analysis.section_at(one.finding.start) in ("impression", section)
        return _IN_LIST_ITEM * is_same_item + _IN_CONCLUSION * is_concluded + _EACH_SENTENCE_BACK * back

    def _antecedent(self, one: Candidate, ranked: list[Candidate]) -> Candidate:
        """ "The renal lesion" and "cancer cannot be excluded" speak of what an earlier sentence describes."""
        parse, finding = self._parse, one.finding
        opening = max(parse.sentences[one.sentence].start, one.start - 4)
        is_definite = parse.classes_in(opening, one.start) & DEFINITE
        is_reading = finding.label in _READINGS
        if finding.size_mm is not None or not (is_definite or is_reading):
            return one
        is_general = is_reading or parse.plays(one.end - 1, "general")
        for other in ranked:
            is_alike = other.finding.observation == finding.observation or (is_general and other.points >= 0)
            if other.start < one.start and is_alike and _may_be_together(one, other):
                return other
        return one


def _may_be_meant(one: Candidate, aim: Aim) -> bool:
    if one.sentence == aim.sentence:
        return not one.is_sought
    return not aim.is_routine and not (one.finding.is_harmless and one.points < -_MARGIN)


def _mentions_of(one: Candidate, points: Mapping[Candidate, float]) -> list[Candidate]:
    """A finding, its like in the same sentence, and their mentions elsewhere."""
    alike = [other for other in points if other.finding.label == one.finding.label]
    own = [
        other for other in alike if other.sentence == one.sentence and points[other] >= points[one] - _MARGIN
    ]
    others = (other for other in alike if other.sentence != one.sentence)
    return own + [other for other in others if any(_is_same(mine, other) for mine in own)]


def _fit(part: Part, named: Part) -> float:
    is_nested = named.name in part.within or part.name in named.within
    if is_nested or (part.organ == named.organ and part.organ not in _LOOSE_ORGANS):
        return _IN_NAMED_PART
    if not (part.region and named.region) or {part.region, named.region} == {"abdomen", "pelvis"}:
        return 0
    if part.region != named.region:
        return _ELSEWHERE
    return (
        _IN_NAMED_REGION
        if named.name == named.region or named.organ in (None, "abdomen")
        else _IN_OTHER_ORGAN
    )


def _may_be_together(one: Candidate, other: Candidate) -> bool:
    if {one.finding.side, other.finding.side} == {"left", "right"}:
        return False
    return not (one.part and other.part) or _fit(one.part, other.part) >= 0


def _is_same(one: Candidate, other: Candidate) -> bool:
    pairs = ((getattr(one.finding, name), getattr(other.finding, name)) for name in ("location", "size_mm"))
    return _may_be_together(one, other) and all(None in pair or pair[0] == pair[1] for pair in pairs)
