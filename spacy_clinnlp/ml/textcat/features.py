"""Passages of words into sparse rows of numbers. Training and prediction both go through `Vocabulary`."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from itertools import accumulate, chain, count, pairwise
from typing import Any, NamedTuple

import numpy as np

from spacy_clinnlp.ml.textcat.settings import Features

NEGATED = "NEGEX_"
# A fact is a rule label and its status. Those that start so are the rules' reasons to call a report abnormal.
ABNORMAL = "abnormal "
UNRECOGNIZED = f"{ABNORMAL}unrecognized"
CRITICAL = "critical finding"

_CACHED_WORDS = 100_000
_LONGEST_SPELLED_WORD = 40
_PASSAGES_AT_ONCE = 250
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
    if longest == 2:
        return pairwise(words)
    shifted = [words[start:] for start in range(longest)]
    return chain.from_iterable(zip(*shifted[:size], strict=False) for size in range(2, longest + 1))


def packed(*columns: int) -> bytes:
    """Columns as C integers. Joining bytes is many times faster than making an array of a list."""
    return array("i", columns).tobytes()


CONSTANT = packed(0)


class _WordColumns(dict[str, bytes]):
    """The columns that one word sets, worked out when the word is first seen."""

    def __init__(self, words: dict[str, int], spellings: dict[str, int], settings: Features) -> None:
        self.words, self.spellings, self.lengths = words, spellings, settings.characters

    def __missing__(self, word: str) -> bytes:
        if len(self) >= _CACHED_WORDS:
            self.clear()
        spelled = map(self.spellings.get, _spellings(word, self.lengths))
        self[word] = columns = packed(*filter(None, [self.words.get(word), *spelled]))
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
        by_phrase, by_spelling, by_fact = (
            dict(zip(names, numbers, strict=False)) for names in (phrases, spellings, facts)
        )
        self.known: Container[str] = by_phrase
        self.word_columns = _WordColumns(by_phrase, by_spelling, settings)
        self.fact_columns = {fact: packed(column) for fact, column in by_fact.items()}
        self.run_columns = {
            tuple(name.split(" ")): packed(column) for name, column in by_phrase.items() if " " in name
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
        of_word, of_run, of_fact = self.word_columns.__getitem__, self.run_columns.get, self.fact_columns.get
        longest, rows = self.settings.ngrams, []
        for words, facts in passages:
            runs, known_facts = map(of_run, _runs(words, longest)), map(of_fact, facts)
            rows.append(b"".join([CONSTANT, *map(of_word, words), *filter(None, chain(runs, known_facts))]))
        return self.weigh(rows)

    def weigh(self, occurrences: list[bytes]) -> Rows:
        """Rows from the `packed` column of each occurrence of a feature. Each row starts with `CONSTANT`."""
        columns = np.frombuffer(bytearray().join(occurrences), np.intc)
        bounds = np.array([0, *accumulate(map(len, occurrences))]) // columns.itemsize
        weighting = self.settings.weighting
        if weighting == "counts":
            # A repeated column adds up by itself.
            return Rows(np.ones(len(columns), dtype=np.float32), columns, bounds, self.width)
        offsets = np.arange(len(bounds)) * self.width
        cells, counts = np.unique(np.repeat(offsets[:-1], np.diff(bounds)) + columns, return_counts=True)
        bounds = cells.searchsorted(offsets)
        rows = np.arange(len(occurrences)).repeat(np.diff(bounds))
        columns = cells - rows * self.width
        values = np.ones(len(cells))
        if weighting != "binary":
            # Words and characters each get unit length, or the many characters would outweigh the words.
            weights = (1 + np.log(counts) if weighting == "sublinear_tfidf" else counts) * self.idf[columns]
            blocks = rows * 4 + self._blocks[columns]
            values = weights / np.sqrt(np.bincount(blocks, weights**2))[blocks]
        return Rows(values.astype(np.float32), columns.astype(np.int32), bounds, self.width)


def learn_vocabulary(
    settings: Features, sources: Sequence[list[Passage]], barred: Container[str]
) -> Vocabulary:
    """Keep the features seen in enough sources. A source is one patient's texts, or a text's copies.

    `barred` words, in their plain or negated form, count towards nothing.
    """
    phrases: Counter[str] = Counter()
    source_words = []
    facts: Counter[str] = Counter()
    for passages in sources:
        seen = set(chain.from_iterable(passage.words for passage in passages))
        words = {word for word in seen if word.removeprefix(NEGATED) not in barred}
        runs: Iterable[tuple[str, ...]] = {
            run for passage in passages for run in _runs(passage.words, settings.ngrams)
        }
        phrases.update(words)
        phrases.update(map(" ".join, runs if words == seen else filter(words.issuperset, runs)))
        source_words.append(words)
        if settings.rule_labels:
            facts.update({fact for passage in passages for fact in passage.facts})
    counters = phrases, _count_spellings(source_words, settings.characters), facts
    kept = [_commonest(counter, settings) for counter in counters]
    counts = [counter[name] for counter, names in zip(counters, kept, strict=True) for name in names]
    idf = 1 + np.log((1 + len(sources)) / (1 + np.array([len(sources), *counts])))
    return Vocabulary(settings, kept[0], kept[1], kept[2], idf.astype(np.float32))


def _count_spellings(sources: list[set[str]], lengths: tuple[int, int] | None) -> Counter[str]:
    """How many of the sources have each character n-gram in one of their words."""
    if lengths is None:
        return Counter()
    words, has_word = _incidence(sources)
    spellings, has_spelling = _incidence([_spellings(word, lengths) for word in words])
    totals = np.bincount((has_word @ has_spelling).indices, minlength=len(spellings))
    return Counter(dict(zip(spellings, totals.tolist(), strict=True)))


def _incidence(groups: Sequence[Collection[str]]) -> tuple[list[str], Any]:
    """The distinct names, and a sparse matrix of which group has which."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    columns = np.fromiter(map(numbers.__getitem__, chain.from_iterable(groups)), np.int32)
    bounds = np.cumsum([0, *map(len, groups)])
    return list(numbers), Rows(np.ones(len(columns), bool), columns, bounds, len(numbers)).matrix()


def _commonest(counts: Counter[str], settings: Features) -> list[str]:
    # Alphabetical order is the same on every run, and tells nothing of the order of words in a report.
    names = sorted(name for name, times in counts.items() if times >= settings.min_reports)
    return sorted(sorted(names, key=counts.__getitem__, reverse=True)[: settings.max_terms])
