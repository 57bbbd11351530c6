"""The words between two semicolons, and whether they ask for an exam, advise against it or recall it."""

from bisect import bisect_right

from spacy_clinnlp.analysis import START
from spacy_clinnlp.text.advice.timing import YEAR, Time, first_time
from spacy_clinnlp.text.advice.vocabulary import Named, Worded
from spacy_clinnlp.text.grammar.classes import (
    FINDING,
    LIST_MARK,
    LOCATOR,
    PREDICATE,
    PREPOSITION,
    SIGHTING,
    STOP,
    VERB,
)
from spacy_clinnlp.text.grammar.parse import Item

_ENDS_NOUN_GROUP = FINDING | LIST_MARK | LOCATOR | PREPOSITION | STOP | VERB
_DENIALS = ("no", "not", "neither", "nor", "never", "cannot")
_OPENINGS = (":", "-", "–", "—", "(", ")", ".", ">", "*", "•", "also", "otherwise", "so", "then", "therefore")
_NEW_CLAUSE = ("if", "once", "to", "unless", "until", "when")
# After these an exam has been done. After those it has, unless an action stands in front: "repeat by CT".
_BEHIND = ("after", "before", "despite", "following", "from", "since", "than", "under")
_SEEN_ON = ("at", "by", "in", "on")
_SHORTFALLS = frozenset(["incompletely", "limited", "not", "partially", "poorly"])
_LONGEST_NOUN_GROUP = 6


