"""Clinical reports in, a de-identified and labelled table out."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from spacy.language import Language

__version__ = "0.1.0"
__all__ = ["load"]


def load(*, config: dict[str, Any] | None = None, **options: Any) -> Language:
    """Build the default pipeline. `spacy.load("spacy_clinnlp")` calls this, with its own arguments."""
    from spacy import util

    overrides = util.dict_to_dot(config or {}, for_overrides=True)
    settings = util.load_config(Path(__file__).with_name("default.cfg"), overrides=overrides)
    meta = {"name": "default", "version": __version__, "description": __doc__, "license": "MIT"}
    return util.load_model_from_config(settings, meta=meta, auto_fill=True, **options)
