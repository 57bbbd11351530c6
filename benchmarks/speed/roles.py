"""The tagger of sentence roles, trained on the sections of reports."""

from collections.abc import Iterator
from functools import partial

import spacy

from benchmarks import openi
from benchmarks.figure import Figure
from benchmarks.timing import tools
from benchmarks.timing.bench import Bench
from benchmarks.timing.ways import each_way
from benchmarks.training import trained
from spacy_clinnlp.corpus.report_sections import without_headings


def run(bench: Bench) -> Iterator[Figure]:
    texts = bench.some([report.text for report in openi.reports(bench.data) if not report.is_test], 1000)
    trained("roles/sections", list(without_headings(texts))).to_disk(bench.folder / "roles")
    load = partial(spacy.load, bench.folder / "roles", enable=["clinnlp_sentences", "clinnlp_roles"])
    yield from each_way(
        "Sentences and roles", tools.Pipeline(load, partial(tools.read_spans, "roles")), bench
    )
