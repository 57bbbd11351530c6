"""The cue rules in the form that the scope walk reads."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self, get_args

from spacy_clinnlp.rules.phrases import expand
from spacy_clinnlp.rules.schemas import CueRule, WordRole
from spacy_clinnlp.text.scanner import Scanner, spellings

NEGATED, UNCERTAIN = "is_negated", "is_uncertain"

# A word may play several parts in a sentence, so each is a bit.
_TYPES = get_args(WordRole)
(
    SEPARATOR, ALTERNATIVE, SINGULAR, PLURAL, PREDICATE, SIGHTING, PREPOSITION, LOCATOR,
    DEFINITE, SUBJECT, OPENER, AFFIRMER, QUALIFIER, FILLER, TRAILER, CONDITION,
    NEUTRAL, VITAL,
) = _BITS = [1 << position for position in range(len(_TYPES))]  # fmt: skip
VERB = SINGULAR | PLURAL
LIST_MARK = SEPARATOR | ALTERNATIVE


@dataclass(slots=True, eq=False)
class Trigger:
    """A cue, pseudo-cue, stop, shield or bridge: its rule's fields, which read faster from slots."""

    type: str
    flags: tuple[str, ...]
    direction: str
    reach: str
    lists_symptoms: bool
    is_subject: bool
    unless: tuple[str, ...]
    max_scope: int | None
    max_targets: int | None
    allowed_types: tuple[str, ...]
    excluded_types: tuple[str, ...]
    flag: str = ""

    @classmethod
    def of(cls, rule: CueRule) -> Self:
        fields = {name: value for name, value in rule if name in cls.__slots__}
        return cls(**fields, flag=rule.flags[0] if rule.flags else "")


class Lexicon:
    def __init__(self, rules: Mapping[str, CueRule]) -> None:
        self.triggers = {name: Trigger.of(rule) for name, rule in rules.items()}
        adverbs = [pattern for rule in rules.values() if rule.type == "adverb" for pattern in rule.phrases]
        self.scanner: Scanner[Trigger] = Scanner(
            skipped={word for pattern in adverbs for word in expand(pattern)}
        )
        stops: dict[tuple[str, ...], Trigger] = {}
        for name, rule in rules.items():
            for pattern in () if rule.type in (*_TYPES, "adverb") else rule.phrases:
                for phrase in map(tuple, spellings(pattern)):
                    trigger = self.triggers[name]
                    if rule.type == "stop":
                        trigger = stops[phrase] = _joined(stops.get(phrase), trigger)
                    self.scanner.add(phrase, trigger)
        self.roles: dict[str, int] = {}
        self.section_rules: dict[str, list[CueRule]] = {}
        bits = dict(zip(_TYPES, _BITS, strict=True))
        for rule in rules.values():
            for pattern in rule.phrases if rule.type in bits else ():
                for word in expand(pattern):
                    self.roles[word] = self.roles.get(word, 0) | bits[rule.type]
            for category in rule.sections:
                self.section_rules.setdefault(category, []).append(rule)
        self.words_having = {
            wanted: frozenset(word for word, role in self.roles.items() if role & wanted)
            for wanted in (LIST_MARK, QUALIFIER, VERB)
        }


def _joined(earlier: Trigger | None, stop: Trigger) -> Trigger:
    """A phrase in two stop rules stops the flags of both. No flags means all."""
    if earlier is None:
        return stop
    return replace(stop, flags=earlier.flags + stop.flags if earlier.flags and stop.flags else ())
