"""Whether a report calls the study as a whole normal."""

from collections.abc import Iterable

from spacy_clinnlp.analysis import Analysis, Statement
from spacy_clinnlp.text.grammar.classes import ACUITY, DENIED, PART, SIDE, STOP
from spacy_clinnlp.text.grammar.parse import Parse
from spacy_clinnlp.text.verdict.vocabulary import (
    BODY,
    EXAM,
    GENERAL,
    LIFE,
    NORMAL,
    NOVEL,
    PROPERTY,
    SHOWS,
    SOUND,
    VITAL,
    WHOLE,
)

_PARTICULAR = BODY | PART | PROPERTY | VITAL | SIDE


def calls_study_normal(
    analysis: Analysis, parse: Parse, statements: Iterable[Statement], *, outright: bool
) -> bool:
    """ "Normal exam" and an impression of "no abnormality" do so `outright`. "No acute disease" is weaker."""
    for statement in statements:
        if statement.status != "normal" or statement.rules_out:
            continue
        start, end = parse.words.covering(statement.start, statement.end)
        if ":" in parse.lower[start:end]:
            # In "Shoulder MRI: the deltoid is normal", the label is not what is called normal.
            body = parse.lower.index(":", start, end) + 1
            start = body if parse.classes_in(body, end) & _PARTICULAR else start
        classes = parse.classes_in(start, end)
        if classes & (NOVEL | STOP):
            # "Otherwise normal", "no other abnormality".
            continue
        is_impression = analysis.section_at(statement.start) == "impression"
        if any(own & GENERAL and own & DENIED for own in parse.classes[start:end]):
            if not outright or (is_impression and not classes & ACUITY):
                return True
        elif (
            (outright and is_impression and classes & NORMAL and not _is_narrow(parse, start, end))
            or classes & WHOLE
            or (classes & (NORMAL | SOUND) and _is_of_the_whole(classes, is_impression))
        ):
            return True
    return False


def _is_narrow(parse: Parse, start: int, end: int) -> bool:
    """An impression of "normal knee" speaks for the study. One of "normal heart size" does not."""
    classes = parse.classes_in(start, end)
    is_of_looks = any(word.startswith("appear") for word in parse.lower[start:end])
    return bool(classes & SIDE or (classes & PROPERTY and not is_of_looks))


def _is_of_the_whole(classes: int, is_impression: bool) -> bool:
    """ "Normal Doppler flow" and "normal CT appearance of the liver" are so only in the impression."""
    if is_impression:
        return bool(classes & (EXAM | LIFE) or not classes & _PARTICULAR)
    return bool(
        classes & EXAM and not classes & (PROPERTY | VITAL) and not (classes & SHOWS and classes & PART)
    )
