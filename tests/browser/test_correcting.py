"""Correcting reports and masks on the page. The patients are invented."""

import csv

import pytest
import spacy
from playwright.sync_api import expect

from spacy_clinnlp import ReadOptions
from spacy_clinnlp.corrections.matching import Reviewed
from spacy_clinnlp.evaluation.reviewed import evaluate_reviewed

TEXTS = [
    "The lungs are clear. No pneumothorax.",
    "Patient: Mrs. Thessaly Okoro\nRib fracture. Ask the zorblat team.",
    "Small left pneumothorax.",
    "Possible pneumonia. " + "The heart is normal.\n" * 80,
]


@pytest.fixture(scope="module")
def review_file(make_page):
    return make_page("show", TEXTS)


@pytest.fixture(scope="module")
def audit_file(make_page):
    return make_page("show", TEXTS, "--audit-redaction")


@pytest.fixture
def page(visit, review_file):
    return visit(review_file)


def save(page, path):
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(path)
    with path.open(encoding="utf-8", newline="") as table:
        return list(csv.DictReader(table))


@pytest.fixture
def cells(tmp_path):
    return lambda page: {
        (int(one["row"]), one["label"]): one["value"] for one in save(page, tmp_path / "saved.csv")
    }


def test_a_report_that_is_not_confirmed_saves_only_what_was_set(page, cells):
    page.keyboard.type("bjjx")
    assert cells(page) == {(1, "abnormal"): "1", (3, "abnormal"): "0"}
    page.keyboard.type("zkk")
    page.keyboard.type("na")
    assert {(1, "abnormal"): "0", (1, "pneumothorax"): "absent", (1, "other_labels"): ""}.items() <= cells(
        page
    ).items()
    assert {row for row, _ in cells(page)} == {1}


def test_broader_labels_and_the_verdict_follow_a_finding(page, cells):
    page.keyboard.type("erib frac\nuj")
    page.click("#chips >> text=rib fracture")
    page.keyboard.type("m")
    assert cells(page) == {
        (1, "rib_fracture"): "uncertain",
        (1, "fracture"): "uncertain",
        (1, "abnormal"): "1",
        (2, "rib_fracture"): "",
        (2, "fracture"): "",
    }


def test_a_label_that_no_rule_has_can_be_added(page, cells):
    page.keyboard.type("eZorb sign\n")
    assert cells(page)[1, "zorb_sign"] == "present"


def test_a_blind_page_wants_a_verdict_and_saves_only_what_it_asked(visit, make_page, cells):
    page = visit(make_page("show", TEXTS, "--blind", "--label", "edema"))
    page.keyboard.type("a")
    expect(page.locator("#hint")).to_contain_text("Say first")
    page.keyboard.type("napa")
    assert cells(page) == {
        (1, "abnormal"): "0",
        (1, "edema"): "",
        (2, "abnormal"): "1",
        (2, "edema"): "present",
    }


def test_two_tabs_keep_each_others_marks(page, review_file, cells):
    other = page.context.new_page()
    other.goto(review_file.as_uri())
    page.keyboard.type("b")
    other.keyboard.type("jn")
    expect(page.locator("#verdicts [value=corrected] b")).to_have_text("2")
    page.keyboard.type("jjn")
    other.reload()
    assert cells(page) == cells(other) == {(1, "abnormal"): "1", (2, "abnormal"): "0", (3, "abnormal"): "0"}


def test_a_full_store_is_told_and_the_marks_can_still_be_saved(page, cells):
    page.evaluate("""() => {
        for (let size = 2 ** 23; size >= 1; size /= 2)
            try { localStorage.setItem(size, "x".repeat(size)) } catch {}
    }""")
    page.keyboard.type("b")
    expect(page.locator("#trouble")).to_contain_text("storage is full")
    assert cells(page) == {(1, "abnormal"): "1"}


def test_a_double_click_or_a_held_key_confirms_one_report(page):
    page.dblclick("[data-key=a]")
    for _ in range(3):
        page.keyboard.down("a")
    assert page.inner_text("#verdicts [value=checked] b") == "2"


def test_a_reload_keeps_the_place_and_the_filters(page):
    page.click("#verdicts [value=unchecked]")
    page.fill("#search", "pneumo")
    page.keyboard.type("\naj")
    page.reload()
    assert page.locator("#rows .row").all_text_contents() == ["3", "4"]
    assert (page.inner_text("#report h2"), page.input_value("#search")) == ("Row 4", "pneumo")


def test_the_label_menu_counts_by_status_and_clearing_resets_both(page):
    page.select_option("#tag", "label:pneumothorax")
    page.select_option("#status", "unmentioned")
    assert page.inner_text("#tag :checked") == "pneumothorax (2)"
    page.click("#clear")
    assert page.input_value("#status") == "present uncertain"
    assert page.text_content("#tag [value='label:pneumothorax']") == "pneumothorax (1)"


