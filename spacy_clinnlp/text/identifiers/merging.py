"""Makes whole identifiers of the words that were found."""

from collections.abc import Container, Iterable, Mapping

from spacy_clinnlp.analysis import Identifier
from spacy_clinnlp.text.identifiers.doubt import SURE, is_duration, words_to_mask
from spacy_clinnlp.text.identifiers.lexicon import (
    COMMON,
    EPONYM,
    GIVEN,
    MEDICAL,
    SURNAME,
    SURNAME_RANK,
    WORD,
)
from spacy_clinnlp.text.identifiers.marks import (
    ALPHA,
    ANY_ROLE,
    CAPITAL,
    DIGITS,
    EPONYM_HEAD,
    LETTER,
    LOWER,
    MONTH,
    PARTICLE,
    PERSON_VERB,
    SERIAL,
    STAFF,
    STOP,
    TITLE,
    UPPER,
    WEAK_TITLE,
)
from spacy_clinnlp.text.identifiers.sheet import IN_DOUBT, TAGGER, Claim, Sheet
from spacy_clinnlp.text.identifiers.tagger import CLASSES, Guess

WORDED_KINDS = ("name", "place", "facility")
# A word needs this many times less chance if there is another hint, such as that it is a name elsewhere.
HINT_ODDS = 10
_CLAIMS = {
    (kind, sure): Claim(kind, TAGGER if sure else IN_DOUBT) for kind in CLASSES for sure in (True, False)
}
_JOINING = frozenset({"and", "or", "the", "of", "at", "in", "on", "for", "from", "with", "by"})
_SMALL_PART = LETTER | PARTICLE | STOP


def spare_medicine(sheet: Sheet, guesses: dict[int, Guess], terms: Iterable[tuple[int, int, bool]]) -> None:
    """A user's own medical terms are no names, unless a title or a given name stands before them."""
    for start, end, _ in terms:
        before = start - 1 - (sheet.lower[start - 1] == ".")
        is_given = sheet.marks[before] & GIVEN and before in guesses and before == start - 1
        if not (is_given or sheet.marks[before] & (TITLE | WEAK_TITLE)):
            for i in range(start, end):
                guesses.pop(i, None)


def take_guesses(sheet: Sheet, guesses: Mapping[int, Guess], threshold: float) -> None:
    taken = words_to_mask(sheet, guesses, threshold)
    taken += _rest_of_facilities(sheet, guesses, taken)
    for i in taken:
        sheet.claims[i] = _CLAIMS[guesses[i].kind, guesses[i].chance >= SURE]
    _take_cued_names(sheet)
    if taken:
        _find_repeats(sheet, guesses, taken)
    for i in taken:
        # A mark with nothing taken beyond it would keep "5/7" from being completed.
        if sheet.lower[i] in "-/" and not (i - 1 in sheet.claims and i + 1 in sheet.claims):
            sheet.claims.pop(i, None)
    for i in list(sheet.claims):
        if i - 1 not in sheet.claims and sheet.ends[i - 1] == sheet.starts[i]:
            _complete(sheet, i, -1)
        if i + 1 not in sheet.claims and sheet.lower[i + 1] not in ",":
            _complete(sheet, i, 1)


def _take_cued_names(sheet: Sheet) -> None:
    """The capitalised word after "Dr." is a name, whatever else it means. So is "Quill367" before "is"."""
    for cue in sheet.name_cues:
        marks = sheet.marks
        if marks[cue] & SERIAL:
            is_beside_name = "name" in (sheet.kind_at(cue - 1), sheet.kind_at(cue + 1))
            is_subject = marks[cue + 1] & (SERIAL | PERSON_VERB) and not marks[cue] & (MEDICAL | ANY_ROLE)
            if is_beside_name or is_subject:
                sheet.take(cue, cue + 1, "name", "numbered name")
            continue
        i = cue + 1 + (sheet.lower[cue + 1] == ".")
        # "Elm Dr." is no title.
        if _follows_as_name(sheet, cue, i) and sheet.is_near(i) and sheet.kind_at(cue) in ("", "name"):
            sheet.take(i, i + 1, "name", "title")


