"""Rule changes that were written for format 1. tests/released checks whole stored pipelines."""

import json
import warnings

import pytest
import spacy

from spacy_clinnlp.pipeline.base import RuleComponent, RulesChangedWarning
from spacy_clinnlp.rules import migration
from spacy_clinnlp.rules.loader import Rule

RELEASED = migration._frozen()["rules"]


def test_only_the_users_changes_are_found_in_a_full_set_of_rules():
    saved = json.loads(json.dumps(RELEASED["findings"]))
    del saved["nipple_shadow"], saved["pneumothorax"]["critical"]
    saved["edema"]["phrases"].append("soggy lungs")
    saved["mine"] = {"phrases": ["my sign"]}
    assert migration.changes_in("findings", saved) == {
        "nipple_shadow": False,
        "pneumothorax": {"critical": False},
        "edema": {"add_phrases": ["soggy lungs"]},
        "mine": {"phrases": ["my sign"]},
    }


def test_a_change_to_a_rule_that_is_gone_keeps_its_effect():
    rules = {"sides": Rule(phrases=["(left|port)"])}
    assert migration.upgraded("findings", {"side_left": False}, rules) == {"sides": {"phrases": ["port"]}}
    assert migration.upgraded("findings", {"side_left": {"add_phrases": ["sinistral"]}}, rules) == {
        "side_left": {"type": "term", "side": "left", "phrases": ["sinistral"]}
    }


@pytest.mark.parametrize("kind", RELEASED)
def test_every_released_rule_can_still_be_changed(kind):
    nlp = spacy.load("spacy_clinnlp")
    (pipe,) = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, RuleComponent) and pipe.kind == kind]
    names = [name for name, rule in RELEASED[kind].items() if rule.get("phrases")]
    pipe.add_rules({name: {"add_phrases": [f"zq{chr(97 + at % 26)}"]} for at, name in enumerate(names)})
    assert nlp("No pneumothorax.")._.labels == {"pneumothorax": "absent"}


def test_a_saved_pipeline_holds_only_the_changes_and_says_once_when_the_rules_have_moved(
    tmp_path, monkeypatch
):
    nlp = spacy.load("spacy_clinnlp")
    nlp.get_pipe("clinnlp_findings").add_rules({"edema": {"add_phrases": ["soggy lungs"]}})
    nlp.to_disk(tmp_path)
    assert "pneumothorax" not in (tmp_path / "clinnlp_findings" / "state.json").read_text(encoding="utf-8")
    with warnings.catch_warnings(action="error", category=RulesChangedWarning):
        spacy.load(tmp_path)
    monkeypatch.setattr("spacy_clinnlp.pipeline.base.shipped_digest", lambda: "later")
    with pytest.warns(RulesChangedWarning) as said:
        assert spacy.load(tmp_path)("Soggy lungs.")._.labels["edema"] == "present"
    assert len(said) == 1
