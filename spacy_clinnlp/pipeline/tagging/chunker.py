"""The `clinnlp_chunker` component."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby, pairwise, repeat
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.strings import get_string_id
from spacy.tokens import Doc, Span
from spacy.training import Example

from spacy_clinnlp import attrs
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.ml.tagging.chunking import (
    CHUNK_SETTINGS,
    POS_SETTINGS,
    ChunkModel,
    Chunks,
    train_chunk_model,
)
from spacy_clinnlp.ml.tagging.iob import tags_of
from spacy_clinnlp.pipeline.base import Scorer
from spacy_clinnlp.pipeline.tagging.token_arrays import TokenArrays
from spacy_clinnlp.pipeline.tagging.trained import TrainedComponent
from spacy_clinnlp.storing.groups import set_group, write_spans

CHUNKS, NOUN_PHRASES = "chunks", "noun_phrases"
_PROPER = np.array([get_string_id("NNP"), get_string_id("NNPS")], np.uint64)
# No part of a name. A cue such as "no" acts on a span only from outside it.
_FUNCTION_WORDS = frozenset(
    """a an the this that these those no not any some neither nor either or and but both each another such
    , ; : 's ’s i me my we us our you your he him his she her it its they them their there who whom whose
    which what none possible probable likely suspected questionable known""".split()  # noqa: SIM905
)


class Chunker(TrainedComponent[ChunkModel]):
    """Writes `doc.spans["chunks"]`: flat phrases such as NP, VP and PP, as CoNLL-2000 defines them.

    It reads the tokens, and their sentence starts and Penn POS tags if they are set. The shipped weights were
    trained on biomedical papers: they can take a rare verb in a clipped sentence for a noun.

    >>> import spacy
    >>> nlp = spacy.blank("en")
    >>> _ = nlp.add_pipe("clinnlp_chunker")
    >>> doc = nlp("No ground-glass opacity is seen.")
    >>> [(span.label_, span.text) for span in doc.spans["chunks"]]
    [('NP', 'No ground-glass opacity'), ('VP', 'is seen')]
    """

    key = CHUNKS
    model_type = ChunkModel
    shipped = Path(__file__).parents[2] / "weights" / "chunker.bin"

    def __init__(
        self,
        name: str,
        *,
        tagger: Mapping[str, Any],
        pos_tagger: Mapping[str, Any] | None,
        mark_ends: bool,
        noun_phrases: bool,
        proper_nouns: str | None,
        scorer: Scorer | None,
    ) -> None:
        super().__init__(name, scorer)
        self.settings = CHUNK_SETTINGS.changed(tagger, f"{name}.tagger")
        self.pos_settings = (
            None if pos_tagger is None else POS_SETTINGS.changed(pos_tagger, f"{name}.pos_tagger")
        )
        self.mark_ends, self.noun_phrases, self.proper_nouns = mark_ends, noun_phrases, proper_nouns

    def initialize(self, get_examples: Callable[[], Iterable[Example]], *, nlp: Any = None) -> None:
        """Train on the gold Docs' own tokens, POS tags and chunks, in place of the shipped weights."""
        docs = self.gold_docs(get_examples())
        if not docs:
            return
        tokens = TokenArrays(docs)
        spans = []
        for doc, offset in zip(docs, tokens.offsets.tolist(), strict=False):
            if doc.spans[CHUNKS].has_overlap:
                raise InputError(f"{self.name}: two chunks of a training Doc overlap.")
            spans += [(offset + span.start, offset + span.end, span.label_) for span in doc.spans[CHUNKS]]
        starts = tokens.firsts.searchsorted([start for start, _, _ in spans]).tolist()
        ends = tokens.firsts.searchsorted([end for _, end, _ in spans]).tolist()
        chunks = [
            (start, end, span[2]) for start, end, span in zip(starts, ends, spans, strict=True) if start < end
        ]
        chunk_tags = tags_of(chunks, len(tokens.firsts), mark_ends=self.mark_ends)
        names = [token.tag_ for doc in docs for token in doc]
        pos_tags = [names[last] for last in tokens.lasts.tolist()]
        model = train_chunk_model(tokens.sentences, pos_tags, chunk_tags, self.settings, self.pos_settings)
        self.keep(model.get_state(), model.kinds)

    def annotate(self, docs: Sequence[Doc]) -> None:
        filled = [doc for doc in docs if len(doc)]
        if len(filled) < len(docs):
            for doc in docs:
                write_spans(doc, CHUNKS, [])
        if filled:
            tokens = TokenArrays(filled)
            self._check_tags(tokens)
            chunks = self.trained.predict(tokens.sentences)
            _write_chunks(filled, tokens, chunks, self.trained.kinds)
            if self.proper_nouns:
                _write_proper_nouns(filled, tokens, chunks, self.proper_nouns)
        for doc in docs if self.noun_phrases else ():
            write_spans(doc, NOUN_PHRASES, list(_noun_phrases(doc)))

    @property
    def needs_tags(self) -> bool:
        return self.trained.needs_tags

    def _check_tags(self, tokens: TokenArrays) -> None:
        if not self.needs_tags:
            return
        if not np.logical_or.reduceat(tokens.token_tags, tokens.offsets[:-1]).all():
            raise InputError(
                f"{self.name} was trained with pos_tagger = null, so it needs a tagger before it."
            )
        tokens.sentences.tags[:] = tokens.token_tags[tokens.lasts]


