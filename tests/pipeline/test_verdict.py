"""The conventions of the verdict. Each sentence stands beside a normal one, which must not carry it."""

import html
import textwrap

import pytest
import spacy

from spacy_clinnlp.errors import InputError


def verdict(nlp, text):
    doc = nlp(text)
    return doc._.is_abnormal, [reason.origin for reason in doc._.reasons]


def beside_normal(statement, impression="No acute abnormality."):
    return f"FINDINGS: The soft tissues are normal. {statement}\nIMPRESSION: {impression}"


@pytest.mark.parametrize(
    ("statement", "origin"),
    [
        ("Fetal cardiac activity: None", "denied_health"),
        ("The basilar artery is not opacified.", "denied_health"),
        ("The patient could not swallow the tablet.", "denied_health"),
        ("There is no rectum.", "missing_part"),
        ("The bowel is normal apart from the sigmoid.", "exception"),
        ("EJECTION FRACTION: 20%", "ejection_fraction"),
        ("The uterus is normal in shape and measures 19 cm.", "uterus"),
        ("Gastric residue is 45% at 4 hours (normal less than 10%).", "quoted_range"),
        ("The appendix is in the scrotum without obstruction.", "not_called_normal"),
        ("The liver is normal in size and diffusely glorpy.", "unknown_word"),
        ("Healing is normal.", "recovery"),
        ("T-score of minus 3.1.", "t_score"),
        ("No level is without stenosis.", "unclear_denial"),
        ("The ileum measures up to 5.5 cm and is normal in course.", "small_bowel"),
        ("Flow crosses the ventricular septum.", "not_called_normal"),
        ("Chronological age 12 years. Skeletal age 7 years.", "bone_age"),
        ("The kidney was normal last year.", "alarms"),
    ],
)
@pytest.mark.parametrize("impression", ["No acute abnormality.", "Normal study."])
def test_no_impression_excuses_a_sick_statement(nlp, statement, origin, impression):
    is_abnormal, origins = verdict(nlp, beside_normal(statement, impression))
    assert is_abnormal is True and origin in origins


@pytest.mark.parametrize(
    ("statement", "origin"),
    [
        ("The retinacula are intact.", "sound"),
        ("No gallstones.", "denied_disease"),
        ("The common bile duct measures 3 mm.", "bile_duct"),
        ("Calcium score: 0", "calcium_score"),
        ("Gastric residue is 3% at 4 hours (normal less than 10%).", "quoted_range"),
        ("Normal alignement.", "normal"),
        ("Bitewing radiographs show no abnormality.", "denied_disease"),
        ("The hepatic veins drain normally.", "favourable"),
        ("The lumbar curvature is normal.", "normal"),
    ],
)
def test_a_named_rule_or_range_earns_normal(nlp, statement, origin):
    assert verdict(nlp, statement) == (False, [origin])


@pytest.mark.parametrize(
    ("text", "is_abnormal"),
    [
        ("The spleen measures 11 cm.", False),
        ("4-year-old boy. The spleen measures 11 cm.", True),
        ("Infant. The spleen is normal and measures 6.5 cm.", False),
        ("Fetus. Heart rate 140 bpm.", False),
        ("Infant hip. Alpha angle 64 degrees.", False),
        ("Adult hip. Alpha angle 64 degrees.", True),
    ],
)
def test_a_range_holds_only_at_its_age(nlp, text, is_abnormal):
    assert nlp(text)._.is_abnormal is is_abnormal


@pytest.mark.parametrize(
    ("rest", "is_abnormal", "label"),
    [
        ("The ventricles are normal.", True, None),
        ("Normal study.", False, None),
        ("No hemorrhage.", False, "absent"),
    ],
)
def test_no_new_finding_leaves_an_old_one_open(nlp, rest, is_abnormal, label):
    doc = nlp(f"CT head. No new hemorrhage. {rest}")
    assert (doc._.is_abnormal, doc._.labels.get("hemorrhage")) == (is_abnormal, label)


@pytest.mark.parametrize(("side", "status"), [("left", "uncertain"), ("right", "present")])
def test_an_addendum_takes_back_only_its_own_side(nlp, side, status):
    doc = nlp(f"IMPRESSION: Left pneumothorax.\nADDENDUM: There is no {side} pneumothorax.")
    assert (doc._.labels["pneumothorax"], doc._.is_abnormal) == (status, True)


@pytest.mark.parametrize(
    ("title", "rest", "is_abnormal"),
    [
        ("CT STONE PROTOCOL", "The kidneys are normal.", False),
        ("Venous Doppler for DVT", "The veins are patent.", False),
        ("US DVT LEFT LEG", "No DVT.", False),
        ("CXR right pneumothorax", "The heart is normal.", True),
    ],
)
def test_a_title_may_name_what_is_sought(nlp, title, rest, is_abnormal):
    assert nlp(f"{title}\nFINDINGS: {rest}")._.is_abnormal is is_abnormal


@pytest.mark.parametrize(
    ("impression", "is_abnormal"), [("Normal study.", False), ("No acute disease.", True)]
)
def test_only_a_study_called_normal_excuses_a_measurement_with_no_range(nlp, impression, is_abnormal):
    assert nlp(beside_normal("The talus measures 52 mm.", impression))._.is_abnormal is is_abnormal


@pytest.mark.parametrize(
    ("text", "is_abnormal"),
    [
        ("Kein Nachweis der Fraktur und kein Erguss.", None),
        ("未见明显异常", None),
        ("lungs clr heart nl", False),
    ],
)
def test_another_language_needs_positive_evidence(nlp, text, is_abnormal):
    assert nlp(text)._.is_abnormal is is_abnormal


