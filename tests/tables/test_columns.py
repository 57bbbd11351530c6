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
        ("id,text\n1,{\\rtf1\\ansi No mass.\\par}", None),
        (f"name,dictated\nZelda Quill,{LONG}", LONG),
        (f"description,result,finding,report\nChest PA,abnormal,mass,{LONG}", LONG),
        (
            f"exam,exam_date,impression_author,signed_by,findings\nA123,May 3,Quill,Quill,{LONG}",
            f"FINDINGS: {LONG}",
        ),
        (f"notes,findings\nCalled his wife Zelda today,{LONG}", f"FINDINGS: {LONG}"),
        (f"report,findings\n{LONG} Edema.,{LONG}", f"{LONG} Edema."),
        (f"report,findings,impression\n{LONG} Mass.,{LONG},Mass.", f"FINDINGS: {LONG}\n\nIMPRESSION: Mass."),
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
        f"findings,report\nThe lungs are clear.,{LONG}",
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
