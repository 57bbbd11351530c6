"""`track` on invented patients with serial reports, whose answers were written before it ran."""

from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.accuracy.cases import FOLDER, Case, Mark, share
from benchmarks.corpora import read_jsonl
from benchmarks.figure import Figure
from spacy_clinnlp import track_reports

AS_OF = "2026-06-30"
BARS = {"states right": 0.95, "lesion matches right": 0.95, "overdue advice not called done": 1}


def run(data: Path) -> Iterator[Figure]:
    for path in sorted(FOLDER.glob("serial_reports*.jsonl")):
        for name, marks in scores(read_jsonl(path)).items():
            yield Figure(f"{path.stem}: {name}", share(marks), BARS.get(name), note=f"of {len(marks)}")


def scores(patients: list[Case]) -> dict[str, list[bool]]:
    marks: dict[str, list[bool]] = {}
    for _, own in marks_by_patient(patients):
        for name, is_right in own:
            marks.setdefault(name, []).append(is_right)
    return marks


def marks_by_patient(patients: list[Case]) -> Iterator[tuple[Case, list[Mark]]]:
    frame = pd.DataFrame([{"patient": one["patient"], **each} for one in patients for each in one["reports"]])
    columns = {"patient_column": "patient", "date_column": "date", "exam_column": "exam"}
    frame = frame[["patient", "date", "exam", "text"]]
    advice, lesions = track_reports(frame, **columns, text_columns="text", as_of=AS_OF)
    first = 1
    for patient in patients:
        reports = dict(enumerate(patient["reports"], first))
        yield patient, [*_states(reports, advice, first), *_matches(reports, lesions)]
        first += len(reports)


def _states(reports: dict[int, Case], table: pd.DataFrame, first: int) -> Iterator[Mark]:
    """Each expected piece of advice takes the row that quotes most of it. A row left over is an error too."""
    for row, report in reports.items():
        ours = list(table[(table.row == row) & table.state.notna()].fillna({"done_row": 0}).itertuples())
        for gold in report["advice"]:
            words = set(gold["at"].lower().split())
            found = max(
                ours, key=lambda one: len(words & set(one.recommendation.lower().split())), default=None
            )
            ours = [one for one in ours if one is not found]
            done_row = 0 if gold["done_by"] is None else first + gold["done_by"]
            yield "states right", bool(found) and (found.state, found.done_row) == (gold["state"], done_row)
            if gold["state"] == "overdue":
                yield "overdue advice not called done", not found or found.state != "done"
        yield from (("states right", False) for _ in ours)


def _matches(reports: dict[int, Case], table: pd.DataFrame) -> Iterator[Mark]:
    """A lesion is right if it has a row, and has the number of just those others that are the same lesion."""
    pairs: list[tuple[str, Any]] = []
    for row, report in reports.items():
        ours = table[table.row == row][["size_mm", "lesion"]].values.tolist()
        for gold in report["lesions"]:
            alike = [one for one in ours if abs(one[0] - gold["size_mm"]) < 0.05]
            # Two lesions of one size cannot be told apart here, so the one that fits is taken.
            found = max(alike, key=lambda one: (gold["id"], one[1]) in pairs, default=None)
            ours = [one for one in ours if one is not found]
            pairs.append((gold["id"], found and found[1]))
    wrong = {at for at, (_, number) in enumerate(pairs) if number is None}
    for (_, one), (later, other) in combinations(enumerate(pairs), 2):
        if one[1] is not None and (one[0] == other[0]) != (one[1] == other[1]):
            wrong.add(later)
    yield from (("lesion matches right", at not in wrong) for at in range(len(pairs)))
