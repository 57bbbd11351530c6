"""The cue rules in the form that the grammar reads."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import get_args

from spacy_clinnlp.rules.loader import shipped_rules
from spacy_clinnlp.rules.schemas import CueRule, WordRole
from spacy_clinnlp.text.grammar import classes
from spacy_clinnlp.text.grammar.classes import CUE, EXCEPTION, STOP, TRIGGER
from spacy_clinnlp.text.grammar.vocabulary import Vocabulary, spellings_of

NEGATED, UNCERTAIN, HYPOTHETICAL = "is_negated", "is_uncertain", "is_hypothetical"

_CLASS_OF_ROLE = {
    "separator": classes.SEPARATOR,
    "alternative": classes.ALTERNATIVE,
    "verb": classes.SINGULAR,
    "plural": classes.PLURAL,
    "predicate": classes.PREDICATE,
    "sighting": classes.SIGHTING,
    "preposition": classes.PREPOSITION,
    "locator": classes.LOCATOR,
    "definite": classes.DEFINITE,
    "subject": classes.SUBJECT,
    "opener": classes.OPENER,
    "affirmer": classes.AFFIRMER,
    "qualifier": classes.QUALIFIER,
    "filler": classes.FILLER,
    "neutral": classes.NEUTRAL,
    "adverb": classes.ADVERB,
}


@dataclass(slots=True, eq=False)
class Trigger:
    """A cue, pseudo-cue, stop, shield or bridge. docs/rules.md explains the fields of its rule.

    `flag` is the first of its `flags`, and decides how far it reaches.
    """

    name: str
    type: str
    classes: int
    flags: tuple[str, ...] = ()
    flag: str = ""
    direction: str = "forward"
    reach: str = "list"
    lists_symptoms: bool = False
    is_subject: bool = False
    overrules_denial: bool = False
    unless: frozenset[str] = frozenset()
    max_scope: int | None = None
    max_targets: int | None = None
    allowed_types: frozenset[str] = frozenset()
    excluded_types: frozenset[str] = frozenset()


class CueVocabulary(Vocabulary[Trigger]):
    def __init__(self, rules: Mapping[str, CueRule]) -> None:
        super().__init__("cues", TRIGGER | CUE | STOP | EXCEPTION)
        words: dict[str, set[str]] = {role: set() for role in get_args(WordRole)}
        self.section_rules: dict[str, list[CueRule]] = {}
        for name, rule in rules.items():
            if rule.type in words:
                words[rule.type].update(map(" ".join, spellings_of(rule.phrases)))
            else:
                self._add_trigger(name, rule)
            for category in rule.sections:
                self.section_rules.setdefault(category, []).append(rule)
        self.words_by_role = {role: frozenset(listed) for role, listed in words.items()}
        for role, listed in words.items():
            for word in listed if role in _CLASS_OF_ROLE else ():
                self.word_classes[word] = self.word_classes.get(word, 0) | _CLASS_OF_ROLE[role]

    def _add_trigger(self, name: str, rule: CueRule) -> None:
        trigger = _trigger(name, rule)
        self.add_pattern(name, rule.regex, trigger)
        for spelling in spellings_of(rule.phrases):
            earlier = self.get(spelling) if trigger.type == "stop" else None
            self.add(spelling, _joined(earlier, trigger) if earlier and earlier.type == "stop" else trigger)


def _trigger(name: str, rule: CueRule) -> Trigger:
    kind = "stop" if rule.type == "exception" else rule.type
    own = CUE if kind == "cue" else STOP if kind == "stop" and not rule.flags else 0
    return Trigger(
        name,
        kind,
        TRIGGER | own | (EXCEPTION if rule.type == "exception" else 0),
        rule.flags,
        rule.flags[0] if rule.flags else "",
        rule.direction,
        rule.reach,
        rule.lists_symptoms,
        rule.is_subject,
        rule.overrules_denial,
        frozenset(rule.unless),
        rule.max_scope,
        rule.max_targets,
        frozenset(map(str.lower, rule.allowed_types)),
        frozenset(map(str.lower, rule.excluded_types)),
    )


def _joined(earlier: Trigger, stop: Trigger) -> Trigger:
    """A phrase in two stop rules stops the flags of both. No flags means all."""
    if earlier.flags and stop.flags:
        return replace(stop, flags=earlier.flags + stop.flags)
    return stop if earlier.flags else earlier


def cue_vocabulary(rules: Mapping[str, CueRule]) -> CueVocabulary:
    return shipped_cues() if rules == shipped_rules("cues", CueRule) else CueVocabulary(rules)


@cache
def shipped_cues() -> CueVocabulary:
    return CueVocabulary(shipped_rules("cues", CueRule))
