"""Takes a user's changes to `doc.spans["phi"]` and `doc.spans["findings"]` into the Analysis."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import TypeVar

from spacy_clinnlp.analysis import START, USER, Analysis, Identifier, Mention

# The first character, the end and the label.
Range = tuple[int, int, str]
Record = TypeVar("Record", Identifier, Mention)


def take_identifiers(analysis: Analysis, before: Sequence[Range], now: Sequence[Range]) -> None:
    kept, added = _compare(analysis.identifiers or (), before, now)
    analysis.identifiers = kept
    add_identifiers(
        analysis, [Identifier(start, end, kind or "term", origin=USER) for start, end, kind in added]
    )


def add_identifiers(analysis: Analysis, added: Sequence[Identifier]) -> None:
    """Mask these too. One that overlaps another is joined to it, unless the other holds it whole."""
    joined: list[Identifier] = []
    for one in sorted([*(analysis.identifiers or ()), *added], key=lambda one: (one.start, -one.end)):
        if not joined or one.start >= joined[-1].end:
            joined.append(one)
        elif one.end > joined[-1].end:
            joined[-1] = Identifier(joined[-1].start, one.end, joined[-1].kind, origin=USER)
    analysis.identifiers = joined
    if analysis.terms:
        terms = zip(analysis.terms, analysis.term_starts, strict=True)
        kept = [(term, start) for term, start in terms if not analysis.identifiers_in(start, start + 1)]
        analysis.terms, analysis.term_starts = [term for term, _ in kept], [start for _, start in kept]


def take_findings(analysis: Analysis, before: Sequence[Range], now: Sequence[Range]) -> None:
    """A new finding keeps the flags that its words had, and takes the parents of others with its label."""
    earlier = analysis.findings or []
    kept, added = _compare(earlier, before, now)
    known = {(one.start, one.end): one for one in (*analysis.entities, *earlier)}
    same_label = {one.label: one for one in earlier}
    findings = {(one.start, one.end): one for one in kept}
    for start, end, label in added:
        like = same_label.get(label) or Mention(start, end, label)
        findings[start, end] = replace(
            known.get((start, end)) or Mention(start, end, label),
            label=label,
            kind="finding",
            origin=USER,
            implies=like.implies,
            denial_implies=like.denial_implies,
            is_harmless=like.is_harmless,
        )
    # A span that was taken out may still be an entity, which must stay negated if it was.
    dropped = (replace(one, kind="entity") for place, one in known.items() if place not in findings)
    analysis.findings, analysis.entities = sorted(findings.values(), key=START), list(dropped)


def _compare(
    records: Iterable[Record], before: Sequence[Range], now: Sequence[Range]
) -> tuple[list[Record], list[Range]]:
    """The records that an unchanged span still holds, and the spans that stand for no such record.

    A span may be wider than its record, since it takes whole tokens.
    """
    unchanged, gone = set(before).intersection(now), {span[:2] for span in set(before).difference(now)}
    spans = sorted(unchanged)
    starts, reaches = [span[0] for span in spans], list(accumulate((span[1] for span in spans), max))

    def is_held(record: Record) -> bool:
        position = bisect_right(starts, record.start)
        return position > 0 and reaches[position - 1] >= record.end and (record.start, record.end) not in gone

    kept = list(filter(is_held, records))

    def holds_one(span: Range) -> bool:
        position = bisect_left(kept, span[0], key=START)
        return position < len(kept) and kept[position].start < span[1]

    return kept, [span for span in now if span[0] < span[1] and not (span in unchanged and holds_one(span))]
