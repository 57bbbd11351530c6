"""Measurements against their reference ranges."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from math import inf

from spacy_clinnlp.rules.anatomy import Part, load_anatomy
from spacy_clinnlp.rules.loader import no_such
from spacy_clinnlp.rules.schemas import VerdictRule
from spacy_clinnlp.text.grammar.classes import DENIED, MEASURED, NUMBER, PART, SIDE, SUPPOSED, UNKNOWN
from spacy_clinnlp.text.grammar.measurements import Measurement
from spacy_clinnlp.text.grammar.parse import Clause, Parse, Sentence
from spacy_clinnlp.text.verdict.numerals import (
    departs_from_legend,
    heading_of_row,
    is_a_share,
    is_bare_row,
    normal_score,
    true_measurements,
)
from spacy_clinnlp.text.verdict.parts import WHOLE_PARTS, is_placed, parts_in
from spacy_clinnlp.text.verdict.sheet import AFFIRMED, STRANGE, Judgement, Sheet
from spacy_clinnlp.text.verdict.vocabulary import (
    APPROVAL,
    BODY,
    CLERICAL,
    DIRECTION,
    FAVOURABLE,
    GIVEN,
    LINKING,
    NORMAL,
    PERFORMED,
    PLAIN,
    PROCEDURE,
    PROPERTY,
    QUANTITY,
    VITAL,
)

QUOTED_RANGE = "quoted_range"
UNRANGED = "unranged_measurement"

# These tell when or where, and measure nothing.
_NOT_MEASURES = frozenset(["day", "week", "month", "year", "hour", "minute", "o'clock", "mCi", "mGy", "mg"])
_AGE = re.compile(
    r"\b(\d{1,2})[\s-]{0,3}(?:y|yo|y/o|yr|yrs|year|years)\b[\s-]{0,3}(?:old|boy|girl|male|female|[mf]\b)"
    r"|\b(\d{1,2})[\s-]{0,3}(?:yo|y/o)\b|(?<!bone )(?<!skeletal )\bage[d:\s]{1,6}(\d{1,2})\b"
    r"|\b\d{1,2}[\s-]{0,3}(?:day|week|month)s?[\s-]{0,3}old",
    re.IGNORECASE,
)
_ADULT_AGE = 18
_LONGEST_TRANSIT = 4
_NAMES_ITS_OWN = QUANTITY | VITAL | PROCEDURE | UNKNOWN
# These keep the work linear in a sentence that is a long row of numbers.
_LOOK_BACK, _LOOK_AHEAD = 30, 5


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


class MeasurementJudge:
    """Judges the measurements of one report."""

    def __init__(self, ranges: Ranges, sheet: Sheet) -> None:
        self._ranges, self._sheet = ranges, sheet
        self._normal_score = normal_score(sheet) if "=" in sheet.parse.words.text else None

    def __call__(self, sentence: Sentence, earlier: Sentence | None) -> Judgement | None:
        """The gravest measurement of a sentence. One that is accounted for is counted to its credit."""
        sheet, result = self._sheet, None
        if self._normal_score and departs_from_legend(sheet, sentence, self._normal_score):
            return Judgement("abnormal", QUOTED_RANGE)
        clauses = iter(sentence.clauses)
        clause = previous = next(clauses)
        measurements = true_measurements(sheet, sentence)
        for position, one in enumerate(measurements):
            while clause.end <= one.start and (following := next(clauses, None)):
                previous, clause = clause, following
            weight = sheet.weights[one.end - 1] | sheet.weights[one.start]
            is_limit = one.bound and clause.classes & DENIED
            is_spoken_for = weight & (SUPPOSED | AFFIRMED | DENIED | PROCEDURE) or not weight & ~(
                PLAIN | CLERICAL
            )
            if (
                self._measures_nothing(one, sentence)
                or one.role == "former"
                or self._is_quoted(one)
                or is_limit
                or is_spoken_for
            ):
                self._count_as(PLAIN, one)
            else:
                judgement = self._judge(one, sentence, earlier, clause, previous)
                quoted = [
                    later for later in measurements[position + 1 : position + 3] if self._is_quoted(later)
                ]
                if quoted and not (judgement and judgement.status == "abnormal"):
                    judgement = self._against_quoted_range(one, quoted[0], clause) or judgement
                if judgement and judgement.status == "abnormal":
                    return judgement
                if judgement and (result is None or result.status == "normal"):
                    result = judgement
        return result

    def _measures_nothing(self, one: Measurement, sentence: Sentence) -> bool:
        """True of a time or a dose, unless a range names it, as that of "bone age" does."""
        if one.unit not in _NOT_MEASURES:
            return False
        is_long = one.unit == "hour" and one.largest > _LONGEST_TRANSIT
        if is_long and sentence.classes & FAVOURABLE and not sentence.classes & (PERFORMED | CLERICAL):
            # "Barium reached the colon after 24 hours."
            return False
        names = self._quantity(one, sentence) if sentence.classes & QUANTITY else ()
        return all(self._ranges.rules[name].unit != one.unit for name in names)

    def _is_quoted(self, one: Measurement) -> bool:
        """ "Normal < 6 mm" and "(normal 6 mm)" quote a limit. "Normal at 18 mm" does not."""
        in_brackets = "(" in self._sheet.lower[max(one.start - _LOOK_AHEAD, 0) : one.start]
        return one.role == "reference" and bool(one.bound or one.is_range or in_brackets)

    def _count_as(self, weight: int, one: Measurement) -> None:
        if not self._sheet.weights[one.start] & (DENIED | AFFIRMED):
            # The "thick" of "3 mm thick" only says which way it was measured.
            has_direction = one.unit == "mm" and bool(
                self._sheet.parse.classes_in(one.end, one.end + 1) & DIRECTION
            )
            self._sheet.count_as(weight, one.start, one.end + has_direction)

    def _judge(
        self, one: Measurement, sentence: Sentence, earlier: Sentence | None, clause: Clause, previous: Clause
    ) -> Judgement | None:
        name = self._range_of(one, sentence, earlier)
        if name is None and not one.unit:
            if "." in one.text and is_bare_row(self._sheet, sentence):
                return Judgement("unrecognized", UNRANGED, is_excusable=True)
            return Judgement("unrecognized", UNRANGED) if is_a_share(self._sheet, one, sentence) else None
        if name is not None and (judgement := self._against_range(name, one)):
            self._count_as(FAVOURABLE, one)
            return judgement
        is_praised_after = self._sheet.weight_of(one.end, min(one.end + 4, sentence.end)) & (
            NORMAL | BODY | NUMBER | SIDE
        )
        if (
            one.unit
            and (one.unit == "%" or one.role != "distance")
            and self._sheet.has_role("departure", one.end, one.end + 1)
        ):
            # "35% below the normal mean" is not called normal.
            return Judgement("unrecognized", name or UNRANGED)
        if is_praised_after == NORMAL or self._is_called_normal(one, sentence, earlier, clause, previous):
            self._count_as(NORMAL if is_praised_after == NORMAL else FAVOURABLE, one)
            return None
        if name is None and self._is_technical(one, sentence):
            self._count_as(PLAIN, one)
            return None
        # The doubt is about the number alone, so its clause is not faulted for it as well.
        self._count_as(FAVOURABLE, one)
        # A plain size may be anyone's. "9 mm below the foramen" and "12% of function" are there for a reason.
        is_plain = not (one.role or one.bound or (name is None and one.unit in ("%", "degree")))
        return Judgement("unrecognized", name or UNRANGED, is_excusable=is_plain)

    def _against_range(self, name: str, one: Measurement) -> Judgement | None:
        """None if the range cannot tell: the value is near it, or it is an adult's and this is a child."""
        rule = self._ranges.rules[name]
        if not (values := self._values(one, rule)):
            return None
        low, high = (min(values), max(values)) if one.is_range else (max(values), max(values))
        applies = rule.any_age or rule.is_for_children or not self._is_of_child
        # "Loops measure up to 6 cm" gives the largest, where "less than 6 cm" gives only a limit.
        if low > rule.limits[1] and (one.bound != "<" or self._sheet.lower[one.start] == "up"):
            return Judgement("abnormal", name, rule.above)
        if applies and high < rule.limits[0] and one.bound != ">":
            return Judgement("abnormal", name)
        # "More than 24 cm" may be any value above, and "less than 9 cm" any below.
        is_open = (one.bound == ">" and (rule.normal[0] <= 0 or high >= rule.normal[1])) or (
            one.bound == "<" and rule.normal[0] > 0
        )
        if applies and rule.normal[0] <= low and high <= rule.normal[1] and not is_open:
            return Judgement("normal", name)
        return None

    def _values(self, one: Measurement, rule: VerdictRule) -> Sequence[float]:
        """The numbers as the range counts them. A bone age has none if the patient's age is not given."""
        word = self._sheet.parse.word
        if rule.is_relative_to_age:
            return [one.largest - age for age in self._ages[:1]]
        # A dash that opens a line is no bullet in front of a T-score. A strain is often written with no sign.
        sign = word(one.start - 1)
        opens_line = sign in ("-", "−", "–") and "\n" in self._sheet.parse.words.gap(one.start - 1)
        is_signed = sign in ("minus", "negative") or (opens_line and -inf < rule.limits[0] < 0)
        if is_signed or rule.limits[1] < 0:
            return [-abs(value) for value in one.values]
        divisor = word(one.end + 1)
        if rule.normal[1] < 1 and word(one.end) == "/" and divisor.isdecimal() and float(divisor):
            # A ratio that is written out: "CTR 13/29".
            return [one.largest / float(divisor)]
        return one.values

    def _against_quoted_range(
        self, one: Measurement, quoted: Measurement, clause: Clause
    ) -> Judgement | None:
        """As in "retention is 3% (normal less than 10%)", where the quantity may have any name."""
        if quoted.unit not in (one.unit, "") or quoted.start - one.end > 2 * _LOOK_AHEAD or one.bound:
            return None
        if not (quoted.bound or quoted.is_range):
            return None
        low = -inf if quoted.bound == "<" else min(quoted.values)
        high = inf if quoted.bound == ">" else max(quoted.values)
        if not low <= one.largest <= high:
            return Judgement("abnormal", QUOTED_RANGE)
        weights = self._sheet.weights
        for i in range(max(clause.start, one.start - _LOOK_BACK), one.start):
            if weights[i] & STRANGE:
                weights[i] = PROPERTY
        self._count_as(FAVOURABLE, one)
        return Judgement("normal", QUOTED_RANGE)

    def _is_called_normal(
        self, one: Measurement, sentence: Sentence, earlier: Sentence | None, clause: Clause, previous: Clause
    ) -> bool:
        """In its own clause or, if that names nothing else, just before: "It is normal. It measures 4 cm"."""
        sheet = self._sheet
        start, end = max(clause.start, sentence.body), min(clause.end, clause.start + 2 * _LOOK_BACK)
        # In lower case, "spleen 15 cm. liver normal" may have been left as one sentence.
        end = next(
            (i for i in range(start + 1, end) if sheet.lower[i] == "." and sheet.classes[i - 1] & MEASURED),
            end,
        )
        if clause.classes & NORMAL and (normal := sheet.first(NORMAL, start, end)) is not None:
            return self._covers(normal, one, clause, end)
        if sheet.weight_of(start, end) & BODY:
            return False
        if one.unit in ("%", "degree") and (previous is clause or clause.classes & SIDE):
            return False
        if previous is not clause:
            return bool(previous.classes & NORMAL)
        names_its_own = sentence.body > sentence.start or clause.classes & _NAMES_ITS_OWN
        return earlier is not None and not names_its_own and bool(earlier.classes & NORMAL)

    def _covers(self, normal: int, one: Measurement, clause: Clause, end: int) -> bool:
        """Not in "normal in texture and weighs 140 g", nor in "normal, with 8 mm of translation"."""
        sheet = self._sheet
        if sheet.weight_of(normal, one.start) & (LINKING | SIDE | VITAL) and one.start - normal > 2:
            if sheet.weight_of(one.end, min(one.end + 3, end)) & (BODY | VITAL | PROCEDURE):
                return False
            if one.unit != "mm" and sheet.weight_of(normal + 2, one.start) & SIDE:
                return False
        link = sheet.first(LINKING, normal, one.start) if one.unit != "mm" else None
        if link is not None and not sheet.weight_of(link, one.start) & PROPERTY:
            # "Normal, with 400 ml left" is not said to be a property of what is normal.
            return False
        is_of_property = sheet.parse.word(normal + 1) == "in" and not clause.classes & QUANTITY
        return not is_of_property or sheet.has_role("extent", normal, end)

    def _is_technical(self, one: Measurement, sentence: Sentence) -> bool:
        """As in "5 mm slices" or "100 ml was injected"."""
        start, end = max(sentence.start, one.start - _LOOK_BACK), min(sentence.end, one.end + _LOOK_BACK)
        weight = self._sheet.weight_of(start, end)
        if one.unit == "%" and not weight & GIVEN:
            # "2% lidocaine" and "85% of the predicted rate" tell of the study. "68% of the meal" does not.
            return self._sheet.has_role("strength", one.end, min(one.end + _LOOK_AHEAD, sentence.end))
        if weight & PERFORMED or self._sheet.weight_of(one.end, one.end + 2) & PROCEDURE:
            return not weight & QUANTITY
        return bool(weight & (PROCEDURE | CLERICAL)) and not weight & (BODY | VITAL | QUANTITY | APPROVAL)

    def _range_of(self, one: Measurement, sentence: Sentence, earlier: Sentence | None) -> str | None:
        """The range that the nearest name of a quantity, or else the nearest part, has for this unit."""
        rules, names = self._ranges.rules, self._quantity(one, sentence)
        fitting = [
            name
            for name in names
            if rules[name].unit == one.unit or (not one.unit and rules[name].is_unit_optional)
        ]
        if any(rules[name].is_for_children for name in fitting):
            fitting = [name for name in fitting if rules[name].is_for_children == self._is_of_child]
        if not fitting and (not one.unit or one.role == "distance"):
            return None
        part = self._measured_part(one, sentence, earlier)
        for name in fitting:
            if not rules[name].sites or (part and not part.within.isdisjoint(rules[name].sites)):
                return name
        return self._ranges.by_site.get((part.name, one.unit)) if part and not fitting else None

    def _quantity(self, one: Measurement, sentence: Sentence) -> Sequence[str]:
        """The ranges that are named in front of a number, or right behind it."""
        sheet, classes = self._sheet, self._sheet.classes
        floor = max(sentence.start, one.start - (_LOOK_BACK if one.unit else _LOOK_AHEAD + 3))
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
        parse, floor = self._sheet.parse, max(sentence.start, one.start - _LOOK_BACK)
        after = one.end < sentence.end and parse.classes[one.end] & PART
        before = list(parts_in(parse, floor, one.start))[::-1]
        behind = list(parts_in(parse, one.end, min(sentence.end, one.end + _LOOK_AHEAD)))
        parts = behind + before if after else _subject_first(parse, before) + behind
        if earlier and not any(is_placed(part) for _, part in parts):
            parts += parts_in(parse, earlier.start, min(earlier.end, earlier.start + _LOOK_BACK))
        if not any(is_placed(part) for _, part in parts):
            # "Left lobe 4 cm", in a report whose title names the thyroid.
            parts += parts_in(parse, 0, min(parse.sentences[0].end, _LOOK_AHEAD))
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
    def _is_of_child(self) -> bool:
        parse = self._sheet.parse
        if not parse.vocabularies["verdict"].words_by_role["child"].isdisjoint(parse.lower):
            return True
        return any(age < _ADULT_AGE for age in self._ages)

    @cached_property
    def _ages(self) -> list[int]:
        """The ages that the report gives, in whole years."""
        return [int(age[1] or age[2] or age[3] or 0) for age in _AGE.finditer(self._sheet.parse.words.text)]


def _subject_first(parse: Parse, parts: list[tuple[int, Part]]) -> list[tuple[int, Part]]:
    """Parts come nearest first, but "the aorta at the diaphragm is 2 cm" measures the aorta."""
    if len(parts) > 1:
        between = parse.lower[parts[1][0] : parts[0][0]]
        if not parse.classes_in(parts[1][0], parts[0][0]) & NUMBER and ("at" in between or "near" in between):
            return parts[1:]
    return parts
