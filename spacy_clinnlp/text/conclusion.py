"""A report's labels and verdict, and the evidence for them. All follow from its findings and statements."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from spacy_clinnlp.analysis import Analysis, Mention, Statement

ABNORMAL = "abnormal"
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
    for finding in analysis.findings or ():
        status = finding.status
        if status == "absent":
            yield (finding.label, *finding.denial_implies), status, finding
        elif status:
            verdict = () if finding.is_harmless else (ABNORMAL,)
            yield (finding.label, *finding.implies, *verdict), status, finding
    for statement in analysis.statements or ():
        if statement.status != "normal":
            yield (ABNORMAL,), statement.status, statement
        elif statement.rules_out:
            yield statement.rules_out, "absent", statement


def _says_normal(analysis: Analysis) -> bool:
    """A denial in the text is judged as a statement. One with no cue is the user's own."""
    return any(statement.status == "normal" for statement in analysis.statements or ()) or any(
        finding.status == "absent" and not finding.cues for finding in analysis.findings or ()
    )
