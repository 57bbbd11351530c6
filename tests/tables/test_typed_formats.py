import io
import json
import zipfile
from datetime import datetime

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from spacy_clinnlp.errors import InputError

RECORDS = [{"id": "007", "text": "No evidence of\nedema, Müller."}, {"id": "008", "text": "Mass."}]
ROWS = [list(RECORDS[0]), *(list(record.values()) for record in RECORDS)]


def workbook(change=None, **sheets):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if change:
        change(book)
    book.save(stream)
    return stream.getvalue()


def open_document(rows):
    def cell(text):
        paragraphs = "".join(f"<text:p>{line}</text:p>" for line in text.split("\n"))
        return f'<table:table-cell office:value-type="string">{paragraphs}</table:table-cell>'

    table = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="data">{table}</table:table>')
    return stream.getvalue()


def parquet(records):
    stream = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(records), stream)
    return stream.getvalue()


FILES = {
    "a.xlsx": workbook(data=[["Export of March"], [], *ROWS, []]),
    "cover.xlsx": workbook(cover=[["Made by", "IT"]], data=ROWS),
    "really tabs.xls": 'id\ttext\n007\t"No evidence of\nedema, Müller."\n008\tMass.\n',
    "a.parquet": parquet(RECORDS),
    "a.jsonl": "\n\n".join(map(json.dumps, RECORDS)),
    "array.json": json.dumps(RECORDS),
    "indented.json": json.dumps(RECORDS, indent=2, ensure_ascii=False).encode("utf-16"),
    "one a line.json": "[\n" + ",\n".join(map(json.dumps, RECORDS)) + "\n]",
    "wrapped.json": json.dumps({"count": 2, "reports": RECORDS}),
    "columns.json": pd.DataFrame(RECORDS).to_json(),
    "index.json": pd.DataFrame(RECORDS).to_json(orient="index"),
    "split.json": pd.DataFrame(RECORDS).to_json(orient="split"),
    "lists.json": json.dumps(pd.DataFrame(RECORDS).to_dict("list")),
    "a.ods": open_document(ROWS),
    "joined.json": "\n".join(json.dumps(record, indent=1) for record in RECORDS),
}


@pytest.mark.parametrize("name", FILES)
def test_formats_read_alike(read, name):
    assert [{"id": report.cells["id"], "text": report.text} for report in read(name, FILES[name])] == RECORDS


def test_excel_cells_read_as_they_are_shown(read):
    def pad(book):
        book["data"]["A2"].number_format = "00000"

    rows = [["id", "age", "day", "text"], [123, 61.0, datetime(2024, 3, 1), "No_x000D_\nmass."]]
    (report,) = read("a.xlsx", workbook(pad, data=rows))
    assert list(report.cells.values()) == ["00123", "61", "2024-03-01", "No\nmass."]


def test_text_that_excel_has_spoilt_fails(texts):
    rows = [["text"], ["#NAME?"], ["Clear. " * 5000], ["Mass."]]
    assert texts("a.xlsx", workbook(data=rows)) == [None, None, "Mass."]


def test_two_sheets_of_reports_need_a_choice(texts):
    content = workbook(March=ROWS, April=ROWS[::2])
    with pytest.raises(InputError, match=r"--sheet.*March, April"):
        texts("a.xlsx", content)
    assert texts("a.xlsx", content, sheet="april") == ["Mass."]


def test_parquet_numbers_and_nulls(read):
    reports = read("a.parquet", parquet([{"id": 2**60 + 1, "text": None}, {"id": None, "text": "Mass."}]))
    assert [(each.cells["id"], each.error) for each in reports] == [
        (str(2**60 + 1), "empty report"),
        ("", ""),
    ]


@pytest.mark.parametrize(
    "line",
    ['{"text": "Cut sho', "7", '{"text": "Mass.", "text": "Clear."}', '{"text": "\\ud800"}', "[" * 100_000],
    ids=range(5),
)
def test_a_bad_json_line_costs_its_own_row(texts, line):
    good = '{"text": "Mass."}'
    assert texts("a.jsonl", f"{good}\n{line}\n{good}") == ["Mass.", None, "Mass."]
    assert texts("a.jsonl", f"{line}\n{good}") == [None, "Mass."]


def test_json_fields_that_come_late_nested_or_in_another_case(read):
    lines = ['{"findings": "Clear.", "who": {"id": 1.10}}'] * 300 + [
        '{"Findings": "Hazy.", "impression": "Mass."}'
    ]
    reports = read("a.jsonl", "\n".join(lines))
    assert (reports[0].cells["who.id"], reports[-1].text) == ("1.10", "FINDINGS: Hazy.\n\nIMPRESSION: Mass.")


def test_an_empty_row_of_a_sheet_of_text_alone_keeps_its_place(texts):
    assert texts("a.xlsx", workbook(data=[["report"], ["Clear."], [], ["Mass."], []])) == [
        "Clear.",
        "",
        "Mass.",
    ]
    assert texts(
        "a.xlsx", workbook(data=[["id", "report"], [1, "Clear."], [], [2, "Mass."], ["Total", 2]])
    ) == [
        "Clear.",
        "Mass.",
    ]
