import csv
import os
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from spacy_clinnlp.cli.app import build_app
from spacy_clinnlp.errors import InputError

ADVICE = "CT CHEST\n7 mm right upper lobe nodule, as told to Dr. Zyxtrovich. Recommend CT in 6 months."
LATER = "CT CHEST\nThe right upper lobe nodule measures 9 mm."


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def track(rows, options="-o out.csv"):
    with Path("in.csv").open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([("mrn", "day", "report"), *rows])
    command = f"track in.csv --patient-column mrn --date-column day --as-of 2026-01-01 {options}"
    return CliRunner().invoke(build_app(), shlex.split(command), catch_exceptions=False)


def written(name, *columns):
    with Path(name).open(encoding="utf-8", newline="") as stream:
        return [tuple(row[column] for column in columns) for row in csv.DictReader(stream)]


def test_patients_are_kept_apart_in_any_order_and_the_files_are_private():
    rows = [("a", "Jul 20, 2024", LATER), ("b", "2024-01-15", ADVICE), (" A", "1/15/24", ADVICE)]
    result = track(rows, "-o out.csv --lesions lesions.csv")
    assert result.exit_code == 0 and "only you can read it" in " ".join(result.output.split())
    assert written("out.csv", "row", "state", "due_date", "done_row") == [
        ("3", "done", "2024-07-13", "1"),
        ("2", "overdue", "2024-07-13", ""),
    ]
    assert written("lesions.csv", "row", "lesion", "growth_mm") == [
        ("3", "1", ""),
        ("1", "1", "2.0"),
        ("2", "2", ""),
    ]
    if os.name == "posix":
        assert {Path(name).stat().st_mode & 0o777 for name in ("out.csv", "lesions.csv")} == {0o600}


def test_rows_with_no_patient_or_date_are_listed_and_close_nothing():
    rows = [
        ("a", "2024-01-15", ADVICE),
        ("a", "soon", LATER),
        ("", "2024-01-15", ADVICE),
        ("", "2024-07-20", LATER),
    ]
    result = track(rows)
    assert result.exit_code == 3
    assert sorted(written("out.csv", "row", "state", "error")) == [
        ("1", "overdue", ""),
        ("2", "", "the date cannot be read"),
        ("3", "overdue", "the row has no patient"),
        ("4", "", "the row has no patient"),
    ]


def test_dates_that_could_be_read_either_way_need_an_option():
    rows = [("a", "03/04/2024", ADVICE)]
    with pytest.raises(InputError, match="--day-first or --month-first"):
        track(rows)
    assert not Path("out.csv").exists()
    for option, day in ("--day-first", "2024-04-03"), ("--month-first", "2024-03-04"):
        track(rows, f"-o out.csv {option}")
        assert written("out.csv", "date") == [(day,)]


@pytest.mark.parametrize(("status", "state"), [("F", "done"), ("X", "overdue")])
def test_a_withdrawn_report_closes_nothing(status, state):
    def message(day, status, text):
        order = "|".join(["OBR", "1", "", day, "CT^CT CHEST", "", "", day, *[""] * 17, status])
        results = [f"OBX|{n}|TX|R||{line}" for n, line in enumerate(text.splitlines(), 1)]
        return "\r".join(["MSH|^~\\&|||||20250101||ORU^R01|1|P|2.5", "PID|1||4471", order, *results, ""])

    Path("in.hl7").write_bytes(
        (message("20240115", "F", ADVICE) + message("20240720", status, LATER)).encode()
    )
    command = "track in.hl7 --patient-column patient_id --date-column date -o out.csv"
    assert CliRunner().invoke(build_app(), command.split(), catch_exceptions=False).exit_code == 0
    assert written("out.csv", "state") == [(state,)]


def test_the_worklist_puts_the_most_overdue_first_and_shows_markup_as_text():
    rows = [
        ("<b>late", "2025-01-15", ADVICE),
        ("later", "2023-01-15", ADVICE),
        ("fine", "2022-01-15", ADVICE),
    ]
    track([*rows, ("fine", "2022-07-20", LATER)], "-o page.html")
    page = Path("page.html").read_text(encoding="utf-8")
    assert page.index("<h3>later") < page.index("<h3>&lt;b&gt;late") < page.index("<h3>fine")
    assert "7 → 9 mm" in page and "Zyxtrovich" not in page
