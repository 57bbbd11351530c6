"""The factory of the component that finds and replaces identifiers."""

from typing import Any

from spacy.language import Language


@Language.factory(
    "clinnlp_redact",
    assigns=["doc.spans", "doc._.redacted"],
    default_config={
        "replacement": "mask",
        "shift_dates": False,
        "day_first": False,
        "kinds": None,
        "always_mask": [],
        "never_mask": [],
        "rules": {},
    },
)
def make_redact(
    nlp: Language,
    name: str,
    replacement: str,
    shift_dates: bool,
    day_first: bool,
    kinds: list[str] | None,
    always_mask: list[str],
    never_mask: list[str],
    rules: dict[str, Any],
) -> Any:
    from spacy_clinnlp.pipeline.base import book_of
    from spacy_clinnlp.pipeline.redact import Redactor

    return Redactor(
        name,
        book_of(nlp),
        rules,
        replacement=replacement,
        shift_dates=shift_dates,
        day_first=day_first,
        kinds=kinds,
        always_mask=always_mask,
        never_mask=never_mask,
    )
