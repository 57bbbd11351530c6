"""English with a fast tokenizer, and a pipeline that saves no word of the reports that it has read."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import srsly
from spacy import util
from spacy.lang.en import English, EnglishDefaults
from spacy.language import Language
from spacy.strings import StringStore
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_clinnlp.analysis import Analysis
from spacy_clinnlp.storing.store import attach
from spacy_clinnlp.words import WORD

# Enough for the vocabulary of long notes, and a bound on the memory that one-off identifiers can take.
_CACHED_CHUNKS = 50_000


class ClinicalTokenizer(Tokenizer):
    """Cuts on one linear pattern. spaCy's affix search is quadratic, and special cases defeat its cache."""

    def __call__(self, string: str) -> Doc:
        doc = Tokenizer.__call__(self, string)
        # `doc.text` would join the text anew from the tokens.
        attach(doc, Analysis(string))
        return doc

    def find_infix(self, string: str) -> Any:
        # spaCy's makes a list, and on one huge chunk the garbage collector then goes over it again and again.
        return self.infix_finditer(string) if self.infix_finditer else ()


@util.registry.tokenizers("clinnlp.Tokenizer.v1")
def create_tokenizer() -> Any:
    def build(nlp: Language) -> Tokenizer:
        return ClinicalTokenizer(nlp.vocab, infix_finditer=WORD.finditer, max_cache_size=_CACHED_CHUNKS)

    return build


class ClinicalDefaults(EnglishDefaults):
    config = util.load_config_from_str('[nlp]\n[nlp.tokenizer]\n@tokenizers = "clinnlp.Tokenizer.v1"\n')


class ClinicalEnglish(English):
    """The language `en_clinnlp`. spaCy saves every word that a pipeline has seen; this one does not."""

    lang = "en_clinnlp"
    Defaults = ClinicalDefaults

    def create_pipe(self, factory_name: str, name: str | None = None, **options: Any) -> Any:
        pipe = super().create_pipe(factory_name, name, **options)
        # spaCy saves every setting in config.cfg, and these ones may list identifiers.
        for setting in getattr(pipe, "private_settings", ()):
            self.get_pipe_config(name or factory_name)[setting] = []
        return pipe

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        exclude = list(exclude)
        super().to_disk(path, exclude=[*exclude, "strings"])
        if not {"vocab", "strings"}.intersection(exclude):
            self._own_strings().to_disk(Path(path, "vocab", "strings.json"))

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        exclude = list(exclude)
        parts = srsly.msgpack_loads(super().to_bytes(exclude=[*exclude, "strings"]))
        if not {"vocab", "strings"}.intersection(exclude):
            vocab = srsly.msgpack_loads(parts["vocab"])
            parts["vocab"] = srsly.msgpack_dumps({"strings": self._own_strings().to_bytes(), **vocab})
        return srsly.msgpack_dumps(parts)

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self.config.to_str(), self.to_bytes())

    def _own_strings(self) -> StringStore:
        """The strings that the pipeline needs: its components' labels and the words that have vectors."""
        labels = [label for _, pipe in self.components for label in getattr(pipe, "labels", ())]
        return StringStore([*labels, *_vector_words(self.vocab)])


def _vector_words(vocab: Vocab) -> list[str]:
    return [vocab.strings[key] for key in vocab.vectors.key2row if key in vocab.strings]


def _restore(config: str, state: bytes) -> Language:
    return util.load_model_from_config(util.load_config_from_str(config)).from_bytes(state)
