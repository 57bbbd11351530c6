"""Labelled reports from a user's tables, or from Open-i."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from spacy_clinnlp.corpus.corrected import CorrectionOptions, with_corrections
from spacy_clinnlp.corpus.label_values import Cats, LabelOptions, plain, read_labels
from spacy_clinnlp.errors import InputError
from spacy_clinnlp.ml.splits import wording_of
from spacy_clinnlp.tables.reading.columns import listed
from spacy_clinnlp.tables.reading.reports import read_reports, read_rows
from spacy_clinnlp.tables.records import WITHDRAWN, ReadOptions, Report, column_key

_NORMAL_MESH = frozenset(["normal", "no indexing", ""])


class Labelled(NamedTuple):
    """Reports that share one of their `keys` stay on one side of a split."""

    report: Report
    cats: Cats
    keys: list[Hashable]


@dataclass(frozen=True, kw_only=True)
class TableOptions:
    """With a `label_file`, the label columns are there, and `id_column` joins it to the reports."""

    reading: ReadOptions = field(default_factory=ReadOptions)
    labels: LabelOptions = field(default_factory=LabelOptions)
    label_file: Path | None = None
    id_column: str | None = None
    label_id_column: str | None = None
    corrections: CorrectionOptions = field(default_factory=CorrectionOptions)


def read_labelled(files: Sequence[Sequence[Path]], options: TableOptions) -> list[list[Labelled]]:
    """The labelled reports of each set of files. The sets are read together, so they get the same labels."""
    if bool(options.label_file) != bool(options.id_column):
        raise InputError("--labels and --id-column go together.")
    own_labels = () if options.label_file else options.labels.columns
    required = [*own_labels, *filter(None, [options.id_column])]
    reading = replace(options.reading, required=[*options.reading.required, *required])
    parts = [list(map(_unless_withdrawn, read_reports(paths, reading))) for paths in files]
    reports = [report for part in parts for report in part]
    if not reports:
        raise InputError(f"{files[0][0]}: holds no reports.")
    if options.labels.columns:
        cats = _label_by_columns(reports, options)
    elif options.corrections.files:
        cats = [{} for _ in reports]
    elif is_openi(reports[0]):
        cats = [_label_by_mesh(report) for report in reports]
    else:
        names = listed(list(reports[0].cells))
        raise InputError(f"Say which column holds the label, with --label-column. The columns are: {names}")
    if options.corrections.files:
        reports, cats = with_corrections(reports, cats, options.corrections, reading.notify)
    _notify_of_skipped(reports, cats, reading.notify)
    labelled = zip(reports, cats, strict=True)
    return [
        [
            Labelled(report, found, _keys(report))
            for report, found in islice(labelled, len(part))
            if found and not report.error
        ]
        for part in parts
    ]


def _unless_withdrawn(report: Report) -> Report:
    return report._replace(text="", error=WITHDRAWN) if report.is_withdrawn else report


def is_openi(report: Report) -> bool:
    return all(name in report.cells for name in ("uid", "MeSH", "findings", "impression"))


def is_openi_test(report: Report) -> bool:
    """The benchmark's fixed test set."""
    if not is_openi(report) or not plain(report.cells["uid"]).isdecimal():
        raise InputError(f"{report.source}: --openi-split needs Open-i reports, with their numbers.")
    return int(plain(report.cells["uid"])) % 3 == 0


def _openi_body(report: Report) -> str:
    return (report.cells["findings"] + report.cells["impression"]).strip()


def _label_by_mesh(report: Report) -> Cats:
    if not is_openi(report) or not _openi_body(report):
        return {}
    return {"abnormal": float(not _NORMAL_MESH.issuperset(map(plain, report.cells["MeSH"].split(";"))))}


def _keys(report: Report) -> list[Hashable]:
    # Open-i repeats stock findings under different indications.
    wording = wording_of(_openi_body(report) if is_openi(report) else report.text)
    # A spreadsheet drops leading zeros from some of a patient's rows and not from others.
    return [wording, ("patient", plain(report.patient).lstrip("0"))] if report.patient else [wording]


def _label_by_columns(reports: Sequence[Report], options: TableOptions) -> list[Cats]:
    columns = options.labels.columns
    if options.label_file is None or options.id_column is None:
        return read_labels([[report.cells[name] for name in columns] for report in reports], options.labels)
    id_column = options.label_id_column or options.id_column
    rows = list(read_rows(options.label_file, ReadOptions(required=[id_column, *columns])))
    if rows and {"row", "verdict", "check"} <= set(rows[0]) and "verdict" in map(column_key, columns):
        raise InputError(
            f"{options.label_file}: its verdicts are the program's own, and cannot judge it. "
            "Correct the reports on the page of clinnlp show, and give that file as --corrections."
        )
    ids, label_ids = (
        [plain(report.cells[options.id_column]) for report in reports],
        [plain(row[id_column]) for row in rows],
    )
    matched = _matched_ids(ids, label_ids, reports, options)
    # A row that belongs to no report, such as a total, must not become a class.
    cells = [
        [row[name] if key in matched else "" for name in columns]
        for key, row in zip(label_ids, rows, strict=True)
    ]
    by_id: dict[str, Cats] = {}
    for record, (key, cats) in enumerate(zip(label_ids, read_labels(cells, options.labels), strict=True), 1):
        if cats and by_id.setdefault(key, cats) != cats:
            raise InputError(
                f"{options.label_file}, record {record}: its id came earlier with another label."
            )
    return [by_id.get(key, {}) for key in ids]


def _matched_ids(
    ids: list[str], label_ids: list[str], reports: Sequence[Report], options: TableOptions
) -> set[str]:
    matched = set(ids).intersection(label_ids) - {""}
    texts: dict[str, str] = {}
    for key, report in zip(ids, reports, strict=True):
        if key in matched and texts.setdefault(key, report.text) != report.text:
            raise InputError(
                f"{report.source}, record {report.record}: its id came earlier with another text."
            )
    unmatched, unlabelled = (set(keys) - matched - {""} for keys in (label_ids, ids))
    if {key.lstrip("0") for key in unmatched} & {key.lstrip("0") for key in unlabelled}:
        raise InputError(
            f"{options.label_file}: some ids match a report's only without leading zeros. Mend them."
        )
    if not matched:
        raise InputError(
            f"{options.label_file}: none of its ids is in the reports' column '{options.id_column}'."
        )
    if unmatched:
        options.reading.notify(f"Labels whose id matches no report: {len(unmatched):,}")
    return matched


def _notify_of_skipped(
    reports: Sequence[Report], cats: Sequence[Cats], notify: Callable[[str], None]
) -> None:
    reasons = Counter(
        report.error or "unlabelled"
        for report, found in zip(reports, cats, strict=True)
        if report.error or not found
    )
    for reason, count in reasons.items():
        notify(f"Left out ({reason}): {count:,}")
