"""Each word of a report as one letter for its part, so that a sentence can be judged as a short string."""

from collections.abc import Mapping
from functools import partial

from spacy_clinnlp.rules.schemas import VerdictRule
from spacy_clinnlp.text.memo import WordTable
from spacy_clinnlp.text.scanner import Scanner, spellings

# From the vocabulary.
NORMAL, FAVOURABLE, STEADY, ANATOMY, PROCEDURE, FILLER, PREPOSITION, ALARM, LINK, VERB = "ngsapfo!|v"
UNKNOWN, LIST_MARK, MASKED, CLERICAL, VITAL, MEASURE, COLON = "?,mkl#:"
# From the findings and the scopes of cues.
FINDING, RULED_OUT, CUE, DENIED, SUPPOSED = "xrcdh"

_BY_ROLE = {
    "normal": NORMAL, "favourable": FAVOURABLE, "steady": STEADY, "anatomy": ANATOMY, "procedure": PROCEDURE,
    "filler": FILLER, "preposition": PREPOSITION, "alarm": ALARM, "link": LINK, "verb": VERB,
    "clerical": CLERICAL, "vital": VITAL, "measure": MEASURE,
}  # fmt: skip
_LIST_MARKS = (",", "and", "or", "&", "/")


def _letter(listed: dict[str, str], endings: tuple[str, ...], word: str) -> str:
    """A word that no rule lists is classed by its shape."""
    if word in listed:
        return listed[word]
    if not word[0].isalpha() or (len(word) == 1 and word.isascii()):
        return FILLER
    return MASKED if "xxxx" in word else ALARM if word.endswith(endings) else UNKNOWN


class Vocabulary:
    """Turns words into letters.

    >>> from spacy_clinnlp.rules.loader import shipped_rules
    >>> vocabulary = Vocabulary(shipped_rules("verdict", VerdictRule))
    >>> "".join(vocabulary.letters(["the", "lungs", "are", "clear"])[0])
    'favn'
    """

    def __init__(self, rules: Mapping[str, VerdictRule]) -> None:
        listed = dict.fromkeys(_LIST_MARKS, LIST_MARK) | {":": COLON}
        self._endings: tuple[str, ...] = ()
        self._phrases: Scanner[tuple[str, tuple[str, ...]]] = Scanner()
        for rule in rules.values():
            for phrase in (phrase for pattern in rule.phrases for phrase in spellings(pattern)):
                if rule.role == "ending":
                    self._endings += (phrase[0],)
                elif len(phrase) == 1 and not rule.rules_out:
                    listed[phrase[0]] = _BY_ROLE[rule.role]
                else:
                    self._phrases.add(phrase, (_BY_ROLE[rule.role], rule.rules_out))
        self._words = WordTable(partial(_letter, listed, self._endings))

    def has_disease_ending(self, word: str) -> bool:
        return word.endswith(self._endings)

    def letters(self, lower: list[str]) -> tuple[list[str], list[tuple[int, int, tuple[str, ...]]]]:
        """A letter for each word, and the phrases that rule findings out, with their labels."""
        letters = list(map(self._words.__getitem__, lower))
        ruled_out = []
        for start, end, (letter, labels) in self._phrases.scan(lower):
            mark(letters, start, end, letter)
            if labels:
                ruled_out.append((start, end, labels))
        return letters, ruled_out


def mark(letters: list[str], start: int, end: int, letter: str) -> None:
    letters[start:end] = letter * (end - start)
