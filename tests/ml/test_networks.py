import subprocess
import sys

import numpy as np
import pytest
import spacy
from spacy.training import Example
from thinc.api import Ragged

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.ml.neural import pretrained
from spacy_clinnlp.ml.neural.networks import build_spatial_dropout, read_words
from tests.network_checks import CONFIGS, ClassifierChecks, scores, train_classifier

GLOVE = "effusion 1 0 0\nnodule 0 1 0\nfracture 0 0 1\nMass 0 1 0\nmass 1 0 0\n"


class TestCoreClassifiers(ClassifierChecks):
    @pytest.fixture(
        scope="class",
        params=[None, {"@architectures": "clinnlp.CNN.v1", "width": 16, "depth": 2}],
        ids=["cbow", "cnn"],
    )
    @classmethod
    def mix(cls, request):
        return request.param


def with_vectors(path, **settings):
    return train_classifier(
        embed={"@architectures": "clinnlp.WordEmbed.v1", "width": 0, "vectors": path, **settings}
    )


def vector_table(nlp):
    words = next(node for node in nlp.get_pipe("classifier").model.walk() if node.name == "pretrained_words")
    return words.layers[0].get_param("E")


def test_exclusive_classes_sum_to_one():
    found = scores(train_classifier(factory="textcat"), ["left nodule", "fracture"])
    assert found.argmax(axis=1).tolist() == [1, 2]
    np.testing.assert_allclose(found.sum(axis=1), 1, atol=1e-5)


@pytest.mark.parametrize("header", ["", "5 3\n"], ids=["glove", "fasttext"])
def test_vectors_carry_a_label_to_an_unseen_word_and_are_saved(tmp_path, header):
    file = tmp_path / "vectors.txt"
    file.write_text(header + GLOVE)
    with_vectors(str(file)).to_disk(tmp_path / "model")
    file.unlink()
    found = scores(spacy.load(tmp_path / "model"), ["small MASS", "small nodule"])
    assert found[0, 1] > 0.5
    np.testing.assert_allclose(found[0], found[1], atol=1e-6)


def test_vectors_change_only_if_tuned(tmp_path):
    file = tmp_path / "vectors.txt"
    file.write_text(GLOVE)
    assert np.count_nonzero(vector_table(with_vectors(str(file)))) == 4
    assert np.count_nonzero(vector_table(with_vectors(str(file), tune_vectors=True))) > 4


@pytest.mark.parametrize(
    "content", [None, b"", b"a 1 2\nb 1\n", b"not a table of vectors\n", b"\x80\x04\x00"]
)
def test_a_bad_file_of_vectors_is_named(tmp_path, content):
    file = tmp_path / "vectors.txt"
    if content is not None:
        file.write_bytes(content)
    with pytest.raises(InputError, match=r"vectors\.txt"):
        with_vectors(str(file))


def test_spatial_dropout_drops_a_dimension_from_a_whole_text():
    dropped, _ = build_spatial_dropout(0.5).begin_update(Ragged(np.ones((5, 64), "f"), np.array([3, 2], "i")))
    assert len(np.unique(dropped.data, axis=0)) == 2
    assert set(dropped.data.ravel()) == {0, 2}


def test_a_model_can_read_terms_or_redacted_words(nlp):
    doc = nlp("Seen by Dr. Quarrington. No effusion.")
    assert "NEGEX_effusion" in read_words(doc, "terms")
    assert read_words(doc, "redacted")[-5:] == ["XXXX", ".", "No", "effusion", "."]
    with pytest.raises(InputError, match="clinnlp_negation_prefix"):
        read_words(nlp.make_doc("No effusion."), "terms")


def test_the_report_config_tells_a_finding_from_its_denial():
    config = spacy.util.load_config(CONFIGS / "neural" / "reports.cfg")
    nlp = spacy.util.load_model_from_config(config, auto_fill=True)
    texts = {"Effusion. No nodule.": 1.0, "No effusion. Nodule.": 0.0}
    examples = [Example.from_dict(nlp.make_doc(text), {"cats": {"wet": wet}}) for text, wet in texts.items()]
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(20):
        nlp.update(examples, sgd=optimizer, annotates=config["training"]["annotating_components"])
    assert nlp("No nodule. Effusion.").cats["wet"] > 0.5 > nlp("Nodule. No effusion.").cats["wet"]


@pytest.mark.parametrize(
    "name",
    ["neural/gru", "neural/lstm", "transformers/reports", "transformers/chunker", "transformers/roles"],
)
def test_a_config_that_needs_the_extra_says_so(monkeypatch, name):
    monkeypatch.setattr(pretrained, "find_spec", lambda module: None)
    with pytest.raises(InputError, match=r"pip install .*\[transformers\]"):
        spacy.util.load_model_from_config(spacy.util.load_config(CONFIGS / f"{name}.cfg"), auto_fill=True)


@pytest.mark.parametrize("factory", ["clinnlp_zero_shot", "clinnlp_answers", "clinnlp_generate"])
def test_a_component_that_needs_the_extra_says_so(monkeypatch, factory):
    monkeypatch.setattr(pretrained, "find_spec", lambda module: None)
    with pytest.raises(InputError, match=r"pip install .*\[transformers\]"):
        spacy.blank("en").add_pipe(factory)


def test_the_core_configs_never_import_pytorch():
    script = """
import sys, spacy
for name in "torch", "transformers", "spacy_transformers":
    sys.modules[name] = None  # from here on, importing it fails
for path in sys.argv[1:]:
    nlp = spacy.util.load_model_from_config(spacy.util.load_config(path), auto_fill=True)
    nlp.get_pipe("textcat_multilabel").add_label("x")
    nlp.initialize()
    print(nlp("One text.").cats)
"""
    paths = [CONFIGS / "neural" / f"{name}.cfg" for name in ("cbow", "cnn")]
    run = subprocess.run([sys.executable, "-c", script, *paths], capture_output=True, text=True)
    assert run.stdout.split("\n")[:2] == ["{'x': 0.5}"] * 2, run.stderr
