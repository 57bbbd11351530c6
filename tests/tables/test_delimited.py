import csv
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.reading.reports import read_rows
from spacy_clinnlp.tables.records import EMPTY, MAX_REPORT_LENGTH, TOO_LONG, ReadOptions

TEXTS = [
    "No evidence of\npneumothorax, or effusion.",
    'A 1.5 cm "coin" lesion; Dr. Müller’s case.',
    "Normal.",
]
ROWS = [["id", "report"], *([f"00{number}", text] for number, text in enumerate(TEXTS))]


def saved(rows=ROWS, **dialect):
    stream = io.StringIO()
    csv.writer(stream, **dialect).writerows(rows)
    return stream.getvalue()


SAVED_AS = {
    "semicolons": saved(delimiter=";"),
    "tabs": saved(delimiter="\t"),
    "pipes": saved(delimiter="|"),
    "all quoted": saved(quoting=csv.QUOTE_ALL),
    "old Mac line ends": saved().replace("\r\n", "\r"),
    "byte-order mark": saved().encode("utf-8-sig"),
    "UTF-16": saved(delimiter="\t").encode("utf-16"),
    "UTF-16 with no mark": saved().encode("utf-16-le"),
    "Windows code page": saved().encode("cp1252"),
    "Excel's hint": "sep=;\n" + saved(delimiter=";"),
    "title": "Radiology export, March\n\n" + saved(delimiter=";"),
    "title named like a column": saved([["Report", ""], ["", ""], *ROWS]),
    "backslashes before quotes": saved().replace('""', '\\"'),
    "line breaks as backslash n": saved(delimiter="\t").replace("of\n", "of\\n"),
    "empty rows": saved([ROWS[0], [], ROWS[1], ["", ""], *ROWS[2:], []]),
    "header case": saved([[" ID", "Report "], *ROWS[1:]]),
    "repeated header": saved([*ROWS[:2], ROWS[0], *ROWS[2:]]),
    "trailing delimiters": saved([ROWS[0], *([*row, ""] for row in ROWS[1:])]),
    "database rule and count": saved([ROWS[0], ["--", "------"], *ROWS[1:]]) + "\n(3 rows affected)\n",
}


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
@pytest.mark.parametrize("form", SAVED_AS)
def test_saved_forms_read_alike(read, form, name):
    reports = read(name, SAVED_AS[form])
    assert [[report.cells["id"], report.text] for report in reports] == ROWS[1:]


def test_first_accent_far_into_a_windows_file(texts):
    content = saved([ROWS[0], *[["1", "The lungs are clear."]] * 9000, ["2", "Seen by Dr. Müller."]])
    assert texts("a.csv", content.encode("cp1252"), ungrouped=True)[-1] == "Seen by Dr. Müller."


def test_encoding_option(texts):
    assert texts("a.csv", "text\nSeen by Dr. Dvořák.".encode("cp1250"), encoding="cp1250") == [
        "Seen by Dr. Dvořák."
    ]
    assert texts("a.csv", b"text\nM\xfcller.\nClear.", encoding="utf-8") == [None, "Clear."]
    with pytest.raises(InputError, match="no encoding named"):
        texts("a.csv", "text\nClear.", encoding="klingon")


def test_one_column_needs_no_quotes_for_commas(texts):
    assert texts("a.csv", 'text\nNo effusion, no mass.\n""\nClear, normal.\n') == [
        "No effusion, no mass.",
        "",
        "Clear, normal.",
    ]


def test_long_cells(read):
    long, too_long = "Clear. " * 30_000, "x" * (MAX_REPORT_LENGTH + 1)
    reports = read("a.csv", saved([ROWS[0], ["1", long], ["2", too_long], ["3", " "]]))
    assert [(report.text, report.error) for report in reports] == [(long, ""), ("", TOO_LONG), ("", EMPTY)]


@pytest.mark.parametrize(
    "broken",
    [
        '2,"No effusion.\n',
        '2,"No effusion.\nLarge mass, at the apex.\nNo fracture.\n',
        '2,"A "coin" lesion, large."\n',
        "2,No effusion, but a large mass.\n",
        "2,No evidence of effusion.\nLarge mass.\n",
        "2\n",
    ],
)
@pytest.mark.parametrize("rest", ['3,"Nodule, small."\n4,Mass.\n', "3,Nodule.\n4,Mass.\n"])
def test_a_broken_record_costs_only_its_row(read, broken, rest):
    reports = read("a.csv", f"id,text\n1,Clear.\n{broken}{rest}")
    assert [(each.cells["id"], each.failed) for each in reports] == [(n, n == "2") for n in "1234"]
    assert not any(word in reports[1].error for word in ("effusion", "mass", "lesion"))


@pytest.mark.parametrize("text", ["Mass.", '"Mass, large."'])
def test_ids_of_any_shape_break_no_row(read, text):
    ids = ["p39", "other 0", "Zelda Quill", "", "7", "no id known"]
    reports = read("a.csv", "id,text,label\n" + "".join(f"{each},{text},yes\n" for each in ids))
    assert [(report.cells["id"], report.error) for report in reports] == [(each, "") for each in ids]


