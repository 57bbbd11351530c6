"""A finding as it stands in the text, before its place and label are settled. Positions count words."""

from dataclasses import dataclass
from operator import attrgetter

from spacy_clinnlp.text.findings.groups import SAID, Details, Group
from spacy_clinnlp.text.findings.kinds import Kind
from spacy_clinnlp.text.grammar.parse import Clause, Item

_LAST_ITEMS = 8
_LEAD = attrgetter("lead")


@dataclass(slots=True, eq=False)
class Piece:
    """An item of a sentence, cut into its groups. `sentence` is that sentence's index."""

    item: Item
    groups: list[Group]
    clause: Clause
    sentence: int

    @property
    def has_verb(self) -> bool:
        verb = self.clause.verb
        is_inside = verb is not None and self.item.start <= verb < self.item.end
        return is_inside or SAID in map(_LEAD, self.groups)

    @property
    def has_later_verb(self) -> bool:
        """Whether it stands before its clause's verb. One after a comma is a remark: ", was 6 mm"."""
        verb = self.clause.verb
        if verb is None or verb < self.item.end:
            return False
        return not any(item.start == verb and item.joint == "," for item in self.clause.items[-_LAST_ITEMS:])

    @property
    def says_normal(self) -> bool:
        return any(group.normal is not None for group in self.groups)


@dataclass(slots=True, eq=False)
class Found:
    """Findings that name one thing share their `details`: "calcified nodule".

    It has no `kind` if its word is only a state, such as "prominent". One of its `states` must then fit.
    """

    start: int
    end: int
    kind: Kind | None
    states: tuple[Kind, ...]
    details: Details
    piece: Piece
    # The subject or opening of its clause: "the liver" of "the liver has a cyst".
    setting: Details | None = None
    # It is said of that subject: "the liver is enlarged".
    is_predicate: bool = False
    # Its other places: the spleen of "cysts in the liver and spleen".
    listed: tuple[Details, ...] = ()
    # An earlier finding whose place it shares: the opacity of "left basal opacity, likely pneumonia".
    source: "Found | None" = None
    # A later one: the scarring of "atelectasis or scarring at the left base".
    partner: "Found | None" = None
    # Where a device ends.
    tip: Details | None = None
    # Its noun was left out, so its words may be any.
    is_elided: bool = False
