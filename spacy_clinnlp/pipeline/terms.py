"""The `clinnlp_negation_prefix` component."""

import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from spacy.lang.en.stop_words import STOP_WORDS
from spacy.language import Language
from spacy.tokens import Doc

from spacy_clinnlp.analysis import Analysis
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.pipeline.base import StageComponent, book_of
from spacy_clinnlp.storing.store import analysis_of
from spacy_clinnlp.text.grammar.heads import Range
from spacy_clinnlp.text.terms import FORMS, TermStage, denials


class NegationPrefix(StageComponent):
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
        if form not in FORMS:
            raise InputError(f"config of {name}: 'form' is one of {', '.join(FORMS)}, not '{form}'")
        self.prefix, self.form = prefix, form
        # negspaCy leaves no mark on a Doc where it negates nothing, so only the pipeline shows that it ran.
        self._pipeline: Callable[[], Language | None] | None = weakref.ref(nlp)
        self._had_negex = False
        self._grammar = book_of(nlp).grammar
        self._vocabulary = dict(vocabulary)
        self._has_default_stop_words = stop_words is None
        self._use_stop_words(STOP_WORDS if stop_words is None else stop_words)

    def _use_stop_words(self, stop_words: Iterable[str]) -> None:
        self._stage = TermStage(self.prefix, self.form, stop_words, self._vocabulary)
        self.stop_words = self._stage.stop_words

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

    @property
    def needs_doc(self) -> bool:
        return self.form == "lemma"

    def take(self, doc: Doc) -> Analysis:
        analysis = analysis_of(doc)
        if self.form == "lemma" and len(doc):
            if not doc.has_annotation("LEMMA"):
                raise InputError(f"{self.name} has form = 'lemma', so a lemmatizer must come before it.")
            lemmas = {(token.idx, token.idx + len(token)): token.lemma_.lower() for token in doc}
            words = analysis.words
            places = zip(words.starts, words.ends, words.lower, strict=True)
            analysis.lemmas = [lemmas.get((start, end)) or word for start, end, word in places]
        return analysis

    def read(self, analyses: Sequence[Analysis]) -> None:
        for analysis in analyses:
            self._stage(analysis, *self._negations(analysis))

    def _negations(self, analysis: Analysis) -> tuple[list[Range], list[Range]]:
        """The words that are denied, and the words that deny them."""
        if analysis.is_asserted:
            return denials(self._grammar.parse(analysis))
        if not self._has_negex():
            raise InputError(f"{self.name} needs clinnlp_assertion, or negspaCy's negex, before it.")
        mentions = [*(analysis.findings or ()), *analysis.entities]
        return [analysis.words.covering(one.start, one.end) for one in mentions if one.is_negated], []
