"""Chunks and sentence roles from a Thinc model that scores each word, such as a fine-tuned transformer."""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from itertools import islice, pairwise
from typing import Any, ClassVar

import numpy as np
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc, Token
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model
from thinc.types import Floats2d

from spacy_clinnlp import attrs
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.ml.tagging.decoding import Steps, viterbi
from spacy_clinnlp.ml.tagging.iob import OUTSIDE, spans_of, tags_of
from spacy_clinnlp.pipeline.base import Scorer
from spacy_clinnlp.pipeline.tagging.chunker import CHUNKS
from spacy_clinnlp.pipeline.tagging.roles import ROLE_SCORES, ROLES, sentence_ranges
from spacy_clinnlp.storing.groups import write_spans
from spacy_clinnlp.storing.store import analysis_of

Sentence = list[Token]
_FORBIDDEN = -1e4


class NeuralTagger(TrainablePipe):
    """Learns the gold Docs' `spans[key]` by giving a tag to each item: a token, or a sentence."""

    key: ClassVar[str]

    def __init__(self, vocab: Vocab, model: Model, name: str, scorer: Scorer | None) -> None:
        super().__init__(vocab, model, name, labels=[])
        self.scorer = scorer
        attrs.register()

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.cfg["labels"])

    @property
    def tags(self) -> list[str]:
        """The name of each of the model's outputs."""
        return list(self.labels)

    def score_items(self, docs: list[list[Sentence]], is_train: bool) -> tuple[Floats2d, Callable]:
        """A row of logits for each item of each Doc, and the function that takes their gradient."""
        raise NotImplementedError

    def gold_tags(self, sentences: list[Sentence], gold: Doc) -> list[str | None]:
        """Each item's tag, or None if it is unlabelled."""
        raise NotImplementedError

    def initialize(self, get_examples: Callable[[], Iterable[Example]], *, nlp: Any = None) -> None:
        labels = {
            span.label_ for example in get_examples() for span in example.reference.spans.get(self.key, ())
        }
        if not labels:
            raise InputError(
                f'{self.name}: no training Doc has doc.spans["{self.key}"]. See `clinnlp convert`.'
            )
        self.cfg["labels"] = sorted(labels)
        self.model.initialize(X=[["word"]], Y=[self.model.ops.alloc2f(1, len(self.tags))])

    def predict(self, docs: Iterable[Doc]) -> tuple[list[list[Sentence]], np.ndarray]:
        if not self.labels:
            raise InputError(f"{self.name} is not trained: run `spacy train` on its config.")
        sentences = [_sentences(doc) for doc in docs]
        if not any(sentences):
            return sentences, np.zeros((0, len(self.tags)))
        return sentences, self.model.ops.to_numpy(
            self.model.ops.softmax(self.score_items(sentences, False)[0])
        )

    def update(
        self, examples: Iterable[Example], *, drop: float = 0.0, sgd: Any = None, losses: Any = None
    ) -> dict[str, float]:
        losses = {} if losses is None else losses
        labelled = [
            (_sentences(eg.predicted), eg.reference) for eg in examples if self.key in eg.reference.spans
        ]
        gold = [tag for sentences, reference in labelled for tag in self.gold_tags(sentences, reference)]
        losses.setdefault(self.name, 0.0)
        if gold:
            ops, tags = self.model.ops, self.tags
            wanted = ops.asarray2f([[float(tag == right) for tag in tags] for right in gold])
            logits, backprop = self.score_items([sentences for sentences, _ in labelled], True)
            errors = ops.softmax(logits) * wanted.sum(axis=1, keepdims=True) - wanted
            backprop(errors / len(gold))
            losses[self.name] += float((errors**2).sum())
            if sgd:
                self.finish_update(sgd)
        return losses

    def _score_words(self, texts: list[Sentence], is_train: bool) -> tuple[Floats2d, Callable]:
        ops = self.model.ops
        logits, backprop = self.model([[token.text for token in text] for text in texts], is_train)
        lengths = ops.asarray1i([len(text) for text in texts])
        return ops.flatten(logits), lambda gradient: backprop(ops.unflatten(gradient, lengths))


