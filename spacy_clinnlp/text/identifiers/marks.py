"""Every fact about a word that the finders test, as the bits of one integer."""

import re
from collections.abc import Iterable, Iterator
from itertools import count
from typing import get_args

from spacy_clinnlp.rules.identifiers import IdentifierRule, Role
from spacy_clinnlp.text.identifiers.lexicon import (
    CITY,
    COMMON,
    EPONYM,
    GIVEN,
    MEDICAL,
    POPULAR,
    REGION,
    SURNAME,
    TOWN,
    TOWN_START,
    WORD,
    Lexicon,
    fold,
)
from spacy_clinnlp.text.scanner import Scanner, spellings
from spacy_clinnlp.words import Words

__all__ = ["CITY", "COMMON", "EPONYM", "GIVEN", "MEDICAL", "POPULAR", "REGION", "SURNAME", "TOWN", "WORD"]

_bits = (1 << position for position in count(REGION.bit_length()))

CAPITAL = next(_bits)  # Smith
UPPER = next(_bits)  # SMITH
LOWER = next(_bits)  # smith
LETTER = next(_bits)
INITIAL = next(_bits)  # a capital letter
DIGITS = next(_bits)  # has a digit anywhere
SMALL_NUMBER = next(_bits)  # could be an age
STRANGE = next(_bits)  # neither an ordinary nor a medical word
PROPER = next(_bits)  # strange, and could be a name
LIKELY = next(_bits)  # proper, and listed or spelt as names are
NAME_SEED = next(_bits)
TOWN_SEED = next(_bits)
SHORT_CAPITALS = next(_bits)  # two or three, which could be initials
RARE_CAPITAL = next(_bits)  # an ordinary word that is neither common nor used in medicine
SYMBOL = next(_bits)  # the @ of an e-mail address
CONTINUES = next(_bits)  # a later word of a rule's phrase

ALPHA = CAPITAL | UPPER | LOWER
NAMED = GIVEN | SURNAME

ROLES: dict[str, int] = {role: next(_bits) for role in get_args(Role)}
TITLE, WEAK_TITLE = ROLES["title"], ROLES["weak_title"]
NAME_FIELD, PERSON, PERSON_VERB = ROLES["name_field"], ROLES["person"], ROLES["person_verb"]
STAFF, RELATIVE = ROLES["staff"], ROLES["relative"]
SIGNER, EMPLOYER, ORGANISATION_FIELD = ROLES["signer"], ROLES["employer"], ROLES["organisation_field"]
CREDENTIAL, PARTICLE = ROLES["credential"], ROLES["particle"]
FACILITY, FACILITY_WORD, DEPARTMENT = ROLES["facility"], ROLES["facility_word"], ROLES["department"]
FACILITY_HEAD, WEAK_FACILITY_HEAD = ROLES["facility_head"], ROLES["weak_facility_head"]
SAINT, VISIT = ROLES["saint"], ROLES["visit"]
STREET_SUFFIX, STREET_PREFIX, DWELLING = ROLES["street_suffix"], ROLES["street_prefix"], ROLES["dwelling"]
RESIDENCE, LOCATIVE = ROLES["residence"], ROLES["locative"]
STATE_CODE, DISTRICT, BUILDING = ROLES["state_code"], ROLES["district"], ROLES["building"]
ID_LABEL, WEAK_ID_LABEL, PHONE_LABEL = ROLES["id_label"], ROLES["weak_id_label"], ROLES["phone_label"]
MONTH, DATE_LEAD, MEASURE, UNIT = ROLES["month"], ROLES["date_lead"], ROLES["measure"], ROLES["unit"]
SURROUNDINGS, COUNTED = ROLES["surroundings"], ROLES["counted"]
CITY_LETTERS, SPELT_AGE, NUMBERED_ROAD = ROLES["city_letters"], ROLES["spelt_age"], ROLES["numbered_road"]
STOP, ORDINARY, TERM = ROLES["stop"], ROLES["ordinary"], ROLES["medical"]
EPONYM_HEAD, EPONYM_LEAD, DOMAIN = ROLES["eponym_head"], ROLES["eponym_lead"], ROLES["domain"]
DISEASE_LEAD, SCALE, HOME_FOLDER = ROLES["disease_lead"], ROLES["scale"], ROLES["home_folder"]

_ANY_ROLE = sum(ROLES.values())
# A word of a phrase loses its own roles, except these: the "in" of "lives in" is still a preposition.
_OWN = ~_ANY_ROLE | STOP | LOCATIVE | DATE_LEAD | DEPARTMENT | FACILITY_WORD
_NAME_LIKE = STRANGE | PROPER | LIKELY | NAME_SEED | TOWN_SEED
# Roles that say nothing against a word being a name: Ben, Rush, Lane.
_NEUTRAL = PARTICLE | FACILITY | FACILITY_WORD | STREET_SUFFIX | DISTRICT
_ALSO_NAMES = BUILDING | SCALE
# Most words are ordinary or medical and nothing else, unless they are numerals.
_PLAIN_WORDS = frozenset(
    shape | sense | eponym
    for shape in (CAPITAL, UPPER, LOWER)
    for sense in (WORD, WORD | COMMON, MEDICAL, WORD | MEDICAL, WORD | COMMON | MEDICAL)
    for eponym in (0, EPONYM)
)
_PROPER_ODDS, _LIKELY_ODDS = -2.0, 0.5
NUMERAL = re.compile(r"X{0,3}(?:IX|IV|V?I{1,3}|V|X)[ABCabc]?|x?v?iii?")
_PREFIX = re.compile(
    r"(?:anti|bi|endo|extra|hemi|hyper|hypo|infra|inter|intra|micro|mid|multi|non|para|peri|post|pre|retro|semi"
    r"|sub|supra|trans|un|uni)(?=.{4})"
)
_CACHED_WORDS = 50_000
PADDING = 6


