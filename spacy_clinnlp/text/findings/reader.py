"""Ties the sides, parts, sizes and other details of a report to the findings that they are about.

Within an item, a group's details go to its own finding, or else to the one before it. What comes before the
first finding is its setting. An item with no finding is half of the next one ("left and right effusions"),
goes on about the last ("a nodule, now 8 mm"), repeats it ("small on the left"), or begins a new subject.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from spacy_clinnlp.text.findings import sharing, unlisted
from spacy_clinnlp.text.findings.attaching import add_listed_place, attach, owner_of_rest, take_opening
from spacy_clinnlp.text.findings.columns import is_denied_answer
from spacy_clinnlp.text.findings.ellipsis import elided
from spacy_clinnlp.text.findings.found import Found, Piece
from spacy_clinnlp.text.findings.groups import (
    PLACE,
    READING,
    SAID,
    WITH,
    Details,
    Group,
    cut_groups,
    is_adjective,
    merged,
)
from spacy_clinnlp.text.findings.halves import is_half, leads_on
from spacy_clinnlp.text.findings.heads import findings_of, has_other_noun, is_degree_of_side
from spacy_clinnlp.text.findings.kinds import Kinds
from spacy_clinnlp.text.findings.sequels import (
    goes_on_before,
    is_afterthought,
    is_in_aside,
    is_sequel,
    keeps_subject,
)
from spacy_clinnlp.text.findings.surroundings import Surroundings
from spacy_clinnlp.text.findings.terms import Term
from spacy_clinnlp.text.grammar.classes import (
    ACUITY,
    CHANGE,
    CUE,
    DENIED,
    FINDING,
    MEASURED,
    NUMBER,
    PART,
    SEVERITY,
    SIDE,
    STATE,
    UNKNOWN,
    VERB,
)
from spacy_clinnlp.text.grammar.measurements import Measurement
from spacy_clinnlp.text.grammar.parse import Parse, Phrase, Sentence

_HEADS = FINDING | STATE
_DETAIL = PART | SIDE | MEASURED | SEVERITY | CHANGE | ACUITY
_MAY_BE_UNLISTED = UNKNOWN | MEASURED
_MOST_LISTED = 8


class Reader:
    """Reads one report, a sentence at a time."""

    def __init__(self, parse: Parse, kinds: Kinds, surroundings: Surroundings) -> None:
        self.parse, self.kinds, self.surroundings = parse, kinds, surroundings
        self.found: list[Found] = []
        # The finding that the next words may go on about, and whether the last words were one of its places.
        self.current: Found | None = None
        self.is_in_place = False
        # What the clause is about, and the subjects that are listed in front of that.
        self.setting: Details | None = None
        self.subjects: tuple[Details, ...] = ()
        # The items that have described a finding which is still to come.
        self.halves: tuple[Details, ...] = ()
        self.pieces: list[Piece] = []

    def read(self) -> list[Found]:
        parse, found = self.parse, self.found
        for index, sentence in enumerate(parse.sentences):
            if self.current and not is_sequel(parse, sentence, self.current):
                self.current = None
            if sentence.classes & _HEADS or self.current or self._may_imply_finding(index, sentence):
                first = len(found)
                self._read_sentence(index, sentence)
                if len(found) - first > 1:
                    sharing.pair_up(parse, own := found[first:])
                    self.current = sharing.topic_of(parse, own)
                if 0 < first < len(found):
                    sharing.refer_back(parse, found, first)
        return found

    def _may_imply_finding(self, index: int, sentence: Sentence) -> bool:
        """Whether a sentence with no finding's word may have an unlisted one, a size, or the other side."""
        classes = sentence.classes
        if classes & SIDE and self.found and self.found[-1].piece.sentence == index - 1:
            return True
        if classes & NUMBER and classes & PART:
            return any(one.unit for one in self.parse.measurements(sentence))
        if not (classes & UNKNOWN and (classes & (PART | NUMBER) or index in self.surroundings.labels)):
            return False
        return unlisted.has_candidate(self.parse, sentence) and self.surroundings.states_findings(index)

    def _read_sentence(self, index: int, sentence: Sentence) -> None:
        parse, start = self.parse, sentence.start
        measurements: Mapping[int, Measurement] = {}
        if sentence.classes & NUMBER:
            measurements = {one.start: one for one in parse.measurements(sentence)}
        label = None
        if sentence.body > start and not parse.classes_in(start, sentence.body) & (_HEADS | VERB):
            start, label = sentence.body, self.surroundings.labels.get(index)
        self.pieces = []
        for clause in sentence.clauses:
            for item in clause.items:
                first = item.start if item.start > start else start
                if first < item.end:
                    self.pieces.append(
                        Piece(item, cut_groups(parse, first, item.end, measurements), clause, index)
                    )
        self.setting, self.subjects, self.halves, self.is_in_place = label, (), (), False
        for position, piece in enumerate(self.pieces):
            if position and piece.item is piece.clause.items[0] and not keeps_subject(parse, piece.clause):
                self.setting, self.subjects = label, ()
            if not self._read_findings(position, piece):
                self._read_rest(position, piece)

    def _read_findings(self, position: int, piece: Piece) -> bool:
        """Read an item if it has a finding."""
        groups, last, done, first = piece.groups, None, 0, len(self.found)
        for index, group in enumerate(groups):
            if group.heads:
                heads = findings_of(self.parse, groups, index)
                if heads and not heads[0].meaning.is_noun and self._only_describes(position, index, last):
                    continue
            elif piece.clause.classes & _MAY_BE_UNLISTED or self.parse.sentences[piece.sentence].measurements:
                heads = unlisted.heads_of(self.surroundings, self.kinds, piece, index, self.setting)
            else:
                continue
            if heads:
                if last and done < index:
                    attach(self.parse, last, groups[done:index])
                elif (
                    index
                    and not last
                    and self.current
                    and goes_on_before(self.parse, piece, self.current, index)
                ):
                    attach(self.parse, self.current, groups[:index])
                    done = index
                last, done = self._add(piece, index, heads, groups[done:index], last), index + 1
        if last:
            self.current, self.is_in_place = last, False
            if done < len(groups) and not is_denied_answer(self.parse, last, groups[done:]):
                self.current, rest = owner_of_rest(self.parse, self.found[first], last, groups[done:])
                self.is_in_place = attach(self.parse, self.current, rest)
        return last is not None

    def _only_describes(self, position: int, index: int, last: Found | None) -> bool:
        """Whether a word such as "irregular" or "large" is about another finding, and is none itself."""
        parse, groups = self.parse, self.pieces[position].groups
        group, earlier = groups[index], last or self.current
        if parse.classes[group.heads[-1].start] & DENIED:
            return False
        if is_degree_of_side(group, groups):
            return True
        around = groups[index if last else 0 : index + 2]
        if (
            earlier
            and not earlier.is_predicate
            and group.lead in ("", SAID, WITH)
            and not any(one.names_part for one in around)
        ):
            return last is not None or not has_other_noun(parse, groups[0].start, group.start)
        # "Irregular, spiculated mass" has its noun in a later item.
        return (
            group is groups[-1]
            and group.lead != SAID
            and group.heads[-1].end == group.end
            and leads_on(parse, self.pieces, position)
        )

    def _add(
        self,
        piece: Piece,
        index: int,
        heads: Sequence[Phrase[Term]],
        opening: list[Group],
        last: Found | None,
    ) -> Found:
        """Make findings of a group's heads. `opening` holds the groups since the last finding of the item."""
        group, head = piece.groups[index], heads[-1]
        is_said = group.lead in (SAID, "") and not (group.parts or group.has_article)
        is_predicate = is_said and (not head.meaning.is_noun or is_adjective(self.parse, head.end))
        setting, listed = self.setting, ()  # type: Details | None, tuple[Details, ...]
        if opening and last is None and self.parse.classes_in(opening[0].start, opening[-1].end) & _DETAIL:
            setting = self.setting = self._with_opening(opening)
        if opening and group.lead == PLACE and (last is None or any(one.lead == WITH for one in opening)):
            take_opening(group, opening)
        if last is None and setting and (is_predicate or group.lead == READING):
            group.add_measures(setting)
        # "The liver and spleen are normal with atrophy of the kidney" says nothing against those two.
        if self.subjects and last is None and not (group.names_part or self._is_exception(piece, index)):
            listed = self.subjects
        if self.halves:
            listed += self._take_halves(piece, group, head.meaning)
        new = []
        for one in heads:
            term = one.meaning
            new.append(
                Found(one.start, one.end, term.kind, term.states, group, piece, setting, is_predicate, listed)
            )
        if not head.meaning.is_noun:
            _forget_quality(group, head.meaning)
        if earlier := last or self.current:
            sharing.link(self.parse, earlier, new, group)
        self.found += new
        return new[-1]

    @staticmethod
    def _is_exception(piece: Piece, index: int) -> bool:
        groups = piece.groups
        return (
            piece.says_normal and groups[index].lead == WITH and any(one.names_part for one in groups[index:])
        )

    def _with_opening(self, opening: Sequence[Group]) -> Details:
        """The setting after some more groups with no finding: "in the left lobe", "the liver shows"."""
        details = merged(opening)
        if self.setting:
            if not details.names_part:
                details.add_measures(self.setting)
            details.add_place(self.setting)
        return details

    def _take_halves(self, piece: Piece, group: Group, term: Term) -> tuple[Details, ...]:
        """Give a finding the earlier halves of its description. Returns those that are other places."""
        listed = []
        for half in self.halves:
            if half.sizes and group.sizes:
                # "A 7 mm and a 5 mm nodule" are two.
                half.parts, half.side = half.parts or group.parts, half.side or group.side
                size = half.sizes[0]
                self.found.append(
                    Found(size.start, size.end, term.kind, (), half, piece, self.setting, is_elided=True)
                )
                continue
            if (half.names_part and group.names_part) or (half.level and group.level):
                group.side = group.side or half.side
                listed.append(half)
            else:
                group.add_listed(half)
            group.add_qualities(half)
            group.add_measures(half)
        self.halves = ()
        return tuple(listed)

    def _read_rest(self, position: int, piece: Piece) -> None:
        """Read an item with no finding."""
        parse, current, found = self.parse, self.current, self.found
        model = current or (found[-1] if found and piece.sentence - found[-1].piece.sentence <= 1 else None)
        if model is None and piece is self.pieces[-1] and not parse.sentences[piece.sentence].measurements:
            # It has no finding to speak of, before or after it.
            return
        details = merged(piece.groups)
        was_in_place, self.is_in_place = self.is_in_place, False
        is_former = details.former_mm and not (current or details.sizes or details.has_place)
        if is_former or (
            leads_on(parse, self.pieces, position)
            and is_half(parse, piece, current, was_in_place=was_in_place)
        ):
            self.halves = (*self.halves, details)[-_MOST_LISTED:]
        elif model and (another := elided(parse, model, piece, self._with_side(details))):
            found.append(another)
            self.current = another
        elif (
            current
            and was_in_place
            and piece.clause is current.piece.clause
            and details.has_place
            and not (piece.has_verb or details.has_degree)
        ):
            add_listed_place(
                parse,
                [one for one in found[-_MOST_LISTED:] if one.details is current.details] or [current],
                piece.groups,
            )
            self.is_in_place = True
        elif current and position and is_in_aside(self.pieces[position - 1], piece, current):
            return
        elif current and is_afterthought(parse, piece, current):
            self._add_afterthought(current, piece, details)
        else:
            self._begin_subject(piece, details)

    def _with_side(self, details: Details) -> Details:
        """With the side of a bare label or opening: "Right: moderate", "On the left, there is a tiny one"."""
        if self.setting and self.setting.side and not (self.setting.parts or details.side or details.sizes):
            return replace(details, side=self.setting.side)
        return details

    def _add_afterthought(self, found: Found, piece: Piece, details: Details) -> None:
        parse, sizes = self.parse, found.details.sizes
        is_denial = parse.classes_in(piece.item.start, piece.item.end) & CUE and not details.change
        if is_denial and details.side and not parse.classes[found.start] & DENIED:
            # "None on the right" says nothing of where it is.
            return
        if piece.item.follows_stop and parse.classes[found.end - 1] & DENIED and not is_denial:
            return
        self.is_in_place = attach(parse, found, piece.groups)
        # "Nodules measuring 4 mm and 9 mm" has both sizes.
        if (
            sizes
            and details.sizes
            and sizes[0].start > found.start
            and len(piece.groups) == 1
            and not details.parts
        ):
            found.details.sizes = (
                tuple(sorted((*sizes, *details.sizes), key=lambda size: -size.largest)[:_MOST_LISTED])
                if len(sizes) >= _MOST_LISTED
                else (*sizes, *details.sizes)
            )

    def _begin_subject(self, piece: Piece, details: Details) -> None:
        """Take an item for what the findings after it are about."""
        self.current = None
        if details.sizes and (found := unlisted.measured(self.kinds, piece, details, self.setting)):
            self.found.append(found)
        if not details.has_place:
            if self.setting and details.sizes:
                self.setting = replace(self.setting, sizes=details.sizes)
        elif piece.has_later_verb and not piece.groups[0].lead:
            self.subjects = (*self.subjects, details)[-_MOST_LISTED:]
        else:
            self.setting = self._with_opening(piece.groups)


def _forget_quality(details: Details, term: Term) -> None:
    """In "the heart is increased in size", the word names the finding and says nothing of a change."""
    if term.change == details.change:
        details.change = None
    if term.severity == details.severity == "large":
        details.severity = None
