"""Remembers what was worked out for a word or a sentence. Many sentences of a batch are stock wording."""

from collections.abc import Callable
from typing import Any, TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")

# A few megabytes. A long sentence is seldom said twice.
_MOST_ENTRIES = 20_000
_SIGHTING_SLOTS = 1 << 17
_LONGEST_TEXT = 300


class Memo(dict[Key, Value]):
    """A bounded dictionary. Its keys are report text, so it is pickled and copied empty."""

    def keep(self, key: Key, value: Value, text_length: int) -> Value:
        if text_length <= _LONGEST_TEXT:
            if len(self) >= _MOST_ENTRIES:
                self.clear()
            self[key] = value
        return value

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), ()


class SentenceMemo(Memo[Key, Value]):
    """Keeps a value only when its key comes a second time.

    Most sentences never do, and what is kept costs time whenever the garbage collector goes over it.
    """

    def __init__(self) -> None:
        # A byte of each key's hash, in a slot that the hash picks. A mix-up costs only time.
        self._sighted = bytearray(_SIGHTING_SLOTS)

    def offer(self, key: Key, value: Value, text_length: int) -> Value:
        rest, slot = divmod(hash(key), _SIGHTING_SLOTS)
        sign = rest % 255 + 1
        if self._sighted[slot] == sign:
            return self.keep(key, value, text_length)
        self._sighted[slot] = sign
        return value


class WordTable(Memo[str, Value]):
    """A function of one word as a dictionary, so that `map(table.__getitem__, words)` runs at C speed."""

    def __init__(self, function: Callable[[str], Value]) -> None:
        self.function = function

    def __missing__(self, word: str) -> Value:
        return self.keep(word, self.function(word), len(word))

    def __reduce__(self) -> tuple[Any, ...]:
        return WordTable, (self.function,)
