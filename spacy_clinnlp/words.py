"""Text cut into words, the same way whichever tokenizer made the Doc."""

import re
from bisect import bisect_left, bisect_right
from itertools import accumulate

from spacy_clinnlp.layout import PADDING

# An export that drops its line ends glues these to the word in front: "CoughFINDINGS:".
_HEADINGS = "addendum|clinical history|comparison|conclusion|finding|history|impression|indication|technique"
_GLUED = rf"(?=[A-Z])(?<!CONTRA)(?<![cC]ontra)(?i:(?:{_HEADINGS})s?):"
# One linear pattern serves the tokenizer, the rules and the algorithms.
WORD = re.compile(
    r"[a-zA-Z][a-z]*+(?![\w'’\u0300-\u036f])|[,:]|\.(?![\d.])"  # the commonest cases first, for speed
    r"|[A-Z]++(?![\w'’:\u0300-\u036f])"
    rf"|[a-zA-Z][a-zA-Z\d]{{1,30}}?(?={_GLUED})"
    r"|[a-zA-Z][a-z]{3,}+(?=[A-Z][a-zA-Z]{3,}+:)"  # "UnremarkableSpleen:"
    r"|(?:[cm]m(?=[xX]\.?\d)|[xX](?:(?<=\d[xX])|(?<=\d [xX]|[cm]m[xX]))(?=\.?\d))"  # "12x8mm", "2 x3.4"
    r"|[^\W\d_][^\W_]*+(?:[\u0300-\u036f]++[^\W_]*+|['’][tT]\b)*+"  # with loose accents; "don't" stays whole
    r"|\d++(?:[.,]\d++)*+"
    r"|['’][sS]\b"
    r"|(?<![\w.])\.\d++"  # ".5 cm"
    r"|\.\.++|[-=_*~#]{2,}+"  # dots and ruled lines
    r"|\S"
)
_split = re.compile(rf"(?=\S)({WORD.pattern})").split


class Words:
    """The words and punctuation marks of a text, without its white space, as parallel lists.

    `cased[i]` is `text[starts[i]:ends[i]]`, and `lower[i]` is its lower case with straight apostrophes.
    `spaces[i]` is what stands in front of it.
    """

    __slots__ = ("cased", "ends", "lower", "spaces", "starts", "text")

    def __init__(self, text: str) -> None:
        parts = _split(text)
        offsets = list(accumulate(map(len, parts)))
        self.text = text
        self.starts: list[int] = offsets[:-1:2]
        self.ends: list[int] = offsets[1::2]
        self.cased: list[str] = parts[1::2]
        self.spaces: list[str] = parts[::2]
        self.lower: list[str] = list(map(str.lower, self.cased))
        if "’" in text:
            self.lower = [word.replace("’", "'") for word in self.lower]

    def covering(self, start: int, end: int) -> tuple[int, int]:
        """The range of words that a range of characters touches."""
        return bisect_right(self.ends, start), bisect_left(self.starts, end)

    def gap(self, i: int) -> str:
        """The white space in front of word `i`, or after the last word."""
        return self.spaces[i].replace(PADDING, "")

    def begins_line(self, i: int) -> bool:
        """Whether word `i` is the first of its line. So is the end of the text."""
        if i == 0 or i >= len(self.starts):
            return True
        return "\n" in self.spaces[i] or "\r" in self.spaces[i]
