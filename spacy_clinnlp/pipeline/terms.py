"""The `clinnlp_negation_prefix` component."""

import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import compress
from typing import Any

from spacy.lang.en.stop_words import STOP_WORDS
from spacy.language import Language
from spacy.tokens import Doc

from spacy_clinnlp import attrs
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.pipeline.base import BatchedComponent
from spacy_clinnlp.pipeline.view import words_of
from spacy_clinnlp.text.memo import WordTable
from spacy_clinnlp.text.scanner import Scanner
from spacy_clinnlp.words import Words

_FORMS = ("word", "stem", "lemma")
_PLACEHOLDER = attrs.PLACEHOLDER.lower()


class NegationPrefix(BatchedComponent):
    """Writes `doc._.terms`: the lower-case words, with a prefix on those that a negation covers.

    It reads the scopes of `clinnlp_assertion`, or else the entities that negspaCy's `negex` has flagged.
    Punctuation, stop words, negation cues, placeholders and identifiers are left out, after negation has
    been read. Identifiers are known only if `clinnlp_redact` comes before it.

    >>> import spacy
    >>> spacy.load("spacy_clinnlp")("No pleural effusion. Mild edema.")._.terms
    ['NEGEX_pleural', 'NEGEX_effusion', 'mild', 'edema']
    """

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        prefix: str,
        form: str,
        stop_words: Iterable[str] | None,
        vocabulary: Mapping[str, str],
    ) -> None:
        super().__init__(name)
        if form not in _FORMS:
            raise InputError(f"config of {name}: 'form' is one of {', '.join(_FORMS)}, not '{form}'")
        self.prefix, self.form = prefix, form
        # negspaCy leaves no mark on a Doc where it negates nothing, so only the pipeline shows that it ran.
        self._pipeline: Callable[[], Language | None] | None = weakref.ref(nlp)
        self._had_negex = False
        normalize = _stem if form == "stem" else str
        mapped = [
            (phrase, " ".join(map(normalize, terms.lower().split()))) for phrase, terms in vocabulary.items()
        ]
        self._vocabulary = Scanner(mapped) if mapped else None
        self._has_default_stop_words = stop_words is None
        self._use_stop_words(STOP_WORDS if stop_words is None else stop_words)

    def _use_stop_words(self, stop_words: Iterable[str]) -> None:
        self.stop_words = frozenset(map(str.lower, stop_words))
        self._term_of = WordTable(partial(_term, self.stop_words, self.form))

    def _has_negex(self) -> bool:
        nlp = self._pipeline() if self._pipeline else None
        if nlp is not None:
            self._had_negex = any(nlp.get_pipe_meta(name).factory == "negex" for name in nlp.pipe_names)
        return self._had_negex

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_had_negex": self._has_negex(), "_pipeline": None}

    def get_state(self) -> dict[str, Any]:
        return {"stop_words": sorted(self.stop_words)}

    def set_state(self, state: dict[str, Any]) -> None:
        # The other settings are in the config. spaCy's stop list is saved because spaCy may change it.
        if self._has_default_stop_words:
            self._use_stop_words(state["stop_words"])

    def read(self, doc: Doc) -> None:
        words = words_of(doc)
        terms = list(map(self._term_of.__getitem__, words.lower))
        if self.form == "lemma":
            terms = [term and _lemma(doc, words, i, self.name) for i, term in enumerate(terms)]
        for start, end, mapped in self._vocabulary.scan(words.lower) if self._vocabulary else ():
            terms[start:end] = [mapped] + [""] * (end - start - 1)
        negations, plain = self._negations(doc, words), terms.copy()
        prefix, inner_prefix = self.prefix, " " + self.prefix
        for start, end, _, _, _ in negations:
            for i in range(start, end):
                if plain[i]:
                    terms[i] = prefix + plain[i].replace(" ", inner_prefix)
        for _, _, start, end, _ in negations:
            terms[start:end] = [""] * (end - start)
        for identifier in attrs.identifiers(doc):
            start, end = words.covering(identifier[0], identifier[1])
            terms[start:end] = [""] * (end - start)
        kept, starts = list(filter(None, terms)), list(compress(words.starts, terms))
        if self._vocabulary:
            # One phrase may map to several terms.
            starts = [start for start, term in zip(starts, kept, strict=True) for _ in term.split()]
            kept = " ".join(kept).split()
        attrs.results(doc).update(terms=kept, term_starts=starts)

    def _negations(self, doc: Doc, words: Words) -> list[Sequence[Any]]:
        """The words that each negation covers, and then those of its cue."""
        scopes = attrs.settled(doc, "scopes")
        if scopes is not None:
            return [scope for scope in scopes if scope[4] == "is_negated"]
        if not self._has_negex():
            raise InputError(f"{self.name} needs clinnlp_assertion, or negspaCy's negex, before it.")
        return [(*words.covering(one.start_char, one.end_char), 0, 0, "") for one in doc.ents if one._.negex]


def _term(stop_words: frozenset[str], form: str, word: str) -> str:
    """The term of a word, or "" if it has none."""
    if word in stop_words or not word[-1].isalnum() or _PLACEHOLDER in word:
        return ""
    return _stem(word) if form == "stem" else word


def _stem(word: str) -> str:
    import snowballstemmer

    return snowballstemmer.stemmer("english").stemWord(word)


def _lemma(doc: Doc, words: Words, i: int, name: str) -> str:
    if not doc.has_annotation("LEMMA"):
        raise InputError(f"{name} has form = 'lemma', so a lemmatizer must come before it.")
    tokens = doc.char_span(words.starts[i], words.ends[i])
    return (tokens[0].lemma_.lower() if tokens is not None and len(tokens) == 1 else "") or words.lower[i]
