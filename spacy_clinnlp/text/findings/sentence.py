"""What one sentence says. All that it may know of the text around it is a `Context`."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, Protocol

from spacy_clinnlp.text.findings.lexicon import (
    ADVICE,
    FINDING,
    SITE,
    STATE,
    TERM,
    UNIT,
    Entry,
    Lexicon,
    Match,
)
from spacy_clinnlp.text.findings.mentions import Mention, read_mentions
from spacy_clinnlp.text.findings.recommendations import Recommendation, read_recommendations
from spacy_clinnlp.text.findings.sizes import Size, find_sizes
from spacy_clinnlp.text.findings.states import bind_states
from spacy_clinnlp.text.scanner import longest_first
from spacy_clinnlp.words import Words

# A sentence with one of these goes on about the last finding, whatever site it names.
_REFERS_BACK = frozenset(["it", "its", "they", "largest", "larger", "biggest"])
_SPEAKS_OF_SIZE = frozenset(
    ["this", "these", "measures", "measuring", "size", "now", "diameter", "dimensions", "dimension"]
)
_LOOK_BACK = 12

# Its first word and end, the most specific rule at its site, the rule that its noun names, and its values.
# The values are shared, and must be copied before they are changed.
Finding = tuple[int, int, str, str, dict[str, Any]]
# The organ of the label above, the one organ of the sentence before, and the region that the text is about.
Context = tuple[str | None, str | None, str]


@dataclass(slots=True)
class Reading:
    """`context` is None if the sentence reads the same anywhere. `size_of_last` is for the finding before."""

    findings: Sequence[Finding] = ()
    context: Context | None = None
    advice: Sequence[Recommendation] = ()
    size_of_last: dict[str, Any] | None = None


_NOTHING = Reading()


class Place(Protocol):
    """Where a sentence stands. Few sentences need to know, so it is worked out on demand."""

    def words(self) -> Words: ...

    def context(self) -> Context: ...


def read_sentence(lexicon: Lexicon, lower: list[str], place: Place, extra: Sequence[Match] = ()) -> Reading:
    matches = lexicon.scanner.scan(lower)
    if extra:
        matches = longest_first([*extra, *matches])
    kinds = 0
    for match in matches:
        kinds |= match[2].kind
    advice = read_recommendations(place.words(), matches) if kinds & ADVICE else ()
    if kinds & STATE and kinds & SITE:
        matches = bind_states(lexicon, lower, matches)
    elif not kinds & (FINDING | UNIT):
        return Reading(advice=advice) if advice else _NOTHING
    sizes = find_sizes(place.words()) if kinds & UNIT else ()
    if sizes:
        matches = _with_sizes(matches, sizes)
    if sizes or kinds & TERM:
        mentions = read_mentions(lower, matches)
    else:
        mentions = [Mention(start, end, entry, {}) for start, end, entry in matches if entry.finding]

    findings: list[Finding] = []
    context = None
    for mention in mentions:
        entry, values = mention.entry, mention.traits.copy()
        name = noun = entry.finding or ""
        likely = values.pop("likely_organ", None)
        if not entry.is_settled:
            organ = values.get("organ") or (
                None if likely or not kinds & SITE else _organ_before(mention, matches)
            )
            if organ is None:
                context = context or place.context()
                organ = _organ_in(lexicon, context, entry, likely)
            if organ:
                values["organ"] = organ
                name = (entry.by_site and lexicon.refine(entry, values)) or noun
        elif "location" in values and values["location"] in lexicon.findings[name].sites:
            # "Volumes" is half of the name "low lung volumes", and not a place.
            del values["location"]
        if sizes and "sizes" in values:
            values.update(_size_values(values.pop("sizes")))
        if mention.other_sites:
            findings += _at_other_sites(lexicon, lower, mention, name, values)
        values.update(lexicon.fixed_values[name])
        findings.append((mention.start, mention.end, name, noun, values))
    is_sequel = sizes and _is_sequel(lower, matches, mentions, sizes[0])
    return Reading(findings, context, advice, _size_values(sizes) if is_sequel else None)


def _is_sequel(lower: list[str], matches: list[Match], mentions: list[Mention], size: Size) -> bool:
    """Whether a size has no subject of its own: "Its diameter is 7 mm", "The lesion measures 2 cm"."""
    if mentions:
        return len(mentions) == 1 and lower[0] in ("the", "this") and lower[1] in ("lesion", "opacity")
    if not _REFERS_BACK.isdisjoint(lower[: size.start]):
        return True
    has_subject = any(entry.is_site for start, _, entry in matches if start < size.start)
    return not has_subject and not _SPEAKS_OF_SIZE.isdisjoint(lower[: min(size.start, 3)])


def _at_other_sites(
    lexicon: Lexicon, lower: list[str], mention: Mention, own: str, values: dict[str, Any]
) -> list[Finding]:
    """ "Pleural and pericardial effusions" is two findings. The first has only its site for a span."""
    return [
        (start, end, name, noun.finding, values | lexicon.fixed_values[name])
        for _, _, noun in lexicon.scanner.scan([lower[mention.end - 1]])
        for start, end, site in mention.other_sites
        if noun.finding and (name := lexicon.refine(noun, site.traits)) and name != own
    ]


def _organ_before(mention: Mention, matches: list[Match]) -> str | None:
    """An organ that the sentence has named. The heart or a bone in passing says nothing of a nodule."""
    stop = bisect_left(matches, mention.start, key=itemgetter(0))
    is_subject = False
    for _, _, entry in reversed(matches[max(stop - _LOOK_BACK, 0) : stop]):
        # An organ in an earlier item of a list is another matter, unless that item is a finding too.
        is_subject = is_subject or entry.link in ("verb", "place", "break", "reading") or bool(entry.finding)
        if is_subject and entry.is_site and "organ" in entry.traits:
            organ = entry.traits["organ"]
            if organ == "lung" or entry.region not in ("chest", "bone", None):
                return organ
    return None


def _organ_in(lexicon: Lexicon, context: Context, entry: Entry, likely: str | None) -> str | None:
    labelled, previous, region = context
    if likely:
        # "The upper lobe" or "the apex" under "Thyroid:" is not the lung.
        is_elsewhere = likely == "lung" and labelled and lexicon.regions.get(labelled) != "chest"
        return labelled if is_elsewhere else likely
    if labelled:
        return labelled
    if previous and "organ" not in lexicon.fixed_values[entry.finding or ""]:
        return previous
    return entry.site_by_region.get(region)


def _with_sizes(matches: list[Match], sizes: Sequence[Size]) -> list[Match]:
    inside = {i for size in sizes for i in range(size.start, size.end)}
    sized = [(size.start, size.end, Entry(traits={"sizes": [size]})) for size in sizes]
    # A state that is bound to its site ends where the state stands, so ends give the order.
    return sorted([*(match for match in matches if match[0] not in inside), *sized], key=itemgetter(1))


def _size_values(sizes: Sequence[Size]) -> dict[str, Any]:
    return {"size": "; ".join(size.text for size in sizes), "size_mm": max(size.mm for size in sizes)}
