"""The three transformer configs, trained for a few steps by `spacy train` on a small real encoder."""

import numpy as np
import pytest
import spacy
from spacy.cli.train import train
from spacy.tokens import DocBin, Span

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.ml.neural.encoder import build_encoder, cut_windows
from tests.network_checks import CONFIGS

SMALL = "sentence-transformers/all-MiniLM-L6-v2"
THINGS = ["nodule", "mass", "effusion", "fracture"]


def fine_tune(folder, name, docs):
    DocBin(docs=docs).to_disk(folder / "data.spacy")
    overrides = {
        "paths.train": str(folder / "data.spacy"),
        "paths.dev": str(folder / "data.spacy"),
        "vars.model": SMALL,
        "vars.steps": 20,
        "training.eval_frequency": 20,
        "training.optimizer.learn_rate.warmup_steps": 2,
        "training.optimizer.learn_rate.initial_rate": 3e-4,
    }
    train(CONFIGS / "transformers" / f"{name}.cfg", folder, overrides=overrides)
    nlp = spacy.load(folder / "model-best")
    nlp("Mr. Quarrington is invented.")
    nlp.to_disk(folder / "again")
    for file in (folder / "again").rglob("*"):
        if file.is_file():
            content = file.read_bytes()
            assert not any(secret.encode() in content for secret in ("uarrington", str(folder), ".cache/")), (
                file
            )
    return nlp


def marked(text, key, spans):
    doc = spacy.blank("en_clinnlp")(text)
    doc.spans[key] = [Span(doc, *span) for span in spans]
    return doc


def labelled(doc, key):
    return [(span.label_, span.text) for span in doc.spans[key]]


def test_the_chunker_writes_chunks_sentence_by_sentence(tmp_path):
    chunks = [(0, 3, "NP"), (3, 5, "VP")]
    nlp = fine_tune(
        tmp_path, "chunker", [marked(f"A small {thing} is seen.", "chunks", chunks) for thing in THINGS]
    )
    long, empty, blank, word = nlp.pipe(["A large  cyst is noted. A new mass is seen.", "", " \n", "mass"])
    assert [text for _, text in labelled(long, "chunks")] == [
        "A large  cyst",
        "is noted",
        "A new mass",
        "is seen",
    ]
    assert [label for label, _ in labelled(long, "chunks")] == ["NP", "VP"] * 2
    assert [span.text for span in long.noun_chunks] == ["A large  cyst", "A new mass"]
    assert labelled(empty, "chunks") == labelled(blank, "chunks") == labelled(nlp(""), "chunks") == []
    assert len(word.spans["chunks"]) <= 1


def test_the_role_model_labels_each_sentence(tmp_path):
    roles = [(0, 4, "indication"), (4, 9, "findings")]
    docs = [marked(f"Cough and fever. A {thing} is seen.", "roles", roles) for thing in THINGS]
    for doc in docs:
        doc[4].is_sent_start = True
    nlp = fine_tune(tmp_path, "roles", docs)
    doc, empty = nlp.pipe(["Pain and fever. A cyst is seen.", ""])
    assert labelled(doc, "roles") == [("indication", "Pain and fever."), ("findings", "A cyst is seen.")]
    assert labelled(empty, "roles") == []


def test_the_report_classifier_reads_the_redacted_text_to_its_end(tmp_path):
    blank = spacy.blank("en_clinnlp")
    docs = [blank(f"{start} {thing}.") for thing in THINGS for start in ("Large", "No")]
    for doc in docs:
        doc.cats = {"abnormal": float(doc[0].text == "Large")}
    nlp = fine_tune(tmp_path, "reports", docs)

    def score(*texts):
        return [doc.cats["abnormal"] for doc in nlp.pipe(texts)]

    assert score("Large cyst.")[0] > 0.5 > score("No cyst.")[0]
    assert score("Seen by Dr. Quarrington.") == score("Seen by Dr. Abernathy.")
    texts = ["Large cyst.", "", "x", "=" * 3000, "No mass. " * 300, "No mass. " * 300 + "Large cyst."]
    together = score(*texts)
    np.testing.assert_allclose(together, [score(text)[0] for text in texts], atol=1e-4)
    assert together[-1] > together[-2]


@pytest.mark.parametrize("size", [16, 40, 100])
def test_windows_keep_each_word_once_and_fit(size):
    pieces = np.random.default_rng(0).integers(0, 9, 300)
    offsets = np.concatenate([[0], pieces.cumsum()])
    windows = list(cut_windows(0, offsets, size))
    assert [word for part in windows for word in range(part.first, part.last)] == list(range(300))
    assert all(part.start <= part.first < part.last <= part.end for part in windows)
    assert max(offsets[part.end] - offsets[part.start] for part in windows) <= size


def test_words_of_many_pieces_all_get_a_vector():
    encoder = build_encoder(SMALL, 10_000, False, False).initialize()
    (vectors,) = encoder.predict([["q#z%x&j!k?w"] * 120])
    assert np.abs(vectors).sum(axis=1).all()


def test_a_missing_encoder_gives_one_line():
    with pytest.raises(InputError, match="hf download"):
        build_encoder("./no/such/folder", 256, False, False).initialize()


def test_an_untrained_tagger_says_so():
    nlp = spacy.blank("en")
    nlp.add_pipe("clinnlp_neural_roles")
    with pytest.raises(InputError, match="not trained"):
        nlp("Lungs clear.")
