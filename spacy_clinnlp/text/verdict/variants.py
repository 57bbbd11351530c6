"""A finding that leaves a report normal takes the words that grade and size it along."""

from functools import cache

from spacy_clinnlp.analysis import Mention
from spacy_clinnlp.text.findings.stage import shipped_findings
from spacy_clinnlp.text.grammar.classes import (
    ACUITY,
    FINDING,
    LEVEL,
    LIST_MARK,
    MEASURED,
    PART,
    PREPOSITION,
    SEVERITY,
    SIDE,
    SIGHTING,
    VERB,
)
from spacy_clinnlp.text.grammar.parse import Sentence
from spacy_clinnlp.text.verdict.sheet import VARIANT, Sheet
from spacy_clinnlp.text.verdict.vocabulary import FAVOURABLE, LIFE, PLAIN, VITAL

_SLIGHT = ("trace", "small", "mild")
_GRADES = SEVERITY | ACUITY
_IN_FRONT = _GRADES | SIDE | MEASURED | PLAIN


@cache
def _variants() -> frozenset[str]:
    return frozenset(rule.label or name for name, rule in shipped_findings().items() if not rule.abnormal)


def mark_harmless(sheet: Sheet, sentence: Sentence, finding: Mention, start: int, end: int) -> None:
    """What a user calls harmless is so at any grade and size. A shipped variant is so only if slight."""
    weights, classes = sheet.weights, sheet.classes
    is_alive = sheet.weight_of(start, end) & LIFE
    weights[start:end] = [FAVOURABLE | VARIANT | own & (LIFE | VITAL) for own in weights[start:end]]
    in_front = _IN_FRONT
    if finding.label not in _variants():
        in_front |= PART | LEVEL
        if end + 1 < sentence.end and classes[end] & VERB and classes[end + 1] & PREPOSITION:
            # "The line ends in the SVC" only says where it is seen. A wrong place is a finding of its own.
            weights[end] |= SIGHTING
        for one in sheet.parse.measurements(sentence) if finding.size_mm else ():
            if one.unit == "mm" and one.largest == finding.size_mm:
                sheet.count_as(PLAIN, one.start, one.end)
    elif finding.severity not in _SLIGHT or is_alive:
        # "Large follicle", "small intrauterine pregnancy".
        return
    first, last = start, end
    while first > sentence.body and classes[first - 1] & in_front and not classes[first - 1] & FINDING:
        first -= 1
    if sheet.parse.classes_in(end, end + 1) & (VERB | LIST_MARK) or end + 1 == sentence.body:
        # "The scoliosis is mild."
        is_all = end + 2 >= sentence.end or sheet.lower[end + 2] == "."
        last = min(end + 2, sentence.end) if is_all else end
    for i in (*range(first, start), *range(end, last)):
        if classes[i] & _GRADES and not classes[i] & FINDING:
            weights[i] = FAVOURABLE | VARIANT
