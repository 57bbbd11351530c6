import re
from datetime import date, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_clinnlp.text.identifiers.lexicon import shipped_lexicon
from spacy_clinnlp.text.identifiers.replacing.shifting import Habits, habits_of, shift
from spacy_clinnlp.text.identifiers.replacing.surrogates import date_offset, surrogate


def invent(written, kind, key=b"one"):
    return surrogate(written, kind, key, shipped_lexicon())


@pytest.mark.parametrize(
    ("written", "moved"),
    [
        ("3/4/21", "1/23/21"),
        ("03/04/2021", "01/23/2021"),
        ("25.03.2021", "13.02.2021"),
        ("2021-03-04T08:15:00", "2021-01-23T08:15:00"),
        ("20210304", "20210123"),
        ("04MAR2021", "23JAN2021"),
        ("Mar. 4th, '21", "Jan. 23rd, '21"),
        ("twenty-first of March", "9th of February"),
        ("march 2021", "february 2021"),
        ("3/14-3/18/21", "2/2-2/6/21"),
        ("02/30/2021", None),
        ("March 3-5, 2021", None),
        ("Christmas", None),
        ("03/04/1921", None),
    ],
)
def test_a_date_moves_in_its_own_style_or_not_at_all(written, moved):
    assert shift(written, -40, Habits(year=2021)) == moved


@pytest.mark.parametrize(
    ("written", "moved"),
    [("Sunday", "Friday"), ("Thurs", "Tue"), ("MON", "SAT"), ("Sun, 14 March 2021", "Fri, 12 February 2021")],
)
def test_a_weekday_moves_too(written, moved):
    assert shift(written, -30, Habits()) == moved


def test_other_dates_settle_the_order_and_the_year():
    habits = habits_of(["25/03/2020", "04/03/2020"], day_first=False)
    assert shift("04/03/2020", -5, habits) == "28/02/2020"
    assert shift("1 March", -1, habits) == "29 February"


@settings(derandomize=True, deadline=None)
@given(
    st.dates(date(1990, 1, 1), date(2025, 1, 1)),
    st.sampled_from(["%m/%d/%Y", "%m/%d/%y", "%Y-%m-%d", "%B %d, %Y", "%d %B %Y", "%d-%b-%y"]),
    st.text(),
)
def test_every_style_moves_by_the_patients_offset(day, style, patient):
    days = date_offset(b"one", patient)
    assert -365 <= days <= -31
    assert datetime.strptime(shift(day.strftime(style), days, Habits()), style).date() == day + timedelta(
        days
    )


def test_one_person_keeps_one_surrogate_however_the_name_is_written():
    given_name, surname = invent("Greta Halvorsen", "name").split()
    assert invent("HALVORSEN, GRETA", "name") == f"{surname}, {given_name}".upper()
    assert invent("Greta Halvorsen", "name", b"two") != f"{given_name} {surname}"


def test_a_number_keeps_its_shape():
    new = invent("CT-21-0048812", "id")
    assert re.fullmatch(r"[A-Z]{2}-\d\d-\d{7}", new)
    assert invent("CT210048812", "id") == new.replace("-", "")


def test_no_value_stands_for_itself():
    assert all(invent("7", "id", bytes([key])) != "7" for key in range(60))
    assert all(invent("Smith", "name", key.to_bytes(2)) != "Smith" for key in range(4000))
