"""Each shipped config, from files through `spacy train` to the evaluation."""

import random
from pathlib import Path

import pytest
import spacy
from seqeval import metrics
from spacy.cli.train import train
from spacy.training import Example
from spacy.vocab import Vocab

from spacy_clinnlp.corpus.conll import chunked_doc
from spacy_clinnlp.corpus.pubmed_rct import read_abstracts, read_sentences
from spacy_clinnlp.corpus.report_style import invent_sentences
from spacy_clinnlp.corpus.store import read_docs, write_docs
from spacy_clinnlp.evaluation.judge import evaluate
from spacy_clinnlp.evaluation.span_scores import role_rates, score_chunks
from spacy_clinnlp.jobs.models import ModelOptions, load_model
from spacy_clinnlp.ml.tagging.iob import spans_of

CONFIGS = Path(__file__).parents[2] / "configs"


def train_and_evaluate(config, training, test, folder):
    paths = {f"paths.{part}": str(folder / f"{part}.spacy") for part in ("train", "dev")}
    write_docs(training, Path(paths["paths.train"]))
    write_docs(test, Path(paths["paths.dev"]))
    train(CONFIGS / config, folder, overrides=paths)
    nlp = load_model(ModelOptions(str(folder / "model-best")))
    return evaluate(nlp, read_docs(Path(paths["paths.dev"]), nlp.vocab))


@pytest.mark.parametrize(
    ("rung", "floor"), [("baseline", 0.4), ("window", 0.8), ("history", 0.8), ("beam", 0.8), ("viterbi", 0.9)]
)
def test_each_rung_trains_and_its_conlleval_file_bears_out_its_score(rung, floor, tmp_path):
    docs = list(invent_sentences(Vocab(), 200, random.Random(1)))
    result = train_and_evaluate(f"chunker/{rung}.cfg", docs[:160], docs[160:], tmp_path)
    sentences = [
        [line.split() for line in part.splitlines()] for part in result.predictions.strip().split("\n\n")
    ]
    gold, found = ([[row[column] for row in rows] for rows in sentences] for column in (2, 3))
    assert result.scores["f1"] == pytest.approx(metrics.f1_score(gold, found))
    assert result.scores["token_accuracy"] == pytest.approx(metrics.accuracy_score(gold, found))
    assert result.scores["f1"] > floor and "NP" in result.page
    assert ("from_words" in result.scores) == (rung == "viterbi")


def test_the_scorer_agrees_with_seqeval_on_ill_formed_tags():
    rng, vocab = random.Random(0), Vocab()
    gold, found = (
        [rng.choices(["O", "B-NP", "I-NP", "B-VP", "I-VP"], k=6) for _ in range(200)] for _ in "ab"
    )
    examples = [
        Example(*(chunked_doc(vocab, "abcdef", None, spans_of(tags)) for tags in pair))
        for pair in zip(found, gold, strict=True)
    ]
    scores, report = score_chunks(examples), metrics.classification_report(gold, found, output_dict=True)
    overall = {name: scores[f"chunks_{name}"] for name in "prf"}
    for kind, ours in {**scores["chunks_per_type"], "micro avg": overall}.items():
        theirs = [report[kind][name] for name in ("precision", "recall", "f1-score")]
        assert [ours["p"], ours["r"], ours["f"]] == pytest.approx(theirs)


def test_role_f1_is_weighted_by_gold_sentences():
    scores = role_rates([("a", "a"), ("a", "a"), ("a", "b"), ("b", "b")])
    assert (scores["roles_f"], scores["roles_acc"]) == (pytest.approx((3 * 0.8 + 2 / 3) / 4), 0.75)


@pytest.mark.parametrize(
    ("config", "read"), [("abstracts", read_abstracts), ("bag_of_words", read_sentences)]
)
def test_roles_train_and_are_judged(config, read, tmp_path):
    abstract = (
        "###{0}\nOBJECTIVE\tTo test drug {0} .\nMETHODS\tWe gave it to {0} .\nRESULTS\tPain fell by {0} % .\n"
    )
    (tmp_path / "all.txt").write_text("".join(map(abstract.format, range(30))), encoding="utf-8")
    docs = read(tmp_path / "all.txt")
    result = train_and_evaluate(f"roles/{config}.cfg", docs[6:], docs[:6], tmp_path)
    assert result.scores["weighted_f1"] == 1 and "objective" in result.page


@pytest.mark.parametrize("config", ["chunker/shipped", "roles/sections", "roles/bigrams", "roles/mlp"])
def test_the_other_configs_build(config):
    settings = spacy.util.load_config(CONFIGS / f"{config}.cfg")
    assert (
        spacy.util.load_model_from_config(settings, auto_fill=True).pipe_names == settings["nlp"]["pipeline"]
    )
