"""Whether a sentence has earned the word "normal".

No lexicon lists every disease, but normal reports use few words. So a sentence passes only if all that it
affirms is made of those words, and says of each part of the body that it is normal.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any

from spacy_clinnlp.text.labels.letters import (
    ALARM,
    ANATOMY,
    CLERICAL,
    COLON,
    CUE,
    DENIED,
    FAVOURABLE,
    FILLER,
    LINK,
    LIST_MARK,
    MASKED,
    MEASURE,
    NORMAL,
    PREPOSITION,
    PROCEDURE,
    RULED_OUT,
    STEADY,
    SUPPOSED,
    UNKNOWN,
    VERB,
    VITAL,
    mark,
)
from spacy_clinnlp.words import Words

_CHANGES = ("change", "changes", "changed", "increase", "decrease", "improvement", "progression", "worsening")
_DENIES_A_STATE = ("not", "longer", "isn't", "aren't", "wasn't", "weren't", "doesn't", "don't")
_REASSURES = ("negative", "free", "none")
_MOST_UNKNOWN = 2

_settles = re.compile(f"[{NORMAL}{FAVOURABLE}{STEADY}{CUE}{SUPPOSED}{RULED_OUT}]").search
# As a subject ("the uncinate is plainly normal"), or as the noun after it ("normal cardiothymic shadow").
_is_called_normal = re.compile(
    rf"[^{NORMAL}{VERB}]*+{VERB}++[{FILLER}{PREPOSITION}]*+\{UNKNOWN}?{NORMAL}[^{UNKNOWN}]*+"
    rf"|[^{UNKNOWN}{VERB}{NORMAL}]*+{NORMAL}[^{PREPOSITION}{VERB}]*+[^{UNKNOWN}]*+"
).fullmatch
# "Two views of the chest were obtained" has the body in it, but not as the subject or object of its verb.
_is_about_the_body = re.compile(
    f"^[^{PROCEDURE}]*{ANATOMY}[^{PROCEDURE}]*{VERB}(?!{FILLER}*{PROCEDURE})|{VERB}[^{PROCEDURE}{VERB}]*{ANATOMY}"
).search


def is_recognized(sentence: str) -> bool:
    """Whether a sentence, given as letters, states nothing but what is normal, denied or procedure."""
    return ALARM not in sentence and (_judge_often if len(sentence) < 40 else _judge)(sentence)


def _judge(sentence: str) -> bool:
    if CLERICAL in sentence:
        if ANATOMY not in sentence and UNKNOWN not in sentence:
            return True
        sentence = sentence.replace(CLERICAL, PROCEDURE)
    for clause in _clauses(sentence):
        if UNKNOWN in clause and not _excuses_unknown(clause):
            return False
        if MEASURE in clause and NORMAL not in clause and (ANATOMY in clause or PROCEDURE not in clause):
            return False
        if VITAL in clause and not _settles(clause) and PROCEDURE not in clause:
            return False
        if ANATOMY in clause and not _settles(clause) and not _is_neutral(clause):
            return False
    return True


_judge_often = lru_cache(maxsize=10_000)(_judge)


def looks_clinical(sentence: str) -> bool:
    """Whether a sentence outside the findings says something unfamiliar about the body."""
    is_routine = PROCEDURE in sentence or CLERICAL in sentence
    return ALARM in sentence or (UNKNOWN in sentence and ANATOMY in sentence and not is_routine)


def _clauses(sentence: str) -> list[str]:
    """Cuts at words such as "but", and at a comma or "and" that has a verb on each side."""
    if sentence.count(VERB) < 2:
        return sentence.split(LINK)
    clauses = []
    for part in sentence.split(LINK):
        items: list[str] = []
        has_verb = False
        for item in part.split(LIST_MARK):
            if has_verb and VERB in item.lstrip(VERB):
                clauses.append(LIST_MARK.join(items))
                items = []
            items.append(item)
            has_verb = has_verb or VERB in item
        clauses.append(LIST_MARK.join(items))
    return clauses


def _excuses_unknown(clause: str) -> bool:
    """An unfamiliar word or two may be what is called normal: "the uncinate and tail are unremarkable"."""
    items = clause.split(LIST_MARK)
    verb_item = next((position for position, item in enumerate(items) if VERB in item), 0)
    # With a single comma, "Xyz, the lungs are clear" is two statements and not a list.
    is_list = NORMAL in items[verb_item] and (verb_item > 1 or ANATOMY in items[0])
    return all(
        item.count(UNKNOWN) <= _MOST_UNKNOWN
        and ((is_list and position < verb_item) or _is_called_normal(item))
        for position, item in enumerate(items)
        if UNKNOWN in item
    )


def _is_neutral(clause: str) -> bool:
    """Whether a clause only names the body. "The stomach is in the chest" does more."""
    if len(clause) > 60:
        return False
    if PROCEDURE in clause:
        return not _is_about_the_body(clause)
    if MASKED in clause:
        # A masked predicate is as often a harmless word as not. A masked subject is a finding.
        return 0 < clause.find(VERB) < clause.index(MASKED) and ANATOMY in clause[: clause.index(VERB)]
    is_title = clause.count(ANATOMY) == 1 or clause.endswith(COLON)
    return is_title and VERB not in clause and PREPOSITION not in clause


def mark_scopes(words: Words, letters: list[str], scopes: Iterable[Sequence[Any]]) -> None:
    """Mark what is denied or only supposed, and raise an alarm where what is denied is health itself."""
    marks = []
    for (cue_start, cue_end, flag), group in groupby(scopes, key=itemgetter(2, 3, 4)):
        ranges = [scope[:2] for scope in group]
        covered = "".join(["".join(letters[start:end]) for start, end in ranges])
        if flag == "is_negated":
            denies_state = cue_start >= ranges[0][1] or words.lower[cue_end - 1] in _DENIES_A_STATE
            # Whatever the scope, "not within normal limits" is not normal.
            covered += NORMAL * (
                denies_state and cue_end <= ranges[0][0] and NORMAL in letters[cue_end : cue_end + 2]
            )
            is_alarming = (
                words.lower[cue_end - 1] not in _REASSURES
                and words.lower[cue_start] not in _REASSURES
                and _denies_health(covered, denies_state)
            )
            marks.append((cue_start, cue_end, ALARM if is_alarming else CUE))
            # "No charge" and "not performed" deny something, but do not say that the patient is well.
            denies_disease = _names_disease(covered) or words.lower[ranges[-1][1] - 1].startswith("finding")
            for start, end in ranges:
                is_mere_change = words.lower[end - 1] in _CHANGES or words.lower[start] == "new"
                marks.append(
                    (start, end, STEADY if is_mere_change else RULED_OUT if denies_disease else DENIED)
                )
        elif flag in ("is_hypothetical", "is_family"):
            marks.append((cue_start, cue_end, SUPPOSED))
            # What "if the mass grows" supposes is the growth. The mass is there.
            marks += [
                (start, end, SUPPOSED)
                for start, end in ranges
                if not _presupposes(words, letters, start, end)
            ]
        else:
            marks.append((cue_start, cue_end, FILLER))
    for start, end, letter in marks:
        mark(letters, start, end, letter)


def _names_disease(covered: str) -> bool:
    return RULED_OUT in covered or ALARM in covered or MASKED in covered


def _denies_health(covered: str, denies_state: bool) -> bool:
    """True of "is not clear", "is no longer round", "the spleen is absent" and "no left kidney"."""
    if _names_disease(covered):
        return False
    if VITAL in covered or NORMAL in covered or FAVOURABLE in covered:
        return True
    if denies_state:
        return UNKNOWN in covered or ANATOMY in covered or not covered.strip(FILLER + VERB)
    if UNKNOWN in covered:
        return False
    return ANATOMY in covered and PROCEDURE not in covered and STEADY not in covered


def _presupposes(words: Words, letters: list[str], start: int, end: int) -> bool:
    lower = words.lower
    return any(
        ALARM in letters[i + 1 : i + 3] for i in range(start, end) if lower[i] in ("the", "this", "these")
    )
