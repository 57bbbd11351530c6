"""The cells that let a person read a table at a glance: `critical`, `summary` and the values."""

from itertools import product
from typing import NamedTuple

from spacy_clinnlp.analysis import Mention
from spacy_clinnlp.rules.anatomy import load_anatomy
from spacy_clinnlp.tables.records import Row
from spacy_clinnlp.text.shown import ShownText

_HEDGES = {"present": "", "uncertain": "possible "}


class _Place(NamedTuple):
    side: str
    level: str
    anatomy: str

    def __str__(self) -> str:
        # The left atrium has its side in its name.
        side = "" if self.side in self.anatomy.split() else self.side
        return " ".join(filter(None, (side, self.level, self.anatomy)))

    def vaguer(self) -> set["_Place"]:
        """The places that say less: "lung" and "left" of the left upper lobe, and "left" of "bilateral"."""
        part = load_anatomy().parts.get(self.anatomy)
        sides = ("left", "right") if self.side == "bilateral" else ()
        holders = part.within if part else (self.anatomy,)
        return set(map(_Place._make, product((self.side, "", *sides), (self.level, ""), (*holders, "")))) - {
            self
        }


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
    places: dict[str, dict[_Place, str]] = {}
    for finding, hedge in stated:
        names = (finding.observation, finding.label.replace("_", " "))
        name = next((name for name in names if name and text.can_show(name)), None)
        if name:
            words = (finding.side, finding.level, finding.anatomy)
            place = _Place(*(word if word and text.can_show(word) else "" for word in words))
            own = places.setdefault(name, {})
            own[place] = own.get(place, hedge) and hedge
    return "; ".join(
        f"{hedge}{name} ({place})" if any(place) else hedge + name
        for name, own in places.items()
        for place, hedge in (_most_exact(own) if len(own) > 1 else own).items()
    )


def _most_exact(hedges: dict[_Place, str]) -> dict[_Place, str]:
    """An impression repeats a finding with less detail. That adds nothing, unless it is the surer."""
    repeats = {
        vaguer
        for place, hedge in hedges.items()
        for vaguer in place.vaguer()
        if vaguer in hedges and (hedges[vaguer] or not hedge)
    }
    return {place: hedge for place, hedge in hedges.items() if place not in repeats}
