"""The columns that tie a result to its report: the row number, kept columns, pseudonyms and the status."""

import hmac
import os
import secrets
from collections.abc import Callable, Collection, Sequence

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.reading.formats.values import maskable
from spacy_clinnlp.tables.records import UNDECODED, Columns, Report, Row, column_key

_KEY_VARIABLE = "CLINNLP_KEY"
PLACE_COLUMNS: Columns = {"row": int, "source": str, "record": int}


def pseudonym_key(*, has_crosswalk: bool, notify: Callable[[str], None]) -> bytes:
    """The user's secret key. Without one, a crosswalk is the only way back, and any key will do."""
    if key := os.environ.get(_KEY_VARIABLE, "").strip():
        return key.encode(errors="surrogateescape")
    if not has_crosswalk:
        raise InputError(
            f"--id-column needs a secret key in the environment variable {_KEY_VARIABLE}, or --crosswalk."
        )
    notify(f"{_KEY_VARIABLE} is not set, so these pseudonyms will match those of no other run.")
    return secrets.token_bytes(32)


def pseudonym(value: str, key: bytes) -> str:
    """The same for the same id and key. The letter keeps a spreadsheet from reading it as a number."""
    return "p" + hmac.digest(key, b"pseudonym:" + value.strip().encode(errors="replace"), "sha256").hex()[:20]


def with_masked_ids(report: Report, id_columns: Sequence[str]) -> Report:
    """An id that is replaced in its column must not stay in the text."""
    known = [part for name in id_columns for part in maskable(report.cells[name])]
    return report._replace(identifiers=[*report.identifiers, *known])


def free_name(name: str, taken: Collection[str]) -> str:
    """A name for an input column in a table that may have a column of that name itself."""
    keys = set(map(column_key, taken))
    while column_key(name) in keys:
        name = f"input_{name}"
    return name


class Keys:
    """Gives the first cells of each row. `taken` holds the names of the columns that follow them.

    In a stream, a report may bring a status although the first had none.
    """

    def __init__(
        self,
        keep: Sequence[str],
        id_columns: Sequence[str],
        key: bytes,
        taken: Collection[str],
        has_status: bool,
        is_stream: bool = False,
    ) -> None:
        self._key = key
        taken = ["row", *taken, *["status"] * has_status]
        self.pseudonyms = {name: free_name(f"{name}_pseudonym", taken) for name in id_columns}
        self.kept: dict[str, str] = {}
        for name in dict.fromkeys(keep):
            self.kept[name] = free_name(name, [*taken, *self.pseudonyms.values(), *self.kept.values()])
        names = [*self.kept.values(), *self.pseudonyms.values(), *["status"] * has_status]
        self.columns: dict[str, type] = {"row": int, **dict.fromkeys(names, str)}
        self._has_status = has_status or (is_stream and "status" not in self.columns)
        own = [*PLACE_COLUMNS, *self.pseudonyms.values()]
        self._ids = {name: free_name(name, own) for name in id_columns}
        self.crosswalk_columns = dict(PLACE_COLUMNS)
        self.crosswalk_columns.update(dict.fromkeys([*self._ids.values(), *self.pseudonyms.values()], str))

    def row(self, number: int, report: Report) -> Row:
        row: Row = {"row": number}
        for name, column in self.kept.items():
            if value := report.cells[name]:
                row[column] = _encodable(value)
        for name, column in self.pseudonyms.items():
            if (value := report.cells[name]).strip():
                row[column] = pseudonym(value, self._key)
        return row | status_of(report, self._has_status)

    def crosswalk_row(self, keys: Row, report: Report) -> Row:
        row = place_of(keys, report)
        row.update((column, _encodable(report.cells[name])) for name, column in self._ids.items())
        row.update((column, keys[column]) for column in self.pseudonyms.values() if column in keys)
        return row


def status_of(report: Report, has_column: bool) -> Row:
    if report.status and not has_column:
        raise InputError(f"{report.source}: its reports have a status. Give it first, or run it alone.")
    return {"status": report.status} if report.status else {}


def place_of(row: Row, report: Report) -> Row:
    """The first cells of a crosswalk's row: where the report came from."""
    return {"row": row["row"], "source": _encodable(report.source), "record": report.record}


def _encodable(value: str) -> str:
    return value if value.isascii() else UNDECODED.sub("\ufffd", value)
