"""When a recommendation falls due, and whether a later exam has fulfilled it."""

from bisect import bisect_left
from calendar import monthrange
from collections.abc import Sequence
from datetime import date, timedelta
from typing import Literal, NamedTuple

from spacy_clinnlp.rules.anatomy import Part
from spacy_clinnlp.text.advice.exams import BIOPSY, Exam
from spacy_clinnlp.tracking.studies import Advice, Study

State = Literal["done", "open", "overdue", "undated"]

# An exam of the first kind also shows all that the second would.
_STANDS_FOR = {"CT": "radiograph"}
# With no part named, these cover the whole body.
_WHOLE_BODY = frozenset(["PET"])


class Standing(NamedTuple):
    state: State
    due: date | None = None
    done_by: Study | None = None


def standing_of(advice: Advice, study: Study, history: Sequence[Study], as_of: date) -> Standing:
    """`history` holds the patient's dated studies that were read, in order of date."""
    if study.day is None:
        return Standing("undated")
    earliest, due = _window(advice, study.day)
    for at in range(bisect_left(history, earliest, key=_day), len(history)):
        later = history[at]
        if _day(later) > as_of:
            break
        if _is_later(later, study) and _fulfils(later.reading.exam, advice, study):
            return Standing("done", due, later)
    return Standing("undated" if due is None else "overdue" if as_of > due else "open", due)


def _day(study: Study) -> date:
    return study.day or date.min


def _window(advice: Advice, day: date) -> tuple[date, date | None]:
    """The first day on which an exam counts, and the last on which it is on time."""
    if advice.due_month:
        stated_year, _, stated_month = advice.due_month.rpartition("-")
        month = int(stated_month)
        year = int(stated_year) if stated_year.isdigit() else day.year + (month <= day.month)
        return max(day, date(year, month, 1)), date(year, month, monthrange(year, month)[1])
    due = None if advice.interval_days is None else day + timedelta(advice.interval_days)
    return day + timedelta(advice.earliest_days), due


def _is_later(later: Study, study: Study) -> bool:
    """On the same day, only another kind of exam can be the advised one. The same kind is a second copy."""
    kinds = study.reading.exam.modalities
    return later.day != study.day or (bool(kinds) and kinds.isdisjoint(later.reading.exam.modalities))


def _fulfils(exam: Exam, advice: Advice, study: Study) -> bool:
    # "Follow-up in 6 months" asks for this exam again.
    wanted = set(advice.modalities or study.reading.exam.modalities - {BIOPSY})
    if wanted.isdisjoint([*exam.modalities, *map(_STANDS_FOR.get, exam.modalities)]):
        return False
    findings = [study.reading.sightings[index].place for index in advice.findings]
    sides = {advice.side} if advice.side else {place.side for place in findings if place.side}
    if exam.side in ("left", "right") and sides and exam.side not in sides:
        return False
    if not exam.parts:
        return not _WHOLE_BODY.isdisjoint(exam.modalities)
    placed = [place.part for place in findings if place.part and place.part.region]
    # The findings say best what must be seen, unless the advice looks elsewhere, as in staging.
    targets = [part for part in placed if advice.part is None or advice.part.name in part.within]
    if targets and all(_covers(exam, part) for part in targets):
        return True
    named = [advice.part] if advice.part else [] if targets else study.reading.exam.parts
    return bool(named) and all(_covers(exam, part) for part in named)


def _covers(exam: Exam, target: Part) -> bool:
    """A biopsy is named by its very spot, which may be more exact than the finding's place."""
    is_biopsy = BIOPSY in exam.modalities
    return any(
        part.name in target.within or (is_biopsy and target.name in part.within) for part in exam.parts
    )
