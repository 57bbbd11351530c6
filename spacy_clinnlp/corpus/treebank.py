"""Chunks from phrase-structure trees: GENIA's XML, or Penn brackets such as CRAFT's."""

import re
import tarfile
from collections.abc import Iterator
from itertools import count, groupby
from pathlib import Path
from typing import Any, NamedTuple

from defusedxml import ElementTree
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_clinnlp.corpus.conll import chunked_doc
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.reading.sources import reading

_GENIA_TAGS = {
    "PERIOD": ".", "COMMA": ",", "COLON": ":", "LRB": "-LRB-", "RRB": "-RRB-", "LQT": "``", "RQT": "''",
    "PRPP": "PRP$", "WPP": "WP$",
}  # fmt: skip
_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_KINDS = {
    "NP": "NP", "WHNP": "NP", "NML": "NP", "NX": "NP", "QP": "NP", "NAC": "NP", "PP": "PP", "WHPP": "PP",
    "ADJP": "ADJP", "WHADJP": "ADJP", "ADVP": "ADVP", "WHADVP": "ADVP", "SBAR": "SBAR", "PRT": "PRT",
    "CONJP": "CONJP", "LST": "LST",
}  # fmt: skip
_KIND_OF_LOOSE_TAG = {"NN": "NP", "CD": "NP", "JJ": "ADJP", "VB": "VP", "MD": "VP"}
# Tags that never begin or end a chunk.
_JOINTS = frozenset([".", ",", ":", "-LRB-", "-RRB-", "``", "''", "CC", "HYPH", "SYM"])
_HEADS = ("NN", "CD", "FW", "NML")


class Tree(NamedTuple):
    """A phrase with children, or a word with its POS tag as the label."""

    label: str
    children: tuple["Tree", ...] = ()
    word: str = ""

    def leaves(self) -> list["Tree"]:
        return [self] if self.word else [leaf for child in self.children for leaf in child.leaves()]

    def is_flat(self) -> bool:
        return self.label not in ("PP", "S", "SBAR", "PRN") and all(map(Tree.is_flat, self.children))


def read_treebank(path: Path) -> list[Doc]:
    """One Doc for each tree of a file, or of the .xml, .tree and .mrg files in a tar archive."""
    vocab, docs = Vocab(), []
    for name, data in _files(path):
        is_xml = name.lower().endswith(".xml")
        try:
            trees = _xml_trees(data) if is_xml else bracketed_trees(data.decode("utf-8-sig"))
        except (ValueError, ElementTree.ParseError) as error:
            raise InputError(f"{name}: {error}") from None
        for tree in filter(_is_bracketed, trees):
            words = [_BRACKETS.get(leaf.word, leaf.word) for leaf in tree.leaves()]
            tags = [leaf.label for leaf in tree.leaves()]
            spaces = ["HYPH" not in tags[i : i + 2] for i in range(len(tags))]
            docs.append(chunked_doc(vocab, words, tags, chunks_of(tree), spaces))
    if not docs:
        raise InputError(f"{path}: holds no tree.")
    return docs


def _is_bracketed(tree: Tree) -> bool:
    """GENIA leaves the inside of some phrases unmarked, which would teach one long chunk."""
    labels = [child.label for child in tree.children if child.word]
    loose = {"NP": ("IN",), "PP": ("NN", "NNS")}.get(tree.label, ())
    return not any(label in loose for label in labels[1:]) and all(map(_is_bracketed, tree.children))


def _files(path: Path) -> Iterator[tuple[str, bytes]]:
    with reading(path):
        if not tarfile.is_tarfile(path):
            yield str(path), path.read_bytes()
            return
        with tarfile.open(path) as archive:
            for member in archive:
                if member.name.lower().endswith((".xml", ".tree", ".mrg")) and (
                    stream := archive.extractfile(member)
                ):
                    yield f"{path}/{member.name}", stream.read()


def _phrase(label: str, children: list[Tree]) -> list[Tree]:
    """The phrase, unless it held only traces."""
    return [Tree(label, tuple(children))] if children else []


