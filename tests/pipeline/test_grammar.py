"""What findings and assertion make of a report together."""

import random

import pytest
import spacy

from spacy_clinnlp.analysis import Analysis
from spacy_clinnlp.text.grammar.reader import Grammar

JUMBLE = """no not but except one is are there the a of in at with or and , : - / ( ) | ; . 1 8 mm left right
small large T2 L4 ragged tendon kidney heart nodule effusion tube tip resolved previously non does"""


def affirmed(nlp, text, *names):
    doc = nlp(text)
    spans = (span for span in doc.spans["findings"] if not span._.is_negated)
    return [(span.label_, *(span._.get(name) for name in names)) for span in spans]


@pytest.mark.parametrize(
    "text",
    [
        "The right effusion has resolved; the left is unchanged.",
        "The right effusion has resolved. The left is larger.",
        "The right effusion has resolved but the left has not.",
        "Effusion has resolved on the right but not on the left.",
        "No effusion on the right, small on the left.",
        "No right effusion. There is a small one on the left.",
        "No effusions on the right; several on the left.",
        "Effusion is absent on the right and present on the left.",
        "No effusion except at the left base.",
        "No effusion other than a trace on the left.",
        "The effusions have resolved, apart from a small left one.",
        "No effusion on the right. On the left, there is a tiny one.",
        "Right: no effusion. Left: moderate.",
        "Effusion: right none, left small.",
        "Finding | Right | Left\nEffusion | No | Yes",
        "| Finding | Left | Right |\n| Edema | No | No |\n| Effusion | Small | None |",
    ],
)
def test_a_denial_leaves_the_other_side(nlp, text):
    assert affirmed(nlp, text, "side") == [("pleural_effusion", "left")]
    assert nlp(text)._.labels["pleural_effusion"] == "present"


@pytest.mark.parametrize(
    "text",
    [
        "No effusion on the right or left.",
        "No effusion on the right, and none on the left.",
        "Neither side shows an effusion.",
        "No effusion; the left lung is clear.",
        "No evidence of deep vein thrombosis (DVT).",
        "No consolidation, effusion ot pneumothorax.",
        "Pulmonary embolism: this study is negative",
        "Pneumothorax: definitely absent",
        "Pneumothorax | No | No",
        "No lymph node is enlarged.",
        "None of the four quadrants shows an intussusception.",
        "The opacity seen on radiographs is not seen on CT.",
        "The patient does not suffer from emphysema, asthma or bronchitis.",
    ],
)
def test_a_denial_is_whole(nlp, text):
    doc = nlp(text)
    assert {span._.is_negated for span in doc.spans["findings"]} == {True}


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("The nodule is not seen on radiographs but is seen on CT.", "nodule"),
        ("The nodule seen on CT is not visible on this radiograph.", "nodule"),
        ("The lesion is not visible on CT, but MRI shows it.", "lesion"),
        ("Ultrasound showed no appendicitis, but today's CT does.", "appendicitis"),
        ("There was no effusion in June, but there is one today.", "pleural_effusion"),
        ("The gallbladder never fills, diagnostic of cholecystitis.", "cholecystitis"),
        ("Resolved pneumothorax and enlarging effusion.", "pleural_effusion"),
        ("If the lung nodule is new, recommend CT.", "lung_nodule"),
        ("Small pleural efusion.", "pleural_effusion"),
        ("Mild crinkling of the skin.", "other_finding"),
        ("The stone was not visible on the radiograph, though CT confirms it.", "calculus"),
        ("Pneumonia: cultures negative", "pneumonia"),
        ("No worsening effusion.", "pleural_effusion"),
        ("None of the nodules is calcified.", "nodule"),
        ("Left renal cyst: 7 mm. The right renal cyst is no longer seen.", "renal_cyst"),
    ],
)
def test_what_is_affirmed_after_all(nlp, text, label):
    assert nlp(text)._.labels[label] == "present"


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("Non-ruptured aneurysm.", ["aneurysm"]),
        ("Non-tension pneumothorax.", ["pneumothorax"]),
        ("The tear ducts are normal.", []),
        ("Fibrosis in the radiation port of the left lung.", ["fibrosis"]),
        ("The veins drain normally.", []),
        ("A stent was constructed.", ["stent"]),
        ("A small area in the left kidney is not seen well.", []),
        ("Partial maxillectomy.", ["postoperative_change"]),
        ("Vein | Thrombus | Reflux\nFemoral | No | Yes\nPopliteal | No | No", ["reflux"]),
        ("The kidneys are small.", ["small_size"]),
        ("Mass abutting the pectoralis muscle.", ["mass"]),
        ("Ring-enhancing lesion with surrounding edema.", ["lesion", "soft_tissue_edema"]),
        ("The liver measures 22 cm.", ["hepatomegaly"]),
    ],
)
def test_a_word_is_read_in_its_sense(nlp, text, labels):
    assert [label for (label,) in affirmed(nlp, text)] == labels


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Nodule 1:\nSite: RUL\nSize: 8 mm\nNodule 2:\nSite: LLL\nSize: 5 mm", [("right", 8), ("left", 5)]),
        ("Nodules:\n- RUL, solid, 9 mm (3:46), was 6 mm\n- LLL, 4 mm", [("right", 9), ("left", 4)]),
        ("Stones:\n1. Left lower pole, 4 mm\n2. Right upper pole, 7 mm", [("left", 4), ("right", 7)]),
        ("Cysts:\n- Left kidney 12 mm\n- Right kidney 10 mm", [("left", 12), ("right", 10)]),
        ("| Nodule | RUL | 6 mm |\n| Nodule | LLL | 9 mm |", [("right", 6), ("left", 9)]),
        ("LEFT KIDNEY\nSize: 10 cm\nCyst: 12 mm\nStone: none", [("left", 12)]),
    ],
)
def test_templates_and_tables(nlp, text, expected):
    assert [one[1:] for one in affirmed(nlp, text, "side", "size_mm")] == expected


