"""Cuts a sentence into the items of its lists, and groups the items into clauses."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

from spacy_clinnlp.text.grammar.classes import (
    AFFIRMER,
    ALTERNATIVE,
    BEGINS,
    CUE,
    FINDING,
    LIST_MARK,
    LOCATOR,
    MARK,
    NUMBER,
    OPENER,
    PLURAL,
    PREDICATE,
    PREPOSITION,
    SEVERITY,
    SIGHTING,
    STOP,
    SUBJECT,
    TRIGGER,
    VERB,
)
from spacy_clinnlp.text.grammar.parse import Clause, Item, Parse, Phrase, Sentence
from spacy_clinnlp.text.grammar.triggers import NEGATED, Trigger

_BEGINS_TRIGGER = BEGINS["cues"]
_CUTS = LIST_MARK | MARK | _BEGINS_TRIGGER
_MAY_BE_VERB = VERB | PREDICATE | SIGHTING
_ENDS_PREDICATE = LIST_MARK | _MAY_BE_VERB | PREPOSITION | LOCATOR
_LONGEST_LABEL = 8
_LONGEST_SUBJECT = 12
# A dash with a space on each side parts two statements.
_DASH = Trigger("dash", "stop", TRIGGER, (NEGATED,), NEGATED)


def cut_sentences(parse: Parse, bounds: Sequence[int]) -> list[Sentence]:
    """The sentences between some bounds, each with its label, its items and its triggers."""
    lower, sentences = parse.lower, []
    for start, end in pairwise(bounds):
        last = end - 1 if lower[end - 1] == "." and end - start > 1 else end
        sentence = Sentence(start, end, start, parse.classes_in(start, end), [Item(start, last)])
        if sentence.classes & _CUTS:
            _cut(parse, sentence)
        sentences.append(sentence)
    return sentences


def _cut(parse: Parse, sentence: Sentence) -> None:
    lower, classes, item = parse.lower, parse.classes, sentence.items[0]
    start, last, triggers = item.start, item.end, []
    for i in range(start, last):
        if not classes[i] & _CUTS:
            continue
        own, word = classes[i], lower[i]
        if word == ":":
            if (
                sentence.body == start
                and i - start <= _LONGEST_LABEL
                and not _is_time(parse, i, sentence.end)
            ):
                sentence.body = i + 1
        elif word == "-":
            _read_dash(parse, i, start, last)
        if own & _BEGINS_TRIGGER:
            trigger = parse.longer["cues"].get(i) or Phrase(i, i + 1, parse.meanings[i]["cues"])
            parse.triggers[i] = trigger
            triggers.append(trigger)
            if own & STOP:
                joint = lower[i + (word == "," and trigger.end > i + 1)]
                item = _next_item(sentence, item, i, trigger.end, joint, is_stop=True)
                continue
        if own & LIST_MARK and _is_joint(parse, i, last):
            item = _next_item(sentence, item, i, i + 1, "or" if own & ALTERNATIVE and word != "/" else word)
    sentence.triggers = triggers


def _is_time(parse: Parse, colon: int, end: int) -> bool:
    """The colon of "10:30" ends no label."""
    classes = parse.classes
    is_between_numbers = colon + 1 < end and classes[colon - 1] & classes[colon + 1] & NUMBER
    return bool(is_between_numbers) and not parse.words.gap(colon + 1)


def _next_item(
    sentence: Sentence, item: Item, end: int, start: int, joint: str, *, is_stop: bool = False
) -> Item:
    """End an item and begin the next. Joints in a row are one: ", and", "and / or", ", but"."""
    start = start if start < item.end else item.end
    if end > item.start:
        following = Item(start, item.end, joint, is_stop)
        item.end = end
        sentence.items.append(following)
        return following
    item.start = start
    if is_stop or not (item.follows_stop or item.joint == "or"):
        item.joint, item.follows_stop = joint, is_stop
    return item


def _is_joint(parse: Parse, i: int, end: int) -> bool:
    """A mark inside a cue ("with or without") joins nothing, nor does the stroke of "s/p" or "9 cm/s"."""
    classes = parse.classes
    if (
        classes[i] & TRIGGER
        and i + 1 < end
        and classes[i + 1] & TRIGGER
        and not classes[i + 1] & _BEGINS_TRIGGER
    ):
        return False
    before = parse.lower[i - 1]
    if before == "-" and parse.word(i + 1) == "-":
        # "Ring-and-arc" is one word.
        return bool(parse.words.gap(i))
    return parse.lower[i] != "/" or (
        len(before) > 1 and before.isalpha() and not classes[max(i - 2, 0)] & NUMBER
    )


def _read_dash(parse: Parse, i: int, start: int, end: int) -> None:
    if not start < i < end - 1:
        return
    before, after = parse.words.gap(i), parse.words.gap(i + 1)
    if before and after and not parse.classes[i] & TRIGGER:
        parse.triggers[i] = Phrase(i, i + 1, _DASH)
        parse.classes[i] |= TRIGGER
    elif not (before or after):
        # A hyphen makes one word of two, as in "tube-related". In "no mass-with effusion" it is a dash.
        parse.classes[i + 1] &= ~(PREPOSITION | (LOCATOR if parse.plays(i + 1, "attributive") else 0))


def is_predicate(parse: Parse, i: int, end: int) -> bool:
    """Whether an adjective or participle closes a statement ("effusion noted") or describes a noun."""
    if not parse.classes[i] & (PREDICATE | SIGHTING) or parse.lower[i - 1].endswith("ly"):
        return False
    return i + 1 >= end or bool(parse.classes[i + 1] & _ENDS_PREDICATE) or not parse.lower[i + 1].isalpha()


def group_clauses(parse: Parse, sentences: Iterable[Sentence], joints: Mapping[int, bool]) -> None:
    """Give sentences their clauses. `joints` says of an item's start whether a cue's list goes on there."""
    for sentence in sentences:
        items, classes = sentence.items, sentence.classes
        if len(items) == 1:
            item = items[0]
            verb = _verb(parse, item) if classes & _MAY_BE_VERB else None
            sentence.clauses = [Clause(item.start, item.end, items, verb, classes)]
        else:
            verbs = [_verb(parse, item) for item in items] if classes & _MAY_BE_VERB else [None] * len(items)
            sentence.clauses = _clauses(parse, items, verbs, joints)


def _clauses(
    parse: Parse, items: list[Item], verbs: Sequence[int | None], joints: Mapping[int, bool]
) -> list[Clause]:
    clause = Clause(items[0].start, items[0].end, [items[0]], verbs[0], 0)
    clauses = [clause]
    for position in range(1, len(items)):
        item, verb = items[position], verbs[position]
        goes_on = joints.get(item.start)
        if goes_on is None and not item.follows_stop:
            goes_on = item.start == item.end or not _begins_clause(parse, clause, items, verbs, position)
        if goes_on and not item.follows_stop:
            clause.items.append(item)
            clause.end, clause.verb = item.end, verb if clause.verb is None else clause.verb
        else:
            clause = Clause(item.start, item.end, [item], verb, 0)
            clauses.append(clause)
    for clause in clauses:
        clause.classes = parse.classes_in(clause.start, clause.end)
    return clauses


def _verb(parse: Parse, item: Item) -> int | None:
    classes = parse.classes
    for i in range(item.start, item.end):
        own = classes[i]
        if own & _MAY_BE_VERB and (own & VERB or (i > item.start and is_predicate(parse, i, item.end))):
            return i
    return None


def _begins_clause(
    parse: Parse, clause: Clause, items: list[Item], verbs: Sequence[int | None], position: int
) -> bool:
    """Whether an item that is in no cue's list begins a statement of its own."""
    item, verb = items[position], verbs[position]
    opening = parse.classes[item.start]
    if item.joint in ("or", "/"):
        return bool(verb is not None and opening & SUBJECT)
    if opening & CUE and (cue := parse.triggers.get(item.start)) and cue.meaning.flag == NEGATED:
        return clause.verb is not None or cue.end < item.end or cue.meaning.direction == "forward"
    if clause.verb is not None:
        return (
            verb is not None or _begins_subject(parse, items, verbs, position) or _is_new_subject(parse, item)
        )
    if verb is not None:
        # "In the left lobe, there is a cyst" and "a cyst, 8 mm, is seen" are one statement each.
        if parse.classes[clause.start] & (PREPOSITION | LOCATOR) or verb == item.start:
            return False
        is_listed = item.joint != "," or len(clause.items) > 1
        return not is_listed or parse.lower[item.start] == "there" or _is_singular_subject(parse, item, verb)
    return _is_new_subject(parse, item) and bool(
        parse.classes_in(items[position - 1].start, item.start) & (FINDING | PREDICATE)
    )


def _begins_subject(parse: Parse, items: list[Item], verbs: Sequence[int | None], position: int) -> bool:
    """As "the liver" does in "the heart is normal, the liver and spleen are enlarged"."""
    if not parse.classes[items[position].start] & SUBJECT and items[position].joint != ",":
        return False
    for later in range(position + 1, min(position + _LONGEST_SUBJECT, len(items))):
        item, verb = items[later], verbs[later]
        if item.follows_stop:
            break
        if verb is not None:
            return (
                verb > item.start
                and item.joint == "and"
                and not _is_singular_subject(parse, item, verb)
                and parse.lower[item.start] != "there"
            )
    return False


def _is_singular_subject(parse: Parse, item: Item, verb: int) -> bool:
    return bool(
        parse.classes[item.start] & SUBJECT
        and parse.classes[verb] & VERB
        and not parse.classes[verb] & PLURAL
    )


def _is_new_subject(parse: Parse, item: Item) -> bool:
    """After a comma, "small effusion" is a new statement, and "small" alone goes on about the last."""
    opening = parse.classes[item.start]
    return item.joint == "," and item.end - item.start > 1 and bool(opening & (OPENER | AFFIRMER | SEVERITY))
