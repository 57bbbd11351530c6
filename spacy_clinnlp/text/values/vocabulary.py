"""The rules of values as a vocabulary of the grammar."""

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass

from spacy_clinnlp.analysis import START
from spacy_clinnlp.rules.schemas import FindingRule
from spacy_clinnlp.text.grammar.classes import new_class
from spacy_clinnlp.text.grammar.measurements import Measurement, base_units
from spacy_clinnlp.text.grammar.parse import Parse, Phrase, Sentence
from spacy_clinnlp.text.grammar.vocabulary import Spelling, Vocabulary, spellings_of

# A report with no such word is not read for values.
VALUE_NAME = new_class()


@dataclass(slots=True, eq=False)
class Scale:
    """One value's rule. `ranks` holds its categories by their lower case, in order of need for action."""

    name: str
    rule: FindingRule
    ranks: Mapping[str, int]

    @property
    def type(self) -> type:
        return str if self.ranks else float

    def category(self, spelt: str) -> str:
        """As the rule writes it."""
        return self.rule.categories[self.ranks[spelt]]


@dataclass(slots=True)
class ValueWord:
    """All that one phrase can be, for each of the scales. `glued` is the category in "TR4"."""

    classes: int = 0
    roles: frozenset[str] = frozenset()
    names: tuple[Scale, ...] = ()
    short_names: tuple[Scale, ...] = ()
    signs: tuple[Scale, ...] = ()
    exceptions: tuple[Scale, ...] = ()
    glued: str = ""


_NO_WORD = ValueWord()


class ValueVocabulary(Vocabulary[ValueWord]):
    def __init__(self, rules: Mapping[str, FindingRule]) -> None:
        super().__init__("values", VALUE_NAME)
        self.scales: dict[str, Scale] = {}
        for name, rule in rules.items():
            if rule.type in ("category", "number"):
                self._add_scale(name, rule)
            elif rule.type == "value_word":
                for spelling in spellings_of(rule.phrases):
                    self._word(spelling).roles |= {rule.role or ""}

    def _add_scale(self, name: str, rule: FindingRule) -> None:
        if rule.unit and rule.unit not in base_units():
            raise ValueError(f"rule '{name}', field 'unit': expected one of {', '.join(base_units())}")
        ranks = {category.lower().replace(" ", ""): rank for rank, category in enumerate(rule.categories)}
        scale = self.scales[name] = Scale(name, rule, ranks)
        if rule.regex or rule.tokens:
            self.add_pattern(name, rule.regex, ValueWord(VALUE_NAME, names=(scale,)))
        for role, patterns in ("names", rule.phrases), ("short_names", rule.short_names):
            for *opening, last in spellings_of(patterns):
                for category in "", *filter(str.isalnum, ranks):
                    if not category or category[0].isdigit():
                        word = self._word((*opening, last + category))
                        setattr(word, role, (*getattr(word, role), scale))
                        word.glued = category
                        if role == "names" or (ranks and rule.signs):
                            word.classes = VALUE_NAME
        for role, patterns in ("signs", rule.signs), ("exceptions", rule.exceptions):
            for spelling in spellings_of(patterns):
                word = self._word(spelling)
                setattr(word, role, (*getattr(word, role), scale))

    def _word(self, spelling: Spelling) -> ValueWord:
        return self.by_first_word[spelling[0]].setdefault(spelling, ValueWord())


class ValueWords:
    """A report's phrases of this vocabulary. Indexing gives the meaning at a word."""

    def __init__(self, parse: Parse) -> None:
        self.parse = parse
        self.phrases: list[Phrase[ValueWord]] = parse.phrases(
            parse.vocabularies["values"], 0, len(parse.lower)
        )
        self._at = {i: one.meaning for one in self.phrases for i in range(one.start, one.end)}

    def __getitem__(self, i: int) -> ValueWord:
        return self._at.get(i, _NO_WORD)

    def plays(self, i: int, *roles: str) -> bool:
        return not self[i].roles.isdisjoint(roles)

    def has(self, start: int, end: int, *roles: str) -> bool:
        """Whether a range of words has any of some roles."""
        return any(self.plays(i, *roles) for i in range(start, end))

    def sentence_at(self, i: int) -> Sentence:
        return self.parse.sentences[bisect_right(self.parse.sentences, i, key=START) - 1]

    def measurement_at(self, i: int) -> Measurement | None:
        """The number, range or size that holds a word."""
        measurements = self.parse.measurements(self.sentence_at(i))
        at = bisect_right(measurements, i, key=START) - 1
        return measurements[at] if at >= 0 and i < measurements[at].end else None
