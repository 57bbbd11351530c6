"""Labelling in this process or in several. Workers take texts and return rows: a Doc is slow to send.

Each worker has a pipe of its own. In the standard pools they share one, and a worker that is killed while it
writes leaves the run waiting for ever.
"""

import multiprocessing
import signal
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any, Protocol

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.labelling.documents import failure_reason
from spacy_clinnlp.tables.labelling.layout import Layout, Result, Settings
from spacy_clinnlp.tables.labelling.memory import rare_collections
from spacy_clinnlp.tables.records import Report

Batch = list[Report]

# Enough that no worker waits for the reader, and few enough that memory stays flat.
_BATCHES_A_WORKER = 3
_KILLED = "A worker was killed, perhaps for lack of memory. Nothing was written."


class Workers(Protocol):
    layout: Layout

    def label(self, batches: Iterable[Batch]) -> Iterator[tuple[Batch, list[Result]]]:
        """Each batch with its results, in order."""
        ...


@contextmanager
def start_workers(settings: Settings, count: int) -> Iterator[Workers]:
    if count == 1:
        yield _ThisProcess(settings)
        return
    # Spawned, because a forked copy of a process with threads can hang, and Windows has no fork.
    context = multiprocessing.get_context("spawn")
    pipes: list[Any] = []
    with ThreadPoolExecutor(count) as threads, ExitStack() as stack:
        for _ in range(count):
            ours, theirs = context.Pipe()
            worker = context.Process(target=_serve, args=(theirs, settings), daemon=True)
            with theirs:
                worker.start()
            # A worker holds nothing that needs saving, and would be slow to finish a batch and unload spaCy.
            stack.callback(worker.join)
            stack.callback(worker.kill)
            pipes.append(ours)
        yield _Pool(pipes, threads)


class _ThisProcess:
    def __init__(self, settings: Settings) -> None:
        from spacy_clinnlp.tables.labelling.labeller import Labeller

        self.labeller = Labeller(settings)
        self.layout = self.labeller.layout

    def label(self, batches: Iterable[Batch]) -> Iterator[tuple[Batch, list[Result]]]:
        return ((batch, self.labeller(batch)) for batch in batches)


class _Pool:
    def __init__(self, pipes: list[Connection], threads: ThreadPoolExecutor) -> None:
        self._threads, self._ahead = threads, _BATCHES_A_WORKER * len(pipes)
        self._idle: SimpleQueue[Connection] = SimpleQueue()
        for pipe in pipes:
            self.layout: Layout = _answer(pipe)
            self._idle.put(pipe)

    def label(self, batches: Iterable[Batch]) -> Iterator[tuple[Batch, list[Result]]]:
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
                pipe.send([(each.text, each.error, each.identifiers, each.patient) for each in batch])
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


@rare_collections()
def _serve(pipe: Connection, settings: Settings) -> None:
    """A worker's life: it sends its layout, then answers batches until the run's end of the pipe closes."""
    # Ctrl-C reaches every process. The run answers it, and stops its workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        labeller = _ThisProcess(settings).labeller
        pipe.send(labeller.layout)
        while True:
            reports = [
                Report(text, "", 0, {}, error, "", known, patient)
                for text, error, known, patient in pipe.recv()
            ]
            pipe.send(labeller(reports))
    except Exception as error:
        with suppress(OSError):
            pipe.send(InputError(failure_reason(error)))
