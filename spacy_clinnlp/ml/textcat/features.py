"""Passages of words into sparse rows of numbers. Training and prediction both go through `Vocabulary`."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from spacy_clinnlp.ml.textcat.settings import Features

NEGATED = "NEGEX_"
# A fact is a rule label and its status. Those that start so are the rules' reasons to call a report abnormal.
ABNORMAL = "abnormal "
UNRECOGNIZED = f"{ABNORMAL}unrecognized"
CRITICAL = "critical finding"

_CACHED_WORDS = 50_000
_LONGEST_SPELLED_WORD = 40
_PASSAGES_AT_ONCE = 2_000
# Above this, SciPy's product is worth its import and its overhead.
_MANY_PRODUCTS = 2_000_000


class Passage(NamedTuple):
    """What is scored as one row: a sentence or a whole text, with what the rules found in it."""

    words: list[str]
    facts: list[str]


# A whole text, and then any of its sentences that are also scored alone.
Sample = list[Passage]


class Rows(NamedTuple):
    """A CSR matrix as plain arrays. Column 0 is 1 in every row, so no row is empty and it carries a bias."""

    values: np.ndarray
    columns: np.ndarray
    bounds: np.ndarray
    width: int

    def matrix(self) -> Any:
        from scipy.sparse import csr_array

        parts = self.values, self.columns.astype(np.int32, copy=False), self.bounds.astype(np.int32)
        return csr_array(parts, shape=(len(self.bounds) - 1, self.width))

    def times(self, weights: np.ndarray) -> np.ndarray:
        if len(self.values) * weights.shape[1] > _MANY_PRODUCTS:
            return self.matrix() @ weights
        return np.add.reduceat(weights.take(self.columns, axis=0) * self.values[:, None], self.bounds[:-1])


def _spellings(word: str, lengths: tuple[int, int] | None) -> list[str]:
    """The character n-grams of a word. Those of a negated word stay apart from those of an affirmed one."""
    if lengths is None:
        return []
    bare = word.removeprefix(NEGATED)
    prefix, padded = word[: len(word) - len(bare)], f" {bare[:_LONGEST_SPELLED_WORD]} "
    return [
        prefix + padded[start : start + length]
        for length in range(lengths[0], lengths[1] + 1)
        for start in range(len(padded) - length + 1)
    ]


def _runs(words: list[str], longest: int) -> Iterator[tuple[str, ...]]:
    """The word n-grams of two words or more."""
    shifted = [words]
    for start in range(1, longest):
        shifted.append(words[start:])
        yield from zip(*shifted, strict=False)


class _WordColumns(dict[str, list[int]]):
    """The columns that one word sets, worked out when the word is first seen."""

    def __init__(self, words: dict[str, int], spellings: dict[str, int], settings: Features) -> None:
        self.words, self.spellings, self.lengths = words, spellings, settings.characters

    def __missing__(self, word: str) -> list[int]:
        if len(self) >= _CACHED_WORDS:
            self.clear()
        spelled = map(self.spellings.get, _spellings(word, self.lengths))
        self[word] = columns = list(filter(None, [self.words.get(word), *spelled]))
        return columns


class Vocabulary:
    """The columns: a constant, then words and word n-grams, character n-grams, and the rules' facts."""

    def __init__(
        self, settings: Features, phrases: list[str], spellings: list[str], facts: list[str], idf: np.ndarray
    ) -> None:
        self.settings = settings
        self.phrases, self.spellings, self.facts, self.idf = phrases, spellings, facts, idf
        sizes = [1, len(phrases), len(spellings), len(facts)]
        self.width = sum(sizes)
        self._blocks = np.repeat(np.arange(4), sizes)
        numbers = iter(range(1, self.width))
        by_phrase, by_spelling, self.fact_columns = (
            dict(zip(names, numbers, strict=False)) for names in (phrases, spellings, facts)
        )
        self.known: Container[str] = by_phrase
        self.word_columns = _WordColumns(by_phrase, by_spelling, settings)
        self.run_columns = {
            tuple(name.split(" ")): column for name, column in by_phrase.items() if " " in name
        }

    def encode(self, passages: Sequence[Passage]) -> Rows:
        if len(passages) <= _PASSAGES_AT_ONCE:
            return self._encode(passages)
        starts = range(0, len(passages), _PASSAGES_AT_ONCE)
        parts = [self._encode(passages[start : start + _PASSAGES_AT_ONCE]) for start in starts]
        bounds = np.concatenate([[0], *(np.diff(part.bounds) for part in parts)]).cumsum()
        values = np.concatenate([part.values for part in parts])
        return Rows(values, np.concatenate([part.columns for part in parts]), bounds, self.width)

    def _encode(self, passages: Sequence[Passage]) -> Rows:
        of_word, of_run, longest = self.word_columns, self.run_columns.get, self.settings.ngrams
        columns: list[int] = []
        bounds = [0]
        for words, facts in passages:
            columns.append(0)
            for word in words:
                columns += of_word[word]
            if longest > 1:
                columns += filter(None, map(of_run, _runs(words, longest)))
            if facts:
                columns += filter(None, map(self.fact_columns.get, facts))
            bounds.append(len(columns))
        return self.weigh(columns, bounds)

    def weigh(self, occurrences: list[int], row_bounds: list[int]) -> Rows:
        """Rows from the column of each occurrence of a feature."""
        columns, bounds = np.array(occurrences, dtype=np.int32), np.array(row_bounds)
        weighting = self.settings.weighting
        if weighting == "counts":
            # A repeated column adds up by itself.
            return Rows(np.ones(len(columns), dtype=np.float32), columns, bounds, self.width)
        offsets = np.arange(len(bounds)) * self.width
        cells, counts = np.unique(np.repeat(offsets[:-1], np.diff(bounds)) + columns, return_counts=True)
        rows, columns = np.divmod(cells, self.width)
        values = np.ones(len(cells))
        if weighting != "binary":
            # Words and characters each get unit length, or the many characters would outweigh the words.
            weights = (1 + np.log(counts) if weighting == "sublinear_tfidf" else counts) * self.idf[columns]
            blocks = rows * 4 + self._blocks[columns]
            values = weights / np.sqrt(np.bincount(blocks, weights**2))[blocks]
        return Rows(
            values.astype(np.float32), columns.astype(np.int32), cells.searchsorted(offsets), self.width
        )


