"""Accuracy floors on the project's own cases. Each is a little under today's score, so no change loses much.

Most of these cases have been read in mending the rules. The figures on fresh text are in docs/figures.md.
"""

import csv

import pytest

from benchmarks.accuracy import cases, reading, tracking
from benchmarks.corpora import read_jsonl
from spacy_clinnlp.corpus.identifiers.marked import read_passages, spans_of, text_of
from spacy_clinnlp.evaluation.redaction import RedactionTally
from spacy_clinnlp.storing.store import analysis_of

FLOORS = {
    "affirmed findings with a span": 0.98,
    "affirmed findings wholly right": 0.96,
    "denied findings with a span": 0.98,
    "denied findings not affirmed": 0.99,
    "abnormal reports not called normal": 0.985,
    "normal reports called normal": 0.92,
    "kinds of fault, read right": 0.95,
    "kinds of fault, redacted right": 0.93,
    "normal sentences called normal": 0.85,
    "abnormal sentences not called normal": 0.99,
    "values right": 0.96,
    "advice found": 0.97,
    "advice wholly right": 0.94,
    "no advice invented": 0.95,
    "states right": 0.96,
    "lesion matches right": 0.95,
    "overdue advice not called done": 1,
}


def below_their_floors(marks):
    assert marks
    return {name: cases.share(own) for name, own in marks.items() if cases.share(own) < FLOORS[name]}


@pytest.mark.parametrize("kind", cases.MARKERS)
def test_reading(nlp, kind):
    assert below_their_floors(cases.scores(nlp, kind, cases.mended_on(kind))) == {}


def test_tracking():
    assert below_their_floors(tracking.scores(read_jsonl(cases.FOLDER / "serial_reports.jsonl"))) == {}


def test_flags_and_attributes(nlp):
    assert [str(figure) for figure in reading.own_cases(nlp) if figure.misses] == []


@pytest.mark.parametrize(
    ("kind", "recall", "precision"), [("radiology", 0.975, 0.915), ("notes", 0.968, 0.865)]
)
def test_redaction(nlp, kind, recall, precision):
    tally = RedactionTally()
    for passage in read_passages(cases.FOLDER.parent / f"accuracy/redaction_texts/development_{kind}.txt"):
        text = text_of(passage)
        tally.add(text, spans_of(passage), analysis_of(nlp(text)).identifiers)
    scores = tally.scores()
    assert scores["recall"] >= recall and scores["precision"] >= precision


def test_the_text_alone_gives_away_no_identifier_of_the_sample(nlp):
    with (cases.FOLDER.parents[1] / "assets" / "sample_reports.csv").open(
        encoding="utf-8", newline=""
    ) as file:
        for row in csv.DictReader(file):
            redacted = nlp(row["report"])._.redacted
            assert [one for one in row["identifiers"].split("|") if one and one in redacted] == []
