"""Invented values for identifiers. With one secret key, the same identifier always gets the same value."""

import hashlib
import hmac
import re
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from string import ascii_lowercase, digits

from spacy_clinnlp.text.identifiers.features import same_case
from spacy_clinnlp.text.identifiers.lexicon import GIVEN, POPULAR, SURNAME, Lexicon, fold

_SHORTEST_SHIFT, _LONGEST_SHIFT = 31, 365
_WORD_OR_NUMBER = re.compile(r"\d+|[^\W\d_](?:[^\W\d_]|[\u0300-\u036f])*")
# These say what sort of place is meant, and not which.
_GENERIC = frozenset((
    "hospital", "clinic", "medical", "center", "centre", "health", "institute", "university", "nursing",
    "home", "of", "the", "and", "s", "st", "nd", "th", "street", "avenue", "ave", "road", "rd", "drive",
    "lane", "boulevard", "blvd", "apt", "suite", "unit", "box", "po", "county",
))  # fmt: skip


@cache
def _names(part: str) -> Sequence[str]:
    return sorted(getattr(import_module("faker.providers.person.en_US").Provider, part))


def _stream(key: bytes, purpose: str, value: str, size: int) -> bytes:
    seed = hmac.digest(key, f"{purpose}:{value}".encode(errors="replace"), "sha256")
    return hashlib.shake_256(seed).digest(size)


def _number(key: bytes, purpose: str, value: str) -> int:
    return int.from_bytes(_stream(key, purpose, value, 8))


def date_offset(key: bytes, patient: str) -> int:
    """How many days one patient's dates move: back by a month to a year."""
    return -_SHORTEST_SHIFT - _number(key, "shift", patient) % (_LONGEST_SHIFT - _SHORTEST_SHIFT + 1)


def days_for(key: bytes, patient: str, text: str) -> int:
    """With no patient, each text has its own offset: one known date then gives away no other text's."""
    return date_offset(key, patient.strip() or text)


def surrogate(written: str, kind: str, key: bytes, lexicon: Lexicon) -> str | None:
    """An invented value of the same kind, or None for a kind that has none."""
    value = fold(written)
    if kind in ("name", "place", "facility"):
        return _WORD_OR_NUMBER.sub(lambda word: _word(word[0], kind, key, lexicon), written)
    if kind in ("id", "phone"):
        return _code(written, key)
    number = _number(key, kind, value)
    person = _other(_names("last_names"), value, number).lower()
    # The domain and the address range are reserved for examples.
    return {
        "age": "90+" if len(written) != 4 or not written.isdecimal() else None,
        "email": f"{person}{number % 97}@example.org",
        "url": f"https://example.org/{person}",
        "ip": f"2001:db8::{number % 0xFFFF:x}" if ":" in written else f"192.0.2.{number % 254 + 1}",
    }.get(kind)


def _other(choices: Sequence[str], value: str, number: int) -> str:
    """One of the choices, but never the value itself."""
    choice = choices[number % len(choices)]
    return choice if fold(choice) != value else choices[(number + 1) % len(choices)]


def _word(word: str, kind: str, key: bytes, lexicon: Lexicon) -> str:
    """Each word is replaced by itself, so "Ada Brandt", "BRANDT, ADA" and "Mrs. Brandt" stay one person."""
    value = fold(word)
    if kind != "name" and value in _GENERIC:
        return word
    if word.isdecimal() or len(word) == 1:
        return _code(word, key)
    traits = lexicon.traits(value)
    is_given = kind == "name" and traits & GIVEN and (not traits & SURNAME or _is_given_name(value, traits))
    pool = "last_names" if not is_given else "first_names_female" if _is_female(value) else "first_names_male"
    return same_case(_other(_names(pool), value, _number(key, "word", value)), word)


def _is_given_name(value: str, traits: int) -> bool:
    return bool(traits & POPULAR) and value.title() in _names("first_names")


def _is_female(value: str) -> bool:
    is_listed = value.title() in _names("first_names")
    return value.title() in _names("first_names_female") if is_listed else value.endswith(("a", "e"))


def _code(written: str, key: bytes) -> str:
    """Digits for digits and letters for letters. The punctuation has no effect on which."""
    bare = "".join(filter(str.isalnum, written)).casefold()
    draws = iter(_stream(key, "code", bare, len(written)))
    characters = []
    for char in written:
        if char.isalnum():
            alphabet = digits if char.isdigit() else ascii_lowercase
            char = same_case(alphabet[next(draws) % len(alphabet)], char)
        characters.append(char)
    code = "".join(characters)
    return code if code.casefold() != written.casefold() or not bare else _code(written, key + b"again")
