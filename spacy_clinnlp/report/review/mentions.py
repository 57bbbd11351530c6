"""Findings and recommendations as a reviewer reads them: what was said, how, and on which words."""

from typing import NamedTuple

from spacy.tokens import Span

from spacy_clinnlp import attrs
from spacy_clinnlp.report.review.marks import Mark
from spacy_clinnlp.report.shown import ShownText, readable

_FLAG_NAMES = {
    "is_negated": "negated",
    "is_uncertain": "uncertain",
    "is_historical": "historical",
    "is_hypothetical": "hypothetical",
    "is_family": "family",
    "is_qualified": "qualified",
}


class Mention(NamedTuple):
    """`status` is present, uncertain, absent, ignored (by the labels), unrecognized or recommendation."""

    link: str
    label: str
    status: str
    text: str
    details: list[str]
    is_critical: bool
    marks: list[Mark]

    @property
    def place(self) -> tuple[int, int]:
        return self.marks[0].start, self.marks[0].end

    @property
    def is_qualified(self) -> bool:
        return _FLAG_NAMES["is_qualified"] in self.details


def findings_of(text: ShownText) -> list[Mention]:
    """The findings, or the entities of a pipeline that has no clinnlp_findings."""
    doc = text.doc
    spans = attrs.read_spans(doc, "findings") if "findings" in doc.spans else doc.ents
    evidence = attrs.result(doc, "evidence")
    counted = {(start, end) for mentions in (evidence or {}).values() for _, start, end, *_ in mentions}
    findings = []
    for number, span in enumerate(spans):
        values = attrs.span_values(span)
        status = (
            "absent" if values.get("is_negated") else "uncertain" if values.get("is_uncertain") else "present"
        )
        details = _stated(text, span, ("change", "severity", "size", "side", "organ", "location"))
        set_aside = values.get("is_family") or values.get("is_hypothetical")
        if evidence is not None and (span.start_char, span.end_char) not in counted:
            status = "ignored"
            if not set_aside and (section := span._.section_category):
                details.append(f"in {readable(section)}")
        elif set_aside:
            status = "ignored"
        findings.append(_mention(text, span, f"f{number}", status, details))
    return findings


def recommendations_of(text: ShownText) -> list[Mention]:
    recommendations = []
    for number, span in enumerate(attrs.read_spans(text.doc, "recommendations")):
        details = _stated(text, span, ("modality", "interval"))
        followed = dict.fromkeys(finding.label_ for finding in span._.follows_up)
        details += [f"for {readable(label)}" for label in followed]
        recommendations.append(_mention(text, span, f"r{number}", "recommendation", details))
    return recommendations


def statements_of(text: ShownText, findings: list[Mention]) -> list[Mention]:
    """Evidence that is no finding: "the heart is normal", or a sentence that the rules do not recognize."""
    seen = {finding.place for finding in findings}
    statements: list[Mention] = []
    for name, rows in attrs.result(text.doc, "evidence", {}).items():
        for status, start, end, *_ in rows:
            if (start, end) not in seen:
                seen.add((start, end))
                link, is_unknown = f"s{len(statements)}", status == "unrecognized"
                hint = "not recognized as normal" if is_unknown else f"{readable(name)}: {status}"
                mark = Mark(start, end, "unrecognized" if is_unknown else "statement", hint, link)
                statements.append(
                    Mention(link, readable(name), status, text.line(start, end), [], False, [mark])
                )
    return statements


def _stated(text: ShownText, span: Span, names: tuple[str, ...]) -> list[str]:
    values = attrs.span_values(span)
    stated = (readable(str(values[name])) for name in names if values.get(name))
    # A size or an interval is copied from the report, where it may have been part of an identifier.
    return [value for value in stated if text.can_show(value)]


def _mention(text: ShownText, span: Span, link: str, status: str, details: list[str]) -> Mention:
    values = attrs.span_values(span)
    cues = span._.cues
    for flag, name in _FLAG_NAMES.items():
        if values.get(flag):
            words = [f"“{text.line(cue.start, cue.end)}”" for cue in cues if cue.flag == flag]
            details.append(f"{name}: {', '.join(words)}" if words else name)
    label = readable(span.label_)
    if status == "recommendation":
        mark = Mark(span.start_char, span.end_char, status, status, link)
    else:
        hint = " · ".join([f"{label}: {'not counted' if status == 'ignored' else status}", *details])
        mark = Mark(span.start_char, span.end_char, f"finding {status}", hint, link)
    marks = [mark, *(Mark(cue.start, cue.end, "cue", link=link) for cue in cues)]
    is_critical = bool(values.get("is_critical")) and status in ("present", "uncertain")
    return Mention(link, label, status, text.line(mark.start, mark.end), details, is_critical, marks)
