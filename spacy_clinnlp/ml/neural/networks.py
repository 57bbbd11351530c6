"""Whole Thinc models, put together from parts that embed words, mix them and pool them."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

from spacy.tokens import Doc
from thinc import api as layers
from thinc.api import Model
from thinc.types import Floats2d, Ragged

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.ml.batching import groups_by_length
from spacy_clinnlp.words import WORD

POOLS = {"max": layers.reduce_max, "mean": layers.reduce_mean, "last": layers.reduce_last}

_WORDS_AT_ONCE = 20_000
# What a model reads of a text that has no word.
_BLANK = ["."]


def require_positive(architecture: str, **sizes: int) -> None:
    for name, size in sizes.items():
        if size < 1:
            raise InputError(f"{architecture}: {name} must be 1 or more.")


def read_words(doc: Doc, source: str) -> list[str]:
    """The Doc's "tokens", the words of its "redacted" text, or its negation-prefixed "terms"."""
    if source == "tokens":
        return [token.text for token in doc if not token.is_space]
    found = doc._.get(source) if Doc.has_extension(source) else None
    if found is None:
        component = "clinnlp_redact" if source == "redacted" else "clinnlp_negation_prefix"
        raise InputError(
            f'read = "{source}" needs {component} before it, and in training.annotating_components.'
        )
    return WORD.findall(found) if source == "redacted" else found


def build_classifier(
    embed: Model,
    mix: Model | None,
    pool: Sequence[str],
    read: str,
    spatial_dropout: float,
    exclusive_classes: bool,
) -> Model[list[Doc], Floats2d]:
    if not pool or not set(pool) <= POOLS.keys():
        raise InputError(f"pool must list one or more of {', '.join(POOLS)}.")
    mix = layers.noop() if mix is None else mix
    pools: list[Model] = [POOLS[name]() for name in pool]
    if "last" in pool and mix.attrs.get("bidirectional"):
        # The pass that reads backwards ends at the first word.
        pools.append(layers.reduce_first())
    body: Model = layers.chain(
        embed,
        layers.list2ragged(),
        build_spatial_dropout(spatial_dropout),
        mix,
        layers.concatenate(*pools),
        layers.Dropout(),
    )
    output = layers.Linear(init_W=layers.zero_init)
    return Model(
        "clinnlp_classifier",
        _classify,
        init=_init_classifier,
        layers=[body, output],
        refs={"output_layer": output},
        attrs={"read": read, "multi_label": not exclusive_classes},
    )


def _init_classifier(model: Model, X: Any = None, Y: Any = None) -> None:
    # spaCy's sample is of gold Docs, which no earlier component has read.
    body, output = model.layers
    body.initialize(X=[_BLANK])
    output.initialize(X=body.predict([_BLANK]), Y=Y)


def _classify(model: Model, docs: list[Doc], is_train: bool) -> tuple[Floats2d, Callable]:
    ops, (body, output) = model.ops, model.layers
    texts = [read_words(doc, model.attrs["read"]) or _BLANK for doc in docs]
    pooled = ops.alloc2f(len(docs), output.get_dim("nI"))
    callbacks = []
    for group in groups_by_length(range(len(texts)), lambda index: len(texts[index]), _WORDS_AT_ONCE):
        rows = ops.asarray1i(group)
        pooled[rows], callback = body([texts[index] for index in group], is_train)
        if is_train:
            callbacks.append((rows, callback))
    logits, backprop_output = output(pooled, is_train)
    scores = ops.sigmoid(logits) if model.attrs["multi_label"] else ops.softmax(logits)

    def backprop(d_scores: Floats2d) -> list:
        # spaCy sends scores minus truths, which is the gradient of the cross-entropy at the logits.
        d_pooled = backprop_output(d_scores)
        for rows, callback in callbacks:
            callback(d_pooled[rows])
        return []

    # spaCy gives zeros to a batch of empty Docs without asking the model, so they get zeros in any batch.
    return scores * ops.asarray2f([[float(len(doc) > 0)] for doc in docs]), backprop


def build_cnn(width: int, depth: int, window: int) -> Model[Ragged, Ragged]:
    """On Ragged input a window stops at the ends of its text."""
    require_positive("clinnlp.CNN.v1", width=width, depth=depth, window=window)
    blocks: list[Model] = [
        layers.chain(layers.expand_window(window), layers.with_array(layers.Relu(width)))
        for _ in range(depth)
    ]
    return reduce(layers.chain, blocks)


def build_spatial_dropout(rate: float) -> Model[Ragged, Ragged]:
    """Drop the same dimensions from every word of a text, so that its neighbours cannot fill them in."""
    return Model("spatial_dropout", _drop_dimensions, attrs={"rate": rate})


def _drop_dimensions(model: Model, texts: Ragged, is_train: bool) -> tuple[Ragged, Callable]:
    if not is_train:
        return texts, lambda d_texts: d_texts
    kept: Any = model.ops.get_dropout_mask((len(texts.lengths), texts.data.shape[1]), model.attrs["rate"])
    mask = model.ops.backprop_reduce_sum(model.ops.asarray2f(kept), texts.lengths)

    def drop(rows: Ragged) -> Ragged:
        return Ragged(rows.data * mask, rows.lengths)

    return drop(texts), drop


def build_token_scorer(embed: Model) -> Model[list[list[str]], list[Floats2d]]:
    """For each word, an unnormalized score for each tag."""
    return layers.chain(embed, layers.with_array(layers.Linear()))
