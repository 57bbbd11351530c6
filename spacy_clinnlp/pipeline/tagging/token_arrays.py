"""The tokens of a batch of Docs as the words of a treebank, whichever tokenizer made them."""

from collections.abc import Sequence
from itertools import accumulate, groupby
from operator import attrgetter

import numpy as np
from spacy.attrs import IDX, IS_SPACE, LENGTH, ORTH, SENT_START, SPACY, TAG
from spacy.tokens import Doc

from spacy_clinnlp.ml.tagging.chunking import Sentences
from spacy_clinnlp.ml.tagging.spelling import Spelling, code_points, is_alphanumeric
from spacy_clinnlp.storing.sentences import with_sentences

_ATTRIBUTES = [ORTH, TAG, LENGTH, IDX, SPACY, IS_SPACE, SENT_START]


def _among(characters: str) -> np.ndarray:
    """A table by code point, to read with `take(..., mode="clip")`."""
    table = np.zeros(max(map(ord, characters)) + 2, bool)
    table[code_points(characters)] = True
    return table


_JOINS, _STOPS, _APOSTROPHES = _among("-‐‑–/&_"), _among(".?!"), _among("'’")


class TokenArrays:
    """White space is left out, and "ground-glass", "T2/FLAIR", "5mm" or "Dr." is one word however it was cut.

    Tokens are numbered through the whole batch: Doc `d` has those from `offsets[d]`, and word `w` runs from
    token `firsts[w]` to token `lasts[w]`. Each Doc must have a token.
    """

    def __init__(self, docs: Sequence[Doc]) -> None:
        tables = [doc.to_array(_ATTRIBUTES) for doc in docs]
        self.offsets: np.ndarray = np.fromiter(accumulate(map(len, tables), initial=0), np.intp)
        columns = np.concatenate(tables).T.copy()
        text = _run_together(docs, columns[0], self.offsets)
        _, tags, sizes, places, spaced, is_space, marks = columns.view(np.int64)
        self.start_chars: np.ndarray = places
        self.end_chars: np.ndarray = self.start_chars + sizes
        self.token_tags: np.ndarray = tags.view(np.uint64)
        marks[self.offsets[:-1]] = 1

        codes, ends = code_points(text), sizes.cumsum()
        starts = ends - sizes
        heads, tails = codes[starts], codes[ends - 1]
        may_end = (is_space == 1) | ((sizes == 1) & _is(_STOPS, heads))
        self._find_sentences(docs, marks, (marks[1:] == 0) & may_end[:-1])
        is_joined = _joined(heads, tails, sizes, spaced[:-1] == 0, marks[1:] != 1)
        self.firsts: np.ndarray = ((is_space == 0) & ~is_joined[:-1]).nonzero()[0]
        self.lasts: np.ndarray = ((is_space == 0) & ~is_joined[1:]).nonzero()[0]
        lengths = np.bincount((marks == 1).cumsum()[self.firsts])

        starts, ends = starts[self.firsts], ends[self.lasts]
        # A treebank knows "doesn't" as "does" and "n't", and the first decides the chunk.
        ends -= 3 * (
            (ends - starts > 3) & _is(_APOSTROPHES, codes[ends - 2]) & (codes[ends - 1] | 32 == ord("t"))
        )
        # A compound's tag is not that of any of its parts.
        tags = np.where(self.firsts == self.lasts, self.token_tags[self.lasts], 0)
        self.sentences = Sentences(lengths[lengths > 0], Spelling(text, starts, ends), tags)

    def _find_sentences(self, docs: Sequence[Doc], marks: np.ndarray, is_open: np.ndarray) -> None:
        """Fill in `marks` for each Doc in which nothing has said whether a sentence goes on after a stop."""
        for number in set(self.offsets.searchsorted(is_open.nonzero()[0], side="right").tolist()):
            doc, own = docs[number - 1], slice(*self.offsets[number - 1 : number + 1])
            firsts = self.start_chars[own].searchsorted(with_sentences(doc).sentences or [], side="right")
            marks[own][firsts - 1] = 1


def _run_together(docs: Sequence[Doc], words: np.ndarray, offsets: np.ndarray) -> str:
    """The tokens of the Docs, which may have different vocabularies, with nothing between them."""
    pieces: list[str] = []
    done = 0
    for vocab, run in groupby(map(attrgetter("vocab"), docs)):
        done += len(list(run))
        own = words[len(pieces) : offsets[done]].tolist()
        # The string store is slow, so it is asked once for each distinct word.
        distinct = set(own)
        pieces += map(
            dict(zip(distinct, map(vocab.strings.__getitem__, distinct), strict=True)).__getitem__, own
        )
    return "".join(pieces)


def _is(table: np.ndarray, codes: np.ndarray) -> np.ndarray:
    return table.take(codes, mode="clip")


def _joined(
    heads: np.ndarray, tails: np.ndarray, sizes: np.ndarray, touch: np.ndarray, goes_on: np.ndarray
) -> np.ndarray:
    """For each gap between tokens, and both ends, whether it lies inside a word.

    `heads` and `tails` are the tokens' first and last characters. `touch` and `goes_on` say of each gap that
    it has no space, and that no sentence starts there.
    """
    joined = np.zeros(len(sizes) + 1, bool)
    opens, is_single = is_alphanumeric(heads), sizes == 1
    attaches = is_alphanumeric(tails)[:-1] & touch & goes_on
    joined[1:-1] = attaches & opens[1:]
    # The rest concerns marks that have a word attached before them and another after them in the sentence.
    is_between = attaches[:-1] & is_single[1:-1] & goes_on[1:] & opens[2:]
    is_dot = is_between & (heads[1:-1] == ord("."))
    is_link = (is_between & _is(_JOINS, heads[1:-1])) | (is_dot & is_single[:-2] & is_single[2:])
    is_link &= touch[1:]
    is_abbreviation = is_dot & ~touch[1:] & (tails[:-2] > ord("9"))
    joined[1:-2] |= is_link | is_abbreviation
    joined[2:-1] |= is_link
    return joined
