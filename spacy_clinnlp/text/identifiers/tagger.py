"""Judges from its context whether each word is part of an identifier."""

import io
import re
from collections.abc import Iterable, Sequence
from functools import cache, partial
from itertools import compress, count
from pathlib import Path
from threading import Lock
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np

from spacy_clinnlp.analysis import PLACEHOLDER
from spacy_clinnlp.ml.tagging.convolution import BLANKS, Network, VectorCache
from spacy_clinnlp.text.identifiers.features import Space, features_of, gaps_of, settings_of, words_of
from spacy_clinnlp.text.identifiers.lexicon import GIVEN, SURNAME, SURNAME_RANK, TOWN, WORD, key_of
from spacy_clinnlp.text.identifiers.marks import ANY_ROLE, EPONYM_HEAD, ROLES, Marker
from spacy_clinnlp.text.identifiers.sheet import Sheet
from spacy_clinnlp.text.memo import WordTable
from spacy_clinnlp.words import Words

SHIPPED = Path(__file__).parents[2] / "weights" / "identifiers.npz"
CLASSES = ("", "name", "place", "facility", "date", "age", "phone", "id")

_CONTEXT = 6  # words on each side of one that could be an identifier
_LONG_WORD = 7
_PLACES = ("place", "facility")
_LONGEST_QUIET_RUN = 4  # inside the name of a place
_MAY_MATTER = GIVEN | SURNAME | TOWN | ANY_ROLE
_BEFORE_MONTH = ANY_ROLE & ~(EPONYM_HEAD | ROLES["department"] | ROLES["medical"] | ROLES["measure"])
_CACHED_ITEMS = 40_000
_BLANK_ROWS = (0,) * BLANKS
_PLAIN_NUMBER = re.compile(r"\d|3[2-9]|[4-8]\d|\d\d?\.\d")


class Guess(NamedTuple):
    """The chance that a word is part of an identifier, and the likeliest kind."""

    chance: float
    kind: str


# Three times quicker than calling the class.
_new_guess = partial(tuple.__new__, Guess)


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
        is_quiet = key_of(word) in self._weights.quiet or word == PLACEHOLDER or not word.strip(".-=_*~")
        if not is_quiet and len(word) >= _LONG_WORD and word.islower():
            marks = self._marker.of[word]
            is_quiet = bool(marks & WORD) and not (marks & _MAY_MATTER or SURNAME_RANK.of(marks))
        return not is_quiet or word.lower() in self._added

    def _is_idle(self, words: list[str], i: int) -> bool:
        """Whether a slash or "may" stands between two words, and is no date: "and/or", "this may be"."""
        if not 0 < i < len(words) - 1 or not (words[i - 1].isalpha() and words[i + 1].isalpha()):
            return False
        return words[i] == "/" or not self._marker.of[words[i - 1]] & _BEFORE_MONTH

    def stretches(self, words: Words) -> list[range]:
        """The parts of a text that need a look. In most reports, most sentences hold only clinical words."""
        stretches: list[range] = []
        start = end = -1
        for i in compress(count(), map(self._is_loud.__getitem__, words.cased)):
            if words.cased[i] in ("/", "may") and self._is_idle(words.cased, i):
                continue
            if i - _CONTEXT > end + BLANKS or end < 0:
                if end >= 0:
                    stretches.append(range(start, end))
                start = max(i - _CONTEXT, 0)
            end = i + _CONTEXT + 1
        return [*stretches, range(start, min(end, len(words.cased)))] if end >= 0 else []

    def guess(self, sheets: Sequence[tuple[Sheet, list[range]]], least: float) -> list[dict[int, Guess]]:
        """For each sheet, the free words of its stretches whose chance is at least `least`."""
        all_guesses: list[dict[int, Guess]] = [{} for _ in sheets]
        if not any(stretches for _, stretches in sheets):
            return all_guesses
        batch = _Batch()
        with self._lock:
            for number, (sheet, stretches) in enumerate(sheets):
                self._add(batch, number, sheet, stretches)
            items = batch.items()
            chances = self._weights.network.chances_of_items(self._rows.vectors(), items)
            if len(self._rows) > _CACHED_ITEMS:
                self._forget()
        chances[batch.taken, 0] = 1
        rows = np.flatnonzero((chances[:, 0] <= 1 - least) & (items[0] > 0))
        likely = chances[rows]
        kinds = map(CLASSES[1:].__getitem__, likely[:, 1:].argmax(1).tolist())
        found = map(_new_guess, zip((1 - likely[:, 0]).tolist(), kinds, strict=True))
        for number, i, guess in zip(*batch.places_of(rows), found, strict=True):
            all_guesses[number][i] = guess
        for (sheet, _), guesses in zip(sheets, all_guesses, strict=True):
            places = [i for i, (_, kind) in guesses.items() if kind in _PLACES]
            for i in [i for i in places if self._is_anatomy(sheet, guesses, i)]:
                del guesses[i]
        return all_guesses

    def _is_anatomy(self, sheet: Sheet, guesses: dict[int, Guess], i: int) -> bool:
        """A place needs one word that is not quiet. "At the apex" only reads like one."""
        words = sheet.words.cased
        return not self._is_loud[words[i]] and not any(
            sheet.kind_at(j) in _PLACES or (j in guesses and self._is_loud[words[j]])
            for j in range(i - _LONGEST_QUIET_RUN, i + _LONGEST_QUIET_RUN + 1)
        )

    def _add(self, batch: "_Batch", number: int, sheet: Sheet, stretches: list[range]) -> None:
        row_of, words = self._rows.__getitem__, words_of(sheet, self._marker)
        settings = settings_of(sheet, stretches, self._marker)
        for stretch in stretches:
            shift = len(batch.words) - stretch.start
            batch.pieces.append((len(batch.words), number, shift))
            for i in filter(settings.__contains__, stretch):
                batch.settings[i + shift] = row_of(settings[i])
                if i in sheet.claims:
                    batch.taken.append(i + shift)
            batch.words += map(row_of, words[stretch.start : stretch.stop])
            batch.spaces += map(self._spaces[sheet.case].__getitem__, gaps_of(sheet, stretch))
            batch.words += _BLANK_ROWS
            batch.spaces += _BLANK_ROWS


class _Batch:
    """Stretches laid end to end with blanks between them, as rows of the vector cache."""

    def __init__(self) -> None:
        self.words: list[int] = []
        self.spaces: list[int] = []
        self.settings: dict[int, int] = {}
        self.taken: list[int] = []
        # For each stretch: its first row, the number of its sheet, and how far rows are ahead of words.
        self.pieces: list[tuple[int, int, int]] = []

    def items(self) -> np.ndarray:
        items = np.zeros((3, len(self.words)), np.intp)
        items[0], items[1] = self.words, self.spaces
        items[2, list(self.settings)] = list(self.settings.values())
        return items

    def places_of(self, rows: np.ndarray) -> tuple[list[int], list[int]]:
        """The number of each row's sheet, and its word there."""
        firsts, numbers, shifts = np.array(self.pieces).T
        piece = firsts.searchsorted(rows, side="right") - 1
        return numbers[piece].tolist(), (rows - shifts[piece]).tolist()
