"""One line of the benchmark's output."""

from typing import NamedTuple


class Figure(NamedTuple):
    """One measured value. Its bar is `at_least` or `at_most`, and `aim` is the further goal on that side."""

    name: str
    value: float
    at_least: float | None = None
    at_most: float | None = None
    aim: float | None = None
    note: str = ""

    @property
    def misses(self) -> bool:
        too_low = self.at_least is not None and self.value < self.at_least
        return too_low or (self.at_most is not None and self.value > self.at_most)
