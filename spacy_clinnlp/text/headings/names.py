"""Which section a heading's words name, in any case and slightly misspelt."""

from collections.abc import Mapping
from functools import cache

from spacy_clinnlp.rules.loader import shipped_rules
from spacy_clinnlp.rules.schemas import SectionRule
from spacy_clinnlp.text.memo import Memo
from spacy_clinnlp.text.scanner import Scanner, spellings
from spacy_clinnlp.words import WORD

OTHER = "other"
JOINERS = frozenset(["and", "&", "/", ",", "-", "or"])
# A label with one of these is a statement or a form line, and not a heading.
STATEMENT = frozenset(
    ["no", "not", "is", "are", "was", "were", "has", "have", "there", "following", "denies"]
)
# The sections that win when a heading names several.
PRIORITY = {"findings": 0, "impression": 1}
_SHORTEST_MISSPELT = 7

# A category and its rule.
Named = tuple[str, SectionRule]


class HeadingNames:
    """The section rules by their phrases. `minor` finds the words of subheadings and header fields."""

    def __init__(self, rules: Mapping[str, SectionRule]) -> None:
        self.named = {name: (rule.label or name, rule) for name, rule in rules.items()}
        self.known: dict[str, Named] = {}
        self._identified: Memo[str, Named | None] = Memo()
        self.sections: Scanner[Named] = Scanner()
        for named in self.named.values():
            for pattern in named[1].phrases if named[1].type == "section" else ():
                for phrase in spellings(pattern):
                    self.known[" ".join(phrase)] = named
                    self.sections.add(phrase, named)
        self.first_words = {phrase.split()[0] for phrase in self.known}
        self._long_names = [name for name in self.known if len(name) >= _SHORTEST_MISSPELT]
        self.minor = Scanner(
            (pattern, rule.type)
            for rule in rules.values()
            if rule.type != "section"
            for pattern in rule.phrases
        )

    def identify(self, label: list[str]) -> Named | None:
        """The category and rule of a heading, given as lower-case words."""
        name = " ".join(label)
        if name in self.known:
            return self.known[name]
        if name in self._identified:
            return self._identified[name]
        return self._identified.keep(name, self._identify_loosely(label, name), len(name))

    def _identify_loosely(self, label: list[str], name: str) -> Named | None:
        parts = self.sections.scan(label) if len(label) > 1 and STATEMENT.isdisjoint(label) else []
        if parts:
            covered = sum(end - start for start, end, _ in parts) + sum(word in JOINERS for word in label)
            named = [
                named
                for _, _, named in parts
                if named[1].within_heading or (covered >= len(label) and not named[1].only_in_note)
            ]
            if named:
                return min(named, key=lambda pair: PRIORITY.get(pair[0], len(PRIORITY)))
        return self.misspelt(name) if len(name) >= _SHORTEST_MISSPELT and not self.minor.scan(label) else None

    def misspelt(self, name: str) -> Named | None:
        from rapidfuzz import distance, process

        # Two slips in a short word would read "infection" or "compression" as a heading.
        slips = 1 if len(name) < 14 else 2
        match = process.extractOne(name, self._long_names, scorer=distance.OSA.distance, score_cutoff=slips)
        return self.known[match[0]] if match else None


@cache
def _shipped_names() -> HeadingNames:
    return HeadingNames(shipped_rules("sections", SectionRule))


def heading_category(name: str) -> str | None:
    """The category of a heading or column name, by the rules that ship.

    >>> heading_category("Clinical_History"), heading_category("mrn")
    ('indication', None)
    """
    named = _shipped_names().identify(WORD.findall(name.lower().replace("_", " ")))
    return named[0] if named else None