@pytest.mark.parametrize(
    ("text", "size_mm"),
    [
        ("Mass 4 cm from the nipple measuring 12 mm.", 12),
        ("A nodule 2 cm under the skin.", None),
        ("Fracture displaced 5 mm.", None),
        ("The nodule has increased in size by 3 mm and now measures 9 mm.", 9),
        ("A 12 mm aneurysm with flow of 90 centimeters per second.", 12),
        ("Stenosis at 250 cm/sec.", None),
        ("Stenosis with a gradient of 40 mm Hg.", None),
        ("Hydrocephalus, opening pressure 30 cm H2O.", None),
        ("There is a polyp and the wall measures 3 mm.", None),
        ("A mass of three point four centimeters.", 34),
        ("A twenty-five millimeter mass.", 25),
        ("A 1/2 cm nodule.", 5),
        ("There is a renal mass, which measures 3 cm with central necrosis.", 30),
        ("There is a mass. It measures 3 cm with central necrosis.", 30),
    ],
)
def test_only_a_size_is_a_size(nlp, text, size_mm):
    assert affirmed(nlp, text, "size_mm")[0][1] == size_mm


@pytest.mark.parametrize(
    "text",
    [
        "The nodule measures 9 mm (previously 6 mm).",
        "The nodule has grown from 6 mm to 9 mm.",
        "The nodule, 6 mm on the prior study, is now 9 mm.",
        "Previously 6 mm, the nodule measures 9 mm today.",
        "Nodule 6 mm -> 9 mm.",
    ],
)
def test_a_former_size_sets_the_change(nlp, text):
    assert affirmed(nlp, text, "size_mm", "prior_size_mm", "change") == [("nodule", 9, 6, "increased")]