def test_an_implied_label_lights_its_words(page):
    page.keyboard.type("j")
    page.hover("#report .implied[data-label=fracture]")
    assert "fracture" in " ".join(page.locator("#report .text .lit").all_text_contents())


def test_a_long_reports_labels_are_in_view_in_a_small_window(page):
    page.set_viewport_size({"width": 1000, "height": 700})
    for key in "End", "PageDown":
        page.keyboard.press(key)
        expect(page.locator("#report aside [data-label=pneumonia]")).to_be_in_viewport(ratio=1)
        expect(page.locator("[data-key=a]")).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("options", [[], ["--audit-redaction"]])
def test_a_saved_file_loads_into_a_page_with_other_rows(visit, make_page, tmp_path, options):
    page = visit(make_page("show", TEXTS, *options))
    page.keyboard.type("aezorblat\na")
    first = save(page, tmp_path / "first.csv")
    later = visit(make_page("show", TEXTS[::-1], *options))
    later.set_input_files("#file", tmp_path / "first.csv")
    expect(later.locator("#hint")).to_contain_text("Loaded the marks of 2 reports")
    moved = sorted((5 - int(one["row"]), one["label"], one["value"], one["fingerprint"]) for one in first)
    again = save(later, tmp_path / "again.csv")
    assert sorted((int(one["row"]), one["label"], one["value"], one["fingerprint"]) for one in again) == moved
    lacking = visit(make_page("show", TEXTS[1:], *options))
    lacking.set_input_files("#file", tmp_path / "first.csv")
    expect(lacking.locator("#trouble")).to_contain_text("match none on this page")
    expect(lacking.locator("#save")).to_be_disabled()


def test_an_audit_masks_a_selection_and_releases_a_mask(visit, audit_file, tmp_path):
    page = visit(audit_file)
    page.keyboard.type("j1r")
    page.evaluate("""() => {
        const node = document.querySelector("#report .text p").lastChild, at = node.data.indexOf("orbl");
        getSelection().setBaseAndExtent(node, at, node, at + 4);
    }""")
    page.select_option("#kind", "facility")
    page.click("[data-key=i]")
    marks = {
        one["value"]: TEXTS[1][int(one["start"]) : int(one["end"])] for one in save(page, tmp_path / "a.csv")
    }
    assert marks["facility"] == "zorblat" and "Okoro" in marks["released"]


def test_an_audit_shows_a_name_only_where_it_is_marked(visit, make_page):
    page = visit(
        make_page("show", ["Mrs. Okoro has a rib fracture.", "Mrs. Okoro glimmers."], "--audit-redaction")
    )
    assert page.inner_text("body").count("Okoro") == 1
    expect(page.locator("#report .identifier")).to_contain_text("Okoro")


def test_a_settled_file_stands_for_both_reviewers(visit, make_page, tmp_path):
    options = ["--only-reviewed"]
    for name, keys in {"A": "naba", "B": "nana"}.items():
        page = visit(make_page("show", TEXTS, "--blind", "--reviewer", name))
        page.keyboard.type(keys)
        save(page, tmp_path / f"{name}.csv")
        options += "--corrections", str(tmp_path / f"{name}.csv")
    settling = make_page("show", TEXTS, "--blind", *options)
    page = visit(settling)
    page.click("#verdicts [value=disputed]")
    assert (page.inner_text("#count"), page.inner_text("#report h2")) == ("1 of 1", "Row 2")
    page.keyboard.type("ba")
    save(page, tmp_path / "settled.csv")
    reviewed = Reviewed([settling.with_name("reports.csv")], ReadOptions(), [tmp_path / "settled.csv"])
    methods = evaluate_reviewed(spacy.load("spacy_clinnlp"), reviewed).scores["methods"]
    assert "two reviewers, blind to the program's output. Their differences were then settled." in methods


def test_values_are_confirmed_changed_added_and_cleared(visit, make_page, tmp_path):
    texts = ["Benign cyst. BI-RADS 2.", "A mass. BI-RADS 4A.", "The ventricle is weak.", "BI-RADS 1."]
    file = make_page("show", texts)
    page = visit(file)
    page.keyboard.type("aebirads 4c\naeejection 32.50\na1p")
    expect(page.locator("#hint")).to_contain_text("type the right value")
    assert "BI-RADS 1" in "".join(page.locator("#report .text .lit").all_text_contents())
    page.keyboard.type("ma")
    saved = save(page, tmp_path / "a.csv")
    values = [one["value"] for one in saved if one["label"] in ("bi_rads", "ejection_fraction")]
    assert values == ["2", "4C", "32.5", ""]
    later = visit(file)
    later.set_input_files("#file", tmp_path / "a.csv")
    expect(later.locator("#verdicts [value=corrected] b")).to_have_text("3")
