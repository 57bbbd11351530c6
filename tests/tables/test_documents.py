"""Documents keep their meaning, and fail with a reason where they cannot. The patients are invented."""

import subprocess
import sys

import pytest

from spacy_clinnlp.tables.reading.documents import kinds
from spacy_clinnlp.tables.reading.documents import word as word_reader
from spacy_clinnlp.tables.reading.reports import read_reports
from tests.tables.makers import SCAN, cda, csv_of, dicom, item, pdf, repacked, rtf, shown, word

REPORT = "Findings:\nPneumothorax: No.\nEffusion: None.\nImpression:\n1. Clear lungs.\n2. Normal heart."


def fill(document):
    document.add_heading("Findings")
    for row, texts in zip(
        document.add_table(2, 2).rows, [("Pneumothorax", "No"), ("Effusion", "None")], strict=True
    ):
        row.cells[0].text, row.cells[1].text = texts
    document.add_heading("Impression")
    for text in ("Clear lungs", "Normal heart"):
        document.add_paragraph(text, "List Number")


TABLE = (
    "<table><tr><td>Pneumothorax</td>\n<td>No</td></tr>\n<tr><td>Effusion</td>\n<td>None</td></tr></table>"
)
HTML = f"<h2>Findings</h2>{TABLE}<h2>Impression</h2><ol><li>Clear\nlungs<li>Normal&nbsp;heart</ol>"
MARKDOWN = (
    "## Findings\n| Finding | Result |\n|---|:-:|\n| Pneumothorax | No |\n| Effusion | *None* |\n\n"
    "**Impression**\n1. Clear lungs.\n2. Normal heart."
)
RTF = rtf(
    r"Findings:\par\trowd\intbl Pneumothorax\cell No\cell\row\trowd\intbl Effusion\cell None\cell\row\pard "
    r"Impression:\par{\pntext 1. }Clear {\b lungs}.\par{\listtext 2. }Normal heart.\par"
)
LINES = [
    ("Findings:",),
    ("Pneumothorax", "No"),
    ("Effusion", "None"),
    ("Impression:",),
    ("1. Clear lungs.",),
    ("2. Normal heart.",),
]
FORMS = {
    "a.html": HTML,
    "html.csv": csv_of(f"<div>{HTML}</div>"),
    "a.md": MARKDOWN,
    "markdown.csv": csv_of(MARKDOWN),
    "a.rtf": RTF,
    "rtf.doc": RTF,
    "dump.csv": csv_of(RTF.replace("\\", "\\\\")),
    "a.docx": word(change=fill),
    "no ending": word(change=fill),
    "a.pdf": pdf(
        "".join(
            shown(cell, 72 + 200 * x, 700 - 15 * y)
            for y, row in enumerate(LINES)
            for x, cell in enumerate(row)
        )
    ),
    "a.xml": cda(
        f"<title>Findings</title><text>{TABLE}</text>",
        '<title>Impression</title><text><list listType="ordered">'
        "<item>Clear lungs</item><item>Normal heart</item></list></text>",
    ),
    "a.dcm": dicom(
        item(
            "Findings",
            item("Pneumothorax", code="No"),
            item("Finding", item("Presence", code="None"), code="Effusion"),
        ),
        item("Impression", item("Finding", text="1. Clear lungs.\r\n2. Normal heart.")),
    ),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_format_gives_the_same_lines(texts, name):
    (text,) = texts(name, FORMS[name])
    assert text.replace("\n\n", "\n") == REPORT


@pytest.mark.parametrize(
    "text",
    [
        "Nodules <5 mm and >2 mm, seen by <NAME>.\nR & D; a <b and c> d.",
        "# L rib\n# Pneumonia",
        "Seen [**2101-1-1**] by Dr. [**Last Name**] and Dr. ___ at ___.",
        "***FINAL REPORT***\n* Nodule, 3*4*5 mm.",
        "FINDINGS:~~Large mass.~~IMPRESSION:~Mass, ~5 cm.",
        "Pneumothorax | No\nEffusion | None",
    ],
)
def test_plain_text_is_left_as_it_is(texts, text):
    assert texts("a.csv", csv_of(text)) == texts("a.txt", text) == [text]


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("<b>Findings:</b>\nNo mass\nEdema", "Findings:\nNo mass\nEdema"),
        ("No mass<br/>Edema</br>Size &lt;5&#160;mm", "No mass\nEdema\nSize <5 mm"),
        ("<p>Pneu<i>mo</i>&shy;thorax</p><script>No</script>", "Pneumothorax"),
        ("<table><tr><th>Level<th>Canal<tr><td>L4-5<td>Narrow</td></table>", "Level: L4-5. Canal: Narrow."),
        ("|Finding|Calcified|Size|\n|-|-|-|\n|Nodule|No|5 mm|", "Nodule. Calcified: No. Size: 5 mm."),
        ("<table><tr><td>Mass: Yes<td>Edema: No</td></table>", "Mass: Yes.\nEdema: No."),
        ("<table><tr><td>Edema<td>No<td>Mass<td>Yes</td></table>", "Edema: No. Mass: Yes."),
        (rtf(r"M\'fcller {\f1 Dvo\'f8\'e1k} \u8804? 5 \u-10179?\u-8704?"), "Müller Dvořák ≤ 5 😀"),
        (rtf(r"{\header Chest}{\footer Page}Mass."), "Chest\n\nMass.\n\nPage"),
    ],
)
def test_markup_in_a_cell(texts, cell, text):
    assert texts("a.csv", csv_of(cell)) == [text]


