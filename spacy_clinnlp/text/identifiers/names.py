"""Names of people: those that a title, label or credential points to, and those that stand alone."""

from spacy_clinnlp.text.identifiers.eponyms import is_medical_use, names_a_thing
from spacy_clinnlp.text.identifiers.marks import (
    ALPHA,
    CAPITAL,
    CITY,
    COMMON,
    CONTINUES,
    CREDENTIAL,
    DEPARTMENT,
    DIGITS,
    EPONYM,
    GIVEN,
    ID_LABEL,
    LETTER,
    LIKELY,
    LOCATIVE,
    LOWER,
    MEDICAL,
    NAME_FIELD,
    NAMED,
    ORDINARY,
    PARTICLE,
    PERSON,
    PERSON_VERB,
    POPULAR,
    PROPER,
    REGION,
    STOP,
    STRANGE,
    TERM,
    TITLE,
    TOWN,
    UPPER,
    WEAK_TITLE,
    WORD,
)
from spacy_clinnlp.text.identifiers.name_extent import is_initial, name_end, name_start, with_given_names
from spacy_clinnlp.text.identifiers.sheet import Sheet

_NO_NAME = TITLE | WEAK_TITLE | NAME_FIELD | PERSON | CREDENTIAL | ID_LABEL
_FIELD_MARKS = (":", "-", "=", "–")
_THINGS = frozenset({"drug", "medication", "brand", "generic", "procedure", "test", "exam", "study", "file"})


def _whole_words(sheet: Sheet, start: int, end: int) -> list[int]:
    return [marks for marks in sheet.marks[start:end] if marks & ALPHA and not marks & LETTER]


def _take_name(sheet: Sheet, start: int, end: int, *, trusted: bool = False) -> int:
    """Take a name, with the given names after its comma if it is a surname alone."""
    whole = _whole_words(sheet, start, end)
    if len(whole) == 1 or trusted or (whole and not whole[0] & GIVEN):
        end = with_given_names(sheet, end, trusted=trusted)
    sheet.take(start, end, "name")
    return end


def find_after_title(sheet: Sheet, i: int) -> None:
    marks = sheet.marks
    first = sheet.skip(i + 1, ".")
    word = marks[first]
    if not sheet.is_free_word(first) or (word & _NO_NAME and not word & NAMED) or word & TITLE:
        return
    if sheet.lower[first].startswith("xxx") or sheet.words.gap(first).count("\n") > 1:
        return
    is_short = len(sheet.lower[i]) <= 4 and sheet.lower[i] not in ("miss", "lady", "lord", "sir", "dame")
    if first > i + 1 and not is_short:
        return
    is_sure = bool(marks[i] & TITLE or (is_short and marks[i] & CAPITAL))
    if word & LETTER:
        is_name = is_initial(sheet, first) and (is_sure or is_short) and not marks[i - 1] & DIGITS
        is_name &= bool(word & UPPER or marks[i] & LOWER)
    elif word & CAPITAL and is_sure:
        is_name = not word & STOP or bool(word & NAMED) or len(sheet.lower[first]) == 2
        is_name &= sheet.is_near(first) or sheet.lower[first + 1] != ":"
    elif word & CAPITAL:
        is_name = bool(word & PROPER or (word & NAMED and not (marks[i] & UPPER and word & COMMON)))
        is_name &= not (word & STOP or (marks[i] & UPPER and word & MEDICAL))
    elif word & PARTICLE and marks[sheet.skip(first + 1, "-")] & (PARTICLE | PROPER | CAPITAL):
        is_name = True
    elif word & STOP:
        is_name = is_sure and bool(word & POPULAR)
    elif is_sure:
        is_name = bool(word & NAMED or not word & COMMON)
    else:
        is_same_case = word & marks[i] & ALPHA and not marks[i - 1] & DIGITS
        is_plain = (word & POPULAR and is_short) or (not word & COMMON and (word & NAMED or first > i + 1))
        is_plain = is_plain and (word & NAMED or not word & (MEDICAL | EPONYM))
        is_name = bool(word & LIKELY or (is_same_case and (word & PROPER or is_plain)))
    if is_name:
        end = name_end(sheet, first)
        sheet.take(first, end, "name")
        while sheet.lower[i] in ("drs", "messrs") and (first := sheet.skip(end, ",", "and", "&")) > end:
            if not sheet.is_free_word(first) or not marks[first] & (CAPITAL | PROPER) or marks[first] & STOP:
                break
            end = name_end(sheet, first)
            sheet.take(first, end, "name")


