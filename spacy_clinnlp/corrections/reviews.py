"""What one person said of one report, and what several people's words add up to."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple
from unicodedata import normalize

from spacy_clinnlp.analysis import Identifier
from spacy_clinnlp.tables.records import Report

VERDICT = "abnormal"
STATUSES = ("present", "uncertain", "absent")
# Names in a file's `label` column that are no label of the table.
OTHER_LABELS, IDENTIFIER, OTHER_IDENTIFIERS = "other_labels", "identifier", "other_identifiers"
RELEASED = "released"
# The columns of the table that no finding can be named after.
OWN_COLUMNS = ("row", "status", "text", "critical", "summary", "error", "review")


def label_key(name: str) -> str:
    """A label as it is compared.

    >>> label_key("Pleural effusion?")
    'pleural_effusion'
    """
    return "_".join(re.findall(r"[^\W_]+", normalize("NFC", name).lower()))


def is_yes(value: str, *, uncertain_is_yes: bool = True) -> bool:
    """Whether a cell affirms its label."""
    return value in ("present", "1") or (value == "uncertain" and uncertain_is_yes)


class Draw(NamedTuple):
    """How a report came into a sample: it stands for `weight` of the `stratum_size` reports like it."""

    sample: str
    population: int
    stratum: str
    stratum_size: int
    weight: float

    def veiled(self) -> "Draw":
        """For a blind reviewer's file, where a stratum's name would give our answer away at a glance."""
        return self._replace(
            stratum="s" + hashlib.sha256(f"{self.sample} {self.stratum}".encode()).hexdigest()[:6]
        )

    def unveiled(self) -> "Draw":
        verdicts = [rest + name for rest in ("", "other ") for name in ("abnormal", "normal", "no verdict")]
        named = (self._replace(stratum=name) for name in ("all", *verdicts, *self.sample.split()))
        return next((draw for draw in named if draw.veiled() == self), self)


@dataclass
class Review:
    """`cells` holds labels as the table writes them, and `identifiers` those that the person stands by."""

    row: int
    source: str = ""
    reviewer: str = ""
    fingerprint: str = ""

    cells: dict[str, str] = field(default_factory=dict)
    # The report mentions no other label of `offered`, those that its page knew. None stands for any label.
    has_all_labels: bool = False
    offered: frozenset[str] | None = None
    # The cells of value columns, such as "4a" for bi_rads.
    values: dict[str, str] = field(default_factory=dict)

    identifiers: list[Identifier] = field(default_factory=list)
    released: list[tuple[int, int]] = field(default_factory=list)
    has_all_identifiers: bool = False

    draw: Draw | None = None
    is_blind: bool = False
    # More than one, if this is what several people's reviews were settled into.
    readers: int = 1
    # The digest of the rules whose answers the page was made from.
    rules: str = ""

    @property
    def has_labels(self) -> bool:
        return bool(self.cells or self.values) or self.has_all_labels

    @property
    def is_audit(self) -> bool:
        return bool(self.identifiers or self.released or self.has_all_identifiers)

    @property
    def hidden(self) -> list[tuple[int, int]]:
        return sorted((one.start, one.end) for one in self.identifiers)

    def value_of(self, label: str) -> str | None:
        """The label's cell, or None if the person did not judge it."""
        is_ruled_out = self.has_all_labels and (self.offered is None or label in self.offered)
        return self.cells.get(label, "" if is_ruled_out and label != VERDICT else None)

    def answer(self, label: str, uncertain_is_yes: bool = True) -> bool | None:
        """Yes or no. A blank verdict is no answer, and a class "normal" is the verdict's reverse."""
        if label == "normal" and label not in self.cells:
            return {"1": False, "0": True}.get(self.cells.get(VERDICT, ""))
        value = self.value_of(label)
        if value is None or (label == VERDICT and not value):
            return None
        return is_yes(value, uncertain_is_yes=uncertain_is_yes)


def with_audited_identifiers(report: Report, reviews: Sequence[Review]) -> Report:
    """For work on Docs, where redaction is told the words of what an audit found."""
    found = [report.text[one.start : one.end] for review in reviews for one in review.identifiers]
    return report._replace(identifiers=[*report.identifiers, *found])


class Settled(NamedTuple):
    """Several reviews as one. `disputed` has the labels on which no answer has the most votes."""

    review: Review
    disputed: list[str]


def _side(value: str) -> str:
    """A reviewer who leaves a denied finding as "not mentioned" does not dispute the denial."""
    return "" if value == "absent" else value


def settle(reviews: Sequence[Review], sameness: Callable[[str], object] = _side) -> Settled:
    """Each label goes to the majority. Whatever anyone took for an identifier is one."""
    if len(reviews) == 1:
        return Settled(reviews[0], [])
    cells, disputed = {}, []
    for label in dict.fromkeys(label for review in reviews for label in review.cells):
        votes = [value for review in reviews if (value := review.value_of(label)) is not None]
        (winner, most), *others = Counter(map(sameness, votes)).most_common()
        if others and others[0][1] == most:
            disputed.append(label)
        else:
            cells[label] = max(value for value in votes if sameness(value) == winner)
    values = {name: cell for review in reviews for name, cell in review.values.items()}
    disputed += [
        name for name in values if any(one.values.get(name, values[name]) != values[name] for one in reviews)
    ]
    lists = [review.offered for review in reviews if review.has_all_labels]
    known = [offered for offered in lists if offered is not None]
    merged = replace(
        next((review for review in reviews if review.draw), reviews[0]),
        cells=cells,
        values={name: cell for name, cell in values.items() if name not in disputed},
        readers=sum(review.readers for review in reviews),
        is_blind=all(review.is_blind for review in reviews),
        has_all_labels=bool(lists),
        offered=frozenset().union(*known) if len(known) == len(lists) else None,
        identifiers=sorted({one for review in reviews for one in review.identifiers}),
        released=sorted({place for review in reviews for place in review.released}),
        has_all_identifiers=any(review.has_all_identifiers for review in reviews),
    )
    return Settled(merged, disputed)
