"""Carries what users stored with version 0.1 (format 1) over to the rules that ship today.

Format 1 saved every rule in full. `changes_in` finds the user's own changes among them, by comparison with a
frozen copy of that version's rules. `upgraded` then fits those changes, or those of a rule file or config, to
today's rules, some of which have other names.
"""

import gzip
import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from spacy_clinnlp.rules.loader import Rule
from spacy_clinnlp.rules.phrases import expand

Fields = dict[str, Any]


@cache
def _frozen() -> dict[str, Any]:
    return json.loads(gzip.decompress(Path(__file__).with_name("format1.json.gz").read_bytes()))


def format1_digest() -> str:
    """What `shipped_digest` was for that version."""
    return _frozen()["digest"]


def changes_in(kind: str, saved: Mapping[str, Fields]) -> dict[str, Any]:
    """The changes that turn the rules of format 1 into the saved ones. Both omit fields at their default."""
    released, defaults = _frozen()["rules"][kind], _frozen()["defaults"][kind]
    changes: dict[str, Any] = {name: False for name in released if name not in saved}
    for name, fields in saved.items():
        if name not in released:
            changes[name] = fields
        elif fields != released[name]:
            changes[name] = _difference(defaults | released[name], defaults | fields)
    return changes


def _difference(old: Fields, new: Fields) -> Fields:
    change = {field: value for field, value in new.items() if value != old.get(field)}
    if "phrases" in change and new["phrases"][: len(old["phrases"])] == old["phrases"]:
        change["add_phrases"] = change.pop("phrases")[len(old["phrases"]) :]
    return change


def upgraded(kind: str, changes: Mapping[str, Any], rules: Mapping[str, Rule]) -> dict[str, Any]:
    """`changes` in today's terms, where they name a rule of format 1 that is no longer among `rules`.

    Such a change becomes a rule of its own, with that rule's other fields. Switching it off takes its phrases
    out of the rules that have them now.
    """
    result: dict[str, Any] = {}
    for name, change in changes.items():
        old = None if name in rules else _frozen()["rules"][kind].get(name)
        if old is None:
            result[name] = change
        elif isinstance(change, Mapping):
            result[name] = _on_its_own(old, change)
        else:
            result |= _without(old.get("phrases", ()), rules)
    return result


def _on_its_own(old: Fields, change: Mapping[str, Any]) -> Fields:
    fields = {**old, **change}
    if "add_phrases" in change:
        # The old phrases live on in other rules, unless the change gives them another meaning.
        kept = fields.get("phrases", []) if len(change) > 1 else []
        fields["phrases"] = [*kept, *fields.pop("add_phrases")]
    return fields


def _without(patterns: list[str], rules: Mapping[str, Rule]) -> dict[str, Any]:
    unwanted = {phrase for pattern in patterns for phrase in expand(pattern)}
    changes: dict[str, Any] = {}
    for name, rule in rules.items():
        phrases = [phrase for pattern in rule.phrases for phrase in expand(pattern)]
        if not unwanted.isdisjoint(phrases):
            kept = [phrase for phrase in phrases if phrase not in unwanted]
            changes[name] = {"phrases": kept} if kept else False
    return changes
