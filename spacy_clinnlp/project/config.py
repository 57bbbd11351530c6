"""The config that trains a classifier."""

from pathlib import Path

from spacy import util
from spacy.language import Language
from thinc.api import Config

import spacy_clinnlp
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.jobs.models import pipes_made_by
from spacy_clinnlp.ml.textcat.settings import Settings
from spacy_clinnlp.tables.reading.sources import reading

_FACTORY = "clinnlp_textcat"


def read_config(path: Path) -> Config:
    with reading(path):
        text = path.read_bytes()
    try:
        return util.load_config_from_str(text.decode("utf-8-sig"))
    except ValueError:
        raise _invalid(path) from None


def untrained_pipeline(path: Path | None = None) -> Language:
    """The pipeline of a config, or else the default pipeline with the default classifier."""
    if path is None:
        nlp = spacy_clinnlp.load(exclude=["clinnlp_chunker"])
        nlp.add_pipe(_FACTORY)
        weights = nlp.config["training"]["score_weights"]
        weights.update({score: None for score in weights if not score.startswith("cats_")})
        nlp.config["training"].update(max_steps=1, before_to_disk={"@callbacks": "clinnlp.forget_paths.v1"})
        return nlp
    try:
        nlp = util.load_model_from_config(read_config(path), auto_fill=True)
    except InputError:
        raise
    except (ValueError, KeyError):
        raise _invalid(path) from None
    if not pipes_made_by(nlp, _FACTORY):
        raise InputError(f"{path}: its pipeline has no {_FACTORY}.")
    return nlp


def config_text(nlp: Language, settings: Settings | None = None) -> str:
    """The pipeline's config, with every setting of its classifier spelled out, or these in their place."""
    classifier = pipes_made_by(nlp, _FACTORY)[0]
    settings = settings or classifier.settings
    config = nlp.config.copy()
    config["components"][classifier.name].update(
        settings.model_dump(mode="json"), allow_report_data=bool(settings.report_data)
    )
    return f"{config.to_str(interpolate=False)}\n"


def _invalid(path: Path) -> InputError:
    return InputError(f"{path}: is not a valid spaCy config. `spacy debug config` says why.")
