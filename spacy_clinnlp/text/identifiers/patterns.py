"""Runs the patterns, which always mask. Each is tried only at the words that can start it."""

from collections.abc import Iterable
from itertools import compress

from spacy_clinnlp.text.identifiers import codes, contacts, dates
from spacy_clinnlp.text.identifiers.marks import (
    AT_SIGN,
    DIGITS,
    DOMAIN,
    FACILITY,
    HOME_FOLDER,
    ID_LABEL,
    MONTH,
    SERIAL,
    SLASH,
    SPELT_AGE,
    TITLE,
    WEAK_ID_LABEL,
    WEAK_TITLE,
)
from spacy_clinnlp.text.identifiers.sheet import Sheet

_LABEL = ID_LABEL | WEAK_ID_LABEL
_NAME_CUE = SERIAL | TITLE | WEAK_TITLE
_STARTS = AT_SIGN | DIGITS | DOMAIN | FACILITY | HOME_FOLDER | MONTH | SLASH | SPELT_AGE | _LABEL | _NAME_CUE


def find_patterns(sheet: Sheet, stretches: Iterable[range]) -> None:
    """Addresses come first, since they may hold what looks like a date or a code."""
    marks, claims = sheet.marks, sheet.claims
    starts = [
        i for one in stretches for i in compress(one, map(_STARTS.__and__, marks[one.start : one.stop]))
    ]
    contacts.find_network_addresses(sheet)
    for i in starts:
        if marks[i] & AT_SIGN:
            contacts.find_email(sheet, i)
    for i in starts:
        if not marks[i] & DIGITS and i not in claims:
            _find_at_word(sheet, i)
    for i in starts:
        if marks[i] & DIGITS and i not in claims:
            _find_at_number(sheet, i)


def _find_at_word(sheet: Sheet, i: int) -> None:
    marks = sheet.marks[i]
    if marks & SLASH:
        contacts.find_path(sheet, i)
    if marks & DOMAIN:
        contacts.find_url(sheet, i)
    if marks & HOME_FOLDER:
        contacts.find_home_folder(sheet, i)
    if marks & MONTH:
        dates.find_written_date(sheet, i)
    if marks & SPELT_AGE:
        dates.find_age(sheet, i)
    if marks & ID_LABEL or (marks & WEAK_ID_LABEL and sheet.lower[i + 1] in codes.NUMBER_WORDS):
        codes.find_after_label(sheet, i)
    # In capitals, MR and MS more often mean mitral regurgitation and multiple sclerosis.
    if marks & (SERIAL | TITLE) or sheet.words.cased[i] in ("Mr", "Ms"):
        sheet.name_cues.append(i)
    if marks & FACILITY:
        sheet.take(i, i + 1, "facility", "list: facility")


def _find_at_number(sheet: Sheet, i: int) -> None:
    word = sheet.lower[i]
    # Most numbers are small and stand before a word: a count, a size or an age.
    is_small = len(word) <= 2 and not sheet.marks[i + 1] & DIGITS and not sheet.marks[i + 2] & DIGITS
    if not is_small and (dates.find_date_in_digits(sheet, i) or codes.find_phone(sheet, i)):
        return
    if word[0] in "19" and dates.find_age(sheet, i):
        return
    if (not is_small or word[0].isalpha()) and not codes.find_by_form(sheet, i):
        sheet.open_numbers.append(i)
