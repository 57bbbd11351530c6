"""Sentences between a Doc, which marks tokens, and an Analysis, which has its own words."""

from array import array
from bisect import bisect_left, bisect_right

import numpy
from spacy.attrs import IDX, SENT_START
from spacy.tokens import Doc

from spacy_clinnlp.analysis import Analysis
from spacy_clinnlp.storing.store import store_of
from spacy_clinnlp.text.sentences import sentence_starts

# `Doc.to_array` gives unsigned numbers, so spaCy's -1 for "does not start a sentence" looks like this.
_INSIDE = numpy.uint64(2**64 - 1)


def write_sentences(doc: Doc) -> None:
    """Mark the Analysis's sentences on the tokens. Marks that are already set, and a parser's, stay."""
    store = store_of(doc)
    store.marks = None
    is_marked = doc.has_annotation("SENT_START") and len(doc) > 1
    if not len(doc) or (is_marked and doc.has_annotation("DEP")):
        return
    offsets = doc.to_array(IDX).data
    tokens = [bisect_right(offsets, start) - 1 for start in (store.analysis.sentences or ())[1:]]
    if is_marked:
        marks = doc.to_array(SENT_START)
        marks[[token for token in tokens if not marks[token]]] = 1
        marks[marks == 0] = _INSIDE
    else:
        cells = array("q", [-1]) * len(offsets)
        for token in (0, *tokens):
            cells[token] = 1
        marks = numpy.frombuffer(cells, numpy.uint64)
        store.marks, store.has_own_sentences = cells.tobytes(), True
    doc.from_array([SENT_START], marks)  # type: ignore[arg-type]


def with_sentences(doc: Doc) -> Analysis:
    """The Doc's Analysis with the Doc's sentences, whether or not a component has marked any."""
    store = store_of(doc)
    store.take_edits()
    analysis, marks = store.analysis, doc.to_array(SENT_START)
    if marks.tobytes() != store.marks:
        words = analysis.words
        firsts = {bisect_left(words.starts, start) for start in doc.to_array(IDX)[marks == 1].tolist()}
        if not store.has_own_sentences:
            # A parser or spaCy's sentencizer runs list items together, and a negation would cross them.
            firsts.update(sentence_starts(words))
        analysis.set_sentences(sorted(firsts - {len(words.starts)}))
        store.marks = marks.tobytes()
    return analysis
