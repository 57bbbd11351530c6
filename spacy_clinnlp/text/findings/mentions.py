"""Turns each finding of the text into a `Mention`, with its label and attributes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from spacy_clinnlp.analysis import Mention
from spacy_clinnlp.rules.anatomy import Part
from spacy_clinnlp.text.findings.found import Found, Listed
from spacy_clinnlp.text.findings.groups import Details
from spacy_clinnlp.text.findings.kinds import MALPOSITION, OTHER_FINDING, Kind, Kinds
from spacy_clinnlp.text.findings.places import Place, Places
from spacy_clinnlp.text.findings.surroundings import Surroundings
from spacy_clinnlp.text.grammar.classes import DENIED, FINDING

_LONGEST_SPLIT_FORM = 10


class Mentions:
    def __init__(self, kinds: Kinds, surroundings: Surroundings) -> None:
        self.kinds, self.surroundings, self.parse = kinds, surroundings, surroundings.parse
        self.places = Places(kinds, surroundings)

    def of(self, findings: Sequence[Found]) -> list[Mention]:
        """In the order of the text. No two have the same start and end."""
        mentions: dict[tuple[int, int], Mention] = {}
        for position, found in enumerate(findings):
            is_misplaced = bool(found.kind and found.kind.is_device) and self._is_called_misplaced(
                findings, position
            )
            main = self._mention(found, found.details, None, is_misplaced=is_misplaced)
            for mention in self._with_listed(found, main) if found.listed else (main,):
                if mention:
                    mentions.setdefault((mention.start, mention.end), mention)
        return [mentions[place] for place in sorted(mentions)]

    def _is_called_misplaced(self, findings: Sequence[Found], position: int) -> bool:
        device = findings[position]
        for other in (*findings[max(position - 1, 0) : position], *findings[position + 1 : position + 2]):
            is_of_it = other.details is device.details or other.source is device or device.source is other
            if is_of_it and other.kind and other.kind.name == MALPOSITION:
                return not self.parse.classes[other.start] & DENIED
        return False

    def _with_listed(self, found: Found, main: Mention | None) -> Iterator[Mention | None]:
        """ "Cysts in the liver and spleen" are two findings, and those in two lobes of the lungs are one."""
        yield main
        for listed in found.listed:
            details = replace(
                found.details,
                parts=listed.details.parts or found.details.parts,
                level=listed.details.level,
                side=listed.details.side or found.details.side,
            )
            other = self._mention(
                replace(found, setting=None) if found.is_predicate else found, details, listed
            )
            if (
                other is None
                or main is None
                or (
                    other.label != main.label
                    or other.level != main.level
                    or (other.anatomy != main.anatomy and not (other.location and other.organ == main.organ))
                )
            ):
                yield other
            else:
                main.side = (
                    "bilateral"
                    if main.side and other.side and main.side != other.side
                    else main.side or other.side
                )
                if other.location and other.location not in (main.location or ""):
                    main.location = ", ".join(
                        filter(
                            None, (main.location, other.location)[:: 1 if listed.start > found.start else -1]
                        )
                    )

    def _mention(
        self, found: Found, details: Details, listed: Listed | None, *, is_misplaced: bool = False
    ) -> Mention | None:
        place = self.places.place_of(found, details)
        chain = self._kinds(found, place, is_misplaced=is_misplaced)
        if not chain:
            return None
        kind, words = chain[-1], self.parse.words
        start, end = self._extent(
            found,
            details,
            listed,
            is_split=chain[0] is not found.kind or (kind.rule.whole and len(chain) > 1),
        )
        mention = Mention(words.starts[start], words.ends[end - 1], kind.label, origin=kind.name)
        mention.observation = (
            kind.observation if chain[0].name != OTHER_FINDING else self.parse.lower[found.end - 1]
        )
        mention.side, mention.level = place.side, place.level
        self._set_anatomy(mention, found, kind, place)
        _set_details(mention, details)
        _set_kind(mention, kind)
        self._narrow(mention, chain, place)
        return mention

    def _kinds(self, found: Found, place: Place, *, is_misplaced: bool) -> list[Kind]:
        """The kinds from the one that its word names at its place to the most specific. Empty if it is none."""
        kinds, kind = self.kinds, found.kind
        if found.states and (place.is_stated or kind):
            kind = kinds.at_site(found.states, place.parts) or kind or self._state_of_any_part(found, place)
        if kind is None:
            return []
        if kind.is_device:
            return self._device_kinds(found, kind, place, is_misplaced=is_misplaced)
        if not (kind.refiners or kind.elsewhere):
            return [kind]
        return kinds.refined(kind, place.parts, self._region(found, place))

    def _state_of_any_part(self, found: Found, place: Place) -> Kind | None:
        """ "The spleen is large" is a finding, and "the large vessels" is none."""
        term = self.parse.meanings[found.start].get("findings")
        is_attribute = not found.is_predicate and term is not None and term.severity
        if is_attribute or all("portion" in part.within for part in place.parts):
            return None
        return next((state for state in found.states if not state.rule.sites), None)

    def _device_kinds(self, found: Found, kind: Kind, place: Place, *, is_misplaced: bool) -> list[Kind]:
        """A tube is misplaced by where its tip is. A PICC is judged as a central line too."""
        family = [
            self.kinds.by_name[name] for name in (kind.name, *kind.rule.parents) if name in self.kinds.by_name
        ]
        misplaced = [one for member in family for one in member.refiners if MALPOSITION in one.ancestors]
        tip = self.places.parts_of(found.tip, found) if found.tip else []
        wrong = misplaced[0] if misplaced and is_misplaced else self.kinds.at_site(misplaced, tip[:1])
        if wrong:
            return [kind, wrong]
        return (
            [kind, kind.elsewhere]
            if kind.elsewhere
            and self.kinds.refined(kind, place.parts, self._region(found, place))[-1] is kind.elsewhere
            else [kind]
        )

    def _region(self, found: Found, place: Place) -> Sequence[Part]:
        if place.parts and place.parts[0].region:
            return ()
        near = self.places.parts_of(Details(found.details.near), found) if found.details.near else []
        return [part for part in near if part.region] or self.surroundings.region

    def _extent(
        self, found: Found, details: Details, listed: Listed | None, *, is_split: bool
    ) -> tuple[int, int]:
        """A finding's words. Those of a split form run from its part to its state: "heart is enlarged"."""
        start, end = found.start, found.end
        if listed and listed.start < start and not found.is_predicate:
            named = listed.details.parts[0] if listed.details.parts else listed.details.level
            return (named.start, named.end) if named else (listed.start, listed.end)
        parts = details.parts or (found.setting.parts if found.setting and found.is_predicate else ())
        named = parts[0] if parts else details.level
        if named and (listed or (is_split and not found.is_elided)):
            first, last = min(start, named.start), max(end, named.end)
            between = self.parse.classes_in(min(end, named.end), max(start, named.start))
            if listed or (
                last - first <= _LONGEST_SPLIT_FORM and not between & FINDING and first >= found.clause.start
            ):
                return first, last
        return start, end

    def _set_anatomy(self, mention: Mention, found: Found, kind: Kind, place: Place) -> None:
        parts, home = place.parts, kind.home
        if (
            home is None
            and kind.rule.region
            and not (parts and parts[0].organ)
            and any(kind.rule.region in one.within for one in parts or self._region(found, place))
        ):
            home = self.kinds.usual_site(kind)
        part = parts[0] if parts and "portion" not in parts[0].within else None
        if home and (part is None or _says_less(part, home)):
            part = home
        elif found.details.near and not (part and place.is_stated):
            near = [one for one in self.places.parts_of(Details(found.details.near), found) if one.region]
            part = (
                near[0]
                if near and (part is None or part.name in near[0].within or part.region == near[0].region)
                else part
            )
        if part:
            mention.anatomy, mention.anatomy_id = part.name, part.radlex_id
        tissue = next((one.organ for one in parts if one.organ and not one.region), None)
        mention.organ = (
            (home.organ if home else kind.rule.organ)
            or (tissue if part and part.organ in (None, "limb") else None)
            or (part.organ if part else None)
        )
        located = [
            *parts,
            *(
                one.meaning.part
                for one in found.details.near
                if one.meaning.part and one.meaning.part.organ == "lung"
            ),
        ]
        # "Volumes" is half of the name "low lung volumes", and no place.
        locations = (
            one.location
            for one in (*reversed(located), home)
            if one and one.location and (one.location not in kind.rule.sites or not kind.rule.states)
        )
        mention.location = ", ".join(dict.fromkeys(locations)) or None

    def _narrow(self, mention: Mention, chain: Sequence[Kind], place: Place) -> None:
        """Give a mention the labels of the user's own rules that refine it."""
        by_name = self.kinds.by_name
        if not self.kinds.has_narrowers:
            return
        within = by_name and self.kinds.anatomy.parts.get(mention.anatomy or "")
        parts = [*place.parts, *([within] if within else [])]
        attributes = {name: getattr(mention, name) for name in Mention.__slots__}
        names = list(dict.fromkeys([*(kind.name for kind in chain), *sorted(chain[-1].ancestors)]))
        for name in names:
            for narrower in by_name[name].narrowers:
                rule = narrower.rule
                if narrower.name in names:
                    continue
                is_at_site = (
                    not rule.sites
                    or self.kinds.at_site([narrower], parts)
                    or (
                        rule.region
                        and not mention.anatomy
                        and any(rule.region in one.within for one in self.surroundings.region)
                    )
                )
                if is_at_site and rule.fits(attributes):
                    names.append(narrower.name)
                    _set_narrower(mention, narrower)
                elif is_at_site and not any(attributes.get(key) for key in rule.where or ()):
                    # "No embolism" also denies an acute one.
                    mention.denial_implies = (*mention.denial_implies, narrower.label)


