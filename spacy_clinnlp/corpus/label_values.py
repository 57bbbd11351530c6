"""The cells of label columns, as people type them, into `doc.cats`."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from spacy_clinnlp.errors import InputError

Cats = dict[str, float]

MAX_CLASSES = 500
_LONGEST_NAME = 80
_FEWEST_IN_A_CLASS = 5
_FEW_CLASSES = 20
YES = frozenset(["1", "yes", "y", "true", "t", "positive", "pos", "present", "+"])
NO = frozenset(["0", "no", "n", "false", "f", "negative", "neg", "absent", "-"])
BLANK = frozenset(["", "na", "n/a", "#n/a", "<na>", "nan", "null", "\\n"])
_NO_LABELS = frozenset(["none", "-"])
_WHOLE_NUMBER = re.compile(r"(-?\d+)(?:[.,]0{1,2}|(?:\.0+)?e\+0+)")


@dataclass(frozen=True, kw_only=True)
class LabelOptions:
    """`positive` values make a column yes-or-no. A `separator` makes it a list of labels."""

    columns: Sequence[str] = ()
    positive: Sequence[str] = ()
    separator: str | None = None
    blank_is_negative: bool = False


def plain(cell: str) -> str:
    """A cell as it is compared.

    >>> {plain("Yes"), plain("yes "), plain("YES")}, plain("1.0")
    ({'yes'}, '1')
    """
    visible = "".join(c for c in unicodedata.normalize("NFKC", cell) if unicodedata.category(c) != "Cf")
    value = " ".join(visible.casefold().split())
    number = _WHOLE_NUMBER.fullmatch(value)
    return number[1] if number else value


def read_labels(rows: Sequence[Sequence[str]], options: LabelOptions) -> list[Cats]:
    """The cats of each row of label cells. An unlabelled row has none."""
    cats: list[Cats] = [{} for _ in rows]
    for position, name in enumerate(options.columns):
        cells = ["" if (value := plain(row[position])) in BLANK else value for row in rows]
        if not any(cells):
            raise InputError(f"The label column '{name}' is blank in every row.")
        for row_cats, found in zip(cats, _read_column(name, cells, options), strict=True):
            row_cats.update(found)
    return cats


def _read_column(name: str, cells: list[str], options: LabelOptions) -> Iterable[Cats]:
    values = set(cells) - {""}
    if options.separator:
        return _read_lists(name, cells, options.separator, options.blank_is_negative)
    label, positive = plain(name), {plain(value) for value in options.positive}
    if values <= {"normal", "abnormal"} and positive <= {"abnormal"}:
        label, positive = "abnormal" if len(options.columns) == 1 else label, {"abnormal"}
    elif len(positive) == 1 and len(options.columns) == 1 and _is_name(*positive):
        (label,) = positive
    if positive or values <= YES | NO:
        positive = positive | YES if not positive or (positive & YES and not positive & NO) else positive
        return (
            {label: float(cell in positive)} if cell or options.blank_is_negative else {} for cell in cells
        )
    strays = [row for row, cell in enumerate(cells, 1) if cell and cell not in YES and cell not in NO]
    has_slips = values & YES and values & NO and len(strays) < min(_FEWEST_IN_A_CLASS, len(cells) / 10)
    if has_slips or len(options.columns) > 1 or options.blank_is_negative:
        raise InputError(
            f"The label column '{name}' is neither yes nor no in record {strays[0]}. Mend it, label more of "
            "that class if it is too small, or name the values that mean yes with --positive."
        )
    return _read_classes(name, cells)


def _is_name(value: str) -> bool:
    """Whether a positive value, such as "malignant", names the label better than its column does."""
    return len(value) > 2 and value[0].isalpha() and value not in YES | NO


def _read_classes(name: str, cells: list[str]) -> Iterable[Cats]:
    values = set(cells) - {""}
    _check_names(name, values, len(cells))
    if any(mark in value for value in values for mark in ";|"):
        raise InputError(f"The label column '{name}' seems to hold lists of labels: give --label-separator.")
    if values & YES and values & NO and not all(value.lstrip("-").isdigit() for value in values):
        cells = ["yes" if cell in YES else "no" if cell in NO else cell for cell in cells]
    labels = sorted(set(cells) - {""})
    return ({label: float(label == cell) for label in labels} if cell else {} for cell in cells)


def _read_lists(name: str, cells: list[str], separator: str, blank_is_negative: bool) -> Iterable[Cats]:
    lists = [{part.strip() for part in cell.split(separator)} - {"", *_NO_LABELS} for cell in cells]
    labels = sorted(set().union(*lists))
    _check_names(name, labels, len(cells))
    return (
        {label: float(label in found) for label in labels} if cell or blank_is_negative else {}
        for cell, found in zip(cells, lists, strict=True)
    )


def _check_names(name: str, labels: Iterable[str], rows: int) -> None:
    """Refuses a column of ids, names or text, before its values could be shown as labels."""
    lengths = list(map(len, labels))
    # Patients' names repeat too, but too seldom to learn from.
    most = min(MAX_CLASSES, max(5, rows // 2), max(_FEW_CLASSES, rows // _FEWEST_IN_A_CLASS))
    if len(lengths) > most or max(lengths, default=0) > _LONGEST_NAME:
        raise InputError(
            f"The column '{name}' does not look like labels: {len(lengths):,} different values in "
            f"{rows:,} rows, the longest of {max(lengths):,} characters."
        )
