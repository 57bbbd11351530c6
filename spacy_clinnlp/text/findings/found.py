"""A finding as it stands in the text, before its place and label are settled."""

from dataclasses import dataclass
from typing import NamedTuple

from spacy_clinnlp.text.findings.groups import Details
from spacy_clinnlp.text.findings.kinds import Kind
from spacy_clinnlp.text.grammar.parse import Clause


class Listed(NamedTuple):
    """One more place of a finding: the spleen of "cysts in the liver and spleen". It counts words."""

    start: int
    end: int
    details: Details


@dataclass(slots=True)
class Found:
    """`start` and `end` count words. Findings that name one thing share their `details`: "calcified nodule".

    It has no `kind` if its word is only a state, such as "prominent", which needs one of `states` to fit.
    """

    start: int
    end: int
    kind: Kind | None
    states: tuple[Kind, ...]
    details: Details
    sentence: int
    clause: Clause
    # The subject or opening of its clause: "the liver" of "the liver has a cyst".
    setting: Details | None = None
    # It is said of that subject: "the liver is enlarged".
    is_predicate: bool = False
    # The finding whose place it shares: the opacity of "left basal opacity, likely pneumonia".
    source: "Found | None" = None
    listed: tuple[Listed, ...] = ()
    # Where a device ends.
    tip: Details | None = None
    # Its noun was left out, so its words may be any.
    is_elided: bool = False

    @property
    def has_place(self) -> bool:
        return self.details.has_place or self.source is not None
