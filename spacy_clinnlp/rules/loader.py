"""Reading rule files, and laying a user's changes over the rules that ship."""

import hashlib
import json
import re
import tomllib
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.rules.phrases import choices


def _checked(pattern: str) -> str:
    choices(pattern)
    return pattern


Pattern = Annotated[str, AfterValidator(_checked)]


def _compiles(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"not a regular expression: {error}") from None
    return pattern


Regex = Annotated[str, AfterValidator(_compiles)]


class Rule(BaseModel):
    """One named entry of a rule file. Each kind of rule adds its own fields."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    phrases: tuple[Pattern, ...] = ()


AnyRule = TypeVar("AnyRule", bound=Rule)


def read_rule_file(path: Path) -> dict[str, Any]:
    """A TOML or JSON rule file: a table of rules by name, for each kind of rule."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        content = json.loads(text) if path.suffix.lower() == ".json" else tomllib.loads(text)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except ValueError as error:
        raise InputError(f"{path}: not a valid rule file: {error}") from None
    if not isinstance(content, dict):
        raise InputError(f"{path}: a rule file holds a table of rules for each kind, not a list")
    return content


@cache
def shipped_rules(kind: str, schema: type[AnyRule]) -> Mapping[str, AnyRule]:
    """The rules in `data/<kind>.toml`, or in the files of the folder `data/<kind>`."""
    home = Path(__file__).with_name("data") / kind
    rules: dict[str, AnyRule] = {}
    for path in sorted(home.glob("*.toml")) or [home.with_suffix(".toml")]:
        rules = apply_changes(rules, read_rule_file(path)[kind], schema, source=path.name)
    return rules


@cache
def shipped_digest() -> str:
    """Tells one release's rule files from another's."""
    files = sorted(path for path in Path(__file__).with_name("data").rglob("*") if path.is_file())
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:16]


def apply_changes(
    rules: Mapping[str, AnyRule], changes: Mapping[str, Any], schema: type[AnyRule], *, source: str
) -> dict[str, AnyRule]:
    """The rules after a set of changes, by rule name.

    `false` or `null` switches a rule off. A table adds a rule, or replaces the given fields of the rule of
    that name; its `add_phrases` extends the phrases instead. A changed rule moves to the end, where it wins
    over an earlier rule with the same phrase.
    """
    if not isinstance(changes, Mapping):
        raise InputError(f"{source}: expected a table of rules by name")
    changed = dict(rules)
    for name, change in changes.items():
        old = changed.pop(name, None)
        if change is None or change is False:
            if old is None:
                raise InputError(
                    f"{source}: rule '{name}' cannot be switched off: {no_such('rule', name, rules)}"
                )
        elif isinstance(change, Mapping):
            if old is None and "add_phrases" in change:
                raise InputError(
                    f"{source}: rule '{name}', field 'add_phrases': {no_such('rule', name, rules)}"
                    " A new rule takes 'phrases'."
                )
            changed[name] = _changed_rule(old, change, schema, where=f"{source}: rule '{name}'")
        else:
            raise InputError(f"{source}: rule '{name}': expected a table of fields, or false")
    return changed


def _changed_rule(old: Rule | None, change: Mapping[str, Any], schema: type[AnyRule], where: str) -> AnyRule:
    fields = {**(old.model_dump(exclude_defaults=True) if old else {}), **change}
    added = fields.pop("add_phrases", [])
    if not isinstance(added, list | tuple):
        raise InputError(f"{where}, field 'add_phrases': expected a list")
    if added:
        fields["phrases"] = [*fields.get("phrases", ()), *added]
    try:
        return schema.model_validate(fields)
    except ValidationError as error:
        problem = error.errors()[0]
        field = f", field '{'.'.join(map(str, problem['loc']))}'" if problem["loc"] else ""
        if problem["type"] == "extra_forbidden":
            message = no_such("field", str(problem["loc"][-1]), [*schema.model_fields, "add_phrases"])
        elif problem["type"] == "tuple_type":
            message = "expected a list, in square brackets"
        else:
            message = problem["msg"].removeprefix("Value error, ").replace("Input should be", "expected")
        raise InputError(f"{where}{field}: {message}") from None


def no_such(what: str, name: str, known: Iterable[str]) -> str:
    close = get_close_matches(name, list(known), n=1, cutoff=0.75)
    return f"there is no such {what}." + (f" Did you mean '{close[0]}'?" if close else "")
