"""What the review page's script is told of each report and of each earlier review."""

import hashlib
from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any

from spacy_clinnlp.analysis import Analysis
from spacy_clinnlp.corrections.reviews import VERDICT, Draw, Review, label_key
from spacy_clinnlp.corrections.values import stated_cells
from spacy_clinnlp.report.review.summary import Summary

_GIST_LENGTH = 120
_SIGNS = {"present": "", "uncertain": "?"}
_CELLS = {True: "1", False: "0", None: ""}

Entry = dict[str, Any]


def answers_of(analysis: Analysis, findings: Collection[str]) -> dict[str, str]:
    """The values, the labels and the verdict as the table writes them, affirmed labels first.

    A classifier answers only for the labels that are none of the rules' `findings`.
    """
    labels = sorted((analysis.labels or {}).items(), key=lambda item: item[1] == "absent")
    predicted = map(label_key, analysis.extras.get("predicted") or ())
    cells = {key: "present" for key in predicted if key not in findings}
    cells.update((label_key(label), status) for label, status in labels)
    return {**stated_cells(analysis), **cells, VERDICT: _CELLS[analysis.is_abnormal]}


def listing_of(summary: Summary, status: str) -> Entry:
    """For the list and the filters."""
    other = {
        "abnormal only by unrecognized wording": summary.quotes and summary.quotes[0].is_unrecognized,
        "has a recommendation": summary.recommendations,
        **{f"has a value: {one.label}": True for one in summary.values},
        f"status: {status}": status,
    }
    return {
        "verdict": summary.verdict,
        "critical": summary.is_critical,
        "implied": [label.key for label in summary.labels if label.is_implied],
        "predicted": [score.name for score in summary.scores if score.is_predicted],
        "identifiers": summary.identifier_kinds,
        "other": [name for name, applies in other.items() if applies],
        "status": status if status != "final" else "",
        "gist": _gist(summary)[:_GIST_LENGTH],
        "text": summary.text,
    }


def masks_of(analysis: Analysis) -> Entry:
    """For the audit. Its list counts the masks, because a name shown there would look like a leak."""
    found = analysis.identifiers or []
    kinds = Counter(one.kind for one in found)
    return {
        "text": analysis.text,
        "masks": [
            {"start": one.start, "end": one.end, "kind": one.kind, "origin": one.origin} for one in found
        ],
        "gist": ", ".join(f"{kind} {count}" for kind, count in kinds.most_common()) or "Nothing is masked",
    }


def _gist(summary: Summary) -> str:
    """The report's line in the list."""
    stated = [label for label in summary.labels if label.status in _SIGNS and not label.is_implied]
    if stated:
        return ", ".join(label.name + _SIGNS[label.status] for label in stated)
    if summary.reason:
        return summary.reason
    if summary.quotes:
        return "Not recognized: " * summary.quotes[0].is_unrecognized + summary.quotes[0].text
    by_category = {section.category: section for section in reversed(summary.sections)}
    section = by_category.get("impression") or by_category.get("findings")
    if section is None:
        return summary.text
    return "".join(piece.text for piece in section.pieces if "heading" not in piece.styles).lstrip(": \n")


def origin_of(draw: Draw | None, rules: str, is_blind: bool, readers: int = 1) -> Entry:
    """The columns of a saved file that say how a report came to be read."""
    draw = draw.veiled() if draw and is_blind else draw
    sample = {**draw._asdict(), "weight": round(draw.weight, 4)} if draw else {}
    return {**sample, "blind": "1" * is_blind, "readers": readers, "rules": rules}


class LabelLists(dict[str, str]):
    """The sets of labels that pages have offered, each under a short name."""

    def name_of(self, labels: Collection[str]) -> str:
        listed = " ".join(sorted(labels))
        name = "L" + hashlib.sha256(listed.encode()).hexdigest()[:8]
        self[name] = listed
        return name


def mark_of(review: Review, lists: LabelLists, offered: Collection[str], values: Mapping[str, str]) -> Entry:
    """A review as the script keeps its own."""
    origin = origin_of(review.draw, review.rules, review.is_blind, review.readers)
    if review.is_audit:
        return {
            "identifiers": [
                {"start": one.start, "end": one.end, "kind": one.kind} for one in review.identifiers
            ],
            "released": [{"start": start, "end": end} for start, end in review.released],
            "complete": review.has_all_identifiers,
            "origin": origin,
        }
    listed = lists.name_of(review.offered or offered) if review.has_all_labels else ""
    return {"cells": {**review.cells, **values}, "offered": listed, "origin": origin}
