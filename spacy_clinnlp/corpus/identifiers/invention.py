"""Invents identifiers of the same form as those of a passage, so that only their context can be learnt."""

import random
import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from string import ascii_lowercase, digits

from faker.providers.lorem.en_US import Provider

from spacy_clinnlp.corpus.identifiers.marked import Passage
from spacy_clinnlp.corpus.lexicon_sources import personal_names
from spacy_clinnlp.text.identifiers.dates import CARDINALS, MONTH_NAME, ORDINALS
from spacy_clinnlp.text.identifiers.features import same_case
from spacy_clinnlp.text.identifiers.lexicon import (
    CLINICAL_USE,
    COMMON,
    EPONYM,
    EVERYDAY_USE,
    GIVEN,
    MEDICAL,
    SURNAME_RANK,
    TOWN,
    WORD,
)
from spacy_clinnlp.text.identifiers.marks import ANY_ROLE, FACILITY, PARTICLE, ROLES, STOP, Marker

_WORD = re.compile(r"[^\W\d_]+")
_PART = re.compile(r"[^\W\d_]+|\d+")
_MONTH = re.compile(rf"\b{MONTH_NAME}\b", re.IGNORECASE)
_DATE_STYLES = (
    "{m}/{d}", "{m}/{d}", "{d}/{m}", "{m:02}/{d:02}", "{m}-{d}", "{m:02}-{d:02}", "{m}/{short}", "{m}/{year}",
    "{m}/{d}/{short}", "{m}-{d}-{short}", "{d}.{m}.{short}", "{d:02}.{m:02}.", "{m:02}{d:02}{short}",
    "{m:02}{d:02}{year}", "{d} {m} {short}", "{month} {d}", "{d} {mon}", "{month}", "{mon} {short}",
    "{month} {cardinal}", "{ordinal} of {month}", "{mon}-{short}", "{d}{mon}", "{mon}{d}",
)  # fmt: skip
# What says what sort of place is meant, and not which.
_GENERIC = ANY_ROLE & ~(FACILITY | ROLES["facility_word"] | ROLES["medical"] | ROLES["scale"])


