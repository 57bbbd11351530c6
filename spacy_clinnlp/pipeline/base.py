"""What the components share: saving, carrying an Analysis to and from a Doc, and changeable rules."""

import json
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Generic, Self
from weakref import WeakKeyDictionary, ref

from spacy.language import Language
from spacy.tokens import Doc

from spacy_clinnlp import attrs
from spacy_clinnlp.analysis import Analysis
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.pipeline.batches import ManyAtOnce
from spacy_clinnlp.pipeline.patterns import TokenPatterns
from spacy_clinnlp.rules import migration
from spacy_clinnlp.rules.loader import AnyRule, apply_changes, shipped_digest, shipped_rules
from spacy_clinnlp.storing.sentences import with_sentences
from spacy_clinnlp.text.grammar.reader import Grammar

FORMAT = 2

Scorer = Callable[..., dict[str, Any]]


class RulesChangedWarning(UserWarning):
    """A pipeline was saved with other shipped rules than it now reads with."""


class Component:
    """A component whose state is one JSON file in the saved pipeline."""

    def __init__(self, name: str) -> None:
        self.name = name
        attrs.register()

    def get_state(self) -> dict[str, Any]:
        """What to save, as JSON values."""
        raise NotImplementedError

    def set_state(self, state: dict[str, Any]) -> None:
        """`state["format"]` says which format saved it."""
        raise NotImplementedError

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return json.dumps({"format": FORMAT, **self.get_state()}, indent=1).encode()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        try:
            state = json.loads(data)
        except ValueError as error:
            raise InputError(f"{self.name}/state.json is not valid JSON: {error}") from None
        if state.get("format") not in range(1, FORMAT + 1):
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


class StageComponent(Component, ManyAtOnce):
    """Carries a Doc's Analysis to a stage, and the results back. The engine calls `read` with no Doc."""

    # Code that runs several times in a row stays in the processor's caches, which earns about a fifth.
    most_docs = 8

    @property
    def needs_doc(self) -> bool:
        """Whether `take` finds something on a Doc that the text alone cannot give."""
        return False

    def take(self, doc: Doc) -> Analysis:
        """The Doc's Analysis, with what this stage needs from the Doc."""
        return with_sentences(doc)

    def read(self, analyses: Sequence[Analysis]) -> None:
        """Run the stage."""
        raise NotImplementedError

    def write(self, analysis: Analysis, doc: Doc) -> None:
        """Put the results that spaCy has a place for, such as spans, on the Doc."""

    def annotate(self, docs: Sequence[Doc]) -> None:
        analyses = list(map(self.take, docs))
        self.read(analyses)
        for analysis, doc in zip(analyses, docs, strict=True):
            self.write(analysis, doc)


@dataclass
class RuleBook:
    """What the rule components of one pipeline share."""

    # The rules in use, by kind.
    rules: dict[str, Mapping[str, Any]] = field(default_factory=dict)
    grammar: Grammar = field(default_factory=Grammar)
    has_warned: bool = False
    pipeline: Callable[[], Language | None] | None = None

    def is_assigned(self, attribute: str) -> bool:
        """Whether a component so far may set a token attribute such as "pos"."""
        nlp = self.pipeline() if self.pipeline else None
        if nlp is None:
            return True
        metas = map(nlp.get_pipe_meta, nlp.component_names)
        # An attribute ruler, or a user's own component, does not say what it sets.
        others = [meta for meta in metas if not meta.factory.startswith("clinnlp_")]
        return any(not meta.assigns or f"token.{attribute}" in meta.assigns for meta in others)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "pipeline": None}


_books: WeakKeyDictionary[Language, RuleBook] = WeakKeyDictionary()


def book_of(nlp: Language) -> RuleBook:
    return _books.setdefault(nlp, RuleBook(pipeline=ref(nlp)))


