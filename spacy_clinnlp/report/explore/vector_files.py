"""Word vectors from a user's file or pipeline."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np
from spacy import util

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.ml.ranking.word_space import WordSpace
from spacy_clinnlp.tables.reading import archives, sources


def load_word_space(name: str) -> WordSpace:
    """Vectors from a GloVe, word2vec or fastText text file, or from a spaCy pipeline's name or folder."""
    words, vectors = _from_file(name) if Path(name).is_file() else _from_pipeline(name)
    if not vectors.size or not np.isfinite(vectors).all():
        raise InputError(f"{name}: holds no usable word vectors.")
    return WordSpace(words, vectors)


def _from_file(path: str) -> tuple[list[str], np.ndarray]:
    """Not by spaCy's reader, which fails on a blank last line and reads a byte-order mark into a word."""
    tables: list[tuple[list[str], np.ndarray]] = []
    with sources.reading(path):
        for source in archives.Sources([path], take_all=True):
            if tables:
                raise InputError(f"{path}: holds several files. Unpack the one to use.")
            with sources.open_text(source, None) as lines:
                try:
                    tables.append(_parse(filter(None, map(str.rstrip, lines))))
                except (ValueError, StopIteration):
                    raise InputError(
                        f"{path}: not a whole text file of vectors, with a word and its numbers on each line."
                    ) from None
    return tables[0] if tables else ([], np.empty(0))


def _parse(lines: Iterator[str]) -> tuple[list[str], np.ndarray]:
    first = next(lines)
    promised = 0
    if len(header := first.split()) == 2 and all(map(str.isdigit, header)):
        promised, first = int(header[0]), next(lines)
    width = len(first.split()) - 1
    words, rows = [], []
    for line in chain([first], lines):
        word, *values = line.rsplit(None, width)  # A few of GloVe's words hold spaces.
        if len(values) == width:
            words.append(word)
            rows.append(np.array(values, dtype=np.float32))
        elif not line[0].isspace():  # A few of fastText's words are nothing but white space.
            raise ValueError("a line is too short")
        promised -= 1
    if promised > 0:
        raise ValueError("the file is cut short")
    return words, np.array(rows)


def _from_pipeline(name: str) -> tuple[list[str], np.ndarray]:
    try:
        vocab = util.load_model(name).vocab
    except OSError:
        raise InputError(f"--vectors {name}: neither a file nor an installed spaCy pipeline.") from None
    rows = {vocab.strings[key]: row for key, row in vocab.vectors.key2row.items() if key in vocab.strings}
    return list(rows), np.asarray(vocab.vectors.data)[list(rows.values())]
