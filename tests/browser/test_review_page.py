"""The review page in a browser. The patients are invented."""

import html

import pytest
from playwright.sync_api import expect

from spacy_clinnlp.report.notebook import show

MARKUP = (
    '</noscript></script><!--<script>document.title="x"</script><b id="mine" onclick="x()">bold</b> &amp;'
)
TEXTS = [
    "FINDINGS: No pneumothorax. The lungs are clear.\nIMPRESSION: Normal chest.",
    "Patient: Mrs. Thessaly Okoro\nFINDINGS: Large left pneumothorax. No pleural effusion.",
    "FINDINGS: Possible pneumonia. Small right pleural\neffusion.",
    "",
    "word " * 200_001,
    # The reader takes this cell for HTML, so it is the text that holds the markup.
    f"FINDINGS: Mild cardiomegaly. {html.escape(MARKUP)}",
]


@pytest.fixture(scope="module")
def review_file(make_page):
    return make_page("show", TEXTS, "--never-mask", "x", "--never-mask", "bold")


@pytest.fixture
def page(visit, review_file):
    return visit(review_file)


def listed(page):
    return [int(row) for row in page.locator("#rows .row").all_text_contents()]


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    return page.inner_text("#report h2")


def test_keys_move_through_the_list_and_stop_at_its_ends(page):
    assert press(page, "k") == "Row 1"
    assert press(page, "j", "ArrowDown") == "Row 3"
    assert press(page, "End", "j") == "Row 6"
    assert press(page, "ArrowUp") == "Row 5"
    assert press(page, "Home") == "Row 1"


def test_a_report_shows_its_findings_cues_and_evidence(page):
    page.click("#row-2")
    assert page.locator("#report .text .present").all_text_contents() == ["pneumothorax"]
    assert page.locator("#report .text .cue").all_text_contents() == ["No"]
    assert "Large left pneumothorax" in page.inner_text("#report blockquote")
    assert "Okoro" not in page.content()
    page.hover("#report aside .absent")
    assert page.locator("#report .text .lit").all_text_contents() == ["No", "pleural effusion"]


def test_statuses_differ_without_colour(page):
    look = "node => [getComputedStyle(node, '::before').content]"
    signs = {
        page.locator(f".key .{name}").evaluate(look)[0]
        for name in ("present", "uncertain", "absent", "ignored")
    }
    assert signs == {f'"{sign}\u202f"' for sign in "+?−○"}


@pytest.mark.parametrize(("row", "verdict"), [(4, "Empty"), (5, "Failed")])
def test_a_report_with_no_result_never_looks_normal(page, row, verdict):
    page.click(f"#row-{row}")
    assert page.inner_text("#report .verdict") == page.inner_text(f"#row-{row} .verdict") == verdict
    assert "not a normal result" in page.inner_text("#report .problem")
    page.click("#verdicts [value=normal]")
    assert listed(page) == [1]


@pytest.mark.parametrize(
    ("status", "rows"),
    [("present uncertain", [2]), ("uncertain", []), ("absent", [1]), ("unmentioned", [3, 6])],
)
def test_filter_by_label(page, status, rows):
    page.select_option("#tag", "label:pneumothorax")
    page.select_option("#status", status)
    assert listed(page) == rows
    assert page.is_visible("#nothing") == (not rows)


@pytest.mark.parametrize(
    ("query", "rows"),
    [("PLEURAL small", [3]), ('"pleural effusion"', [2, 3]), ("#4", [4]), ("okoro", []), ("x(", [6])],
)
def test_search(page, query, rows):
    page.keyboard.press("/")
    page.keyboard.type(query)
    assert listed(page) == rows
    press(page, "Escape", "Escape")
    assert len(listed(page)) == len(TEXTS)


def test_a_phrase_is_highlighted_across_marks(page):
    page.fill("#search", '"no pleural"')
    found = "[...CSS.highlights.get('found')].map(range => range.endContainer.data.slice(0, range.endOffset))"
    assert page.evaluate(found) == ["pleural"]


def test_markup_in_a_report_shows_as_text(page):
    press(page, "End")
    assert MARKUP in page.inner_text("#report .text")
    assert (page.title(), page.locator("#mine").count()) == ("Report review", 0)


def test_without_scripts_every_report_shows(visit, review_file):
    page = visit(review_file, java_script_enabled=False)
    expect(page.locator("article")).to_have_count(len(TEXTS))
    expect(page.locator("#mine")).to_have_count(0)


def test_an_audit_says_that_it_holds_identifiers_also_in_print(visit, make_page):
    page = visit(make_page("show", TEXTS[1:2], "--audit-redaction"))
    assert "Okoro" in " ".join(page.locator("#report .identifier").all_text_contents())
    page.emulate_media(media="print")
    expect(page.get_by_role("alert")).to_contain_text("holds patient identifiers")
    expect(page.get_by_role("alert")).to_be_visible()


def test_5000_reports_put_only_a_screenful_in_the_page(visit, make_page):
    page = visit(make_page("show", ["No effusion."] * 4_999 + ["Rib fracture."]))
    assert page.evaluate("document.querySelectorAll('#desk *').length") < 400
    assert press(page, "End") == "Row 5,000"
    expect(page.locator("#row-5000")).to_be_in_viewport()
    page.locator("#list").evaluate("list => list.scrollTop = list.scrollHeight / 2")
    expect(page.locator("#row-2502")).to_be_in_viewport()


def test_a_narrow_window_does_not_scroll_sideways(visit, review_file):
    assert visit(review_file, width=400).evaluate("document.documentElement.scrollWidth") == 400


def test_a_notebook_cell_is_styled_and_leaves_its_neighbours_alone(visit, nlp, tmp_path):
    path = tmp_path / "notebook.html"
    cell = show(nlp(TEXTS[1])).html
    path.write_text(
        f'<meta charset="utf-8"><p id="other" class="finding present">other</p>{cell}', encoding="utf-8"
    )
    page = visit(path)
    expect(page.locator(".text .present")).to_have_css("border-top-style", "solid")
    expect(page.locator("#other")).to_have_css("border-top-style", "none")
