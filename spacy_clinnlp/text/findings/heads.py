"""Which words of a group are findings. Others only describe one, or look like one."""

from collections.abc import Sequence

from spacy_clinnlp.text.findings.groups import PLACE, SAID, Group
from spacy_clinnlp.text.findings.kinds import SURGERY
from spacy_clinnlp.text.findings.terms import TERM, Term
from spacy_clinnlp.text.grammar.classes import (
    ADVERB,
    CUE,
    DEFINITE,
    FILLER,
    FINDING,
    LOCATOR,
    MARK,
    MEASURED,
    NUMBER,
    PART,
    PREDICATE,
    PREPOSITION,
    SIGHTING,
    SUBJECT,
    TRIGGER,
    VERB,
)
from spacy_clinnlp.text.grammar.parse import Parse, Phrase

_BEGINS_REMARK = MARK | SIGHTING | PREDICATE | LOCATOR | PREPOSITION | CUE | MEASURED | ADVERB
_NO_NOUN = _BEGINS_REMARK | TERM | DEFINITE | FILLER | NUMBER | SUBJECT | TRIGGER | VERB


def has_other_noun(parse: Parse, start: int, end: int) -> bool:
    """Whether some words speak of a thing of their own. "Now 8 mm in diameter" does not."""
    measures, counts = parse.roles["measure"], parse.roles["count"]
    for i in range(start, end):
        if not parse.classes[i] & _NO_NOUN:
            word = parse.lower[i]
            if not (word in measures or word in counts or len(word) == 1 or word.endswith("ly")):
                return True
    return False


def findings_of(parse: Parse, groups: Sequence[Group], position: int) -> Sequence[Phrase[Term]]:
    """The heads of a group that are findings, or are states that wait for their part."""
    group = groups[position]
    heads: Sequence[Phrase[Term]] = group.heads
    if len(heads) > 1 or not heads[0].meaning.is_noun:
        heads = _strongest(parse, group)
    if heads and (group.normal is not None or groups[-1].normal is not None):
        return _not_called_normal(
            parse, heads, group, groups[position + 1] if group is not groups[-1] else None
        )
    return heads


def _strongest(parse: Parse, group: Group) -> Sequence[Phrase[Term]]:
    """ "Large irregular mass" is one finding, and so is "large irregular area"."""
    heads = group.heads
    return (
        [head for head in heads if head.meaning.is_noun]
        or [head for head in heads if head.meaning.kind][-1:]
        or [head for head in heads if _stands_alone(parse, group, head)][-1:]
    )


def _not_called_normal(
    parse: Parse, heads: Sequence[Phrase[Term]], group: Group, following: Group | None
) -> Sequence[Phrase[Term]]:
    return [head for head in heads if not _is_called_normal(parse, group, head, following)]


def _stands_alone(parse: Parse, group: Group, state: Phrase[Term]) -> bool:
    """A state is said of a part in "prominent hila" and "is prominent", but not in "a prominent loop"."""
    end = max(state.end, group.parts[0].end) if group.parts else state.end
    return (
        end >= group.end
        or bool(parse.classes[end] & _BEGINS_REMARK)
        or parse.lower[end].endswith("ly")
        or (not parse.classes[end] & FILLER and not has_other_noun(parse, end, group.end))
    )


def _is_called_normal(parse: Parse, group: Group, head: Phrase[Term], following: Group | None) -> bool:
    """ "Normal kyphosis" and "the density is normal" are no findings. A stent is one even so."""
    kind = head.meaning.kind
    if kind and (kind.is_device or kind.rule.critical or SURGERY in kind.ancestors):
        return False
    if group.normal is None:
        is_subject = not group.lead and head.end == group.end
        return bool(
            is_subject
            and following
            and following.normal is not None
            and following.lead in (SAID, PLACE)
            and not (following.heads or following.parts)
        )
    if group.normal > head.start:
        return not group.lead and group.normal == head.end == group.end - 1
    # In "heart normal effusion", which has lost its full stop, the word belongs to the heart.
    is_predicate = group.normal > group.start and parse.classes[group.normal - 1] & PART
    between = parse.classes[group.normal + 1 : head.start]
    return not is_predicate and all(own & PART and not own & FINDING for own in between)


def is_degree_of_side(group: Group, groups: Sequence[Group]) -> bool:
    """In "small right" and "a small one on the right", the word says how much of something else there is."""
    term = group.heads[-1].meaning
    if term.kind or not term.severity or (group.lead == SAID and not group.has_article):
        return False
    return any(one.side for one in groups) and not any(one.parts for one in groups)
