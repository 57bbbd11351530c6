"""States and lesion matches, on the reports of one invented patient."""

from datetime import date, timedelta

import pandas as pd
import pytest

from spacy_clinnlp import InputError, track_reports

START = date(2024, 1, 15)
NODULE = "7 mm nodule in the right upper lobe."
NOTHING = "No acute abnormality."


def track(*exams, today=1000):
    """Each exam is its day, counted from the first, its name and its report."""
    rows = [("p", START + timedelta(day), name, text) for day, name, text in exams]
    return track_reports(
        pd.DataFrame(rows, columns=["mrn", "day", "exam", "report"]),
        patient_column="mrn",
        date_column="day",
        exam_column="exam",
        text_columns="report",
        as_of=START + timedelta(today),
    )


@pytest.mark.parametrize(
    ("advice", "day", "exam", "state"),
    [
        ("Recommend chest CT in 6 months.", 180, "CT CHEST", "done"),
        ("Recommend chest CT in 6 months.", 400, "CT CHEST ABDOMEN PELVIS", "done"),
        ("Recommend chest CT in 6 months.", 90, "CT CHEST", "done"),
        ("Recommend chest CT in 6 months.", 89, "CT CHEST", "overdue"),
        ("Recommend chest CT in 6-12 months.", 170, "CT CHEST", "overdue"),
        ("Recommend chest CT within 6 months.", 3, "CT CHEST", "done"),
        ("Recommend chest CT in 6 months.", 180, "XR CHEST", "overdue"),
        ("Recommend chest CT in 6 months.", 180, "CT HEAD", "overdue"),
        ("Recommend chest CT in 6 months.", 180, "CT", "overdue"),
        ("Recommend chest CT in 6 months.", 1001, "CT CHEST", "overdue"),
        ("Recommend CT at 1, 2, 3 and 5 years.", 20, "CT CHEST", "overdue"),
        ("Recommend CT in 5 years.", 20, "CT CHEST", "open"),
        ("Recommend chest radiographs in 6 weeks.", 40, "CT CHEST", "done"),
        ("Recommend follow-up imaging in 6 months.", 180, "CT CHEST", "done"),
        ("Recommend follow-up imaging in 6 months.", 180, "XR CHEST", "overdue"),
        ("Recommend CT or MRI in 6 months.", 180, "MRI CHEST", "done"),
        ("PET/CT is recommended.", 20, "PET/CT", "done"),
        ("PET/CT is recommended.", 20, "CT CHEST", "undated"),
        ("Biopsy is recommended.", 20, "CT GUIDED LUNG BIOPSY", "done"),
        ("Recommend CT in March 2025.", 420, "CT CHEST", "done"),
        ("Recommend CT in March 2025.", 300, "CT CHEST", "overdue"),
    ],
)
def test_what_fulfils_advice(advice, day, exam, state):
    table = track((day, exam, NOTHING), (0, "CT CHEST", f"{NODULE} {advice}")).recommendations
    assert table[["row", "state", "finding", "size_mm"]].values.tolist() == [[2, state, "lung_nodule", 7]]
    assert table.done_row.fillna(0).tolist() == [1 if state == "done" else 0]


def test_advice_is_on_time_until_its_due_date_has_passed():
    first = (0, "CT CHEST", f"{NODULE} Recommend CT in 3 months.")
    on_the_day, after = (track(first, today=day).recommendations.iloc[0] for day in (90, 91))
    assert (on_the_day.state, on_the_day.due_date) == ("open", START + timedelta(90))
    assert (after.state, after.days_overdue) == ("overdue", 1)


@pytest.mark.parametrize(("exam", "state"), [("RIGHT", "done"), ("BILATERAL", "done"), ("LEFT", "overdue")])
def test_an_exam_of_the_other_side_does_not_count(exam, state):
    first = (0, "MAMMOGRAM", "9 mm mass in the right breast. Recommend mammogram in 6 months.")
    assert track(first, (180, f"MAMMOGRAM {exam}", NOTHING)).recommendations.state.tolist() == [state]


def test_only_affirmed_advice_of_an_exam_is_listed_and_only_once():
    text = (
        f"FINDINGS: {NODULE} Follow-up CT is recommended. Clinical correlation is advised.\n"
        "2 cm renal cyst. No follow-up imaging is needed for the cyst.\n"
        f"IMPRESSION: {NODULE} Recommend CT in 6 months."
    )
    assert track((0, "CT CHEST", text)).recommendations.interval_days.tolist() == [180]


def lesions(*texts):
    table = track(*((100 * number, "CT CHEST", text) for number, text in enumerate(texts))).lesions
    return table[["lesion", "size_mm", "growth_mm", "match"]].astype(object).fillna("").values.tolist()


def test_the_findings_and_the_impression_tell_of_one_lesion():
    text = f"FINDINGS: {NODULE} 7 mm nodule in the left upper lobe.\nIMPRESSION: 7 mm right lung nodule."
    assert lesions(text) == [[1, 7, "", "first"], [2, 7, "", "first"]]


def test_words_that_share_a_size_are_one_lesion():
    assert lesions("Calcified 5 mm granuloma in the lingula.", "Lingular granuloma, 5 mm.")[1:] == [
        [1, 5, 0, "matched"]
    ]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("liver segment 2", "liver segment VII"),
        ("upper pole of the left kidney", "lower pole of the left kidney"),
    ],
)
def test_two_spots_in_one_organ_are_told_apart(one, other):
    text = "{} mm lesion in the {}. {} mm lesion in the {}."
    assert lesions(text.format(9, one, 13, other), text.format(14, other, 11, one))[2:] == [
        [2, 14, 1, "matched"],
        [1, 11, 2, "matched"],
    ]


def test_lesions_are_matched_by_their_place():
    later = "Left lower lobe nodule, 4 mm. Right upper lobe mass, 3.1 cm. 5 mm nodule in the lingula."
    assert lesions(f"{NODULE} 4 mm nodule in the left lower lobe.", later)[2:] == [
        [2, 4, 0, "matched"],
        [1, 31, 24, "matched"],
        [3, 5, "", "first"],
    ]


def test_a_former_size_tells_two_lesions_of_one_place_apart():
    first = f"{NODULE} Another 4 mm nodule in the right upper lobe."
    assert lesions(first, "Right upper lobe nodule measures 9 mm, previously 4 mm.")[2] == [
        2,
        9,
        5,
        "matched",
    ]


@pytest.mark.parametrize(
    ("first", "later"),
    [
        (f"{NODULE} Another 4 mm nodule in the right upper lobe.", "9 mm nodule in the right upper lobe."),
        (NODULE, "Right upper lobe nodule measures 9 mm, previously 3 mm."),
    ],
)
def test_a_doubtful_match_gets_no_growth(first, later):
    assert lesions(first, later)[-1][1:] == [9, "", "doubtful"]


def test_a_new_lesion_is_not_an_old_one():
    assert lesions(NODULE, "New 5 mm nodule in the right upper lobe.")[1] == [2, 5, "", "first"]


def test_an_error_names_the_argument_to_give():
    frame = pd.DataFrame({"mrn": ["p"], "day": ["03/04/2024"], "report": [NODULE]})
    with pytest.raises(InputError, match="Give day_first=True or day_first=False"):
        track_reports(frame, patient_column="mrn", date_column="day")
