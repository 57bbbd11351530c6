"""What redaction leaks and what it masks needlessly. No rule was written from a held-out text."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

import spacy

from benchmarks import openi
from benchmarks.accuracy import redaction_sets
from benchmarks.corpora import long_notes
from benchmarks.figure import Figure
from spacy_clinnlp.storing.store import analysis_of

_CASES = {"as written": str, "upper case": str.upper, "lower case": str.lower}
# Of the transcriptions that the lexicon leaves out (every fifth), the half whose errors were never read.
_UNREAD_NOTES = slice(5, None, 10)


def run(data: Path) -> Iterator[Figure]:
    nlp = spacy.load("spacy_clinnlp", enable=["clinnlp_redact"])

    def find(text: str) -> list[tuple[int, int]]:
        return [(one.start, one.end) for one in analysis_of(nlp(text)).identifiers]

    for part in "held_out", "dev":
        texts = redaction_sets.asq_phi(data, part)
        for case, recall_bar in zip(_CASES, (0.99, 0.96, 0.95), strict=True):
            score, name = redaction_sets.score(texts, find, _CASES[case]), f"ASQ-PHI {part}, {case}"
            is_plain = case == "as written"
            aim, note = 0.997 if is_plain else 0.99, f"{len(texts)} texts"
            yield Figure(f"{name}: recall", score.recall, recall_bar, aim=aim, note=note)
            bar, aim = (0.93, 0.97) if is_plain else (0.88, None)
            yield Figure(f"{name}: precision", score.precision, bar, aim=aim)
            bar, aim = (0.95, 0.99) if is_plain else (None, None)
            yield Figure(f"{name}: texts with no leak", score.without_leak, bar, aim=aim)

    for part, cases in ("held_out", _CASES), ("dev", {"as written": str}):
        own = {
            "Written notes": redaction_sets.written("written", part),
            "Awkward texts": redaction_sets.written("awkward", part),
            "Templates, US census names": redaction_sets.generated(data, part, american=True),
            "Templates, other locales": redaction_sets.generated(data, part, american=False),
        }
        for (name, texts), (case, change) in product(own.items(), cases.items()):
            score = redaction_sets.score(texts, find, change)
            bar, aim = (0.88, 0.95) if case == "as written" else (None, None)
            note = f"precision {score.precision:.3f}, no leak in {score.without_leak:.3f}"
            yield Figure(f"{name}, {part}, {case}: recall", score.recall, bar, aim=aim, note=note)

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
