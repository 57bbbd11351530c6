"""How much each finding calls for follow-up, whatever the advice is. `subjects` adds what the advice says."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

from spacy_clinnlp.analysis import START, Analysis, Mention
from spacy_clinnlp.rules.anatomy import Part
from spacy_clinnlp.text.advice.vocabulary import Worded
from spacy_clinnlp.text.findings.kinds import DEVICE, SURGERY, Kinds
from spacy_clinnlp.text.grammar.classes import (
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
_MOST_BEFORE, _MOST_AFTER = 40, 3
_NEAR, _FAR = 5, 16

# What speaks for or against a finding, in points.
_OFTEN_FOLLOWED = 2.5
_WORRYING = 2
_UNSETTLED = 1.5
_MEASURED = 1
_SECOND_IN_SENTENCE = -1
_ONLY_A_READING = -3.5
_DISMISSED = -3
_ONLY_AN_ADJECTIVE = -4
_NOT_OF_THIS_STUDY = -5


@dataclass(slots=True, eq=False)
class Candidate:
    """A finding with its words, and the index of its sentence."""

    finding: Mention
    start: int
    end: int
    sentence: int
    part: Part | None
    points: float = 0
    # Words such as "to exclude" stand in front of it.
    is_sought: bool = False


class Candidates:
    """The findings of one report, each judged when it is first wanted."""

    def __init__(self, analysis: Analysis, parse: Parse, kinds: Kinds) -> None:
        self._analysis, self._parse, self._kinds = analysis, parse, kinds
        self._findings = analysis.findings or []
        self._judged: dict[int, Candidate | None] = {}
        self._worded: dict[int, Worded] = {}

    def around(self, word: int) -> Iterator[Candidate]:
        """Those up to a word, and the next few."""
        stop = bisect_right(self._findings, self._parse.words.starts[word], key=START)
        for position in range(max(stop - _MOST_BEFORE, 0), min(stop + _MOST_AFTER, len(self._findings))):
            if position not in self._judged:
                self._judged[position] = self._judge(position)
            if candidate := self._judged[position]:
                yield candidate

    def _judge(self, position: int) -> Candidate | None:
        """None for what is denied, or only part of a name: "washout CT", "stone protocol"."""
        parse, finding = self._parse, self._findings[position]
        start, end = parse.words.covering(finding.start, finding.end)
        if parse.classes[end - 1] & DENIED:
            return None
        index = bisect_right(parse.sentences, start, key=START) - 1
        worded = self._worded[index] = self._worded.get(index) or Worded(parse, parse.sentences[index])
        if not worded.roles(end).isdisjoint(("exam", "protocol")):
            return None
        part = self._kinds.anatomy.parts.get(finding.anatomy or finding.organ or "")
        one = Candidate(finding, start, end, index, part)
        self._weigh_words(one, worded)
        one.points += self._by_kind(finding) + self._by_neighbours(one, position)
        return one

    def _by_kind(self, finding: Mention) -> float:
        kind = self._kinds.by_name[finding.origin]
        is_treatment = not kind.ancestors.isdisjoint((DEVICE, SURGERY))
        is_settled = finding.is_harmless or is_treatment or finding.acuity == "chronic"
        is_measured = finding.size_mm is not None
        return _OFTEN_FOLLOWED * kind.rule.followed_up + _MEASURED * is_measured + _DISMISSED * is_settled

    def _weigh_words(self, one: Candidate, worded: Worded) -> None:
        """By words such as "indeterminate" and "simple". A dismissed one has no share in another's worry."""
        sentence, own = worded.sentence, self._parse.classes[one.end - 1]
        item = sentence.items[max(bisect_right(sentence.items, one.start, key=START) - 1, 0)]
        opening = max(item.start, one.start - _NEAR)
        one.is_sought = bool(worded.having(opening, one.start, "purpose"))
        start, end = max(sentence.start, one.start - _FAR), min(sentence.end, one.end + _FAR)
        if worded.having(opening, min(item.end + 3, one.end + _FAR // 2), "comfort"):
            one.points += _DISMISSED
            start, end = opening, min(end, item.end)
        if is_worrying := worded.having(start, end, "worry"):
            one.points += _WORRYING
        elif own & HEDGED or one.finding.is_critical:
            one.points += _UNSETTLED
        is_asked = self._analysis.section_at(one.finding.start) == "indication"
        if is_asked or own & SUPPOSED or (own & PAST and not is_worrying):
            one.points += _NOT_OF_THIS_STUDY

    def _by_neighbours(self, one: Candidate, position: int) -> float:
        """Of "a cavitating mass, likely cancer", it is the mass that is followed."""
        parse, points = self._parse, 0.0
        sentence = parse.sentences[one.sentence]
        if position + 1 < len(self._findings):
            following = bisect_left(parse.words.starts, self._findings[position + 1].start)
            is_close = following < min(sentence.end, one.end + _NEAR)
            between = parse.lower[one.end : following] if is_close else ["and"]
            if "and" not in between and not parse.classes_in(one.end, following) & _PARTS_FINDINGS:
                points += _ONLY_AN_ADJECTIVE
        earlier = self._judged.get(position - 1)
        if earlier and earlier.sentence == one.sentence and earlier.points >= 0:
            links = parse.phrases(
                parse.vocabularies["findings"], max(earlier.end, one.start - _NEAR), one.start
            )
            is_linked = any(phrase.meaning.link in ("reading", "cause") for phrase in links)
            points += (
                _ONLY_A_READING if is_linked or parse.classes[one.end - 1] & HEDGED else _SECOND_IN_SENTENCE
            )
        return points
