"""Each ontology term's first exact synonym, taken out of the vocabulary and linked back to it."""

from collections.abc import Iterator
from pathlib import Path

import spacy

from benchmarks import peers
from benchmarks.corpora import held_out_synonyms
from benchmarks.figure import Figure


def run(data: Path) -> Iterator[Figure]:
    concepts, held_out = held_out_synonyms(data)
    linker = spacy.blank("en").add_pipe("clinnlp_linker")
    linker.add_concepts(concepts)
    found = {key: linker.search(text) for key, text in held_out.items()}

    def share_within(rank: int) -> float:
        return sum(key in [each["id"] for each in found[key][:rank]] for key in found) / len(found)

    yield Figure("Linking, top-1", share_within(1), at_least=0.62, aim=0.79, note=f"{len(found)} synonyms")
    yield Figure("Linking, top-5", share_within(5))
    linked = [
        linker.choose(candidates) == key for key, candidates in found.items() if linker.choose(candidates)
    ]
    yield Figure("Linking, share given an id at the default threshold", len(linked) / len(found))
    yield Figure("Linking, share of those ids that are right", sum(linked) / len(linked))

    right = sum(map(str.__eq__, peers.scikit_linker(concepts)(list(held_out.values())), held_out))
    yield Figure("Character 3-gram TF-IDF, top-1", right / len(held_out))
