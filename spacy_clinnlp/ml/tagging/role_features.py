"""What the role of a sentence is judged from: its words, its place and the words of its neighbours."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from spacy_clinnlp.ml.tagging.spelling import Spelling, code_points
from spacy_clinnlp.ml.tagging.tagger import TaggerSettings
from spacy_clinnlp.ml.tagging.windows import Bags, Sequences, stable_hash
from spacy_clinnlp.words import Words

ROLE_SETTINGS = TaggerSettings(
    features=(
        "from_start[0]", "from_end[0]", "tenth[0]", "length[0]", "first", "first[0] second[0]", "last[0]",
        "numbers[0]", "echoes[0]", "echoed[0]",
    ),
    window=1,
    min_count=3,
    epochs=20,
    dropout=0.5,
)  # fmt: skip
_NEIGHBOUR_WEIGHT = 0.3
_KEY_BITS = np.uint64(36)
_NUMBER, _PAIR, _SUFFIX, _BEFORE, _AFTER = (
    np.uint64(stable_hash(name)) for name in ("number", "pair", "suffix", "before", "after")
)


class Passage(NamedTuple):
    """A text, the ranges of words that are its sentences, and the ranges that must not be read."""

    words: Words
    sentences: Sequence[tuple[int, int]]
    hidden: Sequence[tuple[int, int]] = ()


def role_features(passages: Iterable[Passage]) -> Sequences:
    """One sequence for each passage that has a sentence. They are all worked out together."""
    passages = [passage for passage in passages if passage.sentences]
    lower, suffixes, is_number, is_long = _word_columns(passages)
    lengths = np.array([len(passage.sentences) for passage in passages])
    offsets = np.cumsum([0, *(len(passage.words.starts) for passage in passages[:-1])])
    for offset, passage in zip(offsets.tolist(), passages, strict=True):
        for start, end in passage.hidden:
            lower[offset + start : offset + end] = suffixes[offset + start : offset + end] = 0

    firsts, ends = np.array([pair for each in passages for pair in each.sentences]).T + offsets.repeat(
        lengths
    )
    sizes, numbers, counts = ends - firsts, np.arange(len(firsts)), lengths.repeat(lengths)
    passage_starts = (lengths.cumsum() - lengths).repeat(lengths)
    from_start = numbers - passage_starts
    from_end = counts - 1 - from_start
    owners = numbers.repeat(sizes)
    chosen = np.arange(len(owners)) + (ends - sizes.cumsum())[owners]
    long = is_long[chosen]
    echoes, echoed = _repetition(_distinct(owners[long], lower[chosen[long]]), passage_starts)
    columns = {
        "from_start": np.minimum(from_start, 10),
        "from_end": np.minimum(from_end, 10),
        "tenth": from_start * 10 // counts,
        "length": np.sqrt(sizes),
        "first": lower[firsts],
        "second": lower[np.minimum(firsts + 1, ends - 1)],
        "last": lower[np.maximum(ends - 2, firsts)],
        "numbers": np.minimum(np.bincount(owners, is_number[chosen]), 6),
        "echoes": echoes,
        "echoed": echoed,
    }

    lower, suffixes, inside = lower[chosen], suffixes[chosen], owners[1:] == owners[:-1]
    single = _distinct(owners, lower)
    bags = [
        single,
        _distinct(owners[1:][inside], (lower[:-1] * _PAIR + lower[1:])[inside]),
        _distinct(owners, suffixes * _SUFFIX),
    ]
    for step, factor, room in (1, _BEFORE, from_end), (-1, _AFTER, from_start):
        kept = room[single.items] > 0
        items, keys, values = (array[kept] for array in single)
        bags.append(Bags(items + step, keys * factor, values * _NEIGHBOUR_WEIGHT))
    joined = Bags(*map(np.concatenate, zip(*bags, strict=True)))
    return Sequences(lengths, {name: column.astype(np.uint64) for name, column in columns.items()}, joined)


def _word_columns(passages: Sequence[Passage]) -> tuple[np.ndarray, ...]:
    """The hash of each word and of its suffix, whether it is a number, and whether it is long."""
    words = [word for passage in passages for word in passage.words.cased]
    text, sizes = "".join(words), np.fromiter(map(len, words), np.intp, len(words))
    ends = sizes.cumsum()
    lower, suffixes = Spelling(text, ends - sizes, ends).columns(["lower", "suffix2"]).values()
    # PubMed RCT writes every number as "@".
    heads = code_points(text)[ends - sizes]
    is_number = ((heads >= ord("0")) & (heads <= ord("9"))) | (heads == ord("@"))
    lower[is_number] = suffixes[is_number] = _NUMBER
    return lower, suffixes, is_number, sizes > 4


def _repetition(words: Bags, passages: np.ndarray) -> list[np.ndarray]:
    """The fifths of each sentence's words that came before, and that come again: a conclusion repeats.

    `passages` tells each sentence's passage from the others.
    """
    count, keys = len(passages), _packed(passages[words.items], words.keys)
    totals, shares = np.bincount(words.items, minlength=count), []
    for step in 1, -1:
        first_uses = words.items[::step][np.unique(keys[::step], return_index=True)[1]]
        shares.append(5 * (totals - np.bincount(first_uses, minlength=count)) // (totals + 1))
    return shares


def _distinct(items: np.ndarray, keys: np.ndarray) -> Bags:
    """Each key once for its sentence, and weighing less in a long sentence."""
    kept = np.unique(_packed(items, keys), return_index=True)[1]
    items = items[kept]
    return Bags(items, keys[kept], 2 / np.sqrt(np.bincount(items)[items]))


def _packed(owners: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """One number for each pair, in the order of the owners. One sort is much faster than two."""
    return (owners.astype(np.uint64) << _KEY_BITS) | ((keys * _PAIR) >> (np.uint64(64) - _KEY_BITS))
