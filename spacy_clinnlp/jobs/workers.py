"""A task in this process or in several. Workers take texts and return rows: a Doc is slow to send.

Each worker has a pipe of its own. In the standard pools they share one, and a worker that is killed while it
writes leaves the run waiting for ever.
"""

import multiprocessing
import signal
import sys
import warnings
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from importlib.util import find_spec
from itertools import chain
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any

from tqdm import tqdm

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.jobs.engine import batches, failure_reason
from spacy_clinnlp.jobs.models import DEFAULT_MODEL, ModelOptions
from spacy_clinnlp.jobs.process import own_process
from spacy_clinnlp.jobs.tasks import Layout, Result, Task
from spacy_clinnlp.ml.batching import bounded_batches
from spacy_clinnlp.tables.records import Report

Batch = list[Report]

# Enough that no worker waits for the reader, and few enough that memory stays flat.
_BATCHES_A_WORKER = 3
# About 3,000 short reports. Below this, starting the workers takes longer than they save.
_LENGTH_THAT_PAYS = 1_000_000
# The one process that reads and writes the files cannot keep more than this busy.
_MOST_BY_DEFAULT = 16
_KILLED = "A worker was killed, perhaps for lack of memory. Nothing was written."


class Workers:
    layout: Layout

    def results(
        self, reports: Iterable[Report], *, one_by_one: bool = False
    ) -> Iterator[tuple[Batch, list[Result]]]:
        """The reports in batches, each with its results, in order. A terminal shows the progress."""
        with tqdm(unit=" reports", disable=None, leave=False) as progress:
            for batch, results in self._map(([each] for each in reports) if one_by_one else batches(reports)):
                yield batch, results
                progress.update(len(batch))

    def _map(self, batches: Iterable[Batch]) -> Iterator[tuple[Batch, list[Result]]]:
        raise NotImplementedError


def choose_count(
    asked: int | None, model: ModelOptions, reports: Iterable[Report]
) -> tuple[int, Iterator[Report]]:
    """How many workers to start: as `asked`, or one a core if reading ahead shows a large input."""
    reports = iter(reports)
    # A model that may hold a transformer takes gigabytes in each process, and uses all cores by itself.
    if asked or (model.name != DEFAULT_MODEL and find_spec("torch")):
        return asked or 1, reports
    ahead = next(bounded_batches(reports, _length, _LENGTH_THAT_PAYS, sys.maxsize), [])
    count = 1
    if sum(map(_length, ahead)) >= _LENGTH_THAT_PAYS:
        # Unlike Python's own count, this heeds the limits of a container or a batch scheduler.
        from joblib import cpu_count

        count = min(cpu_count(), _MOST_BY_DEFAULT)
    return count, chain(ahead, reports)


def _length(report: Report) -> int:
    """An empty report counts for a little, so that a file of them is not read whole."""
    return len(report.text) + 50


@contextmanager
def start_workers(task: Task, count: int) -> Iterator[Workers]:
    if count == 1:
        yield _ThisProcess(task)
        return
    # Spawned, because a forked copy of a process with threads can hang, and Windows has no fork.
    context = multiprocessing.get_context("spawn")
    pipes: list[Any] = []
    with ThreadPoolExecutor(count) as threads, ExitStack() as stack:
        for number in range(count):
            ours, theirs = context.Pipe()
            worker = context.Process(target=_serve, args=(theirs, task, number), daemon=True)
            with theirs:
                worker.start()
            # A worker holds nothing that needs saving, and would be slow to finish a batch and unload spaCy.
            stack.callback(worker.join)
            stack.callback(worker.kill)
            pipes.append(ours)
        yield _Pool(pipes, threads)


class _ThisProcess(Workers):
    def __init__(self, task: Task) -> None:
        self._make_rows = task.start()
        self.layout = self._make_rows.layout

    def _map(self, batches: Iterable[Batch]) -> Iterator[tuple[Batch, list[Result]]]:
        return ((batch, self._make_rows(batch)) for batch in batches)


class _Pool(Workers):
    def __init__(self, pipes: list[Connection], threads: ThreadPoolExecutor) -> None:
        self._threads, self._ahead = threads, _BATCHES_A_WORKER * len(pipes)
        self._idle: SimpleQueue[Connection] = SimpleQueue()
        for pipe in pipes:
            self.layout = _answer(pipe)
            self._idle.put(pipe)

    def _map(self, batches: Iterable[Batch]) -> Iterator[tuple[Batch, list[Result]]]:
        waiting: deque[tuple[Batch, Future[list[Result]]]] = deque()
        for batch in batches:
            waiting.append((batch, self._threads.submit(self._ask, batch)))
            if len(waiting) > self._ahead:
                oldest, results = waiting.popleft()
                yield oldest, results.result()
        for oldest, results in waiting:
            yield oldest, results.result()

    def _ask(self, batch: Batch) -> list[Result]:
        pipe = self._idle.get()
        try:
            with suppress(OSError):  # Reading the answer tells that the worker is gone.
                pipe.send([report._replace(cells={}) for report in batch])
            return _answer(pipe)
        finally:
            self._idle.put(pipe)


def _answer(pipe: Connection) -> Any:
    try:
        answer = pipe.recv()
    except (EOFError, OSError):
        raise InputError(_KILLED) from None
    if isinstance(answer, InputError):
        raise answer
    return answer


def _serve(pipe: Connection, task: Task, number: int) -> None:
    """A worker's life: it sends its layout, then answers batches until the run's end of the pipe closes."""
    # Ctrl-C reaches every process. The run answers it, and stops its workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    own_process()
    if number:
        # The first worker gives the same warnings.
        warnings.simplefilter("ignore")
    try:
        make_rows = task.start()
        pipe.send(make_rows.layout)
        while True:
            pipe.send(make_rows(pipe.recv()))
    except Exception as error:
        with suppress(OSError):
            pipe.send(InputError(failure_reason(error)))
