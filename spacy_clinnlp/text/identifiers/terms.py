"""Words that the user says to mask or to leave."""

import re
from collections.abc import Iterable, Iterator
from hashlib import blake2b

from spacy_clinnlp.text.identifiers.lexicon import fold
from spacy_clinnlp.text.identifiers.marks import ALPHA, UNIT
from spacy_clinnlp.text.identifiers.merging import reads_as_name
from spacy_clinnlp.text.identifiers.sheet import Sheet
from spacy_clinnlp.words import Words

_PIECE = re.compile(r"[^\W\d_]+|\d+")
_NOT_NAMES = frozenset({"mr", "mrs", "ms", "dr", "md", "jr", "sr"})
_LONGEST_KNOWN = 200
_KNOWN = "known identifier"


def _pieces(text: str) -> list[str]:
    """Runs of letters or digits: the form in which terms are compared, whatever their punctuation."""
    return _PIECE.findall(fold(text))


def _digest(pieces: str) -> str:
    return blake2b(pieces.encode(errors="replace"), digest_size=8, person=b"clinnlp").hexdigest()


class TermList:
    """Terms kept as digests, so that a saved pipeline does not spell them out."""

    def __init__(self) -> None:
        self.whole: set[str] = set()
        self.beginnings: set[str] = set()

    def digests(self) -> dict[str, list[str]]:
        return {"whole": sorted(self.whole), "beginnings": sorted(self.beginnings)}

    def add_digests(self, digests: dict[str, list[str]]) -> None:
        self.whole.update(digests["whole"])
        self.beginnings.update(digests["beginnings"])

    def add(self, terms: Iterable[str]) -> None:
        for term in terms:
            pieces = _pieces(term)
            if not pieces:
                raise ValueError("a term must have a letter or a digit")
            self.whole.add(_digest(" ".join(pieces)))
            self.beginnings.update(_digest(" ".join(pieces[:size])) for size in range(1, len(pieces)))

    def matches(self, words: Words) -> Iterator[tuple[int, int]]:
        """Each range of words that spells a term."""
        spelt = [(i, " ".join(pieces)) for i, word in enumerate(words.lower) if (pieces := _pieces(word))]
        for position, (start, phrase) in enumerate(spelt):
            while True:
                digest = _digest(phrase)
                if digest in self.whole:
                    yield start, spelt[position][0] + 1
                position += 1
                if digest not in self.beginnings or position == len(spelt):
                    break
                phrase += " " + spelt[position][1]


def find_known(sheet: Sheet, known: Iterable[str]) -> None:
    """Take what the user knows of this text's patient: each value whole, and each word of a name."""
    names: set[str] = set()
    bare = ["".join(_pieces(word)) for word in sheet.words.lower]
    for value in known:
        pieces = _pieces(value[:_LONGEST_KNOWN])
        if any(map(str.isdecimal, pieces)):
            _find_known_code(sheet, bare, "".join(pieces))
        elif pieces:
            names.update(piece for piece in pieces if len(piece) > 1 and piece not in _NOT_NAMES)
            names.add("".join(pieces))
    hits = {i for i, word in enumerate(bare) if word in names and len(word) > 1}
    for i in sorted(hits):
        is_beside = not hits.isdisjoint((i - 1, i + 1)) or any(
            j in hits and not sheet.marks[(i + j) // 2] & ALPHA for j in (i - 2, i + 2)
        )
        if is_beside or reads_as_name(sheet, i):
            sheet.take(i, i + 1, "name", _KNOWN)


def _find_known_code(sheet: Sheet, bare: list[str], code: str) -> None:
    """A number matches with any punctuation, and without the leading zeros that spreadsheets drop."""
    code = code.lstrip("0") or code
    for start, word in enumerate(bare):
        if len(code) >= 5 and code in word:
            sheet.take(start, start + 1, "id", _KNOWN)
        elif word and code.startswith(spelt := word.lstrip("0")):
            end = start + 1
            while spelt != code and end < sheet.size and end - start < 30 and code.startswith(spelt):
                spelt = (spelt + bare[end]).lstrip("0")
                end += 1
            is_quantity = len(code) < 5 and (sheet.marks[end] & UNIT or "." in sheet.lower[start])
            if spelt == code and not is_quantity:
                sheet.take(start, end, "id", _KNOWN)
