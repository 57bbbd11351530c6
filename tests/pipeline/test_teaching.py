"""Teaching redaction's tagger, and scoring it. Every person here is invented."""

import json
import random
from pathlib import Path

import pytest
import spacy
from spacy.cli.train import train
from typer.testing import CliRunner

from spacy_clinnlp.cli.app import build_app
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.text.identifiers.features import SPELLING, features_of
from spacy_clinnlp.text.identifiers.lexicon import shipped_lexicon
from spacy_clinnlp.text.identifiers.marks import Marker
from spacy_clinnlp.text.identifiers.tagger import Weights, shipped_weights

CONFIG = Path(__file__).parents[2] / "configs" / "redaction" / "teach.cfg"
FINDINGS = ["The lungs are clear.", "There is a small effusion.", "No fracture is seen.", "Mild edema."]
# This hospital's form puts the technologist's name, in lower case, after the word "tray".
FORM = "{} Prepared on tray {} as usual."


def marked(path, names):
    chance = random.Random(0)
    passages = [FORM.format(chance.choice(FINDINGS), f"[[name|{name}]]") for name in names]
    path.write_text("\n----\n".join(passages), encoding="utf-8")
    return path


def clinnlp(*arguments):
    return CliRunner().invoke(build_app(), list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    folder = tmp_path_factory.mktemp("taught")
    path = str(marked(folder / "train.txt", ["zyxtrovich", "plover", "basket", "lantern", "meadow"] * 6))
    overrides = {
        "paths.train": path,
        "paths.dev": path,
        "initialize.components.clinnlp_redact.words": 200_000,
    }
    train(CONFIG, folder, overrides=overrides)
    return folder / "model-last"


def test_it_learns_where_identifiers_stand_and_forgets_nothing(taught, nlp):
    text = FORM.format("Mrs. Foley has a Foley catheter.", "kettle")
    assert nlp(text)._.redacted == FORM.format("Mrs. XXXX has a Foley catheter.", "kettle")
    assert spacy.load(taught)(text)._.redacted == FORM.format("Mrs. XXXX has a Foley catheter.", "XXXX")


def test_no_marked_identifier_is_saved(taught):
    saved = b"".join(path.read_bytes() for path in taught.rglob("*") if path.is_file()).lower()
    assert b"zyxtrovich" not in saved
    keys = Weights((taught / "clinnlp_redact" / "tagger.npz").read_bytes()).network.keys
    new = set(keys.tolist()).difference(shipped_weights().network.keys.tolist())
    marker = Marker([], shipped_lexicon())
    assert new.isdisjoint(key for key in features_of("zyxtrovich", marker) if key & SPELLING)


def test_evaluate_scores_marked_passages_and_quotes_none(taught, tmp_path):
    path = marked(tmp_path / "test.txt", ["kettle", "saddle", "blanket"])
    for name, model in ("before", "spacy_clinnlp"), ("after", taught):
        output = tmp_path / f"{name}.json"
        result = clinnlp("evaluate", model, path, "-o", output, "--predictions", tmp_path / f"{name}.jsonl")
        assert result.exit_code == 0 and "(in use)" in result.stdout
    before, after = (json.loads((tmp_path / f"{name}.json").read_bytes()) for name in ("before", "after"))
    assert before["recall"] < after["recall"] == 1
    assert after["kinds"] == {"name": {"words": 3, "leaked": 0, "recall": 1}}
    assert not [file for file in tmp_path.iterdir() if file != path and b"kettle" in file.read_bytes()]


def test_passages_with_no_mark_are_refused(tmp_path):
    (tmp_path / "plain.txt").write_text("Seen by Dr. Osei.", encoding="utf-8")
    with pytest.raises(InputError, match="no identifier is marked"):
        clinnlp("evaluate", "spacy_clinnlp", tmp_path / "plain.txt", "-o", tmp_path / "scores.json")
