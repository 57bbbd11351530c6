import csv
import errno
import json

import openpyxl
import pyarrow.parquet as pq
import pytest

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.writing import writers
from spacy_clinnlp.tables.writing.atomic import whole_file, whole_files

COLUMNS = {"row": int, "text": str, "score": float}
FORMULAS = ["=1+1", "+SUM(A1)", "-2+3", "@cmd", " =1", "\t1"]
PLAIN = ["00123", "-5", "a=b", 'Müller\n"x"', "<r><t>x</t></r>"]


def written(path, rows):
    said = []
    with writers.open_table(path, writers.table_ending(path), COLUMNS, said.append) as write:
        write(rows)
        write([])
    return said


def excel_rows(path):
    header, *rows = openpyxl.load_workbook(path).active.rows
    assert all(cell.data_type != "f" for row in rows for cell in row)
    return [{name.value: cell.value for name, cell in zip(header, row, strict=True)} for row in rows]


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("a.xlsx", excel_rows),
        ("a.parquet", lambda path: pq.read_table(path).to_pylist()),
        ("a.JSONL", lambda path: list(map(json.loads, path.read_bytes().splitlines()))),
    ],
)
def test_typed_formats_keep_every_cell(tmp_path, name, read):
    rows = [{"row": number, "text": text} for number, text in enumerate(FORMULAS + PLAIN)] + [{"score": 0.5}]
    written(tmp_path / name, rows)
    assert read(tmp_path / name) == [dict.fromkeys(COLUMNS) | row for row in rows]


def test_no_csv_cell_is_a_formula(tmp_path):
    written(tmp_path / "a.csv", [{"text": text} for text in FORMULAS + PLAIN])
    with (tmp_path / "a.csv").open(encoding="utf-8", newline="") as stream:
        assert [row["text"] for row in csv.DictReader(stream)] == [f"'{text}" for text in FORMULAS] + PLAIN


@pytest.mark.parametrize("text", ["x" * 40_000, "🫁" * 20_000], ids=["letters", "two units each"])
def test_a_cell_too_long_for_excel_is_marked(tmp_path, text):
    said = written(tmp_path / "a.xlsx", [{"text": text}])
    cell = excel_rows(tmp_path / "a.xlsx")[0]["text"]
    assert cell.endswith(writers.CUT_MARK) and len(cell.encode("utf-16-le")) <= 2 * writers.EXCEL_CELL_LENGTH
    assert "1 cell(s) were too long" in said[0]


def test_too_many_rows_for_excel(tmp_path, monkeypatch):
    monkeypatch.setattr(writers, "EXCEL_ROWS", 3)
    with pytest.raises(InputError, match="Excel sheet holds"):
        written(tmp_path / "a.xlsx", [{"row": 1}] * 3)


@pytest.mark.parametrize(
    ("failure", "raised"), [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, ""), InputError)]
)
def test_a_failure_leaves_the_old_files(write, tmp_path, failure, raised):
    old = write("a.csv", "old")
    with pytest.raises(raised), whole_files([old, tmp_path / "b.csv"]) as drafts:
        for draft in drafts:
            draft.write_text("new", "utf-8")
        raise failure
    assert {path.name: path.read_text("utf-8") for path in tmp_path.iterdir()} == {"a.csv": "old"}


def test_an_input_is_never_overwritten(write, tmp_path):
    table = write("in/a.csv", "text")
    (tmp_path / "link.csv").hardlink_to(table)
    for output, source in [(table, "in/../in/a.csv"), (table, "in"), (tmp_path / "link.csv", table)]:
        with pytest.raises(InputError, match="never overwritten"), whole_file(output, [source]):
            pass
    assert table.read_text("utf-8") == "text"


def test_an_output_that_excel_holds_is_refused_before_any_work(write, monkeypatch):
    output = write("out.xlsx", "earlier")

    def locked(path, mode):
        raise PermissionError(errno.EACCES, "Permission denied")

    monkeypatch.setattr(type(output), "open", locked)
    with pytest.raises(InputError, match="open in another program"), whole_file(output):
        pytest.fail("the work was started")
