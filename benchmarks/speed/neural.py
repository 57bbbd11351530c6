"""The neural classifiers and the transformers. Ours are left untrained, since weights do not change speed.

Those that need PyTorch run in `--torch-python`, because thinc imports it wherever it is installed, which
would add seconds to every other start-up. They are slow, so they get few texts. Ready models are downloaded.
"""

import subprocess
from collections.abc import Iterator
from functools import partial

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from benchmarks.figure import Figure, Line, NotMeasured
from benchmarks.timing import tools
from benchmarks.timing.bench import Bench
from benchmarks.timing.clocks import FIRST_REPORT, Pass, time_passes
from benchmarks.timing.tools import Pipeline
from benchmarks.timing.ways import each_way, rate
from benchmarks.training import from_config


def _untrained(config: str) -> Language:
    nlp = from_config(config)
    gold = nlp.make_doc(FIRST_REPORT)
    gold.cats = {"abnormal": 1.0}
    gold.spans["chunks"] = [gold.char_span(0, len("FINDINGS"), "NP")]
    nlp.initialize(lambda: [Example(gold, gold)])
    return nlp


def _classifier(config: str) -> Pipeline:
    return Pipeline(partial(_untrained, config), tools.read_cats)


def _ready(factory: str, **config: object) -> partial[Language]:
    return partial(tools.with_pipe, tools.ours("redact"), f"clinnlp_{factory}", **config)


def _read_generated(doc: Doc) -> object:
    return doc._.generated


_HYPOTHESIS, _QUESTION = {"heart": "The heart is enlarged."}, {"size": "How large is the nodule?"}
_READ_CHUNKS, _READ_ANSWERS = (partial(tools.read_spans, key) for key in ("chunks", "answers"))
# Each with the number of reports that it gets.
_ON_TORCH = {
    "LSTM classifier": (_classifier("neural/lstm"), 500),
    "GRU classifier": (_classifier("neural/gru"), 500),
    "Transformer classifier": (_classifier("transformers/reports"), 20),
    "Transformer chunker": (Pipeline(partial(_untrained, "transformers/chunker"), _READ_CHUNKS), 20),
    "Zero-shot, one hypothesis": (Pipeline(_ready("zero_shot", hypotheses=_HYPOTHESIS), tools.read_cats), 3),
    "Answers, one question": (Pipeline(_ready("answers", questions=_QUESTION), _READ_ANSWERS), 10),
    "Generated summaries": (Pipeline(_ready("generate"), _read_generated), 3),
}


def run(bench: Bench) -> Iterator[Line]:
    yield from each_way("CNN classifier", _classifier("neural/cnn"), bench)
    yield from _few("CBoW classifier", _classifier("neural/cbow"), 500, bench)
    probe = "import importlib.util; exit(not importlib.util.find_spec('spacy_transformers'))"
    if subprocess.run([bench.torch_python, "-c", probe]).returncode:
        yield NotMeasured("Recurrent models and transformers", "--torch-python lacks the transformers extra")
        return
    for name, (tool, count) in _ON_TORCH.items():
        yield from _few(name, tool, count, bench, python=bench.torch_python)


def _few(name: str, tool: Pipeline, count: int, bench: Bench, **process: str) -> Iterator[Figure]:
    reports, notes = bench.some(bench.reports, 2 * count), bench.some(bench.notes)[: max(1, count // 20)]
    passes = [Pass(reports[::2]), Pass(reports[1::2], one_by_one=True), Pass(notes)]
    batch, calls, long = time_passes(tool, passes, **process)
    yield rate(f"{name}: texts a second, {batch.texts:,} distinct reports", batch)
    yield rate("  one at a time, with nlp(text)", calls)
    yield rate("  distinct long notes", long)
    yield Figure("  seconds to the first result in a fresh process", batch.start_up_seconds)
