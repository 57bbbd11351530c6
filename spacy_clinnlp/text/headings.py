"""Finds the headings of a report or note, and tells sections from subheadings."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from spacy_clinnlp.rules.loader import shipped_rules
from spacy_clinnlp.rules.schemas import SectionRule
from spacy_clinnlp.text.memo import Memo
from spacy_clinnlp.text.scanner import Scanner, spellings
from spacy_clinnlp.text.sentences import BULLETS
from spacy_clinnlp.text.words import WORD, Words

OTHER = "other"
_LONGEST_HEADING = 10
_SHORTEST_MISSPELT = 7
_DECORATION = re.compile(r"[-=_*~#•●>\[<]+|\d\d?|[.)]")
_CLOSING = re.compile(r"[-=_*~#\]>]+")
_JOINERS = frozenset(["and", "&", "/", ",", "-", "or"])
_SMALL_WORDS = _JOINERS | {"of", "the", "for", "on", "at", "in", "to", "with", "(", ")", "'s"}
# A label with one of these is a statement or a form line, and not a heading.
_STATEMENT = frozenset(
    ["no", "not", "is", "are", "was", "were", "has", "have", "there", "following", "denies"]
)
_ANSWERS = frozenset(["no", "yes", "none", "absent", "present", "negative", "positive"])
_LEADS_IN = frozenset(["the", "following", "these", "a", "of", "with", "his", "her", "no", "and", "for"])
_PRIORITY = {"findings": 0, "impression": 1}


class Heading(NamedTuple):
    """`start` and `end` are its words. Its section runs from `opening`, and the text under it from `body`."""

    opening: int
    start: int
    end: int
    body: int
    category: str
    is_subheading: bool = False
    max_scope: int | None = None


class _Label(NamedTuple):
    opening: int
    start: int
    end: int
    body: int
    has_colon: bool
    is_whole_line: bool


Named = tuple[str, SectionRule]
_UNKNOWN = SectionRule.model_construct(has_subheadings=True)


class HeadingFinder:
    """Finds headings with or without a colon, in any case and slightly misspelt.

    >>> words = Words("Findings\\nLungs: clear.\\nIMPRESION: Normal.")
    >>> finder = HeadingFinder(shipped_rules("sections", SectionRule))
    >>> [(heading.category, heading.is_subheading) for heading in finder(words, [0, 1, 5])]
    [('findings', False), ('findings', True), ('impression', False)]
    """

    def __init__(self, rules: Mapping[str, SectionRule]) -> None:
        self.named = {name: (rule.label or name, rule) for name, rule in rules.items()}
        self._known: dict[str, Named] = {}
        self._identified: Memo[str, Named | None] = Memo()
        self._sections: Scanner[Named] = Scanner()
        for named in self.named.values():
            for pattern in named[1].phrases if named[1].type == "section" else ():
                for phrase in spellings(pattern):
                    self._known[" ".join(phrase)] = named
                    self._sections.add(phrase, named)
        self._first_words = {phrase.split()[0] for phrase in self._known}
        self._long_names = [name for name in self._known if len(name) >= _SHORTEST_MISSPELT]
        self._minor = Scanner(
            (pattern, rule.type)
            for rule in rules.values()
            if rule.type != "section"
            for pattern in rule.phrases
        )

    def __call__(
        self, words: Words, sentences: list[int], matched: Iterable[tuple[int, int, Named]] = ()
    ) -> list[Heading]:
        """The headings in order. `matched` holds those that a regex or token rule has found."""
        lower = words.lower
        labels: dict[int, tuple[_Label, Named | None]] = {}
        for start, end in pairwise([*sentences, len(lower)]):
            first = lower[start]
            is_statement = lower[end - 1] == "." and first not in self._first_words and first.isalpha()
            if is_statement and words.text.find(":", words.starts[start], words.ends[end - 1]) < 0:
                continue
            label = self._label(words, start, end)
            while label:
                labels[label.start] = label, self.identify(lower[label.start : label.end])
                # "REPORT: FINDINGS: ..." holds two headings in one sentence.
                if not label.has_colon or label.body >= end:
                    break
                if lower[label.body].isalpha() and lower[label.body] not in self._first_words:
                    break
                label = self._label(words, label.body, end)
                if label and not (
                    label.has_colon and " ".join(lower[label.start : label.end]) in self._known
                ):
                    break
        if words.text.count(":") > len(labels):
            labels.update(self._in_mid_sentence(words, {label.body for label, _ in labels.values()}))
        for start, end, named in matched:
            labels[start] = _Label(start, start, end, end, True, False), named
        return self._nest(words, [labels[start] for start in sorted(labels)])

    def _in_mid_sentence(self, words: Words, taken: set[int]) -> dict[int, tuple[_Label, Named | None]]:
        """Unmistakable headings in text that has lost its line ends and capitals: "clear impression: ..."."""
        lower = words.lower
        found: dict[int, tuple[_Label, Named | None]] = {}
        for colon in [i for i, word in enumerate(lower) if word == ":" and i + 1 not in taken]:
            for start in range(max(colon - 4, 1), colon):
                named = self._known.get(" ".join(lower[start:colon]))
                if (
                    named
                    and (colon - start > 1 or named[0] in _PRIORITY)
                    and lower[start - 1] not in _LEADS_IN
                ):
                    found[start] = _Label(start, start, colon, colon + 1, True, False), named
                if named:
                    break
        return found

    def identify(self, label: list[str]) -> Named | None:
        """The category and rule of a heading, given as lower-case words."""
        name = " ".join(label)
        if name in self._known:
            return self._known[name]
        if name in self._identified:
            return self._identified[name]
        return self._identified.keep(name, self._identify_loosely(label, name), len(name))

    def _identify_loosely(self, label: list[str], name: str) -> Named | None:
        parts = self._sections.scan(label) if len(label) > 1 and _STATEMENT.isdisjoint(label) else []
        if parts:
            covered = sum(end - start for start, end, _ in parts) + sum(word in _JOINERS for word in label)
            named = [
                named
                for _, _, named in parts
                if named[1].within_heading or (covered >= len(label) and not named[1].only_in_note)
            ]
            if named:
                return min(named, key=lambda pair: _PRIORITY.get(pair[0], len(_PRIORITY)))
        return (
            self._misspelt(name) if len(name) >= _SHORTEST_MISSPELT and not self._minor.scan(label) else None
        )

    def _misspelt(self, name: str) -> Named | None:
        from rapidfuzz import distance, process

        # Two slips in a short word would read "infection" or "compression" as a heading.
        slips = 1 if len(name) < 14 else 2
        match = process.extractOne(name, self._long_names, scorer=distance.OSA.distance, score_cutoff=slips)
        return self._known[match[0]] if match else None

    def _label(self, words: Words, opening: int, end: int) -> _Label | None:
        """The words at the start of a sentence that could be a heading."""
        lower = words.lower
        start = opening
        while start < end and not lower[start][0].isalpha():
            if start - opening > 3 or not _DECORATION.fullmatch(lower[start]):
                return None
            start += 1
        head = lower[start : min(end, start + _LONGEST_HEADING + 1)]
        if not head:
            return None
        if head[1:2] == [":"] and not head[0][-1].isdigit():
            return _Label(opening, start, start + 1, start + 2, True, words.begins_line(start + 2))
        known = self._sections.scan(head)[:1] if head[0] in self._first_words else []
        known_end = start + known[0][1] if known and known[0][0] == 0 else 0
        if known_end and known[0][2][1].opens_line:
            return _Label(opening, start, known_end, known_end, True, False)
        if ":" in head:
            colon = start + head.index(":")
            if not (lower[colon - 1].isdigit() and colon + 1 < end and lower[colon + 1].isdigit()):
                last = colon - 1 if _CLOSING.fullmatch(lower[colon - 1]) else colon
                return _Label(opening, start, last, colon + 1, True, words.begins_line(colon + 1))
        if known_end and known_end < len(lower) and _stands_apart(words, start, known_end):
            return _Label(opening, start, known_end, known_end + (lower[known_end] in ".-–—"), True, False)
        if end - start <= _LONGEST_HEADING and lower[end - 1] != "." and words.begins_line(end):
            last = end - 1 if _CLOSING.fullmatch(lower[end - 1]) else end
            return _Label(opening, start, last, end, False, True) if words.begins_line(opening) else None
        return None

    def _nest(self, words: Words, labels: list[tuple[_Label, Named | None]]) -> list[Heading]:
        headings: list[Heading] = []
        section: Heading | None = None
        section_rule = _UNKNOWN
        in_note = False
        for label, named in labels:
            if headings and label.opening < headings[-1].body:
                continue
            if named and not self._is_heading(words, label, named[1], in_note=in_note):
                if label.has_colon and words.lower[label.body - 1] != ":":
                    continue
                named = None
            if named:
                category, rule = named
                category = rule.label_in_note if in_note and rule.label_in_note else category
                is_subheading = section is not None and (
                    section.category in rule.parents
                    or (section.category == category and words.lower[label.opening] in BULLETS)
                )
                if rule.parent_required and not is_subheading:
                    continue
                in_note |= rule.marks_note
            else:
                level = self._unknown_level(words, label, section, section_rule.has_subheadings)
                if (
                    level == "section"
                    and headings
                    and headings[-1].is_subheading
                    and _is_like(words, label, headings[-1])
                ):
                    level = "subheading"
                if level is None:
                    continue
                is_subheading = level == "subheading"
                category, rule = section.category if section and is_subheading else OTHER, _UNKNOWN
            headings.append(Heading(*label[:4], category, is_subheading, rule.max_scope))
            if not is_subheading:
                section = headings[-1]
                section_rule = _UNKNOWN if category == rule.label_in_note else rule
        return headings

    def _is_heading(self, words: Words, label: _Label, rule: SectionRule, *, in_note: bool) -> bool:
        """Whether a rule's words are a heading here, and not a list's letter or "Normal findings"."""
        if rule.only_in_note or len(words.lower[label.start]) == label.end - label.start == 1:
            return (in_note or not rule.only_in_note) and words.lower[label.body - 1] == ":"
        if label.has_colon:
            return True
        lower = words.lower[label.start : label.end]
        if len(lower) == 1 or " ".join(lower) in self._known or self._misspelt(" ".join(lower)):
            return True
        return _is_upper(words, label) and lower[0] not in ("normal", "abnormal", "stable", "negative")

    def _unknown_level(self, words: Words, label: _Label, section: Heading | None, nests: bool) -> str | None:
        """Whether a label that no rule names opens a "section", is a "subheading", or is neither."""
        lower, cased = words.lower[label.start : label.end], words.cased[label.start : label.end]
        if not _STATEMENT.isdisjoint(lower) or "xxxx" in lower:
            return None
        kinds = {kind for _, _, kind in self._minor.scan(lower)}
        is_upper = _is_upper(words, label)
        is_first_line = section is not None and label.opening == section.body
        if not label.has_colon:
            is_title = all(word[0].isupper() or word in _SMALL_WORDS for word in cased)
            has_text = (
                label.body < len(words.lower)
                and not "".join(words.cased[label.body : label.body + 8]).isupper()
            )
            is_set_off = label.opening == 0 or words.gap(label.opening).count("\n") > 1
            is_set_off |= is_upper and (words.lower[label.opening - 1] == "." or len(lower) > 1)
            if not (
                is_title and has_text and is_set_off and len(lower) <= 6 and label.start == label.opening
            ):
                return None
            if not is_upper and (section is None or words.cased[section.start].isupper() or len(lower) > 4):
                return None
            if is_first_line and "subheading" not in kinds:
                return None
        elif not (is_upper or words.begins_line(label.opening) or kinds) or len(lower) > 7:
            return None
        if kinds == {"field"} and not label.is_whole_line and (section is None or nests):
            return None
        is_form_line = not label.is_whole_line and words.lower[label.body] in _ANSWERS
        if section is None or not nests:
            return None if is_form_line and section is None else "section"
        is_listed = label.start > label.opening and words.lower[label.opening][0] not in "*=#"
        if ("subheading" in kinds and section.category != OTHER) or is_listed or any(map(_has_digit, lower)):
            return "subheading"
        if is_upper:
            is_acronym = not label.is_whole_line and len("".join(lower)) <= 3
            return "subheading" if (is_form_line or is_acronym) and section.category != OTHER else "section"
        same_style = not words.cased[section.start].isupper()
        return (
            "section" if same_style and (label.is_whole_line or section.category == OTHER) else "subheading"
        )


def _is_like(words: Words, label: _Label, subheading: Heading) -> bool:
    """Whether a label is the next line in a list of subheadings."""
    is_same_case = words.cased[label.start].isupper() == words.cased[subheading.start].isupper()
    is_inline = not label.is_whole_line and not words.begins_line(subheading.body)
    return is_same_case and is_inline and words.gap(label.opening).count("\n") < 2


def _has_digit(word: str) -> bool:
    return word[-1].isdigit()


def _is_upper(words: Words, label: _Label) -> bool:
    return "".join(words.cased[label.start : label.end]).isupper()


def _stands_apart(words: Words, start: int, end: int) -> bool:
    """Whether a known heading with no colon is set off from the text after it."""
    following = words.cased[end]
    is_main = words.lower[start] in _PRIORITY and following in "-–—" and words.gap(end) != ""
    if is_main:
        return True
    if not words.begins_line(start) and not words.cased[start].isupper():
        return False
    if words.begins_line(end):
        return words.cased[start][0].isupper() or following[0].isupper() or words.lower[start] in _PRIORITY
    if following in ".-–—":
        return words.begins_line(start) and (following == "." or words.gap(end + 1) != "")
    if words.gap(end) not in ("", " ") and words.cased[start][0].isupper() and following[0].isupper():
        # A tab or a run of spaces stands for the colon.
        return True
    return (
        words.cased[start].isupper()
        and len(words.cased[start]) > 3
        and (following.istitle() or following == "1")
    )


@cache
def _default_finder() -> HeadingFinder:
    return HeadingFinder(shipped_rules("sections", SectionRule))


def heading_category(name: str) -> str | None:
    """The category of a heading or column name, by the rules that ship.

    >>> heading_category("Clinical_History"), heading_category("mrn")
    ('indication', None)
    """
    named = _default_finder().identify(WORD.findall(name.lower().replace("_", " ")))
    return named[0] if named else None
