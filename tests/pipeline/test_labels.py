import csv
from pathlib import Path

import pytest
import spacy

from spacy_clinnlp.errors import InputError

LINES = (Path(__file__).parents[1] / "cases" / "verdict.tsv").read_text(encoding="utf-8").splitlines()
CASES = [tuple(line.split("\t")) for line in LINES if not line.startswith("#")]
NORMAL = "The lungs are clear. Heart size is normal. No effusion or pneumothorax."


@pytest.mark.parametrize(
    ("text", "label", "status"),
    [
        ("No effusion.", "pleural_effusion", "absent"),
        ("Possible pneumonia.", "pneumonia", "uncertain"),
        ("No effusion.", "pneumonia", None),
        ("Left effusion. No right effusion.", "pleural_effusion", "present"),
        ("Stable nodule. No new nodule.", "nodule", "present"),
        ("No edema. Edema cannot be excluded.", "edema", "uncertain"),
        ("Rib fracture.", "fracture", "present"),
        ("No rib fracture.", "fracture", "absent"),
        ("Consolidation.", "opacity", "present"),
        ("No consolidation.", "opacity", None),
        ("Heart size is normal.", "cardiomegaly", "absent"),
        ("The heart is not enlarged.", "cardiomegaly", "absent"),
        ("Seen by Dr. Mass today.", "mass", None),
        ("Her mother had emphysema.", "emphysema", None),
        ("Return if pneumonia recurs.", "pneumonia", None),
        ("INDICATION: Pneumonia.\nFINDINGS: Clear.", "pneumonia", None),
        ("COMPARISON: Film with edema.\nFINDINGS: Clear.", "edema", None),
        ("TECHNIQUE: Two views show edema.", "edema", "present"),
        ("COMPARISON: None. There is edema.\nIMPRESSION: As above.", "edema", "present"),
        ("History: Cough.\nThere is edema. No effusion.", "edema", "present"),
        ("FINDINGS: Clear.\nADDENDUM: There is a small pneumothorax.", "pneumothorax", "present"),
    ],
)
def test_labels(nlp, text, label, status):
    assert nlp(text)._.labels.get(label) == status


@pytest.mark.parametrize(
    "statement",
    [
        "There is a schwannoma at the left apex.",
        "Large right pnuemothorax.",
        "Efusion unchanged since 3/4/2021.",
        "The trachea is not midline.",
        "The left clavicle is absent.",
        "The stomach is in the chest.",
        "The bones are intact and the stomach is in the chest.",
        "Reversal of the normal lordosis.",
        "The heart is larger than normal.",
        "No change in the gossypiboma.",
        "No lung markings at the right apex.",
        "The femoral head is no longer round.",
        "Patent ductus.",
        "If the mass grows, repeat the study.",
        "LARGE SCHWANNOMA\nNothing else.",
        "There is a XXXX in the left lung.",
    ],
)
@pytest.mark.parametrize(
    "layout", ["{normal}\n{statement}", "FINDINGS: {statement} {normal}\nIMPRESSION: See above."]
)
def test_normal_must_be_earned(nlp, statement, layout):
    assert nlp(layout.format(normal=NORMAL, statement=statement))._.is_abnormal is True


@pytest.mark.parametrize(
    "text",
    [
        NORMAL,
        NORMAL.upper(),
        "No schwannoma. The uncinate is unremarkable.",
        "CHEST, TWO VIEWS\nNo acute cardiopulmonary abnormality.\nSigned by Ada Quill, MD",
        "INDICATION: Lung cancer.\nFINDINGS: Clear lungs.\nIMPRESSION: Normal.",
        "Resolution of the left effusion.",
        "Clear lungs. If pain persists, consider a rib series.",
    ],
)
def test_normal_reports(nlp, text):
    assert nlp(text)._.is_abnormal is False


@pytest.mark.parametrize(
    "text",
    [
        "",
        " \n",
        "INDICATION: Pneumothorax.",
        "No interval change.",
        "Derrame pleural izquierdo, sin otros hallazgos.",
    ],
)
def test_nothing_to_judge(nlp, text):
    assert nlp(text)._.is_abnormal is None


@pytest.mark.parametrize(("expected", "text"), CASES)
def test_verdicts(nlp, expected, text):
    assert (nlp(text.replace("\\n", "\n"))._.is_abnormal is False) == (expected == "+normal")


def test_evidence_is_redacted(nlp):
    doc = nlp("No effusion. Dr. Zofia Brandvold saw the edema.")
    (evidence,) = doc._.evidence["edema"]
    assert (evidence.status, evidence.sentence) == ("present", "Dr. XXXX saw the edema.")
    assert doc.text[evidence.start : evidence.end] == "edema"
    assert doc._.evidence["abnormal"] == [evidence]


def test_every_ground_for_abnormal_is_evidence(nlp):
    doc = nlp("Pacemaker and a schwannoma. The stomach is in the chest.")
    assert [one.status for one in doc._.evidence["abnormal"]] == ["present", "present", "unrecognized"]


def test_it_names_the_components_that_it_needs():
    with pytest.raises(InputError, match="clinnlp_assertion"):
        spacy.load("spacy_clinnlp", disable=["clinnlp_assertion"])("No effusion.")


def test_no_sick_patient_of_the_sample_reads_as_normal(nlp):
    with (Path(__file__).parents[2] / "assets" / "sample_reports.csv").open(encoding="utf-8") as file:
        verdicts = [
            (row["abnormal"] == "1", nlp(row["report"])._.is_abnormal) for row in csv.DictReader(file)
        ]
    assert all(ours for truth, ours in verdicts if truth)
    assert sum(truth == ours for truth, ours in verdicts) / len(verdicts) > 0.93
