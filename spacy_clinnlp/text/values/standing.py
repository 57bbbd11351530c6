"""Whether a value is this study's own: not a former one, another part's, or one that is only supposed."""

from typing import Literal

from spacy_clinnlp.text.grammar.classes import CHANGE, FINDING, MEASURED, PREDICATE, SIDE, VERB
from spacy_clinnlp.text.values.spelling import YEAR, Stated
from spacy_clinnlp.text.values.vocabulary import ValueWords

_BREAKS = frozenset([",", ";", ":", "(", ")", "–", "—", "and", "but", "however", "so", "whereas"])
_DENIALS = frozenset(["neither", "never", "no", "nor", "not", "without"])
_PAST_VERBS = frozenset(["had", "reported", "showed", "was"])
_PADDING = ("a", "about", "an", "approximately", "of", "the")
_OR_MORE = ("above", "below", "greater", "higher", "less", "lower", "more")
_REACH = 24
_REACH_OF_HEADING = 80
_LONGEST_HEADING = 4


class Standing:
    """Judges one value by the words around it.

    `floor` and `ceiling` keep to its sentence, and stop at the values on either side. Within them, `start`
    and `end` hold the value and its name, up to a comma or the like.
    """

    def __init__(self, words: ValueWords, one: Stated, before: Stated | None, after: Stated | None) -> None:
        self.words, self.parse, self.one = words, words.parse, one
        last = words.sentence_at(one.start)
        # A value may stand on the line after its name, or go on from an earlier one: "Today it is 35%".
        self.sentence = (
            last if before and before.name == one.name else words.sentence_at(min(one.name, one.start))
        )
        self.follows_value = before is not None and before.end > self.sentence.start
        following = last.end if after is None else after.name if after.name > one.end else after.start
        self.is_alone = not self.follows_value and following >= last.end
        self.floor = max(self.sentence.start, before.end if before else 0, one.start - _REACH)
        self.ceiling = min(last.end, following, one.end + _REACH)
        # The value's own first word, or that of its name if no other value stands between.
        self.first = one.name if self.floor <= one.name < one.start else one.start
        self.start, self.end = self.first, one.end
        while self.start > self.floor and not self._is_break(self.start - 1):
            self.start -= 1
        while self.end < self.ceiling and not self._is_break(self.end):
            self.end += 1

    def _is_break(self, i: int) -> bool:
        word = self.parse.lower[i]
        # A dash or a full stop has a space after it, which a hyphen, a minus and "v2.1" lack.
        return word in _BREAKS or (word in ("-", ".") and bool(self.parse.words.gap(i + 1)))

    def is_former(self) -> bool:
        """The nearest word of time in front decides, or else one that follows, or else the opening."""
        words, parse, one = self.words, self.parse, self.one
        soon = min(self.end, one.end + 3)
        if words.has(one.end, self.end, "gone") or self._is_replaced():
            return True
        if words.has(one.end, soon, "present") and not parse.classes_in(one.end, soon) & VERB:
            return False
        leads = [first - 1 - (parse.word(first - 1) in _PADDING) for first in (one.start, self.first)]
        if self.follows_value and "to" in map(parse.word, leads) and not words.plays(leads[0], "from"):
            return self._is_dated_after()
        if any(map(self._sets_against, leads)):
            return True
        for i in reversed(range(self.start, one.start)):
            if words.plays(i, "present", "steady"):
                return False
            if self._looks_back(i):
                # "The previous LR-3 lesion is unchanged" still has its category.
                return not (self.is_alone and words.has(self.start, self.ceiling, "steady"))
        return self._is_dated_after() or self._has_past_opening() or self._is_past_tense()

    def _is_replaced(self) -> bool:
        """As the 3 is in "BI-RADS 3, downgraded to 2"."""
        is_followed = self.ceiling < self.words.sentence_at(self.one.start).end
        return is_followed and self.words.has(self.one.end, self.ceiling, "becomes")

    def _sets_against(self, lead: int) -> bool:
        """As in "up from 25%", but not "ranges from 55 to 60%"."""
        is_range = self.parse.word(lead - 1).startswith("rang")
        return lead >= self.floor and self.words.plays(lead, "from") and not is_range

    def _looks_back(self, i: int) -> bool:
        """A year does, but not that of "Lung-RADS 2022: 3"."""
        if YEAR.fullmatch(self.parse.lower[i]):
            return self.parse.word(i - 1) == "in" or not self.one.name < i < self.one.start
        return self.words.plays(i, "former")

    def _is_dated_after(self) -> bool:
        """As in "25% last spring" and "30% (2019)", but not "55% as on the prior study"."""
        words, parse, start = self.words, self.parse, self.one.end
        if parse.word(start) == "(" and parse.word(start + 2) == ")":
            return self._looks_back(start + 1) and not self.is_alone
        for i in range(start, self.end):
            is_compared = words.plays(i, "from") and not (parse.lower[i] == "from" and self.is_alone)
            is_same = parse.lower[i] in ("as", "like", "similar") or parse.classes[i] & CHANGE
            if is_compared or is_same or words.plays(i, "present", "steady"):
                return False
            if self._looks_back(i):
                # In "45% previously 30%" it belongs to the next value.
                return i + 1 < self.ceiling or self.ceiling == words.sentence_at(i).end
        return False

    def _has_past_opening(self) -> bool:
        """As in "On the prior study, the EF was 30%" and "Prior exam: BI-RADS 3"."""
        words, parse, first = self.words, self.parse, self.sentence.start
        if self.start - first > _REACH or words.has(first, self.one.start, "present", "steady"):
            return False
        opening = parse.classes_in(first, self.start)
        is_comparison = words.plays(first, "from") or opening & (CHANGE | PREDICATE | MEASURED)
        is_of_finding = opening & FINDING and _PAST_VERBS.isdisjoint(parse.lower[first : self.start])
        if is_comparison or is_of_finding or parse.lower[first] == "no":
            return False
        return any(map(self._looks_back, range(first, self.start)))

    def _is_past_tense(self) -> bool:
        """ "Was 30%" is former only beside a present value."""
        if self.is_alone or "was" not in self.parse.lower[self.start : self.one.start]:
            return False
        is_aside = self.follows_value and self.parse.lower[self.start] == "was"
        return is_aside or self.words.has(self.one.end, self.ceiling, "present")

    def is_supposed(self) -> bool:
        """As in "no PI-RADS 4 lesion", "LR-4 or above" and "if it grows it would be LR-5"."""
        parse, one = self.parse, self.one
        before = parse.lower[self.start : one.start]
        if self.words.has(self.start, one.start, "supposed"):
            return True
        if "would" in before and "if" in parse.lower[self.floor : self.ceiling]:
            return True
        is_limit = parse.word(one.end) in ("or", "and") and parse.word(one.end + 1) in _OR_MORE
        if is_limit and one.scale.ranks:
            return True
        denials = [i for i, word in enumerate(before, self.start) if word in _DENIALS]
        if not denials or not (one.scale.ranks or one.is_open or is_limit):
            return False
        # "No evidence of malignancy BI-RADS 1" has only lost its full stop.
        is_of_other = parse.classes_in(denials[-1], self.first) & (FINDING | CHANGE)
        is_mild = one.scale.ranks.get(str(one.value).lower(), 0) <= 1
        return not is_of_other or (self.words.plays(self.first - 1, "link") and not is_mild)

    def is_defined(self) -> bool:
        """As in "LR-5 denotes HCC" and "a score over 400 indicates"."""
        soon = min(self.end, self.one.end + 4)
        is_class = self.one.is_open and not self.one.scale.rule.unit
        return self.words.has(self.one.end, soon, "meaning", *["inference"] * is_class)

    def is_lesser(self) -> bool:
        """It counts only if there is no other: it is under stress, or may be past or a normal range."""
        words, one = self.words, self.one
        is_normal_range = one.is_open and self.parse.lower[self.start] == "normal"
        is_explained = words.has(one.end, min(self.end, one.end + 3), "inference")
        is_past = "was" in self.parse.lower[self.start : one.start] and not self.sentence.classes & SIDE
        return is_normal_range or is_explained or is_past or words.has(self.start, self.end, "lesser")

    def owner(self, *, has_sign: bool) -> Literal["own", "doubtful", "other"]:
        """Whose it is, by the nearest of its rule's `signs` and `exceptions` in front of it."""
        words, scale = self.words, self.one.scale
        if scale.ranks:
            return "other" if self._is_of_component() else "own"
        if not self.follows_value and words.has(self.floor, self.one.start, "second"):
            return "other"
        for i in reversed(range(max(self.one.start - _REACH_OF_HEADING, 0), self.one.start)):
            if scale in words[i].signs:
                return "own"
            if scale in words[i].exceptions:
                # A vessel's calcium score is followed by the total, but another organ's fraction is not.
                is_sure = i >= self.start or (scale.rule.unit and (not has_sign or self._is_heading(i)))
                return "other" if is_sure or (i >= self.floor and not has_sign) else "doubtful"
        named = self.one.end + 1 + (self.parse.word(self.one.end + 1) == "the")
        is_named_after = (
            self.parse.word(self.one.end) in ("for", "in", "of") and scale in words[named].exceptions
        )
        return "other" if is_named_after and scale.rule.unit else "own"

    def _is_heading(self, i: int) -> bool:
        sentence = self.words.sentence_at(i)
        is_line = (
            sentence.end - sentence.start <= _LONGEST_HEADING and self.parse.lower[sentence.end - 1] != "."
        )
        return i < sentence.body or is_line

    def _is_of_component(self) -> bool:
        """As in "density category 3" and "T2 PI-RADS 4", but not "PI-RADS: T2 4, overall 3"."""
        words, one = self.words, self.one
        first = self.start - 2 if self.parse.word(self.first - 1) == ":" else self.start
        for i in reversed(range(max(first, self.first - 3, self.floor), one.start)):
            if one.scale in words[i].exceptions:
                return True
            if i > one.name and one.scale in words[i].short_names and self.parse.lower[i] != "category":
                break
        return False
