"""Reads a Doc that version 0.1 saved: positional lists, and each span's values by "start:end"."""

from collections.abc import Iterator, Mapping
from dataclasses import fields
from typing import Any

from spacy.tokens import Doc

from spacy_clinnlp.analysis import (
    FLAGS,
    Analysis,
    Cue,
    Heading,
    Identifier,
    Mention,
    Section,
    Statement,
)
from spacy_clinnlp.storing.edits import Range
from spacy_clinnlp.storing.groups import ranges_of

_ORIGIN = "format 1"
_MENTION_FIELDS = {field.name for field in fields(Mention)}
_READ = {
    "has_sentences", "sections", "section_bodies", "identifiers", "redacted", "spans", "scopes", "terms",
    "term_starts", "labels", "is_abnormal", "evidence",
}  # fmt: skip


def from_format1(doc: Doc, saved: Mapping[str, Any]) -> Analysis:
    analysis = Analysis(
        doc.text,
        terms=saved.get("terms"),
        term_starts=saved.get("term_starts", []),
        is_asserted="scopes" in saved,
        labels=saved.get("labels"),
        is_abnormal=saved.get("is_abnormal"),
        extras={name: value for name, value in saved.items() if name not in _READ},
    )
    if "sections" in saved:
        bodies = zip(saved["sections"], saved["section_bodies"], strict=True)
        analysis.sections = [Section(start, end, category, body) for (start, end, category), body in bodies]
        analysis.headings = [Heading(*heading) for heading in _ranges(doc, "headings")]
    if "identifiers" in saved:
        analysis.identifiers = [Identifier(*found)._replace(origin=_ORIGIN) for found in saved["identifiers"]]
    _add_mentions(analysis, doc, dict(saved.get("spans", {})))
    if "evidence" in saved:
        analysis.statements = list(_statements(analysis, saved["evidence"]))
    return analysis


def _ranges(doc: Doc, key: str) -> list[Range]:
    return ranges_of(doc, doc.spans[key]) if key in doc.spans else []


def _add_mentions(analysis: Analysis, doc: Doc, values: dict[str, dict[str, Any]]) -> None:
    def group(key: str, kind: str) -> list[Mention]:
        return [
            _mention(start, end, label, kind, values.pop(f"{start}:{end}", {}))
            for start, end, label in _ranges(doc, key)
        ]

    if "findings" in doc.spans:
        analysis.findings = group("findings", "finding")
    analysis.recommendations = group("recommendations", "recommendation")
    for key, own in values.items():
        start, end = map(int, key.split(":"))
        analysis.entities.append(_mention(start, end, "", "entity", own))


def _mention(start: int, end: int, label: str, kind: str, values: Mapping[str, Any]) -> Mention:
    mention = Mention(start, end, label, kind, _ORIGIN)
    for name in _MENTION_FIELDS.intersection(values):
        setattr(mention, name, values[name])
    # A cue was counted from the start of its mention.
    cues = values.get("cues", ())
    mention.cues = tuple(Cue(flag, text, start + first, start + last) for flag, text, first, last in cues)
    mention.denial_implies = [values["refines"]] if "refines" in values else ()
    mention.preset_flags = [flag for flag in FLAGS if values.get("preset", {}).get(flag)]
    groups = values.get("follows_up", ())
    mention.subjects = [[Mention(*finding).id for finding in group] for group in groups]
    return mention


def _statements(analysis: Analysis, evidence: Mapping[str, list[Any]]) -> Iterator[Statement]:
    """Evidence that is no finding becomes a statement, and a finding that is no evidence was ignored."""
    findings = {(finding.start, finding.end): finding for finding in analysis.findings or ()}
    counted = set()
    for label, rows in evidence.items():
        for status, start, end, *_ in rows:
            counted.add((start, end))
            if status == "unrecognized":
                analysis.is_english = analysis.is_abnormal is not None
                yield Statement(start, end, "unrecognized", _ORIGIN)
            elif (start, end) not in findings:
                yield Statement(start, end, "normal", _ORIGIN, [label])
    for place, finding in findings.items():
        finding.is_ignored = finding.status is not None and place not in counted
    if analysis.is_abnormal is False:
        yield Statement(0, len(analysis.text), "normal", _ORIGIN)
