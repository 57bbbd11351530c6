"""Each ontology term's first exact synonym, taken out of the vocabulary and linked back to it."""

from collections.abc import Iterator
from pathlib import Path

import spacy
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.figure import Figure
from spacy_clinnlp.corpus.vocabulary import read_vocabulary


def run(data: Path) -> Iterator[Figure]:
    concepts = read_vocabulary(data / "ontology" / "disease_ontology_subset.obo")
    held_out = {key: names.pop(1) for key, names in concepts.items() if len(names) > 1}
    linker = spacy.blank("en").add_pipe("clinnlp_linker")
    linker.add_concepts(concepts)
    found = {key: linker.search(text) for key, text in held_out.items()}

    def share_within(rank: int) -> float:
        return sum(key in [each["id"] for each in found[key][:rank]] for key in found) / len(found)

    yield Figure("Linking, top-1", share_within(1), at_least=0.62, note=f"{len(found)} synonyms")
    yield Figure("Linking, top-5", share_within(5))
    linked = [
        linker.choose(candidates) == key for key, candidates in found.items() if linker.choose(candidates)
    ]
    yield Figure("Linking, share given an id at the default threshold", len(linked) / len(found))
    yield Figure("Linking, share of those ids that are right", sum(linked) / len(linked))

    keys, names = zip(*((key, name) for key, names in concepts.items() for name in names), strict=True)
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3))
    vectors = vectorizer.fit_transform(names)
    nearest = (vectorizer.transform(held_out.values()) @ vectors.T).argmax(axis=1).A1
    right = sum(keys[row] == key for row, key in zip(nearest, held_out, strict=True))
    yield Figure("Character 3-gram TF-IDF, top-1", right / len(held_out))
