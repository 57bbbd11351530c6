"""Runs benchmark topics and prints each figure beside its bar and its aim."""

import sys
import time
import traceback
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from benchmarks.figure import HEADER, Line, NotMeasured
from benchmarks.timing.bench import Bench

KINDS = {
    "accuracy": [
        *("cases", "outside", "tracking", "reading", "redaction", "peers", "intervals"),
        *("classifier", "tagging", "linker"),
    ],
    "speed": [
        *("start_up", "reading", "components", "redaction", "classifier", "chunker", "roles", "linker"),
        *("neural", "command", "formats", "frames", "pages", "workflows", "memory", "tracking"),
    ],
}
TOPICS = [f"{kind}.{name}" for kind, names in KINDS.items() for name in names]


def main(
    topics: Annotated[list[str], typer.Argument(help=f"accuracy, speed, or any of {', '.join(TOPICS)}.")],
    data: Annotated[Path, typer.Option(exists=True, resolve_path=True, help="See docs/figures.md.")],
    scale: Annotated[float, typer.Option(min=0.001, help="Multiplies the sizes of the speed topics.")] = 1,
    torch_python: Annotated[
        str, typer.Option(help="A Python with the transformers extra, for speed.neural.", show_default=False)
    ] = sys.executable,
) -> None:
    """Print each figure beside its bar and its aim. The exit status is 1 if one is missed or not measured."""
    if unknown := set(topics) - {*KINDS, *TOPICS}:
        raise typer.BadParameter(f"{min(unknown)} is not accuracy, speed, or one of {', '.join(TOPICS)}")
    if scale < 1:
        print("At a scale under 1, speeds only show that the benchmark runs.")
    faults = []
    with TemporaryDirectory() as folder:
        bench = Bench(data, Path(folder), scale, torch_python)
        for topic in TOPICS:
            if {topic, topic.partition(".")[0]}.isdisjoint(topics):
                continue
            print(f"\n# {topic}{HEADER[len(topic) + 2 :]}", flush=True)
            started = time.perf_counter()
            for line in _lines(topic, bench):
                print(line, flush=True)
                if isinstance(line, NotMeasured) or line.misses:
                    faults.append(line)
            print(f"({time.perf_counter() - started:.0f} s)")
    print("\n# Missed, or not measured", *faults or ["Nothing"], sep="\n")
    raise typer.Exit(int(bool(faults)))


def _lines(topic: str, bench: Bench) -> Iterator[Line]:
    try:
        yield from import_module(f"benchmarks.{topic}").run(
            bench if topic.startswith("speed") else bench.data
        )
    except Exception as error:
        # One broken topic must not cost the run its other figures.
        traceback.print_exc()
        yield NotMeasured(f"The rest of {topic}", f"it raised {type(error).__name__}")


if __name__ == "__main__":
    typer.run(main)
