"""Runs the finders over a text, the surest first. Each is called only at the words that can start it."""

import re
from collections.abc import Callable, Container, Iterable, Sequence
from itertools import compress, count

from spacy_clinnlp.rules.identifiers import KINDS, IdentifierRule
from spacy_clinnlp.text.identifiers import contacts, grids, marks, terms
from spacy_clinnlp.text.identifiers.lexicon import Lexicon
from spacy_clinnlp.text.identifiers.names import cued, further, initials, lone, trailed
from spacy_clinnlp.text.identifiers.numbers import ages, codes, dates
from spacy_clinnlp.text.identifiers.places import addresses, employers, facilities, streets, towns
from spacy_clinnlp.text.identifiers.sheet import Sheet
from spacy_clinnlp.words import Words

Found = tuple[int, int, str]

_STEPS: tuple[tuple[int, Callable[[Sheet, int], object]], ...] = (
    (marks.SYMBOL, contacts.find_email),
    (marks.DOMAIN, contacts.find_url),
    (marks.HOME_FOLDER, contacts.find_home_folder),
    (marks.MONTH, dates.find_written_date),
    (marks.DIGITS, codes.find_number),
    (marks.SPELT_AGE, ages.find_age),
    (marks.FACILITY_HEAD, facilities.find_by_head),
    (marks.STREET_SUFFIX, streets.find_by_suffix),
    (marks.NUMBERED_ROAD, streets.find_numbered_road),
    (marks.STREET_PREFIX, streets.find_by_prefix),
    (marks.DWELLING, streets.find_dwelling),
    (marks.TITLE | marks.WEAK_TITLE, cued.find_after_title),
    (marks.FACILITY, facilities.find_well_known),
    (marks.SAINT, facilities.find_saint),
    (marks.WEAK_FACILITY_HEAD, facilities.find_by_head),
    (marks.NAME_FIELD | marks.PERSON, cued.find_after_cue),
    (marks.NAME_FIELD | marks.STAFF, initials.find_after_label),
    (marks.SHORT_CAPITALS, initials.find_typists),
    (marks.ORGANISATION_FIELD, employers.find_in_field),
    (marks.EMPLOYER, employers.find_after_work),
    (marks.RESIDENCE, towns.find_after_residence),
    (marks.TOWN_SEED, towns.find_town),
    (marks.DISTRICT, towns.find_district),
    (marks.CREDENTIAL, trailed.find_before_credential),
    (marks.VISIT, facilities.find_after_visit),
    (marks.CITY_LETTERS, towns.find_city_letters),
    (marks.NAME_SEED, lone.find_unprompted),
    (marks.RARE_CAPITAL, lone.find_chosen_capital),
    (marks.LETTER, lone.find_after_initial),
    (marks.RELATIVE | marks.STAFF, trailed.find_before_role),
    (marks.SMALL_NUMBER, trailed.find_before_age),
)
_WORDED_KINDS = ("name", "place", "facility")
# Each of these runs once, if an identifier of one of its kinds has been found.
_LATER_STEPS: tuple[tuple[tuple[str, ...], Callable[[Sheet], None]], ...] = (
    (("place",), addresses.complete_before_postcodes),
    (_WORDED_KINDS, addresses.complete_addresses),
    (("place",), addresses.fill_gaps),
    (_WORDED_KINDS, towns.complete_names),
    (("name",), codes.find_after_names),
    (("id",), codes.complete_codes),
    (("date",), initials.find_after_dates),
    (("name",), further.complete_lists),
    (("name",), further.find_repeats),
    (("name",), initials.find_repeats),
)
# Word processors put in their own hyphens, spaces and quotes, and marks that cannot be seen.
_INVISIBLE = "\xad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"
_PLAIN = str.maketrans("‐‑‒–−\xa0\u2007\u2009\u202f’‘ʼ", "-----    '''", _INVISIBLE)


class _Ranks(dict[int, list[int]]):
    """The places in `_STEPS` of the steps that a word's marks start. A few thousand sets of marks occur."""

    def __missing__(self, word: int) -> list[int]:
        started = (rank for rank, (trigger, _) in enumerate(_STEPS) if word & trigger)
        self[word] = ranks = [] if word & marks.CONTINUES else list(started)
        return ranks


_RANKS = _Ranks()


