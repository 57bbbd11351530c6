"""The component that finds identifiers and writes the text without them."""

import re
from typing import Any

from spacy.tokens import Doc

from spacy_clinnlp import attrs
from spacy_clinnlp.pipeline.base import Component
from spacy_clinnlp.pipeline.view import text_of

_PATTERNS = (
    r"\b(?:Dr|Mr|Mrs|Ms|Patient:|Name:)\.? (?P<name>[A-Z][\w'-]+(?: [A-Z][\w'-]+){0,2})"
    r"|\b(?P<date>\d{1,2}/\d{1,2}/\d{2,4}|\d{4}-\d\d-\d\d)"
    r"|\b(?P<email>[\w.+-]{1,64}@[\w.-]+\w)"
    r"|\b(?P<phone>\d{3}-\d{3}-\d{4})"
    r"|\b(?P<id>[A-Z]{0,4}\d{6,})"
)


class Redactor(Component):
    """Finds identifiers and replaces them."""

    def __call__(self, doc: Doc) -> Doc:
        text = text_of(doc)
        known = "".join(f"|{re.escape(value)}" for value in doc._.known_identifiers if value)
        ranges = [
            (*match.span(match.lastgroup or 0), match.lastgroup or "name")
            for match in re.finditer(_PATTERNS + known, text)
        ]
        found = [[*identifier, attrs.PLACEHOLDER] for identifier in ranges]
        attrs.write_spans(doc, "phi", ranges)
        attrs.results(doc).update(
            identifiers=found, redacted=attrs.replace_identifiers(text, found, 0, len(text))
        )
        return doc

    def get_state(self) -> dict[str, Any]:
        return {}

    def set_state(self, state: dict[str, Any]) -> None:
        pass
