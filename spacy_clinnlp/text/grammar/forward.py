"""How far a cue reaches forwards: over the items of its list, up to the first that begins a new clause.

An item has a head ("effusion") and perhaps a tail ("around the mass"). A cue covers heads and no tails.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from spacy_clinnlp.text.grammar.classes import (
    ADVERB,
    AFFIRMER,
    DEFINITE,
    FILLER,
    FINDING,
    LIST_MARK,
    LOCATOR,
    MARK,
    NEUTRAL,
    NUMBER,
    OPENER,
    PART,
    PLURAL,
    PREDICATE,
    PREPOSITION,
    SIGHTING,
    SUBJECT,
    TRIGGER,
    VERB,
)
from spacy_clinnlp.text.grammar.clauses import is_predicate
from spacy_clinnlp.text.grammar.heads import Range, begins_tail, ends_denied_head, lacks_vital_sign
from spacy_clinnlp.text.grammar.parse import Item, Parse, Phrase
from spacy_clinnlp.text.grammar.triggers import HYPOTHETICAL, NEGATED, UNCERTAIN, Trigger

# These keep the work linear where cues follow each other with no punctuation.
_LONGEST_PHRASE = 12
_LONGEST_SHORT_LIST = 30
_LONGEST_SUBJECT = 5
_NOTABLE = TRIGGER | VERB | PREDICATE | SIGHTING | PREPOSITION | LOCATOR | DEFINITE | MARK
_SAYS_NOTHING = FILLER | VERB | SIGHTING | SUBJECT | DEFINITE


@dataclass(slots=True)
class _Member:
    """An item as one cue sees it. `verb` is SIGHTING for "is seen", with PLURAL for "are seen", or VERB."""

    start: int
    end: int
    joint: str
    heads: list[Range]
    # Where the head that is being read began, or None in a tail.
    head: int | None
    verb: int = 0
    has_tail: bool = False
    is_shielded: bool = False

    def end_head(self, end: int) -> None:
        if self.head is not None:
            self.heads.append((self.head, end))
            self.head = None


class Forward:
    """The walk from one cue. `joints` is told which items the cue's list goes on over, and where it ends."""

    __slots__ = ("brackets", "cue", "is_between", "is_over", "is_strict", "parse", "start")

    def __init__(self, parse: Parse, cue: Trigger, start: int) -> None:
        self.parse, self.cue, self.start = parse, cue, start
        # "No displacement of rib fracture" keeps the fracture, but "denies pain in calf" is one thing.
        self.is_strict = cue.flag == NEGATED and not cue.lists_symptoms
        self.brackets, self.is_over, self.is_between = 0, False, False

    def reach(self, items: Sequence[Item], position: int, joints: dict[int, bool]) -> list[Range]:
        """What the cue covers, from the item at `position` on."""
        cue, members = self.cue, self._members(items, position)
        if not members:
            return []
        if len(members) == 1 and cue.reach == "list":
            return members[0].heads
        if len(members) > 2 and members[-1].start == members[-1].end:
            # The last item has a cue of its own: "no fever, productive cough, no chills".
            members.pop()
            self.is_between = len(members) == 2
        length = self._list_length(members) if len(members) > 1 else 1
        if cue.reach == "list" or cue.flag == NEGATED:
            for member in members[1:length]:
                joints[member.start] = True
            if length < len(members) and cue.flag == NEGATED and cue.reach != "phrase":
                joints[members[length].start] = False
        last = members[length - 1]
        if cue.reach == "sentence":
            return [(self.start, last.end)]
        if cue.reach == "clause":
            return [(self.start, next(iter(self.parse.having(VERB, last.start, last.end)), last.end))]
        return [head for member in members[:length] for head in member.heads]

    def _members(self, items: Sequence[Item], position: int) -> list[_Member]:
        members: list[_Member] = []
        is_short = self.cue.reach == "phrase"
        for index in range(position, len(items)):
            item = items[index]
            start = item.start if item.start > self.start else self.start
            if (item.follows_stop and index > position) or (
                is_short and start - self.start > _LONGEST_SHORT_LIST
            ):
                break
            # A joint may be a cue that takes over: "neither edema nor pneumonia".
            joint = self.parse.triggers.get(start - 1) if index > position else None
            if joint and _ends_scope(joint.meaning, self.cue):
                break
            if start < item.end:
                members.append(
                    self._member(
                        start, self._short_end(start, item.end) if is_short else item.end, item.joint
                    )
                )
                if self.is_over:
                    break
        return members

    def _short_end(self, start: int, end: int) -> int:
        """Where "not" stops: "has not drained the effusion" denies the draining."""
        parse, limit = self.parse, min(end, start + _LONGEST_PHRASE)
        for i in parse.having(DEFINITE | PREPOSITION, max(start, self.start + 1), limit):
            if not (parse.classes[i - 1] & (FILLER | VERB | ADVERB) or parse.classes[i] & TRIGGER):
                limit = i
                break
        self.is_over = limit < end
        return limit

    def _member(self, start: int, end: int, joint: str) -> _Member:
        parse, classes = self.parse, self.parse.classes
        member = _Member(start, end, joint, [], start)
        for i in range(start, end):
            if not classes[i] & _NOTABLE:
                continue
            if not classes[i] & TRIGGER:
                goes_on = self._read_word(member, i)
            else:
                goes_on = i not in parse.triggers or self._read_trigger(member, parse.triggers[i])
            if not goes_on:
                member.end, self.is_over = i, True
                break
        if member.head is not None and member.head < member.end:
            member.heads.append((member.head, member.end))
        return member

    def _read_trigger(self, member: _Member, phrase: Phrase[Trigger]) -> bool:
        """Take in another cue, stop, shield or bridge. False if the scope ends at it."""
        parse, other, i = self.parse, phrase.meaning, phrase.start
        if _ends_scope(other, self.cue):
            return False
        if other.type == "shield":
            if phrase.end < member.end and not parse.classes[phrase.end] & (LIST_MARK | VERB):
                member.end_head(i + 1)
                member.is_shielded = member.has_tail = True
        elif other.type == "cue" and other.direction == "backward" and other.flag in (NEGATED, UNCERTAIN):
            member.end_head(i)
            member.verb = member.verb or VERB
        elif other.type == "cue" and parse.classes[i] & LOCATOR and i > member.start:
            member.end_head(i)
            member.has_tail = True
        elif other.type == "bridge" or (other.type == "cue" and other.flag == UNCERTAIN):
            if self.cue.flag == NEGATED and lacks_vital_sign(parse, member.start, i):
                return False
            if member.head is None and not member.is_shielded and member.verb != VERB:
                member.head = phrase.end
        return True

    def _read_word(self, member: _Member, i: int) -> bool:
        """Take in a word that may end the head. False if the scope ends at it."""
        parse, word, is_inside = self.parse, self.parse.lower[i], i > member.start
        if parse.classes[i] & VERB or (
            is_inside and self.cue.reach != "phrase" and is_predicate(parse, i, member.end)
        ):
            if member.start > self.start or not self._is_opening(i):
                member.end_head(i)
                is_sighting = parse.classes_in(i, min(i + 4, member.end)) & SIGHTING
                member.verb = member.verb or (SIGHTING | parse.classes[i] & PLURAL if is_sighting else VERB)
        elif word == ":" and is_inside and not parse.classes[i - 1] & FILLER and self.cue.reach != "sentence":
            member.end_head(i)
            member.verb = VERB
        elif is_inside and (
            begins_tail(parse, i, member.end) or (self.is_strict and self._ends_denial(member, i))
        ):
            member.end_head(i)
            member.has_tail = True
        self.brackets += (word == "(") - (word == ")")
        return self.brackets >= 0

    def _ends_denial(self, member: _Member, i: int) -> bool:
        parse = self.parse
        # "No opacity, effusion of pneumothorax" is a slip for "or".
        is_slip = (
            member.joint == ","
            and member.start > self.start
            and member.end == i + 2
            and parse.lower[i] == "of"
        )
        if is_slip and parse.classes[i - 1] & parse.classes[i + 1] & FINDING:
            return False
        return member.head != i and ends_denied_head(parse, i, member.end)

    def _is_opening(self, verb: int) -> bool:
        """In "the likely cause is X" and "neither lung shows X" the cue is about X."""
        parse, start = self.parse, self.start
        if verb == start:
            is_shown = parse.lower[start - 1] == "neither" and parse.plays(verb, "showing")
            return is_shown or self.cue.reach == "phrase" or self.cue.flag != NEGATED
        # "No lymph node is enlarged."
        if parse.lower[start - 1] == "no" and parse.classes_in(verb + 1, verb + 2) & FINDING:
            return verb - start <= _LONGEST_SUBJECT and not parse.classes_in(start, verb) & FINDING
        if parse.lower[start - 1] == "neither" or (
            parse.lower[start - 1] == "no" and parse.plays(verb, "showing")
        ):
            is_thing = parse.plays(verb, "showing") or parse.classes_in(start, verb) & PART
            return verb - start <= 3 and bool(is_thing) and not parse.classes_in(start, verb) & FINDING
        return verb - start <= 4 and all(own & _SAYS_NOTHING for own in parse.classes[start:verb])

    def _list_length(self, members: list[_Member]) -> int:
        """How many of the items belong to the cue's list."""
        last_or = 0
        for position, member in enumerate(members):
            if position and member.joint in ("or", "/"):
                last_or = position
            if position and member.verb:
                break
        if members[0].is_shielded and not self.cue.lists_symptoms and self.cue.reach in ("phrase", "list"):
            return last_or + 1 if members[1].joint == "," else 1
        for position in range(1, len(members)):
            if self._begins_clause(members, position, is_before_or=position < last_or):
                return position
        return len(members)

    def _begins_clause(self, members: list[_Member], position: int, *, is_before_or: bool) -> bool:
        cue, member, previous = self.cue, members[position], members[position - 1]
        if member.start >= member.end:
            return True
        opening = self.parse.classes[member.start]
        if member.joint in ("or", "/"):
            return bool(member.verb and opening & SUBJECT and cue.reach != "sentence")
        if opening & SUBJECT or (
            cue.reach == "phrase" and not (is_before_or and cue.flag == NEGATED and member.joint == ",")
        ):
            return True
        if cue.reach == "sentence":
            # A condition ends where its main clause begins. A relative's story goes on.
            return (
                cue.flag == HYPOTHETICAL and member.joint == "," and member.verb == VERB and not is_before_or
            )
        if previous.verb or opening & VERB or self._has_own_verb(member, position):
            return True
        if cue.reach == "clause":
            return self.parse.lower[member.start] == "with"
        if is_before_or:
            return bool(opening & OPENER and self.is_strict)
        return self._is_affirmed(members, position)

    def _has_own_verb(self, member: _Member, position: int) -> bool:
        """ "Are seen" may close the whole list: "no effusion and pneumothorax are seen"."""
        if not member.verb or (self.cue.is_subject and member.joint == "and"):
            return False
        closes_list = position > 1 or (member.joint != "," and member.verb & PLURAL)
        return member.verb == VERB or not closes_list or self.cue.reach == "clause"

    def _is_affirmed(self, members: list[_Member], position: int) -> bool:
        """Whether an item with no verb, and no "or" to come, is a statement of its own."""
        cue, member, previous = self.cue, members[position], members[position - 1]
        opening, other = self.parse.classes[member.start], self.parse.triggers.get(member.start)
        if other and other.meaning.type == "cue" and other.meaning.reach != "phrase":
            return True
        if cue.flag != NEGATED:
            is_after_tail = previous.has_tail and cue.flag != UNCERTAIN
            return is_after_tail or bool(opening & (OPENER | AFFIRMER | LOCATOR) and member.joint == ",")
        if opening & OPENER or cue.lists_symptoms:
            return bool(opening & OPENER or (opening & AFFIRMER and self.is_between))
        is_after_tail = previous.has_tail and (member.joint != "," or position == 1)
        return bool(opening & AFFIRMER) or is_after_tail or self._is_described(member, position, len(members))

    def _is_described(self, member: _Member, position: int, count: int) -> bool:
        """Whether an item has the detail of something seen: "multifocal pneumonia", "heart enlarged".

        What is denied is named bare, and such a list nearly always ends in "or".
        """
        parse, start, end = self.parse, member.start, member.end
        classes = parse.classes_in(start, end)
        if classes & NUMBER and any(word[0].isdigit() for word in parse.lower[start:end]):
            return True
        if position < count - 1 or end - start == 1:
            return False
        if (
            member.has_tail
            or classes & AFFIRMER
            or (parse.lower[end - 1].endswith("ed") and not parse.classes[end - 1] & SIGHTING)
        ):
            return True
        is_slip = end - start <= 4 and parse.plays(start + 1, "slip") and not parse.classes[start] & TRIGGER
        if is_slip or parse.classes[start] & (NEUTRAL | FILLER):
            return False
        is_splice = count == 2 and member.joint == ","
        return is_splice or parse.lower[start].endswith(tuple(parse.roles["adjective_ending"]))


def _ends_scope(other: Trigger, cue: Trigger) -> bool:
    if other.type == "stop":
        return not other.flags or cue.flag in other.flags
    if other.type != "cue" or other.direction == "backward":
        return False
    if other.flags == cue.flags:
        # The later cue takes over, unless it is a short one inside a longer list.
        return other.reach == cue.reach or cue.reach == "phrase"
    return cue.flag == UNCERTAIN and other.flag == NEGATED
