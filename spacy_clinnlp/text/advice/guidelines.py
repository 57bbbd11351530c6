"""Tells advice for this patient from a guideline, which is said of anyone."""

from collections.abc import Sequence

from spacy_clinnlp.analysis import Analysis
from spacy_clinnlp.text.advice.requests import Request
from spacy_clinnlp.text.advice.vocabulary import GUIDELINE, Worded
from spacy_clinnlp.text.grammar.classes import DEFINITE, FINDING, SIDE, VERB
from spacy_clinnlp.text.grammar.parse import Parse, Sentence

_REACH_OF_CITATION = 5
_MOST_CONDITIONS = 8


def guideline_blocks(analysis: Analysis, parse: Parse) -> dict[int, int]:
    """For each sentence under a guideline's name, the sentence that names it. A paragraph ends it."""
    blocks: dict[int, int] = {}
    opening = None
    for index, sentence in enumerate(parse.sentences):
        if opening is not None and _ends_block(analysis, parse, sentence):
            opening = None
        if opening is None and sentence.classes & GUIDELINE and not _cites(Worded(parse, sentence)):
            opening = index
        if opening is not None:
            blocks[index] = opening
    return blocks


def _ends_block(analysis: Analysis, parse: Parse, sentence: Sentence) -> bool:
    words = parse.words
    if words.gap(sentence.start).count("\n") > 1 and parse.lower[sentence.start - 1] != ":":
        return True
    category = analysis.section_at(words.starts[sentence.start])
    is_new_section = category != analysis.section_at(words.starts[sentence.start - 1])
    return (is_new_section and category != "other") or _is_particular(parse, sentence)


def _cites(worded: Worded) -> bool:
    """Whether a guideline is applied to this patient: "per Fleischner guidelines", "(ACR white paper)"."""
    parse, sentence = worded.parse, worded.sentence
    name = worded.having(sentence.start, sentence.end, "guideline")[0]
    opening = max(sentence.start, name.start - _REACH_OF_CITATION)
    is_cited = worded.having(opening, name.start, "citation") or "(" in parse.lower[opening + 1 : name.start]
    is_heading = parse.lower[sentence.end - 1] == ":"
    return (bool(is_cited) and not is_heading) or _is_particular(parse, sentence)


def _is_particular(parse: Parse, sentence: Sentence) -> bool:
    """Whether a sentence speaks of this patient's finding: one with a side, a "this" or an exact size."""
    findings = parse.having(FINDING, sentence.start, sentence.end)
    if not findings:
        return False
    if sentence.classes & SIDE or not {"this", "these"}.isdisjoint(parse.lower[sentence.start : findings[0]]):
        return True
    sizes = [one for one in parse.measurements(sentence) if one.unit == "mm"]
    return bool(sizes) and not _has_limit(parse, sentence)


def _has_limit(parse: Parse, sentence: Sentence) -> bool:
    """Whether it names a class of sizes: "over 8 mm", "6-8 mm", "6 mm or more"."""
    return any(
        one.unit == "mm"
        and (
            one.bound
            or one.is_range
            or parse.word(one.end) in ("or", "and")
            or parse.word(one.start - 1) in ("above", "below")
        )
        for one in parse.measurements(sentence)
    )


def is_general(worded: Worded, block: Sequence[Request] | None, *, follows_finding: bool) -> bool:
    """`block` holds all the requests under the same guideline's name, if the sentence is under one."""
    parse, sentence = worded.parse, worded.sentence
    if block is not None:
        is_table = len(block) > 1 and not all(one.has_condition for one in block[:_MOST_CONDITIONS])
        is_of_anyone = worded.having(sentence.start, sentence.end, "anyone") and not block[0].has_condition
        return is_table or bool(is_of_anyone) or not follows_finding or _has_limit(parse, sentence)
    if _is_particular(parse, sentence):
        return False
    if sentence.classes & GUIDELINE:
        return not follows_finding and _has_limit(parse, sentence)
    return _is_rule(parse, sentence)


def _is_rule(parse: Parse, sentence: Sentence) -> bool:
    """As in "Nodules over 8 mm need a CT", which names no guideline."""
    findings = parse.having(FINDING, sentence.body, sentence.end)
    if not findings or parse.classes_in(sentence.body, findings[0]) & (DEFINITE | VERB):
        return False
    verbs = Worded(parse, sentence).having(findings[0], sentence.end, "hint", "advice")
    subject = parse.lower[findings[0] : verbs[0].start] if verbs else [","]
    is_plural = any(parse.lower[i].endswith("s") and parse.lower[i] != "mass" for i in findings[:2])
    sizes = (one for one in parse.measurements(sentence) if one.unit == "mm")
    return (
        is_plural
        and "," not in subject
        and any(one.bound == ">" or parse.word(one.end) == "or" for one in sizes)
    )
