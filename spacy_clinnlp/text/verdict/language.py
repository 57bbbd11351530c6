"""Whether a report is in another language. Terse English has few small words, so their lack is no sign."""

from spacy_clinnlp.text.grammar.classes import PREPOSITION, VERB
from spacy_clinnlp.text.verdict.sheet import AFFIRMED, Sheet

_FEWEST_SIGNS = 2
_LAST_LATIN_LETTER = "\u024f"


def is_foreign(sheet: Sheet) -> bool:
    """True if more of its small words are another language's than English, or its script is another."""
    lower, foreign = sheet.lower, sheet.parse.vocabularies["verdict"].words_by_role["foreign"]
    if foreign.isdisjoint(lower) and sheet.parse.words.text.isascii():
        return False
    if sheet.weight_of(0, len(lower)) & AFFIRMED:
        return False
    other_script = sum(len(word) for word in lower if word[0] > _LAST_LATIN_LETTER and word[0].isalpha())
    if other_script * 2 > sum(map(len, lower)):
        return True
    english = sum(bool(own & (VERB | PREPOSITION)) for own in sheet.classes)
    return (
        len(foreign.intersection(lower)) >= _FEWEST_SIGNS and sum(map(foreign.__contains__, lower)) > english
    )
