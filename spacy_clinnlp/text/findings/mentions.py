"""Ties the sides, sites, sizes and other terms of one sentence to the right finding.

The sentence is cut into phrases at commas, conjunctions and words such as "represents". Within a phrase a
term goes to the finding that it stands in front of, or else to the one before it. A phrase with no finding
lends its terms to a neighbour.
"""

from heapq import nlargest
from itertools import pairwise
from operator import attrgetter
from typing import Any

from spacy_clinnlp.text.findings.lexicon import Entry, Match

Traits = dict[str, Any]

_JOINTS = frozenset(["list", "alternative", "reading", "break"])
_PLACE = ("organ", "likely_organ", "side", "location")
_GRAVER = ("moderate", "large", "severe")
_OF_THEM = frozenset(["largest", "larger", "biggest", "smallest", "smaller", "other", "dominant", "most"])
_MOST_SIZES = 8
_ANOTHER = frozenset(["another", "second", "third"])
_END = Entry(link="break")


class Mention:
    """A finding in a sentence. `start` and `end` are words."""

    __slots__ = ("end", "entry", "has_place", "other_sites", "start", "traits")

    def __init__(self, start: int, end: int, entry: Entry, traits: Traits) -> None:
        self.start, self.end, self.entry, self.traits = start, end, entry, traits
        self.has_place = False
        self.other_sites: tuple[Match, ...] = ()


class _Phrase:
    __slots__ = ("end", "has_link", "is_statement", "joint", "loose", "mentions", "site", "start", "term_end")

    def __init__(self, start: int, joint: str) -> None:
        self.start = self.end = start
        self.term_end = -1
        self.site: Match | None = None
        self.joint = joint
        self.mentions: list[Mention] = []
        self.loose: Traits = {}
        self.has_link = self.is_statement = False


def merge(traits: Traits, more: Traits, *, is_list: bool = False) -> None:
    """Add terms to those that a finding has. The first of a kind stands, but "left and right" is both."""
    for name, value in more.items():
        old: Any = traits.setdefault(name, value)
        if old == value:
            continue
        if name == "side" and is_list:
            traits[name] = "bilateral"
        elif (
            name == "severity" and is_list and value in _GRAVER and old not in _GRAVER[_GRAVER.index(value) :]
        ):
            traits[name] = value
        elif name == "location" and value not in old:
            traits[name] = f"{old}, {value}"
        elif name == "sizes":
            sizes = old + value
            traits[name] = (
                sizes if len(sizes) <= _MOST_SIZES else nlargest(_MOST_SIZES, sizes, key=attrgetter("mm"))
            )


def read_mentions(lower: list[str], matches: list[Match]) -> list[Mention]:
    """The findings of one sentence."""
    phrases = _phrases(matches, len(lower))
    if len(phrases) == 1:
        return phrases[0].mentions
    _lend_loose_terms(lower, phrases)
    full = [phrase for phrase in phrases if phrase.mentions]
    _share_places(lower, full)
    return [mention for phrase in full for mention in phrase.mentions]


def _phrases(matches: list[Match], end: int) -> list[_Phrase]:
    phrase = _Phrase(matches[0][0], "")
    phrases = []
    mention: Mention | None = None
    pending: Traits = {}
    is_near = False
    link_end = -1
    for first, last, entry in [*matches, (end, end, _END)]:
        link = entry.link
        if entry.finding:
            previous, mention = mention, Mention(first, last, entry, pending)
            if entry.traits:
                merge(pending, entry.traits)
            if previous is None:
                _inherit(pending, phrase.loose, phrase.loose)
            elif previous.end >= first or not phrase.has_link:
                # "Calcified left lung nodule" is one thing under two names.
                merge(previous.traits, pending)
                mention.traits = previous.traits
            phrase.mentions.append(mention)
            pending, is_near = {}, False
        elif link is None:
            if entry.traits:
                merge(pending, entry.traits)
                phrase.term_end = last
                if entry.is_site:
                    phrase.site = (first, last, entry)
        elif link != "unit":
            if pending:
                _give(pending, mention, phrase, is_near)
                pending = {}
            if link in _JOINTS:
                phrase.end = first
                if phrase.mentions or phrase.loose:
                    phrases.append(phrase)
                elif link == "list" or phrase.joint == "reading":
                    link = phrase.joint if link != "break" and phrase.joint == "reading" else link
                phrase, mention, is_near = _Phrase(last, link), None, False
            elif link == "article":
                # With no preposition in front, this is an object: "a nodule that tethers the pleura".
                if mention and link_end != first:
                    phrase.has_link = is_near = True
            else:
                link_end = last
                phrase.is_statement |= link == "normal" or (link == "verb" and "organ" in phrase.loose)
                phrase.has_link = True
                is_near = link == "near" or (is_near and link == "place")
    return phrases


def _give(terms: Traits, mention: Mention | None, phrase: _Phrase, is_near: bool) -> None:
    """Hand on the terms that no finding follows."""
    if mention is None:
        if is_near:
            terms.pop("organ", None)
        merge(phrase.loose, terms)
        return
    traits = mention.traits
    if is_near:
        # A nodule that lies over a rib is on the rib's side, but not in the rib.
        terms.pop("organ", None)
    mention.has_place |= phrase.has_link and ("organ" in terms or "location" in terms or "side" in terms)
    merge(traits, terms)


def _inherit(traits: Traits, source: Traits, names: Any) -> None:
    for name in names:
        if name in source and name not in traits:
            traits[name] = source[name]


