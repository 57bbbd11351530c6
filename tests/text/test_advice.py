from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_clinnlp.analysis import Analysis
from spacy_clinnlp.attrs import analysis_of

LINES = (Path(__file__).parents[1] / "cases" / "advice.tsv").read_text(encoding="utf-8").splitlines()[1:]


def described(advice):
    days = "" if advice.interval_days is None else advice.interval_days
    return f"{advice.modality},{days},{'|'.join(sorted({span.label_ for span in advice.follows_up}))}"


@pytest.mark.parametrize("line", LINES)
def test_advised_exams(nlp, line):
    text, *expected = line.replace("\\n", "\n").split("\t")
    doc = nlp(text)
    advised = [span._ for span in doc.spans["recommendations"] if span._.modality and not span._.is_negated]
    assert list(map(described, advised)) == expected


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("in 6-12 months", (180, 360, None)),
        ("in 6 months", (90, 180, None)),
        ("within 6 weeks", (0, 42, None)),
        ("at 1, 2, 3 and 5 years", (182, 365, None)),
        ("in March 2026", (None, None, "2026-03")),
        ("by June", (None, None, "--06")),
        ("due 03/2026", (None, None, "2026-03")),
        ("at 95 years", (None, None, None)),
    ],
)
def test_when_it_is_due(nlp, words, expected):
    doc = nlp(f"Lung nodule. Recommend CT {words}.")
    (advice,) = (span._ for span in doc.spans["recommendations"])
    assert (advice.earliest_days, advice.interval_days, advice.due_month) == expected


@pytest.mark.parametrize(
    ("advice", "expected"),
    [
        ("Recommend CT or MRI.", (True, ("MRI",), "kidney", "left")),
        ("Recommend follow-up imaging in 6 months.", (True, (), "kidney", "left")),
        ("Recommend chest CT for staging.", (True, (), "chest", None)),
        ("Clinical correlation is advised.", (False, (), "kidney", "left")),
        ("Urology referral is recommended.", (False, (), "kidney", "left")),
    ],
)
def test_what_is_to_be_imaged(nlp, advice, expected):
    doc = nlp(f"Mass in the left kidney. {advice}")
    (back,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(nlp.vocab)
    (span,) = back.spans["recommendations"]
    assert (span._.is_imaging, span._.other_modalities, span._.anatomy, span._.side) == expected


def test_a_guideline_in_the_footer_states_nothing(nlp):
    doc = nlp(
        "The lungs are clear.\n\nFleischner Society guidelines:\n"
        "Solid nodule under 6 mm: no follow-up.\nSolid nodule of 6-8 mm: CT at 6-12 months."
    )
    assert (doc._.is_abnormal, "nodule" in doc._.labels, len(doc.spans["recommendations"])) == (
        False,
        False,
        0,
    )


def test_a_user_adds_a_kind_of_exam():
    rule = {"type": "advice", "modality": "capsule", "phrases": ["pill camera"]}
    nlp = spacy.blank("en")
    nlp.add_pipe("clinnlp_findings", config={"rules": {"capsule": rule}})
    doc = nlp("A pill camera is advised.")
    assert [span._.modality for span in doc.spans["recommendations"]] == ["capsule"]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("CT CAP", "", "CT: chest, abdomen, pelvis"),
        ("CT_ABD/PEL_W", "", "CT: abdomen, pelvis"),
        ("CTA head and neck", "", "CT: head, neck"),
        ("MAMMO DIAG LT", "", "mammography: breast left"),
        ("MRI L-SPINE", "", "MRI: lumbar spine"),
        ("PET/CT", "", "CT, PET:"),
        ("US guided FNA", "", "biopsy:"),
        ("US SOFT TISSUE NECK", "", "ultrasound: neck"),
        ("CHEST 2V", "", "radiograph: chest"),
        ("CT", "TECHNIQUE: Axial images of the chest.\nFINDINGS: Clear lungs.", "CT: chest"),
        ("", "US THYROID\nCOMPARISON: CT neck.\nFINDINGS: Nodule.", "ultrasound: thyroid"),
        ("", "Two views of the chest show a nodule.", "radiograph: chest"),
        ("", "Liver cyst. Recommend MRI abdomen.", ":"),
    ],
)
def test_which_exam_a_report_is(nlp, name, text, expected):
    analysis = analysis_of(nlp(text)) if text else Analysis("")
    exam = nlp.get_pipe("clinnlp_findings").stage.exam_of(analysis, name)
    parts = ", ".join(part.name for part in exam.parts)
    assert f"{', '.join(sorted(exam.modalities))}: {parts} {exam.side or ''}".strip() == expected


@pytest.mark.parametrize("mark", ["2. ", "2) ", "(2) ", "b. ", "- ", "• ", ""])
@pytest.mark.parametrize("advice", ["Recommend CT in 3 months.", "6 month follow-up CT is advised."])
def test_a_list_mark_is_no_part_of_advice(nlp, mark, advice):
    doc = nlp(f"IMPRESSION:\n1. Lung nodule.\n{mark}{advice}")
    assert [span.text for span in doc.spans["recommendations"]] == [advice]
