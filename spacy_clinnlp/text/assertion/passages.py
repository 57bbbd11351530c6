"""Passages: a sentence, with the answer or list that follows it if it ends in a colon or a question."""

from spacy_clinnlp.text.sentences import BULLETS
from spacy_clinnlp.words import Words

ANSWER_MARKS = frozenset([":", "-", "–", "?", "="])
_LONGEST_BARE_ITEM = 8


def passage_bounds(words: Words, sentences: list[int]) -> list[int]:
    """The first word of each passage, and then the end of the text.

    >>> passage_bounds(Words("Denies:\\n- fever\\n- cough\\n\\nSeen today."), [0, 2, 4, 6])
    [0, 6, 9]
    """
    lower = words.lower
    bounds = [0]
    first_item = 0
    for start, end in zip(sentences[1:], [*sentences[2:], len(lower)], strict=False):
        if lower[end - 1] in ANSWER_MARKS and end < len(lower):
            first_item = 0
        elif lower[start - 1] in ANSWER_MARKS:
            first_item = start
        elif first_item and not _continues_list(words, first_item, start):
            first_item = 0
        if not first_item:
            bounds.append(start)
    return [*bounds, len(lower)] if lower else bounds


def _continues_list(words: Words, first_item: int, start: int) -> bool:
    lower = words.lower
    if words.gap(start).count("\n") != 1:
        return False
    if lower[start] in BULLETS or lower[start] == "[" or lower[start].isdigit():
        return True
    line = words.text[words.starts[start] : words.starts[start] + 100].partition("\n")[0]
    is_short = len(line.split()) <= _LONGEST_BARE_ITEM and ":" not in line
    return is_short and lower[first_item].isalpha() and lower[start - 1] != "."
