import pytest

MARKUP = "<b id=mine>$x^$</b>"
TEXTS = [
    "FINDINGS: No pleural effusion. The lungs are clear.",
    f"FINDINGS: Small left pleural effusion. Enlarged heart. {MARKUP}",
    "FINDINGS: Large right pleural effusion. Enlarged heart.",
    "",
]


@pytest.fixture(scope="module")
def corpus_file(make_page, tmp_path_factory):
    vectors = tmp_path_factory.mktemp("vectors") / "vectors.txt"
    vectors.write_text("left 1 0 0\nright 1 0.2 0\nsmall 0 1 0\nlarge 0.1 1 0\nheart 0 0 1\n")
    return make_page("explore", TEXTS, "--vectors", str(vectors), "--nearest", f"left {MARKUP}")


def test_every_plot_is_drawn_and_described(visit, corpus_file):
    images = visit(corpus_file).evaluate("[...document.images].map(image => [image.alt, image.naturalWidth])")
    assert len(images) == 5
    assert all(description and width > 300 for description, width in images)


def test_tables_show_counts_and_markup_as_text(visit, corpus_file):
    page = visit(corpus_file)
    pairs = page.locator(".card", has=page.get_by_role("heading", name="Pairs")).first
    rows = [" ".join(row.split()) for row in pairs.locator("tr").all_inner_texts()]
    assert {"pleural effusion 2", "− pleural effusion 1"} <= set(rows)
    assert "Empty and failed reports (1)" in page.inner_text(".notice")
    assert MARKUP in page.inner_text("main")
    assert page.locator("#mine").count() == 0


@pytest.mark.parametrize("width", [400, 1000, 1400])
def test_nothing_runs_past_the_window_or_its_card(visit, make_page, width):
    page = visit(make_page("explore", [*TEXTS, "Pneumomediastinum. Granulomatous disease."]), width=width)
    too_wide = """[...document.querySelectorAll("html, .card, .scrolling")]
        .filter(box => box.scrollWidth > box.clientWidth).map(box => box.innerText.slice(0, 30))"""
    assert page.evaluate(too_wide) == []


def test_a_narrow_window_does_not_scroll_sideways(visit, corpus_file):
    assert visit(corpus_file, width=400).evaluate("document.documentElement.scrollWidth") == 400
