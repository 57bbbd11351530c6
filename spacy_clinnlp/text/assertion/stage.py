"""The stage that sets the flags of mentions, and finds the scopes of cues."""

from bisect import bisect_left
from collections.abc import Mapping
from itertools import takewhile

from spacy_clinnlp.analysis import FLAGS, START, Analysis, Cue, Mention, Scope
from spacy_clinnlp.rules.schemas import CueRule
from spacy_clinnlp.text.assertion.lexicon import Lexicon
from spacy_clinnlp.text.assertion.reader import Passages
from spacy_clinnlp.text.patterns import Patterns
from spacy_clinnlp.words import Words


class AssertionStage:
    def __init__(self, rules: Mapping[str, CueRule]) -> None:
        self._lexicon = Lexicon(rules)
        self._patterns = Patterns("cues", rules, self._lexicon.triggers)

    def __call__(self, analysis: Analysis) -> None:
        words = analysis.words
        passages = Passages(self._lexicon, words, analysis.first_words, self._patterns(analysis))
        for mentions in [analysis.findings or []] if analysis.targets is None else analysis.targets:
            mentions = sorted(mentions, key=lambda one: (one.start, one.end))
            answers = passages.answers(words, [(one.start, one.end, one.label) for one in mentions])
            for mention, answer in zip(mentions, answers, strict=True):
                for flag in (*FLAGS, "is_qualified"):
                    setattr(mention, flag, flag in answer or flag in mention.preset_flags)
                offset, cues = mention.start, answer.get("cues", ())
                mention.cues = [
                    Cue(flag, text, offset + start, offset + end) for flag, text, start, end in cues
                ]
            self._add_section_flags(analysis, mentions)
        starts, ends = [*words.starts, len(words.text)], [0, *words.ends]
        analysis.scopes = [
            Scope(starts[first], ends[last], starts[cue_first], ends[cue_last], flag)
            for first, last, cue_first, cue_last, flag in passages.scopes(words)
        ]

    def _add_section_flags(self, analysis: Analysis, mentions: list[Mention]) -> None:
        for opening, end, category, body in analysis.sections or ():
            for rule in self._lexicon.section_rules.get(category, ()):
                for mention in mentions[
                    bisect_left(mentions, body, key=START) : bisect_left(mentions, end, key=START)
                ]:
                    if rule.unless and not _words_before(analysis.words, mention.start).isdisjoint(
                        rule.unless
                    ):
                        continue
                    for flag in rule.flags:
                        setattr(mention, flag, True)
                        # The category stands for the heading, whose own words might name a person.
                        mention.cues = [*mention.cues, Cue(flag, category, opening, body)]


def _words_before(words: Words, offset: int) -> set[str]:
    """The last few words of the sentence in front of a character."""
    end = bisect_left(words.starts, offset)
    return set(takewhile(lambda word: word != ".", reversed(words.lower[max(end - 12, 0) : end])))