def _says_less(part: Part, home: Part) -> bool:
    """Whether a stated part only says roughly where a finding's own part is: "apical pneumothorax"."""
    if part.name in home.within:
        return True
    if home.name in part.within or not home.region:
        return False
    return (part.organ != home.organ and (part.location is not None or part.organ is None)) or not part.region


def _set_details(mention: Mention, details: Details) -> None:
    mention.severity, mention.change, mention.acuity = details.severity, details.change, details.acuity
    mention.percent = details.percent
    if details.sizes:
        mention.size = "; ".join(size.text for size in details.sizes)
        mention.size_mm = now = max(size.largest for size in details.sizes)
        if (former := details.former_mm) and not details.change:
            mention.change = "increased" if now > former else "decreased" if now < former else "stable"
    mention.prior_size_mm = details.former_mm


def _set_kind(mention: Mention, kind: Kind) -> None:
    """What a rule says of every mention."""
    rule = kind.rule
    mention.is_critical, mention.is_harmless = rule.critical, not rule.abnormal
    mention.implies, mention.denial_implies = kind.implies, kind.denial_implies
    mention.side = rule.side or mention.side
    for name, value in rule.attributes.items() if rule.attributes else ():
        setattr(mention, name, value)
        if value and name.startswith("is_"):
            mention.preset_flags = (*mention.preset_flags, name)


def _set_narrower(mention: Mention, narrower: Kind) -> None:
    """The narrower rule takes the label, and the one that it had is implied."""
    label, implies, denial_implies, is_critical = (
        mention.label,
        mention.implies,
        mention.denial_implies,
        mention.is_critical,
    )
    _set_kind(mention, narrower)
    mention.label, mention.origin = narrower.label, narrower.name
    mention.implies = tuple(dict.fromkeys((label, *implies, *narrower.implies)))
    mention.denial_implies = tuple(dict.fromkeys((label, *denial_implies)))
    mention.is_critical |= is_critical
    mention.observation = narrower.rule.observation or mention.observation
    if narrower.rule.organ:
        mention.organ = narrower.home.organ if narrower.home else narrower.rule.organ
