"""How far a cue reaches back: over the subject of its verb."""

from collections.abc import Sequence

from spacy_clinnlp.text.grammar.classes import (
    AFFIRMER,
    FILLER,
    LIST_MARK,
    LOCATOR,
    MARK,
    OPENER,
    PLURAL,
    PREPOSITION,
    SUBJECT,
    TRIGGER,
    VERB,
)
from spacy_clinnlp.text.grammar.heads import Range, begins_tail
from spacy_clinnlp.text.grammar.parse import Item, Parse, Phrase
from spacy_clinnlp.text.grammar.triggers import NEGATED, Trigger

# This keeps the work linear where cues follow each other with no punctuation.
_LONGEST_LOOK_BACK = 60
_BEFORE_ANSWER = frozenset(":-–=([?|")
_RELATIVES = ("which", "that")


class Backward:
    """The walk back from one cue, no further than `floor`. `verbs` are the classes of the cue's own verb."""

    __slots__ = ("cue", "floor", "parse", "phrase", "verbs")

    def __init__(self, parse: Parse, phrase: Phrase[Trigger], floor: int) -> None:
        self.parse, self.phrase, self.cue = parse, phrase, phrase.meaning
        self.floor = max(floor, phrase.start - _LONGEST_LOOK_BACK)
        self.verbs = 0

    def reach(self, items: Sequence[Item], position: int, joints: dict[int, bool]) -> list[Range]:
        """What the cue covers, from the item at `position` back."""
        lower, cue = self.parse.lower, self.cue
        end = self._before_verb()
        if end > self.floor and lower[end - 1] in _RELATIVES:
            if cue.unless:
                # "There is a nodule that is not seen on the film" has already affirmed it.
                return []
            end -= 1 + (lower[end - 2] in ",(")
            return [self._head(self._phrase_start(end, LIST_MARK | VERB), end)]
        end = self._end_of_subject(end)
        if NEGATED in cue.flags and self._is_awaited(end):
            return []
        if cue.reach == "phrase" or cue.direction == "both":
            return [(self._phrase_start(end, LIST_MARK | VERB | PREPOSITION | LOCATOR), end)]
        while position and items[position].start >= end:
            position -= 1
        return self._subjects(items, position, end, joints)

    def _before_verb(self) -> int:
        """Where the cue's verb begins: "the effusion | has since | resolved"."""
        parse, end = self.parse, self.phrase.start
        while end > self.floor and (
            parse.classes[end - 1] & (VERB | FILLER) or parse.lower[end - 1] in _BEFORE_ANSWER
        ):
            end -= 1
        self.verbs = parse.classes_in(end, self.phrase.end) & VERB
        # A filler in front of the verb is the subject's own noun: "Murphy sign is absent".
        while end > self.floor and end + 1 < self.phrase.end and parse.plays(end, "noun"):
            end += 1
        return end

    def _end_of_subject(self, end: int) -> int:
        lower, floor = self.parse.lower, self.floor
        if end > floor and lower[end - 1] in ("and", "but"):
            # "The effusion was drained and has resolved" shares its subject with the first verb.
            return next(iter(self.parse.having(VERB, floor, end)), end - 1)
        if end > floor and lower[end - 1] == ",":
            end -= 1
            if self.verbs and "," in lower[floor:end]:
                # "The effusion, once large, has resolved."
                end -= lower[floor:end][::-1].index(",") + 1
        return end

    def _is_awaited(self, end: int) -> bool:
        """ "Until the effusion has resolved" does not say that it has."""
        for i in range(end - 1, self.floor - 1, -1):
            if self.parse.plays(i, "condition"):
                return True
            if self.parse.classes[i] & (LIST_MARK | VERB):
                break
        return False

    def _phrase_start(self, end: int, edges: int) -> int:
        parse, start = self.parse, end
        while (
            start > self.floor and not parse.classes[start - 1] & edges and parse.lower[start - 1] not in ":("
        ):
            start -= 1
        return start

    def _subjects(
        self, items: Sequence[Item], position: int, end: int, joints: dict[int, bool]
    ) -> list[Range]:
        """The items that the verb is about: a list if the verb is plural or the list has "or", else one."""
        parse = self.parse
        heads: list[Range] = []
        for index in range(position, -1, -1):
            item = items[index]
            start, last = max(item.start, self.floor), min(item.end, end)
            edge = self._last_edge(start, last)
            if edge is not None:
                is_object = heads and parse.classes[edge] & VERB
                # In "there is an effusion and edema has resolved", the effusion is another verb's.
                if not is_object or (
                    self.verbs & PLURAL
                    and parse.lower[edge] not in ("is", "are")
                    and parse.lower[last] != ","
                ):
                    heads.append(self._head(edge + 1, last))
                break
            heads.append((start, last) if self.cue.reach == "clause" else self._head(start, last))
            if index < position:
                joints[items[index + 1].start] = True
            if (
                item.start <= self.floor
                or item.follows_stop
                or not self._goes_on(item, end, is_listed=index < position)
            ):
                break
        return heads

    def _last_edge(self, start: int, end: int) -> int | None:
        """The last word of an item after which a subject can begin: a verb, a colon or a bracket."""
        parse, lower = self.parse, self.parse.lower
        for i in reversed(parse.having(VERB | MARK | LOCATOR, start, end)):
            word = lower[i]
            if parse.classes[i] & VERB:
                if not (
                    self.cue.reach == "clause" or lower[i - 1] in _RELATIVES or parse.classes[i - 1] & VERB
                ):
                    return i
            elif (
                word == ":"
                or (word == "-" and parse.classes[i] & TRIGGER)
                or (word == "with" and not self.verbs)
                or (word == "(" and ")" not in lower[i:end])
            ):
                return i
        return None

    def _goes_on(self, item: Item, end: int, *, is_listed: bool) -> bool:
        """Whether the item in front of this one is a subject too."""
        parse, lower, verbs = self.parse, self.parse.lower, self.verbs
        if item.joint == ",":
            return is_listed
        if lower[item.start - 2] == "," and not (verbs & PLURAL or "," in lower[self.floor : item.start - 2]):
            return False
        if item.joint != "and":
            return item.joint != "&" or bool(verbs & PLURAL) or not verbs
        if parse.plays(end, "modal"):
            return not parse.classes_in(self.floor, item.start - 1) & (OPENER | AFFIRMER)
        is_bare = not (verbs or parse.classes[item.start] & SUBJECT)
        # "Left and right effusion has resolved" is one subject.
        return bool(verbs & PLURAL or is_bare or parse.classes[item.start - 2] & AFFIRMER)

    def _head(self, start: int, end: int) -> Range:
        """An item without its tail, and without an opening such as "since the last study"."""
        parse = self.parse
        for i in range(end - 1, start, -1):
            if parse.lower[i] == "the" and not parse.classes[i - 1] & (PREPOSITION | LOCATOR | VERB):
                start = i
                break
        tails = (i for i in parse.having(PREPOSITION | LOCATOR, start + 1, end) if begins_tail(parse, i, end))
        return start, next(tails, end)