class Statement:
    """`triggers` are the words that advise. If it `is_listed`, as under a heading, an exam needs none."""

    def __init__(
        self, worded: Worded, start: int, end: int, *, is_listed: bool, follows_finding: bool
    ) -> None:
        self.worded, self.parse, self.start, self.end = worded, worded.parse, start, end
        self._is_listed, self._follows_finding = is_listed, follows_finding
        self.triggers = list(filter(self._advises, worded.having(start, end, "advice", "hint", "order")))

    def _item(self, i: int) -> Item:
        """The words between the commas or conjunctions around a word."""
        items = self.worded.sentence.items
        item = items[max(bisect_right(items, i, key=START) - 1, 0)]
        return Item(max(item.start, self.start), min(max(item.end, i + 1), self.end), item.joint)

    def _advises(self, word: Named) -> bool:
        parse, roles = self.parse, word.meaning.roles
        if parse.word(word.end) == ":" and "advice" not in roles:
            return False
        if parse.lower[word.start] in ("was", "were"):
            is_dated = parse.word(word.end) == "in" and YEAR.fullmatch(parse.word(word.end + 1))
            return not (is_dated or self.worded.having(self.start, self.end, "earlier", "ago"))
        if parse.lower[word.end - 1] == "be":
            # "Could be confirmed by MRI" advises, and "could be a cyst" and "may be missed" do not.
            verb = word.end + (
                parse.word(word.end).endswith("ly") or parse.word(word.end) in ("a", "better", "of")
            )
            return not self.worded.roles(verb).isdisjoint(("action", "doing", "exam", "hint", "means"))
        if roles.isdisjoint(("advice", "hint")):
            item = self._item(word.start)
            is_first = word.start == item.start or parse.word(word.start - 1) in _OPENINGS
            return is_first and not self._has_other_verb(word, item)
        return True

    def _has_other_verb(self, order: Named, item: Item) -> bool:
        """ "Repeat CT shows a mass" and "Repeat images obtained" give no order."""
        for i in range(order.end, item.end):
            if self.parse.lower[i] in (*_NEW_CLAUSE, "after", "as", "for", "that"):
                break
            if self.parse.classes[i] & VERB or not self.worded.roles(i).isdisjoint(("done", "doing")):
                return True
        return False

    def group_start(self, word: Named) -> int:
        """Where a noun group begins: at "a" in "with a repeat chest CT"."""
        parse, i = self.parse, word.start
        floor = max(self.start, i - _LONGEST_NOUN_GROUP, *(one.end for one in self.triggers if one.end <= i))
        while (
            i > floor and not parse.classes[i - 1] & _ENDS_NOUN_GROUP and parse.lower[i - 1] not in (":", "(")
        ):
            i -= 1
        return i

    def is_past(self, word: Named) -> bool:
        """Whether an exam is this one or an earlier one: "the prior CT", "indeterminate on ultrasound"."""
        worded, parse, first = self.worded, self.parse, self.group_start(word)
        if marks := worded.having(
            first - (parse.word(first - 1) == "post"), word.start, "earlier", "action", "done"
        ):
            mark = marks[0]
            if "action" in mark.meaning.roles or "repeat" in worded.roles(first - 1):
                return False
            # "Post biopsy" is past, and "post-contrast MRI" may be to come.
            return parse.lower[mark.start] not in ("initial", "post") or mark.end + 1 >= word.start
        lead = parse.word(first - 1) if first > self.start else ""
        if lead in _BEHIND:
            return parse.word(first - 2) != "other"
        if lead not in (*_SEEN_ON, "for", "of", "to", "with") or "next" in parse.lower[first : word.start]:
            return False
        roles = ("action", "advice", "against", "done", "hint", "means", "order")
        before = worded.having(self._item(first - 1).start, first, *roles)
        if not before:
            return lead in _SEEN_ON
        last = before[-1]
        falls_short = not _SHORTFALLS.isdisjoint(parse.lower[max(last.start - 2, 0) : last.start])
        is_seen = falls_short or bool(parse.classes_in(last.end, first) & SIGHTING)
        return "done" in last.meaning.roles or (lead in _SEEN_ON and is_seen)

    def is_asked_for(self, word: Named) -> bool:
        """Whether the statement says that an exam or action should, or should not, be done."""
        if self.is_past(word) or self._is_in_condition(word):
            return False
        item, verb = self._item(word.start), self._verb_after(word)
        before = [one for one in self.triggers if one.start < word.start]
        if before and before[-1].end >= item.start:
            return True
        if verb is not None and "done" in self.worded.roles(verb):
            return False
        after = self._trigger_after(word)
        if after and (verb is None or after.start < max(self._item(verb).end, verb + 3)):
            return True
        if verb is not None and verb < item.end:
            # "An MRI in 3 months would be reassuring."
            time = (
                self.time(self.start, self.end, word) if self.parse.lower[verb] in ("will", "would") else None
            )
            return bool((time and time.is_ahead) or self.worded.having(verb, item.end, "waiver"))
        return bool(before) or self._is_bare_request(word)

    def _trigger_after(self, word: Named) -> Named | None:
        return next((one for one in self.triggers if one.start >= word.end), None)

    def _verb_after(self, word: Named) -> int | None:
        """The first verb after a word, in its own clause."""
        parse = self.parse
        for i in range(word.end, self.end):
            if parse.classes[i] & STOP or parse.lower[i] in _NEW_CLAUSE:
                return None
            if parse.classes[i] & VERB or "done" in self.worded.roles(i):
                return i
        return None

    def _is_in_condition(self, word: Named) -> bool:
        """As the MRI is in "if MRI is not possible, obtain a CT"."""
        opening = self.parse.lower[self.group_start(word) : word.start][-3:]
        if "if" not in opening and "unless" not in opening:
            return False
        after = self._trigger_after(word)
        is_subject = bool(self.parse.classes_in(word.end, word.end + 2) & VERB)
        return is_subject and not (after and after.start <= word.end + 2)

    def _is_bare_request(self, word: Named) -> bool:
        """With no word to advise it, it takes a heading, a time to come, or a finding to be about."""
        worded, parse, item = self.worded, self.parse, self._item(word.start)
        if worded.having(item.start, item.end, "done"):
            return False
        if self._is_listed:
            return not parse.classes_in(word.end, word.end + 1) & PREDICATE
        if parse.classes_in(item.start, word.start) & VERB and parse.lower[word.start - 1] != ":":
            return False
        time = self.time(self.start, self.end, word)
        if time and time.is_ahead:
            # "CT at 6 months: stable nodule" is this exam.
            return self._follows_finding or not parse.classes_in(time.end, self.end) & (FINDING | PREDICATE)
        if not self._follows_finding or parse.classes_in(word.end, item.end) & (PREDICATE | SIGHTING):
            return False
        if parse.word(word.end) in ("for", "to") and worded.having(
            word.end, item.end, "action", "means", "purpose"
        ):
            return True
        is_exam = word.meaning.modality is not None and ":" not in parse.lower[word.end : item.end]
        has_action = is_exam and worded.having(self.group_start(word), word.end + 1, "action")
        is_due = time or worded.having(word.end, word.end + 1, "now")
        return bool(is_due or has_action or worded.having(self.start, self.end, "condition"))

    def is_denied(self, word: Named) -> bool:
        """As in "no further CT", "does not need biopsy", "below the size for FNA" and "MRI is not needed"."""
        worded, item, first = self.worded, self._item(word.start), self.group_start(word)
        if self.denies(first, word.start) or worded.having(max(item.start, first - 4), word.start, "against"):
            return True
        if before := [one for one in self.triggers if item.start <= one.start < word.start]:
            return self._denies_verb(max(item.start, before[-1].start - 2), before[-1].end + 1)
        after = self._trigger_after(word)
        end = after.end + 1 if after else item.end
        if worded.having(word.end, min(end, self._item(self._verb_after(word) or word.start).end), "waiver"):
            return True
        if after and self._denies_verb(max(word.end, after.start - 3), end):
            return True
        # One "no" covers "no follow-up with CT" and "no further imaging or biopsy".
        while item.joint in ("or", "/") and item.start > self.start + 1:
            item = self._item(item.start - 2)
        is_one_subject = not self.parse.classes_in(item.start, first) & (FINDING | VERB)
        return is_one_subject and self.denies(item.start, item.start + 1)

    def denies(self, start: int, end: int) -> bool:
        return any(map(self._is_denial, range(start, end)))

    def _denies_verb(self, start: int, end: int) -> bool:
        """The "not" of "a mass not seen before needs biopsy" is another word's."""
        denials = filter(self._is_denial, range(start, min(end, self.end)))
        return any(not self.parse.classes_in(i, end - 1) & (FINDING | SIGHTING) for i in denials)

    def _is_denial(self, i: int) -> bool:
        """The "no" of "no later than" or "if no change" is none."""
        word = self.parse.word
        is_aside = word(i - 1) == "if" or word(i + 1) in ("earlier", "later", "only", "sooner")
        return (word(i) in _DENIALS or word(i).endswith("n't")) and not is_aside

    def time(self, start: int, end: int, word: Named) -> Time | None:
        """The time of an exam or action. One in an earlier clause is not its own: "it grew in 6 months"."""
        parse = self.parse
        opening = min([word.start, *(one.start for one in self.triggers if one.start >= start)])
        first = max(start, self._item(opening).start)
        # "In 6 months, repeat the CT."
        before = max(start, self._item(first - 2).start) if first > start else first
        is_own = not self.worded.having(before, first, "clinical")
        if is_own and not parse.classes_in(before, first) & (FINDING | VERB | PREDICATE):
            first = before
        return first_time(self.worded, max([first, *parse.having(FINDING, first, opening)]), end)
