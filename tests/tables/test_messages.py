"""FHIR and HL7. The patients are invented."""

import base64
import json

import pytest

from spacy_clinnlp.errors import InputError


def attached(text, media_type="text/plain", encoding="utf-8"):
    return {"contentType": media_type, "data": base64.b64encode(text.encode(encoding)).decode()}


def diagnostic(*forms, **fields):
    return {"resourceType": "DiagnosticReport", "status": "final", "presentedForm": list(forms), **fields}


def bundle(*resources):
    return json.dumps(
        {"resourceType": "Bundle", "entry": [{"resource": each} for each in resources]}, indent=1
    )


PDF = attached("%PDF", "application/pdf")


@pytest.mark.parametrize(
    ("resource", "text"),
    [
        (diagnostic(PDF, attached("<p>Mass.</p>", "text/html"), attached("Mass.")), "Mass."),
        (diagnostic(attached("Müller", "text/plain; charset=iso-8859-1", "latin-1")), "Müller"),
        (
            diagnostic(attached("<style>p{}</style><p>No <b>mass</b></p><p>A &lt; B", "text/html")),
            "No mass\nA < B",
        ),
        (diagnostic(attached("Impression: Mass."), conclusion="Mass."), "Impression: Mass."),
        (diagnostic(attached("No mass."), conclusion="Mass."), "No mass.\n\nIMPRESSION: Mass."),
        (diagnostic(conclusion="Mass."), "Mass."),
        (diagnostic(text={"div": "<div>Mass.</div>"}), "Mass."),
        (diagnostic({"url": "Binary/b"}), "Edema."),
        (diagnostic(PDF), None),
        (diagnostic({"contentType": "text/plain", "url": "Binary/elsewhere"}), None),
        (diagnostic({"data": "not base64!"}), None),
        (diagnostic(presentedForm="Mass."), None),
        ({"resourceType": "DocumentReference", "content": [{"attachment": attached("Mass.")}]}, "Mass."),
    ],
)
def test_fhir_text(texts, resource, text):
    binary = {"resourceType": "Binary", "id": "b", **attached("Edema.")}
    assert texts("a.json", bundle(binary, resource, diagnostic(attached("Clear.")))) == [text, "Clear."]


def test_a_patient_on_an_earlier_line_is_told_to_redaction(read):
    patient = {"resourceType": "Patient", "id": "p", "name": [{"family": "Quill", "given": ["Zelda"]}]}
    resource = diagnostic(attached("Mass."), subject={"reference": "Patient/p"})
    (report,) = read("a.ndjson", f"{json.dumps(patient)}\n{json.dumps(resource)}")
    assert report.identifiers == ["Zelda Quill"]


def test_fhir_status_in_ndjson(read):
    document = {"resourceType": "DocumentReference", "status": "current", "docStatus": "preliminary"}
    resources = [diagnostic(status="entered-in-error"), document, diagnostic(status="Zelda")]
    reports = read("a.ndjson", "\n".join([*map(json.dumps, resources), "{broken"]))
    assert [report.status for report in reports] == ["entered-in-error", "preliminary", "unknown", ""]
    assert reports[-1].failed


def test_fhir_patients_are_told_to_redaction(read):
    patient = {"resourceType": "Patient", "id": "p", "name": [{"given": ["Hope"], "family": "Long"}]}
    (report,) = read(
        "a.json",
        bundle(
            patient, diagnostic(subject={"reference": "Patient/p"}, performer=[{"display": "Mass General"}])
        ),
    )
    assert (report.identifiers, report.patient) == (["Hope Long"], "Patient/p")
    with pytest.raises(InputError, match="holds no DiagnosticReport"):
        read("a.json", bundle(patient))


def obx(value, code="&GDT", kind="TX", status="F"):
    return f"OBX|1|{kind}|{code}||{value}||||||{status}"


def obr(status="F"):
    return "OBR|1||ACC42|71046^XR CHEST" + "|" * 21 + status


def message(*segments, kind="ORU^R01"):
    return "\r".join(
        [f"MSH|^~\\&|RIS||||20240301||{kind}|M1|P|2.5", "PID|1||778899^^^H||LONG^HOPE", *segments, ""]
    )


@pytest.mark.parametrize(
    ("segments", "text"),
    [
        ([obx("No evidence of"), obx("edema."), obx(""), obx("Clear.")], "No evidence of\nedema.\n\nClear."),
        ([obx("Hazy."), obx("Mass.", "&IMP"), obx("Edema.", "&IMP")], "Hazy.\nIMPRESSION: Mass.\nEdema."),
        ([obx("Cough.", "H^History"), obx("Mass.")], "HISTORY: Cough.\nFINDINGS: Mass."),
        ([obx("A\\.br\\B~C \\T\\ \\H\\D\\N\\\\X0D0A\\E", kind="FT")], "A\nB\nC & D\nE"),
        ([obx("PA\\LAT & mass, 2^3.")], "PA\\LAT & mass, 2^3."),
        ([obx("A\\.sp999999999\\B")], "A\nB"),
        ([obx("No evidence of\nedema.")], "No evidence of\nedema."),
        ([obx("Clear.", status="D"), obx("Mass."), "NTE|1||Edema."], "Mass.\nEdema."),
        ([obx("^text^plain^Base64^" + attached("Mass.")["data"], kind="ED")], "Mass."),
        ([obx("^AP^PDF^Base64^JVBERg==", kind="ED")], None),
        ([obx("Clear.|There is a large mass.")], None),
        ([obx("Clear."), "  " + obx("Mass."), f"\x1b[32m{obx('Edema.')}\x1b[0m"], "Clear.\nMass.\nEdema."),
        ([obx("Clear."), obx("Large mass.").lower()], None),
        ([obx("Clear."), "There is a large mass."], None),
    ],
)
def test_hl7_text(texts, caplog, segments, text):
    assert texts("a.hl7", message(obr(), *segments) + message(obr(), obx("Clear."))) == [text, "Clear."]
    assert not caplog.text


@pytest.mark.parametrize("line_end", ["\r", "\n", "\r\n"])
def test_hl7_batches_orders_and_status(read, line_end):
    content = "".join([
        "FHS|^~\\&|\rBHS|^~\\&|\r",
        "\x0b" + message(obr("P"), obx("A."), obr("C"), obx("B.")) + "\x1c\r",
        message(kind="ADT^A01"),
        "MSH|\r",
        message(obr(""), obx("C.", status="W")),
        "BTS|3\rFTS|1",
    ])  # fmt: skip
    reports = read("a.txt", content.replace("\r", line_end))
    assert [(report.text, report.status, report.failed) for report in reports] == [
        ("A.", "preliminary", False),
        ("B.", "corrected", False),
        ("", "", True),
        ("C.", "entered-in-error", False),
    ]
    assert reports[0].identifiers == ["HOPE LONG", "778899", "ACC42"]


def test_hl7_with_other_separators(texts):
    content = message(obr(), obx("A \\S\\ B~Mass.")).translate(str.maketrans("|^~\\", "#!*$"))
    assert texts("a.hl7", content) == ["A ! B\nMass."]


def test_status_reaches_the_output_even_after_a_table(run, write):
    write("a.csv", "text\nThe lungs are clear.")
    write("b.hl7", message(obr("P"), obx("Hope has a pneumothorax.")))
    outcome = run("a.csv", "b.hl7", "--mentions", "m.csv")
    assert [row["status"] for row in outcome.rows()] == ["", "preliminary"]
    assert outcome.rows("m.csv")[-1]["status"] == "preliminary"
    assert "1 preliminary" in outcome.said
