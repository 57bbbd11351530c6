"""The stage that sets the flags of mentions, from the scopes that the grammar has found."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile

from spacy_clinnlp.analysis import START, Analysis, Cue, Mention
from spacy_clinnlp.layout import PADDING
from spacy_clinnlp.rules.schemas import CueRule
from spacy_clinnlp.text.grammar.classes import ALTERNATIVE, FINDING, LIST_MARK, QUALIFIER, VERB
from spacy_clinnlp.text.grammar.parse import Parse, Phrase, Reach, Sentence
from spacy_clinnlp.text.grammar.reader import Grammar
from spacy_clinnlp.text.grammar.triggers import NEGATED, UNCERTAIN, Trigger, cue_vocabulary
from spacy_clinnlp.words import Words

_LONGEST_MODIFIERS = 4
_REACH_OF_QUALIFIER = 5
_REACH_OF_PROVISO = 12


@dataclass(slots=True)
class _Target:
    """A mention with the range of its words."""

    start: int
    end: int
    mention: Mention


class AssertionStage:
    def __init__(self, rules: Mapping[str, CueRule], grammar: Grammar) -> None:
        self._cues, self._grammar = cue_vocabulary(rules), grammar
        grammar.use(self._cues)

    def __call__(self, analysis: Analysis) -> None:
        analysis.is_asserted = True
        groups = [analysis.findings or []] if analysis.targets is None else analysis.targets
        if not any(groups):
            return
        around = (mention.start for mentions in groups for mention in mentions)
        parse = self._grammar.parse(analysis, self._cues, around)
        for mentions in filter(None, groups):
            targets = _targets(parse, mentions)
            _apply_cues(parse, targets)
            if len(targets) > 1:
                _hedge_alternatives(parse, targets)
            if analysis.sections:
                self._add_section_flags(analysis, targets)

    def _add_section_flags(self, analysis: Analysis, targets: list[_Target]) -> None:
        words, section_rules = analysis.words, self._cues.section_rules
        for section in analysis.sections or ():
            for rule in section_rules.get(section.category, ()):
                start, end = words.covering(section.body, section.end)
                for target in targets[
                    bisect_left(targets, start, key=START) : bisect_left(targets, end, key=START)
                ]:
                    if not rule.unless or _words_before(words, target.start).isdisjoint(rule.unless):
                        for flag in rule.flags:
                            # The category stands for the heading, whose own words might name a person.
                            _set(target.mention, Cue(flag, section.category, section.start, section.body))


def _targets(parse: Parse, mentions: Sequence[Mention]) -> list[_Target]:
    """The mentions in the order of their words. This also takes back the flags of an earlier run."""
    starts, ends, targets = parse.words.starts, parse.words.ends, []
    for mention in mentions:
        mention.is_negated = mention.is_uncertain = mention.is_historical = False
        mention.is_hypothetical = mention.is_family = mention.is_qualified = False
        mention.cues = ()
        for flag in mention.preset_flags:
            setattr(mention, flag, True)
        start, end = bisect_right(ends, mention.start), bisect_left(starts, mention.end)
        # Another component's span may begin with the joint of its list: "or edema".
        if end - start > 1 and parse.classes[start] & LIST_MARK:
            start += 1
        targets.append(_Target(start, end, mention))
    targets.sort(key=START)
    return targets


def _apply_cues(parse: Parse, targets: list[_Target]) -> None:
    """Flag the mentions that begin or end in what a cue of their sentence covers."""
    by_word: dict[int, list[_Target]] = {}
    for target in targets:
        by_word.setdefault(target.start, []).append(target)
        if target.end - target.start > 1:
            by_word.setdefault(target.end - 1, []).append(target)
    for sentence in parse.sentences:
        for reach in sentence.reaches:
            phrase = reach.cue
            # A mention may take its cue in: "no nausea".
            start = phrase.start if phrase.end == reach.start else reach.start
            for word in range(start, reach.end):
                for target in by_word.get(word, ()):
                    is_new = word == target.start or (
                        target.start < start and _covers_ending(parse, reach, target)
                    )
                    if (
                        is_new
                        and target.end > reach.start
                        and sentence.start <= target.start < sentence.end
                        and _applies(parse, phrase, target)
                        and (
                            phrase.meaning.max_targets is None or _is_near(phrase, target, sentence, targets)
                        )
                    ):
                        _flag(parse, reach, target)
    for target in targets:
        if target.mention.is_negated and target.mention.is_uncertain:
            _settle(parse, target.mention)


def _covers_ending(parse: Parse, reach: Reach, target: _Target) -> bool:
    """Whether a scope over a mention's end counts: "heart is not enlarged", not "migraine without aura"."""
    phrase = reach.cue
    if phrase.start >= reach.end or phrase.end <= target.start:
        return True
    if phrase.meaning.reach == "phrase":
        return phrase.meaning.flag == NEGATED and target.end - reach.start <= _LONGEST_MODIFIERS
    is_of_predicate = phrase.meaning.flag == UNCERTAIN or target.mention.kind == "finding"
    return is_of_predicate and bool(parse.classes_in(target.start, phrase.end) & VERB)


