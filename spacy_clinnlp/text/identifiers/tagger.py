"""Judges from its context whether each word is part of an identifier."""

import io
import re
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial
from itertools import chain, compress, count
from pathlib import Path
from threading import Lock
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np

from spacy_clinnlp.analysis import PLACEHOLDER
from spacy_clinnlp.ml.tagging.convolution import BLANKS, Network, VectorCache, last_blanks
from spacy_clinnlp.text.identifiers.features import Space, features_of, gaps_of, settings_of, words_of
from spacy_clinnlp.text.identifiers.lexicon import key_of
from spacy_clinnlp.text.identifiers.marks import Marker
from spacy_clinnlp.text.identifiers.sheet import Sheet
from spacy_clinnlp.text.memo import WordTable
from spacy_clinnlp.words import Words

SHIPPED = Path(__file__).parents[2] / "weights" / "identifiers.npz"
CLASSES = ("", "name", "place", "facility", "date", "age", "phone", "id")

_CONTEXT = 6  # words on each side of one that could be an identifier
_CACHED_ITEMS = 40_000
_BLANK_ROWS = (0,) * BLANKS
_PLAIN_NUMBER = re.compile(r"\d|3[2-9]|[4-8]\d|\d\d?\.\d")
_WORDS_AT_ONCE = 600  # more would not stay in the processor's cache
_REACH = 8  # no word further away than this changes a word's chance


class Guess(NamedTuple):
    """The chance that a word is part of an identifier, and the likeliest kind."""

    chance: float
    kind: str


class Weights:
    """A network, and two sets of words as hashes.

    `quiet` words are clinical or everyday ones, which need no look unless a name may be near. `familiar`
    words stood outside the identifiers of the passages that it learnt from.
    """

    def __init__(self, data: bytes) -> None:
        """Raises ValueError if the bytes are not such weights."""
        self.data = data
        try:
            with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
                self.network = Network.from_arrays(arrays)
                self.quiet: frozenset[int] = frozenset(arrays["quiet"].tolist())
                self.familiar: frozenset[int] = frozenset(arrays["familiar"].tolist())
        except (BadZipFile, KeyError, EOFError, OSError) as error:
            raise ValueError(type(error).__name__) from None

    @classmethod
    def pack(cls, network: Network, quiet: Iterable[int], familiar: Iterable[int]) -> "Weights":
        file = io.BytesIO()
        quiet, familiar = (np.array(sorted(keys), np.uint32) for keys in (quiet, familiar))
        np.savez(file, quiet=quiet, familiar=familiar, **network.arrays())  # type: ignore[arg-type]
        return cls(file.getvalue())


@cache
def shipped_weights() -> Weights:
    return Weights(SHIPPED.read_bytes())


class _SpaceRows(dict[str, int]):
    """The row of each gap between words, in texts of one case."""

    def __init__(self, rows: VectorCache, case: str) -> None:
        self._rows, self._case = rows, case

    def __missing__(self, gap: str) -> int:
        return self.setdefault(gap, self._rows[Space(gap, self._case)])


