"""What the components that run a ready transformer share: a model that is saved with the pipeline."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar, Self

import srsly

from spacy_clinnlp.ml.neural.pretrained import Pretrained, require_extra
from spacy_clinnlp.pipeline.base import Component
from spacy_clinnlp.pipeline.batches import ManyAtOnce

_FOLDER = "model"


class PretrainedComponent(ManyAtOnce, Component):
    """Loads its model at first use, so that a saved pipeline, which holds the weights, needs no network."""

    task: ClassVar[str]

    def __init__(self, name: str, model: str) -> None:
        require_extra(name)
        super().__init__(name)
        self.model_name = model
        self._pretrained: Pretrained | None = None
        self._is_saved_model = False

    @property
    def pretrained(self) -> Pretrained:
        if self._pretrained is None:
            self._pretrained = Pretrained(self.model_name, self.task)
        return self._pretrained

    def get_state(self) -> dict[str, Any]:
        return {"model": Path(self.model_name).name}

    def set_state(self, state: dict[str, Any]) -> None:
        # A model that is named in `spacy.load(config=...)` takes the saved one's place.
        self._is_saved_model = state["model"] == self.get_state()["model"]

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        self.pretrained.save(Path(path, _FOLDER))
        Path(path, "state.json").write_bytes(super().to_bytes())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        super().from_bytes(Path(path, "state.json").read_bytes())
        if self._is_saved_model:
            self._pretrained = Pretrained(str(Path(path, _FOLDER)), self.task)
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        with TemporaryDirectory() as folder:
            self.to_disk(folder)
            files = {
                file.name: file.read_bytes() for file in Path(folder, _FOLDER).iterdir() if file.is_file()
            }
        return srsly.msgpack_dumps({"state": super().to_bytes(), "files": files})

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        parts = srsly.msgpack_loads(data)
        with TemporaryDirectory() as folder:
            Path(folder, "state.json").write_bytes(parts["state"])
            Path(folder, _FOLDER).mkdir()
            for name, content in parts["files"].items():
                Path(folder, _FOLDER, Path(name).name).write_bytes(content)
            return self.from_disk(folder)
