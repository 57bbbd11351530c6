"""Files of corrections, as a page saves them or a person types them. No message quotes a cell."""

from collections.abc import Container, Mapping, Sequence
from pathlib import Path

from spacy_clinnlp.analysis import CORRECTION, Identifier
from spacy_clinnlp.corpus.label_values import BLANK, NO, YES, plain
from spacy_clinnlp.corrections.fingerprints import FINGERPRINT
from spacy_clinnlp.corrections.reviews import (
    IDENTIFIER,
    OTHER_IDENTIFIERS,
    OTHER_LABELS,
    RELEASED,
    STATUSES,
    VERDICT,
    Draw,
    Review,
    label_key,
)
from spacy_clinnlp.corrections.values import scales_of
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.jobs.models import DEFAULT_MODEL, ModelOptions, load_model
from spacy_clinnlp.rules.identifiers import KINDS
from spacy_clinnlp.rules.loader import shipped_rules
from spacy_clinnlp.rules.schemas import FindingRule
from spacy_clinnlp.tables.reading.reports import read_rows
from spacy_clinnlp.tables.records import ReadOptions

_NOTHING = dict.fromkeys([*BLANK, "not mentioned"], "")
_VERDICTS = {**_NOTHING, **dict.fromkeys([*YES, "abnormal"], "1"), **dict.fromkeys([*NO, "normal"], "0")}
_STATUSES = {
    **_NOTHING,
    **dict.fromkeys(YES, "present"),
    **dict.fromkeys(NO, "absent"),
    **{status: status for status in STATUSES},
}

Cells = Mapping[str, str]


def read_reviews(paths: Sequence[Path], model: ModelOptions | None = None) -> list[Review]:
    """Each file is one reviewer's, unless its `reviewer` column tells several apart.

    `model` says which columns hold a value, and not a status.
    """
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("--corrections names one file twice.")
    value_names = _value_names(model or ModelOptions())
    return [review for path in paths for review in _read_file(path, value_names)]


def _value_names(model: ModelOptions) -> set[str]:
    """A pipeline is loaded only if it may have values of its own."""
    if model.rule_files or model.name != DEFAULT_MODEL:
        return set(scales_of(load_model(model)))
    rules = shipped_rules("findings", FindingRule)
    return {name for name, rule in rules.items() if rule.type in ("category", "number")}


def _read_file(path: Path, value_names: Container[str]) -> list[Review]:
    reviews: dict[tuple[str, int, str], Review] = {}
    rows = list(read_rows(path, ReadOptions(required=["row", "label", "value"])))
    lists = _label_lists(rows)
    for record, cells in enumerate(rows, start=1):
        if not any(cells[name].strip() for name in ("row", "label", "value")):
            continue
        try:
            reviewer = cells.get("reviewer", "").strip() or str(path)
            row, mark = whole_number(cells, "row", least=1), plain(cells.get("fingerprint", ""))
            if mark and not FINGERPRINT.fullmatch(mark):
                raise ValueError("its fingerprint is damaged")
            if (reviewer, row, mark) not in reviews:
                reviews[reviewer, row, mark] = Review(row, str(path), reviewer, mark)
            _take_origin(reviews[reviewer, row, mark], cells)
            _take_answer(reviews[reviewer, row, mark], cells, lists, value_names)
        except ValueError as error:
            raise InputError(f"{path}, record {record}: {error}.") from None
    if not reviews:
        raise InputError(f"{path}: holds no corrections.")
    return list(reviews.values())


def whole_number(cells: Cells, name: str, least: int = 0) -> int:
    """Raises ValueError. The page writes row 1200 as "1,200", and people copy that."""
    first, *groups = plain(cells.get(name, "")).removeprefix("#").replace(" ", ",").split(",")
    digits = "".join([first, *groups])
    if not digits.isdecimal() or any(len(group) != 3 for group in groups) or int(digits) < least:
        raise ValueError(f"its {name} is not a whole number from {least}")
    return int(digits)


def _label_lists(rows: Sequence[Cells]) -> dict[str, frozenset[str]]:
    """`offered` holds a list's name, followed the first time by its labels."""
    listed = (cells.get("offered", "").split() for cells in rows)
    return {words[0]: frozenset(words[1:]) for words in listed if len(words) > 1}


def _take_origin(review: Review, cells: Cells) -> None:
    review.is_blind |= plain(cells.get("blind", "")) in YES
    if cells.get("readers", "").strip():
        review.readers = whole_number(cells, "readers", least=1)
    review.rules = review.rules or cells.get("rules", "").strip()
    if review.draw is None and cells.get("stratum_size", "").strip():
        try:
            weight = float(cells.get("weight", "").replace(",", "."))
        except ValueError:
            weight = 0
        population, size = (whole_number(cells, name, least=1) for name in ("population", "stratum_size"))
        if not 1 <= weight <= size <= population:
            raise ValueError("its weight, stratum_size and population do not fit together")
        names = (cells.get(name, "").strip() for name in ("sample", "stratum"))
        review.draw = Draw(next(names), population, next(names), size, weight).unveiled()


def _take_answer(
    review: Review, cells: Cells, lists: Mapping[str, frozenset[str]], value_names: Container[str]
) -> None:
    label, value = label_key(cells["label"]).removesuffix("_predicted"), plain(cells["value"])
    if not label:
        raise ValueError("its label is blank")
    if label in (OTHER_LABELS, OTHER_IDENTIFIERS) and value not in _NOTHING:
        raise ValueError(f"{label} takes a blank value")
    if label == OTHER_LABELS:
        review.has_all_labels = True
        review.offered = lists.get(cells.get("offered", "").strip().partition(" ")[0])
    elif label == OTHER_IDENTIFIERS:
        review.has_all_identifiers = True
    elif label == IDENTIFIER:
        _take_identifier(review, value, whole_number(cells, "start"), whole_number(cells, "end"))
    else:
        # A page marks its values, since a command with no pipeline does not know the user's own.
        is_value = label in value_names or plain(cells.get("kind", "")) == "value"
        answers = review.values if is_value else review.cells
        meant = _NOTHING.get(value, value) if is_value else _value_of(label, value)
        if answers.setdefault(label, meant) != meant:
            raise ValueError("an earlier record gives this row and label another value")


def _value_of(label: str, value: str) -> str:
    if label == VERDICT:
        if value not in _VERDICTS:
            raise ValueError("abnormal takes 1, 0 or a blank")
        return _VERDICTS[value]
    if value not in _STATUSES:
        raise ValueError("its value is not present, uncertain, absent or a blank")
    return _STATUSES[value]


def _take_identifier(review: Review, kind: str, start: int, end: int) -> None:
    if end <= start:
        raise ValueError("its end is not after its start")
    if kind == RELEASED:
        review.released.append((start, end))
    elif kind in KINDS:
        review.identifiers.append(Identifier(start, end, kind, origin=CORRECTION))
    else:
        raise ValueError(f"an identifier's value is {RELEASED} or one of {', '.join(KINDS)}")
