"""The cells that let a person read a table at a glance: `critical`, `summary` and the values."""

from spacy_clinnlp.analysis import Mention
from spacy_clinnlp.tables.records import Row
from spacy_clinnlp.text.shown import ShownText

_HEDGES = {"present": "", "uncertain": "possible "}


def overview_of(text: ShownText) -> Row:
    """For a report that has a verdict."""
    stated = [
        (one, _HEDGES[status]) for one in text.analysis.findings or () if (status := one.status) in _HEDGES
    ]
    row: Row = {"critical": int(any(one.is_critical for one, _ in stated))}
    if stated and (summary := _summary(text, stated)):
        row["summary"] = summary
    return row


def _summary(text: ShownText, stated: list[tuple[Mention, str]]) -> str:
    """Each finding once, as in "tear (left medial meniscus); possible fracture (L1 lumbar spine)"."""
    places: dict[str, dict[str, str]] = {}
    for finding, hedge in stated:
        names = (finding.observation, finding.label.replace("_", " "))
        name = next((name for name in names if name and text.can_show(name)), None)
        if name:
            words = (finding.side, finding.level, finding.anatomy)
            place = " ".join([word for word in words if word and text.can_show(word)])
            own = places.setdefault(name, {})
            own[place] = own.get(place, hedge) and hedge
    return "; ".join(
        f"{hedge}{name} ({place})" if place else hedge + name
        for name, own in places.items()
        for place, hedge in own.items()
        if place or len(own) == 1
    )
