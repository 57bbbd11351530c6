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

_NO_NOUN = (
    TERM | ADVERB | DEFINITE | FILLER | LOCATOR | MARK | MEASURED | NUMBER | PREDICATE | PREPOSITION | SIGHTING
    | SUBJECT | TRIGGER | VERB
)  # fmt: skip
_ADJECTIVE_ENDINGS = ("ed", "ic", "ous", "ive", "al")


def has_other_noun(parse: Parse, start: int, end: int) -> bool:
    """Whether some words speak of a thing of their own. "Now 8 mm in diameter" does not."""
    lower, classes, plain = (
        parse.lower,
        parse.classes,
        parse.vocabularies["findings"].words_by_role["measure"],
    )
    return any(
        not classes[i] & _NO_NOUN
        and lower[i] not in plain
        and len(lower[i]) > 1
        and not lower[i].endswith("ly")
        for i in range(start, end)
    )


def is_adjective(parse: Parse, end: int) -> bool:
    """Whether the finding that ends here is named by an adjective or participle: "calcified"."""
    return parse.lower[end - 1].endswith(_ADJECTIVE_ENDINGS)


def is_noun(phrase: Phrase[Term]) -> bool:
    """Whether a phrase is a finding wherever it stands."""
    kind = phrase.meaning.kind
    return kind is not None and not kind.rule.describes


def findings_of(parse: Parse, groups: Sequence[Group], position: int) -> Sequence[Phrase[Term]]:
    """The heads of a group that are findings, or are states that wait for their part."""
    group = groups[position]
    heads: Sequence[Phrase[Term]] = group.heads
    if len(heads) > 1 or not is_noun(heads[0]):
        # "Large irregular mass" is one finding, and so is "large irregular area".
        described = [head for head in heads if head.meaning.kind]
        heads = [head for head in heads if is_noun(head)] or described[-1:]
        heads = heads or [head for head in group.heads if _stands_alone(parse, group, head)][-1:]
    following = groups[position + 1] if position + 1 < len(groups) else None
    if heads and (group.normal is not None or (following and following.normal is not None)):
        return [head for head in heads if not _is_called_normal(parse, group, head, following)]
    return heads


def _stands_alone(parse: Parse, group: Group, state: Phrase[Term]) -> bool:
    """A state is said of a part in "prominent hila" and "is prominent", but not in "a prominent loop"."""
    end = state.end
    if parse.classes_in(end, group.end) & PART:
        last_part = max(part.end for part in (*group.details.parts, state))
        return not has_other_noun(parse, last_part, group.end) or _is_remark(parse, last_part)
    return (
        end == group.end
        or _is_remark(parse, end)
        or (not has_other_noun(parse, end, end + 1) and not parse.classes[end] & FILLER)
    )


def _is_remark(parse: Parse, i: int) -> bool:
    return bool(parse.classes[i] & (MARK | SIGHTING | PREDICATE | LOCATOR | PREPOSITION | CUE))


def _is_called_normal(parse: Parse, group: Group, head: Phrase[Term], following: Group | None) -> bool:
    """ "Normal kyphosis" and "the density is normal" are no findings. A stent is one even so."""
    kind = head.meaning.kind
    if kind and (kind.is_device or kind.rule.critical or SURGERY in kind.ancestors):
        return False
    if group.normal is not None:
        start, end = sorted((group.normal, head.start))
        between = parse.classes[start + 1 : end]
        if group.normal < head.start:
            is_predicate = parse.classes[group.normal - 1] & PART and group.normal > group.start
            return not is_predicate and all(own & PART and not own & FINDING for own in between)
        return group.normal == head.end == group.end - 1 and group.lead not in (PLACE,)
    is_subject = group.lead == "" and head.end == group.end
    return (
        is_subject
        and following is not None
        and following.lead in (SAID, PLACE)
        and not following.heads
        and not following.details.parts
    )
