"""Words that are said of anyone, and state nothing of this patient: guidelines, legends and disclaimers."""

from collections.abc import Container, Iterator
from functools import reduce
from operator import attrgetter, or_

from spacy_clinnlp.analysis import Analysis
from spacy_clinnlp.text.grammar.classes import (
    CUE,
    DEFINITE,
    FINDING,
    LEVEL,
    NUMBER,
    PART,
    SEVERITY,
    SIDE,
    SUPPOSED,
    VERB,
)
from spacy_clinnlp.text.grammar.parse import Parse, Sentence
from spacy_clinnlp.text.verdict.vocabulary import (
    APPROVAL,
    DISCLAIMER,
    EXAM,
    GUIDELINE,
    PROCEDURE,
    QUOTATION,
    SHOWS,
)

_LONGEST_TITLE = 14
_TITLE_LINES = _FEWEST_GRADES = 3
_REMARK = GUIDELINE | DISCLAIMER | QUOTATION
_CLASSES = attrgetter("classes")


def silent_words(analysis: Analysis, parse: Parse) -> list[tuple[int, int]]:
    """The guidelines, legends and disclaimers, and a finding that is part of the name of the exam."""
    silent = [
        found
        for sentence in parse.sentences[:_TITLE_LINES]
        if sentence.classes & EXAM and sentence.classes & FINDING
        for found in _name_of_exam(analysis, parse, sentence)
    ]
    silent += [
        (one.start, one.end) for one in parse.sentences if one.classes & NUMBER and _is_scale(parse, one)
    ]
    if reduce(or_, map(_CLASSES, parse.sentences), 0) & _REMARK:
        headings = {section.start for section in analysis.sections or ()}
        silent += _remarks(parse, headings)
    return sorted(silent)


def _is_scale(parse: Parse, sentence: Sentence) -> bool:
    """A legend needs no label if it lists the grades: "0 normal, 1 mild, 2 moderate, 3 severe"."""
    words = parse.lower[sentence.start : sentence.end]
    grades = parse.vocabularies["verdict"].words_by_role["grade"].intersection(words)
    if len(grades) < _FEWEST_GRADES or sentence.classes & (SIDE | LEVEL):
        return False
    numbers = parse.having(NUMBER, sentence.start, sentence.end)
    is_placed = parse.classes_in(numbers[0], sentence.end) & PART
    return len(numbers) >= len(grades) and parse.lower[numbers[0]][0] in "01" and not is_placed


def _remarks(parse: Parse, headings: Container[int]) -> Iterator[tuple[int, int]]:
    """`headings` holds the character at which each section starts."""
    is_in_legend = False
    for sentence in parse.sentences:
        if is_in_legend:
            has_heading = parse.words.starts[sentence.start] in headings
            is_in_legend = not has_heading and _continues_legend(parse, sentence)
        if sentence.classes & GUIDELINE and not is_in_legend:
            is_in_legend = _opens_legend(parse, sentence)
        if is_in_legend or (sentence.classes & QUOTATION and _is_quoted(parse, sentence)):
            yield sentence.start, sentence.end
        elif sentence.classes & (GUIDELINE | DISCLAIMER):
            yield from _general_remark(parse, sentence)


def _is_quoted(parse: Parse, sentence: Sentence) -> bool:
    """As in "Prior report: pneumothorax.", if the present one follows."""
    return (
        bool(parse.classes_in(sentence.start, sentence.body) & QUOTATION)
        and sentence is not parse.sentences[-1]
    )


def _opens_legend(parse: Parse, sentence: Sentence) -> bool:
    """A label such as "Fleischner guidelines:", in front of nothing that is said of this patient."""
    end = (
        sentence.end
        if parse.lower[sentence.end - 1] != "." and not sentence.classes & VERB
        else sentence.start
    )
    if sentence.body > sentence.start or parse.lower[sentence.end - 1] == ":":
        end = sentence.body if sentence.body > sentence.start else sentence.end
    return bool(parse.classes_in(sentence.start, end) & GUIDELINE) and not _is_particular(
        parse, sentence, sentence.start
    )


def _continues_legend(parse: Parse, sentence: Sentence) -> bool:
    if parse.words.gap(sentence.start).count("\n") > 1 and parse.lower[sentence.start - 1] != ":":
        return False
    if (
        sentence.classes & FINDING
        and not sentence.classes & (NUMBER | PROCEDURE | SUPPOSED)
        and sentence.body == sentence.start
    ):
        # A legend's lines have a label, a limit or advice.
        return False
    return not _is_particular(parse, sentence, sentence.start)


def _general_remark(parse: Parse, sentence: Sentence) -> Iterator[tuple[int, int]]:
    """ "Small polyps may be missed" is said of anyone. "8 mm nodule, see the guidelines" is not."""
    first = parse.having(GUIDELINE | DISCLAIMER, sentence.start, sentence.end)[0]
    start = first
    if parse.classes[first] & DISCLAIMER and parse.lower[first - 1] != "which":
        clause = next(
            clause
            for clause in reversed(sentence.clauses)
            if clause.start <= first or clause is sentence.clauses[0]
        )
        items = [item for item in clause.items if item.start <= first]
        start = clause.start if len(items) != 2 or items[1].joint != "," else items[1].start
    elif not parse.classes_in(sentence.start, first) & FINDING:
        start = sentence.start
    if not _is_particular(parse, sentence, start):
        yield start, sentence.end


def _is_particular(parse: Parse, sentence: Sentence, start: int) -> bool:
    """Whether a finding is this patient's: it has a side, an exact size, a "the" or a "there is"."""
    findings = parse.having(FINDING, start, sentence.end)
    if not findings:
        return False
    if parse.classes_in(start, sentence.end) & SIDE or "there" in parse.lower[start : findings[0]]:
        return True
    if any(
        parse.classes_in(max(i - 3, start), i) & DEFINITE and "of" not in parse.lower[i - 3 : i]
        for i in findings
    ):
        return True
    sizes = (one for one in parse.measurements(sentence) if one.unit == "mm" and one.start >= start)
    return any(
        not (one.bound or one.is_range or parse.lower[one.end : one.end + 1] == ["or"]) for one in sizes
    )


def _name_of_exam(analysis: Analysis, parse: Parse, sentence: Sentence) -> Iterator[tuple[int, int]]:
    """A finding that says which exam it is: "scoliosis series", "Doppler for DVT", "CT stone protocol".

    In a title such as "US DVT left leg", only the report's own denial of the finding shows that it is one.
    """
    end = sentence.body if sentence.body > sentence.start else sentence.end
    classes = parse.classes_in(sentence.start, end)
    if end - sentence.start > _LONGEST_TITLE or classes & (VERB | SHOWS | SEVERITY) or not classes & EXAM:
        return
    is_title = sentence is parse.sentences[0] and parse.lower[end - 1] != "." and end < len(parse.lower)
    findings = analysis.findings or ()
    for finding in findings:
        first, last = parse.words.covering(finding.start, finding.end)
        if first >= end:
            break
        if first < sentence.start or last > end:
            continue
        following = parse.classes[last] if last < end else 0
        is_named = following & EXAM or parse.word(last) in ("protocol", "scoring")
        is_sought = is_title and (
            (parse.word(first - 1) == "for" and not classes & (DEFINITE | APPROVAL | CUE))
            or any(one.is_negated and one.label == finding.label for one in findings)
        )
        if is_named or (is_sought and not finding.is_negated):
            yield first, last
