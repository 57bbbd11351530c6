"""What a sentence asks for: each exam that it advises, or advises against, with its time."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from spacy_clinnlp.analysis import START
from spacy_clinnlp.text.advice.exams import exams_named
from spacy_clinnlp.text.advice.timing import Time, first_time
from spacy_clinnlp.text.advice.vocabulary import Worded, Wording
from spacy_clinnlp.text.grammar.classes import (
    FINDING,
    LIST_MARK,
    LOCATOR,
    MARK,
    PART,
    PREDICATE,
    PREPOSITION,
    SIGHTING,
    STOP,
    VERB,
)
from spacy_clinnlp.text.grammar.parse import Item, Phrase

Words = Phrase[Wording]

_ENDS_NOUN_GROUP = FINDING | LIST_MARK | LOCATOR | PREPOSITION | STOP | VERB
_DENIALS = ("no", "not", "neither", "nor", "never", "cannot", "n't")
_OPENINGS = (":", "-", "–", "—", "(", ")", ".", ">", "*", "•", "also", "otherwise", "so", "then", "therefore")
_LONGEST_NOUN_GROUP = 6
_LONGEST_STATEMENT = 120


@dataclass(slots=True)
class Request:
    """One piece of advice. `exams` holds its exam and then the alternatives, and may be empty.

    It `is_bare` if no word advises it: "CT in 6 months".
    """

    start: int
    end: int
    exams: list[Words] = field(default_factory=list)
    time: Time | None = None
    is_denied: bool = False
    has_condition: bool = False
    is_bare: bool = False


def requests_in(worded: Worded, *, is_headed: bool, follows_finding: bool) -> list[Request]:
    """`is_headed` says that the sentence stands under a heading such as "Recommendation"."""
    sentence, lower = worded.sentence, worded.parse.lower
    if sentence.body > sentence.start and worded.having(sentence.start, sentence.body, "label", "advice"):
        # "Follow-up: 8 mm nodule" at the top gives the reason for this exam.
        is_headed = is_headed or follows_finding
    found: list[Request] = []
    for start, end in _statements(lower, sentence.start, sentence.end):
        is_listed = is_headed or any(not one.is_denied for one in found[-1:])
        found += _Statement(worded, start, end, is_listed, follows_finding).requests()
    return found


def _statements(lower: list[str], start: int, end: int) -> Iterator[tuple[int, int]]:
    """The parts between semicolons. One that runs on and on is cut too, so that time stays linear."""
    for i in range(start, end):
        if lower[i] == ";" or i - start >= _LONGEST_STATEMENT:
            yield start, i
            start = i + (lower[i] == ";")
    yield start, end


class _Statement:
    """If it `is_listed`, as under a heading, an exam needs no word to advise it."""

    def __init__(self, worded: Worded, start: int, end: int, is_listed: bool, follows_finding: bool) -> None:
        self.worded, self.parse, self.start, self.end = worded, worded.parse, start, end
        self.is_listed = is_listed
        self.follows_finding = follows_finding
        self.triggers = [
            one for one in worded.having(start, end, "advice", "hint", "order") if self._advises(one)
        ]

    def requests(self) -> list[Request]:
        exams = [one for one in exams_named(self.worded, self.start, self.end) if self._is_asked_for(one)]
        found = self._grouped(exams) if exams else list(self._without_exam())
        for request in found:
            request.has_condition = bool(self.worded.having(request.start, request.end, "condition")) or (
                bool(self.worded.having(self.start, found[0].exams[0].start, "condition")) if exams else False
            )
            request.is_bare = not self.triggers
        return found

    def _item(self, i: int) -> Item:
        """The words between the commas or conjunctions around a word, within this statement."""
        items = self.worded.sentence.items
        item = items[max(bisect_right(items, i, key=START) - 1, 0)]
        return Item(max(item.start, self.start), min(max(item.end, i + 1), self.end), item.joint)

    def _advises(self, word: Words) -> bool:
        parse, roles = self.parse, word.meaning.roles
        if parse.word(word.end) == ":" and "advice" not in roles:
            return False
        if parse.lower[word.start] in ("was", "were"):
            return not self.worded.having(self.start, self.end, "earlier", "ago")
        if parse.lower[word.end - 1] == "be":
            # "Could be confirmed by MRI" advises, and "could be a cyst" does not.
            following = parse.word(word.end)
            is_passive = following.endswith(("ed", "ly")) or following in (
                "done",
                "made",
                "of",
                "taken",
                "the",
            )
            return (is_passive or self.worded.at(word.end) is not None) and not self._is_seen(word.end)
        if roles.isdisjoint(("advice", "hint")):
            item = self._item(word.start)
            is_first = word.start == item.start or parse.word(word.start - 1) in _OPENINGS
            return is_first and not self._has_other_verb(word, item)
        return True

    def _is_seen(self, i: int) -> bool:
        return bool(self.parse.classes_in(i, i + 1) & (SIGHTING | FINDING))

    def _has_other_verb(self, order: Words, item: Item) -> bool:
        """ "Repeat CT shows a mass" and "Repeat images obtained" give no order."""
        parse = self.parse
        for i in range(order.end, item.end):
            if parse.lower[i] in (
                "to",
                "if",
                "when",
                "once",
                "after",
                "as",
                "that",
                "until",
                "unless",
                "for",
            ):
                break
            if (
                parse.classes[i] & VERB
                or "done" in self.worded.roles(i)
                or parse.lower[i] in ("obtained", "performed")
            ):
                return True
        return False

    def _group_start(self, word: Words) -> int:
        """Where the noun group begins: at "a" in "with a repeat chest CT"."""
        parse, i = self.parse, word.start
        floor = max(self.start, i - _LONGEST_NOUN_GROUP)
        while i > floor and not parse.classes[i - 1] & _ENDS_NOUN_GROUP and parse.lower[i - 1] not in ":(":
            if any(one.end == i for one in self.triggers):
                break
            i -= 1
        return i

    def _is_past(self, word: Words) -> bool:
        """Whether an exam is this one or an earlier one: "the prior CT", "indeterminate on ultrasound"."""
        worded, parse, first = self.worded, self.parse, self._group_start(word)
        marks = worded.having(
            first - (parse.word(first - 1) == "post"), word.start, "earlier", "action", "done"
        )
        if marks:
            is_repeated = "repeat" in worded.roles(first - 1) or "repeat" in worded.roles(first)
            if "action" not in marks[0].meaning.roles and not is_repeated:
                return (
                    parse.lower[marks[0].start] not in ("post", "initial") or marks[0].end + 1 >= word.start
                )
            return False
        lead = parse.word(first - 1) if first > self.start else ""
        if lead in ("since", "from", "than", "after", "despite", "following", "before"):
            return True
        if (
            lead not in ("at", "by", "in", "on", "with", "for", "of", "to")
            or "next" in parse.lower[first : word.start]
        ):
            return False
        item = self._item(first - 1)
        before = worded.having(
            item.start, first, "action", "means", "done", "advice", "hint", "order", "against"
        )
        if before and "done" in before[-1].meaning.roles:
            return True
        if lead in ("with", "for", "of", "to"):
            return False
        return (
            not before
            or bool(parse.classes_in(before[-1].end, first) & SIGHTING)
            or self._falls_short(before[-1])
        )

    def _falls_short(self, means: Words) -> bool:
        """As in "poorly assessed by CT"."""
        opening = self.parse.lower[max(means.start - 2, 0) : means.start]
        return not {"incompletely", "limited", "not", "partially", "poorly"}.isdisjoint(opening)

    def _is_asked_for(self, exam: Words) -> bool:
        """Whether the statement says that an exam should, or should not, be done."""
        if self._is_past(exam) or self._is_in_condition(exam):
            return False
        item, verb = self._item(exam.start), self._verb_after(exam)
        before = [one for one in self.triggers if one.start < exam.start]
        if before and before[-1].end >= item.start:
            return True
        after = [one for one in self.triggers if one.end > exam.end]
        if verb is not None and "done" in self.worded.roles(verb):
            return False
        if after and (verb is None or after[0].start < self._item(verb).end):
            return True
        if verb is not None and verb < item.end:
            return bool(self.worded.having(verb, item.end, "waiver"))
        return bool(before) or self._is_bare_request(exam)

    def _verb_after(self, word: Words) -> int | None:
        """The first verb after a word, in its own clause."""
        parse = self.parse
        for i in range(word.end, self.end):
            if parse.classes[i] & STOP or parse.lower[i] in ("if", "to", "unless", "when", "once", "until"):
                return None
            if parse.classes[i] & VERB or "done" in self.worded.roles(i):
                return i
        return None

    def _is_in_condition(self, exam: Words) -> bool:
        """As the MRI is in "if MRI is not possible, obtain a CT"."""
        first = self._group_start(exam)
        return not {"if", "unless"}.isdisjoint(self.parse.lower[first : exam.start][-3:]) and (
            self.parse.classes_in(exam.end, exam.end + 2) & VERB != 0
            and not any(one.start <= exam.end + 2 for one in self.triggers if one.start >= exam.end)
        )

    def _is_bare_request(self, word: Words) -> bool:
        """With no word to advise it, it takes a heading, a time to come, or a finding to be about."""
        worded, parse, item = self.worded, self.parse, self._item(word.start)
        opening = parse.classes_in(item.start, word.start)
        if worded.having(item.start, item.end, "done") or (
            opening & VERB and parse.lower[word.start - 1] != ":"
        ):
            return self.is_listed and not worded.having(item.start, item.end, "done")
        if self.is_listed:
            return not parse.classes_in(word.end, word.end + 1) & PREDICATE
        time = self._time(self.start, self.end, word)
        if time and time.is_ahead:
            # "CT at 6 months: stable nodule" is this exam.
            return self.follows_finding or not parse.classes_in(time.end, self.end) & (FINDING | PREDICATE)
        if not self.follows_finding or parse.classes_in(word.end, item.end) & (PREDICATE | SIGHTING):
            return False
        has_aim = parse.word(word.end) in ("for", "to") and worded.having(
            word.end, item.end, "action", "means", "purpose"
        )
        has_action = (
            len(worded.having(item.start, item.end, "action", "exam")) > 1
            and ":" not in parse.lower[word.end : item.end]
        )
        return bool(time or has_aim or has_action or worded.having(self.start, self.end, "condition"))

    def _is_denied(self, word: Words) -> bool:
        """As in "no further CT", "does not need biopsy", "below the size for FNA" and "MRI is not needed"."""
        worded, parse, item = self.worded, self.parse, self._item(word.start)
        first = self._group_start(word)
        if self._denies(first, word.start) or worded.having(
            max(item.start, first - 4), word.start, "against"
        ):
            return True
        before = [one for one in self.triggers if item.start <= one.start < word.start]
        if before:
            return self._denies(max(item.start, before[-1].start - 2), before[-1].end + 1, is_verb=True)
        after = next((one for one in self.triggers if one.start >= word.end), None)
        end = after.end + 1 if after else item.end
        if worded.having(word.end, min(end, self._item(self._verb_after(word) or word.start).end), "waiver"):
            return True
        if after and self._denies(max(word.end, after.start - 3), end, is_verb=True):
            return True
        # "No follow-up with CT is needed" and "no follow-up or biopsy".
        return self._denies(item.start, item.start + 1) and not parse.classes_in(item.start, first) & FINDING

    def _denies(self, start: int, end: int, *, is_verb: bool = False) -> bool:
        lower = self.parse.lower
        for i in range(start, min(end, self.end)):
            if lower[i] in _DENIALS or lower[i].endswith("n't"):
                # The "no" of "no later than" or "if no change" is not of the advice.
                is_aside = self.parse.word(i - 1) == "if" or self.parse.word(i + 1) in (
                    "later",
                    "sooner",
                    "earlier",
                    "only",
                )
                if not is_aside and not (
                    is_verb and self.parse.classes_in(i, end - 1) & (FINDING | SIGHTING)
                ):
                    return True
        return False

    def _time(self, start: int, end: int, word: Words) -> Time | None:
        """The time in a range of words. One in an earlier clause is not the advice's: "grew in 6 months"."""
        opening = min([word.start, *(one.start for one in self.triggers if one.start >= start)])
        first = max(start, self._item(opening).start)
        if first > start and not self.parse.classes_in(self._item(first - 2).start, first) & (
            FINDING | VERB | PREDICATE
        ):
            first = max(start, self._item(first - 2).start)
        findings = self.parse.having(FINDING, first, opening)
        return first_time(self.worded, findings[-1] if findings else first, end)

    def _without_exam(self) -> Iterator[Request]:
        """Advice that names no kind of exam: "follow-up in 6 months", "clinical correlation is advised"."""
        worded = self.worded
        body = max(self.start, worded.sentence.body)
        things = [
            one
            for one in worded.having(self.start, self.end, "action", "clinical", "imaging")
            if not self._is_past(one)
        ]
        actions = [one for one in things if "imaging" not in one.meaning.roles]
        strong = [
            one
            for one in self.triggers
            if "advice" in one.meaning.roles and one.end < self.end + (body <= one.start)
        ]
        strong = [
            one
            for one in strong
            if one.start >= body or (things and things[-1].start >= body) or self._time(body, self.end, one)
        ]
        asked = [one for one in actions if self._is_asked_for(one) or self._is_waived(one)]
        asked = asked or [one for one in things if self._is_near_trigger(one) and self._is_asked_for(one)]
        word = next(iter(asked or strong), None)
        if word and not (self.parse.word(word.end) == ":" and word.end + 1 == self.end):
            yield Request(
                self.start, self.end, [], self._time(self.start, self.end, word), self._is_denied(word)
            )

    def _is_near_trigger(self, word: Words) -> bool:
        """ "Further imaging is needed" is advice, and "the study should be read with care" is not."""
        first = self._group_start(word)
        is_another = not {"further", "additional", "dedicated", "interval"}.isdisjoint(
            self.parse.lower[first : word.start]
        )
        return (is_another and bool(self.triggers)) or bool(
            (time := self._time(self.start, self.end, word)) and time.is_ahead and self.triggers
        )

    def _is_waived(self, action: Words) -> bool:
        """ "No follow-up" needs no verb."""
        return "action" in action.meaning.roles and self._denies(self._group_start(action), action.start)

    def _grouped(self, exams: list[Words]) -> list[Request]:
        """One request for each exam, with its alternatives and the later exams of its series."""
        found = [Request(self.start, self.end, exams[:1], is_denied=self._is_denied(exams[0]))]
        for earlier, exam in pairwise(exams):
            last, is_denied = found[-1], self._is_denied(exam)
            if self._is_alternative(earlier, exam, exams):
                is_shared = last.is_denied and not any(
                    earlier.end <= one.start < exam.start for one in self.triggers
                )
                if is_denied == last.is_denied or is_shared:
                    last.exams.append(exam)
                    continue
            cut = self._cut(earlier, exam)
            if is_denied == last.is_denied and (cut is None or self._is_same(last, exam, cut)):
                continue
            last.end, start = cut or (self._group_start(exam),) * 2
            last.end = max(last.end, earlier.end)
            found.append(Request(max(start, last.end), self.end, [exam], is_denied=is_denied))
        for request in found:
            request.time = self._time(request.start, request.end, request.exams[0])
        for one, other in pairwise(found):
            self._share_time(one, other)
        return found

    def _is_alternative(self, earlier: Words, exam: Words, exams: list[Words]) -> bool:
        """ "CT or MRI", and all three of "CT, PET/CT, or biopsy"."""
        between = self.parse.lower[earlier.end : exam.start]
        joints = [
            word for word in between if word in ("and", "or", "nor", "/", "versus", "vs", "alternatively")
        ]
        if joints or self.worded.having(earlier.end, exam.start, "sequel"):
            return (
                bool(joints)
                and joints[-1] != "and"
                and not self.worded.having(earlier.end, exam.start, "sequel")
            )
        return "," in between and "or" in self.parse.lower[exam.end : exams[-1].start]

    def _cut(self, earlier: Words, exam: Words) -> tuple[int, int] | None:
        """Where the first of two requests ends, and the second starts."""
        parse, best = self.parse, None
        for i in range(earlier.end, exam.start):
            word = parse.lower[i]
            if (
                parse.classes[i] & STOP
                or word in ("and", "&", "plus", "+")
                or "sequel" in self.worded.roles(i)
            ):
                # The "and" of "abdomen and pelvis" parts nothing, nor does that of "6 and 12 months".
                is_inner = (
                    i + 1 < self._group_start(exam) and parse.classes[i - 1] & parse.classes[i + 1] & PART
                )
                rank = (
                    0 if is_inner or parse.word(i + 1).isdecimal() else 3 if parse.word(i - 1) == "," else 2
                )
            elif word in (",", "with"):
                rank = 1
            else:
                continue
            best = max(best or (rank, i), (rank, i))
        if best is None:
            return None
        i = best[1]
        return i - (parse.word(i - 1) == ","), i + bool(parse.classes[i] & (LIST_MARK | MARK))

    def _is_same(self, request: Request, exam: Words, cut: tuple[int, int]) -> bool:
        """ "CT at 6 months, then CT at 2 years" is one. With another part or finding, it is two."""
        if exam.meaning.modality not in (one.meaning.modality for one in request.exams):
            return False
        is_sequel = self.worded.having(cut[0], exam.start, "sequel")
        return (
            bool(is_sequel)
            or not self.parse.classes_in(cut[1], self.end) & (PART | FINDING)
            or self.parse.word(cut[0]) == "with"
        )

    def _share_time(self, one: Request, other: Request) -> None:
        """ "Mammogram and ultrasound in 6 months" gives both exams the time."""
        parse = self.parse
        is_pair = one.end == one.exams[-1].end and not parse.classes_in(other.start, other.exams[0].start) & (
            VERB | FINDING | PREPOSITION
        )
        if (
            not is_pair
            or parse.word(one.end) not in ("and", "&", "with", "+")
            or self.worded.having(one.end, other.exams[0].start, "sequel", "action", "advice", "hint")
        ):
            return
        if one.time is None and other.time and other.time.start >= other.exams[0].end:
            one.time = other.time
        other.time = other.time or one.time
