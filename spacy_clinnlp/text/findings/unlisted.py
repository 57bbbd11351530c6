"""Findings that no phrase names: a word that stands where only a finding would, or a part's measurement."""

from collections.abc import Sequence

from spacy_clinnlp.text.findings.found import Found, Piece
from spacy_clinnlp.text.findings.groups import (
    CAUSE,
    NEAR,
    PLACE,
    READING,
    SAID,
    WITH,
    Details,
    Group,
    is_adjective,
)
from spacy_clinnlp.text.findings.kinds import OTHER_FINDING, Kinds
from spacy_clinnlp.text.findings.surroundings import Surroundings
from spacy_clinnlp.text.findings.terms import TERM, Term
from spacy_clinnlp.text.grammar.classes import (
    ADVICE,
    DENIED,
    FINDING,
    MARK,
    MEASURED,
    NUMBER,
    PART,
    PREDICATE,
    SIGHTING,
    SUPPOSED,
    UNKNOWN,
)
from spacy_clinnlp.text.grammar.parse import Parse, Phrase, Sentence

_SHORTEST_WORD = 4
_TRAILING = SIGHTING | MARK | MEASURED


def heads_of(
    around: Surroundings, kinds: Kinds, piece: Piece, index: int, setting: Details | None
) -> Sequence[Phrase[Term]]:
    """An unlisted noun that its company shows to be a finding: "mild crinkling of the skin"."""
    parse, group = around.parse, piece.groups[index]
    i = group.end - 1
    while i > group.start and parse.classes[i] & _TRAILING:
        i -= 1
    if i < group.start:
        return ()
    is_thing = parse.lower[i] in parse.roles["thing"]
    if not (is_thing or (parse.classes[i] & UNKNOWN and _is_candidate(parse, parse.lower[i]))):
        return ()
    following = piece.groups[index + 1] if index + 1 < len(piece.groups) else None
    # In "a small rind of consolidation" the finding is still to come.
    if (following and following.heads and following.lead in (PLACE, SAID, NEAR)) or piece.says_normal:
        return ()
    if is_thing:
        is_finding = bool(
            group.sizes or (following and following.lead == SAID and following.sizes)
        ) and group.lead in ("", SAID)
    else:
        is_finding = _is_in_frame(
            parse, piece, group, following, i, is_placed=bool(piece.clause.classes & PART or setting)
        )
    other = kinds.by_name.get(OTHER_FINDING)
    if not (is_finding and other and around.states_findings(piece.sentence)) or piece.clause.classes & (
        ADVICE | SUPPOSED
    ):
        return ()
    return (Phrase(i, i + 1, Term(TERM | FINDING, other, is_noun=True)),)


def has_candidate(parse: Parse, sentence: Sentence) -> bool:
    """A quick test of a whole sentence. One with a number may also give a size."""
    if sentence.classes & NUMBER:
        return True
    unknown = parse.having(UNKNOWN, sentence.start, sentence.end)
    return any(_is_candidate(parse, parse.lower[i]) for i in unknown)


def _is_candidate(parse: Parse, word: str) -> bool:
    is_word = len(word) >= _SHORTEST_WORD and word.isalpha() and word.isascii() and "xxxx" not in word
    return is_word and not (
        word.endswith("ly") or word in parse.roles["plain"] or word in parse.roles["measure"]
    )


def _is_in_frame(
    parse: Parse, piece: Piece, group: Group, following: Group | None, i: int, *, is_placed: bool
) -> bool:
    """Whether an unknown word stands as a finding does."""
    first, clause = piece.groups[0], piece.clause
    if is_adjective(parse, i + 1):
        # "The tendon is ragged."
        is_predicate = group.lead == SAID and piece.groups[1:] == [group] and not group.has_article
        return is_predicate and first.names_part and not first.heads and parse.lower[i].endswith("ed")
    if group.lead == READING:
        # "A cystic lesion, consistent with a ranula."
        return is_placed or bool(clause.classes & FINDING)
    if not is_placed or group.lead not in ("", SAID, WITH, CAUSE):
        return False
    if (
        group.severity
        or group.acuity
        or (group.sizes and group.sizes[0].start < i)
        or (group.percent and parse.lower[i - 1] == "%")
    ):
        return True
    if parse.classes[i] & DENIED:
        return bool(clause.classes & FINDING)
    # "There is labral puckering", and "Puckering of the labrum."
    is_of_part = parse.classes[i - 1] & PART or (following and following.parts and parse.word(i + 1) == "of")
    if (
        not is_of_part
        or first.heads
        or clause.classes & (PREDICATE | MEASURED)
        or (group.has_article and parse.lower[group.start] == "the")
    ):
        return False
    if clause.verb is None:
        return (
            group is first
            and len(parse.sentences[piece.sentence].items) == 1
            and parse.word(clause.end) == "."
            and i + 1 == group.end
        )
    return parse.lower[clause.start] == "there" or (
        group is first and bool(parse.classes_in(clause.verb, clause.verb + 3) & SIGHTING)
    )


def measured(kinds: Kinds, piece: Piece, details: Details, setting: Details | None) -> Found | None:
    """The finding that a part's size shows: "the abdominal aorta measures 5.8 cm"."""
    phrases = details.parts or (setting.parts if setting else ())
    size, part = details.sizes[0], phrases[0].meaning.part if phrases else None
    if part is None or piece.says_normal or any(phrase.meaning.is_portion for phrase in phrases):
        return None
    shortest = size.largest if size.is_range else min(size.values)
    for rule, kind in kinds.measures:
        is_at_site = part.name in rule.sites if rule.whole else not part.within.isdisjoint(rule.sites)
        if is_at_site and rule.fits({"size_mm": size.largest if rule.role == "longest" else shortest}):
            named = details.parts[0] if details.parts else size
            start, end = min(named.start, size.start), max(named.end, size.end)
            return Found(start, end, kind, (), details, piece, setting, is_elided=True)
    return None
