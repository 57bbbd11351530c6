"""Cuts an item into noun groups: "a small cyst | in the left kidney | measures 8 mm"."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from spacy_clinnlp.text.findings.terms import TERM, Term
from spacy_clinnlp.text.grammar.classes import BEGINS, CUE, FINDING, MARK, MEASURED, PART, STATE, VERB
from spacy_clinnlp.text.grammar.measurements import LENGTH, PERCENT, Measurement
from spacy_clinnlp.text.grammar.parse import Parse, Phrase

# What leads a group. rules/data/findings/links.toml lists the words of each.
PLACE, NEAR, READING, WITH, CAUSE, TIP = "place", "near", "reading", "break", "cause", "tip"
# After a verb or colon, after a verb that no rule lists, and after a distance.
SAID, OBJECT, LANDMARK = "verb", "object", "landmark"

_BEGINS = BEGINS["findings"]
_NOTABLE = _BEGINS | VERB | MARK | MEASURED
_BY_SEVERITY = ("trace", "borderline", "mild", "small", "moderate", "large", "severe")
_MOST_PARTS = 6


@dataclass(slots=True)
class Details:
    """What some words say of a finding. `parts` are where it is, the likeliest first, and `near` what by."""

    parts: tuple[Phrase[Term], ...] = ()
    near: tuple[Phrase[Term], ...] = ()
    side: str | None = None
    level: Phrase[Term] | None = None
    severity: str | None = None
    change: str | None = None
    acuity: str | None = None
    sizes: tuple[Measurement, ...] = ()
    former_mm: float | None = None
    percent: float | None = None

    @property
    def has_place(self) -> bool:
        return bool(self.parts or self.side or self.level)

    @property
    def has_degree(self) -> bool:
        return bool(self.severity or self.sizes or self.percent)

    def add_place(self, other: "Details") -> None:
        if other.parts:
            self.parts = (*self.parts, *other.parts)[:_MOST_PARTS]
        self.near = self.near or other.near
        self.side, self.level = self.side or other.side, self.level or other.level

    def add_near(self, other: "Details") -> None:
        """A nodule that lies over a rib is on the rib's side, but not in the rib."""
        self.near = self.near or other.parts
        self.side, self.level = self.side or other.side, self.level or other.level

    def add_qualities(self, other: "Details") -> None:
        self.severity, self.change = self.severity or other.severity, self.change or other.change
        self.acuity = self.acuity or other.acuity

    def add_measures(self, other: "Details") -> None:
        self.sizes = self.sizes or other.sizes
        self.former_mm, self.percent = self.former_mm or other.former_mm, self.percent or other.percent

    def add(self, other: "Details") -> None:
        """Take what is not yet known from other words about the same thing."""
        self.add_place(other)
        self.add_qualities(other)
        self.add_measures(other)

    def add_listed(self, other: "Details") -> None:
        """Take in another of a list: "small right and large left" is large and bilateral."""
        if self.side and other.side and self.side != other.side:
            self.side = "bilateral"
        if self.severity in _BY_SEVERITY and other.severity in _BY_SEVERITY:
            self.severity = max(self.severity, other.severity, key=_BY_SEVERITY.index)
        self.side = self.side or other.side
        self.add_qualities(other)


@dataclass(slots=True)
class Group:
    """`heads` are its words that are findings, or may be. `lead` says how it is tied to the group before."""

    start: int
    end: int
    lead: str
    details: Details = field(default_factory=Details)
    heads: tuple[Phrase[Term], ...] = ()
    has_article: bool = False
    # Where it says "normal", if it does.
    normal: int | None = None


def cut_groups(parse: Parse, start: int, end: int, measurements: Mapping[int, Measurement]) -> list[Group]:
    """The groups of the words of one item."""
    classes, longer = parse.classes, parse.longer["findings"]
    group = Group(start, end, "")
    groups = [group]
    for i in parse.having(_NOTABLE, start, end):
        own, lead, after = classes[i], None, i + 1
        if own & MEASURED:
            if i in measurements:
                lead, after = _add_measurement(group.details, measurements[i]), measurements[i].end
        elif own & _BEGINS:
            phrase = longer[i] if i in longer else Phrase(i, after, parse.meanings[i]["findings"])
            if phrase.meaning.link:
                lead, after = _lead(parse, group, phrase), phrase.end
            elif group.heads and _is_verb(parse, phrase):
                # In "the mass compresses the cord", only the compression is at the cord.
                group.end = i
                groups.append(group := Group(i, end, CAUSE, heads=(phrase,)))
                lead, after = PLACE, phrase.end
            else:
                _add_term(parse, group, phrase)
        elif not own & TERM:
            lead = SAID if own & VERB or parse.lower[i] in (":", "|", "=") else None
        if lead and group.start < i:
            group.end = i
            groups.append(group := Group(after, end, lead))
        elif lead and group.start == i:
            group.start, group.lead = after, _second_lead(group.lead, lead)
    return groups


