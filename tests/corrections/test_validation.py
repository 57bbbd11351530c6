"""`evaluate --corrections`, and `diff`."""

import re
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from benchmarks.accuracy import intervals
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.evaluation.agreement import kappa

SAMPLE = ["sample", "population", "stratum", "stratum_size", "weight"]


def test_only_what_was_judged_is_scored_and_each_error_has_its_words_lit(desk):
    file = desk.corrections(
        (1, "pneumothorax", "present"), (2, "pneumothorax", "present"), (3, "abnormal", 0)
    )
    scores, page = desk.evaluate("--corrections", file)
    assert {label: rates["counts"] for label, rates in scores["labels"].items()} == {
        "abnormal": {"tn": 0, "fp": 1, "fn": 0, "tp": 0},
        "pneumothorax": {"tn": 0, "fp": 0, "fn": 1, "tp": 1},
    }
    lit = re.findall(r'<span class="(?:cue|finding)[^>]*>(\w+)', page)
    assert lit == ["Possible", "pneumonia", "No", "pneumothorax"]
    assert "were not a random sample" in scores["methods"] and "Only 3 of 4" in scores["warnings"][0]
    assert scores["auc"]["value"] is None and "AUC" not in re.sub(r"sha256-\S+", "", page)


def test_uncertain_can_count_as_negative_on_both_sides(desk):
    file = desk.corrections((3, "pneumonia", "present"), (1, "pneumonia", "uncertain"))
    counts = [
        desk.evaluate("--corrections", file, *flag)[0]["labels"]["pneumonia"]["counts"]
        for flag in ([], ["--uncertain-is-negative"])
    ]
    assert counts == [{"tn": 0, "fp": 0, "fn": 1, "tp": 1}, {"tn": 1, "fp": 0, "fn": 1, "tp": 0}]


def test_a_stratified_sample_gives_the_whole_tables_rates(desk):
    desk.reports([desk.texts[0]] * 4 + [desk.texts[1]] * 4)
    normal, abnormal = ("strata", 1000, "normal", 900, 180), ("strata", 1000, "abnormal", 100, 25)
    rows = [
        (row, "abnormal", int(row in (1, 5, 6, 7)), *(normal if row < 5 else abnormal)) for row in range(1, 9)
    ]
    scores, _ = desk.evaluate("--corrections", desk.corrections(*rows, extra=SAMPLE))
    assert (scores["sensitivity"]["value"], scores["ppv"]["value"]) == (75 / (75 + 225), 0.75)
    assert (
        "Of 1,000 reports, 9 were drawn" in scores["methods"] and "1 drawn report(s)" in scores["warnings"][0]
    )
    scores, _ = desk.evaluate("--corrections", desk.corrections(*rows[4:], extra=SAMPLE))
    assert "only 100 of 1,000" in scores["warnings"][0]


def test_95_percent_intervals_cover_the_truth_about_that_often():
    shares = intervals.coverage(intervals.CASES["a finding in 10%"], repeats=150)
    assert min(shares.values()) >= 0.9 and 0.93 <= np.mean(list(shares.values())) <= 0.985
    assert 0.9 <= intervals.audit_coverage(repeats=200) <= 0.99


def test_two_reviewers_get_their_agreement_and_a_split_is_left_out(desk):
    answers = {"okoro.csv": [0, 1, 1, 1], "quill.csv": [0, 1, 0, 1]}
    for name, own in answers.items():
        desk.corrections(*((row, "abnormal", value) for row, value in enumerate(own, 1)), name=name)
    scores, page = desk.evaluate("--corrections", "okoro.csv", "--corrections", "quill.csv")
    rates = scores["agreement"][0]["labels"]["abnormal"]
    assert (rates["agreed"], rates["kappa"]["value"]) == (3, cohen_kappa_score(*answers.values()))
    assert (scores["texts"], scores["review"]["disputed"]) == (3, 1)
    assert "okoro" not in f"{scores}{page}".lower()


def test_perfect_agreement_on_few_reports_is_not_certain():
    assert kappa(np.array([5, 0, 0, 5]))["low"] < 0.6


