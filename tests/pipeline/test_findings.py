import pytest
import spacy


def described(doc, *names):
    return [(span.label_, *(span._.get(name) for name in names)) for span in doc.spans["findings"]]


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("The heart is mildly enlarged.", "cardiomegaly"),
        ("Enlargement of the cardiac silhouette.", "cardiomegaly"),
        ("The heart is stable and mildly enlarged.", "cardiomegaly"),
        ("The heart and mediastinum are enlarged.", "enlarged_cardiomediastinum cardiomegaly"),
        ("The heart is normal and the tonsils are enlarged.", "enlargement"),
        ("A large effusion obscures the heart.", "pleural_effusion"),
        ("Heart rate increased.", ""),
        ("Tortuous and ectatic aorta.", "tortuous_aorta aortic_ectasia"),
        ("Enlarged hilar lymph nodes.", "lymphadenopathy"),
        ("Right lower lobe collapse.", "atelectasis"),
        ("Thickening of the left pleura.", "pleural_thickening"),
        ("Bilateral pneumothoraces. Small PTX.", "pneumothorax pneumothorax"),
        ("Pericardial effusion.", "pericardial_effusion"),
        ("Small effusion in the left knee.", "joint_effusion"),
        ("Pleural and pericardial effusions.", "pleural_effusion pericardial_effusion"),
        ("Nodule in the left lobe of the thyroid.", "thyroid_nodule"),
        ("ADRENALS: There is a 9 mm nodule.", "adrenal_nodule"),
        ("The lungs are expanded. There is a nodule.", "lung_nodule"),
        ("Edema of both legs. Cerebral edema.", "soft_tissue_edema cerebral_edema"),
        ("Subcutaneous emphysema. Cystic fibrosis.", "subcutaneous_emphysema cystic_fibrosis"),
        ("MRI of the knee. Small effusion.", "joint_effusion"),
        ("Apical thrombus. Thrombus in the popliteal vein.", "thrombosis deep_vein_thrombosis"),
        ("Mild cardiac enlargement and small left effusion.", "cardiomegaly pleural_effusion"),
        ("Body mass index is 31.", ""),
        ("Filling defect in the right pulmonary artery.", "pulmonary_embolism"),
        ("Dissection of the descending aorta.", "aortic_dissection"),
    ],
)
def test_labels(nlp, text, labels):
    doc = nlp(text)
    assert sorted(span.label_ for span in doc.spans["findings"]) == sorted(labels.split())


def test_the_lexicon_has_the_designed_labels_and_marks_the_critical(nlp):
    labels = nlp.get_pipe("clinnlp_findings").labels
    assert len(labels) > 150
    assert {"atelectasis", "fibrosis", "fracture", "infiltrate", "mass", "nodule", "opacity"} <= set(labels)
    doc = nlp("Subdural hematoma. Free air. Atelectasis.")
    assert [span._.is_critical for span in doc.ents] == [True, True, False]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Left effusion and right pneumothorax.", [("left", None), ("right", None)]),
        ("Small right and large left effusions.", [("bilateral", None)]),
        ("Effusions, left greater than right.", [("bilateral", None)]),
        ("Left basal opacity, likely atelectasis or scar.", [("left", None)] * 3),
        ("Atelectasis or scarring at the right base.", [("right", None)] * 2),
        ("A left pneumothorax pushes the heart to the right.", [("left", None)]),
        ("A 1.9 x 2.1 cm RUL mass.", [("right", 21)]),
        ("Nodules: RUL 4 mm, LLL 9 mm.", [("right", 4), ("left", 9)]),
        ("Right 4th and 5th rib fractures.", [("right", None)]),
        ("A five millimeter nodule.", [(None, 5)]),
        ("A nodule is present. Its diameter is 7 mm.", [(None, 7)]),
        ("Cardiomegaly. The aorta measures 4 cm.", [(None, None)]),
        ("The nodule measured 12 mm in 2020 and measures 8 mm today.", [(None, 8)]),
        ("A nodule is 1.2 cm and the right lobe is 5 cm long.", [(None, 12)]),
        ("Nodule of 12x8mm.", [(None, 12)]),
        ("Nodule of 8 mm by 1,4 cm.", [(None, 14)]),
        ("Nodule measuring .5 cm.", [(None, 5)]),
        ("A 7 mm and a 5 mm nodule.", [(None, 7), (None, 5)]),
        ("A 7 mm left and a 5 mm right nodule.", [("left", 7), ("right", 5)]),
        ("Nodule in the lingula. It measures 9 mm.", [("left", 9)]),
        ("The nodule measures 8 mm, previously 12 mm.", [(None, 8)]),
        ("The nodule has shrunk from 12 mm to 8 mm.", [(None, 8)]),
        ("The endotracheal tube ends 4 cm above the carina.", [(None, None)]),
    ],
)
def test_side_and_size(nlp, text, expected):
    assert [values[1:] for values in described(nlp(text), "side", "size_mm")] == expected


@pytest.mark.parametrize(
    ("text", "size", "size_mm"),
    [
        ("Nodules up to 6 mm.", "up to 6 mm", 6),
        ("Subcentimeter nodules.", "Subcentimeter", 10),
        ("Mass, 1.9 x 2.1 cm.", "1.9 x 2.1 cm", 21),
    ],
)
def test_a_size_keeps_its_dimensions_and_bound(nlp, text, size, size_mm):
    assert described(nlp(text), "size", "size_mm")[0][1:] == (size, size_mm)


