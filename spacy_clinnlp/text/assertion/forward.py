"""How far a cue reaches forwards: over the items of its list, up to the first that begins a new clause."""

from spacy_clinnlp.text.assertion.lexicon import (
    AFFIRMER,
    ALTERNATIVE,
    DEFINITE,
    FILLER,
    LIST_MARK,
    LOCATOR,
    NEGATED,
    NEUTRAL,
    OPENER,
    PLURAL,
    PREDICATE,
    PREPOSITION,
    QUALIFIER,
    SIGHTING,
    SUBJECT,
    UNCERTAIN,
    VERB,
    VITAL,
    Trigger,
)
from spacy_clinnlp.text.assertion.shape import Range, Shape

# This keeps the work linear where cues follow each other with no punctuation.
_LONGEST_PHRASE = 12
_SHAPES_ITEM = LIST_MARK | VERB | PREDICATE | SIGHTING | PREPOSITION | LOCATOR
_SHOWS = ("show", "demonstrate", "reveal")
_GIVES_EXAMPLES = ("such", "e", "i", "including", "specifically", "no", "or")
# With one of these, "flow" or "filling" is part of the name of a sign.
_NOT_VITAL = frozenset(
    ["abnormal", "suspicious", "increased", "focal", "defect", "defects", "limiting", "artifact"]
)
_ADJECTIVE = (
    "ed", "al", "ally", "ar", "ic", "ous", "ive", "ent", "ant", "ing", "ute", "se", "ly", "ad", "oss", "line",
)  # fmt: skip


class _Item:
    __slots__ = ("end", "has_tail", "heads", "is_shielded", "joint", "start", "verb")

    def __init__(self, start: int, joint: str) -> None:
        self.start = self.end = start
        self.joint = joint
        self.heads: list[Range] = []
        self.verb = 0
        self.has_tail = self.is_shielded = False


