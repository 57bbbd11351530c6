"""Which scopes cover a mention."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

from spacy_clinnlp.text.assertion.lexicon import LIST_MARK, NEGATED, QUALIFIER, UNCERTAIN, VERB, Lexicon
from spacy_clinnlp.text.assertion.scopes import Scope
from spacy_clinnlp.words import Words

# A mention's start, end and label.
Target = tuple[int, int, str]
_ALTERNATIVES = frozenset(["or", "/"])
_LONGEST_MODIFIERS = 4
_REACH_OF_QUALIFIER = 5


def assert_targets(
    lexicon: Lexicon, words: Words, scopes: Sequence[Scope], mentions: list[Target]
) -> list[dict[str, Any]]:
    """The true flags and the cues of each mention. Mentions are in order, in characters from the first word.

    A cue is (flag, text, start, end), counted from the start of its mention.
    """
    lower, having = words.lower, lexicon.words_having
    if not scopes and _ALTERNATIVES.isdisjoint(lower):
        return [{}] * len(mentions)
    targets = []
    covering: dict[int, list[Scope]] = {}
    origin = words.starts[0]
    for start, end, label in mentions:
        first, last = words.covering(origin + start, origin + end)
        # Another component's span may begin with the joint of its list: "or edema".
        first += last - first > 1 and lower[first] in having[LIST_MARK]
        targets.append((first, last, label))
        covering[first], covering[last - 1] = [], []
    for scope in scopes:
        start, end, cue_start, cue_end, _ = scope
        # A mention may take its cue in: "no nausea".
        for i in range(cue_start if cue_end == start else start, end):
            if i in covering:
                covering[i].append(scope)

    taken: dict[int, int] = {}
    answers = []
    for (first, last, label), (offset, _, _) in zip(targets, mentions, strict=True):
        found = covering[first]
        if last - first > 1 and covering[last - 1] != found:
            ending = (scope for scope in covering[last - 1] if scope not in found)
            found = found + [s for s in ending if _covers_ending(lexicon, lower, s, first, last)]
        values: dict[str, Any] = {}
        for scope in found:
            start, _, cue_start, cue_end, cue = scope
            if last <= start or label in cue.excluded_types:
                continue
            if cue.allowed_types and label not in cue.allowed_types:
                continue
            if cue.max_targets and _count_from_cue(scope, first, targets, taken) > cue.max_targets:
                continue
            for flag in cue.flags:
                _add_cue(values, flag, words, cue_start, cue_end, origin + offset)
            front = lower[start : min(last, start + _REACH_OF_QUALIFIER)]
            if NEGATED in cue.flags and not having[QUALIFIER].isdisjoint(front):
                values["is_qualified"] = True
        if NEGATED in values and UNCERTAIN in values:
            _settle(values)
        answers.append(values)
    for position in range(1, len(targets)):
        one, other = answers[position - 1], answers[position]
        if NEGATED in one or NEGATED in other or "is_hypothetical" in one:
            continue
        joint = _alternative_between(lexicon, lower, targets[position - 1][1], targets[position][0])
        if joint is None:
            continue
        # "Atelectasis or pneumonia" affirms neither.
        for i in position - 1, position:
            if UNCERTAIN not in answers[i]:
                _add_cue(answers[i], UNCERTAIN, words, joint, joint + 1, origin + mentions[i][0])
    return answers


def _add_cue(values: dict[str, Any], flag: str, words: Words, start: int, end: int, offset: int) -> None:
    first, last = words.starts[start], words.ends[end - 1]
    values[flag] = True
    values["cues"] = (*values.get("cues", ()), (flag, words.text[first:last], first - offset, last - offset))


def _covers_ending(lexicon: Lexicon, lower: list[str], scope: Scope, first: int, last: int) -> bool:
    """Whether a scope over a mention's end counts: "heart is not enlarged", not "migraine without aura"."""
    start, end, cue_start, cue_end, cue = scope
    if cue_start >= end:
        return True
    if last <= start:
        return False
    if cue_end <= first:
        # "No loops of bowel to indicate obstruction": the scope takes up again inside the mention.
        return True
    if cue.reach == "phrase":
        return cue.flag == NEGATED and last - start <= 3
    return cue.flag == UNCERTAIN and not lexicon.words_having[VERB].isdisjoint(lower[first:cue_end])


def _count_from_cue(scope: Scope, first: int, targets: list[Target], taken: dict[int, int]) -> int:
    """Counts the targets from a cue to the one at `first`, for a rule that limits them."""
    _, end, cue_start, _, _ = scope
    if cue_start < end:
        taken[cue_start] = taken.get(cue_start, 0) + 1
    else:
        taken[cue_start] = bisect_left(targets, (cue_start,)) - bisect_left(targets, (first,))
    return taken[cue_start]


def _settle(values: dict[str, Any]) -> None:
    """A denied hedge is a denial ("no signs suggestive of"), but "cannot be excluded" has the last word."""
    cues = values["cues"]
    last = max((cue for cue in cues if cue[0] in (NEGATED, UNCERTAIN)), key=lambda cue: cue[2])
    loser = NEGATED if last[0] == UNCERTAIN and "exclud" in last[1].lower() else UNCERTAIN
    del values[loser]
    values["cues"] = tuple(cue for cue in cues if cue[0] != loser)


def _alternative_between(lexicon: Lexicon, lower: list[str], end: int, following: int) -> int | None:
    """The "or" that joins the mention that ends at `end` to the one that follows, if one does."""
    if not 0 < following - end <= _LONGEST_MODIFIERS + 1:
        return None
    joint = end + (lower[end] in (",", "and"))
    is_joined = joint < following and lower[joint] in _ALTERNATIVES
    return joint if is_joined and lexicon.words_having[VERB].isdisjoint(lower[joint:following]) else None
