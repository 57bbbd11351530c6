from datetime import date

import pytest

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.reading.dates import is_day_first, read_date, without_time


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-03-14", "2024/3/14", "3/14/2024", "03-14-24", "3.14.2024", "20240314", "45365", "45365.4"),
        *(
            "14 Mar 2024",
            "14-MAR-24",
            "14MAR2024",
            "March 14th, 2024",
            "Thu, 3/14/2024",
            "Thursday 14 March 2024",
        ),
        *(
            "2024-03-14 23:59:59.5",
            "2024-03-14T23:30:00-05:00",
            "3/14/2024 9:05 PM EST",
            "20240314233000+0100",
        ),
    ],
)
def test_a_date_is_read_however_it_is_written(cell):
    assert read_date(without_time(cell), day_first=False) == date(2024, 3, 14)


@pytest.mark.parametrize(
    "cell", ["", "n/a", "March 2024", "3/14", "2024", "14/3/2024", "2/30/2024", "1/1/0001", "7"]
)
def test_what_is_no_whole_date_is_not_guessed(cell):
    assert read_date(without_time(cell), day_first=False) is None


def test_one_date_settles_the_order_of_its_column():
    assert is_day_first(["03/04/2024", "25/04/2024"], "Column d")
    assert not is_day_first(["03/04/2024", "04/25/2024"], "Column d")
    assert not is_day_first(["04/04/2024", "2024-03-04", "3 April 2024"], "Column d")


@pytest.mark.parametrize("cells", [["03/04/2024", "05/06/2024"], ["25/04/2024", "04/25/2024"]])
def test_a_column_that_does_not_show_its_order_is_refused(cells):
    with pytest.raises(InputError, match=r"Column d: .* --day-first or --month-first"):
        is_day_first(cells, "Column d")
