import json
import pickle
import subprocess
import sys

import pytest
import spacy
from spacy.tokens import DocBin
from spacy.training import Example

from spacy_clinnlp.errors import InputError

NORMAL = "FINDINGS: The lungs are clear. Heart size is normal. No pneumothorax. The bones are intact."
NODULE = f"{NORMAL} Small right lung nodule."
ESTIMATORS = [
    {"kind": "naive_bayes"},
    {"kind": "logistic", "C": 30, "bayes_scaling": False},
    {"kind": "svm", "C": 1},
    {"kind": "svm", "kernel": "poly", "C": 30, "coef0": 1},
    {"kind": "svm", "kernel": "rbf", "C": 30},
    {"kind": "svm", "kernel": "sigmoid", "C": 100, "gamma": 0.005},
    {"kind": "mlp", "hidden": [16, 8], "epochs": 8},
]


def saved_state(nlp):
    return json.loads(nlp.get_pipe("clinnlp_textcat").to_bytes())["model"]


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda each: each.get("kernel", each["kind"]))
@pytest.mark.parametrize(
    ("task", "normal", "nodule"),
    [
        ("binary", [], ["abnormal"]),
        ("classes", ["normal"], ["nodule"]),
        ("labels", [], ["abnormal", "nodule"]),
    ],
)
def test_each_estimator_learns_each_task_and_reloads(train, labelled, estimator, task, normal, nodule):
    decision = {"folds": 2}
    features = {"weighting": "binary"}
    nlp = train(
        labelled(task),
        plain=True,
        features=features,
        estimator=estimator,
        decision=decision,
        allow_report_data=True,
    )
    assert nlp(NORMAL)._.predicted == normal
    assert nlp(NODULE)._.predicted == nodule
    assert pickle.loads(pickle.dumps(nlp))(NODULE).cats == nlp(NODULE).cats
    if task == "classes":
        assert sum(nlp(NODULE).cats.values()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("grave", "denial"),
    [
        ("Large right pneumothorax.", "No large right pneumothorax."),
        ("The left lung is not clear.", "The left lung is not collapsed."),
        ("Free air under the diaphragm.", "No free air under the diaphragm."),
        ("Appearances of gastric volvulus.", "No gastric volvulus."),
        ("There is a moderate left pleural effusion.", "There is no left pleural effusion."),
    ],
)
def test_a_grave_sentence_that_training_lacks_flips_the_verdict_and_its_denial_does_not(cxr, grave, denial):
    assert cxr(f"{NORMAL} {grave} {NORMAL * 20}")._.predicted == ["abnormal"]
    assert cxr(f"{NORMAL} {denial}")._.predicted == []


def test_a_flagged_denial_counts_even_if_normal_reports_deny_the_same_words(train, labelled):
    usual = "Lung markings are normal at the apex. No increased lung markings."
    nlp = train(
        [(text.replace("FINDINGS:", f"FINDINGS: {usual}"), cats) for text, cats in labelled("binary")]
    )
    assert nlp(f"{NORMAL} {usual}")._.predicted == []
    assert nlp(f"{NORMAL} Lung markings are absent at the apex.")._.predicted == ["abnormal"]


@pytest.mark.parametrize("task", ["inverted", "classes"])
def test_a_grave_sentence_takes_the_label_normal_away(train, labelled, task):
    nlp = train(labelled(task))
    assert nlp(NORMAL)._.predicted == ["normal"]
    assert "normal" not in nlp(f"{NORMAL} Appearances of gastric volvulus.")._.predicted


def test_the_net_catches_only_labels_that_mean_abnormal(train, labelled):
    nlp = train(labelled("labels"))
    assert nlp(f"{NORMAL} Large right pneumothorax.")._.predicted == ["abnormal"]
    assert nlp(f"{NORMAL * 50} Mild thoracic scoliosis.")._.predicted == ["abnormal", "scoliosis"]


@pytest.mark.parametrize(
    ("kinds", "caught"), [(["nodule"], False), (["nodule", "scoliosis", "granuloma"], True)]
)
def test_a_label_for_one_finding_gets_no_net_even_against_healthy_controls(train, reports, kinds, caught):
    nlp = train([(text, {"y": kind != "normal"}) for text, kind in reports if kind in ["normal", *kinds]])
    doc = nlp(f"{NORMAL} Tension pneumothorax.")
    assert (doc.cats["y"] >= 0.99) == caught


