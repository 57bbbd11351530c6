"""`evaluate`, `compare` and `explain`."""

import base64
import json
import re

import pytest
import spacy
from spacy.training import Example

from spacy_clinnlp.corpus.store import write_docs
from spacy_clinnlp.evaluation.model_card import describe

NORMAL = "FINDINGS: The lungs are clear. Heart size is normal."


@pytest.fixture
def corpus(tmp_path):
    def write(data):
        nlp = spacy.blank("en")
        write_docs(
            [Example.from_dict(nlp(text), {"cats": cats}).reference for text, cats in data],
            tmp_path / "data.spacy",
        )
        return tmp_path / "data.spacy"

    return write


@pytest.fixture
def evaluate(clinnlp, corpus, tmp_path):
    def run(model, data):
        if isinstance(model, spacy.Language):
            model.to_disk(model := tmp_path / "model")
        printed = clinnlp("evaluate", model, corpus(data), "-o", tmp_path / "out" / "scores.json")
        files = sorted(tmp_path.glob("out/scores.*"))
        return (
            (printed, files[0].read_text("utf-8"), json.loads(files[1].read_text("utf-8")))
            if files
            else printed
        )

    return run


def test_evaluate_counts_errors_and_quotes_them_redacted(evaluate, cxr_path, labelled):
    missed = f"Patient: Ottoline Quarrie MRN: 4471902\nINDICATION: <script>alert(1)</script>\n{NORMAL}"
    data = [*labelled("binary")[:18], (missed, {"abnormal": 1}), (f"{NORMAL} Small nodule.", {"abnormal": 0})]
    printed, page, scores = evaluate(cxr_path, data)
    assert scores["labels"]["abnormal"]["counts"] == {"tn": 9, "fp": 1, "fn": 1, "tp": 9}
    assert scores["accuracy"]["value"] == 0.9 and "0.900" in printed and "too few positives" in page
    assert [(error["record"], error["kind"]) for error in scores["worst_errors"]] == [
        (19, "missed"),
        (20, "false alarm"),
    ]
    assert "nodule" in page and "nodule" not in str(scores)
    assert page.count("<img") == 3 and "&lt;script&gt;" in page and "<script" not in page
    assert not [word for word in ("Quarrie", "4471902") if word in f"{printed}{page}{scores}"]


@pytest.mark.parametrize(("factory", "task"), [("textcat", "classes"), ("textcat_multilabel", "labels")])
def test_evaluate_and_explain_serve_spacys_own_classifiers(
    evaluate, clinnlp, labelled, tmp_path, factory, task
):
    nlp = spacy.blank("en")
    bag = {"@architectures": "spacy.TextCatBOW.v3", "length": 1024, "ngram_size": 1, "no_output_layer": False}
    nlp.add_pipe(factory, config={"model": {**bag, "exclusive_classes": task == "classes"}})
    examples = [Example.from_dict(nlp.make_doc(text), {"cats": cats}) for text, cats in labelled(task)[:40]]
    optimizer = nlp.initialize(lambda: examples)
    optimizer.learn_rate = 0.05
    for _ in range(25):
        nlp.update(examples, sgd=optimizer)
    _, _, scores = evaluate(nlp, labelled(task)[:40])
    assert scores["exclusive"] == ("confusion" in scores) == (task == "classes")
    assert scores["auc"]["value"] == pytest.approx(nlp.evaluate(examples)["cats_macro_auc"], abs=1e-4)
    explained = clinnlp("explain", tmp_path / "model", "Dr. Quarrie saw scoliosis")
    assert explained.split("scoliosis (score")[1].splitlines()[3].split()[1] == "scoliosis"
    assert "Quarrie" not in explained


def test_evaluate_names_what_does_not_fit(evaluate, clinnlp, cxr_path, table, tmp_path):
    assert "no label 'urgent'. Its labels are: abnormal" in evaluate(cxr_path, [(NORMAL, {"urgent": 1})])
    assert "rules have no label 'urgent'" in evaluate("spacy_clinnlp", [(NORMAL, {"urgent": 1})])
    assert "labels nothing" in evaluate("blank:en", [(NORMAL, {"urgent": 1})])
    assert "no labels to judge" in evaluate(cxr_path, [(NORMAL, {})])
    assert "is not a .spacy corpus" in clinnlp(
        "evaluate", cxr_path, table([["a"]]), "-o", tmp_path / "scores.json"
    )


def test_evaluate_judges_the_rules_where_there_is_no_classifier(evaluate):
    answers = [
        (NORMAL, 0, 0),
        ("Possible left effusion.", 1, 1),
        ("Rib fracture.", 1, 1),
        ("INDICATION: Cough.", 0, 0),
    ]
    data = [(text, {"abnormal?": abnormal, "pleural effusion": wet}) for text, abnormal, wet in answers]
    _, page, scores = evaluate("spacy_clinnlp", data)
    assert scores["labels"]["abnormal?"]["counts"] == {"tn": 1, "fp": 1, "fn": 0, "tp": 2}
    assert scores["labels"]["pleural effusion"]["counts"] == {"tn": 2, "fp": 0, "fn": 1, "tp": 1}
    assert "Rule evaluation" in page and "<img" not in page and "Threshold" not in page


