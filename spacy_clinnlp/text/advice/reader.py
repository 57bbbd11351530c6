"""A report's recommendations, each with its exam, its time and the findings that it may be for."""

import re
from collections.abc import Iterator
from functools import cached_property

from spacy_clinnlp.analysis import Analysis, Mention
from spacy_clinnlp.rules.anatomy import Part
from spacy_clinnlp.text.advice.exams import exam_of_report, place_in
from spacy_clinnlp.text.advice.guidelines import guideline_blocks, is_general
from spacy_clinnlp.text.advice.requests import Request, requests_in
from spacy_clinnlp.text.advice.subjects import Aim, Subjects
from spacy_clinnlp.text.advice.timing import Time, first_time, may_name_date
from spacy_clinnlp.text.advice.vocabulary import AdviceVocabulary, Worded
from spacy_clinnlp.text.findings.kinds import Kinds
from spacy_clinnlp.text.grammar.classes import (
    ADVISABLE,
    ADVISES,
    DENIED,
    FINDING,
    LEVEL,
    LIST_MARK,
    MODALITY,
    PART,
    SIDE,
    URGES,
    VERB,
)
from spacy_clinnlp.text.grammar.parse import Parse, Sentence
from spacy_clinnlp.text.headings.preamble import is_in_preamble

# A sentence with no such word is not read for advice.
MAY_ADVISE = ADVISES | ADVISABLE
_NOT_IMAGING = ("endoscopy",)
# Not a capital letter, as in "L. breast", nor the ">" of "> 8 mm".
_LIST_MARK = re.compile(r"(?:[-*•●○◦▪■–—·]|\(?\d{1,2}[.)](?!\d)|\(?[a-h][.)](?=\s))\s*")
_LONGEST_NAME = 5
_GESTATION = range(11 * 7, 43 * 7)


def recommendations_of(
    analysis: Analysis, parse: Parse, vocabulary: AdviceVocabulary, kinds: Kinds
) -> list[Mention]:
    indices = [index for index, sentence in enumerate(parse.sentences) if sentence.classes & MAY_ADVISE]
    indices = [index for index in indices if _may_advise(analysis, parse, index)]
    return _Reader(analysis, parse, vocabulary, kinds).read(indices) if indices else []


def _may_advise(analysis: Analysis, parse: Parse, index: int) -> bool:
    """Most sentences that name an exam only say that it was done, and are passed over here."""
    sentence, before = parse.sentences[index], parse.sentences[index - 1]
    if sentence.classes & (ADVISES | URGES):
        return True
    if not sentence.classes & MODALITY:
        return False
    is_under_label = before.body == before.end and before.classes & (ADVISES | URGES)
    is_headed = (
        is_under_label or analysis.section_at(parse.words.starts[sentence.end - 1]) == "recommendation"
    )
    return bool(is_headed) or may_name_date(parse, sentence)


