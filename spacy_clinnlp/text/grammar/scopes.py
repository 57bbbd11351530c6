"""The scope of every cue in a passage."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from operator import attrgetter

from spacy_clinnlp.text.grammar.backward import Backward
from spacy_clinnlp.text.grammar.classes import (
    CUE,
    DENIED,
    FILLER,
    HEDGED,
    LIST_MARK,
    MARK,
    PAST,
    SIGHTING,
    STOP,
    SUBJECT,
    SUPPOSED,
    VERB,
)
from spacy_clinnlp.text.grammar.forms import (
    answered_label,
    is_one_answer_of_two,
    is_whole_answer,
    listed_below,
    repeated_label,
)
from spacy_clinnlp.text.grammar.forward import Forward
from spacy_clinnlp.text.grammar.heads import Range, without_givens
from spacy_clinnlp.text.grammar.parse import Item, Parse, Phrase, Reach, Sentence
from spacy_clinnlp.text.grammar.passages import ANSWER_MARKS
from spacy_clinnlp.text.grammar.triggers import HYPOTHETICAL, NEGATED, UNCERTAIN, Trigger

_CLASS_OF_FLAG = {
    NEGATED: DENIED,
    UNCERTAIN: HEDGED,
    HYPOTHETICAL: SUPPOSED,
    "is_family": SUPPOSED,
    "is_historical": PAST,
}
_DATE = re.compile(r"\d[-/.]\d\d?[-/.]\d|(?:19|20)\d\d")
_LONGEST_PROVISO = 15
_LONGEST_FORM_LINE = 30
_BEFORE_TRAILER = frozenset(",([-–:")
_MAY_TRAIL = ("is_family", "is_historical")
_SIDES = frozenset(["left", "right"])
_START = attrgetter("start")


def find_scopes(parse: Parse, sentences: Sequence[Sentence], joints: dict[int, bool]) -> None:
    """Give the sentences of a passage their reaches, and the words that those cover their classes.

    `joints` is told, by the start of an item, whether a cue's list goes on over it or ends in front of it.
    """
    for position, sentence in enumerate(sentences):
        if sentence.classes & CUE:
            _Scopes(parse, sentences, position, joints).find()


class _Scopes:
    """Walks over the cues of one sentence. A cue that looks back stops at `floor`: the last stop or cue."""

    __slots__ = ("earlier_floor", "floor", "joints", "parse", "position", "sentence", "sentences")

    def __init__(
        self, parse: Parse, sentences: Sequence[Sentence], position: int, joints: dict[int, bool]
    ) -> None:
        self.parse, self.sentences, self.position, self.joints = parse, sentences, position, joints
        self.sentence = sentences[position]
        self.floor = self.earlier_floor = self.sentence.start

    def find(self) -> None:
        items, index = self.sentence.items, 0
        for phrase in self.sentence.triggers:
            cue = phrase.meaning
            if cue.classes & STOP and cue.direction == "both":
                self.earlier_floor, self.floor = self.floor, phrase.end
            elif cue.type == "cue":
                while items[index].end <= phrase.start:
                    index += 1
                if not (cue.unless and self._has_proviso(phrase, items[index])):
                    self._read_cue(phrase, index)

    def _read_cue(self, phrase: Phrase[Trigger], index: int) -> None:
        cue = phrase.meaning
        direction = cue.direction
        if cue.flag == NEGATED and direction in ("either", "backward") and self._answers_label(phrase):
            direction = "label"
        elif direction == "forward" and cue.flag in _MAY_TRAIL and self._trails(phrase):
            direction = "backward"
        elif direction == "either":
            direction = self._either_way(phrase)
        elif direction == "marker":
            direction = self._marker_way(phrase)
        if direction == "predicate":
            ranges = self._predicate(phrase, index)
        elif direction == "label":
            ranges = answered_label(self.parse, self.sentences[0], phrase)
        else:
            ranges = self._behind(phrase, index) if direction != "forward" else []
            if direction != "backward":
                ranges += self._ahead(phrase, index)
        for start, end in ranges:
            if cue.max_scope:
                start, end = max(start, phrase.start - cue.max_scope), min(end, phrase.end + cue.max_scope)
            if start < end:
                self._cover(Reach(start, end, phrase))
        # "Pneumonia is likely and has not resolved": a hedge behind its subject leaves it for the next cue.
        is_afterthought = cue.direction == "either" and cue.flag == UNCERTAIN and direction == "backward"
        if cue.reach != "phrase" and cue.flag in (NEGATED, UNCERTAIN) and not is_afterthought:
            self.floor = self.earlier_floor = phrase.end

    def _cover(self, reach: Reach) -> None:
        sentence, cue = self.sentence, reach.cue.meaning
        if not sentence.start <= reach.start < sentence.end:
            sentence = self.sentences[bisect_right(self.sentences, reach.start, key=_START) - 1]
        if isinstance(sentence.reaches, list):
            sentence.reaches.append(reach)
        else:
            sentence.reaches = [reach]
        if not cue.allowed_types:
            classes, own = self.parse.classes, _CLASS_OF_FLAG[cue.flag]
            sentence.classes |= own
            for i in range(reach.start, reach.end):
                classes[i] |= own

    def _ahead(self, phrase: Phrase[Trigger], index: int) -> list[Range]:
        parse, sentence, cue = self.parse, self.sentence, phrase.meaning
        ranges = Forward(parse, cue, phrase.end).reach(sentence.items, index, self.joints)
        if cue.flag == HYPOTHETICAL and cue.reach == "sentence" and ranges:
            ranges = without_givens(parse, *ranges[0])
        if parse.lower[sentence.end - 1] == ":" and (not ranges or ranges[-1][1] >= sentence.end - 1):
            ranges += listed_below(parse, self.sentences[self.position + 1 :], cue, self.joints)
        if phrase.start and parse.lower[phrase.start - 1] == ":" and NEGATED in cue.flags:
            line = self.sentences[max(self.position - (phrase.start == sentence.start), 0)]
            ranges += repeated_label(parse, line.start, phrase.start - 1, ranges)
        return ranges

    def _predicate(self, phrase: Phrase[Trigger], index: int) -> list[Range]:
        """ "None of the nodules is calcified" denies what follows the verb, and leaves the nodules."""
        parse, items = self.parse, self.sentence.items
        verbs = parse.having(VERB, phrase.end, min(items[index].end, phrase.end + _LONGEST_PROVISO))
        return Forward(parse, phrase.meaning, verbs[0] + 1).reach(items, index, self.joints) if verbs else []

    def _behind(self, phrase: Phrase[Trigger], index: int) -> list[Range]:
        parse, sentence = self.parse, self.sentence
        if phrase.meaning.flag == NEGATED and (
            is_one_answer_of_two(parse, sentence, phrase)
            or self._is_seen_after_all(index)
            or self._is_beyond_study(phrase, sentence.items[index])
        ):
            return []
        items, floor = sentence.items, self.floor
        if (
            index
            and items[index].start == phrase.start
            and self._is_of_other_side(items[index - 1], items[index])
        ):
            return []
        if phrase.start == sentence.start and self.position and parse.lower[phrase.start - 1] in ANSWER_MARKS:
            # The answer stands on the line below its question.
            above = self.sentences[self.position - 1]
            items, index, floor = above.items, len(above.items) - 1, above.start
        elif (
            floor > self.earlier_floor
            and parse.lower[floor - 1] == "but"
            and self._is_empty(floor, phrase.start)
        ):
            # "The effusion was large but has resolved" shares its subject over the stop.
            floor = self.earlier_floor
        return Backward(parse, phrase, floor).reach(items, index, self.joints)

    def _is_of_other_side(self, before: Item, item: Item) -> bool:
        """ "An effusion on the right, none on the left" does not deny the first."""
        lower = self.parse.lower
        sides = [
            _SIDES.intersection(lower[max(one.start, one.end - _LONGEST_PROVISO) : one.end])
            for one in (before, item)
        ]
        return all(sides) and sides[0] != sides[1]

    def _has_proviso(self, phrase: Phrase[Trigger], item: Item) -> bool:
        """Whether one of a cue's `unless` words withdraws it: "removal of the drain is planned"."""
        parse, unless = self.parse, phrase.meaning.unless
        limit = min(item.end, phrase.end + _LONGEST_PROVISO)
        end = next((i for i in range(phrase.end, limit) if parse.plays(i, "aside")), limit)
        rest = parse.lower[phrase.end : end]
        return not unless.isdisjoint(rest) or ("<date>" in unless and _DATE.search("".join(rest)) is not None)

    def _is_seen_after_all(self, index: int) -> bool:
        """ "The nodule is not seen on radiographs but is seen on CT", "it resolved and is now back"."""
        parse = self.parse
        for item in self.sentence.items[index + 1 : index + 2]:
            if _shows_it(parse, item):
                return True
            start = item.start + (parse.lower[item.start : item.start + 1] in (["it"], ["they"]))
            for i in range(start, min(item.end, start + 4)):
                own = parse.classes[i]
                if own & (CUE | SUBJECT) and parse.lower[i] != "now":
                    break
                if own & SIGHTING or parse.plays(i, "recurrence"):
                    # "Was seen before" is of the past.
                    return i > item.start and not any(
                        parse.plays(j, "past") for j in range(item.start, min(item.end, i + 6))
                    )
                if not (own & (VERB | FILLER) or parse.lower[i].endswith("ly")):
                    break
        return False

    def _is_beyond_study(self, phrase: Phrase[Trigger], item: Item) -> bool:
        """ "The nodule seen on CT is not visible on this radiograph" leaves the nodule."""
        parse, start = self.parse, max(item.start, phrase.start - _LONGEST_PROVISO)
        return (
            parse.any_plays(start, phrase.start, "fine_study")
            and parse.any_plays(phrase.end, min(item.end, phrase.end + _LONGEST_PROVISO), "coarse_study")
            and "longer" not in parse.lower[phrase.start : phrase.end]
        )

    def _answers_label(self, phrase: Phrase[Trigger]) -> bool:
        line = self.sentence
        if self.position or phrase.meaning.unless or phrase.start == line.start or not line.classes & MARK:
            return False
        return is_whole_answer(self.parse, line, phrase)

    def _trails(self, phrase: Phrase[Trigger]) -> bool:
        """Whether a cue stands alone behind what it is about: "Gout, history of", "Diabetes: mother"."""
        parse, sentence = self.parse, self.sentence
        if phrase.start == sentence.start or parse.lower[phrase.start - 1] not in _BEFORE_TRAILER:
            return False
        is_last = phrase.end >= sentence.items[-1].end or parse.lower[phrase.end] in (")", "]", ";")
        return is_last or (parse.lower[phrase.end] == "," and parse.lower[phrase.start - 1] != ",")

    def _either_way(self, phrase: Phrase[Trigger]) -> str:
        """A word such as "no" or "likely" looks back when nothing follows it: "Effusion: no"."""
        parse, lower, start, end = self.parse, self.parse.lower, phrase.start, phrase.end
        first, last = self.sentence.start, self.sentence.end
        if (
            end >= last
            or parse.classes[end] & (LIST_MARK | STOP)
            or lower[end] in ".;)!|"
            or parse.plays(end, "trailer")
        ):
            return "backward"
        if start == first:
            return "forward"
        if lower[start] == "?":
            return "backward" if not parse.words.gap(start) and parse.words.gap(end) else "forward"
        is_result = lower[start].startswith("neg") and parse.plays(start - 1, "copula")
        is_form = lower[start - 1] == ":" and end + 2 < last and lower[end + 1] == ":"
        return "backward" if is_result or is_form else "forward"

    def _marker_way(self, phrase: Phrase[Trigger]) -> str:
        """Boxes and signs follow their words in "fever (-) cough (+)", and lead them in "(-) fever"."""
        lower, last = self.parse.lower, self.sentence.end
        stops = (
            i for i in range(phrase.end, min(last, phrase.end + _LONGEST_FORM_LINE)) if lower[i] in ",;."
        )
        stop = next(stops, last)
        return "backward" if stop == phrase.end or lower[stop - 1] in (")", "]", "ve") else "forward"

    def _is_empty(self, start: int, end: int) -> bool:
        return end - start < 5 and all(own & (VERB | FILLER) for own in self.parse.classes[start:end])


def _shows_it(parse: Parse, item: Item) -> bool:
    """Whether an item is one such as "MRI shows it"."""
    return (
        item.end - item.start > 2
        and parse.lower[item.end - 1] in ("it", "them")
        and parse.plays(item.end - 2, "showing")
        and not parse.classes_in(item.start, item.end) & CUE
    )
