"""The review page: each report's markup, and an index that the page's script filters."""

import hashlib
from typing import Any

from markupsafe import Markup

from spacy_clinnlp.jobs.engine import Engine
from spacy_clinnlp.jobs.tally import Tally
from spacy_clinnlp.report.batch import Batch, Limits
from spacy_clinnlp.report.frame import render_fragment, render_page
from spacy_clinnlp.report.review.summary import Summary, summarize, without_result
from spacy_clinnlp.report.verdicts import VERDICTS

LIMITS = Limits(reports=20_000, characters=30_000_000)
_GIST_LENGTH = 120
_SIGNS = {"present": "", "uncertain": "?"}


def review_page(engine: Engine, batch: Batch, tally: Tally, *, audit: bool = False) -> str:
    articles, entries = [], []
    # The browser files a reviewer's checks under this, so they come back only for the same results.
    fingerprint = hashlib.sha256()
    for row, report, analysis in batch.processed(engine, tally):
        summary = without_result(report) if analysis is None else summarize(analysis, audit=audit)
        article = render_fragment(
            "review/article.html", report=summary, audit=audit, row=row, status=report.status
        )
        articles.append(Markup(article))
        fingerprint.update(article.encode())
        entries.append(_index_entry(row, summary, report.status))
    index = {"reports": entries, "verdicts": list(VERDICTS.items()), "fingerprint": fingerprint.hexdigest()}
    return render_page(
        "review/page.html",
        title="Redaction audit" if audit else "Report review",
        styles=["review/report.css", "review/page.css"],
        scripts=["review/page.js"],
        audit=audit,
        scope=batch.scope,
        articles=articles,
        index=index,
    )


def _index_entry(row: int, summary: Summary, status: str) -> dict[str, Any]:
    other = {
        "abnormal only by unrecognized wording": summary.quotes and summary.quotes[0].is_unrecognized,
        "has a recommendation": summary.recommendations,
        f"status: {status}": status,
    }
    return {
        "row": row,
        "verdict": summary.verdict,
        "judged": not summary.reason,
        "critical": summary.is_critical,
        # Of two entries with one name, the graver comes first and must win.
        "labels": {label.name: label.status for label in reversed(summary.labels)},
        "predicted": [score.name for score in summary.scores if score.is_predicted],
        "identifiers": summary.identifier_kinds,
        "other": [name for name, applies in other.items() if applies],
        "status": status if status != "final" else "",
        "gist": _gist(summary)[:_GIST_LENGTH],
        "text": summary.text,
    }


def _gist(summary: Summary) -> str:
    """The report's line in the list."""
    stated = [label for label in summary.labels if label.status in _SIGNS and not label.is_implied]
    if stated:
        return ", ".join(label.name + _SIGNS[label.status] for label in stated)
    if summary.reason or summary.quotes:
        return summary.reason or f"Not recognized: {summary.quotes[0].text}"
    by_category = {section.category: section for section in reversed(summary.sections)}
    section = by_category.get("impression") or by_category.get("findings")
    if section is None:
        return summary.text
    return "".join(piece.text for piece in section.pieces if "heading" not in piece.styles).lstrip(": \n")
