"""The `clinnlp_labels` component."""

from collections.abc import Mapping, Sequence
from typing import Any

from spacy_clinnlp.analysis import Analysis
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.pipeline.base import RuleBook, RuleComponent, Scorer
from spacy_clinnlp.rules.schemas import VerdictRule
from spacy_clinnlp.text.labels.stage import VerdictStage


class Labels(RuleComponent[VerdictRule]):
    """Writes `doc._.labels`, `doc._.evidence` and `doc._.is_abnormal`.

    It needs `clinnlp_findings` and `clinnlp_assertion`, and reads the sections and identifiers if they are
    there. Where mentions disagree, present wins over uncertain, and uncertain over absent. A report is
    abnormal if a finding is present or uncertain, or if it affirms something that is not recognized. So an
    unusual way to say "normal" reads as abnormal, and not the other way round.

    >>> import spacy
    >>> doc = spacy.load("spacy_clinnlp")("No effusion. There is a schwannoma at the left apex.")
    >>> doc._.labels, doc._.is_abnormal, doc._.evidence["abnormal"][0].status
    ({'pleural_effusion': 'absent'}, True, 'unrecognized')
    """

    kind = "verdict"
    schema = VerdictRule

    def __init__(
        self,
        name: str,
        book: RuleBook,
        changes: Mapping[str, Any],
        scorer: Scorer | None,
        ignored_sections: Sequence[str],
    ) -> None:
        self.ignored_sections = frozenset(ignored_sections)
        super().__init__(name, book, changes, scorer)

    def compile(self, rules: Mapping[str, VerdictRule]) -> None:
        self._stage = VerdictStage(rules, self.ignored_sections)

    def read(self, analyses: Sequence[Analysis]) -> None:
        for analysis in analyses:
            if analysis.findings is None or not analysis.is_asserted:
                raise InputError(f"{self.name} needs clinnlp_findings and then clinnlp_assertion before it.")
            self.book.grammar.parse(analysis)
            self._stage(analysis)
