"""The finding rules and the anatomy as one vocabulary, with one term for each phrase."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import combinations

from spacy_clinnlp.rules.anatomy import Anatomy, Part, Sense
from spacy_clinnlp.rules.schemas import FindingRule
from spacy_clinnlp.text.findings.kinds import OTHER_FINDING, Kind, Kinds
from spacy_clinnlp.text.findings.slips import slips_of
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
    def __init__(self, rules: Mapping[str, FindingRule], kinds: Kinds, anatomy: Anatomy) -> None:
        super().__init__("findings", _CLASSES)
        self._endings: list[tuple[tuple[str, ...], Kind | None]] = []
        self._never_guessed: set[str] = set()
        listed: dict[str, set[str]] = {}
        for phrase, senses in anatomy.senses.items():
            self.add(spelling_of(phrase), Term(TERM | PART, senses=senses))
        for spelling, term in _levels(anatomy):
            self.add(spelling, term)
        for name, rule in rules.items():
            kind = kinds.by_name.get(name)
            if rule.type == "ending":
                endings = tuple(spelling[0] for spelling in spellings_of(rule.phrases))
                self._endings.append((endings, kinds.by_name.get(rule.label or OTHER_FINDING)))
                self._never_guessed.update(spelling[0] for spelling in spellings_of(rule.exceptions))
            elif rule.type == "word":
                listed.setdefault(rule.role or "", set()).update(map(" ".join, spellings_of(rule.phrases)))
            elif rule.type not in ("advice", "category", "number", "value_word"):
                self._add_rule(name, rule, kind, anatomy)
        self.words_by_role = {role: frozenset(listed.get(role, ())) for role in FindingRule.ROLES["word"]}

    def _add_rule(self, name: str, rule: FindingRule, kind: Kind | None, anatomy: Anatomy) -> None:
        for spelling in spellings_of(rule.phrases):
            _fill(self._term(spelling), rule, kind)
        for spelling in spellings_of(rule.states) if kind else ():
            term = self._term(spelling)
            term.states, term.classes = (kind, *term.states), term.classes | STATE  # type: ignore[arg-type]
        if rule.regex or rule.tokens:
            part = anatomy.parts.get(rule.organ or rule.label or name.replace("_", " "))
            term = Term(TERM | PART, senses=(Sense(part),)) if part and not kind else Term()
            self.add_pattern(name, rule.regex, self._finished(_fill(term, rule, kind)))

    def _term(self, spelling: Spelling) -> Term:
        phrases = self.by_first_word[spelling[0]]
        return phrases.get(spelling) or phrases.setdefault(spelling, Term())

    def guess(self, word: str) -> Term | None:
        """ "Efusion" is a slip for a finding, and "synovitis" names an abnormality by its ending."""
        if word in self._never_guessed:
            return None
        for meant in slips_of(word) if word not in self.by_first_word else ():
            if meant in self.by_first_word and (term := self.get((meant,))) and term.kind:
                return None if term.kind.rule.describes else self.meaning_of((meant,))
        stem = word[_SHORTEST_STEM - 1 :] if word.isalpha() else ""
        kind = next((kind for endings, kind in self._endings if stem.endswith(endings)), None)
        return Term(TERM | FINDING, kind, is_noun=True) if kind else None

    def meaning_of_match(self, rule: str) -> Term | None:
        """A short form that the text defines means what its long form names, which may be nothing."""
        if not rule.startswith(LONG_FORM):
            return super().meaning_of_match(rule)
        spelling = spelling_of(rule.removeprefix(LONG_FORM).lower())
        terms = [term for term in self._terms_in(spelling) if term.kind or term.senses]
        named = next((term for term in reversed(terms) if term.kind), None)
        return self._finished(replace(named or (terms[-1] if terms else Term())), spelling)

    def meaning_of(self, spelling: Spelling) -> Term:
        """A term is finished only now, since a run meets few of them."""
        return self._finished(super().meaning_of(spelling), spelling)

    def _finished(self, term: Term, spelling: Spelling = ()) -> Term:
        kind = term.kind
        if kind and len(spelling) > 1:
            # A finding has the part and acuity in its own name: "chronic subdural hematoma".
            for inner in self._terms_in(spelling, shorter=True):
                term.senses = inner.senses if _is_own_part(inner, kind) else term.senses
                term.acuity = term.acuity or inner.acuity
            term.classes |= ACUITY if term.acuity else 0
        term.part, term.is_noun = _sure_part(term), kind is not None and not kind.rule.describes
        term.is_portion = any("portion" in sense.part.within for sense in term.senses)
        # "Right lobe" has its side, whichever organ it is of.
        if term.senses and (term.part or len(spelling) > 1):
            term.side = term.side or term.senses[0].side
        term.classes |= EXAM if any(sense.is_exam for sense in term.senses) else 0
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


def _levels(anatomy: Anatomy) -> Iterator[tuple[Spelling, Term]]:
    """Each vertebra, and each stretch of the spine however it is written: "L4-5", "L4/L5", "C3-C7"."""
    vertebrae = [(letter, str(n + 1)) for letter, (count, _) in _SPINE.items() for n in range(count)]
    senses = {letter: (Sense(anatomy.parts[name]),) for letter, (_, name) in _SPINE.items()}
    for letter, number in vertebrae:
        yield (
            (letter + number,),
            Term(TERM | PART | LEVEL, senses=senses[letter], level=letter.upper() + number),
        )
    for first, last in combinations(vertebrae, 2):
        one, other = "".join(first), "".join(last)
        term = Term(TERM | PART | LEVEL, senses=senses[first[0]], level=f"{one}-{other}".upper())
        yield (one + other,), term
        for word in "on", "over", "through", "to":
            yield (one, word, other), term
        for mark in "-", "/", "–":
            yield (one, mark, other), term
            if first[0] == last[0]:
                yield (one, mark, last[1]), term
