"""All that is shown of one report: its marked text, its verdict with the evidence, and its labels."""

from dataclasses import dataclass, field
from typing import NamedTuple

from spacy_clinnlp.analysis import Analysis, Statement
from spacy_clinnlp.corrections.reviews import label_key
from spacy_clinnlp.report.review.marks import Mark, MarkedSection, marked_sections
from spacy_clinnlp.report.review.mentions import (
    ShownMention,
    findings_of,
    recommendations_of,
    statements_of,
    values_of,
)
from spacy_clinnlp.report.verdicts import VERDICTS, readable, verdict_of
from spacy_clinnlp.tables.records import Report
from spacy_clinnlp.text.conclusion import ABNORMAL, Ground, grounds, normal_grounds, quoted_range
from spacy_clinnlp.text.shown import ShownText

_STATUSES = ("present", "uncertain", "absent")

_ByPlace = dict[tuple[int, int], ShownMention]


class Label(NamedTuple):
    name: str
    status: str
    mentions: list[ShownMention]

    @property
    def is_critical(self) -> bool:
        return any(mention.is_critical for mention in self.mentions)

    @property
    def key(self) -> str:
        return label_key(self.name)

    @property
    def is_implied(self) -> bool:
        """Whether it only follows from narrower labels, as opacity does from consolidation."""
        sources = [mention for mention in self.mentions if mention.status == self.status]
        return bool(sources) and all(mention.label != self.name for mention in sources)


class Quote(NamedTuple):
    text: str
    is_unrecognized: bool
    links: list[str]
    # The rule or reference range, where it is no finding that decides.
    rule: str = ""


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
    sections: list[MarkedSection] = field(default_factory=list)
    quotes: list[Quote] = field(default_factory=list)
    normal_quotes: list[Quote] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)
    ignored: list[ShownMention] = field(default_factory=list)
    recommendations: list[ShownMention] = field(default_factory=list)
    scores: list[Score] = field(default_factory=list)
    identifier_kinds: list[str] = field(default_factory=list)
    values: list[ShownMention] = field(default_factory=list)

    @property
    def verdict_name(self) -> str:
        return VERDICTS[self.verdict]

    @property
    def is_critical(self) -> bool:
        return any(label.is_critical for label in self.labels)


_EMPTY = Summary("empty", "The report has no text.")


def without_result(report: Report) -> Summary:
    """For a report that was not read."""
    if report.is_withdrawn:
        return Summary("withdrawn", f"Its sender took it back: its status is {report.status}.")
    if not report.failed:
        return _EMPTY
    return Summary("failed", f"It could not be processed: {report.error.rstrip('.')}.")


def without_answers(analysis: Analysis) -> Summary:
    """For a blind review: the redacted text alone."""
    text = ShownText(analysis)
    sections = marked_sections(text, heading_marks(analysis))
    return Summary("unread", text=" ".join(text.whole.split()), sections=sections)


def heading_marks(analysis: Analysis) -> list[Mark]:
    return [Mark(heading.start, heading.end, "heading") for heading in analysis.headings or ()]


def summarize(analysis: Analysis, *, audit: bool = False) -> Summary:
    """An audit shows identifiers only in the text itself, where they are marked."""
    text = ShownText(analysis, audit=audit and analysis.identifiers is None)
    if not text.whole.strip():
        return _EMPTY
    findings, recommendations, values = findings_of(text), recommendations_of(text), values_of(text)
    evidence = grounds(analysis)
    findings += statements_of(text, evidence, findings)
    headings = heading_marks(analysis)
    marks = [
        *headings,
        *(mark for mention in (*recommendations, *values, *findings) for mark in mention.marks),
    ]
    verdict = verdict_of(analysis)
    reason = (
        "It states nothing that can be judged."
        if analysis.labels is not None
        else "The pipeline has no clinnlp_labels."
    )
    by_place = {finding.place: finding for finding in findings}
    scores, predicted = analysis.extras.get("scores", {}), analysis.extras.get("predicted") or ()
    return Summary(
        verdict,
        reason if verdict == "unjudged" else "",
        " ".join(text.whole.split()),
        marked_sections(ShownText(analysis, audit=audit), marks),
        _quotes(text, evidence.get(ABNORMAL, []), by_place),
        [
            Quote(text.line(*quoted_range(analysis, one)), False, [], readable(one.origin))
            for one in normal_grounds(analysis)
        ],
        _labels(analysis, evidence, by_place),
        [finding for finding in findings if finding.status == "ignored"],
        recommendations,
        [Score(readable(name), score, name in predicted) for name, score in scores.items()],
        sorted({identifier.kind for identifier in analysis.identifiers or ()}),
        values,
    )


def _quotes(text: ShownText, reasons: list[Ground], mentions: _ByPlace) -> list[Quote]:
    """The sentences behind the verdict, each once, though the impression may repeat the findings."""
    quotes: dict[str, Quote] = {}
    for status, source in reasons:
        has_words = source.start < source.end
        sentence = text.line(*quoted_range(text.analysis, source)) if has_words else "A reviewer says so."
        rule = readable(source.origin) if has_words and isinstance(source, Statement) else ""
        quote = quotes.setdefault(sentence, Quote(sentence, status == "unrecognized", [], rule))
        quote.links.append(mentions[source.start, source.end].link)
    return sorted(quotes.values(), key=lambda quote: quote.is_unrecognized)


def _labels(analysis: Analysis, evidence: dict[str, list[Ground]], mentions: _ByPlace) -> list[Label]:
    # With no component to weigh mentions against each other, each stands for itself.
    labels = [Label(one.label, one.status, [one]) for one in mentions.values() if one.status in _STATUSES]
    if analysis.labels is not None:
        labels = [
            Label(readable(name), status, [mentions[one.start, one.end] for _, one in evidence.get(name, ())])
            for name, status in analysis.labels.items()
        ]
    return sorted(labels, key=lambda label: (_STATUSES.index(label.status), not label.is_critical))
