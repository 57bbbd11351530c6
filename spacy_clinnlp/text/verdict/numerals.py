"""Numbers that do not say what they measure: those of a list or a form, shares, and margins of error."""

from collections.abc import Sequence
from dataclasses import replace

from spacy_clinnlp.text.grammar.classes import MARK, MEASURED, NUMBER, PART, SIDE
from spacy_clinnlp.text.grammar.measurements import Measurement
from spacy_clinnlp.text.grammar.parse import Sentence
from spacy_clinnlp.text.verdict.sheet import Sheet
from spacy_clinnlp.text.verdict.vocabulary import BODY, CLERICAL, NORMAL, PLAIN, PROCEDURE, QUANTITY

_PLUS_OR_MINUS = (["plus", "or", "minus"], ["plus", "minus"], ["+", "/", "-"], ["+", "-"], ["±"])
_IN_ROW = NUMBER | MEASURED | SIDE | MARK | PLAIN
_BEFORE_A_VALUE = (":", "=", "at", "is", "of", "was")
_LONGEST_HEADING, _LONGEST_ROW, _LONGEST_TABLE = 4, 12, 30


def true_measurements(sheet: Sheet, sentence: Sentence) -> Sequence[Measurement]:
    """A sentence's measurements, less the other numbers. Those then count for nothing."""
    found: list[Measurement] = []
    listed = 0
    for one in sheet.parse.measurements(sentence):
        if _numbers_an_item(sheet, sentence, one, listed):
            listed = int(one.text)
            sheet.count_as(PLAIN, one.start, one.end)
        elif found and (sign := _sign_of_margin(sheet, one)) and sign - found[-1].end <= 1:
            if one.unit and not found[-1].unit and sign == found[-1].end:
                found[-1] = _in_unit_of(found[-1], one, sheet.lower[one.start])
            sheet.count_as(PLAIN, sign, one.end)
        elif found and _is_other_side(sheet, found[-1], one):
            found.append(_in_unit_of(one, found[-1], sheet.lower[found[-1].start]))
        else:
            found.append(one)
    return found


def _numbers_an_item(sheet: Sheet, sentence: Sentence, one: Measurement, listed: int) -> bool:
    """As in "4. Ankle brachial index is 0.96". Inside a sentence, it must follow the last number `listed`."""
    if one.unit or len(one.text) > 2 or not one.text.isdecimal() or one.end + 1 >= sentence.end:
        return False
    if sheet.parse.classes_in(one.end, one.end + 2) & NUMBER:
        return False
    before = max(one.start - _LONGEST_HEADING, 0)
    if sheet.parse.word(one.start - 1) in _BEFORE_A_VALUE and sheet.weight_of(before, one.start) & QUANTITY:
        # The value of "Calcium score:" may open the next line.
        return False
    is_marked = sheet.lower[one.end] in (".", ")", "-")
    if listed:
        return is_marked and int(one.text) == listed + 1
    if one.start - sentence.start > _LONGEST_HEADING:
        return False
    # A known heading and punctuation may stand in front.
    is_first = all(
        sheet.weights[i] == PLAIN or not sheet.lower[i].isalnum() for i in range(sentence.start, one.start)
    )
    return is_first and (is_marked or sheet.parse.words.cased[one.end].istitle())


def _is_other_side(sheet: Sheet, first: Measurement, one: Measurement) -> bool:
    """As the 38 is in "64 degrees on the right and 38 on the left"."""
    if one.unit or not first.unit or one.start - first.end > _LONGEST_ROW:
        return False
    parse = sheet.parse
    is_bare = not parse.classes_in(first.end, one.end + 1) & (PART | QUANTITY | PROCEDURE)
    return is_bare and bool(parse.classes_in(first.end, min(one.end + 3, len(parse.lower))) & SIDE)


def departs_from_legend(sheet: Sheet, sentence: Sentence, normal: str) -> bool:
    """Whether a row such as "Inferior 3" has another score than the one that its legend calls `normal`."""
    last = sentence.end - 1 - (sheet.lower[sentence.end - 1] == ".")
    score = sheet.lower[last]
    if not 0 < last - sentence.start <= _LONGEST_HEADING or len(score) > 1 or not score.isdecimal():
        return False
    return score != normal and not sentence.classes & (PROCEDURE | CLERICAL | NORMAL)


def normal_score(sheet: Sheet) -> str | None:
    """The 1 of a legend that says "1 = normal"."""
    lower = sheet.lower
    signs = (i for i in range(1, len(lower) - 1) if lower[i] == "=" and sheet.classes[i + 1] & NORMAL)
    return next((lower[i - 1] for i in signs if lower[i - 1].isdecimal()), None)


def _sign_of_margin(sheet: Sheet, one: Measurement) -> int | None:
    """Where the "plus or minus" in front of a number starts."""
    for sign in _PLUS_OR_MINUS:
        if sheet.lower[max(one.start - len(sign), 0) : one.start] == sign:
            return one.start - len(sign)
    return None


def _in_unit_of(value: Measurement, margin: Measurement, written: str) -> Measurement:
    """The 4.1 of "4.1 ± 0.2 cm" is in centimetres too."""
    if not written.replace(".", "", 1).isdecimal() or not float(written):
        return value
    scale = abs(margin.values[0]) / float(written)
    return replace(value, unit=margin.unit, values=tuple(number * scale for number in value.values))


def is_a_share(sheet: Sheet, one: Measurement, sentence: Sentence) -> bool:
    """As in "preserved in 12 of 17 segments", which leaves five that are not."""
    parse = sheet.parse
    whole = one.end + 1 + (parse.word(one.end) == "out")
    if parse.word(whole - 1) != "of" or not parse.word(whole).isdecimal() or parse.word(whole) == one.text:
        return False
    return bool(sheet.weight_of(whole + 1, min(whole + 3, sentence.end)) & BODY)


def is_bare_row(sheet: Sheet, sentence: Sentence) -> bool:
    """Whether a line has nothing but values and their sides: "Right 0.5"."""
    words = range(sentence.start, sentence.end)
    return len(words) <= _LONGEST_ROW and all(_is_of_row(sheet, i) for i in words)


def heading_of_row(sheet: Sheet, row: Sentence) -> int | None:
    """The last word of the quantity that stands over some bare rows, as "ABI:" may."""
    above = range(row.start - 1, max(row.start - _LONGEST_TABLE, 0) - 1, -1)
    last = next((i for i in above if not _is_of_row(sheet, i)), None)
    # The last word of a finished sentence heads nothing.
    is_heading = last is not None and sheet.classes[last] & QUANTITY and sheet.lower[last + 1] != "."
    return last if is_heading else None


def _is_of_row(sheet: Sheet, i: int) -> bool:
    own = sheet.classes[i]
    return not own & QUANTITY and bool(own & _IN_ROW or sheet.lower[i] == ".")
