"""What a sentence asks for: each exam that it advises, or advises against, with its time."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from spacy_clinnlp.text.advice.exams import exams_named
from spacy_clinnlp.text.advice.statement import Statement
from spacy_clinnlp.text.advice.timing import Time
from spacy_clinnlp.text.advice.vocabulary import Named, Worded
from spacy_clinnlp.text.grammar.classes import FINDING, LIST_MARK, MARK, PART, PREPOSITION, STOP, VERB

_ALTERNATIVES = ("/", "alternatively", "nor", "or", "versus", "vs")
_ADDITIONS = ("&", "+", "and", "plus")
_LONGEST_STATEMENT = 120


@dataclass(slots=True)
class Request:
    """One piece of advice. `exams` holds its exam and then the alternatives, and may be empty."""

    start: int
    end: int
    exams: list[Named]
    is_denied: bool
    time: Time | None = None
    has_condition: bool = False


def requests_in(worded: Worded, *, is_headed: bool, follows_finding: bool) -> list[Request]:
    """`is_headed` says that the sentence stands under a heading such as "Recommendation"."""
    sentence = worded.sentence
    # With no finding before it, the label of "Follow-up: CT chest" gives the reason for this exam.
    if follows_finding and worded.having(sentence.start, sentence.body, "label", "advice"):
        is_headed = True
    found: list[Request] = []
    for start, end in _statements(worded.parse.lower, sentence.start, sentence.end):
        is_listed = is_headed or (bool(found) and not found[-1].is_denied)
        statement = Statement(worded, start, end, is_listed=is_listed, follows_finding=follows_finding)
        exams = list(filter(statement.is_asked_for, exams_named(worded, start, end)))
        shared = worded.having(start, exams[0].start, "condition") if exams else ()
        for request in _one_for_each(statement, exams) if exams else _without_exam(statement):
            request.has_condition = bool(shared or worded.having(request.start, request.end, "condition"))
            found.append(request)
    return found


def _statements(lower: list[str], start: int, end: int) -> Iterator[tuple[int, int]]:
    """The parts between semicolons. One that runs on and on is cut too, so that time stays linear."""
    is_one = end - start <= _LONGEST_STATEMENT and ";" not in lower[start:end]
    for i in () if is_one else range(start, end):
        if lower[i] == ";" or i - start >= _LONGEST_STATEMENT:
            yield start, i
            start = i + (lower[i] == ";")
    yield start, end


def _without_exam(statement: Statement) -> list[Request]:
    """Advice that names no kind of exam: "follow-up in 6 months", "clinical correlation is advised"."""
    worded, start, end = statement.worded, statement.start, statement.end
    things = worded.having(start, end, "action", "clinical", "imaging")
    asked = [one for one in things if _is_wanted(statement, one)]
    # "Recommendation:" alone is a heading.
    has_body = worded.sentence.body < end
    strong = [one for one in statement.triggers if "advice" in one.meaning.roles]
    word = next(iter([*asked, *strong]), None)
    if word is None or not has_body:
        return []
    time = statement.time(start, end, word)
    if not (asked or time or word.start >= worded.sentence.body):
        return []
    return [Request(start, end, [], statement.is_denied(word), time)]


def _is_wanted(statement: Statement, thing: Named) -> bool:
    parse, first = statement.parse, statement.group_start(thing)
    if "action" in thing.meaning.roles and statement.denies(first, thing.start):
        # "No follow-up" needs no verb.
        return not statement.is_past(thing)
    if "imaging" in thing.meaning.roles:
        # "Further imaging is needed" is advice, and "the study should be read with care" is not.
        is_another = not {"additional", "dedicated", "further", "interval"}.isdisjoint(
            parse.lower[first : thing.start]
        )
        time = statement.time(statement.start, statement.end, thing) if statement.triggers else None
        if not statement.triggers or not (is_another or (time and time.is_ahead)):
            return False
    return statement.is_asked_for(thing)


def _one_for_each(statement: Statement, exams: list[Named]) -> list[Request]:
    """One request for each exam, with its alternatives and the later exams of its series."""
    found = [Request(statement.start, statement.end, exams[:1], statement.is_denied(exams[0]))]
    for earlier, exam in pairwise(exams):
        last, is_denied = found[-1], statement.is_denied(exam)
        verbs = (one for one in statement.triggers if "action" not in one.meaning.roles)
        has_own_verb = any(earlier.end <= one.start < exam.start for one in verbs)
        is_alike = is_denied == last.is_denied
        if (is_alike or (last.is_denied and not has_own_verb)) and _is_alternative(
            statement, earlier, exam, exams[-1]
        ):
            last.exams.append(exam)
            continue
        cut = _cut(statement, earlier, exam)
        if is_alike and (cut is None or _is_same(statement, last, exam, cut)):
            continue
        end, start = cut or (statement.group_start(exam),) * 2
        last.end = max(end, earlier.end)
        found.append(Request(max(start, last.end), statement.end, [exam], is_denied))
    for request in found:
        request.time = statement.time(request.start, request.end, request.exams[0])
    for one, other in pairwise(found):
        _share_time(statement.worded, one, other)
    return found


def _is_alternative(statement: Statement, earlier: Named, exam: Named, last: Named) -> bool:
    """ "CT or MRI", and all three of "CT, PET/CT, or biopsy"."""
    lower = statement.parse.lower
    between = lower[earlier.end : exam.start]
    if statement.worded.having(earlier.end, exam.start, "sequel"):
        return False
    if joints := [word for word in between if word in (*_ALTERNATIVES, "and")]:
        return joints[-1] != "and"
    return "," in between and "or" in lower[exam.end : last.start]


def _cut(statement: Statement, earlier: Named, exam: Named) -> tuple[int, int] | None:
    """Where the first of two requests ends, and the second starts: at the last of the strongest joints."""
    parse, joints = statement.parse, []
    for i in range(earlier.end, exam.start):
        word = parse.lower[i]
        if parse.classes[i] & STOP or word in _ADDITIONS or "sequel" in statement.worded.roles(i):
            # The "and" of "abdomen and pelvis" parts nothing, nor does that of "6 and 12 months".
            is_inner = (
                i + 1 < statement.group_start(exam) and parse.classes[i - 1] & parse.classes[i + 1] & PART
            )
            is_weak = is_inner or parse.word(i + 1).isdecimal()
            joints.append((0 if is_weak else 3 if parse.word(i - 1) == "," else 2, i))
        elif word in (",", "with"):
            joints.append((1, i))
    if not joints:
        return None
    _, i = max(joints)
    return i - (parse.word(i - 1) == ","), i + bool(parse.classes[i] & (LIST_MARK | MARK))


def _is_same(statement: Statement, request: Request, exam: Named, cut: tuple[int, int]) -> bool:
    """ "CT at 6 months, then CT at 2 years" is one. With another part or finding, it is two."""
    parse, (end, start) = statement.parse, cut
    if exam.meaning.modality not in (one.meaning.modality for one in request.exams):
        return False
    if statement.worded.having(end, exam.start, "sequel") or parse.word(end) == "with":
        return True
    return not parse.classes_in(start, statement.end) & (PART | FINDING)


def _share_time(worded: Worded, one: Request, other: Request) -> None:
    """ "Mammogram and ultrasound in 6 months" gives both exams the time."""
    parse, second = worded.parse, other.exams[0]
    is_joined = one.end == one.exams[-1].end and parse.word(one.end) in (*_ADDITIONS, "with")
    if not is_joined or parse.classes_in(other.start, second.start) & (VERB | FINDING | PREPOSITION):
        return
    if worded.having(one.end, second.start, "action", "advice", "hint", "sequel"):
        return
    if one.time is None and other.time and other.time.start >= second.end:
        one.time = other.time
    other.time = other.time or one.time
