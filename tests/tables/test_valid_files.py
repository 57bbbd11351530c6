"""What a correct writer wrote comes back as it was: no repair for damaged files may touch it."""

import csv
import io
import random

import pytest

from spacy_clinnlp.errors import InputError

LINES = [
    "No evidence of", "pneumothorax.", "Heart normal,lungs clear", "no effusion,no mass", 'A 2" nodule',
    '"Coin"', "FINDINGS:", "IMPRESSION", "1,5 cm mass.", "2, 3 and 4 are broken.", "1.\tMass.", "a|b", "---",
    "Stable; no edema.", "", "Report", "(2 rows affected)", 'said \\"no\\"', "Large heart, with edema.", "-",
    "At T4",    "There is a large mass.",
]  # fmt: skip
IDS = ["p39", "other 0", "Zelda Quill", "Quill, Zelda", "", "7", "007", "1.2.840", "A-7", "#4", "no id known"]
OTHERS = ["", "NULL", "2024-03-01", "Report", "yes", "1,5", "Chest, 2 views"]
ODD_NAMES = ["Acc.\nNo", "", "Dose; mGy", "Site, ward", "MRN #", "kind"]


def saved(rows, **dialect):
    stream = io.StringIO()
    csv.writer(stream, **dialect).writerows(rows)
    return stream.getvalue()


def random_table(rng):
    """A header, rows, and the name of the text column."""
    text = rng.choice(["report", "Report Text", "dictated", "Result (free text), final"])
    others = rng.sample(ODD_NAMES, rng.randrange(3))
    header = ["id", text, *others]
    counted = rng.random() < 0.5
    rows = []
    for number in range(1, rng.randint(2, 8)):
        report = "\n".join(rng.choices(LINES, k=rng.randint(1, 3)))
        rows.append(
            [str(number) if counted else rng.choice(IDS), report, *rng.choices(OTHERS, k=len(others))]
        )
    rows.append([str(len(rows) + 1), "The lungs are clear.", *[""] * len(others)])
    order = rng.sample(range(len(header)), len(header)) if rng.random() < 0.3 else range(len(header))
    # With no id, an empty row or a row count is rightly skipped.
    rows = [row for row in rows if row[0] or row[1][:1].isalpha()]
    return [header[at] for at in order], [[row[at] for at in order] for row in rows], text


@pytest.mark.parametrize("delimiter", ",;\t|")
def test_random_tables_come_back(read, delimiter):
    rng = random.Random(delimiter)
    for _ in range(150):
        header, rows, text = random_table(rng)
        quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        content = saved([header, *rows], delimiter=delimiter, quoting=quoting)
        reports = read("a.csv", content, text_columns=[text], ungrouped=True)
        assert [list(report.cells.values()) for report in reports] == rows, content
        assert not any(report.failed for report in reports), content


def test_random_tables_come_back_or_ask_for_their_text_column(read):
    rng, found = random.Random(0), 0
    for _ in range(600):
        header, rows, _ = random_table(rng)
        content = saved([header, *rows], delimiter=rng.choice(",;\t|"))
        try:
            reports = read("a.csv", content, ungrouped=True)
        except InputError as error:
            assert "say which columns hold the text" in str(error), content
        else:
            assert [list(report.cells.values()) for report in reports] == rows, content
            found += 1
    assert found > 500


@pytest.mark.parametrize(
    "rows",
    [
        [
            ["Acc.\nNo", "Result (free text), final"],
            ["1", "No mass is seen"],
            ["2", "FINDINGS:\nA mass is seen"],
        ],
        [
            ["id", "dictated", "kind"],
            ["a", "Clear lungs", "Report"],
            *[["b", "There is a mass.", "Addendum"]] * 2,
        ],
        [["acc", "site", "text"], ["A1", "north", "FINDINGS:"], ["B22", "south", "There is a mass."]],
        [["", "report", "kind"], ["0", "Clear lungs", "Note"], ["1", "There is a mass.", "Note"]],
        [["id", "dictated", ""], ["1", "There is a mass.", "x"], ["2", "The lungs are clear.", "y"]],
        [["text"], ["Mass."], ["-"], ["Clear."]],
    ],
)
def test_no_data_is_taken_for_a_header_or_a_rule(read, rows):
    assert [list(report.cells.values()) for report in read("a.csv", saved(rows))] == rows[1:]


@pytest.mark.parametrize("first", ["Quill,Normal", "A101,Quill,Clear lungs"])
def test_a_short_first_report_is_no_header(read, first):
    second = first.rpartition(",")[0].replace("101", "102") + ",There is a large mass."
    with pytest.raises(InputError, match="--no-header") as error:
        read("a.csv", f"{first}\n{second}\n")
    assert "Quill" not in str(error.value)


def test_short_rows_under_names_are_not_merged(texts):
    assert texts("a.csv", "name,text,comment\nAnn Lee,Clear.\nBob,Mass.\n") == ["Clear.", "Mass."]


@pytest.mark.parametrize(
    "content",
    [
        '"acc"\t"report"\n"1"\t"a7"\t"Clear."\n"2"\t"a8"\t"A 2\\" mass."\n',
        'acc\treport\tby\n---\t---\t--\na7\tClear.\tNULL\na8\tA 2" mass.\tNULL\n\n(2 rows affected)\n\n'
        "Completion time: 2024-03-01T10:00:00.123-05:00\n",
    ],
    ids=["R", "SQL Server"],
)
def test_exports_as_text(read, content):
    reports = read("a.txt", content)
    assert [(each.cells["acc"], each.text) for each in reports] == [("a7", "Clear."), ("a8", 'A 2" mass.')]


@pytest.mark.parametrize("top", ["ID  REPORT_TEXT\n--- -----------\n", " id | report\n----+-------\n"])
def test_a_table_printed_for_the_screen_is_not_one_report(read, top):
    with pytest.raises(InputError, match="lined up with spaces"):
        read("a.txt", f"{top}1   Clear.\n2   Mass.\n")


@pytest.mark.parametrize("title", ["Study ID,LUNG\n", "Patient ID,Jane Doe\nSite,North\n\n"])
def test_a_title_that_names_an_id_is_no_header(read, title):
    reports = read(
        "a.csv", f"{title}name,report\nAnn Lee,The lungs are clear.\nBo Ray,There is a small nodule.\n"
    )
    assert [report.text for report in reports] == ["The lungs are clear.", "There is a small nodule."]
