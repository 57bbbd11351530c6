"""What redaction leaks and what it masks needlessly. No rule was written from a held-out text."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

import spacy

from benchmarks import openi, redaction_sets
from benchmarks.common import Figure, long_notes
from spacy_clinnlp import attrs

_CASES = {"as written": str, "upper case": str.upper, "lower case": str.lower}
# Of the transcriptions that the lexicon leaves out (every fifth), the half whose errors were never read.
_UNREAD_NOTES = slice(5, None, 10)


def run(data: Path) -> Iterator[Figure]:
    nlp = spacy.load("spacy_clinnlp", enable=["clinnlp_redact"])

    def find(text: str) -> list[tuple[int, int]]:
        return [(start, end) for start, end, _, _ in attrs.identifiers(nlp(text))]

    for part in "held_out", "dev":
        texts = redaction_sets.asq_phi(data, part)
        for case, recall_bar in zip(_CASES, (0.99, 0.96, 0.95), strict=True):
            score, name = redaction_sets.score(texts, find, _CASES[case]), f"ASQ-PHI {part}, {case}"
            is_plain = case == "as written"
            yield Figure(f"{name}: recall", score.recall, recall_bar, note=f"{len(texts)} texts")
            yield Figure(f"{name}: precision", score.precision, 0.93 if is_plain else 0.88)
            yield Figure(f"{name}: texts with no leak", score.without_leak, 0.95 if is_plain else None)

    for part, cases in ("held_out", _CASES), ("dev", {"as written": str}):
        own = {
            "Written notes": redaction_sets.written(part),
            "Templates, US census names": redaction_sets.generated(data, part, american=True),
            "Templates, other locales": redaction_sets.generated(data, part, american=False),
        }
        for (name, texts), (case, change) in product(own.items(), cases.items()):
            score = redaction_sets.score(texts, find, change)
            bar = 0.88 if case == "as written" else None
            note = f"precision {score.precision:.3f}, no leak in {score.without_leak:.3f}"
            yield Figure(f"{name}, {part}, {case}: recall", score.recall, bar, note=note)

    clean = [report.text for report in openi.reports(data) if report.is_test]
    for name, reports, most in (
        ("Open-i test", clean, 0.1),
        ("MTSamples", long_notes(data)[_UNREAD_NOTES], None),
    ):
        words = sum(len(text.split()) for text in reports)
        for case, change in _CASES.items():
            masked = sum(
                len(text[start:end].split()) for text in map(change, reports) for start, end in find(text)
            )
            note = "" if most else "includes its real dates, names and places"
            yield Figure(f"{name}, {case}: % of words masked", 100 * masked / words, at_most=most, note=note)
