from pathlib import Path

import pytest
import spacy
from spacy.tokens import Doc

LINES = (Path(__file__).parents[1] / "cases" / "assertion.tsv").read_text(encoding="utf-8").splitlines()
CASES = [tuple(line.split("\t")) for line in LINES if not line.startswith("#")]

MORE = [
    ("-negated", "Faint {infiltrate} at the base, not present on 3-9-23."),
    ("-negated", "This {nodule} was not seen on the prior study."),
    ("+negated", "The {nodule} seen on the prior study is no longer visible."),
    ("-negated", "Follow up until the {effusion} has resolved."),
    ("-negated", "No effusion.. Multiple calcified {granulomas}."),
    ("-negated", "No cavitation within the known {mass}."),
    ("+negated", "Neither lung shows {edema}."),
    ("+negated", "Denies the following:\\n- fever\\n- {chills}"),
    ("-negated", "Denies the following:\\n- fever\\n\\nShe has {chills}."),
    ("+negated", "{Pleural effusion}: No pleural effusion is seen."),
    ("-negated", "Known {migraine without aura}."),
    ("+historical", "PAST MEDICAL HISTORY:\\n{Gout}"),
    ("+family", "FAMILY HISTORY\\n{Gout}"),
    ("+hypothetical", "DISCHARGE INSTRUCTIONS:\\nRest. {Fever} needs a visit."),
]

# docs/components.md lists these.
KNOWN_MISSES = [
    ("+negated", "When asked if he had {chest pain}, he said no."),
    ("-negated", "Not a day passes without {nausea}."),
    ("+negated", "A {pneumothorax} was suspected. It is not confirmed."),
    ("-negated", "No pneumothorax, {effusion}."),
    ("+negated", "No consolidation, large {effusion}, pneumothorax."),
    ("-negated", "The {opacity} on the frontal view is not seen on the lateral view."),
]


def target_of(nlp, marked):
    marked = marked.replace("\\n", "\n").replace("\\r", "\r").replace("\\t", "\t")
    doc = nlp.make_doc(marked.replace("{", "").replace("}", ""))
    span = doc.char_span(marked.index("{"), marked.index("}") - 1, "TARGET", alignment_mode="expand")
    doc.ents = [span]
    nlp(doc)
    return span


def flags_of(span, expected):
    return " ".join(("+" if span._.get(f"is_{flag[1:]}") else "-") + flag[1:] for flag in expected.split())


@pytest.mark.parametrize(
    ("expected", "marked"),
    [*CASES, *MORE, *(pytest.param(*miss, marks=pytest.mark.xfail) for miss in KNOWN_MISSES)],
)
def test_flags(nlp, expected, marked):
    assert flags_of(target_of(nlp, marked), expected) == expected


def test_another_tokenizer_and_sentencizer_give_the_same_flags(nlp):
    stock = spacy.blank("en")
    for name in ("sentencizer", "clinnlp_sections", "clinnlp_findings", "clinnlp_assertion"):
        stock.add_pipe(name)
    texts = [
        "Problems\n-no rash\n-{cough}",
        "1.No {effusion}.",
        "Lungs w/o {edema}.",
        "I don't see a {mass}.",
    ]
    for marked in texts:
        assert target_of(stock, marked)._.is_negated == target_of(nlp, marked)._.is_negated
    assert [target_of(stock, marked)._.is_negated for marked in texts] == [False, True, True, True]


def test_cues_point_into_the_text(nlp):
    doc = nlp("The film shows neither edema nor consolidation.")
    assert [[doc.text[cue.start : cue.end] for cue in span._.cues] for span in doc.ents] == [
        ["neither"],
        ["nor"],
    ]
    assert doc.ents[0]._.negex


@pytest.mark.parametrize(
    ("text", "is_qualified"),
    [("No new nodule.", True), ("No large effusion.", True), ("No effusion.", False), ("New nodule.", False)],
)
def test_a_partial_denial_is_marked(nlp, text, is_qualified):
    assert nlp(text).ents[0]._.is_qualified is is_qualified


def test_chosen_span_groups_are_asserted():
    nlp = spacy.blank("en")
    nlp.add_pipe("span_ruler").add_patterns([{"label": "SIGN", "pattern": "fever"}])
    nlp.add_pipe("clinnlp_assertion", config={"span_groups": ["ruler"]})
    doc = nlp("No fever.")
    assert doc.spans["ruler"][0]._.is_negated


def test_a_second_run_replaces_the_flags(nlp):
    doc = nlp("No effusion.")
    without_no = spacy.blank("en").add_pipe("clinnlp_assertion", config={"rules": {"no": False}})
    assert not without_no(doc).ents[0]._.is_negated
    assert doc.ents[0]._.cues == []


@pytest.mark.parametrize(
    "carry", [lambda doc: doc, Doc.copy, lambda doc: Doc(doc.vocab).from_bytes(doc.to_bytes())]
)
def test_terms_and_the_verdict_can_be_added_to_a_doc_later(nlp, carry):
    text = "Lungs are clear. No wheezing or bruising."
    later = ["clinnlp_negation_prefix", "clinnlp_labels"]
    doc = carry(nlp(text, disable=later))
    for name in later:
        nlp.get_pipe(name)(doc)
    assert doc._.terms == ["lungs", "clear", "NEGEX_wheezing", "NEGEX_bruising"]
    assert doc._.is_abnormal is False
    assert nlp(doc)._.terms == nlp(text)._.terms
