"""Gives a finding the details of the groups in front of it and behind it."""

from collections.abc import Sequence

from spacy_clinnlp.text.findings.found import Found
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
    merged,
)
from spacy_clinnlp.text.findings.heads import has_other_noun
from spacy_clinnlp.text.grammar.classes import DENIED, PART
from spacy_clinnlp.text.grammar.parse import Parse

_ASIDES = (WITH, CAUSE, READING)
_MOST_PLACES = 8
_REACH_OF_BETWEEN = 9


def take_opening(details: Details, opening: Sequence[Group]) -> None:
    """The groups that lead up to a finding: "a new 2 cm area of", "no change in the size of"."""
    for group in reversed(opening):
        if not group.names_part:
            details.add_measures(group)
        details.add_qualities(group)
        details.side = details.side or group.side
        if group.lead != PLACE:
            break


def attach(parse: Parse, found: Found, groups: Sequence[Group]) -> bool:
    """Give a finding the details of later groups that have no finding. True if they end in one of its places.

    After "with", the groups are an aside: in "a cyst with a 3 mm septum" the size is not the cyst's.
    """
    details, is_aside = found.details, False
    for group in groups:
        is_aside = is_aside or (group.lead in _ASIDES and _has_own_noun(parse, group))
        if found.kind and found.kind.is_device:
            _move_tip(parse, found, group)
        if is_aside:
            continue
        if group.lead == NEAR:
            details.add_near(group)
        elif group.lead == LANDMARK:
            # A stone 3 cm above the left junction is on the left. A tube's tip may be on either side.
            details.side = details.side or (None if found.kind and found.kind.is_device else group.side)
        elif group.has_place:
            _add_place(parse, details, group)
        # In "a cyst in the 9 cm left kidney", the size is the kidney's.
        if not (
            group.parts
            and group.sizes
            and group.lead in (PLACE, NEAR)
            and group.sizes[0].start < group.parts[0].start
        ):
            details.add_measures(group)
        if group.lead not in (PLACE, NEAR, LANDMARK) or not group.parts or group.end > group.parts[0].end:
            details.add_qualities(group)
    return not is_aside and groups[-1].lead in (PLACE, NEAR, TIP)


def owner_of_rest(
    parse: Parse, first: Found, last: Found, rest: Sequence[Group]
) -> tuple[Found, Sequence[Group]]:
    """Which of an item's findings its last groups are about, and those groups.

    In "a mass with necrosis lies in the kidney", what follows the verb is about the mass. So is the place in
    "a nodule with spiculated margins in the lingula".
    """
    if first is last or not (isinstance(last.details, Group) and last.details.lead == WITH):
        return last, rest
    verb = last.piece.clause.verb
    if verb is not None and verb >= last.end:
        for position, group in enumerate(rest):
            if group.start > verb:
                if position:
                    attach(parse, last, rest[:position])
                return first, rest[position:]
    is_description = last.kind and last.kind.rule.describes and parse.word(rest[0].start - 1) != "of"
    return first if is_description and not first.is_predicate else last, rest


def _has_own_noun(parse: Parse, group: Group) -> bool:
    return bool(group.parts) or has_other_noun(parse, group.start, group.end)


def _add_place(parse: Parse, details: Details, group: Group) -> None:
    first = details.parts[0] if details.parts else None
    details.add_place(group)
    # "A tear of the femoral attachment of the ligament" is in the ligament.
    is_of_noun = (
        first
        and first.start > details.end
        and first.end + 2 == group.start
        and parse.lower[first.end + 1] == "of"
    )
    if first and is_of_noun and group.parts and not parse.classes[first.end] & PART:
        details.parts = (*group.parts, *(part for part in details.parts if part not in group.parts))


def add_listed_place(parse: Parse, findings: Sequence[Found], groups: Sequence[Group]) -> None:
    """Give the findings of one group another place: "in the right upper | and left lower lobes"."""
    last = findings[-1]
    # What follows "with" is no place of theirs: "and L5-S1 with an open canal".
    aside = next((n for n, group in enumerate(groups) if n and group.lead == WITH), None)
    details, place = last.details, merged(groups[:aside])
    if last.kind and last.kind.is_device:
        # A tube "between the clavicles and the carina" has reached neither.
        start = groups[0].start
        if not groups[0].lead and "between" in parse.lower[max(start - _REACH_OF_BETWEEN, last.end) : start]:
            groups[0].lead = NEAR
        attach(parse, last, groups)
    elif groups[0].lead in (NEAR, LANDMARK) or (details.near and not details.parts):
        details.add_near(place)
    elif (place.names_part and details.names_part) or (place.level and details.level):
        for found in findings:
            found.listed = (*found.listed, place)[:_MOST_PLACES]
    else:
        details.add_listed(place)


def _move_tip(parse: Parse, device: Found, group: Group) -> None:
    """A device ends at the last place that it is said to reach. One that it only passes does not count."""
    if (
        not (group.parts or group.lead == LANDMARK)
        or parse.classes_in(max(group.start - 3, device.end), group.end) & DENIED
    ):
        return
    link = group.start - 1
    if parse.word(link) == "of" and device.tip is not None:
        device.tip.add_place(group)
        return
    is_inside = group.lead in (TIP, PLACE, SAID, "") and not parse.plays(link, "passing")
    is_reached = is_inside or (group.lead == NEAR and parse.plays(link, "reaching"))
    device.tip = (
        Details(parts=group.parts, side=group.side) if is_reached and group.lead != SAID else Details()
    )
