"""The factories of the rule components that read a report."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import registry

Pipe = Callable[[Doc], Doc]
Scorer = Callable[..., dict[str, Any]]

IGNORED_SECTIONS = [
    "indication", "comparison", "technique", "chief_complaint", "history_of_present_illness",
    "past_medical_history", "family_history", "social_history",
]  # fmt: skip


@registry.scorers("clinnlp.scorer.v1")
def make_scorer(name: str) -> Scorer:
    """The scorer of the component that `name` names: sentences, sections, findings, assertion or labels."""
    from spacy_clinnlp.evaluation.component_scores import SCORERS

    return SCORERS[name]


def _scored(name: str) -> dict[str, Any]:
    return {"rules": {}, "scorer": {"@scorers": "clinnlp.scorer.v1", "name": name}}


def _shown(*scores: str) -> dict[str, float | None]:
    # Rules do not learn, so their scores are shown but take no part in choosing a trained model.
    return dict.fromkeys(scores, 0.0)


@Language.factory(
    "clinnlp_sentences",
    assigns=["token.is_sent_start", "doc.sents"],
    default_config=_scored("sentences"),
    default_score_weights=_shown("sents_f"),
)
def make_sentences(nlp: Language, name: str, rules: dict[str, Any], scorer: Scorer | None) -> Pipe:
    from spacy_clinnlp.pipeline.base import book_of
    from spacy_clinnlp.pipeline.sentences import Sentences

    return Sentences(name, book_of(nlp), rules, scorer)


@Language.factory(
    "clinnlp_sections",
    assigns=["doc.spans", "span._.section_category"],
    default_config=_scored("sections"),
    default_score_weights=_shown("spans_sections_f"),
)
def make_sections(nlp: Language, name: str, rules: dict[str, Any], scorer: Scorer | None) -> Pipe:
    from spacy_clinnlp.pipeline.base import book_of
    from spacy_clinnlp.pipeline.sections import Sections

    return Sections(name, book_of(nlp), rules, scorer)


@Language.factory(
    "clinnlp_findings",
    assigns=["doc.spans", "doc.ents", "span._.organ", "span._.side", "span._.size_mm", "doc._.values"],
    default_config=_scored("findings"),
    default_score_weights=_shown("spans_findings_f"),
)
def make_findings(nlp: Language, name: str, rules: dict[str, Any], scorer: Scorer | None) -> Pipe:
    from spacy_clinnlp.pipeline.base import book_of
    from spacy_clinnlp.pipeline.findings import Findings

    return Findings(name, book_of(nlp), rules, scorer)


@Language.factory(
    "clinnlp_assertion",
    assigns=["span._.is_negated", "span._.is_uncertain", "span._.negex", "span._.cues"],
    default_config={**_scored("assertion"), "span_groups": ["findings", "noun_phrases"]},
    default_score_weights=_shown("negated_f"),
)
def make_assertion(
    nlp: Language, name: str, rules: dict[str, Any], scorer: Scorer | None, span_groups: list[str]
) -> Pipe:
    from spacy_clinnlp.pipeline.assertion import Assertion
    from spacy_clinnlp.pipeline.base import book_of

    return Assertion(name, book_of(nlp), rules, scorer, span_groups)


@Language.factory(
    "clinnlp_negation_prefix",
    assigns=["doc._.terms"],
    default_config={"prefix": "NEGEX_", "form": "word", "stop_words": None, "vocabulary": {}},
)
def make_negation_prefix(
    nlp: Language, name: str, prefix: str, form: str, stop_words: list[str] | None, vocabulary: dict[str, str]
) -> Pipe:
    from spacy_clinnlp.pipeline.terms import NegationPrefix

    return NegationPrefix(nlp, name, prefix=prefix, form=form, stop_words=stop_words, vocabulary=vocabulary)


@Language.factory(
    "clinnlp_labels",
    assigns=["doc._.labels", "doc._.evidence", "doc._.reasons", "doc._.is_abnormal"],
    default_config={**_scored("labels"), "ignored_sections": IGNORED_SECTIONS},
    default_score_weights=_shown("labels_f", "abnormal_acc"),
)
def make_labels(
    nlp: Language, name: str, rules: dict[str, Any], scorer: Scorer | None, ignored_sections: list[str]
) -> Pipe:
    from spacy_clinnlp.pipeline.base import book_of
    from spacy_clinnlp.pipeline.labels import Labels

    return Labels(name, book_of(nlp), rules, scorer, ignored_sections)
