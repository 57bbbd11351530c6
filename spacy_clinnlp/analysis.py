"""What is known of one report. Stages fill an `Analysis` in, and every output is a view of it.

Every `start` and `end` here is a character offset into the report's text. A field that is None belongs to a
stage that has not run.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.layout import plain_text
from spacy_clinnlp.words import Words

PLACEHOLDER = "XXXX"
# The origin of what a user has written on a Doc.
USER = "user"
# The origin of what a file of corrections says. What it adds has no words, so its range is empty.
CORRECTION = "correction"

FLAGS = ("is_negated", "is_uncertain", "is_historical", "is_hypothetical", "is_family")
FINDING_ATTRIBUTES = (
    "organ", "side", "location", "severity", "change", "size", "size_mm",
    "observation", "anatomy", "anatomy_id", "acuity", "level", "percent", "prior_size_mm",
)  # fmt: skip
RECOMMENDATION_ATTRIBUTES = ("modality", "interval", "interval_days")

Status = Literal["present", "uncertain", "absent"]

START, END = attrgetter("start"), attrgetter("end")
_WORD = re.compile(r"\w+")


class Section(NamedTuple):
    """From a heading to the next one. `body` is where the heading, with its colon, ends."""

    start: int
    end: int
    category: str
    body: int


class Heading(NamedTuple):
    start: int
    end: int
    category: str


class Identifier(NamedTuple):
    """Text that could identify a person. `origin` names the pattern, list or model that found it."""

    start: int
    end: int
    kind: str
    replacement: str = PLACEHOLDER
    origin: str = ""

    @property
    def id(self) -> str:
        return f"i{self.start}-{self.end}"


class Cue(NamedTuple):
    """The words that set one of a mention's flags."""

    flag: str
    text: str
    start: int
    end: int


class ShortForm(NamedTuple):
    """An abbreviation that the text defines, as scispaCy's detector finds them."""

    start: int
    end: int
    long_form: str


class RuleMatch(NamedTuple):
    """A place where the named rule's token pattern matches. Only a Doc can tell."""

    start: int
    end: int
    rule: str


@dataclass(slots=True)
class Mention:
    """A finding, recommendation or value, or another component's entity. `origin` names its rule."""

    start: int
    end: int
    label: str
    kind: str = "finding"
    origin: str = ""

    is_negated: bool = False
    is_uncertain: bool = False
    is_historical: bool = False
    is_hypothetical: bool = False
    is_family: bool = False
    is_qualified: bool = False
    cues: Sequence[Cue] = ()
    # Flags that its rule sets whatever the cues say.
    preset_flags: Sequence[str] = ()

    observation: str | None = None
    anatomy: str | None = None
    anatomy_id: str | None = None
    organ: str | None = None
    side: str | None = None
    location: str | None = None
    level: str | None = None
    severity: str | None = None
    acuity: str | None = None
    change: str | None = None
    size: str | None = None
    size_mm: float | None = None
    prior_size_mm: float | None = None
    percent: float | None = None

    is_critical: bool = False
    # It leaves a report normal, as a nipple shadow does.
    is_harmless: bool = False
    # It stands where the report says nothing of this study, as in the indication.
    is_ignored: bool = False
    # The other labels that follow when it is affirmed, and when it is denied.
    implies: Sequence[str] = ()
    denial_implies: Sequence[str] = ()

    # A recommendation's exam is of this kind, and of `anatomy` and `side`. It is on time from the earliest
    # day to the last day of the interval.
    modality: str | None = None
    # The alternatives: the MRI of "CT or MRI".
    other_modalities: Sequence[str] = ()
    # It advises imaging or a biopsy, even of no stated kind. A referral or "clinical correlation" does not.
    is_imaging: bool = False
    interval: str | None = None
    interval_days: int | None = None
    earliest_days: int | None = None
    # A month that is named in place of an interval: "2025-03", or "--03" with no year. It is a date, so no
    # de-identified output may hold it.
    due_month: str | None = None
    # The findings that a recommendation may be about: groups of ids, the likeliest group first.
    subjects: Sequence[Sequence[str]] = ()

    # What a value mention states: a category, or a number in its rule's unit.
    value: str | float | None = None

    kb_id: str = ""
    candidates: Sequence[Mapping[str, Any]] = ()

    @property
    def id(self) -> str:
        """Its kind and place, such as "f12-24". So it stays the same when other mentions come and go."""
        return f"{self.kind[0]}{self.start}-{self.end}"

    @property
    def status(self) -> Status | None:
        """What it says of the patient. None if it says nothing: it is a relative's, supposed or ignored."""
        if self.is_family or self.is_hypothetical or self.is_ignored:
            return None
        return "absent" if self.is_negated else "uncertain" if self.is_uncertain else "present"


class Statement(NamedTuple):
    """Words that bear on the verdict without being a finding. `origin` names the rule or reference range.

    "The heart is normal" is `normal`, and `rules_out` cardiomegaly. `abnormal` and `unrecognized` both make
    the report abnormal. A cardiothoracic ratio of 0.7 also `implies` cardiomegaly.
    """

    start: int
    end: int
    status: Literal["normal", "abnormal", "unrecognized"]
    origin: str = ""
    rules_out: Sequence[str] = ()
    implies: Sequence[str] = ()


