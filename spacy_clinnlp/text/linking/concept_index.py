"""Ranks the concepts of a vocabulary for a name: character n-grams find them, and words decide."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations, repeat
from math import log
from operator import mul
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from spacy_clinnlp.text.linking.concept_names import (
    Marks,
    contradicts,
    is_doubtful,
    marks_of,
    plain_words,
    reworded,
)

Name = tuple[str, ...]
_SHORTLIST = 25
# Bounds on the work for one concept and one text.
_NAMES_COMPARED, _LONGEST_NAME = 20, 40
# The parts of a score that come from all of a concept's names together, and from whole words.
_POOLED, _WORDING = 0.3, 0.6
# That a name covers the text counts for more than that the text covers the name.
_TEXT_COVERED = 0.6
# What a word counts for if it is only in another of the concept's names.
_ELSEWHERE = 0.85
_LEAST_LIKENESS = 0.45
# The most that a guess scores: bare initials, or a name that says more than the text.
_GUESS = 0.79
# A word that is less present than this is one that the text does not say.
_SAID = 0.7
_ACRONYM = re.compile(r"\b[A-Z]{2,5}\b")


class Match(NamedTuple):
    """`concept` is a place in the vocabulary. The score is 1 for its name, and 0.999 for a synonym."""

    concept: int
    score: float


class ConceptIndex:
    """Each concept is given as its name and then its synonyms.

    >>> index = ConceptIndex([["left kidney cyst"], ["right kidney cyst"], ["pneumonia"]])
    >>> [match.concept for match in index.search("cysts of the right kidney")]
    [1]
    """

    def __init__(self, concepts: Sequence[Sequence[str]]) -> None:
        plain = [list(map(plain_words, names)) for names in concepts]
        self._acronyms = _learn_acronyms([list(dict.fromkeys(names)) for names in plain])
        self._exact: dict[Name, list[tuple[int, float, bool]]] = defaultdict(list)
        self._by_initials: dict[Name, set[int]] = defaultdict(set)
        self._names: list[list[Name]] = []
        for concept, names in enumerate(concepts):
            spelt_out = []
            for place, (name, words) in enumerate(zip(names, plain[concept], strict=True)):
                needs_capitals = bool(place and _ACRONYM.fullmatch(name))
                self._exact[_sorted(words)].append((concept, 0.999 if place else 1.0, needs_capitals))
                self._by_initials[_initials(words)].add(concept)
                spelt_out += [] if needs_capitals else [self._reworded(name, words)]
            self._names.append(list(dict.fromkeys(spelt_out)))
        flat = [name for names in self._names for name in names]
        sizes = np.array([len(names) for names in self._names])
        self._firsts = sizes.cumsum() - sizes
        self._vectorizer = TfidfVectorizer(analyzer=_grams, sublinear_tf=True, dtype=np.float32)
        by_name = self._vectorizer.fit_transform(flat)
        members = sparse.csr_array(
            (np.ones(len(flat), np.float32), range(len(flat)), [*self._firsts, len(flat)])
        )
        # A text often mixes the words of several synonyms, so it is also compared with them all together.
        self._by_gram = sparse.vstack([by_name, normalize(members @ by_name)]).T.tocsr()
        counts = Counter(word for names in self._names for word in set().union(*names))
        self._unseen_weight = log(len(concepts) + 2)
        self._weights = {word: log((len(concepts) + 2) / (count + 0.5)) for word, count in counts.items()}
        self._swaps = _learn_swaps(self._names)
        self._marks = {name: marks_of(name) for name in flat}

    def _reworded(self, text: str, plain: Name) -> Name:
        spelt_out = _ACRONYM.sub(lambda match: self._acronyms.get(match[0], match[0]), text)
        return reworded(plain if spelt_out == text else plain_words(spelt_out))

    def search(self, text: str, context: str = "") -> list[Match]:
        """The best concepts first, without those that the text or its `context` (a side) contradicts."""
        plain = plain_words(text)
        if not 0 < len(plain) <= _LONGEST_NAME:
            return []
        words = self._reworded(text, plain)
        marks = {**marks_of(plain_words(context)), **marks_of(words)}
        alone, together = self._cosines(words)
        rough = (1 - _POOLED) * np.maximum.reduceat(alone, self._firsts) + _POOLED * together
        best = np.argpartition(-rough, min(_SHORTLIST, len(rough) - 1))[:_SHORTLIST]
        query, scores = _Query(words, self._weights_of(words), marks, self._swaps), {}
        for concept in best[rough[best] > 0].tolist():
            first = self._firsts[concept]
            cosines = alone[first : first + len(self._names[concept])].tolist()
            scores[concept] = self._score(query, concept, cosines, float(together[concept]))
        listed = [(concept, _GUESS, False) for concept in self._by_initials.get(plain, ()) if text.isupper()]
        side = {kind: said for kind, said in marks.items() if kind == "side"}
        for concept, score, needs_capitals in [*listed, *self._exact.get(_sorted(plain), ())]:
            if not contradicts(side, self._marks[self._names[concept][0]]):
                # "ALL" is a leukemia, and "all" is not.
                score = _GUESS if needs_capitals and not text[:2].isupper() else score
                scores[concept] = max(score, scores.get(concept, 0))
        matches = [Match(concept, round(score, 3)) for concept, score in scores.items() if score]
        return sorted(
            matches, key=lambda match: (-match.score, -len(self._names[match.concept]), match.concept)
        )

    def _cosines(self, words: Name) -> list[np.ndarray]:
        """With each name, and with each concept. A gram that no name has still counts against them all."""
        columns, idf = self._vectorizer.vocabulary_, self._vectorizer.idf_
        grams = Counter(_grams(words))
        places = np.array([columns.get(gram, -1) for gram in grams])
        values = (1 + np.log(list(grams.values()))) * np.where(places < 0, idf.max(), idf[places])
        values = (values / np.linalg.norm(values)).astype(np.float32)
        return np.split(values[places >= 0] @ self._by_gram[places[places >= 0]], [-len(self._names)])

    def _score(self, query: "_Query", concept: int, cosines: list[float], together: float) -> float:
        names = self._names[concept]
        pooled = set().union(*names)
        elsewhere = [_ELSEWHERE * (word in pooled) for word in query.words]
        best = 0.0
        for place in sorted(range(len(names)), key=cosines.__getitem__, reverse=True)[:_NAMES_COMPARED]:
            name = names[place]
            # A synonym that leaves out the side or the type still means the one in the concept's name.
            stated = self._marks[names[0]] | self._marks[name]
            if not name or (query.marks and contradicts(query.marks, stated)):
                continue
            spelling = (1 - _POOLED) * cosines[place] + _POOLED * together
            supplies, in_text = zip(*map(query.__getitem__, name), strict=True)
            in_name = map(max, elsewhere, *supplies)
            covered, covering = _mean(in_name, query.weights), _mean(in_text, self._weights_of(name))
            wording = covered * covering / (_TEXT_COVERED * covering + (1 - _TEXT_COVERED) * covered + 1e-9)
            score = min((1 - _WORDING) * spelling + _WORDING * wording, 0.99)
            if score > best:
                # "Edema" is not "pulmonary edema", nor "lungs" "lung disease", however alike they look.
                says_more = any(
                    found < _SAID and word != "type" for word, found in zip(name, in_text, strict=True)
                )
                best = max(best, score * (_GUESS if says_more or is_doubtful(stated, query.marks) else 1))
        return best

    def _weights_of(self, words: Name) -> list[float]:
        return list(map(self._weights.get, words, repeat(self._unseen_weight)))


class _Query(dict[str, tuple[list[float], float]]):
    """A text's words. For a word of a name, it gives how far that is, spells or stands for each of them.

    That comes with its highest value. Names share most of their words, so each is compared only once.
    """

    def __init__(
        self, words: Name, weights: list[float], marks: Marks, swaps: dict[str, dict[str, float]]
    ) -> None:
        self.words, self.weights, self.marks, self._swaps = words, weights, marks, swaps

    def __missing__(self, other: str) -> tuple[list[float], float]:
        swaps = self._swaps.get(other, {})
        likeness = [max(swaps.get(word, 0), _likeness(word, other)) for word in self.words]
        self[other] = found = likeness, max(likeness)
        return found


def _mean(values: Iterable[float], weights: list[float]) -> float:
    return sum(map(mul, weights, values)) / sum(weights)


def _sorted(words: Name) -> Name:
    """Word order is free, except among numbers and letters: "1 2" is not "2 1"."""
    return tuple(sorted(words, key=lambda word: word if word.isalpha() and len(word) > 1 else ""))


def _initials(words: Name) -> Name:
    """("ws", "1") for "Waardenburg syndrome type 1"."""
    words = tuple(word for word in words if word != "type")
    end = next((i for i, word in enumerate(words) if word[0].isdigit()), len(words))
    return (*plain_words("".join(word[0] for word in words[:end])), *words[end:])


def _learn_acronyms(concepts: Sequence[Sequence[Name]]) -> dict[str, str]:
    """The synonyms that are the initials of one name alone, so that they are also understood in a phrase."""
    meanings = defaultdict(list)
    for names in concepts:
        for short, name in {_initials(name): name for name in reversed(names) if len(name) > 2}.items():
            if len(short) == 1 and short in names:
                meanings[short].append(name)
    return {short[0].upper(): " ".join(names[0]) for short, names in meanings.items() if len(names) == 1}


def _grams(words: Name) -> list[str]:
    padded = [f" {word} " for word in words]
    grams = [word[i : i + 3] for word in padded for i in range(len(word) - 2)]
    return grams + [f"={word}" for word in words]


def _likeness(word: str, other: str) -> float:
    return max(Indel.normalized_similarity(word, other) - _LEAST_LIKENESS, 0) / (1 - _LEAST_LIKENESS)


def _learn_swaps(concepts: Sequence[Sequence[Name]]) -> dict[str, dict[str, float]]:
    """Words such as "renal" and "kidney", by which alone the synonyms of several concepts differ."""
    counts: Counter[tuple[str, str]] = Counter()
    for names in concepts:
        pairs = set()
        for one, other in combinations(map(set, names[:_NAMES_COMPARED]), 2):
            if len(one) > 1 and len(one - other) == len(other - one) == 1:
                first, second = one ^ other
                pairs |= {(first, second), (second, first)}
        counts.update(pairs)
    swaps: dict[str, dict[str, float]] = {}
    for (first, second), count in counts.items():
        swaps.setdefault(first, {})[second] = count / (count + 1.5)
    return swaps
