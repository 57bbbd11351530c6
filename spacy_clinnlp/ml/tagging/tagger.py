"""The sequence tagger behind chunks, POS tags and sentence roles. `training` makes one."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.ml.tagging.decoding import Steps, beam_search, marginals, viterbi
from spacy_clinnlp.ml.tagging.windows import (
    SLOT_BITS,
    Sequences,
    Windows,
    parse_templates,
    slots_of,
    stable_hash,
)

LEARNERS = ("logistic_regression", "perceptron", "linear_svm", "decision_tree")
DECODERS = ("greedy", "beam", "viterbi")
# Weights are saved as whole numbers up to this size, so that 16 bits hold the sum of 256 features.
LEVELS = 127


@dataclass(frozen=True)
class TaggerSettings:
    """What a tagger reads and how it learns. docs/chunker.md describes each setting."""

    features: Sequence[str]
    window: int = 2
    learner: str = "logistic_regression"
    decoder: str = "viterbi"
    history: int = 0
    beam_width: int = 5
    min_count: int = 1
    epochs: int = 12
    dropout: float = 0.3
    learn_rate: float = 0.3
    margin: float = 2.0
    prune: float = 0.0
    seed: int = 0

    def __post_init__(self) -> None:
        checks = {
            f"learner must be one of {', '.join(LEARNERS)}": self.learner in LEARNERS,
            f"decoder must be one of {', '.join(DECODERS)}": self.decoder in DECODERS,
            "history must be 0 with the viterbi decoder, which scores pairs of labels itself": (
                self.decoder != "viterbi" or self.history == 0
            ),
            "history must be 1 or more with the beam decoder": self.decoder != "beam" or self.history > 0,
            "beam_width, epochs and min_count must be 1 or more": (
                min(self.beam_width, self.epochs, self.min_count) > 0
            ),
            "history, margin and prune must not be negative": min(self.history, self.margin, self.prune) >= 0,
            "learn_rate must be above 0": self.learn_rate > 0,
            "dropout must be from 0 to under 1": 0 <= self.dropout < 1,
        }
        for message, holds in checks.items():
            if not holds:
                raise InputError(f"{message}.")
        parse_templates(self.features, self.window)

    def changed(self, changes: Mapping[str, Any], source: str) -> "TaggerSettings":
        """These settings with a user's changes laid over them."""
        if not changes:
            return self
        from pydantic import TypeAdapter, ValidationError

        values = asdict(self)
        if unknown := sorted(changes.keys() - values.keys()):
            raise InputError(
                f"{source}: there is no setting {unknown[0]!r}. Choose from {', '.join(values)}."
            )
        try:
            return TypeAdapter(TaggerSettings).validate_python({**values, **changes})
        except ValidationError as error:
            first = error.errors()[0]
            reason = first["msg"].removeprefix("Value error, ")
            raise InputError(": ".join([source, *map(str, first["loc"]), reason])) from None


class Linear(NamedTuple):
    """A weight for each feature and label, in units of `scale`. Row 0, all zeros, is for unknown ones."""

    weights: np.ndarray
    scale: float

    def scores(self, rows: np.ndarray) -> np.ndarray:
        exact = np.int16 if len(rows) * LEVELS < 2**15 else np.int32
        sums = np.add.reduce(self.weights.take(rows, axis=0), axis=0, dtype=exact)
        return np.multiply(sums, self.scale, dtype=np.float32)


class Tree(NamedTuple):
    """A decision tree. Each node asks whether an item has one feature; a leaf holds log probabilities."""

    asks: np.ndarray
    children: np.ndarray
    leaves: np.ndarray

    def scores(self, rows: np.ndarray) -> np.ndarray:
        nodes = np.zeros(rows.shape[1], np.intp)
        walking = np.arange(len(nodes))
        while len(walking := walking[self.children[nodes[walking], 0] >= 0]):
            has = (rows[:, walking] == self.asks[nodes[walking]]).any(axis=0)
            nodes[walking] = self.children[nodes[walking], has.view(np.int8)]
        return self.leaves[nodes]


