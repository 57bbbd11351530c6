"""FHIR. The patients are invented."""

import json

import pytest

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.reading.reports import read_reports
from tests.tables.makers import attached, bundle, diagnostic, ndjson, observation, pdf, shown

PDF = attached(pdf(shown("Mass.")), "application/pdf")
GENERATED = {"status": "generated", "div": "<div><p>status: final</p><p>code: CT for embolism</p></div>"}
MEASURED = {
    "valueQuantity": {"comparator": ">", "value": 7, "unit": "cm"},
    "referenceRange": [{"high": {"value": 3, "unit": "cm"}}],
    "interpretation": [{"coding": [{"code": "H"}]}],
}


@pytest.mark.parametrize(
    ("resource", "text"),
    [
        (diagnostic(PDF, attached("<p>Mass.</p>", "text/html"), attached("Mass.")), "Mass."),
        (diagnostic(attached("Müller".encode("latin-1"), "text/plain; charset=iso-8859-1")), "Müller"),
        (
            diagnostic(attached("<style>p{}</style><p>No <b>mass</b></p><p>A &lt; B", "text/html")),
            "No mass\n\nA < B",
        ),
        (diagnostic(attached("Impression: Mass."), conclusion="Mass."), "Impression: Mass."),
        (diagnostic(attached("No mass."), conclusion="Mass."), "No mass.\n\nIMPRESSION: Mass."),
        (diagnostic(conclusion="Mass."), "Mass."),
        (diagnostic(text={"div": "<div>Mass.</div>"}), "Mass."),
        (diagnostic({"url": "Binary/b"}), "Edema."),
        (diagnostic(attached("%PDF", "application/pdf")), None),
        (
            diagnostic(attached("Mass is not seen."), conclusion="Mass"),
            "Mass is not seen.\n\nIMPRESSION: Mass",
        ),
        (diagnostic(conclusion="Clear.", code={}, text=GENERATED), "Clear."),
        (diagnostic(conclusion="Clear.", modifierExtension=[{"url": "x"}]), None),
        (
            diagnostic(contained=[observation("Aorta", **MEASURED)]),
            "Aorta: >7 cm (reference range <=3 cm), flagged abnormal.",
        ),
        (
            diagnostic(
                conclusion="Clear.", contained=[observation(valueString="Mass.", status="entered-in-error")]
            ),
            "Clear.",
        ),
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


def person(kind, key, family, **fields):
    return {"resourceType": kind, "id": key, "name": [{"family": family}], **fields}


SUBJECT = {"reference": "Patient/p"}
PATIENT = {
    "resourceType": "Patient",
    "id": "p",
    "name": [{"text": "Marta Q.", "family": "Quillon412", "given": ["Marta77", None]}],
    "birthDate": "1960-01-02",
    "telecom": [{"value": "555-0142"}],
    "address": [{"line": ["4 Larch Row"], "city": "Tellby", "state": "CT", "postalCode": "06001"}],
    "contact": [{"name": {"family": "Winter"}}],
    "extension": [{"url": "patient-mothersMaidenName", "valueString": "Frost"}],
}
OTHERS = [
    person("RelatedPerson", "k", "Page", patient=SUBJECT),
    person("Practitioner", "a", "Brook"),
    person("Practitioner", "b", "Young", identifier=[{"system": "npi", "value": "99887766"}]),
    {
        "resourceType": "PractitionerRole",
        "id": "r",
        "practitioner": {"reference": "Practitioner/a/_history/3"},
    },
    {
        "resourceType": "Encounter",
        "id": "e",
        "participant": [{"individual": {"reference": "Practitioner?identifier=npi|99887766"}}],
    },
]
REPORT = diagnostic(
    attached("Clear."),
    subject=SUBJECT,
    encounter={"reference": "Encounter/e"},
    performer=[
        {"reference": "PractitionerRole/r"},
        {"reference": "Organization/m", "display": "Mass General"},
    ],
    resultsInterpreter=[{"display": "Dr. Grant Stone, MD"}],
)
KNOWN = {
    "Marta77", "Quillon412", "Marta Quillon", "Marta Q.", "1960-01-02", "555-0142", "4 Larch Row", "Tellby",
    "06001",
    "Winter", "Frost", "Page", "Brook", "Young", "99887766", "Grant Stone",
}  # fmt: skip


@pytest.mark.parametrize("written", [bundle, ndjson])
def test_everyone_is_told_to_redaction(read, written):
    (report,) = read("a.json", written(REPORT, PATIENT, *OTHERS))
    assert set(report.identifiers) == KNOWN


def test_bulk_exports_that_use_the_same_ids(write):
    for each in (REPORT, PATIENT, *OTHERS):
        write(f"one/{each['resourceType']}{each.get('id')}.ndjson", ndjson(each))
    write("one/log.ndjson", ndjson({"exportId": "1"}))
    write("two/DiagnosticReport.ndjson", ndjson(diagnostic(conclusion="Mass.", subject=SUBJECT)))
    write("two/Patient.ndjson", ndjson(person("Patient", "p", "Table")))
    one, two = read_reports(["one", "two"])
    assert set(one.identifiers) == KNOWN
    assert "Table" in two.identifiers and "Marta77" not in two.identifiers


def test_a_patient_on_a_later_line_of_standard_input(run):
    report = diagnostic(conclusion="Table declined contrast.", subject=SUBJECT)
    rows = run("-", stdin=ndjson(report, person("Patient", "p", "Table"), report)).rows()
    assert [row["text"] for row in rows] == ["XXXX declined contrast."] * 2


def test_the_version_that_is_referred_to_is_read(texts):
    versions = [observation(valueString=text, meta={"versionId": text[0]}) for text in ("Mass.", "Clear.")]
    report = diagnostic(result=[{"reference": "Observation/o/_history/M"}])
    assert texts("a.json", bundle(report, *versions)) == ["IMPRESSION: Mass."]