def _xml_trees(data: bytes) -> list[Tree]:
    def inside(element: Any) -> list[Tree]:
        trees = []
        for child in element:
            label = child.get("cat", "")
            if child.tag != "tok":
                trees += _phrase(label, inside(child))
            elif word := (child.text or "").strip():
                trees.append(Tree(_GENIA_TAGS.get(label, label), word=word))
        return trees

    sentences = ElementTree.fromstring(data).iter("sentence")
    return [tree for sentence in sentences for tree in _phrase("", inside(sentence))]


def bracketed_trees(text: str) -> list[Tree]:
    stack: list[tuple[str, list[Tree]]] = [("", [])]
    for match in re.finditer(r"\(([^\s()]+)\s+([^\s()]+)\)|\(([^\s()]*)|\S", text, re.ASCII):
        tag, word, label = match.groups()
        if word:
            stack[-1][1].extend([Tree(tag, word=word)] if tag != "-NONE-" else [])
        elif label is not None:
            stack.append((re.split("[-=]", label)[0], []))
        elif match[0] == ")" and len(stack) > 1:
            phrase = _phrase(*stack.pop())
            stack[-1][1].extend(phrase)
        else:
            line = text.count("\n", 0, match.start()) + 1
            raise ValueError(f"line {line} is not part of a bracketed tree.")
    if len(stack) > 1:
        raise ValueError("a bracket is never closed.")
    return stack[0][1]


def chunks_of(tree: Tree) -> list[tuple[int, int, str]]:
    """Flat chunks much as in CoNLL-2000, but a possessor stays with its noun, as in "Crohn's disease".

    >>> [tree] = bracketed_trees("(S (NP (DT No) (NN mass)) (VP (VBZ is) (VP (VBN seen))) (. .))")
    >>> chunks_of(tree)
    [(0, 2, 'NP'), (2, 4, 'VP')]
    """
    tags, chunks = [leaf.label for leaf in tree.leaves()], []
    owners = list(_owners(tree, count()))
    for (kind, _), run in groupby(range(len(tags)), owners.__getitem__):
        inner = [i for i in run if tags[i] not in _JOINTS or kind == "CONJP"]
        if kind and inner:
            chunks.append((inner[0], inner[-1] + 1, kind))
    return chunks


def _owners(tree: Tree, numbers: Iterator[int], verbs: int | None = None) -> Iterator[tuple[str, int]]:
    """For each word, the kind and number of the phrase whose chunk it is in. A run of one is a chunk."""
    if tree.label == "VP":
        yield from _verb_owners(tree, numbers, verbs)
        return
    kind, number = _KINDS.get(tree.label, ""), next(numbers)
    heads = [i for i, child in enumerate(tree.children) if child.word and child.label not in _JOINTS]
    if kind == "NP":
        heads = [i for i, child in enumerate(tree.children) if child.label.startswith(_HEADS)] or heads
        # GENIA brackets "its target" as a determiner and a noun phrase.
        if len(tree.children) == 2 and tree.children[0].label in ("DT", "PRP$"):
            heads = [1]
    for i, child in enumerate(tree.children):
        is_modifier = kind in ("NP", "ADJP", "ADVP") and heads and i <= heads[-1] and child.is_flat()
        if child.word:
            yield kind or _KIND_OF_LOOSE_TAG.get(child.label[:2], ""), number
        elif is_modifier:
            yield from [(kind, number)] * len(child.leaves())
        else:
            yield from _owners(child, numbers, verbs if len(tree.children) == 1 else None)


def _verb_owners(tree: Tree, numbers: Iterator[int], verbs: int | None) -> Iterator[tuple[str, int]]:
    """Auxiliaries, the adverbs between them and an infinitive straight after them are one chunk."""
    is_verb = [child.label.startswith(("VB", "MD", "TO", "VP")) for child in tree.children]
    for i, child in enumerate(tree.children):
        is_inside = verbs is not None and any(is_verb[i:]) and child.label in ("RB", "ADVP", "CC", "HYPH")
        if (child.word and is_verb[i]) or (is_inside and child.is_flat()):
            verbs = next(numbers) if verbs is None else verbs
            yield from [("VP", verbs)] * len(child.leaves())
            continue
        if child.word:
            yield _KIND_OF_LOOSE_TAG.get(child.label[:2], ""), next(numbers)
        else:
            continues = child.label == "VP" or (child.label == "S" and child.leaves()[0].label == "TO")
            yield from _owners(child, numbers, verbs if continues else None)
        verbs = None