class Inventor:
    """Draws on the identifiers of the passages that it is given, and on Faker's names."""

    def __init__(
        self, passages: Sequence[Passage], marker: Marker, chance: random.Random, towns: Sequence[str] = ()
    ) -> None:
        self._marks, self._chance = marker.of, chance
        whole: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        words: defaultdict[str, set[str]] = defaultdict(set)
        for passage in passages:
            for text, kind in passage:
                if not (text.isupper() or text.islower()) or kind not in ("name", "place", "facility"):
                    whole[kind, _form(text, kind)].add(text)
                words[kind].update(word.lower() for word in _WORD.findall(text) if len(word) > 2)
        self._whole = {form: sorted(texts) for form, texts in whole.items() if form[0]}
        names, unmarked = sorted(words["name"]), sorted(words[""])
        self._given = [
            [name for name in names if self._marks[name] & GIVEN or not self._marks[name] & WORD],
            sorted(filter(str.isascii, personal_names("first", "en", "en_US", "en_GB", "en_IN", "en_NZ"))),
        ]
        self._surnames = [
            [name for name in names if not self._marks[name] & GIVEN],
            sorted(name for name in personal_names("last") if name.isascii() and len(name) > 1),
            sorted(personal_names("last", "en_US", "en_GB")),
            [name for name in names if self._marks[name] & (WORD | EPONYM | MEDICAL)],
        ]
        self._ordinary = [word for word in unmarked if self._could_be_a_name(word)]
        self._place_words = [
            word
            for word in sorted(words["place"] | words["facility"])
            if not self._marks[word] & _GENERIC and CLINICAL_USE.of(self._marks[word]) < 5
        ]
        everyday = {*Provider.parts_of_speech["noun"], *Provider.parts_of_speech["adjective"], *unmarked}
        self._everyday = [
            word
            for word in sorted(everyday)
            if EVERYDAY_USE.of(marks := self._marks[word])
            and marks & WORD
            and not marks & ANY_ROLE
            and CLINICAL_USE.of(marks) < 5
            and not word.endswith(("ed", "ly"))
        ]
        self._towns = towns or self._place_words

    def _could_be_a_name(self, word: str) -> bool:
        marks = self._marks[word]
        return (
            bool(marks & WORD and SURNAME_RANK.of(marks)) and not marks & STOP and CLINICAL_USE.of(marks) < 7
        )

    def surname(self) -> str:
        pool = self._ordinary if self._chance.random() < 0.12 else self._chance.choice(self._surnames)
        return self._chance.choice(pool)

    def given_name(self) -> str:
        return self._chance.choice(self._chance.choice(self._given))

    def everyday_word(self) -> str:
        return self._chance.choice(self._everyday)

    def place_word(self) -> str:
        draw = self._chance.random()
        pool = self._place_words if draw < 0.5 else self._everyday if draw < 0.7 else self._towns
        return self._chance.choice(pool)

    def invent(self, text: str, kind: str, known: dict[str, str]) -> str:
        """`known` holds the words that the passage's other identifiers were given, and gains these."""
        chance = self._chance
        if kind == "date" and chance.random() < 0.2 and len(text) > 4:
            return same_case(self._date(), text) if text.isupper() or text.islower() else self._date()
        if kind == "age":
            return str(chance.randint(90, 104)) if text.isdecimal() else text
        if (
            kind == "place"
            and text.replace(" ", "").isalpha()
            and self._marks[text.split()[-1]] & TOWN
            and chance.random() < 0.5
        ):
            return same_case(known.setdefault(text, chance.choice(self._towns)), text)
        others = self._whole.get((kind, _form(text, kind)))
        if others and chance.random() < (0.25 if kind == "name" else 0.6):
            new = known.setdefault(text, chance.choice(others))
            text = same_case(new, text) if text.isupper() or text.islower() else new
            if kind == "date" or chance.random() < 0.25:
                return text
        if kind == "date":
            return text
        return _PART.sub(lambda part: self._part(part[0], kind, known), text)

    def disguise(self, text: str, kind: str, known: dict[str, str]) -> str:
        """Like `invent`, but no name, number or date of the text is ever left."""
        if kind == "date":
            return self._date() if not text.isalpha() else same_case(self._date("{month}"), text)
        if kind == "age":
            return str(self._chance.randint(90, 104))
        return _PART.sub(lambda part: self._part(part[0], kind, known, leaves_none=True), text)

    def _date(self, style: str = "") -> str:
        day = date.fromordinal(self._chance.randint(712_000, 740_000))
        spelt = min(day.day, len(CARDINALS)) - 1
        return (style or self._chance.choice(_DATE_STYLES)).format(
            **{"d": day.day, "m": day.month, "year": day.year, "short": f"{day:%y}"},
            **{
                "month": f"{day:%B}",
                "mon": f"{day:%b}",
                "cardinal": CARDINALS[spelt],
                "ordinal": ORDINALS[spelt],
            },
        )

    def _part(self, part: str, kind: str, known: dict[str, str], *, leaves_none: bool = False) -> str:
        word, chance = part.lower(), self._chance
        marks = self._marks[part]
        if part.isdecimal():
            return (
                "".join(chance.choices(digits, k=len(part))) if len(part) > 1 else chance.choice(digits[1:])
            )
        if marks & (PARTICLE if kind == "name" else _GENERIC) or word in ("s", "st", "nd", "rd", "th", "x"):
            return part
        if word not in known:
            is_initials = len(part) <= 2 or (len(part) <= 4 and not marks & (WORD | GIVEN) and part.isupper())
            if kind not in ("name", "place", "facility") or is_initials:
                keeps = not leaves_none and chance.random() < 0.5
                known[word] = word if keeps else "".join(chance.choices(ascii_lowercase, k=len(part)))
            elif leaves_none and marks & WORD and not marks & GIVEN and chance.random() < 0.7:
                known[word] = chance.choice([one for one in chance.sample(self._everyday, 2) if one != word])
            elif kind == "name":
                is_given = marks & GIVEN and chance.random() < 0.9
                known[word] = self.given_name() if is_given else self.surname()
            elif not leaves_none and (
                CLINICAL_USE.of(marks) > 4 or (marks & COMMON and chance.random() < 0.4)
            ):
                known[word] = word
            else:
                known[word] = self.place_word() if chance.random() < 0.75 else self.surname()
        return same_case(known[word], part)


def _form(text: str, kind: str) -> str:
    """Identifiers of one kind and form can stand in each other's place."""
    if kind == "name":
        return f"{',' in text} {min(len(text.split()), 2)} {len(text) < 4}"
    if kind == "date":
        return f"{bool(_MONTH.search(text))} {len(text) < 5}"
    return (
        f"{text[0].isdigit()} {any(map(str.isdigit, text))} {len(text) < 6} {kind == 'place' and ' ' in text}"
    )
