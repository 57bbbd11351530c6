"""Training text for the shipped chunker: a treebank's shorter sentences, and invented ones from reports."""

import random
import tomllib
from collections.abc import Iterator
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from spacy_clinnlp.corpus.conll import chunked_doc
from spacy_clinnlp.corpus.gold_tokens import read_examples

# Reports have few long sentences, and leaving them out halves the memory that training takes.
_LONGEST_SENTENCE = 32
_CAPITALS_SHARE = 0.08
_SYLLABLES = (
    "al an ar ber bo cha da del en far gu ha is ka ley lin ma mor na o per ri ro sen son ta ton vi wel"
)


def report_style_examples(path: Path | None, invented: int, nlp: Language) -> Iterator[Example]:
    rng = random.Random(0)
    docs = [
        example.reference for example in read_examples(path, False, nlp) if len(example) <= _LONGEST_SENTENCE
    ]
    docs += invent_sentences(nlp.vocab, invented, rng)
    rng.shuffle(docs)
    for doc in docs:
        gold = _in_capitals(doc) if rng.random() < _CAPITALS_SHARE else doc
        # Training reads the gold side alone.
        yield Example(gold, gold)


def _in_capitals(doc: Doc) -> Doc:
    chunks = [(span.start, span.end, span.label_) for span in doc.spans["chunks"]]
    words, tags, spaces = zip(*((t.text.upper(), t.tag_, bool(t.whitespace_)) for t in doc), strict=True)
    return chunked_doc(doc.vocab, words, tags, chunks, list(spaces))


def invent_sentences(vocab: Vocab, count: int, rng: random.Random) -> Iterator[Doc]:
    grammar = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))

    def expand(name: str) -> Iterator[str]:
        if name == "proper":
            yield "".join(rng.choices(_SYLLABLES.split(), k=rng.randint(2, 3))).title() + "/NNP"
        elif name in grammar["words"]:
            [(tag, words)] = grammar["words"][name].items()
            yield f"{rng.choice(words.split())}/{tag}"
        else:
            for part in rng.choice(grammar["phrases"][name]).replace("]", " ]").split():
                yield from expand(part[1:-1]) if part.startswith("<") else [part]

    for _ in range(count):
        words: list[str] = []
        tags, chunks, opened = [], [], (0, "")
        for part in expand("sentence"):
            if part.startswith("["):
                opened = len(words), part[1:]
            elif part == "]":
                chunks.append((opened[0], len(words), opened[1]))
            else:
                word, tag = part.rsplit("/", 1)
                is_first = not words or words[-1] == ":"
                words.append(word[0].upper() + word[1:] if is_first and rng.random() < 0.9 else word)
                tags.append(tag)
        yield chunked_doc(vocab, words, tags, chunks)
