"""Runs benchmark topics and prints each figure beside its bar."""

from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

KINDS = {
    "accuracy": ["reading", "redaction", "classifier", "tagging", "linker"],
    "speed": ["reading", "redaction", "classifier", "tagging", "neural", "command", "memory", "pages"],
}
TOPICS = [f"{kind}.{name}" for kind, names in KINDS.items() for name in names]


def main(
    topics: Annotated[list[str], typer.Argument(help=f"accuracy, speed, or any of: {', '.join(TOPICS)}.")],
    data: Annotated[Path, typer.Option(exists=True, help="The public data sets: see docs/figures.md.")],
) -> None:
    """Print each figure beside its bar. The exit status is 1 if a bar is missed."""
    chosen = [topic for topic in TOPICS if topic.startswith(tuple(topics))]
    if not chosen:
        raise typer.BadParameter(f"choose from {', '.join(TOPICS)}")
    missed = False
    for topic in chosen:
        print(f"# {topic}")
        for figure in import_module(f"benchmarks.{topic}").run(data):
            limits = (">=", figure.at_least), ("<=", figure.at_most)
            bar = " ".join(f"{sign} {limit:g}" for sign, limit in limits if limit is not None)
            verdict = "MISSED" if figure.misses else ""
            print(f"{figure.name:<72}{figure.value:>11.5g}  {bar:<10}{verdict:<7}{figure.note}", flush=True)
            missed |= figure.misses
    raise typer.Exit(int(missed))


if __name__ == "__main__":
    typer.run(main)
