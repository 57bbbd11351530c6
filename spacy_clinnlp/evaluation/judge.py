"""Judges a pipeline on a corpus. The corpus decides the kind of evaluation."""

from spacy.language import Language
from spacy.tokens import Doc

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.evaluation.categories import evaluate_categories
from spacy_clinnlp.evaluation.chunks import evaluate_chunks
from spacy_clinnlp.evaluation.redaction import evaluate_redaction, marked_spans
from spacy_clinnlp.evaluation.result import Evaluation
from spacy_clinnlp.evaluation.roles import evaluate_roles
from spacy_clinnlp.storing.store import PHI


def evaluate(nlp: Language, gold: list[Doc], *, uncertain_is_yes: bool = True) -> Evaluation:
    """`nlp` must redact, because the page quotes its worst errors."""
    if any("chunks" in doc.spans for doc in gold):
        return evaluate_chunks(nlp, gold)
    if any("roles" in doc.spans for doc in gold):
        return evaluate_roles(nlp, gold)
    if any(doc.cats for doc in gold):
        return evaluate_categories(nlp, gold, uncertain_is_yes=uncertain_is_yes)
    if any(doc.spans.get(PHI) for doc in gold):
        return evaluate_redaction(nlp, [(doc.text, marked_spans(doc)) for doc in gold])
    raise InputError("The corpus has no labels to judge by: no categories, chunks, roles or identifiers.")
