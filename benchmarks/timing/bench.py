"""The settings of one run, and its texts. Nothing was tuned on `reports`, nor for speed on `notes`."""

import random
import string
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle, islice
from pathlib import Path
from typing import TypeVar

from benchmarks import corpora

Item = TypeVar("Item")


@dataclass(frozen=True)
class Bench:
    data: Path
    folder: Path
    scale: float
    torch_python: str

    @property
    def rounds(self) -> int:
        """For a ratio with a bar, when one pass is short."""
        return 3 if self.scale >= 1 else 1

    def size(self, full: int) -> int:
        return max(2, round(full * self.scale))

    def some(self, items: Sequence[Item], full: int | None = None) -> Sequence[Item]:
        """An even spread of at most `full` items, or of all, and fewer at a small scale."""
        count = self.size(full or len(items))
        return items[:: max(1, len(items) // count)][:count]

    @cached_property
    def reports(self) -> Sequence[str]:
        """Open-i's distinct test reports, with a blank line between sections."""
        from benchmarks import openi

        return self.some(list(dict.fromkeys(each.text for each in openi.reports(self.data) if each.is_test)))

    @cached_property
    def other_modalities(self) -> Sequence[str]:
        """The radiology reports of MTSamples: CT, MR, ultrasound, nuclear medicine and more."""
        notes = corpora.read_jsonl(self.data / "notes" / "mtsamples.jsonl.gz")
        return self.some([note["text"] for note in notes if "Radiology" in note["specialties"]])

    @cached_property
    def notes(self) -> Sequence[str]:
        """The tenth of MTSamples that was not read for any rule or word list."""
        return self.some(list(dict.fromkeys(corpora.long_notes(self.data)[5::10])))

    @cached_property
    def many(self) -> list[str]:
        return list(self.repeated(self.size(50_000)))

    def repeated(self, count: int) -> Iterator[str]:
        """The reports of all modalities over and over, each under an invented name and numbers."""
        chance = random.Random(0)
        mixed = [*self.reports, *self.other_modalities]
        chance.shuffle(mixed)
        for number, text in enumerate(islice(cycle(mixed), count)):
            surname = "".join(chance.choices(string.ascii_lowercase, k=8)).title()
            numbers = f"MRN: {10_000_000 + number}  Accession: RX{chance.getrandbits(32)}"
            yield f"Patient: Ann {surname}  {numbers}\n{text}"
