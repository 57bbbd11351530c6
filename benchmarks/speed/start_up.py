"""The first result in a fresh process, and what having us installed costs a pipeline that is not ours."""

from collections.abc import Iterator
from functools import partial
from importlib.metadata import distribution, entry_points

import spacy

from benchmarks.figure import Figure, Line, NotMeasured
from benchmarks.timing.bench import Bench
from benchmarks.timing.clocks import FIRST_REPORT, clocked, fastest, in_fresh_process, time_command
from benchmarks.timing.exports import export, time_clinnlp

_FIRST_RESULT = f"import spacy; spacy.load('spacy_clinnlp')({FIRST_REPORT!r})._.labels"


def run(bench: Bench) -> Iterator[Line]:
    if others := {point.dist.name for point in entry_points(group="spacy_factories")} - {"spacy-clinnlp"}:
        reason = (
            f"spaCy also imports {', '.join(sorted(others))} for every pipeline, which flatters the ratios"
        )
        yield NotMeasured("Start-up with no other plugin", f"{reason}: see benchmarks/README.md")
    blank, ours, command = fastest(
        bench.rounds,
        partial(time_command, "-c", "import spacy; spacy.blank('en')('x')"),
        partial(time_command, "-c", _FIRST_RESULT),
        partial(time_clinnlp, "run", export(bench.folder / "first", [FIRST_REPORT])),
    )
    yield Figure("Importing spaCy and making a blank pipeline, seconds", blank.seconds, note=str(blank))
    name = "First result in a fresh process: x a blank pipeline"
    yield Figure(name, ours.seconds / blank.seconds, at_most=1.5, aim=1.2, note=str(ours))
    yield Figure("  from clinnlp run", command.seconds / blank.seconds, note=str(command))
    added = min(in_fresh_process(_entry_point_seconds)[0] for _ in range(bench.rounds))
    name = "Having us installed: % of an unrelated blank pipeline's start-up"
    yield Figure(name, 100 * added / blank.seconds, note=f"{1000 * added:.1f} ms")


def _entry_point_seconds() -> float:
    """spaCy imports every installed factory for any pipeline. Here ours go first, so they can be timed."""
    points = distribution("spacy-clinnlp").entry_points.select(group="spacy_factories")
    assert not spacy.Language.has_factory("clinnlp_labels")
    return clocked(lambda: [point.load() for point in points]).seconds
