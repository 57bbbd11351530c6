"""Gives each word of a text its classes, and finds the phrases of every vocabulary, in one scan."""

from collections.abc import Container, Iterable, Sequence
from functools import partial
from itertools import compress, count
from operator import attrgetter, contains
from typing import Any, NamedTuple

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

_Entry = tuple[Vocabulary[Any], Spelling]
_LONGEST_WITH_SKIPS = 8
# A word that only the rules of advice or values list is still unknown to findings and the verdict.
_SAY_NOTHING = BEGINS["advice"] | BEGINS["values"] | ADVISES | ADVISABLE | URGES
_CLASSES, _MEANINGS, _FOLLOWERS = attrgetter("classes"), attrgetter("meanings"), attrgetter("followers")


class _Node:
    """Some words that begin a phrase: what they mean as they stand, by kind of rule, and what may follow.

    A run meets few of the phrases, so those in `after` stay a plain list until their next word is met.
    """

    __slots__ = ("after", "classes", "followers", "meanings")

    def __init__(self, entries: Iterable[_Entry], length: int) -> None:
        self.meanings: dict[str, Any] = {}
        self.after: dict[str, _Node | list[_Entry]] = {}
        for entry in entries:
            vocabulary, spelling = entry
            if len(spelling) == length:
                self.meanings[vocabulary.kind] = vocabulary.meaning_of(spelling)
            else:
                self.after.setdefault(spelling[length], []).append(entry)  # type: ignore[union-attr]
        # Only for a first word: its classes, and the words after which it may be part of a longer phrase.
        self.classes = 0
        self.followers: Container[str] = ()


class Match(NamedTuple):
    """A phrase that a regular expression or token pattern has found."""

    kind: str
    phrase: Phrase[Any]


class Lexicon:
    """Several vocabularies as one table of words. A word's entry is built when the word is first met."""

    def __init__(self, vocabularies: Sequence[Vocabulary[Any]]) -> None:
        self.vocabularies = {vocabulary.kind: vocabulary for vocabulary in vocabularies}
        self.roles = {role: words for one in vocabularies for role, words in one.words_by_role.items()}
        self._adverbs = self.roles["adverb"]
        self._nodes = WordTable(partial(_first_node, vocabularies, self._adverbs))
        # What a word keeps when it turns out to be part of a longer phrase.
        self._kept = {one.kind: ~(one.classes | BEGINS[one.kind] | UNKNOWN) for one in vocabularies}

    def scan(
        self, parse: Parse, start: int, end: int, breaks: Container[int], matched: Sequence[Match]
    ) -> None:
        """Fill in a range of words. No phrase runs over one of the `breaks`."""
        lower = parse.lower[start:end]
        nodes = list(map(self._nodes.__getitem__, lower))
        parse.classes[start:end] = map(_CLASSES, nodes)
        parse.meanings[start:end] = map(_MEANINGS, nodes)
        found: list[tuple[str, Phrase[Any]]] = []
        for i in compress(count(start), map(contains, map(_FOLLOWERS, nodes), lower[1:])):
            # "Non-ruptured aneurysm" is no ruptured aneurysm.
            if not is_after_non(parse, i):
                found += self._longest_from(parse, nodes[i - start], i, end, breaks).items()
        if matched:
            found = sorted([*matched, *found], key=lambda match: (match[1].start, -match[1].end))
        self._lay(parse, found)

    def _longest_from(
        self, parse: Parse, node: _Node, start: int, end: int, breaks: Container[int]
    ) -> dict[str, Phrase[Any]]:
        """The longest phrase of each kind that begins at a word. An adverb or a hyphen may stand inside."""
        lower, longest = parse.lower, {}
        i, length = start + 1, 1
        while node.after and i < end and i not in breaks:
            word = lower[i]
            i += 1
            following = node.after.get(word)
            if isinstance(following, list):
                following = node.after[word] = _Node(following, length + 1)
            if word in self._adverbs or (word == "-" and is_hyphen(parse, i - 1)):
                # "Not fully seen" needs its adverb, and "not fully excluded" does not.
                is_needed = following and (following.meanings or (i < end and lower[i] in following.after))
                if not is_needed and i - start <= _LONGEST_WITH_SKIPS:
                    continue
            if following is None:
                break
            node, length = following, length + 1
            for kind, meaning in node.meanings.items():
                longest[kind] = Phrase(start, i, meaning)
        return longest

    def _lay(self, parse: Parse, found: Iterable[tuple[str, Phrase[Any]]]) -> None:
        """Give the words of each phrase its classes. Of two of a kind that overlap, the first stands."""
        classes, reached = parse.classes, dict.fromkeys(self._kept, 0)
        for kind, phrase in found:
            start, own = phrase.start, phrase.meaning.classes
            # "Lumbar disc herniation" holds both a part and a finding.
            if start >= reached[kind] or (
                own & FINDING
                and classes[start] & PART
                and not classes[start] & BEGINS[kind]
                and phrase.end > reached[kind]
            ):
                kept = self._kept[kind]
                for i in range(start, phrase.end):
                    classes[i] = classes[i] & kept | own
                classes[start] |= BEGINS[kind]
                parse.longer[kind][start] = phrase
                reached[kind] = phrase.end


def is_hyphen(parse: Parse, i: int) -> bool:
    """Whether a dash has a word right against each end."""
    return not (parse.words.gap(i) or parse.words.gap(i + 1))


def is_after_non(parse: Parse, i: int) -> bool:
    before = parse.lower[i - 1]
    return i > 0 and (before == "non" or (before == "-" and parse.word(i - 2) == "non"))


def _first_node(vocabularies: Sequence[Vocabulary[Any]], adverbs: frozenset[str], word: str) -> _Node:
    entries = [(one, spelling) for one in vocabularies for spelling in one.by_first_word.get(word, ())]
    first = _Node(entries, 1)
    for vocabulary in vocabularies:
        kind = vocabulary.kind
        if meaning := first.meanings.get(kind) or vocabulary.guess(word):
            first.meanings[kind] = meaning
            first.classes |= meaning.classes | BEGINS[kind]
        first.classes |= vocabulary.word_classes.get(word, 0)
    if first.after:
        is_cue = any(one.kind == "cues" and len(spelling) > 1 for one, spelling in entries)
        first.followers = frozenset([*(adverbs if is_cue else ()), *first.after, "-"])
    first.classes |= _shape(word, is_listed=bool(first.classes & ~_SAY_NOTHING))
    return first


def _shape(word: str, *, is_listed: bool) -> int:
    if is_number(word):
        return NUMBER
    if word[-1].isalnum():
        return 0 if is_listed else UNKNOWN
    return 0 if word == "." else MARK
