"""An `Analysis` as plain lists and dictionaries, which a `DocBin` can hold. The text is not part of it."""

from collections.abc import Callable, Mapping
from dataclasses import fields
from typing import Any

from spacy_clinnlp.analysis import Analysis, Cue, Heading, Identifier, Mention, Section, Statement
from spacy_clinnlp.errors import InputError

VERSION = 2

_MENTION_DEFAULTS = {field.name: field.default for field in fields(Mention)}
_PLAIN = (
    "sentences",
    "terms",
    "term_starts",
    "is_asserted",
    "is_english",
    "labels",
    "values",
    "is_abnormal",
    "extras",
)
_TUPLES: dict[str, Callable[..., Any]] = {
    "sections": Section,
    "headings": Heading,
    "identifiers": Identifier,
    "statements": Statement,
}
_MENTIONS = ("findings", "recommendations", "value_mentions", "entities")


def to_saved(analysis: Analysis) -> dict[str, Any]:
    """A stage that has not run leaves no key."""
    saved: dict[str, Any] = {"version": VERSION}
    for name in (*_PLAIN, *_TUPLES, *_MENTIONS):
        value = getattr(analysis, name)
        if value is not None:
            write = _saved_mention if name in _MENTIONS else list
            saved[name] = value if name in _PLAIN else [write(record) for record in value]
    return saved


def from_saved(text: str, saved: Mapping[str, Any]) -> Analysis:
    if saved["version"] > VERSION:
        raise InputError("This Doc was saved by a later spacy-clinnlp: upgrade to read it.")
    values = {name: saved[name] for name in _PLAIN if name in saved}
    values |= {name: [make(*row) for row in saved[name]] for name, make in _TUPLES.items() if name in saved}
    values |= {name: list(map(_mention, saved[name])) for name in _MENTIONS if name in saved}
    return Analysis(text, **values)


def _saved_mention(mention: Mention) -> dict[str, Any]:
    values = ((name, getattr(mention, name), default) for name, default in _MENTION_DEFAULTS.items())
    return {name: value for name, value, default in values if value != default and value != []}


def _mention(saved: Mapping[str, Any]) -> Mention:
    mention = Mention(**saved)
    mention.cues = tuple(Cue(*cue) for cue in mention.cues)
    mention.other_modalities = tuple(mention.other_modalities)
    return mention