def _follows_as_name(sheet: Sheet, title: int, i: int) -> bool:
    """With no capital to go by, or for a word of grammar, it takes a dot and a listed surname: "DR. HE"."""
    marks = sheet.marks[i]
    if marks & (TITLE | WEAK_TITLE | STAFF) or not (marks & CAPITAL or sheet.case != "mixed"):
        return False
    is_listed = i > title + 1 and bool(marks & SURNAME or SURNAME_RANK.of(marks))
    return is_listed or bool(marks & CAPITAL and not marks & STOP)


def _rest_of_facilities(sheet: Sheet, guesses: Mapping[int, Guess], taken: list[int]) -> set[int]:
    """The everyday words of "Fast Track Urgent Care" need less chance once one word of it is sure."""
    rest: set[int] = set()
    for i in taken:
        for step in (-1, 1) if guesses[i].kind == "facility" and guesses[i].chance >= SURE else ():
            j = i + step
            while j in guesses and guesses[j].kind == "facility" and guesses[j].chance < SURE:
                if j in sheet.claims or not sheet.is_near(max(j, j - step)):
                    break
                rest.add(j)
                j += step
    return rest


def take_doubtful_dates(sheet: Sheet, guesses: Mapping[int, Guess]) -> None:
    for i, guess in guesses.items():
        is_free = i not in sheet.claims and not is_duration(sheet, i)
        if guess.kind == "date" and is_free and sheet.marks[i] & (DIGITS | MONTH):
            sheet.take(i, i + 1, "date", IN_DOUBT)
            _complete(sheet, i, -1)
            _complete(sheet, i, 1)


def _find_repeats(sheet: Sheet, guesses: Mapping[int, Guess], taken: list[int]) -> None:
    """ "Mr. Long fell. Long agrees to surgery. Long bones are intact." has the name twice."""
    sure = {
        sheet.lower[i]: guesses[i].kind
        for i in taken
        if guesses[i].chance >= SURE and sheet.marks[i] & ALPHA and not sheet.marks[i] & _SMALL_PART
    }
    for i in sheet.positions_of(set(sure)) if sure else ():
        kind, marks = sure[sheet.lower[i]], sheet.marks[i]
        if i in sheet.claims or kind not in WORDED_KINDS:
            continue
        is_rare = not marks & (WORD | MEDICAL | EPONYM) or (
            kind == "name" and marks & CAPITAL and sheet.marks[i + 1] & PERSON_VERB
        )
        if (is_rare or (i in guesses and kind == "name")) and reads_as_name(sheet, i):
            sheet.take(i, i + 1, kind, "repeat")


def reads_as_name(sheet: Sheet, i: int) -> bool:
    """Whether a word that is known to be someone's name is used as that name here.

    A patient called Stone may still have a stone, and Mrs. Foley a Foley catheter.
    """
    marks = sheet.marks[i]
    if marks & (STOP | PARTICLE):
        return bool(marks & CAPITAL) and bool(sheet.marks[i - 1] & LOWER or not marks & STOP)
    if marks & COMMON and marks & (LOWER | UPPER) and sheet.case == "mixed":
        return bool(marks & UPPER)
    head = i + 1 + (sheet.lower[i + 1] == "'s")
    is_eponym = (
        marks & (EPONYM | MEDICAL | COMMON) and sheet.marks[head] & EPONYM_HEAD and sheet.is_near(head)
    )
    return not (is_eponym and (head == i + 1 or sheet.lower[head] in ("disease", "syndrome")))


