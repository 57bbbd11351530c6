"""Span groups that stay on their text. spaCy does not move a group when tokens are merged or split."""

import struct
from collections.abc import Iterable
from typing import NamedTuple, cast

import srsly
from spacy.tokens import Doc, Span, SpanGroup

from spacy_clinnlp.storing.edits import Range

# In a group's `attrs`: how many tokens its Doc had when its spans were last placed.
_TOKENS = "tokens"
# One span as `SpanGroup.to_bytes` writes it.
_PACKED = struct.Struct(">QQQllll")


class _PackedSpan(NamedTuple):
    id: int
    kb_id: int
    label: int
    start: int
    end: int
    start_char: int
    end_char: int


def spans_at(doc: Doc, ranges: Iterable[Range]) -> list[Span]:
    """A span for each range, widened to whole tokens."""
    spans = [doc.char_span(start, end, label, alignment_mode="expand") for start, end, label in ranges]
    return cast("list[Span]", spans)


def write_spans(doc: Doc, key: str, ranges: Iterable[Range]) -> list[Span]:
    """Set `doc.spans[key]`."""
    spans = spans_at(doc, ranges)
    set_group(doc, key, spans)
    return spans


def set_group(doc: Doc, key: str, spans: list[Span]) -> None:
    doc.spans.data[key] = SpanGroup(doc, name=key, attrs={_TOKENS: len(doc)}, spans=spans)


def is_placed(doc: Doc, group: SpanGroup) -> bool:
    """Whether a group's spans are known to be on the Doc's present tokens."""
    return group.attrs.get(_TOKENS) == len(doc)


def ranges_of(doc: Doc, group: SpanGroup) -> list[Range]:
    """The characters that each span had when it was put in the group."""
    if is_placed(doc, group):
        return [(span.start_char, span.end_char, span.label_) for span in group]
    return [(span.start_char, span.end_char, doc.vocab.strings[span.label]) for span in _unpacked(group)]


def place(doc: Doc, group: SpanGroup) -> None:
    """Put a group's spans back on their characters."""
    if not is_placed(doc, group):
        for position, old in enumerate(_unpacked(group)):
            span = doc.char_span(
                old.start_char, old.end_char, old.label, old.kb_id, alignment_mode="expand", span_id=old.id
            )
            group[position] = doc[0:0] if span is None else span  # type: ignore[index]
        group.attrs[_TOKENS] = len(doc)


def _unpacked(group: SpanGroup) -> list[_PackedSpan]:
    # Once tokens have moved, only a group's bytes still hold its characters: its spans are made from tokens.
    spans = srsly.msgpack_loads(SpanGroup.to_bytes(group))["spans"]
    return [_PackedSpan(*_PACKED.unpack(span)) for span in spans]
