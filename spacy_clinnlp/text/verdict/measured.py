"""Judges measurements: by their reference ranges, or else by the words around them."""

from collections.abc import Sequence
from math import inf

from spacy_clinnlp.rules.schemas import VerdictRule
from spacy_clinnlp.text.grammar.classes import DENIED, MEASURED, NUMBER, SIDE, SUPPOSED, UNKNOWN
from spacy_clinnlp.text.grammar.measurements import Measurement
from spacy_clinnlp.text.grammar.parse import Clause, Sentence
from spacy_clinnlp.text.verdict.numerals import (
    departs_from_legend,
    is_a_share,
    is_bare_row,
    normal_score,
    true_measurements,
)
from spacy_clinnlp.text.verdict.ranges import LOOK_AHEAD, LOOK_BACK, RangeFinder, Ranges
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
_LONGEST_TRANSIT = 4
_NAMES_ITS_OWN = QUANTITY | VITAL | PROCEDURE | UNKNOWN


class MeasurementJudge:
    """Judges the measurements of one report."""

    def __init__(self, ranges: Ranges, sheet: Sheet) -> None:
        self._ranges, self._sheet, self._finder = ranges, sheet, RangeFinder(ranges, sheet)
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
        names = self._finder.quantity(one, sentence) if sentence.classes & QUANTITY else ()
        return all(self._ranges.rules[name].unit != one.unit for name in names)

    def _is_quoted(self, one: Measurement) -> bool:
        """ "Normal < 6 mm" and "(normal 6 mm)" quote a limit. "Normal at 18 mm" does not."""
        in_brackets = "(" in self._sheet.lower[max(one.start - LOOK_AHEAD, 0) : one.start]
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
        name = self._finder.range_of(one, sentence, earlier)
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
        applies = rule.any_age or rule.is_for_children or not self._finder.is_of_child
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
            return [one.largest - age for age in self._finder.ages[:1]]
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
        if quoted.unit not in (one.unit, "") or quoted.start - one.end > 2 * LOOK_AHEAD or one.bound:
            return None
        if not (quoted.bound or quoted.is_range):
            return None
        low = -inf if quoted.bound == "<" else min(quoted.values)
        high = inf if quoted.bound == ">" else max(quoted.values)
        if not low <= one.largest <= high:
            return Judgement("abnormal", QUOTED_RANGE)
        weights = self._sheet.weights
        for i in range(max(clause.start, one.start - LOOK_BACK), one.start):
            if weights[i] & STRANGE:
                weights[i] = PROPERTY
        self._count_as(FAVOURABLE, one)
        return Judgement("normal", QUOTED_RANGE)

    def _is_called_normal(
        self, one: Measurement, sentence: Sentence, earlier: Sentence | None, clause: Clause, previous: Clause
    ) -> bool:
        """In its own clause or, if that names nothing else, just before: "It is normal. It measures 4 cm"."""
        sheet = self._sheet
        start, end = max(clause.start, sentence.body), min(clause.end, clause.start + 2 * LOOK_BACK)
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
        start, end = max(sentence.start, one.start - LOOK_BACK), min(sentence.end, one.end + LOOK_BACK)
        weight = self._sheet.weight_of(start, end)
        if one.unit == "%" and not weight & GIVEN:
            # "2% lidocaine" and "85% of the predicted rate" tell of the study. "68% of the meal" does not.
            return self._sheet.has_role("strength", one.end, min(one.end + LOOK_AHEAD, sentence.end))
        if weight & PERFORMED or self._sheet.weight_of(one.end, one.end + 2) & PROCEDURE:
            return not weight & QUANTITY
        return bool(weight & (PROCEDURE | CLERICAL)) and not weight & (BODY | VITAL | QUANTITY | APPROVAL)
