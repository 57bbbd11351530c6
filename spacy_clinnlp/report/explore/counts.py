"""What the corpus page counts. Identifiers are taken out of a report before any word of it is counted."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import log, sqrt
from sys import intern
from typing import NamedTuple

from spacy_clinnlp.analysis import PLACEHOLDER, Analysis
from spacy_clinnlp.report.verdicts import VERDICTS, verdict_of
from spacy_clinnlp.text.shown import ShownText

_DENIED = "NEGEX_"
_LETTERS = re.compile(r"[^\W\d_]+")
_JOINING = re.compile(r"[ \t\xa0]*|-")
_EXCERPT = 260
_LONGEST_TERM = 40  # Anything longer is a code or a stuck key, and would stretch a table.


class Phrase(NamedTuple):
    """Words that stand together in a report. `denied` means that they are in a negation's scope."""

    words: tuple[str, ...]
    denied: bool

    def __str__(self) -> str:
        return "−\u2009" * self.denied + " ".join(self.words)


class CountedReport(NamedTuple):
    row: int
    group: str
    length: int
    terms: list[Phrase]
    excerpt: str


def runs_of(analysis: Analysis) -> Iterator[Phrase]:
    """The terms in unbroken runs, without numbers and headings."""
    text = analysis.text
    headings = {at for heading in analysis.headings or () for at in range(heading.start, heading.end)}
    run: list[str] = []
    end, was_denied = 0, False
    for term, start in zip(analysis.terms or (), analysis.term_starts, strict=True):
        word = term.removeprefix(_DENIED)
        is_number = not word[0].isalpha() or text[start - 1 : start].isdigit()  # The end of "4th" too.
        if is_number or start in headings or not 1 < len(word) <= _LONGEST_TERM:
            continue
        if run and ((word != term) != was_denied or not _JOINING.fullmatch(text, end, start)):
            yield Phrase(tuple(run), was_denied)
            run = []
        run.append(intern(word))
        end, was_denied = start + len(word), word != term
    if run:
        yield Phrase(tuple(run), was_denied)


@dataclass
class Group:
    """One class of reports. `phrases[n - 1]` counts the reports that hold each phrase of n words."""

    size: int = 0
    # The reports in which each label is present or uncertain.
    findings: Counter[str] = field(default_factory=Counter)
    phrases: tuple[Counter[Phrase], ...] = field(default_factory=lambda: (Counter(), Counter(), Counter()))


class CorpusCounts:
    def __init__(self) -> None:
        self.reports: list[CountedReport] = []
        self.verdicts: Counter[str] = Counter()
        self.labels: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.groups: defaultdict[str, Group] = defaultdict(Group)
        self.words: Counter[str] = Counter()
        self.runs: Counter[tuple[str, ...]] = Counter()
        self.identifier_kinds: Counter[str] = Counter()
        self._masked_words: set[str] = set()
        self._terms: dict[Phrase, Phrase] = {}

    def add(self, row: int, analysis: Analysis, group: str | None = None) -> None:
        """Count a report that has text. Its class is `group`, or else its verdict."""
        verdict, text = verdict_of(analysis), analysis.text
        group = VERDICTS[verdict] if group is None else group
        self.verdicts[verdict] += 1
        for label, status in (analysis.labels or {}).items():
            self.labels[label][status] += 1
            self.groups[group].findings[label] += status != "absent"

        kept, done = [], 0
        for identifier in analysis.identifiers or ():
            self.identifier_kinds[identifier.kind] += 1
            self._masked_words.update(_LETTERS.findall(text[identifier.start : identifier.end].lower()))
            kept.append(text[done : identifier.start])
            done = identifier.end
        words = _LETTERS.findall(" ".join([*kept, text[done:]]).replace(PLACEHOLDER, " ").lower())
        self.words.update(words)

        runs = list(runs_of(analysis))
        self.runs.update(run.words for run in runs if not run.denied)
        # Dictionaries, not sets, so that ties fall in the same order in every process.
        found = [
            list(dict.fromkeys(gram for run in runs for gram in _grams(run, size))) for size in (1, 2, 3)
        ]
        self.groups[group].size += 1
        for counter, grams in zip(self.groups[group].phrases, found, strict=True):
            counter.update(grams)
        terms = [self._terms.setdefault(term, term) for term in found[0]]
        self.reports.append(CountedReport(row, group, len(words), terms, _excerpt(analysis)))

    def is_masked_word(self, word: str) -> bool:
        """Whether the corpus has this word only inside identifiers."""
        return word.lower() in self._masked_words and word.lower() not in self.words

    def without_masked_words(self, text: str) -> str:
        """For text that is not the corpus's own, such as a query: alone, a name may not look like one."""
        return _LETTERS.sub(lambda word: PLACEHOLDER if self.is_masked_word(word[0]) else word[0], text)

    def overall(self) -> Group:
        total = Group(len(self.reports))
        for group in self.groups.values():
            for counter, part in zip(total.phrases, group.phrases, strict=True):
                counter.update(part)
        return total


def _grams(run: Phrase, size: int) -> Iterator[Phrase]:
    return (Phrase(run.words[at : at + size], run.denied) for at in range(len(run.words) - size + 1))


def _excerpt(analysis: Analysis) -> str:
    """The start of the findings, or of the report if it has none."""
    sections, length = analysis.sections or (), len(analysis.text)
    start = next((one.start for one in sections if one.category in ("findings", "impression")), 0)
    return ShownText(analysis).line(start, min(start + _EXCERPT, length)) + "…" * (start + _EXCERPT < length)


def distinctive_terms(group: Group, overall: Group) -> list[tuple[Phrase, int]]:
    """The terms that are commoner in a class than outside it, by the z-score of their log odds ratio.

    Each side also gets the whole corpus as a prior, as in Monroe, Colaresi and Quinn (2008). Without one, a
    term that is never seen outside the class has so wide a variance that it ranks low.
    """
    scores = {}
    for term, inside in group.phrases[0].items():
        having = overall.phrases[0][term]
        priors = having, overall.size - having + 0.5
        own = inside + priors[0], group.size - inside + priors[1]
        rest = having - inside + priors[0], overall.size - group.size - having + inside + priors[1]
        if inside * overall.size > having * group.size:
            scores[term] = log(own[0] * rest[1] / (own[1] * rest[0])) / sqrt(
                sum(1 / n for n in (*own, *rest))
            )
    return [(term, group.phrases[0][term]) for term in sorted(scores, key=scores.__getitem__, reverse=True)]
