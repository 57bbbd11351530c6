"""A label of the chest or the bones is given there, and not for the same word somewhere else."""

import pytest

CASES = [
    ("Small effusion.", "pleural_effusion"),
    ("CT ABDOMEN\nSmall bilateral effusions.", "pleural_effusion"),
    ("MRI KNEE\nSmall effusion.", "joint_effusion"),
    ("Mild edema.", "edema"),
    ("CT HEAD\nMild edema.", "cerebral_edema"),
    ("Edema in the talus.", "marrow_edema"),
    ("Edema in the spinal cord at C5.", "cord_edema"),
    ("CHEST X-RAY\nThere is a 2 cm mass.", "lung_mass"),
    ("MAMMOGRAM\nThere is a 2 cm mass.", "breast_mass"),
    ("Density in the right upper lobe.", "opacity"),
    ("Density in the right breast.", "density"),
    ("Hepatic fibrosis.", "organ_fibrosis"),
    ("MRI BRAIN\nScattered T2 hyperintensities.", "hyperintensity"),
    ("Lesion in the L2 vertebra.", "bone_lesion"),
    ("Lesion in the spinal cord at C5.", "spinal_canal_lesion"),
    ("The heart is enlarged.", "cardiomegaly"),
    ("The left atrium is enlarged.", "chamber_enlargement"),
    ("The right coronary artery is dilated.", "dilatation"),
    ("Sigmoid diverticula.", "diverticulosis"),
    ("Tracheal diverticula.", "diverticulum"),
    ("Dissection of the vertebral artery.", "dissection"),
    ("Dissection of the ascending aorta.", "aortic_dissection"),
    ("Elastofibroma.", "other_finding"),
]


@pytest.mark.parametrize(("text", "label"), CASES)
def test_a_word_takes_the_label_of_its_place(nlp, text, label):
    doc = nlp(text)
    assert [span.label_ for span in doc.spans["findings"]] == [label]


@pytest.mark.parametrize(
    "text", ["Body mass index is 24.", "The outline and density of the bones are preserved.", "Diagnosis:"]
)
def test_a_findings_word_in_another_sense_is_no_finding(nlp, text):
    doc = nlp(text)
    assert list(doc.spans["findings"]) == []
