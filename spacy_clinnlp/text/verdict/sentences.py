"""What each sentence of a report comes to: normal, abnormal, unrecognized or nothing."""

from collections.abc import Sequence
from functools import cached_property, reduce
from operator import or_

from spacy_clinnlp.analysis import Statement
from spacy_clinnlp.text.grammar.classes import (
    CUE,
    DENIED,
    EXCEPTION,
    FINDING,
    MEASURED,
    NUMBER,
    SIDE,
    SIGHTING,
    STOP,
    SUPPOSED,
)
from spacy_clinnlp.text.grammar.parse import Sentence
from spacy_clinnlp.text.verdict.asides import is_a_setting, is_aside, is_unearned
from spacy_clinnlp.text.verdict.clauses import NOT_CALLED_NORMAL, UNKNOWN_WORD, judge_clause
from spacy_clinnlp.text.verdict.denials import DENIED_HEALTH, judge_denials
from spacy_clinnlp.text.verdict.granted import TAKEN_FOR_GRANTED, grants_a_lesion
from spacy_clinnlp.text.verdict.measured import MeasurementJudge
from spacy_clinnlp.text.verdict.plain import plain_judgement
from spacy_clinnlp.text.verdict.ranges import Ranges
from spacy_clinnlp.text.verdict.rows import RowJudge
from spacy_clinnlp.text.verdict.sheet import AFFIRMED, GRANTED, STRANGE, Judgement, Sheet
from spacy_clinnlp.text.verdict.standing import DOUBTED, GLANCED, IGNORED, Standing
from spacy_clinnlp.text.verdict.vocabulary import (
    ALARM,
    APPROVAL,
    BODY,
    CLERICAL,
    CORRECTION,
    DOES,
    EXAM,
    LESION,
    LIFE,
    MASKED,
    NORMAL,
    PERFORMED,
    PLAIN,
    PROCEDURE,
    PROPERTY,
    QUANTITY,
    RULES_OUT,
    SHOWS,
    SOUND,
    STEADY,
    VITAL,
)

_EXCEPTED = Judgement("abnormal", "exception")
_UNEARNED = NOT_CALLED_NORMAL._replace(is_excusable=True)
_MAY_UNDO = LESION | CORRECTION
_ANSWERS = SIGHTING | STEADY | NUMBER | MASKED | STRANGE
_CORRECTED = Judgement("unrecognized", "correction")
_VARIANT = Judgement("normal", "normal_variant")


