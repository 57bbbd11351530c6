"""How much each sentence of a report counts towards its labels, by the section that it is in."""

from collections.abc import Container, Sequence
from itertools import pairwise
from typing import Any

from spacy_clinnlp.text.words import Words

# Findings count in a GLANCED sentence too, but its unfamiliar words are taken for administration.
# A PRESUMED one is judged because the report has no findings section, unless it is part of the header.
IGNORED, GLANCED, PRESUMED, JUDGED = range(4)

_BODY = ("findings", "impression", "addendum")
_ABOUT_THE_STUDY = ("technique", "comparison")
_ADMINISTRATIVE = ("exam", "signature", "recommendation")


def sentence_standing(
    words: Words, bounds: list[int], sections: Sequence[tuple[Sequence[Any], int]], ignored: Container[str]
) -> list[int]:
    """The standing of each sentence. `sections` holds ((start, end, category), start of the body).

    Where a report has no findings section, its findings stand under some other heading. Then more counts.
    """
    filled = {category for (_, end, category), body in sections if end > body}
    has_findings, has_impression = "findings" in filled, "impression" in filled
    standing = []
    position = -1
    is_past_opening = is_past_paragraph = False
    for start, stop in pairwise(bounds):
        # A heading in mid-sentence hands the sentence to the section that it opens.
        is_new = False
        while position + 1 < len(sections) and sections[position + 1][0][0] < words.ends[stop - 1]:
            position, is_new = position + 1, True
        if position < 0 or words.starts[start] >= sections[position][0][1]:
            standing.append(GLANCED if has_findings else PRESUMED)
            continue
        (opening, _, category), body = sections[position]
        if category in _BODY or (is_new and opening > words.starts[start] and standing[-1:] >= [PRESUMED]):
            standing.append(JUDGED)
        elif has_findings:
            standing.append(IGNORED if category in ignored else GLANCED)
        else:
            is_past_opening = not is_new and words.ends[start - 1] > body
            is_past_paragraph = is_past_opening and (
                is_past_paragraph or words.gap(start).count("\n") > has_impression
            )
            if category in _ABOUT_THE_STUDY and (is_past_opening or not has_impression):
                standing.append(PRESUMED)
            elif category in ignored:
                standing.append(PRESUMED if is_past_paragraph and category == "indication" else IGNORED)
            else:
                standing.append(GLANCED if category in _ADMINISTRATIVE and not is_past_opening else PRESUMED)
    return standing
