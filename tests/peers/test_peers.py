"""Beside the real medspaCy, scispaCy and en_core_web_sm."""

import json
import os
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pytest
import spacy

from spacy_clinnlp import add_rule_file

OURS = ["sentences", "sections", "redact", "findings", "assertion", "negation_prefix", "labels"]


def medspacy_file(name):
    return next(Path(str(files("medspacy"))).parent.glob(f"resources/en/{name}"))


def test_medspacys_own_context_and_section_rules_load_and_survive_saving(tmp_path):
    nlp = spacy.load("spacy_clinnlp")
    for name in ("context_rules.json", "section_patterns.json"):
        add_rule_file(nlp, medspacy_file(name))
    nlp.to_disk(tmp_path)
    doc = spacy.load(tmp_path)(
        "Reason for this examination: cough.\nFINDINGS: No pneumothorax. Patient was free from edema."
    )
    assert doc.spans["sections"][0].label_ == "reason_for_examination"
    assert [span._.is_negated for span in doc.ents] == [True, True]


def test_target_rules_as_medspacy_writes_them(tmp_path):
    from medspacy.ner import TargetRule

    rules = [TargetRule("gout", "PROBLEM"), TargetRule("dm", "PROBLEM", pattern=[{"LOWER": "diabetes"}])]
    (tmp_path / "targets.json").write_text(json.dumps({"target_rules": [rule.to_dict() for rule in rules]}))
    nlp = spacy.load("spacy_clinnlp")
    add_rule_file(nlp, tmp_path / "targets.json")
    assert [(span.text, span._.is_negated) for span in nlp("Gout, no diabetes.").ents] == [
        ("Gout", False),
        ("diabetes", True),
    ]


@pytest.mark.parametrize(
    "order",
    [
        "theirs = load(); ours = spacy.load('spacy_clinnlp')",
        "ours = spacy.load('spacy_clinnlp'); theirs = load()",
    ],
)
def test_medspacy_and_we_share_a_process(order):
    script = f"""
import spacy
def load():
    import medspacy
    from medspacy.ner import TargetRule
    nlp = medspacy.load()
    nlp.add_pipe("medspacy_sectionizer")
    nlp.get_pipe("medspacy_target_matcher").add(TargetRule("edema", "PROBLEM"))
    return nlp
{order}
for nlp in (ours, theirs):
    span = nlp("Past Medical History: There is no evidence of edema.").ents[0]
    assert (span._.is_negated, span._.is_historical, span._.is_family) == (True, True, False)
    assert span._.section_category == "past_medical_history"
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("make_serializable", [True, False])
def test_a_defined_short_form_counts_as_its_long_form(make_serializable):
    import scispacy.abbreviation  # noqa: F401

    nlp = spacy.load("spacy_clinnlp")
    nlp.add_pipe(
        "abbreviation_detector", before="clinnlp_findings", config={"make_serializable": make_serializable}
    )
    doc = nlp("A pleural effusion (PE) was drained. No PE remains. Pulmonary nodule (PN). The PN is 8 mm.")
    assert [(span.label_, span._.is_negated) for span in doc.ents if span.text == "PE"][-1] == (
        "pleural_effusion",
        True,
    )
    assert "pulmonary_embolism" not in doc._.labels
    assert (doc.ents[-1].label_, doc.ents[-1]._.size_mm) == ("lung_nodule", 8)


def test_after_en_core_web_sm():
    nlp = spacy.load(os.environ.get("EN_CORE_WEB_SM", "en_core_web_sm"))
    text = "FINDINGS:\n-no effusions\n-mild edema\nSeen by Dr. Zofia Brandvold. She has never been to Peru."
    parsed = [sentence.text for sentence in nlp(text).sents]
    for name in OURS:
        nlp.add_pipe(f"clinnlp_{name}", config={"form": "lemma"} if name == "negation_prefix" else {})
    doc = nlp(text)
    assert [sentence.text for sentence in doc.sents] == parsed
    assert doc._.labels == {"pleural_effusion": "absent", "edema": "present"}
    assert "NEGEX_effusion" in doc._.terms
    assert "Brandvold" not in doc._.redacted
