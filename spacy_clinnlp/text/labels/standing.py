"""How much each sentence of a report counts towards its labels, by the section that it is in."""

from collections.abc import Container, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

from spacy_clinnlp.words import Words

# Findings count in a GLANCED sentence too, but its unfamiliar words are taken for administration.
# A PRESUMED one is judged because the report has no findings section, unless it is part of the header.
IGNORED, GLANCED, PRESUMED, JUDGED = range(4)

_BODY = ("findings", "impression", "addendum")
_CONCLUSIONS = ("diagnoses", "observation_and_plan")
_ABOUT_THE_STUDY = ("technique", "comparison")
_ADMINISTRATIVE = ("exam", "signature", "recommendation")
# How far a sentence is from its section's heading.
_OPENING, _SAME_LINE, _LATER_LINE, _LATER_PARAGRAPH = range(4)

Section = tuple[Sequence[Any], int]


def sentence_standing(
    words: Words, bounds: list[int], sections: Sequence[Section], ignored: Container[str]
) -> list[int]:
    """The standing of each sentence. `sections` holds ((start, end, category), start of the body)."""
    filled = {category for (_, end, category), body in sections if end > body}
    has_findings = "findings" in filled
    has_impression = "impression" in filled
    categories = [section[0][2] for section in sections]
    starts, ends = words.starts, words.ends
    standing: list[int] = []
    position, depth = -1, _OPENING
    opening = section_end = body = 0
    category = ""
    following = sections[0][0][0] if sections else len(words.text)
    by_depth: Sequence[int] = ()
    for start, stop in pairwise(bounds):
        # A heading in mid-sentence hands the sentence to the section that it opens.
        is_new = following < ends[stop - 1]
        while following < ends[stop - 1]:
            position += 1
            (opening, section_end, category), body = sections[position]
            following = sections[position + 1][0][0] if position + 1 < len(sections) else len(words.text)
        if starts[start] >= section_end:
            standing.append(GLANCED if has_findings else PRESUMED)
            continue
        if is_new:
            depth = _OPENING
            follows_findings = "findings" in categories[position - 3 if position > 3 else 0 : position]
            is_only_line = position == len(sections) - 1 and "\n" not in words.text[body:].strip()
            by_depth = _by_depth(
                category, category in ignored, has_findings, has_impression, follows_findings, is_only_line
            )
            if opening > starts[start] and standing[-1:] >= [PRESUMED]:
                standing.append(JUDGED)
                continue
        elif category not in _BODY and ends[start - 1] > body:
            depth = max(depth, min(_SAME_LINE + words.gap(start).count("\n"), _LATER_PARAGRAPH))
        standing.append(by_depth[depth])
    return standing


@lru_cache(maxsize=1000)
def _by_depth(
    category: str,
    is_ignored: bool,
    has_findings: bool,
    has_impression: bool,
    follows_findings: bool,
    is_only_line: bool,
) -> tuple[int, ...]:
    """A section's standing at each depth. Findings often have no heading, and stand under the one before."""

    def counts_from(depth: int, before: int = IGNORED) -> tuple[int, ...]:
        return tuple(PRESUMED if level >= depth else before for level in range(4))

    has_body = has_findings or has_impression
    if category in _BODY or (category in _CONCLUSIONS and follows_findings):
        return (JUDGED,) * 4
    if is_ignored and follows_findings:
        return counts_from(_SAME_LINE)
    if is_ignored and category in _ABOUT_THE_STUDY:
        return counts_from(_LATER_PARAGRAPH if has_findings else _SAME_LINE if has_impression else _OPENING)
    if is_ignored and category == "indication":
        return counts_from(_LATER_PARAGRAPH if has_body else _SAME_LINE if is_only_line else _LATER_LINE)
    if is_ignored:
        return (IGNORED,) * 4
    # "EXAM: CT pulmonary embolism" and a diagnosis on the order say what was looked for.
    is_request = (category == "exam" and has_body) or (category == "diagnoses" and has_findings)
    if has_findings:
        return (IGNORED if is_request else GLANCED, GLANCED, GLANCED, GLANCED)
    return counts_from(
        _SAME_LINE if category in _ADMINISTRATIVE else _OPENING, IGNORED if is_request else GLANCED
    )
