"""The finding rules in the form that the reader uses: one entry for each phrase."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from spacy_clinnlp.rules.loader import shipped_rules
from spacy_clinnlp.rules.schemas import FindingRule
from spacy_clinnlp.text.scanner import Scanner, spellings

TRAITS = ("organ", "side", "location", "severity", "change")
LINK_ROLES = ("list", "alternative", "reading", "break", "place", "near", "verb", "article", "normal", "unit")
FINDING, STATE, SITE, TERM, ADVICE, UNIT = _KINDS = [1 << position for position in range(6)]
# Every kind of study names these, so they do not tell what a report is of.
_EVERYWHERE = ("bone", "body wall")
ADVICE_ROLES = ("advice", "hint", "action")


@dataclass(slots=True)
class Entry:
    """All that one phrase can be. "Large" is a severity, and beside the heart it is cardiomegaly."""

    finding: str | None = None
    by_site: dict[str, str] = field(default_factory=dict)
    traits: dict[str, Any] = field(default_factory=dict)
    link: str | None = None
    advice: str | None = None
    modality: str | None = None
    region: str | None = None
    is_site: bool = False
    is_settled: bool = False
    site_by_region: dict[str, str] = field(default_factory=dict)
    kind: int = 0


Match = tuple[int, int, Entry]


class Lexicon:
    """Findings are known by rule name until they are written out under their label."""

    def __init__(self, rules: Mapping[str, FindingRule]) -> None:
        self.findings = {name: rule for name, rule in rules.items() if rule.type == "finding"}
        self.regions = {
            rule.organ: rule.region for rule in rules.values() if rule.type == "term" and rule.region
        }
        self._phrases: dict[tuple[str, ...], Entry] = {}
        self.entries = {name: self._fill(Entry(), name, rule) for name, rule in rules.items()}
        for name, rule in rules.items():
            for entry in self._entries_of(rule.phrases):
                self._fill(entry, name, rule)
        for name, rule in self.findings.items():
            self._check(name, rule, rules)
            refined = self.findings[rule.refines].phrases if rule.refines in self.findings else ()
            for entry in self._entries_of((*rule.states, *refined)):
                entry.by_site.update(dict.fromkeys(rule.sites, name))
            for entry in self._entries_of(rule.phrases) if rule.region and not rule.refines else ():
                entry.by_site.update(dict.fromkeys(rule.sites, name))
        self.scanner: Scanner[Entry] = Scanner()
        for entry in (*self._phrases.values(), *self.entries.values()):
            self._finish(entry)
        for phrase, entry in self._phrases.items():
            self.scanner.add(phrase, entry)
        self.labels = {name: rule.label or name for name, rule in self.findings.items()}
        self.fixed_values = {name: self._fixed_values(name, rule) for name, rule in self.findings.items()}
        phrases = self._phrases.items()
        self.region_words = {"chest": "chest"} | {
            phrase[0]: entry.region
            for phrase, entry in phrases
            if len(phrase) == 1 and entry.region and entry.region not in _EVERYWHERE
        }
        self.words_outside_chest = {word for word, region in self.region_words.items() if region != "chest"}

    def _finish(self, entry: Entry) -> Entry:
        if entry.finding:
            entry.is_settled = not entry.by_site and self.findings[entry.finding].organ is not None
            for site, name in entry.by_site.items():
                region = self.findings[name].region
                if region and region not in entry.site_by_region:
                    # Where a text names no region, a finding keeps the one that is its own.
                    entry.site_by_region.update(
                        dict.fromkeys([region, ""][: 1 + (name == entry.finding)], site)
                    )
        kinds = (
            entry.finding,
            entry.by_site and not entry.finding,
            entry.is_site,
            entry.traits,
            entry.advice,
            entry.link == "unit",
        )
        entry.kind = sum(bit for bit, is_kind in zip(_KINDS, kinds, strict=True) if is_kind)
        return entry

    def _fixed_values(self, name: str, rule: FindingRule) -> dict[str, Any]:
        """What a rule says of every mention. `preset` holds the flags that assertion must leave set."""
        given: dict[Any, Any] = rule.attributes or {}
        values = {
            "organ": rule.organ,
            "side": rule.side,
            "is_critical": rule.critical,
            "implies": tuple(self._implied(name)),
            "denial_implies": (rule.refines,)
            if rule.refines in rule.parents and rule.refines in self.findings
            else None,
            "is_harmless": not rule.abnormal,
            "preset_flags": tuple(flag for flag, value in given.items() if value and flag.startswith("is_")),
            **given,
        }
        return {key: value for key, value in values.items() if value}

    def _entries_of(self, patterns: tuple[str, ...]) -> list[Entry]:
        phrases = [tuple(phrase) for pattern in patterns for phrase in spellings(pattern)]
        return [self._phrases.get(phrase) or self._phrases.setdefault(phrase, Entry()) for phrase in phrases]

    def _fill(self, entry: Entry, name: str, rule: FindingRule) -> Entry:
        if rule.type == "finding":
            entry.finding, entry.link, entry.region = name, None, self.regions.get(rule.organ)
        elif rule.type == "term":
            entry.traits.update({trait: getattr(rule, trait) for trait in TRAITS if getattr(rule, trait)})
            if rule.location and rule.organ:
                entry.traits["likely_organ"] = entry.traits.pop("organ")
            entry.is_site = bool(rule.organ or rule.location)
            entry.region = self.regions.get(rule.organ)
        elif rule.type == "link":
            entry.link = rule.role
        elif rule.type == "advice":
            entry.advice, entry.modality = rule.role or "action", rule.modality
        else:
            entry.finding = None
        allowed = {"link": LINK_ROLES, "advice": (*ADVICE_ROLES, None)}.get(rule.type, (None,))
        if rule.role not in allowed:
            raise ValueError(f"rule '{name}', field 'role': expected one of {', '.join(map(str, allowed))}")
        return entry

    def _check(self, name: str, rule: FindingRule, rules: Mapping[str, FindingRule]) -> None:
        if rule.is_empty and not (rule.states or rule.refines):
            raise ValueError(f"rule '{name}', field 'phrases': a finding needs phrases or states")
        if (rule.label or name) in ("abnormal", "row", "text", "error"):
            raise ValueError(f"rule '{name}': the result table has a column of this name; choose another")
        for parent in (*rule.parents, *filter(None, [rule.refines])):
            # A shipped finding may have been switched off, and its children then stand alone.
            if parent not in rules and parent not in shipped_rules("findings", FindingRule):
                field = "parents" if parent in rule.parents else "refines"
                raise ValueError(f"rule '{name}', field '{field}': there is no finding '{parent}'")
        if rule.sites:
            terms = (term for term in rules.values() if term.type == "term")
            places = {place for term in terms for place in (term.organ, term.location, term.region)}
            for site in rule.sites:
                if site not in places:
                    raise ValueError(
                        f"rule '{name}', field 'sites': no term has the organ or location '{site}'"
                    )

    def _implied(self, name: str) -> list[str]:
        """The labels of all the findings above one. A parent that was switched off is passed over."""
        above = [name]
        for child in above:
            above += [p for p in self.findings[child].parents if p in self.findings and p not in above]
        return [self.labels[parent] for parent in above[1:]]

    def refine(self, entry: Entry, traits: Mapping[str, str]) -> str | None:
        """The finding that a phrase names at a place: by its location, else its organ, else its region."""
        organ = traits.get("organ") or traits.get("likely_organ", "")
        by_site = entry.by_site
        return (
            by_site.get(traits.get("location", ""))
            or by_site.get(organ)
            or by_site.get(self.regions.get(organ, ""))
        )

    def meaning(self, long_form: list[str]) -> Entry:
        """One entry for a whole phrase, such as the long form of an abbreviation. It may name nothing."""
        parts = [entry for _, _, entry in self.scanner.scan(long_form)]
        traits = {name: value for entry in reversed(parts) for name, value in entry.traits.items()}
        names = (self.refine(entry, traits) or entry.finding for entry in reversed(parts))
        finding = next(filter(None, names), None)
        return self._finish(Entry(finding=finding, traits=traits))
