"""A Doc as words and sentences, worked out once and shared by the components that read it in turn."""

import weakref

from spacy.tokens import Doc

from spacy_clinnlp.text.words import Words


class _View:
    __slots__ = ("doc", "text", "words")

    def __init__(self, doc: Doc, text: str) -> None:
        self.doc = weakref.ref(doc)
        self.text = text
        self.words: Words | None = None


# Docs pass through the components one at a time, so one slot is enough. A miss only costs time.
_latest: _View | None = None


def remember_text(doc: Doc, text: str) -> _View:
    """Keep the text that a Doc was made from, because `doc.text` joins it anew on every call."""
    global _latest
    _latest = view = _View(doc, text)
    return view


def _view_of(doc: Doc) -> _View:
    view = _latest
    return view if view is not None and view.doc() is doc else remember_text(doc, doc.text)


def text_of(doc: Doc) -> str:
    return _view_of(doc).text


def words_of(doc: Doc) -> Words:
    view = _view_of(doc)
    if view.words is None:
        view.words = Words(view.text)
    return view.words
