"""Views follow what a user writes on a Doc, and lost flags are never read as "present"."""

import pytest
import spacy
from spacy.tokens import Doc, DocBin

from spacy_clinnlp import InputError, attrs, show


def words(doc, text, label=""):
    start = doc.text.index(text)
    return doc.char_span(start, start + len(text), label)


def merge(doc, start, end):
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[start:end])


def saved(doc):
    (again,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(spacy.blank("en").vocab)
    return again


COPIES = {
    "from_docs": lambda doc: Doc.from_docs([doc, doc]),
    "as_doc": lambda doc: doc[:].as_doc(),
    "json": lambda doc: Doc(spacy.blank("en").vocab).from_json(doc.to_json()),
    "saved as_doc": lambda doc: saved(doc)[:].as_doc(),
    "saved from_docs": lambda doc: saved(Doc.from_docs([doc, doc])),
}


@pytest.mark.parametrize("copy", COPIES.values(), ids=COPIES)
def test_a_copy_that_drops_the_flags_says_so_until_it_is_read_again(nlp, copy):
    other = copy(nlp("No pneumothorax."))
    with pytest.raises(InputError, match="clinnlp_assertion"):
        _ = other.ents[0]._.is_negated
    assert nlp(other).ents[0]._.is_negated
    assert other._.labels == {"pneumothorax": "absent"}


def test_another_pipeline_keeps_its_default_flags(nlp):
    nlp("No pneumothorax.")
    doc = spacy.blank("en")("No fever, but cough.")
    assert not doc[1:2]._.is_negated
    doc[1:2]._.is_negated = True
    assert doc[1:2]._.negex and not doc[4:5]._.is_negated


@pytest.mark.parametrize("then", [lambda doc: doc, saved, Doc.copy])
def test_an_added_identifier_leaves_every_view(nlp, then):
    doc = nlp("Small effusion, as the mayor was told on 3/14/2021.")
    doc.spans["phi"].append(words(doc, "mayor", "name"))
    doc = then(doc)
    assert doc._.redacted == "Small effusion, as the XXXX was told on XXXX."
    assert "mayor" not in f"{doc._.terms} {doc._.evidence} {show(doc).html}"


def test_an_added_identifier_outlasts_a_merge_and_a_second_run(nlp):
    doc = nlp("A small left effusion, says the mayor")
    doc.spans["phi"] = [words(doc, "mayor", "name")]
    merge(doc, 0, 3)
    assert doc._.redacted == nlp(doc)._.redacted == "A small left effusion, says the XXXX"


def test_identifiers_marked_before_the_pipeline_are_masked(nlp):
    doc = nlp.make_doc("Told the mayor on 3/14/2021.")
    doc.spans["phi"] = [words(doc, "mayor", "name")]
    assert nlp(doc)._.redacted == "Told the XXXX on XXXX."


def test_overlapping_and_removed_identifiers(nlp):
    doc = nlp("Seen on 3/14/2021 at noon. Call 617-555-0142.")
    date, _ = doc.spans["phi"]
    doc.spans["phi"] = [date, words(doc, "2021 at noon", "date")]
    assert doc._.redacted == "Seen on XXXX. Call 617-555-0142."
    doc.spans["phi"] = [date]
    assert doc._.redacted == "Seen on XXXX at noon. Call 617-555-0142."


def test_labels_and_verdict_follow_a_flag(nlp):
    doc = nlp("No pneumothorax.")
    doc.ents[0]._.is_negated = False
    assert (doc._.labels, doc._.is_abnormal, doc.ents[0]._.cues) == ({"pneumothorax": "present"}, True, [])
    doc = nlp("Small pneumothorax.")
    doc.spans["findings"][0]._.negex = True
    assert (saved(doc)._.labels, doc._.is_abnormal) == ({"pneumothorax": "absent"}, False)
    assert doc._.evidence["pneumothorax"][0].status == "absent"


def test_an_added_finding_is_labelled_and_outlasts_a_merge(nlp):
    doc = nlp("The lungs are clear. The heart is normal.")
    doc.spans["findings"].append(words(doc, "heart", "my_finding"))
    merge(doc, 0, 4)
    assert [span.text for span in attrs.read_spans(doc, "findings")] == ["heart"]
    assert doc._.labels["my_finding"] == "present" and doc._.is_abnormal
    doc.spans["findings"] = []
    assert "my_finding" not in doc._.labels and doc._.is_abnormal is False


def test_a_finding_that_is_merged_into_a_longer_token_stays_negated(nlp):
    doc = nlp("There is no pneumothorax today.")
    merge(doc, 2, 5)
    (finding,) = attrs.read_spans(doc, "findings")
    assert finding.text == "no pneumothorax today" and finding._.is_negated
    assert saved(doc)._.labels == {"pneumothorax": "absent"}
