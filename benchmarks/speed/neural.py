"""Comments a second for each neural classifier. They are untrained: weights do not change speed."""

import csv
import gzip
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

from spacy import util

from benchmarks.figure import Figure
from benchmarks.neural_training import CONFIGS, RUNS, Run
from benchmarks.timing import cpu_seconds

_TEXTS = 3000


def run(data: Path) -> Iterator[Figure]:
    with gzip.open(data / "toxic" / "train.csv.gz", "rt", encoding="utf-8", newline="") as file:
        texts = [row["comment_text"] for row in islice(csv.DictReader(file), _TEXTS)]
    for name, setup in RUNS.items():
        is_core = name.startswith(("cbow", "cnn"))
        if setup.corpus == "toxic" and (is_core or find_spec("spacy_transformers")):
            yield Figure(f"Comments a second, {name}", _rate(setup, data, texts))


def _rate(setup: Run, data: Path, texts: list[str]) -> float:
    from spacy_clinnlp.ml.neural.embedding import feature_hashes

    overrides = setup.overrides(data / "vectors" / "glove.50d.subset.txt")
    nlp = util.load_model_from_config(util.load_config(CONFIGS / setup.config, overrides), auto_fill=True)
    nlp.get_pipe("textcat_multilabel").add_label("toxic")
    nlp.initialize()
    feature_hashes.cache_clear()
    return len(texts) / cpu_seconds(lambda: [doc.cats for doc in nlp.pipe(texts)])
