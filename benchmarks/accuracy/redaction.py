"""What redaction leaks and what it masks needlessly, on text that its tagger did not learn from."""

from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path

import spacy

from benchmarks import openi
from benchmarks.accuracy import redaction_sets as sets
from benchmarks.corpora import long_notes, read_jsonl
from benchmarks.figure import Figure
from spacy_clinnlp.analysis import Identifier
from spacy_clinnlp.storing.store import analysis_of

Find = Callable[[str], list[tuple[int, int]]]

_CASES = {"as written": str, "upper case": str.upper, "lower case": str.lower}
_SCORES = "recall", "precision", "texts with no leak"
# The bars and the aims of those three scores.
_GOALS = {
    "radiology": ((0.99, 0.94, 0.93), (0.998, 0.97, 0.99)),
    "notes": ((0.96, 0.90, 0.65), (0.99, 0.95, 0.92)),
    "ASQ-PHI": ((0.99, 0.93, 0.95), (0.997, 0.97, 0.99)),
}
# Of the transcriptions that the lexicon and the tagger leave out (every fifth), the half that was not read.
_UNREAD_NOTES = slice(5, None, 10)


def run(data: Path) -> Iterator[Figure]:
    nlp = spacy.load("spacy_clinnlp", enable=["clinnlp_redact"])

    def identifiers(text: str) -> list[Identifier]:
        return analysis_of(nlp(text)).identifiers or []

    def find(text: str) -> list[tuple[int, int]]:
        return [(one.start, one.end) for one in identifiers(text)]

    yield from _passages(find)
    yield from _other_sets(find, data)
    yield from _needless(find, data)
    captions = [row["text"] for row in read_jsonl(data / "radiology" / "roco_captions.jsonl.gz")[1::10]]
    notes = read_jsonl(data / "notes" / "mtsamples.jsonl.gz")[::5]
    reports = [note["text"] for note in notes if "Radiology" in note["specialties"]]
    for name, texts in ("ROCO captions", captions), ("MTSamples radiology reports", reports):
        masked = sum(
            any(one.kind in ("name", "place", "facility") for one in identifiers(text)) for text in texts
        )
        note = f"{len(texts)} texts, of which some do hold one"
        yield Figure(f"{name}: % with a name or place masked", 100 * masked / len(texts), note=note)


def _with_goals(name: str, texts: list[sets.Marked], find: Find, goals: str) -> Iterator[Figure]:
    for score, value, bar, aim in zip(_SCORES, sets.score(texts, find), *_GOALS[goals], strict=True):
        yield Figure(f"{name}: {score}", value, bar, aim=aim, note=f"{len(texts)} texts")


def _recall(name: str, score: sets.Score, bar: float | None = None, aim: float | None = None) -> Figure:
    note = f"precision {score.precision:.3f}, no leak in {score.without_leak:.3f}"
    return Figure(f"{name}: recall", score.recall, bar, aim=aim, note=note)


def _passages(find: Find) -> Iterator[Figure]:
    unread = {kind: sets.passages(f"unread_{kind}") for kind in ("radiology", "notes")}
    for kind, texts in unread.items():
        yield from _with_goals(f"Unread {kind}", texts, find, kind)
    both = [*unread["radiology"], *unread["notes"]]
    for case, bar in ("upper case", 0.975), ("lower case", 0.945):
        yield _recall(f"Both, in {case}", sets.score(both, find, _CASES[case]), bar, 0.99)
    for kind in unread:
        yield _recall(f"Development {kind}", sets.score(sets.passages(f"development_{kind}"), find))


def _other_sets(find: Find, data: Path) -> Iterator[Figure]:
    queries = sets.asq_phi(data)
    yield from _with_goals("ASQ-PHI", queries, find, "ASQ-PHI")
    for case, bar in ("upper case", 0.96), ("lower case", 0.95):
        yield _recall(f"ASQ-PHI, {case}", sets.score(queries, find, _CASES[case]), bar, 0.99)
    yield Figure(
        "People in informal posts: recall", sets.score(sets.people_in_posts(data), find).recall, 0.8, aim=0.9
    )
    own = {
        "Written notes": sets.written("written"),
        "Awkward texts": sets.written("awkward"),
        "Templates, US census names": sets.generated(data, american=True),
        "Templates, other locales": sets.generated(data, american=False),
    }
    for (name, texts), (case, change) in product(own.items(), _CASES.items()):
        goals = (0.88, 0.95) if case == "as written" else ()
        yield _recall(f"{name}, {case}", sets.score(texts, find, change), *goals)


def _needless(find: Find, data: Path) -> Iterator[Figure]:
    clean = [report.text for report in openi.reports(data) if report.is_test]
    for name, reports, most, aim in (
        ("Open-i test", clean, 0.1, 0.03),
        ("MTSamples", long_notes(data)[_UNREAD_NOTES], None, None),
    ):
        words = sum(len(text.split()) for text in reports)
        for case, change in _CASES.items():
            masked = sum(
                len(text[start:end].split()) for text in map(change, reports) for start, end in find(text)
            )
            note = "" if most else "includes its real dates, names and places"
            share = 100 * masked / words
            yield Figure(f"{name}, {case}: % of words masked", share, at_most=most, aim=aim, note=note)
