"""A copied column must not undo the redaction of the text beside it. Every person here is invented."""

import csv
import re
import stat
import sys
from datetime import datetime
from pathlib import Path

import pytest
from typer.testing import CliRunner

from spacy_clinnlp.cli.app import build_app
from spacy_clinnlp.errors import InputError

TABLE = """patient,exam_date,signed,accession,report
1,2021-03-14,3/15/2021 10:42 AM,20210301,Exam of Sunday 03/14/2021. LMP 1/8. Biopsy on the 22nd.
1,2021-04-14,20210415,20210302,Exam of 04/14/2021. Mrs. Zyxtrovich has a nodule.
2,spring,,7,Clear lungs.
"""


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CLINNLP_KEY", "correct horse battery staple")
    Path("in.csv").write_text(TABLE, encoding="utf-8")


def run(options):
    return CliRunner().invoke(build_app(), f"run in.csv -o out.csv {options}".split(), catch_exceptions=False)


def shifted(options):
    run(f"--shift-dates --patient-column patient {options}")
    return list(csv.DictReader(Path("out.csv").read_text(encoding="utf-8").splitlines()))


def test_a_date_column_moves_with_the_text():
    *rows, unreadable = shifted("--date-column exam_date")
    days = [datetime.fromisoformat(row["exam_date"]) for row in rows]
    assert days[0] < datetime(2021, 2, 14) and (days[1] - days[0]).days == 31
    assert all(f"{day:%m/%d/%Y}" in row["text"] for day, row in zip(days, rows, strict=True))
    assert unreadable["exam_date"] == "XXXX"


def test_no_true_day_is_left_in_the_text():
    row = shifted("--date-column exam_date")[0]
    assert f"{datetime.fromisoformat(row['exam_date']):%A}" in row["text"]
    assert not re.search(r"\b1/8\b|22nd", row["text"])


def test_dates_in_a_kept_column_move_too_but_codes_stay():
    first, second, _ = shifted("--date-column exam_date --keep signed --keep accession")
    signed = datetime.strptime(first["signed"], "%m/%d/%Y %I:%M %p"), datetime.fromisoformat(second["signed"])
    for day, row in zip(signed, (first, second), strict=True):
        assert (day - datetime.fromisoformat(row["exam_date"])).days == 1
    assert first["accession"] == "20210301"


def test_a_date_column_needs_shifting():
    with pytest.raises(InputError, match="--date-column needs --shift-dates"):
        run("--date-column exam_date")
    assert not Path("out.csv").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such file modes")
@pytest.mark.parametrize(("column", "is_private"), [("report", True), ("accession", False)])
def test_only_its_owner_can_read_kept_report_text(column, is_private):
    run(f"--keep {column} --mentions mentions.csv")
    usual = stat.S_IMODE(Path("in.csv").stat().st_mode)
    modes = {stat.S_IMODE(Path(name).stat().st_mode) for name in ("out.csv", "mentions.csv")}
    assert modes == {0o600 if is_private else usual}
