"""What the components share: saving, and rules that a user can change."""

import gc
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Generic, Self

from spacy.tokens import Doc

from spacy_clinnlp import attrs
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.pipeline.batches import Streamed
from spacy_clinnlp.rules.loader import AnyRule, apply_changes, shipped_rules

FORMAT = 1
_HUGE_TOKENS = 5_000

Scorer = Callable[..., dict[str, Any]]


class Component:
    """A component whose state is one JSON file in the saved pipeline."""

    def __init__(self, name: str) -> None:
        self.name = name
        attrs.register()

    def get_state(self) -> dict[str, Any]:
        """What to save, as JSON values."""
        raise NotImplementedError

    def set_state(self, state: dict[str, Any]) -> None:
        raise NotImplementedError

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return json.dumps({"format": FORMAT, **self.get_state()}, indent=1).encode()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        try:
            state = json.loads(data)
        except ValueError as error:
            raise InputError(f"{self.name}/state.json is not valid JSON: {error}") from None
        if state.pop("format", None) != FORMAT:
            raise InputError(
                f"{self.name}/state.json was saved by a later spacy-clinnlp: upgrade to read it."
            )
        self.set_state(state)
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        Path(path, "state.json").write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        return self.from_bytes(Path(path, "state.json").read_bytes())


class BatchedComponent(Component, Streamed):
    """A light component that works on one Doc at a time.

    In a stream it still takes the Docs a few together: code that runs several times in a row stays in the
    processor's caches. A larger batch would outlive the garbage collector's young generations, and lose that.
    """

    most_docs = 8

    def read(self, doc: Doc) -> None:
        """Write this component's results on the Doc."""
        raise NotImplementedError

    def __call__(self, doc: Doc) -> Doc:
        # The collector would go over a huge text's results again and again as they grow, and double the time.
        is_paused = len(doc) > _HUGE_TOKENS and gc.isenabled()
        if is_paused:
            gc.disable()
        try:
            self.read(doc)
        finally:
            if is_paused:
                gc.enable()
        return doc

    def annotate(self, docs: Sequence[Doc]) -> None:
        for doc in docs:
            self(doc)


class RuleComponent(BatchedComponent, Generic[AnyRule]):
    """A component driven by the shipped rules of one kind, with the user's changes laid over them."""

    kind: ClassVar[str]
    schema: type[AnyRule]

    def __init__(self, name: str, changes: Mapping[str, Any], scorer: Scorer | None = None) -> None:
        super().__init__(name)
        self.scorer = scorer
        self._configured = json.loads(json.dumps(changes))
        self.rules: Mapping[str, AnyRule] = shipped_rules(self.kind, self.schema)
        self.add_rules(changes, source=f"config of {name}")

    def compile(self, rules: Mapping[str, AnyRule]) -> None:
        """Build what `read` needs. Raises ValueError if the rules do not fit together."""
        raise NotImplementedError

    def score(self, examples: Iterable[Any], **settings: Any) -> dict[str, Any]:
        return self.scorer(examples, **settings) if self.scorer else {}

    def add_rules(self, changes: Mapping[str, Any], *, source: str = "rules") -> None:
        """Add, change or switch off rules by name, as the `rules` setting does."""
        self._use(apply_changes(self.rules, changes, self.schema, source=source), source)

    def _use(self, rules: Mapping[str, AnyRule], source: str) -> None:
        try:
            self.compile(rules)
        except ValueError as error:
            raise InputError(f"{source}: {error}") from None
        self.rules = rules

    def get_state(self) -> dict[str, Any]:
        rules = {
            name: rule.model_dump(mode="json", exclude_defaults=True) for name, rule in self.rules.items()
        }
        return {"rules": rules, "configured": self._configured}

    def set_state(self, state: dict[str, Any]) -> None:
        source = f"{self.name}/state.json"
        rules = apply_changes({}, state["rules"], self.schema, source=source)
        # The saved rules already hold the config that they were saved with. Only new settings go on top.
        overrides = {
            name: change
            for name, change in self._configured.items()
            if name not in state["configured"] or _plain(state["configured"][name]) != _plain(change)
        }
        rules = apply_changes(rules, overrides, self.schema, source=f"config of {self.name}")
        if list(rules.items()) != list(self.rules.items()):
            self._use(rules, source)


def _plain(change: Any) -> str:
    """A setting in a form to compare. spaCy doubles each "$" whenever it saves a config."""
    return json.dumps(change, sort_keys=True).replace("$", "")
