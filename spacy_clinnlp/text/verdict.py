"""Whether a sentence has earned the word "normal".

No lexicon lists every disease, but normal reports use few words. So a sentence passes only if all that it
affirms is made of those words, and says of each part of the body that it is normal.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from spacy_clinnlp.rules.schemas import VerdictRule
from spacy_clinnlp.text.scanner import Scanner, spellings
from spacy_clinnlp.text.words import Words

# Each word becomes one letter, so that a sentence can be judged with string operations.
NORMAL, STEADY, ANATOMY, PROCEDURE, FILLER, ALARM, LINK, VERB = "nsapf!|v"
UNKNOWN, LIST_MARK, CUE, DENIED, SUPPOSED, FINDING, RULED_OUT = "?,cdhxr"
_LETTERS = {
    "normal": NORMAL, "steady": STEADY, "anatomy": ANATOMY, "procedure": PROCEDURE,
    "filler": FILLER, "alarm": ALARM, "link": LINK, "verb": VERB,
}  # fmt: skip
_LIST_MARKS = (",", "and", "or", "&", "/")
_CHANGES = ("change", "changes", "changed", "increase", "decrease", "improvement", "progression", "worsening")


class _Letters(dict[str, str]):
    """The letter of each word. A word that no rule lists is classed by its shape, and not kept."""

    endings: tuple[str, ...] = ()

    def __missing__(self, word: str) -> str:
        if not word[0].isalpha() or (len(word) == 1 and word.isascii()) or "xxxx" in word:
            return FILLER
        return ALARM if word.endswith(self.endings) else UNKNOWN


class Vocabulary:
    """Turns words into letters.

    >>> from spacy_clinnlp.rules.loader import shipped_rules
    >>> vocabulary = Vocabulary(shipped_rules("verdict", VerdictRule))
    >>> "".join(vocabulary.letters(["the", "lungs", "are", "clear"])[0])
    'favn'
    """

    def __init__(self, rules: Mapping[str, VerdictRule]) -> None:
        self._words = _Letters(dict.fromkeys(_LIST_MARKS, LIST_MARK) | dict.fromkeys(".:()-", FILLER))
        self._phrases: Scanner[VerdictRule] = Scanner()
        for rule in rules.values():
            for phrase in (phrase for pattern in rule.phrases for phrase in spellings(pattern)):
                if rule.role == "ending":
                    self._words.endings += (phrase[0],)
                elif len(phrase) == 1 and not rule.rules_out:
                    self._words[phrase[0]] = _LETTERS[rule.role]
                else:
                    self._phrases.add(phrase, rule)

    def letters(self, lower: list[str]) -> tuple[list[str], list[tuple[int, int, tuple[str, ...]]]]:
        """A letter for each word, and the phrases that rule findings out, with their labels."""
        letters = list(map(self._words.__getitem__, lower))
        ruled_out = []
        for start, end, rule in self._phrases.scan(lower):
            letters[start:end] = _LETTERS[rule.role] * (end - start)
            if rule.rules_out:
                ruled_out.append((start, end, rule.rules_out))
        return letters, ruled_out


def is_recognized(sentence: str) -> bool:
    """Whether a sentence, given as letters, states nothing but what is normal, denied or procedure."""
    if ALARM in sentence:
        return False
    return all(_is_recognized_clause(clause) for clause in sentence.split(LINK))


def _is_recognized_clause(clause: str) -> bool:
    if UNKNOWN in clause:
        # An unfamiliar part of the body may be the subject of "is normal", alone or last in a list.
        subject, verb, rest = clause.partition(VERB)
        if (
            UNKNOWN in rest
            or not verb
            or NORMAL not in rest.split(LIST_MARK)[0]
            or subject.count(UNKNOWN) > 2
        ):
            return False
        if subject.count(LIST_MARK) == 1 and ANATOMY not in subject.split(LIST_MARK)[0]:
            return False
    # "The stomach is in the chest" has only familiar words, but does not call anything normal.
    return ANATOMY not in clause or any(
        letter in clause for letter in (NORMAL, STEADY, CUE, PROCEDURE, FINDING, SUPPOSED, RULED_OUT)
    )


def looks_clinical(sentence: str) -> bool:
    """Whether a sentence outside the findings says something unfamiliar about the body."""
    return ALARM in sentence or (UNKNOWN in sentence and ANATOMY in sentence and PROCEDURE not in sentence)


def mark(letters: list[str], start: int, end: int, letter: str) -> None:
    letters[start:end] = letter * (end - start)


def mark_scopes(words: Words, letters: list[str], scopes: Iterable[Sequence[Any]]) -> list[tuple[int, int]]:
    """Mark what is denied or only supposed. Returns the places where normality itself is denied or doubted."""
    doubted = []
    marks = []
    for first, last, cue_first, cue_last, flag in scopes:
        start, end = words.covering(first, last)
        cue_start, cue_end = words.covering(cue_first, cue_last)
        covered = "".join(letters[start:end])
        if flag == "is_negated":
            is_about_disease = UNKNOWN in covered or ALARM in covered
            # "The lung is not clear" and "the left clavicle is absent".
            is_missing = ANATOMY in covered and (cue_start >= end or covered.strip(FILLER + ANATOMY) == "")
            if not is_about_disease and (NORMAL in covered or is_missing):
                doubted.append((start, end))
            is_mere_change = words.lower[end - 1] in _CHANGES or words.lower[start] == "new"
            marks += (start, end, STEADY if is_mere_change else DENIED), (cue_start, cue_end, CUE)
        elif flag in ("is_hypothetical", "is_family"):
            # What "if the mass grows" supposes is the growth. The mass is there.
            if not any(word == "the" for word in words.lower[start:end]) or ALARM not in covered:
                marks += (start, end, SUPPOSED), (cue_start, cue_end, SUPPOSED)
        else:
            marks.append((cue_start, cue_end, FILLER))
    for start, end, letter in marks:
        mark(letters, start, end, letter)
    return doubted
