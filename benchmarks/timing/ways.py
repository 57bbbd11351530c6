"""The figures that every feature gets."""

from collections.abc import Iterator, Mapping

from benchmarks.figure import Figure
from benchmarks.timing.bench import Bench
from benchmarks.timing.clocks import Pass, Timing, Tool, time_pass, time_passes

# A pipeline takes at most a million characters.
_LONGEST = 900_000


def rate(name: str, timing: Timing) -> Figure:
    words = f"{timing.words / timing.seconds:,.0f} words a second"
    return Figure(name, timing.rate, note=f"{timing.seconds:.2f} s, {timing.megabytes:.0f} MB, {words}")


def each_way(name: str, tool: Tool, bench: Bench) -> Iterator[Figure]:
    batch = time_pass(tool, bench.reports)
    yield rate(f"{name}: texts a second, {batch.texts:,} distinct reports", batch)
    yield rate("  one at a time, with nlp(text)", time_pass(tool, bench.reports, one_by_one=True))
    yield rate(f"  {len(bench.many):,} repeated reports", time_pass(tool, bench.many))
    yield rate(f"  {len(bench.notes):,} distinct long notes", time_pass(tool, bench.notes))
    yield Figure("  seconds to the first result in a fresh process", batch.start_up_seconds)
    yield from growth(tool, {"  ten times the text: x the time": "\n\n".join(bench.notes)[:_LONGEST]})


def growth(tool: Tool, texts: Mapping[str, str]) -> Iterator[Figure]:
    """Each whole text, against the mean of its ten parts."""
    steps = [(text, len(text) // 10) for text in texts.values()]
    # The parts differ in length, or the tokenizer would remember an unbroken run from the first of them.
    tenths = [Pass([text[step * i + i : step * (i + 1)] for i in range(10)], True) for text, step in steps]
    timings = time_passes(tool, tenths), time_passes(tool, [Pass([text]) for text in texts.values()])
    for (name, text), parts, whole in zip(texts.items(), *timings, strict=True):
        note = f"{len(text):,} characters in {whole}"
        yield Figure(name, 10 * whole.seconds / parts.seconds, at_most=15, aim=10, note=note)


def growth_on_runs(tool: Tool, units: Mapping[str, str], length: int) -> Iterator[Figure]:
    runs = {kind: unit * (min(length, _LONGEST) // len(unit)) for kind, unit in units.items()}
    return growth(tool, {f"  ten times the text, {kind}: x the time": run for kind, run in runs.items()})
