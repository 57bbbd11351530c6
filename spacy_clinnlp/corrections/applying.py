"""A review, written into its report's Analysis, so that every table and page follows from it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import TYPE_CHECKING, NamedTuple

from spacy_clinnlp.analysis import CORRECTION, Analysis, Mention, Statement
from spacy_clinnlp.corrections.reviews import OWN_COLUMNS, VERDICT, Review, is_yes, label_key
from spacy_clinnlp.corrections.values import corrected_values, scales_of, set_values
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.jobs.models import pipes_made_by
from spacy_clinnlp.storing.edits import add_identifiers
from spacy_clinnlp.text.conclusion import conclude

if TYPE_CHECKING:
    from spacy.language import Language

# In `extras`: "confirmed" or "corrected", and the classifier's labels that a person has answered.
REVIEW, ANSWERED = "review", "answered"

_RANK = {None: 0, "": 0, "absent": 1, "uncertain": 2, "present": 3}


class Meaning(NamedTuple):
    """What follows when a label is affirmed."""

    label: str
    implies: tuple[str, ...] = ()
    is_critical: bool = False
    is_harmless: bool = False


class Corrector:
    """Applies reviews to the analyses of one pipeline. Its `findings` and `classes` are by label key."""

    def __init__(self, nlp: "Language") -> None:
        self.findings, self.scales = _meanings(nlp), scales_of(nlp)
        self.classes = {
            label_key(label): label
            for name, pipe in nlp.pipeline
            if "doc.cats" in nlp.get_pipe_meta(name).assigns
            for label in getattr(pipe, "labels", ())
        }

    @property
    def known(self) -> list[str]:
        return [VERDICT, *self.findings, *self.classes]

    def key_of(self, name: str, option: str) -> str:
        """For an option that names one of the pipeline's labels."""
        key = VERDICT if label_key(name) == "verdict" else label_key(name)
        if key not in self.known:
            raise InputError(f"{option}: {self._lacks(key)}")
        return key

    def unknown(self, keys: Iterable[str]) -> list[str]:
        """A remark on each of these that the pipeline cannot give."""
        return [self._lacks(key) for key in keys if key not in {*self.known, *self.scales}]

    def _lacks(self, key: str) -> str:
        advice = "".join(
            f" Is it {name}?" for name in get_close_matches(key, [*self.known, *self.scales], n=1)
        )
        return f"the pipeline has no label {key[:40]!r}.{advice}"

    def new_labels(self, reviews: Sequence[Review]) -> list[str]:
        """The labels that a reviewer made on a page. In a typed file, one that nothing gives is a slip."""
        for review in reviews:
            corrected_values(review, self.scales)
        known = set(self.known)
        unknown = [(label, one) for one in reviews for label in one.cells if label not in known]
        new = dict.fromkeys(
            label for label, review in unknown if review.fingerprint and label not in OWN_COLUMNS
        )
        for label, review in unknown:
            if label not in new:
                raise InputError(f"{review.source}, row {review.row:,}: {self._lacks(label)}")
        return list(new)

    def __call__(self, analysis: Analysis, review: Review) -> None:
        before = _answers(analysis)
        if review.is_audit:
            _set_identifiers(analysis, review)
        if analysis.labels is not None:
            self._set_labels(analysis, review)
        if review.values:
            set_values(analysis, corrected_values(review, self.scales))
        if VERDICT in review.cells:
            _set_verdict(analysis, {"1": True, "0": False, "": None}[review.cells[VERDICT]])
        values = {label: review.value_of(key) for key, label in self.classes.items()}
        if answered := {label: is_yes(value) for label, value in values.items() if value is not None}:
            predicted = {**dict.fromkeys(analysis.extras.get("predicted") or (), True), **answered}
            analysis.extras.update({ANSWERED: answered, "predicted": [*filter(predicted.get, predicted)]})
        analysis.extras[REVIEW] = "confirmed" if _answers(analysis) == before else "corrected"

    def _set_labels(self, analysis: Analysis, review: Review) -> None:
        verdict = analysis.is_abnormal
        # Twice, because setting one label can move another that follows from it.
        for _ in range(2):
            for key in dict.fromkeys([*review.cells, *map(label_key, analysis.labels or ())]):
                value = review.value_of(key)
                if value is None or key == VERDICT or (key in self.classes and key not in self.findings):
                    continue
                meaning = self.findings.get(key) or Meaning(key)
                if (analysis.labels or {}).get(meaning.label, "") != value:
                    _set_label(analysis, meaning, value)
        if analysis.is_abnormal is None:
            analysis.is_abnormal = verdict


