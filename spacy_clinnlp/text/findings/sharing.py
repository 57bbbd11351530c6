"""Findings that share a place: "left basal opacity, likely atelectasis or scar" puts all three in one."""

from collections.abc import Sequence

from spacy_clinnlp.text.findings.found import Found, Listed
from spacy_clinnlp.text.findings.groups import (
    CAUSE,
    LANDMARK,
    NEAR,
    PLACE,
    READING,
    SAID,
    TIP,
    WITH,
    Details,
    Group,
)
from spacy_clinnlp.text.findings.heads import is_adjective
from spacy_clinnlp.text.grammar.classes import DENIED, HEDGED, PLURAL, VERB
from spacy_clinnlp.text.grammar.parse import Item, Parse

_RECENT = 6
_NEARBY_SENTENCES = 2
_DEFINITE = ("the", "this", "these")


def link(
    parse: Parse, later: Sequence[Found], earlier: Found, group: Group, item: Item, *, is_same_item: bool
) -> None:
    """Let the findings of a group share the place of the one before them, if the words between say so."""
    details, lead = group.details, group.lead
    if not is_same_item and not lead:
        lead = _lead_of_item(parse, later[0], earlier, item)
    if (
        lead in (PLACE, NEAR)
        and is_same_item
        and parse.lower[group.start - 1] not in parse.vocabularies["findings"].words_by_role["anaphor"]
    ):
        # "Calcification within the left renal mass" is where the mass is.
        if not earlier.details.parts and earlier.source is None:
            earlier.source = later[-1]
            return
    if not lead:
        return
    for found in later:
        found.source = earlier
    # "A 2 cm lesion, likely a cyst" is one thing. What comes with it, or causes it, has no such size.
    is_same_thing = lead == READING or (lead == "alternative" and earlier.source is not None)
    if is_same_thing and not (later[-1].kind and later[-1].kind.home and earlier.kind and earlier.kind.home):
        details.add_measures(earlier.details)


def _lead_of_item(parse: Parse, found: Found, earlier: Found, item: Item) -> str:
    """How an item that begins with no link is tied to the finding before it, or "" if it is not."""
    first = parse.lower[item.start]
    if first in ("which", "it", "this", "these", "they") or parse.classes[item.start] & VERB:
        return SAID
    if first in parse.vocabularies["findings"].words_by_role["anaphor"]:
        return WITH
    if found.details.has_place or (item.follows_stop and not parse.classes[found.start] & HEDGED):
        return ""
    if item.joint in ("or", "/"):
        return "alternative"
    if parse.classes[found.start] & HEDGED and item.joint != "and":
        return READING if not parse.classes[earlier.start] & DENIED else ""
    if found.is_predicate or (earlier.source and item.joint == "and" and found.clause is earlier.clause):
        return CAUSE
    # "Left effusion and atelectasis" shares its side, and "effusion at the left base and edema" does not.
    is_pair = item.joint == "and" and found.start == item.start and earlier.end == item.start - 1
    return "list" if is_pair else ""


def share_places(parse: Parse, found: list[Found], first: int) -> Found:
    """Finish the findings of one sentence, from `first` on. Returns the one that a sequel would be about."""
    for position in range(len(found) - 1, first, -1):
        one, other = found[position - 1], found[position]
        if one.details is other.details:
            one.source, one.tip = one.source or other.source, one.tip or other.tip
        elif (
            not one.details.parts
            and _is_pair(parse, one, other)
            and (one.source is None or one.source.start < one.start)
        ):
            _share_back(one, other)
    opening = found[first]
    if first and parse.lower[parse.sentences[opening.sentence].start] in _DEFINITE:
        _refer_back(parse, found, first)
    affirmed = [one for one in found[first : first + _RECENT] if not parse.classes[one.end - 1] & DENIED]
    return next(
        (one for one in affirmed if one.kind and one.kind.rule.followed_up),
        (affirmed or found)[-1 if not affirmed else 0],
    )


def _is_pair(parse: Parse, one: Found, other: Found) -> bool:
    """Whether two findings share the words after them: "atelectasis or scarring at the right base"."""
    gap = other.start - one.end
    if not 0 < gap <= 3:
        return False
    joint = parse.lower[one.end : other.start]
    if "or" in joint or "/" in joint or "versus" in joint:
        return True
    is_joint_subject = (
        other.clause is one.clause and other.clause.verb == other.end and parse.classes[other.end] & PLURAL
    )
    return (
        joint == ["and"]
        or (joint == [","] and (other.source is not None or is_adjective(parse, one.end)))
        or ("and" in joint and bool(is_joint_subject))
    )


def _share_back(one: Found, other: Found) -> None:
    details = other.details
    is_placed_later = any(part.start >= other.end for part in details.parts) or (
        (details.level or details.side) and not details.parts
    )
    if other.source is not None and other.source.start > other.start:
        one.source = other.source
    elif is_placed_later or (details.parts and one.is_predicate):
        one.source = other
        if other.source is one:
            other.source = None
            details.side = details.side or one.details.side


def _refer_back(parse: Parse, found: list[Found], first: int) -> None:
    """ "The nodule measures 8 mm" is the nodule of a sentence just before."""
    again = found[first]
    if again.start - parse.sentences[again.sentence].start > 2 or again.details.parts or again.kind is None:
        return
    is_general = parse.lower[again.end - 1] in parse.vocabularies["findings"].words_by_role["general"]
    for earlier in reversed(found[max(first - _RECENT, 0) : first]):
        if again.sentence - earlier.sentence > _NEARBY_SENTENCES:
            break
        is_same = earlier.kind is not None and (
            again.kind.name in earlier.kind.ancestors or (is_general and earlier.kind.rule.followed_up)
        )
        if is_same and again.details.side in (None, earlier.details.side):
            again.source = earlier
            earlier.details.add_measures(again.details)
            break


def add_place(parse: Parse, found: list[Found], place: Listed, groups: Sequence[Group]) -> None:
    """Give the last finding one more place: "in the right upper | and left lower lobes"."""
    last = found[-1]
    if last.kind and last.kind.is_device:
        for group in groups:
            move_tip(parse, last, group)
    elif groups[0].lead in (NEAR, LANDMARK) or (last.details.near and not last.details.parts):
        last.details.add_near(place.details)
    elif (place.details.parts and last.details.parts) or (place.details.level and last.details.level):
        for one in found[-_RECENT:]:
            if one.details is last.details:
                one.listed += (place,)
    else:
        last.details.add_listed(place.details)
        last.details.add_place(place.details)


def move_tip(parse: Parse, device: Found, group: Group) -> None:
    """A device ends at the last place that it is said to reach. One that it only passes does not count."""
    word = parse.lower[group.start - 1 - (parse.lower[group.start - 1] == "the")]
    if parse.classes_in(max(group.start - 3, device.end), group.end) & DENIED:
        return
    if word == "of" and device.tip is not None:
        device.tip.add_place(group.details)
    elif (
        group.lead in (TIP, PLACE, "") and word not in parse.vocabularies["findings"].words_by_role["passing"]
    ) or (word in parse.vocabularies["findings"].words_by_role["reaching"] and group.lead != LANDMARK):
        device.tip = Details(group.details.parts, side=group.details.side)
    else:
        device.tip = Details()