def _second_lead(first: str, second: str) -> str:
    """Two links in a row are one: "is | in", "likely | represents", "tip | is | in", "5 cm | from"."""
    if first == LANDMARK or (first in (READING, TIP) and second in (SAID, PLACE)):
        return first
    return second


def _lead(parse: Parse, group: Group, phrase: Phrase[Term]) -> str | None:
    """What a link makes of the words after it, or None if the group goes on."""
    link, start = phrase.meaning.link, phrase.start
    if link == "article":
        is_object = (
            group.start < start
            and not parse.classes[start - 1] & CUE
            and (group.heads or group.details.parts)
        )
        group.has_article |= not is_object
        return OBJECT if is_object else None
    if link == "normal":
        group.normal = start
        return None
    if link == "unit" or (
        parse.lower[start - 1] == "-" and start > group.start + 1 and not parse.words.gap(start - 1)
    ):
        return None
    if parse.lower[start] == "of" and group.lead in (NEAR, OBJECT, LANDMARK, TIP):
        return group.lead
    return link


def _is_verb(parse: Parse, phrase: Phrase[Term]) -> bool:
    is_inflected = phrase.meaning.kind and parse.lower[phrase.end - 1].endswith(("s", "ing"))
    return (
        bool(is_inflected)
        and parse.lower[phrase.end : phrase.end + 1] in (["the"], ["both"], ["on"], ["upon"])
        and (parse.lower[phrase.end] in ("the", "both") or not parse.lower[phrase.end - 1].endswith("ions"))
        and not parse.classes[phrase.start - 1] & PART
    )


def _add_term(parse: Parse, group: Group, phrase: Phrase[Term]) -> None:
    term, details = phrase.meaning, group.details
    if term.classes & (FINDING | STATE) and not _is_prefixed(parse, phrase):
        group.heads += (phrase,)
        if term.unread:
            parse.vocabularies["findings"].read_inside(term)  # type: ignore[attr-defined]
    if term.level:
        details.level = details.level or phrase
    elif term.senses and len(details.parts) < _MOST_PARTS:
        # The last part of a compound is its head: "parietal scalp".
        details.parts = (phrase, *details.parts)
        details.side = details.side or (term.senses[0].side if len(term.senses) == 1 else None)
    if term.side and _is_side(parse, phrase):
        details.side = term.side if term.side == "bilateral" else details.side or term.side
    details.severity, details.change = details.severity or term.severity, details.change or term.change
    details.acuity = details.acuity or term.acuity


def _is_prefixed(parse: Parse, phrase: Phrase[Term]) -> bool:
    """ "Non-perforated" and "mass-like" name no finding."""
    lower, start, end = parse.lower, phrase.start, phrase.end
    if lower[end : end + 1] == ["-"] and not parse.words.gap(end):
        return (
            not phrase.meaning.kind
            or "".join(lower[end + 1 : end + 2]) in parse.vocabularies["findings"].words_by_role["suffix"]
        )
    return (
        start > 0
        and "non" in (lower[start - 1], lower[start - 2] if lower[start - 1] == "-" else "")
        and phrase.end == start + 1
        and lower[start].endswith(("ed", "ing", "ive", "ic", "al", "ant"))
    )


def _is_side(parse: Parse, phrase: Phrase[Term]) -> bool:
    """ "Both" is a side only of a part, and "R" is none in "r/o"."""
    word = parse.lower[phrase.start]
    if phrase.end > phrase.start + 1:
        return True
    if len(word) == 1:
        return (
            not parse.classes[phrase.start] & CUE
            and "/" not in parse.lower[max(phrase.start - 1, 0) : phrase.end + 1]
        )
    is_determiner = word in parse.vocabularies["findings"].words_by_role["determiner"]
    return not is_determiner or bool(parse.classes_in(phrase.end, phrase.end + 3) & PART)


def _add_measurement(details: Details, one: Measurement) -> str | None:
    if one.role == "distance":
        return LANDMARK
    if one.unit == LENGTH and one.role == "former":
        details.former_mm = details.former_mm or one.largest
    elif one.unit == LENGTH and not one.role:
        details.sizes = (*details.sizes, one)[-_MOST_PARTS:]
    elif one.unit == PERCENT and not one.role:
        details.percent = details.percent or one.largest
    return None
