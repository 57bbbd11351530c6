"""The `clinnlp_negation_prefix` component."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from spacy.lang.en.stop_words import STOP_WORDS
from spacy.tokens import Doc

from spacy_clinnlp import attrs
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.pipeline.base import Component
from spacy_clinnlp.pipeline.view import words_of
from spacy_clinnlp.text.words import Words

_FORMS = ("word", "stem", "lemma")
_PLAIN, _NEGATED, _LEFT_OUT = 0, 1, 2
_PLACEHOLDER = attrs.PLACEHOLDER.lower()


class NegationPrefix(Component):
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
        self.vocabulary = {word.lower(): mapped.lower().split() for word, mapped in vocabulary.items()}
        self._has_default_stop_words = stop_words is None
        self.stop_words = frozenset(map(str.lower, STOP_WORDS if stop_words is None else stop_words))

    def get_state(self) -> dict[str, Any]:
        return {"stop_words": sorted(self.stop_words)}

    def set_state(self, state: dict[str, Any]) -> None:
        # The other settings are in the config. spaCy's stop list is saved because spaCy may change it.
        if self._has_default_stop_words:
            self.stop_words = frozenset(state["stop_words"])

    def __call__(self, doc: Doc) -> Doc:
        words = words_of(doc)
        lower, stop_words = words.lower, self.stop_words
        states = _states(doc, words)
        kept = [
            i
            for i, word in enumerate(lower)
            if word not in stop_words
            and states[i] != _LEFT_OUT
            and word[-1].isalnum()
            and _PLACEHOLDER not in word
        ]
        if self.form == "word" and not self.vocabulary:
            forms = [(i, lower[i]) for i in kept]
        else:
            forms = [(i, form) for i in kept for form in self._forms(doc, words, i)]
        attrs.results(doc).update(
            terms=[self.prefix + form if states[i] else form for i, form in forms],
            term_starts=[words.starts[i] for i, _ in forms],
        )
        return doc

    def _forms(self, doc: Doc, words: Words, i: int) -> list[str]:
        word = words.lower[i]
        if self.form == "lemma" and word not in self.vocabulary:
            token = doc.char_span(words.starts[i], words.ends[i])
            if not doc.has_annotation("LEMMA"):
                raise InputError(f"{self.name} has form = 'lemma', so a lemmatizer must come before it.")
            word = token[0].lemma_.lower() or word if token is not None and len(token) == 1 else word
        forms = self.vocabulary.get(word, [word])
        return list(map(_stem, forms)) if self.form == "stem" else forms


def _states(doc: Doc, words: Words) -> bytearray:
    scopes = attrs.result(doc, "scopes")
    if scopes is None:
        scopes = [(span.start_char, span.end_char, 0, 0, "is_negated") for span in doc.ents if span._.negex]
    states = bytearray(len(words.lower))
    negations = [scope for scope in scopes if scope[4] == "is_negated"]
    ranges = [(scope[0], scope[1], _NEGATED) for scope in negations]
    ranges += [(scope[2], scope[3], _LEFT_OUT) for scope in negations]
    ranges += [(found[0], found[1], _LEFT_OUT) for found in attrs.identifiers(doc)]
    for start, end, state in ranges:
        first, last = words.covering(start, end)
        states[first:last] = bytes([state]) * (last - first)
    return states


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    import snowballstemmer

    return snowballstemmer.stemmer("english").stemWord(word)
