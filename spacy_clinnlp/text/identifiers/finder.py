"""Finds the identifiers of texts: by the patterns, by the tagger, and from what the user gives."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from spacy_clinnlp.analysis import Analysis, Identifier
from spacy_clinnlp.rules.identifiers import KINDS, IdentifierRule
from spacy_clinnlp.rules.loader import shipped_rules
from spacy_clinnlp.text.identifiers import codes, dates, grids, merging, terms
from spacy_clinnlp.text.identifiers.lexicon import Lexicon, shipped_lexicon
from spacy_clinnlp.text.identifiers.marks import Marker
from spacy_clinnlp.text.identifiers.patterns import find_patterns
from spacy_clinnlp.text.identifiers.plain import Plain
from spacy_clinnlp.text.identifiers.sheet import Sheet
from spacy_clinnlp.text.identifiers.tagger import Guess, Tagger, Weights, shipped_weights
from spacy_clinnlp.words import Words

THRESHOLD = 0.15


@dataclass(frozen=True)
class Choices:
    """What a user wants masked. A word is masked if its chance of being an identifier reaches `threshold`.

    Where dates move, any that stayed would give the shift away. So weekdays and doubtful dates are found too.
    """

    threshold: float = THRESHOLD
    kinds: Collection[str] = KINDS
    moves_dates: bool = False
    always: terms.TermList = field(default_factory=terms.TermList)
    never: terms.TermList = field(default_factory=terms.TermList)


class Finder:
    """
    >>> Finder().find([Analysis("Mr. Parkinson has Parkinson disease.")], Choices())
    [[Identifier(start=4, end=13, kind='name', replacement='XXXX', origin='tagger')]]
    """

    def __init__(
        self,
        rules: Mapping[str, IdentifierRule] | None = None,
        lexicon: Lexicon | None = None,
        weights: Weights | None = None,
    ) -> None:
        shipped = shipped_rules("identifiers", IdentifierRule)
        rules = shipped if rules is None else rules
        weights = weights or shipped_weights()
        self._marker = Marker(
            rules.values(), lexicon or shipped_lexicon(), shipped.values(), weights.familiar
        )
        self._tagger = Tagger(weights, self._marker)
        self._regexes = [
            (re.compile(rule.regex), rule.kind, name) for name, rule in rules.items() if rule.regex
        ]

    def find(self, analyses: Sequence[Analysis], choices: Choices) -> list[list[Identifier]]:
        """The identifiers of each text, in order and never overlapping. Several texts at once are faster."""
        plains, sheets = {}, []
        reads_all = self._regexes or choices.always.whole or choices.moves_dates
        for position, analysis in enumerate(analyses):
            plain = Plain(analysis.text)
            words = analysis.written_words if plain.text == analysis.text else Words(plain.text)
            stretches = self._tagger.stretches(words)
            if stretches or analysis.known_identifiers or reads_all:
                plains[position] = plain
                sheets.append((self._with_patterns(words, stretches), stretches))
        found: list[list[Identifier]] = [[] for _ in analyses]
        all_guesses = self._tagger.guess(sheets, choices.threshold / merging.HINT_ODDS)
        for (position, plain), (sheet, _), guesses in zip(plains.items(), sheets, all_guesses, strict=True):
            if self._marker.added:
                merging.spare_medicine(sheet, guesses, self._marker.added_medical.scan(sheet.words.lower))
            _merge(sheet, guesses, choices, analyses[position].known_identifiers)
            if sheet.claims:
                found[position] = list(map(plain.in_original, merging.identifiers_of(sheet)))
        return found

    def _with_patterns(self, words: Words, stretches: list[range]) -> Sheet:
        sheet = Sheet(words, self._marker)
        for pattern, kind, name in self._regexes:
            for match in pattern.finditer(words.text):
                sheet.take_characters(*match.span(), kind, f"rule: {name}")
        find_patterns(sheet, stretches)
        return sheet


def _merge(sheet: Sheet, guesses: Mapping[int, Guess], choices: Choices, known: Sequence[str]) -> None:
    merging.take_guesses(sheet, guesses, choices.threshold)
    codes.find_bare_codes(sheet)
    grids.find_in_grids(sheet)
    if choices.moves_dates:
        merging.take_doubtful_dates(sheet, guesses)
        dates.find_weekdays(sheet)
    if sheet.claims and (choices.never.whole or len(choices.kinds) < len(KINDS)):
        spared = {i for match in choices.never.matches(sheet.words) for i in range(*match)}
        merging.release(sheet, spared, choices.kinds)
    # These come last so that they cannot cut an address or a longer name in two, and nothing undoes them.
    if known:
        terms.find_known(sheet, known)
    if choices.always.whole:
        for start, end in choices.always.matches(sheet.words):
            merging.take_term(sheet, start, end)
