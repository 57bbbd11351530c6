"""The corpus page: labels, lengths, terms and key phrases, and what word vectors add to them."""

from statistics import median_low
from typing import Any

from spacy.language import Language

from spacy_clinnlp.corrections.applying import Corrector
from spacy_clinnlp.corrections.reviews import VERDICT, label_key
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.jobs.engine import Engine
from spacy_clinnlp.jobs.models import pipes_made_by
from spacy_clinnlp.jobs.tally import Tally
from spacy_clinnlp.ml.ranking.textrank import key_phrases
from spacy_clinnlp.report.batch import Batch, Limits
from spacy_clinnlp.report.explore import plots
from spacy_clinnlp.report.explore.counts import CorpusCounts, distinctive_terms
from spacy_clinnlp.report.explore.neighbours import Questions, answers
from spacy_clinnlp.report.frame import render_page
from spacy_clinnlp.report.verdicts import VERDICTS, verdict_of_unread
from spacy_clinnlp.tables.reading.columns import listed

LIMITS = Limits(reports=100_000, characters=100_000_000)
MAX_CLASSES = 12
_LONGEST_CLASS_NAME = 60
_PLOTTED_LABELS = 20
_LABELS_BY_CLASS = 40


def with_terms(nlp: Language) -> Language:
    """Write `doc._.terms` last. A model's own may be missing, stemmed, or taken before redaction."""
    if not pipes_made_by(nlp, "clinnlp_assertion"):
        nlp.add_pipe("clinnlp_assertion", name="clinnlp_explore_assertion")
    nlp.add_pipe("clinnlp_negation_prefix", name="clinnlp_explore_terms")
    return nlp


def explore_page(
    engine: Engine, batch: Batch, tally: Tally, *, by: str | None = None, questions: Questions | None = None
) -> str:
    """Reports are classed by their value in the column `by`, or else by that label or by their verdict."""
    column = by if by and any(by in report.cells for report in batch.reports.values()) else None
    label = None if column or not by else _label_for(engine, batch, by)
    counts = _counted(engine, batch, tally, column, label)
    overall = counts.overall()
    terms = overall.phrases[0]
    groups = sorted(counts.groups.items(), key=lambda item: -item[1].size)
    labels = sorted(counts.labels.items(), key=lambda item: (item[1]["absent"] - item[1].total(), item[0]))
    names = _class_names(engine, batch, counts, column)
    values: dict[str, Any] = {
        "scope": batch.scope,
        "total": len(batch.reports),
        "verdicts": [(name, counts.verdicts[key]) for key, name in VERDICTS.items() if counts.verdicts[key]],
        "words": counts.words,
        "identifier_kinds": counts.identifier_kinds,
        "overall": overall,
        "names": names,
        "groups": [(names[key], group, distinctive_terms(group, overall)) for key, group in groups],
        "stated": [label for label, own in labels[:_LABELS_BY_CLASS] if own.total() > own["absent"]],
        "grouped_by": by or "verdict",
        "labels": dict(labels),
        "label_plot": labels and plots.label_plot(dict(labels[:_PLOTTED_LABELS])),
        "word_cloud": terms and plots.word_cloud(terms),
        "key_phrases": key_phrases(counts.runs, 20),
        "vectors": questions and answers(questions, counts, terms),
    }
    if counts.words:
        lengths = [report.length for report in counts.reports]
        values |= {
            "lengths": (min(lengths), median_low(lengths), max(lengths)),
            "length_plot": plots.length_plot(counts.reports, {key: names[key] for key, _ in groups}),
            "zipf_plot": plots.zipf_plot(counts.words),
            "used_once": sum(count == 1 for count in counts.words.values()) / len(counts.words),
        }
    return render_page("explore/page.html", title="Corpus overview", styles=["explore/page.css"], **values)


def _label_for(engine: Engine, batch: Batch, by: str) -> str | None:
    """None stands for the verdict."""
    findings = Corrector(engine.nlp).findings
    if label_key(by) in (VERDICT, "verdict"):
        return None
    if label_key(by) not in findings:
        columns = listed(list(next(iter(batch.reports.values())).cells))
        raise InputError(
            f"--by {by}: is no label, and the table has no such column. The columns are: {columns}"
        )
    return findings[label_key(by)].label


def _counted(engine: Engine, batch: Batch, tally: Tally, by: str | None, label: str | None) -> CorpusCounts:
    classes = {
        row: one.cells.get(by, "").strip() for row, one in batch.reports.items() if by and not one.error
    }
    if (number := len(set(classes.values()))) > MAX_CLASSES:
        raise InputError(
            f"--by {by}: the column has {number:,} values, and a page takes {MAX_CLASSES} classes."
        )
    counts = CorpusCounts()
    for row, report, analysis in batch.processed(engine, tally):
        if analysis is None:
            counts.verdicts[verdict_of_unread(report)] += 1
        elif label:
            counts.add(row, analysis, (analysis.labels or {}).get(label, "not mentioned").capitalize())
        else:
            counts.add(row, analysis, classes.get(row))
    return counts


def _class_names(engine: Engine, batch: Batch, counts: CorpusCounts, by: str | None) -> dict[str, str]:
    """A column's values are shown unless they look like identifiers, alone or after the column's name."""
    if by is None:
        return {verdict: verdict for verdict in counts.groups}
    known = {identifier.strip() for report in batch.reports.values() for identifier in report.identifiers}
    field = f"{by.replace('_', ' ')}: "
    names = {}
    for number, value in enumerate(counts.groups, start=1):
        is_withheld = (
            len(value) > _LONGEST_CLASS_NAME
            or value in known
            or counts.without_masked_words(value) != value
            or engine.read_text(value).identifiers
            or any(one.end > len(field) for one in engine.read_text(field + value).identifiers or ())
        )
        name = f"{by} = {value}" if value.isdigit() else value or "(blank)"
        names[value] = f"Class {number} (name withheld)" if is_withheld else name
    return names