class SentenceJudge:
    """Judges the sentences of one report."""

    def __init__(self, sheet: Sheet, ranges: Ranges) -> None:
        self._sheet, self._ranges = sheet, ranges

    def statements(self, standings: Sequence[Standing]) -> tuple[list[Statement], list[Statement]]:
        """Those that stand, and the doubts: those that a study which is called normal would excuse."""
        sheet, starts, ends = self._sheet, self._sheet.parse.words.starts, self._sheet.parse.words.ends
        found: list[Statement] = []
        doubts: list[Statement] = []
        earlier = None
        rows = RowJudge(sheet) if "|" in sheet.parse.words.text else None
        for sentence, standing in zip(sheet.parse.sentences, standings, strict=True):
            if standing is DOUBTED:
                start, end = starts[sentence.start], ends[sentence.end - 1]
                doubts.append(Statement(start, end, "unrecognized", "finding_in_preamble"))
            elif standing is not IGNORED:
                weight = reduce(or_, sheet.weights[sentence.start : sentence.end])
                answered = rows(sentence) if rows else None
                # A finding is described in any words, and has already made the report abnormal.
                if weight and not weight & AFFIRMED:
                    judgement = (
                        (
                            _undoing(sheet, sentence, weight)
                            if weight & GRANTED or sentence.classes & _MAY_UNDO
                            else None
                        )
                        or answered
                        or plain_judgement(sheet, sentence, weight)
                        or self._judge(sentence, earlier, is_glanced=standing is GLANCED)
                    )
                    if judgement and (standing is not GLANCED or judgement.status != "normal"):
                        status, origin, implies, is_excusable = judgement
                        start, end = starts[sentence.start], ends[sentence.end - 1]
                        statement = Statement(start, end, status, origin, (), implies)
                        (doubts if is_excusable else found).append(statement)
                if weight & RULES_OUT and weight & NORMAL:
                    found += self._ruled_out(sentence)
            earlier = sentence
        return found, doubts

    @cached_property
    def _measurements(self) -> MeasurementJudge:
        return MeasurementJudge(self._ranges, self._sheet)

    @cached_property
    def _answered(self) -> set[int]:
        return {reach.cue.start for one in self._sheet.parse.sentences for reach in one.reaches}

    def _judge(self, sentence: Sentence, earlier: Sentence | None, *, is_glanced: bool) -> Judgement | None:
        sheet, start, end = self._sheet, sentence.start, sentence.end
        if is_a_setting(sheet, sentence):
            return None
        denial = None
        if sentence.classes & (CUE | DENIED) and sheet.weights[end - 1] != SUPPOSED:
            denial = judge_denials(sheet, sentence, self._answered)
        measured = self._measurements(sentence, earlier) if sentence.classes & NUMBER else None
        weight = sheet.weight_of(start, end)
        is_routine = is_glanced and (weight & (PROCEDURE | CLERICAL) or sentence.classes & PROCEDURE)
        if measured and measured.status == "abnormal":
            return measured
        if denial and denial.status != "normal" and not (is_routine or denial.is_excusable):
            return denial if denial.status == "abnormal" or not is_glanced else None
        if weight & ALARM:
            # "Delayed films were obtained" may tell only of the technique.
            is_technique = weight & PERFORMED and weight & EXAM and not weight & (SHOWS | SIGHTING)
            origin = sheet.wording(sheet.first(ALARM, start, end) or 0).name
            return Judgement("unrecognized", origin, is_excusable=bool(is_technique))
        if sheet.lower[end - 1] == ":" and weight & EXAM and sheet.weights[end - 2] & SHOWS:
            # "MRA with 3D time of flight shows:" is a title.
            return None
        if is_glanced:
            is_statement = weight & DOES or sheet.lower[end - 1] == "."
            is_doubtful = weight & STRANGE and weight & BODY and is_statement and not is_routine
            return UNKNOWN_WORD._replace(is_excusable=True) if is_doubtful else None
        if sheet.lower[start:end] in (["n"], ["n", "."]) and earlier and earlier.classes & (APPROVAL | VITAL):
            # "Lungs clear? N"
            return DENIED_HEALTH
        found = [one for one in (self._fault(sentence, weight), measured, denial) if one]
        if found:
            return min(found, key=_leniency)
        return self._approval(sentence, weight) or (
            _UNEARNED if is_unearned(sheet, sentence, weight) else None
        )

    def _fault(self, sentence: Sentence, weight: int) -> Judgement | None:
        sheet = self._sheet
        if weight & EXCEPTION:
            excepted = sheet.weight_of(
                sheet.first(EXCEPTION, sentence.start, sentence.end) or 0, sentence.end
            )
            if excepted & (BODY | SIDE | STRANGE) or not excepted & PROCEDURE:
                return _EXCEPTED
        if sentence.body > sentence.start and (fault := self._fault_in_label(sentence)):
            return fault
        doubt = previous = None
        for clause in sentence.clauses:
            if fault := judge_clause(sheet, sentence, clause, previous):
                if not fault.is_excusable:
                    return fault._replace(is_excusable=is_aside(sheet, sentence, weight))
                if sentence.classes & STOP or not sheet.parse.classes_in(clause.start, clause.end) & (
                    APPROVAL | PERFORMED | DENIED | MEASURED
                ):
                    return fault._replace(is_excusable=False)
                doubt = fault
            previous = clause
        return doubt

    def _fault_in_label(self, sentence: Sentence) -> Judgement | None:
        """An unfamiliar label may be a heading, but not in "Malrotation: present" or "Bezoar: stomach"."""
        sheet = self._sheet
        label, body = (
            sheet.weight_of(sentence.start, sentence.body),
            sheet.weight_of(sentence.body, sentence.end),
        )
        if label & VITAL and sheet.lower[sentence.body : sentence.end] == ["-"]:
            return DENIED_HEALTH
        if label & DOES and label & STRANGE and not label & (PROCEDURE | APPROVAL):
            return UNKNOWN_WORD
        if (
            body & (APPROVAL | DENIED | PROCEDURE | CLERICAL | LIFE | SUPPOSED)
            or (body & CUE and not body & NUMBER)
            or sentence.body == sentence.end
        ):
            return None
        if label & STRANGE and not label & (PROCEDURE | CLERICAL):
            return UNKNOWN_WORD
        if label & BODY and not (label & (EXAM | LIFE) or body & _ANSWERS) and body & (SIDE | BODY | PLAIN):
            # "Cardiac apex: right" is an answer, and does not say that all is well.
            return NOT_CALLED_NORMAL
        # "Aorta: 7.1" has lost its unit.
        is_measured = label & QUANTITY or (label & BODY and body & NUMBER and not body & (BODY | PROPERTY))
        return NOT_CALLED_NORMAL if is_measured and not label & LIFE else None

    def _approval(self, sentence: Sentence, weight: int) -> Judgement | None:
        """The first word that approves. "Adequate inspiration" approves only of the study."""
        sheet = self._sheet
        if not weight & (APPROVAL | LIFE) or (
            weight & PROCEDURE and not weight & (NORMAL | SOUND | BODY | VITAL | EXAM)
        ):
            return None
        if (
            weight & (PROCEDURE | CLERICAL)
            and not weight & (NORMAL | SOUND | VITAL)
            and not _approves_body(sheet, sentence)
        ):
            return None
        if not weight & APPROVAL and sentence.body == sentence.end:
            return None
        words = range(sentence.start, sentence.end)
        first = next((i for i in words if sheet.weights[i] & sheet.classes[i] & (APPROVAL | LIFE)), None)
        if first is not None:
            return Judgement("normal", sheet.wording(first).name)
        # What approves is then a harmless finding, or a number that was called normal elsewhere.
        return _VARIANT if sentence.classes & FINDING else None

    def _ruled_out(self, sentence: Sentence) -> list[Statement]:
        """ "The heart and mediastinum are normal" rules out cardiomegaly."""
        sheet, parse, found = self._sheet, self._sheet.parse, []
        for clause in sentence.clauses:
            start = sentence.start if clause is sentence.clauses[0] else clause.start
            weight = sheet.weight_of(start, clause.end)
            if weight & RULES_OUT and weight & NORMAL and not weight & (VITAL | ALARM):
                first = sheet.first(RULES_OUT, start, clause.end) or 0
                normal = sheet.first(NORMAL, start, clause.end) or 0
                low, high = min(first, normal), max(first, normal)
                if not sheet.weight_of(low, high) & (AFFIRMED | STEADY | DENIED):
                    wording = sheet.wording(first)
                    while high + 1 < clause.end and sheet.weights[high + 1] & (NORMAL | RULES_OUT):
                        high += 1
                    ends = parse.words.starts[low], parse.words.ends[high]
                    found.append(Statement(*ends, "normal", wording.name, wording.rules_out))
        return found


def _undoing(sheet: Sheet, sentence: Sentence, weight: int) -> Judgement | None:
    """What outweighs any denial or praise: a lesion that is taken for granted, or a correction."""
    if sentence.classes & CORRECTION and sentence.classes & (FINDING | CUE | APPROVAL):
        return _CORRECTED
    if weight & GRANTED or (weight & ~SUPPOSED and grants_a_lesion(sheet, sentence)):
        return TAKEN_FOR_GRANTED
    return None


def _leniency(judgement: Judgement) -> int:
    return 2 if judgement.status == "normal" else judgement.is_excusable


def _approves_body(sheet: Sheet, sentence: Sentence) -> bool:
    """Whether the next thing that a favourable word stands beside is a part, and not the study."""
    first = sheet.first(APPROVAL, sentence.start, sentence.end) or 0
    wanted = BODY | PROCEDURE | CLERICAL
    after = sheet.first(wanted, first + 1, min(first + 3, sentence.end))
    if after is not None:
        return bool(sheet.weights[after] & BODY)
    subject = sheet.first(wanted, sentence.body, first)
    return subject is not None and bool(sheet.weights[subject] & BODY)
