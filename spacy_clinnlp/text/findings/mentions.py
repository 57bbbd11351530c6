"""Ties the sides, sites, sizes and other terms of one sentence to the right finding.

The sentence is cut into phrases at commas, conjunctions and words such as "represents". Within a phrase a
term goes to the finding that it stands in front of, or else to the one before it. A phrase with no finding
lends its terms to a neighbour.
"""

from typing import Any

from spacy_clinnlp.text.findings.lexicon import Entry, Match

Traits = dict[str, Any]

_JOINTS = frozenset(["list", "alternative", "reading", "break"])
_PLACE = ("organ", "likely_organ", "side", "location")
_END = Entry(link="break")


class Mention:
    """A finding in the text. `name` is its rule, and `start` and `end` are words."""

    __slots__ = ("end", "entry", "has_place", "name", "sentence", "start", "traits")

    def __init__(self, start: int, end: int, entry: Entry, traits: Traits) -> None:
        self.start, self.end, self.entry, self.traits = start, end, entry, traits
        self.name: str = entry.finding  # type: ignore[assignment]
        self.sentence = 0
        self.has_place = False


class _Phrase:
    __slots__ = ("end", "ends_in_term", "has_link", "is_statement", "joint", "loose", "mentions", "start")

    def __init__(self, start: int, joint: str) -> None:
        self.start = self.end = start
        self.joint = joint
        self.mentions: list[Mention] = []
        self.loose: Traits = {}
        self.has_link = self.is_statement = self.ends_in_term = False


def merge(traits: Traits, more: Traits) -> None:
    """Add terms to those that a finding has. The first organ, severity and change stand."""
    for name, value in more.items():
        old = traits.setdefault(name, value)
        if old == value:
            continue
        if name == "side":
            traits[name] = "bilateral"
        elif name == "location" and value not in old:
            traits[name] = f"{old}, {value}"
        elif name == "sizes":
            traits[name] = old + value


def read_mentions(lower: list[str], matches: list[Match], end: int) -> list[Mention]:
    """The findings of one sentence, which ends at word `end`."""
    phrases = _phrases(matches, end)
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
    term_end = -1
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
                term_end = last
        elif link != "unit":
            if pending:
                _give(pending, mention, phrase, is_near)
                pending = {}
            if link in _JOINTS:
                phrase.end, phrase.ends_in_term = first, term_end == first
                if phrase.mentions or phrase.loose:
                    phrases.append(phrase)
                elif link == "list" or phrase.joint == "reading":
                    link = phrase.joint if link != "break" and phrase.joint == "reading" else link
                phrase, mention, is_near = _Phrase(last, link), None, False
            else:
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
    if "side" in traits:
        terms.pop("side", None)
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
    for position, phrase in enumerate(phrases):
        if phrase.mentions:
            if waiting:
                traits = phrase.mentions[0].traits
                if phrases[position - 1].has_link:
                    _inherit(traits, waiting, waiting)
                else:
                    merge(waiting, traits)
                    traits.update(waiting)
                waiting = {}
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
        elif following and (previous is None or _leads(lower, phrase, previous, following)):
            merge(waiting, phrase.loose)
        elif previous and (phrase.joint != "break" or "organ" not in phrase.loose):
            is_more_places = previous.has_place and phrase.joint == "list" and lower[phrase.start - 1] != ","
            is_one_of_them = "sizes" in phrase.loose and "side" in previous.traits
            if not is_more_places and (is_one_of_them or "side" in previous.traits):
                phrase.loose.pop("side", None)
            merge(previous.traits, phrase.loose)


def _elided(
    lower: list[str], phrase: _Phrase, previous: Mention | None, following: _Phrase | None
) -> Mention | None:
    """The finding whose noun a sized phrase leaves out: "a 7 mm and a 5 mm nodule"."""
    if phrase.joint in ("list", "break") and previous and "sizes" in previous.traits:
        if not {"another", "second", "one"}.isdisjoint(lower[phrase.start : phrase.start + 3]):
            return previous
    if following and following.mentions and following.joint == "list" and not phrase.has_link:
        mention = following.mentions[-1]
        is_sized_in_front = any(size.start < mention.start for size in mention.traits.get("sizes", ()))
        if is_sized_in_front and (previous is None or "sizes" in previous.traits):
            return mention
    return None


def _leads(lower: list[str], phrase: _Phrase, previous: Mention, following: _Phrase) -> bool:
    """Whether a phrase is the first half of the next finding's description."""
    if phrase.has_link or not phrase.ends_in_term or following.joint not in ("list", "alternative"):
        return False
    if lower[phrase.end] == "," and ("change" in phrase.loose or "sizes" in phrase.loose):
        return False
    return not (previous.has_place and "location" in phrase.loose)


def _share_places(lower: list[str], phrases: list[_Phrase]) -> None:
    """ "Left basal opacity, likely atelectasis or scar" puts all three in one place."""
    for before, after in zip(phrases, phrases[1:], strict=False):
        one, other = before.mentions[-1], after.mentions[0]
        is_bare = (
            "side" not in other.traits and "location" not in other.traits and "organ" not in other.traits
        )
        if not is_bare or not one.traits:
            continue
        is_joined = after.joint == "alternative" or (
            lower[after.start - 1] == "and" and other.start == after.start
        )
        if after.joint == "reading":
            _inherit(other.traits, one.traits, _PLACE)
            if other.entry.region is None:
                _inherit(other.traits, one.traits, ("sizes",))
        elif (
            is_joined
            and not one.has_place
            and (after.joint == "alternative" or one.entry.region == other.entry.region)
        ):
            _inherit(other.traits, one.traits, _PLACE)
    for before, after in zip(phrases[-2::-1], phrases[::-1], strict=False):
        one, other = before.mentions[-1], after.mentions[0]
        if (
            other.has_place
            and other.start == after.start
            and one.end == after.start - 1
            and lower[one.end] != ","
        ):
            if "side" not in one.traits and (
                after.joint == "alternative" or one.entry.region == other.entry.region
            ):
                _inherit(one.traits, other.traits, _PLACE)
                one.has_place = True
