"""Names that a title, a label or a word for a person points to."""

from spacy_clinnlp.text.identifiers.marks import (
    ALPHA,
    CAPITAL,
    COMMON,
    CONTINUES,
    CREDENTIAL,
    DEPARTMENT,
    DIGITS,
    EPONYM,
    GIVEN,
    LETTER,
    LIKELY,
    LOWER,
    MEDICAL,
    NAME_FIELD,
    NAMED,
    ORDINARY,
    PARTICLE,
    PERSON_VERB,
    POPULAR,
    PROPER,
    REGION,
    RELATIVE,
    SIGNER,
    STAFF,
    STOP,
    STRANGE,
    TERM,
    TITLE,
    UPPER,
    WORD,
)
from spacy_clinnlp.text.identifiers.names.eponyms import is_medical_use
from spacy_clinnlp.text.identifiers.names.extent import (
    NO_NAME,
    is_all_name,
    is_initial,
    name_end,
    take_name,
    whole_words,
    with_given_names,
)
from spacy_clinnlp.text.identifiers.sheet import Sheet

_FIELD_MARKS = (":", "-", "=")
_PLAIN = LOWER | COMMON
_MAY_FOLLOW_CUE = _PLAIN | NAMED | PARTICLE | CONTINUES
_BEFORE_DISEASE = frozenset({"mild", "moderate", "severe", "trace", "trivial", "significant", "no", "of"})
_THINGS = frozenset({"drug", "medication", "brand", "generic", "procedure", "test", "exam", "study", "file"})


def find_after_title(sheet: Sheet, i: int) -> None:
    marks, lower = sheet.marks, sheet.lower
    first = sheet.skip(i + 1, ".")
    word = marks[first]
    is_surname = word & NAMED or (word & CAPITAL and marks[i] & TITLE and sheet.is_inside_sentence(i))
    if not sheet.is_free_word(first) or (word & NO_NAME and not is_surname) or word & TITLE:
        return
    if (
        lower[first].startswith("xxx")
        or sheet.words.gap(first).count("\n") > 1
        or not _fits_title(sheet, i, first)
    ):
        return
    end = name_end(sheet, first)
    sheet.take(first, end, "name")
    if (
        lower[i - 1] == ","
        and lower[i - 3] == ":"
        and marks[i - 4] & (STAFF | NAME_FIELD)
        and word & (LETTER | GIVEN)
    ):
        sheet.take(i - 2, i - 1, "name")  # "Referrer: BUTCHER, Dr J"
    while lower[i] in ("drs", "messrs") and (first := sheet.skip(end, ",", "and", "&")) > end:
        if not sheet.is_free_word(first) or not marks[first] & (CAPITAL | PROPER) or marks[first] & STOP:
            break
        end = name_end(sheet, first)
        sheet.take(first, end, "name")


def _fits_title(sheet: Sheet, title: int, first: int) -> bool:
    """ "Mr" is a title before any capital. "MR" may be a disease, and needs a likely name."""
    marks = sheet.marks
    word = marks[first]
    has_stop, is_short = first > title + 1, sheet.lower[title] in ("mr", "ms") or bool(marks[title] & TITLE)
    is_sure = bool(marks[title] & TITLE or (is_short and marks[title] & CAPITAL))
    is_term = (not has_stop and marks[title - 1] & DIGITS) or sheet.lower[title - 1] in _BEFORE_DISEASE
    if (has_stop and not is_short) or (is_term and not is_sure and word & (COMMON | MEDICAL | LETTER)):
        return False
    if word & LETTER:
        return is_short and is_initial(sheet, first) and bool(word & UPPER or marks[title] & LOWER)
    if word & CAPITAL and is_sure:
        is_heading = not sheet.is_near(first) and sheet.lower[first + 1] == ":"
        return not is_heading and (not word & STOP or bool(word & NAMED) or len(sheet.lower[first]) == 2)
    if word & PARTICLE and marks[sheet.skip(first + 1, "-")] & (PARTICLE | PROPER | CAPITAL):
        return True
    if word & STOP:
        return is_sure and bool(word & POPULAR)
    if is_sure:
        is_subject = (has_stop and marks[first + 1] & PERSON_VERB) or sheet.lower[first + 1] == "("
        is_subject = is_subject and not marks[title - 1] & STOP
        return bool(word & NAMED or not word & COMMON or (is_subject and not word & PERSON_VERB))
    if word & CAPITAL:
        # In "told nurse Patience" nothing but a name explains the capital.
        is_chosen = marks[title] & LOWER and not is_short and sheet.is_near(first)
        if is_chosen and not word & (MEDICAL | DEPARTMENT | STAFF | ORDINARY | REGION | TERM):
            return True
        return bool(
            word & PROPER or (word & NAMED and not (marks[title] & UPPER and word & (COMMON | MEDICAL)))
        )
    is_rare = not word & COMMON and (word & NAMED or (has_stop and not word & (MEDICAL | EPONYM)))
    is_plausible = word & PROPER or is_rare or (is_short and word & POPULAR)
    return bool(word & LIKELY or (word & marks[title] & ALPHA and is_plausible))


