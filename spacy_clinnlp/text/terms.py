"""The stage that turns a report into terms: its telling words, with a prefix on those that are denied."""

from collections.abc import Iterable, Mapping
from functools import partial
from itertools import compress

from spacy_clinnlp.analysis import PLACEHOLDER, Analysis
from spacy_clinnlp.text.grammar.heads import Range
from spacy_clinnlp.text.grammar.parse import Parse
from spacy_clinnlp.text.grammar.triggers import NEGATED
from spacy_clinnlp.text.memo import WordTable
from spacy_clinnlp.text.scanner import Scanner

FORMS = ("word", "stem", "lemma")
_PLACEHOLDER = PLACEHOLDER.lower()


class TermStage:
    def __init__(
        self, prefix: str, form: str, stop_words: Iterable[str], vocabulary: Mapping[str, str]
    ) -> None:
        self._prefix = prefix
        self.stop_words = frozenset(map(str.lower, stop_words))
        self._term_of = WordTable(partial(_term, self.stop_words, form))
        normalize = _stem if form == "stem" else str
        mapped = [
            (phrase, " ".join(map(normalize, terms.lower().split()))) for phrase, terms in vocabulary.items()
        ]
        self._vocabulary = Scanner(mapped) if mapped else None

    def __call__(self, analysis: Analysis, denied: Iterable[Range], cues: Iterable[Range]) -> None:
        words = analysis.words
        terms = list(map(self._term_of.__getitem__, words.lower))
        if analysis.lemmas:
            terms = [term and lemma for term, lemma in zip(terms, analysis.lemmas, strict=True)]
        for start, end, mapped in self._vocabulary.scan(words.lower) if self._vocabulary else ():
            terms[start:end] = [mapped] + [""] * (end - start - 1)
        plain, prefix = terms.copy(), self._prefix
        for start, end in denied:
            for i in range(start, end):
                if plain[i]:
                    terms[i] = prefix + plain[i].replace(" ", " " + prefix)
        for start, end in (
            *cues,
            *(words.covering(one.start, one.end) for one in analysis.identifiers or ()),
        ):
            terms[start:end] = [""] * (end - start)
        kept, starts = list(filter(None, terms)), list(compress(words.starts, terms))
        if self._vocabulary:
            # One phrase may map to several terms.
            starts = [start for start, term in zip(starts, kept, strict=True) for _ in term.split()]
            kept = " ".join(kept).split()
        analysis.terms, analysis.term_starts, analysis.lemmas = kept, starts, ()


def denials(parse: Parse) -> tuple[list[Range], list[Range]]:
    """The words that negations cover, and the words of those cues."""
    reaches = [
        reach
        for sentence in parse.sentences
        for reach in sentence.reaches
        if reach.cue.meaning.flag == NEGATED and not reach.cue.meaning.allowed_types
    ]
    return [(one.start, one.end) for one in reaches], [(one.cue.start, one.cue.end) for one in reaches]


def _term(stop_words: frozenset[str], form: str, word: str) -> str:
    """The term of a word, or "" if it has none."""
    if word in stop_words or not word[-1].isalnum() or _PLACEHOLDER in word:
        return ""
    return _stem(word) if form == "stem" else word


def _stem(word: str) -> str:
    import snowballstemmer

    return snowballstemmer.stemmer("english").stemWord(word)
