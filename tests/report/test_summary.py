"""One report's rendering. The patients are invented."""

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import DocBin

from spacy_clinnlp.analysis import Identifier
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.report.notebook import show
from spacy_clinnlp.report.review import summary as summaries
from spacy_clinnlp.report.review.marks import Mark, marked_sections
from spacy_clinnlp.storing.detach import detached
from spacy_clinnlp.storing.store import store_of
from spacy_clinnlp.text.shown import ShownText

REPORT = """Patient: Mr. Oswin Vantongeren
INDICATION: Evaluate for pneumonia.
FINDINGS: There is a new 8 mm nodule in the right upper lobe. Possible atelectasis. No pneumothorax.
IMPRESSION: Recommend chest CT in 6 months."""


def with_identifiers(doc, *texts):
    """The Doc as if redaction had found just these."""
    starts = [doc.text.index(text) for text in texts]
    found = [Identifier(at, at + len(text), "name") for at, text in zip(starts, texts, strict=True)]
    store_of(doc).analysis.identifiers = found
    return doc


def summarize(doc, **options):
    return summaries.summarize(detached(doc), **options)


def test_sections_labels_and_evidence(nlp):
    summary = summarize(nlp(REPORT))
    assert [section.category for section in summary.sections][-3:] == ["indication", "findings", "impression"]
    labels = {label.name: label for label in summary.labels}
    statuses = [labels[name].status for name in ("nodule", "atelectasis", "pneumothorax")]
    assert statuses == ["present", "uncertain", "absent"]
    assert {"right", "8 mm"} <= set(labels["lung nodule"].mentions[0].details)
    assert "negated: “No”" in labels["pneumothorax"].mentions[0].details
    assert [(mention.label, "in indication" in mention.details) for mention in summary.ignored] == [
        ("pneumonia", True)
    ]
    assert summary.verdict == "abnormal"
    assert "8 mm nodule" in summary.quotes[0].text
    assert "6 months" in summary.recommendations[0].details


def test_a_doc_renders_the_same_after_a_save_or_a_merge(nlp):
    doc = nlp(REPORT)
    html = show(doc)._repr_html_()
    assert "Vantongeren" not in html
    (restored,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(nlp.vocab)
    assert show(restored).html == html
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[4:6])
    assert show(doc).html == html


@pytest.mark.parametrize("name", ["Possible", "8 mm", "6 months"])
def test_a_cue_or_attribute_inside_an_identifier_is_not_repeated(nlp, name):
    assert name in show(nlp(REPORT)).html
    assert name not in show(with_identifiers(nlp(REPORT), name)).html


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 38), st.integers(1, 12)), max_size=6))
def test_however_marks_overlap_the_text_is_the_redacted_text(nlp, ranges):
    doc = with_identifiers(
        nlp.make_doc("Seen by Oswin Vantongeren at Quillfield on a cold day"),
        "Oswin Vantongeren",
        "Quillfield",
    )
    marks = [Mark(start, start + length, "finding present") for start, length in ranges]
    (section,) = marked_sections(ShownText(detached(doc), audit=False), marks)
    assert "".join(piece.text for piece in section.pieces) == "Seen by XXXX at XXXX on a cold day"


def test_unredacted_text_shows_only_in_an_audit():
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "PROBLEM", "pattern": "fever"}])
    nlp.add_pipe("clinnlp_assertion")
    doc = nlp("Oswin denies fever.")
    with pytest.raises(InputError, match="clinnlp_redact"):
        show(doc)
    html = show(doc, audit_redaction=True).html
    assert all(part in html for part in ("Oswin", "holds identifiers", "PROBLEM: absent", "No verdict"))


@pytest.mark.parametrize(("text", "verdict"), [("", "empty"), (" \n", "empty"), ("FINDINGS:", "unjudged")])
def test_nothing_to_judge_is_not_normal(nlp, text, verdict):
    assert summarize(nlp(text)).verdict == verdict
    assert "not a normal result" in show(nlp(text)).html


def test_a_classifiers_scores_are_shown(nlp):
    doc = nlp(REPORT)
    doc.cats, doc._.predicted = {"abnormal": 0.9312}, ["abnormal"]
    assert "<b>0.931</b> <small>predicted" in show(doc).html


def test_a_run_on_sentence_is_not_quoted_once_for_each_finding(nlp):
    short, long = (len(show(nlp("small nodule and " * times)).html) for times in (100, 1_000))
    assert long < 11 * short
