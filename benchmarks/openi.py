"""The Open-i reports, with their public labels and the test set that docs/figures.md defines."""

import csv
from functools import cache
from pathlib import Path
from typing import NamedTuple

from spacy_clinnlp.tables.reading.reports import read_reports
from spacy_clinnlp.tables.records import ReadOptions

FINDINGS = {
    "Atelectasis": "atelectasis", "Cardiomegaly": "cardiomegaly", "Effusion": "pleural_effusion",
    "Infiltration": "infiltrate", "Mass": "mass", "Nodule": "nodule", "Pneumonia": "pneumonia",
    "Pneumothorax": "pneumothorax", "Consolidation": "consolidation", "Edema": "edema",
    "Emphysema": "emphysema", "Fibrosis": "fibrosis", "Pleural_Thickening": "pleural_thickening",
}  # fmt: skip


class Report(NamedTuple):
    text: str
    body: str
    is_test: bool
    is_abnormal: bool
    findings: frozenset[str]
    # The file of findings leaves some reports out. Their `findings` are empty, whatever they say.
    is_listed: bool


@cache
def reports(data: Path) -> list[Report]:
    """Every report that has findings or an impression. `body` is those two, without their headings."""
    with (data / "openi" / "openi_gld_std14.csv").open(encoding="utf-8") as file:
        gold = {row["filename"]: row for row in csv.DictReader(file)}
    found = []
    for report in read_reports([data / "openi" / "NLMCXR_reports.tgz"], ReadOptions()):
        cells = report.cells
        body = f"{cells['findings']} {cells['impression']}".strip()
        labels = gold.get(f"CXR{cells['uid']}", {})
        is_abnormal = any(term not in ("normal", "No Indexing") for term in cells["MeSH"].split(";"))
        findings = frozenset(label for column, label in FINDINGS.items() if labels.get(column) == "1")
        if body:
            found.append(
                Report(report.text, body, int(cells["uid"]) % 3 == 0, is_abnormal, findings, bool(labels))
            )
    return found
