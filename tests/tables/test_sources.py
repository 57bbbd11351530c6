import gzip
import io
import tarfile
import zipfile

import pytest

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.reading import sources
from spacy_clinnlp.tables.reading.reports import read_reports
from spacy_clinnlp.tables.records import InputFormat, ReadOptions

TABLE = b"id,text\n1,Clear.\n2,Mass.\n"
OPENI = """<?xml version="1.0" encoding="utf-8"?><eCitation><IUXRId id="7"/><Abstract>
<AbstractText Label="COMPARISON"/><AbstractText Label="INDICATION">Cough.</AbstractText>
<AbstractText Label="IMPRESSION">Mass &amp; edema.</AbstractText></Abstract>
<MeSH><major>Mass/lung</major><major>Edema</major><automatic>x</automatic></MeSH></eCitation>"""


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def tarred(name, content):
    stream, member = io.BytesIO(), tarfile.TarInfo(name)
    member.size = len(content)
    with tarfile.open(fileobj=stream, mode="w:gz") as archive:
        archive.addfile(member, io.BytesIO(content))
    return stream.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv.gz", gzip.compress(TABLE)),
        ("a.zip", zipped({"a.csv": TABLE, "__MACOSX/._a.csv": b"\0\5"})),
        ("a.zip", zipped({"b/2.txt": "Mass.", "a/1.txt.gz": gzip.compress(b"Clear.")})),
        ("a.zip", zipped({"README.txt": "An export.", "manifest.csv": "file,mrn\na,1", "a.csv": TABLE})),
        ("a.tgz", tarred("./x/a.csv", TABLE)),
        ("export", TABLE),
    ],
    ids=["gzip", "zip", "zip of text", "zip with notes", "tar", "no ending"],
)
def test_archives(texts, name, content):
    assert texts(name, content) == ["Clear.", "Mass."]


def test_a_folder_is_read_by_name_and_says_what_it_skipped(write, tmp_path):
    for name, content in {
        "b.txt": "Mass.",
        "a.TXT": "Clear.",
        "c.txt": b"%PDF-1",
        ".x.txt": "",
        "d.dat": "Edema.",
    }.items():
        write(f"in/{name}", content)
    said = []
    reports = list(read_reports([tmp_path / "in"], ReadOptions(notify=said.append)))
    assert [(report.text, report.failed) for report in reports] == [
        ("Clear.", False),
        ("Mass.", False),
        ("", True),
    ]
    assert said[0].startswith("Skipped 1 file")
    assert list(read_reports(["in"], ReadOptions(input_format=InputFormat.TEXT)))[-1].text == "Edema."


@pytest.mark.parametrize(
    "text",
    [
        "FINDINGS\nNo effusion, no mass.\nIMPRESSION\nClear, normal.\n",
        "Report\nNo mass.\n",
        "Findings:\tNo mass.\nImpression:\tNormal.\n",
        "Findings\tNo mass\nImpression\tNormal\n",
        "Heart,lungs\nclear\n",
    ],
)
def test_a_text_file_is_not_taken_for_a_table(texts, text):
    assert texts("a.txt", text) == [text]


def test_openi(read):
    (report,) = read("a.tgz", tarred("r/7.xml", OPENI.encode()))
    assert report.text == "INDICATION: Cough.\n\nIMPRESSION: Mass & edema."
    assert (report.cells["uid"], report.cells["mesh"]) == ("7", "Mass/lung;Edema")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "entities"),
        ("<a>" * 5000 + "</a>" * 5000, "nested"),
        (OPENI[:-9], "not well formed"),
        ("<note>Clear.</note>", "not an Open-i report"),
    ],
    ids=range(4),
)
def test_bad_xml_costs_its_own_row(read, content, cause):
    bad, good = read("a.zip", zipped({"1.xml": content, "2.xml": OPENI}))
    assert cause in bad.error and not good.error
    with pytest.raises(InputError, match=cause):
        read("a.xml", content)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", b"", "empty"),
        ("a.csv.gz", gzip.compress(TABLE)[:-9], "damaged"),
        ("a.zip", zipped({"a.csv": TABLE})[:-9], "damaged"),
        ("a.zip", zipped({"scan.png": "x"}), "no file with reports"),
        ("a.gz", gzip.compress(gzip.compress(gzip.compress(gzip.compress(gzip.compress(TABLE))))), "nested"),
        ("a.gz", gzip.compress(b" " * 2**21), "unpacks to over"),
        ("a.zip", zipped({"a.txt": b" " * 2**21}), "unpacks to over"),
        ("a.xlsx", zipped({"[Content_Types].xml": b" " * 2**21}), "unpacks to over"),
        ("a.xlsx", TABLE, "not a workbook"),
        ("a.parquet", TABLE, "not a Parquet file"),
        ("a.xls", b"<html><table><tr><td>Clear.", "no workbook"),
    ],
    ids=range(11),
)
def test_an_unreadable_file_is_named_with_its_cause(read, monkeypatch, name, content, cause):
    monkeypatch.setattr(sources, "MIN_UNPACKED_ALLOWANCE", 2**20)
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read(name, content)


def test_the_manifest_of_a_run_is_no_input(write):
    files = [
        write("in/a.json", '{"text": "Mass."}'),
        write("in/labels.csv.manifest.json", '{"version": "1"}'),
    ]
    for paths, options in [
        (["in"], None),
        (files, None),
        (["in"], ReadOptions(input_format=InputFormat.JSON)),
    ]:
        assert [report.text for report in read_reports(paths, options)] == ["Mass."]
