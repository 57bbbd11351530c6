"""The parts of the benchmarks that could give a wrong figure without failing."""

import os
from functools import partial

import pytest

from benchmarks import peers
from benchmarks.figure import Figure
from benchmarks.timing.clocks import FIRST_REPORT, in_fresh_process
from benchmarks.timing.exports import FORMATS, export
from spacy_clinnlp.tables.reading.reports import read_reports


@pytest.mark.parametrize("kind", FORMATS)
def test_each_format_holds_every_report(tmp_path, kind):
    texts = [f"{FIRST_REPORT}\n\nIMPRESSION: Effusion, under {size} < 9 cm." for size in range(3)]
    reports = read_reports([export(tmp_path / "reports", texts, kind)])
    assert [report.text.split() for report in reports] == [text.split() for text in texts]


@pytest.mark.parametrize(
    ("limits", "verdicts"),
    [
        ({"at_least": 2, "aim": 4}, ["MISSED", "bar met", "aim met"]),
        ({"at_most": 4, "aim": 2}, ["aim met", "bar met", "MISSED"]),
    ],
)
def test_a_figure_is_judged_by_its_bar_and_its_aim(limits, verdicts):
    assert [str(Figure("x", value, **limits))[-7:].strip() for value in (1, 3, 5)] == verdicts


def test_a_missing_peer_is_named(monkeypatch):
    monkeypatch.setattr(peers, "find_spec", lambda module: None)
    [line] = peers.missing("medspaCy")
    assert str(line).startswith("medspaCy: NOT MEASURED")


@pytest.mark.skipif(not hasattr(os, "wait4"), reason="The benchmarks need Linux or macOS.")
def test_a_job_that_fails_gives_no_figure():
    assert in_fresh_process(partial(int, "12"))[0] == 12
    with pytest.raises(RuntimeError, match="invalid literal"):
        in_fresh_process(partial(int, "twelve"))
