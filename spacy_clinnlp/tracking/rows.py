"""The two tables of tracking, a patient at a time: recommendations, and lesions."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from itertools import count, groupby
from typing import NamedTuple

from spacy_clinnlp.tables.records import Columns, Row
from spacy_clinnlp.tracking.lesions import Match, follow_lesions
from spacy_clinnlp.tracking.states import Standing, standing_of
from spacy_clinnlp.tracking.studies import Advice, Sighting, Study

_STUDY: Columns = {"patient": str, "row": int, "date": date}
_FINDING: Columns = {
    "finding": str,
    "anatomy": str,
    "side": str,
    "location": str,
    "level": str,
    "size_mm": float,
}
ADVICE_COLUMNS: Columns = {
    **_STUDY,
    "state": str,
    "due_date": date,
    "days_overdue": int,
    "done_row": int,
    "done_date": date,
    "modality": str,
    "interval_days": int,
    "is_conditional": int,
    **_FINDING,
    "lesion": int,
    "recommendation": str,
    "error": str,
}
LESION_COLUMNS: Columns = {
    **_STUDY,
    "lesion": int,
    **_FINDING,
    "prior_size_mm": float,
    "growth_mm": float,
    "match": str,
    "error": str,
}


class PatientRows(NamedTuple):
    advice: list[Row]
    lesions: list[Row]


def rows_by_patient(studies: Iterable[Study], as_of: date) -> Iterator[PatientRows]:
    """The patients in order of their ids. A report with no patient stands alone."""
    numbers = count(1)
    ordered = sorted(studies, key=lambda study: (_whose(study), study.day or date.max, study.row))
    for _, group in groupby(ordered, _whose):
        own = list(group)
        history = [study for study in own if study.day]
        matches = follow_lesions(history, numbers)
        # With no date, a report has no place among the others.
        matches += [follow_lesions([study], numbers)[0] for study in own[len(history) :]]
        rows = PatientRows([], [])
        for study, matched in zip(own, matches, strict=True):
            keys = _filled(patient=study.patient, row=study.row, date=study.day, error=study.error)
            sightings = study.reading.sightings
            rows.lesions.extend(keys | _lesion(sightings[at], matched[at]) for at in sorted(matched))
            for advice in study.reading.advice:
                standing = standing_of(advice, study, history, as_of)
                rows.advice.append(keys | _advice(advice, study, matched) | _state(standing, as_of))
            if study.error and not study.reading.advice:
                rows.advice.append(keys)
        yield rows


def _whose(study: Study) -> tuple[str, int]:
    return study.patient.casefold(), 0 if study.patient else study.row


def _filled(**cells: object) -> Row:
    return {name: value for name, value in cells.items() if value is not None and value != ""}


def _finding(sighting: Sighting) -> Row:
    part, side, location, level = sighting.place
    place = _filled(anatomy=part and part.name, side=side, location=location, level=level)
    return _filled(finding=sighting.label, size_mm=sighting.size_mm) | place


def _lesion(sighting: Sighting, match: Match) -> Row:
    cells = _filled(prior_size_mm=sighting.prior_size_mm, growth_mm=match.growth_mm)
    return {**_finding(sighting), **cells, "lesion": match.lesion, "match": match.certainty}


def _advice(advice: Advice, study: Study, matched: Mapping[int, Match]) -> Row:
    row = _filled(
        modality=" or ".join(advice.modalities),
        interval_days=advice.interval_days,
        is_conditional=int(advice.is_conditional),
        recommendation=advice.text,
    )
    if advice.findings:
        sightings = study.reading.sightings
        largest = max(advice.findings, key=lambda index: sightings[index].size_mm or 0)
        row |= _finding(sightings[largest]) | _filled(
            lesion=matched[largest].lesion if largest in matched else None
        )
    return row


def _state(standing: Standing, as_of: date) -> Row:
    state, due, done_by = standing
    return _filled(
        state=state,
        due_date=due,
        days_overdue=(as_of - due).days if due and state == "overdue" else None,
        done_row=done_by and done_by.row,
        done_date=done_by and done_by.day,
    )