def find_after_cue(sheet: Sheet, i: int) -> None:
    """Word `i` starts a field's label, such as "Signed by", or a word for a person, such as "daughter"."""
    marks, lower = sheet.marks, sheet.lower
    if marks[i + 1] & _MAY_FOLLOW_CUE == _PLAIN and lower[i + 1] != "is":
        return  # "the patient denies"
    after = sheet.phrase_end(i)
    after -= lower[after - 1] == ":"
    after += lower[after] == '"' and lower[after + 1] == ":"
    is_tag = lower[after] == ">" and lower[i - 1] in ("<", "_")
    has_mark = is_tag or (lower[after] in _FIELD_MARKS and not sheet.is_joint(after, "-"))
    is_field = has_mark or (lower[i] == "/" and not sheet.is_glued(i))
    first = sheet.skip(after + has_mark, ",", "(", '"', "is")
    first += is_field and lower[first].startswith(("__", ".."))
    word = marks[first]
    if not word & ALPHA or sheet.kinds[first] or (word & NO_NAME and not word & POPULAR):
        return
    is_label = bool(marks[i] & NAME_FIELD) and lower[i - 1] not in _THINGS
    if is_field and _take_whole_field(sheet, i, first):
        return
    if marks[i] & RELATIVE and _is_aside(sheet, first):
        sheet.take(first, first + 1, "name")
        return
    if word & COMMON and not word & (NAMED | CAPITAL | PARTICLE) and not (is_label and is_field):
        return
    if lower[first - 1] == "is" and not is_label and word & WORD and not word & CAPITAL:
        return
    is_signature = word & CAPITAL and word & GIVEN and sheet.words.begins_line(first + 1)
    if (
        word & ORDINARY
        or lower[first].startswith("xxx")
        or not (sheet.flows_on(first) or is_field or is_signature)
    ):
        return
    if word & LETTER and not is_initial(sheet, first):
        return
    trusted = is_field or is_label
    end = name_end(sheet, first, trusted=trusted)
    if lower[end] == ":" and (word & (WORD | MEDICAL) or not sheet.is_near(first)):
        return
    whole = whole_words(sheet, first, with_given_names(sheet, end, trusted=trusted))
    if not whole:
        is_name = trusted and (end - first > 1 or lower[end] == ".")
    elif is_label and (is_field or lower[after - 1] == "is"):
        # "Verified: Pneumothorax"
        is_finding = marks[i] & SIGNER and after == i + 1 and word & (EPONYM | MEDICAL) and not word & NAMED
        is_name = not is_finding and _fills_name_field(sheet, first, whole)
    else:
        is_name = _follows_person(sheet, first, end, whole, trusted) or _is_called(sheet, i, first, end)
        is_name = is_name and not is_medical_use(sheet, first, end)
    if is_name:
        take_name(sheet, first, end, trusted=trusted)


def _is_aside(sheet: Sheet, i: int) -> bool:
    """Whether one word stands where only a name does: "her daughter (Allegra)", "his friend Star called"."""
    word, after = sheet.marks[i], sheet.marks[i + 1]
    if word & (STOP | NO_NAME | TERM | ORDINARY | DEPARTMENT | LETTER | REGION):
        return False
    around = sheet.lower[i - 1] + sheet.lower[i + 1]
    is_apart = around == "()" or (around == ",," and sheet.marks[i + 2] & PERSON_VERB)
    if word & CAPITAL and not word & (MEDICAL | EPONYM) and sheet.is_near(i):
        is_subject = sheet.marks[i - 1] & ALPHA and after & PERSON_VERB and after & LOWER
        is_last = sheet.marks[i - 1] & LOWER and sheet.lower[i + 1] in (".", ",")
        return bool(is_subject or is_last or (is_apart and (word & GIVEN or not word & COMMON)))
    return bool(is_apart and word & GIVEN)


