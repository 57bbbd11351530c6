"""The parts of the body that some words name."""

from collections.abc import Iterator

from spacy_clinnlp.rules.anatomy import Part, load_anatomy
from spacy_clinnlp.text.grammar.classes import LEVEL, PART
from spacy_clinnlp.text.grammar.parse import Parse

# A gland or an artery is the whole of the part that was named before it.
WHOLE_PARTS = frozenset(["artery", "blood vessel", "gland", "lumen", "organ", "portion", "segment", "vein"])


def is_placed(part: Part) -> bool:
    """False of what could be anywhere, such as a wall."""
    return bool(part.region) or (part.name not in WHOLE_PARTS and "portion" not in part.within)


def parts_in(parse: Parse, start: int, end: int) -> Iterator[tuple[int, Part]]:
    """The parts that a range of words names, each with its first word."""
    if "findings" not in parse.vocabularies:
        return
    anatomy = load_anatomy()
    phrases = [
        (phrase.start, phrase.meaning.senses)
        for phrase in parse.phrases(parse.vocabularies["findings"], start, end)
        if phrase.meaning.classes & PART and not phrase.meaning.classes & LEVEL
    ]
    plain = [senses[0].part for _, senses in phrases if len(senses) == 1]
    for i, senses in phrases:
        if sense := senses[0] if len(senses) == 1 else anatomy.choose(senses, plain):
            yield i, sense.part