def test_the_model_may_overrule_the_rules_on_what_the_labels_excuse(train, reports):
    nlp = train([(text, {"abnormal": kind in ("nodule", "scoliosis")}) for text, kind in reports])
    doc = nlp(f"{NORMAL} There is a small granuloma.")
    assert doc._.is_abnormal and doc._.predicted == []
    assert nlp(f"{NORMAL} Large right pneumothorax.")._.predicted == ["abnormal"]


def test_unchosen_sections_are_not_read_unless_there_are_no_others(cxr):
    assert cxr(f"INDICATION: Nodule, scoliosis.\n{NORMAL}").cats == cxr(NORMAL).cats
    assert cxr("TECHNIQUE: Portable. Small right lung nodule.")._.predicted == ["abnormal"]


@pytest.mark.parametrize(
    "text",
    ["", " \n", "XXXX.", "INDICATION: Cough.", "Herz vergrößert, ausgedehnter Erguss beidseits nachweisbar."],
)
def test_a_text_with_nothing_to_judge_never_reads_as_normal(cxr, text):
    doc = cxr(text)
    assert (doc._.predicted, doc.cats) == (None, {"abnormal": 0.5}) or (len(text) > 20 and doc._.predicted)


def test_results_survive_a_second_run_and_a_docbin(cxr):
    doc = cxr(NODULE)
    cats = dict(doc.cats)
    (restored,) = DocBin().from_bytes(DocBin(docs=[cxr(doc)]).to_bytes()).get_docs(spacy.blank("en").vocab)
    assert (restored.cats, restored._.predicted) == (cats, ["abnormal"])


def test_a_second_classifier_keeps_the_verdicts_of_the_first(cxr_path, train, reports):
    nlp = spacy.load(cxr_path)
    other = train([(text, {"nodule": kind == "nodule"}) for text, kind in reports])
    nlp.add_pipe("clinnlp_textcat", name="second", source=other)
    assert nlp(NODULE)._.predicted == ["abnormal", "nodule"]


def test_a_fresh_process_gets_the_same_score_without_scikit_learn(cxr, cxr_path):
    code = "import spacy, sys; print(spacy.load(sys.argv[1])(sys.argv[2]).cats, 'sklearn' in sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", code, cxr_path, NODULE], capture_output=True, text=True, check=True
    )
    assert done.stdout.strip() == f"{cxr(NODULE).cats} False"


def test_saved_features_win_over_a_changed_config(cxr, cxr_path):
    changed = {"components": {"clinnlp_textcat": {"features": {"source": "words", "ngrams": 1}}}}
    assert spacy.load(cxr_path, config=changed)(NODULE).cats == cxr(NODULE).cats


@pytest.mark.parametrize("source", ["terms", "words"])
def test_no_identifier_enters_the_model(train, labelled, tmp_path, source):
    # The name is marked in most reports, and slips through in lower case in the rest.
    data = [
        (f"{text} {'Seen by zorblatt.' if row % 4 == 0 else 'Discussed with Dr. Zorblatt.'}", cats)
        for row, (text, cats) in enumerate(labelled("binary"))
    ]
    nlp = train(data, features={"source": source, "characters": [3, 5]})
    nlp.to_disk(tmp_path)
    assert "discussed" in saved_state(nlp)["phrases"]
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and b"orbl" in path.read_bytes()]


def test_a_name_or_number_that_redaction_never_finds_stays_out_too(train, labelled):
    added = ["Streaky gwozdz opacity, tray of 4471 mm.", "Known crohn disease.", "", ""] * 30
    data = [(f"{text} {more}", cats) for (text, cats), more in zip(labelled("binary"), added, strict=True)]
    nlp = train(data)
    assert added[0] in nlp(data[0][0])._.redacted
    words = set(" ".join(saved_state(nlp)["phrases"]).split())
    assert {"tray", "crohn"} <= words and words.isdisjoint({"gwozdz", "4471"})


@pytest.mark.parametrize("surname", ["sparrow", "Stone", "Foley"])
def test_a_missed_surname_that_is_also_a_word_stays_out(train, labelled, surname):
    added = [f"{surname} opacity on the tray.", ""] * 60
    data = [(f"{text} {more}", cats) for (text, cats), more in zip(labelled("binary"), added, strict=True)]
    nlp = train(data)
    assert added[0] in nlp(data[0][0])._.redacted
    words = set(" ".join(saved_state(nlp)["phrases"]).split())
    assert "tray" in words and surname.lower() not in words


