from itertools import count

import pytest

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.report.batch import Limits, choose
from spacy_clinnlp.tables.records import Report

LIMITS = Limits(reports=20, characters=1_000)


def reports(total=None, text="report"):
    return (Report(f"{text} {row}", "file", row, {}) for row in (range(1, total + 1) if total else count(1)))


def test_rows_keep_their_numbers_and_reading_stops_after_the_last():
    batch = choose(reports(), LIMITS, rows="9, 2-5,3-4 ,5")
    assert {row: report.record for row, report in batch.reports.items()} == {n: n for n in (2, 3, 4, 5, 9)}
    assert batch.scope == "5 chosen reports"


def test_a_range_may_run_past_the_end_but_not_start_there():
    assert list(choose(reports(3), LIMITS, rows="2-999999999").reports) == [2, 3]
    with pytest.raises(InputError, match="no row 7"):
        choose(reports(3), LIMITS, rows="1,7")


@pytest.mark.parametrize("rows", ["", "0", "5-2", "a", "1,,2", "-3"])
def test_bad_rows(rows):
    with pytest.raises(InputError, match="--rows takes"):
        choose(reports(3), LIMITS, rows=rows)


def test_a_sample_is_spread_ordered_repeatable_and_named():
    batch = choose(reports(1_000), LIMITS, sample=20)
    rows = list(batch.reports)
    assert rows == sorted(rows) == list(choose(reports(1_000), LIMITS, sample=20).reports)
    assert 5 <= sum(row > 500 for row in rows) <= 15
    assert batch.scope == "20 reports, drawn at random from 1,000"


@pytest.mark.parametrize("too_much", [reports(), reports(3, "x" * 600)], ids=["reports", "characters"])
def test_past_a_limit_it_refuses_without_reading_on(too_much):
    with pytest.raises(InputError, match="--sample"):
        choose(too_much, LIMITS)
