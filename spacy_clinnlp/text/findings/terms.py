"""The finding rules and the anatomy as one vocabulary, with one term for each phrase."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

from spacy_clinnlp.rules.anatomy import Anatomy, Part, Sense
from spacy_clinnlp.rules.schemas import FindingRule
from spacy_clinnlp.text.findings.kinds import OTHER_FINDING, Kind, Kinds
from spacy_clinnlp.text.findings.slips import Slips
from spacy_clinnlp.text.grammar.classes import (
    ACUITY,
    CHANGE,
    FINDING,
    HARMLESS,
    LEVEL,
    LINK,
    PART,
    SEVERITY,
    SIDE,
    STATE,
    new_class,
)
from spacy_clinnlp.text.grammar.vocabulary import Spelling, Vocabulary, spelling_of, spellings_of

# Any word of any phrase of this vocabulary.
TERM = new_class()
# A word that names an exam of a part: "mammogram".
EXAM = new_class()
LONG_FORM = "long form: "

# A word that shows which region a report is about has that region's class.
_REGIONS = ("chest", "head", "abdomen", "pelvis", "neck", "spine", "breast", "upper limb", "lower limb")
SIGNS = {region: new_class() for region in _REGIONS}
ANY_SIGN = sum(SIGNS.values())

_ATTRIBUTES = {"side": SIDE, "severity": SEVERITY, "change": CHANGE, "acuity": ACUITY}
_CLASSES = (
    TERM | EXAM | FINDING | STATE | PART | LEVEL | LINK | HARMLESS | ANY_SIGN | sum(_ATTRIBUTES.values())
)
_SPINE = {
    "c": (7, "cervical spine"),
    "t": (12, "thoracic spine"),
    "l": (5, "lumbar spine"),
    "s": (5, "sacrum"),
}
_NO_SIGN, _NO_SIGN_INSIDE = ("chest wall", "sacrum", "spine"), ("pectoral muscle", "thoracic spine")
_SHORTEST_STEM = 3


@dataclass(slots=True, eq=False)
class Term:
    """All that one phrase can be. "Large" is a severity, and said of the heart it is cardiomegaly.

    `states` are the findings that it names beside their sites.
    """

    classes: int = TERM
    kind: Kind | None = None
    states: tuple[Kind, ...] = ()
    senses: tuple[Sense, ...] = ()
    side: str | None = None
    severity: str | None = None
    change: str | None = None
    acuity: str | None = None
    level: str | None = None
    link: str | None = None
    # The part that it names wherever it stands, and whether that is only a piece of something.
    part: Part | None = None
    is_portion: bool = False
    # It is a finding wherever it stands, unlike "irregular".
    is_noun: bool = False


class FindingVocabulary(Vocabulary[Term]):
    """A run meets few of the phrases. So each only names its sources, until its term is wanted."""

    by_first_word: dict[str, dict[Spelling, Any]]

    def __init__(self, rules: Mapping[str, FindingRule], kinds: Kinds, anatomy: Anatomy) -> None:
        super().__init__("findings", _CLASSES)
        self._rules, self._kinds, self._anatomy = rules, kinds.by_name, anatomy
        self._terms: dict[Spelling, Term] = {}
        self._endings: list[tuple[tuple[str, ...], Kind | None]] = []
        self._never_guessed: set[str] = set()
        listed: dict[str, set[str]] = {}
        for phrase in anatomy.senses:
            spelling = spelling_of(phrase)
            self.by_first_word[spelling[0]][spelling] = (("part", phrase),)
        for spelling, level in _levels():
            self.by_first_word[spelling[0]][spelling] = (("level", level),)
        for name, rule in rules.items():
            if rule.type == "ending":
                endings = tuple(spelling[0] for spelling in spellings_of(rule.phrases))
                self._endings.append((endings, kinds.by_name.get(rule.label or OTHER_FINDING)))
                self._never_guessed.update(spelling[0] for spelling in spellings_of(rule.exceptions))
            elif rule.type == "word":
                listed.setdefault(rule.role or "", set()).update(map(" ".join, spellings_of(rule.phrases)))
            elif rule.type not in ("advice", "category", "number", "value_word"):
                self._add_rule(name, rule)
        self.words_by_role = {role: frozenset(listed.get(role, ())) for role in FindingRule.ROLES["word"]}
        self._any_ending = tuple(ending for endings, _ in self._endings for ending in endings)

    def _add_rule(self, name: str, rule: FindingRule) -> None:
        kind = self._kinds.get(name)
        for field, patterns in ("phrases", rule.phrases), ("states", rule.states if kind else ()):
            source = ((field, name),)
            for spelling in spellings_of(patterns):
                phrases = self.by_first_word[spelling[0]]
                phrases[spelling] = phrases.get(spelling, ()) + source
        if rule.regex or rule.tokens:
            part = self._anatomy.parts.get(rule.organ or rule.label or name.replace("_", " "))
            term = Term(TERM | PART, senses=(Sense(part),)) if part and not kind else Term()
            self.add_pattern(name, rule.regex, self._finished(_fill(term, rule, kind)))

    def get(self, spelling: Spelling) -> Term | None:
        """A phrase's term as its sources give it, with nothing from the words inside it."""
        sources = self.by_first_word.get(spelling[0], {}).get(spelling)
        if sources is None:
            return None
        term = Term()
        for field, name in sources:
            if field == "part":
                term = Term(TERM | PART, senses=self._anatomy.senses[name])
            elif field == "level":
                spine = self._anatomy.parts[_SPINE[name[0].lower()][1]]
                term = Term(TERM | PART | LEVEL, senses=(Sense(spine),), level=name)
            elif field == "states":
                term.states, term.classes = (self._kinds[name], *term.states), term.classes | STATE
            else:
                _fill(term, self._rules[name], self._kinds.get(name))
        return term

    def meaning_of(self, spelling: Spelling) -> Term:
        if spelling not in self._terms:
            self._terms[spelling] = self._finished(self.get(spelling) or Term(), spelling)
        return self._terms[spelling]

    def guess(self, word: str) -> Term | None:
        """ "Efusion" is a slip for a finding, and "synovitis" names an abnormality by its ending."""
        if word in self._never_guessed or not word.isalpha():
            return None
        for meant in self._slips.meant_by(word) if word not in self.by_first_word else ():
            if (term := self.get((meant,))) and term.kind:
                return None if term.kind.rule.describes else self.meaning_of((meant,))
        stem = word[_SHORTEST_STEM - 1 :]
        if not stem.endswith(self._any_ending):
            return None
        kind = next(kind for endings, kind in self._endings if stem.endswith(endings))
        return Term(TERM | FINDING, kind, is_noun=True) if kind else None

    @cached_property
    def _slips(self) -> Slips:
        return Slips(
            word
            for word, phrases in self.by_first_word.items()
            for field, name in phrases.get((word,), ())
            if field == "phrases" and name in self._kinds
        )

    def meaning_of_match(self, rule: str) -> Term | None:
        """A short form that the text defines means what its long form names, which may be nothing."""
        if not rule.startswith(LONG_FORM):
            return super().meaning_of_match(rule)
        spelling = spelling_of(rule.removeprefix(LONG_FORM).lower())
        terms = [term for term in self._terms_in(spelling) if term.kind or term.senses]
        named = next((term for term in reversed(terms) if term.kind), None)
        return self._finished(named or (terms[-1] if terms else Term()), spelling)

    def _finished(self, term: Term, spelling: Spelling = ()) -> Term:
        kind = term.kind
        if kind and len(spelling) > 1:
            # A finding has the part and acuity in its own name: "chronic subdural hematoma".
            for inner in self._terms_in(spelling, shorter=True):
                term.senses = inner.senses if _is_own_part(inner, kind) else term.senses
                term.acuity = term.acuity or inner.acuity
            term.classes |= ACUITY if term.acuity else 0
        term.part, term.is_noun = _sure_part(term), kind is not None and not kind.rule.describes
        for sense in term.senses:
            term.is_portion |= "portion" in sense.part.within
            term.classes |= EXAM if sense.is_exam else 0
        # "Right lobe" has its side, whichever organ it is of.
        if term.senses and (term.part or len(spelling) > 1):
            term.side = term.side or term.senses[0].side
        # A bare "effusion" could be anywhere.
        sign = term.part or (kind.home if kind and not (kind.elsewhere and kind.refiners) else None)
        # Every chest film shows the thoracic spine, and every mammogram the chest wall.
        if sign and sign.name not in _NO_SIGN and sign.within.isdisjoint(_NO_SIGN_INSIDE):
            term.classes |= SIGNS.get(sign.region or "", 0)
        return term

    def _terms_in(self, spelling: Spelling, *, shorter: bool = False) -> Iterator[Term]:
        start = 0
        while start < len(spelling):
            for end in range(len(spelling), start, -1):
                term = self.get(spelling[start:end])
                if term and not (shorter and term.kind):
                    yield term
                    start = end - 1
                    break
            start += 1


