"""The parts of the body: what each is called, and what it lies in. docs/anatomy.md describes the data."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property
from operator import attrgetter
from typing import NamedTuple

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.rules.anatomy_tables import Entry, adds_part, entries_of_rules, shipped_entries, spellings
from spacy_clinnlp.rules.loader import no_such
from spacy_clinnlp.rules.schemas import FindingRule

_REGION = attrgetter("region")


class Part(NamedTuple):
    """A part of the body, such as the medial meniscus, or a kind of tissue, such as an artery."""

    name: str
    radlex_id: str | None
    organ: str | None
    region: str | None  # None for what could be anywhere: "artery", "wall"
    location: str | None
    within: frozenset[str]  # its own name, and every site that holds it


class Sense(NamedTuple):
    """One meaning of a phrase."""

    part: Part
    side: str | None = None  # "RLL" is on the right
    is_weak: bool = False  # it needs a sign of its region: "apex"
    is_exam: bool = False  # it names an exam of the part: "mammogram"


class Anatomy:
    """The parts by name, and the senses of every phrase that names one."""

    def __init__(self, entries: Mapping[str, Entry]) -> None:
        self.parts: dict[str, Part] = {}
        # The nearest thing that holds each part and has a place of its own.
        self._homes: dict[str, str] = {}
        for name in entries:
            self._part(entries, name, ())
        self.senses = self._senses(entries.values())
        self._joined: dict[tuple[str, str], Part | None] = {}
        self.sites = frozenset(self.parts).union(filter(None, (each.location for each in entries.values())))

    @staticmethod
    def contains(site: str, part: Part) -> bool:
        """Whether the part is the site or lies in it, as the medial meniscus lies in "knee"."""
        return site in part.within

    def choose(self, senses: Sequence[Sense], nearby: Iterable[Part]) -> Sense | None:
        """The sense that suits the parts nearby, which come nearest first. None if nothing shows which.

        "Head" beside the pancreas is the pancreatic head, and "ventricles" in the chest are the heart's.
        With no sign of any region, "left base" is the lung's.
        """
        usual = in_lung = None
        for sense in reversed(senses):
            usual = usual if sense.is_weak else sense
            in_lung = sense if sense.part.organ == "lung" else in_lung
        is_placed = False
        for place in filter(_REGION, nearby):
            is_placed = True
            fitting = [sense for sense in senses if self._homes[sense.part.name] in place.within]
            # "Neck" stays the neck in a report of the abdomen, though the pancreas has one too.
            if not fitting and not (usual and self._is_own_name(usual, senses)):
                fitting = [sense for sense in senses if _shares_region(sense.part, place)]
            if len(fitting) == 1:
                return fitting[0]
            for preferred in usual, in_lung:
                if preferred in fitting:
                    return preferred
        return usual or (None if is_placed else in_lung)

    def narrow(self, first: Part, second: Part) -> Part:
        """The one part that two parts of a phrase stand for.

        "Lymph node" and "mediastinum" give the mediastinal lymph node, and "wall" and "stomach" the stomach.
        """
        if second.name in first.within:
            return first
        if first.name in second.within:
            return second
        place, kind = (second, first) if _vagueness(second) < _vagueness(first) else (first, second)
        if kind.region:
            return place
        if (kind.name, place.name) not in self._joined:
            self._joined[kind.name, place.name] = self._only(kind, place)
        return self._joined[kind.name, place.name] or place

    def _is_own_name(self, sense: Sense, senses: Sequence[Sense]) -> bool:
        return self.senses.get(sense.part.name) == tuple(senses)

    def _part(self, entries: Mapping[str, Entry], name: str, path: tuple[str, ...]) -> Part:
        if name in self.parts:
            return self.parts[name]
        if name in path:
            raise InputError(f"the part '{name}' lies inside itself: {' > '.join((*path, name))}")
        entry = entries[name]
        for other in (*entry.inside, *entry.outside):
            if other not in entries:
                problem = no_such("part", other, entries)
                raise InputError(f"the part '{name}' cannot lie inside '{other}': {problem}")
        holders = [self._part(entries, other, (*path, name)) for other in entry.inside]
        organ, region = name if entry.is_organ else None, name if entry.is_region else None
        home, location, within = None, entry.location, {name, entry.location or name}
        for holder in holders:
            organ, region = organ or holder.organ, region or holder.region
            home = home or (holder.region and holder.name)
            within |= holder.within
        for holder in holders if not entry.is_organ else ():
            location = location or (holder.location if holder.organ in (organ, None) else None)
        part = Part(
            name, entry.radlex_id, organ, region, location, frozenset(within.difference(entry.outside))
        )
        self.parts[name], self._homes[name] = part, home or name
        return part

    def _senses(self, entries: Iterable[Entry]) -> dict[str, tuple[Sense, ...]]:
        senses: dict[str, tuple[Sense, ...]] = {}
        # Most phrases have one sense, and those with the same one share it.
        single: dict[Sense, tuple[Sense]] = {}
        for entry, phrase, forms in spellings(entries):
            sense = Sense(self.parts[entry.name], phrase.side, phrase.is_weak, phrase.is_exam)
            alone = single.setdefault(sense, (sense,))
            for form in forms:
                known = senses.get(form)
                if phrase.replaces or not known:
                    senses[form] = alone
                elif all(each.part is not sense.part for each in known):
                    senses[form] = known + alone
                elif sense.side:
                    # A part's own name may have a side too: "lingula".
                    senses[form] = tuple(sense if each.part is sense.part else each for each in known)
        return senses

    @cached_property
    def _held(self) -> Mapping[str, tuple[str, ...]]:
        """The names of the parts in each site."""
        held = defaultdict(list)
        for name, part in self.parts.items():
            for site in part.within:
                held[site].append(name)
        return {site: tuple(names) for site, names in held.items()}

    def _only(self, kind: Part, place: Part) -> Part | None:
        """The part of a kind in a place, if one holds all the others: the kidney's artery is the renal."""
        fewest = min(self._held[place.name], self._held[kind.name], key=len)
        both = [part for name in fewest if {kind.name, place.name} <= (part := self.parts[name]).within]
        for part in both:
            if part.name.endswith(kind.name) and all(part.name in other.within for other in both):
                return part
        return None


def load_anatomy(rules: Mapping[str, FindingRule] | None = None) -> Anatomy:
    """The shipped anatomy, with the parts that these findings rules add to it."""
    if not (rules and any(map(adds_part, rules.values()))):
        return _shipped_anatomy()
    shipped = shipped_entries()
    return Anatomy(shipped | entries_of_rules(rules, shipped))


@cache
def _shipped_anatomy() -> Anatomy:
    return Anatomy(shipped_entries())


def _shares_region(part: Part, place: Part) -> bool:
    return part.region == place.region or place.name in part.within


def _vagueness(part: Part) -> tuple[bool, bool]:
    return not part.region, "portion" in part.within
