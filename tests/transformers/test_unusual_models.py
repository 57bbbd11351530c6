"""Models that lack a pad token or a limit on length. Their weights are random, so results mean nothing."""

import pytest
import spacy
import transformers

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.ml.neural.encoder import build_encoder

TEXTS = ["There is a nodule.", "The lungs are clear. " * 150]
CONFIGS = {
    "no pad token": lambda: transformers.GPT2Config(n_embd=8, n_layer=1, n_head=1),
    "a limit of -1": lambda: transformers.XLNetConfig(
        vocab_size=50257, d_model=8, n_layer=1, n_head=1, d_inner=8
    ),
    "no limit": lambda: transformers.BloomConfig(vocab_size=50257, hidden_size=8, n_layer=1, n_head=1),
}


@pytest.fixture(params=CONFIGS)
def model(request, tmp_path):
    def model(task):
        transformers.set_seed(0)
        getattr(transformers, f"AutoModel{task}").from_config(CONFIGS[request.param]()).save_pretrained(
            tmp_path
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(
            "distilbert/distilgpt2", model_max_length=int(1e30)
        )
        tokenizer.save_pretrained(tmp_path)
        return str(tmp_path)

    return model


def pipeline(factory, **config):
    nlp = spacy.blank("en_clinnlp")
    nlp.add_pipe("clinnlp_redact")
    nlp.add_pipe(factory, config=config)
    return nlp


def test_classifying(model):
    nlp = pipeline("clinnlp_zero_shot", model=model("ForSequenceClassification"))
    together = [doc.cats["LABEL_0"] for doc in nlp.pipe(TEXTS)]
    assert together == pytest.approx([nlp(text).cats["LABEL_0"] for text in TEXTS], abs=1e-5)


def test_answering(model):
    config = {"model": model("ForQuestionAnswering"), "questions": {"size": "How large?"}, "threshold": 0}
    assert all("answers" in doc.spans for doc in pipeline("clinnlp_answers", **config).pipe(TEXTS))


def test_generating(model):
    nlp = pipeline("clinnlp_generate", model=model("ForCausalLM"), prompt="{text}", max_new_tokens=2)
    assert all(doc._.generated.startswith("[generated]") for doc in nlp.pipe(TEXTS))


def test_encoding(model):
    encoder = build_encoder(model(""), window=128, bfloat16=False, tune_embeddings=False).initialize()
    words = [text.split() for text in TEXTS]
    assert [vectors.shape for vectors in encoder.predict(words)] == [(len(each), 8) for each in words]


def test_several_sequences_each_get_a_line():
    config = {"model": "distilbert/distilgpt2", "prompt": "{text}", "max_new_tokens": 3}
    nlp = pipeline("clinnlp_generate", **config, options={"num_beams": 2, "num_return_sequences": 2})
    texts = ["The heart is", "One, two, three,"]
    together = [doc._.generated for doc in nlp.pipe(texts)]
    assert [text.count("[generated]") for text in together] == [2, 2]
    assert together == [nlp(text)._.generated for text in texts]
    with pytest.raises(InputError, match="num_return_sequences"):
        pipeline("clinnlp_generate", **config, options={"num_return_sequences": 2})(texts[0])
