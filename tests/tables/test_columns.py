import json

import pytest

from spacy_clinnlp.errors import InputError

LONG = "There is a large mass."


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Impression,mrn,Findings\nMass.,77,Large mass.", "FINDINGS: Large mass.\n\nIMPRESSION: Mass."),
        ("findings,impression\nNULL,Mass.", "IMPRESSION: Mass."),
        ("findings_text,impression\nFindings: Mass.,Mass.", "Findings: Mass.\n\nIMPRESSION: Mass."),
        ("findings,x\nIMPRESSION: Mass.,1", "FINDINGS: IMPRESSION: Mass."),
        (f"clinical_history,ReportText\nCough,{LONG}", f"{LONG}\n\nCLINICAL HISTORY: Cough"),
        (f"report,impression\n{LONG},Mass.", f"{LONG}\n\nIMPRESSION: Mass."),
        (f"report,summary\n{LONG} Edema.,Edema.", f"{LONG} Edema."),
        ("text\n\x1b[1mNo\x1b[0m \x1b[1;31mmass\x1b[m is seen.", "No mass is seen."),
        ('text\n"Large effusion_x000D_\nNo mass_x000D_Clear."', "Large effusion\nNo mass\nClear."),
        ("findings,impression\n(null),Mass.", "IMPRESSION: Mass."),
        ("id,text\n1,{\\rtf1\\ansi No mass.\\par}", "No mass."),
        (f"name,dictated\nZelda Quill,{LONG}", LONG),
        (f"description,result,finding,report\nChest PA,abnormal,mass,{LONG}", LONG),
        (
            f"exam,exam_date,impression_author,signed_by,findings\nA123,May 3,Quill,Quill,{LONG}",
            f"FINDINGS: {LONG}",
        ),
        (f"report,findings\n{LONG},The lungs are clear.", f"{LONG}\n\nFINDINGS: The lungs are clear."),
        (
            "report,impression\nThere is no pneumothorax.,pneumothorax.",
            "There is no pneumothorax.\n\nIMPRESSION: pneumothorax.",
        ),
        (
            f"image,MeSH,findings\nChest films taken on the ward.,Mass/lung/upper lobe/left;Edema,{LONG}",
            f"FINDINGS: {LONG}",
        ),
        (f"protocol_name,image,report\nCT of the chest with contrast,Chest PA and Lateral,{LONG}", LONG),
        (f"report,findings\n{LONG} Edema.,{LONG}", f"{LONG} Edema."),
        (f"report,findings,impression\n{LONG} Mass. Edema.,{LONG},Mass.", f"{LONG} Mass. Edema."),
    ],
)
def test_text_columns_are_found(texts, content, expected):
    assert texts("a.csv", content) == [expected]


@pytest.mark.parametrize(
    "content",
    [
        f"first,second\n{LONG},{LONG}",
        "mrn\n123456",
        "patient\nZelda Quill",
        f"notes,findings\nCalled his wife Zelda today,{LONG}",
        f"findings,impression_by_resident\nThe lungs are clear.,{LONG}",
        f"findings,hospital_course\nThe lungs are clear.,{LONG}",
        "findings,final_read\nThe lungs are clear.,Pneumothorax.",
        f"findings,Radiologist Opinion\nThe lungs are clear.,{LONG}",
        f"text,text2\nThe lungs are clear.,{LONG}",
    ],
)
def test_an_unclear_choice_lists_the_columns(texts, content):
    with pytest.raises(InputError, match="--text-column") as error:
        texts("a.csv", content)
    assert str(error.value).endswith(content.split("\n")[0].replace(",", ", "))


def test_the_choice_is_said_once(read):
    said = []
    read("a.csv", "id,findings,impression\n1,Clear.,Normal.", notify=said.append)
    assert said == ["Text columns: findings, impression"]


def test_a_row_of_empty_sections_is_an_empty_report(read):
    reports = read("a.csv", "findings,impression\nClear.,\n,\n,Mass.\n")
    assert [(report.error, report.failed) for report in reports] == [
        ("", False),
        ("empty report", False),
        ("", False),
    ]


def test_unknown_and_repeated_columns(texts):
    with pytest.raises(InputError, match=r"no column 'body'\. The columns are: id, text"):
        texts("a.csv", "id,text\n1,Clear.", text_columns=["body"])
    with pytest.raises(InputError, match="more than one column"):
        texts("a.csv", "text,text\nClear.,Mass.", text_columns=["text"])


def test_prose_that_the_user_leaves_out_is_named(read):
    said = []
    read("a.csv", f"findings,final_read\nClear.,{LONG}", text_columns=["findings"], notify=said.append)
    assert said == ["Not read, as --text-column leaves them out: final_read"]


@pytest.mark.parametrize("options", [{}, {"text_columns": ["report"]}, {"required": ["mrn"]}])
@pytest.mark.parametrize(
    "first", ["Quill,Zelda,Chest", "Zelda Quill,Report,Portable", "quill,zelda,Clear lungs"]
)
def test_no_message_shows_a_patient_as_a_column(read, first, options):
    said = []
    try:
        read("a.csv", f"{first}\nRay,Bo,{LONG}\n", notify=said.append, **options)
    except InputError as error:
        said.append(str(error))
    assert said and not any(word in " ".join(said).lower() for word in ("quill", "zelda", "lungs"))


def test_columns_that_plainly_identify_are_told_to_redaction(read):
    cells = {
        "id": "123456", "Patient Name": "Table^Rosa", "MRN #": "4127", "DOB": "1960-01-02", "patient_id": "7",
        "Home Phone": "555-0142", "address": "4 Larch Row, Tellby, CT 06001", "AccessionNumber": "CT99001",
        "Referring Physician": "Dr. Will Young, MD", "radiologist": "Unknown", "exam_name": "Chest",
        "report": LONG,
    }  # fmt: skip
    said = []
    (report,) = read("a.jsonl", json.dumps(cells), notify=said.append)
    assert report.identifiers == [
        "Table Rosa", "4127", "1960-01-02", "555-0142", "4 Larch Row", "Tellby", "06001", "CT99001",
        "Will Young",
    ]  # fmt: skip
    assert "Patient Name, MRN #, DOB" in said[-1] and "exam_name" not in said[-1]
