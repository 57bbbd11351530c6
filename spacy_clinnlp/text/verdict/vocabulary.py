"""The verdict rules in the form that the grammar reads. rules/data/verdict explains each role."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, reduce
from operator import or_

from spacy_clinnlp.rules.loader import shipped_rules
from spacy_clinnlp.rules.schemas import VerdictRule
from spacy_clinnlp.text.grammar.classes import new_class
from spacy_clinnlp.text.grammar.vocabulary import Vocabulary, spellings_of

NORMAL, SOUND, FAVOURABLE, STEADY = new_class(), new_class(), new_class(), new_class()
BODY, PROPERTY, VITAL, LIFE = new_class(), new_class(), new_class(), new_class()
SUBSTANCE, ALARM, QUANTITY = new_class(), new_class(), new_class()
PROCEDURE, CLERICAL, PLAIN = new_class(), new_class(), new_class()
LINKING, DOES, PLACING = new_class(), new_class(), new_class()
EXAM, PERFORMED, EARLIER, SHOWS = new_class(), new_class(), new_class(), new_class()
GENERAL, ELUSIVE, NOVEL, ELSEWHEN = new_class(), new_class(), new_class(), new_class()
GUIDELINE, DISCLAIMER, QUOTATION, WHOLE = new_class(), new_class(), new_class(), new_class()
# Of a phrase whose rule has `rules_out`.
RULES_OUT = new_class()
TWO_SIDED, DIRECTION, GIVEN, ATTEMPT = new_class(), new_class(), new_class(), new_class()
LESION, CORRECTION = new_class(), new_class()
# Of praise whose rule has `sites`.
LOCAL = new_class()
# Of a phrase of several words, which keeps its role inside the name of a part.
FIRM = new_class()
# The "XXXX" of a redacted text.
MASKED = new_class()

APPROVAL = NORMAL | SOUND | FAVOURABLE

# A phrase has one of these roles: that of the last rule that lists it.
_MAIN_ROLES = {
    "normal": NORMAL,
    "whole": NORMAL | WHOLE,
    "sound": SOUND,
    "favourable": FAVOURABLE,
    "steady": STEADY,
    "anatomy": BODY,
    "property": PROPERTY,
    "vital": VITAL,
    "act": VITAL | DOES,
    "recovery": VITAL | ALARM,
    "life": VITAL | LIFE,
    "substance": SUBSTANCE,
    "alarm": ALARM,
    "correction": CLERICAL | CORRECTION,
    "measure": QUANTITY | PROPERTY,
    "procedure": PROCEDURE,
    "exam": PROCEDURE | EXAM,
    "performed": PROCEDURE | PERFORMED,
    "given": PROCEDURE | PERFORMED | GIVEN,
    "earlier": PROCEDURE | EARLIER,
    "other_study": PROCEDURE | EARLIER | ELSEWHEN,
    "guideline": PROCEDURE | GUIDELINE,
    "disclaimer": PROCEDURE | DISCLAIMER,
    "quotation": PROCEDURE | EARLIER | QUOTATION,
    "clerical": CLERICAL,
    "filler": PLAIN,
    "link": LINKING,
    "verb": DOES,
    "shows": DOES | SHOWS,
    "showing": LINKING | SHOWS,
    "preposition": PLACING,
}
# It may have any of these as well.
_ADDED_ROLES = {
    "general": GENERAL,
    "elusive": ELUSIVE,
    "novel": NOVEL,
    "range": QUANTITY,
    "two_sided": TWO_SIDED,
    "direction": DIRECTION,
    "attempt": ATTEMPT,
    "lesion": LESION,
}
# These are looked up word by word, and need no class.
_WORD_ROLES = (
    "adjective_ending",
    "aside",
    "child",
    "drawn",
    "departure",
    "ending",
    "foreign",
    "grade",
    "exam_ending",
    "noun_ending",
    "property_ending",
    "riddance",
    "sign",
    "strength",
    "setting",
    "limitation",
    "extent",
    "change",
    "this_study",
    "title",
    "tool",
    "volume",
)
# The classes of the words that normal reports use, and of the alarms.
LISTED = reduce(or_, _MAIN_ROLES.values(), MASKED)
_ALL = reduce(or_, _ADDED_ROLES.values(), LISTED | RULES_OUT | FIRM | LOCAL)


@dataclass(frozen=True, slots=True)
class Wording:
    """What a phrase means to the verdict. `ranges` are the reference ranges that it names."""

    name: str
    classes: int
    rules_out: tuple[str, ...] = ()
    ranges: tuple[str, ...] = ()
    # The parts in which a substance belongs, or of which praise holds.
    homes: tuple[str, ...] = ()


_LETTER = Wording("fillers", PLAIN)
_EXAM = Wording("exam_endings", PROCEDURE | EXAM)
_MASKED = Wording("", MASKED)
_ENDING = Wording("endings", ALARM)


class VerdictVocabulary(Vocabulary[Wording]):
    def __init__(self, rules: Mapping[str, VerdictRule]) -> None:
        super().__init__("verdict", _ALL)
        self.ranges = {name: rule for name, rule in rules.items() if rule.role == "range"}
        words: dict[str, set[str]] = {role: set() for role in _WORD_ROLES}
        for name, rule in sorted(rules.items(), key=lambda pair: pair[1].role in _ADDED_ROLES):
            if rule.role in words:
                words[rule.role].update(map(" ".join, spellings_of(rule.phrases)))
            else:
                self._add_rule(name, rule)
        words["harmless"] = {
            word
            for word, phrases in self.by_first_word.items()
            if (alone := phrases.get((word,))) and alone.classes & (PLAIN | PROPERTY | PROCEDURE | BODY)
        }
        self.words_by_role = {role: frozenset(listed) for role, listed in words.items()}
        self._endings, self._exam_endings = tuple(words["ending"]), tuple(words["exam_ending"])

    def _add_rule(self, name: str, rule: VerdictRule) -> None:
        classes = _MAIN_ROLES.get(rule.role, 0) | (RULES_OUT if rule.rules_out else 0)
        classes |= LOCAL if rule.sites and classes & APPROVAL else 0
        own = Wording(name, classes, rule.rules_out, homes=rule.sites)
        firm = replace(own, classes=own.classes | FIRM)
        for spelling in spellings_of(rule.phrases):
            if rule.role in _MAIN_ROLES:
                self.add(spelling, firm if len(spelling) > 1 else own)
                continue
            is_range = rule.role == "range"
            known = self.get(spelling) or Wording(name, PROPERTY if is_range else 0)
            ranges = (name, *known.ranges) if is_range else known.ranges
            homes = rule.sites if rule.role == "lesion" else known.homes
            added = known.classes | _ADDED_ROLES[rule.role]
            self.add(spelling, replace(known, classes=added, ranges=ranges, homes=homes))

    def guess(self, word: str) -> Wording | None:
        if len(word) == 1 and word.isascii() and word.isalpha():
            return _LETTER
        if "xxxx" in word:
            return _MASKED
        # "Mass" is not the plural of "mAs".
        singular = None if word.endswith("ss") else self.get((word.removesuffix("s"),))
        if singular and singular.classes & (BODY | PROPERTY | PROCEDURE):
            return singular
        adjective = self.get((word.removesuffix("ly"),))
        if adjective and adjective.classes & (APPROVAL | PLAIN | PROCEDURE):
            return adjective
        if word.endswith(self._exam_endings):
            return _EXAM
        return _ENDING if word.endswith(self._endings) else None


@cache
def _shipped() -> VerdictVocabulary:
    return VerdictVocabulary(shipped_rules("verdict", VerdictRule))


def verdict_vocabulary(rules: Mapping[str, VerdictRule]) -> VerdictVocabulary:
    return _shipped() if rules == shipped_rules("verdict", VerdictRule) else VerdictVocabulary(rules)
