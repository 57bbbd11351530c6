"""Recognizing a report again, by a digest that leaves its identifiers out.

A digest of the whole text would let anyone who has the redacted text try names and dates until one fits. So
only the words that were shown are digested, and the fingerprint says which places to skip. It therefore
matches the original whatever is masked later, and also the redacted text of the day.

>>> mark = fingerprint("Dr. Quill saw no nodule.", [(4, 9)])
>>> mark == fingerprint("Dr. Okoro saw\\r\\nno nodule.", [(4, 9)]), mark.rpartition("-")[0]
(True, 'w7-2.1')
"""

import hashlib
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from spacy_clinnlp.analysis import PLACEHOLDER

Range = tuple[int, int]

# Saved files depend on this cut, so it is not the pipeline's own, and it never changes.
_WORD = re.compile("[0-9A-Za-z\x80-\U0010ffff]+|[!-~]")
_TAG = re.compile(r"\[[A-Z_]+\]")
FINGERPRINT = re.compile(r"w\d{1,7}(?:-\d{1,7}\.\d{1,7})*-[0-9a-f]{16}|c\d{1,7}-[0-9a-f]{16}")


def fingerprint(text: str, hidden: Iterable[Range]) -> str:
    """The number of words, each hidden run as "words before.words in it", and the digest of the rest."""
    words = list(_WORD.finditer(text))
    starts, ends = [word.start() for word in words], [word.end() for word in words]
    runs, done = [], 0
    for start, end in sorted(hidden):
        first, last = max(bisect_right(ends, start), done), bisect_left(starts, end)
        if first < last:
            runs.append(f"{first - done}.{last - first}")
            done = last
    digest = _digest_without([word[0] for word in words], _edges(runs))
    return "-".join([f"w{len(words)}", *runs, digest])


def audit_fingerprint(text: str, hidden: Iterable[Range]) -> str:
    """For offsets, which hold only if every character is in its place. review/audit.js makes the same."""
    characters = list(text)
    for start, end in hidden:
        characters[start:end] = "\0" * len(text[start:end])
    return f"c{len(text)}-{_digest(''.join(characters))}"


def digest_in(mark: str) -> str:
    return mark.rpartition("-")[2]


def digest_of_redacted(text: str) -> str:
    """The digest in the fingerprint of a report, from its masked or tagged text."""
    return _digest_without(_WORD.findall(_TAG.sub(PLACEHOLDER, text)), ())


class Recognizer:
    """Tells which of some fingerprints a text has. One of an audit comes with the ranges that it hides."""

    def __init__(self, marks: Iterable[tuple[str, Sequence[Range]]]) -> None:
        self._by_words: defaultdict[int, dict[str, list[int]]] = defaultdict(dict)
        self._by_length: defaultdict[int, set[tuple[Range, ...]]] = defaultdict(set)
        self._wanted: set[str] = set()
        for mark, hidden in marks:
            self._wanted.add(mark)
            size, *runs, _ = mark[1:].split("-")
            if mark.startswith("w"):
                self._by_words[int(size)][mark.rpartition("-")[0]] = _edges(runs)
            else:
                self._by_length[int(size)].add(tuple(hidden))

    def __call__(self, text: str) -> set[str]:
        return self._wanted.intersection(self._possible(text))

    def _possible(self, text: str) -> Iterator[str]:
        words = _WORD.findall(text) if self._by_words else []
        for shape, edges in self._by_words.get(len(words), {}).items():
            yield f"{shape}-{_digest_without(words, edges)}"
        for hidden in self._by_length.get(len(text), ()):
            yield audit_fingerprint(text, hidden)


def _edges(runs: Sequence[str]) -> list[int]:
    return list(accumulate(int(number) for run in runs for number in run.split(".")))


def _digest_without(words: Sequence[str], edges: Sequence[int]) -> str:
    bounds = [0, *edges, len(words)]
    shown = " ".join(" ".join(words[a:b]) for a, b in zip(bounds[::2], bounds[1::2], strict=True) if a < b)
    if PLACEHOLDER in shown:
        shown = " ".join([word for word in shown.split(" ") if PLACEHOLDER not in word])
    return _digest(shown)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
