"""All that is shown of one report: its marked text, its verdict with the evidence, and its labels."""

from dataclasses import dataclass, field
from typing import NamedTuple

from spacy.tokens import Doc

from spacy_clinnlp import attrs
from spacy_clinnlp.report.review.marks import Mark, Section, marked_sections
from spacy_clinnlp.report.review.mentions import Mention, findings_of, recommendations_of, statements_of
from spacy_clinnlp.report.shown import VERDICTS, ShownText, readable, verdict_of
from spacy_clinnlp.tables.records import Report

_STATUSES = ("present", "uncertain", "absent")

_ByPlace = dict[tuple[int, int], Mention]


class Label(NamedTuple):
    name: str
    status: str
    mentions: list[Mention]

    @property
    def is_critical(self) -> bool:
        return any(mention.is_critical for mention in self.mentions)

    @property
    def is_implied(self) -> bool:
        """Whether it only follows from narrower labels, as opacity does from consolidation."""
        sources = [mention for mention in self.mentions if mention.status == self.status]
        return bool(sources) and all(mention.label != self.name for mention in sources)


class Quote(NamedTuple):
    text: str
    is_unrecognized: bool
    links: list[str]


class Score(NamedTuple):
    name: str
    probability: float
    is_predicted: bool


@dataclass
class Summary:
    """`verdict` is a key of `VERDICTS`, and `reason` says why a report has none."""

    verdict: str
    reason: str = ""
    text: str = ""
    sections: list[Section] = field(default_factory=list)
    quotes: list[Quote] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    ignored: list[Mention] = field(default_factory=list)
    recommendations: list[Mention] = field(default_factory=list)
    scores: list[Score] = field(default_factory=list)
    identifier_kinds: list[str] = field(default_factory=list)

    @property
    def verdict_name(self) -> str:
        return VERDICTS[self.verdict]

    @property
    def is_critical(self) -> bool:
        return any(label.is_critical for label in self.labels)


_EMPTY = Summary("empty", "The report has no text.")


def without_result(report: Report) -> Summary:
    """For a report that has no Doc."""
    if not report.failed:
        return _EMPTY
    return Summary("failed", f"It could not be processed: {report.error.rstrip('.')}.")


def summarize(doc: Doc, *, audit: bool = False) -> Summary:
    text = ShownText(doc, audit=audit)
    if not text.whole.strip():
        return _EMPTY
    findings, recommendations = findings_of(text), recommendations_of(text)
    findings += statements_of(text, findings)
    headings = [Mark(span.start_char, span.end_char, "heading") for span in attrs.read_spans(doc, "headings")]
    marks = [*headings, *(mark for mention in (*recommendations, *findings) for mark in mention.marks)]
    verdict = verdict_of(doc)
    reason = (
        "It states nothing that can be judged."
        if doc._.labels is not None
        else "The pipeline has no clinnlp_labels."
    )
    by_place = {finding.place: finding for finding in findings}
    return Summary(
        verdict,
        reason if verdict == "unjudged" else "",
        " ".join(text.whole.split()),
        marked_sections(text, marks),
        _quotes(text, by_place),
        _labels(doc, by_place),
        [finding for finding in findings if finding.status == "ignored"],
        recommendations,
        [Score(readable(name), score, name in (doc._.predicted or ())) for name, score in doc.cats.items()],
        sorted({kind for _, _, kind, _ in attrs.identifiers(doc)}),
    )


def _quotes(text: ShownText, mentions: _ByPlace) -> list[Quote]:
    """The sentences behind the verdict, each once, though the impression may repeat the findings."""
    quotes: dict[str, Quote] = {}
    for status, start, end, first, last in attrs.result(text.doc, "evidence", {}).get("abnormal", ()):
        sentence = text.line(first, last)
        quote = quotes.setdefault(sentence, Quote(sentence, status == "unrecognized", []))
        quote.links.append(mentions[start, end].link)
    return sorted(quotes.values(), key=lambda quote: quote.is_unrecognized)


def _labels(doc: Doc, mentions: _ByPlace) -> list[Label]:
    # With no component to weigh mentions against each other, each stands for itself.
    labels = [Label(one.label, one.status, [one]) for one in mentions.values() if one.status in _STATUSES]
    if doc._.labels is not None:
        evidence = attrs.result(doc, "evidence", {})
        labels = [
            Label(
                readable(name), status, [mentions[start, end] for _, start, end, *_ in evidence.get(name, ())]
            )
            for name, status in doc._.labels.items()
        ]
    return sorted(labels, key=lambda label: (_STATUSES.index(label.status), not label.is_critical))
