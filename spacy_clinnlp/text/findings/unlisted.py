"""Findings that no phrase names: a word that stands where only a finding would, or a part's measurement."""

from collections.abc import Sequence

from spacy_clinnlp.text.findings.groups import CAUSE, PLACE, READING, SAID, WITH, Details, Group
from spacy_clinnlp.text.findings.kinds import OTHER_FINDING, Kind, Kinds
from spacy_clinnlp.text.findings.terms import TERM, Term
from spacy_clinnlp.text.grammar.classes import (
    ADVICE,
    DENIED,
    FINDING,
    MARK,
    MEASURED,
    PART,
    PREDICATE,
    SIGHTING,
    SUPPOSED,
    UNKNOWN,
)
from spacy_clinnlp.text.grammar.parse import Clause, Parse, Phrase

_SHORTEST_WORD = 4


def heads_of(
    parse: Parse,
    kinds: Kinds,
    groups: Sequence[Group],
    position: int,
    clause: Clause,
    setting: Details | None,
) -> Sequence[Phrase[Term]]:
    """The noun of a group with no finding, if its company shows that it is one: "mild fraying of the labrum"."""
    group, classes = groups[position], parse.classes
    i = group.end - 1
    while i > group.start and classes[i] & (SIGHTING | MARK | MEASURED):
        i -= 1
    if i < group.start or clause.classes & (ADVICE | SUPPOSED) or OTHER_FINDING not in kinds.by_name:
        return ()
    word, roles = parse.lower[i], parse.vocabularies["findings"].words_by_role
    if word in roles["thing"]:
        is_finding = group.details.sizes and not _goes_on(groups, position) and group.lead != WITH
    else:
        is_word = classes[i] & UNKNOWN and len(word) >= _SHORTEST_WORD and word.isalpha() and word.isascii()
        is_plain = word in roles["plain"] or word in roles["measure"] or word.endswith("ly") or "xxxx" in word
        is_finding = (
            is_word
            and not is_plain
            and not _goes_on(groups, position)
            and _is_in_frame(parse, groups, position, clause, setting, i)
        )
    if not is_finding or any(one.normal is not None for one in groups):
        return ()
    return (Phrase(i, i + 1, Term(TERM | FINDING, kinds.by_name[OTHER_FINDING])),)


def _goes_on(groups: Sequence[Group], position: int) -> bool:
    """In "a small rind of consolidation" the finding is still to come."""
    following = groups[position + 1] if position + 1 < len(groups) else None
    return following is not None and bool(following.heads) and following.lead in (PLACE, SAID, "object")


def _is_in_frame(
    parse: Parse, groups: Sequence[Group], position: int, clause: Clause, setting: Details | None, i: int
) -> bool:
    group = groups[position]
    details, word = group.details, parse.lower[i]
    is_first = not any(one.heads for one in groups[:position])
    is_placed = bool(clause.classes & PART or (setting and setting.parts))
    is_noun = not word.endswith(("ed", "ar", "al", "ic", "ous", "ive", "ble"))
    if group.lead == READING:
        return is_noun and (is_placed or not is_first)
    if not is_placed:
        return False
    if group.lead == SAID and not group.has_article and word.endswith("ed") and group.end - group.start <= 2:
        # "The tendon is frayed."
        return is_first and position + 1 == len(groups) and bool(groups[0].details.parts)
    if not is_noun or group.lead not in ("", SAID, WITH, CAUSE):
        return False
    if (
        details.severity
        or details.acuity
        or details.percent
        or (details.sizes and details.sizes[0].start < i)
    ):
        return True
    if parse.classes[i] & DENIED:
        return bool(clause.classes & FINDING)
    # "There is labral fraying", and "labral fraying" alone.
    is_presented = (
        parse.lower[clause.start] == "there"
        or clause.verb is None
        or parse.classes_in(clause.verb, clause.verb + 3) & SIGHTING
    )
    is_of_part = details.parts or (position + 1 < len(groups) and groups[position + 1].details.parts)
    return bool(
        is_first
        and is_presented
        and is_of_part
        and not clause.classes & PREDICATE
        and parse.lower[clause.end - 1] != ":"
        and parse.lower[min(clause.end, len(parse.lower) - 1)] == "."
    )


def measured(
    parse: Parse, kinds: Kinds, groups: Sequence[Group], details: Details, setting: Details | None
) -> tuple[int, int, Kind] | None:
    """The words and kind of a finding that a part's size shows: "the abdominal aorta measures 5.8 cm"."""
    phrases = details.parts or (setting.parts if setting else ())
    if not (details.sizes and phrases):
        return None
    size = details.sizes[0]
    parts = [phrase.meaning.part for phrase in phrases if phrase.meaning.part]
    if (
        any(group.normal is not None for group in groups)
        or not parts
        or any("portion" in part.within for part in parts)
    ):
        return None
    smallest = min(size.values) if len(size.values) > 1 and not size.is_range else size.largest
    for rule, kind in kinds.measures:
        fits = any(site == parts[0].name if rule.whole else site in parts[0].within for site in rule.sites)
        if (fits and size.bound != "<") or (fits and size.text[0] in "uU"):
            if rule.fits({"size_mm": size.largest if rule.role == "longest" else smallest}):
                part = phrases[0]
                return (
                    (min(part.start, size.start), max(part.end, size.end), kind)
                    if details.parts
                    else (size.start, size.end, kind)
                )
    return None