def find_after_cue(sheet: Sheet, i: int) -> None:
    """Word `i` starts a field's label, such as "Signed by", or a word for a person, such as "daughter"."""
    marks, lower = sheet.marks, sheet.lower
    after = sheet.phrase_end(i)
    after += lower[after] == '"' and lower[after + 1] == ":"
    is_field = lower[after] in _FIELD_MARKS and not sheet.is_joint(after, "-")
    first = sheet.skip(after + is_field, ",", "(", '"', "is")
    word = marks[first]
    if not word & ALPHA or sheet.kinds[first] or (word & _NO_NAME and not word & POPULAR):
        return
    is_label = bool(marks[i] & NAME_FIELD) and lower[i - 1] not in _THINGS
    if word & COMMON and not word & (NAMED | CAPITAL | PARTICLE) and not (is_label and is_field):
        return
    if lower[first - 1] == "is" and not is_label and word & WORD and not word & CAPITAL:
        return
    is_signature = (
        lower[first - 1] == "," and word & CAPITAL and word & GIVEN and sheet.words.begins_line(first + 1)
    )
    if (
        word & ORDINARY
        or lower[first].startswith("xxx")
        or not (sheet.is_near(first) or is_field or is_signature)
    ):
        return
    if word & LETTER and not is_initial(sheet, first):
        return
    trusted = is_field or is_label
    end = name_end(sheet, first, trusted=trusted)
    if lower[end] == ":" and (word & (WORD | MEDICAL) or not sheet.is_near(first)):
        return
    whole = _whole_words(sheet, first, with_given_names(sheet, end, trusted=trusted))
    if not whole:
        is_name = trusted and (end - first > 1 or lower[end] == ".")
    elif is_label and (is_field or lower[after - 1] == "is"):
        is_name = _fills_name_field(sheet, first, whole)
    else:
        is_name = _follows_person(sheet, first, end, whole, trusted) and not is_medical_use(sheet, first, end)
    if is_name:
        _take_name(sheet, first, end, trusted=trusted)


def _fills_name_field(sheet: Sheet, first: int, whole: list[int]) -> bool:
    if any(marks & (NAMED | STRANGE) and not marks & STOP for marks in whole):
        return True
    if whole[0] & STOP:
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
        and any(marks & LIKELY or marks & STRANGE and marks & UPPER for marks in whole)
    ):
        return True
    if word & CAPITAL:
        if word & STOP and not (word & GIVEN and (has_more or sheet.is_inside_sentence(first))):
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
    return bool(word & NAMED) and (trusted and (has_more or bool(word & POPULAR)) or _is_pair(whole))


def _is_pair(whole: list[int]) -> bool:
    return len(whole) > 1 and bool(whole[1] & (LIKELY | POPULAR))


def find_before_credential(sheet: Sheet, i: int) -> None:
    marks = sheet.marks
    has_comma = sheet.lower[i - 1] == ","
    last = i - 1 - has_comma
    word = marks[last]
    if marks[i] & STOP and not (has_comma and marks[i] & UPPER):
        return
    if not sheet.is_free_word(last) or not sheet.is_near(i) or word & (STOP | _NO_NAME | LETTER | DEPARTMENT):
        return
    if word & LOWER and not marks[i] & LOWER:
        return
    start = name_start(sheet, last)
    if (
        marks[start - 1] & word & CAPITAL
        and not marks[start - 1] & (_NO_NAME | COMMON)
        and sheet.is_near(start)
    ):
        start -= 1
    is_name = word & (LIKELY | POPULAR) or (start < last and word & (NAMED | STRANGE | CAPITAL))
    if is_name or (has_comma and word & CAPITAL and not word & (COMMON | MEDICAL)):
        sheet.take(start, last + 1, "name")


