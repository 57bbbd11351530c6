import json
import subprocess
import sys

from spacy.tokens import DocBin


def test_spacy_benchmark_accuracy_reports_on_the_rules(nlp, tmp_path):
    right, wrong = nlp("FINDINGS: No effusion. Left mass."), nlp("FINDINGS: No edema. Right nodule.")
    wrong.ents[0]._.is_negated, wrong.ents[1]._.side = False, "left"
    wrong._.labels, wrong._.is_abnormal = {"edema": "present", "nodule": "present"}, False
    DocBin(docs=[right, wrong]).to_disk(tmp_path / "gold.spacy")
    command = ["benchmark", "accuracy", "spacy_clinnlp", "gold.spacy", "-o", "scores.json"]
    subprocess.run([sys.executable, "-m", "spacy", *command], cwd=tmp_path, check=True)
    scores = json.loads((tmp_path / "scores.json").read_text())
    assert (scores["sents_f"], scores["spans_sections_f"], scores["spans_findings_f"]) == (1, 1, 1)
    assert (scores["negated_p"], scores["negated_r"], scores["side_acc"]) == (0.5, 1, 0.75)
    assert (scores["labels_p"], round(scores["labels_r"], 2), scores["abnormal_acc"]) == (1, 0.67, 0.5)
    assert scores["family_f"] is None
