"""How a report's words, labels and verdict may be shown, on any page."""

import re

from spacy.tokens import Doc

from spacy_clinnlp import attrs
from spacy_clinnlp.tables.records import Report

VERDICTS = {
    "abnormal": "Abnormal",
    "normal": "Normal",
    "unjudged": "No verdict",
    "empty": "Empty",
    "failed": "Failed",
}
_WORD = re.compile(r"\w+")


def verdict_of(doc: Doc) -> str:
    return {True: "abnormal", False: "normal", None: "unjudged"}[doc._.is_abnormal]


def verdict_without_doc(report: Report) -> str:
    return "failed" if report.failed else "empty"


def readable(name: str) -> str:
    return name.replace("_", " ")


class ShownText:
    """The only way that a page reads a report's words: redacted, unless the redaction is being audited."""

    def __init__(self, doc: Doc, *, audit: bool) -> None:
        self.doc, self.audit = doc, audit
        self._text = doc.text
        self.length = len(self._text)
        self.whole = self.slice(0, self.length)
        self._masked_words = _words(self._text) - _words(self.whole) if self.whole != self._text else set()

    def can_show(self, value: str) -> bool:
        """Whether a value that has no offsets is free of the words that only identifiers hold."""
        return not self._masked_words or self._masked_words.isdisjoint(_words(value))

    def slice(self, start: int, end: int) -> str:
        return self._text[start:end] if self.audit else attrs.redacted_slice(self.doc, self._text, start, end)

    def line(self, start: int, end: int) -> str:
        return " ".join(self.slice(start, end).split())


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))
