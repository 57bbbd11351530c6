"""The columns for a cohort or a registry: `critical`, `summary`, the values, and `--findings`."""

import csv
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from spacy_clinnlp import InputError, label_reports
from spacy_clinnlp.cli.app import build_app

REPORTS = [
    "MRI LEFT KNEE\nTorn medial meniscus. Possible ACL tear. No fracture.\nIMPRESSION: Medial meniscus tear.",
    "Large right pneumothorax. LVEF 55-60%.",
    "INDICATION: Lung mass.\nFINDINGS: 8 mm left lung nodule. Recommend CT or PET/CT in 6 months.",
    "Right breast: BI-RADS 2.\nLeft breast: mass, BI-RADS 4C.",
    "The lungs are clear.",
    "",
]
COHORTS = """
[findings.meniscal_tear]
refines = "tear"
sites = ["meniscus"]

[findings.big_nodule]
refines = "lung_nodule"
where = { size_mm = { above = 6 } }
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame({"id": range(len(REPORTS)), "text": REPORTS}).to_csv("in.csv", index=False)
    Path("cohorts.toml").write_text(COHORTS)


def clinnlp(*arguments):
    return CliRunner().invoke(build_app(), arguments, catch_exceptions=False)


def table(name):
    with Path(name).open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def run(*options):
    result = clinnlp("run", "in.csv", "-o", "out.csv", *options)
    assert result.exit_code == 0, result.output
    return table("out.csv")


def test_a_person_can_read_the_table():
    rows = run()
    assert [row["critical"] for row in rows] == ["0", "1", "0", "0", "0", ""]
    assert (
        rows[0]["summary"] == "tear (left medial meniscus); possible tear (left anterior cruciate ligament)"
    )
    assert (rows[2]["summary"], rows[4]["summary"]) == ("nodule (left lung)", "")
    assert (rows[1]["ejection_fraction"], rows[3]["bi_rads"]) == ("57.5", "4C")


def test_masked_words_stay_out_of_the_summary_and_values():
    rows = run("--always-mask", "meniscus", "--always-mask", "4C", "--mentions", "mentions.csv")
    assert "meniscus" not in rows[0]["summary"]
    assert rows[3]["bi_rads"] == ""
    assert "4C" not in Path("mentions.csv").read_text("utf-8")


def test_findings_chooses_the_columns():
    fixed = ["row", "text", "abnormal", "critical", "summary"]
    assert list(run("--findings", "none")[0]) == [*fixed, "error"]
    assert list(run("--findings", "tear, BI-RADS")[0]) == [*fixed, "tear", "bi_rads", "error"]
    assert run("--findings", "all")[0].keys() > run()[0].keys()
    frame = label_reports(pd.DataFrame({"text": REPORTS}), findings=["ejection_fraction"])
    assert (list(frame)[4:], frame.ejection_fraction[1]) == (["ejection_fraction", "error"], 57.5)


def test_a_wrong_name_is_refused():
    with pytest.raises(InputError, match="Did you mean 'pneumothorax'"):
        run("--findings", "pneumothrax")


def test_our_own_table_can_be_read_again():
    summaries = [row["summary"] for row in run()]
    Path("out.csv").replace("in.csv")
    assert [row["summary"] for row in run()] == summaries


def test_a_cohort_has_a_column_even_under_a_shipped_name():
    rows = run("--rules", "cohorts.toml")
    assert (rows[0]["meniscal_tear"], rows[2]["big_nodule"]) == ("present", "present")


def test_explain_says_why_a_report_is_out_of_a_cohort():
    result = clinnlp(
        "explain", "spacy_clinnlp", "4 mm lung nodule. Torn supraspinatus.", "--rules", "cohorts.toml"
    )
    printed = " ".join(result.output.split())
    assert "big_nodule out nodule size_mm is 4, and the rule wants above 6" in printed
    assert "it is in the supraspinatus tendon, and the rule wants meniscus" in printed


def test_advice_joins_to_its_finding_and_every_category_has_a_row():
    run("--mentions", "mentions.csv", "--keep", "id")
    mentions = table("mentions.csv")
    mass, nodule, advice = (one for one in mentions if one["id"] == "2")
    assert (mass["is_counted"], nodule["is_counted"]) == ("0", "1")
    assert (advice["follows_up_id"], advice["other_modalities"]) == (nodule["mention_id"], "PET")
    categories = [(one["side"], one["value"]) for one in mentions if one["label"] == "bi_rads"]
    assert categories == [("right", "2"), ("left", "4C")]


def test_a_value_can_be_corrected():
    Path("fixes.csv").write_text("row,label,value\n4,bi_rads,0\n2,ejection_fraction,\n5,calcium_score,12\n")
    rows = run("--corrections", "fixes.csv")
    assert (rows[3]["bi_rads"], rows[1]["ejection_fraction"], rows[4]["calcium_score"]) == ("0", "", "12.0")
    assert [row["review"] for row in rows[:2]] == ["", "corrected"]


def test_a_correction_outside_the_scale_is_refused_unquoted():
    Path("fixes.csv").write_text("row,label,value\n4,bi_rads,Quill\n")
    with pytest.raises(InputError, match="row 4: bi_rads takes one of") as refusal:
        run("--corrections", "fixes.csv")
    assert "uill" not in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "summary"),
    [
        ("Right upper lobe nodule.\nIMPRESSION: Lung nodule.", "nodule (right upper lobe)"),
        ("Left effusion. Right effusion.\nIMPRESSION: Bilateral effusions.", "effusion (bilateral pleura)"),
        ("Left lung nodule. Right lung nodule.", "nodule (left lung); nodule (right lung)"),
        ("Lung nodule. Possible left lung nodule.", "nodule (lung); possible nodule (left lung)"),
        ("The left atrium is enlarged.", "enlargement (left atrium)"),
    ],
)
def test_the_summary_gives_each_finding_once(text, summary):
    assert label_reports(pd.DataFrame({"text": [text]})).summary[0] == summary
