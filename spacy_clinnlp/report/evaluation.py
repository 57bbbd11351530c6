"""Judges a pipeline on a corpus. The corpus decides the kind of evaluation."""

from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from spacy_clinnlp.errors import InputError


class Evaluation(NamedTuple):
    """`scores` are JSON values, `page` is HTML, and `summary` is a table whose first row is its header.

    `predictions` is the text of a file with one line for each prediction.
    """

    scores: dict[str, Any]
    page: str
    summary: list[list[str]]
    predictions: str = ""


def evaluate(nlp: Language, gold: list[Doc]) -> Evaluation:
    """`nlp` must redact, because the page quotes its worst errors."""
    if any("chunks" in doc.spans for doc in gold):
        from spacy_clinnlp.report.chunks import evaluate_chunks

        return evaluate_chunks(nlp, gold)
    if any("roles" in doc.spans for doc in gold):
        from spacy_clinnlp.report.roles import evaluate_roles

        return evaluate_roles(nlp, gold)
    if any(doc.cats for doc in gold):
        from spacy_clinnlp.report.categories import evaluate_categories

        return evaluate_categories(nlp, gold)
    raise InputError("The corpus has no labels to judge by: no categories, chunks or sentence roles.")
