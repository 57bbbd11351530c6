"""`clinnlp show` and `clinnlp explore`. The patients are invented."""

import base64
import csv
import json
import re
from pathlib import Path

import pytest
import spacy
from typer.testing import CliRunner

from spacy_clinnlp.cli.app import build_app
from spacy_clinnlp.errors import InputError

SAMPLE = Path(__file__).parents[2] / "assets" / "sample_reports.csv"
ROWS = [
    ("text", "ward", "surname", "mrn"),
    ("Mrs. Okoro, 617-555-0142. Small left effusion. Enlarged heart.", "<i>ICU</i>", "Okoro", "4471203"),
    ("Mr. Lindqvist has a large right effusion.", "<i>ICU</i>", "Lindqvist", "9930571"),
    ("No effusion. The heart is normal.", "", "Lindqvist", "9930571"),
    ("", "clinic", "Okoro", "4471203"),
]
VECTORS = "left 1 0 0\nright 1 0.2 0\nsmall 0 1 0\nlarge 0.1 1 0\nheart 0 0 1\nokoro 0 1 0\neffusion 1 1 1\n"


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a command on `rows`, and gives its result and its page, with the text of every plot."""
    monkeypatch.chdir(tmp_path)
    Path("vectors.txt").write_text(VECTORS)

    def run_command(command, *options, rows=ROWS, output="page.html"):
        with Path("Okoro.csv").open("w", encoding="utf-8", newline="") as table:
            csv.writer(table).writerows(rows)
        result = CliRunner().invoke(
            build_app(), [command, "Okoro.csv", "-o", output, *options], catch_exceptions=False
        )
        page = Path(output).read_text(encoding="utf-8")
        plots = [base64.b64decode(plot).decode() for plot in re.findall(r"svg\+xml;base64,([^\"]+)", page)]
        return result, re.sub(r"base64,[^\"]+", "", page) + "".join(plots)

    return run_command


@pytest.mark.parametrize(
    "arguments",
    [
        ["show"],
        ["explore", "--by", "surname", "--vectors", "vectors.txt", "--nearest", "okoro, left"],
        [
            "explore",
            "--by",
            "mrn",
            "--vectors",
            "vectors.txt",
            "--analogy",
            "left okoro right",
            "--analogy",
            "left small right",
        ],
    ],
)
def test_no_identifier_is_anywhere_in_a_page(run, arguments):
    result, page = run(*arguments)
    assert "effusion" in page
    assert not re.findall("okoro|lindqvist|555-0142|4471203|9930571", page.lower())
    assert result.exit_code == 0
    assert result.stderr.endswith("1 empty, 0 failed\n")


def test_the_review_of_the_sample_holds_none_of_its_listed_identifiers(run):
    with SAMPLE.open(encoding="utf-8", newline="") as table:
        records = list(csv.DictReader(table))
    rows = [("text", "known"), *((one["report"], one["identifiers"].replace("|", "\n")) for one in records)]
    _, page = run("show", "--text-column", "text", "--identifier-column", "known", rows=rows)
    assert page.count("<article") == len(records)
    assert [
        name for one in records for name in one["identifiers"].split("|") if len(name) > 7 and name in page
    ] == []


def test_a_reports_status_is_shown(run):
    report = {"resourceType": "DiagnosticReport", "status": "entered-in-error", "conclusion": "No effusion."}
    Path("report.json").write_text(json.dumps(report))
    _, page = run("show", "report.json")
    assert len(re.findall("Status: entered.in.error", page)) == 1


def test_an_audit_shows_identifiers_and_says_so(run):
    result, page = run("show", "--audit-redaction")
    assert "Okoro" in page
    assert "holds patient identifiers" in page
    assert "holds patient identifiers" in result.stderr


@pytest.mark.parametrize("command", ["show", "explore"])
def test_a_failed_report_costs_only_itself(run, command):
    result, page = run(command, rows=[("text",), ("x" * 1_000_001,), ("Rib fracture.",)])
    assert (result.exit_code, "fracture" in page, "Failed" in page) == (3, True, True)
    assert result.stderr.endswith("0 empty, 1 failed\n")


@pytest.mark.parametrize("text", ["", "...", "the"])
def test_a_corpus_with_nothing_to_count_still_gets_its_page(run, text):
    _, page = run("explore", "--text-column", "text", rows=[("id", "text"), ("1", text)])
    assert "1 report " in page
    assert "Word cloud" not in page


@pytest.mark.parametrize("command", ["show", "explore"])
def test_any_model_is_redacted_and_gives_no_false_verdict(run, command):
    spacy.blank("en").to_disk("blank")
    _, page = run(command, "--model", "blank")
    assert "No verdict" in page
    assert "effusion" in page
    assert "okoro" not in page.lower()


def test_classes_come_from_a_column_and_vectors_answer_questions(run):
    options = "--by", "ward", "--vectors", "vectors.txt", "--nearest", "large right", "--nearest-row", "2"
    _, page = run("explore", *options, "--analogy", "left:small::right", "--nearest", "normal")
    assert re.search(r"nearest to “normal”.*?Row (\d)", page, re.S)[1] == "3"  # A term with no vector.
    assert "<h2>&lt;i&gt;ICU&lt;/i&gt; " in page
    assert "<h2>(blank) " in page
    assert re.search(r"nearest to “large right”.*?Row (\d)", page, re.S)[1] == "2"
    assert re.search(r"nearest to row 2.*?Row (\d)", page, re.S)[1] == "1"  # Row 3 denies the effusion.
    assert re.search(r'<b>right</b> is to.*?scored">(\w+)', page)[1] == "large"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--nearest", "left"], "need --vectors"),
        (["--vectors", "missing.txt"], "neither a file nor"),
        (["--vectors", "vectors.txt", "--nearest", "the"], "only stop words"),
        (["--vectors", "vectors.txt", "--analogy", "left right"], "three words"),
        (["--vectors", "vectors.txt", "--analogy", "left right zzz"], "word 3 has no vector"),
        (["--vectors", "vectors.txt", "--nearest-row", "4"], "no report with text"),
        (["--by", "unit"], "ward"),
        (["-o", "page.csv"], r"end in \.html"),
    ],
)
def test_a_bad_option_names_its_cause_and_leaves_no_page(run, options, message):
    with pytest.raises(InputError, match=message):
        run("explore", *options)
    assert sorted(path.name for path in Path().iterdir()) == ["Okoro.csv", "vectors.txt"]


@pytest.mark.parametrize(
    ("by", "classes"),
    [("abnormal", ["Abnormal (2)", "Normal (1)"]), ("pleural effusion", ["Present (2)", "Absent (1)"])],
)
def test_reports_are_classed_by_a_label_that_is_no_column(run, by, classes):
    table = run("explore", "--by", by)[1].partition("Findings by class")[2].partition("</table>")[0]
    assert all(name in table for name in [*classes, "cardiomegaly"])


def test_a_column_of_keys_is_no_class(run):
    with pytest.raises(InputError, match="13 values"):
        run("explore", "--by", "id", rows=[("id", "text"), *((n, "No effusion.") for n in range(13))])
