"""What redaction is told about a report: the names, addresses and numbers that its record gives."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from spacy_clinnlp.tables.reading.formats.values import maskable
from spacy_clinnlp.tables.records import column_key

Tell = Callable[[str], Iterable[str]]

_SHORTEST_NUMBER = 4
_LONGEST_VALUE = 200
_MOST_WORDS = 10
_DIGITS = re.compile(r"\d+")
_PLACEHOLDER = re.compile(
    r"\W*|unk(?:nown)?|none|null|nan|n/?a|self|yes|no|true|false|other|anonymous|not .*"
    r"|no .*\b(?:pcp|physician|provider|address)\b.*",
    re.IGNORECASE,
)
# Titles and degrees are not names, and some are words of reports: "PA view", "do not".
_TITLE = re.compile(
    r"\b(?:Dr|DR|Prof|Mrs?|MRS?|Ms|MD|M\.D|DO|D\.O|PhD|PHD|RN|NP|PA-C|PA|RT|MBBS|FRCR)\b\.?(?=\W|$)"
)
# The name of an organization, such as "Mass General", would mask the words of findings.
ORGANIZATION = re.compile(
    r"\b(?:hospital|general|clinic|cent(?:er|re)|labs?|laborator(?:y|ies)|radiology|imaging|health(?:care)?"
    r"|medical|department|services?)\b",
    re.IGNORECASE,
)
_POSTCODE = re.compile(r"\b(?:[A-Z]{2} +)?(\d{4,6}(?:-\d{4})?|[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]\d?[A-Z]?)$")

_PATIENT = r"(?:patient|pat|pt)s?"
# Alone, "subject" may be a title and "mother" a family history.
_UNSURE = r"(?:subject|member|person|mother|father|spouse|contact)s?"
_OTHER_PERSON = (
    r"(?:(?:referring|ordering|attending|reading|reporting|signing|requesting|interpreting|performing|primary)?"
    r"(?:physician|doctor|dr|provider|radiologist|clinician|consultant|surgeon|practitioner)"
    r"|referrer|attending|resident|technologist|tech|radiographer|sonographer|nurse|author|pcp|gp"
    r"|(?:signed|dictated|read|reported|ordered|requested|referred|verified|approved|transcribed)by"
    r"|nextofkin|nok|guardian|guarantor|emergencycontact)s?"
)
_OWNER = rf"(?:{_PATIENT}|{_OTHER_PERSON}|{_UNSURE})"
_NAME = (
    r"(?:(?:first|last|middle|given|family|full|maiden|birth|preferred|nick|sur|fore|[flm])?name"
    r"|name(?:first|last))"
)
_NUMBER = r"(?:id|identifier|no|nr|nbr|num|number|#)"


def person(*parts: str) -> list[str]:
    """A name. Redaction takes a value with digits for one code, so such a name is also told word by word.

    >>> person("Hope", "", "Long"), person("Marta77 Quillon412"), person("Unknown")
    (['Hope Long'], ['Marta77', 'Quillon412', 'Marta Quillon'], [])
    """
    name = " ".join(word for part in parts if not _PLACEHOLDER.fullmatch(part) for word in part.split())
    words = name.replace("^", " ").replace(",", " ").split()
    codes = [word for word in words if _DIGITS.search(word) and len(word) >= _SHORTEST_NUMBER]
    letters = " ".join(_DIGITS.sub("", " ".join(words)).split())
    return [*codes, letters] if any(map(str.isalpha, letters)) else codes


def address(*parts: str) -> Iterator[str]:
    """Each line of an address whole, so that "Long Bone Road" masks no bone, and its town and postcode.

    >>> list(address("4 Larch Row, Tellby, CT 06001"))
    ['4 Larch Row', 'Tellby', '06001']
    """
    for line in re.split(r"[,\n^]", ",".join(parts)):
        line = line.strip()[:_LONGEST_VALUE]
        if postcode := _POSTCODE.search(line):
            yield from address(line[: postcode.start()])
            yield postcode[1]
        # Two letters are a state, such as CT or OR.
        elif len(line) > 2 and not line.isdigit() and not _PLACEHOLDER.fullmatch(line):
            yield line


def number(value: str) -> list[str]:
    """An id or a date of birth, unless it is so short that it would mask sizes and the numbers of a list."""
    value = value.strip()
    if value.isalnum() and not value.isalpha():
        return [value] if len(value.lstrip("0")) >= _SHORTEST_NUMBER else []
    return maskable(value) if _DIGITS.search(value) else []


def contact(value: str) -> list[str]:
    """A telephone number or an email address. One with no digit would be taken apart like a name."""
    value = value.strip()
    return [value] if _DIGITS.search(value) and len(value) > _SHORTEST_NUMBER else []


def titled_person(name: str) -> list[str]:
    """A name as it is displayed. "DO" after one is a degree, but at its start it is a surname."""
    return person(_TITLE.sub(lambda title: title[0] if title[0] == "DO" and title.start() == 0 else "", name))


def _person_in_cell(cell: str) -> list[str]:
    """A column named "patient" or "physician" holds names in one table and numbers in another."""
    if len(cell) > _LONGEST_VALUE or len(cell.split()) > _MOST_WORDS or ORGANIZATION.search(cell):
        return []
    is_number = len(cell.split()) == 1 and _DIGITS.search(cell) and not re.match(r"[A-Z][a-z]{2}", cell)
    return number(cell) if is_number else titled_person(cell)


_KINDS: dict[re.Pattern[str], Tell] = {
    re.compile(rf"{_OWNER}?{_NAME}|{_OWNER}(?:first|last)|{_PATIENT}|{_OTHER_PERSON}"): _person_in_cell,
    re.compile(
        rf"{_OWNER}?(?:mrn|ssn|npi|uhid|csn|medicalrecord|socialsecurity|accession|nhs|dob|birth(?:date|day|dt)"
        rf"|dateofbirth){_NUMBER}?"
        rf"|(?:{_OWNER}|acc|account|hospital|chart|encounter|visit|insurance|policy|medicare|healthcard){_NUMBER}"
    ): number,
    re.compile(
        rf"{_OWNER}?(?:home|work|cell|mobile)?(?:(?:tele)?phone|tel|mobile|fax|email(?:address)?){_NUMBER}?"
    ): contact,
    re.compile(
        rf"{_OWNER}?(?:home|street|mailing)?(?:addr(?:ess)?(?:line)?\d?|street|city|town|zip(?:code)?|post(?:al)?code)"
    ): address,
}


@lru_cache(maxsize=4096)
def teller(column: str) -> Tell | None:
    """How to tell the cells of a column whose name plainly says that it identifies someone.

    >>> teller("Referring Physician")("Dr. Ada Table, MD"), teller("patient_id")("7"), teller("exam_name")
    (['Ada Table'], [], None)
    """
    key = re.sub(r"[.'’/()]", "", column_key(column))
    return next((tell for pattern, tell in _KINDS.items() if pattern.fullmatch(key)), None)


def names_record(column: str) -> bool:
    """Whether a column's name says that each of its rows is another patient or study."""
    key = column_key(column[:_LONGEST_VALUE])
    return key != "name" and bool(teller(key) or re.fullmatch(r"(?:report|study|exam)?u?id", key))