def test_location_severity_and_change(nlp):
    doc = nlp("Mild bibasilar atelectasis, improved. No change in the large upper lobe mass.")
    assert described(doc, "organ", "location", "severity", "change") == [
        ("atelectasis", "lung", "base", "mild", "decreased"),
        ("lung_mass", "lung", "upper lobe", "large", "stable"),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Recommend chest CT in 3-6 months.", ("CT", "3-6 months", 180, False, False)),
        ("Follow-up radiograph in six weeks.", ("radiograph", "six weeks", 42, False, False)),
        ("If pain persists, MRI may be helpful.", ("MRI", None, None, False, True)),
        ("Stable for 2 years on CT, recommend PET in 3 months.", ("PET", "3 months", 90, False, False)),
        ("No follow-up is needed.", (None, None, None, True, False)),
        ("Biopsy is not recommended.", ("biopsy", None, None, True, False)),
        ("RECOMMENDATION: Annual low-dose CT.", ("CT", "Annual", 365, False, False)),
    ],
)
def test_recommendations(nlp, text, expected):
    doc = nlp(text)
    (advice,) = (span._ for span in doc.spans["recommendations"])
    assert (
        advice.modality,
        advice.interval,
        advice.interval_days,
        advice.is_negated,
        advice.is_hypothetical,
    ) == expected


@pytest.mark.parametrize(
    "text", ["Compared with the CT of 6 months ago.", "Findings suggest pneumonia on this CT."]
)
def test_what_is_not_a_recommendation(nlp, text):
    assert len(nlp(text).spans["recommendations"]) == 0


def test_large_lung_nodules_with_a_follow_up_can_be_listed(nlp):
    doc = nlp(
        "FINDINGS: 8 mm right upper lobe nodule. 4 mm left lower lobe nodule. 12 mm thyroid nodule.\n"
        "IMPRESSION:\n1. Right upper lobe nodule.\n2. Mild emphysema.\n3. No mass.\n"
        "RECOMMENDATION: CT in 6 months."
    )
    (advice,) = doc.spans["recommendations"]
    assert [(span.label_, span._.size_mm) for span in advice._.follows_up] == [
        ("lung_nodule", 8),
        ("lung_nodule", None),
    ]


def test_other_entities_stand():
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "MINE", "pattern": "left effusion"}])
    nlp.add_pipe("clinnlp_findings")
    doc = nlp("A left effusion and edema.")
    assert [span.label_ for span in doc.ents] == ["MINE", "edema"]
    assert [span.label_ for span in doc.spans["findings"]] == ["pleural_effusion", "edema"]


def test_a_repeated_sentence_is_read_in_its_own_context(nlp):
    texts = [f"{label}: Normal size. There is a nodule." for label in ("Lungs", "Thyroid", "Lungs")]
    docs = list(nlp.pipe(texts))
    assert [doc.ents[0].label_ for doc in docs] == ["lung_nodule", "thyroid_nodule", "lung_nodule"]
    docs[0].ents[0]._.side = "left"
    assert docs[2].ents[0]._.side is None


def stated(nlp, text):
    doc = nlp(text)
    spans = doc.spans["findings"]
    return [(one.label_, one._.anatomy) for one in spans if not (one._.is_negated or one._.is_hypothetical)]


@pytest.mark.parametrize(
    "text",
    [
        "The peak workload was 7 METs.",
        "METS: 10.1",
        "Normal wall motion and wall thickening.",
        "The veins show normal flow, compression and augmentation.",
        "The risks and complications were explained. The foot was scrubbed.",
        "The stellate ganglion was injected.",
        "T12-L1, L1-2, L2-3: There is normal disc height with no annular disc bulging or protrusion.",
        "The torus tubarius and fossa of Rosenmuller appear normal. The bladder is partially distended.",
        "A certain percentage of cancers will not be identified by mammography.",
    ],
)
def test_technique_and_sound_function_are_no_findings(nlp, text):
    assert stated(nlp, text) == []


@pytest.mark.parametrize(
    ("text", "label", "anatomy"),
    [
        ("There are 3 METS in the liver.", "liver_metastasis", "liver"),
        ("Decreased flow and compression of the left renal vein.", "compression", "renal vein"),
        (
            "The liver, spleen and pancreas are unremarkable with atrophy of the left kidney.",
            "atrophy",
            "kidney",
        ),
        ("Twisting injury of the knee.", "injury", "knee"),
        ("The ET tube is between the clavicles and the carina.", "endotracheal_tube", "clavicle"),
        ("Echocardiogram showing an apical thrombus.", "thrombosis", "cardiac apex"),
        ("Venous engorgement of the foot.", "congestion", "foot"),
        ("Slight prominence to the mediastinum.", "enlarged_cardiomediastinum", "mediastinum"),
        (
            "High-grade partial, if not complete tear of the ACL.",
            "ligament_tear",
            "anterior cruciate ligament",
        ),
        (
            "Near-complete tear of the femoral attachment of the ACL.",
            "ligament_tear",
            "anterior cruciate ligament",
        ),
        # The name tagger is in doubt about this first word.
        (
            "Tear of the tibial insertion of the posterior cruciate ligament.",
            "ligament_tear",
            "posterior cruciate ligament",
        ),
    ],
)
def test_a_word_is_read_in_its_own_sense(nlp, text, label, anatomy):
    assert stated(nlp, text) == [(label, anatomy)]


def test_listed_valves_and_places(nlp):
    assert stated(nlp, "Mild aortic and pulmonary regurgitation.") == [
        ("aortic_regurgitation", "aortic valve"),
        ("valve_regurgitation", "pulmonic valve"),
    ]
    found = stated(nlp, "Disc desiccation at L4-L5 and L5-S1 with no central canal or foraminal stenosis.")
    assert set(found) == {("disc_desiccation", "intervertebral disc")}
