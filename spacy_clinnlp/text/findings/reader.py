"""Ties the sides, parts, sizes and other details of a report to the findings that they are about.

Within an item, a group's details go to its own finding, or else to the one before it. What comes before the
first finding is its setting. An item with no finding is the first half of the next one ("left and right
effusions"), goes on about the last ("a nodule, now 8 mm"), or repeats it ("small on the left").
"""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import replace

from spacy_clinnlp.text.findings import sharing, unlisted
from spacy_clinnlp.text.findings.ellipsis import elided, is_sequel
from spacy_clinnlp.text.findings.found import Found, Listed
from spacy_clinnlp.text.findings.groups import (
    CAUSE,
    LANDMARK,
    NEAR,
    OBJECT,
    PLACE,
    READING,
    SAID,
    TIP,
    WITH,
    Details,
    Group,
    cut_groups,
)
from spacy_clinnlp.text.findings.heads import findings_of, has_other_noun, is_adjective, is_noun
from spacy_clinnlp.text.findings.kinds import Kinds
from spacy_clinnlp.text.findings.surroundings import Surroundings
from spacy_clinnlp.text.findings.terms import Term
from spacy_clinnlp.text.grammar.classes import (
    CHANGE,
    CUE,
    DENIED,
    FINDING,
    NUMBER,
    PREDICATE,
    SIDE,
    STATE,
    SUBJECT,
    UNKNOWN,
    VERB,
)
from spacy_clinnlp.text.grammar.measurements import Measurement
from spacy_clinnlp.text.grammar.parse import Clause, Item, Parse, Phrase, Sentence

_MAY_FIND = FINDING | STATE | NUMBER | UNKNOWN
_MOST_LISTED = 8


