"""Every person here is invented."""

import pytest

from tests.text.identifiers.test_finder import found

ROWS = [
    ["Nurse", "Bed", "MRN", "Age", "Date", "Problem"],
    ["Castle", "4", "7741", "92", "1/4", "Stone"],
    ["Ford", "12", "902", "67", "2/5", "Fever"],
]


def values(text):
    return [value for value, _ in found(text)]


@pytest.mark.parametrize("border", ["\t", " | ", "|", "     "])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_header_says_what_its_column_holds(border, line_end):
    text = line_end.join(border.join(row) for row in ROWS)
    assert values(text) == ["Castle", "7741", "92", "1/4", "Ford", "902", "2/5"]


def test_pasted_comma_separated_rows_are_a_table():
    assert values("mrn,problem,nurse\n5512,fever,Castle") == ["5512", "Castle"]


@pytest.mark.parametrize("border", ["\t", " | ", "      ", " ...... ", ": ____ "])
def test_a_label_says_what_the_next_cell_holds(border):
    rows = [("Patient", "Winter"), ("MRN", "5521"), ("Diagnosis", "Stone"), ("Physician", "Castle")]
    assert values("\n".join(map(border.join, rows))) == ["Winter", "5521", "Castle"]


@pytest.mark.parametrize(
    "text",
    [
        "Relation | Condition\nMother | Osteoporosis\nFather | Stroke\nSister | Lupus",
        "Name\tValue\tUnit\nIron\t102\tug/dL\nFerritin\t1204\tng/mL\npH\t7.35\t-",
        "Joint\tFlexion\tExtension\nKnee\t120\t100\nHip\t110\t105",
    ],
)
def test_tables_of_medicine_stay(text):
    assert values(text) == []


def test_tabs_between_words_hide_nothing():
    text = "She lives at 18 Old Mill Rd and was seen at Northside Imaging Center."
    assert values(text)
    assert values(text.replace(" ", "\t")) == [value.replace(" ", "\t") for value in values(text)]


def test_with_no_header_a_column_is_read_by_its_other_cells():
    text = "Ada Brandt\tStone\t4 mm\nCastle\tFever\t-\nOmar Osei\tCough\t-"
    assert values(text) == ["Ada Brandt", "Castle", "Omar Osei"]
