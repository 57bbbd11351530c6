"""A user's own marked passages: reading them as examples, and teaching them to the tagger."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from spacy.language import Language
from spacy.training import Example

from spacy_clinnlp.corpus.identifiers.marked import (
    OPTIONAL,
    PASSAGES,
    from_spans,
    read_passages,
    spans_of,
    text_of,
)
from spacy_clinnlp.corpus.store import read_docs
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.rules.identifiers import KINDS
from spacy_clinnlp.storing.store import PHI
from spacy_clinnlp.text.identifiers.lexicon import Lexicon
from spacy_clinnlp.text.identifiers.tagger import Weights

Spans = list[tuple[int, int, str]]


def holds_passages(path: Path) -> bool:
    """Whether a path is a text file of marked passages, or a folder of such files and no `.spacy` corpus."""
    if path.is_dir():
        return any(path.glob("*.txt")) and not any(path.glob("*.spacy"))
    return path.suffix.lower() == ".txt"


def marked_texts(path: Path) -> list[tuple[str, Spans]]:
    texts = [(text_of(passage), spans_of(passage)) for passage in read_passages(path)]
    if not any(spans for _, spans in texts):
        raise InputError(f"{path}: no identifier is marked. Write each one as [[kind|text]].")
    return texts


def read_examples(path: Path | None, nlp: Language) -> Iterator[Example]:
    """Marked passages, or a `.spacy` corpus whose Docs have `doc.spans["phi"]`."""
    if path is None:
        raise InputError("Give the marked passages with --paths.train and --paths.dev.")
    if not holds_passages(Path(path)):
        yield from (Example(nlp.make_doc(doc.text), doc) for doc in read_docs(Path(path), nlp.vocab))
        return
    for text, spans in marked_texts(Path(path)):
        gold = nlp.make_doc(text)
        found = (gold.char_span(*span, alignment_mode="expand") for span in spans)
        gold.spans[PHI] = [span for span in found if span]
        yield Example(nlp.make_doc(text), gold)


def spans_in(example: Example) -> Spans:
    spans = [(span.start_char, span.end_char, span.label_) for span in example.reference.spans.get(PHI, ())]
    if any(kind not in (*KINDS, OPTIONAL) for _, _, kind in spans):
        raise InputError(
            f'Label each span in doc.spans["{PHI}"] with one of {", ".join(KINDS)} or {OPTIONAL}.'
        )
    return spans


def taught_weights(examples: Iterable[Example], lexicon: Lexicon, start: Weights, words: int) -> Weights:
    from spacy_clinnlp.corpus.identifiers.learning import learn_more

    # A Doc with no such group was never marked, and would teach that its identifiers are none.
    marked = [one for one in examples if PHI in one.reference.spans]
    private = [from_spans(one.reference.text, spans_in(one)) for one in marked]
    if not any(piece.kind for passage in private for piece in passage):
        raise InputError(f'There is nothing to teach: no training Doc has a span in doc.spans["{PHI}"].')
    return learn_more(private, read_passages(PASSAGES), lexicon, start, words)
