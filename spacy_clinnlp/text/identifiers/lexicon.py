"""What is known of a word out of context: a table of hashed words, and a spelling model for the rest."""

import io
import unicodedata
from bisect import bisect_left
from collections.abc import Callable
from functools import cache
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile
from zlib import crc32

import numpy

SHIPPED = Path(__file__).with_name("lexicon.npz")

WORD = 1 << 0  # an ordinary word, written in lower case
COMMON = 1 << 1  # and one that is in daily use
MEDICAL = 1 << 2  # a drug, an abbreviation or an eponym that stands alone: Lasix, COPD, Doppler
EPONYM = 1 << 3  # a name that medicine also uses
GIVEN = 1 << 4
SURNAME = 1 << 5
POPULAR = 1 << 6  # a frequent name in English-speaking countries
TOWN = 1 << 7
CITY = 1 << 8  # a town that is large enough to be named without its state
TOWN_START = 1 << 9  # the first words of a longer place name
REGION = 1 << 10  # a state or a country, which Safe Harbor lets stand
TRAIT_BITS = 11


class Grade(NamedTuple):
    """A small number that is kept in some bits of a word's traits. 0 means that no source has the word."""

    name: str
    shift: int
    bits: int

    def of(self, traits: int) -> int:
        return traits >> self.shift & (1 << self.bits) - 1


CLINICAL_USE = Grade("clinical", 11, 3)  # how many clinical texts have it in lower case
EVERYDAY_USE = Grade("everyday", 14, 2)
CAPITAL_USE = Grade("capital", 16, 2)  # how often it has a capital inside a sentence
SURNAME_RANK = Grade("surname", 18, 2)
GIVEN_RANK = Grade("given", 20, 2)
WORD_CLASS = Grade("class", 22, 9)  # words of one class stand beside the same words: niece, nephew, aunt
GRADES = CLINICAL_USE, EVERYDAY_USE, CAPITAL_USE, SURNAME_RANK, GIVEN_RANK, WORD_CLASS

SPELLING_BUCKETS = 1 << 17
SPELLING_SCALE = 32  # weights are stored as 8-bit multiples of 1/32
_UNINDEXED_BITS = 17


def fold(word: str) -> str:
    """Lower case without accents, since names are typed both ways.

    >>> fold("Núñez")
    'nunez'
    """
    word = word.casefold()
    if word.isascii():
        return word
    return "".join(char for char in unicodedata.normalize("NFKD", word) if not unicodedata.combining(char))


def key_of(folded: str) -> int:
    return crc32(folded.encode("utf-8", "replace"))


@cache
def _runs_of(length: int) -> Callable[[bytes], tuple[bytes, ...]]:
    return itemgetter(*(slice(i, i + size) for size in (2, 3, 4, 5) for i in range(length - size + 1)))


def spelling_features(folded: str) -> list[int]:
    """The buckets of a word's runs of two to five letters."""
    letters = f"<{folded[:30]}>".encode("utf-8", "replace")
    return [run % SPELLING_BUCKETS for run in map(crc32, _runs_of(len(letters))(letters))]


class Lexicon:
    """Looks words up by binary search in the stored arrays, so loading builds no table of words."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        try:
            self._read(data)
        except (BadZipFile, KeyError, EOFError, OSError) as error:
            raise ValueError(type(error).__name__) from None

    def _read(self, data: bytes) -> None:
        with numpy.load(io.BytesIO(data), allow_pickle=False) as arrays:
            keys = arrays["keys"]
            self._keys = keys.data
            # Hashes are spread evenly, so their first bits narrow a search to a few keys.
            firsts = numpy.arange(0, 1 << 32, 1 << _UNINDEXED_BITS, dtype=numpy.uint32)
            self._index = numpy.append(keys.searchsorted(firsts), len(keys)).clip(max=len(keys) - 1).data
            self._traits = arrays["traits"].data
            self._spelling = arrays["spelling"].data
            self._bias = float(arrays["bias"])

    def traits(self, folded: str) -> int:
        """The traits of a word, or of a phrase whose words are joined by spaces. 0 if it is unknown."""
        return self.traits_at(key_of(folded))

    def traits_at(self, key: int) -> int:
        block = key >> _UNINDEXED_BITS
        position = bisect_left(self._keys, key, self._index[block], self._index[block + 1])
        return self._traits[position] if self._keys[position] == key else 0

    def name_odds(self, folded: str) -> float:
        """The log odds, from its spelling, that a word names a person or a place."""
        weights: tuple[int, ...] = itemgetter(*spelling_features(folded))(self._spelling)
        return self._bias + sum(weights) / SPELLING_SCALE


@cache
def shipped_lexicon() -> Lexicon:
    return Lexicon(SHIPPED.read_bytes())
