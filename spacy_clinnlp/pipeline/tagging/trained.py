"""What the chunker and the sentence roles share: weights that are unpacked only when they are first used."""

import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar

import srsly
from spacy.tokens import Doc
from spacy.training import Example

from spacy_clinnlp import attrs
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.pipeline.base import RuleComponent, Scorer
from spacy_clinnlp.pipeline.batches import ManyAtOnce

Model = TypeVar("Model")
WEIGHTS = "weights.bin"
FORMAT = 1


class TrainedComponent(ManyAtOnce, Generic[Model]):
    """Learns `doc.spans[key]` in `initialize`. Its file is a line of labels, then compressed msgpack."""

    key: ClassVar[str]
    model_type: ClassVar[Any]
    shipped: ClassVar[Path | None] = None

    def __init__(self, name: str, scorer: Scorer | None) -> None:
        self.name, self.scorer = name, scorer
        self._saved: bytes | None = None
        self._model: Model | None = None
        attrs.register()

    score = RuleComponent.score

    def gold_docs(self, examples: Iterable[Example]) -> list[Doc]:
        """The Docs to learn from. There are none when `nlp.initialize()` is called without data."""
        docs = [example.reference for example in examples]
        gold = [doc for doc in docs if self.key in doc.spans and len(doc)]
        if len(docs) > 1 and not any(doc.spans[self.key] for doc in gold):
            raise InputError(
                f'{self.name}: no training Doc has doc.spans["{self.key}"]. Make a corpus with '
                "clinnlp convert, or list the component in training.frozen_components."
            )
        return gold

    @property
    def labels(self) -> tuple[str, ...]:
        saved = self._saved
        # spaCy asks even a disabled component, and the shipped file may be about to be rebuilt.
        if saved is None and self.shipped and self.shipped.exists():
            with self.shipped.open("rb") as file:
                saved = file.readline()
        return tuple(self._header(saved)["labels"]) if saved else ()

    @property
    def trained(self) -> Model:
        if self._model is None:
            if not (saved := self.to_bytes()):
                raise InputError(f"{self.name} is not trained: run `spacy train` on one of its configs.")
            try:
                state = srsly.msgpack_loads(zlib.decompress(saved.partition(b"\n")[2]))
            except zlib.error:
                raise InputError(f"{self.name}/{WEIGHTS} is damaged.") from None
            self._model = self.model_type.from_state(state)
        return self._model

    def keep(self, state: dict[str, Any], labels: Sequence[str]) -> None:
        header = srsly.json_dumps({"format": FORMAT, "labels": list(labels)}).encode()
        self.from_bytes(header + b"\n" + zlib.compress(srsly.msgpack_dumps(state)))

    def _header(self, saved: bytes) -> dict[str, Any]:
        try:
            return dict(srsly.json_loads(saved[: saved.index(b"\n")]))
        except (ValueError, TypeError):
            raise InputError(f"{self.name}/{WEIGHTS} is damaged.") from None

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        if self._saved is None:
            self._saved = self.shipped.read_bytes() if self.shipped else b""
        return self._saved

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        if (data or self.shipped) and self._header(data).get("format") != FORMAT:
            raise InputError(f"{self.name}/{WEIGHTS} was saved by a later spacy-clinnlp: upgrade to read it.")
        self._saved, self._model = data, None
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        Path(path, WEIGHTS).write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        return self.from_bytes(Path(path, WEIGHTS).read_bytes())

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_model": None}
