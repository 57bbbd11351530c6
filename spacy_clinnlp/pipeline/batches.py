"""Streams of Docs, taken in batches. For a learned component that spreads the cost of array operations."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from spacy.tokens import Doc
from spacy.util import raise_error

from spacy_clinnlp.ml.batching import bounded_batches

# Enough to spread that cost.
_BATCH_TOKENS = 10_000


class Streamed:
    """A component whose `pipe` hands batches to `annotate`."""

    name: str
    most_docs = 1000
    error_handler: Callable[..., Any] = staticmethod(raise_error)

    def annotate(self, docs: Sequence[Doc]) -> None:
        raise NotImplementedError

    def set_error_handler(self, error_handler: Callable[..., Any]) -> None:
        self.error_handler = error_handler

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 1000, **options: Any) -> Iterator[Doc]:
        for batch in bounded_batches(docs, len, _BATCH_TOKENS, min(batch_size, self.most_docs)):
            try:
                self.annotate(batch, **options)
            except Exception as error:
                if len(batch) == 1 or self.error_handler is raise_error:
                    self.error_handler(self.name, self, batch, error)
                else:
                    # A failing text must cost only itself.
                    yield from self.pipe(batch, batch_size=1, **options)
            else:
                yield from batch


class ManyAtOnce(Streamed):
    """A component that does its work in `annotate`, so that one Doc is a batch of one."""

    def __call__(self, doc: Doc, **options: Any) -> Doc:
        self.annotate([doc], **options)
        return doc
