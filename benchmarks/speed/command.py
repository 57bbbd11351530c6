"""`clinnlp run` on a CSV file beside `nlp.pipe`, with one worker and with all cores, and `clinnlp redact`."""

from collections.abc import Iterator

from benchmarks.figure import Figure
from benchmarks.timing import tools
from benchmarks.timing.bench import Bench
from benchmarks.timing.clocks import time_pass
from benchmarks.timing.exports import export, time_clinnlp
from benchmarks.timing.ways import rate


def run(bench: Bench) -> Iterator[Figure]:
    texts, table = bench.many, export(bench.folder / "many", bench.many)
    pipe = time_pass(tools.Pipeline(tools.default_pipeline, tools.read_row), texts)
    one = time_clinnlp("run", table, "--workers", "1").of(texts)
    yield rate(f"nlp.pipe: texts a second, {len(texts):,} repeated reports", pipe)
    name = "clinnlp run on the same, start-up included: x nlp.pipe"
    yield Figure(name, one.times(pipe), at_least=0.8, aim=0.95, note=str(one))
    two = time_clinnlp("run", table)
    walls = f"{one.wall_seconds:.1f} s and {two.wall_seconds:.1f} s; {two.megabytes:.0f} MB a process"
    yield Figure(
        "With no option: x one worker, in wall time",
        one.wall_seconds / two.wall_seconds,
        1.7,
        aim=1.9,
        note=walls,
    )
    tenth = time_clinnlp("run", export(bench.folder / "tenth", texts[: len(texts) // 10]), "--workers", "1")
    name = "Ten times the reports: x the time, start-up included"
    yield Figure(name, one.seconds / tenth.seconds, at_most=15, aim=10)
    for command in "run", "redact":
        for name, chosen in ("distinct reports", bench.reports), ("distinct long notes", bench.notes):
            timing = time_clinnlp(command, export(bench.folder / "distinct", chosen)).of(chosen)
            yield rate(
                f"clinnlp {command}, start-up included: texts a second, {len(chosen):,} {name}", timing
            )
