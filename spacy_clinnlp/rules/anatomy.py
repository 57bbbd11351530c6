"""The parts of the body: what each is called, and what it lies in. docs/anatomy.md describes the data."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.rules.anatomy_tables import Entry, entries_of_rules, shipped_entries, spellings
from spacy_clinnlp.rules.loader import no_such
from spacy_clinnlp.rules.schemas import FindingRule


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
        self._entries = entries
        self.parts: dict[str, Part] = {}
        for name in entries:
            self._part(name, ())
        self.senses = self._senses()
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
        usual = next((sense for sense in senses if not sense.is_weak), None)
        in_lung = next((sense for sense in senses if sense.part.organ == "lung"), None)
        places = [part for part in nearby if part.region]
        for place in places:
            fitting = [sense for sense in senses if self._home(sense.part) in place.within]
            # "Neck" stays the neck in a report of the abdomen, though the pancreas has one too.
            if not fitting and not (usual and self._is_own_name(usual, senses)):
                fitting = [sense for sense in senses if _shares_region(sense.part, place)]
            if len(fitting) == 1:
                return fitting[0]
            if preferred := [sense for sense in (usual, in_lung) if sense in fitting]:
                return preferred[0]
        return usual or (None if places else in_lung)

    def narrow(self, first: Part, second: Part) -> Part:
        """The one part that two parts of a phrase stand for.

        "Lymph node" and "mediastinum" give the mediastinal lymph node, and "wall" and "stomach" the stomach.
        """
        if second.name in first.within:
            return first
        if first.name in second.within:
            return second
        place, kind = sorted((first, second), key=lambda part: (not part.region, "portion" in part.within))
        if kind.region:
            return place
        if (kind.name, place.name) not in self._joined:
            self._joined[kind.name, place.name] = self._only(kind, place)
        return self._joined[kind.name, place.name] or place

    def _home(self, part: Part) -> str:
        """The nearest thing that holds a part and has a place of its own."""
        inside = self._entries[part.name].inside
        return next((name for name in inside if self.parts[name].region), part.name)

    def _is_own_name(self, sense: Sense, senses: Sequence[Sense]) -> bool:
        return self.senses.get(sense.part.name) == tuple(senses)

    def _part(self, name: str, path: tuple[str, ...]) -> Part:
        if name in self.parts:
            return self.parts[name]
        if name in path:
            raise InputError(f"the part '{name}' lies inside itself: {' > '.join((*path, name))}")
        entry = self._entries[name]
        for other in (*entry.inside, *entry.outside):
            if other not in self._entries:
                problem = no_such("part", other, self._entries)
                raise InputError(f"the part '{name}' cannot lie inside '{other}': {problem}")
        holders = [self._part(other, (*path, name)) for other in entry.inside]
        organ = name if entry.is_organ else _first(holder.organ for holder in holders)
        region = name if entry.is_region else _first(holder.region for holder in holders)
        location = entry.location
        if not entry.is_organ:
            location = location or _first(each.location for each in holders if each.organ in (organ, None))
        within = frozenset((name, entry.location or name)).union(*(holder.within for holder in holders))
        part = Part(name, entry.radlex_id, organ, region, location, within.difference(entry.outside))
        self.parts[name] = part
        return part

    def _senses(self) -> dict[str, tuple[Sense, ...]]:
        senses: dict[str, tuple[Sense, ...]] = {}
        for entry, phrase, forms in spellings(self._entries.values()):
            sense = Sense(self.parts[entry.name], phrase.side, phrase.is_weak, phrase.is_exam)
            for form in forms:
                known = () if phrase.replaces else senses.get(form, ())
                if all(each.part is not sense.part for each in known):
                    senses[form] = (*known, sense)
                elif sense.side:
                    # A part's own name may have a side too: "lingula".
                    senses[form] = tuple(sense if each.part is sense.part else each for each in known)
        return senses

    @cached_property
    def _held(self) -> Mapping[str, list[Part]]:
        """The parts in each site."""
        held = defaultdict(list)
        for part in self.parts.values():
            for site in part.within:
                held[site].append(part)
        return held

    def _only(self, kind: Part, place: Part) -> Part | None:
        """The part of a kind in a place, if one holds all the others: the kidney's artery is the renal."""
        both = [part for part in self._held[place.name] if kind.name in part.within]
        outermost = (part for part in both if all(part.name in other.within for other in both))
        return next((part for part in outermost if part.name.endswith(kind.name)), None)


def load_anatomy(rules: Mapping[str, FindingRule] | None = None) -> Anatomy:
    """The shipped anatomy, with the parts that these findings rules add to it."""
    changed = entries_of_rules(rules or {}, shipped_entries())
    return Anatomy({**shipped_entries(), **changed}) if changed else _shipped_anatomy()


@cache
def _shipped_anatomy() -> Anatomy:
    return Anatomy(shipped_entries())


def _shares_region(part: Part, place: Part) -> bool:
    return part.region == place.region or place.name in part.within


def _first(values: Iterable[str | None]) -> str | None:
    return next(filter(None, values), None)
