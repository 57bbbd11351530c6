"""The shipped observations, diseases and devices: the findings rules in data/observations."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from spacy_clinnlp.rules.loader import apply_changes, read_rule_file
from spacy_clinnlp.rules.schemas import FindingRule

FOLDER = Path(__file__).with_name("data") / "observations"


@cache
def shipped_observations() -> Mapping[str, FindingRule]:
    rules: dict[str, FindingRule] = {}
    for path in sorted(FOLDER.glob("*.toml")):
        rules |= apply_changes({}, read_rule_file(path)["findings"], FindingRule, source=path.name)
    return rules


@cache
def default_columns() -> tuple[str, ...]:
    """The shipped findings that have a column in the default table, in its order."""
    return tuple((FOLDER / "default_columns.txt").read_text(encoding="utf-8").split())


def observation_of(name: str, rules: Mapping[str, FindingRule]) -> str:
    """A rule's observation in its base form: its own, or that of the rule that it refines, or else its name.

    >>> observation_of("lung_nodule", shipped_observations())
    'nodule'
    """
    seen = {name}
    rule = rules[name]
    while not rule.observation and rule.refines and rule.refines in rules and rule.refines not in seen:
        name = rule.refines
        seen.add(name)
        rule = rules[name]
    return rule.observation or (rule.label or name).replace("_", " ")
