"""When a word such as "T2" is a spinal level."""

from spacy_clinnlp.text.findings.found import Found
from spacy_clinnlp.text.findings.kinds import Kind
from spacy_clinnlp.text.findings.surroundings import Surroundings
from spacy_clinnlp.text.findings.terms import Term
from spacy_clinnlp.text.grammar.classes import MARK, PREPOSITION, SEPARATOR, VERB
from spacy_clinnlp.text.grammar.parse import Phrase


def is_vertebra(around: Surroundings, level: Phrase[Term], found: Found) -> bool:
    """ "T2" is a vertebra in "fracture of T2", a sequence in "T2 bright lesion", and elsewhere a stage."""
    parse, start, end = around.parse, level.start, level.end
    names = parse.lower[start:end:2]
    if not parse.roles["doubtful_level"].issuperset(names):
        return True
    following = [one.meaning for one in parse.phrases(around.vocabulary, end, min(end + 1, len(parse.lower)))]
    if following and _is_spinal_term(following[0]):
        return True
    is_spine = _is_spinal(found.kind) or any(
        "spine" in part.within for part in around.region(found.piece.sentence)
    )
    if not is_spine or not parse.roles["sequence"].issuperset(names):
        return is_spine
    is_last = parse.word(end) in ("", ".", "level") or parse.classes[end] & (
        MARK | SEPARATOR | VERB | PREPOSITION
    )
    is_led = parse.word(start - 1) in ("at", "of", "involving", "through") or parse.word(end) == ":"
    return bool(is_led and is_last and parse.word(end) not in ("-", "/"))


def _is_spinal(kind: Kind | None) -> bool:
    return kind is not None and any(one.home and "spine" in one.home.within for one in (kind, *kind.refiners))


def _is_spinal_term(term: Term) -> bool:
    return _is_spinal(term.kind) or (
        not term.level and any("spine" in one.part.within for one in term.senses)
    )
