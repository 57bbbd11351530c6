"""Each step of the default pipeline, timed where it runs. Work that steps share counts for the first."""

import time
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

from benchmarks.figure import Figure
from benchmarks.timing.bench import Bench
from benchmarks.timing.clocks import FIRST_REPORT, in_fresh_process
from benchmarks.timing.tools import default_pipeline, read_all


def run(bench: Bench) -> Iterator[Figure]:
    def steps(texts: Sequence[str], one_by_one: bool = False) -> dict[str, float]:
        return in_fresh_process(partial(_microseconds, texts, one_by_one))[0]

    batch, calls = steps(bench.reports), steps(bench.reports, one_by_one=True)
    many, notes = steps(bench.many[: len(bench.many) // 5]), steps(bench.notes)
    joined = steps(["\n\n".join(bench.notes[i::10]) for i in range(10)])
    whole = steps(["\n\n".join(bench.notes)])
    for name in batch:
        others = (
            f"nlp(text) {calls[name]:.0f}; repeated reports {many[name]:.0f}; "
            f"a long note {notes[name]:,.0f}; ten times the text x {whole[name] / joined[name]:.1f}"
        )
        yield Figure(f"{name}: µs a distinct report in nlp.pipe", batch[name], note=others)


def _microseconds(texts: Sequence[str], one_by_one: bool) -> dict[str, float]:
    nlp = default_pipeline()
    read_all(nlp(FIRST_REPORT))
    steps = {
        "tokenizer": partial(map, nlp.make_doc),
        **{name: partial(map, pipe) if one_by_one else pipe.pipe for name, pipe in nlp.pipeline},
        "reading the results": partial(map, read_all),
    }
    # The time spent waiting for a step includes that of the steps before it.
    waited = dict.fromkeys(steps, 0.0)

    def watched(name: str, stream: Iterable[Any]) -> Iterator[Any]:
        asked = time.process_time()
        for item in stream:
            waited[name] += time.process_time() - asked
            yield item
            asked = time.process_time()

    stream: Iterable[Any] = texts
    for name, step in steps.items():
        stream = watched(name, step(stream))
    for _ in stream:
        pass
    own = (1e6 * (after - before) / len(texts) for before, after in pairwise([0, *waited.values()]))
    return dict(zip(steps, own, strict=True))
