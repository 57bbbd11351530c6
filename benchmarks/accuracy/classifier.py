"""The trained classifier on Open-i, on grave sentences, and on three sets that are not reports.

The grave sentences are invented and model-labelled. Those marked "held out" played no part in the design.
"""

import csv
import random
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from benchmarks.figure import Figure
from benchmarks.training import trained
from spacy_clinnlp.corpus.convert import SplitOptions, build_corpus
from spacy_clinnlp.corpus.label_values import LabelOptions
from spacy_clinnlp.corpus.labelled import TableOptions
from spacy_clinnlp.evaluation.categories import measure, shown
from spacy_clinnlp.evaluation.predictions import score_categories
from spacy_clinnlp.tables.records import ReadOptions

_REPORTS_FOR_EACH_SENTENCE = 20
# The bar and the aim.
_GOALS = {
    "accuracy": (0.97, 0.98),
    "sensitivity": (0.975, 0.99),
    "flips": (0.99, 1),
    "stays": (0.98, 1),
    "from 500": (0.955, 0.97),
}
_TOXIC_LABELS = ["toxic", "severe_toxic", "obscene", "threat", "insult", "identity_hate"]


def run(data: Path) -> Iterator[Figure]:
    yield from open_i(data)
    yield hallmarks(data / "hallmarks")
    yield ag_news(data / "ag_news")
    yield toxic(data / "toxic")


def _scores(nlp: Language, test: list[Doc]) -> dict[str, Any]:
    return measure(score_categories(nlp, test))


def _figure(name: str, rate: dict[str, float], bar: float | None = None, aim: float | None = None) -> Figure:
    return Figure(name, rate["value"], at_least=bar, aim=aim, note=shown(rate))


def open_i(data: Path) -> Iterator[Figure]:
    files = {"train": [data / "openi" / "NLMCXR_reports.tgz"]}
    corpus = build_corpus(files, "table", TableOptions(), SplitOptions(openi=True))
    for name, config, goals in (
        ("ours", "textcat/report", _GOALS),
        ("usual recipe", "textcat/usual_recipe", {}),
    ):
        accuracy, sensitivity, flips, stays, from_500 = (goals.get(key, (None, None)) for key in _GOALS)
        nlp = trained(config, corpus["train"])
        scores = _scores(nlp, corpus["test"])
        yield _figure(f"Open-i accuracy, {name}", scores["accuracy"], *accuracy)
        yield _figure(f"Open-i sensitivity, {name}", scores["sensitivity"], *sensitivity)
        yield _figure(f"Open-i specificity, {name}", scores["specificity"])
        yield _figure(f"Open-i accuracy without repeats, {name}", scores["without_repeats"]["accuracy"])
        normal = [
            doc.text for doc in corpus["test"] if not doc.cats["abnormal"] and not nlp(doc.text)._.predicted
        ]
        for part in "tuning", "held out":
            yield Figure(
                f"Grave sentence flips, {part}, {name}",
                _share_abnormal(nlp, normal, part, "grave"),
                flips[0],
                aim=flips[1],
            )
            yield Figure(
                f"Its denial does not, {part}, {name}",
                1 - _share_abnormal(nlp, normal, part, "denial"),
                stays[0],
                aim=stays[1],
            )
        draws = [random.Random(seed).sample(corpus["train"], 500) for seed in range(5)]
        score = mean(_scores(trained(config, draw), corpus["test"])["accuracy"]["value"] for draw in draws)
        yield Figure(f"Open-i accuracy from 500 reports, {name}", score, from_500[0], aim=from_500[1])


def _share_abnormal(nlp: Language, normal: list[str], part: str, column: str) -> float:
    """Each sentence goes into random normal reports, at the end of the findings or of the impression."""
    with (Path(__file__).parents[1] / "cases" / "grave.tsv").open(encoding="utf-8", newline="") as rows:
        sentences = [row[column] for row in csv.DictReader(rows, delimiter="\t") if row["part"] == part]
    rng = random.Random(0)
    verdicts = []
    for sentence in sentences:
        for report in rng.sample(normal, _REPORTS_FOR_EACH_SENTENCE):
            cut = report.find("\n\nIMPRESSION") if "FINDINGS" in report and rng.random() < 0.5 else -1
            before, after = (report, "") if cut < 0 else (report[:cut], report[cut:])
            verdicts.append(bool(nlp(f"{before.rstrip('. ')}. {sentence}{after}")._.predicted))
    return mean(verdicts)


def _table_scores(
    config: str, train: Path, test: Path, text: str, labels: LabelOptions, dev_share: float
) -> dict[str, Any]:
    options = TableOptions(reading=ReadOptions(text_columns=[text]), labels=labels)
    corpus = build_corpus(
        {"train": [train], "test": [test]}, "table", options, SplitOptions(dev_share=dev_share)
    )
    return _scores(trained(f"textcat/{config}", corpus["train"]), corpus["test"])


def hallmarks(folder: Path) -> Figure:
    labels = LabelOptions(columns=["labels"], separator=";")
    scores = _table_scores("words", folder / "train.tsv", folder / "test.tsv", "text", labels, dev_share=0)
    return _figure("Hallmarks of Cancer, macro F1", scores["f1"], 0.83, 0.9)


def toxic(folder: Path) -> Figure:
    files = folder / "train.csv.gz", folder / "test.csv.gz"
    scores = _table_scores(
        "toxic", *files, "comment_text", LabelOptions(columns=_TOXIC_LABELS), dev_share=0.05
    )
    return _figure("Toxic comments, mean ROC AUC", scores["auc"], 0.978, 0.989)


def ag_news(folder: Path) -> Figure:
    """The two files differ: text and class from 0, and class from 1, title and text."""
    blank = spacy.blank("en_clinnlp")

    def labelled(text: str, number: int) -> Doc:
        doc = blank(text)
        doc.cats = {str(each): float(each == number) for each in range(4)}
        return doc

    with (folder / "train_5k.csv").open(encoding="utf-8", newline="") as rows:
        train = [labelled(text, int(number)) for text, number in csv.reader(rows)]
    with (folder / "test.csv").open(encoding="utf-8", newline="") as rows:
        test = [labelled(f"{title} {text}", int(number) - 1) for number, title, text in csv.reader(rows)]
    return _figure(
        "AG News from 5,000 rows, accuracy",
        _scores(trained("textcat/words", train), test)["accuracy"],
        0.885,
        0.94,
    )
