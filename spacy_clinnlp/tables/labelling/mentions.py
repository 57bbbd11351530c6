"""One row for each finding and recommendation. Every word in it comes from the redacted text."""

from bisect import bisect_left, bisect_right
from itertools import accumulate

from spacy.tokens import Doc, Span

from spacy_clinnlp import attrs
from spacy_clinnlp.pipeline.view import sentences_of, words_of
from spacy_clinnlp.tables.records import Row

_FLAGS = (*attrs.FLAGS, "is_qualified", "is_critical")
_ATTRIBUTES = (*attrs.FINDING_ATTRIBUTES, *attrs.RECOMMENDATION_ATTRIBUTES)
_NUMBERS = ("size_mm", "interval_days")
COLUMNS: dict[str, type] = {
    **dict.fromkeys(["kind", "label", "text", "section"], str),
    **dict.fromkeys(_FLAGS, int),
    "cues": str,
    **{name: float if name in _NUMBERS else str for name in _ATTRIBUTES},
    **dict.fromkeys(["follows_up", "kb_id"], str),
    **dict.fromkeys(["start", "end", "redacted_start", "redacted_end"], int),
    "sentence": str,
}
# Without a bound, a run-on list of findings would be written out once for each of them.
_CONTEXT = 500


def rows_of(doc: Doc, text: str) -> list[Row]:
    """The mentions in the order of the text. With no clinnlp_findings, the entities are the findings."""
    findings = attrs.read_spans(doc, "findings") if "findings" in doc.spans else doc.ents
    spans = [("finding", span) for span in findings]
    taken = {position for span in findings for position in range(span.start, span.end)}
    # What a linker has named is a mention too, though no rule of ours knows it.
    for kind, others in (("entity", doc.ents), ("noun_phrase", attrs.read_spans(doc, "noun_phrases"))):
        for span in others:
            if _kb_id(span) and taken.isdisjoint(range(span.start, span.end)):
                taken.update(range(span.start, span.end))
                spans.append((kind, span))
    spans += [("recommendation", span) for span in attrs.read_spans(doc, "recommendations")]
    if not spans:
        return []
    reader = _Reader(doc, text)
    return [reader.row(kind, span) for kind, span in sorted(spans, key=lambda pair: pair[1].start_char)]


def _kb_id(span: Span) -> str:
    return span.kb_id_ or attrs.span_values(span).get("kb_id", "")


class _Reader:
    def __init__(self, doc: Doc, text: str) -> None:
        self._doc, self._text = doc, text
        starts = words_of(doc).starts
        self._sentences = [0, *(starts[word] for word in sentences_of(doc)), len(text)]
        self._identifiers = found = attrs.identifiers(doc)
        self._identifier_ends = [end for _, end, _, _ in found]
        self._shifts = [0, *accumulate(len(new) - (end - start) for start, end, _, new in found)]
        # A linker that is not ours writes to the entities alone.
        self._links = {(span.start_char, span.end_char): span.kb_id_ for span in doc.ents if span.kb_id}

    def row(self, kind: str, span: Span) -> Row:
        start, end = span.start_char, span.end_char
        values = attrs.span_values(span)
        first = max(self._sentences[bisect_right(self._sentences, start) - 1], start - _CONTEXT)
        last = min(self._sentences[bisect_left(self._sentences, end)], end + _CONTEXT)
        row = {
            "kind": kind,
            "label": span.label_,
            "text": self._shown(start, end),
            "section": span._.section_category,
            **{flag: int(bool(values.get(flag))) for flag in _FLAGS},
            "cues": "; ".join(f"{cue.flag}: {self._shown(cue.start, cue.end)}" for cue in span._.cues),
            **{name: self._attribute(values[name], start, end) for name in _ATTRIBUTES if name in values},
            "follows_up": "; ".join(dict.fromkeys(finding.label_ for finding in span._.follows_up)),
            "kb_id": _kb_id(span) or self._links.get((start, end)),
            "start": start,
            "end": end,
            "redacted_start": self._redacted_offset(start, is_end=False),
            "redacted_end": self._redacted_offset(end, is_end=True),
            "sentence": self._shown(first, last).strip(),
        }
        for written, number in (("size", "size_mm"), ("interval", "interval_days")):
            if values.get(written) != row.get(written):
                row[number] = None
        return {name: value for name, value in row.items() if value is not None and value != ""}

    def _shown(self, start: int, end: int) -> str:
        return attrs.redacted_slice(self._doc, self._text, start, end)

    def _attribute(self, value: object, start: int, end: int) -> object:
        """An attribute that was copied from the report may have been part of an identifier."""
        if isinstance(value, str) and self._identifiers:
            first, last = max(start - _CONTEXT, 0), end + _CONTEXT
            text, shown = self._text[first:last], self._shown(first, last)
            if any(part in text and part not in shown for part in value.split("; ")):
                return None
        return value

    def _redacted_offset(self, offset: int, *, is_end: bool) -> int:
        before = bisect_right(self._identifier_ends, offset)
        if before < len(self._identifiers) and self._identifiers[before][0] < offset:
            # Within an identifier, the mention widens to the whole of its replacement.
            start, end, _, _ = self._identifiers[before]
            return end + self._shifts[before + 1] if is_end else start + self._shifts[before]
        return offset + self._shifts[before]
