"""Finds the values that stand by a name: the 4 of "BI-RADS category 4", or "a 55% ejection fraction"."""

from collections.abc import Iterator

from spacy_clinnlp.text.grammar.classes import CHANGE, FINDING, PART, SIDE, VERB
from spacy_clinnlp.text.values.spelling import Stated, is_in_version, number_at, value_at
from spacy_clinnlp.text.values.vocabulary import Scale, ValueWords

_REACH_OF_NAME, _REACH_OF_VALUE = 20, 12
_JOINTS = frozenset([",", ";", ".", "and", "but", "with"])
# After a value, another may follow one of these: "2 on the right and 4 on the left", "from 25% to 45%".
_GOES_ON = _JOINTS | {"to", "now", "(", "or", "-", "–", ":", "→"}


class Stating:
    """Reads the values by one name, which runs from word `start` to `end`."""

    def __init__(self, words: ValueWords, scale: Scale, start: int, end: int) -> None:
        self.words, self.parse, self.scale, self.start, self.end = words, words.parse, scale, start, end
        # A short name, such as "category", needs its value close by.
        self.is_short = scale not in words[start].names

    def values(self, stop: int) -> Iterator[Stated]:
        """Those in front of the word `stop`."""
        last = (self._glued() or self._category_in_front()) if self.scale.ranks else self._number_in_front()
        if last:
            yield last
        i = since = self.end
        while i < min(stop, since + (_REACH_OF_VALUE if last else _REACH_OF_NAME)):
            if self._ends_statement(i, has_value=last is not None):
                return
            one = value_at(self.words, self.scale, i, self.start)
            if one and (self._follows_value(one, since) if last else self._follows_name(one)):
                yield one
                last, since = one, one.end
            i = one.end if one else i + 1

    def _glued(self) -> Stated | None:
        glued = self.words[self.start].glued
        return (
            Stated(self.scale, self.scale.category(glued), self.start, self.end, self.start)
            if glued
            else None
        )

    def _category_in_front(self) -> Stated | None:
        """As in "it scores 4 on PI-RADS"."""
        word, i = self.parse.word, self.start - 2 - (self.parse.word(self.start - 1) == "the")
        if (
            self.is_short
            or i < 1
            or word(i + 1) not in ("by", "on", "per")
            or not self.words.plays(i - 1, "link")
        ):
            return None
        return value_at(self.words, self.scale, i, self.start)

    def _number_in_front(self) -> Stated | None:
        """As in "948 Agatston units", or "a 55% left ventricular ejection fraction"."""
        parse, i = self.parse, self.start - 1
        while i > 0 and self.scale in self.words[i].signs:
            i -= 1
        measured = self.words.measurement_at(i) if i >= 0 and not parse.words.begins_line(i + 1) else None
        if self.is_short or measured is None or measured.unit != self.scale.rule.unit:
            return None
        is_own = parse.word(self.end).startswith("unit") or parse.word(measured.start - 1) in (
            "a",
            "an",
            "with",
        )
        return number_at(self.words, self.scale, measured.start, self.start) if is_own else None

    def _ends_statement(self, i: int, *, has_value: bool) -> bool:
        """A name reaches the next line if its own has no full stop and no value, or if that is a side's."""
        parse = self.parse
        if self.words.sentence_at(i).start != i or is_in_version(parse, i):
            return False
        if parse.lower[i - 1] == "." and parse.word(i - 2) not in ("approx", "cat", "ed", "v"):
            goes_on = parse.lower[i] in ("it", "now", "today") and self.words.has(i, i + 3, "present")
            return not (has_value and goes_on)
        if parse.classes[i] & SIDE:
            return False
        if parse.lower[i][0].isdecimal():
            is_list_item = parse.word(i + 1) in (".", ")") and not parse.words.begins_line(i + 2)
            return has_value or (is_list_item and parse.words.begins_line(i))
        return has_value or not (
            self.words.plays(i, "link") or value_at(self.words, self.scale, i, self.start)
        )

    def _follows_name(self, one: Stated) -> bool:
        """Whether the words since the name lead to its first value."""
        if self._are_links(self.end, one.start):
            return True
        if self.is_short:
            return False
        if self.scale.ranks:
            if (self.parse.word(one.start - 1), self.parse.word(one.end)) == ("(", ")"):
                return True
            return self._is_announced(one) and self.parse.lower[one.start - 1] not in (
                *_JOINTS,
                "(",
                "a",
                "the",
            )
        return self._ends_in_links(one, self.end)

    def _follows_value(self, one: Stated, since: int) -> bool:
        """Whether the words since the last value lead to another."""
        parse, between = self.parse, self.parse.lower[since : one.start]
        if _GOES_ON.isdisjoint(between) and not parse.classes_in(since, one.start) & SIDE:
            return False
        if not self.scale.ranks:
            return (
                self._are_links(since, one.start) or between[-1:] == ["to"] or self._ends_in_links(one, since)
            )
        if not (self._is_announced(one) and parse.lower[one.start][0].isdecimal()):
            return False
        if between[-1:] in (["to"], ["or"]) or (between == ["-"] and not parse.words.gap(since)):
            return True
        # "BI-RADS 2, 3 cysts on the left" has one category.
        is_count = parse.classes_in(since, one.end + 1) & FINDING
        is_timed = self.words.has(since, one.start, "present", "former", "from", "becomes")
        return not is_count and bool(is_timed or parse.classes_in(since, one.end + 3) & SIDE)

    def _is_announced(self, one: Stated) -> bool:
        before = one.start - 1
        return self.words.plays(before, "link", "former", "present", "becomes") or bool(
            self.parse.classes[before] & SIDE
        )

    def _ends_in_links(self, one: Stated, since: int) -> bool:
        """A number after a comma or an "and" is the name's only if nothing else is named there."""
        parse = self.parse
        joints = [i for i in range(since, one.start) if parse.lower[i] in _JOINTS]
        if not joints and since == self.end:
            return not parse.classes_in(one.end, one.end + 1) & FINDING
        is_of_other = parse.classes_in(one.end, one.end + 2) & (FINDING | PART)
        return not is_of_other and self._are_links(joints[-1] + 1 if joints else since, one.start)

    def _are_links(self, start: int, end: int) -> bool:
        """Whether some words could all stand between a name and its value."""
        return all(map(self._is_link, range(start, end)))

    def _is_link(self, i: int) -> bool:
        word, text = self.words[i], self.parse.lower[i]
        if word.roles or text in (".", "in", "on") or self.parse.classes[i] & (SIDE | CHANGE | VERB):
            return True
        if any(
            self.scale in scales for scales in (word.names, word.short_names, word.signs, word.exceptions)
        ):
            return True
        # A version or edition: "v2018", "2.0", "5th".
        is_number = text.removeprefix("v")[:1].isdecimal()
        is_marked = self.words.plays(i - 1, "version") or self.words.plays(i + 1, "count")
        return is_number and (len(text) > 2 or text[0] == "v" or is_marked or is_in_version(self.parse, i))
