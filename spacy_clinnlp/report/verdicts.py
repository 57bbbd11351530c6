"""How a verdict and a label are named on any page."""

from spacy_clinnlp.analysis import Analysis
from spacy_clinnlp.tables.records import Report

VERDICTS = {
    "abnormal": "Abnormal",
    "normal": "Normal",
    "unjudged": "No verdict",
    "withdrawn": "Withdrawn",
    "empty": "Empty",
    "failed": "Failed",
    # On a blind page, until the reviewer gives one.
    "unread": "Not read",
}


def verdict_of(analysis: Analysis) -> str:
    return {True: "abnormal", False: "normal", None: "unjudged"}[analysis.is_abnormal]


def verdict_of_unread(report: Report) -> str:
    return "failed" if report.failed else "withdrawn" if report.is_withdrawn else "empty"


def readable(name: str) -> str:
    return name.replace("_", " ")
