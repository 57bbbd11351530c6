"""How far a cue reaches back: over the subject of its verb."""

from spacy_clinnlp.text.assertion.lexicon import (
    AFFIRMER,
    ALTERNATIVE,
    CONDITION,
    FILLER,
    LIST_MARK,
    LOCATOR,
    NEGATED,
    OPENER,
    PLURAL,
    PREPOSITION,
    SUBJECT,
    VERB,
    Trigger,
)
from spacy_clinnlp.text.assertion.shape import Range, Shape

# This keeps the work linear where cues follow each other with no punctuation.
_LONGEST_LOOK_BACK = 60
_NOUNS = ("sign", "signs", "changes", "symptoms", "findings", "features", "area", "focus", "pattern", "loss")
_RELATIVES = ("which", "that")


class Backward(Shape):
    __slots__ = ()

    def reach(self, start: int, end: int, cue_end: int, cue: Trigger) -> list[Range]:
        """What a cue at `end` covers of the words back to `start`."""
        lower, roles = self.lower, self.roles
        start = max(start, end - _LONGEST_LOOK_BACK)
        verbs = 0
        for role in roles[end:cue_end]:
            verbs |= role & VERB
        while end > start and (roles[end - 1] & (VERB | FILLER) or lower[end - 1] in ":-–=(?"):
            end -= 1
            verbs |= roles[end] & VERB
        # A filler in front of the verb is the subject's own noun: "Murphy sign is absent".
        while end > start and lower[end] in _NOUNS and end + 1 < cue_end:
            end += 1
        if end > start and lower[end - 1] in _RELATIVES:
            if cue.unless:
                # "There is a nodule that is not seen on the film" has already affirmed it.
                return []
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
            if (
                word == ":"
                or (word == "-" and i in self.triggers)
                or (word == "with" and not verbs)
                or (word == "(" and ")" not in lower[i:end])
            ):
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
        return start, next((i for i in range(start + 1, end) if self.begins_tail(i)), end)
