"""The `clinnlp_findings` component."""

from collections.abc import Iterator, Mapping, Sequence

from spacy.tokens import Doc, Span

from spacy_clinnlp import attrs
from spacy_clinnlp.analysis import Analysis, ShortForm
from spacy_clinnlp.pipeline.base import RuleComponent
from spacy_clinnlp.rules.observations import default_columns
from spacy_clinnlp.rules.schemas import FindingRule
from spacy_clinnlp.storing.store import FINDINGS, store_of
from spacy_clinnlp.text.findings.kinds import Kind
from spacy_clinnlp.text.findings.stage import FindingStage, shipped_findings


class Findings(RuleComponent[FindingRule]):
    """Finds what a report states, with organ, side, location, severity, change and size, and its advice.

    It reads the text, the sections if they are there, and the short forms that scispaCy's detector has
    found. It writes `doc.spans["findings"]`, the same spans in `doc.ents` where no other entity stands,
    `doc.spans["recommendations"]` and `doc._.values`. A finding is found whether or not it is denied:
    `clinnlp_assertion` says which. It knows only the findings in its rules, spelt as they are there.

    >>> import spacy
    >>> nlp = spacy.blank("en")
    >>> _ = nlp.add_pipe("clinnlp_findings")
    >>> doc = nlp("The heart is enlarged. 1.2 x 0.8 cm nodule in the left upper lobe.")
    >>> [(span.label_, span._.side, span._.size_mm) for span in doc.spans["findings"]]
    [('cardiomegaly', None, None), ('lung_nodule', 'left', 12.0)]
    """

    kind = "findings"
    schema = FindingRule

    def shipped(self) -> Mapping[str, FindingRule]:
        return shipped_findings()

    def compile(self, rules: Mapping[str, FindingRule]) -> None:
        self.stage = FindingStage(rules, self.book.grammar)
        self.labels = self.stage.labels

    @property
    def own_kinds(self) -> list[Kind]:
        """The findings that the user's rules add or change."""
        names = dict.fromkeys(name for changes in self.changes for name in changes)
        return [kind for name in names if (kind := self.stage.kinds.by_name.get(name))]

    @property
    def default_labels(self) -> list[str]:
        """Those that have a column in the default table: the commonest, and the user's own."""
        wanted = dict.fromkeys([*default_columns(), *(kind.label for kind in self.own_kinds)])
        return [label for label in wanted if label in self.labels]

    def take(self, doc: Doc) -> Analysis:
        analysis = super().take(doc)
        if Doc.has_extension("abbreviations"):
            analysis.short_forms = list(_short_forms(doc))
        return analysis

    def read(self, analyses: Sequence[Analysis]) -> None:
        self.stage(analyses)

    def write(self, analysis: Analysis, doc: Doc) -> None:
        if FINDINGS in doc.spans.data:
            _remove_entities(doc, attrs.read_spans(doc, FINDINGS))
        store = store_of(doc)
        store.show("recommendations", [(one.start, one.end, one.label) for one in analysis.recommendations])
        if spans := store.show(
            FINDINGS, [(one.start, one.end, one.label) for one in analysis.findings or ()]
        ):
            _add_entities(doc, spans)


def _short_forms(doc: Doc) -> Iterator[ShortForm]:
    for short in doc._.abbreviations:
        if isinstance(short, dict):
            span, long_form = doc[short["short_start"] : short["short_end"]], short["long_text"]
        else:
            span, long_form = short, short._.long_form.text
        yield ShortForm(span.start_char, span.end_char, long_form)


def _remove_entities(doc: Doc, earlier: list[Span]) -> None:
    """Take back the entities of an earlier run."""
    ours = {(span.start, span.end, span.label) for span in earlier}
    stale = [entity for entity in doc.ents if (entity.start, entity.end, entity.label) in ours]
    doc.set_ents([], missing=stale, default="unmodified")


def _add_entities(doc: Doc, spans: list[Span]) -> None:
    """Make entities of the findings that overlap no other entity."""
    taken = (
        {i for entity in doc.ents for i in range(entity.start, entity.end)}
        if doc.has_annotation("ENT_IOB")
        else ()
    )
    free = []
    reached = 0
    for span in spans:
        if span.start >= reached and not (taken and any(i in taken for i in range(span.start, span.end))):
            free.append(span)
            reached = span.end
    doc.set_ents(free, default="unmodified")
