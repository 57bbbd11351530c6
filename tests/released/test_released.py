"""What the released version stored, used with this one. `.ci/run released` makes the files and runs this."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import spacy
from spacy.tokens import DocBin

import spacy_clinnlp
from spacy_clinnlp.pipeline.base import RulesChangedWarning
from tests.released.store import described

STORED = Path(os.environ["RELEASED_FILES"])
SAMPLE = Path(__file__).parents[2] / "assets" / "sample_reports.csv"


def load_saved(name):
    with pytest.warns(RulesChangedWarning) as said:
        nlp = spacy.load(STORED / name)
    assert sum(warning.category is RulesChangedWarning for warning in said) == 1
    return nlp


def with_rule_file():
    nlp = spacy.load("spacy_clinnlp")
    spacy_clinnlp.add_rule_file(nlp, STORED / "rules.toml")
    return nlp


def saved_again():
    nlp = load_saved("pipeline")
    return spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())


@pytest.mark.parametrize(
    "load", [with_rule_file, lambda: load_saved("pipeline"), lambda: load_saved("model"), saved_again]
)
def test_every_kind_of_rule_change_still_has_its_effect(load):
    nlp = load()
    assert "nipple_shadow" not in nlp("Nipple shadow.")._.labels
    assert nlp("Not a whiff of pneumo.")._.labels == {"pneumothorax": "absent"}
    assert nlp("Pneumonia was waved off.")._.labels == {"pneumonia": "absent"}
    doc = nlp("Upshot: Zebra sign in the sinistral lung.")
    assert doc._.labels.keys() == {"apical_zebra", "zebra_sign", "opacity"}
    assert (doc.ents[0]._.side, doc.ents[0]._.section_category) == ("left", "impression")
    assert len(list(nlp("No abn. Opacity is seen.").sents)) == 1
    assert nlp("The wibbles are normal.")._.is_abnormal is False
    assert "birch" not in nlp("Sent to WARD-birch.")._.redacted


def test_a_pipeline_keeps_its_settings_and_gains_the_new_rules():
    nlp = load_saved("pipeline")
    assert nlp("A blue heron, on 3/14/2021.")._.redacted == "A [TERM], on [DATE]."
    assert nlp("Soggy lungs.")._.labels["edema"] == "present"
    assert nlp("Tear of the medial meniscus.").ents[0]._.observation == "tear"


@pytest.mark.filterwarnings("ignore:This pipeline was saved")
def test_a_trained_model_still_predicts():
    reports = pd.read_csv(SAMPLE)
    table = spacy_clinnlp.label_reports(reports, text_columns="report", model=STORED / "model")
    assert (table.abnormal_predicted == reports.abnormal).mean() > 0.9


def test_a_project_trains_and_packages(tmp_path):
    project = shutil.copytree(STORED / "project", tmp_path / "project")
    subprocess.run([sys.executable, "-m", "spacy", "project", "run", "all", project], check=True)
    assert len(list(project.glob("package/*.whl"))) == 2


def test_docs_open_whole_and_can_be_saved_again():
    expected = json.loads((STORED / "docs.json").read_text(encoding="utf-8"))
    vocab = spacy.blank("en").vocab
    docs = list(DocBin().from_disk(STORED / "docs.spacy").get_docs(vocab))
    assert list(map(described, docs)) == expected
    assert list(map(described, DocBin(docs=docs).get_docs(vocab))) == expected
    assert "Quill" not in spacy_clinnlp.show(docs[0]).html
    docs[0].ents[1]._.is_negated = False
    assert docs[0]._.labels == expected[0]["labels"] | {"pneumothorax": "present"}