@pytest.mark.parametrize(
    "content",
    [
        "text,label\nNo evidence of\nedema.,no\nMass.,yes\n",
        "id,text,label\n1,No sign of\nedema.,no\n2,Mass.\n",
    ],
)
def test_an_unquoted_line_break_makes_no_two_reports(texts, content):
    assert texts("a.csv", content) == [None, "Mass."]


@pytest.mark.parametrize(
    "rows",
    [
        [["A100", "Prior studies:\nA050,2019 CT\nA061,2020 CT"], ["A101", "Mass."]],
        [["1", "Clear.\n2,Mass.\n3,Tube at 5"], ["4", "Edema."]],
        [["1", "Lungs are clear."], ["Large heart", " with edema."]],
        [["1", "  No effusion.\r\nMass.\r\n"], ["2", ' "Coin" lesion.']],
    ],
)
def test_valid_rows_are_never_split_joined_or_trimmed(read, rows):
    assert [[each.cells["id"], each.text] for each in read("a.csv", saved([ROWS[0], *rows]))] == rows


def test_a_space_that_was_typed_before_a_quoted_cell(texts):
    assert texts("a.csv", 'id, text\n1, "No mass, no edema."\n') == ["No mass, no edema."]


def test_a_code_page_that_was_assumed_is_named(read):
    said = []
    read("a.csv", "text\nSeen by Dr. Dvořák.".encode("cp1250"), notify=said.append)
    assert "read as Windows-1252" in said[0] and "--encoding" in said[0]


@pytest.mark.parametrize(
    "content",
    [
        "Report,Chest,\n1 March 2024,by IT,\nid,text,site\n1,There is a large mass.,a\n",
        "Run by,Zelda Quill\nDate,2024-03-01\nid,report\n1,There is a large mass.\n",
        "Reports\ntext\nThere is a large mass.\n",
        "Report,,\nExported in March,by IT,\nid,dictated,site\n1,There is a large mass.,a\n",
        "id,text\n1,There is a large mass.\nTotal: 1 report\n",
        "id,text,dose\n1,There is a large mass.,2.5\nTotal,,2.5\n",
    ],
)
def test_titles_and_footers_are_no_reports(texts, content):
    assert texts("a.csv", content) == ["There is a large mass."]


def test_no_report_is_taken_for_a_title(texts):
    assert len(texts("a.csv", "There is a large mass.\nImpression\nClear.\n", header=None)) == 3


def test_cells_of_a_shifted_record_are_not_offered(read):
    (report,) = read("a.csv", "id,text,site\n1,Seen with Zelda, her aunt,north\n")
    assert (report.failed, report.cells["site"]) == (True, "")


def test_quotes_that_a_database_left_alone(texts):
    assert texts("a.tsv", 'id\ttext\n1\t"Coin" lesion.\n') == ['"Coin" lesion.']


def test_a_file_of_open_quotes_is_refused_in_linear_time(texts):
    with pytest.raises(InputError, match="too many quotes"):
        texts("a.csv", "id,text\n" + 'a","b\n' * 20_000)


@pytest.mark.parametrize(
    "content",
    [
        "1,Report,Zelda has a large mass.\n2,Report,The lungs are clear.\n",
        "Zelda coughs\nClear lungs\n",
        "Normal\nMass\n",
    ],
)
def test_a_missing_header_is_named_without_showing_the_first_row(texts, content):
    with pytest.raises(InputError, match="--no-header") as error:
        texts("a.csv", content)
    assert "Zelda" not in str(error.value)
    assert len(texts("a.csv", content, header=False)) == 2


def test_columns_with_no_header_are_numbered(texts):
    assert texts("a.csv", "7;Clear.\n8;Mass.\n", header=False, text_columns=["2"]) == ["Clear.", "Mass."]
    assert texts("a.csv", "No mass, no edema.\nClear, normal.\n", header=False)[0] == "No mass, no edema."


def test_rows_of_a_table_with_no_text(write):
    path = write("labels.csv", "Case;Label\n1;yes\n2;no\n")
    assert [row["label"] for row in read_rows(path, ReadOptions(required=["label"]))] == ["yes", "no"]
    with pytest.raises(InputError, match="record 2"):
        list(read_rows(write("labels.csv", "case,label\n1,yes\n2,no,maybe\n")))


@settings(derandomize=True, max_examples=150, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.text(' ,;|\t"\nabé.', max_size=12), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_any_well_formed_file_comes_back(texts, cells, delimiter):
    cells = [f"Note {cell}" for cell in cells]
    assert texts("a.csv", saved([["id", "text"], *enumerate(cells)], delimiter=delimiter)) == cells


@settings(derandomize=True, max_examples=200, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    st.lists(
        st.sampled_from(
            [b'"', b",", b"\n", b"\r", b"1", b"a b", b"\0", b"\xff", b"text", b"{", b"MSH|^~\\&|"]
        )
    )
)
def test_any_bytes_give_rows_or_one_line(read, pieces):
    for name in ("a.csv", "a.txt", "a.json", "a.hl7"):
        try:
            assert all(bool(report.text) != bool(report.error) for report in read(name, b"".join(pieces)))
        except InputError as error:
            assert "\n" not in str(error)
