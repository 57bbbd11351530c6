"""A trained classifier: from samples to probabilities and verdicts, and to and from JSON values."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, chain
from typing import Any, NamedTuple, Self

import numpy as np

from spacy_clinnlp.ml.textcat.features import CRITICAL, Rows, Sample, Vocabulary
from spacy_clinnlp.ml.textcat.scorers import KernelMachine, Network, Scorer
from spacy_clinnlp.ml.textcat.settings import Features

# The least probability that a critical finding leaves to the labels that it settles.
_CRITICAL_PROBABILITY = 0.99


class RawModel(NamedTuple):
    """Gives uncalibrated scores, one column for each label."""

    vocabulary: Vocabulary
    scorers: list[Scorer]

    def score_rows(self, rows: Rows) -> np.ndarray:
        if len(self.scorers) == 1:
            return self.scorers[0].score(rows)
        return np.hstack([scorer.score(rows) for scorer in self.scorers])

    def score(self, samples: Sequence[Sample]) -> np.ndarray:
        """A sample scores as its highest passage, so normal sentences cannot drown an abnormal one."""
        starts = list(accumulate(map(len, samples[:-1]), initial=0))
        rows = self.vocabulary.encode(list(chain.from_iterable(samples)))
        return np.maximum.reduceat(self.score_rows(rows), starts)


@dataclass
class Model:
    """`slopes` and `offsets` turn raw scores into log-odds. `critical` lists columns of `labels`."""

    raw: RawModel
    labels: list[str]
    exclusive: bool
    slopes: np.ndarray
    offsets: np.ndarray
    thresholds: np.ndarray
    base_rates: list[float]
    critical: list[int]

    def probabilities(self, samples: Sequence[Sample]) -> np.ndarray:
        return self.calibrate(self.raw.score(samples), samples)

    def calibrate(self, scores: np.ndarray, samples: Sequence[Sample]) -> np.ndarray:
        probabilities = np.exp(-np.logaddexp(0, -(scores * self.slopes + self.offsets)))
        if self.exclusive:
            probabilities += 1e-12
            return probabilities / probabilities.sum(axis=1, keepdims=True)
        for column in self.critical:
            for row, sample in enumerate(samples):
                if any(CRITICAL in facts for _, facts in sample):
                    probabilities[row, column] = max(probabilities[row, column], _CRITICAL_PROBABILITY)
        return probabilities

    def verdicts(self, probabilities: np.ndarray) -> np.ndarray:
        if self.exclusive:
            return np.arange(len(self.labels)) == probabilities.argmax(axis=1)[:, None]
        return probabilities >= self.thresholds

    def to_state(self) -> dict[str, Any]:
        vocabulary = self.raw.vocabulary
        return {
            "labels": self.labels,
            "exclusive": self.exclusive,
            "thresholds": self.thresholds.tolist(),
            "slopes": self.slopes.tolist(),
            "offsets": self.offsets.tolist(),
            "base_rates": self.base_rates,
            "critical": self.critical,
            "features": vocabulary.settings.model_dump(mode="json"),
            "phrases": vocabulary.phrases,
            "spellings": vocabulary.spellings,
            "facts": vocabulary.facts,
            "idf": _pack(vocabulary.idf),
            "scorers": [
                {name: _pack(value) for name, value in scorer._asdict().items()}
                for scorer in self.raw.scorers
            ],
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        names = state["phrases"], state["spellings"], state["facts"]
        vocabulary = Vocabulary(Features(**state["features"]), *names, _unpack(state["idf"]))
        scorers = [
            (KernelMachine if "kernel" in saved else Network)(
                **{name: _unpack(saved[name]) for name in saved}
            )
            for saved in state["scorers"]
        ]
        return cls(
            RawModel(vocabulary, scorers),
            state["labels"],
            state["exclusive"],
            np.array(state["slopes"]),
            np.array(state["offsets"]),
            np.array(state["thresholds"]),
            state["base_rates"],
            state["critical"],
        )


def _pack(value: Any) -> Any:
    if isinstance(value, list):
        return [_pack(item) for item in value]
    if not isinstance(value, np.ndarray):
        return value
    buffer = io.BytesIO()
    np.save(buffer, value, allow_pickle=False)
    return {"npy": base64.b64encode(buffer.getvalue()).decode()}


def _unpack(value: Any) -> Any:
    if isinstance(value, list):
        return [_unpack(item) for item in value]
    if not isinstance(value, dict):
        return value
    return np.load(io.BytesIO(base64.b64decode(value["npy"])), allow_pickle=False)
