"""Labels: the words that stand where a heading would, with or without a colon."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from spacy_clinnlp.text.headings.names import PRIORITY, HeadingNames, Named
from spacy_clinnlp.words import Words

_LONGEST_HEADING = 10
_DECORATION = re.compile(r"[-=_*~#•●>\[<]+|\d\d?|[.)]")
_CLOSING = re.compile(r"[-=_*~#\]>]+")
_LEADS_IN = frozenset(["the", "following", "these", "a", "of", "with", "his", "her", "no", "and", "for"])


@dataclass(slots=True)
class Label:
    """`start` and `end` are its words, after any bullet at `opening`. The text under it starts at `body`."""

    opening: int
    start: int
    end: int
    body: int
    has_colon: bool
    is_whole_line: bool


def find_labels(
    names: HeadingNames, words: Words, sentences: list[int], matched: Iterable[tuple[int, int, Named]] = ()
) -> list[tuple[Label, Named | None]]:
    """The labels in order, with what each names. `matched` holds a regex or token rule's matches."""
    lower = words.lower
    labels: dict[int, tuple[Label, Named | None]] = {}
    for start, end in pairwise([*sentences, len(lower)]):
        first = lower[start]
        is_statement = lower[end - 1] == "." and first not in names.first_words and first.isalpha()
        if is_statement and words.text.find(":", words.starts[start], words.ends[end - 1]) < 0:
            continue
        label = _label(names, words, start, end)
        while label:
            labels[label.start] = label, names.identify(lower[label.start : label.end])
            # "REPORT: FINDINGS: ..." holds two headings in one sentence.
            if not label.has_colon or label.body >= end:
                break
            if lower[label.body].isalpha() and lower[label.body] not in names.first_words:
                break
            label = _label(names, words, label.body, end)
            if label and not (label.has_colon and " ".join(lower[label.start : label.end]) in names.known):
                break
    if words.text.count(":") > len(labels):
        labels.update(_in_mid_sentence(names, words, {label.body for label, _ in labels.values()}))
    for start, end, named in matched:
        labels[start] = Label(start, start, end, end, True, False), named
    return [labels[start] for start in sorted(labels)]


def _in_mid_sentence(
    names: HeadingNames, words: Words, taken: set[int]
) -> dict[int, tuple[Label, Named | None]]:
    """Unmistakable headings in text that has lost its line ends and capitals: "clear impression: ..."."""
    lower = words.lower
    found: dict[int, tuple[Label, Named | None]] = {}
    for colon in [i for i, word in enumerate(lower) if word == ":" and i + 1 not in taken]:
        for start in range(max(colon - 4, 1), colon):
            named = names.known.get(" ".join(lower[start:colon]))
            if named and (colon - start > 1 or named[0] in PRIORITY) and lower[start - 1] not in _LEADS_IN:
                found[start] = Label(start, start, colon, colon + 1, True, False), named
            if named:
                break
    return found


def _label(names: HeadingNames, words: Words, opening: int, end: int) -> Label | None:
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
        return Label(opening, start, start + 1, start + 2, True, words.begins_line(start + 2))
    known = names.sections.scan(head)[:1] if head[0] in names.first_words else []
    known_end = start + known[0][1] if known and known[0][0] == 0 else 0
    if known_end and known[0][2][1].opens_line:
        return Label(opening, start, known_end, known_end, True, False)
    if ":" in head:
        colon = start + head.index(":")
        if known_end and lower[colon + 2 : colon + 3] == [":"] and lower[colon + 1].isdigit():
            # "Addendum 14:20:"
            colon += 2
        if not (
            lower[colon - 1].isdigit()
            and colon + 1 < end
            and lower[colon + 1].isdigit()
            and not words.gap(colon + 1)
        ):
            last = colon - 1 if _CLOSING.fullmatch(lower[colon - 1]) else colon
            return Label(opening, start, last, colon + 1, True, words.begins_line(colon + 1))
    if known_end and known_end < len(lower) and _stands_apart(words, start, known_end):
        return Label(opening, start, known_end, known_end + (lower[known_end] in ".-–—"), True, False)
    if end - start <= _LONGEST_HEADING and lower[end - 1] != "." and words.begins_line(end):
        last = end - 1 if _CLOSING.fullmatch(lower[end - 1]) else end
        return Label(opening, start, last, end, False, True) if words.begins_line(opening) else None
    return None


def _stands_apart(words: Words, start: int, end: int) -> bool:
    """Whether a known heading with no colon is set off from the text after it."""
    following = words.cased[end]
    is_main = words.lower[start] in PRIORITY and following in "-–—" and words.gap(end) != ""
    if is_main:
        return True
    if not words.begins_line(start) and not words.cased[start].isupper():
        return False
    if words.begins_line(end):
        return words.cased[start][0].isupper() or following[0].isupper() or words.lower[start] in PRIORITY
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