def _complete(sheet: Sheet, i: int, step: int) -> None:
    """A number or a double name is never left in part: what is joined to word `i` goes with it."""
    claim = sheet.claims[i]
    if claim.kind in ("age", "email", "url", "ip") or (
        claim.kind == "date" and not claim.origin.startswith(TAGGER)
    ):
        return
    is_worded = claim.kind in WORDED_KINDS and not sheet.marks[i] & DIGITS
    while sheet.marks[i] & (ALPHA | DIGITS):
        last = i + (2 if sheet.is_joint(i + step, "-'" if is_worded else "-/._") else 1) * step
        marks = sheet.marks[last]
        if is_worded:
            belongs = marks & ALPHA and not marks & (COMMON | MEDICAL) and marks & ALPHA & sheet.marks[i]
        else:
            belongs = marks & DIGITS or sheet.lower[last] in ("st", "nd", "rd", "th")
        if not belongs or last in sheet.claims or not sheet.is_glued(max(i, i + step)):
            return
        sheet.take(min(i, last), max(i, last) + 1, *claim)
        i = last


def take_term(sheet: Sheet, start: int, end: int) -> None:
    """An always-mask term keeps its own kind, unless it is part of a longer identifier."""
    if all(i not in sheet.claims or _is_only_a_joint(sheet, i) for i in (start - 1, end)):
        sheet.overrule(start, end)
    sheet.take(start, end, "term", "always-mask term")


def release(sheet: Sheet, spared: Container[int], kinds: Container[str]) -> None:
    """Give back never-mask terms and unwanted kinds. A number or a web address is not cut open for a term."""
    for start, end in _ranges(sheet):
        kind = sheet.claims[start].kind
        is_all_spared = all(i in spared for i in range(start, end))
        for i in range(start, end):
            if kind not in kinds or is_all_spared or (i in spared and kind in WORDED_KINDS):
                sheet.claims.pop(i, None)


def _ranges(sheet: Sheet) -> list[tuple[int, int]]:
    claims = sheet.claims
    ranges: list[tuple[int, int]] = []
    start = end = -1
    for i in sorted(claims):
        if i != end or not _goes_on(sheet, i):
            ranges.append((start, end))
            start = i
        end = i + 1
    return [*ranges, (start, end)][1:]


def _goes_on(sheet: Sheet, i: int) -> bool:
    """Whether word `i` is part of the same identifier as the word before it."""
    before, claim = sheet.claims[i - 1], sheet.claims[i]
    if claim.origin.startswith(("pattern", "label", "rule")) or before.origin.startswith(
        ("pattern", "label")
    ):
        return claim == before and i not in sheet.openings
    is_worded = claim.kind in WORDED_KINDS and before.kind in WORDED_KINDS
    return (claim.kind == before.kind or (is_worded and sheet.lower[i - 1] != ",")) and sheet.is_near(i)


def _is_only_a_joint(sheet: Sheet, i: int) -> bool:
    """A mark, or a word of grammar. With a capital, "The" may start a name, and "An" or "To" may be one."""
    marks = sheet.marks[i]
    return not marks & (ALPHA | DIGITS) or (sheet.lower[i] in _JOINING and not marks & CAPITAL)


def identifiers_of(sheet: Sheet) -> list[Identifier]:
    """Neighbouring parts of one name or place become one identifier, without the marks at its ends."""
    found = []
    claims = sheet.claims
    for start, end in _ranges(sheet):
        if claims[start].origin.startswith(TAGGER):
            while start < end and _is_only_a_joint(sheet, start):
                start += 1
        if claims[end - 1].origin.startswith(TAGGER):
            while start < end and _is_only_a_joint(sheet, end - 1) and sheet.lower[end - 1] != "'s":
                end -= 1
        if start < end:
            # The last word says most: "Mary" starts a name, but "Mary Street" is a place.
            kind, origin = claims[end - 1].kind, claims[start].origin
            if origin == IN_DOUBT and any(claims[i].origin == TAGGER for i in range(start, end)):
                origin = TAGGER
            found.append(Identifier(sheet.starts[start], sheet.ends[end - 1], kind, origin=origin))
    return found
