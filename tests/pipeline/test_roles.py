import itertools

import pytest
import spacy
from spacy.training import Example

from spacy_clinnlp.corpus.report_sections import without_headings
from spacy_clinnlp.errors import InputError

# Invented reports.
PARTS = (
    ["Cough and fever.", "Chest pain.", "Seen by Dr. Quillfeather for dyspnea."],
    ["The lungs are clear. The heart is normal.", "There is a small effusion. The heart is large."],
    ["No acute disease.", "Mild cardiomegaly."],
)
REPORTS = [
    "INDICATION: {}\nFINDINGS: {}\nIMPRESSION: {}".format(*parts) for parts in itertools.product(*PARTS)
]


def trained(reports=REPORTS, **config):
    nlp = spacy.blank("en_clinnlp")
    for name in "clinnlp_sentences", "clinnlp_sections", "clinnlp_redact":
        nlp.add_pipe(name)
    nlp.add_pipe("clinnlp_roles", config={"restore_sections": True, **config})
    nlp.initialize(lambda: [Example(doc, doc) for doc in without_headings(reports)])
    return nlp


@pytest.fixture(scope="module")
def restorer():
    return trained()


def test_headings_become_labels_and_leave_the_text():
    [doc] = without_headings(["Preamble.\nINDICATION: Cough\nCOMPARISON:\nFINDINGS: Clear lungs. No mass."])
    assert doc.text == "Cough\nClear lungs. No mass."
    assert [(span.text, span.label_) for span in doc.spans["roles"]] == [
        ("Cough", "indication"),
        ("Clear lungs.", "findings"),
        ("No mass.", "findings"),
    ]


def test_sections_are_restored_in_a_report_that_has_none(restorer, tmp_path):
    restorer.to_disk(tmp_path)
    doc = spacy.load(tmp_path)("Fever. The lungs are low. The heart is large. No acute process.")
    assert [span.label_ for span in doc.spans["roles"]] == [
        "indication",
        "findings",
        "findings",
        "impression",
    ]
    assert [span.label_ for span in doc.spans["sections"]] == ["indication", "findings", "impression"]
    assert doc[3:4]._.section_category == "findings"


def test_a_reports_own_headings_stand(restorer):
    doc = restorer("TECHNIQUE: Chest pain. The lungs are clear.")
    assert [span.label_ for span in doc.spans["sections"]] == ["technique"]


def test_a_line_in_capitals_does_not_stop_the_restoring(restorer):
    doc = restorer("COPD\nThe lungs are clear. The heart is normal.\nNo acute disease.")
    assert [span.label_ for span in doc.spans["sections"]] == ["indication", "findings", "impression"]


def test_a_batch_gives_what_single_texts_give(restorer):
    texts = ["", "Chest pain. No mass.", " \n", "x", "Cough. The lungs are clear. No acute disease."]
    together = [[span.label_ for span in doc.spans["roles"]] for doc in restorer.pipe(texts)]
    assert together == [[span.label_ for span in doc.spans["roles"]] for doc in map(restorer, texts)]
    assert list(map(len, together)) == [0, 2, 0, 1, 3]


def test_an_identifier_leaves_no_trace_in_the_weights(restorer):
    renamed = trained([report.replace("Quillfeather", "Okonkwoburgh") for report in REPORTS])
    assert renamed.get_pipe("clinnlp_roles").to_bytes() == restorer.get_pipe("clinnlp_roles").to_bytes()


def test_another_learner_and_decoder():
    doc = trained(tagger={"learner": "linear_svm", "decoder": "beam", "history": 1})(
        "Chest pain. No acute disease."
    )
    assert doc.spans["roles"][0].label_ == "indication"


def test_an_untrained_component_says_so():
    nlp = spacy.blank("en")
    nlp.add_pipe("clinnlp_roles")
    with pytest.raises(InputError, match="clinnlp_roles is not trained"):
        nlp("Cough.")
