"""The `clinnlp_negation_prefix` component."""

import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import Any

from spacy.lang.en.stop_words import STOP_WORDS
from spacy.language import Language
from spacy.tokens import Doc

from spacy_clinnlp import attrs
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.pipeline.base import BatchedComponent
from spacy_clinnlp.pipeline.view import words_of
from spacy_clinnlp.text.scanner import Scanner
from spacy_clinnlp.text.words import Words

_FORMS = ("word", "stem", "lemma")
_PLAIN, _NEGATED, _LEFT_OUT = 0, 1, 2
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
        mapped = [(phrase, [*map(normalize, terms.lower().split())]) for phrase, terms in vocabulary.items()]
        self._vocabulary = Scanner(mapped) if mapped else None
        self._has_default_stop_words = stop_words is None
        self.stop_words = frozenset(map(str.lower, STOP_WORDS if stop_words is None else stop_words))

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
            self.stop_words = frozenset(state["stop_words"])

    def __call__(self, doc: Doc) -> Doc:
        words = words_of(doc)
        lower, stop_words = words.lower, self.stop_words
        states = _states(words, self._negations(doc, words), attrs.identifiers(doc))
        kept = [
            i
            for i, word in enumerate(lower)
            if word not in stop_words
            and states[i] != _LEFT_OUT
            and word[-1].isalnum()
            and _PLACEHOLDER not in word
        ]
        if self.form == "word":
            forms = [(i, lower[i]) for i in kept]
        else:
            forms = [(i, self._form(doc, words, i)) for i in kept]
        mapped = self._vocabulary.scan(lower) if self._vocabulary else ()
        if mapped:
            replaced = {i for start, end, _ in mapped for i in range(start, end)}
            forms = [pair for pair in forms if pair[0] not in replaced]
            for start, end, terms in mapped:
                forms += [(start, term) for term in terms if _LEFT_OUT not in states[start:end]]
            forms.sort(key=itemgetter(0))
        attrs.results(doc).update(
            terms=[self.prefix + form if states[i] else form for i, form in forms],
            term_starts=[words.starts[i] for i, _ in forms],
        )
        return doc

    def _negations(self, doc: Doc, words: Words) -> list[Sequence[Any]]:
        """The words that each negation covers, and then those of its cue."""
        if attrs.result(doc, "scopes") is not None:
            return [scope for scope in attrs.scopes(doc) if scope[4] == "is_negated"]
        if not self._has_negex():
            raise InputError(f"{self.name} needs clinnlp_assertion, or negspaCy's negex, before it.")
        return [(*words.covering(span.start_char, span.end_char), 0, 0) for span in doc.ents if span._.negex]

    def _form(self, doc: Doc, words: Words, i: int) -> str:
        if self.form == "stem":
            return _stem(words.lower[i])
        if not doc.has_annotation("LEMMA"):
            raise InputError(f"{self.name} has form = 'lemma', so a lemmatizer must come before it.")
        tokens = doc.char_span(words.starts[i], words.ends[i])
        return (tokens[0].lemma_.lower() if tokens is not None and len(tokens) == 1 else "") or words.lower[i]


def _states(words: Words, negations: list[Sequence[Any]], identifiers: list[list[Any]]) -> list[int]:
    states = [_PLAIN] * len(words.lower)
    ranges = [(scope[0], scope[1], _NEGATED) for scope in negations]
    ranges += [(scope[2], scope[3], _LEFT_OUT) for scope in negations]
    ranges += [(*words.covering(found[0], found[1]), _LEFT_OUT) for found in identifiers]
    for start, end, state in ranges:
        states[start:end] = [state] * (end - start)
    return states


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    import snowballstemmer

    return snowballstemmer.stemmer("english").stemWord(word)
