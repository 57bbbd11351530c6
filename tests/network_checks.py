"""What every neural classifier must do, for the suites with and without PyTorch to inherit."""

import pickle
import random
from pathlib import Path

import numpy as np
import pytest
import spacy
from spacy.training import Example
from thinc.api import Adam, fix_random_seed

CONFIGS = Path(__file__).parents[1] / "configs"
FINDINGS = ["effusion", "nodule", "fracture"]


def invented_reports():
    """Short texts, each with the finding that it names."""
    chance = random.Random(0)
    for finding in FINDINGS * 8:
        words = [
            *chance.choices(["the", "left", "right", "small", "is", "seen"], k=chance.randrange(7)),
            finding,
        ]
        chance.shuffle(words)
        yield " ".join(words), {label: float(label == finding) for label in FINDINGS}


def train_classifier(*, factory="textcat_multilabel", steps=40, **model):
    fix_random_seed(0)
    nlp = spacy.blank("en_clinnlp")
    settings = {
        "@architectures": "clinnlp.TextClassifier.v1",
        "exclusive_classes": factory == "textcat",
        "embed": {"@architectures": "clinnlp.WordEmbed.v1", "width": 16, "rows": 500},
    }
    nlp.add_pipe(factory, "classifier", config={"model": settings | model})
    examples = [Example.from_dict(nlp.make_doc(text), {"cats": cats}) for text, cats in invented_reports()]
    nlp.initialize(lambda: examples)
    optimizer = Adam(0.03, use_averages=False)
    for _ in range(steps):
        nlp.update(examples, sgd=optimizer)
    return nlp


def scores(nlp, texts):
    return np.array([[doc.cats[label] for label in FINDINGS] for doc in nlp.pipe(texts)])


class ClassifierChecks:
    """Subclasses give a `mix` fixture: the config of the part between embedding and pooling, or None."""

    @pytest.fixture(scope="class")
    @classmethod
    def trained(cls, mix):
        return train_classifier(mix=mix, pool=["max", "mean", "last"], spatial_dropout=0.1)

    def test_it_learns(self, trained):
        texts, cats = zip(*invented_reports(), strict=True)
        np.testing.assert_allclose(scores(trained, texts), [list(row.values()) for row in cats], atol=0.2)

    def test_a_score_does_not_depend_on_the_batch(self, trained):
        texts = ["left nodule is seen", "", "fracture", " \n", "the right " * 40 + "effusion", "unseen words"]
        alone = np.vstack([scores(trained, [text]) for text in texts])
        np.testing.assert_allclose(scores(trained, texts), alone, atol=1e-5)
        assert not alone[1].any()

    def test_a_text_of_100_000_words_gets_a_score_beside_short_ones(self, trained):
        found = scores(trained, ["the left " * 50_000, *["nodule"] * 500])
        assert np.isfinite(found).all()
        assert found[1:].argmax(axis=1).tolist() == [1] * 500

    def test_it_reloads_with_the_same_scores_and_saves_no_word(self, trained, tmp_path):
        texts = ["small nodule in Quarrington", "effusion"]
        before = scores(trained, texts)
        trained.to_disk(tmp_path)
        for copy in spacy.load(tmp_path), pickle.loads(pickle.dumps(trained)):
            np.testing.assert_allclose(scores(copy, texts), before, atol=1e-6)
        assert not any(b"uarrington" in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())

    def test_its_gradients_agree_with_finite_differences(self, mix):
        if mix and "recurrent_dropout" in mix:
            mix = mix | {"recurrent_dropout": 0.0}
        nlp = train_classifier(mix=mix, pool=["mean", "last"], steps=4)
        model = nlp.get_pipe("classifier").model
        docs = [nlp.make_doc(text) for text in ("small left nodule is seen", "fracture", "the effusion is")]
        predicted, backprop = model.begin_update(docs)
        backprop(predicted - 1)
        weights = [(node, name) for node in model.walk() for name in node.grad_names]
        assert len(weights) >= 3
        for node, name in weights:
            start, gradient = node.get_param(name).copy(), node.get_grad(name)
            step, losses = 2e-3 * gradient / np.linalg.norm(gradient), []
            for value in start + step, start - step, start:
                node.set_param(name, value)
                losses.append(-np.log(model.predict(docs), dtype=float).sum())
            assert losses[0] - losses[1] == pytest.approx(2 * (gradient * step).sum(), rel=0.05), (
                node.name,
                name,
            )
