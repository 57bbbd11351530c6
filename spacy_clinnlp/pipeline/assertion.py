"""The `clinnlp_assertion` component."""

from collections.abc import Mapping, Sequence
from typing import Any

from spacy.tokens import Doc

from spacy_clinnlp import attrs
from spacy_clinnlp.analysis import Analysis, Mention
from spacy_clinnlp.pipeline.base import RuleBook, RuleComponent, Scorer
from spacy_clinnlp.rules.schemas import CueRule
from spacy_clinnlp.storing.store import FINDINGS, analysis_of, store_of
from spacy_clinnlp.text.assertion import AssertionStage
from spacy_clinnlp.text.conclusion import conclude


class Assertion(RuleComponent[CueRule]):
    """Says whether each entity is negated, uncertain, historical, hypothetical or a relative's.

    It reads `doc.ents` from any source, the span groups named in `span_groups`, and the sections if they are
    there. It writes the five flags, `span._.negex`, `span._.is_qualified` and `span._.cues`. A cue does not
    reach a pronoun in another sentence; docs/components.md lists the known misses.

    >>> import spacy
    >>> nlp = spacy.blank("en")
    >>> nlp.add_pipe("entity_ruler").add_patterns([{"label": "SIGN", "pattern": "fever"}])
    >>> _ = nlp.add_pipe("clinnlp_assertion")
    >>> nlp("She denies fever.").ents[0]._.cues
    [Cue(flag='is_negated', text='denies', start=4, end=10)]
    """

    kind = "cues"
    schema = CueRule

    def __init__(
        self,
        name: str,
        book: RuleBook,
        changes: Mapping[str, Any],
        scorer: Scorer | None,
        span_groups: Sequence[str],
    ) -> None:
        super().__init__(name, book, changes, scorer)
        self.span_groups = tuple(span_groups)

    def compile(self, rules: Mapping[str, CueRule]) -> None:
        self._stage = AssertionStage(rules, self.book.grammar)

    def take(self, doc: Doc) -> Analysis:
        """Entities go with the findings, and each other group alone, so adding a group changes no flag."""
        entities, store = doc.ents, store_of(doc)
        # A text with nothing to flag is not even cut into words.
        is_idle = not entities and doc.spans.data.keys().isdisjoint(self.span_groups)
        analysis = analysis_of(doc) if is_idle and not store.analysis.findings else super().take(doc)
        findings = analysis.findings or [] if FINDINGS in self.span_groups else []
        others = [key for key in self.span_groups if key != FINDINGS and key in doc.spans.data]
        seen = set(map(id, findings))
        analysis.targets = []
        for spans in (entities, *(attrs.read_spans(doc, key) for key in others)):
            targets: list[Mention] = [] if analysis.targets else list(findings)
            for span in spans:
                mention = store.mention_for(span)
                if id(mention) not in seen:
                    seen.add(id(mention))
                    targets.append(mention)
                    if mention.kind == "entity":
                        mention.label = span.label_
            analysis.targets.append(targets)
        return analysis

    def read(self, analyses: Sequence[Analysis]) -> None:
        for analysis in analyses:
            self._stage(analysis)

    def write(self, analysis: Analysis, doc: Doc) -> None:
        store_of(doc).note_flags([one for targets in analysis.targets or () for one in targets if one.cues])
        analysis.targets = None
        conclude(analysis)
