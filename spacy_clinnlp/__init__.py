"""Clinical reports in, a de-identified and labelled table out."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacy_clinnlp.errors import InputError

if TYPE_CHECKING:
    from spacy.language import Language

    from spacy_clinnlp.report.notebook import show
    from spacy_clinnlp.tables.frames import label_reports
    from spacy_clinnlp.tables.reading.reports import read_reports
    from spacy_clinnlp.tables.records import ReadOptions
    from spacy_clinnlp.tracking.frames import track_reports

__version__ = "0.2.0"
__all__ = [
    "InputError",
    "ReadOptions",
    "add_rule_file",
    "label_reports",
    "load",
    "read_reports",
    "show",
    "track_reports",
]

# spaCy imports this package for every pipeline in the environment, so these are imported when first used.
_HOMES = {
    "ReadOptions": "tables.records",
    "label_reports": "tables.frames",
    "read_reports": "tables.reading.reports",
    "show": "report.notebook",
    "track_reports": "tracking.frames",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def load(*, config: dict[str, Any] | None = None, **options: Any) -> Language:
    """Build the default pipeline. `spacy.load("spacy_clinnlp")` calls this, with its own arguments."""
    from spacy import util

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
