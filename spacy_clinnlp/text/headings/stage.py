"""The stage that finds a report's headings and sections."""

from collections.abc import Mapping

from spacy_clinnlp.analysis import Analysis, Heading, Section
from spacy_clinnlp.rules.schemas import SectionRule
from spacy_clinnlp.text.headings.labels import find_labels
from spacy_clinnlp.text.headings.names import OTHER, HeadingNames
from spacy_clinnlp.text.headings.nesting import nest
from spacy_clinnlp.text.patterns import Patterns


class SectionStage:
    def __init__(self, rules: Mapping[str, SectionRule]) -> None:
        self._names = names = HeadingNames(rules)
        self._patterns = Patterns("sections", rules, names.named)
        categories = (category for category, rule in names.named.values() if rule.type == "section")
        self.categories = (*dict.fromkeys(categories), OTHER)

    def __call__(self, analysis: Analysis) -> None:
        words = analysis.words
        starts, ends = words.starts, words.ends
        labels = find_labels(self._names, words, analysis.first_words, self._patterns(analysis))
        headings = nest(self._names, words, labels)
        sections = []
        end = len(starts)
        for heading in reversed(headings):
            if not heading.is_subheading:
                if heading.max_scope:
                    end = min(end, heading.body + heading.max_scope)
                opening, body = starts[heading.opening], ends[heading.body - 1]
                sections.append(Section(opening, ends[end - 1], heading.category, body))
                end = heading.opening
        analysis.sections = sections[::-1]
        analysis.headings = [Heading(starts[one.start], ends[one.end - 1], one.category) for one in headings]
