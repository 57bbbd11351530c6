"""The review page: each report's markup, and an index for the script that lists and corrects them."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

from markupsafe import Markup

from spacy_clinnlp.analysis import Analysis
from spacy_clinnlp.corrections.applying import Corrector
from spacy_clinnlp.corrections.fingerprints import fingerprint
from spacy_clinnlp.corrections.matching import Located
from spacy_clinnlp.corrections.reviews import OWN_COLUMNS, VERDICT, Review, label_key, settle
from spacy_clinnlp.corrections.values import reviewed_cells
from spacy_clinnlp.jobs.engine import Engine
from spacy_clinnlp.jobs.manifest import rules_digest
from spacy_clinnlp.jobs.tally import Tally
from spacy_clinnlp.report.batch import Batch, Limits
from spacy_clinnlp.report.frame import render_fragment, render_page
from spacy_clinnlp.report.review import entries
from spacy_clinnlp.report.review.entries import Entry
from spacy_clinnlp.report.review.summary import Summary, summarize, without_answers, without_result
from spacy_clinnlp.report.verdicts import VERDICTS
from spacy_clinnlp.rules.identifiers import KINDS
from spacy_clinnlp.tables.records import Report

LIMITS = Limits(reports=20_000, characters=30_000_000)


@dataclass(frozen=True, kw_only=True)
class Questions:
    """What the reviewer is asked. With no `labels` that is every label, or on a blind page the verdict."""

    audit: bool = False
    blind: bool = False
    labels: Sequence[str] = ()
    reviewer: str = ""


def review_page(engine: Engine, batch: Batch, tally: Tally, questions: Questions, located: Located) -> str:
    page = _Page(engine, batch, questions, located)
    for row, report, analysis in batch.processed(engine, tally):
        page.add(row, report, analysis)
    editor = "audit" if questions.audit else "labels"
    return render_page(
        "review/page.html",
        title="Redaction audit"
        if questions.audit
        else "Blind review"
        if questions.blind
        else "Report review",
        styles=["review/report.css", "review/page.css"],
        scripts=[f"review/{name}.js" for name in ("marks", editor, "files", "filters", "page")],
        questions=questions,
        kinds=KINDS,
        scope=batch.scope,
        articles=page.articles,
        index=page.index(),
    )


class _Page:
    def __init__(self, engine: Engine, batch: Batch, questions: Questions, located: Located) -> None:
        self._batch, self._questions, self._located = batch, questions, located
        self._correct, self._rules = Corrector(engine.nlp), rules_digest(engine.nlp)
        own = [*self._correct.classes, *self._correct.new_labels(located.reviews), *questions.labels]
        self._offered = {*self._correct.findings, *own} - {VERDICT, *self._correct.scales}
        self._lists = entries.LabelLists()
        self._entries: list[Entry] = []
        self.articles: list[Markup] = []

    def add(self, row: int, report: Report, analysis: Analysis | None) -> None:
        entry: Entry = {"row": row}
        summary = without_result(report)
        if analysis is not None and not report.error:
            summary = self._read(row, analysis, entry)
        audit = self._questions.audit
        article = render_fragment(
            "review/article.html", report=summary, audit=audit, row=row, status=report.status
        )
        self.articles.append(Markup(article))
        self._entries.append({**entries.listing_of(summary, report.status), **entry})

    def _read(self, row: int, analysis: Analysis, entry: Entry) -> Summary:
        """Fill the entry in, with our answers as they were before any correction."""
        questions, draw = self._questions, self._batch.draws.get(row)
        entry["origin"] = entries.origin_of(draw, self._rules, questions.blind)
        if questions.audit:
            entry.update(entries.masks_of(analysis))
        answers = {} if questions.blind else entries.answers_of(analysis, self._correct.findings)
        entry.update(self._earlier(row), answers=answers)
        reviews = [*self._located.by_row.get(row, ()), *self._located.copies.get(row, ())]
        if reviews:
            self._correct(analysis, _agreed(reviews))
        if "cells" in entry.get("mark", ()) and not questions.blind:
            # A finding that a typed file adds makes the report abnormal, as it does on the page.
            now = entries.answers_of(analysis, self._correct.findings)
            moved = {key: now.get(key, "") for key in {**answers, **now} if now.get(key) != answers.get(key)}
            entry["mark"]["cells"] = moved | entry["mark"]["cells"]
        hidden = [(one.start, one.end) for one in analysis.identifiers or ()]
        if not questions.audit:
            entry["fingerprint"] = fingerprint(analysis.text, hidden)
        return without_answers(analysis) if questions.blind else summarize(analysis, audit=questions.audit)

    def _earlier(self, row: int) -> Entry:
        """What files of this page's kind say of a row, and the answers on which they differ."""
        reviews = [one for one in self._located.by_row.get(row, ()) if one.is_audit == self._questions.audit]
        if not reviews:
            return {}
        scales, agreed = self._correct.scales, _agreed(reviews)
        disputed = {
            label: [own[label] for one in reviews if label in (own := reviewed_cells(one, scales))]
            or [value for one in reviews if (value := one.value_of(label)) is not None]
            for label in settle(reviews).disputed
        }
        return {
            "mark": entries.mark_of(agreed, self._lists, self._offered, reviewed_cells(agreed, scales)),
            "disputed": disputed,
            "fingerprint": reviews[0].fingerprint,
        }

    def index(self) -> Entry:
        questions, rows = self._questions, self._batch.reports
        unlisted = ({"row": row, **self._earlier(row)} for row in self._located.by_row if row not in rows)
        index = {
            "reports": self._entries,
            # They are saved again with the rest, so that no work is lost.
            "unlisted": [entry for entry in unlisted if "mark" in entry],
            "verdicts": list(VERDICTS.items()),
            "audit": questions.audit,
            "blind": questions.blind,
            "reviewer": questions.reviewer,
            "asked": [label for label in questions.labels if label != VERDICT],
            "asksAll": not (questions.labels or questions.blind),
            "offered": self._lists.name_of(self._offered),
            "lists": self._lists,
            "values": {key: scale.rule.categories for key, scale in self._correct.scales.items()},
            "reserved": [VERDICT, *OWN_COLUMNS, *self._correct.scales],
            "implies": {
                key: [*map(label_key, meaning.implies), *[VERDICT] * (not meaning.is_harmless)]
                for key, meaning in self._correct.findings.items()
            },
        }
        return {**index, "id": _identity(questions, self._entries)}


def _agreed(reviews: Sequence[Review]) -> Review:
    review, disputed = settle(reviews)
    return replace(review, has_all_labels=False) if disputed else review


def _identity(questions: Questions, listed: Sequence[Entry]) -> str:
    """The browser keeps marks under this, so they come back for the same reports, even with new rules."""
    reports = [
        [one["row"], one.get("fingerprint"), one.get("masks"), len(one["text"]), one.get("mark")]
        for one in listed
    ]
    return hashlib.sha256(json.dumps([vars(questions), reports], sort_keys=True).encode()).hexdigest()[:16]
