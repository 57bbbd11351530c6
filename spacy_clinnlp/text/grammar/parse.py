"""What the grammar makes of a text. Every `start` and `end` here counts words, not characters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic

from spacy_clinnlp.analysis import RuleMatch
from spacy_clinnlp.text.grammar.classes import BEGINS, MEASURED, NUMBER, UNKNOWN
from spacy_clinnlp.text.grammar.measurements import Measurement, MeasurementReader
from spacy_clinnlp.text.grammar.triggers import Trigger
from spacy_clinnlp.text.grammar.vocabulary import AnyMeaning, Vocabulary
from spacy_clinnlp.words import Words


@dataclass(slots=True)
class Phrase(Generic[AnyMeaning]):
    """One or more words that a rule lists."""

    start: int
    end: int
    meaning: AnyMeaning


@dataclass(slots=True)
class Item:
    """The words between two commas, conjunctions or stops.

    `joint` is what stands in front: ",", "and", "or", "/", a stop such as "but", or "" at the start.
    """

    start: int
    end: int
    joint: str = ""
    follows_stop: bool = False


@dataclass(slots=True)
class Clause:
    """One statement. "No effusion or edema, heart normal" is two, and the first has two items.

    `verb` is its first verb, or a word such as "normal" that does for one. A clause that begins with its
    verb has the subject of the one before. `classes` are those of all its words together.
    """

    start: int
    end: int
    items: list[Item]
    verb: int | None
    classes: int


@dataclass(slots=True)
class Reach:
    """Words that a cue covers. A cue has one for each item of its list."""

    start: int
    end: int
    cue: Phrase[Trigger]


@dataclass(slots=True)
class Sentence:
    """`body` is where it goes on after a label such as "Lungs:", or else its start."""

    start: int
    end: int
    body: int
    classes: int
    items: list[Item]
    # The phrases of the cue rules.
    triggers: Sequence[Phrase[Trigger]] = ()
    clauses: Sequence[Clause] = ()
    # Those that cover its words. In a form, the cue may stand on another line.
    reaches: Sequence[Reach] = ()
    measurements: Sequence[Measurement] | None = None


class Parse:
    """The classes of each word, the phrases of each kind of rule, and the sentences.

    If it is not `is_whole`, only the passages that were asked for have classes and sentences, and
    those have no clauses.
    """

    __slots__ = (
        "_measurer", "classes", "is_whole", "longer", "lower", "meanings", "roles", "sentences",
        "token_matches", "triggers", "vocabularies", "words",
    )  # fmt: skip

    def __init__(
        self,
        words: Words,
        vocabularies: Mapping[str, Vocabulary[Any]],
        roles: Mapping[str, frozenset[str]],
        token_matches: Mapping[str, Sequence[RuleMatch]],
    ) -> None:
        self.words, self.lower = words, words.lower
        self.vocabularies, self.token_matches = vocabularies, token_matches
        self.roles = roles
        self.classes = [0] * len(words.lower)
        # What each word means alone, and the longer phrases by their start. Both are by kind of rule.
        self.meanings: list[Any] = [None] * len(words.lower)
        self.longer: dict[str, dict[int, Phrase[Any]]] = {kind: {} for kind in vocabularies}
        # The phrases of the cue rules, by their start.
        self.triggers: dict[int, Phrase[Trigger]] = {}
        self.sentences: list[Sentence] = []
        self.is_whole = True
        self._measurer: MeasurementReader | None = None

    def phrases(self, vocabulary: Vocabulary[AnyMeaning], start: int, end: int) -> list[Phrase[AnyMeaning]]:
        """The phrases of one vocabulary that begin in a range of words, in order."""
        kind, classes, meanings = vocabulary.kind, self.classes, self.meanings
        begins, longer = BEGINS[kind], self.longer[kind]
        return [
            longer[i] if i in longer else Phrase(i, i + 1, meanings[i][kind])
            for i in range(start, end)
            if classes[i] & begins
        ]

    def word(self, i: int) -> str:
        """A lower-case word, or "" beyond either end of the text."""
        return self.lower[i] if 0 <= i < len(self.lower) else ""

    def classes_in(self, start: int, end: int) -> int:
        """The classes of a range of words, all together."""
        together = 0
        for own in self.classes[start:end]:
            together |= own
        return together

    def having(self, wanted: int, start: int, end: int) -> list[int]:
        """The words of a range that are in any of some classes."""
        classes = self.classes
        return [i for i in range(start, end) if classes[i] & wanted]

    def plays(self, i: int, role: str) -> bool:
        """Whether a word is listed under one of the rarer roles, which have no class of their own."""
        return 0 <= i < len(self.lower) and self.lower[i] in self.roles[role]

    def any_plays(self, start: int, end: int, role: str) -> bool:
        return not self.roles[role].isdisjoint(self.lower[start:end])

    def measurements(self, sentence: Sentence) -> Sequence[Measurement]:
        """Every number of a sentence, with its unit."""
        if not sentence.classes & NUMBER:
            return ()
        if sentence.measurements is None:
            classes, start, end = self.classes, sentence.start, sentence.end
            self._measurer = self._measurer or MeasurementReader(self.words)
            sentence.measurements = self._measurer.read(start, end, self.having(NUMBER, start, end))
            for one in sentence.measurements:
                for i in range(one.start, one.end) if one.unit else ():
                    classes[i] = classes[i] & ~UNKNOWN | MEASURED
        return sentence.measurements
