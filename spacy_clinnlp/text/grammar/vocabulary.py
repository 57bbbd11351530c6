"""What one kind of rule knows of words and phrases."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Generic, Protocol, TypeVar

from spacy_clinnlp.rules.phrases import expand
from spacy_clinnlp.words import WORD

Spelling = tuple[str, ...]


class Meaning(Protocol):
    """What a phrase stands for. Its `classes` are given to each of its words."""

    @property
    def classes(self) -> int: ...


AnyMeaning = TypeVar("AnyMeaning", bound=Meaning)


class Vocabulary(Generic[AnyMeaning]):
    """The phrases of one kind of rule: "cues", "findings" or "verdict".

    Within a vocabulary the longest phrase wins. Vocabularies never hide each other's phrases, and no two
    may use the same class.
    """

    def __init__(self, kind: str, classes: int) -> None:
        """`classes` are all those that its phrases may have."""
        self.kind, self.classes = kind, classes
        self.by_first_word: dict[str, dict[Spelling, AnyMeaning]] = defaultdict(dict)
        # The classes that a word keeps whatever phrase it stands in.
        self.word_classes: dict[str, int] = {}
        self.words_by_role: Mapping[str, frozenset[str]] = {}
        # For the rules that match by a regular expression or a token pattern.
        self.regexes: list[tuple[re.Pattern[str], AnyMeaning]] = []
        self.by_rule: dict[str, AnyMeaning] = {}

    def add(self, spelling: Spelling, meaning: AnyMeaning) -> None:
        """Add one phrase. It replaces an equal one that was added before."""
        self.by_first_word[spelling[0]][spelling] = meaning

    def get(self, spelling: Spelling) -> AnyMeaning | None:
        phrases = self.by_first_word.get(spelling[0])
        return phrases.get(spelling) if phrases else None

    def meaning_of(self, spelling: Spelling) -> AnyMeaning:
        """What a listed phrase stands for. The lexicon asks when it first meets the phrase."""
        return self.by_first_word[spelling[0]][spelling]

    def add_pattern(self, name: str, regex: str | None, meaning: AnyMeaning) -> None:
        """Say what a rule's regular expression or token pattern means."""
        self.by_rule[name] = meaning
        if regex:
            self.regexes.append((re.compile(regex, re.IGNORECASE), meaning))

    def meaning_of_match(self, rule: str) -> AnyMeaning | None:
        """What a `RuleMatch` stands for."""
        return self.by_rule.get(rule)

    def guess(self, word: str) -> AnyMeaning | None:
        """The meaning of a word that this vocabulary does not list, if its shape tells."""
        return None


def spelling_of(phrase: str) -> Spelling:
    """A lower-case phrase cut into words, as a text is.

    >>> spelling_of("r/o small-bowel obstruction")
    ('r', '/', 'o', 'small', '-', 'bowel', 'obstruction')
    """
    words = phrase.split()
    return tuple(words if "".join(words).isalpha() else WORD.findall(phrase))


def spellings_of(patterns: Iterable[str]) -> list[Spelling]:
    """Every phrase that some patterns of a rule file stand for."""
    spellings: list[Spelling] = []
    for pattern in patterns:
        phrases = expand(pattern)
        is_plain = "".join(phrases).replace(" ", "").isalpha()
        spellings += map(tuple, map(str.split, phrases)) if is_plain else map(spelling_of, phrases)
    return spellings