class Forward(Shape):
    __slots__ = ()

    def reach(self, start: int, end: int, cue: Trigger) -> list[Range]:
        """What a cue covers of the words from `start` to the sentence's `end`."""
        end -= end > start and self.lower[end - 1] == "."
        if cue.reach == "phrase":
            end = min(end, start + _LONGEST_PHRASE)
            # "Has not drained the effusion" denies the draining.
            objects = (i for i in range(start + 1, end) if self.roles[i] & (DEFINITE | PREPOSITION))
            end = next(
                (i for i in objects if not self.roles[i - 1] & (FILLER | VERB) and i not in self.triggers),
                end,
            )
        items = self._items(start, end, cue)
        kept = items[: self._list_length(items, cue)] if len(items) > 1 else items
        if cue.reach == "sentence":
            return [(start, kept[-1].end)]
        if cue.reach == "clause":
            last = kept[-1]
            verbs = (i for i in range(last.start, last.end) if self.roles[i] & VERB)
            return [(start, next(verbs, last.end))]
        return [head for item in kept for head in item.heads]

    def _items(self, start: int, end: int, cue: Trigger) -> list[_Item]:
        lower, roles, triggers = self.lower, self.roles, self.triggers
        # "No displacement of rib fracture" keeps the fracture, but "denies pain in calf" is one thing.
        is_strict = cue.flag == NEGATED and not cue.lists_symptoms
        item = _Item(start, "")
        items = [item]
        head: int | None = start
        brackets = 0
        i = start
        while i < end:
            role, word = roles[i], lower[i]
            head_end = None
            step = 1
            if i in triggers:
                _, after, other = triggers[i]
                if _ends_scope(other, cue):
                    break
                if other.type == "shield":
                    if after < end and not roles[after] & (LIST_MARK | VERB):
                        head_end, item.is_shielded, item.has_tail = i + 1, True, True
                elif (
                    other.direction == "backward"
                    and other.type == "cue"
                    and other.flag in (NEGATED, UNCERTAIN)
                ):
                    head_end, item.verb = i, item.verb or VERB
                elif role & LOCATOR and i > item.start and other.type == "cue":
                    head_end, item.has_tail = i, True
                elif _is_bridge(other) and cue.flag == NEGATED and self._lacks_vital(item.start, i):
                    break
                elif head is None and not item.is_shielded and _is_bridge(other) and item.verb != VERB:
                    head = after
                step = after - i
            elif role & _SHAPES_ITEM:
                if role & LIST_MARK:
                    if i == item.start:
                        item.joint = word if role & ALTERNATIVE or item.joint != "or" else "or"
                        item.start = head = i + 1
                    elif word != "/" or (len(lower[i - 1]) > 1 and lower[i - 1].isalpha()):
                        if head is not None:
                            item.heads.append((head, i))
                        item.end, head = i, i + 1
                        item = _Item(head, word)
                        items.append(item)
                elif role & VERB or (i > item.start and cue.reach != "phrase" and self._is_predicate(i, end)):
                    if item.start > start or not self._is_opening(start, i, cue):
                        head_end, item.verb = i, item.verb or self._kind_of_verb(i, end)
                elif i > item.start and (self.begins_tail(i) or (is_strict and self._begins_holder(i, end))):
                    head_end, item.has_tail = i, True
            elif role & DEFINITE:
                if is_strict and head is not None and head < i < end - 1 and self._begins_object(i):
                    head_end, item.has_tail = i, True
            elif word == "(":
                brackets += 1
                if (
                    is_strict
                    and item.start < i < end - 1
                    and lower[i + 1] not in _GIVES_EXAMPLES
                    and not roles[i - 1] & FILLER
                ):
                    head_end, item.has_tail = i, True
            elif word == ")":
                brackets -= 1
                if brackets < 0:
                    break
            elif word == ":" and i > item.start and not roles[i - 1] & FILLER and cue.reach != "sentence":
                head_end, item.verb = i, VERB
            if head_end is not None and head is not None:
                item.heads.append((head, head_end))
                head = None
            i += step
        item.end = min(i, end)
        if head is not None and head < item.end:
            item.heads.append((head, item.end))
        return items

    def _lacks_vital(self, start: int, bridge: int) -> bool:
        """ "No flow consistent with torsion" affirms it. "No abnormal flow to suggest a tumor" does not."""
        end = min(bridge, start + _LONGEST_PHRASE)
        vital = next((i for i in range(start, end) if self.roles[i] & VITAL), None)
        if vital is None or "to" in self.lower[bridge - 1 : bridge + 1]:
            return False
        # Words in a tail say where: "no perfusion in a focal area".
        places = (i for i in range(vital + 1, end) if self.roles[i] & (PREPOSITION | LOCATOR))
        tail = next((i for i in places if self.lower[i] not in ("limiting", "related")), end)
        return _NOT_VITAL.isdisjoint(self.lower[start:tail])

    def _begins_holder(self, i: int, end: int) -> bool:
        return i + 1 < end and (
            self.lower[i] in ("in", "within") or (self.lower[i] == "of" and not self.roles[i - 1] & FILLER)
        )

    def _begins_object(self, i: int) -> bool:
        """Whether "the" begins what is taken for granted, after any word: "no fluid outside the cyst"."""
        if self.lower[i] != "the" or self.lower[i - 1] == "either":
            return False
        return not (
            self.roles[i - 1] & (FILLER | PREPOSITION | QUALIFIER | DEFINITE) or self.roles[i + 1] & FILLER
        )

    def _is_opening(self, start: int, verb: int, cue: Trigger) -> bool:
        """In "the likely cause is X" and "neither lung shows X" the cue is about X."""
        if verb == start:
            return cue.reach == "phrase" or cue.flag != NEGATED
        if self.lower[start - 1] in ("neither", "no") and self.lower[verb].startswith(_SHOWS):
            return verb - start <= 2
        empty = FILLER | VERB | SIGHTING | SUBJECT | DEFINITE
        return verb - start <= 4 and all(role & empty for role in self.roles[start:verb])

    def _is_predicate(self, i: int, end: int) -> bool:
        """Whether an adjective or participle closes a statement ("effusion noted") or describes a noun."""
        if not self.roles[i] & (PREDICATE | SIGHTING) or self.lower[i - 1].endswith("ly"):
            return False
        return i + 1 >= end or bool(self.roles[i + 1] & _SHAPES_ITEM) or not self.lower[i + 1].isalpha()

    def _kind_of_verb(self, i: int, end: int) -> int:
        """SIGHTING for "is seen", with PLURAL for "are seen", and VERB for any other."""
        if any(role & SIGHTING for role in self.roles[i : min(i + 4, end)]):
            return SIGHTING | self.roles[i] & PLURAL
        return VERB

    def _list_length(self, items: list[_Item], cue: Trigger) -> int:
        """How many of the items belong to the cue's list."""
        last_alternative = 0
        for position, item in enumerate(items):
            if item.joint in ("or", "nor", "/"):
                last_alternative = position
            if position and item.verb:
                break
        if items[0].is_shielded and not cue.lists_symptoms and cue.reach in ("phrase", "list"):
            return 1 if items[1].joint != "," or not last_alternative else len(items[: last_alternative + 1])
        for position in range(1, len(items)):
            if self._begins_clause(items, position, cue, position < last_alternative):
                return position
        return len(items)

    def _begins_clause(self, items: list[_Item], position: int, cue: Trigger, before_or: bool) -> bool:
        item, previous = items[position], items[position - 1]
        if item.start >= item.end:
            return True
        role = self.roles[item.start]
        if item.joint in ("or", "nor", "/"):
            return bool(item.verb and role & SUBJECT and cue.reach != "sentence")
        if cue.reach == "phrase" or role & SUBJECT:
            return True
        if cue.reach == "sentence":
            # A condition ends where its main clause begins. A relative's story goes on.
            return cue.flag == "is_hypothetical" and item.joint == "," and item.verb == VERB and not before_or
        if previous.verb or role & VERB:
            return True
        if item.verb and not (cue.is_subject and item.joint == "and"):
            is_list = position > 1 or (item.joint != "," and item.verb & PLURAL)
            if item.verb == VERB or not is_list or cue.reach == "clause":
                return True
        if cue.reach == "clause":
            return self.lower[item.start] == "with"
        if before_or:
            return bool(role & OPENER and cue.flag == NEGATED and not cue.lists_symptoms)
        other = self.triggers.get(item.start)
        if other and other[2].type == "cue" and other[2].reach != "phrase":
            return True
        if cue.flag != NEGATED:
            is_after_with = previous.has_tail and cue.flag != UNCERTAIN
            return is_after_with or bool(role & (OPENER | AFFIRMER | LOCATOR) and item.joint == ",")
        if role & OPENER or cue.lists_symptoms:
            return bool(role & OPENER)
        return (
            bool(role & AFFIRMER)
            or (previous.has_tail and (item.joint != "," or position == 1))
            or self._is_described(item, position, len(items))
        )

    def _is_described(self, item: _Item, position: int, count: int) -> bool:
        """Whether an item has the detail of something seen: "multifocal pneumonia", "heart enlarged".

        What is denied is named bare, and such a list nearly always ends in "or".
        """
        words, roles = self.lower[item.start : item.end], self.roles[item.start : item.end]
        if any(word[0].isdigit() for word in words):
            return True
        if position < count - 1 or len(words) == 1:
            return False
        if (
            item.has_tail
            or any(role & AFFIRMER for role in roles)
            or (words[-1].endswith("ed") and not roles[-1] & SIGHTING)
        ):
            return True
        is_splice = count == 2 and item.joint == ","
        return (is_splice or words[0].endswith(_ADJECTIVE)) and not roles[0] & (NEUTRAL | FILLER)


def _ends_scope(other: Trigger, cue: Trigger) -> bool:
    if other.type == "stop":
        return not other.flags or cue.flag in other.flags
    if other.type != "cue" or other.direction == "backward":
        return False
    if other.flags == cue.flags:
        # The later cue takes over, unless it is a short one inside a longer list.
        return other.reach == cue.reach or cue.reach == "phrase"
    return cue.flag == UNCERTAIN and other.flag == NEGATED


def _is_bridge(trigger: Trigger) -> bool:
    return trigger.type == "bridge" or (trigger.type == "cue" and trigger.flag == UNCERTAIN)
