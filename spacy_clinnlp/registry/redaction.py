"""The factory of the component that finds and replaces identifiers."""

from typing import Any

from spacy.language import Language


@Language.factory(
    "clinnlp_redact",
    assigns=["doc.spans", "doc._.redacted"],
    default_config={"replacement": "mask", "shift_dates": False},
)
def make_redact(nlp: Language, name: str, replacement: str, shift_dates: bool) -> Any:
    from spacy_clinnlp.pipeline.redact import Redactor

    return Redactor(name)
