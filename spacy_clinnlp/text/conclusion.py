"""A report's labels and verdict, and the evidence for them. All follow from its findings and statements."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from spacy_clinnlp.analysis import Analysis, Mention, Statement

ABNORMAL, NORMAL = "abnormal", "normal"
_RANK = {"absent": 0, "uncertain": 1, "present": 2}
# Evidence quotes this many characters on each side, so a run-on sentence is not copied for every mention.
_CONTEXT = 250


class Ground(NamedTuple):
    """A finding or statement, and the status that it gives to a label."""

    status: str
    source: Mention | Statement


def conclude(analysis: Analysis) -> None:
    """Set `labels` and `is_abnormal`, if the statements have been judged.

    Where mentions disagree, present wins over uncertain, and uncertain over absent.
    """
    if analysis.statements is None:
        return
    labels: dict[str, str] = {}
    is_abnormal = False
    for names, status, _ in _claims(analysis):
        for name in names:
            if name == ABNORMAL:
                is_abnormal = True
            elif name not in labels or _RANK[status] > _RANK[labels[name]]:
                labels[name] = status
    analysis.labels = labels
    if is_abnormal:
        analysis.is_abnormal = True if analysis.is_english else None
    else:
        analysis.is_abnormal = False if _says_normal(analysis) else None


def grounds(analysis: Analysis) -> dict[str, list[Ground]]:
    """What stands behind each label, and under "abnormal" what stands behind that verdict."""
    found: dict[str, list[Ground]] = {}
    for names, status, source in _claims(analysis) if analysis.statements is not None else ():
        for name in names:
            found.setdefault(name, []).append(Ground(status, source))
    return found


def quoted_range(analysis: Analysis, source: Mention | Statement) -> tuple[int, int]:
    """The sentence to show for a finding or statement."""
    start, end = analysis.sentence_around(source.start, source.start + 1)
    while end > start and analysis.text[end - 1].isspace():
        end -= 1
    if end - start > _CONTEXT:
        return max(start, source.start - _CONTEXT), min(end, source.end + _CONTEXT)
    return start, end


def _claims(analysis: Analysis) -> Iterator[tuple[Sequence[str], str, Mention | Statement]]:
    """The labels that each finding and statement speaks of, with the status that it gives them."""
    retractions = _retractions(analysis)
    for finding in analysis.findings or ():
        status = finding.status
        if status == "present" and retractions and _is_retracted(finding, retractions):
            status = "uncertain"
        if status == "absent":
            yield (finding.label, *finding.denial_implies), status, finding
        elif status:
            verdict = () if finding.is_harmless else (ABNORMAL,)
            yield (finding.label, *finding.implies, *verdict), status, finding
    for statement in analysis.statements or ():
        if statement.status != "normal":
            yield (ABNORMAL,), statement.status, statement
            if statement.implies:
                yield statement.implies, "present", statement
        elif statement.rules_out:
            yield statement.rules_out, "absent", statement


def _retractions(analysis: Analysis) -> dict[tuple[str, str | None], int]:
    """Where an addendum last plainly denies each label, on one side or on both."""
    if all(section.category != "addendum" for section in analysis.sections or ()):
        return {}
    return {
        (one.label, None if one.side == "bilateral" else one.side): one.start
        for one in analysis.findings or ()
        if one.status == "absent" and not one.is_qualified and analysis.section_at(one.start) == "addendum"
    }


def _is_retracted(finding: Mention, retractions: dict[tuple[str, str | None], int]) -> bool:
    """What is denied on one side says nothing of the other."""
    keys = product((finding.label, *finding.implies), (finding.side, None))
    return any(retractions.get(key, -1) > finding.start for key in keys)


def normal_grounds(analysis: Analysis) -> list[Statement]:
    """The sentences that earned a normal verdict."""
    statements = analysis.statements or () if analysis.is_abnormal is False else ()
    return [statement for statement in statements if not statement.rules_out]


def _says_normal(analysis: Analysis) -> bool:
    """A denial in the text is judged as a statement. One with no cue is the user's own."""
    return any(statement.status == "normal" for statement in analysis.statements or ()) or any(
        finding.status == "absent" and not finding.cues for finding in analysis.findings or ()
    )
