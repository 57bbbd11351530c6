"""The differences between two tables as a page, with each changed report's redacted text."""

from collections import defaultdict
from collections.abc import Sequence

from spacy_clinnlp.evaluation.differences import BROKE, Difference, Table
from spacy_clinnlp.report.frame import render_page

_MOST_REPORTS = 1_000
_LONGEST_QUOTE = 2_000


def differences_page(found: Sequence[Difference], summary: list[list[str]], after: Table) -> str:
    """The reports that a change broke come first."""
    by_row: defaultdict[int, list[Difference]] = defaultdict(list)
    for one in found:
        by_row[one.row].append(one)
    rows = sorted(by_row, key=lambda row: all(one.effect != BROKE for one in by_row[row]))[:_MOST_REPORTS]
    return render_page(
        "evaluation/differences.html",
        title="What changed",
        styles=["evaluation/page.css"],
        summary=summary,
        cells=len(found),
        changed=len(by_row),
        total=len(after.rows),
        reports=[
            (row, by_row[row], after.rows.get(row, {}).get("text", "")[:_LONGEST_QUOTE]) for row in rows
        ],
    )
