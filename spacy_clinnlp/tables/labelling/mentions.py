"""One row for each finding and recommendation. Every word in it comes from the redacted text."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate
from operator import itemgetter

from spacy.tokens import Doc, Span

from spacy_clinnlp import attrs
from spacy_clinnlp.pipeline.view import sentences_of, words_of
from spacy_clinnlp.tables.records import Row

_FLAGS = (*attrs.FLAGS, "is_qualified", "is_critical")
_ATTRIBUTES = (*attrs.FINDING_ATTRIBUTES, *attrs.RECOMMENDATION_ATTRIBUTES)
_FLAG_NAMES, _ATTRIBUTE_NAMES = frozenset(_FLAGS), frozenset(_ATTRIBUTES)
_NO_FLAGS = dict.fromkeys(_FLAGS, 0)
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
    linked = [span for span in doc.ents if _kb_id(span)] if _has_links(doc) else []
    phrases = [span for span in attrs.read_spans(doc, "noun_phrases") if _kb_id(span)]
    spans = [("finding", span) for span in findings]
    if linked or phrases:
        # What a linker has named is a mention too, though no rule of ours knows it.
        taken = {position for span in findings for position in range(span.start, span.end)}
        for kind, others in (("entity", linked), ("noun_phrase", phrases)):
            for span in others:
                if taken.isdisjoint(range(span.start, span.end)):
                    taken.update(range(span.start, span.end))
                    spans.append((kind, span))
    spans += [("recommendation", span) for span in attrs.read_spans(doc, "recommendations")]
    if not spans:
        return []
    reader = _Reader(doc, text, linked)
    return sorted([reader.row(kind, span) for kind, span in spans], key=itemgetter("start"))


def _has_links(doc: Doc) -> bool:
    """Quicker than making each entity."""
    return doc.has_annotation("ENT_KB_ID")


def _kb_id(span: Span) -> str:
    return span.kb_id_ or attrs.span_values(span).get("kb_id", "")


class _Reader:
    def __init__(self, doc: Doc, text: str, linked: Iterable[Span]) -> None:
        self._text, self._redacted = text, attrs.result(doc, "redacted")
        starts = words_of(doc).starts
        self._sentences = [0, *map(starts.__getitem__, sentences_of(doc)), len(text)]
        found = attrs.identifiers(doc)
        self._starts, self._ends = [each[0] for each in found], [each[1] for each in found]
        self._shifts = [0, *accumulate(len(new) - (end - start) for start, end, _, new in found)]
        # A linker that is not ours writes to the entities alone.
        self._links = {(span.start_char, span.end_char): _kb_id(span) for span in linked}

    def row(self, kind: str, span: Span) -> Row:
        start, end, extensions = span.start_char, span.end_char, span._
        redacted_start, redacted_end = self._redacted_range(start, end)
        first = max(self._sentences[bisect_right(self._sentences, start) - 1], start - _CONTEXT)
        last = min(self._sentences[bisect_left(self._sentences, end)], end + _CONTEXT)
        sentence = self._shown(first, last).strip()
        row = {
            **_NO_FLAGS,
            "kind": kind,
            "label": span.label_,
            "text": self._redacted[redacted_start:redacted_end],
            "start": start,
            "end": end,
            "redacted_start": redacted_start,
            "redacted_end": redacted_end,
            "sentence": sentence,
        }
        values = attrs.span_values(span)
        for name, value in values.items():
            if name in _FLAG_NAMES:
                row[name] = int(bool(value))
            elif name in _ATTRIBUTE_NAMES and value is not None and value != "":
                if isinstance(value, str) and value not in sentence and self._hides(value, start, end):
                    continue
                row[name] = value
        for written, number in (("size", "size_mm"), ("interval", "interval_days")):
            if values.get(written) and written not in row:
                row.pop(number, None)
        if section := extensions.section_category:
            row["section"] = section
        if cues := extensions.cues:
            row["cues"] = "; ".join([f"{cue.flag}: {self._shown(cue.start, cue.end)}" for cue in cues])
        if kind == "recommendation" and (findings := extensions.follows_up):
            row["follows_up"] = "; ".join(dict.fromkeys(finding.label_ for finding in findings))
        if kb_id := span.kb_id_ or values.get("kb_id") or self._links.get((start, end)):
            row["kb_id"] = kb_id
        return row

    def _redacted_range(self, start: int, end: int) -> tuple[int, int]:
        """Where a part of the text is in the redacted text. It widens to the whole of a replacement."""
        first, last = bisect_right(self._ends, start), bisect_left(self._starts, end)
        if first < last:
            start, end = min(start, self._starts[first]), max(end, self._ends[last - 1])
        return start + self._shifts[first], end + self._shifts[last]

    def _shown(self, start: int, end: int) -> str:
        start, end = self._redacted_range(start, end)
        return self._redacted[start:end]

    def _hides(self, attribute: str, start: int, end: int) -> bool:
        """Whether an attribute that was copied from the report may have been part of an identifier."""
        first, last = max(start - _CONTEXT, 0), end + _CONTEXT
        text = self._text[first:last]
        return any(part in text and part not in self._shown(first, last) for part in attribute.split("; "))
