"""The Analysis of a Doc. It lives in a span group, because a default `DocBin` drops extension values."""

from collections.abc import Iterable, Sequence
from typing import Any

from spacy.tokens import Doc, Span, SpanGroup

from spacy_clinnlp.analysis import Analysis, Mention
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.storing import edits, groups
from spacy_clinnlp.storing.edits import Range
from spacy_clinnlp.storing.format1 import from_format1
from spacy_clinnlp.storing.saved_form import from_saved, to_saved
from spacy_clinnlp.text.conclusion import conclude

KEY = "clinnlp"
PHI, FINDINGS = "phi", "findings"
# The label of one span in the store of a Doc that has flags. It thereby enters the vocabulary, which is all
# that `Span.as_doc` shares with the Doc that it is cut from. With its spaces, it can be no token.
_FLAGGED = "clinnlp has set flags"
_LOST = (
    "This Doc has lost its flags, as one does in Doc.from_docs, Span.as_doc and JSON. "
    "Run the pipeline, with clinnlp_assertion, on it again."
)


class Store(SpanGroup):
    """`doc.spans["clinnlp"]`. Its `attrs` get the saved form of the Analysis when the Doc is saved."""

    analysis: Analysis
    # The spans of the groups that a user may edit, as they were when last written or read.
    shown: dict[str, list[Range]]
    has_lost_flags = False
    # The sentence starts on the tokens that `analysis.sentences` stands for, and whether they are our own.
    marks: bytes | None = None
    has_own_sentences = False
    _by_place: dict[tuple[int, int], Mention] | None = None
    _tokens = 0

    def show(self, key: str, ranges: Iterable[Range]) -> list[Span]:
        """Write a group of mentions or identifiers, and note it so that a user's edits can be told."""
        spans = groups.write_spans(self.doc, key, ranges)
        self.shown[key] = [(span.start_char, span.end_char, span.label_) for span in spans]
        self._by_place = None
        return spans

    def take_edits(self) -> None:
        doc, analysis = self.doc, self.analysis
        for key in (PHI, FINDINGS):
            group = doc.spans.data.get(key)
            # Spans that come before redaction are taken when it runs.
            if group is None or (key == PHI and analysis.identifiers is None):
                continue
            now = groups.ranges_of(doc, group)
            if now != self.shown.get(key):
                take = edits.take_identifiers if key == PHI else edits.take_findings
                take(analysis, self.shown.get(key, ()), now)
                self.shown[key], self._by_place = now, None
                conclude(analysis)
            if not groups.is_placed(doc, group):
                groups.place(doc, group)
                self.shown[key] = groups.ranges_of(doc, group)

    def mention_at(self, start: int, end: int) -> Mention | None:
        """The mention of a span's characters. The span may have been widened to whole tokens."""
        doc = self.doc
        if self._by_place is None or self._tokens != len(doc):
            analysis = self.analysis
            mentions = [*analysis.entities, *analysis.recommendations, *(analysis.findings or ())]
            self._by_place, self._tokens = {(one.start, one.end): one for one in mentions}, len(doc)
            self._is_widened = False
        mention = self._by_place.get((start, end))
        if mention is None and not self._is_widened:
            self._is_widened = True
            mentions = list(self._by_place.values())
            spans = groups.spans_at(doc, [(one.start, one.end, "") for one in mentions])
            widened = {(s.start_char, s.end_char): one for s, one in zip(spans, mentions, strict=True) if s}
            self._by_place = widened | self._by_place
            mention = self._by_place.get((start, end))
        return mention

    def mention_for(self, span: Span) -> Mention:
        """The mention of any span. One that we know nothing of becomes an entity."""
        mention = self.mention_at(span.start_char, span.end_char)
        if mention is None:
            mention = Mention(span.start_char, span.end_char, span.label_, "entity")
            self.analysis.entities.append(mention)
            assert self._by_place is not None
            self._by_place[mention.start, mention.end] = mention
        return mention

    def note_flags(self, flagged: Sequence[Mention]) -> None:
        """Record that assertion has run, and has set a flag on these mentions."""
        self.has_lost_flags = False
        if flagged and not len(self):
            self.extend(groups.spans_at(self.doc, [(flagged[0].start, flagged[0].end, _FLAGGED)]))

    def _save(self) -> None:
        self.take_edits()
        groups.place(self.doc, self)
        own: dict[str, Any] = {name: getattr(self, name) for name in _SAVED_WITH_IT}
        self.attrs = {**to_saved(self.analysis), **own}

    def to_bytes(self) -> bytes:
        self._save()
        return super().to_bytes()

    def copy(self, doc: Doc | None = None) -> SpanGroup:
        self._save()
        return super().copy(doc)


_SAVED_WITH_IT = ("shown", "has_lost_flags", "has_own_sentences")


def attach(doc: Doc, analysis: Analysis) -> Store:
    store = doc.spans.data[KEY] = Store(doc, name=KEY)
    store.analysis, store.shown = analysis, {}
    return store


def store_of(doc: Doc) -> Store:
    """The Doc's store, which is made or read from its saved form if need be."""
    group = doc.spans.data.get(KEY)
    if isinstance(group, Store):
        return group
    if group is None or not group.attrs:
        store = attach(doc, Analysis(doc.text))
        # `Doc.from_docs` and JSON keep the group, but not its `attrs`.
        store.has_lost_flags = group is not None
        return store
    saved = group.attrs
    if "version" in saved:
        store = attach(doc, from_saved(doc.text, saved))
        store.has_lost_flags, store.has_own_sentences = saved["has_lost_flags"], saved["has_own_sentences"]
        store.shown = {key: [tuple(span) for span in spans] for key, spans in saved["shown"].items()}
    else:
        store = attach(doc, from_format1(doc, saved))
        store.has_own_sentences = saved.get("has_sentences", False)
        for key in doc.spans.keys() & {PHI, FINDINGS}:
            spans = groups.spans_at(doc, doc.spans[key].attrs.get("ranges", ()))
            store.shown[key] = [(span.start_char, span.end_char, span.label_) for span in spans]
    if len(group) or "version" not in saved:
        mentions = [*(store.analysis.findings or ()), *store.analysis.entities]
        store.note_flags([mention for mention in mentions if mention.cues])
    return store


def analysis_of(doc: Doc) -> Analysis:
    """The Doc's Analysis, with whatever the user has changed in its span groups."""
    store = store_of(doc)
    store.take_edits()
    return store.analysis


def flagged_mention(span: Span) -> Mention | None:
    """The mention whose flags a span has. It is an error to ask on a Doc whose flags were dropped."""
    doc = span.doc
    store = doc.spans.data.get(KEY)
    if not isinstance(store, Store):
        if store is None:
            if _FLAGGED in doc.vocab.strings:
                raise InputError(_LOST)
            return None
        store = store_of(doc)
    if store.has_lost_flags:
        raise InputError(_LOST)
    return store.mention_at(span.start_char, span.end_char)
