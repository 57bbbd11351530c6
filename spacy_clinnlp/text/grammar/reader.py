"""Reads a text once, for all the stages of a pipeline."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from operator import itemgetter
from typing import Any

from spacy_clinnlp.analysis import Analysis
from spacy_clinnlp.text.grammar.classes import CUE
from spacy_clinnlp.text.grammar.clauses import cut_sentences, group_clauses
from spacy_clinnlp.text.grammar.lexicon import Lexicon, Match
from spacy_clinnlp.text.grammar.parse import Parse
from spacy_clinnlp.text.grammar.passages import passage_starts
from spacy_clinnlp.text.grammar.scopes import find_scopes
from spacy_clinnlp.text.grammar.triggers import shipped_cues
from spacy_clinnlp.text.grammar.vocabulary import Vocabulary
from spacy_clinnlp.words import Words

_START = itemgetter(0)


class Grammar:
    """The vocabularies of a pipeline's stages. Each stage calls `use` when its rules change.

    >>> analysis = Analysis("No effusion or edema, heart normal.")
    >>> analysis.set_sentences([0])
    >>> parse = Grammar().parse(analysis)
    >>> [parse.lower[clause.start : clause.end] for clause in parse.sentences[0].clauses]
    [['no', 'effusion', 'or', 'edema'], ['heart', 'normal']]
    >>> [parse.lower[reach.start : reach.end] for reach in parse.sentences[0].reaches]
    [['effusion'], ['edema']]
    """

    def __init__(self) -> None:
        self._vocabularies: dict[str, Vocabulary[Any]] = {"cues": shipped_cues()}

    def use(self, vocabulary: Vocabulary[Any]) -> None:
        self._vocabularies[vocabulary.kind] = vocabulary

    def parse(
        self,
        analysis: Analysis,
        vocabulary: Vocabulary[Any] | None = None,
        around: Iterable[int] | None = None,
    ) -> Parse:
        """The reading of a text for the stage that has `vocabulary`. An earlier stage's is used again.

        Given some characters to read `around`, it may read only the passages that hold them, and no clauses.
        """
        vocabulary = vocabulary or self._vocabularies["cues"]
        kind, parse = vocabulary.kind, analysis.parse
        if not (
            parse is not None
            and parse.is_whole
            and parse.vocabularies.get(kind) is vocabulary
            and (parse.token_matches.get(kind) or None) == (analysis.token_matches.get(kind) or None)
        ):
            vocabularies = self._vocabularies | {kind: vocabulary}
            parse = analysis.parse = _read(analysis, _lexicon(*vocabularies.values()), around)
        return parse


@lru_cache(maxsize=8)
def _lexicon(*vocabularies: Vocabulary[Any]) -> Lexicon:
    return Lexicon(vocabularies)


def _read(analysis: Analysis, lexicon: Lexicon, around: Iterable[int] | None) -> Parse:
    words = analysis.words
    parse = Parse(words, lexicon.vocabularies, lexicon.roles, dict(analysis.token_matches))
    size = len(words.lower)
    if not size:
        return parse
    bounds = [*(analysis.first_words or [0]), size]
    passages = passage_starts(words, bounds)
    matched = _pattern_matches(parse) if lexicon.has_regexes or parse.token_matches else ()
    if around is None:
        lexicon.scan(parse, 0, size, set(bounds), matched)
        sentences = parse.sentences = cut_sentences(parse, bounds)
        joints: dict[int, bool] = {}
        for first, last in pairwise(passages):
            if last - first > 1 or sentences[first].classes & CUE:
                find_scopes(parse, sentences[first:last], joints)
        group_clauses(parse, sentences, joints)
        return parse
    parse.is_whole = False
    for first, last in _passages_around(words, bounds, passages, around):
        own = bounds[first : last + 1]
        start, end = own[0], own[-1]
        lexicon.scan(parse, start, end, set(own), matched and _within(matched, start, end))
        sentences = cut_sentences(parse, own)
        find_scopes(parse, sentences, {})
        parse.sentences += sentences
    return parse


def _passages_around(
    words: Words, bounds: list[int], passages: list[int], characters: Iterable[int]
) -> list[tuple[int, int]]:
    """The first sentence and the end of each passage that holds one of some characters."""
    ends = words.ends
    following = {bisect_left(passages, bisect_right(bounds, bisect_right(ends, one))) for one in characters}
    return [(passages[i - 1], passages[i]) for i in sorted(following) if 0 < i < len(passages)]


def _pattern_matches(parse: Parse) -> list[Match]:
    """What the rules with a regular expression or token pattern have found. No shipped rule has one."""
    found = []
    for kind, vocabulary in parse.vocabularies.items():
        for regex, meaning in vocabulary.regexes:
            found += [(kind, match.span(), meaning) for match in regex.finditer(parse.words.text)]
        for match in parse.token_matches.get(kind, ()):
            if meaning := vocabulary.meaning_of_match(match.rule):
                found.append((kind, (match.start, match.end), meaning))
    matches = [(*parse.words.covering(*span), {kind: meaning}) for kind, span, meaning in found]
    return sorted((match for match in matches if match[0] < match[1]), key=_START)


def _within(matches: Sequence[Match], start: int, end: int) -> Sequence[Match]:
    return matches[bisect_left(matches, start, key=_START) : bisect_left(matches, end, key=_START)]