class RuleComponent(StageComponent, Generic[AnyRule]):
    """A stage driven by the shipped rules of one kind, with the user's changes laid over them.

    It saves only the changes, so a saved pipeline moves on to the rules of a later release.
    """

    kind: ClassVar[str]
    schema: type[AnyRule]

    def __init__(
        self, name: str, book: RuleBook, changes: Mapping[str, Any], scorer: Scorer | None = None
    ) -> None:
        super().__init__(name)
        self.book, self.scorer = book, scorer
        self._configured = json.loads(json.dumps(changes))
        self._use([(changes, f"config of {name}")], self.shipped(), [])

    def shipped(self) -> Mapping[str, AnyRule]:
        return shipped_rules(self.kind, self.schema)

    def compile(self, rules: Mapping[str, AnyRule]) -> None:
        """Build what `read` needs. Raises ValueError if the rules do not fit together."""
        raise NotImplementedError

    @property
    def needs_doc(self) -> bool:
        return bool(self._token_patterns)

    def take(self, doc: Doc) -> Analysis:
        analysis = super().take(doc)
        if self._token_patterns:
            analysis.token_matches[self.kind] = self._token_patterns(doc)
        return analysis

    def score(self, examples: Iterable[Any], **settings: Any) -> dict[str, Any]:
        return self.scorer(examples, **settings) if self.scorer else {}

    def add_rules(self, changes: Mapping[str, Any], *, source: str = "rules") -> None:
        """Add, change or switch off rules by name, as the `rules` setting does."""
        self._use([(changes, source)], self.rules, self.changes)

    def _use(
        self, steps: Sequence[tuple[Any, str]], rules: Mapping[str, AnyRule], earlier: Sequence[Any]
    ) -> None:
        """Lay each set of changes, with the source to name in an error, over `rules`."""
        made = list(earlier)
        for changes, source in steps:
            if isinstance(changes, Mapping):
                changes = migration.upgraded(self.kind, changes, rules)
            rules = apply_changes(rules, changes, self.schema, source=source)
            made += [json.loads(json.dumps(changes))] if changes else []
        try:
            patterns = TokenPatterns(rules, self.book.is_assigned)
            self.compile(rules)
        except ValueError as error:
            raise InputError(f"{steps[-1][1]}: {error}") from None
        self.rules: Mapping[str, AnyRule] = rules
        self.changes: list[dict[str, Any]] = made
        self._token_patterns: TokenPatterns = patterns
        self.book.rules[self.kind] = rules

    def get_state(self) -> dict[str, Any]:
        return {"changes": self.changes, "configured": self._configured, "shipped": shipped_digest()}

    def set_state(self, state: dict[str, Any]) -> None:
        if state["format"] == 1:
            saved, digest = [migration.changes_in(self.kind, state["rules"])], migration.format1_digest()
        else:
            saved, digest = state["changes"], state["shipped"]
        if digest != shipped_digest() and not self.book.has_warned:
            self.book.has_warned = True
            warnings.warn(_RULES_CHANGED, RulesChangedWarning, stacklevel=1)
        # The saved changes already hold the config that they were saved with. Only new settings go on top.
        overrides = {
            name: change
            for name, change in self._configured.items()
            if name not in state["configured"] or _plain(state["configured"][name]) != _plain(change)
        }
        if overrides or list(filter(None, saved)) != self.changes:
            steps = [(changes, f"{self.name}/state.json") for changes in saved]
            steps += [(overrides, f"config of {self.name}")] if overrides or not steps else []
            self._use(steps, self.shipped(), [])


_RULES_CHANGED = (
    "This pipeline was saved with other shipped rules than those of this spacy-clinnlp. It now reads with "
    "the new ones, and with your own changes. Its scores were measured with the old: evaluate it again."
)


def _plain(change: Any) -> str:
    """A setting in a form to compare. spaCy doubles each "$" whenever it saves a config."""
    return json.dumps(change, sort_keys=True).replace("$", "")
