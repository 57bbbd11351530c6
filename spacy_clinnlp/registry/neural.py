"""The neural architectures, and the factories of the components that run a pretrained transformer."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal

from spacy.language import Language
from spacy.util import registry
from thinc.api import Model

_TOKEN_SCORER = {
    "@architectures": "clinnlp.TokenScorer.v1",
    "embed": {"@architectures": "clinnlp.Transformer.v1", "name": "distilbert/distilbert-base-uncased"},
}


@registry.architectures("clinnlp.TextClassifier.v1")
def build_classifier(
    embed: Model,
    exclusive_classes: bool,
    mix: Model | None = None,
    pool: list[str] = ["max", "mean"],  # noqa: B006 (spaCy copies defaults into the config)
    read: Literal["tokens", "redacted", "terms"] = "tokens",
    spatial_dropout: float = 0.0,
) -> Model:
    """A model for spaCy's `textcat` (exclusive classes) or `textcat_multilabel`."""
    from spacy_clinnlp.ml.neural import networks

    return networks.build_classifier(embed, mix, pool, read, spatial_dropout, exclusive_classes)


@registry.architectures("clinnlp.WordEmbed.v1")
def build_word_embed(
    width: int = 64,
    rows: int = 50_000,
    subwords: bool = True,
    vectors: str | None = None,
    max_vectors: int = 100_000,
    tune_vectors: bool = False,
) -> Model:
    from spacy_clinnlp.ml.neural import embedding

    return embedding.build_word_embed(width, rows, subwords, vectors, max_vectors, tune_vectors)


@registry.architectures("clinnlp.CNN.v1")
def build_cnn(width: int = 128, depth: int = 1, window: int = 1) -> Model:
    from spacy_clinnlp.ml.neural import networks

    return networks.build_cnn(width, depth, window)


@registry.architectures("clinnlp.Recurrent.v1")
def build_recurrent(
    cell: Literal["GRU", "LSTM"],
    width: int = 64,
    depth: int = 1,
    bidirectional: bool = True,
    recurrent_dropout: float = 0.0,
) -> Model:
    from spacy_clinnlp.ml.neural.pretrained import require_extra

    require_extra("clinnlp.Recurrent.v1")
    from spacy_clinnlp.ml.neural import recurrent

    return recurrent.build_recurrent(cell, width, depth, bidirectional, recurrent_dropout)


@registry.architectures("clinnlp.Transformer.v1")
def build_transformer(
    name: str, window: int = 256, bfloat16: bool = False, tune_embeddings: bool = False
) -> Model:
    from spacy_clinnlp.ml.neural.pretrained import require_extra

    require_extra("clinnlp.Transformer.v1")
    from spacy_clinnlp.ml.neural.encoder import build_encoder

    return build_encoder(name, window, bfloat16, tune_embeddings)


@registry.architectures("clinnlp.TokenScorer.v1")
def build_token_scorer(embed: Model) -> Model:
    from spacy_clinnlp.ml.neural import networks

    return networks.build_token_scorer(embed)


@registry.batchers("clinnlp.batch_by_length.v1")
def batch_by_length(words: int = 20_000, texts: int | None = None) -> Callable:
    from spacy_clinnlp.ml.batching import shuffled_batches

    return partial(shuffled_batches, words=words, texts=texts)


@Language.factory(
    "clinnlp_neural_chunker",
    assigns=["doc.spans"],
    default_config={"model": _TOKEN_SCORER, "scorer": {"@scorers": "clinnlp.chunk_scorer.v1"}},
    default_score_weights={"chunks_f": 1.0},
)
def make_neural_chunker(nlp: Language, name: str, model: Model, scorer: Callable | None) -> Any:
    from spacy_clinnlp.pipeline.neural.tagger import NeuralChunker
    from spacy_clinnlp.pipeline.tagging.chunker import serve_noun_chunks

    serve_noun_chunks(nlp)
    return NeuralChunker(nlp.vocab, model, name, scorer)


@Language.factory(
    "clinnlp_neural_roles",
    assigns=["doc.spans"],
    default_config={"model": _TOKEN_SCORER, "scorer": {"@scorers": "clinnlp.role_scorer.v1"}},
    default_score_weights={"roles_f": 1.0},
)
def make_neural_roles(nlp: Language, name: str, model: Model, scorer: Callable | None) -> Any:
    from spacy_clinnlp.pipeline.neural.tagger import NeuralRoles

    return NeuralRoles(nlp.vocab, model, name, scorer)


@Language.factory(
    "clinnlp_zero_shot",
    assigns=["doc.cats"],
    default_config={
        "model": "facebook/bart-large-mnli",
        "hypotheses": {},
        "exclusive_classes": False,
        "sections": [],
    },
)
def make_zero_shot(
    nlp: Language,
    name: str,
    model: str,
    hypotheses: dict[str, str],
    exclusive_classes: bool,
    sections: list[str],
) -> Any:
    from spacy_clinnlp.pipeline.neural.zero_shot import ZeroShot

    return ZeroShot(name, model, hypotheses, exclusive_classes, sections)


@Language.factory(
    "clinnlp_answers",
    assigns=["doc.spans"],
    default_config={"model": "deepset/roberta-base-squad2", "questions": {}, "threshold": 0.1},
)
def make_answers(nlp: Language, name: str, model: str, questions: dict[str, str], threshold: float) -> Any:
    from spacy_clinnlp.pipeline.neural.answers import Answers

    return Answers(name, model, questions, threshold)


@Language.factory(
    "clinnlp_generate",
    requires=["doc._.redacted"],
    assigns=["doc._.generated"],
    default_config={
        "model": "google/flan-t5-small",
        "prompt": "Summarize: {text}",
        "turns": [],
        "max_new_tokens": 128,
        "options": {},
    },
)
def make_generate(
    nlp: Language,
    name: str,
    model: str,
    prompt: str,
    turns: list[dict[str, str]],
    max_new_tokens: int,
    options: dict[str, Any],
) -> Any:
    from spacy_clinnlp.pipeline.neural.generate import Generate

    return Generate(name, model, prompt, turns, max_new_tokens, options)
