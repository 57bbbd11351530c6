"""Remembers what was worked out for a sentence. Most sentences of a batch of reports are stock wording."""

from typing import Any, TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")

# A few megabytes. A long sentence is seldom said twice.
_MOST_ENTRIES = 10_000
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
        return Memo, ()
