"""Cuts an item into noun groups: "a small cyst | in the left kidney | measures 8 mm"."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from spacy_clinnlp.text.findings.terms import TERM, Term
from spacy_clinnlp.text.grammar.classes import (
    BEGINS,
    CUE,
    FINDING,
    MARK,
    MEASURED,
    PART,
    VERB,
)
from spacy_clinnlp.text.grammar.lexicon import is_after_non, is_hyphen
from spacy_clinnlp.text.grammar.measurements import LENGTH, PERCENT, Measurement
from spacy_clinnlp.text.grammar.parse import Parse, Phrase

# What leads a group. rules/data/findings/links.toml lists the words of each.
PLACE, NEAR, READING, WITH, CAUSE, TIP, OR = (
    "place",
    "near",
    "reading",
    "break",
    "cause",
    "tip",
    "alternative",
)
# After a verb or a colon, and after a distance.
SAID, LANDMARK = "verb", "landmark"

_BEGINS = BEGINS["findings"]
_NOTABLE = _BEGINS | VERB | MARK | MEASURED
_ANSWERS = (":", "|", "=")
_BY_SEVERITY = ("trace", "borderline", "mild", "small", "moderate", "large", "severe")
_ADJECTIVE_ENDINGS = ("al", "ant", "ar", "ed", "ent", "ic", "ive", "ken", "ous", "torn")
_MOST_OF_A_KIND = 8


@dataclass(slots=True, eq=False)
class Details:
    """What some words say of a finding. `parts` are where it is, the likeliest first, and `near` what by."""

    start: int = 0
    end: int = 0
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

    @property
    def names_part(self) -> bool:
        """Whether it names more than a piece of something, such as a wall or margin."""
        if not self.parts:
            return False
        return not self.parts[0].meaning.is_portion or not all(one.meaning.is_portion for one in self.parts)

    def add_place(self, other: "Details") -> None:
        self.parts = (self.parts + other.parts)[:_MOST_OF_A_KIND]
        self.near = self.near or other.near
        self.side, self.level = self.side or other.side, self.level or other.level

    def add_near(self, other: "Details") -> None:
        """A nodule that lies over a rib is on the rib's side, but not in the rib."""
        self.near = (self.near + other.parts)[:_MOST_OF_A_KIND]
        self.side, self.level = self.side or other.side, self.level or other.level

    def add_qualities(self, other: "Details") -> None:
        self.severity, self.change = self.severity or other.severity, self.change or other.change
        self.acuity = self.acuity or other.acuity

    def add_measures(self, other: "Details") -> None:
        self.sizes = self.sizes or other.sizes
        self.former_mm, self.percent = self.former_mm or other.former_mm, self.percent or other.percent

    def add_listed(self, other: "Details") -> None:
        """Take in another of a list: "small right and large left" is large and bilateral."""
        if self.side and other.side and self.side != other.side:
            self.side = "bilateral"
        if self.severity in _BY_SEVERITY and other.severity in _BY_SEVERITY:
            self.severity = max(self.severity, other.severity, key=_BY_SEVERITY.index)
        self.add_place(other)


@dataclass(slots=True, eq=False)
class Group(Details):
    """`lead` says how it is tied to the group before. `heads` are its words that may be findings."""

    lead: str = ""
    heads: list[Phrase[Term]] = field(default_factory=list)
    has_article: bool = False
    # Where it says "normal", if it does.
    normal: int | None = None


def cut_groups(parse: Parse, start: int, end: int, measurements: Mapping[int, Measurement]) -> list[Group]:
    """The groups of the words of one item. `measurements` are those of its sentence, by their start."""
    classes, longer = parse.classes, parse.longer["findings"]
    group = Group(start, end)
    groups = [group]
    for i in range(start, end):
        own = classes[i]
        if not own & _NOTABLE:
            continue
        if own & MEASURED and not own & FINDING:
            if i not in measurements:
                continue
            lead, after = _add_measurement(group, measurements[i]), measurements[i].end
        elif own & _BEGINS:
            phrase = longer.get(i)
            term, after = (phrase.meaning, phrase.end) if phrase else (parse.meanings[i]["findings"], i + 1)
            if term.link:
                lead = _add_link(parse, group, term.link, i)
            elif group.heads and own & FINDING and _is_verb(parse, after):
                # In "the mass compresses the cord", only the compression is at the cord.
                group.end = i
                groups.append(Group(i, after, lead=CAUSE, heads=[Phrase(i, after, term)]))
                groups.append(group := Group(after, end, lead=PLACE))
                continue
            else:
                _add_term(parse, group, phrase or Phrase(i, after, term))
                continue
        elif not own & TERM and (own & VERB or parse.lower[i] in _ANSWERS):
            lead, after = SAID, i + 1
        else:
            continue
        if lead:
            if group.start < i:
                group.end = i
                groups.append(group := Group(end, end))
            group.start = after if after < end else end
            group.lead = _joined_leads(group.lead, lead) if group.lead else lead
    return groups


def merged(groups: Sequence[Group]) -> Details:
    """The details of some groups that speak of one thing."""
    details = Details(groups[0].start, groups[-1].end)
    for group in groups:
        if group.lead == NEAR:
            details.add_near(group)
        elif group.lead != LANDMARK:
            if group.parts or group.side or group.level or group.near:
                details.add_place(group)
            if group.severity or group.change or group.acuity:
                details.add_qualities(group)
        if group.sizes or group.former_mm or group.percent:
            details.add_measures(group)
    return details


