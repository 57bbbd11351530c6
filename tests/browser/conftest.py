import csv

import pytest
from typer.testing import CliRunner

from benchmarks.chromium import CHROMIUM, open_browser
from spacy_clinnlp.cli.app import build_app


@pytest.fixture(scope="session")
def browser():
    assert CHROMIUM, "These tests need chromium on PATH."
    with open_browser() as chromium:
        yield chromium


@pytest.fixture
def visit(browser):
    """Opens a file. The test fails if the page asks for anything, throws or breaks its own policy."""
    contexts, problems = [], []

    def open_file(path, width=1360, **options):
        contexts.append(browser.new_context(viewport={"width": width, "height": 800}, **options))
        page, address = contexts[-1].new_page(), path.as_uri()
        own = (address, "data:", "blob:")
        page.on("request", lambda request: request.url.startswith(own) or problems.append(request.url))
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.goto(address)
        return page

    yield open_file
    for context in contexts:
        context.close()
    assert problems == []


@pytest.fixture(scope="session")
def make_page(tmp_path_factory):
    """Runs a command on a table of texts, and gives the path of its page."""

    def make(command, texts, *options):
        folder = tmp_path_factory.mktemp(command)
        with (folder / "reports.csv").open("w", encoding="utf-8", newline="") as table:
            csv.writer(table).writerows([("id", "text"), *enumerate(texts)])
        arguments = [command, folder / "reports.csv", "--text-column", "text", "-o", folder / "page.html"]
        result = CliRunner().invoke(build_app(), [*map(str, arguments), *options])
        assert result.exit_code in (0, 3), result.output
        return folder / "page.html"

    return make
