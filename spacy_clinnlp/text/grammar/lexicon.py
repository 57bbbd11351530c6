"""Gives each word of a text its classes, and finds the phrases of every vocabulary, in one scan."""

from collections.abc import Container, Iterable, Mapping, Sequence
from functools import partial
from itertools import compress, count
from operator import contains
from typing import Any

from spacy_clinnlp.text.grammar.classes import (
    ADVISABLE,
    ADVISES,
    BEGINS,
    FINDING,
    MARK,
    NUMBER,
    PART,
    UNKNOWN,
    URGES,
)
from spacy_clinnlp.text.grammar.measurements import is_number
from spacy_clinnlp.text.grammar.parse import Parse, Phrase
from spacy_clinnlp.text.grammar.vocabulary import Spelling, Vocabulary
from spacy_clinnlp.text.memo import WordTable

# The start and end of some words, and what they mean by kind of rule.
Match = tuple[int, int, Mapping[str, Any]]

_LONGEST_WITH_SKIPS = 8
# A word that only the rules of advice or values list is still unknown to findings and the verdict.
_SAY_NOTHING = BEGINS["advice"] | BEGINS["values"] | ADVISES | ADVISABLE | URGES
_NON = frozenset(["non", "-"])


class _Node:
    """Some words that begin a phrase: what they mean as they stand, by kind of rule, and what may follow.

    A run meets few of the phrases, so those in `after` stay a tuple of kinds and spellings until their next
    word is met. A first word has its `classes`, and in `after` a None for each word that may be skipped.
    """

    __slots__ = ("after", "classes", "meanings")

    def __init__(self) -> None:
        self.meanings: dict[str, Any] = {}
        self.after: dict[str, Any] = {}
        self.classes = 0

    def add(self, vocabulary: Vocabulary[Any], spellings: Iterable[Spelling], length: int) -> None:
        """Take in some phrases that begin with this node's words, of which there are `length`."""
        after = self.after
        for spelling in spellings:
            if len(spelling) == length:
                self.meanings[vocabulary.kind] = vocabulary.meaning_of(spelling)
            else:
                after[spelling[length]] = (after.get(spelling[length]) or ()) + ((vocabulary.kind, spelling),)


class Lexicon:
    """Several vocabularies as one table of words. A word's entry is built when the word is first met."""

    def __init__(self, vocabularies: Sequence[Vocabulary[Any]]) -> None:
        self.vocabularies = {vocabulary.kind: vocabulary for vocabulary in vocabularies}
        self.roles = {role: words for one in vocabularies for role, words in one.words_by_role.items()}
        self.has_regexes = any(vocabulary.regexes for vocabulary in vocabularies)
        self._adverbs = self.roles["adverb"]
        self._nodes = WordTable(partial(_first_node, vocabularies, dict.fromkeys(self._adverbs)))
        # What a word keeps when it turns out to be part of a longer phrase.
        self._kept = {one.kind: ~(one.classes | BEGINS[one.kind] | UNKNOWN) for one in vocabularies}

    def scan(
        self, parse: Parse, start: int, end: int, breaks: Container[int], matched: Sequence[Match]
    ) -> None:
        """Fill in a range of words. No phrase runs over one of the `breaks`."""
        lower = parse.lower[start:end]
        nodes = list(map(self._nodes.__getitem__, lower))
        parse.classes[start:end] = [node.classes for node in nodes]
        parse.meanings[start:end] = [node.meanings for node in nodes]
        found: list[Match] = []
        for i in compress(count(start), map(contains, [node.after for node in nodes], lower[1:])):
            # "Non-ruptured aneurysm" is no ruptured aneurysm.
            if not (parse.lower[i - 1] in _NON and is_after_non(parse, i)):
                found += self._phrases_from(parse, nodes[i - start], i, end, breaks)
        if matched:
            found = sorted([*matched, *found], key=lambda match: (match[0], -match[1]))
        if found:
            self._lay(parse, found)

    def _phrases_from(
        self, parse: Parse, node: _Node, start: int, end: int, breaks: Container[int]
    ) -> tuple[Match, ...]:
        """The phrases that begin at a word, the longest first. An adverb or a hyphen may stand inside."""
        lower, i, length = parse.lower, start + 1, 1
        found: tuple[Match, ...] = ()
        while node.after and i < end and i not in breaks:
            word = lower[i]
            i += 1
            following = node.after.get(word)
            if type(following) is tuple:
                following = node.after[word] = self._next_node(following, length + 1)
            if word in self._adverbs or (word == "-" and is_hyphen(parse, i - 1)):
                # "Not fully seen" needs its adverb, and "not fully excluded" does not.
                is_needed = following and (following.meanings or (i < end and lower[i] in following.after))
                if not is_needed and i - start <= _LONGEST_WITH_SKIPS:
                    continue
            if following is None:
                break
            node, length = following, length + 1
            if node.meanings:
                found = ((start, i, node.meanings), *found)
        return found

    def _next_node(self, entries: Iterable[tuple[str, Spelling]], length: int) -> _Node:
        node = _Node()
        for kind, spelling in entries:
            node.add(self.vocabularies[kind], (spelling,), length)
        return node

    def _lay(self, parse: Parse, found: Iterable[Match]) -> None:
        """Give the words of each phrase its classes. Of two of a kind that overlap, the first stands."""
        classes, reached = parse.classes, dict.fromkeys(self._kept, 0)
        for start, end, meanings in found:
            for kind in meanings:
                meaning = meanings[kind]
                own = meaning.classes
                # "Lumbar disc herniation" holds both a part and a finding.
                if start >= reached[kind] or (
                    end > reached[kind]
                    and own & FINDING
                    and classes[start] & PART
                    and not classes[start] & BEGINS[kind]
                ):
                    kept, i = self._kept[kind], start + 1
                    classes[start] = classes[start] & kept | own | BEGINS[kind]
                    while i < end:
                        classes[i] = classes[i] & kept | own
                        i += 1
                    parse.longer[kind][start] = Phrase(start, end, meaning)
                    reached[kind] = end


def is_hyphen(parse: Parse, i: int) -> bool:
    """Whether a dash has a word right against each end."""
    return not (parse.words.gap(i) or parse.words.gap(i + 1))


def is_after_non(parse: Parse, i: int) -> bool:
    before = parse.lower[i - 1]
    return i > 0 and (before == "non" or (before == "-" and parse.word(i - 2) == "non"))


def _first_node(vocabularies: Sequence[Vocabulary[Any]], adverbs: dict[str, None], word: str) -> _Node:
    node, classes = _Node(), 0
    for vocabulary in vocabularies:
        kind, meaning = vocabulary.kind, None
        if word in vocabulary.by_first_word:
            spellings = vocabulary.by_first_word[word]
            node.add(vocabulary, spellings, 1)
            meaning = node.meanings.get(kind)
            if kind == "cues" and len(spellings) > bool(meaning):
                node.after = adverbs | node.after
        if meaning := meaning or vocabulary.guess(word):
            node.meanings[kind] = meaning
            classes |= meaning.classes | BEGINS[kind]
        if word in vocabulary.word_classes:
            classes |= vocabulary.word_classes[word]
    if node.after:
        node.after.setdefault("-")
    node.classes = classes | _shape(word, is_listed=bool(classes & ~_SAY_NOTHING))
    return node


def _shape(word: str, *, is_listed: bool) -> int:
    if is_number(word):
        return NUMBER
    if word[-1].isalnum():
        return 0 if is_listed else UNKNOWN
    return 0 if word == "." else MARK
