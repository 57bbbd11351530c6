"""Trains the shipped classifier configs for the benchmarks, on corpora as `clinnlp convert` makes them."""

import warnings
from pathlib import Path

from spacy import util
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from spacy_clinnlp.corpus.convert import Corpus, SplitOptions, build_corpus
from spacy_clinnlp.corpus.labelled import TableOptions

CONFIGS = Path(__file__).parents[1] / "configs" / "textcat"


def openi_corpus(data: Path) -> Corpus:
    files = {"train": [data / "openi" / "NLMCXR_reports.tgz"]}
    return build_corpus(files, "table", TableOptions(), SplitOptions(openi=True))


def trained(config: str, gold: list[Doc]) -> Language:
    nlp = util.load_model_from_config(util.load_config(CONFIGS / f"{config}.cfg"), auto_fill=True)
    with warnings.catch_warnings(action="ignore"):
        nlp.initialize(lambda: [Example(doc, doc) for doc in gold])
    return nlp
