"""Readers for the public data sets."""

import gzip
import json
from pathlib import Path
from typing import Any

ONTOLOGY = "ontology/disease_ontology_subset.obo"


def read_jsonl(path: Path) -> list[dict[str, Any]]:
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [json.loads(line) for line in data.splitlines()]


def long_notes(data: Path) -> list[str]:
    return [note["text"] for note in read_jsonl(data / "notes" / "mtsamples.jsonl.gz")]


def held_out_synonyms(data: Path) -> tuple[dict[str, list[str]], dict[str, str]]:
    """The ontology without each term's first exact synonym, and those synonyms, both by the term's id."""
    from spacy_clinnlp.corpus.vocabulary import read_vocabulary

    concepts = read_vocabulary(data / ONTOLOGY)
    return concepts, {key: names.pop(1) for key, names in concepts.items() if len(names) > 1}
