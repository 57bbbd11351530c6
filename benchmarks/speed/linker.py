"""The linker on findings, and its search beside a nearest-name search in scikit-learn."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from spacy.tokens import Doc

from benchmarks import peers
from benchmarks.corpora import ONTOLOGY, held_out_synonyms
from benchmarks.figure import Figure
from benchmarks.timing import tools
from benchmarks.timing.bench import Bench
from benchmarks.timing.clocks import time_pass
from benchmarks.timing.ways import each_way


def run(bench: Bench) -> Iterator[Figure]:
    findings = tools.ours("sentences", "findings")
    load = partial(tools.with_pipe, findings, "clinnlp_linker", vocabulary=str(bench.data / ONTOLOGY))
    yield from each_way("Sentences, findings and the linker", tools.Pipeline(load, _read), bench)

    concepts, held_out = held_out_synonyms(bench.data)
    names = bench.some(list(dict.fromkeys(held_out.values())), 1000)
    ours = time_pass(partial(_search, concepts), names)
    for way, one_by_one in ("one at a time", True), ("in one batch", False):
        theirs = time_pass(partial(peers.scikit_linker, concepts), names, one_by_one=one_by_one)
        note = f"{ours.rate:,.0f} against {theirs.rate:,.0f} names a second"
        yield Figure(f"Searching for distinct names: x scikit-learn {way}", ours.times(theirs), note=note)


def _read(doc: Doc) -> object:
    return [(span.kb_id_, span._.candidates) for span in doc.spans["findings"]]


def _search(concepts: dict[str, list[str]]) -> Callable[[Sequence[str]], object]:
    linker = tools.BLANK().add_pipe("clinnlp_linker")
    linker.add_concepts(concepts)
    return lambda names: list(map(linker.search, names))
