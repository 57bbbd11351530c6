"""The stage that finds a report's findings and recommendations."""

from bisect import bisect_right, insort
from collections.abc import Iterator, Mapping
from operator import itemgetter
from typing import Any

from spacy_clinnlp.analysis import Analysis, Mention
from spacy_clinnlp.rules.schemas import FindingRule
from spacy_clinnlp.text.findings.follow_up import candidates
from spacy_clinnlp.text.findings.lexicon import Lexicon, Match
from spacy_clinnlp.text.findings.reader import Advice, FindingReader, Placed
from spacy_clinnlp.text.findings.recommendations import stance
from spacy_clinnlp.text.patterns import Patterns
from spacy_clinnlp.text.scanner import longest_first
from spacy_clinnlp.words import Words


class FindingStage:
    def __init__(self, rules: Mapping[str, FindingRule]) -> None:
        self._lexicon = lexicon = Lexicon(rules)
        self._patterns = Patterns("findings", rules, lexicon.entries)
        self._reader = FindingReader(lexicon)
        self.labels = tuple(dict.fromkeys(lexicon.labels.values()))

    def __call__(self, analysis: Analysis) -> None:
        words = analysis.words
        matched = self._patterns(analysis)
        if analysis.short_forms:
            matched = longest_first([*matched, *self._long_forms(analysis)])
        found, advice = self._reader.read(words, analysis.first_words, matched)
        placed = [(one, self._mention(words, one)) for one in found]
        if placed and (hidden := _hidden(analysis)):
            placed = [(one, mention) for one, mention in placed if not _is_inside(mention, hidden)]
        analysis.findings = [mention for _, mention in placed]
        analysis.recommendations = list(self._recommendations(analysis, advice, [one for one, _ in placed]))

    def _mention(self, words: Words, placed: Placed) -> Mention:
        first, (start, end, name, _, values) = placed
        label = self._lexicon.labels[name]
        return Mention(words.starts[first + start], words.ends[first + end - 1], label, origin=name, **values)

    def _long_forms(self, analysis: Analysis) -> Iterator[Match]:
        """A match at each short form that the text defines, for what its long form names."""
        for start, end, long_form in analysis.short_forms:
            yield *analysis.words.covering(start, end), self._lexicon.meaning(Words(long_form).lower)

    def _recommendations(
        self, analysis: Analysis, advice: list[Advice], found: list[Placed]
    ) -> Iterator[Mention]:
        words, findings = analysis.words, analysis.findings or []
        for first, one in advice:
            start, end = words.starts[first + one.start], words.ends[first + one.end - 1]
            if one.needs_heading and analysis.section_at(end - 1) != "recommendation":
                continue
            groups = candidates(self._lexicon, words, analysis.first_words, found, first)
            flags: dict[str, Any] = stance(words.text[start:end])
            yield Mention(
                start,
                end,
                "recommendation",
                "recommendation",
                "advice",
                modality=one.modality,
                interval=one.interval,
                interval_days=one.interval_days,
                subjects=[[findings[i].id for i in group] for group in groups],
                **flags,
            )


def _hidden(analysis: Analysis) -> list[tuple[int, int]]:
    """Where a finding's word is something else: "Dr. Mass", and the heading "PE:" of a physical exam."""
    hidden = [(one.start, one.end) for one in analysis.identifiers or () if one.kind != "term"]
    for section in analysis.sections or ():
        if section.category == "physical_exam":
            insort(hidden, (section.start, section.body))
    return hidden


def _is_inside(mention: Mention, ranges: list[tuple[int, int]]) -> bool:
    first, last = ranges[max(bisect_right(ranges, mention.start, key=itemgetter(0)) - 1, 0)]
    return first <= mention.start and mention.end <= last
