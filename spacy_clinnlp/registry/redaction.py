"""The factory of the component that finds and replaces identifiers, and the reader of marked passages."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import registry


@Language.factory(
    "clinnlp_redact",
    assigns=["doc.spans", "doc._.redacted"],
    default_config={
        "replacement": "mask",
        "shift_dates": False,
        "day_first": False,
        "kinds": None,
        "threshold": None,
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
    threshold: float | None,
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
        _score,
        _teach,
        replacement=replacement,
        shift_dates=shift_dates,
        day_first=day_first,
        kinds=kinds,
        threshold=threshold,
        always_mask=always_mask,
        never_mask=never_mask,
    )


def _score(examples: Any, **_: Any) -> dict[str, float]:
    from spacy_clinnlp.evaluation.redaction import score_examples

    return score_examples(examples)


def _teach(*arguments: Any) -> Any:
    from spacy_clinnlp.corpus.identifiers.teaching import taught_weights

    return taught_weights(*arguments)


@registry.readers("clinnlp.MarkedPassages.v1")
def make_passage_reader(path: Path | None) -> Callable:
    from spacy_clinnlp.corpus.identifiers.teaching import read_examples

    return partial(read_examples, path)
