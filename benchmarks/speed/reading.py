"""The rule components beside negspaCy: CPU time, fresh pipelines, distinct texts, and the results read."""

import resource
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import negspacy.negation  # noqa: F401  (registers the `negex` factory)
import spacy
from spacy.language import Language
from spacy.tokens import Doc

from benchmarks import openi
from benchmarks.corpora import long_notes
from benchmarks.figure import Figure
from benchmarks.timing import cpu_seconds

_ROUNDS = 3
_SAME_JOB = ["clinnlp_sentences", "clinnlp_findings", "clinnlp_assertion"]
_TERMS = [*openi.FINDINGS.values(), "effusion", "fracture", "opacity"]
_RUN_ON = {
    "a run-on list": "no effusion, nodule or left rib fracture, ",
    "capitals": "LARGE MASS JOHN SMITH ",
    "digits": "12 3.4 5/6 78 mm ",
    "ruled lines": "=-=-=-=-=-=-=-=-=-=\n",
}


def run(data: Path) -> Iterator[Figure]:
    reports = list(dict.fromkeys(report.text for report in openi.reports(data)))
    corpora = {
        # A lone line end is one of the stock tokenizer's special cases, and turns its cache off. Two are not.
        "short reports": [text.replace("\n\n", "\n") for text in reports],
        "short reports with blank lines": reports,
        "long notes": long_notes(data)[::2],
    }
    for name, texts in corpora.items():
        peer, job, single, whole, floor = _fastest(
            texts,
            (_negspacy, _read_negex),
            (_same_job, _read_negex),
            (_same_job, _read_flags),
            (_whole, _read_all),
            (lambda: spacy.blank("en_clinnlp"), len),
        )
        rate = f"{len(texts) / job:,.0f} against {len(texts) / peer:,.0f} texts a second"
        yield Figure(f"Sentences, findings and assertion, {name}: x negspaCy", peer / job, 2, note=rate)
        yield Figure("  reading all five flags", peer / single)
        rate = f"{len(texts) / whole:,.0f} texts a second"
        yield Figure(f"The whole pipeline, {name}: x negspaCy", peer / whole, 0.5, note=rate)
        yield Figure("  the tokenizer alone, which is the limit", peer / floor)
    yield Figure(
        "Peak memory of this process, MB",
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
        at_most=500,
    )
    yield from _growth()
    yield _start_up()


def _negspacy() -> Language:
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    ruler = nlp.add_pipe("entity_ruler", config={"phrase_matcher_attr": "LOWER"})
    ruler.add_patterns([{"label": term, "pattern": term.replace("_", " ")} for term in _TERMS])
    # Its own name for the flag, so that it is stored as it is when we are not installed.
    nlp.add_pipe("negex", config={"extension_name": "peer_negex"})
    return nlp


def _same_job() -> Language:
    return spacy.load("spacy_clinnlp", enable=_SAME_JOB)


def _whole() -> Language:
    return spacy.load("spacy_clinnlp")


def _read_negex(doc: Doc) -> object:
    if doc.spans:
        return [(entity.label_, entity._.negex) for entity in doc.ents]
    return [(entity.label_, entity._.peer_negex) for entity in doc.ents]


def _read_flags(doc: Doc) -> object:
    views = [(span.label_, span._) for span in doc.spans["findings"]]
    return [
        (label, x.is_negated, x.is_uncertain, x.is_historical, x.is_hypothetical, x.is_family)
        for label, x in views
    ]


def _read_all(doc: Doc) -> object:
    return _read_flags(doc), doc._.redacted, doc._.terms, doc._.labels, doc._.is_abnormal


def _fastest(texts: list[str], *jobs: tuple[Callable[[], Language], Callable[[Doc], object]]) -> list[float]:
    """The best of a few rounds for each job. The jobs take turns, and each round loads its pipeline anew."""

    def once(load: Callable[[], Language], read: Callable[[Doc], object]) -> float:
        nlp = load()
        return cpu_seconds(lambda: sum(read(doc) is None for doc in nlp.pipe(texts)))

    rounds = [[once(*job) for job in jobs] for _ in range(_ROUNDS)]
    return [min(times) for times in zip(*rounds, strict=True)]


def _growth() -> Iterator[Figure]:
    for name, unit in _RUN_ON.items():
        small, large = (
            _fastest([unit * (size // len(unit))], (_whole, _read_all))[0] for size in (90_000, 900_000)
        )
        yield Figure(f"Ten times the text, {name}: x the time", large / small, at_most=15)


def _start_up() -> Figure:
    def seconds(code: str) -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([sys.executable, "-c", f"import spacy; {code}"], check=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    report = "Seen by Dr. Ada Quill on 3/4/2021. No effusion."
    codes = "spacy.blank('en')('x')", f"spacy.load('spacy_clinnlp')({report!r})._.labels"
    blank, ours = (
        statistics.median(times)
        for times in zip(*([seconds(c) for c in codes] for _ in range(5)), strict=True)
    )
    return Figure(
        "First result in a fresh process: x a blank pipeline", ours / blank, at_most=1.5, note=f"{ours:.2f} s"
    )
