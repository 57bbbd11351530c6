"""Examples that keep a corpus's own tokens and sentences, as published scores of chunks and roles do."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

from spacy.attrs import SENT_START, TAG
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from spacy_clinnlp import attrs  # noqa: F401  (registers the `._.` names)
from spacy_clinnlp.corpus.store import read_docs
from spacy_clinnlp.errors import InputError


def without_answers(gold: Doc, *, tags: bool) -> Doc:
    """A new Doc with the gold tokens, sentence starts and perhaps POS tags, and never a span."""
    doc = Doc(gold.vocab, [token.text for token in gold], [bool(token.whitespace_) for token in gold])
    doc._.known_identifiers = gold._.known_identifiers
    kept = [SENT_START, TAG] if tags else [SENT_START]
    return doc.from_array(kept, cast(Any, gold.to_array(kept)))


def read_examples(path: Path | None, tags: bool, nlp: Language) -> Iterator[Example]:
    if path is None:
        raise InputError("Give the corpus with --paths.train and --paths.dev.")
    for gold in read_docs(Path(path), nlp.vocab):
        yield Example(without_answers(gold, tags=tags), gold)