def _lend_loose_terms(lower: list[str], phrases: list[_Phrase]) -> None:
    """ "Left and right effusions" lends forwards, and "a nodule, now 8 mm" backwards."""
    previous: Mention | None = None
    waiting: Traits = {}
    sites: list[Match] = []
    for position, phrase in enumerate(phrases):
        if phrase.mentions:
            if waiting:
                traits = phrase.mentions[0].traits
                if phrases[position - 1].has_link and (
                    lower[phrase.start - 1] != "and" or "side" not in traits
                ):
                    _inherit(traits, waiting, waiting)
                else:
                    own_organ = {"organ": traits["organ"]} if "organ" in traits else {}
                    merge(waiting, traits, is_list=True)
                    traits.update(waiting, **own_organ)
                    phrase.mentions[0].other_sites = tuple(sites)
                waiting, sites = {}, []
            previous = phrase.mentions[-1]
            continue
        following = phrases[position + 1] if position + 1 < len(phrases) else None
        if phrase.is_statement:
            # "The thyroid is enlarged, with a nodule" still says where the nodule is.
            waiting = {name: phrase.loose[name] for name in ("organ",) if name in phrase.loose}
            waiting = waiting if following and following.joint == "break" else {}
        elif "sizes" in phrase.loose and (model := _elided(lower, phrase, previous, following)):
            size = phrase.loose["sizes"][0]
            _inherit(phrase.loose, model.traits, ("organ", "likely_organ") if model is previous else _PLACE)
            previous = Mention(size.start, size.end, model.entry, phrase.loose)
            phrase.mentions.append(previous)
        elif following and _leads(lower, phrase, previous, following):
            merge(waiting, phrase.loose, is_list=True)
            sites += [phrase.site] if phrase.site and phrase.site[1] == phrase.end else []
        elif previous and _is_afterthought(lower, phrase):
            is_more_places = previous.has_place and phrase.joint == "list" and lower[phrase.start - 1] != ","
            is_one_of_them = "sizes" in phrase.loose and "side" in previous.traits
            if not is_more_places and (is_one_of_them or "side" in previous.traits):
                phrase.loose.pop("side", None)
            merge(previous.traits, phrase.loose, is_list=True)


def _is_afterthought(lower: list[str], phrase: _Phrase) -> bool:
    """Whether a phrase goes on about the last finding. In "or increased echoes" its term has its own noun."""
    if phrase.joint == "break" and "organ" in phrase.loose:
        return False
    opening = lower[phrase.start : phrase.start + 3]
    if opening[:1] == ["the"] and phrase.has_link and _OF_THEM.isdisjoint(opening):
        # "And the right lobe is 5 cm long" has a subject of its own.
        return False
    is_place = "location" in phrase.loose or "sizes" in phrase.loose
    return phrase.has_link or is_place or phrase.term_end >= phrase.end - (lower[phrase.end - 1] in ".)")


def _elided(
    lower: list[str], phrase: _Phrase, previous: Mention | None, following: _Phrase | None
) -> Mention | None:
    """The finding whose noun a sized phrase leaves out: "a 7 mm and a 5 mm nodule"."""
    has_size = previous is not None and "sizes" in previous.traits
    if previous and has_size:
        places = [(previous.traits.get(name), phrase.loose.get(name)) for name in ("side", "location")]
        is_elsewhere = phrase.joint == "list" and any(one and other and one != other for one, other in places)
        if (is_elsewhere and not (following and following.mentions)) or not _ANOTHER.isdisjoint(
            lower[phrase.start : phrase.start + 3]
        ):
            return previous
    if following and following.mentions and following.joint == "list" and not phrase.has_link:
        mention = following.mentions[-1]
        is_sized_in_front = any(size.start < mention.start for size in mention.traits.get("sizes", ()))
        if is_sized_in_front and (previous is None or has_size):
            return mention
    return None


def _leads(lower: list[str], phrase: _Phrase, previous: Mention | None, following: _Phrase) -> bool:
    """Whether a phrase is the first half of the next finding's description."""
    if previous is None:
        is_half = phrase.term_end == phrase.end or ("organ" not in phrase.loose and lower[phrase.end] != ",")
        return phrase.has_link or is_half or following.joint != "list"
    if phrase.has_link or phrase.term_end != phrase.end or following.joint not in ("list", "alternative"):
        return False
    if lower[phrase.end] == "," and ("change" in phrase.loose or "sizes" in phrase.loose):
        return False
    return not (previous.has_place and "location" in phrase.loose)


def _share_places(lower: list[str], phrases: list[_Phrase]) -> None:
    """ "Left basal opacity, likely atelectasis or scar" puts all three in one place."""
    pairs = [(before.mentions[-1], after.mentions[0], after) for before, after in pairwise(phrases)]
    for one, other, after in pairs:
        if not one.traits or not other.traits.keys().isdisjoint(_PLACE):
            continue
        if after.joint == "reading":
            # "A 2 cm lesion, likely a cyst" is one thing. An effusion that comes with it has no such size.
            _inherit(other.traits, one.traits, _PLACE if other.entry.region else (*_PLACE, "sizes"))
        elif not one.has_place and _is_pair(lower, one, other, after):
            _inherit(other.traits, one.traits, _PLACE)
    for one, other, after in reversed(pairs):
        is_joint_subject = lower[other.end : other.end + 1] == ["are"] and lower[after.start - 1] == "and"
        is_bare = one.traits.keys().isdisjoint(_PLACE)
        if other.has_place and is_bare and (is_joint_subject or _is_pair(lower, one, other, after)):
            _inherit(one.traits, other.traits, _PLACE)
            one.has_place = True


def _is_pair(lower: list[str], one: Mention, other: Mention, after: _Phrase) -> bool:
    """Whether two findings share their words: "atelectasis or scarring", "effusion and atelectasis"."""
    if after.joint == "alternative":
        return True
    return (
        lower[after.start - 1] == "and"
        and other.start == after.start
        and one.entry.region == other.entry.region
    )