class NeuralChunker(NeuralTagger):
    """Reads each sentence's tokens and writes `doc.spans["chunks"]`, as `clinnlp_chunker` does.

    Train it with configs/transformers/chunker.cfg. It knows only its corpus's kind of text.
    """

    key = CHUNKS

    @property
    def tags(self) -> list[str]:
        return [OUTSIDE, *(f"{place}-{label}" for label in self.labels for place in "BIES")]

    def score_items(self, docs: list[list[Sentence]], is_train: bool) -> tuple[Floats2d, Callable]:
        return self._score_words([sentence for sentences in docs for sentence in sentences], is_train)

    def gold_tags(self, sentences: list[Sentence], gold: Doc) -> list[str | None]:
        starts = [token.idx for sentence in sentences for token in sentence]
        chunks = [
            (bisect_left(starts, s.start_char), bisect_left(starts, s.end_char), s.label_)
            for s in gold.spans[CHUNKS]
        ]
        return [*tags_of([chunk for chunk in chunks if chunk[0] < chunk[1]], len(starts), mark_ends=True)]

    def set_annotations(self, docs: Iterable[Doc], scores: tuple[list[list[Sentence]], np.ndarray]) -> None:
        by_doc, probabilities = scores
        tags, steps = self.tags, np.array([len(sentence) for sentences in by_doc for sentence in sentences])
        best = viterbi(np.log(probabilities + 1e-20), _transitions(tags), Steps(steps)) if len(steps) else ()
        chosen = (tags[index] for index in best)
        for doc, sentences in zip(docs, by_doc, strict=True):
            chunks = [
                (*_characters(sentence[start:end]), label)
                for sentence in sentences
                for start, end, label in spans_of(list(islice(chosen, len(sentence))))
            ]
            write_spans(doc, CHUNKS, chunks)


class NeuralRoles(NeuralTagger):
    """Reads the whole text and writes `doc.spans["roles"]`, a span a sentence, as `clinnlp_roles` does.

    Train it with configs/transformers/roles.cfg. A sentence sees only its own window of a long text.
    """

    key = ROLES

    def score_items(self, docs: list[list[Sentence]], is_train: bool) -> tuple[Floats2d, Callable]:
        ops = self.model.ops
        texts = [[token for sentence in sentences for token in sentence] for sentences in docs if sentences]
        lengths = ops.asarray1i([len(sentence) for sentences in docs for sentence in sentences])
        logits, backprop = self._score_words(texts, is_train)
        return ops.reduce_mean(logits, lengths), lambda gradient: backprop(
            ops.backprop_reduce_mean(gradient, lengths)
        )

    def gold_tags(self, sentences: list[Sentence], gold: Doc) -> list[str | None]:
        roles = {token.idx: span.label_ for span in gold.spans[ROLES] for token in span}
        return [roles.get(sentence[0].idx) for sentence in sentences]

    def set_annotations(self, docs: Iterable[Doc], scores: tuple[list[list[Sentence]], np.ndarray]) -> None:
        by_doc, probabilities = scores
        rows = (dict(zip(self.labels, row, strict=True)) for row in probabilities.tolist())
        for doc, sentences in zip(docs, by_doc, strict=True):
            own = analysis_of(doc).extras[ROLE_SCORES] = list(islice(rows, len(sentences)))
            roles = [max(row, key=row.__getitem__) for row in own]
            write_spans(
                doc, ROLES, [(*_characters(s), role) for s, role in zip(sentences, roles, strict=True)]
            )


def _sentences(doc: Doc) -> list[Sentence]:
    tokens = [token for token in doc if not token.is_space]
    if not tokens:
        return []
    offsets, word_starts = [token.idx for token in tokens], analysis_of(doc).words.starts
    firsts = {bisect_left(offsets, word_starts[first]) for first, _ in sentence_ranges(doc)}
    return [tokens[start:end] for start, end in pairwise(sorted({0, *firsts, len(tokens)}))]


def _characters(tokens: Sentence) -> tuple[int, int]:
    return tokens[0].idx, tokens[-1].idx + len(tokens[-1])


def _transitions(tags: list[str]) -> np.ndarray:
    """Forbid all but whole chunks. The edge of a sentence acts as a last tag, outside any chunk."""
    tags = [*tags, OUTSIDE]
    left_open = np.array([tag[2:] if tag[0] in "BI" else "" for tag in tags])
    continued = np.array([tag[2:] if tag[0] in "IE" else "" for tag in tags])
    return np.where(left_open[:, None] == continued, 0, _FORBIDDEN).astype(np.float32)
