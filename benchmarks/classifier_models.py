"""Trains the shipped classifier configs for the benchmarks, on corpora as `clinnlp convert` makes them."""

import warnings
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from benchmarks import training
from spacy_clinnlp.corpus.convert import Corpus, SplitOptions, build_corpus
from spacy_clinnlp.corpus.labelled import TableOptions


def openi_corpus(data: Path) -> Corpus:
    files = {"train": [data / "openi" / "NLMCXR_reports.tgz"]}
    return build_corpus(files, "table", TableOptions(), SplitOptions(openi=True))


def trained(config: str, gold: list[Doc]) -> Language:
    with warnings.catch_warnings(action="ignore"):
        return training.trained(f"textcat/{config}", gold)
