"""Keeping a long run's memory flat, and its garbage collection cheap."""

import atexit
import gc
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from spacy.language import Language

_WORDS_KEPT = 30_000
_ZONES_A_PIPELINE = 100
# More than a batch's rows, which are freed by their reference counts before the collector would visit them.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


class LongRun:
    """A pipeline whose memory stays flat, however many batches it reads.

    spaCy keeps every word that it has seen, except in a memory zone, where it also caches no tokens. So the
    common words are learnt outside one, and the endless names and numbers after them are forgotten. Its hash
    tables still grow with each word that they forget, so now and then the pipeline is loaded anew.
    """

    def __init__(self, load: Callable[[], "Language"]) -> None:
        self._load = load
        self._start()

    def _start(self) -> None:
        self.nlp = self._load()
        self._most_words, self._zones = len(self.nlp.vocab.strings) + _WORDS_KEPT, 0

    def batch(self) -> AbstractContextManager[Any]:
        """The block in which to process one batch with `nlp`. No Doc may outlive it."""
        if self._zones >= _ZONES_A_PIPELINE:
            del self.nlp
            gc.collect()
            self._start()
        if len(self.nlp.vocab.strings) <= self._most_words:
            return nullcontext()
        self._zones += 1
        return self.nlp.memory_zone()


@contextmanager
def rare_collections() -> Iterator[None]:
    """At Python's own pace, the collector spends much of a run going over spaCy and the rules."""
    before = gc.get_threshold()[0]
    # The caller may have switched collection off, or be in such a block already, in another thread.
    if not 0 < before < _OBJECTS_BETWEEN_COLLECTIONS:
        yield
        return
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(before)


def exit_without_collecting() -> None:
    """For a command: at exit Python goes over every object, to free what the system is about to take back."""
    atexit.unregister(gc.freeze)
    atexit.register(gc.freeze)
