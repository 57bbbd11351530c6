"""Labelling in this process or in several. Workers take texts and return rows: a Doc is slow to send."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import TYPE_CHECKING, Protocol

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.layout import Layout, Result, Settings
from spacy_clinnlp.tables.records import Report

if TYPE_CHECKING:
    from spacy_clinnlp.tables.labelling import Labeller

Batch = list[Report]

# Enough that no worker waits for the reader, and few enough that memory stays flat.
_BATCHES_A_WORKER = 3

_labeller: "Labeller | None" = None


class Workers(Protocol):
    def layout(self) -> Layout: ...

    def label(self, batches: Iterable[Batch]) -> Iterator[tuple[Batch, list[Result]]]:
        """Each batch with its results, in order."""
        ...


@contextmanager
def start_workers(settings: Settings, count: int) -> Iterator[Workers]:
    if count == 1:
        yield _ThisProcess(settings)
        return
    others = set(multiprocessing.active_children())
    # Spawned, because a forked copy of a process with threads can hang, and Windows has no fork.
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), initializer=_prepare_worker)
    try:
        yield _Pool(pool, settings, count)
    except BrokenProcessPool:
        raise InputError("A worker was killed, perhaps for lack of memory. Nothing was written.") from None
    finally:
        # Workers hold nothing that needs saving, and would take a while to finish a batch or unload spaCy.
        for worker in set(multiprocessing.active_children()) - others:
            worker.kill()
        pool.shutdown(cancel_futures=True)


class _ThisProcess:
    def __init__(self, settings: Settings) -> None:
        self._labeller = _load(settings)

    def layout(self) -> Layout:
        return self._labeller.layout

    def label(self, batches: Iterable[Batch]) -> Iterator[tuple[Batch, list[Result]]]:
        return ((batch, self._labeller(batch)) for batch in batches)


class _Pool:
    def __init__(self, pool: ProcessPoolExecutor, settings: Settings, count: int) -> None:
        self._pool, self._settings, self._count = pool, settings, count
        # The pool starts a process for each waiting task, so this makes them all load at once.
        self._layouts = [pool.submit(_layout, settings) for _ in range(count)]

    def layout(self) -> Layout:
        return self._layouts[0].result()

    def label(self, batches: Iterable[Batch]) -> Iterator[tuple[Batch, list[Result]]]:
        waiting: deque[tuple[Batch, Future[list[Result]]]] = deque()
        for batch in batches:
            bare = [(report.text, report.error, report.identifiers, report.patient) for report in batch]
            waiting.append((batch, self._pool.submit(_label, self._settings, bare)))
            if len(waiting) > _BATCHES_A_WORKER * self._count:
                oldest, results = waiting.popleft()
                yield oldest, results.result()
        for oldest, results in waiting:
            yield oldest, results.result()


def _load(settings: Settings) -> "Labeller":
    from spacy_clinnlp.tables.labelling import Labeller

    return Labeller(settings)


def _prepare_worker() -> None:
    # Ctrl-C reaches every process. The run answers it, and stops its workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _own_labeller(settings: Settings) -> "Labeller":
    global _labeller
    if _labeller is None:
        _labeller = _load(settings)
        # What is loaded now lives as long as the worker, so the collector need not visit it again.
        gc.freeze()
    return _labeller


def _layout(settings: Settings) -> Layout:
    return _own_labeller(settings).layout


def _label(settings: Settings, batch: list[tuple[str, str, Sequence[str], str]]) -> list[Result]:
    reports = (Report(text, "", 0, {}, error, "", known, patient) for text, error, known, patient in batch)
    return _own_labeller(settings)(reports)
