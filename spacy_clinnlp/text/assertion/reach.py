"""How far one cue reaches, forwards or backwards, from the shape of its sentence.

A sentence is read as a list of items, cut at commas, "and" and "or". An item is a head ("effusion") and
perhaps a tail ("around the mass"). A negation covers heads and no tails, up to the first item that begins a
new clause.
"""

from spacy_clinnlp.text.assertion.lexicon import (
    AFFIRMER,
    ALTERNATIVE,
    CONDITION,
    DEFINITE,
    FILLER,
    LIST_MARK,
    LOCATOR,
    NEGATED,
    OPENER,
    PLURAL,
    PREDICATE,
    PREPOSITION,
    SIGHTING,
    SUBJECT,
    UNCERTAIN,
    VERB,
    Trigger,
)

Match = tuple[int, int, Trigger]
Range = tuple[int, int]

# These keep the work linear where cues follow each other with no punctuation.
_LONGEST_PHRASE = 12
_LONGEST_LOOK_BACK = 60
_SHOWS = ("show", "demonstrate", "reveal")
_RELATIVES = ("which", "that")
_SHAPES_ITEM = LIST_MARK | VERB | PREDICATE | SIGHTING | PREPOSITION | LOCATOR


class _Item:
    __slots__ = ("end", "has_tail", "heads", "is_shielded", "joint", "start", "verb")

    def __init__(self, start: int, joint: str) -> None:
        self.start = self.end = start
        self.joint = joint
        self.heads: list[Range] = []
        self.verb = 0
        self.has_tail = self.is_shielded = False