class Finder:
    """Finds the identifiers of a text.

    >>> from spacy_clinnlp.rules.loader import shipped_rules
    >>> from spacy_clinnlp.text.identifiers.lexicon import shipped_lexicon
    >>> finder = Finder(shipped_rules("identifiers", IdentifierRule).values(), shipped_lexicon())
    >>> finder.find(Words("Mr. Parkinson has Parkinson disease."))
    [(4, 13, 'name')]
    """

    def __init__(self, rules: Iterable[IdentifierRule], lexicon: Lexicon) -> None:
        rules = list(rules)
        self._marker = marks.Marker(rules, lexicon)
        self._patterns = [(re.compile(rule.regex), rule.kind) for rule in rules if rule.regex]

    def find(
        self,
        words: Words,
        *,
        kinds: Container[str] = KINDS,
        known: Sequence[str] = (),
        always: terms.TermList | None = None,
        never: terms.TermList | None = None,
    ) -> list[Found]:
        """(start, end, kind) in characters, in order and never overlapping."""
        original = words.text
        plain = original if original.isascii() else original.translate(_PLAIN)
        if "\t" in plain:
            plain = grids.with_spaces_for_stray_tabs(plain)
        if plain != original:
            words = Words(plain)
        sheet = Sheet(words, self._marker.marks_of(words), self._marker)
        for pattern, kind in self._patterns:
            for match in pattern.finditer(words.text):
                sheet.take_characters(*match.span(), kind)
        if contacts.may_hold_network_address(words.text):
            contacts.find_network_addresses(sheet)
        _run_steps(sheet)
        grids.find_in_grids(sheet)
        if sheet.found:
            _add_what_follows(sheet)
            spared = (
                {i for match in never.matches(words) for i in range(*match)}
                if never and never.whole
                else set()
            )
            if spared or any(kind not in kinds for _, _, kind in sheet.found):
                _release(sheet, spared, kinds)
        # These come last so that they cannot cut an address or a longer name in two, and nothing undoes them.
        if known:
            terms.find_known(sheet, known)
        if always and always.whole:
            for start, end in always.matches(words):
                sheet.take(start, end, "term")
        ranges = _in_characters(sheet) if sheet.found else []
        if len(words.text) == len(original):
            return ranges
        visible = [position for position, char in enumerate(original) if char not in _INVISIBLE]
        return [(visible[start], visible[end - 1] + 1, kind) for start, end, kind in ranges]


def _run_steps(sheet: Sheet) -> None:
    kinds = sheet.kinds
    ranks = list(map(_RANKS.__getitem__, sheet.marks))
    calls = [(rank, i) for i in compress(count(), ranks) for rank in ranks[i]]
    calls.sort()
    for rank, i in calls:
        if not kinds[i]:
            _STEPS[rank][1](sheet, i)


def _add_what_follows(sheet: Sheet) -> None:
    """What the identifiers found so far give away: the rest of each, and a name that comes again."""
    kinds = {kind for _, _, kind in sheet.found}
    for wanted, step in _LATER_STEPS:
        if not kinds.isdisjoint(wanted):
            step(sheet)


def _release(sheet: Sheet, spared: set[int], kinds: Container[str]) -> None:
    """Give back never-mask terms and unwanted kinds. A number or a web address is not cut open for a term."""
    found = [(start, end, kind) for (start, end), kind in _latest_kinds(sheet).items() if kind in kinds]
    sheet.found = []
    sheet.kinds[:] = ["spared" if i in spared else "" for i in range(len(sheet.kinds))]
    for start, end, kind in found:
        if kind not in _WORDED_KINDS and not spared.issuperset(range(start, end)):
            sheet.kinds[start:end] = [""] * (end - start)
        sheet.take(start, end, kind)
    sheet.kinds[:] = ["" if kind == "spared" else kind for kind in sheet.kinds]


def _latest_kinds(sheet: Sheet) -> dict[tuple[int, int], str]:
    """A range that was found twice, as a name and then as a street, is of the later kind."""
    return {(start, end): kind for start, end, kind in sheet.found}


def _in_characters(sheet: Sheet) -> list[Found]:
    """Neighbouring parts of one name or place become one identifier."""
    starts, ends = sheet.words.starts, sheet.words.ends
    found: list[Found] = []
    previous = -1
    for (start, end), kind in sorted(_latest_kinds(sheet).items()):
        start += sheet.lower[start] == "," and end - start > 1
        end -= sheet.lower[end - 1] == "," and end - start > 1
        if sheet.lower[start] == ",":
            continue
        is_joined = sheet.is_near(start) if kind in _WORDED_KINDS else kind == "id" and sheet.is_glued(start)
        if start == previous and kind == found[-1][2] and is_joined:
            found[-1] = found[-1][0], ends[end - 1], kind
        else:
            found.append((starts[start], ends[end - 1], kind))
        previous = end
    return found
