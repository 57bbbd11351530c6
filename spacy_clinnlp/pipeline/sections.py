"""The `clinnlp_sections` component."""

from collections.abc import Mapping

from spacy.tokens import Doc

from spacy_clinnlp import attrs
from spacy_clinnlp.pipeline.base import RuleComponent
from spacy_clinnlp.pipeline.patterns import PatternMatcher
from spacy_clinnlp.pipeline.view import sentences_of, words_of
from spacy_clinnlp.rules.schemas import SectionRule
from spacy_clinnlp.text.headings.labels import find_labels
from spacy_clinnlp.text.headings.names import OTHER, HeadingNames
from spacy_clinnlp.text.headings.nesting import nest
from spacy_clinnlp.text.scanner import longest_first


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
        names = HeadingNames(rules)
        self._patterns = PatternMatcher(rules, names.named)
        self._names = names
        categories = (category for category, rule in names.named.values() if rule.type == "section")
        self.labels = (*dict.fromkeys(categories), OTHER)

    def read(self, doc: Doc) -> None:
        words = words_of(doc)
        starts, ends = words.starts, words.ends
        matched = longest_first(self._patterns(doc, words)) if self._patterns else ()
        headings = nest(self._names, words, find_labels(self._names, words, sentences_of(doc), matched))
        sections, bodies = [], []
        end = len(starts)
        for heading in reversed(headings):
            if not heading.is_subheading:
                if heading.max_scope:
                    end = min(end, heading.body + heading.max_scope)
                sections.append((starts[heading.opening], ends[end - 1], heading.category))
                bodies.append(ends[heading.body - 1])
                end = heading.opening
        sections.reverse()
        bodies.reverse()
        attrs.write_spans(doc, "sections", sections)
        attrs.write_spans(doc, "headings", [(starts[h.start], ends[h.end - 1], h.category) for h in headings])
        attrs.results(doc).update(sections=sections, section_bodies=bodies)