@dataclass(slots=True)
class Analysis:
    """One report and its reading. Each list is in the order of the text."""

    text: str
    # What the user tells redaction. These identify a patient, so they are never saved.
    known_identifiers: Sequence[str] = ()
    patient_id: str = ""

    # Where each sentence starts.
    sentences: list[int] | None = None
    sections: list[Section] | None = None
    headings: list[Heading] | None = None
    # They never overlap.
    identifiers: list[Identifier] | None = None
    # No two have the same start and end.
    findings: list[Mention] | None = None
    recommendations: list[Mention] = field(default_factory=list)
    # Each value that this study states, and by name the one that stands for the report.
    value_mentions: list[Mention] = field(default_factory=list)
    values: dict[str, str | float] | None = None
    entities: list[Mention] = field(default_factory=list)
    is_asserted: bool = False
    terms: list[str] | None = None
    term_starts: list[int] = field(default_factory=list)
    statements: list[Statement] | None = None
    is_english: bool = True
    labels: dict[str, str] | None = None
    is_abnormal: bool | None = None
    # Plain values from the components that a user adds, such as a classifier's `predicted`.
    extras: dict[str, Any] = field(default_factory=dict)

    # The rest is never saved. `token_matches` is by kind of rule, and `parse` is the grammar's own.
    token_matches: dict[str, list[RuleMatch]] = field(default_factory=dict, compare=False)
    short_forms: Sequence[ShortForm] = field(default=(), compare=False)
    # Each word's lemma, for terms in that form.
    lemmas: Sequence[str] = field(default=(), compare=False)
    # The mentions to assert, in sets that do not affect each other. None stands for the findings.
    targets: list[list[Mention]] | None = field(default=None, compare=False)
    parse: Any = field(default=None, compare=False, repr=False)
    _words: Words | None = field(default=None, compare=False, repr=False)
    _first_words: list[int] | None = field(default=None, compare=False, repr=False)

    @property
    def words(self) -> Words:
        """The words that a reader sees, without any markup."""
        if self._words is None:
            self._words = Words(plain_text(self.text))
        return self._words

    @property
    def written_words(self) -> Words:
        """All the words, for redaction: a tag or a comment may hold an identifier too."""
        return self.words if self.words.text == self.text else Words(self.text)

    @property
    def first_words(self) -> list[int]:
        """The index in `words` of each sentence's first word."""
        if self._first_words is None:
            starts = self.words.starts
            self._first_words = [bisect_left(starts, start) for start in self.sentences or ()]
        return self._first_words

    def set_sentences(self, first_words: list[int]) -> None:
        self.sentences = list(map(self.words.starts.__getitem__, first_words))
        self._first_words, self.parse = first_words, None

    def sentence_around(self, start: int, end: int) -> tuple[int, int]:
        """The sentences that a range touches, up to the start of the next."""
        starts = self.sentences or ()
        first, last = bisect_right(starts, start), bisect_left(starts, end)
        return starts[first - 1] if first else 0, starts[last] if last < len(starts) else len(self.text)

    def section_at(self, offset: int) -> str | None:
        """The category of the section that holds a character."""
        sections = self.sections or ()
        position = bisect_right(sections, offset, key=START) - 1
        return sections[position].category if position >= 0 and offset < sections[position].end else None

    def followed_up(self, recommendation: Mention) -> list[Mention]:
        """The findings that a recommendation is about: the affirmed ones of its likeliest group."""
        findings = self.findings or ()
        for group in recommendation.subjects:
            named = [one for wanted in group for one in _with_id(findings, wanted)]
            if affirmed := [one for one in named if not (one.is_negated or one.is_family or one.is_ignored)]:
                return affirmed
        return []

    def identifiers_in(self, start: int, end: int) -> list[Identifier]:
        """Those that touch a range."""
        found = self.identifiers or []
        return found[bisect_right(found, start, key=END) : bisect_left(found, end, key=START)]

    def safe_text(self, start: int = 0, end: int | None = None) -> str:
        """The text, or a part of it, with each identifier that touches it replaced.

        >>> Analysis("Seen by Dr. Quill.", identifiers=[Identifier(12, 17, "name")]).safe_text(8, 14)
        'Dr. XXXX'
        """
        if self.identifiers is None:
            raise InputError("Redacted text needs the clinnlp_redact component, which has not run.")
        end = len(self.text) if end is None else end
        pieces: list[str] = []
        for identifier in self.identifiers_in(start, end):
            pieces += self.text[start : identifier.start], identifier.replacement
            start = identifier.end
        pieces.append(self.text[start:end])
        return "".join(pieces)

    def masked_words(self) -> set[str]:
        """The lower-case words that only identifiers hold. A value with one of them is not safe to show."""
        masked = {word for one in self.identifiers or () for word in words_in(self.text[one.start : one.end])}
        return masked and masked.difference(words_in(self.safe_text()))


def words_in(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def _with_id(mentions: Sequence[Mention], wanted: str) -> Iterable[Mention]:
    start = int(wanted[1:].partition("-")[0])
    at_start = mentions[bisect_left(mentions, start, key=START) : bisect_right(mentions, start, key=START)]
    return (mention for mention in at_start if mention.id == wanted)