@pytest.mark.parametrize(
    ("text", "name", "value"),
    [
        ("C5/6: moderate foraminal narrowing.", "level", "C5-C6"),
        ("Anterolisthesis of L4 on L5.", "level", "L4-L5"),
        ("MRI SPINE\nA T1 and T2 hyperintense hemangioma occupies the L3 body.", "level", "L3"),
        ("At C6-C7, the disc is normal. Disc bulge at L5-S1 and foraminal stenosis.", "level", "L5-S1"),
        ("Sprain of the MCL, with parting of deep and superficial fibers at the femur.", "organ", "joint"),
        ("MRI BRAIN\nIncreased T2 signal in the pons.", "anatomy", "pons"),
        ("Molar pregnancy.", "anatomy", "uterus"),
        ("Soft tissue swelling over the right ankle.", "anatomy", "ankle"),
        ("Right subclavian line.", "anatomy", None),
        ("Stenosis (50-69%) of the right ICA.", "percent", 69),
        ("Acute on chronic subdural hematoma.", "acuity", "acute on chronic"),
        ("The fracture appears old.", "acuity", "chronic"),
        ("The medial meniscus is torn.", "observation", "tear"),
    ],
)
def test_attributes(nlp, text, name, value):
    assert affirmed(nlp, text, name)[0][1] == value


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("ETT tip in the right mainstem bronchus.", "misplaced_endotracheal_tube"),
        ("The endotracheal tube is too low.", "misplaced_endotracheal_tube"),
        ("The endotracheal tube is not too low.", "endotracheal_tube"),
        ("The endotracheal tube ends 4 cm above the carina.", "endotracheal_tube"),
        ("ETT was pulled back from the right bronchus and now ends in the trachea.", "endotracheal_tube"),
        ("The NG tube terminates in the distal esophagus.", "misplaced_enteric_tube"),
        ("The NG tube passes through the esophagus and ends in the stomach.", "enteric_tube"),
        ("The NG tube passes below the carina.", "enteric_tube"),
        ("The nasogastric tube is not in the stomach.", "misplaced_enteric_tube"),
        ("The ETT is not in a good position.", "misplaced_endotracheal_tube"),
        ("The chest tube lies outside the pleural space.", "misplaced_chest_tube"),
        ("The central line ends in the carotid artery.", "misplaced_central_line"),
    ],
)
def test_a_misplaced_tube_is_named(nlp, text, label):
    assert affirmed(nlp, text) == [(label,)]
    assert ("malposition" in nlp(text)._.labels) is label.startswith("misplaced")


@pytest.mark.parametrize(
    ("text", "side", "anatomy"),
    [
        ("MRI RIGHT KNEE\nLeft kidney: A cyst of the right ovary.", "right", "ovary"),
        ("CT ABDOMEN\nLeft kidney: There is a 5 mm stone.", "left", "kidney"),
        ("Normal right kidney. The left kidney is 9 cm long. There is a 5 mm stone.", "left", "kidney"),
        ("CT CHEST\nA lesion with calcification lies in the left femur.", "left", "femur"),
        ("MRI LEFT KNEE\nSmall effusion.", "left", "knee"),
        ("THYROID US\nRight lobe: Solid nodule.", "right", "thyroid lobe"),
    ],
    ids=["phrase", "label", "sentence before", "verb", "title", "label and title"],
)
def test_where_the_place_comes_from(nlp, text, side, anatomy):
    assert affirmed(nlp, text, "side", "anatomy")[0][1:] == (side, anatomy)


@pytest.mark.parametrize("heading", ["ADDENDUM:", "Addendum by Dr Quill:", "ADDENDUM (3/4/21):", "Erratum:"])
def test_an_addendum_that_denies_a_finding_makes_it_uncertain(nlp, heading):
    doc = nlp(f"IMPRESSION: Acute appendicitis.\n\n{heading} There is no appendicitis.")
    assert doc._.labels["appendicitis"] == "uncertain"


@pytest.mark.parametrize(
    "piece", ["no effusion, nodule or left rib fracture, ", "not if possible no ", "Denies:\n- fever\n"]
)
def test_the_reading_grows_in_step_with_the_text(piece):
    def words_covered(repeats):
        analysis = Analysis(piece * repeats)
        analysis.set_sentences([0])
        sentences = Grammar().parse(analysis).sentences
        return sum(reach.end - reach.start for sentence in sentences for reach in sentence.reaches)

    assert 0 < words_covered(500) <= 11 * words_covered(50)


def test_assertion_alone_reads_only_the_sentences_with_an_entity():
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "SIGN", "pattern": "fever"}])
    assertion = nlp.add_pipe("clinnlp_assertion")
    analysis = assertion.take(nlp("No cough. No fever. No rash.", disable=["clinnlp_assertion"]))
    assertion.read([analysis])
    assert [(one.start, one.end) for one in analysis.parse.sentences] == [(3, 6)]
    assert analysis.entities[0].is_negated


def test_any_jumble_of_words_is_read(nlp):
    words = [*JUMBLE.split(), "\n"]
    chance = random.Random(0)
    texts = [" ".join(chance.choices(words, k=chance.randint(1, 10))) for _ in range(3000)]
    found = [span.text for doc in nlp.pipe(texts) for span in doc.spans["findings"]]
    assert len(found) > 500
    assert all(map(str.strip, found))