def test_explain_shows_the_rules_evidence_redacted(clinnlp):
    text = "No effusion. Mother had pneumonia. A glimmer is seen on 3/14/2021."
    printed = " ".join(clinnlp("explain", "spacy_clinnlp", text).split())
    assert printed.startswith("By the rules: abnormal.") and "negated: “No”" in printed
    assert "pneumonia not counted" in printed and "not recognized A glimmer is seen on XXXX." in printed
    assert "no verdict" in clinnlp("explain", "spacy_clinnlp", "INDICATION: Cough.")


def test_explain_lists_top_terms_and_what_drove_a_text(clinnlp, cxr_path):
    top = clinnlp("explain", cxr_path, "--top", 2)
    assert top.split()[0] == "abnormal" and "[rules: abnormal present]" in top
    driven = clinnlp("explain", cxr_path, f"{NORMAL} Dr. Quarrie notes mild scoliosis.")
    assert "abnormal: yes" in driven and "  scoliosis" in driven and "uarrie" not in driven
    assert "critical finding" in clinnlp("explain", cxr_path, f"{NORMAL} Tension pneumothorax.")
    assert "need a pipeline with clinnlp_textcat" in clinnlp("explain", "spacy_clinnlp")


def test_compare_writes_a_winner_that_trains_and_holds_no_report(clinnlp, corpus, labelled, tmp_path):
    path = corpus(labelled("binary"))
    vary = [
        "--vary",
        "estimator.kind=svm",
        "--vary",
        "estimator.kernel=rbf,linear",
        "--vary",
        "estimator.C=10",
    ]
    lines = clinnlp("compare", path, "-o", tmp_path / "best.cfg", "--folds", 2, *vary).splitlines()
    assert "winner" in lines[2] and "±" in lines[2] and "rbf" in lines[3] and "stores report data" in lines[3]
    assert (tmp_path / "best.html").read_text("utf-8").count("<img") == 2
    config = spacy.util.load_config(tmp_path / "best.cfg", {"paths.train": str(path), "paths.dev": str(path)})
    nlp = spacy.training.initialize.init_nlp(config)
    assert nlp.get_pipe("clinnlp_textcat").settings.estimator.C == 10
    assert nlp(f"{NORMAL} Small nodule.")._.predicted == ["abnormal"]


def test_a_model_that_is_worse_than_the_rules_is_said_to_be(evaluate, train, labelled):
    nlp = train(labelled("binary"), features={"rule_labels": False, "flagged_sentences": False})
    unseen = [(f"{NORMAL} Old rib fracture {number}.", {"abnormal": 1}) for number in range(5)]
    printed, page, scores = evaluate(nlp, [*labelled("binary")[:10], *unseen])
    assert scores["rules"]["abnormal"]["f1"]["value"] == 1 > scores["f1"]["value"]
    assert scores["rules"]["abnormal"]["auc"]["value"] is None
    card = describe(nlp, "mine", "1", scores, [])["notes"]
    for shown in printed, page, card:
        assert "by the rules alone" in shown and "The rules alone do better" in shown


def test_compare_reads_the_projects_rules_and_names_each_model(clinnlp, corpus, labelled, tmp_path):
    def f1_of_rules():
        options = "-o", tmp_path / "best.cfg", "--folds", 2, "--vary", "estimator.C=7"
        printed = clinnlp("compare", corpus(labelled("binary")), *options)
        return float(re.search(r"no training +([\d.]+)", printed)[1])

    assert f1_of_rules() == 1
    (tmp_path / "rules.toml").write_text("[findings.scoliosis]\nabnormal = false", "utf-8")
    assert f1_of_rules() < 1
    for plot in re.findall(r'svg\+xml;base64,([^"]+)', (tmp_path / "best.html").read_text("utf-8")):
        assert all(name in base64.b64decode(plot) for name in (b"C=7", b"The rules alone"))


def test_compare_tries_the_usual_models_and_ranks_them(clinnlp, corpus, labelled, tmp_path):
    printed = clinnlp(
        "compare", corpus(labelled("binary")[:40]), "-o", tmp_path / "best", "--folds", 2, "--metric", "auc"
    )
    rows = [line for line in printed.splitlines() if "±" in line and "stores report data" not in line]
    means = [float(line.split("±")[0].split()[-1]) for line in rows]
    assert len(means) > 10 and means == sorted(means, reverse=True)


@pytest.mark.parametrize(
    ("vary", "message"),
    [
        ("C=1", "write it as in"),
        ("estimator.c=1", "no such setting"),
        ("features.min_reports=1", "--allow-report-data"),
    ],
)
def test_compare_refuses_a_bad_grid(clinnlp, corpus, labelled, tmp_path, vary, message):
    assert message in clinnlp(
        "compare", corpus(labelled("binary")), "-o", tmp_path / "best.cfg", "--vary", vary
    )
    assert not list(tmp_path.glob("*best*"))
