import io
import json
import zipfile
from datetime import datetime
from decimal import Decimal

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.reading import sources
from tests.tables.makers import RELATIONS, repacked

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


def strict(name, content):
    """A part of a workbook as Excel's "Strict Open XML" has it."""
    content = content.replace(RELATIONS.encode(), b"http://purl.oclc.org/ooxml/officeDocument/relationships")
    return content.replace(
        b"schemas.openxmlformats.org/spreadsheetml/2006", b"purl.oclc.org/ooxml/spreadsheetml"
    )


def parquet(records, **options):
    stream = io.BytesIO()
    pq.write_table(
        pa.Table.from_pylist(records) if isinstance(records, list) else pa.table(records), stream, **options
    )
    return stream.getvalue()


FILES = {
    "a.xlsx": workbook(data=[["Export of March"], [], *ROWS, []]),
    "strict.xlsx": repacked(workbook(data=ROWS), strict),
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
    assert list(report.cells.values()) == ["00123", "61", "2024-03-01", "No\r\nmass."]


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


def test_parquet_nanoseconds_and_decimals(read):
    times = pa.array([1_709_251_200_000_000_001], pa.timestamp("ns"))
    columns = {"id": [Decimal("4127.000")], "at": times, "visit": pa.StructArray.from_arrays([times], ["at"])}
    (report,) = read("a.parquet", parquet({**columns, "text": ["Mass."]}))
    assert (report.cells["id"], report.cells["at"], report.text) == ("4127", "2024-03-01", "Mass.")


@pytest.mark.parametrize("is_list", [False, True])
def test_parquet_that_repeats_one_long_text_is_refused(read, monkeypatch, is_list):
    monkeypatch.setattr(sources, "MIN_UNPACKED_ALLOWANCE", 2**20)
    texts = pa.DictionaryArray.from_arrays([0] * 100, ["Clear. " * 10_000])
    column = pa.ListArray.from_arrays([0, 100], texts) if is_list else texts
    with pytest.raises(InputError, match="unpacks to over"):
        read("a.parquet", parquet({"text": column}, compression="zstd", store_schema=False))
