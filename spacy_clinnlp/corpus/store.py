"""Corpora on disk, as spaCy's `.spacy` files. They hold the original text, identifiers included."""

import zlib
from collections.abc import Iterable
from pathlib import Path

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from spacy_clinnlp.errors import InputError

# What `convert` notes in a Doc's results: its record in the source, and whether training saw its wording.
RECORD = "record"
REPEATS_TRAINING = "repeats_training"


def write_docs(docs: Iterable[Doc], path: Path) -> None:
    # User data holds the known identifiers, which training needs to keep them out of the model.
    DocBin(docs=docs, store_user_data=True).to_disk(path)


def read_docs(path: Path, vocab: Vocab) -> list[Doc]:
    try:
        docs = list(DocBin().from_disk(path).get_docs(vocab))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    except (ValueError, KeyError, TypeError, zlib.error):
        raise InputError(f"{path}: is not a .spacy corpus. Make one with clinnlp convert.") from None
    if not docs:
        raise InputError(f"{path}: holds no texts.")
    return docs
