"""CoNLL columns: a token on each line, and a blank line after each sentence."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path

from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from spacy_clinnlp.corpus.lines import numbered_lines
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.ml.tagging.iob import spans_of

_CHUNK_TAG = re.compile(r"O|[BIES]-\w[\w-]*")
_COLUMN = re.compile(r"[^ \t]+")


def read_conll(path: Path) -> list[Doc]:
    """One Doc for each sentence. The columns are word and chunk tag, or begin word, POS tag, chunk tag."""
    vocab, docs, width = Vocab(), [], 0
    for is_token, lines in groupby(numbered_lines(path), lambda pair: _is_token(pair[1])):
        if not is_token:
            continue
        rows = []
        for place, line in lines:
            row = _COLUMN.findall(line)
            width = width or len(row)
            if len(row) != width:
                raise InputError(f"{place}: has {len(row)} columns, and the first line has {width}.")
            if width < 2:
                raise InputError(
                    f"{place}: needs a word and a chunk tag, with a space or a tab between them."
                )
            row = row[:3]
            if not _CHUNK_TAG.fullmatch(row[-1]):
                raise InputError(f"{place}: column {len(row)} is not a chunk tag such as B-NP, I-NP or O.")
            rows.append(row)
        words, *tags, chunk_tags = zip(*rows, strict=True)
        docs.append(chunked_doc(vocab, words, tags[0] if tags else None, spans_of(chunk_tags)))
    if not docs:
        raise InputError(f"{path}: holds no sentence.")
    return docs


def _is_token(line: str) -> bool:
    return bool(line) and not line.startswith("-DOCSTART-")


def chunked_doc(
    vocab: Vocab,
    words: Sequence[str],
    tags: Sequence[str] | None,
    chunks: Iterable[tuple[int, int, str]],
    spaces: list[bool] | None = None,
) -> Doc:
    """One gold sentence."""
    starts: list[bool | int | None] = [i == 0 for i in range(len(words))]
    doc = Doc(vocab, list(words), spaces, tags=list(tags) if tags else None, sent_starts=starts)
    doc.spans["chunks"] = [Span(doc, *chunk) for chunk in chunks]
    return doc
