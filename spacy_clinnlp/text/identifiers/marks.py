"""Every fact about a word out of context, as the bits of one integer: its traits, its case and its roles."""

import re
from collections.abc import Container, Iterable, Iterator
from itertools import count
from typing import get_args

from spacy_clinnlp.rules.identifiers import IdentifierRule, Role
from spacy_clinnlp.text.identifiers.lexicon import (
    EPONYM,
    GIVEN,
    SURNAME,
    TOWN_START,
    WORD,
    Lexicon,
    fold,
    key_of,
)
from spacy_clinnlp.text.memo import WordTable
from spacy_clinnlp.text.scanner import Scanner, spellings

_bits = (1 << position for position in count(32))  # the lexicon has the lower ones

CAPITAL = next(_bits)  # Smith
UPPER = next(_bits)  # SMITH
LOWER = next(_bits)  # smith
LETTER = next(_bits)
DIGITS = next(_bits)  # has a digit anywhere
AT_SIGN, SLASH = next(_bits), next(_bits)
SERIAL = next(_bits)  # Smith367
FAMILIAR = next(_bits)  # the tagger's passages have it outside any identifier
OPENS_NAME = next(_bits)  # could be the first word of a listed place or eponym
ALPHA = CAPITAL | UPPER | LOWER

ROLES: dict[str, int] = {role: next(_bits) for role in get_args(Role)}
ANY_ROLE = sum(ROLES.values())
NAME_FIELD, SIGNER, PERSON = ROLES["name_field"], ROLES["signer"], ROLES["person"]
STAFF, RELATIVE, PARTICLE = ROLES["staff"], ROLES["relative"], ROLES["particle"]
TITLE, WEAK_TITLE, CREDENTIAL = ROLES["title"], ROLES["weak_title"], ROLES["credential"]
ID_LABEL, WEAK_ID_LABEL, PHONE_LABEL = ROLES["id_label"], ROLES["weak_id_label"], ROLES["phone_label"]
MONTH, SPELT_AGE, MEASURE = ROLES["month"], ROLES["spelt_age"], ROLES["measure"]
UNIT, COUNTED, STOP = ROLES["unit"], ROLES["counted"], ROLES["stop"]
FACILITY, EPONYM_HEAD, PERSON_VERB = ROLES["facility"], ROLES["eponym_head"], ROLES["person_verb"]
DOMAIN, HOME_FOLDER = ROLES["domain"], ROLES["home_folder"]

_WITH_SERIAL = re.compile(r"([^\W\d_]{3,}+)\d{1,3}")


class Marker:
    """Gives words their marks. `phrases` finds the rules' phrases of several words, with their roles."""

    def __init__(
        self,
        rules: Iterable[IdentifierRule],
        lexicon: Lexicon,
        known: Iterable[IdentifierRule] = (),
        familiar: Container[int] = (),
    ) -> None:
        """`known` are the rules that the tagger learnt with, and `familiar` the hashes of its words."""
        self.lexicon, self._familiar = lexicon, familiar
        self.of = WordTable(self._mark)
        self.phrases: Scanner[int] = Scanner()
        rules, known = list(rules), list(known)
        roles: dict[tuple[str, ...], int] = {}
        for phrase, role in _phrases(rules):
            roles[phrase] = roles.get(phrase, 0) | ROLES[role]
        self._roles = {fold(phrase[0]): bits for phrase, bits in roles.items() if len(phrase) == 1}
        for phrase, bits in roles.items():
            if len(phrase) > 1:
                self.phrases.add(phrase, bits)
        learnt = list(_phrases(known)) if known and known != rules else []
        added = sorted(set(_phrases(rules)).difference(learnt)) if learnt else []
        self.added = [phrase for phrase, _ in added]
        self.added_medical = Scanner[bool]()
        for phrase in (phrase for phrase, role in added if role == "medical"):
            self.added_medical.add(phrase, True)
        # The tagger reads a word that a user has added as the first word of its role: "guv" as "dr".
        typical = {role: phrase[0] for phrase, role in reversed(learnt) if len(phrase) == 1}
        self.stand_ins = {" ".join(phrase): typical[role] for phrase, role in added if role in typical}

    def _mark(self, word: str) -> int:
        if word[0].isdigit():
            return DIGITS
        if (stem := without_serial(word)) != word:
            return self._mark(stem) | SERIAL
        folded = fold(word)
        marks = self._roles.get(folded, 0)
        if any(map(str.isdigit, word)):
            return marks | DIGITS
        if not word[0].isalpha():
            return marks | (AT_SIGN if word == "@" else SLASH if word == "/" else 0)
        # A script without case counts as capitalised: in an English text it most often spells a name.
        marks |= LOWER if word[0].islower() else UPPER if word.isupper() else CAPITAL
        if len(folded) == 1 and word.lower() != word.upper():
            return marks | LETTER
        key = key_of(folded)
        traits = self.lexicon.traits_at(key) | (FAMILIAR if key in self._familiar else 0)
        is_eponym = traits & EPONYM and (traits & (SURNAME | GIVEN) or not traits & WORD)
        opens_name = (traits & TOWN_START or is_eponym) and not marks & STOP
        return marks | traits | (OPENS_NAME if opens_name else 0)


def without_serial(word: str) -> str:
    """Some systems number their names, to keep them apart.

    >>> without_serial("Quill367"), without_serial("T12")
    ('Quill', 'T12')
    """
    match = word[-1].isdigit() and _WITH_SERIAL.fullmatch(word)
    return match[1] if match and word[0].isupper() and match[1][-2:].islower() else word


def _phrases(rules: Iterable[IdentifierRule]) -> Iterator[tuple[tuple[str, ...], str]]:
    for rule in rules:
        for pattern in rule.phrases:
            for phrase in [[pattern.lower()]] if pattern.isalpha() else spellings(pattern):
                yield tuple(phrase), rule.role or ""
