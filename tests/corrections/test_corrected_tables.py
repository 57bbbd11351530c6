"""`run`, `show` and `convert` with corrections, and the manifest."""

import hashlib
import json
from pathlib import Path

import pytest
import spacy

from spacy_clinnlp.corpus.store import read_docs
from spacy_clinnlp.errors import InputError


def test_every_table_follows_a_correction(desk):
    plain = desk.run()
    file = desk.corrections(
        (1, "rib_fracture", "uncertain"), (2, "pneumothorax", "absent"), (3, "pneumonia", "uncertain")
    )
    first, second, third, fourth = desk.run("--corrections", file, "--mentions", "mentions.csv")
    assert [first[name] for name in ("rib_fracture", "fracture", "abnormal")] == [
        "uncertain",
        "uncertain",
        "1",
    ]
    assert (first["review"], second["pneumothorax"], second["review"]) == ("corrected", "absent", "corrected")
    assert (third, fourth) == ({**plain[2], "review": "confirmed"}, plain[3])
    mentions = {(one["row"], one["label"]): one for one in desk.read("mentions.csv")}
    assert mentions["2", "pneumothorax"]["is_negated"] == mentions["1", "rib_fracture"]["is_uncertain"] == "1"
    assert "start" not in mentions["1", "rib_fracture"]
    assert desk.run("--corrections", file, "--format", "chexpert")[0]["Fracture"] == "-1.0"
    assert len(desk.run("--corrections", file, "--format", "omop")) == len(mentions)


@pytest.mark.parametrize("value", ["present", "uncertain", "absent", ""])
def test_a_cell_gets_the_value_that_it_is_given(desk, value):
    labels = ["pneumothorax", "fracture", "pleural_effusion"]
    file = desk.corrections(*((row, label, value) for row in range(1, 5) for label in labels))
    rows = desk.run("--corrections", file)
    assert {row.get(label, "") for row in rows for label in labels} == {value}
    assert rows[3]["rib_fracture"] == "present"


def test_a_verdict_is_the_reviewers_whatever_the_labels(desk):
    rows = desk.run("--corrections", desk.corrections((1, "abnormal", 1), (2, "abnormal", 0)))
    assert [rows[0]["abnormal"], rows[1]["abnormal"], rows[1]["pneumothorax"]] == ["1", "0", "present"]


def test_a_confirmed_report_says_nothing_of_a_label_that_its_page_lacked(desk):
    file = desk.corrections((2, "other_labels", "", "L1 pneumothorax"), extra=["offered"])
    row = desk.run("--corrections", file)[1]
    assert ("pneumothorax" in row, row["pleural_effusion"]) == (False, "absent")


def test_a_fingerprint_finds_its_report_after_rows_and_redaction_have_changed(desk):
    mark = desk.page_index()["reports"][3]["fingerprint"]
    file = desk.corrections((4, "glimmer", "present", mark), extra=["fingerprint"])
    desk.reports(desk.texts[::-1])
    rows = desk.run("--corrections", file, "--always-mask", "zorblat", "--workers", 2)
    assert [row.get("glimmer") for row in rows] == ["present", None, None, None]
    index = desk.page_index("--corrections", file, "--always-mask", "zorblat", "--rows", "2-4")
    assert [(one["row"], one["mark"]["cells"]) for one in index["unlisted"]] == [(1, {"glimmer": "present"})]


def test_corrections_go_with_standard_input(desk):
    file = desk.corrections((2, "edema", "present"))
    desk("run", "-", "-o", "labels.csv", "--corrections", file, input=Path("reports.csv").read_bytes())
    assert [row.get("edema") for row in desk.read("labels.csv")] == [None, "present", None, None]


def test_an_audit_masks_and_releases(desk):
    name, word = desk.texts[1].index("Thessaly"), desk.texts[3].index("zorblat")
    marks = (2, "identifier", "released", 0, name + 14), (4, "identifier", "name", word, word + 7)
    rows = desk.run("--corrections", desk.corrections(*marks, extra=["start", "end"]), "--mentions", "m.csv")
    assert "Thessaly Okoro" in rows[1]["text"]
    assert "the XXXX team" in rows[3]["text"] and "zorblat" not in Path("m.csv").read_text("utf-8")


@pytest.mark.parametrize("command", ["run", "show"])
def test_a_misspelt_label_stops_the_command(desk, command):
    file = desk.corrections((1, "pnuemothorax", "present"))
    with pytest.raises(InputError, match=r"no label 'pnuemothorax'\. Is it pneumothorax"):
        desk(
            command,
            "reports.csv",
            "-o",
            f"out.{'csv' if command == 'run' else 'html'}",
            "--corrections",
            file,
        )
    assert not list(Path().glob("*out*"))


