"""The rules of type "advice" as a vocabulary of the grammar, and one sentence's words in it."""

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass, replace

from spacy_clinnlp.analysis import START
from spacy_clinnlp.rules.anatomy import Anatomy, Part
from spacy_clinnlp.rules.loader import no_such
from spacy_clinnlp.rules.schemas import FindingRule
from spacy_clinnlp.text.grammar.classes import ADVICE, ADVISABLE, ADVISES, MODALITY, URGES, new_class
from spacy_clinnlp.text.grammar.parse import Parse, Phrase, Sentence
from spacy_clinnlp.text.grammar.vocabulary import Vocabulary, spellings_of

GUIDELINE = new_class()

_URGING = (
    "condition",
    "hint",
    "label",
    "means",
    "now",
    "order",
    "period",
    "purpose",
    "time",
    "unit",
    "waiver",
)
_CLASS_OF_ROLE = {
    "advice": ADVISES | ADVICE,
    "action": ADVISES | ADVICE,
    "exam": ADVISABLE | ADVICE | MODALITY,
    "capitals": ADVISABLE | MODALITY,
    "clinical": ADVISABLE,
    "imaging": ADVISABLE,
    "guideline": GUIDELINE,
    **dict.fromkeys(_URGING, URGES),
}
_NO_ROLES: frozenset[str] = frozenset()


@dataclass(slots=True)
class Wording:
    """All that one phrase can be. rules/data/findings/advice.toml explains the roles.

    `parts` are those that an exam's own name implies, and `covers` those that it stands for in a title.
    """

    classes: int = 0
    roles: frozenset[str] = _NO_ROLES
    modality: str | None = None
    includes: tuple[str, ...] = ()
    parts: tuple[Part, ...] = ()
    covers: tuple[Part, ...] = ()
    days: float = 0


# A phrase of this vocabulary, where it stands in a text.
Named = Phrase[Wording]


class AdviceVocabulary(Vocabulary[Wording]):
    """`usual_sites` holds, for a modality, where it is usually the next test."""

    def __init__(self, rules: Mapping[str, FindingRule], anatomy: Anatomy) -> None:
        super().__init__("advice", ADVISES | ADVISABLE | URGES | GUIDELINE | ADVICE | MODALITY)
        self.usual_sites: dict[str, frozenset[str]] = {}
        for name, rule in rules.items():
            if rule.type != "advice":
                continue
            for site in set(rule.sites).difference(anatomy.parts):
                raise ValueError(f"rule '{name}', field 'sites': {no_such('part', site, anatomy.parts)}")
            if rule.modality and rule.sites and rule.role != "title":
                self.usual_sites[rule.modality] = self.usual_sites.get(rule.modality, _NO_ROLES).union(
                    rule.sites
                )
            # The phrases that only this rule lists share one wording.
            own = _fill(Wording(), rule, anatomy)
            if rule.regex or rule.tokens:
                self.add_pattern(name, rule.regex, own)
            for spelling in spellings_of(rule.phrases):
                known = self.get(spelling)
                self.add(spelling, _fill(replace(known), rule, anatomy) if known else own)


def _fill(wording: Wording, rule: FindingRule, anatomy: Anatomy) -> Wording:
    role = rule.role or "action"
    if rule.modality:
        role = role if role in ("capitals", "title") else "exam"
        wording.modality, wording.includes = rule.modality, rule.includes
    if rule.organ in anatomy.parts:
        wording.parts = (anatomy.parts[rule.organ],)
    if role == "title" and rule.sites:
        wording.covers = tuple(anatomy.parts[site] for site in rule.sites)
    wording.roles |= {role}
    wording.classes |= _CLASS_OF_ROLE.get(role, 0)
    wording.days = rule.days or wording.days
    return wording


class Worded:
    """A sentence with its phrases of advice. Positions count the words of the whole text."""

    def __init__(self, parse: Parse, sentence: Sentence) -> None:
        self.parse, self.sentence = parse, sentence
        self.phrases: list[Phrase[Wording]] = parse.phrases(
            parse.vocabularies["advice"], sentence.start, sentence.end
        )
        self._at: dict[int, Phrase[Wording]] = {}
        self._all_roles: set[str] = set()
        for phrase in self.phrases:
            self._all_roles |= phrase.meaning.roles
            for i in range(phrase.start, phrase.end):
                self._at[i] = phrase

    def at(self, i: int) -> Phrase[Wording] | None:
        """The phrase that holds a word."""
        return self._at.get(i)

    def roles(self, i: int) -> frozenset[str]:
        return self._at[i].meaning.roles if i in self._at else _NO_ROLES

    def having(self, start: int, end: int, *roles: str) -> list[Phrase[Wording]]:
        """The phrases that begin in a range of words and have any of some roles."""
        if self._all_roles.isdisjoint(roles):
            return []
        first, last = bisect_left(self.phrases, start, key=START), bisect_left(self.phrases, end, key=START)
        return [one for one in self.phrases[first:last] if not one.meaning.roles.isdisjoint(roles)]