def test_a_wrapped_cell_and_a_justified_line_of_a_pdf_keep_their_sentences(texts):
    cell = shown("Lungs") + shown("There is no pleural", 250) + shown("effusion.", 250, 686)
    after = shown("Heart", y=672) + shown("Enlarged", 250, 672) + shown("Signed.", y=658)
    assert texts("a.pdf", pdf(cell + after)) == [
        "Lungs: There is no pleural\neffusion.\nHeart: Enlarged.\nSigned."
    ]
    line = "There is no pleural effusion or"
    (text,) = texts("b.pdf", pdf(shown(line.replace(" ", " " * 5)) + shown("pneumothorax.", y=686)))
    assert " ".join(text.split()) == f"{line} pneumothorax."


def test_underlining_is_no_striking_and_columns_of_prose_stay_apart(texts):
    columns = (
        shown("There is no")
        + shown("effusion.", y=686)
        + shown("Large mass.", 350)
        + shown("Edema.", 350, 686)
    )
    assert texts("a.pdf", pdf(columns + "72 698 60 0.6 re f")) == [
        "There is no\neffusion.\nLarge mass.\nEdema."
    ]


def test_the_people_of_a_document_are_told_to_redaction(read):
    patient = (
        '<recordTarget><patientRole><id extension="778899"/><addr><city>Tellby</city><state>CT</state></addr>'
        "<patient><name><given>Hope</given><family>Long</family></name></patient>"
        "<providerOrganization><name>Mass General</name></providerOrganization></patientRole></recordTarget>"
    )
    document = cda("<text>Mass.</text>", header=patient)
    image = dicom(
        item("Finding", text="Mass."), PatientName="Hope^Long", PatientID="778899", PatientAddress="Tellby"
    )
    for name, content in [("a.xml", document), ("a.csv", csv_of(document)), ("a.dcm", image)]:
        (report,) = read(name, content)
        assert (set(report.identifiers), report.patient) == ({"Hope Long", "778899", "Tellby"}, "778899")


ENTITY = b'<!DOCTYPE a [<!ENTITY b SYSTEM "other.txt">]>'
REPORTS = "<table><tr><td>MRN<td>Report<tr><td>1<td>Zelda is well.<tr><td>2<td>Mass.</table>"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", pdf(shown("Zelda"), SCAN), "page 2 of the PDF is a scan"),
        ("a.pdf", pdf(shown("Zelda"), change=lambda made: made.encrypt("secret")), "encrypted"),
        ("a.pdf", pdf(shown("Zelda"))[:300], "damaged"),
        ("a.pdf", pdf(*[""] * 501), "more than 500 pages"),
        ("a.docx", word("Zelda")[:300], "damaged"),
        (
            "a.docx",
            repacked(word("Zelda"), lambda name, part: part.replace(b"<w:document", ENTITY + b"<w:document")),
            "entities",
        ),
        ("a.doc", b"\xd0\xcf\x11\xe0Zelda", "old format"),
        ("a.rtf", rtf(r"{\pict 00}"), "picture"),
        ("a.html", '<img src="scan.png">', "picture"),
        ("a.html", "<div>" * 300, "nested"),
        ("a.html", REPORTS, "several reports"),
        ("a.csv", csv_of(ENTITY.decode() + cda("<text>&b;</text>")), "entities"),
    ],
    ids=range(12),
)
def test_a_document_that_cannot_be_read_fails_its_row(read, caplog, name, content, cause):
    (report,) = read(name, content)
    assert cause in report.error and "Zelda" not in report.error + caplog.text


def test_size_limits(read, monkeypatch):
    monkeypatch.setattr(word_reader, "MAX_XML_BYTES", 1000)
    assert "unpacks to more" in read("a.docx", word("Mass."))[0].error
    monkeypatch.setattr(kinds, "MAX_DOCUMENT_BYTES", 100)
    assert "larger than" in read("a.pdf", pdf(shown("Mass.")))[0].error


def test_images_in_a_folder_of_dicom_are_passed_over(write):
    write("in/1.dcm", dicom(Modality="CT"))
    write("in/2.dcm", dicom(item("Finding", text="Mass."), CompletionFlag="PARTIAL"))
    assert [(report.text, report.status) for report in read_reports(["in"])] == [("Mass.", "partial")]


def test_a_table_loads_no_library_for_documents(write):
    write("a.csv", csv_of("<p>Mass.</p>"))
    script = (
        "import sys; from spacy_clinnlp.tables.reading.reports import read_reports\n"
        "list(read_reports(['a.csv']))\n"
        "assert not {'pypdf', 'docx', 'pydicom', 'striprtf'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
