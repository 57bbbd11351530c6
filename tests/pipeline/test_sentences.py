import pytest
import spacy
from spacy.tokens import Doc


@pytest.mark.parametrize(
    "marked",
    [
        "-3 weeks of cough\n|-weight stable\n|-former smoker",
        "Patchy opacity or scarring involving the left lower lobe",
        "Basal atelectasis +/- Infection is suspected.",
        "Compared with the 04.05.2019 CT there is less fluid.",
        "Known C.O.P.D. with flat diaphragms.",
        "IMPRESSION:\n|1. No fracture.\n|2. Mild edema.",
        "1. No fracture |2. Mild edema",
        "IMPRESSION: 1. Small effusion. |2. Edema.",
        "A 1.5 cm. nodule, e.g. a granuloma. |No effusion.",
        "It measures 5.2 cm. |2 cm renal cyst.",
        "Discussed with Dr. J. Okoro at 3 p.m. today.",
        "There is no evidence of\npneumothorax or pleural\neffusion. |Mild edema.",
        "THERE IS NO EVIDENCE OF FOCAL CONSOLIDATION OR PLEURAL\nEFFUSION. |MILD EDEMA.",
        "No effusion\n|Mild edema",
        "no effusion\n|mild edema",
        "No effusion\r\n\r\n|mild edema",
        "No effusion.|Mild edema.",
        "no effusion. |mild edema.",
        "Mild MR. |The atrium is dilated.",
        "Lungs are clear |IMPRESSION: Normal.",
        'She said "no fever." |Cough is worse.',
        "Cough, ? pneumonia.",
        "1) Small effusion |2) No pneumothorax",
        "Two nodules (images 1) and (2) Are stable.",
        "Write to Ada.Brandt@example.org or see www.example.org/Films.Index for the films.",
        "No visible\npneumothorax.",
        "spleen 11.5 cm. |liver normal.",
        "a 5 mm. nodule is seen.",
        "PI-RADS (v2.1): 5",
        "REPEAT IN 4\nWEEKS",
        "IMPRESSION: No\npneumothorax.",
        "Effusion: No\n|Pneumothorax: No",
        "Nodule measuring 12\nmm.",
        "No pneumothorax\n|Cardiomegaly",
        "NO PLEURAL EFFUSION\n|CARDIOMEGALY\n|LUNGS CLEAR",
        "There is no\n\neffusion or\n\nedema.\n\n|Heart normal.",
        "HISTORY: Cough|FINDINGS: Clear|IMPRESSION: Normal",
    ],
)
def test_sentence_starts(nlp, marked):
    assert [sentence.text_with_ws for sentence in nlp(marked.replace("|", "")).sents] == marked.split("|")


def test_a_parse_is_left_alone(nlp):
    words = ["No", "effusion", ".", "Mild", "edema"]
    doc = Doc(nlp.vocab, words, heads=[1] * 5, deps=["det", "ROOT", "punct", "amod", "conj"])
    assert len(list(nlp(doc).sents)) == 1


def test_starts_that_are_set_stay(nlp):
    doc = nlp.make_doc("No effusion edema. Clear. Fine.")
    doc[2].is_sent_start, doc[4].is_sent_start = True, False
    assert [sentence.text for sentence in nlp(doc).sents] == ["No effusion", "edema. Clear.", "Fine."]
    assert doc._.labels["edema"] == "present"


def test_an_abbreviation_is_added_in_config():
    rules = {"abbreviations": {"add_phrases": ["susp", "subseg"]}}
    nlp = spacy.load("spacy_clinnlp", config={"components.clinnlp_sentences.rules": rules})
    assert nlp("No subseg. atelectasis.")._.labels == {"atelectasis": "absent"}