def find_after_initial(sheet: Sheet, i: int) -> None:
    """ "Copy to T. Driver", but not "vitamin D. Levels" or the list item "A. Chest"."""
    marks = sheet.marks
    word, before = marks[i + 2], marks[i - 1]
    if (
        sheet.lower[i + 1] != "."
        or not word & CAPITAL
        or word & (STOP | MEDICAL | _NO_NAME)
        or sheet.kinds[i + 2]
    ):
        return
    is_led = before & (PERSON | PERSON_VERB) or sheet.lower[i - 1] in ("by", "to", "with", "from")
    if (is_led and (word & NAMED or not word & (COMMON | EPONYM))) or _acts_as_person(sheet, i + 3):
        sheet.take(i, name_end(sheet, i + 2), "name")


def find_unprompted(sheet: Sheet, i: int) -> None:
    """Word `i` could be a name by itself, and nothing has pointed to it."""
    marks = sheet.marks
    word = marks[i]
    if word & COMMON and not word & CAPITAL and not marks[i + 1] & (PROPER | POPULAR | LETTER):
        if sheet.lower[i + 1] not in (",", "^"):
            return
    if word & CONTINUES or (word & _NO_NAME and not word & POPULAR) or word & (TERM | ORDINARY):
        return
    if word & REGION and (marks[i - 1] & LOCATIVE or not word & GIVEN or sheet.kinds[i - 2] == "place"):
        if not (word & GIVEN and marks[i + 1] & (PROPER | POPULAR)):
            return
    start, end = name_start(sheet, i), name_end(sheet, i)
    is_name = (_stands_alone if word & STRANGE else _is_word_as_name)(sheet, i, start, end)
    if not is_name or is_medical_use(sheet, start, end) or names_a_thing(sheet, start, end):
        return
    if end - start == 1 and word & TOWN and (marks[i - 1] & LOCATIVE or not word & NAMED):
        sheet.take(start, end, "place")
    else:
        before = start - 2
        if word & GIVEN and end - start <= 3 and _is_inverted_surname(sheet, before, i):
            start = name_start(sheet, before)
        _take_name(sheet, start, end)


def _is_inverted_surname(sheet: Sheet, i: int, given: int) -> bool:
    """Whether word `i` opens a line or a sentence as the "Stone" of "Stone, Ada"."""
    marks = sheet.marks[i]
    if sheet.lower[i + 1] != "," or not sheet.is_free_word(i) or not marks & sheet.marks[given] & ALPHA:
        return False
    is_first = sheet.words.begins_line(i) or not sheet.marks[i - 1] & ALPHA or marks & CAPITAL
    return bool(
        is_first and marks & (NAMED | EPONYM) and (marks & NAMED or not marks & (WORD | MEDICAL))
    ) and not (marks & (STOP | _NO_NAME | ORDINARY))


def _stands_alone(sheet: Sheet, i: int, start: int, end: int) -> bool:
    """Whether a word that is neither ordinary nor medical is a name, rather than a typo or a rare term."""
    word, length = sheet.marks[i], len(sheet.lower[i])
    whole = _whole_words(sheet, start, end)
    is_listed = bool(word & (NAMED | TOWN))
    has_company = sum(bool(marks & (LIKELY | NAMED)) for marks in whole) > 1 or (
        end - start > len(whole) and bool(word & GIVEN) and "-" not in sheet.lower[start:end]
    )
    if not word & PROPER:
        # Its spelling is technical, so only its use can show a name.
        return has_company or bool(sheet.marks[start] & LETTER) or _acts_as_person(sheet, end)
    if word & CAPITAL:
        if length == 2 and sheet.lower[i].isascii():
            return has_company or (is_listed and sheet.is_inside_sentence(i))
        is_inside = sheet.is_inside_sentence(start) and not word & EPONYM
        return bool(word & LIKELY) or has_company or is_inside or _acts_as_person(sheet, end)
    if has_company and length > 2:
        return is_listed or bool(word & LIKELY)
    if not sheet.is_caseless(i):
        is_known = word & (POPULAR | CITY) or (word & NAMED and not word & EPONYM)
        return bool(is_known and length > 3) or bool(word & UPPER and word & LIKELY and length > 6)
    if word & POPULAR:
        return length > 2
    return length > 3 if is_listed else bool(word & LIKELY) and length > 4


