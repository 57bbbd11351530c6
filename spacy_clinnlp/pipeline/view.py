"""A Doc as words and sentences, worked out once and shared by the components that read it in turn."""

import weakref
from bisect import bisect_left

import numpy
from spacy.attrs import IDX, SENT_START
from spacy.tokens import Doc

from spacy_clinnlp.attrs import result, results
from spacy_clinnlp.text.sentences import sentence_starts
from spacy_clinnlp.text.words import Words

# `Doc.to_array` gives unsigned numbers, so spaCy's -1 for "does not start a sentence" looks like this.
_INSIDE = numpy.uint64(2**64 - 1)


class _View:
    __slots__ = ("doc", "marks", "sentences", "text", "words")

    def __init__(self, doc: Doc, text: str) -> None:
        self.doc = weakref.ref(doc)
        self.text = text
        self.words: Words | None = None
        self.sentences: list[int] = []
        self.marks: bytes | None = None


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


def write_sentences(doc: Doc, sentences: list[int]) -> None:
    """Set the Doc's sentence starts from word indices. Starts that are already set stay."""
    view, starts = _view_of(doc), words_of(doc).starts
    marks = doc.to_array(SENT_START)
    is_fresh = not numpy.count_nonzero(marks[1:])
    tokens = doc.to_array(IDX).searchsorted([starts[i] for i in sentences[1:]], side="right") - 1
    if is_fresh:
        marks.fill(_INSIDE)
    else:
        tokens = tokens[marks[tokens] == 0]
        marks[marks == 0] = _INSIDE
    marks[tokens] = marks[0] = 1
    doc.from_array([SENT_START], marks)  # type: ignore[arg-type]
    if is_fresh:
        view.sentences, view.marks = sentences, marks.tobytes()
        results(doc)["has_sentences"] = True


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
