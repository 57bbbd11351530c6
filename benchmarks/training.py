"""Training a shipped config as its workflow does, without the files in between."""

from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from spacy_clinnlp.corpus.convert import Corpus, SplitOptions, build_corpus
from spacy_clinnlp.corpus.labelled import TableOptions

CONFIGS = Path(__file__).parents[1] / "configs"


def corpus(folder: Path, data_format: str, parts: tuple[str, ...], dev_share: float = 0.05) -> Corpus:
    files = {part: [folder / f"{part}.txt"] for part in parts}
    return build_corpus(files, data_format, TableOptions(), SplitOptions(dev_share=dev_share))


def trained(config: str, docs: list[Doc]) -> Language:
    nlp = spacy.util.load_model_from_config(spacy.util.load_config(CONFIGS / f"{config}.cfg"), auto_fill=True)
    nlp.initialize(lambda: [Example(doc, doc) for doc in docs])
    return nlp
