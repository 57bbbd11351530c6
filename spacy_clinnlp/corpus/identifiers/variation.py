"""Makes a new text of a passage: other identifiers and eponyms, another case, another layout."""

import random
import re
from collections.abc import Callable, Sequence
from string import ascii_lowercase, ascii_uppercase

from spacy_clinnlp.corpus.identifiers.invention import Inventor
from spacy_clinnlp.corpus.identifiers.marked import Passage, Piece
from spacy_clinnlp.rules.identifiers import KINDS
from spacy_clinnlp.text.identifiers.features import same_case
from spacy_clinnlp.text.identifiers.lexicon import (
    CLINICAL_USE,
    GIVEN,
    MEDICAL,
    REGION,
    SURNAME,
    SURNAME_RANK,
    WORD,
)
from spacy_clinnlp.text.identifiers.marks import ANY_ROLE, EPONYM_HEAD, ROLES, Marker

_CAPITALISED = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{3,}(?='?s? ?(\w*))")
_ABBREVIATION = re.compile(r"\b[A-Z]{2,5}\b(?![:']| [A-Z]{2})(?<![A-Z] [A-Z]{2})")
_LOWER_WORD = re.compile(r"\b[a-z]{4,}\b")
_SPACE = re.compile(" ")
_PUNCTUATION = re.compile(r"[.,:;()](?=\s|\Z)")
_SEPARATORS = ("\t", " | ", ":\n", "    ", " - ", ":", " ", " = ", " ...... ", ":\t", " : ", '": "')


class Varier:
    def __init__(
        self, passages: Sequence[Passage], marker: Marker, chance: random.Random, towns: Sequence[str] = ()
    ) -> None:
        self._marks, self._chance = marker.of, chance
        self.inventor = Inventor(passages, marker, chance, towns)
        between = (piece.text for passage in passages for piece in passage if not piece.kind)
        words = {match[0] for text in between for match in _CAPITALISED.finditer(text)}
        self._terms = sorted(word for word in words if self._is_term(word))

    def _is_term(self, word: str) -> bool:
        """An eponym or a brand."""
        return not self._marks[word] & (WORD | REGION | ANY_ROLE & ~ROLES["medical"])

    def vary(self, passage: Passage) -> Passage:
        chance = self._chance
        known: dict[str, str] = {}
        if chance.random() < 0.9:
            passage = [
                Piece(self.inventor.invent(text, kind, known) if kind in KINDS else self._between(text), kind)
                for text, kind in passage
            ]
        return self.reshape(self.roughen(passage))

    def roughen(self, passage: Passage) -> Passage:
        """Real text has abbreviations, slips and stray capitals that no lexicon lists. None is a name."""
        if self._chance.random() < 0.4:
            return passage
        if not any(text.isupper() and len(text) > 30 for text, _ in passage):
            passage = _changed(passage, lambda text: _ABBREVIATION.sub(self._other_abbreviation, text))
        return _changed(passage, lambda text: _LOWER_WORD.sub(self._other_spelling, text))

    def _other_abbreviation(self, match: re.Match[str]) -> str:
        if self._chance.random() < 0.65 or self._marks[match[0]] & ANY_ROLE & ~ROLES["medical"]:
            return match[0]
        return "".join(self._chance.choices(ascii_uppercase, k=self._chance.randint(2, 5)))

    def _other_spelling(self, match: re.Match[str]) -> str:
        word, draw = match[0], self._chance.random()
        marks = self._marks[word]
        if draw > 0.2 or marks & ANY_ROLE:
            return word
        if draw < 0.02 and len(word) > 5:
            at = self._chance.randrange(1, len(word) - 1)
            slips = "", word[at] * 2, self._chance.choice(ascii_lowercase)
            return word[:at] + self._chance.choice(slips) + word[at + 1 :]
        if draw < 0.06 and not (marks & (GIVEN | SURNAME) or SURNAME_RANK.of(marks)):
            return word.title()
        is_everyday = marks & WORD and not marks & MEDICAL and CLINICAL_USE.of(marks) < 3
        return self.inventor.everyday_word() if is_everyday and not word.endswith(("ed", "ing")) else word

    def reshape(self, passage: Passage) -> Passage:
        """The same words, perhaps in another layout or case."""
        chance = self._chance
        draw = chance.random()
        if draw < 0.12:
            passage = _changed(passage, lambda text: text.replace(": ", chance.choice(_SEPARATORS)))
        elif draw < 0.22:
            passage = _changed(passage, self._wrapped, everywhere=True)
        elif draw < 0.28:
            passage = _changed(passage, lambda text: text.replace("\n", chance.choice((" ", "  ", "\n\n"))))
        elif draw < 0.35:
            passage = _changed(passage, lambda text: _PUNCTUATION.sub("", text))
        elif draw < 0.45:
            passage = _changed(passage, lambda text: text.replace(". ", ".\n"))
        return self._recased(passage)

    def _recased(self, passage: Passage) -> Passage:
        draw = self._chance.random()
        if draw < 0.38:
            return _changed(passage, str.lower if draw < 0.2 else str.upper, everywhere=True)
        if draw < 0.4:
            return _changed(passage, str.title, everywhere=True)
        if draw < 0.47:
            case = str.upper if draw < 0.44 else str.lower
            return [Piece(case(text) if kind in KINDS else text, kind) for text, kind in passage]
        return passage

    def _wrapped(self, text: str) -> str:
        return _SPACE.sub(lambda _: "\n" if self._chance.random() < 0.11 else " ", text)

    def _between(self, text: str) -> str:
        return _CAPITALISED.sub(self._other_term, text)

    def _other_term(self, match: re.Match[str]) -> str:
        """Any name can be an eponym before "sign" or "catheter"."""
        if self._chance.random() < 0.6 or not self._is_term(match[0]):
            return match[0]
        if match[1] and self._marks[match[1]] & EPONYM_HEAD and self._chance.random() < 0.6:
            return same_case(self.inventor.surname(), match[0])
        return self._chance.choice(self._terms)


def _changed(passage: Passage, change: Callable[[str], str], *, everywhere: bool = False) -> Passage:
    return [Piece(change(text) if everywhere or not kind else text, kind) for text, kind in passage]
