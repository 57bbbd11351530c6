"""The `clinnlp_labels` component."""

from collections.abc import Mapping, Sequence
from typing import Any

from spacy_clinnlp.analysis import Analysis
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.pipeline.base import RuleBook, RuleComponent, Scorer
from spacy_clinnlp.rules.schemas import VerdictRule
from spacy_clinnlp.text.verdict.stage import VerdictStage


class Labels(RuleComponent[VerdictRule]):
    """Writes `doc._.labels`, `doc._.evidence`, `doc._.is_abnormal` and `doc._.reasons`.

    It needs `clinnlp_findings` and `clinnlp_assertion`, and reads the sections and identifiers if they are
    there. Where mentions disagree, present wins over uncertain, and uncertain over absent. A report is
    abnormal if a finding is present or uncertain, if it denies what should be there, if a measurement is far
    outside its range, or if it affirms something that is not recognized. So an unusual way to say "normal"
    reads as abnormal, and not the other way round.

    >>> import spacy
    >>> doc = spacy.load("spacy_clinnlp")("No pleural effusion. No flow in the left testis.")
    >>> doc._.labels["pleural_effusion"], doc._.is_abnormal
    ('absent', True)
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
        self._stage = VerdictStage(rules, self.ignored_sections, self.book.grammar)

    def read(self, analyses: Sequence[Analysis]) -> None:
        for analysis in analyses:
            if analysis.findings is None or not analysis.is_asserted:
                raise InputError(f"{self.name} needs clinnlp_findings and then clinnlp_assertion before it.")
            self._stage(analysis)