def _sure_part(term: Term) -> Part | None:
    return term.senses[0].part if len(term.senses) == 1 and not term.senses[0].is_weak else None


def _is_own_part(inner: Term, kind: Kind) -> bool:
    """A molar pregnancy is in no tooth, and "increased T2 signal" in no vertebra."""
    part, home = _sure_part(inner), kind.home
    if part is None or inner.level or "portion" in part.within:
        return False
    # A subclavian line is in no artery, where it would be misplaced.
    if any(not part.within.isdisjoint(wrong.rule.sites) for wrong in kind.misplaced):
        return False
    is_elsewhere = home and home.region and part.region and home.region != part.region
    return kind.is_device or not is_elsewhere or not part.within.isdisjoint(kind.rule.sites)


def _fill(term: Term, rule: FindingRule, kind: Kind | None) -> Term:
    """Add what a rule says to a term. Of a finding, a link and an ignored phrase, the last rule stands."""
    if kind:
        term.kind, term.link, term.classes = kind, None, term.classes & ~(LINK | HARMLESS | PART) | FINDING
    elif rule.type == "link":
        term.link, term.classes = rule.role, term.classes | LINK
    elif rule.type == "ignore":
        term.kind, term.states, term.classes = None, (), term.classes & ~(FINDING | STATE) | HARMLESS
    elif rule.type == "term":
        for name, own in _ATTRIBUTES.items():
            if value := getattr(rule, name):
                setattr(term, name, value)
                term.classes |= own
    return term


def _levels() -> Iterator[tuple[Spelling, str]]:
    """Each vertebra, and each stretch of the spine however it is written: "L4-5", "L4/L5", "C3-C7"."""
    vertebrae = [f"{letter}{n + 1}" for letter, (count, _) in _SPINE.items() for n in range(count)]
    for one in vertebrae:
        yield (one,), one.upper()
    for one, other in combinations(vertebrae, 2):
        level = f"{one}-{other}".upper()
        yield (one + other,), level
        for word in "on", "over", "through", "to":
            yield (one, word, other), level
        for mark in "-", "/", "–":
            yield (one, mark, other), level
            if one[0] == other[0]:
                yield (one, mark, other[1:]), level