def test_copies_of_a_report_count_once_towards_the_minimum(train, labelled):
    extra = [("Lonely wording.", {"abnormal": 1})] * 5 + [
        (f"Shared wording {n}.", {"abnormal": 1}) for n in "abc"
    ]
    phrases = saved_state(train(labelled("binary") + extra, plain=True))["phrases"]
    assert "shared" in phrases and "lonely" not in phrases


@pytest.mark.parametrize(
    "config", [{"estimator": {"kind": "svm", "kernel": "rbf"}}, {"features": {"min_reports": 2}}]
)
def test_a_model_that_holds_report_data_needs_the_setting(train, labelled, config):
    with pytest.raises(InputError, match="allow_report_data"):
        train(labelled("binary"), plain=True, **config)


def test_the_threshold_for_a_wanted_sensitivity_is_saved(train, labelled, tmp_path):
    # Some normal-looking reports are labelled abnormal, so even odds would miss them.
    data = [
        (text, {"abnormal": cats["abnormal"] or row % 10 == 1})
        for row, (text, cats) in enumerate(labelled("binary"))
    ]
    even = train(data, plain=True, decision={"threshold": "even"}).get_pipe("clinnlp_textcat")
    train(data, plain=True, decision={"sensitivity": 0.95}).to_disk(tmp_path)
    careful = spacy.load(tmp_path).get_pipe("clinnlp_textcat")
    assert careful.thresholds["abnormal"] < even.thresholds["abnormal"] == 0.5
    reached = [pipe.training_summary["out_of_fold"]["sensitivity"] for pipe in (even, careful)]
    assert reached[0] < 0.95 <= reached[1]


def test_a_missing_label_is_not_a_negative(train, labelled):
    data = [
        (text, {label: value for label, value in cats.items() if label != "nodule" or row < 40})
        for row, (text, cats) in enumerate(labelled("labels"))
    ]
    assert train(data, plain=True)(NODULE).cats["nodule"] > 0.5


def test_training_twice_gives_the_same_model(train, labelled):
    balance = {"method": "oversample", "deletion_copies": 1}
    first, second = (train(labelled("labels"), plain=True, balance=balance) for _ in range(2))
    assert saved_state(first) == saved_state(second)


def test_few_positives_give_a_warning(train, labelled):
    nlp = train(labelled("binary"), plain=True)
    examples = [
        Example.from_dict(nlp.make_doc(text), {"cats": cats}) for text, cats in labelled("binary")[:70]
    ]
    examples = examples[1::2] + examples[:20:2]
    with pytest.warns(UserWarning, match="'abnormal' has too few positives"):
        nlp.initialize(lambda: examples)


@pytest.mark.parametrize(
    ("positives", "message"), [(0, "single class"), (3, "too small for 5 folds: 3 distinct")]
)
def test_too_few_of_a_class_is_named(train, reports, positives, message):
    with pytest.raises(InputError, match=message):
        train([(text, {"abnormal": row < positives}) for row, (text, _) in enumerate(reports)], plain=True)


def test_an_untrained_component_says_so(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("clinnlp_textcat")
    nlp.to_disk(tmp_path)
    with pytest.raises(InputError, match="untrained"):
        spacy.load(tmp_path)("Text.")


@pytest.mark.parametrize("needed", ["clinnlp_redact", "clinnlp_negation_prefix", "clinnlp_labels"])
def test_it_names_the_component_that_it_needs(cxr, needed):
    with cxr.select_pipes(disable=needed), pytest.raises(InputError, match=f"needs {needed}"):
        cxr(NORMAL)


def test_a_misspelt_setting_is_named():
    with pytest.raises(InputError, match=r"features\.ngram: no such setting"):
        spacy.blank("en").add_pipe("clinnlp_textcat", config={"features": {"ngram": 2}})


def test_a_batch_gives_what_single_texts_give(cxr):
    texts = [NODULE, "", NORMAL, "...", "Große Lunge."] * 4
    assert [(doc.cats, doc._.predicted) for doc in cxr.pipe(texts)] == [
        (doc.cats, doc._.predicted) for doc in map(cxr, texts)
    ]


def test_a_failing_text_costs_only_itself(cxr_path):
    nlp = spacy.load(cxr_path)
    docs = [nlp(NODULE), nlp.make_doc("The rules have not read this."), nlp(NORMAL)]
    nlp.select_pipes(enable="clinnlp_textcat")
    with pytest.raises(InputError, match="needs"):
        list(nlp.pipe(docs))
    nlp.set_error_handler(spacy.util.ignore_error)
    assert [doc.text for doc in nlp.pipe(docs)] == [NODULE, NORMAL]
