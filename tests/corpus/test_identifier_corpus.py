"""The passages that redaction's tagger learns from, and its training. Every person here is invented."""

import json
from pathlib import Path

import pytest

from spacy_clinnlp.analysis import Analysis
from spacy_clinnlp.corpus.identifiers.learning import learn_anew
from spacy_clinnlp.corpus.identifiers.marked import PASSAGES, Piece, read_passages, text_of
from spacy_clinnlp.corpus.identifiers.public import PublicText, posts, queries, transcription
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.text.identifiers.finder import Choices, Finder
from spacy_clinnlp.text.identifiers.lexicon import shipped_lexicon
from spacy_clinnlp.text.identifiers.marks import Marker

MEASURED = Path(__file__).parents[2] / "benchmarks" / "accuracy" / "redaction_texts"


def test_the_corpus_is_large_and_holds_no_passage_that_is_measured_on():
    learnt = set(map(text_of, read_passages(PASSAGES)))
    files = [*MEASURED.glob("development_*.txt"), *MEASURED.glob("unread_*.txt")]
    measured = {text_of(passage) for file in files for passage in read_passages(file)}
    assert len(learnt) >= 2000
    assert measured and len(learnt & measured) == 0


def test_a_short_training_already_finds_a_name():
    passages = read_passages(PASSAGES / "radiology_3.txt")
    weights = learn_anew(passages, PublicText([], [], [], []), shipped_lexicon(), share=0.01)
    text = "The lungs are clear. Discussed with Dr. Zyxtrovich."
    (found,) = Finder(weights=weights).find([Analysis(text)], Choices(threshold=0.4))
    assert [text[one.start : one.end] for one in found] == ["Zyxtrovich"]


def test_a_bad_mark_is_refused_without_quoting_it(tmp_path):
    path = tmp_path / "marked.txt"
    path.write_text("Clear lungs.\n----\nSeen by [[Zyxtrovich|name]].", encoding="utf-8")
    with pytest.raises(InputError, match="passage 2") as caught:
        read_passages(path)
    assert "Zyxtrovich" not in str(caught.value)


def test_public_sets_become_passages():
    (post,) = posts("met\tO\nAda\tB-person\nBrandt\tI-person\n!\tO\n")
    assert text_of(post) == "met Ada Brandt!" and Piece("Ada Brandt", "name") in post
    tag = json.dumps({"identifier_type": "NAME", "value": "Ada B."})
    (query,) = queries(f"===QUERY===\nDose for Ada B.?\n===PHI_TAGS===\n{tag}\n")
    assert query == [Piece("Dose for "), Piece("Ada B.", "name"), Piece("?")]
    note = transcription("Seen by Dr. Brandt today.", Marker([], shipped_lexicon()))
    assert Piece("Dr. Brandt", "unknown") in note
