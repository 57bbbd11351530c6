"""The chunker beside python-crfsuite with the same features, on the CoNLL-2000 test sentences."""

import gc
import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pycrfsuite
import spacy
from spacy.tokens import Doc

from benchmarks import openi
from benchmarks.figure import Figure
from benchmarks.timing import cpu_seconds
from benchmarks.training import trained
from spacy_clinnlp.corpus.conll import read_conll
from spacy_clinnlp.corpus.gold_tokens import without_answers
from spacy_clinnlp.ml.tagging.chunking import CHUNK_SETTINGS
from spacy_clinnlp.ml.tagging.windows import parse_templates
from spacy_clinnlp.pipeline.tagging.span_scores import chunk_tags

# One pass takes a tenth of a second, so each side gets its best of several.
ROUNDS = range(5)
WINDOW = CHUNK_SETTINGS.window
TEMPLATES = parse_templates(CHUNK_SETTINGS.features, WINDOW)
_DIGITS = str.maketrans("123456789", "0" * 9)
_REPEATS = re.compile(r"(.)\1+")


def crfsuite_features(words: list[str], tags: list[str], shapes: list[str]) -> list[tuple[str, ...]]:
    """Built a column at a time, which is much faster than the usual dictionary for each token."""
    lower = [word.lower().translate(_DIGITS) for word in words]
    columns = {"lower": lower, "tag": tags, "shape": [_REPEATS.sub(r"\1", shape) for shape in shapes]}
    columns |= {f"suffix{size}": [word[-size:] for word in lower] for size in (2, 3)}
    padded = {name: [""] * WINDOW + column + [""] * WINDOW for name, column in columns.items()}
    features = []
    for number, template in enumerate(TEMPLATES):
        parts = [padded[name][WINDOW + offset :] for name, offset in template]
        features.append(map("|".join, zip([str(number)] * len(words), *parts, strict=False)))
    return list(zip(*features, strict=True))


def _columns(doc: Doc) -> tuple[list[str], list[str], list[str]]:
    return [token.text for token in doc], [token.tag_ for token in doc], [token.shape_ for token in doc]


def run(data: Path) -> Iterator[Figure]:
    training, test = (read_conll(data / "conll2000" / f"{part}.txt") for part in ("train", "test"))
    tokens, sentences = sum(map(len, test)), list(map(_columns, test))
    with TemporaryDirectory() as folder:
        trained("chunker/viterbi", training).to_disk(folder)
        # The number of passes changes the weights, and not the time that tagging takes.
        trainer = pycrfsuite.Trainer("ap", {"max_iterations": 5}, verbose=False)
        for doc in training:
            trainer.append(crfsuite_features(*_columns(doc)), chunk_tags(doc, doc))
        trainer.train(str(Path(folder, "crfsuite")))
        peer = pycrfsuite.Tagger()
        with peer.open(str(Path(folder, "crfsuite"))):
            gc.collect()
            passes = (
                cpu_seconds(lambda: [peer.tag(crfsuite_features(*each)) for each in sentences])
                for _ in ROUNDS
            )
            theirs = tokens / min(passes)
        yield Figure("python-crfsuite, tokens a second", theirs)
        for name, tags in ("with POS tags", True), ("from words alone", False):
            ours = tokens / min(_chunking_seconds(folder, test, tags=tags) for _ in ROUNDS)
            yield Figure(f"Chunker {name}, tokens a second", ours)
            yield Figure(f"Chunker {name}, over python-crfsuite", ours / theirs, at_least=4 if tags else None)

    nlp = spacy.blank("en_clinnlp")
    nlp.add_pipe("clinnlp_chunker")
    yield Figure("Shipped chunker, seconds for its first call", cpu_seconds(lambda: nlp("No acute disease.")))
    texts = [report.text for report in openi.reports(data)]
    yield Figure(
        "Shipped chunker, reports a second", len(texts) / cpu_seconds(lambda: _read_all(nlp.pipe(texts)))
    )
    one_by_one = cpu_seconds(lambda: _read_all(map(nlp, texts)))
    yield Figure("Shipped chunker, reports a second, one call each", len(texts) / one_by_one)


def _chunking_seconds(folder: str, test: list[Doc], *, tags: bool) -> float:
    nlp = spacy.load(folder)
    nlp("The weights are unpacked at the first call.")
    docs = [without_answers(doc, tags=tags) for doc in test]
    # Otherwise the collector's pass over the training data can fall inside a timing of 0.1 s.
    gc.collect()
    return cpu_seconds(lambda: _read_all(nlp.pipe(docs)))


def _read_all(docs: Iterator[Doc]) -> int:
    return sum(len([(span.start, span.end, span.label) for span in doc.spans["chunks"]]) for doc in docs)
