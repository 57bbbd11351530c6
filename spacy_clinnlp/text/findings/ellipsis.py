"""Words that stand for another finding without naming it: "small on the left", "except at the base"."""

from spacy_clinnlp.text.findings.found import Found, Piece
from spacy_clinnlp.text.findings.groups import PLACE, TIP, Details
from spacy_clinnlp.text.findings.heads import has_other_noun
from spacy_clinnlp.text.findings.sequels import begins_line_of_list, is_listed
from spacy_clinnlp.text.grammar.classes import (
    CUE,
    DENIED,
    EXCEPTION,
    SIGHTING,
)
from spacy_clinnlp.text.grammar.parse import Parse


def elided(parse: Parse, model: Found, piece: Piece, details: Details) -> Found | None:
    """The finding of an item that leaves its noun out, if it is another than the `model` before it."""
    start, end = piece.item.start, piece.item.end
    is_denied = bool(parse.classes[model.end - 1] & DENIED)
    if is_denied and piece.item.follows_stop and (word := _contradiction(parse, model, piece, details)):
        setting = _same_organ(model, details)
        return Found(word, word + 1, model.kind, model.states, details, piece, setting, is_elided=True)
    is_exception = bool(parse.classes[start - 1] & EXCEPTION) and not piece.has_verb
    is_counted = parse.any_plays(start, end, "count")
    is_next_line = begins_line_of_list(parse, piece) and details.has_place and model.details.has_place
    if (is_next_line and model.details.sizes) or (parse.any_plays(start, end, "another") and details.sizes):
        is_another = True
    elif is_denied and (is_exception or is_counted) and not parse.classes[start] & DENIED:
        # "No large pneumothorax; a small one remains", and "no consolidation except at the left base".
        is_another = details.has_degree or details.has_place or (piece.item.follows_stop and piece.has_verb)
    else:
        is_stated = details.has_degree or details.change or "one" in parse.lower[start:end]
        is_member = parse.any_plays(start, piece.groups[0].end, "member")
        is_another = (
            bool(is_stated or (is_denied and _affirms(parse, piece)))
            and _is_elsewhere(model, details)
            and not is_member
        )
    is_place = is_exception or (is_next_line and not piece.has_verb and is_listed(parse, model))
    if not is_another or piece.says_normal or _has_own_subject(parse, piece, is_place=is_place):
        return None
    if parse.classes_in(start, end) & CUE and not (details.change or details.has_degree):
        return None
    if details.sizes:
        start, end = details.sizes[0].start, details.sizes[0].end
    setting = _same_organ(model, details)
    return Found(start, end, model.kind, model.states, details, piece, setting, True, is_elided=True)


def _contradiction(parse: Parse, model: Found, piece: Piece, details: Details) -> int | None:
    """The word that turns a denial round: "but the CT does", "resolved on the right but not on the left"."""
    start, end = piece.item.start, piece.item.end
    last = parse.lower[start:end][-3:]
    if not parse.classes_in(start, end) & CUE:
        return end - 1 if last[-1] in ("did", "do", "does") or last == ["there", "is", "now"] else None
    is_short = parse.lower[start] == "not" or last[-1] == "not"
    if is_short and model.details.change == "resolved" and _is_elsewhere(model, details):
        # Its span must stand outside the denial's scope, which is of the resolving.
        return start if parse.lower[start] == "not" else end - 1
    return None


def _same_organ(model: Found, details: Details) -> Details:
    """What an elided finding keeps of its model's place: the organ, and what it does not give anew."""
    known = model.details
    parts = known.parts or (model.setting.parts if model.setting else ())
    if details.parts or details.side:
        parts = tuple(
            part
            for part in parts
            if not (part.meaning.part and part.meaning.part.location and not model.is_predicate)
        )
    return Details(parts=parts, side=None if details.parts and details.parts[0].meaning.side else known.side)


def _affirms(parse: Parse, piece: Piece) -> bool:
    """ "Present on the left" does, and so does a bare "but at C3"."""
    start, end = piece.item.start, piece.item.end
    if piece.item.joint == "but" and all(group.lead == PLACE for group in piece.groups):
        return True
    return bool(parse.classes_in(start, end) & SIGHTING) or parse.any_plays(start, end, "affirmation")


def _is_elsewhere(model: Found, details: Details) -> bool:
    """Whether some details put a finding on another side, at another level or in another spot."""
    known = model.details
    side = known.side or (model.setting.side if model.setting else None)
    if {side, details.side} == {"left", "right"}:
        return True
    if details.level and known.level:
        return details.level.meaning.level != known.level.meaning.level
    if details.parts and details.sizes and known.sizes and (known.parts or model.is_elided):
        return not known.parts or details.parts[0].meaning is not known.parts[0].meaning
    return False


def _has_own_subject(parse: Parse, piece: Piece, *, is_place: bool) -> bool:
    """ "The left kidney is 10 cm" is about the kidney, but "LLL 9 mm" is not about the lobe."""
    for group in piece.groups:
        if group.lead == TIP or (group.lead != PLACE and has_other_noun(parse, group.start, group.end)):
            return True
        if group.lead != PLACE and group.parts and not is_place:
            part = group.parts[0].meaning.part
            if part is None or not part.location or (group.has_article and piece.has_verb):
                return True
    return False