def _acts_as_person(sheet: Sheet, i: int) -> bool:
    """Whether the verb at `i` is one that a drug or a lesion would not take."""
    if sheet.lower[i] in ("is", "was", ","):
        has_age = sheet.lower[i + 1] in ("a", "an") and sheet.lower[i + 2].isdecimal()
        has_age = has_age and sheet.lower[sheet.skip(i + 3, "-")].startswith("y")
        return has_age or sheet.lower[i + 1] in ("admitted", "discharged", "born")
    return bool(sheet.marks[i] & PERSON_VERB) and not sheet.marks[i] & STOP


def _is_word_as_name(sheet: Sheet, i: int, start: int, end: int) -> bool:
    """Whether a name that is also a word (Hope, White, Mark) is a name here."""
    marks, lower = sheet.marks, sheet.lower
    word = marks[i]
    rest = _whole_words(sheet, i + 1, end)
    has_initial = any(marks[j] & LETTER and lower[j + 1] in (".", ",", "") for j in range(i + 1, end))
    is_inverted = with_given_names(sheet, end) > end and marks[end + 1] & GIVEN
    if is_inverted and _is_inverted_surname(sheet, i, end + 1) and (word & POPULAR or not word & COMMON):
        return True
    if lower[i + 1] == "^":
        return True
    if not word & CAPITAL:
        if word & STOP or not word & GIVEN:
            return False
        is_rare = (
            bool(word & POPULAR)
            and not word & (COMMON | MEDICAL)
            and lower[i - 1] not in ("the", "a", "that")
        )
        is_pair = bool(rest) and bool(
            (rest[0] & NAMED and not (rest[0] | word) & COMMON)
            or rest[0] & LIKELY
            and rest[0] & NAMED
            or rest[0] & word & POPULAR
        )
        return is_pair or ((has_initial and bool(word & POPULAR) or is_rare) and sheet.is_caseless(i))
    if word & GIVEN and (has_initial or (rest and rest[0] & (PROPER | POPULAR))):
        return True
    is_inside = sheet.is_inside_sentence(start)
    if rest:
        return bool(word & GIVEN and rest[0] & NAMED and (is_inside or word & POPULAR))
    if word & MEDICAL:
        return False
    if start < i and marks[start] & LETTER:
        return bool(word & POPULAR) or is_inside
    is_subject = marks[end] & PERSON_VERB or lower[end] == "'s"
    is_paired = (lower[end] == "and" and marks[end + 1] & LIKELY) or (
        lower[i - 1] == "and" and sheet.kinds[i - 2] == "name"
    )
    if (not word & COMMON and is_paired) or (
        (word & POPULAR or not word & COMMON) and _acts_as_person(sheet, end)
    ):
        return True
    if word & GIVEN and (word & POPULAR or not word & COMMON):
        return bool(is_subject and not word & STOP) or (is_inside and not marks[end] & DIGITS)
    is_object = lower[i - 1] in ("with", "by", "to", "for", "and") and not marks[end] & (CAPITAL | DIGITS)
    return bool(
        word & POPULAR and ((is_inside and is_object) or (is_subject and (is_inside or not word & COMMON)))
    )


def find_repeats(sheet: Sheet, names: set[str]) -> None:
    """Take the words of names that were found, wherever they come again as names."""
    marks, lower = sheet.marks, sheet.lower
    for i in [i for i, word in enumerate(lower) if word in names and not sheet.kinds[i]]:
        word = marks[i]
        if word & (COMMON | PARTICLE):
            is_subject = marks[i + 1] & PERSON_VERB or lower[i + 1] == "'s" or lower[i + 1].endswith("ed")
            if word & CAPITAL:
                is_name = (
                    sheet.is_inside_sentence(i)
                    or (word & STOP and marks[i + 1] & PERSON_VERB)
                    or not word & STOP
                    and (is_subject or not marks[i + 1] & ALPHA)
                )
                is_name = is_name and lower[i + 1] != ":"
            else:
                opens_clause = not marks[i - 1] & ALPHA or lower[i - 1] in ("and", "that", "but", "today")
                is_name = is_subject and opens_clause and sheet.is_caseless(i) and not word & STOP
            if not is_name:
                continue
        elif word & WORD and word & LOWER and not sheet.is_caseless(i):
            continue
        if not word & CONTINUES and not word & ORDINARY and not is_medical_use(sheet, i, i + 1):
            sheet.take(i, i + 1, "name")