class Reach:
    """The scopes of cues in one text. `roles` holds each word's bits, and `triggers` the matches by start."""

    __slots__ = ("lower", "roles", "triggers")

    def __init__(self, lower: list[str], roles: list[int], triggers: dict[int, Match]) -> None:
        self.lower, self.roles, self.triggers = lower, roles, triggers

    def forward(self, start: int, end: int, cue: Trigger) -> list[Range]:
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
        item = _Item(start, "")
        items = [item]
        head: int | None = start
        brackets = 0
        i = start
        while i < end:
            role, word = roles[i], lower[i]
            closes_head = False
            step = 1
            if i in triggers:
                _, after, other = triggers[i]
                if _ends_scope(other, cue):
                    break
                if other.type == "shield":
                    if head is not None:
                        item.heads.append((head, i + 1))
                    head, item.is_shielded, item.has_tail = None, True, True
                elif (
                    other.direction == "backward"
                    and other.type == "cue"
                    and other.flags[0] in (NEGATED, UNCERTAIN)
                ):
                    item.verb, closes_head = item.verb or VERB, True
                elif head is None and not item.is_shielded and _is_bridge(other) and item.verb != VERB:
                    head = after
                step = after - i
            elif word == "(":
                brackets += 1
            elif word == ")":
                brackets -= 1
                if brackets < 0:
                    break
            elif word == ":" and i > item.start and not roles[i - 1] & FILLER and cue.reach != "sentence":
                item.verb, closes_head = VERB, True
            elif role & _SHAPES_ITEM:
                if role & LIST_MARK:
                    if i == item.start:
                        item.start, item.joint = (
                            i + 1,
                            word if role & ALTERNATIVE or item.joint != "or" else "or",
                        )
                        head = i + 1
                    elif word != "/" or (len(lower[i - 1]) > 1 and lower[i - 1].isalpha()):
                        if head is not None:
                            item.heads.append((head, i))
                        item.end, head = i, i + 1
                        item = _Item(head, word)
                        items.append(item)
                elif role & VERB or (i > item.start and self._is_predicate(i, end)):
                    # In "the likely cause is X" and "neither lung shows X" the cue is about X.
                    if item.start > start or i - start > 4 or not self._is_opening(start, i):
                        item.verb, closes_head = item.verb or self._kind_of_verb(i, end), True
                elif i > item.start and self._begins_tail(i):
                    item.has_tail = closes_head = True
            if closes_head and head is not None:
                item.heads.append((head, i))
                head = None
            i += step
        item.end = min(i, end)
        if head is not None and head < item.end:
            item.heads.append((head, item.end))
        return items

    def _is_opening(self, start: int, end: int) -> bool:
        if self.lower[start - 1] in ("neither", "no") and self.lower[end].startswith(_SHOWS):
            return end - start <= 2
        return all(role & (FILLER | VERB | SIGHTING | SUBJECT | DEFINITE) for role in self.roles[start:end])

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

    def _begins_tail(self, i: int) -> bool:
        roles = self.roles
        if roles[i] & LOCATOR:
            return self.lower[i - 1] not in ("such", "the") and self.lower[i + 1 : i + 2] != ["-"]
        is_definite = i + 1 < len(roles) and roles[i + 1] & DEFINITE
        return bool(roles[i] & PREPOSITION and is_definite and not roles[i - 1] & FILLER)

    def _list_length(self, items: list[_Item], cue: Trigger) -> int:
        """How many of the items belong to the cue's list."""
        last_alternative = 0
        for position, item in enumerate(items):
            if item.joint in ("or", "nor", "/"):
                last_alternative = position
            if position and item.verb:
                break
        if items[0].is_shielded and not cue.rule.lists_symptoms and cue.reach in ("phrase", "list"):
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
            return False
        if previous.verb or role & VERB:
            return True
        if cue.rule.is_subject and item.joint == "and" and not role & (OPENER | AFFIRMER):
            return False
        if item.verb:
            is_list = position > 1 or (item.joint != "," and item.verb & PLURAL)
            if item.verb == VERB or not is_list or cue.reach == "clause":
                return True
        if cue.reach == "clause":
            return bool(role & LOCATOR and self.lower[item.start] == "with")
        other = self.triggers.get(item.start)
        if other and other[2].type == "cue" and other[2].reach != "phrase" and not before_or:
            return True
        if NEGATED not in cue.flags:
            return bool(role & (OPENER | AFFIRMER | LOCATOR) and item.joint == "," and not before_or)
        if cue.rule.lists_symptoms:
            return bool(role & OPENER and not before_or)
        if role & OPENER or (previous.has_tail and item.joint != "," and not before_or):
            return True
        return bool(role & AFFIRMER or self.lower[item.start][0].isdigit()) and not before_or

    def backward(self, start: int, end: int, cue_end: int, cue: Trigger) -> list[Range]:
        """What a cue at `end` covers of the words back to `start`."""
        lower, roles = self.lower, self.roles
        start = max(start, end - _LONGEST_LOOK_BACK)
        verbs = 0
        for role in roles[end:cue_end]:
            verbs |= role & VERB
        while end > start and (roles[end - 1] & (VERB | FILLER) or lower[end - 1] in ":-–=(?"):
            end -= 1
            verbs |= roles[end] & VERB
        if end > start and lower[end - 1] in _RELATIVES:
            end -= 1 + (lower[end - 2] in ",(")
            return self._last_phrase(start, end, cue, after_comma=True)
        if end > start and lower[end - 1] in ("and", "but"):
            # "The effusion was drained and has resolved" shares its subject with the first verb.
            end = next((i for i in range(start, end) if roles[i] & VERB), end - 1)
        elif end > start and lower[end - 1] == ",":
            end -= 1
            if verbs and "," in lower[start:end]:
                end -= lower[start:end][::-1].index(",") + 1
        if NEGATED in cue.flags and self._is_awaited(start, end):
            return []
        if cue.reach == "phrase" or cue.direction == "both":
            return self._last_phrase(start, end, cue, after_comma=False)
        return self._subjects(start, end, verbs, cue)

    def _is_awaited(self, start: int, end: int) -> bool:
        """ "Until the effusion has resolved" does not say that it has."""
        for role in reversed(self.roles[start:end]):
            if role & (CONDITION | LIST_MARK | VERB):
                return bool(role & CONDITION)
        return False

    def _last_phrase(self, start: int, end: int, cue: Trigger, *, after_comma: bool) -> list[Range]:
        edges = LIST_MARK | VERB | (0 if after_comma else PREPOSITION | LOCATOR)
        first = end
        while first > start and not self.roles[first - 1] & edges and self.lower[first - 1] not in ":(":
            first -= 1
        return [self._head(first, end)] if after_comma else [(first, end)]

    def _subjects(self, start: int, end: int, verbs: int, cue: Trigger) -> list[Range]:
        """The items that a verb is about: a list if the verb is plural or the list has "or", else one."""
        lower, roles = self.lower, self.roles
        heads: list[Range] = []
        whole_clause = cue.reach == "clause"
        joined = False
        i = end
        while i > start:
            i -= 1
            role, word = roles[i], lower[i]
            if role & VERB and not (whole_clause or lower[i - 1] in _RELATIVES or roles[i - 1] & VERB):
                if not heads or (verbs & PLURAL and word not in ("is", "are") and lower[end] != ","):
                    heads.append(self._head(i + 1, end))
                return heads
            if word == ":" or (word == "with" and not verbs) or (word == "(" and ")" not in lower[i:end]):
                return [*heads, self._head(i + 1, end)]
            if role & LIST_MARK:
                if i + 1 < end:
                    heads.append((i + 1, end) if whole_clause else self._head(i + 1, end))
                is_oxford = word == "," and i + 1 == end
                if word == ",":
                    goes_on = joined and (not is_oxford or verbs & PLURAL or "," in lower[start:i])
                else:
                    goes_on = bool(role & ALTERNATIVE or verbs & PLURAL) or not (
                        verbs or roles[i + 1] & SUBJECT
                    )
                    goes_on |= word == "and" and self._is_modifier(i - 1)
                    if word == "and" and lower[end : end + 1] in (["cannot"], ["can't"], ["could"], ["may"]):
                        goes_on = not any(role & (OPENER | AFFIRMER) for role in roles[start:i])
                if not goes_on:
                    return heads
                joined, end = True, i
        return [*heads, (start, end) if whole_clause else self._head(start, end)]

    def _is_modifier(self, i: int) -> bool:
        return bool(self.roles[i] & AFFIRMER)

    def _head(self, start: int, end: int) -> Range:
        """An item without its tail, and without an opening such as "since the last study"."""
        roles = self.roles
        for i in range(end - 1, start, -1):
            if self.lower[i] == "the" and not roles[i - 1] & (PREPOSITION | LOCATOR | VERB):
                start = i
                break
        return start, next((i for i in range(start + 1, end) if self._begins_tail(i)), end)


def _ends_scope(other: Trigger, cue: Trigger) -> bool:
    if other.type == "stop":
        return not other.flags or cue.flags[0] in other.flags
    if other.type != "cue" or other.direction == "backward":
        return False
    if other.flags == cue.flags:
        # The later cue takes over, unless it is a short one inside a longer list.
        return other.reach == cue.reach or cue.reach == "phrase"
    return cue.flags[0] == UNCERTAIN and other.flags[0] == NEGATED


def _is_bridge(trigger: Trigger) -> bool:
    return trigger.type == "bridge" or (trigger.type == "cue" and trigger.flags[0] == UNCERTAIN)
