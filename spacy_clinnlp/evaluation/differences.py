"""The cells that differ between two tables of `clinnlp run`, and whether each change was for the better."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from rapidfuzz.fuzz import token_set_ratio

from spacy_clinnlp.corpus.label_values import BLANK, plain
from spacy_clinnlp.corrections.fingerprints import digest_in, digest_of_redacted
from spacy_clinnlp.corrections.matching import Located, assign
from spacy_clinnlp.corrections.reading import whole_number
from spacy_clinnlp.corrections.reviews import STATUSES, Review, is_yes, label_key, settle
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.reading.reports import read_rows
from spacy_clinnlp.tables.records import Columns, ReadOptions, column_key

COLUMNS: Columns = {"row": int, "label": str, "before": str, "after": str}
JUDGED_COLUMNS: Columns = {**COLUMNS, "reviewed": str, "effect": str}
MENDED, BROKE, STILL_WRONG = "mended", "broke", "still wrong"

# The apostrophe with which a CSV file keeps text from being taken for a formula.
_GUARD = re.compile(r"^'(?=\s*[=+\-@＝＋－＠]|[\t\r])")
_NUMBER = re.compile(r"-?\d{1,9}[.,]\d+(e-?\d+)?")
_LEAST_LIKENESS = 60


class Table(NamedTuple):
    """Each row holds the cells that are not blank, by the key of their column."""

    names: dict[str, str]
    rows: dict[int, dict[str, str]]


class Difference(NamedTuple):
    row: int
    label: str
    before: str
    after: str
    reviewed: str = ""
    effect: str = ""


def read_table(path: Path) -> Table:
    table = Table({}, {})
    header: list[tuple[str, str]] = []
    for record, cells in enumerate(read_rows(path, ReadOptions(required=["row"])), start=1):
        if len(header) != len(cells):
            header = [(column_key(name), name) for name in cells]
        values = {key: _GUARD.sub("", value) for key, name in header if (value := cells[name].strip())}
        if not values:
            continue
        try:
            row = whole_number(cells, "row", least=1)
        except ValueError as error:
            raise InputError(f"{path}, record {record}: {error}.") from None
        if row in table.rows:
            raise InputError(
                f"{path}: row {row:,} comes twice. Give the table of reports, not that of mentions."
            )
        table.rows[row] = values
    table.names.update((key, name) for key, name in header if key not in ("", "row", "review"))
    return table


def differences(before: Table, after: Table) -> list[Difference]:
    """In the order of the later table. A row or a column that one table lacks is blank there."""
    names = {**after.names, **before.names, **after.names}
    earlier = _earlier_rows(before, after)
    found = []
    for row in sorted({*earlier, *after.rows}):
        old, new = earlier.get(row, {}), after.rows.get(row, {})
        changed = {key for key, _ in old.items() ^ new.items()}
        cells = ((name, old.get(key, ""), new.get(key, "")) for key, name in names.items() if key in changed)
        found += [Difference(row, *cell) for cell in cells if _meant(cell[1]) != _meant(cell[2])]
    return found


def _meant(cell: str) -> object:
    """A cell as it is compared, whichever format held it and whichever program saved it."""
    value = plain(cell) if len(cell) < 20 else " ".join(cell.split())
    if _NUMBER.fullmatch(value):
        return float(value.replace(",", "."))
    return "" if value in BLANK else value


def _earlier_rows(before: Table, after: Table) -> Mapping[int, dict[str, str]]:
    """The earlier table by the later one's row numbers, which differ if the reports were reordered."""
    old, new = (
        {row: " ".join(cells.get("text", "").split()) for row, cells in one.rows.items()}
        for one in (before, after)
    )
    if old != new and Counter(old.values()) == Counter(new.values()):
        pairs = zip(*(sorted(sorted(one), key=one.__getitem__) for one in (old, new)), strict=True)
        return {now: before.rows[then] for then, now in pairs}
    for row, text in new.items():
        if text and old.get(row) and text != old[row] and not _may_be_one_report(text, old[row]):
            raise InputError(
                f"Row {row:,} is another report in each table. Compare two runs over the same reports."
            )
    return before.rows


def _may_be_one_report(text: str, other: str) -> bool:
    """Other redaction changes a text too, but leaves its ordinary words."""
    words = (" ".join(re.findall(r"\b[a-z]{3,}\b", one)) for one in (text[:5000], other[:5000]))
    first, second = words
    return not (first and second) or token_set_ratio(first, second) >= _LEAST_LIKENESS


def locate_in_tables(reviews: Sequence[Review], before: Table, after: Table) -> Located:
    """A fingerprint is of the words that a page showed, so the tables' redacted texts have it too."""
    reviews = [review for review in reviews if review.has_labels]
    rows_with: defaultdict[str, set[int]] = defaultdict(set)
    if any(review.fingerprint for review in reviews):
        for rows in after.rows, _earlier_rows(before, after):
            for row, cells in rows.items():
                rows_with[digest_of_redacted(cells.get("text", ""))].add(row)
    found = {one.fingerprint: sorted(rows_with.get(digest_in(one.fingerprint), ())) for one in reviews}
    return assign(
        reviews, found, {*before.rows, *after.rows}, "as --reports, if they were redacted otherwise there"
    )


def judged(found: Sequence[Difference], located: Located) -> Iterator[Difference]:
    """As in `evaluate`, a cell is right if it is on the reviewer's side of yes and no."""
    settled = {row: settle(reviews, is_yes) for row, reviews in located.by_row.items()}
    for one in found:
        key = label_key(one.label).removesuffix("_predicted")
        cells = [plain(one.before), plain(one.after)]
        is_label = _are_answers(one) and not key.endswith("_score")
        review, disputed = settled.get(one.row, (None, []))
        value = review.value_of(key) if review and is_label and key not in disputed else None
        if review and key in review.values:
            value = review.values[key].upper()
            was, now = (_meant(cell) == _meant(value) for cell in cells)
        elif value is None:
            yield one
            continue
        else:
            # Having no verdict is never normal.
            was, now = (is_yes(cell or "1" * (one.label == "abnormal")) == is_yes(value) for cell in cells)
        effect = {(False, True): MENDED, (True, False): BROKE, (False, False): STILL_WRONG}.get(
            (was, now), ""
        )
        yield one._replace(reviewed=value or "not mentioned", effect=effect)


def _are_answers(one: Difference) -> bool:
    return all(plain(cell[:20]) in ("", "0", "1", *STATUSES) for cell in (one.before, one.after))


def by_label(found: Sequence[Difference], *, is_judged: bool) -> list[list[str]]:
    """A table: how many cells of each label changed, and how many became or ceased to be a yes."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    # In a column of values, 1 is a category like any other.
    of_values = {one.label for one in found if not _are_answers(one)}
    for one in found:
        affirms = bool if one.label in of_values else is_yes
        was, now = affirms(plain(one.before[:20])), affirms(plain(one.after[:20]))
        counts[one.label].update(
            ["changed", one.effect, *(["gained" if now else "lost"] if was != now else [])]
        )
    names = ["changed", "gained", "lost", *([MENDED, BROKE] if is_judged else [])]
    ranked = sorted(counts.items(), key=lambda item: -item[1]["changed"])
    return [
        ["", *map(str.capitalize, names)],
        *([label, *(f"{own[name]:,}" for name in names)] for label, own in ranked),
    ]
