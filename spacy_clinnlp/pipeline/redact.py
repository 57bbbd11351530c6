"""The component that finds identifiers and writes the text without them."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import srsly
from spacy.tokens import Doc

from spacy_clinnlp.analysis import PLACEHOLDER, USER, Analysis, Identifier
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.pipeline.base import RuleBook, RuleComponent
from spacy_clinnlp.rules.identifiers import KINDS, IdentifierRule
from spacy_clinnlp.storing import edits, groups
from spacy_clinnlp.storing.store import PHI, analysis_of, store_of
from spacy_clinnlp.text.identifiers.finder import Finder, Found
from spacy_clinnlp.text.identifiers.lexicon import Lexicon, shipped_lexicon
from spacy_clinnlp.text.identifiers.terms import TermList

KEY_VARIABLE = "CLINNLP_KEY"
REPLACEMENTS = ("mask", "tag", "surrogate")


class Redactor(RuleComponent[IdentifierRule]):
    """Finds the identifiers of HIPAA's Safe Harbor list, and writes the text with each one replaced.

    Reads the text, and `doc._.known_identifiers` and `doc._.patient_id` if they are set. Writes
    `doc.spans["phi"]` and `doc._.redacted`; `doc.text` still holds the original.

    It can miss a name that is also an ordinary word when neither case nor context shows it, a short number
    with no label, and whatever identifies a person by description ("the mayor"). It can mask an eponym or a
    brand that it does not know.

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

    def __init__(self, name: str, book: RuleBook, rules: Mapping[str, Any], **settings: Any) -> None:
        self._lexicon = shipped_lexicon()
        super().__init__(name, book, rules)
        self._always, self._never = TermList(), TermList()
        self._settings: dict[str, Any] = {}
        self.configure(**settings)
        self._configured_settings = dict(self._settings)

    @property
    def labels(self) -> tuple[str, ...]:
        return KINDS

    def compile(self, rules: Mapping[str, IdentifierRule]) -> None:
        self._finder = Finder(rules.values(), self._lexicon)

    def configure(
        self,
        *,
        replacement: str | None = None,
        shift_dates: bool | None = None,
        day_first: bool | None = None,
        kinds: Sequence[str] | None = None,
        always_mask: Iterable[str] = (),
        never_mask: Iterable[str] = (),
    ) -> None:
        """Change the settings that are given, and add to the two lists of terms."""
        given = {
            "replacement": replacement,
            "shift_dates": shift_dates,
            "day_first": day_first,
            "kinds": kinds,
        }
        settings: dict[str, Any] = self._settings | {
            name: value for name, value in given.items() if value is not None
        }
        settings["kinds"] = _as_list(settings.get("kinds", KINDS))
        self._check_choices("kind", settings["kinds"], KINDS)
        self._check_choices("replacement", [settings.get("replacement", "mask")], REPLACEMENTS)
        if not settings["kinds"]:
            raise InputError(f"{self.name}: 'kinds' is empty, so nothing would be redacted.")
        if _needs_key(settings):
            _secret_key()
        try:
            self._always.add(_as_list(always_mask))
            self._never.add(_as_list(never_mask))
        except ValueError as error:
            raise InputError(f"{self.name}: {error}.") from None
        self._settings = settings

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
        for analysis in analyses:
            own = [one for one in analysis.identifiers or () if one.origin == USER]
            analysis.identifiers = self._identifiers(analysis)
            if own:
                edits.add_identifiers(analysis, own)

    def write(self, analysis: Analysis, doc: Doc) -> None:
        store_of(doc).show(PHI, [(one.start, one.end, one.kind) for one in analysis.identifiers or ()])

    def _identifiers(self, analysis: Analysis) -> list[Identifier]:
        try:
            found = self._finder.find(
                analysis.written_words,
                kinds=self._settings["kinds"],
                known=analysis.known_identifiers,
                always=self._always,
                never=self._never,
            )
            replacements = self._replacements(analysis, found) if found else ()
        except InputError:
            raise
        except Exception as error:
            # Python's own messages quote the value at fault, which may be an identifier.
            raise RuntimeError(f"{self.name} failed on this text ({type(error).__name__})") from None
        return [Identifier(*place, new, "rules") for place, new in zip(found, replacements, strict=True)]

    def _replacements(self, analysis: Analysis, found: list[Found]) -> list[str]:
        text = analysis.text
        mode = self._settings.get("replacement")
        plain = [f"[{kind.upper()}]" if mode == "tag" else PLACEHOLDER for _, _, kind in found]
        if not _needs_key(self._settings):
            return plain
        from spacy_clinnlp.text.identifiers.replacing import shifting, surrogates

        key = _secret_key()
        patient = analysis.patient_id.strip()
        # With no patient, each text has its own offset: one known date then gives away no other text's.
        days = surrogates.date_offset(key, patient or text)
        dates = [text[start:end] for start, end, kind in found if kind == "date"]
        habits = shifting.habits_of(dates, day_first=self._settings.get("day_first", False))
        for position, (start, end, kind) in enumerate(found):
            if kind == "date":
                plain[position] = shifting.shift(text[start:end], days, habits) or plain[position]
            elif mode == "surrogate":
                plain[position] = (
                    surrogates.surrogate(text[start:end], kind, key, self._lexicon) or plain[position]
                )
        return plain

    def get_state(self) -> dict[str, Any]:
        return super().get_state() | {
            "settings": self._settings,
            "configured_settings": self._configured_settings,
            "always_mask": self._always.digests(),
            "never_mask": self._never.digests(),
        }

    def set_state(self, state: dict[str, Any]) -> None:
        super().set_state(state)
        self._always.add_digests(state["always_mask"])
        self._never.add_digests(state["never_mask"])
        # As with rules, a setting given at loading wins over the saved one.
        saved = state["configured_settings"]
        overrides = {
            name: value for name, value in self._configured_settings.items() if value != saved.get(name)
        }
        self.configure(**(state["settings"] | overrides))

    def _load(self, state: bytes, lexicon: bytes) -> Self:
        if lexicon != self._lexicon.data:
            self._lexicon = Lexicon(lexicon)
            self.compile(self.rules)
        return super().from_bytes(state)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps({"state": super().to_bytes(), "lexicon": self._lexicon.data})

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        return self._load(**srsly.msgpack_loads(data))

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        Path(path, "state.json").write_bytes(super().to_bytes())
        Path(path, "lexicon.npz").write_bytes(self._lexicon.data)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        return self._load(Path(path, "state.json").read_bytes(), Path(path, "lexicon.npz").read_bytes())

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


def _needs_key(settings: Mapping[str, Any]) -> bool:
    return bool(settings.get("shift_dates")) or settings.get("replacement") == "surrogate"


def _secret_key() -> bytes:
    """Read anew each time, so that no object holds it when it is saved."""
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not key:
        raise InputError(
            f"Surrogates and shifted dates need a secret key: set the environment variable {KEY_VARIABLE}."
        )
    return key.encode(errors="surrogateescape")
