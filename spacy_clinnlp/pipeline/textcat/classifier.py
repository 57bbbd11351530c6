"""The `clinnlp_textcat` component."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.ml.textcat.dataset import scarce_labels, truth_of
from spacy_clinnlp.ml.textcat.features import Sample
from spacy_clinnlp.ml.textcat.model import Model
from spacy_clinnlp.ml.textcat.settings import Settings
from spacy_clinnlp.pipeline.base import Component
from spacy_clinnlp.pipeline.batches import ManyAtOnce
from spacy_clinnlp.pipeline.gold import annotate
from spacy_clinnlp.pipeline.textcat.passages import PassageReader
from spacy_clinnlp.storing.store import analysis_of


class TextClassifier(ManyAtOnce, Component):
    """Writes a probability for each label to `doc.cats`, and the labels that pass to `doc._.predicted`.

    By default it reads `doc._.terms`, the sections and the rule labels, and also scores alone each sentence
    that the rules flag. It is fitted in one go, by `nlp.initialize` or `spacy train`. A text with no words
    gets the labels' base rates and None as its prediction, and so does one that would be called normal
    though the rules found nothing to judge. Its scores hold only for texts like those that it learned from,
    and a grave sentence that the rules pass can still drown among normal ones.

    >>> import spacy
    >>> nlp = spacy.load("spacy_clinnlp")
    >>> _ = nlp.add_pipe("clinnlp_textcat")
    >>> lobes = [f"{side} {lobe} lobe" for side in ("left", "right") for lobe in ("upper", "middle", "lower")]
    >>> data = [(f"{state} {lobe}.", int(state != "Clear")) for lobe in lobes for state in ("Clear", "Mass,")]
    >>> examples = [Example.from_dict(nlp.make_doc(text), {"cats": {"abnormal": y}}) for text, y in data]
    >>> with warnings.catch_warnings(action="ignore"):  # twelve reports are too few to judge
    ...     _ = nlp.initialize(lambda: examples)
    >>> nlp("The left lung is clear. Mass in the right lung.")._.predicted
    ['abnormal']
    """

    # More would outlive the garbage collector's young generations.
    most_docs = 8

    def __init__(self, name: str, settings: Settings) -> None:
        super().__init__(name)
        self.settings = settings
        self.trained: Model | None = None
        self.training_summary: dict[str, Any] = {}
        self._read = PassageReader(settings.features, redacted=False)

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.trained.labels) if self.trained else ()

    @property
    def thresholds(self) -> dict[str, float]:
        """The probability that each label must reach. Exclusive classes have none: the likeliest wins."""
        model = self.require_model()
        return {} if model.exclusive else dict(zip(model.labels, model.thresholds.tolist(), strict=True))

    def require_model(self) -> Model:
        if self.trained is None:
            raise InputError(
                f"{self.name} is untrained: train it with `spacy train`, or call nlp.initialize."
            )
        return self.trained

    def read(self, doc: Doc) -> Sample:
        return self._read(doc)

    def annotate(self, docs: Sequence[Doc]) -> None:
        model = self.require_model()
        samples = list(map(self._read, docs))
        answers: Iterator[tuple[list[float], list[bool]]] = iter(())
        if any(samples):
            probabilities = model.probabilities(list(filter(None, samples)))
            answers = zip(probabilities.tolist(), model.verdicts(probabilities).tolist(), strict=True)
        for doc, sample in zip(docs, samples, strict=True):
            analysis = analysis_of(doc)
            scores, predicted = model.base_rates, None
            if sample:
                own, passed = next(answers)
                # Where the rules found nothing to judge, as in another language, "normal" has no grounds.
                is_unjudged = analysis.labels is not None and analysis.is_abnormal is None
                if not is_unjudged or not model.reads_as_normal(passed):
                    scores, predicted = own, list(compress(model.labels, passed))
            doc.cats.update(zip(model.labels, scores, strict=True))
            if earlier := analysis.extras.get("predicted"):
                # Another classifier's verdicts stay, as its scores do.
                predicted = [label for label in earlier if label not in model.labels] + (predicted or [])
            analysis.extras["predicted"] = predicted

    def initialize(self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language) -> None:
        from spacy_clinnlp.ml.textcat.metrics import summarize
        from spacy_clinnlp.ml.textcat.training import train
        from spacy_clinnlp.pipeline.textcat.dataset import read_dataset, redacts

        if self.settings.report_data and not self.settings.allow_report_data:
            raise InputError(
                f"{self.name}: {self.settings.report_data}, so the model could not be shared. "
                "Set allow_report_data = true to train and save it all the same."
            )
        gold = [example.reference for example in get_examples()]
        data = read_dataset(gold, annotate(nlp, gold, before=self), self.settings, redacts(nlp))
        model, held_out = train(data, self.settings)
        for warning in scarce_labels(data.labels, data.truth):
            warnings.warn(warning, stacklevel=1)
        self.trained, self._read = model, PassageReader(self.settings.features, redacts(nlp))
        self.training_summary = {
            "reports": len(data.samples),
            "positives": dict(zip(data.labels, (data.truth == 1).sum(axis=0).tolist(), strict=True)),
            "out_of_fold": summarize(data.truth, held_out, model.verdicts(held_out), data.exclusive),
            "report_data": self.settings.report_data,
        }

    def score(self, examples: Iterable[Example], **options: Any) -> dict[str, Any]:
        from spacy_clinnlp.ml.textcat.metrics import summarize

        model = self.require_model()
        examples = [example for example in examples if example.reference.cats]
        if not examples:
            return {}
        truth = truth_of([example.reference.cats for example in examples], model.labels)
        scores = np.array([[example.predicted.cats[label] for label in model.labels] for example in examples])
        summary = summarize(truth, scores, model.verdicts(scores), model.exclusive)
        return {f"cats_{name}": value for name, value in summary.items()}

    def get_state(self) -> dict[str, Any]:
        model = self.trained and self.trained.to_state()
        return {"training": self.training_summary, "redacted": self._read.redacted, "model": model}

    def set_state(self, state: dict[str, Any]) -> None:
        self.training_summary = state["training"]
        self.trained = state["model"] and Model.from_state(state["model"])
        if self.trained:
            # The weights fit the features that they were trained on, whatever the config says now.
            self._read = PassageReader(self.trained.raw.vocabulary.settings, state["redacted"])
