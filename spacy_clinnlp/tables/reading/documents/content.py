"""What is read from a document or a message, and how its parts become one text."""

import base64
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from spacy_clinnlp.tables.reading.columns import is_prose, names_text, section_of

NO_WORDS = "a coded result has no words beside its code"
HELD_ELSEWHERE = "part of the report is held elsewhere, and nothing is fetched"
FLAGGED = "flagged abnormal"

# The standards' suffixes and LOINC's codes for the parts of a report.
SECTION_CODES = {
    "IMP": "IMPRESSION", "REC": "RECOMMENDATION", "ADT": "ADDENDUM", "19005-8": "IMPRESSION",
    "18782-3": "FINDINGS", "59776-5": "FINDINGS", "18783-1": "RECOMMENDATION", "55107-7": "ADDENDUM",
}  # fmt: skip
# A value that means nothing without its name.
BARE_ANSWER = re.compile(
    r"\s*(?:y|n|yes|no|true|false|present|absent|positive|negative|(?:not )?(?:seen|detected)|none"
    r"|small|moderate|large|mild|severe|left|right|bilateral|[<>=]*[\d.]{1,20} ?\S{0,20})\.?\s*",
    re.IGNORECASE,
)
# HL7 v2, CDA and FHIR share one table of interpretations.
_UNREMARKABLE = frozenset(["", '""', "N", "NORMAL", "NEG", "ND", "NR", "S", "OK", "NULL"])
_FLAG = re.compile(r"[A-Z<>*!]{1,3}")
_ANSWERS = {"Y": "Yes", "N": "No", "POS": "Positive", "NEG": "Negative"}
_SPEAKING_CODE = re.compile(r"[^\W\d_]{3,}(?:[ _-][^\W\d_]+)*\.?|\d[A-Ca-c]?")
_WORD = re.compile(r"[^\W_]+|[<>+?]")


class Unreadable(Exception):
    """Part of a report cannot be read, so its row fails. The message says why, and holds none of its text."""


class NoReport(Unreadable):
    """A file of another kind than a report, such as an image. In a folder, it is passed over."""


class Document(NamedTuple):
    """A report's text, with the names and numbers that came beside it."""

    text: str
    identifiers: Sequence[str] = ()
    patient_id: str = ""
    accession: str = ""
    date: str = ""
    status: str = ""


def closed(text: str) -> str:
    """The text with a full stop, so that it cannot run on into the next line."""
    text = text.strip()
    return text if not text or text[-1] in ".:;!?" else f"{text}."


def statement(name: str, value: str) -> str:
    """A result under its name.

    >>> statement("Pneumothorax", "Present"), statement("Report text", "Clear lungs")
    ('Pneumothorax: Present.', 'Clear lungs.')
    """
    name = name.strip().rstrip(":?")
    if not name or names_text(name):
        return closed(value)
    return closed(f"{name}: {value.strip()}" if value.strip() else name)


@lru_cache(maxsize=1024)
def heading_of(*names: str) -> str:
    """The heading for the first code or name that stands for a section, if one does."""
    for name in names:
        if name in SECTION_CODES:
            return SECTION_CODES[name]
        # "CT chest exam" names a whole report, and not the section that describes the exam.
        if not is_prose(name) and (section := section_of(name)) and section[1] not in ("exam", "technique"):
            return section[0]
    return ""


def coded_words(code: str, *displays: str) -> str:
    """What a coded value says. No vocabulary ships, so a bare code such as J93.0 cannot be read."""
    if words := next(filter(None, map(str.strip, displays)), ""):
        return words
    code = code.strip()
    if code and code not in _ANSWERS and not _SPEAKING_CODE.fullmatch(code):
        raise Unreadable(NO_WORDS)
    return _ANSWERS.get(code, code.replace("_", " "))


def qualified(value: str, flags: Iterable[str] = (), reference: str = "") -> str:
    """A value with its reference range, and with what its sender made of it.

    >>> qualified("7.2 cm", ["HH"], "2-3.5")
    '7.2 cm (reference range 2-3.5), flagged abnormal'
    """
    if reference.strip():
        value = f"{value} (reference range {reference.strip()})"
    remarks = [flag for flag in map(str.strip, flags) if flag.upper() not in _UNREMARKABLE]
    remarks = [FLAGGED if _FLAG.fullmatch(flag) else flag for flag in remarks]
    return ", ".join(filter(None, [value, *dict.fromkeys(remarks)]))


def words_of(text: str) -> str:
    """What two renderings of one text have in common."""
    return " ".join(_WORD.findall(text.casefold()))


def distinct(texts: Iterable[str]) -> list[str]:
    """The texts that say anything, with equal renderings taken once."""
    texts = [text for text in texts if text]
    if len(texts) == 1 and _WORD.search(texts[0]):
        return texts
    first: dict[str, str] = {}
    for text in texts:
        first.setdefault(words_of(text), text)
    return [text for words, text in first.items() if words]


def decoded_base64(data: str) -> bytes:
    """Some senders wrap its lines, or leave out its padding."""
    data = "".join(data.split())
    try:
        return base64.b64decode(data + "=" * (-len(data) % 4), validate=True)
    except ValueError:
        raise Unreadable("the attachment is not valid base64") from None
