"""What follows from a kind of finding and its parts: the label, the anatomy, the organ and the location.

All of it depends on the rules alone, so each answer is kept for the next finding that asks the same.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from operator import attrgetter
from typing import Any

from spacy_clinnlp.rules.anatomy import Part
from spacy_clinnlp.text.findings.kinds import Kind, Kinds

Parts = tuple[Part, ...]

# Every kind of study shows these, whatever region it is of.
_EVERYWHERE = ("bone", "joint", "body wall", "lymph node", "blood vessel")
_WALLS = ("bone", "chest wall")
_LONGEST_CHAIN = 6
_REGION, _ORGAN = attrgetter("region"), attrgetter("organ")


def _kept(method: Any) -> Any:
    return lru_cache(maxsize=4096)(method)


@dataclass(slots=True)
class Site:
    """`chain` runs from the kind that a finding's words name to `kind`, the most specific at its place."""

    chain: tuple[Kind, ...]
    kind: Kind
    part: Part | None
    organ: str | None
    location: str | None


class Sites:
    def __init__(self, kinds: Kinds) -> None:
        self.kinds, self.anatomy = kinds, kinds.anatomy

    def narrowed(self, parts: Parts) -> Parts:
        """The main part, and then those that may decide a label with it: its tissue, and its own organ's."""
        if len(parts) < 2:
            return parts
        main = reduce(self.anatomy.narrow, parts)
        return main, *(
            one for one in parts if one is not main and (not one.region or one.organ == main.organ)
        )

    def at_site(self, kinds: Sequence[Kind], parts: Parts) -> Kind | None:
        """The kind whose site holds one of the parts most closely. The first part wins a tie."""
        best, best_depth = None, (0, 0)
        for position, part in enumerate(parts if kinds else ()):
            for kind in kinds:
                if part.within.isdisjoint(kind.sites):
                    continue
                for site in part.within.intersection(kind.sites):
                    depth = len(self.anatomy.parts.get(site, part).within), -position
                    if depth > best_depth and (not kind.rule.whole or site in (part.name, part.location)):
                        best, best_depth = kind, depth
        return best

    def inherited(self, kind: Kind | None, parts: Parts, offered: Parts, is_list: bool) -> Parts:
        """A finding's parts with those of a context that can be its own.

        A cyst under "Liver:" is the liver's, but an effusion under "Heart:" is not the heart's.
        """
        if parts and "portion" not in parts[0].within:
            return self._within(parts, offered, is_list)
        return self._held(kind, parts, offered, is_list)

    @_kept
    def _within(self, parts: Parts, offered: Parts, is_list: bool) -> Parts:
        """For a finding with a part of its own, which a context can only narrow."""
        own, narrow = parts[0], self.anatomy.narrow
        fitting = [
            one
            for one in offered
            if own.name in one.within or (not own.region and narrow(own, one) not in (own, one))
        ]
        return self.narrowed((*parts, *fitting[:1])) if len(fitting) == 1 or not is_list else parts

    @_kept
    def _held(self, kind: Kind | None, parts: Parts, offered: Parts, is_list: bool) -> Parts:
        fitting = [one for one in offered if kind is None or self._can_hold(one, kind)]
        if is_list and len(fitting) > 1:
            # "Chest, abdomen and pelvis" names no one place. "Lungs and pleura" may, for a finding of either.
            is_spread = (
                len({one.region for one in fitting if one.region}) > 1 and fitting[0].region != "breast"
            )
            refining = [one for one in fitting if kind and self.at_site(kind.refiners, (one,))]
            is_nested = all(fitting[0].name in one.within for one in fitting)
            fitting = fitting[:1] if is_nested else [] if is_spread else (refining or fitting)[:1]
        return self.narrowed((*parts, *fitting))

    def _can_hold(self, part: Part, kind: Kind) -> bool:
        home = kind.home
        if home is None or home.name in part.within or not (home.region or home.organ):
            return True
        if kind.elsewhere and (kind.rule.region not in part.within or self.at_site(kind.refiners, (part,))):
            return True
        return part.organ == home.organ and home.organ not in (None, "abdomen", "neck")

    @_kept
    def takes_side(self, kind: Kind | None, parts: Parts, offered: Parts, is_stated: bool) -> bool:
        """Whether a finding is on the side of a context with the `offered` parts."""
        part = parts[0] if parts else kind.home if kind else None
        if kind and kind.is_unpaired:
            return False
        if part is None:
            return True
        if self._is_unpaired(part):
            # The left lobe of the liver has a side, and the liver has none.
            return not is_stated and any(
                one.organ == part.organ and one.name != one.region for one in offered
            )
        regions = {one.region for one in offered if one.region}
        if not (regions and part.region) or part.region in regions or not part.within.isdisjoint(_EVERYWHERE):
            return not offered or not all(map(self._is_unpaired, offered))
        return {part.region, *regions} == {"abdomen", "pelvis"}

    def _is_unpaired(self, part: Part) -> bool:
        unpaired = self.kinds.unpaired
        return part.name in unpaired or (part.organ in unpaired and part.organ != "abdomen")

    @_kept
    def site_of(self, kind: Kind, parts: Parts, near: Parts, region: Parts, is_stated: bool) -> Site:
        """`near` holds the parts that it lies by, and `region` what the report is about."""
        if near:
            region = tuple(one for one in near if one.region and one.within.isdisjoint(_WALLS)) or region
        chain = [kind]
        while (kind.refiners or kind.elsewhere) and len(chain) < _LONGEST_CHAIN:
            following = self.at_site(kind.refiners, parts) or self._by_region(kind, parts, region)
            if following is None or following in chain:
                break
            chain.append(kind := following)
        home = kind.home or self._home_in_region(kind, parts, region)
        part = self._part(parts, home, near, is_stated=is_stated)
        organ = home.organ if home else kind.rule.organ
        if organ is None and part:
            organ = part.organ
            if organ in (None, "limb"):
                # "Bony erosion" in a foot is the bone's.
                organ = next((one.organ for one in parts if one.organ and not one.region), organ)
        return Site(tuple(chain), kind, part, organ, _location(kind, parts, near, home))

    def _by_region(self, kind: Kind, parts: Parts, region: Parts) -> Kind | None:
        """The kind that a finding with no fitting part is in its region: a lung nodule in a chest report."""
        placed = tuple(filter(_REGION, parts))
        around = _holders(placed or region)
        for refiner in kind.refiners:
            site = self._usual_site(refiner) if refiner.rule.region in around else None
            # A nodule "in the chest" is the lung's too, but a bony one is not.
            if site and all(one.name in site.within or not (one.region or one.organ) for one in parts):
                return refiner
        known = placed or tuple(filter(_ORGAN, parts)) or region
        return kind.elsewhere if known and kind.rule.region not in _holders(known) else None

    def _usual_site(self, kind: Kind) -> Part | None:
        return self.anatomy.parts.get(kind.sites[0]) if kind.sites else kind.home

    def _home_in_region(self, kind: Kind, parts: Parts, region: Parts) -> Part | None:
        """An opacity with no organ is the lung's, in a chest report."""
        if not kind.rule.region or (parts and parts[0].organ):
            return None
        known = tuple(filter(_REGION, parts)) or region
        return self._usual_site(kind) if kind.rule.region in _holders(known) else None

    @staticmethod
    def _part(parts: Parts, home: Part | None, near: Parts, *, is_stated: bool) -> Part | None:
        """The most telling of the finding's own part, the one that its rule gives, and what it lies by."""
        part = parts[0] if parts and "portion" not in parts[0].within else None
        is_home = home is not None and (part is None or _says_less(part, home))
        part = home if is_home else part
        for other in near:
            if other.region and (part is None or part.name in other.within or not (is_home or is_stated)):
                return other
            # Swelling of the soft tissue over the ankle is the ankle's.
            if part and part.name == "soft tissue" and not other.within.isdisjoint(("limb", "head")):
                return other
        return part


def _holders(parts: Parts) -> frozenset[str]:
    """Every site that holds any of some parts."""
    return parts[0].within if len(parts) == 1 else frozenset().union(*(one.within for one in parts))


def _location(kind: Kind, parts: Parts, near: Parts, home: Part | None) -> str | None:
    """Such as "upper lobe, apex"."""
    in_lung = [one for one in near if one.organ == "lung"] if near else ()
    # "Volumes" is half of the name "low lung volumes", and no place.
    named = kind.sites if kind.rule.states else ()
    locations: list[str] = []
    for one in *parts[::-1], *in_lung, home:
        if one and one.location and one.location not in named and one.location not in locations:
            locations.append(one.location)
    return ", ".join(locations) or None


def _says_less(part: Part, home: Part) -> bool:
    """Whether a stated part only says roughly where a finding's own part is: "apical pneumothorax"."""
    # Pulmonary regurgitation is in no lung.
    if part.name in home.within or (part.name == "lung" and "heart valve" in home.within):
        return True
    if home.name in part.within or not home.region:
        return False
    return not part.region or (part.organ != home.organ and (part.location is not None or part.organ is None))
