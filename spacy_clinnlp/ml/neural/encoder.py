"""A pretrained transformer as a Thinc layer from words to one vector a word, for texts of any length.

spacy-transformers cuts windows by tokens and drops the word pieces that do not fit. Here windows are cut by
word pieces, so every word is read, and run in groups of like length and bounded size.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from spacy.tokens import Doc
from spacy.vocab import Vocab
from spacy_transformers.architectures import transformer_tok2vec_v3
from spacy_transformers.span_getters import get_doc_spans
from thinc.api import Model, reduce_mean
from thinc.types import Floats2d

from spacy_clinnlp.ml.batching import groups_by_length
from spacy_clinnlp.ml.neural.pretrained import PIECES_AT_ONCE, finding, input_limit

# A ruled line is one word of hundreds of pieces. Its start says all that there is to say.
_WORD_CHARACTERS = 32
# Room for the special pieces, and for a first word that splits differently with no space before it.
_SPARE_PIECES = 16


class Window(NamedTuple):
    """Words `start` to `end` of a text are read, and the vectors of `first` to `last` are kept."""

    text: int
    start: int
    end: int
    first: int
    last: int
    pieces: int


def build_encoder(
    name: str, window: int, bfloat16: bool, tune_embeddings: bool
) -> Model[list[list[str]], list[Floats2d]]:
    inner = transformer_tok2vec_v3(
        name, get_doc_spans, pooling=reduce_mean(), tokenizer_config={}, transformer_config={}
    )
    transformer = next(node for node in inner.walk() if node.name == "transformer")
    transformer.attrs["set_transformer"] = partial(_with_pad_token, transformer.attrs["set_transformer"])
    return Model(
        "clinnlp_encoder",
        _forward,
        init=_init,
        layers=[inner],
        refs={"transformer": transformer},
        dims={"nO": None},
        attrs={"window": window, "bfloat16": bfloat16, "tune_embeddings": tune_embeddings},
    )


def _with_pad_token(set_transformer: Callable[[Model, Any], None], model: Model, loaded: Any) -> None:
    """GPT-2 and its kin have none. Any special token will do, since padding is masked."""
    tokenizer = loaded.tokenizer
    if tokenizer.pad_token is None:
        tokenizer.pad_token = tokenizer.eos_token or tokenizer.unk_token or tokenizer.convert_ids_to_tokens(0)
    set_transformer(model, loaded)


def _init(model: Model, X: Any = None, Y: Any = None) -> None:
    transformer = model.get_ref("transformer")
    with finding(transformer.attrs["name"]):
        transformer.initialize()
    model.set_dim("nO", transformer.get_dim("nO"))


def cut_windows(text: int, offsets: np.ndarray, size: int) -> Iterator[Window]:
    """Windows of at most `size` pieces that overlap by a quarter. `offsets[i]` pieces come before word i."""
    count, start, first = len(offsets) - 1, 0, 0
    while first < count:
        end = max(first + 1, int(np.searchsorted(offsets, offsets[start] + size, "right")) - 1)
        following = int(np.clip(np.searchsorted(offsets, offsets[end] - size // 4), first + 1, end))
        last = count if end == count else (following + end + 1) // 2
        yield Window(text, start, end, first, last, int(offsets[end] - offsets[start]) + 2)
        start, first = following, last


def _piece_offsets(tokenizer: Any, words: list[str]) -> np.ndarray:
    pieces = tokenizer(" ".join(words), add_special_tokens=False, return_offsets_mapping=True, verbose=False)
    word_starts = np.cumsum([0, *(len(word) + 1 for word in words)])
    return np.searchsorted([end for _, end in pieces["offset_mapping"]], word_starts)


def _forward(model: Model, texts: list[list[str]], is_train: bool) -> tuple[list[Floats2d], Callable]:
    transformer: Any = model.get_ref("transformer")
    transformer.transformer.get_input_embeddings().requires_grad_(model.attrs["tune_embeddings"])
    limit = input_limit(transformer.tokenizer, transformer.transformer.config)
    size = min(model.attrs["window"], limit - _SPARE_PIECES)
    texts = [[word[:_WORD_CHARACTERS] for word in words] for words in texts]
    windows = [
        part
        for index, words in enumerate(texts)
        for part in cut_windows(index, _piece_offsets(transformer.tokenizer, words), size)
    ]
    outputs = [model.ops.alloc2f(len(words), model.get_dim("nO")) for words in texts]
    callbacks = []
    for group in groups_by_length(windows, lambda part: part.pieces, PIECES_AT_ONCE):
        # A vocabulary of their own keeps the words out of the pipeline's.
        vocab = Vocab()
        docs = [Doc(vocab, words=texts[part.text][part.start : part.end]) for part in group]
        # Only training is rounded, so that a text's score does not depend on its batch.
        with torch.autocast("cpu", torch.bfloat16, enabled=model.attrs["bfloat16"] and is_train):
            vectors, callback = model.layers[0](docs, is_train)
        for part, rows in zip(group, vectors, strict=True):
            outputs[part.text][part.first : part.last] = rows[
                part.first - part.start : part.last - part.start
            ]
        if is_train:
            callbacks.append((group, callback))

    def backprop(d_outputs: list[Floats2d]) -> list:
        for group, callback in callbacks:
            d_vectors = [model.ops.alloc2f(part.end - part.start, model.get_dim("nO")) for part in group]
            for part, rows in zip(group, d_vectors, strict=True):
                rows[part.first - part.start : part.last - part.start] = d_outputs[part.text][
                    part.first : part.last
                ]
            callback(d_vectors)
        return []

    return outputs, backprop
