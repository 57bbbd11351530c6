"""From labelled files to a training, a dev and a test corpus."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import spacy
from spacy.tokens import Doc

from spacy_clinnlp import attrs  # noqa: F401  (registers the `._.` names)
from spacy_clinnlp.corpus.conll import read_conll
from spacy_clinnlp.corpus.labelled import TableOptions, is_openi_test, read_labelled
from spacy_clinnlp.corpus.pubmed_rct import read_abstracts, read_sentences
from spacy_clinnlp.corpus.report_sections import read_sections
from spacy_clinnlp.corpus.store import RECORD, REPEATS_TRAINING, write_docs
from spacy_clinnlp.corpus.treebank import read_treebank
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.jobs.manifest import manifest_beside
from spacy_clinnlp.ml.splits import assign_parts, link_rows, rarest_labels, wording_of
from spacy_clinnlp.ml.textcat.dataset import labels_of, require_both_sides, scarce_labels, truth_of
from spacy_clinnlp.ml.textcat.settings import Decision
from spacy_clinnlp.pipeline.textcat.dataset import GROUP
from spacy_clinnlp.storing.store import analysis_of
from spacy_clinnlp.tables.records import ReadOptions
from spacy_clinnlp.tables.writing.atomic import whole_files

PARTS = ("train", "dev", "test")
# The formats other than tables.
READERS: dict[str, Callable[[Path, ReadOptions], list[Doc]]] = {
    "conll": lambda path, _: read_conll(path),
    "treebank": lambda path, _: read_treebank(path),
    "pubmed-rct": lambda path, _: read_abstracts(path),
    "pubmed-rct-sentences": lambda path, _: read_sentences(path),
    "sections": read_sections,
}

Corpus = dict[str, list[Doc]]


@dataclass(frozen=True, kw_only=True)
class SplitOptions:
    """A share applies only to a part that has no file of its own."""

    dev_share: float = 0.1
    test_share: float = 0.2
    seed: int = 0
    openi: bool = False


class _Item(NamedTuple):
    doc: Doc
    keys: list[Hashable]
    part: str


def build_corpus(
    files: Mapping[str, Sequence[Path]], data_format: str, table: TableOptions, split: SplitOptions
) -> Corpus:
    """`files` has "train", and "dev" or "test" if those are not to be cut from it."""
    if data_format == "table":
        items = _read_tables(files, table, split.openi)
    else:
        docs = [
            (doc, part)
            for part, paths in files.items()
            for path in paths
            for doc in READERS[data_format](path, table.reading)
        ]
        items = [_Item(doc, [wording_of(doc.text)], part) for doc, part in docs]
    if not any(item.part == "train" for item in items):
        raise InputError(f"{files['train'][0]}: holds no labelled text to train on.")
    given = {*files, *(["test"] if split.openi else [])}
    test_share = 0 if "test" in given else split.test_share
    shares = [0 if "dev" in given or test_share == 1 else split.dev_share, test_share]
    if sum(shares) >= 1 > test_share:
        raise InputError("--dev-share and --test-share leave nothing to train on.")
    corpus = _divide(items, [1 - sum(shares), *shares], split.seed)
    for part, share in zip(PARTS[1:], shares, strict=True):
        if (share or part in given) and not corpus[part]:
            raise InputError(
                f"There are too few distinct labelled reports or patients to fill the {part} part."
            )
    return {part: docs for part, docs in corpus.items() if docs}


def _read_tables(files: Mapping[str, Sequence[Path]], table: TableOptions, openi_split: bool) -> list[_Item]:
    nlp = spacy.blank("en_clinnlp")
    items = []
    for part, rows in zip(files, read_labelled(list(files.values()), table), strict=True):
        for report, cats, keys in rows:
            doc = nlp.make_doc(report.text)
            doc.cats = dict(cats)
            doc._.known_identifiers = list(report.identifiers)
            analysis_of(doc).extras[RECORD] = report.record
            items.append(_Item(doc, keys, "test" if openi_split and is_openi_test(report) else part))
    return items


def _divide(items: Sequence[_Item], shares: list[float], seed: int) -> Corpus:
    corpus: Corpus = {part: [item.doc for item in items if item.part == part != "train"] for part in PARTS}
    pool = [item for item in items if item.part == "train"]
    cats = [item.doc.cats for item in pool]
    labels = labels_of([item.doc.cats for item in items])
    truth = truth_of(cats, labels)
    require_both_sides(labels, truth)
    groups = link_rows([item.keys for item in pool])
    parts = assign_parts(rarest_labels(truth) if labels else [0] * len(pool), groups, shares, seed)
    for item, group, part in zip(pool, groups, parts, strict=True):
        analysis_of(item.doc).extras[GROUP] = group
        analysis_of(item.doc).extras[REPEATS_TRAINING] = PARTS[part] == "train"
        corpus[PARTS[part]].append(item.doc)
    # Only a test set that was given can overlap the rest.
    seen = {key for item in items if item.part != "test" for key in item.keys}
    for item in items:
        if item.part == "test" and not seen.isdisjoint(item.keys):
            analysis_of(item.doc).extras[REPEATS_TRAINING] = True
    return corpus


def write_corpus(corpus: Corpus, folder: Path, inputs: Sequence[Path]) -> None:
    paths = [folder / f"{part}.spacy" for part in corpus]
    # They hold the text unredacted.
    with whole_files(paths, inputs, private=paths) as drafts:
        for docs, draft in zip(corpus.values(), drafts, strict=True):
            write_docs(docs, draft)
    for part in set(PARTS) - corpus.keys():
        # One left from an earlier split would overlap the new training part.
        (folder / f"{part}.spacy").unlink(missing_ok=True)


def distribution(corpus: Corpus) -> list[list[str]]:
    """A table: a header, the number of texts in each part, and how many have each label."""
    rows = [["", *corpus], ["texts", *(f"{len(docs):,}" for docs in corpus.values())]]
    labels = labels_of([doc.cats for docs in corpus.values() for doc in docs])
    truths = [truth_of([doc.cats for doc in docs], labels) for docs in corpus.values()]
    for column, label in enumerate(labels):
        counts = [((truth[:, column] == 1).sum(), np.isfinite(truth[:, column]).sum()) for truth in truths]
        rows.append([label, *(f"{count:,} ({count / max(known, 1):.0%})" for count, known in counts)])
    spans = [
        Counter(span.label_ for doc in docs for group in doc.spans.values() for span in group)
        for docs in corpus.values()
    ]
    rows += [[label, *(f"{counts[label]:,}" for counts in spans)] for label in sorted(set().union(*spans))]
    return rows


def own_answers(label_files: Sequence[Path]) -> list[str]:
    """A warning for each table of labels that `run` wrote."""
    return [
        f"{path} was written by clinnlp run. Unless people have checked every label in it, a score on it "
        "only compares the program with itself. Use --corrections."
        for path in label_files
        if path.is_file() and manifest_beside(path).exists()
    ]


def remarks(corpus: Corpus) -> list[str]:
    """What the user should know before they trust a score from this corpus."""
    test = corpus.get("test", [])
    labels = labels_of([doc.cats for doc in test])
    found = [
        f"In the test part, {line}"
        for line in scarce_labels(labels, truth_of([doc.cats for doc in test], labels))
    ]
    for label, count in Counter(
        label for doc in corpus.get("train", []) for label in doc.cats if doc.cats[label]
    ).items():
        if count < Decision().folds:
            found.append(
                f"The class {label!r} is too small for {Decision().folds} folds: training has {count}."
            )
    if repeats := sum(analysis_of(doc).extras.get(REPEATS_TRAINING, False) for doc in test):
        found.append(f"{repeats:,} test texts share their wording or patient with the other parts.")
    answers = defaultdict(set)
    for doc in corpus.get("train", []) + corpus.get("dev", []):
        answers[wording_of(doc.text)].add(frozenset(doc.cats.items()))
    if conflicts := sum(len(given) > 1 for given in answers.values()):
        found.append(f"{conflicts:,} texts occur more than once with different labels.")
    return found
