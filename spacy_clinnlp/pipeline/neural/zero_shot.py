"""The component that labels a text with a ready model, for users who have no labelled reports."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
from spacy.tokens import Doc
from thinc.api import NumpyOps

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.pipeline.neural.pretrained import PretrainedComponent
from spacy_clinnlp.pipeline.tagging.roles import sentence_ranges
from spacy_clinnlp.storing.store import analysis_of

_OPS: Any = NumpyOps()


class ZeroShot(PretrainedComponent):
    """Reads the text and writes a probability for each label in `doc.cats`.

    With `hypotheses`, a label's score is the highest probability, by an inference (NLI) model, that one of
    the text's sentences entails its own. Exclusive classes are judged on the whole text. With no hypotheses,
    the labels are the model's own. `sections` limits what is read, in a Doc that has one of them.

    General models know little medicine and their scores are not calibrated, so check them on your reports.

        nlp.add_pipe("clinnlp_zero_shot", config={"hypotheses": {"device": "There is a tube or a line."}})
        nlp("The catheter ends in the superior vena cava.").cats["device"]
    """

    task = "SequenceClassification"

    def __init__(
        self,
        name: str,
        model: str,
        hypotheses: Mapping[str, str],
        exclusive_classes: bool,
        sections: Sequence[str],
    ) -> None:
        super().__init__(name, model)
        if not all(sentence.strip() for sentence in hypotheses.values()):
            raise InputError(f"{name}: a hypothesis is blank.")
        if exclusive_classes and len(hypotheses) == 1:
            raise InputError(f"{name}: exclusive_classes needs two hypotheses or more.")
        self.hypotheses = dict(hypotheses)
        self.exclusive_classes = exclusive_classes
        self.sections = sections

    @property
    def labels(self) -> tuple[str, ...]:
        """spaCy asks for these before it has loaded a saved model, and that must not start a download."""
        if self.hypotheses or self._pretrained is None:
            return tuple(self.hypotheses)
        return tuple(self._own_labels())

    def annotate(self, docs: Sequence[Doc]) -> None:
        passages = [self._passages(doc) for doc in docs]
        # Reports repeat their stock sentences, and each is worth reading once.
        distinct = list(dict.fromkeys(chain.from_iterable(passages))) or [""]
        score = self._score_hypotheses if self.hypotheses else self._score_own_labels
        scores = dict(zip(distinct, score(distinct), strict=True))
        for doc, texts in zip(docs, passages, strict=True):
            # A model's guess about no text is noise. spaCy's own classifiers give zeros too.
            best = np.max([np.zeros(len(self.labels)), *(scores[text] for text in texts)], axis=0)
            doc.cats.update(zip(self.labels, best.tolist(), strict=True))

    def _passages(self, doc: Doc) -> list[str]:
        analysis = analysis_of(doc)
        words = analysis.words
        ranges = [(words.starts[first], words.ends[last - 1]) for first, last in sentence_ranges(doc)]
        chosen = [(start, end) for start, end in ranges if analysis.section_at(start) in self.sections]
        sentences = [words.text[start:end] for start, end in chosen or ranges]
        # Inference models were trained on single sentences, and miss one finding among many denials.
        by_sentence = self.hypotheses and not self.exclusive_classes
        return sentences if by_sentence or not sentences else [" ".join(sentences)]

    def _own_labels(self) -> list[str]:
        return [label for _, label in sorted(self.pretrained.network.config.id2label.items())]

    def _entailment(self) -> int | None:
        labels = enumerate(self._own_labels())
        return next((index for index, label in labels if label.lower().startswith("entail")), None)

    def _logits(self, texts: list[str], hypothesis: str | None = None) -> list[np.ndarray]:
        """For each text, a row for each of its windows."""
        found = self.pretrained.run_windows(texts, after=hypothesis)
        return [np.array([window.outputs["logits"].numpy() for window in windows]) for windows in found]

    def _score_hypotheses(self, texts: list[str]) -> np.ndarray:
        entailment = self._entailment()
        if entailment is None:
            raise InputError(
                f"{self.name}: hypotheses need an inference (NLI) model, and {self.model_name} is not one."
            )
        # "Neutral" counts against a label: a report that is silent about a finding does not have it.
        scores = np.array(
            [
                [_OPS.softmax(rows)[:, entailment].max() for rows in self._logits(texts, hypothesis)]
                for hypothesis in self.hypotheses.values()
            ]
        ).T
        return scores / scores.sum(axis=1, keepdims=True) if self.exclusive_classes else scores

    def _score_own_labels(self, texts: list[str]) -> np.ndarray:
        if self._entailment() is not None:
            raise InputError(
                f'{self.name}: an inference model needs `hypotheses`, as {{"label": "A sentence."}}.'
            )
        config = self.pretrained.network.config
        if config.problem_type == "multi_label_classification" or config.num_labels == 1:
            return np.array([_OPS.sigmoid(rows).max(axis=0) for rows in self._logits(texts)])
        return np.array([_OPS.softmax(rows).mean(axis=0) for rows in self._logits(texts)])