def _answers(analysis: Analysis) -> tuple[object, ...]:
    masks = [(one.start, one.end) for one in analysis.identifiers or ()]
    return (
        dict(analysis.labels or {}),
        dict(analysis.values or {}),
        analysis.is_abnormal,
        masks,
        {*(analysis.extras.get("predicted") or ())},
    )


def _meanings(nlp: "Language") -> dict[str, Meaning]:
    finders = pipes_made_by(nlp, "clinnlp_findings") if pipes_made_by(nlp, "clinnlp_labels") else []
    rules = {
        rule.label or name: rule
        for finder in finders
        for name, rule in finder.rules.items()
        if rule.type == "finding"
    }
    parents = {label: rule.parents for label, rule in rules.items()}
    meanings = {label_key(label): Meaning(label) for finder in finders for label in finder.labels}
    for label, rule in rules.items():
        meanings[label_key(label)] = Meaning(
            label, _ancestors(label, parents), rule.critical, not rule.abnormal
        )
    return meanings


def _ancestors(label: str, parents: Mapping[str, Iterable[str]]) -> tuple[str, ...]:
    found = [label]
    for one in found:
        found += [parent for parent in parents.get(one, ()) if parent not in found]
    return tuple(found[1:])


def _set_label(analysis: Analysis, meaning: Meaning, value: str) -> None:
    """Lower whatever says more than the value. If nothing then says as much, raise the strongest mention."""
    label, findings = meaning.label, analysis.findings or []
    for finding in findings:
        if _RANK[finding.status] > _RANK[value]:
            if finding.label == label:
                _set_status(finding, value)
            finding.implies = [name for name in finding.implies if name != label]
            finding.denial_implies = [name for name in finding.denial_implies if name != label]
    if not value:
        analysis.statements = [
            one._replace(rules_out=[name for name in one.rules_out if name != label])
            for one in analysis.statements or ()
        ]
    conclude(analysis)
    if (analysis.labels or {}).get(label, "") == value:
        return
    own = [finding for finding in findings if finding.label == label]
    if not own:
        # It has no words. Each such finding has its own empty range after the text, and so its own id.
        place = max([len(analysis.text), *(finding.end + 1 for finding in findings)])
        own = [Mention(place, place, label, is_critical=meaning.is_critical, is_harmless=meaning.is_harmless)]
        own[0].implies = meaning.implies
        analysis.findings = [*findings, *own]
    _set_status(max(own, key=lambda finding: _RANK[finding.status]), value)
    conclude(analysis)


def _set_status(finding: Mention, value: str) -> None:
    finding.origin, finding.is_ignored = CORRECTION, not value
    if value:
        finding.is_negated, finding.is_uncertain = value == "absent", value == "uncertain"
        finding.is_family = finding.is_hypothetical = finding.is_qualified = False
        finding.cues = [cue for cue in finding.cues if cue.flag == "is_historical"]
        finding.denial_implies = ()


def _set_verdict(analysis: Analysis, is_abnormal: bool | None) -> None:
    if is_abnormal is analysis.is_abnormal:
        return
    statements = analysis.statements
    if statements is not None and not is_abnormal:
        analysis.findings = [replace(finding, is_harmless=True) for finding in analysis.findings or ()]
        statements[:] = [statement for statement in statements if statement.status == "normal"]
    if statements is not None and is_abnormal is not None:
        end = len(analysis.text)
        statements.append(Statement(end, end, "abnormal" if is_abnormal else "normal", CORRECTION))
    analysis.is_abnormal = is_abnormal


def _set_identifiers(analysis: Analysis, review: Review) -> None:
    """A mask goes only if it was released whole. So one that later rules add stays."""
    released = {at for start, end in review.released for at in range(start, end)}
    analysis.identifiers = [
        one for one in analysis.identifiers or () if not released.issuperset(range(one.start, one.end))
    ]
    add_identifiers(analysis, review.identifiers)
