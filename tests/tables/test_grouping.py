import pytest

from spacy_clinnlp.errors import InputError

LINES = "accession,line,text\nA1,2,pneumothorax.\nB2,1,Large mass.\nA1,1,No evidence of\nA1,10,Normal.\n"
JOINED = ["No evidence of\npneumothorax.\nNormal.", "Large mass."]


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (LINES, "--group-by 'accession' --order-by 'line'"),
        ("id,text\n1,No evidence of\n1,pneumothorax.\n2,Large mass.\n", "--group-by 'id',"),
        (
            "note_id,seq,text\n1,1,Lungs clear.\n1,2,No mass.\n2,1,Large mass.\n2,2,Edema.\n",
            "--group-by 'note_id'",
        ),
    ],
)
def test_lines_are_not_labelled_one_by_one(texts, content, advice):
    with pytest.raises(InputError, match=advice):
        texts("a.csv", content)
    assert len(texts("a.csv", content, ungrouped=True)) == content.count("\n") - 1


@pytest.mark.parametrize(
    "content",
    [
        "patient_id,text\n1,Lungs clear.\n1,Large mass.\n2,Edema.\n",
        "line,site,text\n1,a,Lungs clear.\n2,a,Large mass.\n3,a,Edema.\n",
        "study_id,image,text\n1,a,Lungs clear.\n1,b,Lungs clear.\n",
        "central_line,site,text\n0,a,Lungs clear.\n1,a,Large mass.\n0,b,Edema.\n",
    ],
)
def test_whole_reports_with_a_repeated_value_pass(texts, content):
    assert len(texts("a.csv", content)) == content.count("\n") - 1


@pytest.mark.parametrize("order_by", ["line", None])
def test_lines_join_in_numeric_order_wherever_they_are(read, order_by):
    reports = read("a.csv", LINES, group_by=["accession"], order_by=order_by)
    assert [(report.record, report.text) for report in reports] == list(enumerate(JOINED, start=1))


def test_each_section_is_joined_under_one_heading(texts):
    content = "id,findings,impression\n1,No evidence of,\n1,edema.,Normal.\n"
    assert texts("a.csv", content, group_by=["id"]) == [
        "FINDINGS: No evidence of\nedema.\n\nIMPRESSION: Normal."
    ]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("A1,1,No evidence of", JOINED),
        ("A1,1,Evidence of", [None, JOINED[1]]),
        ("A1,,Edema.", [None, JOINED[1]]),
        ("A1,3,Edema, severe.", [None, JOINED[1]]),
        (",3,Edema.", [None, JOINED[1]]),
    ],
)
def test_a_report_with_a_doubtful_line_fails(texts, line, expected):
    assert texts("a.csv", f"{LINES}{line}\n", group_by=["accession"], order_by="line") == expected


@pytest.mark.parametrize("has_numbers", [True, False])
def test_lines_are_noticed_far_into_a_file(texts, has_numbers):
    rows = [(number, 1, "The lungs are clear.") for number in range(599)]
    rows += [(599, 1, "No evidence of"), (599, 2, "pneumothorax.")]
    lines = [
        f"{key},{line},{text}" if has_numbers else f"{key},{text}"
        for key, line, text in [("accession", "line", "text"), *rows]
    ]
    with pytest.raises(InputError, match="--group-by 'accession'"):
        texts("a.csv", "\n".join(lines))
