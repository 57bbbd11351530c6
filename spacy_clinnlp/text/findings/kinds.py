"""The finding rules, checked and linked to each other."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from spacy_clinnlp.rules.anatomy import Anatomy, Part
from spacy_clinnlp.rules.loader import no_such
from spacy_clinnlp.rules.observations import observation_of
from spacy_clinnlp.rules.schemas import FindingRule
from spacy_clinnlp.text.grammar.vocabulary import spellings_of

OTHER_FINDING, MALPOSITION = "other_finding", "malposition"
DEVICE, SURGERY = "support_device", "postoperative_change"
_TABLE_COLUMNS = ("abnormal", "critical", "summary", "row", "text", "error")


@dataclass(slots=True, eq=False)
class Kind:
    """A finding rule, with what follows from the others. `home` is the part that it has if none is stated."""

    name: str
    rule: FindingRule
    label: str
    observation: str
    home: Part | None
    sites: tuple[str, ...]
    # Its own name, and those of all the findings above it.
    ancestors: frozenset[str] = frozenset()
    implies: tuple[str, ...] = ()
    denial_implies: tuple[str, ...] = ()
    # The kinds that replace it: at their sites, outside its region, and where a device's tip is wrong.
    refiners: tuple["Kind", ...] = ()
    elsewhere: "Kind | None" = None
    misplaced: tuple["Kind", ...] = ()
    # What shows that a device is misplaced, each phrase as its words with a space on each side.
    signs: tuple[str, ...] = ()
    # A user's own cohorts. They take the label, and leave this one implied.
    narrowers: tuple["Kind", ...] = ()
    is_critical: bool = False
    is_harmless: bool = False
    is_device: bool = False
    misplaces: bool = False
    # It never takes a side from the words around it, as a midline shift does not.
    is_unpaired: bool = False
    has_presets: bool = False
    needs_region: bool = False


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
                rule.sites,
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
            self._describe(kind)
        for kind in self.by_name.values():
            self._link(kind, is_own=kind.name not in shipped)
        for kind in self.by_name.values():
            kind.needs_region = bool(kind.rule.region or kind.refiners)
            # A port is misplaced where any central line is.
            for parent in kind.rule.parents if not (kind.misplaced or kind.misplaces) else ():
                kind.misplaced = kind.misplaced or self.by_name.get(parent, kind).misplaced
        self.has_narrowers = any(kind.narrowers for kind in self.by_name.values())

    def _check(self, kind: Kind, rules: Mapping[str, FindingRule], shipped: Collection[str]) -> None:
        name, rule = kind.name, kind.rule
        if name not in shipped and rule.is_empty and not (rule.states or rule.refines):
            raise ValueError(f"rule '{name}', field 'phrases': a finding needs phrases, states or refines")
        if kind.label in _TABLE_COLUMNS:
            raise ValueError(f"rule '{name}': the result table has a column of this name; choose another")
        named = {"parents": rule.parents, "refines": [rule.refines], "elsewhere": [rule.elsewhere]}
        for what, others in named.items():
            # A shipped finding may have been switched off, and its children then stand alone.
            for other in (other for other in others if other and other not in rules and other not in shipped):
                raise ValueError(
                    f"rule '{name}', field '{what}': '{other}': {no_such('finding', other, self.by_name)}"
                )
        for site in (site for site in rule.sites if site not in self.anatomy.sites):
            problem = no_such("part", site, self.anatomy.sites)
            raise ValueError(f"rule '{name}', field 'sites': '{site}': {problem}")

    def _describe(self, kind: Kind) -> None:
        rule, by_name = kind.rule, self.by_name
        above = [kind.name]
        for child in above:
            above += [one for one in by_name[child].rule.parents if one in by_name and one not in above]
        kind.ancestors = frozenset(above)
        kind.implies = tuple(by_name[name].label for name in above[1:] if by_name[name].label != kind.label)
        kind.is_critical, kind.is_harmless, kind.is_device = rule.critical, not rule.abnormal, DEVICE in above
        kind.misplaces = kind.is_device and MALPOSITION in above
        kind.is_unpaired = not self.unpaired.isdisjoint(above)
        kind.signs = tuple(f" {' '.join(spelling)} " for spelling in spellings_of(rule.signs))
        kind.has_presets = bool(rule.side or rule.attributes)

    def _link(self, kind: Kind, *, is_own: bool) -> None:
        rule = kind.rule
        kind.elsewhere = self.by_name.get(rule.elsewhere or "")
        refined = self.by_name.get(rule.refines or "")
        if refined is None:
            return
        if kind.misplaces:
            refined.misplaced += (kind,)
            kind.signs += self.by_name[MALPOSITION].signs
        elif rule.where or is_own:
            refined.narrowers += (kind,)
        else:
            refined.refiners += (kind,)
        # No lung nodule is no nodule in a chest report, but no consolidation is not no opacity.
        if rule.refines in rule.parents:
            kind.denial_implies = (refined.label,)
