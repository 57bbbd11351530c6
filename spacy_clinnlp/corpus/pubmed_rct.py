"""PubMed RCT's format: a line `###id` opens an abstract, and each sentence is `ROLE<tab>text`."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import spacy
from spacy.attrs import SENT_START
from spacy.language import Language
from spacy.tokens import Doc

from spacy_clinnlp.corpus.lines import numbered_lines
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.storing.groups import write_spans

_SENTENCE = re.compile(r"([^\W\d][\w -]*)\t *([^\t]+)")
# How a spreadsheet saves a sentence that holds a quotation mark.
_QUOTED = re.compile(r'"(\s*+(?:[^"]|"")++)"')


def read_abstracts(path: Path) -> list[Doc]:
    """One Doc for each abstract, with its sentences in `doc.spans["roles"]`."""
    nlp = spacy.blank("en_clinnlp")
    return [doc_with_roles(nlp, [(role, f"{text} ") for role, text in rows]) for rows in _abstracts(path)]


def read_sentences(path: Path) -> list[Doc]:
    """One Doc for each sentence, with its role in `doc.cats`, for a classifier that sees no neighbours."""
    nlp, docs = spacy.blank("en_clinnlp"), []
    rows = [row for abstract in _abstracts(path) for row in abstract]
    roles = sorted({role for role, _ in rows})
    for role, text in rows:
        docs.append(nlp.make_doc(text))
        docs[-1].cats = {name: float(name == role) for name in roles}
    return docs


def _abstracts(path: Path) -> Iterator[list[tuple[str, str]]]:
    rows: list[tuple[str, str]] = []
    is_empty = True
    for place, line in numbered_lines(path):
        if match := _SENTENCE.fullmatch(line):
            text = quoted[1].replace('""', '"') if (quoted := _QUOTED.fullmatch(match[2])) else match[2]
            rows.append((match[1].strip().lower(), text.strip().replace("-LSB-", "[").replace("-RSB-", "]")))
        elif line and not line.startswith("###"):
            raise InputError(f"{place}: should be ###id, or a role, a tab and a sentence.")
        elif rows:
            yield rows
            rows, is_empty = [], False
    if is_empty:
        raise InputError(f"{path}: holds no abstract.")


def doc_with_roles(nlp: Language, sentences: Sequence[tuple[str, str]]) -> Doc:
    """A gold Doc from (role, sentence with the white space after it)."""
    doc, ranges, start = nlp.make_doc("".join(text for _, text in sentences).rstrip()), [], 0
    for role, text in sentences:
        ranges.append((start, start + len(text.rstrip()), role))
        start += len(text)
    marks: Any = np.full(len(doc), -1, np.int64)
    marks[[span.start for span in write_spans(doc, "roles", ranges)]] = 1
    return doc.from_array([SENT_START], marks.view(np.uint64))
