"""The tokens of a batch of Docs as the words of a treebank, whichever tokenizer made them."""

from collections.abc import Sequence

import numpy as np
from spacy.attrs import IDX, IS_SPACE, LENGTH, ORTH, SENT_START, SPACY, TAG
from spacy.tokens import Doc

from spacy_clinnlp.ml.chunking import Sentences
from spacy_clinnlp.ml.spelling import Spelling, code_points, is_alphanumeric

_ATTRIBUTES = [ORTH, TAG, LENGTH, IDX, SPACY, IS_SPACE, SENT_START]


def _among(characters: str) -> np.ndarray:
    """A table by code point, to read with `take(..., mode="clip")`."""
    table = np.zeros(max(map(ord, characters)) + 2, bool)
    table[code_points(characters)] = True
    return table


_JOINS, _STOPS, _APOSTROPHES = _among("-‐‑–/&_"), _among(".?!"), _among("'’")


class TokenArrays:
    """White space is left out, and "ground-glass", "T2/FLAIR" or "5mm" is one word however it was cut.

    Tokens are numbered through the whole batch: Doc `d` has those from `offsets[d]`, and word `w` runs from
    token `firsts[w]` to token `lasts[w]`. Each Doc must have a token.
    """

    def __init__(self, docs: Sequence[Doc]) -> None:
        tables = [doc.to_array(_ATTRIBUTES) for doc in docs]
        pieces: list[str] = []
        for doc, table in zip(docs, tables, strict=True):
            pieces += map(doc.vocab.strings.__getitem__, table[:, 0].tolist())
        text = "".join(pieces)
        self.offsets: np.ndarray = np.cumsum([0, *map(len, tables)])
        _, tags, sizes, places, spaced, is_space, marks = np.concatenate(tables).view(np.int64).T
        self.start_chars: np.ndarray = places
        self.end_chars: np.ndarray = self.start_chars + sizes
        self.token_tags: np.ndarray = tags.view(np.uint64)
        marks[self.offsets[:-1]] = 1

        codes, ends = code_points(text), sizes.cumsum()
        starts = ends - sizes
        is_joined = _joined(codes[starts], codes[ends - 1], sizes, (spaced[:-1] == 0) & (marks[1:] != 1))
        is_word = is_space == 0
        self.firsts: np.ndarray = (is_word & ~is_joined[:-1]).nonzero()[0]
        self.lasts: np.ndarray = (is_word & ~is_joined[1:]).nonzero()[0]

        # Where nothing has said whether a token starts a sentence, it does after a full stop.
        opens = marks == 1
        opens[1:] |= (marks[1:] == 0) & ~is_joined[1:-1] & (sizes[:-1] == 1) & _is(_STOPS, codes[starts[:-1]])
        lengths = np.bincount(opens.cumsum()[self.firsts])

        starts, ends = starts[self.firsts], ends[self.lasts]
        # A treebank knows "doesn't" as "does" and "n't", and the first decides the chunk.
        ends -= 3 * (
            (ends - starts > 3) & _is(_APOSTROPHES, codes[ends - 2]) & (codes[ends - 1] | 32 == ord("t"))
        )
        # A compound's tag is not that of any of its parts.
        tags = np.where(self.firsts == self.lasts, self.token_tags[self.lasts], 0)
        self.sentences = Sentences(lengths[lengths > 0], Spelling(text, starts, ends), tags)


def _is(table: np.ndarray, codes: np.ndarray) -> np.ndarray:
    return table.take(codes, mode="clip")


def _joined(heads: np.ndarray, tails: np.ndarray, sizes: np.ndarray, touch: np.ndarray) -> np.ndarray:
    """For each gap between tokens, and both ends, whether it lies inside a word."""
    joined = np.zeros(len(sizes) + 1, bool)
    opens, closes, is_single = is_alphanumeric(heads), is_alphanumeric(tails), sizes == 1
    is_initial_dot = (heads[1:-1] == ord(".")) & is_single[:-2] & is_single[2:]
    links = (_is(_JOINS, heads[1:-1]) | is_initial_dot) & is_single[1:-1]
    links &= closes[:-2] & touch[:-1] & touch[1:] & opens[2:]
    joined[1:-1] = touch & closes[:-1] & opens[1:]
    joined[1:-2] |= links
    joined[2:-1] |= links
    return joined
