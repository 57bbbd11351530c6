import gc

import pandas as pd
import pytest

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.tables.frames import label_reports


@pytest.fixture
def reports():
    cells = {
        "id": [7, 8, 9],
        "findings": ["Dr. Quill saw a left pneumothorax.", None, float("nan")],
        "impression": pd.array([None, "No acute disease.", None], dtype="string"),
    }
    return pd.DataFrame(cells, index=["c", "a", "a"])


def test_a_frame_gives_the_rows_of_the_command(reports, run):
    results = label_reports(reports, keep="id")
    assert results.index.equals(reports.index) and results["id"].tolist() == [7, 8, 9]
    assert results["abnormal"].tolist() == [1, 0, pd.NA]
    reports.to_csv("a.csv", index=False)
    results.to_csv("frame.csv", index=False)
    outcome = run("a.csv", "--keep", "id")
    rows = [{name: cell for name, cell in row.items() if name != "row"} for row in outcome.rows()]
    assert rows == outcome.rows("frame.csv")


def test_an_empty_frame_has_the_columns(reports):
    assert label_reports(reports[:0]).columns.equals(label_reports(reports).columns)


def test_an_unknown_column_is_named(reports):
    with pytest.raises(InputError, match="no column 'body'"):
        label_reports(reports, text_columns="body")


def test_the_garbage_collector_is_left_as_it_was(reports):
    before = gc.get_threshold()
    label_reports(reports)
    assert gc.get_threshold() == before


def test_columns_that_plainly_identify_are_masked_and_named(capsys):
    frame = pd.DataFrame(
        {"Patient Name": ["Rosa Table"], "mrn": [4127], "report": ["Table declined. See 4127."]}
    )
    assert label_reports(frame).text[0] == "XXXX declined. See XXXX."
    assert "Patient Name, mrn" in capsys.readouterr().err


def test_prose_far_down_another_column_is_not_passed_over():
    frame = pd.DataFrame(
        {"report": "The lungs are clear.", "extra": [None] * 250 + ["Large right pneumothorax."]}
    )
    with pytest.raises(InputError, match="row 251: extra has text too"):
        label_reports(frame)