def history_slots(earlier: np.ndarray) -> np.ndarray:
    """Features of earlier labels: `earlier[k]` lies k + 1 places back, and is -1 before the start."""
    factors = np.array([stable_hash(f"label {back}") for back in range(len(earlier))], np.uint64)
    return slots_of((earlier + 2).astype(np.uint64) * factors[:, None])


def row_index(slots: np.ndarray) -> np.ndarray:
    """For every slot, its row among the known `slots` counted from 1, or else 0."""
    index = np.zeros(2**SLOT_BITS, np.int32)
    index[slots] = np.arange(1, len(slots) + 1)
    return index


class Tagger:
    """A trained tagger. It holds hashes of its features, never words."""

    def __init__(
        self,
        settings: TaggerSettings,
        labels: Sequence[str],
        slots: np.ndarray,
        model: Linear | Tree,
        transitions: np.ndarray,
    ) -> None:
        self.settings, self.labels, self.model, self.transitions = settings, list(labels), model, transitions
        self.windows = Windows(settings.features, settings.window)
        self._slots, self._index = slots, row_index(slots)

    def predict(self, batch: Sequences) -> np.ndarray:
        """Each item's label, as an index into `labels`."""
        if not batch.lengths.any():
            return np.zeros(0, np.intp)
        settings = self.settings
        if settings.decoder == "viterbi":
            return viterbi(self.scores(batch), self.transitions, Steps(batch.lengths))
        if not settings.history:
            return self.scores(batch).argmax(axis=1)
        rows = self._index.take(np.concatenate(list(self.windows.slots(batch)), axis=1))
        score = partial(self._scores_given, rows, self._bag_scores(batch))
        width = settings.beam_width if settings.decoder == "beam" else 1
        return beam_search(score, Steps(batch.lengths), history=settings.history, width=width)

    def probabilities(self, batch: Sequences) -> np.ndarray:
        """The chance of each item and label. With `history`, it leaves out what the earlier labels say."""
        return marginals(self.scores(batch), self.transitions, Steps(batch.lengths))[0]

    def scores(self, batch: Sequences) -> np.ndarray:
        """The score of each item and label, apart from the labels of its neighbours."""
        blocks = [self.model.scores(self._index.take(slots)) for slots in self.windows.slots(batch)]
        scores = np.concatenate(blocks)
        return scores if batch.bags is None else scores + self._bag_scores(batch)

    def _bag_scores(self, batch: Sequences) -> np.ndarray:
        scores = np.zeros((batch.lengths.sum(), len(self.labels)), np.float32)
        if batch.bags is not None and isinstance(self.model, Linear):
            items, keys, values = batch.bags
            weights = self.model.weights.take(self._index.take(slots_of(keys)), axis=0)
            for label in range(len(self.labels)):
                scores[:, label] = np.bincount(items, weights[:, label] * values, len(scores))
            scores *= self.model.scale
        return scores

    def _scores_given(
        self, rows: np.ndarray, bags: np.ndarray, items: np.ndarray, earlier: np.ndarray
    ) -> np.ndarray:
        rows = np.concatenate([rows[:, items], self._index.take(history_slots(earlier))])
        scores = self.model.scores(rows) + bags[items]
        return scores - np.logaddexp.reduce(scores, axis=1, keepdims=True)

    def get_state(self) -> dict[str, Any]:
        """Plain values and arrays, for msgpack."""
        model = self.model._asdict()
        if isinstance(self.model, Linear):
            # One label's weights side by side are mostly zeros, which compress well.
            model["weights"] = np.ascontiguousarray(self.model.weights.T, np.int8)
        return {
            "settings": asdict(self.settings),
            "labels": self.labels,
            "slot_steps": np.diff(self._slots, prepend=0).astype("<i4"),
            "model": model,
            "transitions": self.transitions,
        }

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> "Tagger":
        saved = state["model"]
        model: Linear | Tree
        if "weights" in saved:
            model = Linear(np.ascontiguousarray(saved["weights"].T, np.int16), saved["scale"])
        else:
            model = Tree(**saved)
        settings = TaggerSettings(**state["settings"])
        return cls(settings, state["labels"], state["slot_steps"].cumsum(), model, state["transitions"])

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_state, (self.get_state(),)
