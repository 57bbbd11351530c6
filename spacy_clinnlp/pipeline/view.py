"""A Doc as words and sentences, worked out once and shared by the components that read it in turn."""

import weakref
from array import array
from bisect import bisect_left, bisect_right
from functools import partial

import numpy
from spacy.attrs import IDX, SENT_START
from spacy.tokens import Doc

from spacy_clinnlp.attrs import result, results
from spacy_clinnlp.text.sentences import sentence_starts
from spacy_clinnlp.words import Words

# `Doc.to_array` gives unsigned numbers, so spaCy's -1 for "does not start a sentence" looks like this.
_INSIDE = numpy.uint64(2**64 - 1)


# More than a batch, so that a Doc keeps its view through the pipeline. A miss only costs time.
_MOST_VIEWS = 256


class _View:
    __slots__ = ("doc", "marks", "sentences", "text", "words")

    def __init__(self, doc: Doc, text: str) -> None:
        self.doc = weakref.ref(doc, partial(_views.pop, id(doc)))
        self.text = text
        self.words: Words | None = None
        self.sentences: list[int] = []
        self.marks: bytes | None = None


# By the id of the Doc. A view goes when its Doc does, so an id is never mistaken.
_views: dict[int, _View] = {}


def remember_text(doc: Doc, text: str) -> _View:
    """Keep the text that a Doc was made from, because `doc.text` joins it anew on every call."""
    if len(_views) >= _MOST_VIEWS:
        for key in list(_views)[: _MOST_VIEWS // 2]:
            _views.pop(key, None)
    view = _views[id(doc)] = _View(doc, text)
    return view


def _view_of(doc: Doc) -> _View:
    return _views.get(id(doc)) or remember_text(doc, doc.text)


def text_of(doc: Doc) -> str:
    return _view_of(doc).text


def words_of(doc: Doc) -> Words:
    view = _view_of(doc)
    if view.words is None:
        view.words = Words(view.text)
    return view.words


def write_sentences(doc: Doc, sentences: list[int]) -> None:
    """Set the Doc's sentence starts from word indices. Those that are set, and a parser's, stay."""
    is_marked = doc.has_annotation("SENT_START") and len(doc) > 1
    if is_marked and doc.has_annotation("DEP"):
        return
    view, starts = _view_of(doc), words_of(doc).starts
    offsets = doc.to_array(IDX).data
    tokens = [bisect_right(offsets, starts[i]) - 1 for i in sentences[1:]]
    if is_marked:
        marks = doc.to_array(SENT_START)
        marks[[token for token in tokens if not marks[token]]] = 1
        marks[marks == 0] = _INSIDE
    else:
        cells = array("q", [-1]) * len(offsets)
        for token in (0, *tokens):
            cells[token] = 1
        marks = numpy.frombuffer(cells, numpy.uint64)
        view.sentences, view.marks = sentences, cells.tobytes()
        results(doc)["has_sentences"] = True
    doc.from_array([SENT_START], marks)  # type: ignore[arg-type]


def sentences_of(doc: Doc) -> list[int]:
    """The first word of each sentence, whether or not the pipeline has a component that finds sentences."""
    view = _view_of(doc)
    marks = doc.to_array(SENT_START)
    if marks.tobytes() != view.marks:
        words = words_of(doc)
        starts = {bisect_left(words.starts, start) for start in doc.to_array(IDX)[marks == 1].tolist()}
        if not result(doc, "has_sentences"):
            # A parser or spaCy's sentencizer runs list items together, and a negation would cross them.
            starts.update(sentence_starts(words))
        view.sentences, view.marks = sorted(starts - {len(words.starts)}), marks.tobytes()
    return view.sentences
