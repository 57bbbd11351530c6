"""All timing. Each measurement has a fresh process, so no cache is warm and its peak memory is its own."""

import gc
import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple, TypeVar

Result = TypeVar("Result")
# Loads something, and returns the function that takes texts through it. It must be picklable.
Tool = Callable[[], Callable[[Sequence[str]], object]]

ROOT = Path(__file__).parents[2]
# An invented report. What it loads counts as start-up.
FIRST_REPORT = "FINDINGS: Seen by Dr. Ada Quill on 3/4/2021. Small left effusion. No pneumothorax."
_ONE_CORE = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_RUN_JOB = """import pathlib, pickle, sys
path = pathlib.Path(sys.argv[1])
path.write_bytes(pickle.dumps(pickle.loads(path.read_bytes())()))"""


class Timing(NamedTuple):
    """`seconds` is the CPU time of all the processes, and `megabytes` the peak of the largest."""

    seconds: float
    wall_seconds: float
    megabytes: float = 0
    texts: int = 0
    words: int = 0
    start_up_seconds: float = 0

    def of(self, texts: Sequence[str]) -> "Timing":
        return self._replace(texts=len(texts), words=sum(len(text.split()) for text in texts))

    @property
    def rate(self) -> float:
        return self.texts / self.seconds

    def times(self, other: "Timing") -> float:
        """How many times as fast. It counts words, because a slow peer gets only some of the texts."""
        return (self.words / self.seconds) / (other.words / other.seconds)

    def __str__(self) -> str:
        rates = f", {self.rate:,.0f} texts or {self.words / self.seconds:,.0f} words a second"
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB{rates if self.texts > 1 else ''}"


class Pass(NamedTuple):
    texts: Sequence[str]
    one_by_one: bool = False


def clocked(work: Callable[[], object]) -> Timing:
    """In this process."""
    # Otherwise the collector's pass over what was prepared can fall inside a short timing.
    gc.collect()
    cpu, wall = time.process_time(), time.perf_counter()
    work()
    return Timing(time.process_time() - cpu, time.perf_counter() - wall)


def time_command(*arguments: str | Path, cwd: Path = ROOT, python: str = sys.executable) -> Timing:
    """Python with these arguments, from its start to its end."""
    command = [sys.executable, "-I", "-S", Path(__file__).with_name("launcher.py"), python, *arguments]
    environment = {**os.environ, **_ONE_CORE, "PYTHONPATH": str(ROOT)}
    # With this set, every start would compile any source that its installer did not.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    with TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
        done = subprocess.run(command, cwd=cwd, env=environment, stdout=subprocess.PIPE, stderr=log)
        if done.returncode:
            log.seek(0)
            raise RuntimeError(f"python {' '.join(map(str, arguments))} failed:\n{log.read()[-3000:]}")
    return Timing(*map(float, done.stdout.split()))


def in_fresh_process(job: Callable[[], Result], python: str = sys.executable) -> tuple[Result, Timing]:
    """What a picklable function returns, and what its whole process took."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "job")
        path.write_bytes(pickle.dumps(job))
        whole = time_command("-c", _RUN_JOB, path, python=python)
        return pickle.loads(path.read_bytes()), whole


def time_job(job: Callable[[], Timing]) -> Timing:
    """For a job that prepares something and then calls `clocked`."""
    timing, whole = in_fresh_process(job)
    return timing._replace(megabytes=whole.megabytes)


def time_passes(tool: Tool, passes: Sequence[Pass], python: str = sys.executable) -> list[Timing]:
    """The passes share one process."""
    timings, whole = in_fresh_process(partial(_run_passes, tool, passes), python)
    return [
        timing.of(each.texts)._replace(megabytes=whole.megabytes)
        for timing, each in zip(timings, passes, strict=True)
    ]


def time_pass(tool: Tool, texts: Sequence[str], *, one_by_one: bool = False) -> Timing:
    return time_passes(tool, [Pass(texts, one_by_one)])[0]


def _run_passes(tool: Tool, passes: Sequence[Pass]) -> list[Timing]:
    run = tool()
    run([FIRST_REPORT])
    start_up = time.process_time()

    def work(texts: Sequence[str], one_by_one: bool) -> None:
        for batch in zip(texts) if one_by_one else [texts]:
            run(batch)

    return [clocked(partial(work, *each))._replace(start_up_seconds=start_up) for each in passes]


def fastest(rounds: int, *trials: Callable[[], Timing]) -> list[Timing]:
    """The best round of each trial. They take turns, so that a busy moment does not fall on one alone."""
    return [min(each) for each in zip(*([trial() for trial in trials] for _ in range(rounds)), strict=True)]
