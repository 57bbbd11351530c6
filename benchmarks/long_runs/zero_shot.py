"""Scores clinnlp_zero_shot on Open-i's test reports. It is too slow to be a topic.

python -m benchmarks.long_runs.zero_shot --data DIR
"""

from pathlib import Path
from typing import Annotated

import numpy as np
import spacy
import typer
from sklearn.metrics import recall_score, roc_auc_score
from spacy.tokens import Doc

from benchmarks import openi
from benchmarks.timing.clocks import clocked

HYPOTHESES = {
    "abnormal": "There is an abnormality.",
    "cardiomegaly": "The heart is enlarged.",
    "pleural_effusion": "There is a pleural effusion.",
}


def main(data: Annotated[Path, typer.Option(exists=True)], count: int = 300) -> None:
    reports = [report for report in openi.reports(data) if report.is_test][:count]
    nlp = spacy.load("spacy_clinnlp")
    nlp.add_pipe(
        "clinnlp_zero_shot", config={"hypotheses": HYPOTHESES, "sections": ["findings", "impression"]}
    )
    docs: list[Doc] = []
    seconds = clocked(lambda: docs.extend(nlp.pipe(report.text for report in reports))).seconds
    print(f"{len(docs)} reports in {seconds:.0f} s of CPU time")
    for label in HYPOTHESES:
        truth = np.array([r.is_abnormal if label == "abnormal" else label in r.findings for r in reports])
        scores = np.array([doc.cats[label] for doc in docs])
        specificity, sensitivity = recall_score(truth, scores >= 0.5, average=None)
        print(
            f"{label}: {truth.sum()} positive, AUC {roc_auc_score(truth, scores):.3f}, "
            f"accuracy {np.mean(truth == (scores >= 0.5)):.3f}, "
            f"sensitivity {sensitivity:.3f}, specificity {specificity:.3f}"
        )


if __name__ == "__main__":
    typer.run(main)
