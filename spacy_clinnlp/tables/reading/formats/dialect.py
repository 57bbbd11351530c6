"""What the first lines of a text say: whether it is a table, and by which delimiter."""

import csv
import re
from collections.abc import Sequence

from spacy_clinnlp.tables.reading import columns, headers
from spacy_clinnlp.tables.records import ReadOptions

# An empty row, or what a database prints around its rows.
RULE_OR_COUNT = re.compile(
    r"[|,;\s]*(?:[-=+]{2}[-=+|,;\s]*)?"
    r"| *\(?(?:(?:total:? )?\d+ (?:row|record|report)s?(?: affected| selected)?|total:? \d+)[.)]?[,;|\s]*"
    r"|(?:grand )?totals?:?[,;|\t][\d.,;|\s]*"
    r"|Completion time: [-+:.T\d]+\s*",
    re.IGNORECASE,
)
_DELIMITERS = ",\t;|"
# The unit separator stands for "one column", in which commas need no quotes.
_NO_DELIMITER = "\x1f"
_LONE_NAMES = ("text", "report_text", "report")
_TABLE_MARK = re.compile(f'[{_DELIMITERS}{_NO_DELIMITER}"]')
_ALIGNED_RULE = re.compile(r"-+(?:[ +]-+)+\s*")


def is_aligned_table(head: str, options: ReadOptions) -> bool:
    """Whether a database printed this for the screen, where long cells are cut or wrapped."""
    names, rule, *_ = [*head.lstrip().split("\n", 2), ""]
    return bool(_ALIGNED_RULE.fullmatch(rule)) and columns.known_names(names.split(), options) > 0


def has_header(head: str, options: ReadOptions) -> bool:
    """Whether the start of a file with no telling ending is that of a table, and not of one report."""
    lines = head.splitlines(keepends=True)
    if not _may_have_header(lines, options):
        return False
    delimiter = options.delimiter or best_delimiter(lines, options, "")
    rows, ends = sample_rows(lines, delimiter)
    position = headers.find_header(rows, options)
    if position is None:
        return False
    header, body = rows[position], rows[position + 1 :]
    if len(header) == 1:
        named = header[0].strip() in (*_LONE_NAMES, *options.text_columns)
        return position == 0 and named
    # A report may be laid out as a form, with a heading at the start of each line.
    if (
        any(columns.section_of(row[0]) for row in body if len(row[0]) < 40 and row != header)
        or ", " in lines[ends[position] - 1]
    ):
        return False
    fitting = sum(len(header) in (len(row), columns.filled(row)) for row in body)
    if columns.known_names(header, options):
        return 2 * fitting > len(body) and not any(name.strip().endswith(":") for name in header)
    return (
        position == 0 and fitting >= max(2, len(body) - 1) and all(len(name.split()) == 1 for name in header)
    )


def _may_have_header(lines: Sequence[str], options: ReadOptions) -> bool:
    """A quick look, which spares most files in a folder of reports a trial of each delimiter."""
    names = (*_LONE_NAMES, *options.text_columns)
    return bool(options.delimiter) or any(
        line.strip() in names or (", " not in line and _TABLE_MARK.search(line)) for line in lines
    )


def sample_rows(lines: Sequence[str], delimiter: str) -> tuple[list[list[str]], list[int]]:
    """The first rows that hold anything, read leniently, and how many lines end with each."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows: list[list[str]] = []
    ends = []
    try:
        for row in reader:
            if columns.filled(row) and not RULE_OR_COUNT.fullmatch(delimiter.join(row)):
                rows.append(row)
                ends.append(reader.line_num)
            if len(rows) == headers.SEARCH_ROWS:
                break
    except csv.Error:
        pass  # The parser proper reports the record.
    # R's write.table gives its column of row names no name, and quotes both.
    has_row_names = len(rows) > 1 and usual_width(rows[1:]) == len(rows[0]) + 1
    if has_row_names and all(line[0] == '"' for line in lines[:2]) and any(row[-1] for row in rows[1:]):
        is_full = delimiter.join(f'"{name}"' for name in rows[0]) == lines[0].rstrip("\r\n")
        if is_full and len(rows[0]) > 1 and key_of(rows[1]):
            rows[0].insert(0, "")
    return rows, ends


def usual_width(rows: Sequence[Sequence[str]]) -> int:
    widths = [len(row) for row in rows] or [1]
    return max(widths, key=widths.count)


def best_delimiter(lines: Sequence[str], options: ReadOptions, ending: str) -> str:
    """The delimiter under which the rows are as wide as the header, and the header has known names."""

    def fit(delimiter: str) -> tuple[int, int, float, bool, int]:
        rows, _ = sample_rows(lines, delimiter)
        position = headers.find_header(rows, options)
        # The end of the sample may have cut its last row short.
        is_even = len(rows) > 1 and {len(row) for row in rows[: max(2, len(rows) - 1)]} == {len(rows[0])} != {
            1
        }
        is_even = is_even and not _only_in_sentences(lines, delimiter, rows)
        if not rows or (position is None and options.header):
            return (is_even, -1, 0, False, len(rows[0]) if rows else 0)
        is_bare = position is None
        body = rows[position or 0 :]
        width = usual_width(rows) if is_bare else len(body[0])
        share = sum(width in (len(row), columns.filled(row)) for row in body) / len(body)
        known = 0 if is_bare else columns.known_names(body[0], options)
        if delimiter == _NO_DELIMITER:
            share = 0.8 if is_bare else 0.4
        elif width == 1 or (is_bare and _only_in_sentences(lines, delimiter, rows)):
            return (0, -1, 0, False, 0)
        return (is_even, min(known, 1), share, (delimiter == "\t") == (ending != ".csv"), width)

    return max(_NO_DELIMITER + _DELIMITERS, key=fit)


def _only_in_sentences(lines: Sequence[str], delimiter: str, rows: Sequence[Sequence[str]]) -> bool:
    """Whether each delimiter is punctuation, as in "No effusion, no mass", rather than after an id."""
    spaced = all(line.count(delimiter) == line.count(delimiter + " ") for line in lines)
    return spaced and not all(map(key_of, rows))


def key_of(values: Sequence[str]) -> list[str]:
    """The first cell of a broken record if it is an id. The others may have shifted into the wrong column."""
    key = unquoted(values[0].strip()) if values else ""
    return [key] if len(key.split()) == 1 and any(map(str.isdigit, key)) else []


def unquoted(value: str) -> str:
    return value[1:-1] if value.startswith('"') and value.endswith('"') else value
