"""Why a report is in or out of each cohort that a user's rules define with `refines`."""

from collections.abc import Iterable, Iterator
from math import isfinite
from typing import Any

from spacy_clinnlp.analysis import Analysis, Mention
from spacy_clinnlp.rules.schemas import Limits
from spacy_clinnlp.text.findings.kinds import Kind, Kinds
from spacy_clinnlp.text.shown import ShownText

_STANDINGS = {"present": "in", "uncertain": "in, uncertain"}
_STATUS_REASONS = {"absent": "it is denied", None: "it says nothing of this study or patient"}


def cohort_rows(analysis: Analysis, kinds: Kinds, own: Iterable[Kind]) -> list[list[str]]:
    """The cohort, whether the report is in it, a mention's words, and what it meets or lacks."""
    text, rows = ShownText(analysis), []
    for cohort in (kind for kind in own if kind.rule.refines):
        standing = _STANDINGS.get((analysis.labels or {}).get(cohort.label, ""), "out")
        wider = kinds.by_name.get(cohort.rule.refines or "", cohort).label
        mentions = [one for one in analysis.findings or () if wider in (one.label, *one.implies)]
        rows += [
            [cohort.label, standing, text.line(one.start, one.end), _reason(text, kinds, cohort, one)]
            for one in mentions
        ] or [[cohort.label, standing, "", f"the report names no {wider}"]]
    return rows


def _reason(text: ShownText, kinds: Kinds, cohort: Kind, mention: Mention) -> str:
    if mention.status in _STATUS_REASONS:
        return _STATUS_REASONS[mention.status]
    fits = cohort.label in (mention.label, *mention.implies)
    tests = list(_tests(text, kinds, cohort, mention))
    return "; ".join(said for is_met, said in tests if fits or not is_met) or "another rule has taken it"


def _tests(text: ShownText, kinds: Kinds, cohort: Kind, mention: Mention) -> Iterator[tuple[bool, str]]:
    """Whether a mention meets each of the rule's conditions, and that in words."""
    stated, rule = text.attributes(mention), cohort.rule
    if rule.sites:
        part = kinds.anatomy.parts.get(mention.anatomy or "")
        is_inside = cohort.label in (mention.label, *mention.implies) or bool(
            part and part.within & {*rule.sites}
        )
        place = f"it is in the {stated['anatomy']}" if "anatomy" in stated else "no part is stated"
        yield is_inside, place + ("" if is_inside else f", and the rule wants {' or '.join(rule.sites)}")
    for name, wanted in (rule.where or {}).items():
        is_met = rule.model_copy(update={"where": {name: wanted}}).fits({name: getattr(mention, name)})
        said = f"{name} is {_written(stated[name])}" if name in stated else f"{name} is not stated"
        yield is_met, said + ("" if is_met else f", and the rule wants {_written(wanted)}")


def _written(value: Any) -> str:
    if isinstance(value, Limits):
        limits = (("above", value.above), ("below", value.below))
        return " and ".join(f"{word} {limit:g}" for word, limit in limits if isfinite(limit))
    if isinstance(value, tuple):
        return " or ".join(map(_written, value))
    return value if isinstance(value, str) else f"{value:g}"
