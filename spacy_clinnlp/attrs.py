"""The names that the components write on a Doc, and where their values are kept.

A default `DocBin` drops extension values but keeps the `attrs` of a span group. So every result lives, as
plain lists and dictionaries, in the `attrs` of one empty group, and each `._.` name is a view of it.
Positions are character offsets, which stay true when a later component merges or splits tokens.

Importing this module registers the names. The components import it; spaCy's entry points do not, so an
unrelated pipeline stays free to use the same names.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from operator import itemgetter
from types import MappingProxyType
from typing import Any, NamedTuple, cast

from spacy.tokens import Doc, Span, SpanGroup, Token

from spacy_clinnlp.errors import InputError

RESULTS = "clinnlp"
PLACEHOLDER = "XXXX"

FLAGS = ("is_negated", "is_uncertain", "is_historical", "is_hypothetical", "is_family")
FINDING_ATTRIBUTES = ("organ", "side", "location", "severity", "change", "size", "size_mm")
RECOMMENDATION_ATTRIBUTES = ("modality", "interval", "interval_days")

_NOTHING: Mapping[str, Any] = MappingProxyType({})
_START, _END = itemgetter(0), itemgetter(1)


class Cue(NamedTuple):
    """The words that set one of a span's flags. `start` and `end` are character offsets."""

    flag: str
    text: str
    start: int
    end: int


class Evidence(NamedTuple):
    """A mention behind a label, with its sentence redacted. `start` and `end` are character offsets."""

    status: str
    start: int
    end: int
    sentence: str


class _Store(SpanGroup):
    """The group that holds the results. Those that were put off are worked out before it is saved."""

    deferred: Mapping[str, Callable[[Doc], Any]] = _NOTHING

    def settle(self) -> None:
        for name, work_out in self.deferred.items():
            self.attrs[name] = work_out(self.doc)
        self.deferred = _NOTHING

    def to_bytes(self) -> bytes:
        self.settle()
        return super().to_bytes()

    def copy(self, doc: Doc | None = None) -> SpanGroup:
        self.settle()
        return super().copy(doc)


def results(doc: Doc) -> dict[str, Any]:
    """The Doc's store of results, to write to. Values must be lists, dictionaries, strings or numbers."""
    group = doc.spans.data.get(RESULTS)
    if group is None:
        group = doc.spans.data[RESULTS] = _Store(doc, name=RESULTS)
    return group.attrs


def result(doc: Doc, name: str, default: Any = None) -> Any:
    """One stored result, or `default` if no component has written it."""
    group = doc.spans.data.get(RESULTS)
    return default if group is None else group.attrs.get(name, default)


def defer(doc: Doc, name: str, work_out: Callable[[Doc], Any]) -> None:
    """Store a result that few pipelines need as the means to work it out. Read it with `settled`."""
    stored = results(doc)
    group = doc.spans.data[RESULTS]
    if not isinstance(group, _Store):
        group = doc.spans.data[RESULTS] = _Store(doc, name=RESULTS)
        group.attrs = stored
    group.deferred = {**group.deferred, name: work_out}


def settled(doc: Doc, name: str) -> Any:
    """A result that may have been deferred, or None if no component has written it."""
    group = doc.spans.data.get(RESULTS)
    if isinstance(group, _Store):
        group.settle()
    return result(doc, name)


def span_key(span: Span) -> str:
    return f"{span.start_char}:{span.end_char}"


def span_results(doc: Doc) -> dict[str, dict[str, Any]]:
    """The values behind `span._`, by `span_key`, to write to."""
    return results(doc).setdefault("spans", {})


def span_values(span: Span) -> Mapping[str, Any]:
    """All that is stored for one span, in one look-up. A false flag or an unstated attribute has no key."""
    return result(span.doc, "spans", _NOTHING).get(span_key(span), _NOTHING)


def _spans_at(doc: Doc, ranges: Iterable[tuple[int, int, str]]) -> list[Span]:
    spans = [doc.char_span(start, end, label, alignment_mode="expand") for start, end, label in ranges]
    return cast("list[Span]", spans)


def write_spans(doc: Doc, key: str, ranges: list[tuple[int, int, str]]) -> list[Span]:
    """Set `doc.spans[key]` from (start character, end character, label), widened to whole tokens."""
    spans = _spans_at(doc, ranges) if ranges else []
    doc.spans.data[key] = SpanGroup(doc, name=key, attrs={"ranges": ranges, "tokens": len(doc)}, spans=spans)
    return spans


def read_spans(doc: Doc, key: str) -> list[Span]:
    """The spans of a group, put back on their text if tokens were merged or split since `write_spans`."""
    group = doc.spans.data.get(key)
    if group is None:
        return []
    if group.attrs.get("tokens", len(doc)) != len(doc):
        return write_spans(doc, key, group.attrs["ranges"])
    return list(group)


