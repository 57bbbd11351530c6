import json

import pytest
import spacy

from spacy_clinnlp import add_rule_file
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.rules.foreign import from_termset


def with_rules(component, rules):
    return spacy.load("spacy_clinnlp", config={"components": {f"clinnlp_{component}": {"rules": rules}}})


def with_file(path, content):
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    nlp = spacy.load("spacy_clinnlp")
    add_rule_file(nlp, path)
    return nlp


def test_add_change_and_switch_off_in_config(nlp):
    changed = with_rules(
        "findings",
        {
            "quillet": {"phrases": ["quillet(s|)"], "parents": ["neoplasm"]},
            "pneumothorax": {"add_phrases": ["pneumo"]},
            "edema": False,
        },
    )
    text = "Quillets. No pneumo or PTX. Edema."
    assert changed(text)._.labels == {
        "quillet": "present",
        "neoplasm": "present",
        "pneumothorax": "absent",
    }
    assert nlp(text)._.labels == {"pneumothorax": "absent", "edema": "present"}


def test_a_rule_file_is_saved_as_rules_and_settings_still_apply_on_loading(tmp_path):
    nlp = with_file(
        tmp_path / "mine.toml",
        '[findings.bezoar]\nphrases = ["bezoar"]\n[cues.sin]\nflags = ["is_negated"]\nphrases = ["sin"]',
    )
    nlp.to_disk(tmp_path / "saved")
    (tmp_path / "mine.toml").unlink()
    loaded = spacy.load(tmp_path / "saved", config={"components.clinnlp_findings.rules": {"edema": False}})
    assert loaded("Sin bezoar. Edema.")._.labels == {"bezoar": "absent"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[findings.x]\nphrase = ['a']", r"bad\.toml: rule 'x', field 'phrase'"),
        ("[findings.x]\nphrases = 'a'", r"bad\.toml: rule 'x', field 'phrases': expected a list"),
        ("[findings.x]\nphrases = ['a|b']", r"rule 'x', field 'phrases\.0'.*brackets"),
        ("[findings.x]\nphrases = ['(a|)']", "empty phrase"),
        ("[findings.x]\nphrases = ['a']\nparents = ['nodul']", "rule 'x', field 'parents'"),
        ("[findings.x]\nstates = ['a']\nsites = ['lunge']", "rule 'x', field 'sites'"),
        ("[findings.x]\nregex = '('", "rule 'x', field 'regex'"),
        ("[findings.x]\ntokens = [{LOWR = 'a'}]", "rule 'x', field 'tokens'"),
        ("[findings.abnormal]\nphrases = ['a']", "column of this name"),
        ("[findings]\nnodul = false", "'nodul' cannot be switched off.*mean 'nodule'"),
        ("[findings.pneumothoax]\nadd_phrases = ['a']", "no such rule.*mean 'pneumothorax'"),
        ("[findings.x]\nphrase = ['a']", "field 'phrase': there is no such field.*mean 'phrases'"),
        ("[cues.x]\nphrases = ['a']", "rule 'x': a cue needs 'flags'"),
        ("[finding.x]\nphrases = ['a']", "no component takes 'finding'"),
        ("[findings.x", r"bad\.toml: not a valid rule file.*"),
    ],
)
def test_an_invalid_rule_names_its_file_entry_and_field(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        with_file(tmp_path / "bad.toml", content)


def test_an_invalid_rule_in_config_fails_on_loading():
    with pytest.raises(InputError, match="config of clinnlp_assertion: rule 'no', field 'direction'"):
        with_rules("assertion", {"no": {"direction": "sideways"}})


def test_medspacy_target_rules(tmp_path):
    rules = [
        {"literal": "Sore Throat", "category": "PROBLEM", "pattern": None, "metadata": {"code": 1}},
        {"literal": "dm", "category": "PROBLEM", "pattern": [{"LOWER": "type"}, {"LIKE_NUM": True}]},
        {"literal": "ckd", "category": "OLD", "pattern": r"ckd\s?\d", "attributes": {"is_historical": True}},
    ]
    doc = with_file(tmp_path / "targets.json", {"target_rules": rules})("No sore throat. Type 2, CKD 3.")
    assert [(e.text, e.label_, e._.is_negated, e._.is_historical) for e in doc.ents] == [
        ("sore throat", "PROBLEM", True, False),
        ("Type 2", "PROBLEM", False, False),
        ("CKD 3", "OLD", False, True),
    ]


@pytest.mark.parametrize(
    ("fields", "text", "negated"),
    [
        ({"direction": "FORWARD"}, "Edema nix mass or nodule.", [False, True, True]),
        ({"direction": "BACKWARD"}, "Edema nix mass.", [True, False]),
        ({}, "Edema nix mass.", [True, True]),
        ({"direction": "FORWARD", "max_targets": 1}, "Nix mass or nodule.", [True, False]),
        ({"direction": "BACKWARD", "max_targets": 1}, "Mass or nodule nix.", [False, True]),
        ({"direction": "FORWARD", "max_scope": 1}, "Nix mass or nodule.", [True, False]),
        ({"direction": "FORWARD", "allowed_types": ["NODULE"]}, "Nix mass or nodule.", [False, True]),
        ({"direction": "FORWARD", "excluded_types": ["nodule"]}, "Nix mass or nodule.", [True, False]),
        ({"direction": "TERMINATE"}, "No mass nix nodule.", [True, False]),
        ({"direction": "PSEUDO", "literal": "no nix"}, "No nix mass.", [False]),
    ],
)
def test_medspacy_context_rules(tmp_path, fields, text, negated):
    rule = {"literal": "nix", "category": "NEGATED_EXISTENCE", **fields}
    doc = with_file(tmp_path / "context.json", {"context_rules": [rule]})(text)
    assert [span._.is_negated for span in doc.ents] == negated


def test_a_medspacy_terminator_stops_every_category(tmp_path):
    rule = {"literal": "nix", "category": "FAMILY", "direction": "TERMINATE"}
    doc = with_file(tmp_path / "context.json", {"context_rules": [rule]})("No mass nix nodule.")
    assert [span._.is_negated for span in doc.ents] == [True, False]


def test_a_pattern_that_needs_a_tagger_is_refused_on_loading(tmp_path):
    rule = {"literal": "ache", "category": "PROBLEM", "pattern": [{"LEMMA": "ache"}]}
    with pytest.raises(InputError, match="LEMMA needs a tagger"):
        with_file(tmp_path / "targets.json", {"target_rules": [rule]})


def test_medspacy_section_rules(tmp_path):
    rules = [
        {"literal": "Story:", "category": "story"},
        {
            "literal": "part",
            "category": "part",
            "pattern": r"part \d:",
            "parents": ["story"],
            "parent_required": True,
        },
        {"literal": "Aside:", "category": "aside", "max_scope": 1},
    ]
    nlp = with_file(tmp_path / "sections.json", {"section_rules": rules})
    doc = nlp("Part 0: a\nStory: b\nPart 1: c\nAside: edema and mass")
    assert [span.label_ for span in doc.spans["headings"]] == ["story", "part", "aside"]
    assert [span.label_ for span in doc.spans["sections"]] == ["story", "aside"]
    assert [span._.section_category for span in doc.ents] == ["aside", None]


@pytest.mark.parametrize(
    ("fields", "name"),
    [
        ({"on_match": "f"}, "on_match"),
        ({"terminated_by": ["X"]}, "terminated_by"),
        ({"category": "ANATOMY"}, "ANATOMY"),
    ],
)
def test_an_unsupported_medspacy_feature_is_refused_by_name(tmp_path, fields, name):
    with pytest.raises(InputError, match=rf"context\.json: 'context_rules' entry 1.*{name}"):
        with_file(
            tmp_path / "context.json", {"context_rules": [{"literal": "a", "category": "FAMILY", **fields}]}
        )


def test_a_negspacy_termset(tmp_path):
    from negspacy.termsets import termset

    patterns = termset("en_clinical").get_patterns()
    patterns = {**patterns, "preceding_negations": [*patterns["preceding_negations"], "sin"]}
    for nlp in (
        with_rules("assertion", from_termset(patterns)),
        with_file(tmp_path / "terms.json", patterns),
    ):
        assert nlp("Sin edema but effusion.")._.labels == {"edema": "absent", "pleural_effusion": "present"}


def test_rules_in_config_survive_saving_whatever_they_hold(tmp_path):
    rules = {"cost": {"regex": r"\$\d+|100%$", "phrases": ["a.b"]}, "edema": False}
    with_rules("findings", rules).to_disk(tmp_path)
    assert [span.text for span in spacy.load(tmp_path)("Edema, a.b, $5, 100%").ents] == ["a.b", "$5", "100%"]


def test_a_misspelt_component_in_config_is_refused():
    with pytest.raises(InputError, match="clinnlp_finding'"):
        with_rules("finding", {})
