"""A report that its sender took back keeps its row and status, and states nothing in any output."""

from pathlib import Path

import pytest
from typer.testing import CliRunner

from tests.tables.conftest import Outcome
from tests.tables.makers import diagnostic, ndjson

WITHDRAWN = "Dr. Quill saw a large pneumothorax."


@pytest.fixture(autouse=True)
def reports(write):
    resources = [
        diagnostic(conclusion=WITHDRAWN, status="entered-in-error"),
        diagnostic({"url": "https://a.example/1.pdf"}, status="cancelled"),
        diagnostic(conclusion="Small effusion."),
    ]
    write("a.ndjson", ndjson(*resources))


@pytest.fixture
def command(app):
    def command(*arguments):
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        return Outcome(result.exit_code, result.output)

    return command


def test_run(run):
    outcome = run("a.ndjson", "--mentions", "m.csv")
    first, second, third = ({name: cell for name, cell in row.items() if cell} for row in outcome.rows())
    error = "no verdict: the report was withdrawn"
    text = WITHDRAWN.replace("Quill", "XXXX")
    assert first == {"row": "1", "status": "entered-in-error", "text": text, "error": error}
    assert second == {"row": "2", "status": "cancelled", "error": error}
    assert third["abnormal"] == "1" and {row["row"] for row in outcome.rows("m.csv")} == {"3"}
    assert outcome.status == 0 and "2 withdrawn, 0 empty, 0 failed" in outcome.said


def test_chexpert_and_omop(run):
    first = run("a.ndjson", "--format", "chexpert").rows()[0]
    assert [name for name, cell in first.items() if cell] == ["Reports", "status"]
    assert {row["note_id"] for row in run("a.ndjson", "--format", "omop").rows()} == {"3"}


def test_redact(command):
    rows = command("redact", "a.ndjson", "-o", "out.csv").rows()
    assert [row["status"] for row in rows] == ["entered-in-error", "cancelled", "final"]
    assert "[WITHDRAWN: entered-in-error]\nDr. XXXX saw" in command("redact", "a.ndjson").said


@pytest.mark.parametrize("page", ["show", "explore"])
def test_pages(command, page):
    assert "2 withdrawn" in command(page, "a.ndjson", "-o", "page.html").said
    html = Path("page.html").read_text(encoding="utf-8")
    assert "Withdrawn" in html and "large pneumothorax" not in html and "Quill" not in html


def test_convert_leaves_out_what_was_withdrawn_or_failed(command, write):
    def labelled(number, **fields):
        text = f"FINDINGS: There is {'a ' * number}mass."
        return diagnostic(**{"conclusion": text, "id": ["no", "yes"][number % 2], **fields})

    good = [labelled(number) for number in range(40)]
    options = ["convert", "b.ndjson", "--label-column", "id", "-o", "corpus"]
    write("b.ndjson", ndjson(*good, labelled(41, status="cancelled")))
    outcome = command(*options)
    assert outcome.status == 0 and "withdrawn): 1" in outcome.said
    write("b.ndjson", ndjson(*good, labelled(41, presentedForm=[{"data": "not base64!"}])))
    assert command(*options).status == 3
