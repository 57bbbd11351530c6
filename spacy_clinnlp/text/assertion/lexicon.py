"""The cue rules in the form that the scope walk reads."""

from collections.abc import Mapping
from typing import NamedTuple

from spacy_clinnlp.rules.phrases import expand
from spacy_clinnlp.rules.schemas import CueRule
from spacy_clinnlp.text.scanner import Scanner

NEGATED, UNCERTAIN = "is_negated", "is_uncertain"

# A word may play several parts in a sentence, so each is a bit.
(
    SEPARATOR, ALTERNATIVE, SINGULAR, PLURAL, PREDICATE, SIGHTING, PREPOSITION, LOCATOR,
    DEFINITE, SUBJECT, OPENER, AFFIRMER, QUALIFIER, FILLER, TRAILER,
) = _BITS = [1 << position for position in range(15)]  # fmt: skip
_TYPES = (
    "separator", "alternative", "verb", "plural", "predicate", "sighting", "preposition", "locator",
    "definite", "subject", "opener", "affirmer", "qualifier", "filler", "trailer",
)  # fmt: skip
VERB = SINGULAR | PLURAL
LIST_MARK = SEPARATOR | ALTERNATIVE


class Trigger(NamedTuple):
    """A cue, pseudo-cue, stop, shield or bridge. Plain fields read faster than the rule's."""

    type: str
    flags: tuple[str, ...]
    direction: str
    reach: str
    rule: CueRule


class Lexicon:
    def __init__(self, rules: Mapping[str, CueRule]) -> None:
        self.triggers = {
            name: Trigger(rule.type, rule.flags, rule.direction, rule.reach, rule)
            for name, rule in rules.items()
        }
        self.scanner = Scanner(
            (pattern, self.triggers[name])
            for name, rule in rules.items()
            if rule.type not in _TYPES
            for pattern in rule.phrases
        )
        self.roles: dict[str, int] = {}
        self.section_flags: dict[str, tuple[str, ...]] = {}
        bits = dict(zip(_TYPES, _BITS, strict=True))
        for rule in rules.values():
            for pattern in rule.phrases if rule.type in bits else ():
                for word in expand(pattern):
                    self.roles[word] = self.roles.get(word, 0) | bits[rule.type]
            for category in rule.sections:
                self.section_flags[category] = (*self.section_flags.get(category, ()), *rule.flags)
