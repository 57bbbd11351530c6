"""Fills the sentences of `frames.txt` with the rules' clinical words and with invented identifiers."""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from string import ascii_uppercase, digits

from faker.providers.address.en_US import Provider

from spacy_clinnlp.corpus.identifiers.invention import Inventor
from spacy_clinnlp.corpus.identifiers.marked import Passage, parse
from spacy_clinnlp.rules.anatomy import load_anatomy
from spacy_clinnlp.rules.identifiers import IdentifierRule
from spacy_clinnlp.rules.loader import shipped_rules
from spacy_clinnlp.rules.observations import shipped_observations
from spacy_clinnlp.rules.phrases import choices, expand
from spacy_clinnlp.text.identifiers.dates import CARDINALS
from spacy_clinnlp.words import WORD

_FRAME = re.compile(r"^(?!//)(?:(\d+)\* )?(.+)", re.MULTILINE)
_CHOICE = re.compile(r"\{([^{}]*)\}")
_SLOT = re.compile(r"<(\w+)>")
_MAKERS = (
    "Siemens",
    "Philips",
    "GE",
    "Canon",
    "Toshiba",
    "Hitachi",
    "Magnetom",
    "Somatom",
    "Signa",
    "Hologic",
)
_REGIONS = (*Provider.states, *Provider.states_abbr, *Provider.countries[::2])
_BORDERS = ("\t", "\t", " ¦ ", "¦", "     ")
_NAME_FORMS = (
    "{0} {1}",
    "{0} {1}",
    "{0} {2}. {1}",
    "{1}, {0}",
    "{1}, {0} {2}",
    "{2}. {1}",
    "{2} {1}",
    "{0} {2}.",
)


class _Slots:
    def __init__(self, inventor: Inventor, chance: random.Random) -> None:
        self._chance = chance
        rules = shipped_rules("identifiers", IdentifierRule).values()
        terms = [phrase for rule in rules if rule.role == "medical" for phrase in rule.phrases]
        findings = [phrase for rule in shipped_observations().values() for phrase in rule.phrases]
        heads = [phrase for rule in rules if rule.role == "eponym_head" for phrase in rule.phrases]
        parts = list(load_anatomy().senses)
        listed = listed_words()
        pick, surname, given = chance.choice, inventor.surname, inventor.given_name
        self._fillers: dict[str, Callable[[], str]] = {
            "finding": lambda: self._spelt(findings),
            "part": lambda: pick(parts),
            "term": lambda: self._spelt(terms),
            "word": lambda: pick(listed),
            "region": lambda: pick(_REGIONS),
            "maker": lambda: pick(_MAKERS),
            "brand": lambda: pick((surname(), inventor.place_word(), self._spelt(terms).split()[-1])),
            "eponym": surname,
            "head": lambda: self._spelt(heads),
            "time": lambda: f"{chance.randrange(24):02}{pick(('', '', ':'))}{chance.randrange(60):02}",
            "thing": inventor.everyday_word,
            "abbreviation": lambda: "^" * pick((2, 3, 3, 3, 4, 4, 5)),
            "digit": lambda: pick(("oh", "zero", *CARDINALS[:9])),
            "login": lambda: pick((given()[0], given() + ".", inventor.place_word())) + surname(),
            "surname": lambda: f"[[name|{surname().title()}]]",
            "given": lambda: f"[[name|{given().title()}]]",
            "name": lambda: f"[[name|{pick(_NAME_FORMS).format(given().title(), surname().title(), '^')}]]",
            "initials": lambda: f"[[name|{pick(('^^', '^^^'))}]]",
            "town": lambda: f"[[place|{inventor.place_word().title()}]]",
            "facility": lambda: f"[[facility|{inventor.invent('Elm Hill Clinic', 'facility', {})}]]",
            "date": lambda: f"[[date|{inventor.invent('03/14/2021', 'date', {})}]]",
            "code": lambda: "[[id|#######]]",
        }

    def _spelt(self, patterns: Sequence[str]) -> str:
        return " ".join("".join(map(self._chance.choice, choices(self._chance.choice(patterns)))).split())

    def fill(self, slot: re.Match[str]) -> str:
        """The case of the slot's name is that of its words."""
        name = slot[1]
        words = self._fillers[name.lower()]()
        if name.istitle() and name in ("Finding", "Part"):
            return words.capitalize()
        return words.upper() if name.isupper() else words.title() if name.istitle() else words


def clinical_words() -> list[str]:
    """The words of the shipped findings and parts of the body."""
    patterns = (pattern for rule in shipped_observations().values() for pattern in rule.phrases)
    phrases = chain(chain.from_iterable(map(expand, patterns)), load_anatomy().senses)
    return sorted({word for phrase in phrases for word in WORD.findall(phrase)})


def listed_words() -> list[str]:
    return re.sub(
        "//.*", "", Path(__file__).with_name("clinical_words.txt").read_text(encoding="utf-8")
    ).split()


def framed_passages(inventor: Inventor, chance: random.Random, size: int) -> Iterator[Passage]:
    found = _FRAME.findall(Path(__file__).with_name("frames.txt").read_text(encoding="utf-8"))
    frames = [frame for times, frame in found for _ in range(int(times or 1))]
    slots = _Slots(inventor, chance)
    for _ in range(size):
        text = chance.choice((" ", "~")).join(chance.choices(frames, k=chance.choice((1, 1, 2, 3))))
        text = text.replace("¦", chance.choice(_BORDERS))
        while "{" in text:
            text = _CHOICE.sub(lambda group: chance.choice(group[1].split("|")), text)
        text = _SLOT.sub(slots.fill, text)
        text = re.sub(r"#(?!\[\[)", lambda _: chance.choice(digits), text)
        yield parse(
            re.sub(r"\^", lambda _: chance.choice(ascii_uppercase), text)
            .replace("~", "\n")
            .replace("¦", "|")
            .strip()
        )
