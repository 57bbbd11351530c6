"""What the role of a sentence is judged from: its words, its place and the words of its neighbours."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from spacy_clinnlp.ml.tagging.spelling import Spelling, code_points
from spacy_clinnlp.ml.tagging.tagger import TaggerSettings
from spacy_clinnlp.ml.tagging.windows import Bags, Sequences, stable_hash
from spacy_clinnlp.text.words import Words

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
_COLUMNS = (
    "from_start",
    "from_end",
    "tenth",
    "length",
    "first",
    "second",
    "last",
    "numbers",
    "echoes",
    "echoed",
)
_NUMBER, _PAIR, _SUFFIX, _BEFORE, _AFTER = (
    np.uint64(stable_hash(name)) for name in ("number", "pair", "suffix", "before", "after")
)


class Passage(NamedTuple):
    """A text, the ranges of words that are its sentences, and the ranges that must not be read."""

    words: Words
    sentences: Sequence[tuple[int, int]]
    hidden: Sequence[tuple[int, int]] = ()


def role_features(passages: Iterable[Passage]) -> Sequences:
    """One sequence for each passage that has a sentence."""
    parts = [_features(passage) for passage in passages if passage.sentences]
    lengths = np.array([part.lengths[0] for part in parts])
    columns = {
        name: np.concatenate([part.columns[name].astype(np.uint64) for part in parts]) for name in _COLUMNS
    }
    bags = [part.bags for part in parts if part.bags is not None]
    items, keys, values = (np.concatenate(arrays) for arrays in zip(*bags, strict=True))
    items += (lengths.cumsum() - lengths).repeat([len(bag.items) for bag in bags])
    return Sequences(lengths, columns, Bags(items, keys, values))


def _features(passage: Passage) -> Sequences:
    words = passage.words
    starts = np.array(words.starts)
    lower, suffixes = (
        Spelling(words.text, starts, np.array(words.ends)).columns(["lower", "suffix2"]).values()
    )
    # PubMed RCT writes every number as "@".
    heads = code_points(words.text)[starts]
    is_number = ((heads >= ord("0")) & (heads <= ord("9"))) | (heads == ord("@"))
    lower[is_number] = suffixes[is_number] = _NUMBER
    for start, end in passage.hidden:
        lower[start:end] = suffixes[start:end] = 0

    firsts, ends = np.array(passage.sentences).T
    count, sizes = len(firsts), ends - firsts
    place = np.arange(count)
    owners = place.repeat(sizes)
    chosen = np.arange(len(owners)) + (ends - sizes.cumsum())[owners]
    is_long = (np.array(words.ends) - starts > 4)[chosen]
    values = (
        np.minimum(place, 10),
        np.minimum(place[::-1], 10),
        place * 10 // count,
        np.sqrt(sizes).astype(int),
        lower[firsts],
        lower[np.minimum(firsts + 1, ends - 1)],
        lower[np.maximum(ends - 2, firsts)],
        np.minimum(np.bincount(owners, is_number[chosen]), 6),
        *_repetition(_distinct(owners[is_long], lower[chosen][is_long]), count),
    )
    lower, suffixes, inside = lower[chosen], suffixes[chosen], owners[1:] == owners[:-1]
    single = _distinct(owners, lower)
    bags = [
        single,
        _distinct(owners[1:][inside], (lower[:-1] * _PAIR + lower[1:])[inside]),
        _distinct(owners, suffixes * _SUFFIX),
    ]
    for step, factor in (1, _BEFORE), (-1, _AFTER):
        kept = (single.items + step >= 0) & (single.items + step < count)
        bags.append(
            Bags(
                single.items[kept] + step, single.keys[kept] * factor, single.values[kept] * _NEIGHBOUR_WEIGHT
            )
        )
    joined = Bags(*(np.concatenate(arrays) for arrays in zip(*bags, strict=True)))
    return Sequences(np.array([count]), dict(zip(_COLUMNS, values, strict=True)), joined)


def _repetition(words: Bags, count: int) -> list[np.ndarray]:
    """The fifths of each sentence's words that came before, and that come again: a conclusion repeats."""
    totals, shares = np.bincount(words.items, minlength=count), []
    for step in 1, -1:
        first_uses = words.items[::step][np.unique(words.keys[::step], return_index=True)[1]]
        shares.append(5 * (totals - np.bincount(first_uses, minlength=count)) // (totals + 1))
    return shares


def _distinct(items: np.ndarray, keys: np.ndarray) -> Bags:
    """Each key once for its sentence, and weighing less in a long sentence."""
    order = np.lexsort([keys, items])
    items, keys = items[order], keys[order]
    is_new = np.ones(len(keys), bool)
    is_new[1:] = (keys[1:] != keys[:-1]) | (items[1:] != items[:-1])
    items = items[is_new]
    return Bags(items, keys[is_new], 2 / np.sqrt(np.bincount(items)[items]))
