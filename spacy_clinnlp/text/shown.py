"""The one way that a table or a page reads a report's words."""

from bisect import bisect_left, bisect_right
from functools import cached_property
from itertools import accumulate
from typing import Any

from spacy_clinnlp.analysis import (
    END,
    FINDING_ATTRIBUTES,
    RECOMMENDATION_ATTRIBUTES,
    START,
    Analysis,
    Mention,
    words_in,
)

# A number is withheld with the words that it was read from.
_READ_FROM = {"size_mm": "size", "interval_days": "interval"}


def written(value: str | float) -> str:
    """A value as text: 55 and not 55.0."""
    return value if isinstance(value, str) else f"{value:.10g}"


class ShownText:
    """A report's text and values, redacted unless the redaction itself is being audited."""

    def __init__(self, analysis: Analysis, *, audit: bool = False) -> None:
        self.analysis, self.audit = analysis, audit
        self.whole = analysis.text if audit else analysis.safe_text()

    def slice(self, start: int, end: int) -> str:
        return self.analysis.text[start:end] if self.audit else self.analysis.safe_text(start, end)

    def line(self, start: int, end: int) -> str:
        return " ".join(self.slice(start, end).split())

    def can_show(self, value: str) -> bool:
        """Whether a value that has no offsets is free of the words that only identifiers hold."""
        return not self._masked_words or self._masked_words.isdisjoint(words_in(value))

    def attributes(self, mention: Mention) -> dict[str, Any]:
        """The stated attributes of a mention. One that was copied from an identifier is left out."""
        values = (
            (name, getattr(mention, name)) for name in (*FINDING_ATTRIBUTES, *RECOMMENDATION_ATTRIBUTES)
        )
        stated = {name: value for name, value in values if value is not None and value != ""}
        withheld = {
            name for name, value in stated.items() if isinstance(value, str) and not self.can_show(value)
        }
        if not withheld:
            return stated
        return {name: value for name, value in stated.items() if _READ_FROM.get(name, name) not in withheld}

    def values(self) -> dict[str, str | float]:
        """The report's values, but for any whose number is masked."""
        values = self.analysis.values or {}
        masked = {
            one.label
            for one in self.analysis.value_mentions
            if self.value_of(one) is None and one.value == values.get(one.label)
        }
        return {name: value for name, value in values.items() if name not in masked}

    def value_of(self, mention: Mention) -> str | float | None:
        """A value's words end with the value itself, so a mask there withholds it."""
        has_words = mention.start < mention.end
        is_masked = (
            has_words and not self.audit and self.analysis.identifiers_in(mention.end - 1, mention.end)
        )
        return None if is_masked else mention.value

    def redacted_range(self, start: int, end: int) -> tuple[int, int]:
        """Where a part of the text is in the redacted text. It widens to the whole of a replacement."""
        found = self.analysis.identifiers or []
        first, last = bisect_right(found, start, key=END), bisect_left(found, end, key=START)
        if first < last:
            start, end = min(start, found[first].start), max(end, found[last - 1].end)
        return start + self._shifts[first], end + self._shifts[last]

    @cached_property
    def _shifts(self) -> list[int]:
        growth = (len(one.replacement) - (one.end - one.start) for one in self.analysis.identifiers or ())
        return list(accumulate(growth, initial=0))

    @cached_property
    def _masked_words(self) -> set[str]:
        return set() if self.audit else self.analysis.masked_words()
