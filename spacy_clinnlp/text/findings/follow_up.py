"""A report's recommendations, and which findings each may be about."""

from bisect import bisect_left, bisect_right
from typing import Any

from spacy_clinnlp.analysis import START, Analysis, Mention
from spacy_clinnlp.text.findings.kinds import Kinds
from spacy_clinnlp.text.findings.recommendations import read_recommendations, stance
from spacy_clinnlp.text.findings.terms import FindingVocabulary
from spacy_clinnlp.text.grammar.classes import ADVICE
from spacy_clinnlp.text.grammar.parse import Parse

_MOST_FINDINGS = 40
_MOST_GROUPS = 6
# "CT to exclude a mass" does not follow a mass up.
_PURPOSES = frozenset(["exclude", "out", "detect", "excluding", "possible", "underlying", "occult"])


def recommendations_of(
    analysis: Analysis, parse: Parse, vocabulary: FindingVocabulary, kinds: Kinds
) -> list[Mention]:
    words, found = parse.words, []
    for index, sentence in enumerate(parse.sentences):
        if not sentence.classes & ADVICE:
            continue
        first = sentence.start
        matches = [
            (one.start - first, one.end - first, one.meaning)
            for one in parse.phrases(vocabulary, first, sentence.end)
        ]
        for one in read_recommendations(words.part(first, sentence.end), matches):
            start, end = words.starts[first + one.start], words.ends[first + one.end - 1]
            if one.needs_heading and analysis.section_at(end - 1) != "recommendation":
                continue
            flags: dict[str, Any] = stance(words.text[start:end])
            subjects = [[finding.id for finding in group] for group in _candidates(analysis, kinds, index)]
            found.append(
                Mention(
                    start,
                    end,
                    "recommendation",
                    "recommendation",
                    "advice",
                    modality=one.modality,
                    interval=one.interval,
                    interval_days=one.interval_days,
                    subjects=subjects,
                    **flags,
                )
            )
    return found


def _candidates(analysis: Analysis, kinds: Kinds, own: int) -> list[list[Mention]]:
    """For the advice in a sentence, groups of findings, the likeliest first."""
    words, findings, starts = analysis.words, analysis.findings or [], analysis.sentences or [0]
    stop = bisect_left(findings, starts[own + 1], key=START) if own + 1 < len(starts) else len(findings)
    beside = (own,) if words.begins_line(analysis.first_words[own]) else (own, own - 1)
    by_sentence: dict[int, list[Mention]] = {}
    for finding in findings[max(stop - _MOST_FINDINGS, 0) : stop]:
        index, word = bisect_right(starts, finding.start) - 1, bisect_left(words.starts, finding.start)
        if index != own or _PURPOSES.isdisjoint(words.lower[max(word - 3, analysis.first_words[own]) : word]):
            by_sentence.setdefault(index, []).append(finding)
    ranked = []
    for index, group in by_sentence.items():
        usual = [finding for finding in group if kinds.by_name[finding.origin].rule.followed_up]
        ranked.append((not (index in beside or usual), -index, usual or group))
    return [
        [
            other
            for place, others in by_sentence.items()
            for other in others
            if any(other is one or (place != -index and _is_same(one, other)) for one in group)
        ]
        for _, index, group in sorted(ranked, key=lambda rank: rank[:2])[:_MOST_GROUPS]
    ]


def _is_same(one: Mention, other: Mention) -> bool:
    pairs = (
        (getattr(one, name), getattr(other, name))
        for name in ("label", "side", "location", "organ", "size_mm")
    )
    return all(this is None or that is None or this == that for this, that in pairs)
