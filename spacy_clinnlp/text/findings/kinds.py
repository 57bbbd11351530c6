"""The kinds of finding, and which is the most specific one at a place."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from spacy_clinnlp.rules.anatomy import Anatomy, Part
from spacy_clinnlp.rules.loader import no_such
from spacy_clinnlp.rules.observations import observation_of
from spacy_clinnlp.rules.schemas import FindingRule

OTHER_FINDING, DEVICE, SURGERY, MALPOSITION = (
    "other_finding",
    "support_device",
    "postoperative_change",
    "malposition",
)
_TABLE_COLUMNS = ("abnormal", "row", "text", "error")
_LONGEST_CHAIN = 6


@dataclass(slots=True, eq=False)
class Kind:
    """A finding rule, with what follows from the others.

    `home` is the part that it has when none is stated. `refiners` replace it at their sites. `narrowers`
    are a user's own cohorts: they take the label and leave the shipped one implied.
    """

    name: str
    rule: FindingRule
    label: str
    observation: str
    home: Part | None
    implies: tuple[str, ...] = ()
    denial_implies: tuple[str, ...] = ()
    ancestors: frozenset[str] = frozenset()
    refiners: list["Kind"] = field(default_factory=list)
    narrowers: list["Kind"] = field(default_factory=list)
    elsewhere: "Kind | None" = None
    is_device: bool = False
    # It never takes a side from the words around it, as a midline shift does not.
    is_unpaired: bool = False


class Kinds:
    """`shipped` holds the names of the rules that ship, of which some may have been switched off."""

    def __init__(self, rules: Mapping[str, FindingRule], anatomy: Anatomy, shipped: Collection[str]) -> None:
        self.anatomy = anatomy
        self.by_name = {
            name: Kind(
                name,
                rule,
                rule.label or name,
                observation_of(name, rules),
                anatomy.parts.get(rule.organ or ""),
            )
            for name, rule in rules.items()
            if rule.type == "finding"
        }
        self.unpaired = frozenset(
            site for rule in rules.values() if rule.type == "unpaired" for site in rule.sites
        )
        self.measures = [
            (rule, self.by_name[rule.label])
            for rule in rules.values()
            if rule.type == "measure" and rule.label in self.by_name
        ]
        for kind in self.by_name.values():
            self._check(kind, rules, shipped)
            self._link(kind, is_own=kind.name not in shipped)
        self.has_narrowers = any(kind.narrowers for kind in self.by_name.values())

    def _check(self, kind: Kind, rules: Mapping[str, FindingRule], shipped: Collection[str]) -> None:
        name, rule = kind.name, kind.rule
        if name not in shipped and rule.is_empty and not (rule.states or rule.refines):
            raise ValueError(f"rule '{name}', field 'phrases': a finding needs phrases, states or refines")
        if kind.label in _TABLE_COLUMNS:
            raise ValueError(f"rule '{name}': the result table has a column of this name; choose another")
        for what, others in (
            ("parents", rule.parents),
            ("refines", [rule.refines]),
            ("elsewhere", [rule.elsewhere]),
        ):
            # A shipped finding may have been switched off, and its children then stand alone.
            for other in filter(None, others):
                if other not in rules and other not in shipped:
                    raise ValueError(
                        f"rule '{name}', field '{what}': '{other}': {no_such('finding', other, self.by_name)}"
                    )
        for site in rule.sites:
            if site not in self.anatomy.sites:
                raise ValueError(
                    f"rule '{name}', field 'sites': '{site}': {no_such('part', site, self.anatomy.sites)}"
                )

    def _link(self, kind: Kind, *, is_own: bool) -> None:
        rule, by_name = kind.rule, self.by_name
        above = [kind.name]
        for child in above:
            above += [one for one in by_name[child].rule.parents if one in by_name and one not in above]
        kind.ancestors = frozenset(above)
        kind.implies = tuple(by_name[name].label for name in above[1:] if by_name[name].label != kind.label)
        kind.elsewhere = by_name.get(rule.elsewhere or "")
        kind.is_device = DEVICE in above
        kind.is_unpaired = not self.unpaired.isdisjoint(above)
        if refined := by_name.get(rule.refines or ""):
            (refined.narrowers if rule.where or is_own else refined.refiners).append(kind)
            # No lung nodule is no nodule in a chest report, but no consolidation is not no opacity.
            if rule.refines in rule.parents:
                kind.denial_implies = (refined.label,)

    def at_site(self, kinds: Iterable[Kind], parts: Sequence[Part]) -> Kind | None:
        """Of some kinds, the one whose site holds one of the parts most closely. The first part wins a tie."""
        best, best_depth = None, (0, 0)
        for kind in kinds:
            for site in kind.rule.sites:
                for position, part in enumerate(parts):
                    if site in part.within and (not kind.rule.whole or site in (part.name, part.location)):
                        depth = len(self.anatomy.parts.get(site, part).within), -position
                        if depth > best_depth:
                            best, best_depth = kind, depth
        return best

    def refined(self, kind: Kind, parts: Sequence[Part], region: Sequence[Part]) -> list[Kind]:
        """The kinds that a finding goes through, from the one that its words name to the most specific.

        `parts` are where it is, the main one first. `region` is what the report around it is about.
        """
        chain = [kind]
        while len(chain) < _LONGEST_CHAIN:
            following = self.at_site(kind.refiners, parts) or self._by_region(kind, parts, region)
            if following is None or following in chain:
                break
            chain.append(kind := following)
        return chain

    def _by_region(self, kind: Kind, parts: Sequence[Part], region: Sequence[Part]) -> Kind | None:
        placed = [part for part in parts if part.region]
        for refiner in kind.refiners:
            rule = refiner.rule
            if rule.region and any(rule.region in part.within for part in placed or region):
                site = self.usual_site(refiner)
                # A bare nodule in a chest report is the lung's, and so is one "in the chest". A bony one is not.
                if site and all(
                    part.name in site.within
                    or "portion" in part.within
                    or (not part.region and not part.organ)
                    for part in parts
                ):
                    return refiner
        known = placed or [part for part in parts if part.organ] or region
        if kind.elsewhere and known and not any(kind.rule.region in part.within for part in known):
            return kind.elsewhere
        return None

    def usual_site(self, kind: Kind) -> Part | None:
        return self.anatomy.parts.get(kind.rule.sites[0]) if kind.rule.sites else kind.home
