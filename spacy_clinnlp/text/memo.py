"""Remembers what was worked out for a word or a heading, since the same ones come again and again."""

from collections.abc import Callable
from typing import Any, TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")

# A few megabytes.
_MOST_ENTRIES = 20_000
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


class WordTable(Memo[str, Value]):
    """A function of one word as a dictionary, so that `map(table.__getitem__, words)` runs at C speed."""

    def __init__(self, function: Callable[[str], Value]) -> None:
        self.function = function

    def __missing__(self, word: str) -> Value:
        return self.keep(word, self.function(word), len(word))

    def __reduce__(self) -> tuple[Any, ...]:
        return WordTable, (self.function,)