def _write_chunks(docs: Sequence[Doc], tokens: TokenArrays, chunks: Chunks, kinds: Sequence[str]) -> None:
    """`write_spans` for a whole batch, without its search for each span's tokens."""
    firsts, lasts = tokens.firsts[chunks.starts], tokens.lasts[chunks.ends - 1]
    bounds = firsts.searchsorted(tokens.offsets)
    offsets = tokens.offsets[:-1].repeat(bounds[1:] - bounds[:-1])
    starts, ends = (firsts - offsets).tolist(), (lasts + 1 - offsets).tolist()
    # A label's hash is the same in every vocabulary, and a span is made sooner from it than from its name.
    for vocab in {id(doc.vocab): doc.vocab for doc in docs}.values():
        known = [vocab.strings.add(kind) for kind in kinds]
    hashes = np.array(known, np.uint64)[chunks.kinds].tolist()
    for doc, (a, b) in zip(docs, pairwise(bounds.tolist()), strict=True):
        set_group(doc, CHUNKS, list(map(Span, repeat(doc), starts[a:b], ends[a:b], hashes[a:b])))


def _write_proper_nouns(docs: Sequence[Doc], tokens: TokenArrays, chunks: Chunks, label: str) -> None:
    """Each run of proper nouns inside a noun phrase becomes an entity, where no other entity stands."""
    is_proper = np.zeros(tokens.offsets[-1], bool)
    for word in np.isin(chunks.tags, _PROPER).nonzero()[0]:
        is_proper[tokens.firsts[word] : tokens.lasts[word] + 1] = True
    for doc, (start, end) in zip(docs, pairwise(tokens.offsets.tolist()), strict=True):
        names = []
        for chunk in doc.spans[CHUNKS]:
            for is_name, run in groupby(range(chunk.start, chunk.end), is_proper[start:end].__getitem__):
                places = list(run)
                if is_name and chunk.label_ == "NP" and not any(doc[i].ent_type for i in places):
                    names.append(Span(doc, places[0], places[-1] + 1, label))
        doc.set_ents(names, default="unmodified")


def _noun_phrases(doc: Doc) -> Iterator[tuple[int, int, str]]:
    """The NP chunks without their determiners and pronouns, with a list cut into its members."""
    for chunk in doc.spans[CHUNKS]:
        if chunk.label_ == "NP":
            for is_function, run in groupby(chunk, _is_function_word):
                words = [token for token in run if not token.is_space]
                if not is_function and any(token.is_alpha for token in words):
                    yield words[0].idx, words[-1].idx + len(words[-1]), "NP"


def _is_function_word(token: Any) -> bool:
    # "Hepatitis A", "type I" and "in-and-out" keep their letters and links.
    if token.lower_ not in _FUNCTION_WORDS:
        return False
    before = token.doc[token.i - 1] if token.i else None
    if before is None or token.is_punct:
        return True
    is_letter = token.text in ("A", "I") and before.is_alpha
    is_eponym = token.lower_ in ("'s", "’s") and before.is_title and not before.is_sent_start
    return not (is_letter or is_eponym or (before.text == "-" and not before.whitespace_))


def serve_noun_chunks(nlp: Language) -> None:
    # Every Doc takes this from its vocabulary, also one that comes back from a DocBin or another process.
    vocab: Any = nlp.vocab
    vocab.get_noun_chunks = partial(_noun_chunks, nlp.Defaults.syntax_iterators.get("noun_chunks"))


def _noun_chunks(
    from_parse: Callable[..., Iterator[tuple[int, int, int]]] | None, text: Doc | Span
) -> Iterator[Any]:
    """Serves `doc.noun_chunks` from the chunks, unless the Doc has a parse."""
    doc = text.doc
    if from_parse and (CHUNKS not in doc.spans or doc.has_annotation("DEP")):
        yield from from_parse(text)
    else:
        yield from ((s.start, s.end, s.label) for s in attrs.read_spans(doc, CHUNKS) if s.label_ == "NP")
