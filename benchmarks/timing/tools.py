"""Pipelines as tools to time, and ways to read their results, which is part of the time."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import spacy
from spacy.language import Language
from spacy.tokens import Doc


class Pipeline(NamedTuple):
    """One text goes through `nlp(text)`, and several through `nlp.pipe`."""

    load: Callable[[], Language]
    read: Callable[[Doc], object]

    def __call__(self) -> Callable[[Sequence[str]], None]:
        nlp, read = self.load(), self.read

        def run(texts: Sequence[str]) -> None:
            for doc in nlp.pipe(texts) if len(texts) > 1 else map(nlp, texts):
                read(doc)

        return run


def ours(*components: str) -> Callable[[], Language]:
    return partial(spacy.load, "spacy_clinnlp", enable=[f"clinnlp_{name}" for name in components])


def default_pipeline() -> Language:
    return spacy.load("spacy_clinnlp")


def with_pipe(load: Callable[[], Language], factory: str, **config: Any) -> Language:
    nlp = load()
    nlp.add_pipe(factory, config=config)
    return nlp


def read_negex(doc: Doc) -> object:
    return [(entity.label_, entity._.negex) for entity in doc.ents]


def read_flags(doc: Doc) -> object:
    views = [(span.label_, span._) for span in doc.spans["findings"]]
    return [
        (label, x.is_negated, x.is_uncertain, x.is_historical, x.is_hypothetical, x.is_family)
        for label, x in views
    ]


def read_redacted(doc: Doc) -> object:
    return doc._.redacted


def read_row(doc: Doc) -> object:
    """What `clinnlp run` writes."""
    return doc._.redacted, doc._.labels, doc._.is_abnormal


def read_all(doc: Doc) -> object:
    return read_flags(doc), read_row(doc), doc._.terms


def read_cats(doc: Doc) -> object:
    return doc.cats


def read_spans(key: str, doc: Doc) -> object:
    return [(span.start, span.end, span.label) for span in doc.spans[key]]


BLANK = partial(spacy.blank, "en_clinnlp")
TOKENIZER = Pipeline(BLANK, len)
WHOLE = Pipeline(default_pipeline, read_all)
