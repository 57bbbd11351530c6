"""Redaction beside Philter, and its growth on text made to be slow.

Needs philter-lite and NLTK's part-of-speech tagger: see docs/figures.md.
"""

from collections.abc import Iterator
from functools import partial
from importlib.resources import files
from pathlib import Path

import philter_lite
import spacy

from benchmarks import openi
from benchmarks.accuracy import redaction_sets
from benchmarks.corpora import long_notes
from benchmarks.figure import Figure
from benchmarks.timing import cpu_seconds

_ROUNDS = 3
_PHILTER_WORDS = 20_000  # of each set, to keep the run short
_RUNS = {
    "capitals": "A",
    "capitalised names": "ADA BRANDT, ",
    "digits": "1",
    "joined numbers": "12-3/",
    "punctuation": "@.:=-",
    "titles and streets": "Dr. St 12 Main St, ",
}


def _ours(texts: list[str]) -> float:
    """A freshly loaded pipeline each round, tokenizer included."""
    seconds = []
    for _ in range(_ROUNDS):
        nlp = spacy.load("spacy_clinnlp", enable=["clinnlp_redact"])
        seconds.append(cpu_seconds(lambda nlp=nlp: [doc._.redacted for doc in nlp.pipe(texts)]))
    return min(seconds)


def _component_seconds(text: str) -> float:
    """Without the tokenizer, whose growth the whole pipeline's benchmark covers."""
    nlp = spacy.load("spacy_clinnlp", enable=["clinnlp_redact"])
    return min(cpu_seconds(partial(nlp, nlp.make_doc(text))) for _ in range(_ROUNDS))


def _word_count(texts: list[str]) -> int:
    return sum(len(text.split()) for text in texts)


def run(data: Path) -> Iterator[Figure]:
    filters = philter_lite.load_filters(str(files(philter_lite) / "configs" / "philter_delta.toml"))

    def philter(texts: list[str]) -> list[str]:
        return [
            philter_lite.transform_text_asterisk(text, philter_lite.detect_phi(text, filters)[0])
            for text in texts
        ]

    philter(["The first call loads the tagger."])
    sets = {
        "ASQ-PHI": [text for part in ("dev", "held_out") for text, _ in redaction_sets.asq_phi(data, part)],
        "Open-i": list(dict.fromkeys(report.text for report in openi.reports(data))),
        "long notes": long_notes(data)[::10],
    }
    for name, texts in sets.items():
        some = texts[:: max(1, _word_count(texts) // _PHILTER_WORDS)]
        ours, theirs = (
            _word_count(texts) / _ours(texts),
            _word_count(some) / cpu_seconds(partial(philter, some)),
        )
        note = f"{ours:,.0f} against {theirs:,.0f} words a second"
        yield Figure(f"Redaction, {name}: x Philter", ours / theirs, 30, note=note)

    for name, unit in _RUNS.items():
        short, long = (_component_seconds(unit * (size // len(unit))) for size in (20_000, 200_000))
        yield Figure(f"Ten times the text, {name}: x the time", long / short, at_most=15)