class _Reader:
    def __init__(self, analysis: Analysis, parse: Parse, vocabulary: AdviceVocabulary, kinds: Kinds) -> None:
        self.analysis, self.parse, self.vocabulary, self.kinds = analysis, parse, vocabulary, kinds

    def read(self, indices: list[int]) -> list[Mention]:
        asking = list(self._asking(indices))
        if not asking:
            return []
        blocks = guideline_blocks(self.analysis, self.parse)
        in_block: dict[int, list[Request]] = {}
        for index, _, requests in asking:
            if index in blocks:
                in_block.setdefault(blocks[index], []).extend(requests)
        subjects = Subjects(self.analysis, self.parse, self.kinds)
        return [
            self._mention(worded, index, request, subjects)
            for index, worded, requests in asking
            if not is_general(
                worded,
                in_block.get(blocks.get(index, -1)),
                follows_finding=self._first_finding < self.parse.sentences[blocks.get(index, index)].start,
            )
            for request in requests
        ]

    def _asking(self, indices: list[int]) -> Iterator[tuple[int, Worded, list[Request]]]:
        """Each sentence that asks for something."""
        for index in indices:
            sentence = self.parse.sentences[index]
            if is_in_preamble(self.analysis, self.parse, sentence):
                continue
            worded = Worded(self.parse, sentence)
            is_headed = self._category(sentence) == "recommendation" or self._follows_label(index)
            follows_finding = self._first_finding < sentence.end
            if requests := requests_in(worded, is_headed=is_headed, follows_finding=follows_finding):
                yield index, worded, requests

    def _category(self, sentence: Sentence) -> str | None:
        return self.analysis.section_at(self.parse.words.starts[sentence.end - 1])

    def _follows_label(self, index: int) -> bool:
        """Whether the line above is only a label such as "Management:"."""
        before = self.parse.sentences[index - 1]
        if not index or before.body != before.end or self._first_finding >= before.start:
            return False
        return bool(Worded(self.parse, before).having(before.start, before.end, "label", "advice"))

    @cached_property
    def _first_finding(self) -> int:
        """The first word of the first finding of this study that is not denied."""
        parse = self.parse
        for finding in self.analysis.findings or ():
            start, end = parse.words.covering(finding.start, finding.end)
            if (
                not parse.classes[end - 1] & DENIED
                and self.analysis.section_at(finding.start) != "indication"
            ):
                return start
        return len(parse.lower)

    def _mention(self, worded: Worded, index: int, request: Request, subjects: Subjects) -> Mention:
        mention = Mention(*self._extent(request), "recommendation", "recommendation", "advice")
        mention.is_negated, mention.is_hypothetical = request.is_denied, request.has_condition
        self._set_kind(mention, worded, request)
        own, own_side = self._exam_place(worded, request)
        groups = subjects.groups(self._aim(mention, worded, index, request, own))
        mention.subjects = [[finding.id for finding in group] for group in groups]
        self._set_place(mention, own, own_side, groups[0][0] if groups else None)
        if time := request.time or self._time_in_next(index, request):
            self._set_time(mention, time)
        return mention

    def _extent(self, request: Request) -> tuple[int, int]:
        """Its characters, without the number or bullet of a list, or a comma at the end."""
        words, last = self.parse.words, request.end - 1
        start = words.starts[request.start]
        mark = _LIST_MARK.match(words.text, start)
        if mark and mark.end() in words.starts[request.start : request.end]:
            start = mark.end()
        has_comma = self.parse.lower[last] == "," and words.starts[last] > start
        return start, words.ends[last - has_comma]

    def _aim(
        self, mention: Mention, worded: Worded, index: int, request: Request, own: tuple[Part, ...]
    ) -> Aim:
        named, side = place_in(self.parse, self.kinds.anatomy, range(request.start, request.end))
        modalities = (mention.modality or "", *mention.other_modalities)
        sites = [self.vocabulary.usual_sites.get(name, frozenset()) for name in modalities]
        suited = frozenset[str]().union(*sites) if all(sites) else frozenset()
        # A screening CT, unlike a screening mammogram, is also how a small nodule is followed.
        is_screening = bool(worded.having(request.start, request.end, "routine"))
        is_routine = is_screening and mention.modality in (None, "mammography")
        return Aim(request, index, named or own, side, suited, is_routine)

    def _set_kind(self, mention: Mention, worded: Worded, request: Request) -> None:
        modalities = list(dict.fromkeys(exam.meaning.modality or "" for exam in request.exams))
        start, end = request.start, request.end
        if modalities:
            mention.is_imaging = any(name not in _NOT_IMAGING for name in modalities)
        elif worded.having(start, end, "clinical"):
            # "Clinical correlation and follow-up imaging" asks for both.
            actions = worded.having(start, end, "action")
            mention.is_imaging = any("imaging" in worded.roles(action.end) for action in actions)
        else:
            mention.is_imaging = bool(worded.having(start, end, "action", "imaging"))
        if not modalities and mention.is_imaging and worded.having(start, end, "repeat"):
            this = exam_of_report(self.analysis, self.parse, self.kinds.anatomy).modalities
            modalities = list(this) if len(this) == 1 else []
        if modalities:
            mention.modality, mention.other_modalities = modalities[0], tuple(modalities[1:])

    def _exam_place(self, worded: Worded, request: Request) -> tuple[tuple[Part, ...], str | None]:
        """What the exam itself is of: "left breast ultrasound", "CT of the chest", "MRI brain"."""
        if not request.exams:
            return (), None
        parse, exam = self.parse, request.exams[0]
        start, end = exam.start, exam.end
        while start > max(request.start, exam.start - _LONGEST_NAME) and self._is_in_name(worded, start - 1):
            start -= 1
        while end < min(request.end, exam.end + 2 * _LONGEST_NAME) and (
            self._is_in_name(worded, end) or parse.lower[end] in ("of", "the", "and", ",", "/", "both")
        ):
            end += 1
        parts, side = place_in(parse, self.kinds.anatomy, range(start, end))
        covered = tuple(part for one in worded.having(start, end, "title") for part in one.meaning.covers[:1])
        return parts or exam.meaning.parts or covered, side

    def _is_in_name(self, worded: Worded, i: int) -> bool:
        own = self.parse.classes[i]
        if own & (FINDING | VERB | LIST_MARK):
            return False
        is_plain = self.parse.lower[i] in ("-", "protocol", "contrast", "dose", "low")
        return (
            bool(own & (PART | SIDE | LEVEL | MODALITY))
            or is_plain
            or not worded.roles(i).isdisjoint(("imaging", "title", "action"))
        )

    def _set_place(
        self, mention: Mention, own: tuple[Part, ...], side: str | None, finding: Mention | None
    ) -> None:
        """Of several parts that the exam is of, the one that holds the finding."""
        parts = self.kinds.anatomy.parts
        found = parts.get(finding.anatomy or finding.organ or "") if finding else None
        holding = [part for part in own if found and part.name in found.within]
        part = next(iter(holding or [part for part in own if part.region] or own), found)
        if part:
            mention.anatomy, mention.anatomy_id, mention.organ = part.name, part.radlex_id, part.organ
        mention.side = side or (finding.side if finding and not own else None)

    def _time_in_next(self, index: int, request: Request) -> Time | None:
        """As in "CT is advised. This should be done in 3 months.", or a form's "Interval: 3 months"."""
        parse = self.parse
        if index + 1 == len(parse.sentences) or request.end < parse.sentences[index].end:
            return None
        following = parse.sentences[index + 1]
        if following.classes & (FINDING | MODALITY):
            return None
        worded = Worded(parse, following)
        is_sequel = parse.plays(following.start, "pronoun") or not following.classes & VERB
        if not is_sequel or worded.having(following.start, following.end, "clinical", "action"):
            return None
        return first_time(worded, following.start, following.end)

    def _set_time(self, mention: Mention, time: Time) -> None:
        words = self.parse.words
        if time.month:
            mention.due_month = time.month
        elif not (time.latest in _GESTATION and self._is_of_pregnancy(time)):
            mention.interval = " ".join(
                words.text[words.starts[time.start] : words.ends[time.end - 1]].split()
            )
            mention.earliest_days, mention.interval_days = time.earliest, time.latest

    def _is_of_pregnancy(self, time: Time) -> bool:
        """ "A scan at 20 weeks" is not 20 weeks from now."""
        parse = self.parse
        if parse.word(time.start - 1) in ("in", "after") or not parse.lower[time.end - 1].startswith("w"):
            return False
        parts, _ = place_in(parse, self.kinds.anatomy, range(max(time.start - 300, 0), time.end))
        return any("pregnancy" in part.within for part in parts)