def learn_vocabulary(
    settings: Features, sources: Sequence[list[Passage]], barred: Container[str]
) -> Vocabulary:
    """Keep the features seen in enough sources. A source is one patient's texts, or a text's copies.

    `barred` words, in their plain or negated form, count towards nothing.
    """
    spell = cache(lambda word: _spellings(word, settings.characters))
    phrases: Counter[str] = Counter()
    spellings: Counter[str] = Counter()
    facts: Counter[str] = Counter()
    for passages in sources:
        seen = set(chain.from_iterable(passage.words for passage in passages))
        words = {word for word in seen if word.removeprefix(NEGATED) not in barred}
        runs: Iterable[tuple[str, ...]] = {
            run for passage in passages for run in _runs(passage.words, settings.ngrams)
        }
        phrases.update(words)
        phrases.update(map(" ".join, runs if words == seen else filter(words.issuperset, runs)))
        spellings.update(set(chain.from_iterable(map(spell, words))))
        if settings.rule_labels:
            facts.update({fact for passage in passages for fact in passage.facts})
    counters = phrases, spellings, facts
    kept = [_commonest(counter, settings) for counter in counters]
    counts = [counter[name] for counter, names in zip(counters, kept, strict=True) for name in names]
    idf = 1 + np.log((1 + len(sources)) / (1 + np.array([len(sources), *counts])))
    return Vocabulary(settings, kept[0], kept[1], kept[2], idf.astype(np.float32))


def _commonest(counts: Counter[str], settings: Features) -> list[str]:
    # Alphabetical order is the same on every run, and tells nothing of the order of words in a report.
    names = sorted(name for name, count in counts.items() if count >= settings.min_reports)
    return sorted(sorted(names, key=counts.__getitem__, reverse=True)[: settings.max_terms])
