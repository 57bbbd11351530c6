"""Trains redaction's tagger on marked passages: anew, or on from the weights that it has."""

import random
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
from scipy.sparse import csr_matrix

from spacy_clinnlp.corpus.identifiers.frames import framed_passages
from spacy_clinnlp.corpus.identifiers.marked import OPTIONAL, Passage, Piece, spans_of, text_of
from spacy_clinnlp.corpus.identifiers.public import PublicText
from spacy_clinnlp.corpus.identifiers.variation import Varier
from spacy_clinnlp.corpus.identifiers.word_counts import (
    familiar_words,
    leading_words,
    quiet_words,
    spellings_to_learn,
)
from spacy_clinnlp.ml.tagging.convolution_training import Run, Schedule, Vocabulary, train
from spacy_clinnlp.rules.identifiers import KINDS, IdentifierRule
from spacy_clinnlp.rules.loader import shipped_rules
from spacy_clinnlp.text.identifiers.features import (
    SPELLING,
    WHOLE_WORD,
    Space,
    features_of,
    gaps_of,
    settings_of,
)
from spacy_clinnlp.text.identifiers.lexicon import Lexicon
from spacy_clinnlp.text.identifiers.marks import Marker
from spacy_clinnlp.text.identifiers.patterns import find_patterns
from spacy_clinnlp.text.identifiers.plain import Plain
from spacy_clinnlp.text.identifiers.sheet import Sheet
from spacy_clinnlp.text.identifiers.tagger import CLASSES, Weights
from spacy_clinnlp.words import Words

_CLASS_OF = {kind: CLASSES.index(kind if kind in CLASSES else "id") for kind in KINDS}
# Some sources mark these as part of an identifier, and others do not. They identify nobody.
_NEVER = re.compile(r"dr|mrs?|ms|(?:mon|tues|wednes|thurs|fri|satur|sun)day")
_LONGEST_RUN = 250
_VARIANTS = 30
_FRAMED = 54_000
_CAUTION_IN_POSTS = 5
_SHORT = 160  # characters
# A wide network learns first. The one that ships is narrow, for speed, and learns from that one.
TEACHER = Schedule(words=35_000_000)
SCHEDULE = Schedule(words=45_000_000, width=32, dropout=0.03)


class _Examples:
    """Turns passages into the network's runs, and numbers the items that it meets."""

    def __init__(self, marker: Marker, chance: random.Random) -> None:
        self._marker, self._chance = marker, chance
        self.numbers: dict[Hashable, int] = {None: 0}
        self.runs: list[Run] = []

    def _number(self, item: Hashable) -> int:
        return self.numbers.setdefault(item, len(self.numbers))

    def add(self, passage: Passage, caution: float = 1) -> None:
        """`caution` is how many times more it costs to miss one of its names."""
        passage = [Piece(Plain(text).text, kind) for text, kind in passage]
        sheet = Sheet(Words(text_of(passage)), self._marker)
        if not sheet.size:
            return
        whole = range(sheet.size)
        find_patterns(sheet, [whole])
        items = np.zeros((sheet.size, 3), np.int32)
        items[:, 0] = list(map(self._number, sheet.words.cased))
        spaces = {gap: self._number(Space(gap, sheet.case)) for gap in dict.fromkeys(gaps_of(sheet, whole))}
        items[:, 1] = list(map(spaces.__getitem__, gaps_of(sheet, whole)))
        for i, setting in settings_of(sheet, [whole], self._marker).items():
            items[i, 2] = self._number(setting)
        classes, weights = _classes(sheet, passage)
        weights[classes == _CLASS_OF["name"]] *= caution
        # In use it reads stretches that start and end anywhere, so it learns on such too.
        start = 0
        while start < sheet.size:
            end = start + (self._chance.randint(10, 40) if self._chance.random() < 0.25 else _LONGEST_RUN)
            self.runs.append(Run(items[start:end], classes[start:end], weights[start:end]))
            start = end

    def vocabulary(self, spellings: Counter[int], start: Weights | None) -> Vocabulary:
        """Of the features of spelling, it learns only those that `spellings` counts, or that `start` has."""
        features = [features_of(item, self._marker) if item is not None else () for item in self.numbers]
        wanted = {key for key in chain.from_iterable(features) if not key & SPELLING or key in spellings}
        keys = sorted(wanted.union(start.network.keys.tolist() if start else ()))
        columns = {key: column for column, key in enumerate(keys)}
        rows = [[columns[key] for key in own if key in columns] for own in features]
        indices, pointers = list(chain.from_iterable(rows)), np.cumsum([0, *map(len, rows)])
        matrix = csr_matrix((np.ones(len(indices), np.float32), indices, pointers), (len(rows), len(keys)))
        absence = np.array([_absence(key, spellings[key]) for key in keys])
        spaces = [number for item, number in self.numbers.items() if isinstance(item, Space)]
        absence[matrix[spaces].indices] = 0
        return Vocabulary(np.array(keys, np.uint32), matrix, absence)