class Reader:
    """Reads one report. `current` is the finding that the next words may go on about."""

    def __init__(self, parse: Parse, kinds: Kinds, surroundings: Surroundings) -> None:
        self.parse, self.kinds, self.surroundings = parse, kinds, surroundings
        self.found: list[Found] = []
        self.current: Found | None = None
        self.index = 0
        self.clause = Clause(0, 0, [], None, 0)
        # What the clause is about, with the subjects listed in front of it.
        self.setting: Details | None = None
        self.subjects: list[Listed] = []
        # The items that have said something of a finding which is still to come.
        self.waiting: list[Listed] = []
        self.is_in_place = False

    def read(self) -> list[Found]:
        for self.index, sentence in enumerate(self.parse.sentences):
            if self.current and not is_sequel(self.parse, sentence, self.current):
                self.current = None
            if sentence.classes & _MAY_FIND or self.current or (self.found and sentence.classes & SIDE):
                first = len(self.found)
                self._read_sentence(sentence)
                if len(self.found) > first:
                    self.current = sharing.share_places(self.parse, self.found, first)
        return self.found

    def _read_sentence(self, sentence: Sentence) -> None:
        parse, start = self.parse, sentence.start
        measurements: Mapping[int, Measurement] = {}
        if sentence.classes & NUMBER:
            measurements = {one.start: one for one in parse.measurements(sentence)}
        label = None
        if sentence.body > start and not parse.classes_in(start, sentence.body) & (FINDING | STATE | VERB):
            start, label = sentence.body, self.surroundings.label_of(self.index)
        self.setting, self.subjects, self.waiting, self.is_in_place = label, [], [], False
        for self.clause in sentence.clauses:
            if self.clause.start > start and not self._keeps_subject():
                self.setting, self.subjects = label, []
            for item in self.clause.items:
                if item.end > start and item.end > item.start:
                    groups = cut_groups(parse, max(item.start, start), item.end, measurements)
                    if not self._read_findings(item, groups):
                        self._read_rest(item, groups)

    def _keeps_subject(self) -> bool:
        """Whether a clause goes on about the last subject: "and shows a cyst", "but it is enlarged"."""
        parse, start = self.parse, self.clause.start
        if start >= self.clause.end:
            return True
        return (
            bool(parse.classes[start] & VERB)
            or parse.lower[start] in ("it", "which", "they", "with")
            or (
                self.clause.verb is None
                and not parse.classes[start] & (CUE | SUBJECT)
                and self.clause.items[0].joint != ";"
                and self._is_bare_predicate()
            )
        )

    def _is_bare_predicate(self) -> bool:
        end = self.clause.items[0].end
        return bool(self.parse.classes[end - 1] & (FINDING | STATE)) and is_adjective(self.parse, end)

    def _read_findings(self, item: Item, groups: list[Group]) -> bool:
        """Read an item if it has a finding."""
        opening: list[Group] = []
        last: Found | None = None
        is_aside = False
        for position, group in enumerate(groups):
            heads = (
                self._heads(groups, position, last)
                if group.heads or self.clause.classes & (UNKNOWN | NUMBER)
                else ()
            )
            if heads:
                last = self._add(item, group, heads, opening, last)
                opening, is_aside = [], False
            elif last is None:
                opening.append(group)
            else:
                is_aside = is_aside or group.lead in (WITH, CAUSE, READING)
                self._attach(last, group, is_aside=is_aside)
                opening += [group] if is_aside else []
        if last:
            self.current, self.is_in_place = (
                last,
                groups[-1].lead in (PLACE, NEAR, OBJECT, TIP) and not heads and not is_aside,
            )
        return last is not None

    def _heads(self, groups: list[Group], position: int, last: Found | None) -> Sequence[Phrase[Term]]:
        parse, group = self.parse, groups[position]
        heads = findings_of(parse, groups, position) if group.heads else ()
        if not heads:
            return (
                unlisted.heads_of(parse, self.kinds, groups, position, self.clause, self.setting)
                if self.surroundings.states_findings(self.index)
                else ()
            )
        head, earlier = heads[0], last or self.current
        if is_noun(head) or parse.classes[head.start] & DENIED:
            return heads
        # "The mass is irregular" and "a nodule, now large" go on about their finding.
        has_subject = group.details.parts or (
            last is None and (self.setting or position) and self._has_own_subject(groups, position)
        )
        is_vague = all(
            part.meaning.part is None or not part.meaning.part.region for part in group.details.parts
        )
        if (
            earlier
            and earlier.kind
            and not earlier.is_predicate
            and (not has_subject or (group.details.parts and is_vague and last))
        ):
            if group.lead in ("", SAID, WITH) and not (
                head.meaning.kind is None
                and position + 1 < len(groups)
                and groups[position + 1].details.parts
                and not head.meaning.classes & CHANGE
                and not head.meaning.severity
            ):
                return ()
        # "Irregular, spiculated mass" has its noun in the next item.
        return (
            ()
            if head.end == group.end
            and position + 1 == len(groups)
            and group.lead != SAID
            and self._leads_on(group)
            else heads
        )

    def _has_own_subject(self, groups: list[Group], position: int) -> bool:
        if any(group.details.parts for group in groups[:position]):
            return True
        return (
            self.setting is not None
            and bool(self.setting.parts)
            and (
                self.current is None
                or (self.current.clause is not self.clause and self.current.setting is not self.setting)
            )
        )

    def _leads_on(self, group: Group) -> bool:
        """Whether the words that end an item are half of a later noun's description."""
        parse, items = self.parse, self.parse.sentences[self.index].items
        for item in items[bisect_left(items, group.end, key=lambda item: item.start) :][:3]:
            if (
                item.follows_stop
                or item.start >= item.end
                or (parse.lower[item.start] in ("a", "an") and not group.details.sizes)
            ):
                return False
            if parse.classes[item.start] & (CUE | SUBJECT | VERB):
                return False
            first = cut_groups(parse, item.start, item.end, {})[0]
            if first.heads and (any(map(is_noun, first.heads)) or first.details.parts):
                return first.lead == ""
            if first.end < item.end or parse.classes[item.end - 1] & PREDICATE:
                return False
        return False

    def _add(
        self,
        item: Item,
        group: Group,
        heads: Sequence[Phrase[Term]],
        opening: list[Group],
        last: Found | None,
    ) -> Found:
        """Make findings of a group's heads. `opening` holds the groups since the item began, or the last finding."""
        parse, details, head = self.parse, group.details, heads[-1]
        setting = self._with_opening(opening) if opening else self.setting
        is_state = head.meaning.kind is None or is_adjective(parse, head.end) or not is_noun(head)
        is_predicate = is_state and not details.parts and not group.has_article and group.lead in (SAID, "")
        if last is None and opening:
            self.setting = setting
        if opening and group.lead == PLACE:
            self._take_from_opening(details, opening)
        if setting and (is_predicate or group.lead == READING) and last is None:
            details.add_measures(setting)
        listed = self._take_waiting(group, head) if self.waiting else ()
        if is_predicate and last is None:
            listed += tuple(self.subjects)
        earlier = last or (self.current if self.current and self.current.sentence == self.index else None)
        for head in heads:
            term = head.meaning
            if term.kind is None or (term.states and not is_noun(head)):
                _forget_as_quality(details, term)
            found = Found(
                head.start,
                head.end,
                term.kind,
                term.states,
                details,
                self.index,
                self.clause,
                setting,
                is_predicate,
                listed=listed,
            )
            self.found.append(found)
        if earlier:
            sharing.link(
                parse, self.found[-len(heads) :], earlier, group, item, is_same_item=last is not None
            )
        return found

    def _with_opening(self, opening: list[Group]) -> Details | None:
        """The setting after some groups with no finding: "in the left lobe", "the liver shows"."""
        details = _merged(opening)
        if self.setting and (self.setting.has_place and (not details.has_place or not self.subjects)):
            details.add_place(self.setting)
            if not details.parts or details.parts == self.setting.parts:
                details.add_measures(self.setting)
        return details

    def _take_from_opening(self, details: Details, opening: list[Group]) -> None:
        """ "A new 2 cm area of | consolidation" and "no change in the size of | the cyst"."""
        for group in reversed(opening):
            if group.details.parts and any(
                part.meaning.part and part.meaning.part.region for part in group.details.parts
            ):
                details.side = details.side or group.details.side
            else:
                details.add_measures(group.details)
            details.add_qualities(group.details)
            if group.lead != PLACE:
                break

    def _take_waiting(self, group: Group, head: Phrase[Term]) -> tuple[Listed, ...]:
        """Give a finding the first halves of its description, and return those that are other places."""
        details, listed = group.details, []
        for half in self.waiting:
            if half.details.sizes and details.sizes:
                # "A 7 mm and a 5 mm nodule" are two.
                half.details.parts = half.details.parts or details.parts
                half.details.side = half.details.side or details.side
                size = half.details.sizes[0]
                self.found.append(
                    Found(
                        size.start,
                        size.end,
                        head.meaning.kind,
                        (),
                        half.details,
                        self.index,
                        self.clause,
                        self.setting,
                        is_elided=True,
                    )
                )
                continue
            if (half.details.parts and details.parts) or (half.details.level and details.level):
                details.side = details.side or half.details.side
                listed.append(half)
            else:
                details.add_listed(half.details)
                details.add_place(half.details)
            details.add_qualities(half.details)
            details.add_measures(half.details)
        self.waiting = []
        return tuple(listed)

    def _attach(self, found: Found, group: Group, *, is_aside: bool) -> None:
        """Give a finding the details of a later group that has none of its own."""
        details, more, lead = found.details, group.details, group.lead
        if found.kind and found.kind.is_device and lead != SAID and (more.parts or lead == LANDMARK):
            sharing.move_tip(self.parse, found, group)
        if lead == LANDMARK:
            details.add_measures(more)
            return
        if is_aside or lead in (NEAR, OBJECT):
            details.add_near(more) if not is_aside or not more.parts else None
        else:
            details.add_place(more)
        is_of_part = more.sizes and more.parts and lead != SAID and more.sizes[0].start < more.parts[0].start
        if not (
            is_of_part or (is_aside and (more.parts or has_other_noun(self.parse, group.start, group.end)))
        ):
            details.add_measures(more)
            if lead in (SAID, "", WITH) or not more.parts:
                details.add_qualities(more)

    def _read_rest(self, item: Item, groups: list[Group]) -> None:
        """Read an item with no finding."""
        parse, current, last = self.parse, self.current, groups[-1]
        details = _merged(groups)
        rest = Listed(groups[0].start if not groups[0].lead else item.start, item.end, details)
        has_verb = any(group.lead == SAID for group in groups) or (
            self.clause.verb is not None and item.start <= self.clause.verb < item.end
        )
        is_more_places = bool(
            current
            and self.is_in_place
            and not has_verb
            and current.clause is self.clause
            and details.has_place
            and not details.has_degree
        )
        model = current or (
            self.found[-1] if self.found and self.found[-1].sentence == self.index - 1 else None
        )
        if (
            self.clause.classes & FINDING
            and is_more_places
            and not (groups[0].lead == "" and len(groups) == 1 and item.joint == "," and self._leads_on(last))
            and (details.parts or details.level or not self._leads_on(last))
        ):
            if len(current.listed) < _MOST_LISTED:  # type: ignore[union-attr]
                sharing.add_place(self.parse, self.found, rest, groups)
            return
        self.is_in_place = False
        if (
            len(groups) == 1
            and not has_verb
            and last.normal is None
            and self._is_half(item, last)
            and self._leads_on(last)
        ):
            self.waiting = [*self.waiting, rest][-_MOST_LISTED:]
        elif model and (copy := elided(parse, model, rest, groups, self.index, self.clause)):
            self.found.append(copy)
            self.current = copy
        elif current and self._is_afterthought(item, groups, details, has_verb=has_verb):
            self._add_afterthought(current, item, groups, details)
        else:
            self._begin_subject(rest, groups, has_verb=has_verb)

    def _is_half(self, item: Item, group: Group) -> bool:
        """ "Small left" in front of "and right effusions". After a finding, "stable," goes on about that one."""
        details = group.details
        if (
            self.current
            and self.current.sentence == self.index
            and self.parse.word(item.end) == ","
            and (details.change or details.sizes)
            and not group.has_article
        ):
            return False
        last_word = self.parse.lower[item.end - 1]
        return not (
            details.parts
            and details.parts[0].end < item.end
            and not last_word[0].isdigit()
            and last_word.endswith("s")
        ) and not (
            group.has_article
            and self.parse.lower[group.start] == "the"
            and details.parts
            and not is_adjective(self.parse, item.end)
        )

    def _is_afterthought(self, item: Item, groups: list[Group], details: Details, *, has_verb: bool) -> bool:
        """Whether an item goes on about the last finding. One with a subject of its own does not."""
        parse, first, current = self.parse, groups[0], self.current
        if current is None or any(group.lead == TIP for group in groups):
            return current is not None
        if first.lead or parse.lower[first.start : first.start + 1] in (
            ["it"],
            ["which"],
            ["they"],
            ["this"],
            ["these"],
        ):
            return True
        if (
            parse.vocabularies["findings"]
            .words_by_role["member"]
            .intersection(parse.lower[first.start : first.end])
        ):
            return True
        if first.details.parts:
            is_bare = (
                not has_verb
                and first.normal is None
                and not first.has_article
                and not has_other_noun(parse, first.start, first.end)
            )
            return (
                is_bare
                and (
                    not current.details.parts
                    or all(part.meaning.part and part.meaning.part.location for part in first.details.parts)
                )
                and not self._has_later_verb(item)
            )
        return (
            not (details.has_degree or has_verb)
            or not has_other_noun(parse, first.start, first.end)
            or (
                current.sentence != self.index
                or (
                    not first.has_article
                    and not has_verb
                    and not details.percent
                    and first.details.sizes != ()
                    and first.details.sizes[0].start == first.start
                )
            )
        )

    def _has_later_verb(self, item: Item) -> bool:
        return (
            self.clause.verb is not None
            and self.clause.verb >= item.end
            and (self.current is None or self.current.clause is not self.clause)
        )

    def _add_afterthought(self, current: Found, item: Item, groups: list[Group], details: Details) -> None:
        parse = self.parse
        if (
            parse.classes_in(item.start, item.end) & CUE
            and not parse.classes[current.start] & DENIED
            and details.side
            and not details.change
        ):
            # "None on the right" says nothing of where it is.
            return
        had = current.details.sizes
        is_aside = False
        for group in groups:
            is_aside = is_aside or (
                group.lead in (WITH, CAUSE) and has_other_noun(parse, group.start, group.end)
            )
            self._attach(current, group, is_aside=is_aside)
        if (
            had
            and details.sizes
            and not is_aside
            and had[0].start > current.start
            and current.sentence == self.index
            and len(had) < _MOST_LISTED
            and not details.parts
        ):
            current.details.sizes = (*had, *details.sizes)
        self.is_in_place = groups[-1].lead == PLACE and not is_aside

    def _begin_subject(self, rest: Listed, groups: list[Group], *, has_verb: bool) -> None:
        """Take an item for what the findings after it are about."""
        details = rest.details
        if measured := unlisted.measured(self.parse, self.kinds, groups, details, self.setting):
            start, end, kind = measured
            self.found.append(
                Found(start, end, kind, (), details, self.index, self.clause, self.setting, is_elided=True)
            )
        self.current = None
        if not details.has_place:
            if self.setting and details.sizes:
                self.setting = replace(self.setting, sizes=details.sizes)
        elif has_verb or groups[0].lead or self.clause.verb is None:
            self.setting = self._with_opening(groups)
        else:
            self.subjects = [*self.subjects, rest][-_MOST_LISTED:]
            self.setting = details


def _merged(groups: Sequence[Group]) -> Details:
    """The details of some groups that speak of one thing."""
    if len(groups) == 1 and groups[0].lead not in (NEAR, LANDMARK):
        return groups[0].details
    details = Details()
    for group in groups:
        if group.lead in (NEAR, OBJECT):
            details.add_near(group.details)
            details.add_measures(group.details)
        elif group.lead != LANDMARK:
            details.add(group.details)
    return details


def _forget_as_quality(details: Details, term: Term) -> None:
    """In "the heart is increased in size", the word names the finding and says nothing of a change."""
    if term.change and details.change == term.change:
        details.change = None
    if term.severity == details.severity == "large":
        details.severity = None
