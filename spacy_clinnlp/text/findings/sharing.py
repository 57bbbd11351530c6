"""Findings that share a place: "left basal opacity, likely atelectasis or scar" puts all three in one."""

from collections.abc import Sequence
from itertools import pairwise

from spacy_clinnlp.text.findings.found import Found
from spacy_clinnlp.text.findings.groups import (
    CAUSE,
    NEAR,
    OR,
    PLACE,
    READING,
    SAID,
    WITH,
    Group,
    is_adjective,
)
from spacy_clinnlp.text.grammar.classes import DENIED, HEDGED, PLURAL, VERB
from spacy_clinnlp.text.grammar.parse import Parse

_RECENT = 6
_NEARBY_SENTENCES = 2
_LONGEST_GAP = 4


def link(parse: Parse, earlier: Found, later: Sequence[Found], group: Group) -> None:
    """Tie the findings of a group to the one before them, if the words between them say so."""
    last = later[-1]
    lead = group.lead if earlier.piece is last.piece else _lead_of_piece(parse, earlier, last)
    if earlier.piece is last.piece and lead in (PLACE, NEAR) and not parse.plays(group.start - 1, "anaphor"):
        # "Calcification within the left renal mass" is where the mass is.
        earlier.partner = last
    if lead:
        for found in later:
            found.source = earlier
    # "A 2 cm lesion, likely a cyst" is one thing. What comes with it, or causes it, has no such size.
    is_same_thing = READING in (lead, group.lead) or (lead == OR and earlier.source is not None)
    if is_same_thing and not (last.kind and last.kind.home and earlier.kind and earlier.kind.home):
        group.add_measures(earlier.details)


def _lead_of_piece(parse: Parse, earlier: Found, found: Found) -> str:
    """How an item is tied to the finding in the one before, or "" if it is not."""
    item, opening = found.piece.item, found.piece.groups[0]
    if opening.lead:
        return opening.lead if opening.lead not in (PLACE, NEAR) or not opening.has_place else ""
    word = parse.lower[item.start]
    if word in parse.roles["pronoun"] or parse.classes[item.start] & VERB:
        return SAID
    if word in parse.roles["anaphor"]:
        return WITH
    is_hedged = parse.classes[found.start] & HEDGED and not parse.classes[earlier.start] & DENIED
    if (
        found.details.side
        or (found.details.names_part and not found.details.parts[0].meaning.kind)
        or (item.follows_stop and not is_hedged)
    ):
        return ""
    if item.joint in ("or", "/"):
        return OR
    if is_hedged and item.joint != "and":
        return READING
    if found.is_predicate or (
        earlier.source and item.joint == "and" and found.piece.clause is earlier.piece.clause
    ):
        return CAUSE
    # "Left effusion and atelectasis" shares its side, and "effusion at the left base and edema" does not.
    return WITH if item.joint == "and" and found.start == item.start == earlier.end + 1 else ""


def pair_up(parse: Parse, findings: Sequence[Found]) -> None:
    """Let the findings of a sentence share the words behind them: "atelectasis or scar at the right base"."""
    for one, other in pairwise(findings):
        if one.details is other.details:
            one.tip = one.tip or other.tip
        elif other.details.has_place and one.partner is None and _is_pair(parse, one, other):
            one.partner = other
        elif other.details.near and not one.details.has_place and _is_joined(parse, one, other):
            one.details.near = one.details.near or other.details.near
    for position in range(len(findings) - 2, -1, -1):
        one, other = findings[position], findings[position + 1]
        if (
            other.partner
            and not one.partner
            and (one.details is other.details or _is_joined(parse, one, other))
        ):
            one.partner = other.partner


def _is_pair(parse: Parse, one: Found, other: Found) -> bool:
    details = other.details
    named = details.parts[-1] if details.parts else details.level
    is_behind = named.start >= other.end if named else details.end == other.end
    if is_behind:
        return _is_joined(parse, one, other)
    # "Tortuous and ectatic aorta" has its part in the second item.
    return (
        is_adjective(parse, one.end)
        and one.end == one.piece.item.end
        and other.piece.item.start == one.end + 1
        and not one.setting
    )


def _is_joined(parse: Parse, one: Found, other: Found) -> bool:
    if not 0 < other.start - one.end <= _LONGEST_GAP:
        return False
    between = parse.lower[one.end : other.start]
    if not {"or", "/", "versus", "vs"}.isdisjoint(between) or between in (["and"], [",", "and"]):
        return True
    if between[0] == "and" and not other.piece.groups[0].has_article:
        is_subject = other.piece.clause.verb == other.end and parse.classes[other.end] & PLURAL
        return bool(is_subject) or parse.word(other.end) == "of"
    return between == [","] and other.partner is not None


def refer_back(parse: Parse, findings: Sequence[Found], position: int) -> None:
    """ "The nodule measures 8 mm" and "This may be a cyst" are about a finding of a sentence just before."""
    again = findings[position]
    opening = parse.sentences[again.piece.sentence].body
    if again.start - opening > 2 or parse.word(opening) not in ("the", "this", "these"):
        return
    if again.kind is None or again.details.names_part:
        return
    is_general = parse.plays(again.end - 1, "general")
    for earlier in reversed(findings[max(position - _RECENT, 0) : position]):
        if again.piece.sentence - earlier.piece.sentence > _NEARBY_SENTENCES:
            break
        kind = earlier.kind
        is_same = kind and (again.kind.name in kind.ancestors or (is_general and kind.rule.followed_up))
        if is_same and again.details.side in (None, earlier.details.side):
            again.source = earlier
            earlier.details.add_measures(again.details)
            break


def topic_of(parse: Parse, findings: Sequence[Found]) -> Found:
    """The finding of a sentence that the next would mean by "it"."""
    first = None
    for one in findings:
        if not parse.classes[one.end - 1] & DENIED:
            if one.kind and one.kind.rule.followed_up:
                return one
            first = first or one
    return first or findings[-1]
