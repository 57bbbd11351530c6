"""Turns each finding of the text into a `Mention`, with its label and attributes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from spacy_clinnlp.analysis import Mention
from spacy_clinnlp.text.findings.columns import heads_denials
from spacy_clinnlp.text.findings.found import Found
from spacy_clinnlp.text.findings.groups import Details, is_adjective
from spacy_clinnlp.text.findings.kinds import MALPOSITION, OTHER_FINDING, Kind
from spacy_clinnlp.text.findings.narrowing import narrow, set_kind
from spacy_clinnlp.text.findings.places import Place, Places
from spacy_clinnlp.text.findings.sites import Site, Sites
from spacy_clinnlp.text.findings.surroundings import Surroundings
from spacy_clinnlp.text.grammar.classes import DENIED, FINDING, PAST, SUPPOSED

_LONGEST_SPLIT_FORM = 10
_REACH_OF_SIGN = 20


class Mentions:
    def __init__(self, findings: Sequence[Found], sites: Sites, surroundings: Surroundings) -> None:
        self.findings, self.sites, self.around, self.parse = findings, sites, surroundings, surroundings.parse
        self.places = Places(sites, surroundings)

    def in_order(self) -> list[Mention]:
        """In the order of the text. No two have the same start and end."""
        mentions: dict[tuple[int, int], Mention] = {}
        label: Mention | None = None
        lower, has_table = self.parse.lower, self.places.has_table
        for position, found in enumerate(self.findings):
            if has_table and lower[found.start - 1] == "|" and heads_denials(self.parse, found):
                continue
            main = self._mention(position, found, found.details)
            if label and main and self._denies_label(position, label, main):
                mentions.pop((label.start, label.end), None)
            for mention in self._with_listed(position, main) if found.listed else (main,):
                if mention:
                    mentions.setdefault((mention.start, mention.end), mention)
            label = main if found.end < len(lower) and lower[found.end] == ":" else None
        return list(map(mentions.__getitem__, sorted(mentions)))

    def _denies_label(self, position: int, label: Mention, answer: Mention) -> bool:
        """The label of "Lymphadenopathy: no enlarged nodes" states nothing itself."""
        classes, asked, found = self.parse.classes, self.findings[position - 1], self.findings[position]
        is_denial = (
            classes[found.start] & DENIED
            and not classes[asked.start] & DENIED
            and found.start - asked.end < _LONGEST_SPLIT_FORM
            and found.piece.sentence - asked.piece.sentence <= (asked.piece.item.end == asked.end + 1)
        )
        return bool(is_denial) and (label.label == answer.label or label.label in answer.implies)

    def _with_listed(self, position: int, main: Mention | None) -> Iterator[Mention | None]:
        """ "Cysts in the liver and spleen" are two findings, and those in two lobes of the lungs are one."""
        yield main
        found = self.findings[position]
        for listed in found.listed:
            own = found.details
            # "Pleural and pericardial effusions" shares the noun, but not the part in its name.
            noun = found.kind and self._noun(found)
            details = replace(
                own, parts=listed.parts or own.parts, level=listed.level, side=listed.side or own.side
            )
            other = self._mention(position, replace(found, kind=noun, setting=None), details, listed)
            if main is None or other is None or not _is_same_finding(main, other):
                yield other
                continue
            main.side = (
                "bilateral"
                if main.side and other.side and main.side != other.side
                else main.side or other.side
            )
            pair = (
                (main.location, other.location)
                if listed.start > found.start
                else (other.location, main.location)
            )
            main.location = ", ".join(dict.fromkeys(", ".join(filter(None, pair)).split(", "))) or None

    def _noun(self, found: Found) -> Kind | None:
        term = self.parse.meanings[found.end - 1].get("findings")
        has_part = any(part.start == found.start for part in found.details.parts)
        return term.kind if has_part and term and term.kind else found.kind

    def _mention(
        self, position: int, found: Found, details: Details, listed: Details | None = None
    ) -> Mention | None:
        place = self.places.place_of(found, details)
        kind = found.kind
        if found.states and (kind or (place.is_stated and not self._is_degree(found))):
            kind = (
                self.sites.at_site(found.states, place.parts) or kind or self._state_of_any_part(found, place)
            )
        if kind is None:
            return None
        if kind.misplaced:
            kind = self._device(position, kind, found, place)
        near = self.places.parts_of(details.near, found) if details.near else ()
        region = (
            self.around.region(found.piece.sentence) if kind.needs_region and not place.is_settled else ()
        )
        if kind.elsewhere and not (region or place.parts) and self.parse.plays(found.start - 1, "around"):
            kind = kind.elsewhere
        site = self.sites.site_of(kind, place.parts, near, region, place.is_stated)
        start, end = found.start, found.end
        if (
            listed
            or (kind is not found.kind and kind.sites and not kind.misplaces)
            or site.kind.rule.whole
            or (site.kind is not kind and not found.is_predicate and is_adjective(self.parse, end))
        ):
            start, end = self._extent(found, details, listed)
        words = self.parse.words
        mention = _described(words.starts[start], words.ends[end - 1], site, place, details)
        if site.kind.name == OTHER_FINDING and not found.is_elided:
            mention.observation = words.lower[found.end - 1]
        set_kind(mention, site.kind)
        if self.sites.kinds.has_narrowers:
            narrow(mention, self.sites, site, (*place.parts, *filter(None, [site.part])))
        return mention

    def _device(self, position: int, kind: Kind, found: Found, place: Place) -> Kind:
        """A device's own kind, or else that of its malposition. Its place becomes its tip's."""
        tip = self.places.parts_of(found.tip.parts, found)[:1] if found.tip else ()
        if wrong := self.sites.at_site(kind.misplaced, tip):
            place.parts, place.side = tip, (found.tip and found.tip.side) or place.side
            return wrong
        place.parts = tip or place.parts
        is_wrong = self._is_called_misplaced(position) or self._has_sign(position, kind.misplaced[0])
        return kind.misplaced[0] if is_wrong else kind

    def _is_degree(self, found: Found) -> bool:
        """ "Small" is said of the kidney in "a small kidney", but not in "a small area in the kidney"."""
        term = self.parse.meanings[found.start].get("findings")
        if found.is_predicate or not (term and term.severity):
            return False
        return all(one.meaning.is_portion or one.start > found.end + 1 for one in found.details.parts)

    def _state_of_any_part(self, found: Found, place: Place) -> Kind | None:
        """ "The spleen is large" is a finding, and "the large vessels" is none."""
        term = self.parse.meanings[found.start].get("findings")
        if (term and term.severity and not found.is_predicate) or "portion" in place.parts[0].within:
            return None
        return next((state for state in found.states if not state.rule.sites), None)

    def _is_called_misplaced(self, position: int) -> bool:
        device = self.findings[position]
        for other in self.findings[max(position - 1, 0) : position + 2]:
            is_of_it = other.details is device.details or other.source is device or device.source is other
            if is_of_it and other.kind and MALPOSITION in other.kind.ancestors:
                is_denied = self.parse.classes[other.start] & DENIED
                return not is_denied
        return False

    def _has_sign(self, position: int, misplaced: Kind) -> bool:
        """Whether the words between a device and the next one hold a sign such as "too low"."""
        parse, device = self.parse, self.findings[position]
        later = self.findings[position + 1 : position + _REACH_OF_SIGN]
        ends = (one.start for one in later if one.kind and (one.kind.is_device or one.kind.home))
        end = min(parse.sentences[device.piece.sentence].end, device.end + _REACH_OF_SIGN, *ends)
        words = f" {' '.join(parse.lower[device.end : end])} "
        return any(
            not parse.classes[device.end + words.count(" ", 0, words.find(sign))] & (DENIED | SUPPOSED | PAST)
            for sign in filter(words.__contains__, misplaced.signs)
        )

    def _extent(self, found: Found, details: Details, listed: Details | None) -> tuple[int, int]:
        """The words of a finding that its part helps to name: "heart is enlarged", "pleural" of a list."""
        start, end = found.start, found.end
        parts = (listed or details).parts or (
            found.setting.parts if found.setting and found.is_predicate else ()
        )
        named = parts[0] if parts else (listed or details).level
        if named is None or (found.is_elided and not listed):
            return start, end
        if listed and named.start < start and found.piece.groups[0] is found.details:
            # A label such as "L1-2, L2-3:" stands outside the denial, so it cannot stand for the finding.
            classes = self.parse.classes
            is_outside = classes[start] & DENIED and not classes[named.start] & DENIED
            return named.start, end if is_outside else named.end
        first, last = min(start, named.start), max(end, named.end)
        between = self.parse.classes_in(min(end, named.end), max(start, named.start))
        is_close = (
            last - first <= _LONGEST_SPLIT_FORM
            and not between & FINDING
            and first >= found.piece.clause.start
        )
        return (first, last) if listed or is_close else (start, end)


def _is_same_finding(one: Mention, other: Mention) -> bool:
    is_spot = other.anatomy == one.anatomy or (
        other.location is not None and other.organ == one.organ == "lung"
    )
    return is_spot and other.label == one.label and other.level == one.level


def _described(start: int, end: int, site: Site, place: Place, details: Details) -> Mention:
    mention = Mention(start, end, "")
    mention.observation, mention.organ, mention.location = site.kind.observation, site.organ, site.location
    mention.side, mention.level = place.side, place.level
    if site.part:
        mention.anatomy, mention.anatomy_id = site.part.name, site.part.radlex_id
    mention.severity, mention.change, mention.acuity = details.severity, details.change, details.acuity
    mention.percent, mention.prior_size_mm = details.percent, details.former_mm
    if details.sizes:
        mention.size = "; ".join(size.text for size in details.sizes)
        mention.size_mm = now = max(size.largest for size in details.sizes)
        if (former := details.former_mm) and not details.change:
            mention.change = "increased" if now > former else "decreased" if now < former else "stable"
    return mention
