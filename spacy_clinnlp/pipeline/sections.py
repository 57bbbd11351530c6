"""The `clinnlp_sections` component."""

from collections.abc import Mapping, Sequence

from spacy.tokens import Doc

from spacy_clinnlp.analysis import Analysis
from spacy_clinnlp.pipeline.base import RuleComponent
from spacy_clinnlp.rules.schemas import SectionRule
from spacy_clinnlp.storing.groups import write_spans
from spacy_clinnlp.text.headings.stage import SectionStage


class Sections(RuleComponent[SectionRule]):
    """Writes `doc.spans["sections"]`, `doc.spans["headings"]` and `span._.section_category`.

    A section runs from its heading to the next one. It reads only the text, and misses a heading that
    has neither a colon nor a line of its own, unless it is in capitals.

    >>> import spacy
    >>> nlp = spacy.blank("en")
    >>> _ = nlp.add_pipe("clinnlp_sections")
    >>> doc = nlp("FINDINGS\\nPleura: Small effusion.\\nImpresion: Effusion.")
    >>> [(span.label_, span.text) for span in doc.spans["headings"]]
    [('findings', 'FINDINGS'), ('findings', 'Pleura'), ('impression', 'Impresion')]
    """

    kind = "sections"
    schema = SectionRule

    def compile(self, rules: Mapping[str, SectionRule]) -> None:
        self._stage = SectionStage(rules)
        self.labels = self._stage.categories

    def read(self, analyses: Sequence[Analysis]) -> None:
        for analysis in analyses:
            self._stage(analysis)

    def write(self, analysis: Analysis, doc: Doc) -> None:
        write_spans(doc, "sections", [(one.start, one.end, one.category) for one in analysis.sections or ()])
        write_spans(doc, "headings", analysis.headings or ())
