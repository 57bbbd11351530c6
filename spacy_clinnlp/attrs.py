"""The names that the components write on a Doc. Each is a view of the Doc's `Analysis`.

Importing this module registers the names. The components import it; spaCy's entry points do not, so an
unrelated pipeline stays free to use the same names.
"""

from functools import partial
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span, Token

from spacy_clinnlp.analysis import (
    FINDING_ATTRIBUTES,
    FLAGS,
    PLACEHOLDER,
    RECOMMENDATION_ATTRIBUTES,
    Analysis,
    Cue,
    Mention,
)
from spacy_clinnlp.storing import groups
from spacy_clinnlp.storing.sentences import with_sentences
from spacy_clinnlp.storing.store import KEY, analysis_of, flagged_mention, store_of
from spacy_clinnlp.text.conclusion import (
    ABNORMAL,
    NORMAL,
    Ground,
    conclude,
    grounds,
    normal_grounds,
    quoted_range,
)

_UNKNOWN = Mention(0, 0, "")
_OTHER_ATTRIBUTES = ("is_critical", "is_imaging", "other_modalities", "earliest_days", "due_month")


class Evidence(NamedTuple):
    """A mention behind a label, with its sentence redacted. `start` and `end` are character offsets."""

    status: str
    start: int
    end: int
    sentence: str


class Reason(NamedTuple):
    """Words behind the verdict, with the rule or reference range that judged them as `origin`."""

    origin: str
    status: str
    start: int
    end: int
    sentence: str


def read_spans(doc: Doc, key: str) -> list[Span]:
    """The spans of a group, put back on their text if tokens have been merged or split."""
    group = doc.spans.data.get(key)
    if group is None:
        return []
    if not groups.is_placed(doc, group):
        if KEY in doc.spans.data:
            store_of(doc).take_edits()
        groups.place(doc, group)
    return list(group)


def mention_of(span: Span) -> Mention:
    """All that is known of a span, to read. A span that no component has seen has every default."""
    if KEY not in span.doc.spans.data:
        return _UNKNOWN
    return store_of(span.doc).mention_at(span.start_char, span.end_char) or _UNKNOWN


def _get_flag(name: str, span: Span) -> Any:
    return getattr(flagged_mention(span) or _UNKNOWN, name)


def _get_attribute(name: str, span: Span) -> Any:
    return getattr(mention_of(span), name)


def _set_attribute(name: str, span: Span, value: Any) -> None:
    store = store_of(span.doc)
    mention = store.mention_for(span)
    setattr(mention, name, value)
    if mention.kind == "finding" and name in FLAGS:
        mention.cues = [cue for cue in mention.cues if value or cue.flag != name]
        conclude(store.analysis)


def _get_cues(span: Span) -> list[Cue]:
    return list(_get_flag("cues", span))


def _get_candidates(span: Span) -> list[Any]:
    return list(mention_of(span).candidates)


def _get_follows_up(span: Span) -> list[Span]:
    findings = analysis_of(span.doc).followed_up(mention_of(span))
    return groups.spans_at(span.doc, [(one.start, one.end, one.label) for one in findings])


def _get_section_category(span: Span) -> str | None:
    analysis = store_of(span.doc).analysis if KEY in span.doc.spans.data else None
    if analysis is None or analysis.sections is None:
        # medspaCy registers this name too, as a view of its own `section`.
        return getattr(getattr(span._, "section", None), "category", None)
    return analysis.section_at(span.start_char)


def _get_is_placeholder(token: Token) -> bool:
    return PLACEHOLDER in token.text


def _get_result(name: str, doc: Doc) -> Any:
    return getattr(analysis_of(doc), name) if KEY in doc.spans.data else None


def _set_result(name: str, doc: Doc, value: Any) -> None:
    setattr(analysis_of(doc), name, value)


def _get_extra(name: str, doc: Doc) -> Any:
    return (_get_result("extras", doc) or {}).get(name)


def _set_extra(name: str, doc: Doc, value: Any) -> None:
    analysis_of(doc).extras[name] = value


def _get_redacted(doc: Doc) -> str | None:
    analysis = analysis_of(doc) if KEY in doc.spans.data else None
    return None if analysis is None or analysis.identifiers is None else analysis.safe_text()


def _get_evidence(doc: Doc) -> dict[str, list[Evidence]]:
    if _get_result("statements", doc) is None:
        return {}
    analysis = with_sentences(doc)
    return {label: [_evidence(analysis, one) for one in own] for label, own in grounds(analysis).items()}


def _get_reasons(doc: Doc) -> list[Reason]:
    if _get_result("statements", doc) is None:
        return []
    analysis = with_sentences(doc)
    found = grounds(analysis).get(ABNORMAL) or [Ground(NORMAL, one) for one in normal_grounds(analysis)]
    return [Reason(one.source.origin, *_evidence(analysis, one)) for one in found]


def _evidence(analysis: Analysis, ground: Ground) -> Evidence:
    start, end = quoted_range(analysis, ground.source)
    sentence = analysis.text[start:end] if analysis.identifiers is None else analysis.safe_text(start, end)
    return Evidence(ground.status, ground.source.start, ground.source.end, sentence)


def register() -> None:
    """Register every `._.` name, taking over those that medspaCy or negspaCy registered first."""

    def writable(owner: Any, name: str, get: Any, put: Any, field: str = "") -> None:
        getter, setter = partial(get, field or name), partial(put, field or name)
        owner.set_extension(name, getter=getter, setter=setter, force=True)

    for name in (*FLAGS, "is_qualified"):
        writable(Span, name, _get_flag, _set_attribute)
    writable(Span, "negex", _get_flag, _set_attribute, "is_negated")
    for name in (*FINDING_ATTRIBUTES, *RECOMMENDATION_ATTRIBUTES, *_OTHER_ATTRIBUTES):
        writable(Span, name, _get_attribute, _set_attribute)
    for name in ("terms", "labels", "values", "is_abnormal"):
        writable(Doc, name, _get_result, _set_result)
    for name in ("predicted", "generated"):
        writable(Doc, name, _get_extra, _set_extra)
    Span.set_extension("cues", getter=_get_cues, force=True)
    Span.set_extension("candidates", getter=_get_candidates, force=True)
    Span.set_extension("follows_up", getter=_get_follows_up, force=True)
    Span.set_extension("section_category", getter=_get_section_category, force=True)
    Token.set_extension("is_placeholder", getter=_get_is_placeholder, force=True)
    Doc.set_extension("redacted", getter=_get_redacted, force=True)
    Doc.set_extension("evidence", getter=_get_evidence, force=True)
    Doc.set_extension("reasons", getter=_get_reasons, force=True)
    # What the user tells redaction. These identify a patient, so a default DocBin is right to drop them.
    Doc.set_extension("known_identifiers", default=(), force=True)
    Doc.set_extension("patient_id", default=None, force=True)


register()
