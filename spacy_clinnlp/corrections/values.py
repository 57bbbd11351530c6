"""Corrections of a report's values, such as its BI-RADS category."""

from collections.abc import Mapping
from math import isfinite, nan
from typing import TYPE_CHECKING

from spacy_clinnlp.analysis import CORRECTION, Analysis, Mention
from spacy_clinnlp.corrections.reviews import Review, label_key
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.jobs.models import pipes_made_by
from spacy_clinnlp.text.shown import ShownText, written

if TYPE_CHECKING:
    from spacy.language import Language

    from spacy_clinnlp.text.values.vocabulary import Scale


def scales_of(nlp: "Language") -> "dict[str, Scale]":
    """A pipeline's values, by label key."""
    finders = pipes_made_by(nlp, "clinnlp_findings")
    return {label_key(name): scale for finder in finders for name, scale in finder.stage.scales.items()}


def corrected_values(review: Review, scales: "Mapping[str, Scale]") -> dict[str, str | float | None]:
    """By name. None takes a value away. No message quotes a cell."""
    values = {}
    for key, cell in review.values.items():
        where = f"{review.source}, row {review.row:,}"
        if key not in scales:
            raise InputError(f"{where}: the pipeline has no value {key!r}.")
        try:
            values[scales[key].name] = _value(scales[key], cell) if cell else None
        except ValueError as error:
            raise InputError(f"{where}: {key} takes {error}, or a blank.") from None
    return values


def reviewed_cells(review: Review, scales: "Mapping[str, Scale]") -> dict[str, str]:
    """A review's values as the table writes them, by label key."""
    values = corrected_values(review, scales)
    return {label_key(name): "" if value is None else written(value) for name, value in values.items()}


def stated_cells(analysis: Analysis) -> dict[str, str]:
    """The same for a report's own values."""
    return {label_key(name): written(value) for name, value in ShownText(analysis).values().items()}


def _value(scale: "Scale", cell: str) -> str | float:
    if scale.ranks:
        spelt = cell.replace(" ", "")
        if spelt not in scale.ranks:
            raise ValueError(f"one of {', '.join(scale.rule.categories)}")
        return scale.category(spelt)
    try:
        number = float(cell.removeprefix("'").removesuffix(scale.rule.unit.lower()))
    except ValueError:
        number = nan
    limits = scale.rule.limits
    if not isfinite(number) or (limits and not limits.holds(number)):
        raise ValueError("a number" + (f" between {limits.above:g} and {limits.below:g}" if limits else ""))
    return number


def set_values(analysis: Analysis, values: Mapping[str, str | float | None]) -> None:
    """The mentions of another value no longer count. A value that none states gets one with no words."""
    chosen = analysis.values = dict(analysis.values or {})
    for name, value in values.items():
        if chosen.get(name) == value:
            continue
        own = [one for one in analysis.value_mentions if one.label == name]
        for mention in own:
            mention.origin, mention.is_ignored = CORRECTION, mention.value != value
        chosen.pop(name, None)
        if value is not None:
            chosen[name] = value
        if value is not None and all(mention.is_ignored for mention in own):
            place = max([len(analysis.text), *(one.end + 1 for one in analysis.value_mentions)])
            analysis.value_mentions.append(Mention(place, place, name, "value", CORRECTION, value=value))
