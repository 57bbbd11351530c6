"""Findings and recommendations as a reviewer reads them: what was said, how, and on which words."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from spacy_clinnlp.analysis import CORRECTION, Mention
from spacy_clinnlp.report.review.marks import Mark
from spacy_clinnlp.report.verdicts import readable
from spacy_clinnlp.text.conclusion import Ground
from spacy_clinnlp.text.shown import ShownText, written

_DETAILS = (
    "change", "acuity", "severity", "percent", "size", "prior_size_mm",
    "side", "anatomy", "organ", "location", "level",
)  # fmt: skip
_FORMS = {"percent": "{:g}%", "prior_size_mm": "was {:g} mm"}
_HINTS = {"unrecognized": "not recognized as normal", "abnormal": "abnormal"}
_FLAG_NAMES = {
    "is_negated": "negated",
    "is_uncertain": "uncertain",
    "is_historical": "historical",
    "is_hypothetical": "hypothetical",
    "is_family": "family",
    "is_qualified": "qualified",
}


class ShownMention(NamedTuple):
    """`status` is present, uncertain, absent, ignored, unrecognized, recommendation or value."""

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


def findings_of(text: ShownText) -> list[ShownMention]:
    findings = []
    for finding in text.analysis.findings or ():
        details = _stated(text, finding)
        is_set_aside = finding.is_family or finding.is_hypothetical
        if finding.origin == CORRECTION:
            details.append("set by a reviewer")
        elif finding.is_ignored and not is_set_aside and (section := text.analysis.section_at(finding.start)):
            details.append(f"in {readable(section)}")
        findings.append(_shown(text, finding, finding.status or "ignored", details))
    return findings


def recommendations_of(text: ShownText) -> list[ShownMention]:
    recommendations = []
    for advice in text.analysis.recommendations:
        followed = dict.fromkeys(finding.label for finding in text.analysis.followed_up(advice))
        stated = text.attributes(advice)
        exam = " or ".join(filter(None, [advice.modality, *advice.other_modalities]))
        place = " ".join(stated[name] for name in ("side", "anatomy") if name in stated)
        details = [exam, place * advice.is_imaging, stated.get("interval", "")]
        details = [*filter(None, details), *(f"for {readable(label)}" for label in followed)]
        recommendations.append(_shown(text, advice, "recommendation", details))
    return recommendations


def values_of(text: ShownText) -> list[ShownMention]:
    """Each value that the report states. The one in its table comes first."""
    values, chosen = [], text.values()
    for one in sorted(text.analysis.value_mentions, key=lambda one: one.value != chosen.get(one.label)):
        value, name = text.value_of(one), readable(one.label)
        if value is not None:
            details = [*filter(None, [text.attributes(one).get("side")])]
            details += ["set by a reviewer"] * (one.origin == CORRECTION and not one.is_ignored)
            details += ["not the report's value"] * (value != chosen.get(one.label))
            mark = Mark(one.start, one.end, "value", f"{name}: {written(value)}", one.id)
            values.append(ShownMention(one.id, name, "value", written(value), details, False, [mark]))
    return values


def statements_of(
    text: ShownText, grounds: Mapping[str, Sequence[Ground]], findings: list[ShownMention]
) -> list[ShownMention]:
    """Evidence that is no finding: "the heart is normal", or a sentence that is not normal."""
    seen = {finding.place for finding in findings}
    statements: list[ShownMention] = []
    for name, own in grounds.items():
        for status, source in own:
            start, end = source.start, source.end
            if (start, end) not in seen:
                seen.add((start, end))
                link, is_denial = f"s{len(statements)}", status == "absent"
                hint = _HINTS.get(status) or f"{readable(name)}: {status}"
                hint += "" if is_denial else f" · {readable(source.origin)}"
                mark = Mark(start, end, "statement" if is_denial else "unrecognized", hint, link)
                statements.append(
                    ShownMention(link, readable(name), status, text.line(start, end), [], False, [mark])
                )
    return statements


def _stated(text: ShownText, mention: Mention) -> list[str]:
    values = text.attributes(mention)
    stated = (_FORMS.get(name, "{}").format(values[name]) for name in _DETAILS if name in values)
    return list(dict.fromkeys(map(readable, stated)))


def _shown(text: ShownText, mention: Mention, status: str, details: list[str]) -> ShownMention:
    for flag, name in _FLAG_NAMES.items():
        if getattr(mention, flag):
            words = [f"“{text.line(cue.start, cue.end)}”" for cue in mention.cues if cue.flag == flag]
            details.append(f"{name}: {', '.join(words)}" if words else name)
    label, link = readable(mention.label), mention.id
    if status == "recommendation":
        mark = Mark(mention.start, mention.end, status, status, link)
    else:
        hint = " · ".join([f"{label}: {'not counted' if status == 'ignored' else status}", *details])
        mark = Mark(mention.start, mention.end, f"finding {status}", hint, link)
    marks = [mark, *(Mark(cue.start, cue.end, "cue", link=link) for cue in mention.cues)]
    is_critical = mention.is_critical and status in ("present", "uncertain")
    return ShownMention(link, label, status, text.line(mark.start, mark.end), details, is_critical, marks)
