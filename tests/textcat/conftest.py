"""Invented reports, and pipelines trained on them."""

import csv
import itertools
import random
import sys
import warnings

import pytest
import spacy
from spacy.training import Example

from spacy_clinnlp.cli.app import main

NORMAL = [
    [
        "The lungs are clear.",
        "Lungs are well expanded and clear.",
        "No focal consolidation.",
        "Both lungs are clear.",
    ],
    ["Heart size is normal.", "The heart is normal in size.", "Normal cardiomediastinal silhouette."],
    [
        "No pleural effusion.",
        "No pneumothorax.",
        "There is no effusion or pneumothorax.",
        "No pulmonary edema.",
    ],
    ["The bones are intact.", "No acute fracture.", "Osseous structures are unremarkable."],
]
FINDINGS = {
    "nodule": ["There is a nodule in the left upper lobe.", "Small right lung nodule."],
    "scoliosis": ["Mild thoracic scoliosis.", "There is scoliosis of the spine."],
    "granuloma": ["Calcified granuloma at the right base.", "There is a small granuloma."],
}
WORDS_ONLY = {"source": "words", "sections": [], "rule_labels": False, "flagged_sentences": False}


@pytest.fixture(scope="session")
def reports():
    """120 distinct (text, finding); half have the finding "normal"."""
    rng = random.Random(0)
    kinds = itertools.cycle([kind for finding in FINDINGS for kind in (finding, "normal")])
    made = []
    for sentences, kind in zip(rng.sample(list(itertools.product(*NORMAL)), 120), kinds, strict=False):
        body = [*sentences, *([rng.choice(FINDINGS[kind])] if kind in FINDINGS else [])]
        rng.shuffle(body)
        made.append((f"INDICATION: Cough.\nFINDINGS: {' '.join(body)}\nIMPRESSION: No acute disease.", kind))
    return made


@pytest.fixture(scope="session")
def labelled(reports):
    """The reports with the cats of one kind of task."""
    tasks = {
        "binary": lambda kind: {"abnormal": kind != "normal"},
        "inverted": lambda kind: {"normal": kind == "normal"},
        "classes": lambda kind: {label: kind == label for label in ["normal", *FINDINGS]},
        "labels": lambda kind: {"abnormal": kind != "normal", **{label: kind == label for label in FINDINGS}},
    }
    return lambda task: [(text, tasks[task](kind)) for text, kind in reports]


@pytest.fixture(scope="session")
def train():
    """Adds a classifier to the default pipeline, or with `plain` to a blank one, and fits it."""

    def fit(data, *, plain=False, **config):
        nlp = spacy.blank("en_clinnlp") if plain else spacy.load("spacy_clinnlp", exclude=["clinnlp_chunker"])
        if plain:
            config["features"] = {**WORDS_ONLY, **config.get("features", {})}
        nlp.add_pipe("clinnlp_textcat", config=config)
        examples = [Example.from_dict(nlp.make_doc(text), {"cats": cats}) for text, cats in data]
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*too few")
            nlp.initialize(lambda: examples)
        return nlp

    return fit


@pytest.fixture(scope="session")
def cxr(train, labelled):
    return train(labelled("binary"))


@pytest.fixture(scope="session")
def cxr_path(cxr, tmp_path_factory):
    path = tmp_path_factory.mktemp("model")
    cxr.to_disk(path)
    return path


@pytest.fixture
def table(tmp_path):
    def write(rows, name="reports.csv"):
        with (tmp_path / name).open("w", newline="", encoding="utf-8") as stream:
            csv.writer(stream).writerows(rows)
        return tmp_path / name

    return write


@pytest.fixture
def clinnlp(monkeypatch, capsys):
    """Runs the command in this process. Returns what it printed, or its error message."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["clinnlp", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        printed = "".join(capsys.readouterr())
        return f"{ended.value.code}\n{printed}" if ended.value.code else printed

    return run
