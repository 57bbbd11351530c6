"""A trained classifier: from samples to probabilities and verdicts, and to and from JSON values."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, chain
from typing import Any, NamedTuple, Self

import numpy as np

from spacy_clinnlp.ml.textcat.features import Rows, Sample, Vocabulary
from spacy_clinnlp.ml.textcat.safety import Net
from spacy_clinnlp.ml.textcat.scorers import KernelMachine, Network, Scorer
from spacy_clinnlp.ml.textcat.settings import Features


class RawModel(NamedTuple):
    """Gives uncalibrated scores. `signs` says whether a sentence may raise or lower each label's score."""

    vocabulary: Vocabulary
    scorers: list[Scorer]
    signs: np.ndarray
    nets: list[Net]

    def score_rows(self, rows: Rows) -> np.ndarray:
        if len(self.scorers) == 1:
            return self.scorers[0].score(rows)
        return np.hstack([scorer.score(rows) for scorer in self.scorers])

    def score(self, samples: Sequence[Sample]) -> np.ndarray:
        """A text scores at least as high as each flagged sentence alone, so that none can drown."""
        passages = list(chain.from_iterable(samples))
        scores = self.score_rows(self.vocabulary.encode(passages))
        if len(passages) == len(samples):
            return scores
        starts = list(accumulate(map(len, samples[:-1]), initial=0))
        extreme = np.maximum.reduceat(scores * self.signs, starts) * self.signs
        return extreme if self.signs.all() else np.where(self.signs, extreme, scores[starts])

    def floors(self, samples: Sequence[Sample]) -> np.ndarray:
        """The least probability that the safety net leaves to each label, or to its absence if negative."""
        floors = np.zeros((len(samples), len(self.signs)))
        for net in self.nets:
            for row, sample in enumerate(samples):
                if len(sample) > 1:
                    floors[row, net.column] = (
                        net.floor(sample, self.vocabulary.known) * self.signs[net.column]
                    )
        return floors


@dataclass
class Model:
    """`slopes` and `offsets` turn raw scores into log-odds."""

    raw: RawModel
    labels: list[str]
    exclusive: bool
    slopes: np.ndarray
    offsets: np.ndarray
    thresholds: np.ndarray
    base_rates: list[float]

    def probabilities(self, samples: Sequence[Sample]) -> np.ndarray:
        return self.calibrate(self.raw.score(samples), self.raw.floors(samples))

    def calibrate(self, scores: np.ndarray, floors: np.ndarray) -> np.ndarray:
        probabilities = 0.5 + 0.5 * np.tanh(0.5 * (scores * self.slopes + self.offsets))
        if not self.exclusive:
            return np.minimum(np.maximum(probabilities, floors), 1 + floors)
        probabilities += 1e-12
        if floors.any():
            # A class that the net speaks against loses to the likeliest other class, at the net's odds.
            rival = np.where(floors < 0, 0, probabilities).max(axis=1, keepdims=True)
            probabilities = np.minimum(
                probabilities,
                np.divide(rival * (1 + floors), -floors, where=floors < 0, out=np.ones_like(floors)),
            )
        return probabilities / probabilities.sum(axis=1, keepdims=True)

    def verdicts(self, probabilities: np.ndarray) -> np.ndarray:
        if self.exclusive:
            return np.arange(len(self.labels)) == probabilities.argmax(axis=1)[:, None]
        return probabilities >= self.thresholds

    def reads_as_normal(self, verdicts: Sequence[bool]) -> bool:
        """Whether there are labels that mean normal or abnormal, and all of them say normal."""
        nets, signs = self.raw.nets, self.raw.signs
        return bool(nets) and all(verdicts[column] == (signs[column] < 0) for column, _ in nets)

    def to_state(self) -> dict[str, Any]:
        vocabulary = self.raw.vocabulary
        return {
            "labels": self.labels,
            "exclusive": self.exclusive,
            "thresholds": self.thresholds.tolist(),
            "slopes": self.slopes.tolist(),
            "offsets": self.offsets.tolist(),
            "base_rates": self.base_rates,
            "signs": self.raw.signs.tolist(),
            "nets": [[column, None if usual is None else sorted(usual)] for column, usual in self.raw.nets],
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
        nets = [Net(column, None if usual is None else frozenset(usual)) for column, usual in state["nets"]]
        return cls(
            RawModel(vocabulary, scorers, np.array(state["signs"]), nets),
            state["labels"],
            state["exclusive"],
            np.array(state["slopes"]),
            np.array(state["offsets"]),
            np.array(state["thresholds"]),
            state["base_rates"],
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
