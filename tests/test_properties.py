"""Seeded checks that hold for any text."""

from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_clinnlp.jobs.engine import Engine
from spacy_clinnlp.storing.saved_form import to_saved
from spacy_clinnlp.storing.store import analysis_of
from spacy_clinnlp.words import Words

WORDS = """
no not seen is or and the of with , . : ; ? ( ) [ ] - / 1 2. 5mm 1.5 x cm but which if history mother None
FINDINGS IMPRESSION: Lungs heart enlarged left right effusion nodule mass versus resolved recommend CT
3/4/2021 XXXX ² İ e\u0301
"""
PIECES = [*WORDS.split(), "Dr. Quill", "cannot be excluded", "\n", "\n\n", "\r\n", "\t"]
clinical = st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from([" ", " ", ""])), max_size=25).map(
    lambda pairs: "".join(piece + gap for piece, gap in pairs)
)
texts = st.text() | clinical
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=600)


@seeded
@given(texts)
def test_words_are_the_text_without_its_white_space(text):
    words = Words(text)
    assert [text[start:end] for start, end in zip(words.starts, words.ends, strict=True)] == words.cased
    assert "".join(words.cased) == "".join(text.split())
    assert len(words.lower) == len(words.cased)


@seeded
@given(text=texts)
def test_the_pipeline_keeps_the_text_and_writes_valid_spans(nlp, text):
    doc = nlp(text)
    assert doc.text == text
    assert "".join(sentence.text_with_ws for sentence in doc.sents) == text
    for group in doc.spans.values():
        for span in group:
            assert span.text.strip()
            assert span.text == text[span.start_char : span.end_char]
            assert all(0 <= cue.start < cue.end <= len(text) for cue in span._.cues)
    sections = list(doc.spans["sections"])
    assert all(one.end <= other.start for one, other in pairwise(sections))
    assert set(doc._.evidence) - {"abnormal"} == set(doc._.labels)
    assert len(doc._.terms) == len(analysis_of(doc).term_starts)


@seeded
@given(texts)
def test_the_engine_reads_as_spacy_does_with_no_doc(nlp, text):
    engine = Engine(lambda: nlp, with_terms=True)
    assert engine.stages
    assert to_saved(engine.read_text(text)) == to_saved(analysis_of(nlp(text)))
