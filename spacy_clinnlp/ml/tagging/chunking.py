"""A chunk tagger, and the POS tagger that stands in where the text has no tags."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from spacy.strings import get_string_id

from spacy_clinnlp.ml.tagging.iob import TagSet
from spacy_clinnlp.ml.tagging.spelling import Spelling
from spacy_clinnlp.ml.tagging.tagger import Tagger, TaggerSettings
from spacy_clinnlp.ml.tagging.windows import Sequences, Windows, select

CHUNK_SETTINGS = TaggerSettings(
    features=(
        "lower", "tag", "tag tag", "tag tag tag", "lower[-1] lower[0]", "lower[0] lower[1]",
        "lower[0] tag[0]", "lower[0] tag[-1]", "lower[0] tag[1]", "lower[-1] tag[0]", "lower[1] tag[0]",
        "suffix2[0]", "suffix3[-1]", "suffix3[0]", "suffix3[1]", "shape[0]",
    ),
    min_count=2,
)  # fmt: skip
POS_SETTINGS = TaggerSettings(
    features=(
        "lower", "word[0]", "lower[-1] lower[0]", "lower[0] lower[1]", "prefix1[0]", "prefix3[0]",
        "suffix1[0]", "suffix2[0]", "suffix3[0]", "suffix4[0]", "suffix2[-1]", "suffix2[1]",
        "shape[0]", "shape[-1] shape[0]", "shape[0] shape[1]",
    ),
    min_count=2,
    epochs=6,
)  # fmt: skip
_FOLDS = 4


class Sentences(NamedTuple):
    """Words in sentences of the given `lengths`. `tags` are spaCy's ids of POS tags, or 0 for none."""

    lengths: np.ndarray
    spelling: Spelling
    tags: np.ndarray


class Chunks(NamedTuple):
    """Ranges of words, with indices into `ChunkModel.kinds`, and the POS tags that they were found from."""

    starts: np.ndarray
    ends: np.ndarray
    kinds: np.ndarray
    tags: np.ndarray


class ChunkModel:
    def __init__(self, chunks: Tagger, pos: Tagger | None, needs_tags: bool = False) -> None:
        self.chunks, self.pos, self.needs_tags = chunks, pos, needs_tags
        self._tag_set = TagSet(chunks.labels)
        self.kinds = self._tag_set.kinds
        self._tag_ids = _ids_of(pos.labels if pos else [])
        self._known_tags = np.sort(self._tag_ids)

    def predict(self, sentences: Sentences) -> Chunks:
        """A tag that is missing, or that training never saw, is replaced by the POS tagger's own."""
        lengths, spelling, tags = sentences
        names = self.chunks.windows.names
        is_known = np.ones(len(tags), bool)
        if self.pos:
            is_known = self._known_tags.take(self._known_tags.searchsorted(tags), mode="clip") == tags
        if self.pos and not is_known.all():
            columns = spelling.columns({*names, *self.pos.windows.names})
            tags = np.where(is_known, tags, self._tag_ids[self.pos.predict(Sequences(lengths, columns))])
        else:
            columns = spelling.columns(names)
        if not (self.pos or self.needs_tags):
            # Training saw no tag, so those of the text would be features with no weights.
            tags = np.zeros_like(tags)
        labels = self.chunks.predict(Sequences(lengths, {**columns, "tag": tags}))
        return Chunks(*self._tag_set.spans(labels, lengths), tags)

    def get_state(self) -> dict[str, Any]:
        pos = self.pos and self.pos.get_state()
        return {"chunks": self.chunks.get_state(), "pos": pos, "needs_tags": self.needs_tags}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> "ChunkModel":
        pos = state["pos"] and Tagger.from_state(state["pos"])
        return cls(Tagger.from_state(state["chunks"]), pos, state["needs_tags"])


def _ids_of(tags: Sequence[str]) -> np.ndarray:
    return np.array([get_string_id(tag) for tag in tags], np.uint64)


def train_chunk_model(
    sentences: Sentences,
    pos_tags: Sequence[str],
    chunk_tags: Sequence[str],
    settings: TaggerSettings,
    pos_settings: TaggerSettings | None,
) -> ChunkModel:
    """`pos_tags` name each word's tag. With none, or with no `pos_settings`, no POS tagger is trained."""
    from spacy_clinnlp.ml.tagging.training import train_tagger

    lengths, spelling, _ = sentences
    columns = {
        **spelling.columns(Windows(settings.features, settings.window).names),
        "tag": _ids_of(pos_tags),
    }
    if pos_settings is None or len(set(pos_tags)) < 2:
        chunks = train_tagger(Sequences(lengths, columns), chunk_tags, settings)
        return ChunkModel(chunks, None, needs_tags=any(pos_tags) and "tag" in chunks.windows.names)

    words = spelling.columns(Windows(pos_settings.features, pos_settings.window).names)
    gold = np.array(pos_tags)

    def part(chosen: np.ndarray) -> tuple[Sequences, np.ndarray]:
        items = select(lengths, chosen)
        return Sequences(lengths[chosen], {name: column[items] for name, column in words.items()}), items

    # The chunker also learns from tags guessed for unseen text, so that it knows how far to trust them.
    guessed, numbers = columns["tag"].copy(), np.arange(len(lengths))
    for held_out in np.array_split(numbers, _FOLDS):
        (rest, known), (unseen, items) = part(np.setdiff1d(numbers, held_out)), part(held_out)
        if len(set(gold[known])) > 1:
            tagger = train_tagger(rest, gold[known].tolist(), pos_settings)
            guessed[items] = _ids_of(tagger.labels)[tagger.predict(unseen)]
    both = {name: np.tile(column, 2) for name, column in columns.items()}
    both["tag"][len(guessed) :] = guessed
    doubled = settings.changed({"min_count": 2 * settings.min_count - 1}, "")
    chunks = train_tagger(Sequences(np.tile(lengths, 2), both), [*chunk_tags, *chunk_tags], doubled)
    return ChunkModel(chunks, train_tagger(Sequences(lengths, words), pos_tags, pos_settings))
