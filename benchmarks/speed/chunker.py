"""The chunker beside python-crfsuite with the same features on CoNLL-2000, and the shipped one."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import spacy
from spacy.tokens import Doc, DocBin

from benchmarks import peers
from benchmarks.figure import Figure, Line
from benchmarks.timing import tools
from benchmarks.timing.bench import Bench
from benchmarks.timing.clocks import FIRST_REPORT, Timing, clocked, fastest, time_job
from benchmarks.timing.ways import each_way
from spacy_clinnlp.ml.tagging.chunking import CHUNK_SETTINGS
from spacy_clinnlp.ml.tagging.windows import parse_templates

SHIPPED = tools.Pipeline(
    partial(tools.with_pipe, tools.BLANK, "clinnlp_chunker"), partial(tools.read_spans, "chunks")
)
WINDOW = CHUNK_SETTINGS.window
TEMPLATES = parse_templates(CHUNK_SETTINGS.features, WINDOW)
_DIGITS = str.maketrans("123456789", "0" * 9)
_REPEATS = re.compile(r"(.)\1+")
# The number of passes changes the weights, and not the time that tagging takes. speed.workflows trains fully.
_PASSES = 2


def run(bench: Bench) -> Iterator[Line]:
    yield from each_way("The shipped chunker", SHIPPED, bench)
    if lines := list(peers.missing("python-crfsuite")):
        yield from lines
        return
    model, crfsuite, test = (bench.folder / name for name in ("chunker", "crfsuite", "conll.spacy"))
    tokens = _prepare(bench, model, crfsuite, test)
    theirs, tagged, plain = fastest(
        bench.rounds,
        partial(time_job, partial(_time_crfsuite, crfsuite, test)),
        *(partial(time_job, partial(_time_chunker, model, test, tags)) for tags in (True, False)),
    )
    yield Figure("python-crfsuite, tokens a second", tokens / theirs.seconds, note=str(theirs))
    for name, ours, goals in ("with POS tags", tagged, {"at_least": 4, "aim": 15}), ("from words", plain, {}):
        note = f"{ours}, {tokens / ours.seconds:,.0f} tokens a second"
        yield Figure(f"Chunker {name}: x python-crfsuite", theirs.seconds / ours.seconds, note=note, **goals)


def _prepare(bench: Bench, model: Path, crfsuite: Path, test: Path) -> int:
    """Saves both models and the test sentences, and gives the number of test tokens."""
    import pycrfsuite

    from benchmarks.training import trained
    from spacy_clinnlp.corpus.conll import read_conll
    from spacy_clinnlp.evaluation.span_scores import chunk_tags

    gold, unseen = (bench.some(read_conll(bench.data / "conll2000" / f"{p}.txt")) for p in ("train", "test"))
    settings = {name: {"epochs": _PASSES} for name in ("tagger", "pos_tagger")}
    trained("chunker/viterbi", gold, {"components": {"clinnlp_chunker": settings}}).to_disk(model)
    trainer = pycrfsuite.Trainer("ap", {"max_iterations": 5}, verbose=False)
    for doc in gold:
        trainer.append(crfsuite_features(*_columns(doc)), chunk_tags(doc, doc))
    trainer.train(str(crfsuite))
    DocBin(docs=unseen).to_disk(test)
    return sum(map(len, unseen))


def crfsuite_features(words: list[str], tags: list[str], shapes: list[str]) -> list[tuple[str, ...]]:
    """Built a column at a time, which is much faster than the usual dictionary for each token."""
    lower = [word.lower().translate(_DIGITS) for word in words]
    columns = {"lower": lower, "tag": tags, "shape": [_REPEATS.sub(r"\1", shape) for shape in shapes]}
    columns |= {f"suffix{size}": [word[-size:] for word in lower] for size in (2, 3)}
    padded = {name: [""] * WINDOW + column + [""] * WINDOW for name, column in columns.items()}
    features = []
    for number, template in enumerate(TEMPLATES):
        parts = [padded[name][WINDOW + offset :] for name, offset in template]
        features.append(map("|".join, zip([str(number)] * len(words), *parts, strict=False)))
    return list(zip(*features, strict=True))


def _columns(doc: Doc) -> tuple[list[str], list[str], list[str]]:
    return [token.text for token in doc], [token.tag_ for token in doc], [token.shape_ for token in doc]


def _time_crfsuite(model: Path, test: Path) -> Timing:
    import pycrfsuite

    sentences = list(map(_columns, DocBin().from_disk(test).get_docs(tools.BLANK().vocab)))
    tagger = pycrfsuite.Tagger()
    with tagger.open(str(model)):
        return clocked(lambda: [tagger.tag(crfsuite_features(*each)) for each in sentences])


def _time_chunker(model: Path, test: Path, tags: bool) -> Timing:
    from spacy_clinnlp.corpus.gold_tokens import without_answers

    nlp = spacy.load(model)
    nlp(FIRST_REPORT)
    docs = [without_answers(doc, tags=tags) for doc in DocBin().from_disk(test).get_docs(nlp.vocab)]
    return clocked(lambda: sum(SHIPPED.read(doc) is None for doc in nlp.pipe(docs)))
