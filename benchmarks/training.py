"""Training a shipped config as its workflow does, without the files in between."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from spacy import util
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

CONFIGS = Path(__file__).parents[1] / "configs"


def from_config(config: str, changes: dict[str, Any] | None = None) -> Language:
    """`config` is a path in configs/ without its ending, and `changes` are nested as the config is."""
    settings = util.load_config(CONFIGS / f"{config}.cfg").merge(changes or {}).interpolate()
    return util.load_model_from_config(settings, auto_fill=True)


def trained(config: str, docs: Sequence[Doc], changes: dict[str, Any] | None = None) -> Language:
    nlp = from_config(config, changes)
    # A classifier warns of a label that has too few cases to judge.
    with warnings.catch_warnings(action="ignore"):
        nlp.initialize(lambda: [Example(doc, doc) for doc in docs])
    return nlp
