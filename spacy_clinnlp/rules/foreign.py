"""medspaCy's rule files and negspaCy's termsets, translated into our rules."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from spacy_clinnlp.errors import InputError

Rules = dict[str, dict[str, Any]]

_FLAGS = {
    "NEGATED_EXISTENCE": "is_negated",
    "POSSIBLE_EXISTENCE": "is_uncertain",
    "HISTORICAL": "is_historical",
    "HYPOTHETICAL": "is_hypothetical",
    "FAMILY": "is_family",
}
_DIRECTIONS = {
    "FORWARD": {"direction": "forward"},
    "BACKWARD": {"direction": "backward"},
    "BIDIRECTIONAL": {"direction": "both"},
    "TERMINATE": {"type": "stop", "direction": "both"},
    "PSEUDO": {"type": "pseudo", "direction": "both"},
}
_TERMSET: Rules = {
    "pseudo_negations": {"type": "pseudo"},
    "preceding_negations": {"flags": ["is_negated"], "direction": "forward"},
    "following_negations": {"flags": ["is_negated"], "direction": "backward"},
    "termination": {"type": "stop", "flags": ["is_negated"], "direction": "both"},
}


def translate(content: Mapping[str, Any], *, source: str) -> dict[str, Any]:
    """A rule file's content as our rules by kind. What is already ours passes through."""
    kinds: dict[str, Any] = {}
    for key, entries in content.items():
        if key in _MEDSPACY:
            kind, fields, convert = _MEDSPACY[key]
            kinds.setdefault(kind, {}).update(_from_medspacy(key, entries, fields, convert, source))
        elif key in _TERMSET:
            kinds.setdefault("cues", {}).update(from_termset({key: entries}, source=source))
        else:
            kinds[key] = entries
    return kinds


def from_termset(termset: Mapping[str, Any], *, source: str = "termset") -> Rules:
    """Cue rules from a negspaCy termset, as `termset("en_clinical").get_patterns()` gives it.

    >>> from_termset({"preceding_negations": ["sin"]})
    {'preceding_negations': {'flags': ['is_negated'], 'direction': 'forward', 'phrases': ['sin']}}
    """
    for key, phrases in termset.items():
        if key not in _TERMSET or not isinstance(phrases, list):
            raise InputError(f"{source}: '{key}': a termset holds lists named {', '.join(_TERMSET)}")
    return {key: {**_TERMSET[key], "phrases": phrases} for key, phrases in termset.items() if phrases}


def _from_medspacy(
    key: str,
    entries: Any,
    fields: tuple[str, ...],
    convert: Callable[[dict[str, Any]], dict[str, Any]],
    source: str,
) -> Rules:
    if not isinstance(entries, list):
        raise InputError(f"{source}: '{key}' must be a list of rules")
    rules = {}
    for number, entry in enumerate(entries, start=1):
        try:
            if not isinstance(entry, dict):
                raise ValueError("expected a table of fields")
            given = {field: value for field, value in entry.items() if value is not None}
            for field in given.keys() - {"literal", "category", "pattern", "metadata", *fields}:
                raise ValueError(f"field '{field}': this medspaCy feature is not supported")
            for field in ("literal", "category"):
                if not isinstance(given.get(field), str):
                    raise ValueError(f"field '{field}': expected text")
            kept = {field: given[field] for field in ("metadata", *fields) if field in given}
            rules[f"{source} {key} {number}"] = {**_matching(given), **kept, **convert(given)}
        except ValueError as error:
            raise InputError(f"{source}: '{key}' entry {number}, {error}") from None
    return rules


def _matching(entry: dict[str, Any]) -> dict[str, Any]:
    pattern = entry.get("pattern")
    if pattern is not None:
        return {"regex": pattern} if isinstance(pattern, str) else {"tokens": pattern}
    literal = entry["literal"]
    return {"regex": re.escape(literal)} if "|" in literal else {"phrases": [literal]}


def _target(entry: dict[str, Any]) -> dict[str, Any]:
    return {"label": entry["category"]}


def _context(entry: dict[str, Any]) -> dict[str, Any]:
    category, direction = entry["category"].upper(), str(entry.get("direction", "BIDIRECTIONAL")).upper()
    if direction not in _DIRECTIONS:
        raise ValueError(f"field 'direction': '{direction}' is not one of {', '.join(_DIRECTIONS)}")
    if category not in _FLAGS and direction not in ("TERMINATE", "PSEUDO"):
        raise ValueError(f"field 'category': '{category}' is not supported; use one of {', '.join(_FLAGS)}")
    # In medspaCy a TERMINATE rule ends the scopes of every category, whatever its own.
    flags = [_FLAGS[category]] if category in _FLAGS and direction != "TERMINATE" else []
    reach = "list" if category in ("NEGATED_EXISTENCE", "POSSIBLE_EXISTENCE") else "sentence"
    if direction == "BACKWARD" and entry["literal"].startswith(":"):
        # ": no" is an answer only where nothing follows it. medspaCy reads "FINDINGS: No edema" as one too.
        return {"flags": flags, "direction": "either"}
    return {"flags": flags, "reach": reach, **_DIRECTIONS[direction]}


def _section(entry: dict[str, Any]) -> dict[str, Any]:
    rule = {"label": entry["category"], "has_subheadings": True}
    if "pattern" not in entry and (heading := entry["literal"].rstrip(": \n")) and "|" not in heading:
        # Our headings match with or without their colon.
        rule["phrases"] = [heading]
    return rule


_MEDSPACY = {
    "target_rules": ("findings", ("attributes",), _target),
    "context_rules": (
        "cues",
        ("direction", "allowed_types", "excluded_types", "max_scope", "max_targets"),
        _context,
    ),
    "section_rules": ("sections", ("max_scope", "parents", "parent_required"), _section),
}
