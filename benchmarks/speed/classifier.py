"""What the report classifier adds to the default pipeline's time."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import spacy

from benchmarks.classifier_models import openi_corpus, trained
from benchmarks.figure import Figure
from benchmarks.timing import cpu_seconds


def _seconds(model: str, texts: list[str]) -> float:
    nlp = spacy.load(model)
    return cpu_seconds(lambda: [(doc._.labels, doc.cats, doc._.predicted) for doc in map(nlp, texts)])


def run(data: Path) -> Iterator[Figure]:
    corpus = openi_corpus(data)
    texts = list(dict.fromkeys(doc.text for doc in corpus["test"]))
    with tempfile.TemporaryDirectory() as folder:
        trained("report", corpus["train"]).to_disk(folder)
        del corpus
        passes = [(_seconds("spacy_clinnlp", texts), _seconds(folder, texts)) for _ in range(5)]
    default, with_classifier = map(min, zip(*passes, strict=True))
    added, base = (1e6 * seconds / len(texts) for seconds in (with_classifier - default, default))
    note = f"{added:.0f} µs on top of {base:.0f} µs a report"
    yield Figure(
        "Time that the classifier adds, as a share of the default pipeline's",
        added / base,
        at_most=0.5,
        note=note,
    )
