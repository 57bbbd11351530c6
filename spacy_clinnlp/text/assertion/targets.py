"""Which scopes cover a mention."""

from bisect import bisect_left
from collections import Counter
from typing import Any

from spacy_clinnlp.text.assertion.lexicon import LIST_MARK, NEGATED, QUALIFIER, UNCERTAIN, VERB
from spacy_clinnlp.text.assertion.scopes import Scope
from spacy_clinnlp.text.words import Words

Target = tuple[int, int, str]
_ALTERNATIVES = ("or", "/")
_LONGEST_MODIFIERS = 4


def assert_targets(words: Words, roles: list[int], scopes: list[Scope], mentions: list[Target]) -> list[Any]:
    """The true flags and the cues of each mention. Mentions are (start, end, label) in characters, in order.

    A cue is (flag, text, start, end), counted from the start of its mention.
    """
    targets = []
    for start, end, label in mentions:
        first, last = words.covering(start, end)
        # Another component's span may begin with the joint of its list: "or edema".
        targets.append((first + (last - first > 1 and bool(roles[first] & LIST_MARK)), last, label))
    covering: dict[int, list[Scope]] = {}
    for start, end, _ in targets:
        covering[start] = []
        covering[end - 1] = []
    for scope in scopes:
        # A mention may take its cue in: "no nausea".
        first = scope.cue_start if scope.cue_end == scope.start else scope.start
        for i in range(first, scope.end):
            if i in covering:
                covering[i].append(scope)

    taken: Counter[int] | None = None
    answers = []
    for start, end, label in targets:
        found = [scope for scope in covering[start] if end > scope.start]
        if end - start > 1:
            found += [s for s in covering[end - 1] if s not in found and _covers_ending(s, start, end, roles)]
        values: dict[str, Any] = {}
        for scope in found:
            rule = scope.cue.rule
            if label in rule.excluded_types or (rule.allowed_types and label not in rule.allowed_types):
                continue
            if rule.max_targets:
                taken = _nearest_counts(scope, start, targets, taken)
                if taken[scope.cue_start] > rule.max_targets:
                    continue
            for flag in scope.cue.flags:
                _add_cue(values, flag, words, scope.cue_start, scope.cue_end)
            if NEGATED in scope.cue.flags and any(role & QUALIFIER for role in roles[scope.start : end][:5]):
                values["is_qualified"] = True
        if NEGATED in values and UNCERTAIN in values:
            _settle(values)
        answers.append(values)
    if len(targets) > 1:
        _mark_differentials(words, roles, targets, answers)
    for (start, _, _), values in zip(mentions, answers, strict=True):
        if values:
            values["cues"] = tuple(
                [(flag, text, a - start, b - start) for flag, text, a, b in values["cues"]]
            )
    return answers


def _add_cue(values: dict[str, Any], flag: str, words: Words, start: int, end: int) -> None:
    first, last = words.starts[start], words.ends[end - 1]
    values[flag] = True
    values.setdefault("cues", []).append([flag, words.text[first:last], first, last])


def _covers_ending(scope: Scope, start: int, end: int, roles: list[int]) -> bool:
    """Whether a scope over a mention's end counts: "heart is not enlarged", not "migraine without aura"."""
    if scope.cue_start >= scope.end:
        return True
    if end <= scope.start:
        return False
    if scope.cue_end <= start:
        # "No loops of bowel to indicate obstruction": the scope takes up again inside the mention.
        return True
    if scope.cue.reach == "phrase":
        return scope.cue.flags[0] == NEGATED and end - scope.start <= 3
    return scope.cue.flags[0] == UNCERTAIN and any(role & VERB for role in roles[start : scope.cue_end])


def _nearest_counts(
    scope: Scope, start: int, targets: list[Target], taken: Counter[int] | None
) -> Counter[int]:
    """Counts the targets from a cue to this one, for a rule that limits them."""
    taken = Counter() if taken is None else taken
    if scope.cue_start < scope.end:
        taken[scope.cue_start] += 1
    else:
        position = bisect_left(targets, (start,))
        taken[scope.cue_start] = bisect_left(targets, (scope.cue_start,)) - position
    return taken


def _settle(values: dict[str, Any]) -> None:
    """A denied hedge is a denial ("no signs suggestive of"), but "cannot be excluded" has the last word."""
    cues = values["cues"]
    last = max((cue for cue in cues if cue[0] in (NEGATED, UNCERTAIN)), key=lambda cue: cue[2])
    loser = NEGATED if last[0] == UNCERTAIN and "exclud" in last[1].lower() else UNCERTAIN
    del values[loser]
    values["cues"] = [cue for cue in cues if cue[0] != loser]


def _mark_differentials(
    words: Words, roles: list[int], targets: list[Target], answers: list[dict[str, Any]]
) -> None:
    """ "Atelectasis or pneumonia" affirms neither."""
    lower = words.lower
    for position in range(len(targets) - 1):
        one, other = answers[position], answers[position + 1]
        if NEGATED in one or NEGATED in other or "is_hypothetical" in one:
            continue
        joint, following = targets[position][1], targets[position + 1][0]
        if not 0 < following - joint <= _LONGEST_MODIFIERS + 1:
            continue
        joint += lower[joint] in (",", "and")
        if (
            joint < following
            and lower[joint] in _ALTERNATIVES
            and not any(role & VERB for role in roles[joint:following])
        ):
            for values in (one, other):
                if UNCERTAIN not in values:
                    _add_cue(values, UNCERTAIN, words, joint, joint + 1)
