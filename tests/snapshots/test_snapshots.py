"""Every output on the sample and the case files, as it was when last reviewed.

After a change of results, run `UPDATE_SNAPSHOTS=1 pytest tests/snapshots` and read the diff.
"""

import json
import os
import re
from html import unescape
from pathlib import Path

import pytest
from typer.testing import CliRunner

from spacy_clinnlp.cli.app import build_app

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "assets" / "sample_reports.csv"
EXPECTED = Path(__file__).with_name("expected")
CASES = ["findings", "follow_up", "never_normal", "normal", "reading_faults", "redaction_faults", "values"]


def clinnlp(*arguments):
    outcome = CliRunner().invoke(build_app(), list(map(str, arguments)))
    assert outcome.exit_code == 0, outcome.output
    return outcome.stdout


def check(name, text):
    path = EXPECTED / name
    if os.environ.get("UPDATE_SNAPSHOTS"):
        path.write_text(text, encoding="utf-8", newline="\n")
    assert text.splitlines() == path.read_text(encoding="utf-8").splitlines()


def filled_cells(path, skipped=()):
    """A line for each row, without its blank cells."""
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    cells = (
        (f"{name}={value!r}" for name, value in row.items() if shows(name, value, skipped)) for row in rows
    )
    return "".join(" ".join(line) + "\n" for line in cells)


def shows(name, value, skipped):
    return name not in skipped and value not in (None, "") and not (name.startswith("is_") and value == 0)


def words_on(page):
    body = re.sub(r'(?s)<(script|style|svg).*?</\1>|(?<==)"[^"]*"', "", page.read_text(encoding="utf-8"))
    lines = (" ".join(unescape(re.sub(r"<[^>]*>", " ", line)).split()) for line in body.splitlines())
    return "".join(f"{line}\n" for line in lines if line)


def test_the_tables_of_the_sample(tmp_path):
    labels, mentions = tmp_path / "labels.jsonl", tmp_path / "mentions.jsonl"
    clinnlp("run", SAMPLE, "-o", labels, "--mentions", mentions)
    with labels.open(encoding="utf-8") as stream:
        check("columns.txt", "\n".join(json.loads(stream.readline())) + "\n")
    check("labels.txt", filled_cells(labels))
    check("mentions.txt", filled_cells(mentions))


@pytest.mark.parametrize("name", ["chexpert", "omop"])
def test_the_other_formats_of_the_sample(tmp_path, name):
    clinnlp("run", SAMPLE, "-o", tmp_path / "out.jsonl", "--format", name)
    varying = ("Reports", "snippet", "nlp_system", "nlp_date", "nlp_datetime")
    check(f"{name}.txt", filled_cells(tmp_path / "out.jsonl", varying))


def test_the_redacted_sample(tmp_path):
    clinnlp("redact", SAMPLE, "-o", tmp_path / "out.jsonl", "--replacement", "tag")
    check("redacted.txt", filled_cells(tmp_path / "out.jsonl"))


@pytest.mark.parametrize(("command", "options"), [("show", ["--rows", "1-20"]), ("explore", [])])
def test_the_pages_of_the_sample(tmp_path, command, options):
    clinnlp(command, SAMPLE, "-o", tmp_path / "page.html", *options)
    check(f"{command}.txt", words_on(tmp_path / "page.html"))


def test_the_case_files(tmp_path):
    files = [ROOT / "benchmarks" / "cases" / f"{name}.jsonl" for name in CASES]
    labels, mentions = tmp_path / "labels.jsonl", tmp_path / "mentions.jsonl"
    clinnlp("run", *files, "--text-column", "text", "--no-grouping", "-o", labels, "--mentions", mentions)
    check("case_labels.txt", filled_cells(labels))
    check("case_mentions.txt", filled_cells(mentions, ["sentence", "redacted_start", "redacted_end"]))
