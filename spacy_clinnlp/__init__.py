"""Clinical reports in, a de-identified and labelled table out."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from spacy.language import Language

__version__ = "0.1.0"
__all__ = ["add_rule_file", "load"]


def load(*, config: dict[str, Any] | None = None, **options: Any) -> Language:
    """Build the default pipeline. `spacy.load("spacy_clinnlp")` calls this, with its own arguments."""
    from spacy import util

    from spacy_clinnlp.errors import InputError

    settings = util.load_config(Path(__file__).with_name("default.cfg"))
    # spaCy's own overrides cannot add a section, and a new rule is one.
    for dotted, value in (config or {}).items():
        for key in reversed(dotted.split(".")):
            value = {key: value}
        settings = settings.merge(value)
    for name, component in settings["components"].items():
        if not {"factory", "source"} & component.keys():
            raise InputError(f"config: the default pipeline has no component '{name}'.")
    meta = {"name": "default", "version": __version__, "description": __doc__, "license": "MIT"}
    return util.load_model_from_config(settings, meta=meta, auto_fill=True, **options)


def add_rule_file(nlp: Language, path: str | Path) -> None:
    """Add the rules of a file, ours or medspaCy's or a negspaCy termset, to a pipeline's components."""
    from spacy_clinnlp.pipeline import rule_files

    rule_files.add_rule_file(nlp, path)