def _applies(parse: Parse, phrase: Phrase[Trigger], target: _Target) -> bool:
    """Whether the cue's rule is for this mention."""
    cue = phrase.meaning
    if (
        target.start <= phrase.start < target.end
        and parse.classes[phrase.start] & FINDING
        and target.mention.kind == "finding"
    ):
        # The cue is part of the finding's name: "lack of enhancement".
        return False
    if cue.flag == NEGATED and parse.plays(phrase.end, "growth") and _is_next_finding(parse, phrase, target):
        # "No worsening effusion or pneumothorax" leaves the effusion.
        return False
    if cue.allowed_types or cue.excluded_types:
        label = target.mention.label.lower()
        return label not in cue.excluded_types and (not cue.allowed_types or label in cue.allowed_types)
    return True


def _is_near(phrase: Phrase[Trigger], target: _Target, sentence: Sentence, targets: list[_Target]) -> bool:
    """Whether a mention is among the `max_targets` of its sentence that are nearest to a cue."""
    origin, most = min(max(phrase.start, sentence.start), sentence.end), phrase.meaning.max_targets or 0
    return (
        -most
        <= bisect_left(targets, target.start, key=START) - bisect_left(targets, origin, key=START)
        < most
    )


def _is_next_finding(parse: Parse, phrase: Phrase[Trigger], target: _Target) -> bool:
    is_near = 0 <= target.start - phrase.end <= _REACH_OF_QUALIFIER
    is_finding = target.mention.kind == "finding"
    return is_finding and is_near and not parse.classes_in(phrase.end, target.start) & LIST_MARK


def _flag(parse: Parse, reach: Reach, target: _Target) -> None:
    phrase, mention = reach.cue, target.mention
    for flag in phrase.meaning.flags:
        cue = _cue(parse.words, flag, phrase.start, phrase.end)
        if cue not in mention.cues:
            _set(mention, cue)
    if NEGATED in phrase.meaning.flags:
        for own in parse.classes[reach.start : min(target.end, reach.start + _REACH_OF_QUALIFIER)]:
            if own & QUALIFIER:
                mention.is_qualified = True


def _cue(words: Words, flag: str, start: int, end: int) -> Cue:
    first, last = words.starts[start], words.ends[end - 1]
    return Cue(flag, words.text[first:last].replace(PADDING, ""), first, last)


def _set(mention: Mention, cue: Cue) -> None:
    setattr(mention, cue.flag, True)
    mention.cues = [*mention.cues, cue]


def _settle(parse: Parse, mention: Mention) -> None:
    """A denied hedge is a denial ("no signs suggestive of"), but "cannot be excluded" has the last word."""
    last = max((cue for cue in mention.cues if cue.flag in (NEGATED, UNCERTAIN)), key=START, default=None)
    if last is not None:
        trigger = parse.triggers[bisect_left(parse.words.starts, last.start)].meaning
        loser = NEGATED if trigger.overrules_denial else UNCERTAIN
        setattr(mention, loser, loser in mention.preset_flags)
        mention.is_qualified &= mention.is_negated
        mention.cues = [cue for cue in mention.cues if cue.flag != loser]


def _hedge_alternatives(parse: Parse, targets: list[_Target]) -> None:
    """ "Atelectasis or pneumonia" affirms neither."""
    for one, other in pairwise(targets):
        if one.mention.is_negated or other.mention.is_negated or one.mention.is_hypothetical:
            continue
        if 0 < other.start - one.end <= _LONGEST_MODIFIERS + 1:
            joint = one.end + (parse.lower[one.end] in (",", "and"))
            is_joined = joint < other.start and parse.lower[joint] in ("or", "/")
            if (
                is_joined
                and not parse.classes_in(joint, other.start) & VERB
                and _are_together(parse, one, other)
            ):
                for mention in one.mention, other.mention:
                    if not mention.is_uncertain:
                        _set(mention, _cue(parse.words, UNCERTAIN, joint, joint + 1))


def _are_together(parse: Parse, one: _Target, other: _Target) -> bool:
    """Whether two mentions are in one sentence, and it offers alternatives."""
    sentence = parse.sentences[bisect_right(parse.sentences, one.start, key=START) - 1]
    return other.start < sentence.end and bool(sentence.classes & ALTERNATIVE)


def _words_before(words: Words, end: int) -> set[str]:
    """The last few words of the sentence in front of a word."""
    return set(
        takewhile(lambda word: word != ".", reversed(words.lower[max(end - _REACH_OF_PROVISO, 0) : end]))
    )
