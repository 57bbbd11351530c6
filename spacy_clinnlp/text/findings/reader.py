"""Reads the findings of a whole text, carrying organs and sizes from one sentence to the next."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import Any

from spacy_clinnlp.text.findings.lexicon import Lexicon, Match
from spacy_clinnlp.text.findings.recommendations import Recommendation
from spacy_clinnlp.text.findings.sentence import Context, Finding, read_sentence
from spacy_clinnlp.text.scanner import within
from spacy_clinnlp.words import Words

# Each with the first word of its sentence, from which it counts.
Placed = tuple[int, Finding]
Advice = tuple[int, Recommendation]

_DEFINITE = frozenset(["the", "this", "these"])
_LONGEST_LABEL = 6
_REACH_OF_LABEL = 600
_RECENT = 6
_NEARBY = 60
_PLACE = ("organ", "side", "location")
_REGIONS_THAT_CARRY = ("abdomen", "neck", "head", "breast", "joint")


class FindingReader:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon

    def read(
        self, words: Words, sentences: list[int], matched: Sequence[Match] = ()
    ) -> tuple[list[Placed], list[Advice]]:
        """The findings and the advice. `matched` holds what was found by other means than the phrases."""
        lower, lexicon = words.lower, self.lexicon
        surroundings = _Surroundings(lexicon, words, sentences)
        found: list[Placed] = []
        advice: list[Advice] = []
        first = 0
        for last in (*sentences[1:], len(lower)) if lower else ():
            surroundings.first, surroundings.last = first, last
            extra = within(matched, first, last) if matched else ()
            reading = read_sentence(lexicon, lower[first:last], surroundings, extra)
            for finding in reading.findings:
                if lower[first + finding[0] - 1] in _DEFINITE and finding[0] and found:
                    finding = self._linked(found, first, finding)
                found.append((first, finding))
            for one in reading.advice:
                advice.append((first, one))
            if reading.size_of_last:
                self._size_last(found, sentences[bisect_left(sentences, first) - 1], reading.size_of_last)
            first = last
        return found, advice

    def _size_last(self, found: list[Placed], sentence: int, size: dict[str, Any]) -> None:
        """ "There is a nodule. It measures 8 mm." """
        recent = [i for i in range(max(len(found) - _RECENT, 0), len(found)) if found[i][0] == sentence]
        measurable = [i for i in recent if self.lexicon.findings[found[i][1][2]].followed_up]
        for i in (measurable or recent)[:1]:
            _add_values(found, i, size)

    def _linked(self, found: list[Placed], sentence: int, finding: Finding) -> Finding:
        """ "The nodule measures 8 mm" is the nodule of a sentence just before."""
        start, end, name, noun, values = finding
        for i in range(len(found) - 1, max(len(found) - _RECENT, 0) - 1, -1):
            first, (_, _, earlier_name, earlier_noun, earlier) = found[i]
            side = earlier.get("side")
            if earlier_noun == noun and sentence - first < _NEARBY and values.get("side", side) == side:
                if name not in (noun, earlier_name):
                    break
                _add_values(found, i, {key: values[key] for key in ("size", "size_mm") if key in values})
                place = {key: earlier[key] for key in _PLACE if key in earlier}
                return (
                    start,
                    end,
                    earlier_name,
                    noun,
                    place | values | self.lexicon.fixed_values[earlier_name],
                )
        return finding


def _add_values(found: list[Placed], i: int, values: dict[str, Any]) -> None:
    first, (start, end, name, noun, own) = found[i]
    found[i] = first, (start, end, name, noun, values | own)


class _Surroundings:
    """What the text around the sentence from `first` to `last` says about where its findings are."""

    __slots__ = ("first", "last", "lexicon", "regions", "sentences", "text")

    def __init__(self, lexicon: Lexicon, words: Words, sentences: list[int]) -> None:
        self.lexicon, self.text, self.sentences = lexicon, words, sentences
        self.first = self.last = 0
        self.regions: list[str] | None = None

    def words(self) -> Words:
        return self.text.part(self.first, self.last)

    def context(self) -> Context:
        if self.regions is None:
            self.regions = self._regions()
        previous = None if self.regions == ["chest"] else self._previous_organ()
        return self._labelled_organ(), previous, self.regions[0]

    def _regions(self) -> list[str]:
        """The parts of the body that the text names, the commonest first."""
        lexicon, lower = self.lexicon, self.text.lower
        if lexicon.words_outside_chest.isdisjoint(lower):
            return [""] if lexicon.region_words.keys().isdisjoint(lower) else ["chest"]
        regions = lexicon.region_words
        named = [regions[word] for word in lower if word in regions]
        return sorted(dict.fromkeys(named), key=named.count, reverse=True)

    def _organs(self, lower: list[str]) -> list[str]:
        return [
            entry.traits["organ"]
            for _, _, entry in self.lexicon.scanner.scan(lower)
            if "organ" in entry.traits
        ]

    def _labelled_organ(self) -> str | None:
        """The organ in the nearest label above, such as "Liver:"."""
        words = self.text
        stop = words.ends[self.last - 1]
        colon = words.text.rfind(":", stop - _REACH_OF_LABEL if stop > _REACH_OF_LABEL else 0, stop)
        if colon < 0:
            return None
        last = bisect_left(words.starts, colon)
        label = words.lower[self.sentences[bisect_right(self.sentences, last) - 1] : last]
        if len(label) > _LONGEST_LABEL:
            return None
        return next(iter(self._organs(label)), None)

    def _previous_organ(self) -> str | None:
        """The one organ of the sentence before: "The thyroid is enlarged. There is a nodule." """
        first = self.first
        if not first or "\n" in self.text.gap(first):
            return None
        before = self.text.lower[
            max(self.sentences[bisect_left(self.sentences, first) - 1], first - _NEARBY) : first
        ]
        if self.lexicon.words_outside_chest.isdisjoint(before):
            return None
        organs = set(self._organs(before))
        organ = organs.pop() if len(organs) == 1 else None
        return organ if self.lexicon.regions.get(organ) in _REGIONS_THAT_CARRY else None