def section_at(doc: Doc, offset: int) -> str | None:
    """The category of the section that holds a character."""
    sections = result(doc, "sections", ())
    position = bisect_right(sections, offset, key=_START) - 1
    return sections[position][2] if position >= 0 and offset < sections[position][1] else None


def identifiers(doc: Doc) -> list[list[Any]]:
    """[start, end, kind, replacement] for each identifier, in order and never overlapping."""
    return result(doc, "identifiers", [])


def replace_identifiers(text: str, found: Iterable[list[Any]], start: int, end: int) -> str:
    """`text[start:end]` with each identifier that touches it replaced."""
    pieces: list[str] = []
    for first, last, _, replacement in found:
        pieces += text[start:first], replacement
        start = last
    pieces.append(text[start:end])
    return "".join(pieces)


def redacted_slice(doc: Doc, text: str, start: int, end: int) -> str:
    """Part of the Doc's `text`, safe to show. The caller passes the text because `doc.text` is slow."""
    found = result(doc, "identifiers")
    if found is None:
        raise InputError("Redacted text needs the clinnlp_redact component, which has not run on this Doc.")
    touching = found[bisect_right(found, start, key=_END) : bisect_left(found, end, key=_START)]
    return replace_identifiers(text, touching, start, end)


def _get_span_value(name: str, default: Any, span: Span) -> Any:
    # This is `span_values` without its three calls: reading flags is a large part of a user's run time.
    try:
        return (
            span.doc.spans.data[RESULTS]
            .attrs["spans"][f"{span.start_char}:{span.end_char}"]
            .get(name, default)
        )
    except KeyError:
        return default


def _set_span_value(name: str, span: Span, value: Any) -> None:
    span_results(span.doc).setdefault(span_key(span), {})[name] = value


def _get_cues(span: Span) -> list[Cue]:
    offset = span.start_char
    cues = span_values(span).get("cues", ())
    return [Cue(flag, text, offset + start, offset + end) for flag, text, start, end in cues]


def _get_candidates(span: Span) -> list[dict[str, Any]]:
    return list(span_values(span).get("candidates", ()))


def _get_follows_up(span: Span) -> list[Span]:
    # Assertion runs after recommendations are found, so only now is it known which findings are denied.
    for group in span_values(span).get("follows_up", ()):
        affirmed = [one for one in _spans_at(span.doc, group) if not (one._.is_negated or one._.is_family)]
        if affirmed:
            return affirmed
    return []


def _get_section_category(span: Span) -> str | None:
    if result(span.doc, "sections") is None:
        # medspaCy registers this name too, as a view of its own `section`.
        return getattr(getattr(span._, "section", None), "category", None)
    return section_at(span.doc, span.start_char)


def _get_is_placeholder(token: Token) -> bool:
    return PLACEHOLDER in token.text


def _get_doc_value(name: str, doc: Doc) -> Any:
    return result(doc, name)


def _set_doc_value(name: str, doc: Doc, value: Any) -> None:
    results(doc)[name] = value


def _get_evidence(doc: Doc) -> dict[str, list[Evidence]]:
    text = doc.text
    show = partial(redacted_slice, doc, text)
    if result(doc, "identifiers") is None:
        show = partial(replace_identifiers, text, ())
    return {
        label: [
            Evidence(status, start, end, show(first, last)) for status, start, end, first, last in mentions
        ]
        for label, mentions in result(doc, "evidence", _NOTHING).items()
    }


def register() -> None:
    """Register every `._.` name, taking over those that medspaCy or negspaCy registered first."""
    stored = dict.fromkeys((*FLAGS, "is_qualified", "is_critical"), False)
    nullable = dict.fromkeys((*FINDING_ATTRIBUTES, *RECOMMENDATION_ATTRIBUTES))
    for name, default in {**stored, **nullable, "negex": False}.items():
        key = "is_negated" if name == "negex" else name
        getter, setter = partial(_get_span_value, key, default), partial(_set_span_value, key)
        Span.set_extension(name, getter=getter, setter=setter, force=True)
    Span.set_extension("cues", getter=_get_cues, force=True)
    Span.set_extension("candidates", getter=_get_candidates, force=True)
    Span.set_extension("follows_up", getter=_get_follows_up, force=True)
    Span.set_extension("section_category", getter=_get_section_category, force=True)
    Token.set_extension("is_placeholder", getter=_get_is_placeholder, force=True)
    for name in ("redacted", "terms", "labels", "is_abnormal", "predicted", "generated"):
        Doc.set_extension(
            name, getter=partial(_get_doc_value, name), setter=partial(_set_doc_value, name), force=True
        )
    Doc.set_extension("evidence", getter=_get_evidence, force=True)
    # What the user tells redaction. These identify a patient, so a default DocBin is right to drop them.
    Doc.set_extension("known_identifiers", default=(), force=True)
    Doc.set_extension("patient_id", default=None, force=True)


register()
