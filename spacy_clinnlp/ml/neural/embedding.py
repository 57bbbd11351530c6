"""Thinc layers from words to vectors: hashed words and subwords, and pretrained vectors."""

from collections.abc import Callable
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from spacy.strings import hash_string  # type: ignore[attr-defined]
from spacy.training.initialize import read_vectors
from thinc.api import Embed, Model, concatenate, uniform_init
from thinc.types import Floats2d

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.ml.textcat.features import NEGATED

_SUBWORD_SIZES = (3, 4, 5)
# A longer word is a link or a key held down, and its start stands for it.
_SUBWORD_CHARACTERS = 30


def build_word_embed(
    width: int, rows: int, subwords: bool, vectors: str | None, max_vectors: int, tune_vectors: bool
) -> Model[list[list[str]], list[Floats2d]]:
    """Hashed vectors and pretrained ones, side by side. `vectors` is read once, when training starts."""
    table: Model = Embed(width, rows, initializer=partial(uniform_init, lo=-0.02, hi=0.02))
    hashed: Model = Model(
        "hashed_words", _embed_hashed, init=_init_layer, layers=[table], attrs={"subwords": subwords}
    )
    pretrained: Model = Model(
        "pretrained_words",
        _embed_pretrained,
        init=partial(_load_vectors, vectors, max_vectors),
        layers=[Embed()],
        attrs={"tune": tune_vectors, "keys": np.zeros(0, np.uint64)},
    )
    # The layer is there even with no file, because a saved config has forgotten its paths.
    parts = concatenate(hashed, pretrained) if width else pretrained
    return Model("word_embed", _embed_each_once, init=_init_word_embed, layers=[parts])


def _init_layer(model: Model, X: Any = None, Y: Any = None) -> None:
    model.layers[0].initialize()


def _init_word_embed(model: Model, X: Any = None, Y: Any = None) -> None:
    parts = model.layers[0]
    parts.initialize()
    if parts.name == "pretrained_words" and not len(parts.attrs["keys"]):
        raise InputError("clinnlp.WordEmbed.v1 with width = 0 needs a file of word vectors: set `vectors`.")


def _embed_each_once(model: Model, texts: list[list[str]], is_train: bool) -> tuple[list[Floats2d], Callable]:
    ops = model.ops
    numbers: dict[str, int] = {}
    ids = ops.asarray1i([numbers.setdefault(word, len(numbers)) for word in chain.from_iterable(texts)])
    vectors, callback = model.layers[0](list(numbers), is_train)

    def backprop(d_texts: list[Floats2d]) -> list:
        d_vectors = ops.alloc2f(*vectors.shape)
        ops.scatter_add(d_vectors, ids, ops.flatten(d_texts))
        callback(d_vectors)
        return []

    return ops.unflatten(vectors[ids], ops.asarray1i([len(words) for words in texts])), backprop


@lru_cache(maxsize=2**16)
def feature_hashes(word: str, subwords: bool) -> np.ndarray:
    # A negated term shares no feature with the affirmed one.
    mark = NEGATED if word.startswith(NEGATED) else ""
    stem = word.removeprefix(mark)
    features = [f"<{stem.lower()}>"]
    if subwords:
        spelled = features[0][:_SUBWORD_CHARACTERS]
        features += [spelled[i : i + size] for size in _SUBWORD_SIZES for i in range(len(spelled) - size + 1)]
        if stem.isupper():
            features.append("UPPER")
    return np.array([hash_string(mark + feature) for feature in features], np.uint64)


def _embed_hashed(model: Model, words: list[str], is_train: bool) -> tuple[Floats2d, Callable]:
    ops, table = model.ops, model.layers[0]
    hashes = [feature_hashes(word, model.attrs["subwords"]) for word in words]
    counts = ops.asarray1i([len(features) for features in hashes])
    vectors, callback = table(
        ops.asarray1i(np.concatenate(hashes) % np.uint64(table.get_dim("nV"))), is_train
    )
    scale = ops.asarray2f([[len(features) ** -0.5] for features in hashes])

    def backprop(d_words: Floats2d) -> None:
        callback(ops.backprop_reduce_sum(d_words * scale, counts))

    return ops.reduce_sum(vectors, counts) * scale, backprop


def _load_vectors(path: str | None, limit: int, model: Model, X: Any = None, Y: Any = None) -> None:
    if path is None:
        return
    try:
        data, words, _ = read_vectors(Path(path), limit)
    except OSError as error:
        raise InputError(f"Cannot read the word vectors in {path}: {error.strerror}.") from None
    except (ValueError, RuntimeError, AssertionError):
        data, words = np.zeros((0, 0)), []
    if not words or data.shape[1] < 2:
        raise InputError(
            f"{path} is not GloVe or fastText text: UTF-8, each line a word and then its numbers."
        )
    # These files put common words first, so the first spelling of a word is the one to keep.
    keys, rows = np.unique(
        np.array([hash_string(word.lower()) for word in words], np.uint64), return_index=True
    )
    known = data[rows] / (3 * data[rows].std())
    table = model.layers[0]
    table.set_dim("nV", len(keys) + 1)
    table.set_dim("nO", known.shape[1])
    table.set_param("E", model.ops.xp.asarray(np.vstack([known, np.zeros_like(known[:1])])))
    model.attrs["keys"] = keys


def _embed_pretrained(model: Model, words: list[str], is_train: bool) -> tuple[Floats2d, Callable]:
    """Each word's vector, or the last row if it has none, and one more column that marks a negated term."""
    ops, keys = model.ops, model.attrs["keys"]
    if not len(keys):
        return ops.alloc2f(len(words), 0), lambda _: None
    wanted = np.array([hash_string(word.removeprefix(NEGATED).lower()) for word in words], np.uint64)
    rows = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    vectors, callback = model.layers[0](
        ops.xp.asarray(np.where(keys[rows] == wanted, rows, len(keys)), "i"), is_train
    )
    negated = ops.asarray2f([[float(word.startswith(NEGATED))] for word in words])

    def backprop(d_words: Floats2d) -> None:
        if model.attrs["tune"]:
            callback(ops.as_contig(d_words[:, :-1]))

    return ops.xp.hstack([vectors, negated]), backprop