def _classes(sheet: Sheet, passage: Passage) -> tuple[np.ndarray, np.ndarray]:
    classes, weights = np.zeros(sheet.size, np.int8), np.ones(sheet.size, np.float32)
    for start, end, kind in spans_of(passage):
        first, last = sheet.words.covering(start, end)
        if kind not in KINDS:
            weights[first:last] = 0.7 if kind == OPTIONAL else 0
            continue
        classes[first:last] = _CLASS_OF[kind]
        # Facilities are the hardest kind, being mostly everyday words.
        weights[first:last] = 1.5 if kind == "facility" else 1
        if kind in ("name", "date") and last - first > 1 and _NEVER.fullmatch(sheet.lower[first]):
            classes[first : first + 1 + (sheet.lower[first + 1] in ".,")] = 0
    return classes, weights


def _absence(key: int, passages: int) -> float:
    """The rarer a word, the more often it is hidden: new text is full of words that it never met."""
    if not key & SPELLING:
        return 0.06
    if not key & WHOLE_WORD:
        return 0.3
    return 0.04 + 3.5 / (3 + passages) if passages else 0.1


def _marker(lexicon: Lexicon, familiar: frozenset[int]) -> Marker:
    return Marker(shipped_rules("identifiers", IdentifierRule).values(), lexicon, familiar=familiar)


def _repeated(passages: Iterable[Passage], times: int) -> Iterator[Passage]:
    """A short passage costs little, and is most often there to show one hard case."""
    for passage in passages:
        is_short = len(text_of(passage)) < _SHORT and any(piece.kind for piece in passage)
        yield from [passage] * times * (3 if is_short else 1)


def learn_anew(
    passages: Sequence[Passage], public: PublicText, lexicon: Lexicon, share: float = 1
) -> Weights:
    """A `share` under 1 does only that much of the work, for a trial."""
    first, second = (replace(one, words=int(one.words * share)) for one in (TEACHER, SCHEDULE))
    # In training, a word is familiar only if another passage has it too, as it would be for a new text.
    marker, chance = _marker(lexicon, familiar_words(passages, 2)), random.Random(first.seed)
    varier, examples = Varier(passages, marker, chance, public.towns), _Examples(marker, chance)
    framed = list(framed_passages(varier.inventor, chance, int(_FRAMED * share)))
    for passage in chain(_repeated(passages, _VARIANTS), public.queries * 8):
        examples.add(varier.vary(passage))
    # Informal text gives few cues, and has few clinical words to lose by a needless mask.
    for passage in public.posts * 5:
        examples.add(varier.vary(passage) if chance.random() < 0.7 else passage, _CAUTION_IN_POSTS)
    for passage in chain(framed, public.transcriptions):
        examples.add(varier.reshape(varier.roughen(passage)))
    seen = chain(passages, public.queries, public.transcriptions, public.posts, framed[::8])
    vocabulary = examples.vocabulary(spellings_to_learn(seen, marker, is_private=False), None)
    teacher = train(examples.runs, vocabulary, len(CLASSES), first)
    network = train(examples.runs, vocabulary, len(CLASSES), second, teacher=teacher)
    quiet = quiet_words(passages, [*public.transcriptions, *public.queries * 3], marker)
    return Weights.pack(network, quiet, familiar_words(passages, 1))


def learn_more(
    private: Sequence[Passage], passages: Sequence[Passage], lexicon: Lexicon, start: Weights, words: int
) -> Weights:
    """Learns from a user's passages, among as many of the project's so that it forgets nothing.

    The user's identifiers are swapped for invented ones first, so the network never sees one.
    """
    schedule = replace(SCHEDULE, words=words, rate=SCHEDULE.rate / 4)
    marker, chance = _marker(lexicon, familiar_words(passages, 2)), random.Random(schedule.seed)
    varier, examples = Varier(passages, marker, chance), _Examples(marker, chance)
    size = sum(len(text_of(passage).split()) for passage in private)
    for passage in list(private) * min(max(schedule.words // (4 * size + 1), 1), 400):
        known: dict[str, str] = {}
        disguised = [
            Piece(varier.inventor.disguise(text, kind, known) if kind in KINDS else text, kind)
            for text, kind in passage
        ]
        examples.add(varier.vary(disguised) if chance.random() < 0.3 else disguised)
    for passage in chance.choices(passages, k=schedule.words // 150):
        examples.add(varier.vary(passage))
    for passage in framed_passages(varier.inventor, chance, schedule.words // 200):
        examples.add(varier.reshape(passage))
    spellings = spellings_to_learn(private, marker, is_private=True)
    vocabulary = examples.vocabulary(spellings, start)
    network = train(examples.runs, vocabulary, len(CLASSES), schedule, start.network)
    return Weights.pack(network, start.quiet - leading_words(private, marker), start.familiar)
