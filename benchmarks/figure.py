"""The lines of the benchmark's output."""

from typing import NamedTuple

_NAME_WIDTH = 78
HEADER = f"{'':<{_NAME_WIDTH}}{'measured':>10}  {'bar':<10}{'aim':<7}"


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

    def __str__(self) -> str:
        limits = (">=", self.at_least), ("<=", self.at_most)
        bar = " ".join(f"{sign} {limit:g}" for sign, limit in limits if limit is not None)
        aim, verdict = "", "MISSED" if self.misses else "bar met" if bar else ""
        if self.aim is not None:
            aim = f"{self.aim:g}"
            if (self.value >= self.aim) if self.at_most is None else (self.value <= self.aim):
                verdict = "aim met"
        value = f"{self.value:,.0f}" if self.value >= 100 else f"{self.value:.4g}"
        return f"{self.name:<{_NAME_WIDTH}}{value:>10}  {bar:<10}{aim:<7}{verdict:<9}{self.note}".rstrip()


class NotMeasured(NamedTuple):
    """Stands where figures would, so that nothing is left out in silence."""

    name: str
    reason: str

    def __str__(self) -> str:
        return f"{self.name}: NOT MEASURED, because {self.reason}."


Line = Figure | NotMeasured
