"""The component that finds identifiers and writes the text without them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import srsly
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from spacy_clinnlp.analysis import USER, Analysis
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.pipeline.base import RuleBook, RuleComponent, Scorer
from spacy_clinnlp.rules.identifiers import KINDS, IdentifierRule
from spacy_clinnlp.storing import edits, groups
from spacy_clinnlp.storing.store import PHI, analysis_of, store_of
from spacy_clinnlp.text.identifiers.finder import THRESHOLD, Choices, Finder
from spacy_clinnlp.text.identifiers.lexicon import Lexicon, shipped_lexicon
from spacy_clinnlp.text.identifiers.replacing.replacer import REPLACEMENTS, Replacer, secret_key
from spacy_clinnlp.text.identifiers.tagger import Weights, shipped_weights

Teacher = Callable[[Iterable[Example], Lexicon, Weights, int], Weights]

_DEFAULTS = {
    "replacement": "mask",
    "shift_dates": False,
    "day_first": False,
    "kinds": KINDS,
    "threshold": THRESHOLD,
}
_FILES = {"state": "state.json", "lexicon": "lexicon.npz", "tagger": "tagger.npz"}


class Redactor(RuleComponent[IdentifierRule]):
    """Finds the identifiers of HIPAA's Safe Harbor list, and writes the text with each one replaced.

    Reads the text, and `doc._.known_identifiers` and `doc._.patient_id` if they are set. Writes
    `doc.spans["phi"]` and `doc._.redacted`; `doc.text` still holds the original.

    Patterns find what a form or a label settles, and a small tagger judges every other word by its context.
    It can miss a name that is also an ordinary word, a business with an everyday name, and whatever
    identifies a person by description ("the mayor"). It can mask an eponym or a brand that it does not know.

    >>> import spacy
    >>> nlp = spacy.blank("en")
    >>> _ = nlp.add_pipe("clinnlp_redact", config={"replacement": "tag"})
    >>> nlp("Mr. Parkinson has Parkinson disease, seen 3/14/21.")._.redacted
    'Mr. [NAME] has Parkinson disease, seen [DATE].'
    """

    kind = "identifiers"
    schema = IdentifierRule
    # Our pipelines blank these in the config that they save, because a term may be an identifier.
    private_settings = ("always_mask",)

    # The tagger's array operations cost less for each text in a larger batch.
    most_docs = 64

    def __init__(
        self,
        name: str,
        book: RuleBook,
        rules: Mapping[str, Any],
        scorer: Scorer | None = None,
        teacher: Teacher | None = None,
        **settings: Any,
    ) -> None:
        self._lexicon, self._weights = shipped_lexicon(), shipped_weights()
        super().__init__(name, book, rules, scorer)
        self._teacher = teacher
        self._choices = Choices()
        self._settings: dict[str, Any] = dict(_DEFAULTS)
        self.configure(**settings)
        self._configured_settings = dict(self._settings)

    @property
    def labels(self) -> tuple[str, ...]:
        return KINDS

    @property
    def threshold(self) -> float:
        return self._choices.threshold

    def compile(self, rules: Mapping[str, IdentifierRule]) -> None:
        self._finder = Finder(rules, self._lexicon, self._weights)

    def configure(
        self,
        *,
        replacement: str | None = None,
        shift_dates: bool | None = None,
        day_first: bool | None = None,
        kinds: Sequence[str] | None = None,
        threshold: float | None = None,
        always_mask: Iterable[str] = (),
        never_mask: Iterable[str] = (),
    ) -> None:
        """Change the settings that are given, and add to the two lists of terms."""
        given = zip(_DEFAULTS, (replacement, shift_dates, day_first, kinds, threshold), strict=True)
        settings: dict[str, Any] = self._settings | {
            name: value for name, value in given if value is not None
        }
        settings["kinds"] = _as_list(settings["kinds"])
        self._check_choices("kind", settings["kinds"], KINDS)
        self._check_choices("replacement", [settings["replacement"]], REPLACEMENTS)
        if not settings["kinds"]:
            raise InputError(f"{self.name}: 'kinds' is empty, so nothing would be redacted.")
        if not 0 < settings["threshold"] < 1:
            raise InputError(f"{self.name}: 'threshold' must lie between 0 and 1. A lower one masks more.")
        replacer = Replacer(settings["replacement"], settings["shift_dates"], settings["day_first"])
        if replacer.moves_dates:
            secret_key()
        try:
            self._choices.always.add(_as_list(always_mask))
            self._choices.never.add(_as_list(never_mask))
        except ValueError as error:
            raise InputError(f"{self.name}: {error}.") from None
        self._settings, self.replacer = settings, replacer
        self._choices = replace(
            self._choices,
            threshold=settings["threshold"],
            kinds=frozenset(settings["kinds"]),
            moves_dates=replacer.moves_dates,
        )

    def _check_choices(self, what: str, values: Iterable[str], choices: Sequence[str]) -> None:
        for value in values:
            if value not in choices:
                raise InputError(f"{self.name}: unknown {what} '{value}'. Choose from {', '.join(choices)}.")

    def take(self, doc: Doc) -> Analysis:
        analysis = analysis_of(doc)
        analysis.known_identifiers = _as_list(_told(doc, "known_identifiers"))
        analysis.patient_id = "".join(_as_list(_told(doc, "patient_id")))
        if analysis.identifiers is None and PHI in doc.spans.data:
            edits.take_identifiers(analysis, (), groups.ranges_of(doc, doc.spans[PHI]))
        return analysis

    def read(self, analyses: Sequence[Analysis]) -> None:
        try:
            for analysis, found in zip(analyses, self._finder.find(analyses, self._choices), strict=True):
                own = [one for one in analysis.identifiers or () if one.origin == USER]
                analysis.identifiers = self.replacer.replaced(analysis, found, self._lexicon)
                if own:
                    edits.add_identifiers(analysis, own)
        except InputError:
            raise
        except Exception as error:
            # Python's own messages quote the value at fault, which may be an identifier.
            raise RuntimeError(f"{self.name} failed on this text ({type(error).__name__})") from None

    def write(self, analysis: Analysis, doc: Doc) -> None:
        store_of(doc).show(PHI, [(one.start, one.end, one.kind) for one in analysis.identifiers or ()])

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        teach: bool = False,
        words: int = 600_000,
    ) -> None:
        """With `teach`, the tagger learns the examples' `doc.spans["phi"]`, reading about `words` words."""
        if teach:
            if self._teacher is None:
                raise InputError(f"{self.name} was copied on its own. Teach it inside its pipeline.")
            self._weights = self._teacher(get_examples(), self._lexicon, self._weights, words)
            self.compile(self.rules)

    def get_state(self) -> dict[str, Any]:
        return super().get_state() | {
            "settings": self._settings,
            "configured_settings": self._configured_settings,
            "always_mask": self._choices.always.digests(),
            "never_mask": self._choices.never.digests(),
        }

    def set_state(self, state: dict[str, Any]) -> None:
        super().set_state(state)
        self._choices.always.add_digests(state["always_mask"])
        self._choices.never.add_digests(state["never_mask"])
        # As with rules, a setting given at loading wins over the saved one.
        saved = _DEFAULTS | state["configured_settings"]
        overrides = {
            name: value for name, value in self._configured_settings.items() if value != saved.get(name)
        }
        self.configure(**(state["settings"] | overrides))

    def _load(self, state: bytes, lexicon: bytes, tagger: bytes | None = None) -> Self:
        # A tagger fits only the lexicon that it learnt with. Version 0.1 saved none, so it gets both of ours.
        if tagger is not None and (tagger, lexicon) != (self._weights.data, self._lexicon.data):
            try:
                self._lexicon, self._weights = Lexicon(lexicon), Weights(tagger)
            except ValueError:
                raise InputError(f"{self.name}: lexicon.npz or tagger.npz is damaged.") from None
            self.compile(self.rules)
        return super().from_bytes(state)

    def _parts(self) -> dict[str, bytes]:
        return {"state": super().to_bytes(), "lexicon": self._lexicon.data, "tagger": self._weights.data}

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps(self._parts())

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        return self._load(**srsly.msgpack_loads(data))

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        for part, data in self._parts().items():
            Path(path, _FILES[part]).write_bytes(data)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        files = {part: Path(path, name) for part, name in _FILES.items()}
        return self._load(
            **{part: file.read_bytes() for part, file in files.items() if part != "tagger" or file.exists()}
        )

    def __reduce__(self) -> tuple[Any, ...]:
        # The finder remembers the words that it has met, so it must not be pickled.
        return _restore, (self.name, self.to_bytes())


def _restore(name: str, data: bytes) -> Redactor:
    return Redactor(name, RuleBook(), {}).from_bytes(data)


def _told(doc: Doc, name: str) -> Any:
    """`doc._.<name>`, or None if it is not set. `doc._` is slow, and would store a copy of the default."""
    user_data: dict[Any, Any] = doc.user_data
    return user_data.get(("._.", name, None, None))


def _as_list(values: Any) -> list[str]:
    """One value or several, as text. A blank cell of a table is None or NaN, and a number may be a float."""
    several = values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    present = [value for value in several if value is not None and value == value]
    return [
        str(int(value) if isinstance(value, float) and value.is_integer() else value) for value in present
    ]
