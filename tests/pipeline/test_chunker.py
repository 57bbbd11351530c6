import pickle

import pytest
import spacy
from spacy.tokens import Doc, DocBin
from spacy.training import Example

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.storing.groups import write_spans


def with_chunker(lang="en_clinnlp", **config):
    nlp = spacy.blank(lang)
    nlp.add_pipe("clinnlp_chunker", config=config)
    return nlp


@pytest.fixture(scope="module")
def chunker():
    return with_chunker(noun_phrases=True, proper_nouns="NAME")


def shown(doc):
    return " ".join(f"[{span.label_} {span.text}]" for span in doc.spans["chunks"])


@pytest.mark.parametrize(
    "marked",
    [
        "[NP No acute disease].",
        "[NP NO ACUTE CARDIOPULMONARY ABNORMALITY].",
        "[NP The lungs] [VP are] [ADJP clear].",
        "[NP Lungs] [ADJP clear].",
        "[NP Small well-defined lucency] [PP in] [NP the distal radius].",
        "[NP A chondroid lesion] [VP is again seen] [PP at] [NP L4-L5].",
        "[NP Dr. Quill] [VP reviewed] [NP the 5mm T2/FLAIR lesion].",
        "[NP She] [VP doesn't have] [NP any vertigo].",
    ],
)
@pytest.mark.parametrize("lang", ["en_clinnlp", "en"])
def test_the_shipped_weights_chunk_report_fragments(chunker, marked, lang):
    text = " ".join(word.rstrip("]") for word in marked.replace("].", ".").split() if word[0] != "[")
    doc = chunker(spacy.blank(lang).make_doc(text))
    assert shown(doc) + "." == marked


def test_a_chunk_neither_starts_with_white_space_nor_crosses_a_sentence(chunker):
    doc = chunker("  Small   right effusion.\n\n\tStable cardiomegaly. ")
    assert shown(doc) == "[NP Small   right effusion] [NP Stable cardiomegaly]"


def test_a_batch_gives_what_single_texts_give(chunker):
    texts = ["No mass", "", " ", "\n\n", ".", "-", "a-", "n't", "is seen in", "肺 结节 😀", "Mild edema."] * 4
    assert [shown(doc) for doc in chunker.pipe(texts)] == [shown(chunker(text)) for text in texts]


def test_chunks_serve_noun_chunks_after_a_save_and_a_merge(chunker):
    doc = chunker("The heart is near the left lung.")
    [doc] = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(chunker.vocab)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:2])
    assert [span.text for span in doc.noun_chunks] == ["The heart", "the left lung"]


def test_a_parse_still_decides_noun_chunks(chunker):
    parse = {"heads": [1, 1], "deps": ["nsubj", "ROOT"], "pos": ["NOUN", "VERB"]}
    doc = chunker(Doc(chunker.vocab, ["Pleural", "effusion"], **parse))
    assert (shown(doc), [span.text for span in doc.noun_chunks]) == ("[NP Pleural effusion]", ["Pleural"])


def test_noun_phrases_go_through_assertion():
    nlp = with_chunker(noun_phrases=True)
    nlp.add_pipe("clinnlp_assertion", config={"span_groups": ["noun_phrases"]})
    doc = nlp(
        "There is no glenoid dysplasia or os acromiale. He has hepatitis A. A possible chordoma is seen."
    )
    found = [(span.text, span._.is_negated, span._.is_uncertain) for span in doc.spans["noun_phrases"]]
    assert found == [
        ("glenoid dysplasia", True, False),
        ("os acromiale", True, False),
        ("hepatitis A", False, False),
        ("chordoma", False, True),
    ]


def test_enabling_it_in_the_default_pipeline_changes_no_finding(nlp):
    enabled = spacy.load("spacy_clinnlp")
    enabled.enable_pipe("clinnlp_chunker")
    text = "A focal area of scarring or mild atelectasis. Shoulder subluxation/dislocation. No os trigonum."
    doc, plain = enabled(text), nlp(text)
    assert "chunks" not in plain.spans and doc.spans["noun_phrases"][-1]._.is_negated
    assert doc._.labels == plain._.labels


def test_proper_nouns_become_entities_where_none_stands(chunker):
    doc = chunker.make_doc("She was seen by Marta Quill at Birchfield Hospital.")
    doc.ents = [doc.char_span(31, 50, "ORG")]
    assert [(span.text, span.label_) for span in chunker(chunker(doc)).ents] == [
        ("Marta Quill", "NAME"),
        ("Birchfield Hospital", "ORG"),
    ]


def trained(**config):
    """One word whose chunk only its POS tag can tell."""
    nlp = with_chunker(**config)
    examples = []
    for tag, kind in [("NN", "NP"), ("NN", "NP"), ("VB", "VP")] * 8:
        gold = Doc(nlp.vocab, ["scan", "."], tags=[tag, "."])
        write_spans(gold, "chunks", [(0, 4, kind)])
        examples.append(Example(gold, gold))
    nlp.initialize(lambda: examples)
    return nlp


def test_pos_tags_are_used_where_they_are_known():
    nlp = trained(tagger={"margin": 0})
    tagged = [Doc(nlp.vocab, ["scan", "."], tags=tags) for tags in (["VB", "."], None, ["VERB", "PUNCT"])]
    assert [shown(doc) for doc in nlp.pipe(tagged)] == ["[VP scan]", "[NP scan]", "[NP scan]"]


def test_a_model_with_no_pos_tagger_says_that_it_needs_tags():
    with pytest.raises(InputError, match="needs a tagger before it"):
        trained(pos_tagger=None)("scan.")


def test_prediction_ignores_chunks_that_are_already_there(chunker):
    doc = chunker.make_doc("No acute disease.")
    write_spans(doc, "chunks", [(0, 2, "VP")])
    assert shown(chunker(doc)) == "[NP No acute disease]"


def test_trained_weights_are_saved_and_take_the_place_of_the_shipped_ones(tmp_path):
    nlp = trained()
    nlp.to_disk(tmp_path)
    for loaded in spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp)):
        assert loaded.get_pipe("clinnlp_chunker").labels == ("NP", "VP")
        assert shown(loaded("scan.")) == "[NP scan]"


def test_a_disabled_chunker_saves_its_weights_without_unpacking_them(tmp_path):
    nlp = with_chunker()
    pipe = nlp.get_pipe("clinnlp_chunker")
    nlp.disable_pipe("clinnlp_chunker")
    nlp.to_disk(tmp_path)
    assert pipe._model is None
    assert (tmp_path / "clinnlp_chunker" / "weights.bin").read_bytes() == pipe.shipped.read_bytes()
    assert pipe.shipped.stat().st_size < 4_000_000


def test_damaged_weights_are_named():
    nlp = with_chunker()
    pipe = nlp.get_pipe("clinnlp_chunker")
    pipe.from_bytes(pipe.to_bytes()[:5000])
    with pytest.raises(InputError, match=r"weights\.bin is damaged"):
        nlp("No mass.")


def test_training_data_without_chunks_is_refused():
    nlp = with_chunker()
    with pytest.raises(InputError, match="no training Doc has"):
        nlp.initialize(lambda: [Example.from_dict(nlp.make_doc(text), {}) for text in ("a", "b")])
