"""Passages: a sentence, with the answer or list that follows it if it ends in a colon or a question."""

from spacy_clinnlp.text.sentences import BULLETS
from spacy_clinnlp.words import Words

ANSWER_MARKS = frozenset([":", "-", "–", "?", "="])
_LONGEST_BARE_ITEM = 8


def passage_starts(words: Words, bounds: list[int]) -> list[int]:
    """The first sentence of each passage, and then the number of sentences.

    `bounds` holds the first word of each sentence, and then the number of words.

    >>> passage_starts(Words("Denies:\\n- fever\\n- cough\\n\\nSeen today."), [0, 2, 4, 6, 9])
    [0, 3, 4]
    """
    lower = words.lower
    if ANSWER_MARKS.isdisjoint([lower[start - 1] for start in bounds[1:-1]]):
        return list(range(len(bounds)))
    starts = [0]
    first_item = 0
    for sentence in range(1, len(bounds) - 1):
        start, end = bounds[sentence], bounds[sentence + 1]
        if lower[end - 1] in ANSWER_MARKS and end < len(lower):
            first_item = 0
        elif lower[start - 1] in ANSWER_MARKS:
            first_item = start
        elif first_item and not _continues_list(words, first_item, start):
            first_item = 0
        if not first_item:
            starts.append(sentence)
    return [*starts, len(bounds) - 1]


def _continues_list(words: Words, first_item: int, start: int) -> bool:
    """Whether a line is one more item of a list. Its items are spaced alike."""
    lower = words.lower
    if not 0 < words.gap(start).count("\n") <= max(words.gap(first_item).count("\n"), 1):
        return False
    if lower[start] in BULLETS or lower[start] == "[" or lower[start].isdigit():
        return True
    line = words.text[words.starts[start] : words.starts[start] + 100].partition("\n")[0]
    is_short = len(line.split()) <= _LONGEST_BARE_ITEM and ":" not in line
    return is_short and lower[first_item].isalpha() and lower[start - 1] != "."