def test_an_audit_is_scored_as_recall_and_its_page_shows_no_missed_word(desk):
    name, word = desk.texts[1].index("Thessaly"), desk.texts[3].index("zorblat")
    marks = [(2, "identifier", "name", name, name + 14), (4, "identifier", "facility", word, word + 7)]
    confirmed = [(row, "other_identifiers", "", "", "") for row in (1, 2, 4)]
    file = desk.corrections(*marks, *confirmed, (3, "identifier", "name", 0, 8), extra=["start", "end"])
    scores, page = desk.evaluate("--corrections", file)
    assert (scores["texts"], scores["recall"]["value"], scores["kinds"]["facility"]["missed"]) == (3, 0.5, 1)
    assert scores["recall"]["low"] < 0.1 and "zorblat" not in page and "Okoro" not in page
    assert desk.evaluate("--corrections", file, "--always-mask", "zorblat")[0]["recall"]["value"] == 1


def test_diff_lists_what_a_rule_changed_mended_and_broke(desk):
    desk.reports(["A glimmer.", "No pneumothorax.", "Another glimmer.", "One more glimmer."])
    Path("rules.toml").write_text("[findings.pneumothorax]\nadd_phrases = ['glimmer']", "utf-8")
    desk.run()
    desk("run", "reports.csv", "-o", "new.xlsx", "--rules", "rules.toml")
    desk("diff", "labels.csv", "new.xlsx", "-o", "changes.csv")
    changes = [one for one in desk.read("changes.csv") if one["label"] == "pneumothorax"]
    assert changes == [{"row": row, "label": "pneumothorax", "after": "present"} for row in "134"]
    marks = [one["fingerprint"] for one in desk.page_index()["reports"]]
    reviews = (7, "pneumothorax", "present", marks[0]), (3, "pneumothorax", "", marks[2])
    options = "--corrections", desk.corrections(*reviews, extra=["fingerprint"])
    assert "pneumothorax 3 3 0 1 1" in desk("diff", "labels.csv", "new.xlsx", "-o", "changes.csv", *options)
    effects = [one.get("effect") for one in desk.read("changes.csv") if one["label"] == "pneumothorax"]
    assert effects == ["mended", "broke", None]
    desk("diff", "labels.csv", "new.xlsx", "-o", "changes.html", *options, "--reports", "reports.csv")
    assert re.findall(r'class="effect (\w+)', Path("changes.html").read_text("utf-8")) == ["broke", "mended"]


def test_diff_finds_nothing_between_formats_or_orders_of_one_result(desk):
    desk.reports([*desk.texts, "- No effusion.\r\n= Clear lungs."])
    desk.run()
    desk.reports(["- No effusion.\r\n= Clear lungs.", *desk.texts])
    desk("run", "reports.csv", "-o", "other.parquet")
    assert "0 cell(s) differ" in desk("diff", "labels.csv", "other.parquet", "-o", "changes.csv")
    assert Path("changes.csv").read_text("utf-8") == "row,label,before,after\n"


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([(1, "Clear."), (1, "Clear.")], "row 1 comes twice"),
        ([("x", "Clear.")], "record 1: its row is not"),
        ([(1, "There is a torn medial meniscus with marrow bruising.")], "another report in each table"),
    ],
)
def test_diff_refuses_tables_that_it_cannot_pair(desk, rows, message):
    desk.run()
    with pytest.raises(InputError, match=message):
        desk("diff", "labels.csv", desk.write("other.csv", ("row", "text"), *rows), "-o", "changes.csv")


def test_a_value_is_corrected_scored_and_compared(desk):
    desk.reports(["A cyst. BI-RADS 2.", "A mass. BI-RADS 4A.", "A weak ventricle.", "BI-RADS 1."])
    file = desk.corrections(
        (1, "BI-RADS", 2), (2, "bi_rads", "4c"), (3, "ejection_fraction", "32.5"), (4, "bi_rads", ""),
        (2, "abnormal", 1),
    )  # fmt: skip
    desk.run(output="before.csv")
    rows = desk.run("--corrections", file)
    assert [row.get("bi_rads") for row in rows] == ["2", "4C", None, None]
    assert [row["review"] for row in rows] == ["confirmed", *["corrected"] * 3]
    assert rows[2]["ejection_fraction"] == "32.5"

    scores, page = desk.evaluate("--corrections", file)
    assert list(scores["labels"]) == ["abnormal"] and "Row 2: 4A → 4C" in page
    assert scores["values"]["bi_rads"]["accuracy"]["value"] == pytest.approx(1 / 3, abs=1e-5)

    desk("diff", "before.csv", "labels.csv", "-o", "changes.csv", "--corrections", file)
    assert [one["row"] for one in desk.read("changes.csv") if one.get("effect") == "mended"] == list("234")
    with pytest.raises(InputError, match="bi_rads takes one of"):
        desk.run("--corrections", desk.corrections((1, "bi_rads", "present")))