@pytest.mark.parametrize(
    "lay_out",
    [
        lambda text: "\n".join(textwrap.fill(line, 40) for line in text.splitlines()),
        lambda text: text.replace("\n", "\n\n"),
        lambda text: "".join(f"<p>{html.escape(line)}</p>" for line in text.splitlines()),
    ],
)
@pytest.mark.parametrize("ending", ["is normal", "is not opacified"])
def test_layout_changes_nothing(nlp, lay_out, ending):
    text = (
        "INDICATION: Headache and suspected aneurysm.\nFINDINGS: The ventricles are normal and there is no "
        f"visible hemorrhage. The basilar artery {ending}.\nIMPRESSION: No acute abnormality."
    )
    assert verdict(nlp, lay_out(text)) == verdict(nlp, text)
    assert nlp(lay_out(text))._.labels == nlp(text)._.labels


def test_the_word_findings_in_a_heading_denies_nothing(nlp):
    assert nlp("FINDINGS: The gallbladder is not seen.")._.is_abnormal is True
    assert nlp("FINDINGS: No effusion. No new pneumothorax.")._.is_abnormal is True


@pytest.mark.parametrize(("today", "status"), [("No pneumothorax.", "absent"), ("No effusion.", "present")])
def test_a_quoted_finding_gives_way_to_a_denial(nlp, today, status):
    assert nlp(f"The outside report stated a pneumothorax. {today}")._.labels["pneumothorax"] == status


def test_a_finding_that_is_called_normal_is_still_there(nlp):
    assert nlp("The mass shows normal enhancement.")._.is_abnormal is True


def test_reasons_are_redacted(nlp):
    (reason,) = nlp("Dr. Zofia Brandvold found no flow in the left testis.")._.reasons
    assert "Brandvold" not in reason.sentence and "testis" in reason.sentence


def with_rules(rules):
    return spacy.load("spacy_clinnlp", config={"components.clinnlp_labels.rules": rules})


def test_a_user_changes_a_range(nlp):
    text = "The spleen measures 13.5 cm."
    assert nlp(text)._.is_abnormal is True
    assert verdict(with_rules({"spleen": {"normal": [60, 140]}}), text) == (False, ["spleen"])


@pytest.mark.parametrize(
    ("change", "message"), [({"normal": [60, 400]}, "inside its 'limits'"), ({"sites": ["splean"]}, "splean")]
)
def test_a_faulty_range_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        with_rules({"spleen": change})


@pytest.mark.parametrize(
    ("sick", "well"),
    [
        ("The bile ducts are air-filled.", "The mastoids are air-filled."),
        ("Liver: grade 2.", "The placenta is posterior, grade 2."),
        ("The aorta is a large-caliber vessel.", "The LAD is a large-caliber vessel without stenosis."),
        ("Three walls move normally.", "All four valves open normally."),
        ("Normal liver, spleen 19.", "Normal liver, spleen 10 cm."),
        ("No compression of the vein is possible.", "No comparison is possible."),
        ("Images were acquired of a shattered pelvis.", "Images were acquired of the pelvis."),
        ("Tracer: stuck in the liver", "Tracer: mebrofenin"),
        ("Normal bones with a 30 degree curve.", "Normal uterus with a volume of 60 ml."),
        ("Normal waveforms with velocity 420 cm/s.", "Normal waveforms with velocity 80 cm/s."),
        ("The appendix is seen in the scrotum.", "The appendix is seen along its length and is normal."),
        ("Calcium score:\n812", "Calcium score:\n0"),
        ("T-score:\n-3.2", "T-score:\n0.3"),
        ("ABI:\nRight 1.1\nLeft 0.5", "ABI:\nRight 1.1\nLeft 1.05"),
        ("1. Ankle brachial index is 0.5.", "4. Ankle brachial index is 1.06."),
        ("(1) AFI 2 cm (2) No mass", "(1) Fetal heart rate normal (2) AFI normal"),
        ("Biophysical profile score 4/8.", "Biophysical profile (BPP) score 8/8."),
        ("The aorta is 5.1 +/- 0.2 cm.", "Fetal weight is 3249 plus or minus 396 g."),
        ("EFW is at the 1st percentile.", "EFW is 3 pounds 11 ounces plus or minus 10 ounces."),
        ("Small intrauterine pregnancy.", "Small nabothian cyst."),
    ],
)
def test_like_wordings_are_told_apart(nlp, sick, well):
    assert [nlp(beside_normal(f"\n{one}"))._.is_abnormal for one in (sick, well)] == [True, False]


@pytest.mark.parametrize(
    ("impression", "is_abnormal"), [("Normal ankle.", False), ("Normal alignment.", True)]
)
def test_one_normal_property_does_not_speak_for_the_study(nlp, impression, is_abnormal):
    assert nlp(beside_normal("The talus measures 52 mm.", impression))._.is_abnormal is is_abnormal


def test_what_a_user_calls_harmless_is_so_at_any_grade_and_size():
    nlp = spacy.load("spacy_clinnlp")
    nlp.get_pipe("clinnlp_findings").add_rules(
        {name: {"abnormal": False} for name in ("scoliosis", "renal_cyst")}
    )
    harmless = ["Mild scoliosis.", "The scoliosis is severe.", "There is a 12 mm cyst in the left kidney."]
    for statement in harmless:
        assert nlp(f"{statement} Lungs are clear.")._.is_abnormal is False
    for statement in ["Mild scoliosis and a large heart.", "Mild scoliosis, ribs crowded."]:
        assert nlp(f"{statement} Lungs are clear.")._.is_abnormal is True


def test_a_technique_sentence_may_end_the_text_with_a_comma(nlp):
    assert nlp("Lungs are clear. Two views were obtained.,")._.is_abnormal is False
