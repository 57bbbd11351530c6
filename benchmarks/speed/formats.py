"""`clinnlp run` from each input format and to each output format. `--scale 10` gives each 50,000 reports."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.figure import Figure
from benchmarks.timing.bench import Bench
from benchmarks.timing.exports import FORMATS, export, time_clinnlp


def run(bench: Bench) -> Iterator[Figure]:
    texts = list(bench.repeated(bench.size(5_000)))

    def sources(kind: str) -> tuple[Path, Path]:
        return export(bench.folder / "one", texts[:1], kind), export(bench.folder / "all", texts, kind)

    def figure(name: str, paths: tuple[Path, Path], *options: str | Path, output: str = "out.csv") -> Figure:
        one, whole = (time_clinnlp("run", path, *options, output=output) for path in paths)
        note = f"{whole}; one report: {one}"
        return Figure(
            f"{name}: texts a second, {len(texts):,} repeated reports", whole.of(texts).rate, note=note
        )

    for kind in FORMATS:
        yield figure(f"From {kind} to CSV", sources(kind))
    table = sources("CSV")
    for ending in ".tsv", ".xlsx", ".jsonl", ".parquet":
        yield figure(f"From CSV to {ending}", table, output=f"out{ending}")
    yield figure("With --mentions", table, "--mentions", bench.folder / "mentions.csv")
    for layout in "omop", "chexpert":
        yield figure(f"With --format {layout}", table, "--format", layout)