class Marker(dict[str, int]):
    """The marks of each word as it is written, worked out when the word is first met."""

    def __init__(self, rules: Iterable[IdentifierRule], lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._roles: dict[str, int] = {}
        self._phrases: Scanner[int] = Scanner()
        phrases: dict[tuple[str, ...], int] = {}
        for rule in rules:
            role = ROLES.get(rule.role or "", 0)
            role |= PERSON if role & (STAFF | RELATIVE) else NAME_FIELD if role & SIGNER else 0
            for pattern in rule.phrases:
                for phrase in [[pattern]] if pattern.isalpha() else spellings(pattern):
                    if len(phrase) == 1:
                        word = fold(phrase[0])
                        self._roles[word] = self._roles.get(word, 0) | role
                    else:
                        phrases[tuple(phrase)] = phrases.get(tuple(phrase), 0) | role
        for words, roles in phrases.items():
            self._phrases.add(words, roles)

    def marks_of(self, words: Words) -> list[int]:
        """The marks of a text's words, then zeros, so that a look past either end finds nothing."""
        marks = list(map(self.__getitem__, words.cased))
        for start, end, roles in self._phrases.scan(words.lower):
            kept = _OWN & ~_NAME_LIKE if roles & (TERM | ORDINARY) else _OWN
            marks[start] = marks[start] & kept | roles
            for i in range(start + 1, end):
                marks[i] = marks[i] & kept | roles | CONTINUES
        marks += [0] * PADDING
        return marks

    def __missing__(self, word: str) -> int:
        if word[0].isdigit() and len(word) > 4:
            return DIGITS  # long numbers seldom come again
        if len(self) >= _CACHED_WORDS:
            self.clear()
        self[word] = marks = self._mark(word)
        return marks

    def _mark(self, word: str) -> int:
        if word[0].isdigit():
            return DIGITS | SMALL_NUMBER
        folded = fold(word)
        marks = self._roles.get(folded, 0)
        if not word[0].isalpha():
            return marks | (SYMBOL if word == "@" else DIGITS if word[-1].isdigit() else 0)
        if not folded.isalpha():
            return DIGITS if any(map(str.isdigit, word)) else _shape(word) | WORD | COMMON | STOP
        marks |= _shape(word)
        if len(folded) == 1 and word.lower() != word.upper():
            return marks | LETTER | (INITIAL if marks & UPPER else 0)
        marks |= self.lexicon.traits(folded) | (SHORT_CAPITALS if marks & UPPER and len(word) <= 3 else 0)
        if marks & ~(NAMED | TOWN | TOWN_START) == CAPITAL | WORD:
            marks |= RARE_CAPITAL
        if marks in _PLAIN_WORDS and word[0] not in "IVXivx":
            return marks
        if marks & CAPITAL and marks & NAMED and len(word) <= (4 if marks & GIVEN else 3):
            marks &= ~MEDICAL  # TIA is an abbreviation, and Tia is not
        if marks & TERM or word.startswith("XXX") or (NUMERAL.fullmatch(word) and not marks & POPULAR):
            marks |= MEDICAL
        elif marks & (STOP | ORDINARY):
            marks |= WORD | COMMON
        elif marks & _ANY_ROLE & ~(_NEUTRAL | _ALSO_NAMES) or (
            marks & _NEUTRAL & ~FACILITY and not marks & POPULAR
        ):
            marks |= WORD
        if not marks & (WORD | MEDICAL):
            marks |= STRANGE | self._name_likeness(word, folded, marks)
        if marks & (ORDINARY | TERM):
            return marks
        if (
            marks & PROPER
            or (marks & STRANGE and marks & CAPITAL)
            or marks & GIVEN
            or (marks & SURNAME and marks & (POPULAR | CAPITAL))
        ):
            marks |= NAME_SEED
        is_town = marks & (TOWN | TOWN_START) and (marks & (CAPITAL | FACILITY_WORD) or not marks & COMMON)
        return marks | (TOWN_SEED if is_town else 0)

    def _name_likeness(self, word: str, folded: str, marks: int) -> int:
        if marks & (NAMED | TOWN | REGION) or (folded.startswith("mc") and len(folded) > 4):
            return PROPER | LIKELY
        if (prefix := _PREFIX.match(folded)) and self.lexicon.traits(folded[prefix.end() :]) & (
            WORD | MEDICAL
        ):
            return 0
        if not folded.isascii():
            return 0 if folded[0] in "μαβγδκ" and len(folded) < 5 else PROPER | LIKELY
        odds = self.lexicon.name_odds(folded) - (1.5 if marks & EPONYM else 0)
        if odds <= _PROPER_ODDS or any(map(self._is_plain_word, _corrections(folded))):
            return 0
        return PROPER | LIKELY if odds > _LIKELY_ODDS else PROPER

    def _is_plain_word(self, folded: str) -> bool:
        return self.lexicon.traits(folded) & (COMMON | NAMED | TOWN) == COMMON


def _corrections(word: str) -> Iterator[str]:
    """What a long word would be without one slip inside it. Names differ from words at their ends."""
    if 6 <= len(word) <= 20:
        for i in range(1, len(word) - 2):
            yield word[:i] + word[i + 1] + word[i] + word[i + 2 :]
            if len(word) >= 9:
                yield word[:i] + word[i + 1 :]


def _shape(word: str) -> int:
    """A script without case counts as capitalised: in an English text it most often spells a name."""
    return LOWER if word[0].islower() else UPPER if word.isupper() else CAPITAL