def test_reviewers_who_differ_stop_a_run_and_are_listed_on_the_page(desk):
    files = [desk.corrections((1, "abnormal", value), name=f"{value}.csv") for value in (0, 1)]
    both = "--corrections", files[0], "--corrections", files[1]
    with pytest.raises(InputError, match="disagree on abnormal in row 1"):
        desk.run(*both)
    assert desk.page_index(*both)["reports"][0]["disputed"] == {"abnormal": ["0", "1"]}


def test_a_denial_that_one_reviewer_left_blank_is_no_dispute(desk):
    files = [desk.corrections((2, "edema", value), name=f"{value}_.csv") for value in ("", "absent")]
    both = "--corrections", files[0], "--corrections", files[1]
    (report,) = desk.page_index(*both, "--only-reviewed")["reports"]
    assert (report["row"], report["disputed"], report["mark"]["cells"]) == (2, {}, {"edema": "absent"})


def test_a_stratified_sample_takes_the_rare_reports_and_weighs_the_rest(desk):
    desk.reports([*[desk.texts[0]] * 30, *[desk.texts[2]] * 12, *[desk.texts[1]] * 2, ""])
    options = "--sample", 10, "--stratify", "Pneumothorax"
    drawn = desk.page_index(*options)["reports"]
    weights = sorted((one["origin"]["stratum"], one["origin"]["weight"]) for one in drawn)
    assert weights == [*[("other abnormal", 3)] * 4, *[("other normal", 7.5)] * 4, *[("pneumothorax", 1)] * 2]
    rows = [[one["row"] for one in desk.page_index(*options, "--seed", seed)["reports"]] for seed in (0, 1)]
    assert [one["row"] for one in drawn] == rows[0] != rows[1]


def test_a_blind_page_holds_none_of_our_answers(desk):
    index = desk.page_index("--blind", "--sample", 4, "--stratify", "verdict")
    assert {(one["verdict"], len(one["answers"]), one["critical"]) for one in index["reports"]} == {
        ("unread", 0, False)
    }
    assert "normal" not in str([one["origin"]["stratum"] for one in index["reports"]])
    assert 'class="finding' not in Path("page.html").read_text("utf-8")


def test_convert_takes_only_the_judged_reports(desk):
    desk.reports([f"{text} Seen {word}." for text in desk.texts for word in "abcdefghij"])
    file = desk.corrections(
        *((row, "abnormal", int(row > 15)) for row in range(1, 31)), (1, "edema", "present")
    )
    assert "too few cases to learn, left out: 1" in desk(
        "convert", "reports.csv", "--corrections", file, "-o", "mine"
    )
    docs = [doc for path in Path("mine").glob("*.spacy") for doc in read_docs(path, spacy.blank("en").vocab)]
    assert sorted(str(doc.cats) for doc in docs) == [*["{'abnormal': 0.0}"] * 15, *["{'abnormal': 1.0}"] * 15]


def test_convert_does_not_take_our_own_answers_for_the_truth_in_silence(desk):
    desk.run()
    assert "with itself" in desk(
        "convert", "labels.csv", "--label-column", "abnormal", "--test-share", 1, "-o", "a"
    )
    checks = desk.write("checks.csv", ("row", "verdict", "check"), (1, "normal", "wrong"))
    with pytest.raises(InputError, match="program's own"):
        desk(
            "convert",
            "labels.csv",
            "--labels",
            checks,
            "--id-column",
            "row",
            "--label-column",
            "verdict",
            "-o",
            "b",
        )


def test_the_manifest_says_what_made_a_table_and_names_nobody(desk):
    Path("okoro.toml").write_text("[findings.glimmer]\nphrases = ['glimmer']", "utf-8")
    desk.run()
    desk.run("--rules", "okoro.toml", "--always-mask", "Zorblat", "--mentions", "m.csv", output="ruled.csv")
    plain, ruled = (Path(f"{name}.csv.manifest.json").read_text("utf-8") for name in ("labels", "ruled"))
    assert ruled == Path("m.csv.manifest.json").read_text("utf-8")
    assert [word for word in ("okoro", "zorblat", ".csv", Path.cwd().name) if word in ruled.lower()] == []
    plain, ruled = json.loads(plain), json.loads(ruled)
    assert plain["inputs"] == [hashlib.sha256(Path("reports.csv").read_bytes()).hexdigest()]
    assert plain["rules"] != ruled["rules"] and plain["counts"]["reports"] == 4
    assert ruled["options"] == {"rule_files": 1, "always_mask": 1}