def _joined_leads(first: str, second: str) -> str:
    """Two links in a row are one: "is | in", "likely | represents", "tip | is | in", "5 cm | from"."""
    return first if first == LANDMARK or (first in (READING, TIP) and second in (SAID, PLACE)) else second


def _add_link(parse: Parse, group: Group, link: str, start: int) -> str | None:
    """What a link makes of the words after it, or None if the group goes on."""
    if link == "article":
        # With no preposition in front, it begins an object: "a nodule that tethers the pleura".
        if (group.heads or group.parts) and not parse.classes[start - 1] & CUE:
            return NEAR
        group.has_article = True
    elif link == "normal":
        group.normal = start
    elif parse.lower[start] == "of" and group.lead in (NEAR, LANDMARK, TIP):
        return group.lead
    elif parse.lower[start] == "to" and _ends_in_state(parse, group, start):
        return PLACE
    elif link != "unit" and not (parse.lower[start - 1] == "-" and is_hyphen(parse, start - 1)):
        return link
    return None


def _ends_in_state(parse: Parse, group: Group, end: int) -> bool:
    """A noun that waits for its part takes it after "to" as well: "prominence to the mediastinum"."""
    if not group.heads or group.parts or group.heads[-1].end != end:
        return False
    return group.heads[-1].meaning.kind is None and parse.lower[end - 1].endswith(("ence", "ness", "ion"))


def _is_verb(parse: Parse, end: int) -> bool:
    return parse.word(end) in ("the", "both", "upon") and parse.lower[end - 1].endswith(("s", "ing"))


def _add_term(parse: Parse, group: Group, phrase: Phrase[Term]) -> None:
    term = phrase.meaning
    if (term.kind or term.states) and not _is_affixed(parse, phrase) and not _is_unit(parse, phrase.start):
        group.heads.append(phrase)
    if term.level:
        group.level = group.level or (None if _is_sequence(parse, phrase.start) else phrase)
    elif term.senses:
        # The last part of a compound is its head: "parietal scalp".
        group.parts = (phrase, *group.parts[:_MOST_OF_A_KIND]) if group.parts else (phrase,)
    if term.side and (term.senses or _is_side(parse, phrase)):
        group.side = term.side if term.side == "bilateral" else group.side or term.side
    if term.severity or term.change or term.acuity:
        group.severity, group.change = group.severity or term.severity, group.change or term.change
        group.acuity = group.acuity or term.acuity


def _is_sequence(parse: Parse, start: int) -> bool:
    """ "T1 and T2 hyperintense" names no vertebra."""
    for i in range(start, start + _MOST_OF_A_KIND):
        if not (parse.plays(i, "sequence") or parse.word(i) in ("and", ",", "/", "-", "*")):
            return i > start and parse.plays(i, "weighting")
    return False


def _is_affixed(parse: Parse, phrase: Phrase[Term]) -> bool:
    """ "Non-perforated", "mass-like" and "fluid-filled" name no finding."""
    lower, start, end = parse.lower, phrase.start, phrase.end
    if end < len(lower) and lower[end] == "-" and is_hyphen(parse, end):
        return phrase.meaning.kind is None or parse.plays(end + 1, "suffix")
    if not (lower[start - 1] in ("non", "-") and is_after_non(parse, start)):
        return False
    return is_adjective(parse, end) or bool(parse.classes_in(end, end + 1) & FINDING)


def _is_unit(parse: Parse, i: int) -> bool:
    """ "7 METs" and "METS: 10.1" are a workload. "2 mets" are metastases."""
    if parse.lower[i] not in parse.roles["measure"] or not parse.words.text[parse.words.starts[i]].isupper():
        return False
    beside = parse.word(i + 2) if parse.word(i + 1) == ":" else parse.word(i - 1)
    return beside[:1].isdecimal() and not parse.classes_in(max(i - 4, 0), i + 5) & PART


def is_adjective(parse: Parse, end: int) -> bool:
    """Whether the words that end here end in an adjective or participle: "calcified", "hilar"."""
    word = parse.lower[end - 1]
    return word.endswith(_ADJECTIVE_ENDINGS) and not word.endswith("ment")


def _is_side(parse: Parse, phrase: Phrase[Term]) -> bool:
    """ "Both" and "R" are sides only in front of a part or finding."""
    start, end = phrase.start, phrase.end
    if end > start + 1:
        return True
    if len(parse.lower[start]) == 1:
        is_alone = parse.word(start - 1) not in ("/", ".") and parse.word(end) not in ("/", ".", "-")
        return is_alone and not parse.classes[start] & CUE
    return not parse.plays(start, "determiner") or bool(parse.classes_in(end, end + 3) & PART)


def _add_measurement(details: Details, one: Measurement) -> str | None:
    if one.role == "distance":
        return LANDMARK
    if one.unit == LENGTH and one.role == "former":
        details.former_mm = details.former_mm or one.largest
    elif one.unit == LENGTH and not one.role:
        details.sizes = (*details.sizes[-_MOST_OF_A_KIND:], one)
    elif one.unit == PERCENT and not one.role:
        details.percent = details.percent or one.largest
    return None
