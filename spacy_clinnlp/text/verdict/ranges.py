"""Reference ranges, and which one a measurement belongs to."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property

from spacy_clinnlp.rules.anatomy import Part, load_anatomy
from spacy_clinnlp.rules.loader import no_such
from spacy_clinnlp.rules.schemas import VerdictRule
from spacy_clinnlp.text.grammar.classes import NUMBER, PART, SIDE
from spacy_clinnlp.text.grammar.measurements import Measurement
from spacy_clinnlp.text.grammar.parse import Parse, Sentence
from spacy_clinnlp.text.verdict.numerals import (
    heading_of_row,
    is_bare_row,
)
from spacy_clinnlp.text.verdict.parts import WHOLE_PARTS, is_placed, parts_in
from spacy_clinnlp.text.verdict.sheet import Sheet
from spacy_clinnlp.text.verdict.vocabulary import (
    QUANTITY,
)

_AGE = re.compile(
    r"\b(\d{1,2})[\s-]{0,3}(?:y|yo|y/o|yr|yrs|year|years)\b[\s-]{0,3}(?:old|boy|girl|male|female|[mf]\b)"
    r"|\b(\d{1,2})[\s-]{0,3}(?:yo|y/o)\b|(?<!bone )(?<!skeletal )\bage[d:\s]{1,6}(\d{1,2})\b"
    r"|\b\d{1,2}[\s-]{0,3}(?:day|week|month)s?[\s-]{0,3}old",
    re.IGNORECASE,
)
_ADULT_AGE = 18
# These keep the work linear in a sentence that is a long row of numbers.
LOOK_BACK, LOOK_AHEAD = 30, 5


class Ranges:
    """The reference ranges of the verdict rules, by the part that they are for."""

    def __init__(self, rules: Mapping[str, VerdictRule]) -> None:
        self.rules = rules
        self.by_site: dict[tuple[str, str], str] = {}
        for name, rule in rules.items():
            for site in rule.sites:
                if site not in load_anatomy().parts:
                    raise ValueError(
                        f"rule '{name}', site '{site}': {no_such('part', site, load_anatomy().parts)}"
                    )
                if not rule.phrases:
                    self.by_site[site, rule.unit] = name


class RangeFinder:
    """Tells which range a measurement of one report belongs to, and whether the patient is a child."""

    def __init__(self, ranges: Ranges, sheet: Sheet) -> None:
        self._ranges, self._sheet = ranges, sheet

    def range_of(self, one: Measurement, sentence: Sentence, earlier: Sentence | None) -> str | None:
        """The range that the nearest name of a quantity, or else the nearest part, has for this unit."""
        rules, names = self._ranges.rules, self.quantity(one, sentence)
        fitting = [
            name
            for name in names
            if rules[name].unit == one.unit or (not one.unit and rules[name].is_unit_optional)
        ]
        if any(rules[name].is_for_children for name in fitting):
            fitting = [name for name in fitting if rules[name].is_for_children == self.is_of_child]
        if not fitting and (not one.unit or one.role == "distance"):
            return None
        part = self._measured_part(one, sentence, earlier)
        for name in fitting:
            if not rules[name].sites or (part and not part.within.isdisjoint(rules[name].sites)):
                return name
        return self._ranges.by_site.get((part.name, one.unit)) if part and not fitting else None

    def quantity(self, one: Measurement, sentence: Sentence) -> Sequence[str]:
        """The ranges that are named in front of a number, or right behind it."""
        sheet, classes = self._sheet, self._sheet.classes
        floor = max(sentence.start, one.start - (LOOK_BACK if one.unit else LOOK_AHEAD + 3))
        if is_bare_row(sheet, sentence):
            heading = heading_of_row(sheet, sentence)
            return () if heading is None else sheet.wording(heading).ranges
        if one.unit == "%" and sheet.parse.classes_in(one.end, one.end + 1) & QUANTITY:
            # "3% retained at 4 hours."
            return sheet.wording(one.end).ranges
        ordinal = one.end + (sheet.parse.word(one.end) in ("st", "nd", "rd", "th"))
        if sheet.parse.word(ordinal).endswith("centile") and classes[ordinal] & QUANTITY:
            # In "the weight is at the 1st percentile", the 1 is no weight.
            return sheet.wording(ordinal).ranges
        has_number = has_part = False
        for i in range(one.start - 1, floor - 1, -1):
            # The "score" of "biophysical profile score" has no range of its own.
            if classes[i] & QUANTITY and (
                sheet.wording(i).ranges or not sheet.parse.classes_in(max(i - 2, floor), i) & QUANTITY
            ):
                # In "the wall is 2 mm and the duct 4 mm", the wall has had its number.
                is_other_side = (
                    sheet.parse.classes_in(i, one.start) & SIDE
                    and sheet.parse.classes_in(one.start - 1, one.end + 3) & SIDE
                )
                if not (has_number and (has_part or not (one.unit or is_other_side))):
                    return sheet.wording(i).ranges
                break
            has_part = has_part or bool(classes[i] & PART and not has_number)
            has_number = has_number or bool(classes[i] & NUMBER)
        after = sheet.parse.having(QUANTITY, one.end, min(one.end + 2, sentence.end))
        return sheet.wording(after[0]).ranges if after else ()

    def _measured_part(self, one: Measurement, sentence: Sentence, earlier: Sentence | None) -> Part | None:
        parse, floor = self._sheet.parse, max(sentence.start, one.start - LOOK_BACK)
        after = one.end < sentence.end and parse.classes[one.end] & PART
        before = list(parts_in(parse, floor, one.start))[::-1]
        behind = list(parts_in(parse, one.end, min(sentence.end, one.end + LOOK_AHEAD)))
        parts = behind + before if after else _subject_first(parse, before) + behind
        if earlier and not any(is_placed(part) for _, part in parts):
            parts += parts_in(parse, earlier.start, min(earlier.end, earlier.start + LOOK_BACK))
        if not any(is_placed(part) for _, part in parts):
            # "Left lobe 4 cm", in a report whose title names the thyroid.
            parts += parts_in(parse, 0, min(parse.sentences[0].end, LOOK_AHEAD))
        placed = next((part for _, part in parts if is_placed(part)), None)
        if placed is None or parts[0][1] is placed:
            return placed
        # The "duct" or "lobe" of an organ is not the organ.
        narrowed = load_anatomy().narrow(parts[0][1], placed)
        return (
            narrowed
            if narrowed is not placed or parts[0][1].name in WHOLE_PARTS
            else parts[0][1]._replace(within=placed.within)
        )

    @cached_property
    def is_of_child(self) -> bool:
        parse = self._sheet.parse
        if not parse.vocabularies["verdict"].words_by_role["child"].isdisjoint(parse.lower):
            return True
        return any(age < _ADULT_AGE for age in self.ages)

    @cached_property
    def ages(self) -> list[int]:
        """The ages that the report gives, in whole years."""
        return [int(age[1] or age[2] or age[3] or 0) for age in _AGE.finditer(self._sheet.parse.words.text)]


def _subject_first(parse: Parse, parts: list[tuple[int, Part]]) -> list[tuple[int, Part]]:
    """Parts come nearest first, but "the aorta at the diaphragm is 2 cm" measures the aorta."""
    if len(parts) > 1:
        between = parse.lower[parts[1][0] : parts[0][0]]
        if not parse.classes_in(parts[1][0], parts[0][0]) & NUMBER and ("at" in between or "near" in between):
            return parts[1:]
    return parts
