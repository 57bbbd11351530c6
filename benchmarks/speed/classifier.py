"""What the report classifier adds to the default pipeline, and a plain classifier beside scikit-learn's."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import spacy
from spacy.tokens import Doc

from benchmarks import peers
from benchmarks.figure import Figure
from benchmarks.timing import tools
from benchmarks.timing.bench import Bench
from benchmarks.timing.clocks import Timing, clocked, fastest, time_job, time_pass
from benchmarks.timing.ways import each_way

Labelled = Sequence[tuple[str, bool]]


def run(bench: Bench) -> Iterator[Figure]:
    from benchmarks import openi

    rows = [(each.text, each.is_abnormal) for each in openi.reports(bench.data) if not each.is_test]
    rows = rows[: max(200, bench.size(len(rows)))]
    report, words, scikit = (bench.folder / name for name in ("report", "words", "scikit"))

    training = time_job(partial(_train, rows, report))
    yield Figure(
        f"Training report.cfg on {len(rows):,} reports, seconds", training.seconds, note=str(training)
    )
    classifier = tools.Pipeline(partial(spacy.load, report), _read)
    for name, one_by_one in ("nlp.pipe", False), ("nlp(text)", True):
        trials = [
            partial(time_pass, tool, bench.reports, one_by_one=one_by_one)
            for tool in (tools.WHOLE, classifier)
        ]
        base, both = (1e6 / timing.rate for timing in fastest(bench.rounds, *trials))
        note = f"{both - base:.0f} µs on top of {base:.0f} µs a report"
        name = f"Time that the classifier adds in {name} / the default pipeline's"
        yield Figure(name, both / base - 1, at_most=0.5, note=note)
    yield from each_way("The default pipeline and the classifier", classifier, bench)

    ours, theirs = time_job(partial(_train, rows, words)), time_job(partial(_train_scikit, rows, scikit))
    note = f"{ours}; scikit-learn: {theirs}"
    yield Figure("words.cfg: training, x scikit-learn", theirs.seconds / ours.seconds, note=note)
    plain = tools.Pipeline(partial(spacy.load, words), tools.read_cats)
    for name, one_by_one in ("in a batch", False), ("one at a time", True):
        ours, theirs = (
            time_pass(tool, bench.reports, one_by_one=one_by_one)
            for tool in (plain, partial(_scikit, scikit))
        )
        note = f"{ours}; scikit-learn: {theirs.rate:,.0f} texts"
        yield Figure(f"words.cfg: predicting {name}, x scikit-learn", ours.times(theirs), note=note)


def _read(doc: Doc) -> object:
    return tools.read_all(doc), doc.cats, doc._.predicted


def _train(rows: Labelled, folder: Path) -> Timing:
    """The folder's name is the config's."""
    from benchmarks.training import trained

    gold = list(tools.BLANK().pipe(text for text, _ in rows))
    for doc, (_, is_abnormal) in zip(gold, rows, strict=True):
        doc.cats = {"abnormal": float(is_abnormal)}
    return clocked(lambda: trained(f"textcat/{folder.name}", gold).to_disk(folder))


def _train_scikit(rows: Labelled, path: Path) -> Timing:
    texts, labels = map(list, zip(*rows, strict=True))
    return clocked(lambda: path.write_bytes(pickle.dumps(peers.scikit_classifier().fit(texts, labels))))


def _scikit(path: Path) -> Callable[[Sequence[str]], object]:
    return pickle.loads(path.read_bytes()).predict_proba