class Tagger:
    def __init__(self, weights: Weights, marker: Marker) -> None:
        self._weights, self._marker = weights, marker
        self._is_loud = WordTable(self._could_matter)
        self._added = {word for phrase in marker.added for word in phrase}
        # Two threads that filled the cache at once would read each other's rows.
        self._lock = Lock()
        self._forget()

    def _forget(self) -> None:
        self._rows = VectorCache(self._weights.network, partial(features_of, marker=self._marker))
        self._spaces = {case: _SpaceRows(self._rows, case) for case in ("mixed", "upper", "lower")}

    def _could_matter(self, word: str) -> bool:
        if word[0].isdigit():
            # A count, a size or an age. Two digits could also be a day, a month or an age over 89.
            return not _PLAIN_NUMBER.fullmatch(word)
        is_quiet = key_of(word) in self._weights.quiet or word == PLACEHOLDER
        return not is_quiet or word.lower() in self._added

    def stretches(self, words: Words) -> list[range]:
        """The parts of a text that need a look. In most reports, most sentences hold only clinical words."""
        stretches: list[range] = []
        start = end = -1
        for i in compress(count(), map(self._is_loud.__getitem__, words.cased)):
            if i - _CONTEXT > end + BLANKS or end < 0:
                if end >= 0:
                    stretches.append(range(start, end))
                start = max(i - _CONTEXT, 0)
            end = i + _CONTEXT + 1
        return [*stretches, range(start, min(end, len(words.cased)))] if end >= 0 else []

    def guess(self, sheets: Sequence[tuple[Sheet, list[range]]], least: float) -> list[dict[int, Guess]]:
        """For each sheet, the words of its stretches whose chance is at least `least`."""
        all_guesses: list[dict[int, Guess]] = [{} for _ in sheets]
        with self._lock:
            batch = _Batch()
            for (sheet, stretches), guesses in zip(sheets, all_guesses, strict=True):
                words, settings = words_of(sheet, self._marker), settings_of(sheet, stretches, self._marker)
                for seen, judged in chain.from_iterable(map(_parts, stretches)):
                    self._add(batch, sheet, words, settings, seen)
                    batch.pieces.append(_Piece(guesses, judged, len(batch.words) - BLANKS - seen.stop))
                    if len(batch.words) >= _WORDS_AT_ONCE:
                        self._judge(batch, least)
                        batch = _Batch()
            if batch.pieces:
                self._judge(batch, least)
        return all_guesses

    def _add(self, batch: "_Batch", sheet: Sheet, words: list[str], settings: Mapping, seen: range) -> None:
        row_of, shift = self._rows.__getitem__, len(batch.words) - seen.start
        for i in filter(settings.__contains__, seen):
            batch.settings[i + shift] = row_of(settings[i])
        batch.words += map(row_of, words[seen.start : seen.stop])
        batch.spaces += map(self._spaces[sheet.case].__getitem__, gaps_of(sheet, seen))
        batch.words += _BLANK_ROWS
        batch.spaces += _BLANK_ROWS

    def _judge(self, batch: "_Batch", least: float) -> None:
        padding = [0] * last_blanks(len(batch.words))
        table, words = self._rows.vectors(), np.array(batch.words + padding)
        vectors = table.take(words, axis=0)
        vectors += table.take(batch.spaces + padding, axis=0)
        if batch.settings:
            vectors[list(batch.settings)] += table.take(list(batch.settings.values()), axis=0)
        chances = self._weights.network.chances(vectors, np.flatnonzero(words == 0))
        rows = np.flatnonzero(chances[:, 0] <= 1 - least)
        likely = chances[rows]
        kinds = map(CLASSES[1:].__getitem__, likely[:, 1:].argmax(1).tolist())
        found, places = (
            list(map(Guess._make, zip((1 - likely[:, 0]).tolist(), kinds, strict=True))),
            rows.tolist(),
        )
        for guesses, judged, shift in batch.pieces:
            for position in range(
                bisect_left(places, judged.start + shift), bisect_left(places, judged.stop + shift)
            ):
                guesses[places[position] - shift] = found[position]
        if len(self._rows) > _CACHED_ITEMS:
            self._forget()


def _parts(stretch: range) -> list[tuple[range, range]]:
    """What the network sees and what it judges. A long stretch is read in parts that overlap."""
    if len(stretch) <= _WORDS_AT_ONCE:
        return [(stretch, stretch)]
    starts = range(0, len(stretch), _WORDS_AT_ONCE)
    return [
        (stretch[max(i - _REACH, 0) : i + _WORDS_AT_ONCE + _REACH], stretch[i : i + _WORDS_AT_ONCE])
        for i in starts
    ]


class _Piece(NamedTuple):
    """The words of a sheet to judge, how far on their rows are, and where their guesses go."""

    guesses: dict[int, Guess]
    judged: range
    shift: int


class _Batch:
    """Stretches laid end to end with blanks between them, as rows of the vector cache."""

    def __init__(self) -> None:
        self.words, self.spaces = list(_BLANK_ROWS), list(_BLANK_ROWS)
        self.settings: dict[int, int] = {}
        self.pieces: list[_Piece] = []
