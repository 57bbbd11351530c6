"""The `clinnlp_linker` component."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Protocol

from spacy.strings import get_string_id
from spacy.tokens import Doc, Span

from spacy_clinnlp import attrs
from spacy_clinnlp.analysis import PLACEHOLDER
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.pipeline.base import Component
from spacy_clinnlp.pipeline.batches import ManyAtOnce
from spacy_clinnlp.storing.groups import spans_at
from spacy_clinnlp.storing.store import analysis_of, store_of
from spacy_clinnlp.text.linking.concept_names import marks_of, plain_words

Candidate = dict[str, Any]
Place = tuple[int, int]
Concepts = dict[str, list[str]]
_CACHED_SEARCHES = 20_000


class RemoteSource(Protocol):
    def resolve(self, names: Iterable[str]) -> Mapping[str, tuple[str, str] | None]: ...


class Linker(ManyAtOnce, Component):
    """Writes `span.kb_id_` and `span._.candidates` on `doc.ents` and on the groups in `span_groups`.

    It reads each span's text, and a finding's side and label. A span gets no id if its best score is under
    `threshold` or is shared by two concepts. It judges by spelling, so it misses a synonym that the
    vocabulary lacks and that shares no word with those it has. A span that overlaps an identifier is skipped.

    >>> import spacy
    >>> nlp = spacy.blank("en")
    >>> nlp.add_pipe("entity_ruler").add_patterns([{"label": "DISEASE", "pattern": "type II diabetes"}])
    >>> nlp.add_pipe("clinnlp_linker").add_concepts({"D1": ["type 1 diabetes"], "D2": ["diabetes, type 2"]})
    >>> nlp("Known type II diabetes.").ents[0].kb_id_
    'D2'
    """

    # The concepts are saved with the pipeline, and the paths that they came from are not.
    private_settings = ("vocabulary",)

    def __init__(
        self,
        name: str,
        *,
        paths: Sequence[str],
        read: Callable[[Path], Concepts],
        span_groups: Sequence[str],
        threshold: float,
        candidates: int,
        remote: RemoteSource | None,
    ) -> None:
        super().__init__(name)
        if not 0 <= threshold <= 1 or candidates < 1:
            raise InputError(f"{name}: threshold must be from 0 to 1, and candidates 1 or more.")
        self.span_groups, self.threshold, self.candidates = tuple(span_groups), threshold, candidates
        self.remote = remote
        if not remote:
            # Only a remote source gains from batches.
            self.most_docs = 1
        self.concepts: Concepts = {}
        self._paths_digest = get_string_id("\n".join(paths))
        # A saved pipeline is built from its config before it is loaded, and by then the file may be gone.
        self._missing = [path for path in paths if not Path(path).exists()]
        for path in paths if not self._missing else ():
            self.add_concepts(read(Path(path)))

    def add_concepts(self, concepts: Mapping[str, Sequence[str]]) -> None:
        """Add each id's name and synonyms."""
        for key, names in concepts.items():
            if isinstance(names, str) or not any(map(plain_words, names)):
                raise InputError(f"{self.name}: concept {key} needs a list of names with a letter or digit.")
            self.concepts[key] = list(dict.fromkeys([*self.concepts.get(key, ()), *names]))
        self.__dict__.pop("_search", None)

    def search(self, text: str, side: str = "") -> list[Candidate]:
        """The ranked candidates for any text, each with its `id`, `name`, `score` and `source`."""
        return [
            {"id": key, "name": self.concepts[key][0], "score": score, "source": "vocabulary"}
            for key, score in self._search(text, side)
        ]

    def choose(self, candidates: Sequence[Candidate]) -> str:
        """The id of the first candidate, or "" if that is under the threshold or level with the second."""
        is_tied = len(candidates) > 1 and candidates[0]["score"] == candidates[1]["score"]
        return candidates[0]["id"] if self._clears(candidates) and not is_tied else ""

    @cached_property
    def _search(self) -> Callable[[str, str], list[tuple[str, float]]]:
        if not self.concepts:
            return lambda text, side: []
        from spacy_clinnlp.text.linking.concept_index import ConceptIndex

        index, keys = ConceptIndex(list(self.concepts.values())), list(self.concepts)
        # One more than is shown, to see a tie.
        limit = self.candidates + 1
        return lru_cache(_CACHED_SEARCHES)(
            lambda text, side: [(keys[concept], score) for concept, score in index.search(text, side)[:limit]]
        )

    def annotate(self, docs: Sequence[Doc]) -> None:
        self._check_ready(docs)
        links, unresolved = [], []
        for doc in docs:
            store_of(doc).take_edits()
            spans = [*doc.ents, *(span for key in self.span_groups for span in attrs.read_spans(doc, key))]
            labels = {_place(span): span.label_ for span in attrs.read_spans(doc, "findings")}
            found = {}
            for key, span in {_place(span): span for span in spans}.items():
                is_private = _overlaps_identifier(span)
                found[key] = [] if is_private else self._candidates_of(span, labels.get(key))
                if not is_private and not self._clears(found[key]):
                    unresolved.append((span.text, found[key]))
            links.append(found)
        if self.remote:
            answers = self.remote.resolve(text for text, _ in unresolved)
            for text, candidates in unresolved:
                if answer := answers[text]:
                    candidates.insert(
                        0, {"id": answer[0], "name": answer[1], "score": 1.0, "source": "wikidata"}
                    )
        for doc, found in zip(docs, links, strict=True):
            self._write(doc, found)

    def _check_ready(self, docs: Sequence[Doc]) -> None:
        self._check_files()
        if not self.concepts and not self.remote:
            raise InputError(f'{self.name} has no concepts: give it config={{"vocabulary": "FILE"}}.')
        if self.remote and any(analysis_of(doc).identifiers is None for doc in docs):
            raise InputError(
                f"{self.name} needs clinnlp_redact before it, to keep identifiers off the network."
            )

    def _check_files(self) -> None:
        if self._missing:
            raise InputError(f"{self._missing[0]}: the vocabulary of {self.name} does not exist.")

    def _candidates_of(self, span: Span, label: str | None) -> list[Candidate]:
        """From the first of these to name a concept: the text with its side, the text, a finding's label."""
        side = attrs.mention_of(span).side or ""
        texts = [span.text]
        if label:
            texts.append(label.replace("_", " "))
        for text in texts:
            if side and "side" not in marks_of(plain_words(text)):
                sided = self.search(f"{side} {text}")
                if self._clears(sided) and "side" in marks_of(plain_words(sided[0]["name"])):
                    return sided
            if self._clears(candidates := self.search(text, side)):
                return candidates
        return self.search(span.text, side)

    def _clears(self, candidates: Sequence[Candidate]) -> bool:
        return bool(candidates) and candidates[0]["score"] >= self.threshold

    def _write(self, doc: Doc, found: Mapping[Place, list[Candidate]]) -> None:
        store, changes = store_of(doc), {}
        for (start, end), candidates in found.items():
            mention = store.mention_for(spans_at(doc, [(start, end, "")])[0])
            changes[start, end] = mention.kb_id, self.choose(candidates)
            mention.candidates, mention.kb_id = candidates[: self.candidates], changes[start, end][1]

        def id_of(span: Span) -> str:
            # Where we have none, another linker's id stays, and ours from an earlier run goes.
            earlier, chosen = changes[_place(span)]
            return chosen or ("" if span.kb_id_ == earlier else span.kb_id_)

        for entity in doc.ents:
            chosen = id_of(entity)
            for token in entity:
                token.ent_kb_id_ = chosen
        for key in self.span_groups:
            for place, span in enumerate(attrs.read_spans(doc, key)):
                span.kb_id_ = id_of(span)
                doc.spans[key][place] = span

    def get_state(self) -> dict[str, Any]:
        self._check_files()
        return {"concepts": self.concepts, "paths_digest": self._paths_digest}

    def set_state(self, state: dict[str, Any]) -> None:
        # A vocabulary that is named at load time takes the place of the saved one.
        if self._paths_digest in (0, state["paths_digest"]):
            self.concepts, self._missing = {}, []
            self.add_concepts(state["concepts"])

    def __getstate__(self) -> dict[str, Any]:
        # The cache holds the words of reports.
        return {name: value for name, value in self.__dict__.items() if name != "_search"}


def _place(span: Span) -> Place:
    return span.start_char, span.end_char


def _overlaps_identifier(span: Span) -> bool:
    return bool(store_of(span.doc).analysis.identifiers_in(*_place(span))) or PLACEHOLDER in span.text
