"""Words that are said of anyone, and state nothing of this patient: guidelines, legends and disclaimers."""

from collections.abc import Container, Iterator

from spacy_clinnlp.text.grammar.classes import DEFINITE, FINDING, NUMBER, SEVERITY, SIDE, SUPPOSED, VERB
from spacy_clinnlp.text.grammar.parse import Parse, Sentence
from spacy_clinnlp.text.verdict.vocabulary import DISCLAIMER, EXAM, GUIDELINE, PROCEDURE, QUOTATION, SHOWS

_LONGEST_TITLE = 14


def silent_words(parse: Parse, headings: Container[int]) -> Iterator[tuple[int, int]]:
    """The guidelines, legends and disclaimers, and a finding that is part of the name of the exam.

    `headings` holds the character at which each section starts.
    """
    is_in_legend = False
    for position, sentence in enumerate(parse.sentences):
        if is_in_legend:
            is_in_legend = parse.words.starts[sentence.start] not in headings and _continues_legend(
                parse, sentence
            )
        if sentence.classes & GUIDELINE and not is_in_legend:
            is_in_legend = _opens_legend(parse, sentence)
        if is_in_legend or (sentence.classes & QUOTATION and _is_quoted(parse, sentence)):
            yield sentence.start, sentence.end
        elif sentence.classes & (GUIDELINE | DISCLAIMER):
            yield from _general_remark(parse, sentence)
        elif sentence.classes & EXAM and sentence.classes & FINDING and position < 3:
            yield from _name_of_exam(parse, sentence)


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
    """Whether words speak of this patient's finding: it has a side, an exact size, a "the" or a "there is"."""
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


def _name_of_exam(parse: Parse, sentence: Sentence) -> Iterator[tuple[int, int]]:
    """A finding that says which exam it is: "scoliosis series", "CT for stones:"."""
    end = sentence.body if sentence.body > sentence.start else sentence.end
    if end - sentence.start > _LONGEST_TITLE or parse.classes_in(sentence.start, end) & (
        VERB | SHOWS | SEVERITY
    ):
        return
    for i in parse.having(FINDING, sentence.start, end - 1):
        if parse.classes[i + 1] & EXAM:
            start = i
            while start > sentence.start and parse.classes[start - 1] & FINDING:
                start -= 1
            yield start, i + 1