def _take_whole_field(sheet: Sheet, label: int, first: int) -> bool:
    """A few words that are all of a person's field are a name, even ordinary ones: "Attending: Strong"."""
    marks, lower = sheet.marks, sheet.lower
    is_patient = lower[label] in ("patient", "pt", "client")
    if not (is_patient or marks[label] & (STAFF | RELATIVE)) or not sheet.is_near(first):
        return False
    end = first + 1
    while sheet.words.gap(end) in ("", " ") and lower[end] not in ("", "|", ";", "(", ".", "<"):
        end += 1
        if end - first > 5:
            return False
    is_form = not sheet.is_near(label) or not (marks[label] & STOP or marks[label - 1] & STOP)
    is_full_name = end - first > 1 and any(word & GIVEN for word in marks[first:end])
    is_header = is_patient and lower[end + 1] == ":" and not sheet.words.begins_line(end)
    expected = is_form and bool(marks[label] & STAFF or is_full_name or is_header)
    is_name = is_all_name(sheet, first, end, expected=expected)
    if is_name:
        sheet.take(first, end, "name")
    return is_name


def _is_called(sheet: Sheet, cue: int, first: int, end: int) -> bool:
    """Whether a name that is also a word follows its cue in a text of one case: "son mark called"."""
    word, after = sheet.marks[first], sheet.marks[end]
    if word & (STOP | MEDICAL | DEPARTMENT) or not word & NAMED or not sheet.is_caseless(first):
        return False
    is_fitting = sheet.marks[cue] & (RELATIVE | STAFF) if word & GIVEN else sheet.marks[cue] & STAFF
    is_ended = after & (PERSON_VERB | STOP | CREDENTIAL) or not after & (ALPHA | DIGITS)
    is_ended = is_ended or sheet.lower[end].endswith(("ed", "ing"))
    return bool(is_ended and (not word & COMMON or (is_fitting and word & POPULAR)))


def _fills_name_field(sheet: Sheet, first: int, whole: list[int]) -> bool:
    if sheet.marks[first] & LETTER and not whole[0] & (STOP | MEDICAL | EPONYM | DEPARTMENT):
        return True
    if any(marks & (NAMED | STRANGE) and not marks & STOP for marks in whole):
        return True
    if whole[0] & (STOP | DEPARTMENT):
        return bool(whole[0] & NAMED and not whole[0] & LOWER)
    return sheet.is_near(first) and bool(whole[0] & CAPITAL or not whole[0] & COMMON)


def _follows_person(sheet: Sheet, first: int, end: int, whole: list[int], trusted: bool) -> bool:
    word = whole[0]
    has_more = len(whole) > 1 or end - first > 1
    if word & REGION and not word & GIVEN:
        return False
    if (
        trusted
        and not word & (COMMON | MEDICAL)
        and any(marks & LIKELY or (marks & STRANGE and marks & UPPER) for marks in whole)
    ):
        return True
    if word & CAPITAL:
        is_addressed = has_more or sheet.lower[end] in (",", "!") or sheet.is_inside_sentence(first)
        if word & STOP and not (word & GIVEN and is_addressed):
            return False
        if word & (PROPER | GIVEN | POPULAR) and (has_more or not word & TERM or trusted):
            return True
        if len(whole) > 1 and (whole[1] & (PROPER | POPULAR) or all(marks & NAMED for marks in whole)):
            return not word & COMMON or bool(word & NAMED) or sheet.is_inside_sentence(first)
        return bool(word & (NAMED | STRANGE)) and not word & (MEDICAL | DEPARTMENT | COMMON)
    if word & STOP:
        return bool(word & GIVEN) and len(whole) > 1 and bool(whole[1] & LIKELY)
    if word & PROPER:
        is_long = len(sheet.lower[first]) > 3
        return bool(word & NAMED or (word & LIKELY and (is_long or has_more)) or (trusted and is_long))
    if word & GIVEN and not word & MEDICAL:
        is_subject = sheet.marks[end] & (PERSON_VERB | STOP) or not sheet.marks[end] & (ALPHA | DIGITS)
        is_cased = not sheet.is_caseless(first)
        return has_more or not word & COMMON or bool(word & POPULAR and is_subject and not is_cased)
    return bool(word & NAMED) and ((trusted and (has_more or bool(word & POPULAR))) or _is_pair(whole))


def _is_pair(whole: list[int]) -> bool:
    return len(whole) > 1 and bool(whole[1] & (LIKELY | POPULAR))
