"""Words that speak of a finding without naming it: "small on the left", "It measures 8 mm"."""

from collections.abc import Sequence

from spacy_clinnlp.text.findings.found import Found, Listed
from spacy_clinnlp.text.findings.groups import PLACE, TIP, Details, Group
from spacy_clinnlp.text.findings.heads import has_other_noun
from spacy_clinnlp.text.grammar.classes import CUE, DENIED, FINDING, NUMBER, PART, SIGHTING
from spacy_clinnlp.text.grammar.parse import Clause, Parse, Sentence
from spacy_clinnlp.text.sentences import BULLETS

_OPENING = 3
_LONGEST_TEMPLATE = 120


def is_sequel(parse: Parse, sentence: Sentence, found: Found) -> bool:
    """Whether a sentence goes on about the last finding: by a pronoun, or as a line of its template."""
    lower, roles, start = parse.lower, parse.vocabularies["findings"].words_by_role, sentence.start
    if start - found.end > _LONGEST_TEMPLATE:
        return False
    if sentence.body > start:
        label = lower[start : sentence.body]
        return (
            not roles["field"].isdisjoint(label) and not parse.classes_in(start, sentence.body) & PART
        ) or (
            _is_title_line(parse, found)
            and not parse.classes_in(start, sentence.body) & (PART | FINDING)
            and not label[0].isupper()
            and not parse.words.cased[start].isupper()
        )
    if lower[start] in BULLETS or lower[start - 1] == ":":
        return _is_title_line(parse, found) or found.is_elided
    opening = lower[start : min(start + _OPENING, sentence.end)]
    if opening[0] in roles["pronoun"] or not roles["member"].isdisjoint(opening):
        return not parse.classes[found.end - 1] & DENIED
    has_subject = sentence.classes & PART and parse.classes_in(start, start + _OPENING) & PART
    is_about_it = sentence.classes & NUMBER and not roles["measure"].isdisjoint(opening) and not has_subject
    return bool(is_about_it or (found.kind and found.kind.is_device and not roles["end"].isdisjoint(opening)))


def _is_title_line(parse: Parse, found: Found) -> bool:
    """Whether a finding heads a template: "Nodule 1:", "Nodules:"."""
    line = parse.sentences[found.sentence]
    return line.end - line.start <= 6 and parse.lower[line.end - 1] != "."


def elided(
    parse: Parse, model: Found, rest: Listed, groups: Sequence[Group], sentence: int, clause: Clause
) -> Found | None:
    """The finding of an item that leaves its noun out, if it is another than the `model` before it."""
    details, words = rest.details, parse.lower[rest.start : rest.end]
    roles = parse.vocabularies["findings"].words_by_role
    if (model.kind is None and not model.states) or any(
        group.normal is not None or group.lead == TIP for group in groups
    ):
        return None
    is_denied = bool(parse.classes[model.end - 1] & DENIED)
    is_another = not roles["another"].isdisjoint(words) or (is_denied and "one" in words)
    is_stated = (
        details.has_degree or details.change or "one" in words or (is_denied and _affirms(parse, rest))
    )
    if not (is_another and (details.has_place or details.has_degree)) and not (
        is_stated and _is_elsewhere(model, details, is_denied=is_denied)
    ):
        return None
    if (
        has_other_noun(parse, rest.start, rest.end) and not (is_another and details.sizes)
    ) or _has_own_subject(model, groups):
        return None
    if not is_another and not roles["member"].isdisjoint(words):
        return None
    if parse.classes_in(rest.start, rest.end) & CUE and not (details.change or details.has_degree):
        return None
    start, end = (details.sizes[0].start, details.sizes[0].end) if details.sizes else (rest.start, rest.end)
    # It is the same thing in the same organ, and has a side and a spot of its own.
    kept = tuple(
        part
        for part in model.details.parts
        if not (details.parts and part.meaning.part and part.meaning.part.location)
    )
    setting = Details(
        kept or (model.setting.parts if model.setting else ()),
        side=None if details.parts and details.side else model.details.side,
    )
    return Found(
        start,
        end,
        model.kind,
        model.states,
        details,
        sentence,
        clause,
        setting,
        model.is_predicate,
        is_elided=True,
    )


def _affirms(parse: Parse, rest: Listed) -> bool:
    is_seen = parse.classes_in(rest.start, rest.end) & SIGHTING
    return bool(is_seen) or any(
        parse.plays(i, "affirmation") or parse.lower[i].startswith("remain")
        for i in range(rest.start, rest.end)
    )


def _is_elsewhere(model: Found, details: Details, *, is_denied: bool) -> bool:
    """Whether some details put a finding on another side, at another level or in another spot."""
    known = model.details
    side = known.side or (model.setting.side if model.setting else None)
    if details.side and side and "bilateral" not in (side, details.side) and side != details.side:
        return True
    if details.level and known.level:
        return details.level.meaning is not known.level.meaning
    if is_denied:
        return False
    if details.parts and known.parts and details.sizes and known.sizes:
        return details.parts[0].meaning is not known.parts[0].meaning or details.side != known.side
    return False


def _has_own_subject(model: Found, groups: Sequence[Group]) -> bool:
    """ "The left kidney is 10 cm" is about the kidney, and "LLL 9 mm" is not about the lobe."""
    for group in groups:
        if group.lead != PLACE and group.details.parts:
            part = group.details.parts[0].meaning.part
            if part is None or not part.location or (len(groups) > 1 and group.has_article):
                return True
    return False
