"""Rows of a table that answer yes or no to the words at the head of each column."""

from itertools import pairwise

from spacy_clinnlp.text.grammar.classes import FINDING
from spacy_clinnlp.text.grammar.parse import Sentence
from spacy_clinnlp.text.verdict.denials import DENIED_DISEASE, DENIED_HEALTH
from spacy_clinnlp.text.verdict.sheet import RULED_OUT, Judgement, Sheet
from spacy_clinnlp.text.verdict.vocabulary import APPROVAL, VITAL

_ANSWERS = {"yes": True, "y": True, "no": False, "n": False, "none": False, "absent": False}


class RowJudge:
    """Is shown the rows of one report in order, and remembers the last header."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self._columns: list[int] = []

    def __call__(self, row: Sentence) -> Judgement | None:
        """That of "Popliteal | Yes | No" under "Vein | Compressible | Thrombus". None for any other row."""
        parse = self._sheet.parse
        bars = [i for i in range(row.start, row.end) if parse.lower[i] == "|"]
        cells = [(bar + 1, end) for bar, end in pairwise([row.start - 1, *bars, row.end]) if end > bar + 1]
        if len(cells) < 2:
            return None
        name = cells.pop(0)
        answers = [_ANSWERS.get(" ".join(parse.lower[start:end])) for start, end in cells]
        if set(answers) == {False} and self._sheet.weight_of(*name) & RULED_OUT:
            # "Hydrocele | None | None"
            return None if parse.classes_in(*name) & (APPROVAL | VITAL) else DENIED_DISEASE
        if set(answers) == {None}:
            self._columns = [parse.classes_in(*cell) for cell in cells]
        if None in answers or len(answers) != len(self._columns):
            return None
        for column, is_so in zip(self._columns, answers, strict=True):
            if not column & (APPROVAL | VITAL | FINDING):
                return None
            if is_so == bool(column & FINDING):
                return None if is_so else DENIED_HEALTH
        return DENIED_DISEASE
